/* What the tool, clutch-rewrite and the rewritten kernels agree on.
 *
 * A *twin* is the checked form of a kernel. It has the kernel's name and parameters, and then these:
 *   global uint *report    where it notes its faults
 *   uint launch            the number that it notes them under
 *   ulong2 extent, ...     for each pointer: how far into its object it points, and that object's size
 * A *site* is a place in the source that is checked. An *object* is what a pointer may move in: the memory of
 * an argument, or a variable.
 *
 * The request is a folder with the file `facts` (see rewrite/macros.h) and, for each source N from 0 on,
 * `N/source`, `N/options` and `N/headers/NAME`. The answer is PROTOCOL_GREETING, records, an empty line and
 * OpenCL C. A record is a line of fields that tabs keep apart:
 *   refused WHY                      the program cannot be checked
 *   ask FACTS                        build the OpenCL C, add FACTS and its kernels' names to `facts`, and
 * repeat guessed                          if the twins do not build, repeat the request with a file named
 * `doubt` depends STAMP PATH               the answer holds while os_file_stamp gives this options OPTIONS
 * what to build the twins with kernel NAME TRAITS SITES BLIND WHY_NOT      BLIND of its SITES may meet a
 * pointer whose object is not known parameter KIND ACCESS SIZE NAME TYPE        of the latest kernel; SIZE is
 * a value's, or an element's variable SPACE ELEMENT_SIZE DECLARATION site ACCESS SIZE ALIGNMENT LINE FILE
 * FUNCTION TEXT Kernels, variables and sites are numbered from 0 in their order. The OpenCL C holds every
 * twin, and the macro CK_KERNEL chooses one. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_PROTOCOL_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_PROTOCOL_H

#define PROTOCOL_GREETING "clutch-rewrite 1\n"

/* The numbers that the device's code needs too. There each has CK_ before its name. */
#define PROTOCOL_NUMBERS(X)                                                               \
    /* What a site does, as bits. */                                                      \
    X(SITE_READS, 1)                                                                      \
    X(SITE_WRITES, 2)                                                                     \
    X(SITE_SAMPLES, 4) /* through a sampler that does not say what lies past the edge */  \
    /* Objects' numbers. */                                                               \
    X(OBJECT_UNKNOWN, 0)                                                                  \
    X(OBJECT_NULL, 1)                                                                     \
    X(OBJECT_FIRST_ARGUMENT, 2)                                                           \
    X(OBJECT_FIRST_VARIABLE, 4096)                                                        \
    /* The bits at the top of an extent's first half. */                                  \
    X(EXTENT_FLAG_SHIFT, 60)                                                              \
    X(EXTENT_NO_READS, 1)                                                                 \
    X(EXTENT_NO_WRITES, 2)                                                                \
    /* What went wrong. */                                                                \
    X(FAULT_OUTSIDE, 1)                                                                   \
    X(FAULT_MISALIGNED, 2)                                                                \
    X(FAULT_FORBIDDEN, 3)                                                                 \
    X(FAULT_PIXEL, 4)                                                                     \
    /* A report is a table of notes, and then a word that is set if one found no room. */ \
    X(REPORT_NOTES, 31)                                                                   \
    /* The words of a note. Its key is 0 while it is free. */                             \
    X(NOTE_KEY, 0)                                                                        \
    X(NOTE_LAUNCH, 1)                                                                     \
    X(NOTE_FAULT, 2)                                                                      \
    X(NOTE_SITE, 3)                                                                       \
    X(NOTE_OBJECT, 4)                                                                     \
    X(NOTE_ITEM, 5)    /* three words */                                                  \
    X(NOTE_DETAILS, 8) /* three numbers of two words each, the low one first */           \
    X(NOTE_WORDS, 16)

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
};

#endif
