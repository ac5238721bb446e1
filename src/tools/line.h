/* The log's lines about calls. */
#ifndef CLUTCH_TOOLS_LINE_H
#define CLUTCH_TOOLS_LINE_H

#include "base/text.h"
#include "tools/call.h"

/* These two begin a line, which the caller finishes. The first is written before the driver is called, so
 * that a crash or a hang leaves it as the thread's last. */
void line_of_entry(struct call *call, uint64_t time_ns);
void line_of_call(struct text *line, const struct call *call);

void line_log_error(const struct call *call, const char *kernel_name);

/* A place in the program: "main+0x1c in /usr/bin/app", or "/usr/bin/app+0x11a4" without symbols. */
struct place {
    struct text module, symbol, description;
    size_t offset; /* within the module, as addr2line wants it */
};
void place_find(struct place *place, const void *return_address);
void place_free(struct place *place);

#endif
