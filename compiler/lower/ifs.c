/* Lowers an IF. One whose condition is the same in all lanes, and whose arms are worth it, stays a branch. Any other is
 * flattened: both arms run, each under its own mask, and the phis become merges. A costly arm gets a branch round it
 * for when no lane takes it.
 *
 *     IF c                       IF BALLOT(c)                    only round a costly arm
 *       y = LOAD a                 y = LOAD a where c
 *     ELSE                         m = SELECT c, y, x
 *     END_IF                     ELSE
 *     z = PHI y, x               END_IF
 *                                z = PHI m, x
 *
 * A phi starts as whichever operand exists already, here x, so that only the other arm needs a merge. */
#include "compiler/lower/walk.h"

/* The first two are also the numbers of a phi's operands. */
enum {
    THEN_ARM,
    ELSE_ARM,
    NEITHER_ARM,
};

/* A real phi, for the source's. Inactive lanes keep through it what both its sources kept. */
static ir_value add_phi(struct lower_walk *walk, ir_value phi, ir_value from_then, ir_value from_else)
{
    const ir_value first = walk->frame->first_lowered;
    if (from_then == from_else)
        return from_then;
    struct ir_instruction instruction = *ir_at(walk->lowering.program, phi);
    instruction.operands[0] = from_then;
    instruction.operands[1] = from_else;
    const ir_value fresh = walk_next_value(walk);
    const ir_value value = ir_add(&walk->lowering.builder, &instruction);
    const ir_value old = lower_origin(walk, from_then, first, IR_NONE);
    if (value >= fresh && old == lower_origin(walk, from_else, first, IR_NONE))
        lower_note_kept(walk, value, old);
    return value;
}

static bool skips(const struct lower_walk *walk, uint32_t arm)
{
    return walk_construct(walk)->shape & (arm == ELSE_ARM ? SHAPE_SKIP_ELSE : SHAPE_SKIP_THEN);
}

static void open_arm(struct lower_walk *walk, uint32_t arm)
{
    struct lowering *lowering = &walk->lowering;
    const ir_value condition = lower_with_constant(lowering, IR_XOR, walk->frame->condition, arm == ELSE_ARM);
    lowering->mask = lower_within(lowering, walk->frame->outer_mask, condition);
    if (skips(walk, arm))
        ir_add(&lowering->builder,
               &(struct ir_instruction){ .op = IR_IF,
                                         .flags = lower_helper_flag(lowering, walk->frame->start),
                                         .operands = { lower_unary(lowering, IR_BALLOT, lowering->mask) } });
    walk->frame->first_lowered = walk_next_value(walk);
}

/* The arm whose operand a phi of a flattened IF starts as, because it exists already; or NEITHER_ARM. */
static uint32_t starting_arm(const struct lower_walk *walk, const struct ir_instruction *phi)
{
    const bool undefined = ir_at(walk->lowering.program, phi->operands[0])->op == IR_UNDEFINED;
    if (walk_is_from_outside(walk, phi->operands[1]) && !undefined)
        return ELSE_ARM;
    return walk_is_from_outside(walk, phi->operands[0]) ? THEN_ARM : NEITHER_ARM;
}

/* Merges what the arm made into the IF's phis, whose entries in `lowered` hold the state so far. */
static void merge_arm(struct lower_walk *walk, uint32_t arm)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    const ir_value end = walk_construct(walk)->end;
    walk->arm_results.count = 0;
    for (ir_value value = walk_next_phi(program, end, IR_PHI); value; value = walk_next_phi(program, value, IR_PHI)) {
        const struct ir_instruction *phi = ir_at(program, value);
        const uint32_t start = starting_arm(walk, phi);
        if (arm == THEN_ARM)
            lowering->lowered[value] = start == NEITHER_ARM ? walk->undefined : lowering->lowered[phi->operands[start]];
        if (arm == start)
            continue;
        const ir_value before = lowering->lowered[value], made = lowering->lowered[phi->operands[arm]];
        const ir_value after =
            before == walk->undefined ? made : lower_merge(walk, made, before, walk->frame->first_lowered);
        LIST_PUSH(lowering->scratch, &walk->arm_results, (struct lower_arm_result){ value, before, after });
    }
}

/* If a branch goes round the arm, each merged value leaves it through a real phi. */
static void close_arm(struct lower_walk *walk, uint32_t arm)
{
    merge_arm(walk, arm);
    if (skips(walk, arm)) {
        walk_add_control(walk, IR_ELSE, IR_NONE, IR_NONE);
        walk_add_control(walk, IR_END_IF, IR_NONE, IR_NONE);
    }
    for (uint32_t i = 0; i < walk->arm_results.count; i++) {
        const struct lower_arm_result result = walk->arm_results.items[i];
        walk->lowering.lowered[result.phi] =
            skips(walk, arm) ? add_phi(walk, result.phi, result.after, result.before) : result.after;
    }
}

void lower_begin_if(struct lower_walk *walk, ir_value value)
{
    struct lowering *lowering = &walk->lowering;
    const ir_value condition = lowering->lowered[ir_at(lowering->program, value)->operands[0]];
    walk_push(walk, value);
    if (walk_construct(walk)->shape == SHAPE_BRANCH) {
        walk_add_control(walk, IR_IF, condition, IR_NONE);
        return;
    }
    walk->frame->condition = lower_truth(lowering, condition);
    open_arm(walk, THEN_ARM);
}

void lower_begin_else(struct lower_walk *walk)
{
    if (walk_construct(walk)->shape == SHAPE_BRANCH) {
        walk_add_control(walk, IR_ELSE, IR_NONE, IR_NONE);
        return;
    }
    if (walk->lowering.varying[walk->frame->start])
        close_arm(walk, THEN_ARM);
    open_arm(walk, ELSE_ARM);
}

void lower_end_if(struct lower_walk *walk, ir_value end)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    const bool branch = walk_construct(walk)->shape == SHAPE_BRANCH;
    if (branch)
        walk_add_control(walk, IR_END_IF, IR_NONE, IR_NONE);
    if (lowering->varying[walk->frame->start]) {
        close_arm(walk, ELSE_ARM);
    } else {
        /* The mask stays out of these, so that what is uniform remains so in the inactive lanes. */
        for (ir_value phi = walk_next_phi(program, end, IR_PHI); phi; phi = walk_next_phi(program, phi, IR_PHI)) {
            const ir_value *from = ir_at(program, phi)->operands;
            const ir_value then = lowering->lowered[from[0]], otherwise = lowering->lowered[from[1]];
            lowering->lowered[phi] =
                branch ? add_phi(walk, phi, then, otherwise)
                       : ir_emit(&lowering->builder, IR_SELECT, walk->frame->condition, then, otherwise);
        }
    }
    walk_pop(walk);
}
