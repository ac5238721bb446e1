/* The bounds that travel beside pointers, and the checks against them. */

typedef struct {
    size_t start, size;
    uint object;
    uint row;       /* in the shadow's table, from 1; or 0 */
    uint forbidden; /* CK_EXTENT_NO_READS and CK_EXTENT_NO_WRITES */
} ck_bounds;

#ifdef POCL_DEVICE_ADDRESS_BITS
#define CK_ON_POCL 1
#else
#define CK_ON_POCL 0
#endif

/* What a work-item carries through all its functions. */
typedef struct {
    __global uint *report;
    uint launch;
#if CK_THOROUGH
    ck_watcher watcher;
#endif
#if CK_VOTES
    __local int *ballots;
    uint votes;
#endif
#if CK_OBJECT_ROOM
    uint object_count;
    ck_bounds objects[CK_OBJECT_ROOM];
    bool is_local[CK_OBJECT_ROOM];
#endif
} ck_context;

#if CK_THOROUGH
#define CK_PARAMETERS __global uint *ck_report, uint ck_launch, __global uint *ck_shadow
#define CK_BEGIN_WATCHING ck_begin_watching(&ck_state->watcher, ck_shadow, ck_shadow == ck_report);
#define CK_IS_ASTRAY ck_state->watcher.stray
#else
#define CK_PARAMETERS __global uint *ck_report, uint ck_launch
#define CK_BEGIN_WATCHING
#define CK_IS_ASTRAY 0
#endif

#if CK_VOTES
/* A group that disagrees on a branch to a barrier may crash or hang before its note is read. On a GPU that happens
 * if the others wait elsewhere, and on pocl at any such branch. So the first work-item decides for all.
 * They are never more than one vote apart, so two ballots do. */
CK_INLINE int ck_vote(__private ck_context *ck_state, int decision)
{
    __local int *ballot = ck_state->ballots + ck_state->votes++ % 2;
    if (!(get_local_id(0) | get_local_id(1) | get_local_id(2)))
        *ballot = decision;
    barrier(CLK_LOCAL_MEM_FENCE);
    return *ballot;
}
#define CK_AGREED(...) ck_vote(ck_state, __VA_ARGS__)
#define CK_BEGIN_VOTING __local int ck_ballots[2]; ck_state->ballots = ck_ballots; ck_state->votes = 0;
#else
#define CK_BEGIN_VOTING
#endif

#if CK_ON_POCL
#define CK_AGREED_ON_POCL CK_AGREED
#else
#define CK_AGREED_ON_POCL
#endif

/* Intel's compiler for CPUs does not work this out from the group's size. Knowing it, it drops most checks of local
 * arrays. */
#if defined CK_GROUP_X && defined cl_intel_vec_len_hint
#define CK_KNOW_GROUP                               \
    __builtin_assume(get_local_id(0) < CK_GROUP_X); \
    __builtin_assume(get_local_id(1) < CK_GROUP_Y); \
    __builtin_assume(get_local_id(2) < CK_GROUP_Z);
#else
#define CK_KNOW_GROUP
#endif

#define CK_BEGIN                              \
    ck_context ck_own;                        \
    __private ck_context *ck_state = &ck_own; \
    ck_begin(ck_state, ck_report, ck_launch); \
    CK_KNOW_GROUP CK_BEGIN_VOTING CK_BEGIN_WATCHING

#define CK_NOTE(fault, site, object, first, second, third)                                   \
    if (!CK_IS_ASTRAY)                                                                       \
    ck_write_note(ck_state->report, ck_state->launch, fault, site, object, get_global_id(0), \
                  get_global_id(1), get_global_id(2), first, second, third)

CK_INLINE void ck_begin(__private ck_context *ck_state, __global uint *report, uint launch)
{
    ck_state->report = report;
    ck_state->launch = launch;
#if CK_OBJECT_ROOM
    ck_state->object_count = 0;
#endif
}

CK_INLINE ck_bounds ck_object(size_t start, size_t size, uint object, uint row)
{
    ck_bounds bounds;
    bounds.start = start;
    bounds.size = size;
    bounds.object = object;
    bounds.row = row;
    bounds.forbidden = 0;
    return bounds;
}

#define CK_ANYWHERE ck_object(0, ~(size_t)0, CK_OBJECT_UNKNOWN, 0)
#define CK_NULL ck_object(0, 0, CK_OBJECT_NULL, 0)
#define CK_VARIABLE(name, object, row) ck_object((size_t)&name, sizeof name, object, row)
#define CK_MOVED(bounds, from, to)                                      \
    ({                                                                  \
        ck_bounds ck_moved = bounds;                                    \
        if (ck_moved.size != ~(size_t)0)                                \
            ck_moved.start = (size_t)(to void *)(from void *)ck_moved.start; \
        ck_moved;                                                       \
    })

