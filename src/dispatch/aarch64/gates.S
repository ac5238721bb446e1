/* The exports and the inner stubs (see dispatch.h) for AArch64 ELF. They only jump, and through x16,
 * which is what a target's "bti c" accepts. */
#include "api/slot_count.h"

.macro begin symbol
    .globl \symbol
    .type \symbol, %function
    .p2align 4
\symbol:
#ifdef __ARM_FEATURE_BTI_DEFAULT
    hint #34 /* bti c */
#endif
.endm

.macro compare_with gate
    adrp x16, \gate
    ldr x16, [x16, #:lo12:\gate]
    cmp x0, x16
.endm

.macro gates_HANDLE gates, slot
    compare_with (\gates+8*\slot)
    b.ls 1f
    ldr x16, [x0]
    ldr x16, [x16, #8 * \slot]
    br x16
1:  compare_with (\gates+8*(API_SLOT_COUNT+\slot))
    b.ls 3f
    ldr x16, [x0]
    /* No address has the upper half of the ICD2 tag, so the lower need not be compared. */
    ldr w17, [x16, #4]
    ldr w9, icd2_tag_upper_half
    cmp w17, w9
    b.ne 2f
    ldr x16, [x0, #8]
2:  ldr x16, [x16, #8 * \slot]
    br x16
3:
.endm

.macro gates_FILTER gates, slot
    gates_HANDLE \gates, \slot
.endm

.macro gates_CUSTOM gates, slot
.endm

.macro stubs slot, name, linkage, route
.ifnc \linkage, D3D
    begin \name
    gates_\route outer_gates, \slot
    adrp x16, dispatch_entries + 8 * \slot
    add x16, x16, #:lo12:dispatch_entries + 8 * \slot
    ldar x16, [x16] /* what a layer set up must be visible to whoever enters it */
    br x16
    .size \name, . - \name
.endif
    .hidden inner_\name
    begin inner_\name
    gates_\route inner_gates, \slot
    b checked_\name
    .size inner_\name, . - inner_\name
.endm

    .text
    .p2align 2
icd2_tag_upper_half:
    .word 0x4F50454E

    /* No stub touches the stack, so one unwind entry describes them all. */
    .cfi_startproc
#define API_FUNCTION(slot, name, version, linkage, route, ...) stubs slot, name, linkage, route
#include "api/functions.h"
    .cfi_endproc

#ifdef __ARM_FEATURE_BTI_DEFAULT
    /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI, and PAC, which code that never returns satisfies. */
    .section .note.gnu.property, "a"
    .p2align 3
    .word 4, 16, 5
    .asciz "GNU"
    .word 0xC0000000, 4, 3, 0
#endif
    .section .note.GNU-stack, "", %progbits
