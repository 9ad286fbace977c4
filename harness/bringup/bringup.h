/* The bring-up ladder: the driver's steps, then small kernels and frames, each announced before it is tried. When a
 * board hangs, the last line names the rung. */
#ifndef HARNESS_BRINGUP_BRINGUP_H
#define HARNESS_BRINGUP_BRINGUP_H

#include "harness/run/device.h"

uint32_t bring_up_rung_count(void);

/* Climbs all rungs on an open device, which may already be up, and sets `device->up`. Unmaps all regions.
 *
 * If `numbered`, each rung ends as a TAP result, and those above a failure that stops the climb are skipped. Otherwise
 * all is comments, and the climb ends below the rungs of images and graphics.
 * A rung that tests can do without, such as the clock of a Pi 5, may fail without stopping it.
 * Fails with the rung, what was wanted and found, and the likely cause. Works in a child of `arena`. */
MUST_USE bool bring_up_climb(struct harness_device *device, bool numbered, struct arena *arena, struct error *error);

#endif
