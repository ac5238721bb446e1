/* The tool `like`: the real device stands in for smaller ones. docs/like.md says what that means to a user.
 * This is what its files share. */
#ifndef CLUTCH_TOOLS_DEVICE_LIKE_LIKE_H
#define CLUTCH_TOOLS_DEVICE_LIKE_LIKE_H

#include "tools/device/like/profiles.h"
#include "tools/report/cause.h"

/* Both are set at the start. The second has the strictest of each trait. */
extern struct choice like_choice;
extern struct profile like_least;

/* Whether every profile offers this extension or feature. */
bool like_offers(const char *name);
/* The newest OpenCL C that every profile compiles; 0 if none says. */
unsigned like_language(void);
/* Adds "mali, apple and adreno" for the profiles whose bits are set. */
void like_add_names(struct text *out, unsigned profiles);

/* Each of these takes a call all the way and gives true, or else leaves it alone. */
bool like_answer_query(struct call *call);
bool like_handle_program(struct call *call);
bool like_handle_memory(struct call *call);

/* Adds the real device's extensions and features, with a blank before each. */
void like_add_real_names(struct text *names, cl_device_id device);
/* The version of OpenCL that the program sees of this device, or 0 if it sees the real one. */
unsigned like_lowered_version(cl_device_id device);
/* Asks the driver for the whole answer to a query. False if it gives none. */
bool like_ask(const struct call *call, struct text *answer);
/* Answers a query with these bytes. */
void like_answer(struct call *call, const void *bytes, size_t size);

void like_note_memory(struct call *call);
void like_forget_memory(struct object *memory);
void like_forget_program(struct object *program);

#endif
