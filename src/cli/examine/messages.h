/* What the examining child tells its parent. Messages share a pipe with whatever the drivers print,
 * which thereby falls between the messages of the stage that printed it.
 *
 * - stage ID DEVICE PHRASE. ID numbers the candidates, and DEVICE is -1 except during a kernel test.
 * - record ID KIND VERDICT IS-PROBLEM NAME ORIGIN PATH LIBRARY FILE REASON PLATFORMS NANOSECONDS
 *   ORIGIN-NUMBER IS-PLAIN.
 * - platform ID NAME VERSION.
 * - device NAME TYPE VERSION FP64 UUID PCI-ADDRESS, of the last platform.
 * - result OUTCOME DETAIL, of the last device.
 * - handlers NAMES, which were replaced in the stage that has just ended.
 * - done. */
#ifndef CLUTCH_CLI_MESSAGES_H
#define CLUTCH_CLI_MESSAGES_H

#define EXAMINE_COMMAND "--examine"
#define MESSAGE_START \
    "\x1e"            \
    "clutch\x1f"

enum { MESSAGE_SEPARATOR = '\x1f', MESSAGE_END = '\x1d' };

#endif
