/* Turns divergent control flow into masks. */
#include "compiler/ir/range.h"
#include "compiler/lower/lowering.h"
#include "compiler/lower/uniformity.h"

struct lower_frame {
    ir_value start; /* the IF or LOOP */
    ir_value outer_mask;
    ir_value condition;
    ir_value first_lowered; /* the first value made inside */
    uint32_t first_held;    /* a loop's entries in `held` */
};

/* A value that a divergent loop keeps for the lanes that have left. */
struct held {
    ir_value exit, phi, next;
};

struct lower_walk {
    struct lowering lowering;
    const struct lower_construct *constructs;
    struct lower_frame *frame;
    LIST_OF(struct held) held;

    /* By lowered value: an earlier one that it equals in every lane that was inactive where it was made, or IR_NONE.
     * It shows when a merge at an outer level would change nothing. */
    index_list kept;
    ir_value *carrier; /* by value: a varying LOOP_PHI whose `next` it is */
    ir_value undefined;
};

static ir_value next_lowered(const struct lower_walk *walk)
{
    return walk->lowering.builder.program.instructions.count;
}

/* The first `op` after `value` in the run of phis that `value` begins or continues; IR_NONE at the end. */
static ir_value next_phi(const struct ir_program *program, ir_value value, enum ir_op op)
{
    while (++value < program->instructions.count && ir_op_is(ir_at(program, value)->op, IR_IS_FLOATING))
        continue;
    return value < program->instructions.count && ir_at(program, value)->op == op ? value : IR_NONE;
}

static ir_value kept_by(const struct lower_walk *walk, ir_value value)
{
    return value < walk->kept.count ? walk->kept.items[value] : IR_NONE;
}

static void note_kept(struct lower_walk *walk, ir_value value, ir_value old)
{
    while (walk->kept.count <= value)
        LIST_PUSH(walk->lowering.scratch, &walk->kept, IR_NONE);
    walk->kept.items[value] = old;
}

/* Follows `kept` from `value` for as long as it was made at `first` or later, and is not `wanted`. */
static ir_value origin(const struct lower_walk *walk, ir_value value, ir_value first, ir_value wanted)
{
    while (value != wanted && value >= first && kept_by(walk, value))
        value = kept_by(walk, value);
    return value;
}

/* `value` in the active lanes and `old` in the others. The current mask has held since `first`. */
static ir_value merge(struct lower_walk *walk, ir_value value, ir_value old, ir_value first)
{
    if (origin(walk, value, first, old) == old)
        return value;
    const ir_value fresh = next_lowered(walk);
    const ir_value merged = ir_emit(&walk->lowering.builder, IR_SELECT, walk->lowering.mask, value, old);
    if (merged >= fresh && merged > old)
        note_kept(walk, merged, old);
    return merged;
}

static ir_value add_control(struct lower_walk *walk, enum ir_op op, ir_value a, ir_value b)
{
    return ir_add(&walk->lowering.builder, &(struct ir_instruction){ .op = (uint8_t)op, .operands = { a, b } });
}

static ir_value add_phi(struct lower_walk *walk, ir_value phi, ir_value from_then, ir_value from_else)
{
    const ir_value first = walk->frame->first_lowered;
    if (from_then == from_else)
        return from_then;
    struct ir_instruction instruction = *ir_at(walk->lowering.program, phi);
    instruction.operands[0] = from_then;
    instruction.operands[1] = from_else;
    const ir_value fresh = next_lowered(walk);
    const ir_value value = ir_add(&walk->lowering.builder, &instruction);
    const ir_value old = origin(walk, from_then, first, IR_NONE);
    if (value >= fresh && old == origin(walk, from_else, first, IR_NONE))
        note_kept(walk, value, old);
    return value;
}

static void push_frame(struct lower_walk *walk, ir_value start)
{
    *++walk->frame = (struct lower_frame){ .start = start,
                                           .outer_mask = walk->lowering.mask,
                                           .first_lowered = next_lowered(walk),
                                           .first_held = walk->held.count };
}

static const struct lower_construct *current(const struct lower_walk *walk)
{
    return &walk->constructs[walk->frame->start];
}

