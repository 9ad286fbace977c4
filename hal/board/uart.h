/* The PL011 UART, polled, at 8N1. Every wait is bounded: a dead UART loses output but stops nothing. */
#ifndef HAL_BOARD_UART_H
#define HAL_BOARD_UART_H

#include "hal/board/board.h"
#include "hal/board/bus.h"

enum {
    UART_DEFAULT_BAUD = 115200,
    UART_BURST_BYTES = 16, /* the smallest FIFO */
};

struct uart {
    const struct bus *bus;
    uint64_t base;
    uint32_t hertz; /* of its clock; after a change, call `uart_set_baud` */
    bool carriage_returns;
};

/* Starts `port` of `board` at the default rate, and gives it the header's pins if they need routing. */
void uart_open(struct uart *uart, const struct bus *bus, const struct board *board, const struct board_uart *port);

/* Whether the clock can be divided down to that rate. */
bool uart_reaches(const struct uart *uart, uint32_t baud);

/* Sends what is waiting, then changes the rate. Does nothing if the rate is out of reach. */
void uart_set_baud(const struct uart *uart, uint32_t baud);

void uart_write(const struct uart *uart, const void *bytes, size_t count);

/* Writes text, with CR LF for each newline if `carriage_returns` is set. */
void uart_print(const struct uart *uart, const char *text);

/* Waits until the last bit has left. */
void uart_drain(const struct uart *uart);

/* Takes a byte if one has arrived. Bytes with a framing error, which are line noise or a break, are dropped. */
MUST_USE bool uart_get(const struct uart *uart, uint8_t *byte);

/* Takes a whole burst if the FIFO is full, and else as `uart_get`. Returns how many bytes. QEMU wakes another thread
 * at each byte that is read, so reading them in one go lets it deliver the next ones in one go too. */
uint32_t uart_get_burst(const struct uart *uart, uint8_t bytes[UART_BURST_BYTES]);

#endif
