/* Issues a thread's instructions up to its next switch (docs/hardware/qpu-semantics.md, sections 1 and 9).
 *
 * Branches and switches take effect late, so the thread remembers what is on its way. A thrsw at index 7 sets bit 2 of
 * `switches`, which is bit 0 at index 9: the section ends after that instruction, and the thread will go on at 10. */
#include "model/memory/tmu.h"
#include "model/observe/observer.h"

#define SIGNALS_THAT_LOAD (QPU_SIGNALS_WITH_DESTINATION | QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFA)
#define SIGNALS_OF_STAGES (QPU_SIGNAL_LDVARY | QPU_SIGNAL_LDTLB | QPU_SIGNAL_LDTLBU)

struct loaded {
    struct model_value popped, uniform;
};

static void load_signals(struct model_run *run, struct model_thread *thread, uint32_t signals, struct loaded *loaded)
{
    if (signals & QPU_SIGNAL_LDTMU)
        model_tmu_pop(run, thread, &loaded->popped);
    else if (signals & SIGNALS_OF_STAGES)
        thread->program->key.stage->load(run, thread, signals, &loaded->popped);
    if (signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFRF))
        model_value_splat(&loaded->uniform, model_stream_take_uniform(run, thread));
    else if (signals & (QPU_SIGNAL_LDUNIFA | QPU_SIGNAL_LDUNIFARF))
        model_stream_take_unifa(run, thread, &loaded->uniform);
}

static void write_signals(struct model_run *run, struct model_thread *thread, const struct qpu_instruction *instruction,
                          const struct loaded *loaded)
{
    const uint32_t signals = instruction->signals;
    thread->tmu.pop_comes_late = false;
    if (signals & QPU_SIGNALS_WITH_DESTINATION)
        model_write_destination(run, thread, instruction->signal_destination, QPU_ALWAYS,
                                signals & (QPU_SIGNAL_LDTMU | SIGNALS_OF_STAGES) ? &loaded->popped : &loaded->uniform);
    if (signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFA)) {
        const uint32_t target = qpu_implicit_writes[qpu_version_index(run->version)].uniform;
        model_value_copy(&thread->registers[target], &loaded->uniform);
        thread->rf0_fragile =
            target == QPU_REGISTER_RF0 && signals & QPU_SIGNAL_LDTMU && !instruction->signal_destination.magic;
    }
}

static inline void evaluate(struct model_run *run, struct model_thread *thread, const struct model_step *step,
                            enum qpu_unit unit, struct model_value *result, struct model_flag *flag)
{
    if (step->plain_ops[unit])
        model_lane_op_apply(step->plain_ops[unit], model_thread_read(run, thread, step->sources[unit][0]),
                            model_thread_read(run, thread, step->sources[unit][1]), result);
    else
        model_alu_evaluate(run, thread, step, unit, result, flag);
}

static inline void write_result(struct model_run *run, struct model_thread *thread, const struct model_step *step,
                                enum qpu_unit unit, const struct model_value *result)
{
    const struct qpu_alu *alu = &step->instruction.alus[unit];
    if (step->plain_targets[unit] != QPU_NO_REGISTER)
        model_value_copy(&thread->registers[step->plain_targets[unit]], result);
    else
        model_write_destination(run, thread, alu->destination, alu->condition, result);
}

/* All reads come before all writes. */
static inline void issue_alus(struct model_run *run, struct model_thread *thread, const struct model_step *step)
{
    const struct qpu_alu *add = &step->instruction.alus[QPU_ADD_ALU], *mul = &step->instruction.alus[QPU_MUL_ALU];
    const uint32_t loads = step->instruction.signals & SIGNALS_THAT_LOAD;
    struct model_value sum, product;
    struct loaded loaded;
    struct model_flag flag;
    if (add->op != QPU_OP_NOP)
        evaluate(run, thread, step, QPU_ADD_ALU, &sum, &flag);
    if (mul->op != QPU_OP_NOP)
        evaluate(run, thread, step, QPU_MUL_ALU, &product, &flag);
    if (loads)
        load_signals(run, thread, loads, &loaded);
    if (step->instruction.signals & QPU_SIGNAL_WRTMUC)
        model_tmu_take_texture_word(run, thread);

    if (add->op != QPU_OP_NOP)
        write_result(run, thread, step, QPU_ADD_ALU, &sum);
    if (mul->op != QPU_OP_NOP)
        write_result(run, thread, step, QPU_MUL_ALU, &product);
    if (loads)
        write_signals(run, thread, &step->instruction, &loaded);
    if (add->flags | mul->flags)
        model_flags_write(run, thread, add->flags | mul->flags, flag);
}

