/* The AArch64 code that every image starts with. It is entered at EL2 with the MMU off, at any address that is not
 * above its link address. It moves the image there, installs the resident page and drops to the program at EL1.
 *
 * It is assembled alone into a flat file, since the AArch32 tools cannot read it, and so holds no absolute address:
 * boot/header.S puts what it needs to know in front of it. */

        .equ LINK_ADDRESS, 64           /* offsets in the image */
        .equ FILE_BYTES, 68
        .equ PROGRAM, 72
        .equ RESIDENT_ADDRESS, 76
        .equ WANTED_HCR, 80
        .equ WANTED_SCTLR, 84
        .equ WANTED_SPSR, 88
        .equ WANTS_HEADER_UART, 92
        .equ STUB_OFFSET, 96

        .equ CORTEX_A72, 0xd08          /* Pi 4 */
        .equ CORTEX_A76, 0xd0b          /* Pi 5 */
        .equ SPIN_TABLE, 0xe0
        .equ VIRT_RAM_BIT, 30           /* the RAM of QEMU's virt starts at 1 GiB */

        .equ UART_FLAGS, 0x18
        .equ UART_BUSY, 0x08
        .equ UART_FULL, 0x20
        .equ UART_POLLS, 0x100000       /* at least 10 ms; a full FIFO empties in 3 */
        .equ TREE_MOST_BYTES, 0x100000

