/* All of stubs.h for x86-64 ELF, with frames.c. Every OpenCL argument is an integer or a pointer: the
 * first six come in registers, the rest on the stack, and the result in rax. */
#include "api/slot_count.h"

#include <cet.h>

.macro begin symbol
    .globl \symbol
    .type \symbol, @function
\symbol:
    _CET_ENDBR
.endm

.macro begin_hidden symbol
    .hidden \symbol
    .p2align 4
    begin \symbol
.endm

/* The exports and the inner stubs only jump, so the driver sees the program as its caller. */

.macro gates_HANDLE gates, slot
    cmpq \gates + 8 * \slot(%rip), %rdi
    jbe 1f
    movq (%rdi), %rax
    jmpq *8 * \slot(%rax)
1:  cmpq \gates + 8 * (API_SLOT_COUNT + \slot)(%rip), %rdi
    jbe 3f
    movq (%rdi), %rax
    /* No address has the upper half of the ICD2 tag, so the lower need not be compared. */
    cmpl $0x4F50454E, 4(%rax)
    jne 2f
    movq 8(%rdi), %rax
2:  jmpq *8 * \slot(%rax)
3:
.endm

.macro gates_FILTER gates, slot
    gates_HANDLE \gates, \slot
.endm

.macro gates_CUSTOM gates, slot
.endm

.macro stubs slot, name, linkage, route
    .hidden by_name_\name
    .globl by_name_\name
    .p2align 5
by_name_\name:
.ifc \linkage, D3D
    _CET_ENDBR
.else
    begin \name
.endif
    gates_\route outer_gates, \slot
    movl $\slot, %eax /* for routine_first, which serves all functions */
    jmpq *dispatch_entries + 8 * \slot(%rip)
.ifnc \linkage, D3D
    .size \name, . - \name
.endif

    .hidden inner_\name
    begin inner_\name
    gates_\route inner_gates, \slot
.ifc \route, HANDLE
    movl $\slot, %eax
    jmp routine_check
.else
    jmp checked_\name
.endif
    .size inner_\name, . - inner_\name
.endm

.macro save value
    pushq \value
    .cfi_adjust_cfa_offset 8
.endm

.macro restore register
    popq \register
    .cfi_adjust_cfa_offset -8
.endm

/* Calls `function` with a struct frame, and goes on to the function that it gives. */
.macro routine symbol, function
    begin_hidden \symbol
    .cfi_startproc
.irp register, %rax, %r9, %r8, %rcx, %rdx, %rsi, %rdi
    save \register
.endr
    movq %rsp, %rdi
    call \function
    movq %rax, %r11
.irp register, %rdi, %rsi, %rdx, %rcx, %r8, %r9, %rax
    restore \register
.endr
    jmpq *%r11
    .cfi_endproc
    .size \symbol, . - \symbol
.endm

    .text
    routine routine_first, frame_first
    routine routine_check, frame_check

    .cfi_startproc /* no stub touches the stack, so one entry describes them all */
#define API_FUNCTION(slot, name, version, linkage, route, ...) stubs slot, name, linkage, route
#include "api/functions.h"
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
