#include "discover/listing.h"

#include "discover/visible.h"
#include "record/log.h"

void listing_add(struct discovery *discovery, const struct list *platforms)
{
    struct platform *platform;
    cl_uint next_index = 0;
    LIST_EACH (platform, platforms) {
        platform->arrival = discovery->listed.count;
        if (!visible_is_on() || visible_choose(platform, &next_index))
            list_append(&discovery->listed, platform);
    }
}

static cl_uint count_devices(const struct platform *platform, cl_device_type type)
{
    cl_uint count = 0;
    cl_int status = visible_is_on() ? visible_device_ids(platform, type, 0, NULL, &count)
                                    : platform_device_ids(platform, type, 0, NULL, &count);
    return status == CL_SUCCESS ? count : 0;
}

struct device_counts listing_count_devices(struct platform *platform)
{
    if (!platform->is_counted) {
        stage_enter(platform->driver->discovery, platform->driver->entry, STAGE_DEVICES);
        platform->devices.gpus = count_devices(platform, CL_DEVICE_TYPE_GPU);
        platform->devices.cpus = count_devices(platform, CL_DEVICE_TYPE_CPU);
        platform->devices.all = count_devices(platform, CL_DEVICE_TYPE_ALL);
        platform->is_counted = true;
        stage_leave(platform->driver->discovery);
    }
    return platform->devices;
}

static bool is_put_first(const struct platform *platform)
{
    const struct source *source = &platform->driver->entry->source;
    return settings.sort == SORT_EXTRA_FIRST && source->origin == ORIGIN_EXTRA_VENDORS &&
           !source->is_fallback && platform->devices.all;
}

/* This is the order of ocl-icd's code. Its manual says accelerators where the code counts all devices. */
static int compare_platforms(const void *first, const void *second)
{
    const struct platform *a = *(struct platform *const *)first, *b = *(struct platform *const *)second;
    if (is_put_first(a) != is_put_first(b))
        return is_put_first(a) ? -1 : 1;
    if (a->devices.gpus != b->devices.gpus)
        return a->devices.gpus > b->devices.gpus ? -1 : 1;
    if (a->devices.cpus != b->devices.cpus)
        return a->devices.cpus > b->devices.cpus ? -1 : 1;
    if (a->devices.all != b->devices.all)
        return a->devices.all > b->devices.all ? -1 : 1;
    return a->arrival < b->arrival ? -1 : a->arrival > b->arrival;
}

static const struct platform *find_platform(const struct discovery *discovery, struct span wanted)
{
    const struct platform *platform;
    uint64_t index;
    if (span_to_number(wanted, UINT32_MAX, &index))
        return list_at(&discovery->listed, (size_t)index);
    LIST_EACH (platform, &discovery->listed)
        if (span_glob_matches(wanted, platform->driver->entry->record.name))
            return platform;
    return NULL;
}

static void log_platforms(const struct discovery *discovery)
{
    const struct platform *platform;
    LIST_EACH (platform, &discovery->listed) {
        const char *name = platform_string(platform, CL_PLATFORM_NAME);
        const char *version = platform_string(platform, CL_PLATFORM_VERSION);
        const struct log_field fields[] = {{"index", NULL, platform_at},
                                           {"driver", platform->driver->entry->record.name, 0},
                                           {"name", name ? name : "", 0},
                                           {"version", version ? version : "", 0}};
        log_event("platform", fields, COUNT_OF(fields), "%u is \"%s\" (%s), of driver %s%s",
                  (unsigned)platform_at, fields[2].text, fields[3].text, fields[1].text,
                  platform->handle == listing_default(discovery) ? ", and the default" : "");
    }
}

void listing_finish(struct discovery *discovery, struct entries *entries)
{
    struct platform *platform;
    if (settings.sort != SORT_NONE && discovery->listed.count > 1) {
        LIST_EACH (platform, &discovery->listed)
            listing_count_devices(platform);
        list_sort(&discovery->listed, compare_platforms);
    }
    const char *wanted = settings.values[OCL_ICD_DEFAULT_PLATFORM];
    const struct platform *chosen = wanted ? find_platform(discovery, span_trim(span_of(wanted))) : NULL;
    discovery->default_platform = chosen;
    if (wanted && !chosen)
        settings_complain(
            entries, OCL_ICD_DEFAULT_PLATFORM,
            "\"%.80s\" is ignored: it is neither the index nor the driver of one of the %u platforms", wanted,
            (unsigned)discovery->listed.count);
    if (visible_is_on())
        visible_report_unmatched(discovery, entries);
    if (log_wants(LOG_DISCOVERY))
        log_platforms(discovery);
}

cl_platform_id listing_default(const struct discovery *discovery)
{
    const struct platform *platform = discovery->default_platform;
    platform = platform ? platform : list_at(&discovery->listed, 0);
    return platform ? platform->handle : NULL;
}
