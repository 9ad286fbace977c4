/* Lowers a loop. If its test varies, it goes round until no lane wants to, and the mask is one more phi. A lane that
 * has left goes on computing garbage, so what the loop gives as a result is merged, each round, into a phi that holds
 * it:
 *
 *     LOOP                           LOOP
 *       x = LOOP_PHI 1, y              x = LOOP_PHI 1, held
 *                                      mask = LOOP_PHI true, again
 *       y = x * 3                      y = x * 3
 *                                      held = SELECT mask, y, x
 *       c = y < n                      again = mask & (y < n)
 *     END_LOOP c                     END_LOOP BALLOT(again)
 *     EXIT y                         EXIT held
 *
 * Here x carries y round the loop anyway, and so is its `carrier`. A result without one gets a phi of its own. */
#include "compiler/ir/range.h"
#include "compiler/lower/walk.h"

static ir_value add_loop_phi(struct lower_walk *walk, const struct ir_instruction *like, ir_value first,
                             struct ir_range range)
{
    const struct ir_instruction phi = { .op = IR_LOOP_PHI,
                                        .operands = { first },
                                        .maximum = max_u32(range.maximum, 1),
                                        .low_zeros = (uint8_t)(range.maximum ? range.low_zeros : 0),
                                        .line = like->line,
                                        .name = like->name };
    return ir_add(&walk->lowering.builder, &phi);
}

/* Whether every live lane runs every round of the current loop. */
static bool runs_in_all_lanes(const struct lower_walk *walk)
{
    return !walk->frame->outer_mask && !walk->lowering.varying[walk_construct(walk)->end];
}

/* The range that a phi of the current loop has in all lanes. The source's holds only in the active ones: a counter
 * steps past its bound in a lane that has left, and a carrier keeps that lane's result, which failed the test. */
static struct ir_range range_in_all_lanes(const struct lower_walk *walk, ir_value value, ir_value first)
{
    const struct lowering *lowering = &walk->lowering;
    struct ir_range range = ir_range_at(lowering->program, value);
    if (runs_in_all_lanes(walk))
        return range;
    if (ir_at(&lowering->builder.program, first)->op != IR_UNDEFINED)
        range = ir_range_union(range, ir_range_at(&lowering->builder.program, first));
    if (!lowering->varying[value])
        return range; /* some lane is active, and all others agree with it */
    range = ir_range_union(range, ir_range_at(lowering->program, ir_at(lowering->program, value)->operands[1]));
    return (struct ir_range){ range.maximum <= 1 ? 1 : UINT32_MAX, range.low_zeros };
}

/* Closes a varying phi. Garbage in the inactive lanes of `next` is cut down to the phi's range, which leaves the active
 * lanes as they are. */
static void set_varying_next(struct lower_walk *walk, ir_value phi, ir_value next)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_range range = ir_range_at(&lowering->builder.program, phi);
    const uint32_t bits = ir_possible_bits(range);
    if (!runs_in_all_lanes(walk) && (ir_possible_bits(ir_range_at(&lowering->builder.program, next)) & ~bits))
        next = lower_with_constant(lowering, IR_AND, next, bits);
    ir_set_next(&lowering->builder, phi, next);
}

/* Each result of a divergent loop is held in the phi that carries it anyway, or else in one of its own. */
static void hold_results(struct lower_walk *walk)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    for (ir_value exit = walk_next_phi(program, walk_construct(walk)->end, IR_EXIT); exit;
         exit = walk_next_phi(program, exit, IR_EXIT)) {
        const ir_value result = ir_at(program, exit)->operands[0];
        if (walk_is_from_outside(walk, result))
            continue;
        const ir_value carrier = walk->carrier[result];
        const ir_value phi =
            carrier ? lowering->lowered[carrier]
                    : add_loop_phi(walk, ir_at(program, exit), walk->undefined, ir_range_at(program, result));
        LIST_PUSH(lowering->scratch, &walk->held, (struct lower_held){ .exit = exit, .phi = phi });
    }
}

