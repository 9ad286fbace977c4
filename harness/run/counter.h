/* Adds what the model counts to a test's outcome. One submission can be several of the model's jobs: a frame is two. */
#ifndef HARNESS_RUN_COUNTER_H
#define HARNESS_RUN_COUNTER_H

#include "harness/debug/debug.h"
#include "model/observe/observer.h"

struct counter {
    struct model_observer observer;
    struct execution *execution;
    const struct debug_program *programs;
    uint32_t program_count;
    const struct model_run *running; /* a job that has started, and is not yet counted */
};

/* The counter watches the execution's model until `model_forget_observers`, and must stay where it is until then. */
void counter_start(struct counter *counter, struct execution *execution, const struct debug_program *programs,
                   uint32_t count);

/* Also counts a job that did not end. */
void counter_finish(struct counter *counter);

#endif
