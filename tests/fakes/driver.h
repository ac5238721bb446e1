/* The fake driver. It is healthy unless its options say otherwise:
 *
 *   name=TEXT platforms=N version=X.Y suffix=TEXT extensions=TEXT uuid=TEXT
 *   devices=LETTERS      one device for each g(pu), c(pu), a(ccelerator), x (custom) or u(navailable
 *                        GPU); "-" for none. With old_all=1, CL_DEVICE_TYPE_ALL leaves out custom devices
 *   icd2=HOW             pure, classic (its own table works too), first, second (one tag), bare, refusing
 *   omit=FUNCTION        the slot is NULL; late=FUNCTION: only until a context is made
 *   table=HOW            short (OpenCL 1.1, then a guard page), data (then data), per-kind
 *   enumerate=HOW        error, empty, grows, shrinks, null, wild, no-table, countless, twice
 *   crash=AT abort=AT hang=AT exit=AT reenter=AT thread=AT fork=AT slow=AT
 *                        AT is load, enumerate or a function's name
 *   fail=FUNCTION        returns CL_OUT_OF_RESOURCES, or fails the build with `log`
 *   mark=WORD clash=WORD crashes in enumerate if a driver with that mark was loaded before
 *   module=PATH          opens that library as it lists its platforms
 *   thread_id=1          pins its own thread and reads its clock there
 *   lock=WHICH           takes a lock as it loads: stderr's, the host's own (see FAKE_HOST), or its own twice
 *   needs=PATH:PATH      has no platform unless it can open these for writing, as a GPU's nodes
 *   only_with=NAME=VALUE has no device unless the variable holds that
 *   echo=1               prints each call, with a 0 for each argument that is 0
 *   wrong=1 prints=1 closes_stdout=1 handler=1 needs_platform=1 */
#ifndef CLUTCH_TESTS_FAKE_DRIVER_H
#define CLUTCH_TESTS_FAKE_DRIVER_H

#include "fake.h"

enum { MOST_PLATFORMS = 4, MOST_DEVICES = 8 };

extern struct fake_object platforms[MOST_PLATFORMS], devices[MOST_PLATFORMS][MOST_DEVICES];
extern unsigned platform_count, device_count;
extern const api_function *object_table;

/* Does what the options ask for at this point. */
void misbehave(const char *point);
void fill_late_slot(void);

/* What a function does: its status, with any new object or pointer in `*made`. */
cl_int behave(unsigned slot, const uint64_t *words, void **made);
void *CL_API_CALL look_up(const char *name);

#ifdef EXTRA /* A fake that is built with this has a file that adds to these two. */
void misbehave_extra(const char *point);
void *look_up_extra(const char *name);
#else
#define misbehave_extra(point) (void)(point)
#define look_up_extra(name) NULL
#endif

#endif
