/* What the tool, clutch-rewrite and the rewritten kernels agree on.
 *
 * A *twin* is the checked form of a kernel. It has the kernel's name and parameters, and then these:
 *   global uint *report    where it notes its faults
 *   uint launch            the number that it notes them under
 *   global uint *shadow    only in a *thorough* twin, which also looks for races (rewrite/device/races.cl);
 *                          the report stands in for it if nothing is to be watched
 *   ulong2 extent, ...     for each pointer: how far into its object it points, and that object's size
 * A *site* is a place in the source that is checked. An *object* is what a pointer may move in: the memory of
 * an argument, or a variable.
 *
 * The request is a folder with the file `facts` (see rewrite/macros.h) and, for each source N from 0 on,
 * `N/source`, `N/options` and `N/headers/NAME`. The answer is PROTOCOL_GREETING, records, an empty line and
 * OpenCL C. A record is a line of fields that tabs keep apart:
 *   refused WHY           the program cannot be checked
 *   ask FACTS             build the OpenCL C, add FACTS and its kernels' names to `facts`, and repeat
 *   guessed               if there is no twin, repeat the request with a file named `doubt`
 *   depends STAMP PATH    the answer holds while os_file_stamp gives this
 *   options OPTIONS       what to build the OpenCL C with
 *   kernel NAME TRAITS SITES BLIND WATCHED WHY_NOT
 *                         of its SITES, BLIND may meet a pointer whose object cannot be found, and
 *                         WATCHED are in global or local memory
 *   parameter KIND ACCESS ALLOWED SIZE NAME TYPE DECLARATION
 *                         of the latest kernel: what its code may do through it, what its qualifiers
 *                         allow, and the size of the value or of an element
 *   local ACCESS SIZE     a variable of the latest kernel in local memory
 *   variable SPACE ELEMENT_SIZE DECLARATOR
 *   site ACCESS SIZE ALIGNMENT LINE FILE FUNCTION TEXT
 * Kernels, variables and sites are numbered from 0 in their order. The OpenCL C holds every twin, and
 * the macro CK_KERNEL chooses one. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_PROTOCOL_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_PROTOCOL_H

#define PROTOCOL_GREETING "clutch-rewrite 1\n"

/* The numbers that the device's code needs too. There each has CK_ before its name. */
#define PROTOCOL_NUMBERS(X)                                                                             \
    /* What a site does, as bits. */                                                                    \
    X(SITE_READS, 1)                                                                                    \
    X(SITE_WRITES, 2)                                                                                   \
    X(SITE_SAMPLES, 4)        /* through a sampler that does not say what lies past the edge */         \
    X(SITE_SPLITS_WORDS, 8)   /* it may touch a part of 4 bytes */                                      \
    X(SITE_SPLITS_SHORTS, 16) /* or of 2 */                                                             \
    X(SITE_IS_ATOMIC, 32)                                                                               \
    X(SITE_IS_LOOSE, 64) /* it is not known just which bytes it touches, or when */                     \
    X(SITE_IS_VOLATILE, 128)                                                                            \
    X(SITE_IS_BARRIER, 256)                                                                             \
    X(SITE_IS_END, 512)       /* of the kernel */                                                       \
    X(SITE_IS_DECISION, 1024) /* a condition that a barrier depends on */                               \
    X(SITE_IS_LOCAL, 2048)                                                                              \
    /* Objects' numbers. */                                                                             \
    X(OBJECT_UNKNOWN, 0)                                                                                \
    X(OBJECT_NULL, 1)                                                                                   \
    X(OBJECT_FIRST_ARGUMENT, 2)                                                                         \
    X(OBJECT_FIRST_VARIABLE, 4096)                                                                      \
    /* The bits at the top of an extent's first half. */                                                \
    X(EXTENT_FLAG_SHIFT, 60)                                                                            \
    X(EXTENT_NO_READS, 1)                                                                               \
    X(EXTENT_NO_WRITES, 2)                                                                              \
    /* What went wrong. */                                                                              \
    X(FAULT_OUTSIDE, 1)                                                                                 \
    X(FAULT_MISALIGNED, 2)                                                                              \
    X(FAULT_FORBIDDEN, 3)                                                                               \
    X(FAULT_PIXEL, 4)                                                                                   \
    X(FAULT_RACE, 5)                                                                                    \
    X(FAULT_UNWRITTEN, 6)                                                                               \
    X(FAULT_DIVERGED, 7)                                                                                \
    X(FAULT_UNWATCHED, 8) /* no fault, but a work-item has used up its allowance of watched accesses */ \
    /* A report is a table of notes, and then a word that is set if one found no room. */               \
    X(REPORT_NOTES, 61)                                                                                 \
    /* The words of a note. Its key is 0 while it is free. */                                           \
    X(NOTE_KEY, 0)                                                                                      \
    X(NOTE_LAUNCH, 1)                                                                                   \
    X(NOTE_FAULT, 2)                                                                                    \
    X(NOTE_SITE, 3)                                                                                     \
    X(NOTE_OBJECT, 4)                                                                                   \
    X(NOTE_ITEM, 5)    /* three words */                                                                \
    X(NOTE_DETAILS, 8) /* three numbers of two words each, the low one first */                         \
    X(NOTE_WORDS, 16)                                                                                   \
    /* A shadow has two words for each watched group's barriers, a flag, a table, and then cells. */    \
    X(WATCHED_GROUPS, 32)                                                                               \
    X(SHADOW_ARRIVALS, 0)                                                                               \
    X(SHADOW_LACKS_WRITES, 64)                                                                          \
    X(SHADOW_TABLE, 65)                                                                                 \
    X(CELL_WORDS, 4)                                                                                    \
    /* The table has a row for each parameter, and then for each of the kernel's local variables. */    \
    X(ROW_FLAGS, 0)                                                                                     \
    X(ROW_SHIFT, 1)        /* a cell stands for 1 << shift bytes */                                     \
    X(ROW_CELLS, 2)        /* where they start in the shadow */                                         \
    X(ROW_CELL_COUNT, 3)   /* in local memory, for each watched group */                                \
    X(ROW_WRITTEN_FROM, 4) /* the cells that may have been written before the launch */                 \
    X(ROW_WRITTEN_TO, 5)                                                                                \
    X(ROW_WORDS, 6)                                                                                     \
    X(WATCH_LOCAL, 1)                                                                                   \
    X(WATCH_RACES, 2)                                                                                   \
    X(WATCH_UNWRITTEN, 4)

