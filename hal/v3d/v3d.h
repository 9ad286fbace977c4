/* The V3D driver: opening, bring-up and reset. It knows only a bus, and every wait in it has a deadline.
 *
 * A user calls `v3d_open` and `v3d_bring_up` once. For each test it maps regions (memory.h), builds dispatch words
 * (dispatch.h), runs them (job.h) and unmaps. */
#ifndef HAL_V3D_V3D_H
#define HAL_V3D_V3D_H

#include "hal/board/mailbox.h"
#include "qpu/version.h"

struct v3d_chip;

struct v3d_identity {
    enum qpu_version version;
    uint32_t revision, compatible_revision;
    uint32_t qpus;
    uint32_t address_bits; /* of the MMU's virtual addresses */
};

enum {
    V3D_PAGE_BYTES = 4096,
    V3D_MAX_REGIONS = 4096,
    /* What the driver keeps for itself at the start of the RAM window: page table, fault page, mailbox messages. */
    V3D_RESERVED_BYTES = 4 * 1024 * 1024 + V3D_PAGE_BYTES + MAILBOX_RAM_BYTES,
};

/* 48 KiB large: keep it off the firmware's stack. */
struct v3d {
    const struct bus *bus;
    const struct v3d_chip *chip;
    struct mailbox mailbox;

    struct v3d_identity identity; /* after V3D_STEP_IDENTITY */
    uint32_t clock_hertz;         /* after V3D_STEP_CLOCK; 0 if the firmware would not say */
    uint32_t highest_supergroup;  /* a setting, 0 to 63: unless 0, it replaces that field of every dispatch */
    bool extra_set_up;            /* a setting: also write AXICFG and L2CACTL after a reset, as some drivers do */

    /* The driver's own. */
    bool resets_with_clock; /* the usual way, with the clock stopped, has failed on this board */
    bool ready, needs_reset, table_changed;
    uint32_t mapping_count;
    struct v3d_mapping {
        uint32_t first_page, pages;
        uint32_t window_page;    /* counted from the end of the reserved bytes */
    } mappings[V3D_MAX_REGIONS]; /* in the order of `window_page` */
};

/* Prepares `v3d` for the chip of that version, touching no register. Fails if the bus's RAM window is too small.
 * The bus must outlive the driver. */
MUST_USE bool v3d_open(struct v3d *v3d, const struct bus *bus, enum qpu_version version, struct error *error);

enum v3d_step {
    V3D_STEP_MAILBOX,
    V3D_STEP_CLOCK,
    V3D_STEP_POWER,
    V3D_STEP_BRIDGES, /* on a Pi 5, which has none, the power state machine */
    V3D_STEP_IDENTITY,
    V3D_STEP_MMU,
    V3D_STEP_COUNT,
};

/* One lower-case word. */
const char *v3d_step_name(enum v3d_step step);

/* False for the steps that may fail on this chip with no worse effect than a slow clock. */
bool v3d_step_is_needed(const struct v3d *v3d, enum v3d_step step);

/* Takes one step, after all earlier ones. On a broken board a step may never return, so announce it and
 * drain the UART first. A failure says what was wanted and what was found. */
MUST_USE bool v3d_take_step(struct v3d *v3d, enum v3d_step step, struct error *error);

/* Takes all the steps. */
MUST_USE bool v3d_bring_up(struct v3d *v3d, struct error *error);

/* Stops whatever runs and brings the GPU up again. Regions stay mapped. */
MUST_USE bool v3d_reset(struct v3d *v3d, struct error *error);

/* The identity of the common board of a version, for dispatch words that are built with no GPU at hand. */
struct v3d_identity v3d_typical_identity(enum qpu_version version);

#endif
