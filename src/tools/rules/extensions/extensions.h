/* The rules of the functions in api/extensions.h. docs/extensions.md lists them. */
#ifndef CLUTCH_TOOLS_RULES_EXTENSIONS_EXTENSIONS_H
#define CLUTCH_TOOLS_RULES_EXTENSIONS_EXTENSIONS_H

#include "tools/rules/inquiry.h"

extern const struct rule usm_rules[], command_buffer_rules[];

/* Gives the group if its rules hold for this call, or else an empty one. Most of the core's hold for an
 * extension's function only if that has a twin in the core. */
const struct rule *rules_for(const struct rule *group, const struct call *call);
/* Whether it is a function of cl_intel_unified_shared_memory. */
bool uses_usm(const struct call *call);

#endif
