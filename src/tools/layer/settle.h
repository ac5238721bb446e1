#ifndef CLUTCH_TOOLS_LAYER_SETTLE_H
#define CLUTCH_TOOLS_LAYER_SETTLE_H

/* The pytest plugin looks this up, and calls it after each test, so that a finding fails its own test even if
 * the test never waited for its launch. It is there only under `check`. */
#define SETTLE_NAME "clutchSettle"
void settle(void);

#endif
