/* The QPUs: where a new thread goes, and which thread runs next (docs/hardware/qpu-rules.md, "Cost model").
 *
 * Each QPU has its own clock. They take turns, each running up to a common horizon, so a thread that waits for one on
 * another QPU does see it progress. On one QPU, threads change only at a switch. */
#include "model/observe/observer.h"

enum {
    HORIZON_SLOTS = 256, /* long turns are quick */

    /* Other people's programs may count on QPUs that keep in step: on a board, no thread gets half a lookup ahead of
     * another that left a barrier with it. */
    CLOSE_HORIZON_SLOTS = 16,
};

void model_core_reset(struct model_run *run)
{
    struct model *model = run->model;
    for (uint32_t number = 0; number < QPU_SMALL_IMMEDIATES; number++)
        model_value_splat(&run->core.immediates[number], qpu_small_immediate_bits(number));
    for (uint32_t i = 0; i < model->stepping->qpus; i++)
        run->core.qpus[i] =
            (struct model_qpu){ .threads = &model->threads[THREAD_SLOTS * i], .leftover_config = UINT32_MAX };
    for (uint32_t i = 0; i < THREAD_SLOTS * model->stepping->qpus; i++)
        model->threads[i].state = THREAD_FREE;
}

/* The slots that a thread of the program takes if it lies in `slot`. */
static uint32_t slots_of(const struct model_program *program, uint32_t slot)
{
    return (program->key.threads == THREAD_SLOTS ? 1u : 3u) << slot;
}

/* The first free place on the least busy QPU that has one, as an index of `model.threads`. */
static bool find_place(const struct model_run *run, const struct model_program *program, uint32_t *index)
{
    uint32_t least_taken = THREAD_SLOTS;
    for (uint32_t i = 0; i < run->model->stepping->qpus; i++) {
        const uint32_t taken = run->core.qpus[i].slots_taken, count = count_bits(taken);
        for (uint32_t slot = 0; slot < THREAD_SLOTS && count < least_taken;
             slot += THREAD_SLOTS / program->key.threads) {
            if (!(taken & slots_of(program, slot))) {
                least_taken = count;
                *index = THREAD_SLOTS * i + slot;
            }
        }
    }
    return least_taken < THREAD_SLOTS;
}

bool model_core_has_room(const struct model_run *run, const struct model_program *program)
{
    uint32_t index;
    return find_place(run, program, &index);
}

struct model_thread *model_core_start_thread(struct model_run *run, struct model_program *program,
                                             uint32_t uniform_address, uint64_t now)
{
    uint32_t index = 0;
    if (!find_place(run, program, &index))
        return NULL;
    struct model_qpu *qpu = &run->core.qpus[index / THREAD_SLOTS];
    qpu->slots_taken |= slots_of(program, index % THREAD_SLOTS);
    run->core.resident++;

    const uint32_t never_written = origin_of(CAUSE_FLAG_NEVER_WRITTEN, 0, 0);
    struct model_thread *thread = &run->model->threads[index];
    if (!((run->model->threads_used >> index) & 1)) {
        run->model->threads_used |= UINT64_C(1) << index;
        for (uint32_t number = 0; number < QPU_SMALL_IMMEDIATES; number++)
            model_value_copy(&thread->registers[FIRST_IMMEDIATE + number], &run->core.immediates[number]);
    }
    memset(thread, 0, offsetof(struct model_thread, registers));
    thread->state = THREAD_READY;
    thread->ready_at = now;
    thread->qpu = qpu;
    thread->program = program;
    thread->index = index;
    thread->batch = run->core.started++;
    thread->last_section = program->key.single_segment;
    thread->a = thread->b = (struct model_flag){ .undefined = ALL_LANES, .origin = never_written };
    thread->uniforms.address = thread->first_uniform = uniform_address;
    thread->tmu.share = TMU_QUEUE_SHARES / program->key.threads;
    thread->tmu.config = run->other_guesses ? qpu->leftover_config : UINT32_MAX;
    model_value_blank(&thread->link, never_written);
    for (uint32_t number = 0; number < QPU_REGISTER_COUNT; number++)
        model_value_blank(&thread->registers[number], origin_of(CAUSE_NEVER_WRITTEN, number, 0));
    return thread;
}

static void retire(struct model_run *run, struct model_thread *thread)
{
    struct model_qpu *qpu = thread->qpu;
    thread->state = THREAD_FREE;
    MODEL_NOTIFY(run, thread_ended, thread);
    if (run->launcher->thread_ended)
        run->launcher->thread_ended(run, thread);
    qpu->leftover_config = thread->tmu.config;
    qpu->slots_taken &= ~slots_of(thread->program, thread->index % THREAD_SLOTS);
    run->core.resident--;
    if (model_run_goes_on(run))
        run->has_more = run->launcher->feed(run, qpu->clock);
}

/* The first in turn among the threads that can go on soonest; NULL if none can before the horizon. */
static struct model_thread *next_thread(const struct model_run *run, struct model_qpu *qpu)
{
    struct model_thread *best = NULL;
    uint64_t soonest = run->core.horizon;
    for (uint32_t i = 0; i < THREAD_SLOTS && soonest > qpu->clock; i++) {
        struct model_thread *thread = &qpu->threads[(qpu->next_slot + i) % THREAD_SLOTS];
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

static void run_qpu(struct model_run *run, struct model_qpu *qpu)
{
    while (qpu->slots_taken && model_run_goes_on(run)) {
        struct model_thread *thread = qpu->running ? qpu->running : next_thread(run, qpu);
        if (!thread)
            return;
        const enum model_thread_outcome outcome = model_thread_run(run, thread);
        qpu->running = outcome == THREAD_PAUSED ? thread : NULL;
        if (outcome == THREAD_PAUSED)
            return;
        if (outcome == THREAD_ENDED)
            retire(run, thread);
        else if (run->launcher->thread_switched)
            run->launcher->thread_switched(run, thread);
    }
}

void model_core_take_turns(struct model_run *run)
{
    run->core.horizon += run->model->strictness == MODEL_OWN_CODE ? HORIZON_SLOTS : CLOSE_HORIZON_SLOTS;
    for (uint32_t i = 0; i < run->model->stepping->qpus; i++)
        run_qpu(run, &run->core.qpus[i]);
}
