/* The machines that the firmware runs on, as a table. Drivers take addresses from it and never ask which board. */
#ifndef HAL_BOARD_BOARD_H
#define HAL_BOARD_BOARD_H

#include "base/common.h"
#include "qpu/version.h"

struct board_uart {
    const char *name; /* as in `uart=NAME`; NULL ends the list */
    uint64_t base;
    uint32_t hertz;      /* its usual clock, for when nothing better is known */
    bool keeps_settings; /* the boot firmware leaves it running at 115200 baud, from a clock that it does not tell */
};

enum {
    BOARD_MAX_UARTS = 2,
    BOARD_MAX_WINDOWS = 2,
};

/* An address of 0 means that the board lacks the device. */
struct board {
    const char *name;
    uint32_t cpu_part; /* with `ram_base`, tells the boards apart; 0 fits any */
    uint64_t ram_base;
    bool has_gpu;             /* one that we can drive */
    enum qpu_version version; /* of that GPU, or else of the model that stands in */
    bool only_emulated;
    struct board_window {
        uint64_t start, end;
    } peripherals[BOARD_MAX_WINDOWS];
    struct board_uart uarts[BOARD_MAX_UARTS]; /* the first is the default */
    uint64_t gpio;                            /* if the first UART must be routed to pins 14 and 15 */
    bool gpio_has_pull_register;
    uint64_t mailbox;
    uint32_t mailbox_alias;
    uint64_t power_manager;
};

extern const struct board boards[];
extern const size_t board_count;

/* NULL if the board has no such UART. */
const struct board_uart *board_uart_named(const struct board *board, const char *name);

/* The product that the mailbox's board revision names, such as "Pi 400", or NULL. */
const char *board_product(uint32_t revision);

/* True only if both the timer's frequency and the boot firmware's revision are QEMU's. */
bool board_is_emulated(uint32_t timer_hertz, uint32_t firmware_revision);

#endif
