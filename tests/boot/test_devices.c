/* The UART, timer and watchdog against recorded registers: QEMU forgives or ignores most of what they do. */
#include "hal/board/timer.h"
#include "hal/board/uart.h"
#include "hal/board/watchdog.h"
#include "tests/unit.h"

struct access {
    uint64_t address;
    uint32_t value;
};

/* Reads give the latest write. */
static struct access writes[64];
static size_t write_count;
static uint64_t clock_us;

static uint32_t read32(void *context, uint64_t address)
{
    (void)context;
    for (size_t index = write_count; index-- > 0;)
        if (writes[index].address == address)
            return writes[index].value;
    return 0;
}

static void write32(void *context, uint64_t address, uint32_t value)
{
    (void)context;
    assert_true(write_count < COUNT_OF(writes));
    writes[write_count++] = (struct access){ address, value };
}

static uint64_t now_us(void *context)
{
    (void)context;
    return clock_us;
}

static void delay_us(void *context, uint32_t microseconds)
{
    (void)context;
    clock_us += microseconds;
}

static const struct bus bus = { .read32 = read32, .write32 = write32, .now_us = now_us, .delay_us = delay_us };

static int forget(void **state)
{
    (void)state;
    write_count = 0;
    clock_us = 0;
    return 0;
}

static void assert_writes_from(size_t first, const struct access *wanted, size_t count)
{
    assert_int_equal(write_count - first, count);
    for (size_t index = 0; index < count; index++) {
        assert_int_equal(writes[first + index].address, wanted[index].address);
        assert_int_equal(writes[first + index].value, wanted[index].value);
    }
}

static const struct board *board_named(const char *name)
{
    size_t index = 0;
    while (index + 1 < board_count && strcmp(boards[index].name, name) != 0)
        index++;
    assert_string_equal(boards[index].name, name);
    return &boards[index];
}

static void the_pi_4_takes_its_uart_from_bluetooth(void **state)
{
    (void)state;
    const struct board *board = board_named("BCM2711");
    write32(NULL, 0xfe20000c, 0x3fffffff);
    write32(NULL, 0xfe200004, 0x01012001);
    write32(NULL, 0xfe2000e4, 0xaaa95555);
    struct uart uart;
    uart_open(&uart, &bus, board, &board->uarts[0]);
    const struct access wanted[] = {
        { 0xfe201030, 0 },    { 0xfe20000c, 0x3ffff03f }, { 0xfe200004, 0x01024001 }, { 0xfe2000e4, 0x6aa95555 },
        { 0xfe201024, 26 },   { 0xfe201028, 3 },          { 0xfe201038, 0 },          { 0xfe201044, 0x7ff },
        { 0xfe20102c, 0x70 }, { 0xfe201030, 0x301 },
    };
    assert_writes_from(3, wanted, COUNT_OF(wanted));

    uart_set_baud(&uart, 921600);
    assert_int_equal(read32(NULL, 0xfe201024), 3);
    assert_int_equal(read32(NULL, 0xfe201028), 16);
    assert_true(uart_reaches(&uart, 3000000));
    assert_false(uart_reaches(&uart, 4000000));
    assert_false(uart_reaches(&uart, 0));
}

static void the_pi_5_scales_the_divisor_that_it_finds(void **state)
{
    (void)state;
    const struct board *board = board_named("BCM2712");
    write32(NULL, 0x107d001024, 5); /* a clock of 9.216 MHz */
    struct uart uart;
    uart_open(&uart, &bus, board, &board->uarts[0]);
    assert_int_equal(read32(NULL, 0x107d001024), 5);
    assert_int_equal(read32(NULL, 0x107d001028), 0);
    assert_false(uart_reaches(&uart, 921600));
    uart_set_baud(&uart, 460800);
    assert_int_equal(read32(NULL, 0x107d001024), 1);
    assert_int_equal(read32(NULL, 0x107d001028), 16);
}

static void a_stuck_uart_stops_nothing(void **state)
{
    (void)state;
    const struct uart uart = { .bus = &bus, .base = 0x1000 };
    write32(NULL, 0x1018, 0x38);
    uart_print(&uart, "x");
    uart_drain(&uart);
    assert_in_range(clock_us, 1, 1000000);
    uint8_t byte;
    assert_false(uart_get(&uart, &byte));
}

