/* The layout of an image of either architecture. The C preprocessor reads it first, with RAM_BASE defined. */
#include "boot/layout.h"

ENTRY(image_header)

PHDRS
{
    code PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
    thread PT_TLS;
}

SECTIONS
{
    ram_base = RAM_BASE;
    . = RAM_BASE + LAYOUT_IMAGE;
    .header : { KEEP(*(.header)) } :code
    .text : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data : { *(.data .data.* .got .got.*) } :data

    /* picolibc's errno is thread-local. With one thread, the template serves as the block itself. */
    .tdata : ALIGN(16) { thread_block = .; *(.tdata .tdata.* .tbss .tbss.*) } :data :thread

    .suite : { KEEP(*(.suite)) . = ALIGN(16); } :data
    image_file_bytes = . - image_header;

    .bss (NOLOAD) : ALIGN(16) { bss_start = .; *(.bss .bss.* COMMON) . = ALIGN(16); bss_end = .; }
    . += LAYOUT_EXCEPTION_STACK_BYTES;
    exception_stack_end = .;
    image_memory_bytes = . - image_header;
    ASSERT(. <= RAM_BASE + LAYOUT_UPLOAD, "the image runs into the room for uploads")

    stack_end = RAM_BASE + LAYOUT_STACK_END;

    /* newlib 4 links an unwinder, which is never called. */
    __exidx_start = .;
    __exidx_end = .;

    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame* .note*) }
}
