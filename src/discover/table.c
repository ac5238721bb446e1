#include "discover/table.h"

#include "api/refusals.h"
#include "base/keep.h"
#include "record/log.h"

enum { SMALLEST_PAGE = 4096, LAST_OPEN_VERSION = 30 };

/* Up to OpenCL 3.0, a table that is longer than its version promises holds functions or NULL. After that come
 * other data in Mesa's tables, and nothing at all in those of older loaders. So later slots need the version.
 */
static unsigned open_slot_count(void)
{
    return api_slots_of_version(LAST_OPEN_VERSION);
}

static bool is_code(const struct driver *driver, api_function function)
{
    struct os_module module;
    const struct os_segment *segment =
        driver ? os_module_segment(&driver->library.module, (void *)function) : NULL;
    if (!segment && os_module_at((void *)function, &module))
        segment = os_module_segment(&module, (void *)function);
    return segment && segment->is_code;
}

static unsigned slots_in_first_page(const api_function *slots)
{
    return (unsigned)((SMALLEST_PAGE - (uintptr_t)slots % SMALLEST_PAGE) / sizeof *slots);
}

/* A table's length cannot be asked for, so this finds how much of one is at least mapped. */
static unsigned readable_slots(const struct driver *driver, const api_function *slots)
{
    unsigned count = slots_in_first_page(slots);
    api_function last;
    return count >= API_SLOT_COUNT || driver_read(driver, &last, slots + API_SLOT_COUNT - 1, sizeof last)
               ? API_SLOT_COUNT
               : count;
}

/* Reading past a short table is deliberate, and a slot may be written by its driver meanwhile. */
__attribute__((no_sanitize("address", "thread"))) static api_function read_slot(const api_function *slots,
                                                                                unsigned slot)
{
    return *(const volatile api_function *)&slots[slot];
}

static bool replace(struct table *table, unsigned slot, api_function function)
{
    if (!table->functions)
        table->functions = keep_bytes(API_SLOT_COUNT * sizeof *table->functions);
    if (!table->functions)
        return false;
    table->functions[slot] = function;
    table->states[slot] = SLOT_REPLACED;
    return true;
}

static bool judge_slot(struct table *table, unsigned slot)
{
    api_function found = read_slot(table->slots, slot);
    api_function meant = library_unbind(&table->driver->library, api_name(slot), found);
    if (!found)
        table->states[slot] = SLOT_EMPTY;
    else if (!meant || (slot >= table->trusted_count && !is_code(table->driver, meant)))
        table->states[slot] = SLOT_UNUSABLE;
    else if (meant != found)
        return replace(table, slot, meant);
    return true;
}

static struct table *new_table(const struct driver *driver, const api_function *slots)
{
    struct table *table = keep_bytes(sizeof *table);
    if (table) {
        table->slots = slots;
        table->driver = driver;
    }
    return table;
}

static const struct table *enrol(const struct table *table)
{
    return index_add_address(&table->driver->discovery->table_by_slots, table->slots, table) ? table : NULL;
}

const struct table *table_of_icd1(const struct driver *driver, const api_function *slots, unsigned version,
                                  api_clGetPlatformInfo platform_info)
{
    const struct table *known = index_find_address(&driver->discovery->table_by_slots, slots);
    unsigned trusted_count = api_slots_of_version(version);
    if (known && known->trusted_count >= trusted_count)
        return known;
    struct table *table = new_table(driver, slots);
    if (!table)
        return NULL;
    table->trusted_count = trusted_count;
    unsigned readable = readable_slots(driver, slots);
    unsigned believable = trusted_count > open_slot_count() ? trusted_count : open_slot_count();
    readable = readable < believable ? readable : believable;
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
        if (slot >= readable)
            table->states[slot] = SLOT_UNUSABLE;
        else if (!judge_slot(table, slot))
            return NULL;
        table->care[slot] = table->states[slot] == SLOT_PROVIDED ? CARE_NONE : CARE_LOOKUP;
    }
    if (table->states[SLOT_clGetPlatformInfo] != SLOT_PROVIDED &&
        !replace(table, SLOT_clGetPlatformInfo, (api_function)platform_info))
        return NULL;
    return enrol(table);
}

const struct table *table_of_icd2(const struct driver *driver, cl_platform_id platform,
                                  icd2_function_lookup look_up)
{
    const api_function *slots = ((const struct api_object *)platform)->dispatch;
    struct table *table = new_table(driver, slots);
    if (!table || !(table->functions = keep_bytes(API_SLOT_COUNT * sizeof *table->functions)))
        return NULL;
    const unsigned open_count = open_slot_count();
    table->is_icd2 = true;
    table->sibling = index_find_address(&driver->discovery->table_by_slots, slots);
    unsigned readable = readable_slots(driver, slots);
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
        api_function function =
            library_unbind(&driver->library, api_name(slot), (api_function)look_up(platform, api_name(slot)));
        table->functions[slot] = function ? function : api_refusals[slot];
        table->states[slot] = function ? SLOT_PROVIDED : SLOT_UNUSABLE;
        /* Another loader may put in dispatch data whose stubs go away when it is unloaded, or that
         * ends before OpenCL 3.1. */
        if (!function || slot >= open_count)
            table->care[slot] = CARE_LOOKUP;
        else if (slot >= readable || read_slot(slots, slot) != function)
            table->care[slot] = CARE_ICD2;
    }
    return enrol(table);
}