static void a_break_is_no_byte(void **state)
{
    (void)state;
    const struct uart uart = { .bus = &bus, .base = 0x1000 };
    uint8_t byte;
    write32(NULL, 0x1000, 0x500);
    assert_false(uart_get(&uart, &byte));
    write32(NULL, 0x1000, 0x800 | 'x'); /* an overrun loses a later byte, not this one */
    assert_true(uart_get(&uart, &byte));
    assert_int_equal(byte, 'x');
}

static void the_watchdog_is_touched_only_while_armed(void **state)
{
    (void)state;
    struct watchdog watchdog = { .bus = &bus, .power_manager = 0xfe100000 };
    write32(NULL, 0xfe10001c, 0x112);
    write32(NULL, 0xfe100020, 0x420); /* partition 32, as a faulty boot loader leaves it */
    clock_us = 1000000;
    watchdog_feed(&watchdog);
    watchdog_stop(&watchdog);
    watchdog_arm(&watchdog);
    watchdog_feed(&watchdog);
    clock_us += 1000000;
    watchdog_feed(&watchdog);
    watchdog_stop(&watchdog);
    watchdog_reboot(&watchdog);
    clock_us += 1000000;
    watchdog_feed(&watchdog);
    const struct access wanted[] = {
        { 0xfe100020, 0x5a000020 }, { 0xfe100024, 0x5a0f0000 }, { 0xfe10001c, 0x5a000122 },
        { 0xfe100024, 0x5a0f0000 }, { 0xfe10001c, 0x5a000122 }, { 0xfe10001c, 0x5a000102 },
        { 0xfe100020, 0x5a000020 }, { 0xfe100024, 0x5a00000a }, { 0xfe10001c, 0x5a000122 },
    };
    assert_writes_from(2, wanted, COUNT_OF(wanted));
}

static uint64_t ticks_of_a_year(void)
{
    return UINT64_C(54000000) * 31536000 + 27;
}

static void the_timer_does_not_overflow(void **state)
{
    (void)state;
    const struct timer timer = { .read_ticks = ticks_of_a_year, .hertz = 54000000 };
    assert_int_equal(timer_now_us(&timer), UINT64_C(31536000000000));
}

static bool is_mapped(const struct board *board, uint64_t address)
{
    for (size_t index = 0; index < BOARD_MAX_WINDOWS; index++)
        if (address >= board->peripherals[index].start && address < board->peripherals[index].end)
            return true;
    return address == 0;
}

static void every_device_lies_in_a_window(void **state)
{
    (void)state;
    for (const struct board *board = boards; board < boards + board_count; board++) {
        assert_true(is_mapped(board, board->gpio) && is_mapped(board, board->mailbox));
        assert_true(is_mapped(board, board->power_manager));
        for (size_t index = 0; index < BOARD_MAX_UARTS; index++)
            assert_true(is_mapped(board, board->uarts[index].base));
    }
}

static void what_is_not_qemu_is_silicon(void **state)
{
    (void)state;
    assert_true(board_is_emulated(62500000, 0x548e1));
    assert_false(board_is_emulated(54000000, 0x548e1));
    assert_false(board_is_emulated(62500000, 1755000000));
    assert_string_equal(board_product(0xb03115), "Pi 4 B");
    assert_null(board_product(0xb03ff5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_pi_4_takes_its_uart_from_bluetooth, forget),
        cmocka_unit_test_setup(the_pi_5_scales_the_divisor_that_it_finds, forget),
        cmocka_unit_test_setup(a_stuck_uart_stops_nothing, forget),
        cmocka_unit_test_setup(a_break_is_no_byte, forget),
        cmocka_unit_test_setup(the_watchdog_is_touched_only_while_armed, forget),
        cmocka_unit_test(the_timer_does_not_overflow),
        cmocka_unit_test(every_device_lies_in_a_window),
        cmocka_unit_test(what_is_not_qemu_is_silicon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
