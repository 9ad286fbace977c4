/* The power manager's watchdog. QEMU's does not count: arming it there resets the machine at once. */
#ifndef HAL_BOARD_WATCHDOG_H
#define HAL_BOARD_WATCHDOG_H

#include "hal/board/bus.h"

enum {
    WATCHDOG_SECONDS = 15 /* the counter holds less than 16 */
};

/* Fill in the first two fields and zero the rest. */
struct watchdog {
    const struct bus *bus;
    uint64_t power_manager;
    bool armed;
    uint64_t fed_us;
    uint32_t reset_status; /* the register PM_RSTS at the boot; the caller may add the bits that the mailbox gives */
};

void watchdog_arm(struct watchdog *watchdog);

/* Does nothing unless it is armed. Cheap enough for a polling loop. */
void watchdog_feed(struct watchdog *watchdog);

void watchdog_stop(struct watchdog *watchdog);

/* Call once, at the boot: reading the register may clear it. It may also read 0, as the boot firmware came first. */
void watchdog_read_reset_status(struct watchdog *watchdog);

enum reset_cause {
    RESET_CAUSE_UNKNOWN,
    RESET_CAUSE_POWER,
    RESET_CAUSE_WATCHDOG, /* by timeout or by a reboot */
};

enum reset_cause watchdog_reset_cause(const struct watchdog *watchdog);

/* Resets the board within a millisecond. */
void watchdog_reboot(struct watchdog *watchdog);

#endif
