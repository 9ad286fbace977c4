/* Deals batches to QPUs, and keeps the time of the cost model (docs/hardware/qpu-rules.md, "Cost model").
 *
 * Each QPU has its own clock. They take turns, each running up to a common horizon, so a thread that waits for one on
 * another QPU does see it progress. On one QPU, threads change only at a switch. */
#include "model/core/machine.h"

enum {
    CLOCKS_PER_SLOT = 4,
    HORIZON_SLOTS = 64,
    SLICE_INSTRUCTIONS = 10000, /* between two polls of the driver */
    SLICE_ROUNDS = 1000,
    IDLE_POLL_US = 10000, /* what a poll costs when nothing can run, so that a deadline comes soon */
};

/* The next supergroup, unless it would need a slot of shared memory that an older one still holds. */
static struct supergroup *open_supergroup(struct run *run)
{
    const uint64_t first = (uint64_t)run->supergroups_started * run->packing;
    struct supergroup *unused = NULL;
    for (uint32_t i = 0; i <= run->model->stepping->qpus * run->threads; i++) {
        struct supergroup *other = &run->supergroups[i];
        if (other->ended == other->batches)
            unused = other;
        else if (first + run->packing - other->first_workgroup > 1u << run->slot_bits)
            return NULL;
    }
    const uint64_t workgroups_left = run->workgroups - first, batches_left = run->batches - run->batches_started;
    *unused = (struct supergroup){
        .number = run->supergroups_started++,
        .first_workgroup = first,
        .workgroups = workgroups_left - 1 < run->packing ? (uint32_t)workgroups_left : run->packing,
        .batches = batches_left < run->supergroup_batches ? (uint32_t)batches_left : run->supergroup_batches,
    };
    return unused;
}

static struct qpu *least_busy_qpu(struct run *run)
{
    struct qpu *best = &run->qpus[0];
    for (uint32_t i = 1; i < run->model->stepping->qpus; i++)
        if (run->qpus[i].resident < best->resident)
            best = &run->qpus[i];
    return best;
}

static void start_batches(struct run *run, uint64_t now)
{
    while (run->batches_started < run->batches && run->resident < run->model->stepping->qpus * run->threads) {
        if (!run->starting && !(run->starting = open_supergroup(run)))
            return;
        struct qpu *qpu = least_busy_qpu(run);
        struct thread *thread = qpu->threads;
        while (thread->state != THREAD_FREE)
            thread += THREAD_SLOTS / run->threads;
        batch_start(run, qpu, thread);
        thread->ready_at = now;
        qpu->resident++;
        run->resident++;
        run->batches_started++;
        if (++run->starting->started == run->starting->batches)
            run->starting = NULL;
    }
}

/* Lets the waiting batches go on if no other can still arrive. By the other guess, one that has ended is awaited. */
static void try_barrier(struct run *run, struct supergroup *supergroup)
{
    if (!supergroup->waiting ||
        supergroup->waiting + (run->other_guesses ? 0 : supergroup->ended) < supergroup->batches)
        return;
    for (uint32_t i = 0; i < THREAD_SLOTS * run->model->stepping->qpus; i++) {
        struct thread *thread = &run->model->threads[i];
        if (thread->state == THREAD_AT_BARRIER && thread->supergroup == supergroup) {
            thread->state = THREAD_READY;
            if (thread->ready_at < supergroup->last_arrival)
                thread->ready_at = supergroup->last_arrival;
        }
    }
    supergroup->waiting = 0;
}

static void arrive(struct run *run, struct thread *thread, bool ends)
{
    struct supergroup *supergroup = thread->supergroup;
    const uint32_t room = run->model->stepping->qpus * run->threads;
    thread->state = ends ? THREAD_FREE : THREAD_AT_BARRIER;
    thread->barrier_pending = false;
    supergroup->ended += ends;
    supergroup->waiting += !ends;
    if (supergroup->last_arrival < thread->qpu->clock)
        supergroup->last_arrival = thread->qpu->clock;

    thread->pc--; /* for the messages: the last that it issued */
    if (!ends && supergroup->batches > room)
        thread_object(run, thread, RULE_FIRM, "R46", "a barrier waits for %u batches, and the QPUs hold %u",
                      supergroup->batches, room);
    if (supergroup->waiting && supergroup->ended)
        thread_object(run, thread, RULE_OPEN, "R46", "one batch of a supergroup ends, and another waits at a barrier");
    thread->pc++;
    try_barrier(run, supergroup);
}

static void retire(struct run *run, struct thread *thread)
{
    struct qpu *qpu = thread->qpu;
    arrive(run, thread, true);
    qpu->leftover_config = thread->tmu.config;
    qpu->resident--;
    run->resident--;
    start_batches(run, qpu->clock);
}

/* The first in turn among the threads that can go on soonest; NULL if none can before the horizon. */
static struct thread *next_thread(const struct run *run, struct qpu *qpu)
{
    struct thread *best = NULL;
    uint64_t soonest = run->horizon;
    for (uint32_t i = 0; i < THREAD_SLOTS && soonest > qpu->clock; i++) {
        struct thread *thread = &qpu->threads[(qpu->next_slot + i) % THREAD_SLOTS];
        if (thread->state == THREAD_READY && thread->ready_at < soonest) {
            best = thread;
            soonest = thread->ready_at;
        }
    }
    if (best) {
        qpu->next_slot = best->index + 1;
        if (qpu->clock < soonest)
            qpu->clock = soonest;
    }
    return best;
}

