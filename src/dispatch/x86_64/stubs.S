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
    /* This tells the shared routines below which function it is, and where it goes on. */
    leaq trace_below + 8 * \slot(%rip), %rax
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

/* Calls `function` with a struct frame. With `jumps`, its result is where the call goes on. */
.macro routine symbol, function, jumps
    begin_hidden \symbol
    .cfi_startproc
.irp register, %rax, %r9, %r8, %rcx, %rdx, %rsi, %rdi
    save \register
.endr
    movq %rsp, %rdi
    call \function
.if \jumps
    movq %rax, %r11
.irp register, %rdi, %rsi, %rdx, %rcx, %r8, %r9, %rax
    restore \register
.endr
    jmpq *%r11
.else
    addq $56, %rsp
    .cfi_adjust_cfa_offset -56
    ret
.endif
    .cfi_endproc
    .size \symbol, . - \symbol
.endm

    .text
    routine routine_first, frame_first, 1
    routine routine_check, frame_check, 1
    routine routine_trace, frame_trace, 0

    .cfi_startproc /* no stub touches the stack, so one entry describes them all */
#define API_FUNCTION(slot, name, version, linkage, route, ...) stubs slot, name, linkage, route
#include "api/functions.h"
    .cfi_endproc

.macro argument number, count, register, substitutes
.if \number <= \count
    save \register
.if \substitutes && \number == \count
    testq \register, \register
    cmovzq %r11, \register
.endif
.endif
.endm

/* Keeps the arguments, makes the call, and goes to C only if it failed. From the top, the frame
 * holds: a stand-in for a NULL errcode_ret, or padding; rax; the registers; the stack's arguments. */
.macro watcher style, count, substitutes
    .set registers, \count
.if \count > 6
    .set registers, 6
.endif
    .set on_stack, \count - registers
    .set spare, \count % 2
.if \substitutes && !spare
    .set spare, 2
.endif
    .set words, spare + 1 + \count

    begin_hidden watch_\style\()_\count
    .cfi_startproc
.rept spare
    save $0
.endr
.if \substitutes
    movq %rsp, %r11
.endif
    save %rax
    argument 6, \count, %r9, \substitutes
    argument 5, \count, %r8, \substitutes
    argument 4, \count, %rcx, \substitutes
    argument 3, \count, %rdx, \substitutes
    argument 2, \count, %rsi, \substitutes
    argument 1, \count, %rdi, \substitutes
    .set copies, on_stack
.if \substitutes && on_stack
    movq 8 * words(%rsp), %r10
    testq %r10, %r10
    cmovzq %r11, %r10
    save %r10
    .set copies, on_stack - 1
.endif
.rept copies
    save 8*words(%rsp)
.endr
    callq *(%rax)
.ifc \style, status
    testl %eax, %eax
    jnz 2f
.else
    testq %rax, %rax
    jz 2f
.endif
1:  .cfi_remember_state
    addq $8 * words, %rsp
    .cfi_def_cfa_offset 8
    ret
2:  .cfi_restore_state
    movq %rax, %rdi
    leaq 8 * on_stack(%rsp), %rsi
    movl $registers, %edx
    leaq 8 * words(%rsp), %rcx
    call frame_failed
    jmp 1b
    .cfi_endproc
    .size watch_\style\()_\count, . - watch_\style\()_\count
.endm

.irp count, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
    watcher status, \count, 0
    watcher errcode, \count, 1
.endr
    watcher pointer, 4, 0

    .section .note.GNU-stack, "", @progbits
