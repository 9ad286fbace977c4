/* Builds the subgroup operations from what the target has: a shuffle and a ballot, or only a rotate and a broadcast.
 *
 * Padding lanes cannot be spilled, so nothing here passes a value through one. */
#include "compiler/ir/fold.h"
#include "compiler/lower/lowering.h"

static ir_value emit_lane(struct lowering *lowering)
{
    return lower_unary(lowering, IR_LANE, IR_NONE);
}

static ir_value emit_select(struct lowering *lowering, ir_value condition, ir_value then, ir_value otherwise)
{
    return ir_emit(&lowering->builder, IR_SELECT, condition, then, otherwise);
}

static bool has_padding(const struct lowering *lowering)
{
    return ir_invocations(lowering->program->module) % QPU_LANES != 0;
}

static uint32_t identity_of(enum ir_op op)
{
    static const struct {
        enum ir_op op;
        uint32_t bits;
    } identities[] = {
        { IR_MULTIPLY, 1 },           { IR_AND, UINT32_MAX },       { IR_MIN_UNSIGNED, UINT32_MAX },
        { IR_MIN_SIGNED, INT32_MAX }, { IR_MAX_SIGNED, 1u << 31 },  { IR_FLOAT_MULTIPLY, 0x3f800000 },
        { IR_FLOAT_MIN, 0x7f800000 }, { IR_FLOAT_MAX, 0xff800000 },
    };
    for (size_t i = 0; i < COUNT_OF(identities); i++)
        if (identities[i].op == op)
            return identities[i].bits;
    return 0;
}

static ir_value rotate(struct lowering *lowering, ir_value value, uint32_t count)
{
    return count % QPU_LANES ? lower_with_constant(lowering, IR_LANE_ROTATE, value, count % QPU_LANES) : value;
}

/* `lane` is the same in all lanes. */
static ir_value broadcast(struct lowering *lowering, ir_value value, ir_value lane)
{
    if (lowering->target->has_shuffle)
        return lower_binary(lowering, IR_SHUFFLE, value, lower_with_constant(lowering, IR_AND, lane, QPU_LANES - 1));
    const struct ir_instruction *source = ir_at(&lowering->builder.program, lane);
    return lower_unary(lowering, IR_LANE_ZERO,
                       source->op == IR_CONSTANT ? rotate(lowering, value, source->immediate)
                                                 : lower_binary(lowering, IR_LANE_ROTATE, value, lane));
}

/* Works out `value` for one lane, if it is a small function of the lane's number alone. */
static bool evaluate_for_lane(const struct ir_program *program, ir_value value, uint32_t lane, uint32_t depth,
                              uint32_t *bits)
{
    const struct ir_instruction *instruction = ir_at(program, value);
    if (instruction->op == IR_CONSTANT || instruction->op == IR_LANE) {
        *bits = instruction->op == IR_LANE ? lane : instruction->immediate;
        return true;
    }
    uint32_t a, b;
    if (depth == 0 || instruction->op < IR_ADD || instruction->op > IR_XOR ||
        !evaluate_for_lane(program, instruction->operands[0], lane, depth - 1, &a) ||
        !evaluate_for_lane(program, instruction->operands[1], lane, depth - 1, &b))
        return false;
    *bits = ir_fold(instruction->op, a, b, 0);
    return true;
}

/* A bit for each distance, mod 16, at which some lane may find its `source`. */
static uint32_t possible_distances(const struct ir_program *program, ir_value source)
{
    uint32_t distances = 0;
    for (uint32_t lane = 0, bits; lane < QPU_LANES; lane++) {
        if (!evaluate_for_lane(program, source, lane, 3, &bits))
            return (1u << QPU_LANES) - 1;
        distances |= 1u << ((bits - lane) % QPU_LANES);
    }
    return distances;
}

static ir_value shuffle(struct lowering *lowering, ir_value value, ir_value source)
{
    if (lowering->target->has_shuffle)
        return lower_binary(lowering, IR_SHUFFLE, value, lower_with_constant(lowering, IR_AND, source, QPU_LANES - 1));
    uint32_t distances = possible_distances(&lowering->builder.program, source);
    const ir_value distance = lower_with_constant(
        lowering, IR_AND, lower_binary(lowering, IR_SUBTRACT, source, emit_lane(lowering)), QPU_LANES - 1);
    ir_value result = rotate(lowering, value, lowest_bit(distances));
    while (distances &= distances - 1) {
        const ir_value rotated = rotate(lowering, value, lowest_bit(distances));
        result = emit_select(lowering, lower_with_constant(lowering, IR_EQUAL, distance, lowest_bit(distances)),
                             rotated, result);
    }
    return result;
}