/* Gives the traits that only a run can know. */
static uint32_t note_thrsw(struct model_thread *thread)
{
    if (thread->history >> 8 & TRAIT_SWITCH) { /* directly after another, it marks that one as the last */
        thread->entering_last_section = true;
        return 0;
    }
    thread->switches |= 1u << QPU_SWITCH_DELAY_SLOTS;
    thread->ending = thread->last_section;
    return thread->ending ? TRAIT_SWITCH | TRAIT_END : TRAIT_SWITCH;
}

static void lose_accumulators(struct model_thread *thread)
{
    for (uint32_t number = QPU_REGISTER_R0; number < QPU_REGISTER_COUNT; number++)
        model_value_blank(&thread->registers[number], origin_of(CAUSE_ACCUMULATOR_LOST, number, thread->switched_at));
    thread->kept_accumulators = 0;
}

/* The accumulators belong to the QPU, so they do outlive a switch as long as no other thread runs. */
static void watch_kept_accumulators(const struct model_run *run, struct model_thread *thread,
                                    const struct model_step *step)
{
    const uint32_t lucky = thread->kept_accumulators & step->accumulators_read;
    if (lucky)
        model_thread_object(run, thread, RULE_FORGIVEN, "R27",
                            "r%u outlives the switch after [%u] only because no other thread ran", lowest_bit(lucky),
                            thread->switched_at);
    thread->kept_accumulators &= ~(uint32_t)step->accumulators_written;
}

/* The model cannot know which values are live. But one that is overwritten before any use was probably meant to be. */
static void watch_implicit_register(const struct model_run *run, struct model_thread *thread, uint32_t traits)
{
    if (thread->unused_fill &&
        (traits & (TRAIT_OVERWRITES_IMPLICIT | TRAIT_USES_IMPLICIT)) == TRAIT_OVERWRITES_IMPLICIT)
        model_thread_object(run, thread, RULE_SUSPECTED, "R11", "an implicit write destroys the unused result of [%u]",
                            thread->unused_fill - 1);
    thread->unused_fill = traits & TRAIT_FILLS_IMPLICIT ? thread->pc + 1 : 0;
}

static void check_section(const struct model_run *run, const struct model_thread *thread)
{
    if (thread->top_state == TOP_PENDING)
        model_thread_object(run, thread, RULE_OPEN, "R16", "a switch falls between a multop and its umul24, after");
    if (model_tmu_register_writes(thread) || thread->tmu.texture_word_count)
        model_thread_object(run, thread, RULE_OPEN, "R30", "a switch falls between tmud and its launch, after");
    if (!thread->ending && !thread->entering_last_section && !thread->section_has_waited)
        model_thread_object(run, thread, RULE_FORGIVEN, "R29", "a switch has no lookup or barrier to wait for, after");
}

static void check_end(const struct model_run *run, const struct model_thread *thread)
{
    if (thread->barrier_pending)
        model_thread_object(run, thread, RULE_FIRM, "R45", "the thread ends where it should wait at a barrier");
    if (thread->tmu.result_count)
        model_thread_object(run, thread, RULE_FIRM, "R38", "the thread ends with %u result words not popped",
                            thread->tmu.result_count);
    if (thread->tmu.config != UINT32_MAX)
        model_thread_object(run, thread, RULE_FORGIVEN, "R38", "the thread ends with 0x%08x in the TMU config register",
                            thread->tmu.config);
    if (thread->tmu.store_unwaited)
        model_thread_object(run, thread, RULE_FORGIVEN, "R38", "the thread ends with no tmuwt since its last store");
}

