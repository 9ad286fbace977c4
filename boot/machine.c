#include "boot/machine.h"

#include "boot/cpu.h"
#include "boot/memory.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    SEMIHOST_COMMAND_LINE = 0x15,
    SEMIHOST_EXIT = 0x20,
    SEMIHOST_APPLICATION_EXIT = 0x20026,
    PI_TIMER_HERTZ = 54000000,
    LINE_BYTES = 1024,
    STATUS_BAILED_OUT = 2,
};

struct machine machine;

extern const uint32_t image_wants_header_uart;

static struct bus_ram uncached_ram(uint32_t start, uint32_t size)
{
    return (struct bus_ram){ .bytes = memory_at(start), .physical = (uintptr_t)memory_at(start), .size = size };
}

static void open_devices(const struct board *board)
{
    const uint32_t hertz = cpu_ticks_per_second();
    machine.board = board;
    machine.watchdog = (struct watchdog){ .bus = &machine.bus, .power_manager = board->power_manager };
    machine.silicon = (struct silicon){
        .timer = { .read_ticks = cpu_ticks, .hertz = hertz ? hertz : PI_TIMER_HERTZ },
        .barrier = cpu_barrier,
        .watchdog = &machine.watchdog,
    };
    machine.bus = silicon_bus(&machine.silicon, uncached_ram(LAYOUT_GPU, LAYOUT_HEAP - LAYOUT_GPU));
    machine.mailbox = (struct mailbox){
        .bus = &machine.bus,
        .base = board->mailbox,
        .alias = board->mailbox_alias,
        .ram = uncached_ram(LAYOUT_MAILBOX, LAYOUT_GPU - LAYOUT_MAILBOX),
    };
    machine.wants_header_uart = image_wants_header_uart;
    const struct board_uart *header = board_uart_named(board, "header");
    uart_open(&machine.uart, &machine.bus, board, header && machine.wants_header_uart ? header : &board->uarts[0]);
}

/* Every answer is optional here. The bring-up ladder is what reports a broken mailbox. */
static void ask_boot_firmware(void)
{
    struct error ignored;
    uint32_t value = 0;
    if (!mailbox_call(&machine.mailbox, MAILBOX_FIRMWARE_REVISION, &value, 1, sizeof value, NULL, &ignored))
        return;
    machine.firmware_revision = value;
    machine.emulated = board_is_emulated(machine.silicon.timer.hertz, value);
    value = 0;
    if (mailbox_call(&machine.mailbox, MAILBOX_BOARD_REVISION, &value, 1, sizeof value, NULL, &ignored))
        machine.board_revision = value;
    if (!machine.board->uarts[0].keeps_settings &&
        mailbox_get(&machine.mailbox, MAILBOX_GET_CLOCK_RATE, MAILBOX_CLOCK_UART, &value, &ignored) && value) {
        machine.uart.hertz = value;
        uart_set_baud(&machine.uart, UART_DEFAULT_BAUD);
    }
    (void)!mailbox_raise_clock(&machine.mailbox, MAILBOX_CLOCK_ARM, &value, &ignored); /* it boots at its slowest */
    value = 0;
    if (!machine.emulated &&
        mailbox_call(&machine.mailbox, MAILBOX_RESET_STATUS, &value, 1, sizeof value, NULL, &ignored))
        machine.watchdog.reset_status |= value;
    uint32_t words[MACHINE_COMMAND_LINE_BYTES / 4 - 1] = { 0 };
    if (mailbox_call(&machine.mailbox, MAILBOX_COMMAND_LINE, words, COUNT_OF(words), 0, &value, &ignored))
        memcpy(machine.command_line, words, min_u32(value, sizeof words));
}

/* `virt` has no mailbox, and QEMU 7's leaves the command line out. This one starts with the image's path. */
static void ask_qemu_for_command_line(void)
{
    uintptr_t arguments[] = { (uintptr_t)machine.command_line, sizeof machine.command_line };
    cpu_semihost(SEMIHOST_COMMAND_LINE, arguments);
}

void machine_start(void)
{
    open_devices(memory_start());
    machine.emulated = machine.board->only_emulated;
    if (machine.board->power_manager)
        watchdog_read_reset_status(&machine.watchdog);
    if (machine.board->mailbox)
        ask_boot_firmware();
    if (machine.emulated && !machine.command_line[0])
        ask_qemu_for_command_line();
    machine.uart.carriage_returns = !machine.emulated; /* QEMU's output is mostly piped */
}

static void write_formatted(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

static void write_formatted(const char *format, va_list arguments)
{
    char line[LINE_BYTES];
    vsnprintf(line, sizeof line, format, arguments);
    uart_print(&machine.uart, line);
}

void machine_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(format, arguments);
    va_end(arguments);
}

void machine_begin_crash(void)
{
    static bool crashed;
    if (crashed || !machine.uart.bus)
        cpu_halt();
    crashed = true;
    machine_printf("\n");
}

void machine_bail_out(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    machine_printf("Bail out! ");
    write_formatted(format, arguments);
    machine_printf("\n");
    va_end(arguments);
    if (machine.emulated)
        machine_try_exit(STATUS_BAILED_OUT);
    if (machine.emulated || machine.watchdog.armed)
        machine_reboot();
    cpu_halt();
}

void machine_try_exit(uint32_t status)
{
    uintptr_t arguments[] = { SEMIHOST_APPLICATION_EXIT, status };
    uart_drain(&machine.uart);
    cpu_semihost(SEMIHOST_EXIT, arguments);
}

void machine_reboot(void)
{
    uart_drain(&machine.uart);
    if (machine.board->power_manager)
        watchdog_reboot(&machine.watchdog);
    else
        cpu_reset_through_psci();
    cpu_halt();
}
