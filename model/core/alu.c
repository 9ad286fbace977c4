/* One ALU's half of an instruction, up to its result. */
#include "model/memory/tmu.h"

enum {
    LIVE_MSF = 0xf
};

static uint32_t unknown_here(const struct model_thread *thread)
{
    return origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc);
}

static inline const struct model_value *read_input(struct model_run *run, struct model_thread *thread, uint32_t source,
                                                   enum qpu_unpack unpack, struct model_value *unpacked)
{
    const struct model_value *value = model_thread_read(run, thread, source);
    if (unpack == QPU_UNPACK_NONE)
        return value;
    model_lane_op_apply(&model_lane_unpacks[unpack], value, &run->core.immediates[0], unpacked);
    return unpacked;
}

static void count_guesses(struct model_run *run, const struct model_thread *thread, const struct model_lane_op *op,
                          const struct model_value *a, const struct model_value *b, const struct model_value *result)
{
    uint32_t guessed[QPU_LANES];
    op->guessed(guessed, a->bits, b->bits);
    if (model_lanes_with(guessed, 1) & thread->live & ~model_value_undefined_lanes(result, UINT32_MAX))
        run->model->counts.guesses++;
}

inline void model_alu_compute(struct model_run *run, const struct model_thread *thread, enum qpu_op op,
                              const struct model_value *a, const struct model_value *b, struct model_value *result)
{
    model_lane_op_apply(&model_lane_ops[op], a, b, result);
    if (model_lane_ops[op].guessed)
        count_guesses(run, thread, &model_lane_ops[op], a, b, result);
    if (run->other_guesses)
        model_guess_otherwise(op, a, b, result);
}

/* multop leaves the top byte of a product in rtop, and the next umul24 adds it (R16). */
static void use_top(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                    struct model_value *result)
{
    if (alu->op != QPU_OP_UMUL24) {
        if (thread->top_state == TOP_PENDING)
            model_thread_object(run, thread, RULE_OPEN, "R16", "%s comes between a multop and its umul24",
                                qpu_ops[alu->op].name);
        if (alu->op == QPU_OP_MULTOP) {
            model_value_copy(&thread->top, result);
            thread->top_state = TOP_PENDING;
        }
        return;
    }
    if (thread->top_state == TOP_ZERO)
        return;
    if (thread->top_state == TOP_UNKNOWN)
        model_thread_object(run, thread, RULE_OPEN, "R16", "a bare umul24 follows a conditional one that had a multop");
    if (thread->top_state == TOP_PENDING || run->other_guesses) {
        struct model_value product;
        model_value_copy(&product, result);
        model_lane_op_apply(&model_lane_ops[QPU_OP_ADD], &product, &thread->top, result);
    }
    thread->top_state = alu->condition == QPU_ALWAYS ? TOP_ZERO : TOP_UNKNOWN;
}

/* `bits` where the flag is set, and 0 elsewhere. */
static void flag_as_value(struct model_flag flag, uint32_t bits, struct model_value *result)
{
    EACH_LANE(lane)
        result->bits[lane] = flag.set & model_lane_bits[lane] ? bits : 0;
    result->state = VALUE_DEFINED;
    model_value_spoil(result, flag.undefined, bits, flag.origin);
}

static void push_flag(struct model_run *run, struct model_flag flag, const struct model_value *a,
                      struct model_value *result)
{
    struct model_value shifted, pushed;
    model_lane_op_apply(&model_lane_ops[QPU_OP_SHL], a, &run->core.immediates[2], &shifted);
    flag_as_value(flag, 3, &pushed);
    model_lane_op_apply(&model_lane_ops[QPU_OP_OR], &shifted, &pushed, result);
}

static void set_live_lanes(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                           const struct model_value *a)
{
    const uint32_t written = model_flags_condition(thread, alu->condition).set;
    if (model_thread_object(run, thread, RULE_OPEN, "R1", "setmsf is untried in compute"))
        thread->live &= ~written | model_lanes_with(a->bits, UINT32_MAX);
}