/* Inclusive, within each cluster. A lane reads only lower ones, which are live if it is. */
static ir_value scan(struct lowering *lowering, enum ir_op op, ir_value value, uint32_t cluster)
{
    const ir_value position = lower_with_constant(lowering, IR_AND, emit_lane(lowering), cluster - 1);
    for (uint32_t step = 1; step < cluster; step *= 2) {
        const ir_value combined = lower_binary(lowering, op, rotate(lowering, value, QPU_LANES - step), value);
        value = emit_select(lowering, lower_with_constant(lowering, IR_LESS_UNSIGNED, position, step), value, combined);
    }
    return value;
}

static ir_value reduce_with_padding(struct lowering *lowering, enum ir_op op, ir_value value, uint32_t cluster)
{
    const ir_value scanned = scan(lowering, op, value, cluster);
    const ir_value first_index =
        lower_with_constant(lowering, IR_AND, lower_unary(lowering, IR_LOCAL_INDEX, IR_NONE), ~(QPU_LANES - 1u));
    const ir_value last_index = ir_constant(&lowering->builder, ir_invocations(lowering->program->module) - 1);
    const ir_value last_live = lower_binary(lowering, IR_SUBTRACT, last_index, first_index);
    if (cluster == QPU_LANES)
        return broadcast(lowering, scanned, lower_with_constant(lowering, IR_MIN_UNSIGNED, last_live, QPU_LANES - 1));
    const ir_value cluster_end = lower_with_constant(lowering, IR_OR, emit_lane(lowering), cluster - 1);
    return shuffle(lowering, scanned, lower_binary(lowering, IR_MIN_UNSIGNED, last_live, cluster_end));
}

static ir_value reduce(struct lowering *lowering, enum ir_op op, ir_value value, uint32_t cluster)
{
    if (has_padding(lowering))
        return reduce_with_padding(lowering, op, value, cluster);
    /* From the widest step down, all lanes combine the same pairs, so floats round alike in all of them. */
    for (uint32_t step = cluster / 2; step > 0; step /= 2) {
        const ir_value other =
            cluster == QPU_LANES
                ? rotate(lowering, value, step)
                : shuffle(lowering, value, lower_with_constant(lowering, IR_XOR, emit_lane(lowering), step));
        value = lower_binary(lowering, op, value, other);
    }
    return value;
}

static ir_value ballot(struct lowering *lowering, ir_value word)
{
    const ir_value vote = lower_within(lowering, lowering->mask, lower_truth(lowering, word));
    if (lowering->target->has_shuffle)
        return lower_unary(lowering, IR_BALLOT, vote);
    return reduce(lowering, IR_OR, lower_binary(lowering, IR_SHIFT_LEFT, vote, emit_lane(lowering)), QPU_LANES);
}

static ir_value combine_lanes(struct lowering *lowering, const struct ir_instruction *instruction, ir_value value)
{
    const enum ir_op op = (enum ir_op)instruction->detail;
    const ir_value identity = ir_constant(&lowering->builder, identity_of(op));
    if (lowering->mask)
        value = emit_select(lowering, lowering->mask, value, identity);
    if (instruction->op == IR_REDUCE)
        return reduce(lowering, op, value, min_u32(instruction->immediate, QPU_LANES));
    value = scan(lowering, op, value, QPU_LANES);
    if (instruction->op == IR_INCLUSIVE_SCAN)
        return value;
    const ir_value shifted = rotate(lowering, value, QPU_LANES - 1);
    return emit_select(lowering, lower_with_constant(lowering, IR_EQUAL, emit_lane(lowering), 0), identity, shifted);
}

ir_value lower_cross_lane(struct lowering *lowering, ir_value value)
{
    const struct ir_instruction *instruction = ir_at(lowering->program, value);
    const ir_value a = lowering->lowered[instruction->operands[0]], b = lowering->lowered[instruction->operands[1]];
    switch (instruction->op) {
    case IR_ELECT: /* padding lanes are the highest, so they come first only if no live lane is active */
        return lowering->mask ? lower_unary(lowering, IR_FIRST_LANE, lowering->mask)
                              : lower_with_constant(lowering, IR_EQUAL, emit_lane(lowering), 0);
    case IR_BALLOT:
        return ballot(lowering, a);
    case IR_SHUFFLE:
        return lowering->varying[value] ? shuffle(lowering, a, b) : broadcast(lowering, a, b);
    default:
        return combine_lanes(lowering, instruction, a);
    }
}
