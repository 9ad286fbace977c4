/* Gives each object its place in shared memory, scratch or the table, and each access its offset and predicate. */
#include "compiler/lower/lowering.h"

static const struct ir_object *object_of(const struct ir_program *program, const struct ir_instruction *access)
{
    return &program->module->objects.items[access->object];
}

bool lower_needs_whole_workgroups(const struct ir_program *program)
{
    for (ir_value value = 1; value < program->instructions.count; value++) {
        const struct ir_instruction *instruction = ir_at(program, value);
        if (instruction->op == IR_BARRIER ||
            (ir_op_is(instruction->op, IR_IS_MEMORY) && object_of(program, instruction)->space == IR_SPACE_SHARED))
            return true;
    }
    return program->module->uses_subgroups;
}

bool lower_is_always_in_range(const struct ir_program *program, const struct ir_instruction *access)
{
    /* Only a constant will do: a range may have been worked out from conditions that inactive lanes fail. */
    const struct ir_instruction *offset = ir_at(program, access->operands[0]);
    return offset->op == IR_CONSTANT && (uint64_t)(uint32_t)(offset->immediate + access->immediate) + access->detail <=
                                            object_of(program, access)->bytes;
}

bool lower_is_streamable(const struct ir_program *program, const struct ir_instruction *load)
{
    const struct ir_object *object = object_of(program, load);
    return (object->read_only || object->space == IR_SPACE_PUSH || object->space == IR_SPACE_TABLE) &&
           load->detail == 4;
}

/* Scratch holds word w of a lane at 64 w + 4 lane, so that a lookup with one index touches one cache line. */
static uint32_t stride_of(enum ir_space space)
{
    return space == IR_SPACE_LOCAL ? QPU_LANES : 1;
}

static void emit_bases(struct lowering *lowering, const struct kernel *kernel)
{
    if (kernel->shared_bytes)
        lowering->shared_base = lower_with_constant(
            lowering, IR_MULTIPLY_24, lower_unary(lowering, IR_SHARED_SLOT, IR_NONE), kernel->shared_bytes);
    if (kernel->statistics.array_bytes) {
        const ir_value words =
            ir_add(&lowering->builder, &(struct ir_instruction){ .op = IR_UNIFORM, .detail = UNIFORM_SCRATCH_WORDS });
        const ir_value thread =
            lower_binary(lowering, IR_MULTIPLY_24, lower_unary(lowering, IR_THREAD_INDEX, IR_NONE), words);
        const ir_value word = lower_binary(lowering, IR_ADD, thread, lower_unary(lowering, IR_LANE, IR_NONE));
        lowering->scratch_base = lower_with_constant(lowering, IR_SHIFT_LEFT, word, 2);
    }
}

void lower_place_objects(struct lowering *lowering, struct kernel *kernel)
{
    const struct ir_program *program = lowering->program;
    const uint32_t object_count = program->module->objects.count;
    bool *placed = ARENA_ARRAY(lowering->scratch, bool, object_count);
    uint32_t space_bytes[IR_SPACE_TABLE + 1] = { 0 };
    lowering->placements = ARENA_ARRAY(lowering->scratch, uint32_t, object_count);
    lowering->offset_spaces = ARENA_ARRAY(lowering->scratch, uint8_t, program->instructions.count);
    for (ir_value value = 1; value < program->instructions.count; value++) {
        const struct ir_instruction *access = ir_at(program, value);
        if (!ir_op_is(access->op, IR_IS_MEMORY))
            continue;
        const struct ir_object *object = object_of(program, access);
        if (object->space == IR_SPACE_BUFFER || object->space == IR_SPACE_PUSH || object->space == IR_SPACE_ADDRESSED)
            continue;
        if (object->space != IR_SPACE_TABLE && !ir_op_is(ir_at(program, access->operands[0])->op, IR_IS_FLOATING))
            lowering->offset_spaces[access->operands[0]] |= (uint8_t)(1 << object->space);
        if (!placed[access->object]) {
            placed[access->object] = true;
            lowering->placements[access->object] = space_bytes[object->space];
            space_bytes[object->space] += round_up(object->bytes * stride_of(object->space), KERNEL_ADDRESS_ALIGNMENT);
        }
    }

    kernel->shared_bytes = space_bytes[IR_SPACE_SHARED];
    kernel->statistics.array_bytes = space_bytes[IR_SPACE_LOCAL];
    kernel->table_count = space_bytes[IR_SPACE_TABLE] / 4;
    uint32_t *table = ARENA_ARRAY(lowering->builder.arena, uint32_t, kernel->table_count);
    for (uint32_t i = 1; i < object_count; i++) {
        const struct ir_object *object = &program->module->objects.items[i];
        if (placed[i] && object->space == IR_SPACE_TABLE)
            memcpy(table + lowering->placements[i] / 4, object->words, object->bytes);
    }
    kernel->table = table;
    emit_bases(lowering, kernel);
}

