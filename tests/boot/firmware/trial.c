/* A program in place of the harness, which tries the start-up code and crashes as its command line asks. */
#include "boot/cpu.h"
#include "boot/machine.h"
#include "boot/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

_Static_assert(_Generic((uint32_t)0, unsigned : true, default : false), "uint32_t is the host's");
_Static_assert(_Generic(UINT32_C(1), unsigned : true, default : false), "and so are its constants");
_Static_assert(_Generic(INT32_MAX, int : true, default : false), "and limits");
_Static_assert(sizeof(enum memory_kind) == sizeof(int), "enums are the host's");

enum {
    MEBIBYTE = 1024 * 1024,
    UNMAPPED = 0x1234,
    IMAGE_MAGIC_OFFSET = 56,
    STATUS_DONE = 42,
};

static bool asked(const char *word)
{
    return strstr(machine.command_line, word) != NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static uint32_t use_stack(uint32_t kibibytes)
{
    volatile uint8_t frame[1024];
    frame[0] = 1;
    return kibibytes ? use_stack(kibibytes - 1) + frame[0] : 0;
}

static void try_the_library(void)
{
    volatile float smallest = 0x1p-126f, two = 2;
    machine_printf("denormal %#" PRIx32 ", root %.6f\n", float_to_bits(smallest / two), sqrt(two));

    static volatile uint32_t offset = 1;
    static const char letters[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    char copy[sizeof letters] = "";
    memcpy(copy, letters + offset, sizeof letters - offset);
    machine_printf("unaligned %s\n", copy);

    errno = 0;
    const long clamped = strtol("99999999999999999999", NULL, 10);
    machine_printf("errno %s\n", clamped > 0 && errno == ERANGE ? "works" : "is lost");

    void *volatile large = malloc(128 * MEBIBYTE);
    void *volatile excessive = malloc(512 * MEBIBYTE);
    machine_printf("heap %s\n", large && !excessive ? "is bounded" : "is wrong");
    machine_printf("stack %u KiB\n", use_stack(2048));
}

static void try_the_probes(void)
{
    static uint32_t word;
    uint32_t value = 0;
    const bool good = cpu_try_write32((uintptr_t)&word, 7) && cpu_try_read32((uintptr_t)&word, &value) && value == 7;
    const bool bad = cpu_try_read32(UNMAPPED, &value) || cpu_try_write32(UNMAPPED, 0);
    machine_printf("probes %s\n", good && !bad ? "survive" : "are wrong");
}

static void crash_if_asked(void)
{
    static volatile uintptr_t unmapped = UNMAPPED;
    machine_printf("an open line");
    if (asked("crash=read"))
        machine_printf("%u", *(volatile uint32_t *)unmapped);
    if (asked("crash=write"))
        *(volatile uint32_t *)unmapped = 0;
    if (asked("crash=jump"))
        ((void (*)(void))unmapped)();
    if (asked("crash=undefined"))
        __asm__ volatile("udf #0");
    if (asked("crash=stack"))
        machine_printf("%u", use_stack(UINT32_MAX));
    if (asked("crash=abort"))
        abort();
    machine_printf("\n");
}

static void start_the_initrd_if_it_is_an_image(void)
{
    uint8_t *initrd = memory_at(LAYOUT_SUITE);
    if (memcmp(initrd + IMAGE_MAGIC_OFFSET, "ARM\x64", 4) != 0)
        return;
    memcpy(memory_at(LAYOUT_HEAP), initrd, MEBIBYTE);
    memset(initrd, 0, MEBIBYTE);
    machine_printf("%s hands over\n", cpu_architecture);
    cpu_start_image((uintptr_t)memory_at(LAYOUT_HEAP), MEBIBYTE, (uintptr_t)memory_at(LAYOUT_IMAGE),
                    (uintptr_t)memory_at(LAYOUT_HEAP_END));
}

void firmware_main(void)
{
    machine_start();
    start_the_initrd_if_it_is_an_image();
    machine_printf("%s on %s, %s\n", cpu_architecture, machine.board->name, machine.emulated ? "emulated" : "silicon");
    machine_printf("header UART %s\n", machine.wants_header_uart ? "wanted" : "not wanted");
    machine_printf("initrd %.16s\n", (const char *)memory_at(LAYOUT_SUITE));
    try_the_library();
    try_the_probes();
    crash_if_asked();
    machine_try_exit(STATUS_DONE);
    machine_reboot();
}