/* The largest size stands for memory that the tool knows nothing of. */
CK_INLINE ck_bounds ck_argument(size_t pointer, ulong2 extent, uint object)
{
    ulong offset = extent.x & (((ulong)1 << CK_EXTENT_FLAG_SHIFT) - 1);
    ck_bounds bounds = ck_object(pointer - (size_t)offset, (size_t)extent.y, object, object - CK_OBJECT_FIRST_ARGUMENT + 1);
    bounds.forbidden = CK_HAS_FORBIDDEN ? (uint)(extent.x >> CK_EXTENT_FLAG_SHIFT) : 0;
    return bounds;
}

CK_INLINE bool ck_holds(ck_bounds bounds, size_t start, size_t size)
{
    /* The right side is the same for every access of a site, so it is computed once. */
    return start - bounds.start < (bounds.size >= size ? bounds.size - size + 1 : 0);
}

CK_INLINE void ck_enter_object(__private ck_context *ck_state, ck_bounds bounds, bool is_local)
{
#if CK_OBJECT_ROOM
    ck_state->is_local[ck_state->object_count] = is_local;
    ck_state->objects[ck_state->object_count++] = bounds;
#endif
}

#if CK_OBJECT_ROOM
/* Takes an object if it is nearer to the access than the best so far. One that holds the access is at distance 0. */
CK_INLINE void ck_consider(__private ck_context *ck_state, uint i, bool is_local, size_t start, size_t size,
                           __private ck_bounds *best, __private size_t *least_distance)
{
    if (i >= ck_state->object_count || ck_state->is_local[i] != is_local)
        return;
    ck_bounds other = ck_state->objects[i];
    size_t distance = ck_holds(other, start, size) ? 0
                      : start < other.start        ? other.start - start
                                                   : start - other.start - other.size + size;
    /* Another argument may be the same memory, with other rights. */
    other.forbidden = 0;
    if (distance < *least_distance && (!distance || is_local || !CK_SHARES_MEMORY)) {
        *least_distance = distance;
        *best = other;
    }
}

/* For a pointer that may have lost its bounds: the object that holds the access, or else the nearest one.
 * With shared virtual memory, a kernel may also reach memory that is not among its arguments. It is not
 * static, so that the optimiser cannot carry a local variable's address into it, which pocl would overlook. */
ck_bounds ck_search(__private ck_context *ck_state, ck_bounds bounds, bool is_local, size_t start, size_t size)
{
    if (bounds.object != CK_OBJECT_UNKNOWN)
        return bounds;
    size_t least_distance = ~(size_t)0;
#define CK_CONSIDER(i) ck_consider(ck_state, i, is_local, start, size, &bounds, &least_distance);
    CK_EACH_OBJECT(CK_CONSIDER)
    return bounds;
}
#endif

/* Whether an access may go ahead. `aligned` must be a multiple of `alignment`. */
CK_INLINE bool ck_allows(__private ck_context *ck_state, uint site, uint access, ck_bounds bounds, size_t start,
                         size_t size, size_t aligned, uint alignment)
{
    bool is_inside = ck_holds(bounds, start, size);
    long offset = (long)(ptrdiff_t)(start - bounds.start);
    if (!CK_LIKELY(is_inside & !(aligned & (alignment - 1)))) {
        CK_NOTE(is_inside ? CK_FAULT_MISALIGNED : CK_FAULT_OUTSIDE, site, bounds.object, offset, bounds.size, size);
        return false;
    }
    /* Drivers let this pass, so it goes ahead here too. */
    if (CK_HAS_FORBIDDEN && (access & bounds.forbidden))
        CK_NOTE(CK_FAULT_FORBIDDEN, site, bounds.object, offset, bounds.size, access & bounds.forbidden);
    return true;
}

CK_INLINE bool ck_allows_and_watches(__private ck_context *ck_state, uint site, uint access, ck_bounds bounds, size_t start,
                                     size_t size, size_t aligned, uint alignment, __private const uchar *stored)
{
    if (!ck_allows(ck_state, site, access, bounds, start, size, aligned, alignment))
        return false;
#if CK_THOROUGH
    if (bounds.row && ck_state->watcher.group < CK_WATCHED_GROUPS && !ck_state->watcher.stray &&
        (access & CK_SITE_IS_LOCAL ? ck_state->watcher.local_allowance : ck_state->watcher.allowance))
        ck_watch(&ck_state->watcher, ck_state->report, ck_state->launch, bounds.row, bounds.object,
                 site, access, start - bounds.start, size, stored);
#endif
    return true;
}

CK_INLINE bool ck_has_pixel(__private ck_context *ck_state, uint site, ck_bounds image, uint x, uint y, uint z,
                            uint width, uint height, uint depth)
{
    if (CK_LIKELY((x < width) & (y < height) & (z < depth)))
        return true;
    CK_NOTE(CK_FAULT_PIXEL, site, image.object, CK_PAIR(x, width), CK_PAIR(y, height), CK_PAIR(z, depth));
    return false;
}
