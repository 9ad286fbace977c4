/* Decides which IFs stay branches, and which arms of the others are worth a branch round them. */
#include "compiler/lower/lowering.h"
#include "compiler/tuning.h"

struct arm {
    uint32_t cost;
    bool needs_a_lane; /* it branches or loads on uniform values, which mean nothing unless a lane is active */
};

struct open_shape {
    ir_value start;
    struct arm outer, then;
};

static void add_instruction(const struct lowering *lowering, ir_value value, struct arm *arm)
{
    const struct ir_instruction *instruction = ir_at(lowering->program, value);
    if (instruction->op == IR_BARRIER) {
        arm->needs_a_lane = true;
    } else if (instruction->op == IR_LOAD || instruction->op == IR_ATOMIC) {
        arm->cost += LOWER_COST_OF_LOAD;
        arm->needs_a_lane |= !lowering->varying[value] && !lower_is_always_in_range(lowering->program, instruction);
    } else if (instruction->op == IR_OPERANDS) {
        arm->cost += 2 * LOWER_COST_OF_LOAD;
    } else if (instruction->op == IR_STORE) {
        arm->cost += LOWER_COST_OF_STORE;
    } else if (ir_op_is(instruction->op, IR_IS_CROSS_LANE)) {
        arm->cost += LOWER_COST_OF_CROSS_LANE;
    } else if (!ir_op_is(instruction->op, IR_IS_FLOATING)) {
        arm->cost++;
    }
}

static bool is_worth_skipping(struct arm arm)
{
    return arm.needs_a_lane || arm.cost >= LOWER_CHEAPEST_SKIPPED_ARM;
}

static uint8_t shape_of_if(bool varying, struct arm then, struct arm otherwise)
{
    if (varying)
        return (uint8_t)((is_worth_skipping(then) ? SHAPE_SKIP_THEN : 0) |
                         (is_worth_skipping(otherwise) ? SHAPE_SKIP_ELSE : 0));
    const bool branch =
        then.needs_a_lane || otherwise.needs_a_lane || then.cost + otherwise.cost >= LOWER_CHEAPEST_BRANCHED_IF;
    return branch ? SHAPE_BRANCH : 0;
}

const struct lower_construct *lower_choose_shapes(const struct lowering *lowering)
{
    const uint32_t count = lowering->program->instructions.count;
    struct lower_construct *constructs = ARENA_UNINITIALISED(lowering->scratch, struct lower_construct, count);
    struct open_shape *open = ARENA_UNINITIALISED(lowering->scratch, struct open_shape, IR_MAX_NESTING + 1);
    struct arm arm = { 0 };
    for (ir_value value = 1; value < count; value++) {
        switch (ir_at(lowering->program, value)->op) {
        case IR_IF:
        case IR_LOOP:
            *++open = (struct open_shape){ .start = value, .outer = arm };
            arm = (struct arm){ 0 };
            break;
        case IR_ELSE:
            open->then = arm;
            arm = (struct arm){ 0 };
            break;
        case IR_END_IF: {
            const uint8_t shape = shape_of_if(lowering->varying[open->start], open->then, arm);
            constructs[open->start] = (struct lower_construct){ value, shape };
            /* An outer branch would save nothing of an arm that has a branch round it already. */
            arm.cost = open->outer.cost + 1 + (shape & SHAPE_SKIP_THEN ? LOWER_COST_OF_BRANCH : open->then.cost) +
                       (shape & SHAPE_SKIP_ELSE ? LOWER_COST_OF_BRANCH : arm.cost);
            arm.needs_a_lane = open->outer.needs_a_lane || shape == SHAPE_BRANCH;
            open--;
            break;
        }
        case IR_END_LOOP:
            constructs[open->start] = (struct lower_construct){ .end = value };
            arm.cost += open->outer.cost + (lowering->varying[value] ? 0 : LOWER_COST_OF_LOOP);
            arm.needs_a_lane |= open->outer.needs_a_lane || !lowering->varying[value];
            open--;
            break;
        default:
            add_instruction(lowering, value, &arm);
        }
    }
    return constructs;
}
