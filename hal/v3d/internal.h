/* What the driver's files share. */
#ifndef HAL_V3D_INTERNAL_H
#define HAL_V3D_INTERNAL_H

#include "hal/v3d/chip.h"

/* The layout of the reserved start of the RAM window. */
enum {
    V3D_TABLE_OFFSET = 0,
    V3D_FAULT_PAGE_OFFSET = 4 * MMU_PAGES,
    V3D_MAILBOX_OFFSET = V3D_FAULT_PAGE_OFFSET + V3D_PAGE_BYTES,
};
_Static_assert(V3D_MAILBOX_OFFSET + MAILBOX_RAM_BYTES == V3D_RESERVED_BYTES, "the layout fills the reserved bytes");

enum {
    V3D_WAIT_US = 100000 /* for a cache, the MMU or the power state machine */
};

static inline uint32_t hub_read(const struct v3d *v3d, uint32_t offset)
{
    return bus_read32(v3d->bus, v3d->chip->hub + offset);
}

static inline void hub_write(const struct v3d *v3d, uint32_t offset, uint32_t value)
{
    bus_write32(v3d->bus, v3d->chip->hub + offset, value);
}

static inline uint32_t core_read(const struct v3d *v3d, uint32_t offset)
{
    return bus_read32(v3d->bus, v3d->chip->core + offset);
}

static inline void core_write(const struct v3d *v3d, uint32_t offset, uint32_t value)
{
    bus_write32(v3d->bus, v3d->chip->core + offset, value);
}

MUST_USE static inline bool v3d_wait_until_clear(const struct v3d *v3d, const char *name, uint64_t address,
                                                 uint32_t bits, struct error *error)
{
    const struct bus_wait wait = { .name = name, .address = address, .mask = bits, .limit_us = V3D_WAIT_US };
    return bus_wait_for(v3d->bus, &wait, error);
}

/* How one family of chips comes out of reset (power.c). */
struct v3d_power_sequence {
    bool (*release_reset)(struct v3d *v3d, struct error *error);
    bool (*connect)(struct v3d *v3d, struct error *error);
    bool (*cycle)(struct v3d *v3d, struct error *error); /* from any state to just before the identity check */
};

const struct v3d_power_sequence *v3d_power_sequence(const struct v3d_chip *chip);

/* Turns the firmware's V3D clock on or off, and confirms it (power.c). */
MUST_USE bool v3d_switch_clock(struct v3d *v3d, bool on, struct error *error);

/* What tells a dispatch, a bin job and a render job apart. */
struct v3d_core_job {
    const char *name; /* for messages: "the dispatch" */
    uint32_t done;    /* its bit in the core's INT_STS */
    void (*start)(const struct v3d *v3d, const void *words);
    const void *words;

    /* Unless NULL, gets INT_STS at each poll, to answer what the job asks for. */
    bool (*serve)(struct v3d *v3d, void *context, uint32_t interrupts, struct error *error);
    void *context;
};

/* All that job.h says of `v3d_run` (job.c). */
MUST_USE bool v3d_run_core_job(struct v3d *v3d, const struct v3d_core_job *job, uint64_t limit_us,
                               struct v3d_measurement *measurement, struct error *error);

/* mmu.c */
MUST_USE bool v3d_enable_mmu(struct v3d *v3d, struct error *error);
MUST_USE bool v3d_flush_mmu(struct v3d *v3d, struct error *error);

/* Fails with the description of any fault that the MMU reports. It stays there for a dump, until the reset. */
MUST_USE bool v3d_check_mmu(struct v3d *v3d, struct error *error);

#endif
