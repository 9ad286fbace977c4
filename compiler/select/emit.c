/* Adds VIR instructions to the open block. */
#include "compiler/select/selection.h"
#include "compiler/tuning.h"

uint32_t select_new_value(struct selection *selection)
{
    LIST_PUSH(selection->scratch, &selection->makers, UINT32_MAX);
    return vir_add_value(selection->vir, selection->line, selection->name);
}

struct vir_block *select_open_block(const struct selection *selection)
{
    return &selection->vir->blocks.items[selection->block];
}

struct vir_operand select_emit(struct selection *selection, struct vir_instruction instruction)
{
    struct vir_block *block = select_open_block(selection);
    instruction.result = selection->vir->values.count;
    instruction.line = selection->line;
    for (uint32_t i = 0; i < instruction.result_count; i++) {
        const uint32_t value = select_new_value(selection);
        selection->makers.items[value] = block->instructions.count;
    }
    *LIST_ADD(selection->vir->arena, &block->instructions) = instruction;
    if (instruction.flags != QPU_FLAGS_NONE || vir_reads_flags(&instruction))
        selection->flags_touched = block->instructions.count;
    return vir_value_operand(instruction.result);
}

struct vir_operand select_in_register(struct selection *selection, struct vir_operand operand)
{
    if (operand.kind != VIR_UNIFORM)
        return operand;
    struct vir_operand copy = select_emit(
        selection, (struct vir_instruction){
                       .kind = VIR_CONSTANT, .result_count = 1, .operands = { { VIR_UNIFORM, 0, operand.index } } });
    copy.unpack = operand.unpack;
    return copy;
}

static struct vir_operand in_shared_register(struct selection *selection, struct vir_operand uniform)
{
    const uint32_t copy = selection->recent_copy.index;
    if (selection->recent_uniform.kind == VIR_ABSENT || selection->recent_uniform.index != uniform.index ||
        copy < selection->first_value ||
        selection->makers.items[copy] + REUSE_UNIFORM_DISTANCE < select_open_block(selection)->instructions.count) {
        selection->recent_uniform = uniform;
        selection->recent_copy = select_in_register(selection, uniform);
    }
    return (struct vir_operand){ VIR_VALUE, uniform.unpack, selection->recent_copy.index };
}

struct vir_instruction select_make_alu(struct selection *selection, enum qpu_op op, struct vir_operand a,
                                       struct vir_operand b)
{
    if (a.kind == VIR_UNIFORM && b.kind == VIR_UNIFORM) {
        if (vir_small_immediate(selection->vir, a) < 0)
            a = in_shared_register(selection, a);
        else
            b = in_shared_register(selection, b);
    }
    return (struct vir_instruction){ .kind = VIR_ALU, .op = (uint8_t)op, .result_count = 1, .operands = { a, b } };
}

struct vir_operand select_emit_alu(struct selection *selection, enum qpu_op op, struct vir_operand a,
                                   struct vir_operand b)
{
    return select_emit(selection, select_make_alu(selection, op, a, b));
}

struct vir_instruction *select_maker_of(const struct selection *selection, struct vir_operand operand)
{
    if (operand.kind != VIR_VALUE || operand.index < selection->first_value ||
        selection->makers.items[operand.index] == UINT32_MAX)
        return NULL;
    struct vir_instruction *maker =
        &select_open_block(selection)->instructions.items[selection->makers.items[operand.index]];
    return maker->kind == VIR_ALU && maker->flags == QPU_FLAGS_NONE && !vir_reads_flags(maker) ? maker : NULL;
}

void select_set_word(struct selection *selection, ir_value value, struct vir_operand operand)
{
    selection->values[value].word = (struct select_copy){ operand, selection->block };
}
