#include "rewrite/emit.h"

struct list sites;

unsigned site_add(struct site site)
{
    struct site *kept = front_allocate(sizeof *kept);
    *kept = site;
    kept->function = emit_function;
    list_append(&sites, kept);
    return (unsigned)sites.count - 1;
}

const char *site_check(struct site site, const struct origin *origin, enum parameter_kind space,
                       const char *aligned, const char *start, const char *size)
{
    const char *bounds = origin->bounds;
    origin_note_access(origin, site.access);
    emit_function->site_count++;
    if (space == KIND_LOCAL)
        emit_function->traits |= TRAIT_USES_LOCAL;

    /* All the objects in these two spaces are known, so the address tells which one is meant. */
    if (origin_may_be_unknown(origin) && (space == KIND_GLOBAL || space == KIND_LOCAL)) {
        bounds = keep_format("ck_search(ck, %s, %d, %s, %s)", bounds, space == KIND_LOCAL, start, size);
        emit_function->traits |= TRAIT_SEARCHES;
    } else if (origin_may_be_unknown(origin)) {
        emit_function->blind_count++;
        emit_function->traits |= space == KIND_PRIVATE ? 0 : TRAIT_HIDES_ACCESSES;
    }
    return keep_format("ck_allows(ck, %u, %u, %s, %s, %s, %s, %u)", site_add(site), site.access, bounds,
                       start, size, site.alignment > 1 ? aligned : "0", site.alignment);
}