/* The ops that read the thread's state or other lanes. */
static void evaluate_with_state(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                                const struct model_value *a, const struct model_value *b, struct model_value *result)
{
    static const enum qpu_condition flag_values[] = { QPU_IF_A, QPU_IF_NOT_A, QPU_IF_B, QPU_IF_NOT_B };
    switch (alu->op) {
    case QPU_OP_VFLA:
    case QPU_OP_VFLNA:
    case QPU_OP_VFLB:
    case QPU_OP_VFLNB:
        flag_as_value(model_flags_condition(thread, flag_values[alu->op - QPU_OP_VFLA]), 0x00010001, result);
        break;
    case QPU_OP_FLAPUSH:
    case QPU_OP_FLBPUSH:
        push_flag(run, alu->op == QPU_OP_FLAPUSH ? thread->a : thread->b, a, result);
        break;
    case QPU_OP_TIDX:
        model_value_splat(result, thread->index);
        break;
    case QPU_OP_EIDX:
        EACH_LANE(lane)
            result->bits[lane] = lane;
        result->state = VALUE_DEFINED;
        break;
    case QPU_OP_LR:
        model_value_open(&thread->link);
        model_value_copy(result, &thread->link);
        break;
    case QPU_OP_MSF: /* all that is known of a live lane's value is that it is not 0 */
        flag_as_value((struct model_flag){ .set = thread->live }, LIVE_MSF, result);
        model_value_spoil(result, thread->live, LIVE_MSF - 1, unknown_here(thread));
        break;
    case QPU_OP_BARRIERID:
        model_value_splat(result, thread->barrier_id);
        break;
    case QPU_OP_SETMSF:
    case QPU_OP_TMUWT:
        if (alu->op == QPU_OP_TMUWT)
            model_tmu_wait(run, thread);
        else
            set_live_lanes(run, thread, alu, a);
        model_value_blank(result, unknown_here(thread));
        model_value_fill_blank(result);
        break;
    default:
        model_cross_lane_evaluate(run, thread, alu, a, b, result);
    }
}

static bool is_the_stages(const struct model_thread *thread, enum qpu_op op)
{
    return thread->program->key.stage &&
           (qpu_ops[op].properties & QPU_OP_FOR_GRAPHICS || op == QPU_OP_MSF || op == QPU_OP_SETMSF);
}

void model_alu_evaluate(struct model_run *run, struct model_thread *thread, const struct model_step *step,
                        enum qpu_unit unit, struct model_value *result, struct model_flag *flag)
{
    const struct qpu_alu *alu = &step->instruction.alus[unit];
    const struct model_lane_op *op = &model_lane_ops[alu->op];
    struct model_value unpacked[2];
    const struct model_value *a = read_input(run, thread, step->sources[unit][0], alu->inputs[0].unpack, &unpacked[0]);
    const struct model_value *b = read_input(run, thread, step->sources[unit][1], alu->inputs[1].unpack, &unpacked[1]);
    if (op->compute)
        model_alu_compute(run, thread, alu->op, a, b, result);
    else if (is_the_stages(thread, alu->op))
        thread->program->key.stage->evaluate(run, thread, alu, a, b, result);
    else
        evaluate_with_state(run, thread, alu, a, b, result);
    if (alu->op == QPU_OP_UMUL24 || alu->op == QPU_OP_SMUL24 || alu->op == QPU_OP_MULTOP)
        use_top(run, thread, alu, result);
    if (op->unknown_bits && !(alu->destination.magic && alu->destination.index == QPU_MAGIC_DISCARD))
        model_value_spoil(result, ALL_LANES, op->unknown_bits, unknown_here(thread));

    const bool rotates = unit == QPU_MUL_ALU && step->instruction.signals & QPU_SIGNAL_ROTATE;
    if (rotates)
        model_cross_lane_rotate(run, thread, step, result);
    if (alu->flags == QPU_FLAGS_NONE)
        return;
    *flag = model_flags_of_result(run, thread, alu, a, b, result);
    if (rotates) { /* they might be taken before the rotation or after it */
        flag->undefined = ALL_LANES;
        flag->origin = origin_of(CAUSE_UNKNOWN_FLAG, 0, thread->pc);
    }
}
