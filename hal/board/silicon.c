#include "hal/board/silicon.h"

static uint32_t read32(void *context, uint64_t address)
{
    (void)context;
    return *(const volatile uint32_t *)(uintptr_t)address;
}

static void write32(void *context, uint64_t address, uint32_t value)
{
    (void)context;
    *(volatile uint32_t *)(uintptr_t)address = value;
}

static uint64_t now_us(void *context)
{
    const struct silicon *silicon = context;
    return timer_now_us(&silicon->timer);
}

static void delay_us(void *context, uint32_t microseconds)
{
    const struct silicon *silicon = context;
    watchdog_feed(silicon->watchdog);
    timer_delay_us(&silicon->timer, microseconds);
}

static void barrier(void *context)
{
    const struct silicon *silicon = context;
    silicon->barrier();
}

struct bus silicon_bus(struct silicon *silicon, struct bus_ram ram)
{
    return (struct bus){
        .context = silicon,
        .read32 = read32,
        .write32 = write32,
        .now_us = now_us,
        .delay_us = delay_us,
        .barrier = barrier,
        .ram = ram,
    };
}
