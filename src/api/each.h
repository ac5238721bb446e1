/* Macros that turn a row of functions.h into C. A row ends in its parameters, each a (kind, type, name). */
#ifndef CLUTCH_API_EACH_H
#define CLUTCH_API_EACH_H

/* What the users of the table need. The examples are for clFinish. */
#define API_PARAMETERS(...)                                                                              \
    API_EACH(API_AS_PARAMETER, void, __VA_ARGS__)                      /* cl_command_queue command_queue \
                                                                        */
#define API_ARGUMENTS(...) API_EACH(API_AS_NAME, , __VA_ARGS__)        /* command_queue */
#define API_KINDS(...) API_EACH(API_AS_KIND, ARG_NONE, __VA_ARGS__)    /* ARG_QUEUE */
#define API_WORDS(...) API_EACH(API_AS_WORD, (uint64_t)0, __VA_ARGS__) /* (uint64_t)command_queue */
#define API_FIRST_NAME(first, ...) API_APPLY(API_AS_NAME, 0, first)
#define API_FIRST_KIND(first, ...) API_APPLY(API_AS_KIND, 0, first)

#define API_AS_PARAMETER(left, kind, type, name) type name
#define API_AS_NAME(left, kind, type, name) name
#define API_AS_KIND(left, kind, type, name) ARG_##kind
#define API_AS_WORD(left, kind, type, name) API_TO_WORD(name)

/* A word is any argument as a uint64_t. Only cl_ulong can be wider than a pointer. */
#define API_TO_WORD(value) ((uint64_t) _Generic((value), cl_ulong : (value), default : (uintptr_t)(value)))
#define API_FROM_WORD(type, word) ((type) _Generic((type)0, cl_ulong : (word), default : (uintptr_t)(word)))

/* Returning a call's result, and returning an error, in each style. */
#define API_RETURN_STATUS return
#define API_RETURN_ERRCODE return
#define API_RETURN_POINTER return
#define API_RETURN_NOTHING
#define API_FAIL_STATUS(status) return (status)
#define API_FAIL_ERRCODE(status) return api_no_object(status, errcode_ret)
#define API_FAIL_POINTER(status) return NULL
#define API_FAIL_NOTHING(status) return

/* The number of parameters. They push the list of numbers to the right, until their count is 17th. */
#define API_COUNT(...) \
    API_SEVENTEENTH(__VA_ARGS__ __VA_OPT__(, ) 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, )
#define API_SEVENTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, chosen, ...) chosen

/* API_EACH(m, none, parameters...) gives m(left, kind, type, name) for each parameter, separated by
 * commas, where `left` counts the parameters after it. With no parameter it gives `none`. The
 * preprocessor has no loops, so there is one macro for each length of list. */
#define API_EACH(m, none, ...) API_JOIN(API_EACH_, API_COUNT(__VA_ARGS__))(m, none, __VA_ARGS__)
#define API_EACH_0(m, none, ...) none
#define API_EACH_1(m, none, p) API_APPLY(m, 0, p)
#define API_EACH_2(m, none, p, ...) API_APPLY(m, 1, p), API_EACH_1(m, none, __VA_ARGS__)
#define API_EACH_3(m, none, p, ...) API_APPLY(m, 2, p), API_EACH_2(m, none, __VA_ARGS__)
#define API_EACH_4(m, none, p, ...) API_APPLY(m, 3, p), API_EACH_3(m, none, __VA_ARGS__)
#define API_EACH_5(m, none, p, ...) API_APPLY(m, 4, p), API_EACH_4(m, none, __VA_ARGS__)
#define API_EACH_6(m, none, p, ...) API_APPLY(m, 5, p), API_EACH_5(m, none, __VA_ARGS__)
#define API_EACH_7(m, none, p, ...) API_APPLY(m, 6, p), API_EACH_6(m, none, __VA_ARGS__)
#define API_EACH_8(m, none, p, ...) API_APPLY(m, 7, p), API_EACH_7(m, none, __VA_ARGS__)
#define API_EACH_9(m, none, p, ...) API_APPLY(m, 8, p), API_EACH_8(m, none, __VA_ARGS__)
#define API_EACH_10(m, none, p, ...) API_APPLY(m, 9, p), API_EACH_9(m, none, __VA_ARGS__)
#define API_EACH_11(m, none, p, ...) API_APPLY(m, 10, p), API_EACH_10(m, none, __VA_ARGS__)
#define API_EACH_12(m, none, p, ...) API_APPLY(m, 11, p), API_EACH_11(m, none, __VA_ARGS__)
#define API_EACH_13(m, none, p, ...) API_APPLY(m, 12, p), API_EACH_12(m, none, __VA_ARGS__)
#define API_EACH_14(m, none, p, ...) API_APPLY(m, 13, p), API_EACH_13(m, none, __VA_ARGS__)
#define API_EACH_15(m, none, p, ...) API_APPLY(m, 14, p), API_EACH_14(m, none, __VA_ARGS__)
#define API_EACH_16(m, none, p, ...) API_APPLY(m, 15, p), API_EACH_15(m, none, __VA_ARGS__)

/* Takes the brackets off one parameter, and hands its three parts to `m`. */
#define API_APPLY(m, left, p) API_INVOKE(m, left, API_UNWRAP p)
#define API_UNWRAP(...) __VA_ARGS__
/* These two add a step, in which macros among their arguments are expanded. */
#define API_INVOKE(m, ...) m(__VA_ARGS__)
#define API_JOIN(a, b) API_JOIN_NOW(a, b)
#define API_JOIN_NOW(a, b) a##b

#endif
