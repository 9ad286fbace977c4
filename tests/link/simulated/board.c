/* The firmware's console on a made-up Pi 4, for what QEMU lacks: a UART with a rate, and a watchdog.
 *
 *     simulated_board SUITE COMMAND-LINE RESET-STATUS
 *
 * The UART is standard input and output. Each change of its rate or of the watchdog is a line on standard error. */
#include "harness/console/console.h"
#include "host_tools/support/files.h"
#include "host_tools/support/host.h"
#include "model/model.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define UART 0xfe201000u
#define POWER_MANAGER 0xfe100000u

enum {
    UPLOAD_ROOM = 1 << 20,
    GPU_BYTES = 16 << 20,
    RECEIVE_EMPTY = 0x10,
};

static uint32_t reset_status, divisor;
static uint8_t input[4096];
static size_t input_count, input_taken;

static bool has_input(int wait_ms)
{
    if (input_taken < input_count)
        return true;
    if (poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, wait_ms) <= 0)
        return false;
    const ssize_t count = read(STDIN_FILENO, input, sizeof input);
    if (count <= 0)
        _exit(0);
    input_count = (size_t)count;
    input_taken = 0;
    return true;
}

static uint32_t read32(void *context, uint64_t address)
{
    (void)context;
    if (address == UART)
        return input_taken < input_count ? input[input_taken++] : 0;
    if (address == UART + 0x18)
        return has_input(0) ? 0 : RECEIVE_EMPTY;
    return address == POWER_MANAGER + 0x20 ? reset_status : 0;
}

static void write32(void *context, uint64_t address, uint32_t value)
{
    (void)context;
    if (address == UART) {
        putchar((int)value);
        if (value == '\n')
            fflush(stdout);
    } else if (address == UART + 0x24) {
        divisor = value;
    } else if (address == UART + 0x28) {
        fflush(stdout);
        fprintf(stderr, "divisor %u+%u/64\n", divisor, value);
    } else if (address == POWER_MANAGER + 0x1c) {
        fprintf(stderr, "watchdog %s\n", value & 0x20 ? "armed" : "stopped");
    }
}

static uint64_t now_us(void *context)
{
    (void)context;
    return host_now_us();
}

static void delay_us(void *context, uint32_t microseconds)
{
    (void)context;
    fflush(stdout);
    has_input(1 + (int)(microseconds / 1000));
}

static bool try_read32(uintptr_t address, uint32_t *value)
{
    *value = (uint32_t)address;
    return address < 0x100;
}

static bool try_write32(uintptr_t address, uint32_t value)
{
    return try_read32(address, &value);
}

static void start_upload(uint32_t bytes)
{
    fprintf(stderr, "started %u bytes\n", bytes);
}

static void reboot(void)
{
    _exit(0);
}

int main(int count, char **arguments)
{
    static _Alignas(8) uint8_t upload[UPLOAD_ROOM], gpu_memory[GPU_BYTES];
    const struct model_config config = { .version = QPU_V42, .ram = { gpu_memory, 0x10000000, GPU_BYTES } };
    struct arena *arena = arena_create(256 << 20);
    struct file_contents suite;
    struct model *model;
    struct error error;
    if (count != 4 || !file_read(arguments[1], arena, &suite, &error) || !model_create(arena, &config, &model, &error))
        return EXIT_FAILURE;
    reset_status = (uint32_t)strtoul(arguments[3], NULL, 0);

    const struct bus bus = { .read32 = read32, .write32 = write32, .now_us = now_us, .delay_us = delay_us };
    struct uart uart;
    uart_open(&uart, &bus, &boards[0], &boards[0].uarts[0]);
    struct watchdog watchdog = { .bus = &bus, .power_manager = POWER_MANAGER };
    watchdog_read_reset_status(&watchdog);
    const struct console_bench bench = {
        .board = &boards[0],
        .name = "a simulated board",
        .command_line = arguments[2],
        .loaded_suite = { (const uint8_t *)suite.bytes, (uint32_t)suite.size },
        .upload = upload,
        .upload_room = UPLOAD_ROOM,
        .uart = &uart,
        .silicon = model_bus(model), /* comes up; but nobody describes its regions, so jobs need device=model */
        .watchdog = &watchdog,
        .try_read32 = try_read32,
        .try_write32 = try_write32,
        .start_upload = start_upload,
        .reboot = reboot,
    };
    console_main(&bench, arena);
}
