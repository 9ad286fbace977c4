/* The texture formatting unit (TFU), which copies a 2D image from one layout to another (docs/hardware/textures.md,
 * section 11). Its registers are in the hub. */
#ifndef HAL_V3D_TRANSFER_H
#define HAL_V3D_TRANSFER_H

#include "hal/v3d/job.h"
#include "hal/v3d/job_words.h"

enum v3d_tfu_register {
    TFU_CS,
    TFU_ICFG, /* writing it starts the job */
    TFU_IIA,
    TFU_ICA,
    TFU_IIS,
    TFU_IUA,
    TFU_IOC,
    TFU_IOA,
    TFU_IOS,
    TFU_COEF0,
    TFU_REGISTERS = TFU_COEF0 + 4,
};

enum {
    TFU_ICFG_INTERRUPT = 0x1,
    HUB_INT_TFU_DONE = 0x2,
    TFU_READ_AHEAD_BYTES = 64, /* these must be mapped behind the source */
};

/* Its offset in the hub, or 0 if that version lacks it. */
uint32_t v3d_tfu_offset(enum qpu_version version, enum v3d_tfu_register which);

/* As `v3d_run`, but with no counters. The TFU passes the GPU's caches by, so it needs none of their steps: every other
 * job writes its stores back when it ends, and invalidates before it starts. */
MUST_USE bool v3d_run_transfer(struct v3d *v3d, const struct v3d_transfer *transfer, uint64_t limit_us,
                               struct v3d_measurement *measurement, struct error *error);

#endif
