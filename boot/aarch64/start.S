/* AArch64: the program's entry, the exception vectors, and the calls that expect an exception.
 * The program runs on SP_EL0, so that exceptions have a stack of their own. */
        .text

        .macro function name
        .global \name
        .type \name, %function
\name:
        .endm

function program_entry
        msr     spsel, #0
        ldr     x0, =stack_end
        mov     sp, x0
        adr     x0, vectors
        msr     vbar_el1, x0
        mov     x0, #0x300000
        msr     cpacr_el1, x0           /* the FPU */
        isb
        msr     fpcr, xzr               /* round to nearest, keep denormals */
        ldr     x0, =thread_block - 16  /* the ABI leaves 16 bytes in front of the block */
        msr     tpidr_el0, x0
        ldr     x0, =bss_start
        ldr     x1, =bss_end
1:      str     xzr, [x0], #8
        cmp     x0, x1
        b.lo    1b
        b       firmware_main

function cpu_try_read32
        msr     daifclr, #4
probes: ldr     w2, [x0]
        str     w2, [x1]
        b       1f
function cpu_try_write32
        msr     daifclr, #4
        str     w1, [x0]
1:      dsb     sy                      /* a write's abort may come late */
        isb
probes_end:
        msr     daifset, #4
        mov     x0, #1
        ret
probe_failed:
        msr     daifset, #4
        mov     x0, #0
        ret

function cpu_semihost
        hlt     #0xf000
        ret
semihost_failed:
        mov     x0, #-1
        ret

function cpu_reset_through_psci
        ldr     w0, =0x84000009
        smc     #0
        ret

function cpu_start_image
        dsb     sy
        hvc     #0

/* Saves x0 to x30, sp, the return address and the status register, in that order. */
        .balign 2048
vectors:
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        .balign 128
        msr     tpidr_el1, x0
        ldr     x0, =exception_stack_end - 272
        mov     sp, x0
        str     x1, [sp, #8]
        mov     x0, #\number
        b       exception
        .endr

exception:
        stp     x2, x3, [sp, #16]
        mrs     x1, elr_el1
        adr     x2, cpu_semihost
        adr     x3, semihost_failed
        cmp     x1, x2
        b.eq    resume
        adr     x2, probes
        cmp     x1, x2
        b.lo    report
        adr     x2, probes_end
        adr     x3, probe_failed
        cmp     x1, x2
        b.hi    report
resume: msr     elr_el1, x3
        eret

report: .irp number, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
        str     x\number, [sp, #8 * \number]
        .endr
        mrs     x2, tpidr_el1
        str     x2, [sp]
        mrs     x2, sp_el0
        stp     x2, x1, [sp, #248]
        mrs     x2, spsr_el1
        str     x2, [sp, #264]
        mov     x1, sp
        b       cpu_report_exception
