/* Under `clutch check --deep` the driver is Oclgrind, which logs each bad access of each work-item as text.
 * This tool reads that log (listener.c), keeps one complaint for each faulty line (complaints.c), and states
 * it as a cause, with the launch's place and arguments (simulator.c). */
#ifndef CLUTCH_TOOLS_OBSERVE_SIMULATOR_SIMULATOR_H
#define CLUTCH_TOOLS_OBSERVE_SIMULATOR_SIMULATOR_H

#include "base/text.h"

enum complaint_kind {
    BAD_READ,
    BAD_WRITE,
    FORBIDDEN_READ, /* inside a buffer, but against its flags or a mapping */
    FORBIDDEN_WRITE,
    BAD_INDEX,
    DATA_RACE,
    DIVERGENCE,
    MISALIGNED,
    UNAWAITED_COPY,
    CANNOT_RUN,
    OTHER_COMPLAINT,
    LIMIT_REACHED,
};

/* A race has two sides, and so has a divergence between two barriers. */
struct side {
    char work_item[72], file[256], text[400];
    unsigned line; /* 0 if it is unknown */
};

struct complaint {
    struct complaint *next;
    enum complaint_kind kind;
    char headline[200], remark[200], kernel[256];
    struct side sides[2];
    unsigned side_count;
};

/* Takes a piece of the log. */
void complaints_hear(const char *bytes, size_t length);
/* Gives the complaints so far, which the caller frees, and starts afresh. The log must be between two
 * messages.
 */
struct complaint *complaints_take(void);

/* Points the log of this process's next contexts at us. Gives 0 or an errno value. */
int listener_start(const char *folder);
/* complaints_take, once all that has been logged is read. */
struct complaint *listener_take(void);

#endif
