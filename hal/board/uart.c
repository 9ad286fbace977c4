#include "hal/board/uart.h"

enum {
    DATA = 0x00,
    FLAGS = 0x18,
    INTEGER_DIVISOR = 0x24,
    FRACTION_DIVISOR = 0x28,
    LINE_CONTROL = 0x2c,
    CONTROL = 0x30,
    INTERRUPT_MASK = 0x38,
    INTERRUPT_CLEAR = 0x44,

    DATA_DAMAGED = 0x700,
    FLAG_BUSY = 1 << 3,
    FLAG_RECEIVE_EMPTY = 1 << 4,
    FLAG_TRANSMIT_FULL = 1 << 5,
    FLAG_RECEIVE_FULL = 1 << 6,
    LINE_8N1_WITH_FIFOS = 0x70,
    CONTROL_ON = 0x301,
    ALL_INTERRUPTS = 0x7ff,

    FRACTION = 64, /* divisors are counted in 64ths */
    LARGEST_DIVISOR = 0xffff * FRACTION,
    WAIT_US = 100000,
};

enum {
    GPIO_FUNCTIONS_10_TO_19 = 0x04,
    GPIO_FUNCTIONS_30_TO_39 = 0x0c,
    GPIO_PULLS_0_TO_15 = 0xe4,
};

static void wait_until_clear(const struct uart *uart, uint32_t flag)
{
    if (!(bus_read32(uart->bus, uart->base + FLAGS) & flag))
        return;
    const uint64_t deadline = bus_now_us(uart->bus) + WAIT_US;
    while (bus_read32(uart->bus, uart->base + FLAGS) & flag && bus_now_us(uart->bus) < deadline)
        bus_delay_us(uart->bus, 1);
}

static void replace_bits(const struct bus *bus, uint64_t address, uint32_t mask, uint32_t bits)
{
    bus_write32(bus, address, (bus_read32(bus, address) & ~mask) | bits);
}

/* The boot firmware gives this UART to Bluetooth, on pins 32 and 33. */
static void route_to_header(const struct bus *bus, const struct board *board)
{
    replace_bits(bus, board->gpio + GPIO_FUNCTIONS_30_TO_39, 077u << 6, 0);           /* 32 and 33: inputs */
    replace_bits(bus, board->gpio + GPIO_FUNCTIONS_10_TO_19, 077u << 12, 044u << 12); /* 14 and 15: ALT0 */
    if (board->gpio_has_pull_register)
        replace_bits(bus, board->gpio + GPIO_PULLS_0_TO_15, 3u << 30, 1u << 30); /* 15: pulled up */
}

static uint64_t divisor_for(const struct uart *uart, uint32_t baud)
{
    return ((uint64_t)uart->hertz * (FRACTION / 16) + baud / 2) / baud;
}

static void stop(const struct uart *uart)
{
    uart_drain(uart);
    bus_write32(uart->bus, uart->base + CONTROL, 0);
}

static void start(const struct uart *uart, uint32_t baud)
{
    const uint32_t divisor = (uint32_t)divisor_for(uart, baud);
    bus_write32(uart->bus, uart->base + INTEGER_DIVISOR, divisor / FRACTION);
    bus_write32(uart->bus, uart->base + FRACTION_DIVISOR, divisor % FRACTION);
    bus_write32(uart->bus, uart->base + INTERRUPT_MASK, 0);
    bus_write32(uart->bus, uart->base + INTERRUPT_CLEAR, ALL_INTERRUPTS);
    bus_write32(uart->bus, uart->base + LINE_CONTROL, LINE_8N1_WITH_FIFOS); /* latches the divisor */
    bus_write32(uart->bus, uart->base + CONTROL, CONTROL_ON);
}

void uart_open(struct uart *uart, const struct bus *bus, const struct board *board, const struct board_uart *port)
{
    *uart = (struct uart){ .bus = bus, .base = port->base, .hertz = port->hertz, .carriage_returns = true };
    if (port->keeps_settings) {
        const uint32_t divisor =
            bus_read32(bus, port->base + INTEGER_DIVISOR) * FRACTION + bus_read32(bus, port->base + FRACTION_DIVISOR);
        if (divisor >= FRACTION)
            uart->hertz = divisor * (UART_DEFAULT_BAUD / (FRACTION / 16));
    }
    stop(uart);
    if (board->gpio)
        route_to_header(bus, board);
    start(uart, UART_DEFAULT_BAUD);
    bus_read32(bus, port->base + DATA); /* QEMU delivers nothing more after early input, until this is read */
}

bool uart_reaches(const struct uart *uart, uint32_t baud)
{
    const uint64_t divisor = baud ? divisor_for(uart, baud) : 0;
    return divisor >= FRACTION && divisor <= LARGEST_DIVISOR;
}

void uart_set_baud(const struct uart *uart, uint32_t baud)
{
    if (!uart_reaches(uart, baud))
        return;
    stop(uart);
    start(uart, baud);
}

void uart_write(const struct uart *uart, const void *bytes, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        wait_until_clear(uart, FLAG_TRANSMIT_FULL);
        bus_write32(uart->bus, uart->base + DATA, ((const uint8_t *)bytes)[index]);
    }
}

void uart_print(const struct uart *uart, const char *text)
{
    for (; *text; text++) {
        if (*text == '\n' && uart->carriage_returns)
            uart_write(uart, "\r", 1);
        uart_write(uart, text, 1);
    }
}

void uart_drain(const struct uart *uart)
{
    wait_until_clear(uart, FLAG_BUSY);
}

static bool take_byte(const struct uart *uart, uint8_t *byte)
{
    const uint32_t data = bus_read32(uart->bus, uart->base + DATA);
    *byte = (uint8_t)data;
    return !(data & DATA_DAMAGED);
}

bool uart_get(const struct uart *uart, uint8_t *byte)
{
    return !(bus_read32(uart->bus, uart->base + FLAGS) & FLAG_RECEIVE_EMPTY) && take_byte(uart, byte);
}

uint32_t uart_get_burst(const struct uart *uart, uint8_t bytes[UART_BURST_BYTES])
{
    const uint32_t flags = bus_read32(uart->bus, uart->base + FLAGS);
    const uint32_t waiting = flags & FLAG_RECEIVE_EMPTY ? 0 : flags & FLAG_RECEIVE_FULL ? UART_BURST_BYTES : 1;
    uint32_t count = 0;
    for (uint32_t i = 0; i < waiting; i++)
        count += take_byte(uart, &bytes[count]);
    return count;
}