#define AS_ENUMERATOR(name, value) name = (value),
enum { PROTOCOL_NUMBERS(AS_ENUMERATOR) };
#undef AS_ENUMERATOR

/* The first four are also the address spaces, in clang's order. */
enum parameter_kind {
    KIND_GLOBAL = 1,
    KIND_LOCAL,
    KIND_CONSTANT,
    KIND_PRIVATE, /* for a parameter: a value */
    KIND_GENERIC,
    KIND_IMAGE,
    KIND_PIPE,
    KIND_OTHER,
};

enum kernel_trait {
    TRAIT_HAS_GROUP_SIZE = 1, /* by reqd_work_group_size */
    TRAIT_USES_LOCAL = 2,
    TRAIT_SEARCHES = 4,       /* for the object of a pointer that came from memory or from an integer */
    TRAIT_HIDES_ACCESSES = 8, /* it may reach its arguments in ways that are not checked */
    TRAIT_HAS_BARRIER = 16,
    /* It may order its accesses to that memory by other means than barriers. */
    TRAIT_SYNCHRONISES_LOCAL = 32,
    TRAIT_SYNCHRONISES_GLOBAL = 64,
    TRAIT_TOO_MANY_SITES = 128, /* in its program, for a cell to name them */
    TRAIT_USES_SUB_GROUPS = 256,
    TRAIT_SPANS_MANY_CELLS = 2048, /* one access may touch more than FEW_CELLS */
    /* These are the rewriter's own. */
    TRAIT_HAS_FENCE = 512,
    TRAIT_USES_ATOMICS_RESULT = 1024,
    TRAIT_VOTES_ON_POCL = 4096, /* see rewrite/together.h */
    TRAIT_VOTES = 8192,
};

/* So many cells of one access are watched on llvmpipe (see CK_WHILE in rewrite/device/notes.cl). */
enum { FEW_CELLS = 4 };

/* A cell stands for 1 << this many bytes of memory that has these accesses. */
static inline unsigned cell_shift(unsigned accesses)
{
    return accesses & SITE_SPLITS_SHORTS ? 0 : accesses & SITE_SPLITS_WORDS ? 1 : 2;
}

#endif
