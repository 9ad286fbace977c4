/* Turns a job that ran under `simulate` into a job file (docs/formats.md), which `qpurig run` replays. */
#ifndef HOST_TOOLS_SIMULATE_RECORD_H
#define HOST_TOOLS_SIMULATE_RECORD_H

#include "base/text.h"
#include "shim/kernel/gpu.h"

/* The file has the pages that the job used, and expects every word that it changed; or nothing, if the job failed.
 * Fails with ERROR_TOO_LARGE if `qpurig run` would refuse it. The caller guards the text's arena. */
MUST_USE bool simulate_record(const struct shim_report *report, enum qpu_version version, struct text *text,
                              struct error *error);

#endif
