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
};

void watchdog_arm(struct watchdog *watchdog);

/* Does nothing unless it is armed. Cheap enough for a polling loop. */
void watchdog_feed(struct watchdog *watchdog);

void watchdog_stop(struct watchdog *watchdog);

/* Whether the latest reset was its doing, by timeout or by a reboot. */
bool watchdog_caused_reset(const struct watchdog *watchdog);

/* Resets the board within a millisecond. */
void watchdog_reboot(struct watchdog *watchdog);

#endif