static void run_qpu(struct run *run, struct qpu *qpu)
{
    while (qpu->resident && run_goes_on(run)) {
        struct thread *thread = qpu->running ? qpu->running : next_thread(run, qpu);
        if (!thread)
            return;
        const enum thread_outcome outcome = thread_run(run, thread);
        qpu->running = outcome == THREAD_PAUSED ? thread : NULL;
        if (outcome == THREAD_PAUSED)
            return;
        if (outcome == THREAD_ENDED)
            retire(run, thread);
        else if (thread->barrier_pending)
            arrive(run, thread, false);
    }
}

/* The slower of the busiest QPU and of streaming all bytes to and from memory. */
static uint64_t estimate_cycles(const struct run *run)
{
    const struct stepping *stepping = run->model->stepping;
    uint64_t cycles = 1000 * run->bytes_read / stepping->read_bytes_per_kilocycle +
                      1000 * run->bytes_written / stepping->written_bytes_per_kilocycle;
    for (uint32_t i = 0; i < stepping->qpus; i++)
        if (cycles < CLOCKS_PER_SLOT * run->qpus[i].clock)
            cycles = CLOCKS_PER_SLOT * run->qpus[i].clock;
    return cycles;
}

static void finish(struct run *run)
{
    struct model *model = run->model;
    struct gpu *gpu = &model->gpu;
    const uint64_t events[V3D_COUNTER_COUNT] = {
        [V3D_COUNTER_CYCLES] = model->counts.cycles,
        [V3D_COUNTER_COMPUTE_CYCLES] = model->counts.cycles,
        [V3D_COUNTER_QPU_ACTIVE] = CLOCKS_PER_SLOT * model->counts.executed,
        [V3D_COUNTER_TMU_STALLS] = CLOCKS_PER_SLOT * run->stalls,
        [V3D_COUNTER_TMU_QUADS] = run->quads,
    };
    for (uint32_t slot = 0; slot < V3D_COUNTER_SLOTS; slot++)
        for (uint32_t counter = 0; counter < V3D_COUNTER_COUNT; counter++)
            if ((gpu->counters_enabled >> slot) & 1 && gpu->counter_events[slot] == model->chip->events[counter])
                gpu->counters[slot] += (uint32_t)events[counter];
    gpu->job = JOB_NONE;
    gpu->completed++;
    gpu->interrupts[GPU_CORE] |= model->chip->job_done;
}

static bool run_slice(void *context, struct error *error)
{
    (void)error;
    struct model *model = context;
    struct run *run = model->run;
    const uint64_t before = model->counts.executed;
    for (uint32_t round = 0; round < SLICE_ROUNDS && run->resident && run_goes_on(run) &&
                             model->counts.executed - before < SLICE_INSTRUCTIONS;
         round++) {
        run->horizon += HORIZON_SLOTS;
        for (uint32_t i = 0; i < model->stepping->qpus; i++)
            run_qpu(run, &run->qpus[i]);
    }
    const uint64_t executed = model->counts.executed - before;
    model->now_us += executed ? executed / MODEL_INSTRUCTIONS_PER_US : IDLE_POLL_US;
    model->counts.cycles = estimate_cycles(run);
    if (!run->resident && run_goes_on(run))
        finish(run);
    return true;
}

static bool find_program(struct run *run)
{
    struct model *model = run->model;
    const struct page *page = memory_page(run, NULL, run->code_address, "the instruction fetch");
    if (!page || !memory_is_mapped(run, NULL, run->uniform_address, "the uniform stream"))
        return false;
    const struct region *region = page->region;
    const uint32_t offset = run->code_address - region->address;
    if (region->kind != MODEL_REGION_CODE || offset >= region->bytes)
        return model_object(model, RULE_FIRM, "dispatch: CFG5 points at byte %u of %s, which is not code", offset,
                            region->name);
    run->step_count = min_u32((region->bytes - offset) / 8, ORIGIN_INSTRUCTIONS - 1);
    run->steps = ARENA_ARRAY(model->run_arena, struct step *, run->step_count + 1); /* one to run off into */
    model->counts.issued = run->issued = ARENA_ARRAY(model->run_arena, uint32_t, run->step_count);
    model->counts.issued_count = run->step_count;
    return true;
}

static bool set_up(void *context, struct error *error)
{
    (void)error;
    struct model *model = context;
    model->run_arena = arena_child(model->arena);
    struct run *run = model->run = ARENA_NEW(model->run_arena, struct run);
    run->model = model;
    run->version = model->config.version;
    run->other_guesses = model->config.other_guesses;
    for (uint32_t number = 0; number < QPU_SMALL_IMMEDIATES; number++)
        value_splat(&run->immediates[number], qpu_small_immediate_bits(number));
    for (uint32_t i = 0; i < model->stepping->qpus; i++)
        run->qpus[i] = (struct qpu){ .threads = &model->threads[THREAD_SLOTS * i], .leftover_config = UINT32_MAX };
    for (uint32_t i = 0; i < THREAD_SLOTS * model->stepping->qpus; i++)
        model->threads[i].state = THREAD_FREE;
    if (batch_read_dispatch(run) && find_program(run))
        start_batches(run, 0);
    return true;
}

static void guarded(struct model *model, bool (*body)(void *context, struct error *error))
{
    struct error error;
    if (arena_guard(model->arena, body, model, &error))
        return;
    error_prefix(&error, "running the model");
    if (model->objection.kind == ERROR_NONE)
        model->objection = error;
    model->gpu.job = JOB_STUCK;
}

void dispatcher_start(struct model *model)
{
    arena_destroy(model->run_arena);
    model->run_arena = NULL;
    model->gpu.job = JOB_RUNNING;
    guarded(model, set_up);
}

void dispatcher_advance(struct model *model)
{
    if (model->gpu.job == JOB_RUNNING)
        guarded(model, run_slice);
    else if (model->gpu.job == JOB_STUCK)
        model->now_us += IDLE_POLL_US;
}
