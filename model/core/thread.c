/* Issues a thread's instructions up to its next switch (docs/hardware/qpu-semantics.md, sections 1 and 9).
 *
 * Branches and switches take effect late, so the thread remembers what is on its way. A thrsw at index 7 sets bit 2 of
 * `switches`, which is bit 0 at index 9: the section ends after that instruction, and the thread will go on at 10. */
#include "model/memory/tmu.h"
#include "model/observe/observer.h"

#define SIGNALS_OF_STAGES (QPU_SIGNAL_LDVARY | QPU_SIGNAL_LDTLB | QPU_SIGNAL_LDTLBU)

/* An emulator pays dearly for each call and return, so the common paths are one function. */
#define HOT __attribute__((always_inline)) static inline
#define RARE __attribute__((noinline)) static

static inline struct model_value *place(struct model_thread *thread, uint32_t offset)
{
    return (struct model_value *)((char *)thread->registers + offset);
}

RARE void load_signals(struct model_run *run, struct model_thread *thread, uint32_t signals)
{
    struct model_value *from_unit = &thread->registers[HELD_FROM_UNIT], *uniform = &thread->registers[HELD_UNIFORM];
    if (signals & QPU_SIGNAL_LDTMU)
        model_tmu_pop(run, thread, from_unit);
    else if (signals & SIGNALS_OF_STAGES)
        thread->program->key.stage->load(run, thread, signals, from_unit);
    if (signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFRF))
        model_value_splat(uniform, model_stream_take_uniform(run, thread));
    else if (signals & (QPU_SIGNAL_LDUNIFA | QPU_SIGNAL_LDUNIFARF))
        model_stream_take_unifa(run, thread, uniform);
    if (signals & QPU_SIGNAL_WRTMUC)
        model_tmu_take_texture_word(run, thread);
}

RARE void write_signals(struct model_run *run, struct model_thread *thread, const struct qpu_instruction *instruction)
{
    const uint32_t signals = instruction->signals;
    const struct model_value *uniform = &thread->registers[HELD_UNIFORM];
    thread->tmu.pop_comes_late = false;
    if (signals & QPU_SIGNALS_WITH_DESTINATION)
        model_write_destination(run, thread, instruction->signal_destination, QPU_ALWAYS,
                                signals & (QPU_SIGNAL_LDTMU | SIGNALS_OF_STAGES) ? &thread->registers[HELD_FROM_UNIT]
                                                                                 : uniform);
    if (signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFA)) {
        const uint32_t target = qpu_implicit_writes[qpu_version_index(run->version)].uniform;
        model_value_copy(&thread->registers[target], uniform);
        thread->rf0_fragile =
            target == QPU_REGISTER_RF0 && signals & QPU_SIGNAL_LDTMU && !instruction->signal_destination.magic;
    }
}

RARE void evaluate_with_care(struct model_run *run, struct model_thread *thread, const struct model_step *step,
                             enum qpu_unit unit)
{
    const struct model_half *half = &step->halves[unit];
    struct model_value apart,
        *result = half->result == half->first || half->result == half->second ? &apart : place(thread, half->result);
    const struct qpu_alu *alu = &step->instruction.alus[unit];
    if (half->compute && !half->needs_clear_top)
        model_lane_op_apply(&model_lane_ops[alu->op], model_thread_read(run, thread, step->sources[unit][0]),
                            model_thread_read(run, thread, step->sources[unit][1]), result);
    else
        model_alu_evaluate(run, thread, step, unit, result, &thread->held_flag);
    if (result == &apart)
        model_value_copy(place(thread, half->result), result);
}

HOT void evaluate(struct model_run *run, struct model_thread *thread, const struct model_step *step, enum qpu_unit unit)
{
    const struct model_half *half = &step->halves[unit];
    if (half->result == NO_PLACE)
        return;
    const struct model_value *a = place(thread, half->first), *b = place(thread, half->second);
    if (half->compute && (a->state | b->state) == VALUE_DEFINED &&
        (unit == QPU_ADD_ALU || !half->needs_clear_top || thread->top_state == TOP_ZERO)) {
        struct model_value *result = place(thread, half->result);
        result->state = VALUE_DEFINED;
        half->compute(result->bits, a->bits, b->bits);
    } else {
        evaluate_with_care(run, thread, step, unit);
    }
}

/* A word of a read-only region, from the place that this instruction has used before, can break no rule. */
HOT uint32_t take_uniform(struct model_run *run, struct model_thread *thread, const struct model_step *step)
{
    struct model_stream *stream = &thread->uniforms;
    const uint32_t address = stream->address, offset = address - stream->quick_start;
    if (offset >= stream->quick_bytes || offset % 4 != 0 || step->uniform_place != address - thread->first_uniform + 1)
        return model_stream_take_uniform(run, thread);
    uint32_t word;
    memcpy(&word, stream->page->bytes + offset, sizeof word);
    stream->address = address + 4;
    return word;
}

HOT void write_held(struct model_run *run, struct model_thread *thread, const struct model_step *step,
                    enum qpu_unit unit)
{
    const struct qpu_alu *alu = &step->instruction.alus[unit];
    const struct model_value *held = &thread->registers[FIRST_HELD + unit];
    if (!step->halves[unit].launches) {
        model_write_destination(run, thread, alu->destination, alu->condition, held);
        return;
    }
    const struct model_flag lanes = model_flags_condition(thread, alu->condition);
    if (alu->destination.index == QPU_MAGIC_TMUAU)
        thread->tmu.config = take_uniform(run, thread, step);
    if (!model_buffer_move_words(run, thread, held, &lanes, alu->condition != QPU_ALWAYS))
        model_buffer_launch(run, thread, held, &lanes, alu->condition != QPU_ALWAYS);
}

