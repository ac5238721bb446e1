/* How a twin notes a fault. The numbers that begin with CK_ and are not defined here come from
 * tools/device/kernels/protocol.h, or from the tool when it builds a twin. */

#if __OPENCL_C_VERSION__ >= 120
#define CK_HELPER static inline
#define CK_STATIC static
#else
#define CK_HELPER
#define CK_STATIC
#endif
#define CK_INLINE CK_STATIC __attribute__((always_inline))
#define CK_RARE CK_STATIC __attribute__((noinline))
#define CK_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* Intel's vectoriser for CPUs has been seen to give a work-item of a thorough twin its neighbour's bounds and
 * values. Such a twin gains little from it. */
#if CK_THOROUGH && defined cl_intel_vec_len_hint
#define CK_ONE_BY_ONE __attribute__((intel_vec_len_hint(1)))
#else
#define CK_ONE_BY_ONE
#endif

/* Takes a note, unless the report has one of this fault at this site in this object. */
CK_RARE void ck_write_note(volatile __global uint *report, uint launch, uint fault, uint site, uint object, uint x,
                           uint y, uint z, ulong first, ulong second, ulong third)
{
    uint key = (((CK_SALT + site) * 0x9E3779B1u + object) * 0x9E3779B1u + fault) * 2 + 1;
    for (uint tried = 0; tried < CK_REPORT_NOTES; tried++) {
        volatile __global uint *note = report + (key / 2 + tried) % CK_REPORT_NOTES * CK_NOTE_WORDS;
        uint found = note[CK_NOTE_KEY];
        if (!found)
            found = atomic_cmpxchg(note + CK_NOTE_KEY, 0u, key);
        if (!found) {
            note[CK_NOTE_LAUNCH] = launch;
            note[CK_NOTE_SITE] = site;
            note[CK_NOTE_OBJECT] = object;
            note[CK_NOTE_ITEM] = x;
            note[CK_NOTE_ITEM + 1] = y;
            note[CK_NOTE_ITEM + 2] = z;
            note[CK_NOTE_DETAILS] = (uint)first;
            note[CK_NOTE_DETAILS + 1] = (uint)(first >> 32);
            note[CK_NOTE_DETAILS + 2] = (uint)second;
            note[CK_NOTE_DETAILS + 3] = (uint)(second >> 32);
            note[CK_NOTE_DETAILS + 4] = (uint)third;
            note[CK_NOTE_DETAILS + 5] = (uint)(third >> 32);
            note[CK_NOTE_FAULT] = fault;
        }
        if (!found || found == key)
            return;
    }
    report[CK_REPORT_NOTES * CK_NOTE_WORDS] = 1;
}

#define CK_PAIR(low, high) ((ulong)(high) << 32 | (uint)(low))

/* A work-item's part in the thorough checks. */
typedef struct {
    __global uint *shadow;
    uint group; /* its number among the watched ones, or CK_WATCHED_GROUPS */
    uint item, item_bits;
    uint barriers, local_barriers; /* that it has passed, and those of them that order local memory */
    /* If the compiler has sent it another way than it chose: 2 more than that condition's site, and 1 once that
     * has been noted. What it does from then on is no fault of its own. */
    uint stray;
    uint x, y, z;
} ck_watcher;
