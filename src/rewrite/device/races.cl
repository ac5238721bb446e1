/* The thorough checks: races, barriers that only some work-items reach, and memory that nothing wrote.
 *
 * Watched memory has a *shadow*, with a *cell* for every 1, 2 or 4 bytes. A cell remembers its last writer and
 * two readers, each as a *stamp*: the group, the number of barriers that it had passed, and the work-item. Two
 * stamps are concurrent if no barrier lies between them, so a race shows whatever the order in which the device
 * happened to run the two. Each word of a cell is a stamp with CK_SITE_BITS below it for something else.
 * When two work-items touch a cell at the very same time, a race may be missed, but none is invented. */
#if CK_THOROUGH

#define CK_SITE_MASK ((1u << CK_SITE_BITS) - 1)
#define CK_STAMP_BITS (32 - CK_SITE_BITS)

/* The words of a cell. */
#define CK_VALUE 0 /* the writer, with a hash of what it wrote and the manner of it */
#define CK_WRITER 1
#define CK_READER 2
#define CK_OTHER_READER 3

/* Manners of writing. */
#define CK_PLAIN 0
#define CK_COMMON 1 /* several work-items stored the same, or it cannot be told which bytes were stored */
#define CK_ATOMIC 2
#define CK_UPDATE 3 /* as in `+=`, where even equal values lose one of the two */

CK_INLINE uint ck_bits_for(uint count)
{
    return count > 1 ? 32 - clz(count - 1) : 0;
}

#if __OPENCL_C_VERSION__ >= 200
#define CK_GROUP_LENGTH get_enqueued_local_size
#else
#define CK_GROUP_LENGTH get_local_size
#endif

/* A watched access takes a hundred times as long as a plain one, so the watched work-items share this many. */
#define CK_ACCESSES_OF_A_LAUNCH (1u << 24)
#define CK_ACCESSES_OF_AN_ITEM (1u << 17)

/* The first and the last groups are watched, since that is where the edges of the data are. */
CK_INLINE void ck_begin_watching(__private ck_watcher *me, __global uint *shadow, bool is_idle)
{
    size_t count = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
    size_t group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    if (group >= CK_WATCHED_GROUPS / 2 && count > CK_WATCHED_GROUPS)
        group = count - group <= CK_WATCHED_GROUPS / 2 ? CK_WATCHED_GROUPS - (count - group) : CK_WATCHED_GROUPS;
    me->shadow = shadow;
    me->group = is_idle ? CK_WATCHED_GROUPS : (uint)group;
    me->item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    me->item_bits = ck_bits_for(CK_GROUP_LENGTH(0) * CK_GROUP_LENGTH(1) * CK_GROUP_LENGTH(2));
    uint watched_bits = me->item_bits + ck_bits_for(count < CK_WATCHED_GROUPS ? count : CK_WATCHED_GROUPS);
    me->allowance = me->local_allowance = min(CK_ACCESSES_OF_A_LAUNCH >> watched_bits, CK_ACCESSES_OF_AN_ITEM);
    me->barriers = me->local_barriers = me->stray = 0;
    me->x = get_global_id(0);
    me->y = get_global_id(1);
    me->z = get_global_id(2);
}

/* From the top: the barriers, the group unless the memory is local, and the work-item. It is never 0. When the
 * count of barriers has no room to grow, it is all ones, and says nothing of order. */
CK_INLINE uint ck_stamp(__private ck_watcher *me, bool is_local, uint low_bits)
{
    uint largest = (1u << (CK_STAMP_BITS - low_bits)) - 1;
    uint barriers = min((is_local ? me->local_barriers : me->barriers) + 1, largest);
    return barriers << low_bits | (is_local ? 0 : me->group << me->item_bits) | me->item;
}

CK_INLINE bool ck_is_concurrent(uint word, uint stamp, uint item_bits, uint low_bits)
{
    uint difference = (word >> CK_SITE_BITS) ^ stamp;
    bool is_other_group = (difference & ((1u << low_bits) - 1)) >> item_bits;
    bool can_count = stamp >> low_bits != (1u << (CK_STAMP_BITS - low_bits)) - 1;
    return word && (is_other_group || (can_count && difference && !(difference >> low_bits)));
}

/* For 1, 2 or 4 bytes. It is never 0, which stands for a value that is not known, and agrees with any. */
CK_INLINE uint ck_hash(__private const uchar *bytes, uint count)
{
    uint value = bytes[0] | (count > 1 ? bytes[1] << 8 : 0) | (count > 2 ? bytes[2] << 16 | (uint)bytes[3] << 24 : 0);
    return ((value ^ value >> 15) * 0x9E3779B1u >> 8) % (CK_SITE_MASK >> 2) + 1;
}

CK_INLINE bool ck_writes_agree(uint one, uint other)
{
    uint manners = 1 << (one & 3) | 1 << (other & 3), hash = (one & CK_SITE_MASK) >> 2, other_hash = (other & CK_SITE_MASK) >> 2;
    if ((one & CK_SITE_MASK) == CK_COMMON || (other & CK_SITE_MASK) == CK_COMMON || manners == 1 << CK_ATOMIC)
        return true;
    return manners < 1 << CK_ATOMIC && (hash == other_hash || !hash || !other_hash);
}

