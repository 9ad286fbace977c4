#include "hal/board/watchdog.h"

enum {
    RESET_CONTROL = 0x1c,
    RESET_STATUS = 0x20,
    COUNTER = 0x24,
    STATUS_HAD_FULL_RESET = 0x20,
    PASSWORD = 0x5a000000,
    RESET_KEPT_BITS = 0xffffcf,
    RESET_FULL = 0x20,
    RESET_STOP = 0x102,
    TICKS_PER_SECOND = 65536,
    REBOOT_TICKS = 10,
    FEED_INTERVAL_US = 100000,
};

static void start(const struct watchdog *watchdog, uint32_t ticks)
{
    const uint64_t control = watchdog->power_manager + RESET_CONTROL;
    bus_write32(watchdog->bus, watchdog->power_manager + COUNTER, PASSWORD | ticks);
    bus_write32(watchdog->bus, control, PASSWORD | (bus_read32(watchdog->bus, control) & RESET_KEPT_BITS) | RESET_FULL);
}

void watchdog_arm(struct watchdog *watchdog)
{
    watchdog->armed = true;
    watchdog->fed_us = bus_now_us(watchdog->bus);
    start(watchdog, WATCHDOG_SECONDS * TICKS_PER_SECOND);
}

void watchdog_feed(struct watchdog *watchdog)
{
    if (watchdog->armed && bus_now_us(watchdog->bus) - watchdog->fed_us >= FEED_INTERVAL_US)
        watchdog_arm(watchdog);
}

void watchdog_stop(struct watchdog *watchdog)
{
    if (watchdog->armed)
        bus_write32(watchdog->bus, watchdog->power_manager + RESET_CONTROL, PASSWORD | RESET_STOP);
    watchdog->armed = false;
}

bool watchdog_caused_reset(const struct watchdog *watchdog)
{
    return bus_read32(watchdog->bus, watchdog->power_manager + RESET_STATUS) & STATUS_HAD_FULL_RESET;
}

void watchdog_reboot(struct watchdog *watchdog)
{
    watchdog->armed = false; /* so that nothing feeds it */
    start(watchdog, REBOOT_TICKS);
}
