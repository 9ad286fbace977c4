/* Runs one test: compiles its kernels, executes it on the device that the options choose, and gives a verdict. */
#ifndef HARNESS_RUN_RUNNER_H
#define HARNESS_RUN_RUNNER_H

#include "harness/run/harness.h"
#include "harness/run/outcome.h"

/* Prints only comments: warnings, statistics lines and memory. `test` has passed `test_check`. All that the outcome
 * points to lives in `arena`, a descendant of the harness's, or in the test. */
void runner_run_test(struct harness *harness, const struct test *test, const struct options *options,
                     struct arena *arena, struct outcome *outcome);

/* An outcome that says only where a test would run under these options. */
void outcome_start(struct outcome *outcome, const struct platform *platform, const struct options *options);

#endif