static bool skips(const struct lower_walk *walk, uint32_t arm)
{
    return current(walk)->shape & (arm ? SHAPE_SKIP_ELSE : SHAPE_SKIP_THEN);
}

static void open_arm(struct lower_walk *walk, uint32_t arm)
{
    struct lowering *lowering = &walk->lowering;
    const ir_value condition = lower_with_constant(lowering, IR_XOR, walk->frame->condition, arm);
    lowering->mask = lower_within(lowering, walk->frame->outer_mask, condition);
    if (skips(walk, arm))
        add_control(walk, IR_IF, lower_unary(lowering, IR_BALLOT, lowering->mask), IR_NONE);
    walk->frame->first_lowered = next_lowered(walk);
}

static bool is_from_outside(const struct lower_walk *walk, ir_value value)
{
    return value < walk->frame->start || ir_op_is(ir_at(walk->lowering.program, value)->op, IR_IS_FLOATING);
}

/* The arm whose operand a phi of a flattened IF starts as, because it exists already; or 2. */
static uint32_t starting_arm(const struct lower_walk *walk, const struct ir_instruction *phi)
{
    const bool undefined = ir_at(walk->lowering.program, phi->operands[0])->op == IR_UNDEFINED;
    if (is_from_outside(walk, phi->operands[1]) && !undefined)
        return 1;
    return is_from_outside(walk, phi->operands[0]) ? 0 : 2;
}

/* Merges what the arm made into the IF's phis, whose entries in `lowered` hold the state so far. */
static void close_arm(struct lower_walk *walk, uint32_t arm)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    const ir_value end = current(walk)->end;
    const uint32_t first_held = walk->held.count;
    for (ir_value value = next_phi(program, end, IR_PHI); value; value = next_phi(program, value, IR_PHI)) {
        const struct ir_instruction *phi = ir_at(program, value);
        const uint32_t start = starting_arm(walk, phi);
        if (arm == 0)
            lowering->lowered[value] = start == 2 ? walk->undefined : lowering->lowered[phi->operands[start]];
        if (arm == start)
            continue;
        const ir_value old = lowering->lowered[value], made = lowering->lowered[phi->operands[arm]];
        const ir_value merged = old == walk->undefined ? made : merge(walk, made, old, walk->frame->first_lowered);
        LIST_PUSH(lowering->scratch, &walk->held, (struct held){ value, old, merged });
    }
    if (skips(walk, arm)) {
        add_control(walk, IR_ELSE, IR_NONE, IR_NONE);
        add_control(walk, IR_END_IF, IR_NONE, IR_NONE);
    }
    for (uint32_t i = first_held; i < walk->held.count; i++) {
        const struct held held = walk->held.items[i];
        lowering->lowered[held.exit] = skips(walk, arm) ? add_phi(walk, held.exit, held.next, held.phi) : held.next;
    }
    walk->held.count = first_held;
}

static void begin_if(struct lower_walk *walk, ir_value value)
{
    struct lowering *lowering = &walk->lowering;
    const ir_value condition = lowering->lowered[ir_at(lowering->program, value)->operands[0]];
    push_frame(walk, value);
    if (current(walk)->shape == SHAPE_BRANCH) {
        add_control(walk, IR_IF, condition, IR_NONE);
        return;
    }
    walk->frame->condition = lower_truth(lowering, condition);
    open_arm(walk, 0);
}

static void begin_else(struct lower_walk *walk)
{
    if (current(walk)->shape == SHAPE_BRANCH) {
        add_control(walk, IR_ELSE, IR_NONE, IR_NONE);
        return;
    }
    if (walk->lowering.varying[walk->frame->start])
        close_arm(walk, 0);
    open_arm(walk, 1);
}