void lower_begin_loop(struct lower_walk *walk, ir_value loop)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    const ir_value entering = lowering->mask ? lowering->mask : ir_constant(&lowering->builder, 1);
    walk_push(walk, loop);
    ir_add(&lowering->builder, &(struct ir_instruction){ .op = IR_LOOP, .detail = ir_at(program, loop)->detail });
    for (ir_value value = walk_next_phi(program, loop, IR_LOOP_PHI); value;
         value = walk_next_phi(program, value, IR_LOOP_PHI)) {
        const struct ir_instruction *phi = ir_at(program, value);
        const ir_value first = lowering->lowered[phi->operands[0]];
        lowering->lowered[value] = add_loop_phi(walk, phi, first, range_in_all_lanes(walk, value, first));
        if (lowering->varying[value] && !walk_is_from_outside(walk, phi->operands[1]))
            walk->carrier[phi->operands[1]] = value;
    }
    if (lowering->varying[walk_construct(walk)->end]) {
        hold_results(walk);
        lowering->mask = add_loop_phi(walk, &(struct ir_instruction){ 0 }, entering, (struct ir_range){ .maximum = 1 });
    }
}

static void add_exit(struct lower_walk *walk, ir_value exit, ir_value result)
{
    struct ir_builder *builder = &walk->lowering.builder;
    struct ir_instruction instruction = *ir_at(walk->lowering.program, exit);
    instruction.operands[0] = result;
    const ir_value fresh = walk_next_value(walk);
    const ir_value value = walk->lowering.lowered[exit] = ir_add(builder, &instruction);

    /* If no round changes the inactive lanes of a phi, the whole loop does not. */
    const ir_value source = lower_origin(walk, result, walk->frame->first_lowered, IR_NONE);
    const struct ir_instruction *phi = ir_at(&builder->program, source);
    if (value >= fresh && source >= walk->frame->first_lowered && phi->op == IR_LOOP_PHI && phi->operands[1] == result)
        lower_note_kept(walk, value, phi->operands[0]);
}

/* Gives each phi its next value. One that holds a result changes only in the active lanes. */
static void close_phis(struct lower_walk *walk, ir_value end)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    const struct lower_frame *frame = walk->frame;
    for (ir_value phi = walk_next_phi(program, frame->start, IR_LOOP_PHI); phi;
         phi = walk_next_phi(program, phi, IR_LOOP_PHI)) {
        const ir_value next = lowering->lowered[ir_at(program, phi)->operands[1]];
        if (lowering->varying[phi])
            set_varying_next(walk, lowering->lowered[phi], next);
        else
            ir_set_next(&lowering->builder, lowering->lowered[phi], next);
    }
    for (ir_value exit = walk_next_phi(program, end, IR_EXIT); exit; exit = walk_next_phi(program, exit, IR_EXIT))
        lowering->lowered[exit] = lowering->lowered[ir_at(program, exit)->operands[0]];
    for (uint32_t i = frame->first_held; i < walk->held.count; i++) {
        const struct lower_held held = walk->held.items[i];
        lowering->lowered[held.exit] = lower_merge(walk, lowering->lowered[held.exit], held.phi, frame->first_lowered);
        ir_set_next(&lowering->builder, held.phi, lowering->lowered[held.exit]);
    }
}

void lower_end_loop(struct lower_walk *walk, ir_value end)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    close_phis(walk, end);
    ir_value again = lowering->lowered[ir_at(program, end)->operands[0]];
    if (lowering->varying[end]) {
        again = lower_within(lowering, lowering->mask, lower_truth(lowering, again));
        ir_set_next(&lowering->builder, lowering->mask, again);
        again = lower_unary(lowering, IR_BALLOT, again);
    }
    ir_add(&lowering->builder, &(struct ir_instruction){ .op = IR_END_LOOP,
                                                         .flags = lower_helper_flag(lowering, end),
                                                         .operands = { again } });
    for (ir_value exit = walk_next_phi(program, end, IR_EXIT); exit; exit = walk_next_phi(program, exit, IR_EXIT))
        add_exit(walk, exit, lowering->lowered[exit]);
    walk->held.count = walk->frame->first_held;
    walk_pop(walk);
}
