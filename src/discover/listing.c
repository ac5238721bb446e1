#include "discover/listing.h"

#include "discover/stage.h"
#include "discover/visible.h"
#include "record/log.h"

static const cl_device_type sorted_types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU,
                                              CL_DEVICE_TYPE_ACCELERATOR};

struct list listed_platforms;
static const struct platform *_Atomic chosen_default;

void listing_add(const struct list *platforms)
{
    struct platform *platform;
    cl_uint next_index = 0;
    LIST_EACH (platform, platforms) {
        platform->arrival = listed_platforms.count;
        if (!visible_is_on() || visible_choose(platform, &next_index))
            list_append(&listed_platforms, platform);
    }
}

void listing_count_devices(struct platform *platform)
{
    stage_enter(platform->driver->finding, STAGE_DEVICES);
    for (size_t i = 0; i < COUNT_OF(sorted_types); i++) {
        cl_uint count = 0;
        cl_int status = visible_is_on() ? visible_device_ids(platform, sorted_types[i], 0, NULL, &count)
                                        : platform_device_ids(platform, sorted_types[i], 0, NULL, &count);
        platform->device_counts[i] = status == CL_SUCCESS ? count : 0;
    }
    stage_leave();
}

static int compare_platforms(const void *first, const void *second)
{
    const struct platform *a = *(struct platform *const *)first, *b = *(struct platform *const *)second;
    for (size_t i = 0; i < COUNT_OF(sorted_types); i++)
        if (a->device_counts[i] != b->device_counts[i])
            return a->device_counts[i] > b->device_counts[i] ? -1 : 1;
    return a->arrival < b->arrival ? -1 : a->arrival > b->arrival;
}

static const struct platform *find_platform(struct span wanted)
{
    const struct platform *platform;
    uint64_t index;
    if (span_to_number(wanted, UINT32_MAX, &index))
        return list_at(&listed_platforms, (size_t)index);
    LIST_EACH (platform, &listed_platforms)
        if (span_glob_matches(wanted, platform->driver->finding->record.name))
            return platform;
    return NULL;
}

static void log_platforms(void)
{
    const struct platform *platform;
    LIST_EACH (platform, &listed_platforms) {
        const char *name = platform_string(platform, CL_PLATFORM_NAME);
        const char *version = platform_string(platform, CL_PLATFORM_VERSION);
        const struct log_field fields[] = {{"index", NULL, platform_at},
                                           {"driver", platform->driver->finding->record.name, 0},
                                           {"name", name ? name : "", 0},
                                           {"version", version ? version : "", 0}};
        log_event("platform", fields, COUNT_OF(fields), "%u is \"%s\" (%s), of driver %s%s",
                  (unsigned)platform_at, fields[2].text, fields[3].text, fields[1].text,
                  platform->handle == listing_default() ? ", and the default" : "");
    }
}

void listing_finish(struct findings *findings)
{
    struct platform *platform;
    if (settings.sort_platforms && listed_platforms.count > 1) {
        LIST_EACH (platform, &listed_platforms)
            listing_count_devices(platform);
        list_sort(&listed_platforms, compare_platforms);
    }
    const char *wanted = settings.values[OCL_ICD_DEFAULT_PLATFORM];
    const struct platform *chosen = wanted ? find_platform(span_trim(span_of(wanted))) : NULL;
    chosen_default = chosen;
    if (wanted && !chosen)
        settings_complain(
            findings, OCL_ICD_DEFAULT_PLATFORM,
            "\"%.80s\" is ignored: it is neither the index nor the driver of one of the %u platforms", wanted,
            (unsigned)listed_platforms.count);
    if (visible_is_on())
        visible_report_unmatched(findings);
    if (log_wants(LOG_DISCOVERY))
        log_platforms();
}

void listing_reset(void)
{
    listed_platforms = (struct list){.capacity = 0};
    chosen_default = NULL;
}

cl_platform_id listing_default(void)
{
    const struct platform *platform = chosen_default;
    platform = platform ? platform : list_at(&listed_platforms, 0);
    return platform ? platform->handle : NULL;
}
