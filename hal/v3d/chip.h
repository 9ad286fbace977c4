/* All that differs between the V3D of the BCM2711 and that of the BCM2712, as one row each. */
#ifndef HAL_V3D_CHIP_H
#define HAL_V3D_CHIP_H

#include "hal/v3d/job.h"
#include "hal/v3d/registers.h"

/* A range of ids in MMU_VIO_ID. */
struct v3d_client {
    uint8_t first, last;
    const char *name;
};

struct v3d_chip {
    enum qpu_version version;
    struct v3d_identity typical;

    /* Physical addresses. A chip has either bridges or a power state machine; the other is 0. */
    uint64_t hub, core, grafx, bridges, state_machine, gmp, mailbox;
    uint32_t hub_bytes, core_bytes;
    uint32_t mailbox_alias;
    bool clocked_at_boot; /* so the mailbox and clock steps may fail */

    uint32_t core_ident0;
    uint32_t job_done; /* the bit in the core's INT_STS */

    /* Offsets in the core of CFG0 and ID0. */
    uint32_t queued_words, current_words, current_ids;
    uint32_t dispatch_words;
    uint32_t propagate_nans;      /* the bit of CFG5, if there is one */
    uint32_t whole_batches_since; /* the first revision whose CFG4 is the count itself, not one less */

    uint64_t nop;
    uint8_t events[V3D_COUNTER_COUNT];
    uint8_t client_mask;
    struct v3d_client clients[10]; /* up to the first without a name */
};

const struct v3d_chip *v3d_chip(enum qpu_version version);

#endif
