#include "rewrite/emit.h"

#include <limits.h>

struct list sites;

unsigned site_add(struct site site)
{
    struct site *kept = front_allocate(sizeof *kept);
    *kept = site;
    kept->function = emit_function;
    list_append(&sites, kept);
    return (unsigned)sites.count - 1;
}

/* The largest number means "not known", and a hash of a value must fit into the same bits. */
unsigned site_bits(void)
{
    unsigned bits = 10;
    while (sites.count >> bits)
        bits++;
    return bits;
}

/* A site without a size is a group's copy, which may have any. */
static void note_watched(const struct site *site)
{
    unsigned long long size = site->size ? site->size : ULLONG_MAX;
    emit_function->watched_count++;
    emit_function->watched_accesses |= site->access;
    if (size > emit_function->widest_watched)
        emit_function->widest_watched = size;
}

const char *site_check(struct site site, const struct origin *origin, enum parameter_kind space,
                       struct touched touched)
{
    const char *bounds = origin->bounds;
    bool is_shared = space == KIND_GLOBAL || space == KIND_LOCAL || space == KIND_GENERIC;
    site.access |= (site.size % 4 ? SITE_SPLITS_WORDS : 0) | (site.size % 2 ? SITE_SPLITS_SHORTS : 0);
    origin_note_access(origin, site.access);
    emit_function->site_count++;
    if (is_shared)
        note_watched(&site);
    if (space == KIND_LOCAL) {
        emit_function->traits |= TRAIT_USES_LOCAL;
        site.access |= SITE_IS_LOCAL;
    }

    /* All the objects in these two spaces are known, so the address tells which one is meant. */
    if (origin_may_be_unknown(origin) && (space == KIND_GLOBAL || space == KIND_LOCAL)) {
        bounds = keep_format("ck_search(ck_state, %s, %d, %s, %s)", bounds, space == KIND_LOCAL,
                             touched.start, touched.size);
        emit_function->traits |= TRAIT_SEARCHES;
    } else if (origin_may_be_unknown(origin)) {
        emit_function->blind_count++;
        emit_function->traits |= space == KIND_PRIVATE ? 0 : TRAIT_HIDES_ACCESSES;
    }
    const char *arguments =
        keep_format("ck_state, %u, %u, %s, %s, %s, %s, %u", site_add(site), site.access, bounds,
                    touched.start, touched.size, site.alignment > 1 ? touched.aligned : "0", site.alignment);
    if (!is_shared)
        return keep_format("ck_allows(%s)", arguments);
    return keep_format("ck_allows_and_watches(%s, %s)", arguments,
                       touched.stored ? keep_format("(__private const uchar *)&%s", touched.stored) : "0");
}
