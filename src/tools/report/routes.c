#include "tools/report/routes.h"

#include "record/log.h"
#include "tools/report/folder.h"

static bool has_folder;

bool routes_show(unsigned topics)
{
    return log_wants(has_folder ? topics & ~log_options.unasked : topics);
}

bool routes_have_reader(void)
{
    return has_folder || log_options.format == FORMAT_JSON;
}

static unsigned destinations_of(const char *event)
{
    static const struct {
        const char *event;
        unsigned topics, copy;
    } routes[] = {
        {"cause", LOG_ERRORS, LOG_TO_COPY},
        {"repeats", LOG_ERRORS, LOG_TO_COPY},
        {"withdrawn", LOG_ERRORS, LOG_TO_COPY},
        {"driver", LOG_ERRORS, LOG_TO_COPY},
        {"checking", LOG_CHECK, LOG_TO_COPY},
        {"lost", LOG_CHECK, LOG_TO_COPY},
        {"coverage", LOG_CHECK | LOG_LIKE, LOG_TO_COPY},
        {"wait", LOG_CHECK | LOG_SYNC, LOG_TO_COPY},
        {"error", LOG_ERRORS, 0},
        {"probe", LOG_ERRORS, 0},
        {"note", LOG_TOOLS, 0},
    };
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].event, event) == 0)
            return routes[i].copy | (routes_show(routes[i].topics) ? LOG_TO_OUTPUT : 0);
    return LOG_TO_OUTPUT;
}

void routes_start(void)
{
    has_folder = folder_start();
    if (has_folder)
        log_route(destinations_of, folder_write);
}