static ir_value offset_in_space(struct lowering *lowering, ir_value offset, enum ir_space space)
{
    if (space == IR_SPACE_SHARED)
        return lower_binary(lowering, IR_ADD, offset, lowering->shared_base);
    if (space == IR_SPACE_LOCAL)
        return lower_binary(lowering, IR_ADD, lower_with_constant(lowering, IR_SHIFT_LEFT, offset, 4),
                            lowering->scratch_base);
    return offset;
}

void lower_prepare_offset(struct lowering *lowering, ir_value value)
{
    /* The builder hands the same sum to each access in scope. */
    for (uint32_t spaces = lowering->offset_spaces[value]; spaces; spaces &= spaces - 1)
        offset_in_space(lowering, lowering->lowered[value], (enum ir_space)lowest_bit(spaces));
}

/* An offset that keeps the access inside its object. The words of a vector get the same one, and so stay a vector. */
static ir_value harmless_offset(struct lowering *lowering, const struct ir_instruction *access)
{
    enum {
        VECTOR_BYTES = 16
    };
    const uint32_t added = access->immediate;
    if ((uint64_t)added + access->detail <= object_of(lowering->program, access)->bytes)
        return ir_constant(&lowering->builder, 0);
    return ir_constant(&lowering->builder, -((int32_t)added < 0 ? added : added - added % VECTOR_BYTES));
}

/* The inactive lanes write back what is there. */
static void merge_with_old_word(struct lowering *lowering, struct ir_instruction *store)
{
    struct ir_instruction load = *store;
    load.op = IR_LOAD;
    load.operands[1] = IR_NONE;
    const ir_value old = ir_add(&lowering->builder, &load);
    store->operands[1] = ir_emit(&lowering->builder, IR_SELECT, lowering->mask, store->operands[1], old);
}

ir_value lower_access(struct lowering *lowering, ir_value value)
{
    struct ir_instruction access = *ir_at(lowering->program, value);
    const struct ir_object *object = object_of(lowering->program, &access);
    const bool uniform_load = access.op == IR_LOAD && !lowering->varying[value];
    const bool every_lane =
        uniform_load || (access.op == IR_LOAD && lower_is_always_in_range(lowering->program, &access));
    access.flags |= lower_helper_flag(lowering, value);
    /* The TMU serves helper lanes only where no condition picks the lanes, so such an access must do without. */
    const bool for_helpers = !every_lane && lowering->mask && (access.flags & LOWERED_FOR_HELPERS);
    if (uniform_load && lower_is_streamable(lowering->program, &access))
        access.flags |= LOWERED_FROM_STREAM;
    for (uint32_t i = 0; i < IR_PREDICATE; i++)
        access.operands[i] = lowering->lowered[access.operands[i]];
    if (for_helpers)
        access.operands[0] = ir_emit(&lowering->builder, IR_SELECT, lowering->mask, access.operands[0],
                                     harmless_offset(lowering, &access));
    access.operands[0] = offset_in_space(lowering, access.operands[0], object->space);
    access.operands[IR_PREDICATE] = every_lane || for_helpers ? IR_NONE : lowering->mask;
    access.immediate = access.immediate * stride_of(object->space) + lowering->placements[access.object];
    if (for_helpers && access.op == IR_STORE)
        merge_with_old_word(lowering, &access);
    return ir_add(&lowering->builder, &access);
}
