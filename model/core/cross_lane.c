/* The ops that look at other lanes (docs/hardware/qpu-semantics.md, section 5). */
#include "model/core/floats.h"
#include "model/core/machine.h"

static uint32_t within_quad(uint32_t lane, uint32_t offset)
{
    return (lane & ~3u) | ((lane + offset) & 3);
}

/* Permutes by counts or indices that come from `b`, each lane looking at lane `lane & holder_bits`. */
static void permute_by(const struct model_thread *thread, enum qpu_op op, const struct model_value *a,
                       const struct model_value *b, struct model_value *result)
{
    const uint32_t holder_bits = op == QPU_OP_ROT ? 0 : op == QPU_OP_ROTQ ? 12 : 15;
    uint32_t sources[QPU_LANES];
    EACH_LANE(lane) {
        const uint32_t by = b->bits[lane & holder_bits];
        sources[lane] = op == QPU_OP_ROTQ ? within_quad(lane, by) : (op == QPU_OP_ROT ? lane + by : by) % QPU_LANES;
    }
    model_value_permute(result, a, sources);
    EACH_LANE(lane) {
        const uint32_t holder = lane & holder_bits;
        if (model_value_undefined(b)[holder])
            model_value_spoil(result, 1u << lane, UINT32_MAX, b->origins[holder]);
        else if (op == QPU_OP_SHUFFLE && b->bits[lane] >= QPU_LANES)
            model_value_spoil(result, 1u << lane, UINT32_MAX, origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc));
    }
}

static void differentiate(enum qpu_op op, const struct model_value *a, struct model_value *result)
{
    const uint32_t step = op == QPU_OP_FDX ? 1 : 2;
    uint32_t near_lanes[QPU_LANES], far_lanes[QPU_LANES];
    EACH_LANE(lane) {
        near_lanes[lane] = lane & ~step;
        far_lanes[lane] = lane | step;
    }
    struct model_value near, far;
    model_value_permute(&near, a, near_lanes);
    model_value_permute(&far, a, far_lanes);
    model_lane_op_apply(&model_lane_ops[QPU_OP_FSUB], &far, &near, result);
}

/* The lanes that take part in a vote. It is unknown whether the padding lanes of a live quad do. */
static struct model_flag voters(const struct model_run *run, const struct model_thread *thread,
                                const struct qpu_alu *alu)
{
    const struct model_flag condition = model_flags_condition(thread, alu->condition);
    const uint32_t beside_live = whole_quads(thread->live) & ~thread->live;
    const uint32_t doubtful_live = condition.undefined & thread->live;
    return (struct model_flag){ .set = condition.set & (thread->live | (run->other_guesses ? beside_live : 0)),
                                .undefined = doubtful_live | (beside_live & (condition.set | condition.undefined)),
                                .origin =
                                    doubtful_live ? condition.origin : origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc) };
}

static void ballot(const struct model_flag *voting, const struct model_value *a, struct model_value *result)
{
    const uint32_t yes = model_lanes_with(a->bits, UINT32_MAX), unsure = model_value_undefined_lanes(a, UINT32_MAX);
    model_value_splat(result, yes & voting->set);
    if (unsure & voting->set & ~voting->undefined)
        model_value_spoil(result, ALL_LANES, unsure & voting->set,
                          a->origins[lowest_bit(unsure & voting->set & ~voting->undefined)]);
    model_value_spoil(result, ALL_LANES, voting->undefined & (yes | unsure), voting->origin);
}

static void broadcast_first(const struct model_flag *voting, const struct model_value *a, struct model_value *result)
{
    const uint32_t first = lowest_bit(voting->set | 1u << (QPU_LANES - 1));
    uint32_t sources[QPU_LANES];
    EACH_LANE(lane)
        sources[lane] = first;
    model_value_permute(result, a, sources);
    if (!voting->set || voting->undefined & ((2u << first) - 1))
        model_value_spoil(result, ALL_LANES, UINT32_MAX, voting->origin);
}

static bool are_equal(enum qpu_op op, uint32_t a, uint32_t b)
{
    return op == QPU_OP_ALLEQ ? a == b : bits_to_float(a) == bits_to_float(b);
}

