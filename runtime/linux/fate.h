/* Whether a job that Linux says has ended also ran to its end.
 *
 * Linux tells a client nothing of a fault or a hang. It logs an MMU fault and lets the job go on. After 500 ms without
 * progress it resets the GPU, logs that, throws away what the job's monitor had counted, and signals the job as done.
 */
#ifndef RUNTIME_LINUX_FATE_H
#define RUNTIME_LINUX_FATE_H

#include "base/error.h"

struct runtime_linux_signs {
    int log;             /* /dev/kmsg, at the place where the job started; or -1 */
    uint64_t elapsed_us; /* from the submit to the end of the wait */
    bool had_monitor;
    uint64_t cycles; /* that it counted */
};

/* Reads the log to its end. Fails with ERROR_DEVICE for a fault, and with ERROR_TIMEOUT for a job that was dropped or
 * of which nothing can tell. */
MUST_USE bool runtime_linux_job_survived(const struct runtime_linux_signs *signs, struct error *error);

#endif
