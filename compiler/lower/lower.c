/* Walks the program once, and hands each instruction to the file that lowers its kind. lower.h has the idea. */
#include "compiler/lower/uniformity.h"
#include "compiler/lower/walk.h"

static ir_value copy(struct lowering *lowering, const struct ir_instruction *original)
{
    struct ir_instruction instruction = *original;
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        instruction.operands[i] = lowering->lowered[instruction.operands[i]];
    if (ir_takes_predicate(instruction.op))
        instruction.operands[IR_PREDICATE] = lowering->mask;
    return ir_add(&lowering->builder, &instruction);
}

/* Varyings come from a queue, so all are read before the first branch. The builder then gives each later IR_INPUT the
 * value that is made here. */
static void read_varyings_from(struct lowering *lowering, ir_value first)
{
    for (ir_value value = first; value < lowering->program->instructions.count; value++)
        if (ir_at(lowering->program, value)->op == IR_INPUT)
            copy(lowering, ir_at(lowering->program, value));
}

static void lower_instruction(struct lower_walk *walk, ir_value value)
{
    struct lowering *lowering = &walk->lowering;
    const struct ir_instruction *instruction = ir_at(lowering->program, value);
    lowering->builder.line = instruction->line;
    if (instruction->op == IR_IF)
        lower_begin_if(walk, value);
    else if (instruction->op == IR_ELSE)
        lower_begin_else(walk);
    else if (instruction->op == IR_END_IF)
        lower_end_if(walk, value);
    else if (instruction->op == IR_LOOP)
        lower_begin_loop(walk, value);
    else if (instruction->op == IR_END_LOOP)
        lower_end_loop(walk, value);
    else if (ir_op_is(instruction->op, IR_IS_MEMORY))
        lowering->lowered[value] = lower_access(lowering, value);
    else if (ir_op_is(instruction->op, IR_IS_CROSS_LANE))
        lowering->lowered[value] = lower_cross_lane(lowering, value);
    else if (!ir_op_is(instruction->op, IR_IS_CONTROL | IR_IS_FLOATING))
        lowering->lowered[value] = copy(lowering, instruction);
    if (lowering->offset_spaces[value])
        lower_prepare_offset(lowering, value);
}

void lower_program(const struct ir_program *program, const struct target *target, bool indexes_stream,
                   struct arena *arena, struct ir_program *lowered, struct kernel *kernel)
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
                      .varying = lower_find_varying(program, kernel->packs_workgroups, indexes_stream, scratch),
                      .lowered = ARENA_ARRAY(scratch, ir_value, count) },
        .frame = ARENA_UNINITIALISED(scratch, struct lower_frame, IR_MAX_NESTING + 1),
        .carrier = ARENA_ARRAY(scratch, ir_value, count),
    };
    struct lowering *lowering = &walk.lowering;
    walk.constructs = lower_choose_shapes(lowering);
    lowering->with_helpers = lower_find_places_of_helpers(program, lowering->varying, walk.constructs, scratch);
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
    bool has_varyings = program->module->stage == STAGE_FRAGMENT;
    for (ir_value value = 1; value < count; value++) {
        if (has_varyings && ir_op_is(ir_at(program, value)->op, IR_IS_CONTROL)) {
            read_varyings_from(lowering, value);
            has_varyings = false;
        }
        lower_instruction(&walk, value);
    }
    INVARIANT(scratch, lowering->mask == IR_NONE && walk.held.count == 0);
    *lowered = lowering->builder.program;
    arena_destroy(scratch);
}