const struct table *table_of_plain(const struct driver *driver)
{
    struct table *table = new_table(driver, NULL);
    if (!table || !(table->functions = keep_bytes(API_SLOT_COUNT * sizeof *table->functions)))
        return NULL;
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
        table->functions[slot] = api_rows[slot].linkage == LINKAGE_CORE
                                     ? library_own_function(&driver->library, api_name(slot))
                                     : driver_function(driver, api_name(slot));
        table->states[slot] = table->functions[slot] ? SLOT_PROVIDED : SLOT_EMPTY;
    }
    return table;
}

static api_function resolve_icd2(const struct table *newest, const struct api_object *object, unsigned slot)
{
    const struct table *agreed = newest;
    for (const struct table *table = newest; table; table = table->sibling) {
        if (object->dispatch_data == table->functions)
            return table->states[slot] == SLOT_PROVIDED ? table->functions[slot] : NULL;
        if (table->functions[slot] != newest->functions[slot])
            agreed = NULL;
    }
    if (agreed) /* the data is another loader's, but all of the driver's platforms do the same here */
        return agreed->states[slot] == SLOT_PROVIDED ? agreed->functions[slot] : NULL;
    return object->dispatch_data && slot < open_slot_count() ? object->dispatch_data[slot] : NULL;
}

static const struct driver *driver_holding(const struct discovery *discovery, const void *address)
{
    const struct driver *driver;
    LIST_EACH (driver, &discovery->drivers)
        if (os_module_segment(&driver->library.module, address))
            return driver;
    return NULL;
}

/* A driver may have a table for each kind of object, and another loader may have found drivers
 * that this one did not. */
static api_function resolve_unknown(const struct discovery *discovery, const api_function *slots,
                                    unsigned slot)
{
    api_function function = NULL;
    if (slot < slots_in_first_page(slots) || slot <= SLOT_clGetExtensionFunctionAddress)
        function = read_slot(slots, slot);
    else if (!os_read_memory(&function, slots + slot, sizeof function))
        return NULL;
    const struct driver *driver = function ? driver_holding(discovery, (const void *)function) : NULL;
    if (function && is_in_this_loader(function)) {
        driver = driver_holding(discovery, slots);
        for (unsigned other = 0; !driver && other <= SLOT_clGetExtensionFunctionAddress; other++)
            driver = driver_holding(discovery, (const void *)read_slot(slots, other));
        return driver ? library_unbind(&driver->library, api_name(slot), function) : NULL;
    }
    return function && (slot <= SLOT_clGetExtensionFunctionAddress || is_code(driver, function)) ? function
                                                                                                 : NULL;
}

api_function table_resolve(const struct discovery *discovery, const struct api_object *object, unsigned slot)
{
    const struct table *table = discovery->sole_table;
    os_enter_isolated();
    if (table)
        return table->functions[slot];
    table = index_find_address(&discovery->table_by_slots, object->dispatch);
    if ((uintptr_t)read_slot(object->dispatch, SLOT_clGetPlatformIDs) == API_ICD2_TAG)
        return resolve_icd2(table, object, slot);
    if (!table)
        return resolve_unknown(discovery, object->dispatch, slot);
    switch (table->states[slot]) {
    case SLOT_PROVIDED: return read_slot(table->slots, slot);
    case SLOT_REPLACED: return table->functions[slot];
    case SLOT_EMPTY:
        return read_slot(table->slots, slot) ? resolve_unknown(discovery, table->slots, slot) : NULL;
    default: return NULL;
    }
}

static void log_slots(const struct table *table, const char *platform_name, const char *verb, unsigned states)
{
    enum { NAMES_A_LINE = 6 };
    struct text names;
    text_init(&names);
    for (unsigned slot = 0, count = 0; slot < API_SLOT_COUNT; slot++) {
        bool is_the_loaders = slot == SLOT_clGetPlatformIDs || slot == SLOT_clUnloadCompiler;
        if (!is_the_loaders && states >> table->states[slot] & 1)
            text_format(&names, "%s%s", count++ ? " " : "", api_name(slot));
        if (count == NAMES_A_LINE || (count && slot == API_SLOT_COUNT - 1)) {
            const char *driver = table->driver->entry->record.name;
            const struct log_field fields[] = {{"driver", driver, 0},
                                               {"platform", platform_name, 0},
                                               {"state", verb, 0},
                                               {"functions", names.data, 0}};
            log_event("table", fields, COUNT_OF(fields), "%s (%s) %s: %s", driver,
                      table->is_icd2 ? "ICD2"
                      : table->slots ? "ICD1"
                                     : "no ICD",
                      verb, names.data);
            text_truncate(&names, count = 0);
        }
    }
    text_free(&names);
}

void table_log(const struct table *table, const char *platform_name)
{
    log_slots(table, platform_name, "provides", 1U << SLOT_PROVIDED);
    log_slots(table, platform_name, "lacks", 1U << SLOT_EMPTY | 1U << SLOT_UNUSABLE);
    log_slots(table, platform_name, "replaced", 1U << SLOT_REPLACED);
}
