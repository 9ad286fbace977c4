/* Runs tests in several processes at once, and gives the report that one process would have given. */
#ifndef HOST_TOOLS_RUN_PARALLEL_H
#define HOST_TOOLS_RUN_PARALLEL_H

#include "host_tools/run/place.h"

enum {
    PARALLEL_MOST_WORKERS = 64
};

/* As `place_run`, on the host or in QEMU, for an order with no bring-up ladder and no `resume-after`, and with at least
 * as many tests as workers. Before each line, `clock_us` is set to when it would have come if the tests had run one
 * after another. No process is left behind. */
MUST_USE bool parallel_run(const struct place_order *order, uint32_t worker_count, const struct report_reader *reader,
                           uint64_t *clock_us, struct arena *arena, struct error *error);

#endif