HOT void issue(struct model_run *run, struct model_thread *thread, const struct model_step *step)
{
    evaluate(run, thread, step, QPU_ADD_ALU);
    evaluate(run, thread, step, QPU_MUL_ALU);
    const uint32_t chores = step->chores;
    if (!chores)
        return;
    if (chores & CHORE_PLAIN_POP)
        model_tmu_pop(run, thread, place(thread, step->pop_place));
    if (chores & CHORE_PLAIN_UNIFORM) {
        model_value_splat(place(thread, step->uniform_target), take_uniform(run, thread, step));
        if (step->uniform_target == QPU_REGISTER_RF0)
            thread->rf0_fragile = run->version == QPU_V71 && chores & CHORE_PLAIN_POP;
    }
    if (chores & CHORE_SIGNALS)
        load_signals(run, thread, step->instruction.signals);
    if (chores & CHORE_BRANCH)
        model_branch_issue(run, thread, &step->instruction.branch);

    if (chores & CHORE_WRITE_ADD)
        write_held(run, thread, step, QPU_ADD_ALU);
    if (chores & CHORE_WRITE_MUL)
        write_held(run, thread, step, QPU_MUL_ALU);
    if (chores & CHORE_PLAIN_POP)
        thread->tmu.pop_comes_late = false;
    if (chores & CHORE_SIGNALS)
        write_signals(run, thread, &step->instruction);
    if (chores & CHORE_FLAGS)
        model_flags_write(run, thread,
                          step->instruction.alus[QPU_ADD_ALU].flags | step->instruction.alus[QPU_MUL_ALU].flags,
                          thread->held_flag);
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

HOT void lose_accumulators(struct model_thread *thread)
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
    if (run->version == QPU_V42 && run->model->strictness != MODEL_OWN_CODE)
        thread->kept_accumulators = (1u << QPU_ACCUMULATORS) - 1;
    else if (run->version == QPU_V42)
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
    tmu->unswitched_textures = 0;
    return THREAD_SWITCHED;
}

/* The rules that look at earlier instructions. */
static void look_back(struct model_run *run, struct model_thread *thread, const struct model_step *step)
{
    if (step->traits & TRAIT_THRSW)
        thread->history |= note_thrsw(thread);
    if (thread->history & step->forbidden & ~(uint32_t)(TRAIT_LATE_RESULT << 8))
        model_distances_object(run, thread, step);
    if (thread->history & TRAIT_LATE_RESULT << 8 && thread->previous->rf_late & step->rf_read)
        thread->qpu->clock++; /* R14 */
    if (thread->kept_accumulators)
        watch_kept_accumulators(run, thread, step);
    if (step->traits & TRAITS_ON_IMPLICIT)
        watch_implicit_register(run, thread, step->traits);
    if (step->traits & TRAIT_FOR_STAGE)
        thread->program->key.stage->issue(run, thread, step);
}

/* Does what earlier instructions have left for the end of this one, and moves the pc on. */
static inline enum model_thread_outcome do_what_is_due(struct model_run *run, struct model_thread *thread,
                                                       const struct model_step *step)
{
    if (thread->follow_ups & 1)
        thread->program->key.stage->follow_up(run, thread, step);
    thread->follow_ups >>= 1;
    MODEL_NOTIFY(run, instruction_done, thread, step);

    const enum model_thread_outcome outcome = thread->switches & 1 ? end_section(run, thread, step) : THREAD_PAUSED;
    thread->switches >>= 1;
    if (thread->branch_in && --thread->branch_in == 0) {
        thread->jumped_from = thread->pc;
        thread->pc = thread->landed_at = thread->branch_target;
    } else {
        thread->pc++;
    }
    return outcome;
}

static inline struct model_step *fetch(struct model_run *run, const struct model_thread *thread)
{
    struct model_step *step = thread->program->steps[thread->pc];
    return step ? step : model_program_decode(run, thread);
}

enum model_thread_outcome model_thread_run(struct model_run *run, struct model_thread *thread)
{
    struct model_qpu *qpu = thread->qpu;
    uint32_t observed = 0;
    for (const struct model_observer *observer = run->model->observers; observer; observer = observer->next)
        observed |= observer->instruction_done != NULL;
    enum model_thread_outcome outcome = THREAD_PAUSED;
    uint32_t executed = 0;
    if (thread->kept_accumulators && qpu->latest != thread)
        lose_accumulators(thread);
    qpu->latest = thread;
    struct model_step *step = NULL;
    while (qpu->clock < run->core.horizon && (step || (step = fetch(run, thread)))) {
        const uint32_t traits = step->traits, history = thread->history << 8 | (traits & TRAITS_REMEMBERED);
        executed++;
        step->issued++;
        qpu->clock++;
        thread->history = history;
        if ((traits & (TRAIT_THRSW | TRAIT_FILLS_IMPLICIT | TRAIT_FOR_STAGE)) | (history & step->forbidden) |
            thread->kept_accumulators | thread->unused_fill)
            look_back(run, thread, step);
        issue(run, thread, step);
        thread->previous = step;

        if (thread->switches | thread->branch_in | thread->follow_ups | observed) {
            if ((outcome = do_what_is_due(run, thread, step)) != THREAD_PAUSED)
                break;
            step = thread->program->steps[thread->pc];
        } else {
            thread->pc++;
            step = step->next ? step->next : (step->next = thread->program->steps[thread->pc]);
        }
    }
    run->model->counts.executed += executed;
    return outcome;
}
