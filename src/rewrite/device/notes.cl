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

/* Mesa's llvmpipe takes a memory fence for a barrier. It also ends all loops of a work-item after 65,535 turns, and
 * counts a turn even for a loop in a branch that is not taken. So there the checks have no fences and no loops, and
 * CK_WHILE takes its step at most `turns` times. */
#if CK_ON_LLVMPIPE
#define CK_FENCE(function)
#define CK_2_TURNS(condition, step) if (condition) step; if (condition) step
#define CK_4_TURNS(condition, step) CK_2_TURNS(condition, step); CK_2_TURNS(condition, step)
#define CK_WHILE(turns, condition, step) CK_##turns##_TURNS(condition, step)
#else
#define CK_FENCE(function) function(CLK_GLOBAL_MEM_FENCE)
#define CK_WHILE(turns, condition, step) while (condition) step
#endif

#define CK_NOTE_AT(index) (report + (index) % CK_REPORT_NOTES * CK_NOTE_WORDS)

/* Gives the key that a note had. If that is 0, the note now has this one. */
CK_INLINE uint ck_claim(volatile __global uint *note, uint key)
{
    uint found = note[CK_NOTE_KEY];
    return found ? found : atomic_cmpxchg(note + CK_NOTE_KEY, 0u, key);
}

/* Takes a note, unless the report has one of this fault at this site in this object. */
CK_RARE void ck_write_note(volatile __global uint *report, uint launch, uint fault, uint site, uint object, uint x,
                           uint y, uint z, ulong first, ulong second, ulong third)
{
    uint key = (((CK_SALT + site) * 0x9E3779B1u + object) * 0x9E3779B1u + fault) * 2 + 1;
    uint tried = 0, found = ck_claim(CK_NOTE_AT(key / 2), key);
    CK_WHILE(4, found && found != key && tried + 1 < CK_REPORT_NOTES, found = ck_claim(CK_NOTE_AT(key / 2 + ++tried), key));
    if (found) {
        if (found != key)
            report[CK_REPORT_NOTES * CK_NOTE_WORDS] = 1;
        return;
    }
    volatile __global uint *note = CK_NOTE_AT(key / 2 + tried);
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
    uint allowance, local_allowance; /* how many more of its accesses are watched */
    uint x, y, z;
} ck_watcher;