/* The other side of a race is a word with its stamp and its site, or with CK_SITE_MASK if that is not known. */
CK_INLINE uint ck_writer_of(volatile __global uint *cell, uint value)
{
    CK_FENCE(read_mem_fence);
    uint writer = cell[CK_WRITER];
    return (writer ^ value) >> CK_SITE_BITS ? value | CK_SITE_MASK : writer;
}

/* A work-item that sets a counter and then counts must stay on record for the first, with which the others race. */
CK_INLINE bool ck_hides_plain_write(uint old, uint mine)
{
    return !((old ^ mine) >> CK_SITE_BITS) && (mine & 3) == CK_ATOMIC && ((old & 3) == CK_PLAIN || (old & 3) == CK_UPDATE);
}

/* Enters a write into a cell whose value was `old`. Gives the value that it found, which is another if it failed. */
CK_INLINE uint ck_enter_write(volatile __global uint *cell, uint old, uint mine, uint item_bits, uint low_bits)
{
    uint stamp = mine >> CK_SITE_BITS;
    bool is_concurrent = ck_is_concurrent(old, stamp, item_bits, low_bits);
    bool is_shared = is_concurrent || (old >> CK_SITE_BITS == stamp && (old & 3) == CK_COMMON);
    if (ck_hides_plain_write(old, mine))
        return old;
    uint next = !is_shared || !ck_writes_agree(old, mine) ? (is_concurrent ? old : mine)
                : (old & 3) == CK_PLAIN                  ? old | CK_COMMON
                                                         : old;
    return next == old ? old : atomic_cmpxchg(cell + CK_VALUE, old, next);
}

/* The readers are looked at first. One that comes later may have stored the same value itself by then. */
CK_INLINE uint ck_write_cell(volatile __global uint *cell, uint stamp, uint site, uint written, uint item_bits,
                             uint low_bits)
{
    uint reader = cell[CK_READER], other_reader = cell[CK_OTHER_READER], mine = stamp << CK_SITE_BITS | written;
    CK_FENCE(read_mem_fence);
    uint found = cell[CK_VALUE], old = ~found;
    CK_WHILE(2, found != old, found = ck_enter_write(cell, old = found, mine, item_bits, low_bits));
    bool is_concurrent = ck_is_concurrent(old, stamp, item_bits, low_bits);
    if (!is_concurrent && !ck_hides_plain_write(old, mine))
        cell[CK_WRITER] = stamp << CK_SITE_BITS | site;
    CK_FENCE(write_mem_fence);

    if (is_concurrent && !ck_writes_agree(old, mine))
        return ck_writer_of(cell, old);
    bool repeats = is_concurrent || (old >> CK_SITE_BITS == stamp && ck_writes_agree(old, mine));
    if (written == CK_COMMON || (repeats && written != CK_ATOMIC))
        return 0;
    return ck_is_concurrent(reader, stamp, item_bits, low_bits)         ? reader
           : ck_is_concurrent(other_reader, stamp, item_bits, low_bits) ? other_reader
                                                                        : 0;
}

CK_INLINE uint ck_read_cell(volatile __global uint *cell, uint stamp, uint site, uint item_bits, uint low_bits)
{
    uint reader = cell[CK_READER];
    if (reader >> CK_SITE_BITS != stamp) {
        if (ck_is_concurrent(reader, stamp, item_bits, low_bits))
            cell[CK_OTHER_READER] = reader;
        cell[CK_READER] = stamp << CK_SITE_BITS | site;
    }
    uint value = cell[CK_VALUE];
    return (value & 3) != CK_COMMON && ck_is_concurrent(value, stamp, item_bits, low_bits) ? ck_writer_of(cell, value) : 0;
}

#define CK_NOTE_WATCHED(fault, site, object, first, second, third) \
    ck_write_note(report, launch, fault, site, object, me->x, me->y, me->z, first, second, third)

/* Without the rest of this work-item's writes, nothing can be called unwritten any more. */
CK_INLINE void ck_stop_watching(__private ck_watcher *me, __global uint *report, uint launch)
{
    *(volatile __global uint *)(me->shadow + CK_SHADOW_LACKS_WRITES) = 1;
    CK_FENCE(write_mem_fence);
    CK_NOTE_WATCHED(CK_FAULT_UNWATCHED, 0, 0, 0, 0, 0);
}

