#include "model/observe/profile.h"

struct profiler {
    struct model_observer observer;
    uint32_t code_address;
    struct model_profile *profile;
    uint64_t clocks[MODEL_MAX_QPUS]; /* after each QPU's latest instruction */
    struct awaited {
        uint32_t batch;                      /* 1 + that of the thread that the rest is about */
        uint32_t launches[TMU_MOST_RESULTS]; /* for each place in its queue of results */
        uint32_t store, barrier;
        uint32_t next_result, queued;
        bool at_barrier, switched;
    } threads[MODEL_MAX_QPUS * THREAD_SLOTS];
};

static bool is_watched(const struct profiler *profiler, const struct model_thread *thread)
{
    return thread->program->key.code_address == profiler->code_address;
}

static void memory_accessed(struct model_observer *self, struct model_run *run, struct model_thread *thread,
                            const struct model_access *access)
{
    (void)run;
    struct profiler *profiler = (struct profiler *)self;
    if (!is_watched(profiler, thread))
        return;
    struct model_instruction_profile *here = &profiler->profile->instructions[thread->pc];
    const uint32_t bytes = MEMORY_LINE_BYTES * (access->lines ? access->lines : model_tmu_count_lines(access));
    here->bytes_read += access->reads ? bytes : 0;
    here->bytes_written += access->writes ? bytes : 0;
    if (!access->reads)
        profiler->threads[thread->index].store = thread->pc;
}

/* The time before this instruction in which its QPU issued nothing. */
static void charge(struct model_instruction_profile *instructions, const struct awaited *awaited,
                   const struct model_thread *thread, const struct model_step *step, uint64_t slots)
{
    if (awaited->switched && awaited->at_barrier)
        instructions[awaited->barrier].barrier_waits += slots;
    else if (step->instruction.signals & QPU_SIGNAL_LDTMU || (awaited->switched && awaited->queued))
        instructions[awaited->launches[awaited->next_result]].memory_waits += slots;
    else if (step->traits & TRAIT_TMUWT || awaited->switched)
        instructions[awaited->store].memory_waits += slots;
    else
        instructions[thread->pc].unit_waits += slots;
}

static void instruction_done(struct model_observer *self, struct model_run *run, struct model_thread *thread,
                             const struct model_step *step)
{
    struct profiler *profiler = (struct profiler *)self;
    uint64_t *clock = &profiler->clocks[thread->qpu - run->core.qpus];
    const uint64_t waited = thread->qpu->clock - *clock - 1;
    *clock = thread->qpu->clock;
    if (!is_watched(profiler, thread))
        return;
    struct awaited *awaited = &profiler->threads[thread->index];
    if (awaited->batch != thread->batch + 1) { /* what a new thread waited for was not its program's doing */
        *awaited = (struct awaited){ .batch = thread->batch + 1 };
        profiler->profile->threads++;
    } else if (waited) {
        charge(profiler->profile->instructions, awaited, thread, step, waited);
    }
    awaited->at_barrier &= !awaited->switched;
    if (thread->barrier_pending && !awaited->at_barrier) {
        awaited->at_barrier = true;
        awaited->barrier = thread->pc;
    }
    awaited->switched = thread->switches & 1;

    /* The results that are new in the queue are this instruction's. */
    const uint32_t popped = (step->instruction.signals & QPU_SIGNAL_LDTMU) != 0;
    for (uint32_t i = awaited->queued - popped; i < thread->tmu.result_count; i++)
        awaited->launches[(thread->tmu.first_result + i) % TMU_MOST_RESULTS] = thread->pc;
    awaited->next_result = thread->tmu.first_result;
    awaited->queued = thread->tmu.result_count;
}

static void job_ended(struct model_observer *self, struct model_run *run)
{
    struct profiler *profiler = (struct profiler *)self;
    struct model_profile *profile = profiler->profile;
    const uint32_t qpus = run->model->stepping->qpus;
    for (const struct model_program *program = run->programs; program; program = program->next) {
        if (program->key.code_address != profiler->code_address)
            continue;
        profile->cycles += run->model->counts.cycles;
        profile->streaming_cycles += model_run_streaming_cycles(run);
        profile->all_slots += qpus * run->model->counts.cycles / CLOCKS_PER_SLOT;
        profile->qpu_slots += qpus * model_run_busiest_slots(run);
        profile->thread_places += (uint64_t)qpus * program->key.threads;
    }
    memset(profiler->clocks, 0, sizeof profiler->clocks);
    memset(profiler->threads, 0, sizeof profiler->threads);
}

struct model_observer *model_profiler_create(struct arena *arena, uint32_t code_address, struct model_profile *profile)
{
    struct profiler *profiler = ARENA_NEW(arena, struct profiler);
    profiler->observer = (struct model_observer){ .instruction_done = instruction_done,
                                                  .memory_accessed = memory_accessed,
                                                  .job_ended = job_ended };
    profiler->code_address = code_address;
    profiler->profile = profile;
    return &profiler->observer;
}