static void all_equal(enum qpu_op op, const struct model_flag *voting, const struct model_value *a,
                      struct model_value *result)
{
    const uint32_t first = lowest_bit(voting->set | 1u << (QPU_LANES - 1));
    const uint32_t sure = voting->set & ~voting->undefined, unsure = model_value_undefined_lanes(a, UINT32_MAX);
    uint32_t different = 0;
    EACH_LANE(lane)
        different |= are_equal(op, a->bits[lane], a->bits[first]) ? 0 : model_lane_bits[lane];
    model_value_splat(result, (different & voting->set) == 0);
    if (unsure & sure)
        model_value_spoil(result, ALL_LANES, 1, a->origins[lowest_bit(unsure & sure)]);
    else if ((voting->undefined & model_lane_bits[first]) ||
             (!(different & sure) && voting->undefined & (different | unsure)))
        model_value_spoil(result, ALL_LANES, 1, voting->origin);
}

/* All that is known of the other lanes' result is that it is not 1. */
static void find_first(const struct model_thread *thread, enum qpu_condition condition, struct model_value *result)
{
    const struct model_flag flag = model_flags_condition(thread, condition);
    const uint32_t first = flag.set & -flag.set, sure = flag.set & ~flag.undefined, first_sure = sure & -sure;
    const uint32_t up_to_sure = (2 * first_sure - 1) & ALL_LANES, rivals = flag.undefined & up_to_sure;
    EACH_LANE(lane)
        result->bits[lane] = (first >> lane) & 1;
    result->state = VALUE_DEFINED;
    model_value_spoil(result, rivals ? rivals | first_sure : 0, UINT32_MAX, flag.origin);
    model_value_spoil(result, ALL_LANES & ~first, ~1u, origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc));
}

void model_cross_lane_evaluate(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                               const struct model_value *a, const struct model_value *b, struct model_value *result)
{
    const struct model_flag voting = voters(run, thread, alu);
    switch (alu->op) {
    case QPU_OP_FDX:
    case QPU_OP_FDY:
        differentiate(alu->op, a, result);
        break;
    case QPU_OP_FLAFIRST:
    case QPU_OP_FLNAFIRST:
        find_first(thread, alu->op == QPU_OP_FLAFIRST ? QPU_IF_A : QPU_IF_NOT_A, result);
        break;
    case QPU_OP_BALLOT:
        ballot(&voting, a, result);
        break;
    case QPU_OP_BCASTF:
        broadcast_first(&voting, a, result);
        break;
    case QPU_OP_ALLEQ:
    case QPU_OP_ALLFEQ:
        all_equal(alu->op, &voting, a, result);
        break;
    default:
        permute_by(thread, alu->op, a, b, result);
    }
}

static uint32_t rotation_count(struct model_run *run, struct model_thread *thread, const struct model_step *step)
{
    if (step->instruction.rotation >= QPU_LANES)
        model_thread_object(run, thread, RULE_OPEN, "R1", "the count of the rotation is untried");
    if (step->instruction.rotation)
        return step->instruction.rotation;
    const struct model_value *count = model_thread_read(run, thread, QPU_REGISTER_R5);
    if (model_thread_needs_defined(run, thread, "the count of a rotation", count, ALL_LANES, QPU_LANES - 1) &&
        !model_value_is_same_in_all_lanes(count))
        model_thread_object(run, thread, RULE_OPEN, "R15", "the count of a rotation differs between quads");
    return count->bits[0];
}

void model_cross_lane_rotate(struct model_run *run, struct model_thread *thread, const struct model_step *step,
                             struct model_value *result)
{
    const struct qpu_alu *alu = &step->instruction.alus[QPU_MUL_ALU];
    uint32_t accumulators = step->instruction.rotation ? 0 : 1u << (QPU_REGISTER_R5 - QPU_REGISTER_R0), from_rf = 0;
    for (uint32_t i = 0; i < qpu_ops[alu->op].inputs; i++) {
        if (alu->inputs[i].kind == QPU_INPUT_ACCUMULATOR)
            accumulators |= 1u << alu->inputs[i].index;
        else
            from_rf++;
    }
    if (thread->previous && thread->previous->accumulators_written & accumulators)
        model_thread_object(run, thread, RULE_OPEN, "R15", "a rotation directly follows a write to its accumulator");
    if (from_rf != 0 && from_rf != qpu_ops[alu->op].inputs)
        model_thread_object(run, thread, RULE_OPEN, "R15",
                            "a rotation has inputs from both an accumulator and the file");

    const uint32_t count = rotation_count(run, thread, step);
    uint32_t sources[QPU_LANES];
    EACH_LANE(lane)
        sources[lane] = from_rf ? within_quad(lane, -count) : (lane - count) % QPU_LANES;
    struct model_value unrotated;
    model_value_copy(&unrotated, result);
    model_value_permute(result, &unrotated, sources);
}
