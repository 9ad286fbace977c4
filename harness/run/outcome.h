/* All that is known of a test after it has run. */
#ifndef HARNESS_RUN_OUTCOME_H
#define HARNESS_RUN_OUTCOME_H

#include "harness/report/tap.h"
#include "harness/run/expect.h"

struct model_profile;

/* One program. A graphics kernel has several, in the order of their stages; the first has the cost of compiling all. */
struct outcome_kernel {
    const char *name;
    uint32_t source;                          /* the index of the test's kernel */
    const struct graphics_pipeline *programs; /* all of that kernel's */
    struct kernel kernel;
    uint64_t compile_us;           /* with the checkers on */
    size_t heap_bytes;             /* the most that the compile took */
    const char *source_path;       /* the file that its lines refer to */
    struct model_profile *profile; /* if the options ask for one; else NULL */
    uint64_t *issued;              /* how often the model issued each instruction; zeros on silicon */
};

/* Sums over a test's dispatches. */
struct outcome_figures {
    uint32_t dispatches;
    uint32_t threads; /* the lowest */
    uint64_t cycles, run_us, clean_us;
    uint64_t waited_us; /* by the clock of the timeout, which on the model measures work and not time */
    uint64_t counters[V3D_COUNTER_COUNT];
    uint64_t executed, scratch_words, tmu_lookups, guesses, warnings; /* known only on the model */
    const char *first_warning;
};

/* The spill code of all a test's kernels. */
struct outcome_spills {
    uint64_t spills, fills;
    uint64_t executed_spills, executed_fills;
};

struct outcome_sweep_point {
    uint32_t registers;
    struct outcome_spills spills;
    struct outcome_figures figures;
};

/* A word that the model leaves different from the device. */
struct outcome_difference {
    const struct test_buffer *buffer;
    uint32_t offset, on_device, on_model;
};

struct outcome {
    enum tap_verdict verdict;
    struct error error; /* why it failed or was skipped */
    struct expect_mismatch mismatch;
    const struct v3d *stopped; /* the GPU, if a dispatch failed and left it for a register dump */

    bool on_model;
    bool has_model_counts; /* the model is the harness's own, not one behind another driver */
    enum qpu_version version;
    enum ra_allocator allocator;
    LIST_OF(struct outcome_kernel) kernels; /* those that compiled, in the test's order */
    struct outcome_figures figures;
    uint32_t clock_hertz; /* 0 if unknown */
    bool knows_throttling;
    uint32_t throttling;

    LIST_OF(struct outcome_sweep_point) sweep;

    struct outcome *of_model; /* the same test on the reference model, if that was asked for */
    uint32_t difference_count;
    LIST_OF(struct outcome_difference) differences; /* the first ones */
};

/* Takes the verdict from the error that is already in the outcome, unless the test `passed`. */
void outcome_decide(struct outcome *outcome, bool passed);

struct outcome_spills outcome_kernel_spill_counts(const struct outcome_kernel *kernel);
struct outcome_spills outcome_spill_counts(const struct outcome *outcome);

#endif
