/* The tool `contents`: it makes the mistakes between commands show, where that takes more than watching. Each
 * thing that it does is one that a driver may do too. docs/hazards.md describes them. */
#ifndef CLUTCH_TOOLS_GUARD_CONTENTS_H
#define CLUTCH_TOOLS_GUARD_CONTENTS_H

#include <stddef.h>

/* For a tool that supplies the bytes of new memory itself: fills them with the pattern, if that is wanted. */
void contents_fill_new(void *bytes, size_t size);

#endif
