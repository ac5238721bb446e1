/* What the scenes of `hazardous` share, beside the stage of tests/check. A scene whose name starts with
 * `right` is a correct program. No scene releases its objects, so the suite looks past `leak`. */
#ifndef CLUTCH_TESTS_HAZARDS_PROPS_H
#define CLUTCH_TESTS_HAZARDS_PROPS_H

#include "../check/stage.h"

enum { COUNT = 64, SIZE = COUNT * sizeof(float), UNORDERED = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };

/* A wait list of one event, or of none. */
#define AFTER(event) (event) ? 1 : 0, (event) ? &(event) : NULL

/* Its first COUNT floats are 0. */
cl_mem zeros(cl_mem_flags flags);
/* Each of these enqueues one command that does not block, and gives its event. `first` may be NULL. */
cl_event paint_on(cl_command_queue on, cl_mem canvas, cl_event first);
cl_event mirror_on(cl_command_queue on, cl_mem in, cl_mem out, cl_event first);
cl_event read_on(cl_command_queue on, cl_mem from, void *host, cl_event first);
cl_event write_on(cl_command_queue on, cl_mem to, const void *host, cl_event first);
cl_event fill_on(cl_command_queue on, cl_mem to, size_t offset, size_t size, cl_event first);

void wait_for(cl_event event);
cl_int state_of(cl_event event);
float first_of(cl_mem memory);

#endif
