/* The value of OCL_ICD_LIKE: built-in profiles and files, between commas. FILE#2 or FILE#TEXT picks one of
 * a file's devices by its number or by a part of its name. */
#include "os/os.h"
#include "os/path.h"
#include "tools/device/like/profiles.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bool take_built_in(struct choice *choice, struct span name, struct profile *room)
{
    const struct built_in_profile *built_in = built_in_profiles;
    while (built_in->name && !span_is(name, built_in->name))
        built_in++;
    if (!built_in->name)
        return false;
    struct text report;
    text_init(&report);
    text_add(&report, built_in->report);
    if (report_read(&report, room) == 1 && !report.failed)
        snprintf(room->name, sizeof room->name, "%s", built_in->name);
    else
        text_add(&choice->fault, "there is not enough memory");
    text_free(&report);
    text_add(&choice->value, built_in->name);
    return true;
}

static const char *device_name(const struct profile *device)
{
    return *device->device ? device->device : "a device without a name";
}

static void list_devices(struct text *out, const struct profile *devices, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        text_format(out, "%s#%u %s", i ? ", " : "", i + 1, device_name(&devices[i]));
}

static bool is_named(const struct profile *device, const char *part)
{
    for (const char *at = device->device; *at; at++)
        if (span_is((struct span){at, strnlen(at, strlen(part))}, part))
            return true;
    return false;
}

/* Gives `count` if there is no such device. */
static unsigned pick_device(const struct profile *devices, unsigned count, const char *wanted)
{
    uint64_t number;
    if (span_to_number(span_of(wanted), count, &number) && number)
        return (unsigned)number - 1;
    /* A longer number, such as 4090, is part of a name. */
    if (span_to_number(span_of(wanted), MOST_REPORTED_DEVICES, &number))
        return count;
    for (unsigned i = 0; i < count; i++)
        if (*wanted ? is_named(&devices[i], wanted) : devices[i].values[TRAIT_IS_GPU] != 0)
            return i;
    return *wanted ? count : 0;
}

static void note_gaps(struct text *notes, const char *path, const struct profile *device)
{
    static const struct {
        enum trait trait;
        const char *what;
    } needed[] = {{TRAIT_GROUP, "work-group size"},
                  {TRAIT_ALLOCATION, "largest allocation"},
                  {TRAIT_IMAGES, "images"},
                  {TRAIT_LOCAL_MEMORY, "local memory"},
                  {TRAIT_CONSTANT_MEMORY, "constant memory"},
                  {TRAIT_ARGUMENT_BYTES, "size of arguments"}};
    struct text gaps;
    text_init(&gaps);
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!device->is_known[needed[i].trait])
            text_format(&gaps, ", %s", needed[i].what);
    if (!device->extensions)
        text_add(&gaps, ", extensions");
    if (gaps.length)
        text_format(notes, "%s is cut off or incomplete, so these stay as the real device has them: %s\n",
                    path, gaps.data + 2);
    text_free(&gaps);
}

static void take_device(struct choice *choice, const char *path, const char *wanted, struct profile *devices,
                        unsigned count)
{
    unsigned index = pick_device(devices, count, wanted);
    if (index == count) {
        text_format(&choice->fault, "%s has no device \"%s\"; it has ", path, wanted);
        list_devices(&choice->fault, devices, count);
        return;
    }
    if (count > 1 && !*wanted) {
        text_format(&choice->notes,
                    "%s has %u devices, and the first%s is taken, %s; to take another, add its number to the "
                    "file's name: ",
                    path, count, devices[index].values[TRAIT_IS_GPU] ? " GPU" : "",
                    device_name(&devices[index]));
        list_devices(&choice->notes, devices, count);
        text_add_char(&choice->notes, '\n');
    }
    struct profile device = devices[index];
    devices[index] = devices[0];
    snprintf(device.name, sizeof device.name, "%s (%.100s)", device_name(&device), path_leaf(path));
    devices[0] = device;
    note_gaps(&choice->notes, path, &device);
    struct text real;
    text_init(&real);
    text_format(&choice->value, "%s#%u", os_real_path(path, &real) ? real.data : path, index + 1);
    text_free(&real);
}

