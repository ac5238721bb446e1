/* What is known of a driver's dispatch table. */
#ifndef CLUTCH_DISCOVER_TABLE_H
#define CLUTCH_DISCOVER_TABLE_H

#include "discover/driver.h"

enum slot_state {
    SLOT_PROVIDED,
    SLOT_EMPTY,    /* NULL for now: some drivers fill slots later */
    SLOT_UNUSABLE, /* past the table's end, or not a function of the driver */
    SLOT_REPLACED, /* the function to call is in `functions` */
};

/* How much the loader must do to call a slot's function safely. */
enum slot_care {
    CARE_NONE,   /* The object's own table has it. */
    CARE_ICD2,   /* It is in the object's dispatch data if the object has the ICD2 tag. */
    CARE_LOOKUP, /* It may be missing or replaced, so table_resolve must be asked. */
};

struct table {
    const api_function *slots; /* the driver's own; a plain library has none */
    const struct driver *driver;
    const struct table *sibling; /* an earlier ICD2 platform with the same `slots` */
    bool is_icd2;
    unsigned trusted_count; /* the slots that the reported version promises */
    /* For ICD2, the dispatch data: every slot is filled, and it never moves. For ICD1, NULL until a
     * slot is replaced. For a plain library, all that it has. */
    api_function *functions;
    uint8_t states[API_SLOT_COUNT]; /* enum slot_state */
    uint8_t care[API_SLOT_COUNT];   /* enum slot_care */
};

/* These give NULL if memory runs out. `version` is 12 for OpenCL 1.2. */
const struct table *table_of_icd1(const struct driver *driver, const api_function *slots, unsigned version,
                                  api_clGetPlatformInfo platform_info);
const struct table *table_of_icd2(const struct driver *driver, cl_platform_id platform,
                                  icd2_function_lookup look_up);
const struct table *table_of_plain(const struct driver *driver);

/* The function behind a slot of any object, ours or another loader's; NULL if there is none.
 * The calling thread may then call it, even if its driver is isolated.
 * With the tables of the platforms, this takes no lock and allocates nothing. */
api_function table_resolve(const struct discovery *discovery, const struct api_object *object, unsigned slot);

void table_log(const struct table *table, const char *platform_name);

#endif
