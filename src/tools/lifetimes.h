/* What calls do to the table of objects. */
#ifndef CLUTCH_TOOLS_LIFETIMES_H
#define CLUTCH_TOOLS_LIFETIMES_H

#include "tools/call.h"

/* Before the driver is called, after it has answered, and after the call has been logged. */
void lifetimes_before(struct call *call);
void lifetimes_after(struct call *call);
void lifetimes_finish(struct call *call);

/* Asks the driver. False if it does not say. */
bool kernel_name(cl_kernel kernel, char name[LONGEST_LABEL + 1]);

/* How many items a successful call wrote to the list that is its parameter number `list`. */
size_t call_list_length(const struct call *call, unsigned list);

#endif