static void end_if(struct lower_walk *walk, ir_value end)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    const bool branch = current(walk)->shape == SHAPE_BRANCH;
    if (branch)
        add_control(walk, IR_END_IF, IR_NONE, IR_NONE);
    if (lowering->varying[walk->frame->start]) {
        close_arm(walk, 1);
    } else {
        /* The mask stays out of these, so that what is uniform remains so in the inactive lanes. */
        for (ir_value phi = next_phi(program, end, IR_PHI); phi; phi = next_phi(program, phi, IR_PHI)) {
            const ir_value *from = ir_at(program, phi)->operands;
            const ir_value then = lowering->lowered[from[0]], otherwise = lowering->lowered[from[1]];
            lowering->lowered[phi] =
                branch ? add_phi(walk, phi, then, otherwise)
                       : ir_emit(&lowering->builder, IR_SELECT, walk->frame->condition, then, otherwise);
        }
    }
    lowering->mask = walk->frame--->outer_mask;
}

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
    return !walk->frame->outer_mask && !walk->lowering.varying[current(walk)->end];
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
    for (ir_value exit = next_phi(program, current(walk)->end, IR_EXIT); exit;
         exit = next_phi(program, exit, IR_EXIT)) {
        const ir_value result = ir_at(program, exit)->operands[0];
        if (is_from_outside(walk, result))
            continue;
        const ir_value carrier = walk->carrier[result];
        const ir_value phi =
            carrier ? lowering->lowered[carrier]
                    : add_loop_phi(walk, ir_at(program, exit), walk->undefined, ir_range_at(program, result));
        LIST_PUSH(lowering->scratch, &walk->held, (struct held){ .exit = exit, .phi = phi });
    }
}

static void begin_loop(struct lower_walk *walk, ir_value loop)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    const ir_value entering = lowering->mask ? lowering->mask : ir_constant(&lowering->builder, 1);
    push_frame(walk, loop);
    add_control(walk, IR_LOOP, IR_NONE, IR_NONE);
    for (ir_value value = next_phi(program, loop, IR_LOOP_PHI); value; value = next_phi(program, value, IR_LOOP_PHI)) {
        const struct ir_instruction *phi = ir_at(program, value);
        const ir_value first = lowering->lowered[phi->operands[0]];
        lowering->lowered[value] = add_loop_phi(walk, phi, first, range_in_all_lanes(walk, value, first));
        if (lowering->varying[value] && !is_from_outside(walk, phi->operands[1]))
            walk->carrier[phi->operands[1]] = value;
    }
    if (lowering->varying[current(walk)->end]) {
        hold_results(walk);
        lowering->mask = add_loop_phi(walk, &(struct ir_instruction){ 0 }, entering, (struct ir_range){ .maximum = 1 });
    }
}

static void add_exit(struct lower_walk *walk, ir_value exit, ir_value result)
{
    struct ir_builder *builder = &walk->lowering.builder;
    struct ir_instruction instruction = *ir_at(walk->lowering.program, exit);
    instruction.operands[0] = result;
    const ir_value fresh = next_lowered(walk);
    const ir_value value = walk->lowering.lowered[exit] = ir_add(builder, &instruction);

    /* If no round changes the inactive lanes of a phi, the whole loop does not. */
    const ir_value source = origin(walk, result, walk->frame->first_lowered, IR_NONE);
    const struct ir_instruction *phi = ir_at(&builder->program, source);
    if (value >= fresh && source >= walk->frame->first_lowered && phi->op == IR_LOOP_PHI && phi->operands[1] == result)
        note_kept(walk, value, phi->operands[0]);
}

static void end_loop(struct lower_walk *walk, ir_value end)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_program *program = lowering->program;
    const struct lower_frame *frame = walk->frame;
    for (ir_value phi = next_phi(program, frame->start, IR_LOOP_PHI); phi; phi = next_phi(program, phi, IR_LOOP_PHI)) {
        const ir_value next = lowering->lowered[ir_at(program, phi)->operands[1]];
        if (lowering->varying[phi])
            set_varying_next(walk, lowering->lowered[phi], next);
        else
            ir_set_next(&lowering->builder, lowering->lowered[phi], next);
    }
    for (ir_value exit = next_phi(program, end, IR_EXIT); exit; exit = next_phi(program, exit, IR_EXIT))
        lowering->lowered[exit] = lowering->lowered[ir_at(program, exit)->operands[0]];
    for (uint32_t i = frame->first_held; i < walk->held.count; i++) {
        const struct held held = walk->held.items[i];
        lowering->lowered[held.exit] = merge(walk, lowering->lowered[held.exit], held.phi, frame->first_lowered);
        ir_set_next(&lowering->builder, held.phi, lowering->lowered[held.exit]);
    }

    ir_value again = lowering->lowered[ir_at(program, end)->operands[0]];
    if (lowering->varying[end]) {
        again = lower_within(lowering, lowering->mask, lower_truth(lowering, again));
        ir_set_next(&lowering->builder, lowering->mask, again);
        again = lower_unary(lowering, IR_BALLOT, again);
    }
    add_control(walk, IR_END_LOOP, again, IR_NONE);
    for (ir_value exit = next_phi(program, end, IR_EXIT); exit; exit = next_phi(program, exit, IR_EXIT))
        add_exit(walk, exit, lowering->lowered[exit]);
    walk->held.count = frame->first_held;
    lowering->mask = walk->frame--->outer_mask;
}

