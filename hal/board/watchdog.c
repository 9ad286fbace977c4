#include "hal/board/watchdog.h"

enum {
    RESET_CONTROL = 0x1c,
    RESET_STATUS = 0x20,
    COUNTER = 0x24,
    STATUS_HAD_FULL_RESET = 0x20,
    STATUS_HAD_POWER_ON = 0x1000,
    STATUS_PARTITION = 0x555,
    VALUE_BITS = 0xffffff,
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

/* After a reset the boot loader starts the partition that these bits name, and some of its versions leave one set. */
static void choose_default_partition(const struct watchdog *watchdog)
{
    const uint64_t status = watchdog->power_manager + RESET_STATUS;
    const uint32_t others = bus_read32(watchdog->bus, status) & VALUE_BITS & ~(uint32_t)STATUS_PARTITION;
    bus_write32(watchdog->bus, status, PASSWORD | others);
}

void watchdog_arm(struct watchdog *watchdog)
{
    if (!watchdog->armed)
        choose_default_partition(watchdog);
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

void watchdog_read_reset_status(struct watchdog *watchdog)
{
    watchdog->reset_status = bus_read32(watchdog->bus, watchdog->power_manager + RESET_STATUS);
}

enum reset_cause watchdog_reset_cause(const struct watchdog *watchdog)
{
    if (watchdog->reset_status & STATUS_HAD_FULL_RESET)
        return RESET_CAUSE_WATCHDOG;
    return watchdog->reset_status & STATUS_HAD_POWER_ON ? RESET_CAUSE_POWER : RESET_CAUSE_UNKNOWN;
}

void watchdog_reboot(struct watchdog *watchdog)
{
    watchdog->armed = false; /* so that nothing feeds it */
    choose_default_partition(watchdog);
    start(watchdog, REBOOT_TICKS);
}
