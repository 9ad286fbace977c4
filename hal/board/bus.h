/* All that a driver knows of the machine: registers, time and some RAM. Silicon or the model lies behind it. */
#ifndef HAL_BOARD_BUS_H
#define HAL_BOARD_BUS_H

#include "base/error.h"

/* RAM that the ARM does not cache, so that devices see it. It starts on a 4 KiB boundary below 1 GiB. */
struct bus_ram {
    uint8_t *bytes; /* where the CPU sees it; aligned to 8 */
    uint64_t physical;
    uint32_t size;
};

struct bus {
    void *context;
    uint32_t (*read32)(void *context, uint64_t address);
    void (*write32)(void *context, uint64_t address, uint32_t value);
    uint64_t (*now_us)(void *context);
    void (*delay_us)(void *context, uint32_t microseconds); /* every wait calls this between its polls */
    void (*barrier)(void *context);                         /* DSB SY */

    /* NULL on a bus that cannot object. Otherwise fails, once, with the first objection since the last call. */
    bool (*check)(void *context, struct error *error);

    struct bus_ram ram; /* wholly the V3D driver's */
};

static inline uint32_t bus_read32(const struct bus *bus, uint64_t address)
{
    return bus->read32(bus->context, address);
}

static inline void bus_write32(const struct bus *bus, uint64_t address, uint32_t value)
{
    bus->write32(bus->context, address, value);
}

static inline uint64_t bus_now_us(const struct bus *bus)
{
    return bus->now_us(bus->context);
}

static inline void bus_delay_us(const struct bus *bus, uint32_t microseconds)
{
    bus->delay_us(bus->context, microseconds);
}

static inline void bus_barrier(const struct bus *bus)
{
    bus->barrier(bus->context);
}

MUST_USE static inline bool bus_check(const struct bus *bus, struct error *error)
{
    return !bus->check || bus->check(bus->context, error);
}

struct bus_wait {
    const char *name; /* of the register */
    uint64_t address;
    uint32_t mask, wanted;
    uint32_t limit_us;
};

/* Polls until the masked register has the wanted value. Fails with ERROR_TIMEOUT, or with the bus's objection. */
MUST_USE bool bus_wait_for(const struct bus *bus, const struct bus_wait *wait, struct error *error);

#endif