static ir_value copy(struct lowering *lowering, const struct ir_instruction *original)
{
    struct ir_instruction instruction = *original;
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        instruction.operands[i] = lowering->lowered[instruction.operands[i]];
    return ir_add(&lowering->builder, &instruction);
}

static void lower_instruction(struct lower_walk *walk, ir_value value)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_instruction *instruction = ir_at(lowering->program, value);
    lowering->builder.line = instruction->line;
    if (instruction->op == IR_IF)
        begin_if(walk, value);
    else if (instruction->op == IR_ELSE)
        begin_else(walk);
    else if (instruction->op == IR_END_IF)
        end_if(walk, value);
    else if (instruction->op == IR_LOOP)
        begin_loop(walk, value);
    else if (instruction->op == IR_END_LOOP)
        end_loop(walk, value);
    else if (ir_op_is(instruction->op, IR_IS_MEMORY))
        lowering->lowered[value] = lower_access(lowering, value);
    else if (ir_op_is(instruction->op, IR_IS_CROSS_LANE))
        lowering->lowered[value] = lower_cross_lane(lowering, value);
    else if (!ir_op_is(instruction->op, IR_IS_CONTROL | IR_IS_FLOATING))
        lowering->lowered[value] = copy(lowering, instruction);
    if (lowering->offset_spaces[value])
        lower_prepare_offset(lowering, value);
}

void lower_program(const struct ir_program *program, const struct target *target, struct arena *arena,
                   struct ir_program *lowered, struct kernel *kernel)
{
    const uint32_t count = program->instructions.count;
    struct arena *scratch = arena_child(arena);
    kernel->uses_subgroups = program->module->uses_subgroups;
    kernel->packs_workgroups =
        ir_invocations(program->module) % QPU_LANES != 0 && !lower_needs_whole_workgroups(program);

    struct lower_walk walk = {
        .lowering = { .program = program,
                      .target = target,
                      .scratch = scratch,
                      .varying = lower_find_varying(program, kernel->packs_workgroups, scratch),
                      .lowered = ARENA_ARRAY(scratch, ir_value, count) },
        .frame = ARENA_UNINITIALISED(scratch, struct lower_frame, IR_MAX_NESTING + 1),
        .carrier = ARENA_ARRAY(scratch, ir_value, count),
    };
    struct lowering *lowering = &walk.lowering;
    walk.constructs = lower_choose_shapes(lowering);
    ir_builder_start(&lowering->builder, program->module, count + count / 4 + 16, arena);
    walk.undefined = lower_unary(lowering, IR_UNDEFINED, IR_NONE);
    kernel->uses_barrier = false;
    for (ir_value value = 1; value < count; value++) {
        const struct ir_instruction *instruction = ir_at(program, value);
        kernel->uses_barrier |= instruction->op == IR_BARRIER;
        if (ir_op_is(instruction->op, IR_IS_FLOATING))
            lowering->lowered[value] = instruction->op == IR_UNDEFINED ? walk.undefined : copy(lowering, instruction);
    }
    lower_place_objects(lowering, kernel);
    for (ir_value value = 1; value < count; value++)
        lower_instruction(&walk, value);
    *lowered = lowering->builder.program;
    arena_destroy(scratch);
}
