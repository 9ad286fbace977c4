/* Where a program's time goes, by instruction. Times are in slots: one instruction on one QPU. */
#ifndef MODEL_OBSERVE_PROFILE_H
#define MODEL_OBSERVE_PROFILE_H

#include "model/observe/observer.h"

/* A QPU that issues nothing waits for something. That time goes to the instruction that started the something. */
struct model_instruction_profile {
    uint64_t memory_waits;              /* for this lookup */
    uint64_t barrier_waits;             /* for this barrier */
    uint64_t unit_waits;                /* for the special function that came just before */
    uint64_t bytes_read, bytes_written; /* in whole lines */
};

/* Sums over the jobs that ran the program. */
struct model_profile {
    struct model_instruction_profile *instructions; /* the caller's, one for each of the program's */
    uint64_t cycles;
    uint64_t streaming_cycles; /* the least that the traffic allows */
    uint64_t all_slots;        /* that the QPUs had in all those cycles */
    uint64_t qpu_slots;        /* the time of the busiest QPU, times the number of QPUs */
    uint64_t threads;          /* that ran it */
    uint64_t thread_places;    /* that the QPUs had for them */
};

/* An observer that adds to `profile` what the program at `code_address` does in one job. */
struct model_observer *model_profiler_create(struct arena *arena, uint32_t code_address, struct model_profile *profile);

#endif
