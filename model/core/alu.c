/* One ALU's half of an instruction, up to its result. */
#include "model/core/machine.h"

enum {
    LIVE_MSF = 0xf
};

static uint32_t unknown_here(const struct thread *thread)
{
    return origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc);
}

static inline const struct value *read_input(struct run *run, struct thread *thread, uint32_t source,
                                             enum qpu_unpack unpack, struct value *unpacked)
{
    const struct value *value = thread_read(run, thread, source);
    if (unpack == QPU_UNPACK_NONE)
        return value;
    lane_op_apply(&lane_unpacks[unpack], value, &run->immediates[0], unpacked);
    return unpacked;
}

static void count_guesses(struct run *run, const struct thread *thread, const struct lane_op *op, const struct value *a,
                          const struct value *b, const struct value *result)
{
    uint32_t guessed[QPU_LANES];
    op->guessed(guessed, a->bits, b->bits);
    if (lanes_with(guessed, 1) & thread->live & ~value_undefined_lanes(result, UINT32_MAX))
        run->model->counts.guesses++;
}

inline void alu_compute(struct run *run, const struct thread *thread, enum qpu_op op, const struct value *a,
                        const struct value *b, struct value *result)
{
    lane_op_apply(&lane_ops[op], a, b, result);
    if (lane_ops[op].guessed)
        count_guesses(run, thread, &lane_ops[op], a, b, result);
    if (run->other_guesses)
        guess_otherwise(op, a, b, result);
}

/* multop leaves the top byte of a product in rtop, and the next umul24 adds it (R16). */
static void use_top(struct run *run, struct thread *thread, const struct qpu_alu *alu, struct value *result)
{
    if (alu->op != QPU_OP_UMUL24) {
        if (thread->top_state == TOP_PENDING)
            thread_object(run, thread, RULE_OPEN, "R16", "%s comes between a multop and its umul24",
                          qpu_ops[alu->op].name);
        if (alu->op == QPU_OP_MULTOP) {
            value_copy(&thread->top, result);
            thread->top_state = TOP_PENDING;
        }
        return;
    }
    if (thread->top_state == TOP_ZERO)
        return;
    if (thread->top_state == TOP_UNKNOWN)
        thread_object(run, thread, RULE_OPEN, "R16", "a bare umul24 follows a conditional one that had a multop");
    if (thread->top_state == TOP_PENDING || run->other_guesses) {
        struct value product;
        value_copy(&product, result);
        lane_op_apply(&lane_ops[QPU_OP_ADD], &product, &thread->top, result);
    }
    thread->top_state = alu->condition == QPU_ALWAYS ? TOP_ZERO : TOP_UNKNOWN;
}

/* `bits` where the flag is set, and 0 elsewhere. */
static void flag_as_value(struct flag flag, uint32_t bits, struct value *result)
{
    EACH_LANE(lane)
        result->bits[lane] = flag.set & lane_bits[lane] ? bits : 0;
    result->state = VALUE_DEFINED;
    value_spoil(result, flag.undefined, bits, flag.origin);
}

static void push_flag(struct run *run, struct flag flag, const struct value *a, struct value *result)
{
    struct value shifted, pushed;
    lane_op_apply(&lane_ops[QPU_OP_SHL], a, &run->immediates[2], &shifted);
    flag_as_value(flag, 3, &pushed);
    lane_op_apply(&lane_ops[QPU_OP_OR], &shifted, &pushed, result);
}

static void set_live_lanes(struct run *run, struct thread *thread, const struct qpu_alu *alu, const struct value *a)
{
    const uint32_t written = flags_condition(thread, alu->condition).set;
    if (thread_object(run, thread, RULE_OPEN, "R1", "setmsf is untried in compute"))
        thread->live &= ~written | lanes_with(a->bits, UINT32_MAX);
}

/* The ops that read the thread's state or other lanes. */
static void evaluate_with_state(struct run *run, struct thread *thread, const struct qpu_alu *alu,
                                const struct value *a, const struct value *b, struct value *result)
{
    static const enum qpu_condition flag_values[] = { QPU_IF_A, QPU_IF_NOT_A, QPU_IF_B, QPU_IF_NOT_B };
    switch (alu->op) {
    case QPU_OP_VFLA:
    case QPU_OP_VFLNA:
    case QPU_OP_VFLB:
    case QPU_OP_VFLNB:
        flag_as_value(flags_condition(thread, flag_values[alu->op - QPU_OP_VFLA]), 0x00010001, result);
        break;
    case QPU_OP_FLAPUSH:
    case QPU_OP_FLBPUSH:
        push_flag(run, alu->op == QPU_OP_FLAPUSH ? thread->a : thread->b, a, result);
        break;
    case QPU_OP_TIDX:
        value_splat(result, thread->index);
        break;
    case QPU_OP_EIDX:
        EACH_LANE(lane)
            result->bits[lane] = lane;
        result->state = VALUE_DEFINED;
        break;
    case QPU_OP_LR:
        value_open(&thread->link);
        value_copy(result, &thread->link);
        break;
    case QPU_OP_MSF: /* all that is known of a live lane's value is that it is not 0 */
        flag_as_value((struct flag){ .set = thread->live }, LIVE_MSF, result);
        value_spoil(result, thread->live, LIVE_MSF - 1, unknown_here(thread));
        break;
    case QPU_OP_BARRIERID:
        value_splat(result, barrier_descriptor(thread));
        break;
    case QPU_OP_SETMSF:
    case QPU_OP_TMUWT:
        if (alu->op == QPU_OP_TMUWT)
            tmu_wait(run, thread);
        else
            set_live_lanes(run, thread, alu, a);
        value_blank(result, unknown_here(thread));
        value_fill_blank(result);
        break;
    default:
        cross_lane_evaluate(run, thread, alu, a, b, result);
    }
}

void alu_evaluate(struct run *run, struct thread *thread, const struct step *step, enum qpu_unit unit,
                  struct value *result, struct flag *flag)
{
    const struct qpu_alu *alu = &step->instruction.alus[unit];
    const struct lane_op *op = &lane_ops[alu->op];
    struct value unpacked[2];
    const struct value *a = read_input(run, thread, step->sources[unit][0], alu->inputs[0].unpack, &unpacked[0]);
    const struct value *b = read_input(run, thread, step->sources[unit][1], alu->inputs[1].unpack, &unpacked[1]);
    if (op->compute)
        alu_compute(run, thread, alu->op, a, b, result);
    else
        evaluate_with_state(run, thread, alu, a, b, result);
    if (alu->op == QPU_OP_UMUL24 || alu->op == QPU_OP_SMUL24 || alu->op == QPU_OP_MULTOP)
        use_top(run, thread, alu, result);
    if (op->unknown_bits && !(alu->destination.magic && alu->destination.index == QPU_MAGIC_DISCARD))
        value_spoil(result, ALL_LANES, op->unknown_bits, unknown_here(thread));

    const bool rotates = unit == QPU_MUL_ALU && step->instruction.signals & QPU_SIGNAL_ROTATE;
    if (rotates)
        cross_lane_rotate(run, thread, step, result);
    if (alu->flags == QPU_FLAGS_NONE)
        return;
    *flag = flags_of_result(run, thread, alu, a, b, result);
    if (rotates) { /* they might be taken before the rotation or after it */
        flag->undefined = ALL_LANES;
        flag->origin = origin_of(CAUSE_UNKNOWN_FLAG, 0, thread->pc);
    }
}
