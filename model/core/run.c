/* Starts a job, moves it on by a slice each time that the driver polls, and ends it. */
#include "model/core/machine.h"
#include "model/observe/observer.h"

enum {
    SLICE_WORK = 10000, /* instructions between two polls of the driver */
    SLICE_ROUNDS = 1000,
    IDLE_POLL_US = 10000, /* what a poll costs when nothing can run, so that a deadline comes soon */
};

uint64_t model_run_streaming_cycles(const struct model_run *run)
{
    const struct model_stepping *stepping = run->model->stepping;
    return 1000 * run->memory.bytes_read / stepping->read_bytes_per_kilocycle +
           1000 * run->memory.bytes_written / stepping->written_bytes_per_kilocycle;
}

uint64_t model_run_busiest_slots(const struct model_run *run)
{
    uint64_t slots = 0;
    for (uint32_t i = 0; i < run->model->stepping->qpus; i++)
        if (slots < run->core.qpus[i].clock)
            slots = run->core.qpus[i].clock;
    return slots;
}

/* The slowest of three: the busiest QPU, streaming all bytes to and from memory, and the work outside the QPUs. */
static uint64_t estimate_cycles(const struct model_run *run)
{
    const uint64_t streaming = model_run_streaming_cycles(run),
                   issuing = CLOCKS_PER_SLOT * model_run_busiest_slots(run);
    const uint64_t cycles = streaming > issuing ? streaming : issuing;
    return cycles > run->fixed_cycles ? cycles : run->fixed_cycles;
}

static void add_to_counters(const struct model_run *run)
{
    struct model *model = run->model;
    struct model_gpu *gpu = &model->gpu;
    const uint64_t events[V3D_COUNTER_COUNT] = {
        [V3D_COUNTER_CYCLES] = model->counts.cycles,
        [V3D_COUNTER_COMPUTE_CYCLES] = run->launcher == &model_compute_launcher ? model->counts.cycles : 0,
        [V3D_COUNTER_QPU_ACTIVE] = CLOCKS_PER_SLOT * model->counts.executed,
        [V3D_COUNTER_TMU_STALLS] = CLOCKS_PER_SLOT * run->core.stalls,
        [V3D_COUNTER_TMU_QUADS] = run->core.quads,
    };
    for (uint32_t slot = 0; slot < V3D_COUNTER_SLOTS; slot++)
        for (uint32_t counter = 0; counter < V3D_COUNTER_COUNT; counter++)
            if ((gpu->counters_enabled >> slot) & 1 && gpu->counter_events[slot] == model->chip->events[counter])
                gpu->counters[slot] += (uint32_t)events[counter];
}

static uint64_t work_done(const struct model_run *run)
{
    return run->model->counts.executed + run->work;
}

static bool is_done(const struct model_run *run)
{
    return !run->core.resident && !run->has_more;
}

static bool run_slice(void *context, struct error *error)
{
    (void)error;
    struct model_run *run = context;
    struct model *model = run->model;
    const uint64_t before = work_done(run);
    for (uint32_t round = 0;
         round < SLICE_ROUNDS && !is_done(run) && model_run_goes_on(run) && work_done(run) - before < SLICE_WORK;
         round++) {
        if (run->has_more)
            run->has_more = run->launcher->feed(run, run->core.horizon);
        if (run->core.resident)
            model_core_take_turns(run);
    }
    const uint64_t work = work_done(run) - before;
    model->now_us += work || is_done(run) ? work / MODEL_INSTRUCTIONS_PER_US : IDLE_POLL_US;
    model->counts.cycles = estimate_cycles(run);
    if (is_done(run) && model->deferred.kind != ERROR_NONE)
        model_complain(model, RULE_FIRM, NULL, NULL);
    if (is_done(run) && model_run_goes_on(run)) {
        for (struct model_observer *observer = model->observers; observer; observer = observer->next)
            if (observer->job_ended)
                observer->job_ended(observer, run);
        add_to_counters(run);
        model->gpu.job = JOB_NONE;
        run->launcher->finish(run);
    }
    return true;
}

struct start {
    struct model *model;
    const struct model_launcher *launcher;
};

static bool set_up(void *context, struct error *error)
{
    (void)error;
    const struct start *start = context;
    struct model *model = start->model;
    model->run_arena = arena_child(model->arena);
    struct model_run *run = model->run = ARENA_NEW(model->run_arena, struct model_run);
    run->model = model;
    run->arena = model->run_arena;
    run->version = model->config.version;
    run->other_guesses = model->config.other_guesses;
    run->launcher = start->launcher;
    run->has_more = true;
    model_core_reset(run);
    for (struct model_observer *observer = model->observers; observer; observer = observer->next)
        if (observer->job_started)
            observer->job_started(observer, run);
    run->launcher->start(run);
    return true;
}

static void guarded(struct model *model, bool (*body)(void *context, struct error *error), void *context)
{
    struct error error;
    if (arena_guard(model->arena, body, context, &error))
        return;
    error_prefix(&error, "running the model");
    if (model->objection.kind == ERROR_NONE)
        model->objection = error;
    model->gpu.job = JOB_STUCK;
}

void model_run_start(struct model *model, const struct model_launcher *launcher)
{
    arena_destroy(model->run_arena);
    model->run_arena = NULL;
    model->run = NULL;
    model->fault = (struct model_fault){ 0 };
    model->deferred.kind = ERROR_NONE;
    model->gpu.job = JOB_RUNNING;
    guarded(model, set_up, &(struct start){ .model = model, .launcher = launcher });
}

void model_run_advance(struct model *model)
{
    if (model->gpu.job == JOB_RUNNING)
        guarded(model, run_slice, model->run);
    else if (model->gpu.job == JOB_STUCK)
        model->now_us += IDLE_POLL_US;
}