/* Leaves the chosen device first in `devices`. */
static void take_file(struct choice *choice, const char *path, const char *wanted, struct profile *devices)
{
    struct text report;
    text_init(&report);
    int error = os_read_file(path, LARGEST_REPORT, &report);
    unsigned count = error ? 0 : report_read(&report, devices);
    if (error == EFBIG)
        text_format(&choice->fault, "%s is larger than %d MiB, which no report of clinfo is", path,
                    LARGEST_REPORT >> 20);
    else if (error)
        text_format(&choice->fault, "%s cannot be read: %s", path,
                    error == ENODEV ? "it is not a plain file" : strerror(error));
    else if (!count)
        text_format(&choice->fault,
                    "%s describes no device: a profile is what `clinfo`, `clinfo --raw`, `clinfo --json` or "
                    "`clutch doctor --json` prints where a device works",
                    path);
    else
        take_device(choice, path, wanted, devices, count);
    text_free(&report);
}

/* Takes the item if it is a file, with or without a device after a '#'. */
static bool take_if_file(struct choice *choice, struct span item, struct profile *devices)
{
    struct text path;
    text_init(&path);
    text_add_bytes(&path, item.start, item.length);
    char *mark = os_file_kind(path.data) == OS_MISSING ? strrchr(path.data, '#') : NULL;
    if (mark)
        *mark = '\0';
    bool is_file = os_file_kind(path.data) != OS_MISSING;
    if (is_file)
        take_file(choice, path.data, mark ? mark + 1 : "", devices);
    text_free(&path);
    return is_file;
}

/* A path may have commas of its own, so an item grows until it names a file. Gives what follows it. */
static const char *take_item(struct choice *choice, const char *start, struct profile *devices)
{
    const char *end = start + strcspn(start, ",");
    struct span first = span_trim((struct span){start, (size_t)(end - start)});
    if (take_built_in(choice, first, devices))
        return end;
    for (unsigned commas = 0; commas < MOST_PROFILES; commas++, end += 1 + strcspn(end + 1, ",")) {
        if (take_if_file(choice, span_trim((struct span){start, (size_t)(end - start)}), devices))
            return end;
        if (!*end)
            break;
    }
    text_format(&choice->fault, "\"%.*s\" is neither a file nor a built-in profile; those are",
                (int)first.length, first.start);
    for (const struct built_in_profile *built_in = built_in_profiles; built_in->name; built_in++)
        text_format(&choice->fault, "%s %s", built_in == built_in_profiles ? "" : ",", built_in->name);
    return end;
}

static bool is_chosen(const struct choice *choice, const struct profile *profile)
{
    for (unsigned i = 0; i < choice->count; i++)
        if (strcmp(choice->profiles[i].name, profile->name) == 0 &&
            !memcmp(choice->profiles[i].values, profile->values, sizeof profile->values))
            return true;
    return false;
}

bool choice_make(struct choice *choice, const char *value)
{
    struct profile *devices = calloc(MOST_REPORTED_DEVICES, sizeof *devices);
    choice->count = 0;
    text_init(&choice->value);
    text_init(&choice->notes);
    text_init(&choice->fault);
    while (devices && !choice->fault.length && *(value += strspn(value, ", \t"))) {
        if (choice->count == MOST_PROFILES) {
            text_format(&choice->fault, "at most %d profiles can be given", MOST_PROFILES);
            break;
        }
        text_add(&choice->value, choice->count ? "," : "");
        value = take_item(choice, value, devices);
        if (!choice->fault.length && !is_chosen(choice, devices)) {
            choice->profiles[choice->count++] = devices[0];
            devices[0] = (struct profile){0};
        }
        for (unsigned i = 0; i < MOST_REPORTED_DEVICES; i++)
            profile_free(&devices[i]);
    }
    if (!choice->count && !choice->fault.length)
        text_add(&choice->fault, devices ? "no profile is given" : "there is not enough memory");
    free(devices);
    return !choice->fault.length;
}

void choice_free(struct choice *choice)
{
    for (unsigned i = 0; i < choice->count; i++)
        profile_free(&choice->profiles[i]);
    text_free(&choice->value);
    text_free(&choice->notes);
    text_free(&choice->fault);
}
