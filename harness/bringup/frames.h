/* The frames of the bring-up ladder. Their shaders are assembly, so that a failure here is not the compiler's. */
#ifndef HARNESS_BRINGUP_FRAMES_H
#define HARNESS_BRINGUP_FRAMES_H

#include "harness/run/device.h"

/* Drops the device's regions, clears a frame of several tiles, draws a triangle in it if asked, and checks the pixels.
 * A wrong one is ERROR_DEVICE. The caller guards `arena`. */
MUST_USE bool bring_up_run_frame(struct harness_device *device, bool with_triangle, struct arena *arena,
                                 struct error *error);

#endif
