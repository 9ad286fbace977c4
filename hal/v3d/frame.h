/* Running one frame to its end: the bin job, and then the render job (docs/hardware/control-lists.md, section 2). */
#ifndef HAL_V3D_FRAME_H
#define HAL_V3D_FRAME_H

#include "hal/v3d/job.h"
#include "hal/v3d/job_words.h"

/* Keeps the caches and fails as `v3d_run` does; `limit_us` and the measurement are for both jobs together.
 *
 * When the binner runs out of tile memory, the driver maps more for it until the frame has ended. If the RAM window
 * has no more, the frame fails with ERROR_TOO_LARGE. */
MUST_USE bool v3d_run_frame(struct v3d *v3d, const struct v3d_frame *frame, uint64_t limit_us,
                            struct v3d_measurement *measurement, struct error *error);

#endif
