/* Launches a compute job: deals its batches to the core, a supergroup at a time, and keeps the barriers.
 *
 * With 4 workgroups of 24 invocations, packed by 2, each supergroup has 48 invocations in 3 batches. A thread that
 * switches after writing syncb waits until the other two of its supergroup have done the same. */
#include "model/compute/dispatch.h"

#define BARRIER_ID_MARK 0xba000000u

static uint32_t thread_room(const struct model_run *run, const struct model_dispatch *dispatch)
{
    return run->model->stepping->qpus * dispatch->code.threads;
}

/* The next supergroup, unless it would need a slot of shared memory that an older one still holds. */
static struct model_supergroup *open_supergroup(const struct model_run *run, struct model_dispatch *dispatch)
{
    const uint64_t batches_left = dispatch->batches - dispatch->batches_started;
    const uint32_t batches =
        batches_left < dispatch->supergroup_batches ? (uint32_t)batches_left : dispatch->supergroup_batches;
    const uint64_t first = dispatch->batches_started / dispatch->pack_batches * dispatch->packing;
    const uint64_t end = ((dispatch->batches_started + batches - 1) / dispatch->pack_batches + 1) * dispatch->packing;
    struct model_supergroup *unused = NULL;
    for (uint32_t i = 0; i <= thread_room(run, dispatch); i++) {
        struct model_supergroup *other = &dispatch->supergroups[i];
        if (other->ended == other->batches)
            unused = other;
        else if (end - other->first_workgroup > 1u << dispatch->slot_bits)
            return NULL;
    }
    *unused = (struct model_supergroup){ .number = dispatch->supergroups_started++,
                                         .first_workgroup = first,
                                         .batches = batches };
    return unused;
}

static bool feed(struct model_run *run, uint64_t now)
{
    struct model_dispatch *dispatch = run->job;
    while (dispatch->batches_started < dispatch->batches && run->core.resident < thread_room(run, dispatch)) {
        if (!dispatch->starting && !(dispatch->starting = open_supergroup(run, dispatch)))
            break;
        struct model_supergroup *supergroup = dispatch->starting;
        struct model_thread *thread = model_core_start_thread(run, dispatch->program, dispatch->uniform_address, now);
        thread->context = supergroup;
        thread->barrier_id = BARRIER_ID_MARK | (supergroup->number & 0xffffff);
        model_dispatch_write_payload(run, dispatch, thread);
        dispatch->batches_started++;
        if (++supergroup->started == supergroup->batches)
            dispatch->starting = NULL;
    }
    return dispatch->batches_started < dispatch->batches;
}

/* Lets the waiting batches go on if no other can still arrive. By the other guess, one that has ended is awaited. */
static void try_barrier(struct model_run *run, struct model_supergroup *supergroup)
{
    if (!supergroup->waiting ||
        supergroup->waiting + (run->other_guesses ? 0 : supergroup->ended) < supergroup->batches)
        return;
    for (uint32_t i = 0; i < THREAD_SLOTS * run->model->stepping->qpus; i++) {
        struct model_thread *thread = &run->model->threads[i];
        if (thread->state == THREAD_WAITING && thread->context == supergroup) {
            thread->state = THREAD_READY;
            if (thread->ready_at < supergroup->last_arrival)
                thread->ready_at = supergroup->last_arrival;
        }
    }
    supergroup->waiting = 0;
}

static void blame_barrier(const struct model_run *run, const struct model_supergroup *supergroup)
{
    struct model *model = run->model;
    const struct model_thread *waiting = model->threads;
    while (waiting->state != THREAD_WAITING || waiting->context != supergroup)
        waiting++;
    if (!model->fault_is_fresh)
        return;
    model->fault = model_fault_of_thread(run, waiting, FAULT_BARRIER, ALL_LANES);
    model->fault.instruction = waiting->barrier_at;
    model->fault.other = model_dispatch_invocation(run->job, supergroup->first_ended, 0);
}

/* The thread has reached a barrier, or its end. */
static void arrive(struct model_run *run, struct model_thread *thread)
{
    struct model_supergroup *supergroup = thread->context;
    const uint32_t room = thread_room(run, run->job);
    if (supergroup->last_arrival < thread->qpu->clock)
        supergroup->last_arrival = thread->qpu->clock;

    thread->pc--; /* for the messages: the last that it issued */
    if (thread->state == THREAD_WAITING && supergroup->batches > room)
        model_thread_object(run, thread, RULE_FIRM, "R46", "a barrier waits for %u batches, and the QPUs hold %u",
                            supergroup->batches, room);
    if (supergroup->waiting && supergroup->ended &&
        !model_thread_object(run, thread, RULE_OPEN, "R46",
                             "one batch of a supergroup ends, and another waits at a barrier"))
        blame_barrier(run, supergroup);
    thread->pc++;
    try_barrier(run, supergroup);
}

static void thread_switched(struct model_run *run, struct model_thread *thread)
{
    if (!thread->barrier_pending)
        return;
    struct model_supergroup *supergroup = thread->context;
    thread->barrier_pending = false;
    thread->state = THREAD_WAITING;
    supergroup->waiting++;
    arrive(run, thread);
}

static void thread_ended(struct model_run *run, struct model_thread *thread)
{
    struct model_supergroup *supergroup = thread->context;
    if (supergroup->ended++ == 0)
        supergroup->first_ended = thread->batch;
    arrive(run, thread);
}

static void start(struct model_run *run)
{
    struct model_dispatch *dispatch = run->job = ARENA_NEW(run->arena, struct model_dispatch);
    if (!model_dispatch_read(run, dispatch) || !(dispatch->program = model_program_open(run, dispatch->code)))
        return;
    /* A program that takes no uniform is known to run without a stream. Ours always have one. */
    if (model_tolerates(run->model, RULE_FORGIVEN) ||
        model_memory_is_mapped(run, NULL, dispatch->uniform_address, "the uniform stream"))
        feed(run, 0);
}

static void locate(const struct model_run *run, const struct model_thread *thread, uint32_t lane,
                   struct model_invocation *invocation)
{
    *invocation = model_dispatch_invocation(run->job, thread->batch, lane);
}

static void finish(struct model_run *run)
{
    struct model *model = run->model;
    model->gpu.completed++;
    model->gpu.interrupts[GPU_CORE] |= model->chip->job_done;
}

const struct model_launcher model_compute_launcher = {
    .name = "compute",
    .start = start,
    .feed = feed,
    .thread_switched = thread_switched,
    .thread_ended = thread_ended,
    .locate = locate,
    .finish = finish,
};
