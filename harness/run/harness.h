/* Runs suites, and reports on them in TAP version 13 (docs/formats.md). */
#ifndef HARNESS_RUN_HARNESS_H
#define HARNESS_RUN_HARNESS_H

#include "harness/run/device.h"
#include "harness/suite/suite.h"

/* 30 KiB large: keep it off the firmware's stack. */
struct harness {
    struct arena *arena;
    struct tap tap;
    struct harness_device silicon, model; /* each is brought up when first needed; see `harness_choose_device` */
    struct harness_device reference;      /* the model of the option `against-model` */

    /* Of the latest test that dispatched anything, for the console. */
    uint64_t latest_counters[V3D_COUNTER_COUNT];
    bool latest_on_model;
};

/* Touches no hardware, prints nothing and allocates nothing. `platform` must outlive the harness, which takes all its
 * memory, the model's RAM included, from children of `arena`. */
void harness_start(struct harness *harness, const struct platform *platform, struct arena *arena);

/* Prints a whole report: version line, banner, plan, tests and totals. The options are those of each test, then those
 * of the suite, then `overrides`, which may be NULL. A suite that does not open is reported as one failed test.
 * `bytes` and `available` are as for `suite_open`. Leaves the arena as it found it, and so shuts the model down.
 *
 * Returns whether no test failed. */
bool harness_run(struct harness *harness, const void *bytes, size_t available, const setting_list *overrides);

/* Prints the report of a suite that cannot be run for the reason given: one failed test, named "suite". */
void harness_refuse(struct harness *harness, const struct error *cause);

/* The line of the report that says which suite runs, with its checksum and its number of tests. */
#define HARNESS_SUITE_LINE "suite 0x%08x, tests: %u"

/* The device that the options choose, brought up if it is not up yet, with room for `memory_bytes` of regions. */
MUST_USE bool harness_choose_device(struct harness *harness, const struct options *options, uint64_t memory_bytes,
                                    struct harness_device **device, struct error *error);

#endif
