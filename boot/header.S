/* The start of the image file: the arm64 boot header, the words that boot/stub.s reads, and that stub. */
#include "boot/layout.h"

        .section .header, "a"
        .global image_header
image_header:
        .word   0x14000000 + (stub - image_header) / 4 /* an AArch64 branch */
        .word   0
        .quad   0                       /* text offset: with 0, loaders choose 0x200000 */
        .word   image_memory_bytes, 0
        .quad   0xa                     /* little-endian, 4 KiB pages, any place */
        .zero   24
        .ascii  "ARM\x64"
        .word   0

        .word   image_header
        .word   image_file_bytes
        .word   program_entry
        .word   image_header - LAYOUT_IMAGE + LAYOUT_RESIDENT
#ifdef __aarch64__
        .word   0x80000000, 0x30d00800, 0x3c5 /* HCR_EL2, SCTLR_EL1 and SPSR_EL2 for AArch64 */
#else
        .word   0, 0x00c50838, 0x1d3    /* for AArch32, in supervisor mode */
#endif
        .global image_wants_header_uart
image_wants_header_uart:                /* set by the stub */
        .word   0
stub:   .incbin STUB_FILE
