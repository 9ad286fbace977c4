/* OpLoad, OpStore, OpCopyMemory and OpArrayLength, and their memory operands. */
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/memory/access.h"
#include "compiler/spirv/memory/pointer_values.h"

/* The pointer in word `index`, made volatile if the memory operands from word `operands` on ask for it. */
static const struct spirv_pointer *qualified_pointer(struct spirv_reader *reader, uint32_t index, uint32_t operands)
{
    const uint32_t visible =
        SpvMemoryAccessVolatileMask | SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask;
    const struct spirv_pointer *pointer = spirv_pointer(reader, word(reader, index));
    /* A copy may have a second mask; taking its other operands for masks too errs on the safe side. */
    const uint32_t end = opcode(reader) == SpvOpCopyMemory ? reader->length : min_u32(reader->length, operands + 1);
    for (uint32_t i = operands; i < end; i++) {
        if (word(reader, i) & visible) {
            struct spirv_pointer *changed = arena_copy(reader->scratch, pointer, 1, sizeof *pointer);
            changed->is_volatile = true;
            return changed;
        }
    }
    return pointer;
}

/* Masking an address with the alignment that its access declares lets the scheduler join the parts of a composite. */
static const struct spirv_pointer *aligned_pointer(struct spirv_reader *reader, uint32_t index, uint32_t operands)
{
    const struct spirv_pointer *pointer = qualified_pointer(reader, index, operands);
    if (pointer->variable->kind != VARIABLE_ADDRESSED || reader->length <= operands + 1 ||
        !(word(reader, operands) & SpvMemoryAccessAlignedMask))
        return pointer;
    const uint32_t alignment = min_u32(word(reader, operands + 1), KERNEL_ADDRESS_ALIGNMENT);
    if (is_leaf(pointer->type) || alignment <= pointer->type->bytes || !is_power_of_two(alignment) ||
        pointer->offset % alignment)
        return pointer;
    struct spirv_pointer *aligned = arena_copy(reader->scratch, pointer, 1, sizeof *pointer);
    aligned->varying[POINTER_OFFSET] = with_integer(reader, IR_AND, pointer->varying[POINTER_OFFSET], 0 - alignment);
    return aligned;
}

static void read_array_length(struct spirv_reader *reader)
{
    struct spirv_pointer pointer = *spirv_pointer(reader, word(reader, 3));
    if (pointer.variable->kind != VARIABLE_BUFFER || pointer.type->kind != TYPE_STRUCT)
        INVALID(reader, "its operand is not a buffer");
    spirv_step(reader, &pointer, word(reader, 4));
    if (pointer.type->kind != TYPE_RUNTIME_ARRAY || !pointer.type->stride)
        INVALID(reader, "the member is not a runtime array with an ArrayStride");
    ir_value size = spirv_buffer_bytes(reader, &pointer);
    size = with_integer(reader, IR_MAX_UNSIGNED, size, pointer.offset);
    size = with_integer(reader, IR_SUBTRACT, size, pointer.offset);
    spirv_set_scalar_result(reader, TYPE_INTEGER, with_integer(reader, IR_DIVIDE, size, pointer.type->stride));
}

void spirv_memory_instruction(struct spirv_reader *reader)
{
    if (opcode(reader) == SpvOpLoad) {
        const struct spirv_pointer *source = aligned_pointer(reader, 3, 4);
        spirv_require_alike(reader, result_type(reader), source->type);
        set_result(reader, spirv_load(reader, source).words);
    } else if (opcode(reader) == SpvOpStore) {
        const struct spirv_pointer *target = aligned_pointer(reader, 1, 3);
        if (target->variable->kind != VARIABLE_CONSTANT || word(reader, 2) != target->variable->initialiser)
            spirv_store(reader, target, spirv_any_operand(reader, 2));
    } else if (opcode(reader) == SpvOpCopyMemory) {
        const struct spirv_pointer *target = qualified_pointer(reader, 1, 3);
        const struct spirv_pointer *source = qualified_pointer(reader, 2, 3);
        spirv_store(reader, target, spirv_load(reader, source));
    } else {
        read_array_length(reader);
    }
}
