/* The firmware's main program: hands the machine to the console, which runs the suite and then takes commands. */
#include "boot/cpu.h"
#include "boot/machine.h"
#include "boot/memory.h"
#include "harness/console/console.h"

#include <stdio.h>

extern const uint8_t built_in_suite[], built_in_suite_end[];

static const char *describe_board(void)
{
    static char description[96];
    const char *product = board_product(machine.board_revision);
    snprintf(description, sizeof description, "%s%s, %s", machine.emulated ? "QEMU " : "",
             product ? product : machine.board->name, cpu_architecture);
    return description;
}

static struct test_blob find_loaded_suite(void)
{
    const struct test_blob initramfs = { memory_at(LAYOUT_SUITE), LAYOUT_SUITE_END - LAYOUT_SUITE };
    return suite_is_at(initramfs.bytes, initramfs.size) ? initramfs : (struct test_blob){ 0 };
}

static void start_upload(uint32_t bytes)
{
    watchdog_stop(&machine.watchdog);
    cpu_start_image((uintptr_t)memory_at(LAYOUT_UPLOAD), round_up(bytes, 8), (uintptr_t)memory_at(LAYOUT_IMAGE),
                    (uintptr_t)memory_at(LAYOUT_HEAP_END));
}

/* A large `gpu_mem` in config.txt gives the top of our layout to the VideoCore. */
static void check_memory(void)
{
    uint32_t range[2] = { 0 };
    struct error ignored;
    if (machine.firmware_revision &&
        mailbox_call(&machine.mailbox, MAILBOX_ARM_MEMORY, range, COUNT_OF(range), sizeof range, NULL, &ignored) &&
        range[1] != 0 && range[1] < LAYOUT_HEAP_END)
        machine_bail_out("the ARM has %u MiB of the first GiB and needs %u; take gpu_mem out of config.txt",
                         range[1] >> 20, LAYOUT_HEAP_END >> 20);
}

void firmware_main(void)
{
    machine_start();
    check_memory();
    if (machine.emulated)
        memory_grow_emulated_tlb();
    const struct console_bench bench = {
        .board = machine.board,
        .name = describe_board(),
        .command_line = machine.command_line,
        .loaded_suite = find_loaded_suite(),
        .built_in_suite = { built_in_suite, (uint32_t)(built_in_suite_end - built_in_suite) },
        .upload = memory_at(LAYOUT_UPLOAD),
        .upload_room = LAYOUT_UPLOAD_END - LAYOUT_UPLOAD,
        .uart = &machine.uart,
        .mailbox = machine.board->mailbox ? &machine.mailbox : NULL,
        .silicon = machine.emulated ? NULL : &machine.bus,
        .watchdog = machine.emulated ? NULL : &machine.watchdog,
        .try_read32 = cpu_try_read32,
        .try_write32 = cpu_try_write32,
        .start_upload = start_upload,
        .reboot = machine_reboot,
        .try_exit = machine.emulated ? machine_try_exit : NULL,
    };
    if (!machine.emulated && !machine.board->has_gpu)
        machine_bail_out("%s has no V3D 4.2 or 7.1", bench.name);
    console_main(&bench, arena_create(LAYOUT_HEAP_END - LAYOUT_HEAP));
}