static void lose_state(const struct model_run *run, struct model_thread *thread, const struct qpu_instruction *last)
{
    thread->switched_at = thread->pc;
    if (run->version == QPU_V42 && model_tolerates(run->model, RULE_FORGIVEN))
        thread->kept_accumulators = (1u << QPU_ACCUMULATORS) - 1;
    else
        lose_accumulators(thread);
    if (thread->rf0_fragile && last->signals & QPU_SIGNALS_WITH_DESTINATION && !last->signal_destination.magic)
        model_value_blank(&thread->registers[QPU_REGISTER_RF0],
                          origin_of(CAUSE_RF0_LOST, QPU_REGISTER_RF0, thread->pc));
    if (thread->link.state != VALUE_BLANK) {
        if (run->other_guesses)
            model_value_splat(&thread->link, 0);
        model_value_spoil(&thread->link, ALL_LANES, UINT32_MAX, origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc));
    }
    if (thread->top_state == TOP_PENDING && !run->other_guesses)
        thread->top_state = TOP_ZERO;
}

/* The thread goes on when its first outstanding lookup is done. */
static enum model_thread_outcome end_section(const struct model_run *run, struct model_thread *thread,
                                             const struct model_step *last)
{
    struct model_tmu *tmu = &thread->tmu;
    check_section(run, thread);
    if (thread->ending) {
        check_end(run, thread);
        return THREAD_ENDED;
    }
    lose_state(run, thread, &last->instruction);
    thread->ready_at = tmu->result_count ? tmu->done_at[tmu->first_result] : tmu->stores_done_at;
    thread->last_section = thread->entering_last_section;
    thread->section_has_waited = thread->rf0_fragile = tmu->popped_since_switch = false;
    return THREAD_SWITCHED;
}

enum model_thread_outcome model_thread_run(struct model_run *run, struct model_thread *thread)
{
    struct model_qpu *qpu = thread->qpu;
    const struct model_program *program = thread->program;
    enum model_thread_outcome outcome = THREAD_PAUSED;
    uint32_t executed = 0;
    if (thread->kept_accumulators && qpu->latest != thread)
        lose_accumulators(thread);
    qpu->latest = thread;
    while (outcome == THREAD_PAUSED && qpu->clock < run->core.horizon && model_run_goes_on(run)) {
        const struct model_step *step = program->steps[thread->pc];
        if (!step && !(step = model_program_decode(run, thread)))
            break;
        executed++;
        program->issued[thread->pc]++;
        thread->earlier_pcs[++thread->age % 4] = thread->pc;
        thread->history = thread->history << 8 | (step->traits & TRAITS_REMEMBERED);
        if (step->traits & TRAIT_THRSW)
            thread->history |= note_thrsw(thread);
        if (thread->history & step->forbidden)
            model_distances_object(run, thread, step);
        if (thread->kept_accumulators)
            watch_kept_accumulators(run, thread, step);
        if (step->traits & TRAITS_ON_IMPLICIT)
            watch_implicit_register(run, thread, step->traits);
        qpu->clock += thread->previous && thread->previous->rf_late & step->rf_read ? 2 : 1; /* R14 */

        if (step->traits & TRAIT_FOR_STAGE)
            program->key.stage->issue(run, thread, step);
        if (step->instruction.is_branch)
            model_branch_issue(run, thread, &step->instruction.branch);
        else
            issue_alus(run, thread, step);
        if (thread->follow_ups & 1)
            program->key.stage->follow_up(run, thread, step);
        thread->follow_ups >>= 1;
        MODEL_NOTIFY(run, instruction_done, thread, step);

        if (thread->switches & 1)
            outcome = end_section(run, thread, step);
        thread->switches >>= 1;
        thread->previous = step;
        thread->pc = thread->branch_in && --thread->branch_in == 0 ? thread->branch_target : thread->pc + 1;
    }
    run->model->counts.executed += executed;
    return outcome;
}
