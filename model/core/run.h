/* One job on the GPU, from its start to its interrupt. A run has four parts:
 *
 *     launcher   knows the kind of job: reads its registers, starts threads with their payload, raises the interrupt
 *     programs   the code that those threads run, decoded once (program.h)
 *     core       the QPUs and their clocks; runs whatever threads it is given
 *     memory     the pages that the job has touched (memory/memory.h)
 *
 * The core knows no kind of job. For a dispatch of 40 batches on 32 thread slots it calls `start`, then `feed`, which
 * starts 32 threads. Each time that one ends it calls `thread_ended` and `feed` again. When `feed` has nothing left and
 * the last thread has ended, it calls `finish`. */
#ifndef MODEL_CORE_RUN_H
#define MODEL_CORE_RUN_H

#include "model/core/program.h"
#include "model/core/thread.h"
#include "model/memory/memory.h"
#include "model/state.h"

enum {
    CLOCKS_PER_SLOT = 4
};

struct model_launcher {
    const char *name; /* of the kind of job: "compute" */

    /* Reads the job's registers, and sets `run->job`. To refuse the job, it objects. */
    void (*start)(struct model_run *run);

    /* Starts threads while the core has room. It may also do a bounded piece of work that needs no QPU, and tells
     * of that through `model_run_spend`. `now` is in slots. Returns whether the job has more to start. */
    bool (*feed)(struct model_run *run, uint64_t now);

    /* Either may be NULL. An ended thread keeps its registers until the next one starts. */
    void (*thread_switched)(struct model_run *run, struct model_thread *thread);
    void (*thread_ended)(struct model_run *run, struct model_thread *thread);

    /* Says what a lane works on, for messages. May be NULL. */
    void (*locate)(const struct model_run *run, const struct model_thread *thread, uint32_t lane,
                   struct model_invocation *invocation);

    /* Raises the job's interrupt. */
    void (*finish)(struct model_run *run);
};

/* Times are in slots of the cost model: one instruction on one QPU. */
struct model_qpu {
    uint64_t clock;
    struct model_thread *threads;
    struct model_thread *running;      /* or NULL between sections */
    const struct model_thread *latest; /* the last that ran */
    uint32_t slots_taken;              /* a bit each; a thread of a two-thread program takes two */
    uint32_t next_slot;
    uint32_t leftover_config; /* of the TMU, when its last thread ended */
};

struct model_core {
    struct model_qpu qpus[MODEL_MAX_QPUS];
    uint32_t resident, started; /* threads */
    uint64_t horizon;           /* each QPU in turn runs up to this time */
    uint64_t quads, stalls;     /* for the performance counters */
    struct model_value immediates[QPU_SMALL_IMMEDIATES];
};

struct model_run {
    struct model *model;
    struct arena *arena; /* lasts until the next job starts */
    enum qpu_version version;
    bool other_guesses;

    const struct model_launcher *launcher;
    void *job; /* the launcher's own state */
    bool has_more;
    uint64_t work, fixed_cycles; /* see `model_run_spend` */

    struct model_program *programs; /* a chain, from the first that was opened */
    struct model_core core;
    struct model_memory memory;
};

/* False after an objection. */
static inline bool model_run_goes_on(const struct model_run *run)
{
    return run->model->gpu.job == JOB_RUNNING;
}

/* Accounts for what the job does outside the QPUs. `work` counts as so many instructions toward the driver's deadline.
 * `cycles` pass beside the QPUs' own. */
static inline void model_run_spend(struct model_run *run, uint64_t work, uint64_t cycles)
{
    run->work += work;
    run->fixed_cycles += cycles;
}

/* run.c: the two things that bound a job's time on the QPUs. */
uint64_t model_run_streaming_cycles(const struct model_run *run);
uint64_t model_run_busiest_slots(const struct model_run *run);

/* core.c */
void model_core_reset(struct model_run *run);

/* A new thread on the least busy QPU, with all registers undefined and no lane live; or NULL if there is no room.
 * It runs once the launcher, which writes its payload, has returned. */
struct model_thread *model_core_start_thread(struct model_run *run, struct model_program *program,
                                             uint32_t uniform_address, uint64_t now);

bool model_core_has_room(const struct model_run *run, const struct model_program *program);

/* Moves the horizon on, and runs every QPU up to it. */
void model_core_take_turns(struct model_run *run);

#endif
