/* What the files of a driver's build show about it, without running it. */
#ifndef CLUTCH_DISCOVER_BUILDS_H
#define CLUTCH_DISCOVER_BUILDS_H

#include "record/finding.h"

struct build {
    /* It has modules, in a folder named after it, that ask for it by its SONAME. The dynamic linker gives
     * them the first library with that SONAME, so this build cannot come second. */
    bool binds_by_soname;
    /* These are known only of pocl, and are false where there is doubt. */
    bool has_cpu, lacks_gpu;
};

bool build_is_pocl(const struct finding *finding);
struct build build_inspect(const struct finding *finding);

#endif