/* For an access inside an object that has a row in the shadow's table. `value` is what is stored, or null. */
CK_RARE void ck_watch(__private ck_watcher *me, __global uint *report, uint launch, uint row, uint object, uint site,
                      uint access, size_t offset, size_t size, __private const uchar *value)
{
    __global const uint *table = me->shadow + CK_SHADOW_TABLE + (row - 1) * CK_ROW_WORDS;
    uint flags = table[CK_ROW_FLAGS], shift = table[CK_ROW_SHIFT], count = table[CK_ROW_CELL_COUNT];
    bool is_local = flags & CK_WATCH_LOCAL;
    uint low_bits = me->item_bits + (is_local ? 0 : ck_bits_for(CK_WATCHED_GROUPS));
    size_t first = offset >> shift, end = (offset + size - 1 >> shift) + 1;
    if (!(access & CK_SITE_IS_LOCAL ? --me->local_allowance : --me->allowance))
        ck_stop_watching(me, report, launch);
    if (first >= count || low_bits >= CK_STAMP_BITS)
        return;

    volatile __global uint *cells = me->shadow + table[CK_ROW_CELLS] + (is_local ? me->group * count * CK_CELL_WORDS : 0);
    bool is_loose = access & CK_SITE_IS_LOOSE || (offset | size) & ((1u << shift) - 1) || !(flags & CK_WATCH_RACES);
    bool is_unwritten = flags & CK_WATCH_UNWRITTEN && access & CK_SITE_READS && end <= count &&
                        (end <= table[CK_ROW_WRITTEN_FROM] || first >= table[CK_ROW_WRITTEN_TO]);
    uint stamp = ck_stamp(me, is_local, low_bits), other = 0;
    uint manner = is_loose ? CK_COMMON : access & CK_SITE_IS_ATOMIC ? CK_ATOMIC : access & CK_SITE_READS ? CK_UPDATE : CK_PLAIN;
    size_t i = first;
    CK_WHILE(4, i < end && i < count, ({
        volatile __global uint *cell = cells + i * CK_CELL_WORDS;
        uint written = manner == CK_PLAIN && value ? ck_hash(value + (i - first << shift), 1 << shift) << 2 : manner;
        uint found = 0;
        is_unwritten &= !cell[CK_VALUE];
        if (access & CK_SITE_WRITES)
            found = ck_write_cell(cell, stamp, site, written, me->item_bits, low_bits);
        else if (!is_loose)
            found = ck_read_cell(cell, stamp, site, me->item_bits, low_bits);
        other = other ? other : found;
        i++;
    }));

    is_unwritten = is_unwritten && !*(volatile __global uint *)(me->shadow + CK_SHADOW_LACKS_WRITES);
    uint other_stamp = other >> CK_SITE_BITS, other_site = other & CK_SITE_MASK;
    bool is_same_group = !(((other_stamp ^ stamp) & ((1u << low_bits) - 1)) >> me->item_bits);
    if (other || is_unwritten)
        CK_NOTE_WATCHED(other ? CK_FAULT_RACE : CK_FAULT_UNWRITTEN, site, object, offset,
                        CK_PAIR(size, other_site == CK_SITE_MASK ? ~0u : other_site),
                        CK_PAIR(me->item, is_same_group ? other_stamp & ((1u << me->item_bits) - 1) : ~0u));
}

/* For a barrier, and for the kernel's end. The work-items of a group must all arrive at the same one each time.
 * They are never more than one apart, so two words are enough to compare each with the one before it. */
CK_RARE void ck_arrive(__private ck_watcher *me, __global uint *report, uint launch, uint site, bool is_end,
                       bool orders_local)
{
    uint mine = (++me->barriers << 1 | is_end) << CK_SITE_BITS | site;
    me->local_barriers += orders_local;
    if (me->stray == 1 || (!me->stray && me->group >= CK_WATCHED_GROUPS))
        return;
    uint other = me->stray ? mine & ~CK_SITE_MASK | me->stray - 2
                           : atomic_xchg(me->shadow + CK_SHADOW_ARRIVALS + me->group * 2 + me->barriers % 2, mine);
    uint difference = other ^ mine;
    bool have_both_ended = is_end && !(difference >> CK_SITE_BITS);
    /* llvmpipe lets a work-item end only after those that stayed have passed all their barriers. */
    bool is_overtaken = CK_ON_LLVMPIPE && other && as_int((other | CK_SITE_MASK << 1 | 1) - (mine | CK_SITE_MASK << 1 | 1)) > 0;
    if (me->stray || is_overtaken || (other && difference && !(difference >> CK_SITE_BITS + 1) && !have_both_ended))
        CK_NOTE_WATCHED(CK_FAULT_DIVERGED, site, 0, 0, CK_PAIR(0, other & CK_SITE_MASK), 0);
    me->stray = min(me->stray, 1u);
}

/* Some compilers for CPUs send a whole group the way of its first work-item at a branch that leads to a barrier.
 * So each such condition is kept where the compiler cannot reason about it, and compared with the way taken. */
#define CK_DECISION volatile int
#define CK_TOOK(way, decision, site) \
    (decision != way && !ck_state->watcher.stray ? ck_state->watcher.stray = site + 2 : 0, way)
#define CK_ARRIVE(site, is_end, orders_local) \
    ck_arrive(&ck_state->watcher, ck_state->report, ck_state->launch, site, is_end, orders_local)

#else

#define CK_DECISION int
#define CK_TOOK(way, decision, site) way
#define CK_ARRIVE(site, is_end, orders_local) (void)0

#endif
