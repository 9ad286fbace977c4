/* AArch32: the program's entry, the exception vectors, and the calls that expect an exception. */
        .syntax unified
        .arch_extension virt
        .arch_extension sec
        .arm
        .text

        .equ MODE_SUPERVISOR, 0x13

        .macro function name
        .global \name
        .type \name, %function
\name:
        .endm

function program_entry
        ldr     sp, =stack_end
        ldr     r0, =vectors
        mcr     p15, 0, r0, c12, c0, 0  /* VBAR */
        mov     r0, #0x00f00000
        mcr     p15, 0, r0, c1, c0, 2   /* CPACR: the FPU */
        isb
        mov     r0, #0x40000000
        vmsr    fpexc, r0
        mov     r2, #0
        vmsr    fpscr, r2               /* round to nearest, keep denormals */
        ldr     r0, =bss_start
        ldr     r1, =bss_end
1:      str     r2, [r0], #4
        cmp     r0, r1
        blo     1b
        b       firmware_main

function cpu_try_read32
        cpsie   a
probes: ldr     r2, [r0]
        str     r2, [r1]
        b       1f
function cpu_try_write32
        cpsie   a
        str     r1, [r0]
1:      dsb     sy                      /* a write's abort may come late */
        isb
probes_end:
        cpsid   a
        mov     r0, #1
        bx      lr
probe_failed:
        cpsid   a
        mov     r0, #0
        bx      lr

function cpu_semihost
        mov     r2, lr                  /* an SVC that QEMU does not take overwrites lr */
        svc     0x123456
after_semihost:
        bx      r2

function cpu_reset_through_psci
        ldr     r0, =0x84000009
        smc     #0
        bx      lr

function cpu_start_image
        dsb     sy
        hvc     #0

/* There are no files. newlib 4 links these all the same, and its own stand-ins make the linker warn. */
        .irp name, _close, _lseek, _read, _write
function \name
        .endr
        b       abort

        .balign 32
vectors:
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7
        b       vector_\number
        .endr

/* Saves r0 to r12, sp, lr, the return address and the status register, in that order. */
        .macro save number
        ldr     sp, =exception_stack_end - 72
        stm     sp, {r0-r12}
        mov     r0, #\number
        b       report
        .endm

        .irp number, 0, 1, 3, 5, 6, 7
vector_\number:
        save    \number
        .endr

vector_2:                               /* supervisor call: sp is the program's own */
        ldr     r12, =after_semihost
        cmp     lr, r12
        mvneq   r0, #0
        movseq  pc, lr
        save    2

vector_4:                               /* data abort, with lr 8 past the instruction */
        ldr     sp, =probes + 8
        cmp     lr, sp
        blo     1f
        ldr     sp, =probes_end + 8
        cmp     lr, sp
        ldrls   lr, =probe_failed
        movsls  pc, lr
1:      save    4

report: mov     r1, sp
        mrs     r2, spsr
        str     lr, [r1, #60]
        str     r2, [r1, #64]
        cps     #MODE_SUPERVISOR
        str     sp, [r1, #52]
        str     lr, [r1, #56]
        mov     sp, r1
        b       cpu_report_exception