stub:   adr     x19, stub - STUB_OFFSET
        ldr     w20, [x19, #LINK_ADDRESS]
        cmp     x19, x20
        b.eq    in_place
        ldr     w1, [x19, #FILE_BYTES]
1:      subs    x1, x1, #8              /* from the top, since the two places may overlap */
        ldr     x2, [x19, x1]
        str     x2, [x20, x1]
        b.ne    1b
        dsb     sy
        ic      iallu
        dsb     sy
        isb
        add     x1, x20, #STUB_OFFSET
        br      x1

in_place:
        mrs     x21, midr_el1
        ubfx    x22, x21, #4, #12

        ldr     w23, [x19, #RESIDENT_ADDRESS]
        adr     x1, resident
        mov     x2, #resident_end - resident
1:      subs    x2, x2, #4
        ldr     w3, [x1, x2]
        str     w3, [x23, x2]
        b.ne    1b
        dsb     sy
        ic      iallu
        dsb     sy
        msr     vbar_el2, x23
        isb

/* The program learns its command line from the mailbox, too late for the first words on a Pi 5's header. So look for
 * the text "uart=header" in the device tree, at x0, which holds that line too. A chainloaded image has no tree. */
        cbz     x0, park_cores
        ldr     w1, [x0]
        movz    w2, #0xedfe, lsl #16    /* its magic number, which is big-endian */
        movk    w2, #0x0dd0
        cmp     w1, w2
        b.ne    park_cores
        ldr     w1, [x0, #4]
        rev     w1, w1
        cmp     w1, #TREE_MOST_BYTES
        b.hi    park_cores
        add     x1, x0, x1
next_place:
        adr     x2, header_word
        add     x0, x0, #1
        mov     x3, x0
1:      ldrb    w4, [x2], #1
        cbz     w4, found_word
        cmp     x3, x1
        b.hs    park_cores
        ldrb    w5, [x3], #1
        cmp     w4, w5
        b.eq    1b
        b       next_place
found_word:
        mov     w4, #1
        str     w4, [x19, #WANTS_HEADER_UART]

/* The other cores of a Pi 5 are off, and virt has none. Elsewhere they spin, which takes the host's time under QEMU. */
park_cores:
        tbnz    x20, #VIRT_RAM_BIT, leave_el2
        cmp     x22, #CORTEX_A76
        b.eq    greet_pi5
        add     x1, x23, #park - resident
        mov     x2, #SPIN_TABLE
        stp     x1, x1, [x2]
        str     x1, [x2, #16]
        dsb     sy
        sev

/* A sign of life before the change of level. The program sets the UART up again, from the measured clock. */
        cmp     x22, #CORTEX_A72
        b.ne    leave_el2
        mov     x1, #0xfe200000         /* GPIO */
        add     x4, x1, #0x1000         /* PL011 */
        mov     w5, #UART_BUSY          /* turned off in the middle of the boot firmware's log, it can wedge */
        bl      wait_until_clear
        str     wzr, [x4, #0x30]
        ldr     w2, [x1, #4]
        mov     w3, #4
        bfi     w2, w3, #12, #3         /* GPIO14 becomes its transmit line */
        str     w2, [x1, #4]
        mov     w2, #26                 /* 115200 baud from 48 MHz */
        str     w2, [x4, #0x24]
        mov     w2, #3
        str     w2, [x4, #0x28]
        mov     w2, #0x70
        str     w2, [x4, #0x2c]
        mov     w2, #0x301
        str     w2, [x4, #0x30]
        bl      greet
        b       leave_el2

/* Both UARTs are as the boot firmware left them. The header's comes second, since with a wrong config.txt it may hang
 * the bus. */
greet_pi5:
        movz    x4, #0x10, lsl #32
        movk    x4, #0x7d00, lsl #16
        movk    x4, #0x1000
        bl      greet
        ldr     w1, [x19, #WANTS_HEADER_UART]
        cbz     w1, leave_el2
        movz    x4, #0x1c, lsl #32
        movk    x4, #0x0003, lsl #16
        bl      greet

/* Several of these registers have no defined value after a reset. */
leave_el2:
        mov     x1, #3
        msr     cnthctl_el2, x1
        msr     cntvoff_el2, xzr
        mov     x1, #0x33ff
        msr     cptr_el2, x1
        msr     hstr_el2, xzr
        msr     vpidr_el2, x21
        mrs     x1, mpidr_el1
        msr     vmpidr_el2, x1
        msr     vttbr_el2, xzr
        ldr     w1, [x19, #WANTED_HCR]
        msr     hcr_el2, x1
        isb
        ldr     w1, [x19, #WANTED_SCTLR]
        msr     sctlr_el1, x1
        ldr     w1, [x19, #WANTED_SPSR]
        msr     spsr_el2, x1
        ldr     w1, [x19, #PROGRAM]
        msr     elr_el2, x1
        eret

/* Sends the greeting on the UART at x4. Changes x1, x2 and x5 to x8. */
greet:  mov     x8, x30
        adr     x1, greeting
        mov     w5, #UART_FULL
1:      ldrb    w2, [x1], #1
        cbz     w2, 2f
        bl      wait_until_clear
        str     w2, [x4]
        b       1b
2:      ret     x8

/* Waits, but not for ever, until the UART at x4 has none of the flags in w5. Changes x6 and x7. */
wait_until_clear:
        mov     w6, #UART_POLLS
1:      ldr     w7, [x4, #UART_FLAGS]
        tst     w7, w5
        b.eq    2f
        subs    w6, w6, #1
        b.ne    1b
2:      ret

greeting:
        .asciz  "\r\n# stub\r\n"
header_word:
        .asciz  "uart=header"

/* The resident page: the EL2 vectors. It lies outside the image, so that it can replace the image. */
        .balign 4
resident:
/* A new image writes this page again while the other cores run here, so these two words never change. */
park:   wfi
        b       park

        .macro vector offset, target
        .org    resident + \offset
        b       \target
        .endm
        .irp offset, 0x080, 0x100, 0x180, 0x200, 0x280, 0x300, 0x380
        vector  \offset, park
        .endr
        vector  0x400, hypervisor_call  /* from AArch64 */
        .irp offset, 0x480, 0x500, 0x580
        vector  \offset, park
        .endr
        vector  0x600, hypervisor_call  /* from AArch32 */
        .irp offset, 0x680, 0x700, 0x780
        vector  \offset, park
        .endr

/* HVC starts another image: w0 is where it lies, w1 its size (a multiple of 8), w2 where it goes, and w3 the end of
 * the memory that the caller has cached, which starts at w2. */
hypervisor_call:
        mrs     x4, esr_el2
        ubfx    x4, x4, #26, #6
        cmp     x4, #0x12               /* HVC from AArch32 */
        ccmp    x4, #0x16, #4, ne       /* or from AArch64 */
        b.ne    park
        mov     w0, w0                  /* AArch32 leaves the upper halves unknown */
        mov     w1, w1
        mov     w2, w2
        mov     w3, w3
        mrs     x4, sctlr_el2
        orr     x4, x4, #0x1000         /* the instruction cache, for the long loop below */
        msr     sctlr_el2, x4
        isb
        mov     x4, x2
1:      dc      civac, x4
        add     x4, x4, #64
        cmp     x4, x3
        b.lo    1b
        dsb     sy
1:      subs    x1, x1, #8
        ldr     x4, [x0, x1]
        str     x4, [x2, x1]
        b.ne    1b
        dsb     sy
        ic      iallu
        dsb     sy
        isb
        mov     x0, xzr
        br      x2
resident_end:
