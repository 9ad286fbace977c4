/* The firmware's main program: gives the harness the machine, and runs the suite. */
#include "boot/cpu.h"
#include "boot/machine.h"
#include "boot/memory.h"
#include "harness/harness.h"

#include <stdio.h>

extern const uint8_t built_in_suite[], built_in_suite_end[];

static void print_line(void *context, const char *line)
{
    (void)context;
    machine_write(line, strlen(line));
    machine_write("\n", 1);
    uart_drain(&machine.uart);
}

static uint64_t now_us(void *context)
{
    (void)context;
    return bus_now_us(&machine.bus);
}

static void keep_alive(void *context)
{
    (void)context;
    watchdog_feed(&machine.watchdog);
}

static const char *describe_board(void)
{
    static char description[96];
    const char *product = board_product(machine.board_revision);
    snprintf(description, sizeof description, "%s%s, %s", machine.emulated ? "QEMU " : "",
             product ? product : machine.board->name, cpu_architecture);
    return description;
}

void firmware_main(void)
{
    machine_start();
    const struct platform platform = {
        .print_line = print_line,
        .now_us = now_us,
        .keep_alive = keep_alive,
        .board = describe_board(),
        .version = machine.board->version,
        .silicon = machine.emulated ? NULL : &machine.bus,
    };
    if (!machine.emulated && !machine.board->has_gpu)
        machine_bail_out("%s has no V3D 4.2 or 7.1", platform.board);
    struct arena *arena = arena_create(LAYOUT_HEAP_END - LAYOUT_HEAP);
    static struct harness harness;
    harness_start(&harness, &platform, arena);

    const uint8_t *suite = memory_at(LAYOUT_SUITE);
    size_t bytes = LAYOUT_SUITE_END - LAYOUT_SUITE;
    if (!suite_is_at(suite, bytes)) {
        suite = built_in_suite;
        bytes = (size_t)(built_in_suite_end - built_in_suite);
    }
    const bool passed = harness_run(&harness, suite, bytes, NULL);
    if (machine.emulated)
        machine_exit(passed ? 0 : 1);
    cpu_halt();
}
