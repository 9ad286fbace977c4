/* Where things lie in RAM, as offsets from its start. C, assembly and the linker script all read this file.
 *
 * The layout fits every Pi 4 and Pi 5 and ends below the device tree. All that it does not name stays unmapped, so a
 * null pointer and a stack overflow both fault. */
#ifndef BOOT_LAYOUT_H
#define BOOT_LAYOUT_H

#define LAYOUT_RESIDENT 0x001f0000 /* one page that outlives the image: see boot/stub.s */
#define LAYOUT_IMAGE 0x00200000
#define LAYOUT_UPLOAD 0x02000000 /* for what a host sends */
#define LAYOUT_UPLOAD_END 0x07400000
#define LAYOUT_STACK 0x07600000
#define LAYOUT_STACK_END 0x08000000
#define LAYOUT_SUITE 0x08000000 /* where `initramfs` in config.txt and QEMU's -initrd put a file */
#define LAYOUT_SUITE_END 0x0f000000
#define LAYOUT_MAILBOX 0x0fe00000 /* uncached from here to the heap */
#define LAYOUT_GPU 0x10000000
#define LAYOUT_HEAP 0x20000000
#define LAYOUT_HEAP_END 0x2e000000

#define LAYOUT_EXCEPTION_STACK_BYTES 0x8000

#endif
