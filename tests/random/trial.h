/* One random kernel under one set of options: its script, and what becomes of it on the model. */
#ifndef TESTS_RANDOM_TRIAL_H
#define TESTS_RANDOM_TRIAL_H

#include "harness/suite/options.h"
#include "tests/random/front_end.h"
#include "tests/random/program.h"

struct trial {
    uint64_t seed;
    struct program program;
    struct results results;
    setting_list settings;
    struct front_end_options front_end;
};

enum finding {
    FOUND_NOTHING,
    FOUND_WRONG_RESULT,
    FOUND_FALSE_CLAIM, /* in the lowered program, by lanes/ */
    FOUND_ERROR,       /* from the compiler, one of its checkers or the model */
    FOUND_CRASH,       /* or a hang */
    FOUND_BAD_GLSL     /* the generator's own fault */
};

struct trial_report {
    enum finding finding;
    char message[ERROR_MESSAGE_BYTES];
    uint32_t pressure;
    uint64_t spills, executed;
};

/* The trial is a function of the seed, and of the `features` that it must have. */
void trial_make(uint64_t seed, uint32_t features, struct arena *arena, struct trial *trial);

/* A trial that hangs ends the process with SIGALRM. */
void trial_run(const struct trial *trial, struct trial_report *report);

/* The same in a child process, so that a crash is a finding like any other. */
void trial_run_isolated(const struct trial *trial, struct trial_report *report);

/* Has glslang build its tables now, so that each child process need not. */
void trial_warm_up(const struct trial *trial, struct arena *arena);

/* A script that `qpurig run` takes, with the options in a comment. */
void trial_write_script(const struct trial *trial, struct text *script);

/* Makes the trial smaller for as long as it fails in the same way, and updates `report`. */
void trial_shrink(struct trial *trial, struct arena *arena, struct trial_report *report);

#endif
