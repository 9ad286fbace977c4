/* What `qpurig spills` and `profile` find out about a file: each kernel compiled, and run on the model, with each
 * allocator. */
#ifndef HOST_TOOLS_SPILLS_STUDY_H
#define HOST_TOOLS_SPILLS_STUDY_H

#include "compiler/report/spill_report.h"
#include "harness/run/outcome.h"
#include "model/observe/profile.h"

/* One kernel under one allocator. */
struct study_trial {
    enum ra_allocator allocator;
    bool compiled;
    struct error error; /* if not */
    struct kernel kernel;
    struct spill_report report;
    const uint64_t *issued; /* by instruction; NULL unless the script ran and passed */
    uint64_t executed;
    struct model_profile profile; /* likewise */
    struct outcome_spills counts;
    uint64_t *accesses; /* by variable: its executed spills and fills */
    index_list live;    /* the variables at the peak, the one with most values first */
    index_list spilled; /* the variables in memory, the dearest first */
};

struct study {
    const char *name;
    uint32_t kernel; /* its index in the test */
    enum kernel_stage stage;
    const char *path;    /* that the lines refer to */
    string_list source;  /* its lines; empty if there is no source */
    const char *not_run; /* why the chosen allocator has no executed counts, or NULL */
    bool failed;         /* the script ran with that allocator, and failed */
    struct study_trial trials[RA_ALLOCATOR_COUNT];
    uint32_t trial_count; /* the first is that of the chosen allocator */
};

typedef LIST_OF(struct study) study_list;

/* One study for each program of the test. With `all`, also of the allocators that `options` do not choose. */
study_list study_test(const struct test *test, const struct options *options, bool all, struct arena *arena);

/* By line, from 0 to the last line of the source. */
struct study_line {
    uint32_t pressure, spills, fills;
};

struct study_line *study_by_line(const struct study *study, const struct study_trial *trial, struct arena *arena);

static inline uint32_t register_count(const struct spill_report *report)
{
    return report->file_registers + report->accumulators;
}

/* 0 if unknown. */
static inline uint32_t peak_line(const struct spill_report *report)
{
    return report->steps.count ? report->steps.items[report->peak_step].line : 0;
}

#endif
