/* Frees what a fragment shader writes to the tile buffer for spilling. */
#include "compiler/allocate/allocate.h"

static uint32_t add_copy(struct vir_program *vir, struct vir_block *block, uint32_t value, uint32_t line)
{
    const struct vir_value original = vir->values.items[value];
    const uint32_t copy = vir_add_value(vir, original.line, original.name);
    LIST_PUSH(vir->arena, &block->instructions,
              (struct vir_instruction){ .kind = VIR_ALU,
                                        .op = QPU_OP_MOV,
                                        .result = copy,
                                        .result_count = 1,
                                        .operands = { vir_value_operand(value) },
                                        .line = line });
    return copy;
}

void allocate_copy_outputs(struct vir_program *vir)
{
    struct vir_block *block = &vir->blocks.items[vir->blocks.count - 1];
    uint32_t lock = 0;
    while (lock < block->instructions.count && block->instructions.items[lock].kind != VIR_LOCK)
        lock++;
    const uint32_t count = block->instructions.count - lock;
    INVARIANT(vir->arena, count > 0);
    struct vir_instruction *ending = arena_copy(vir->arena, block->instructions.items + lock, count, sizeof *ending);
    uint32_t *replacement = ARENA_ARRAY(vir->arena, uint32_t, vir->values.count); /* 1 + a value, or 0 */
    block->instructions.count = lock;
    for (struct vir_instruction *user = ending; user < ending + count; user++) {
        for (struct vir_operand *operand = user->operands; operand < user->operands + VIR_MAX_OPERANDS; operand++) {
            if (operand->kind != VIR_VALUE)
                continue;
            if (!replacement[operand->index])
                replacement[operand->index] = 1 + add_copy(vir, block, operand->index, user->line);
            operand->index = replacement[operand->index] - 1;
        }
        for (uint32_t value = user->result; value < user->result + user->result_count; value++)
            replacement[value] = 1 + value;
    }
    for (uint32_t i = 0; i < count; i++)
        LIST_PUSH(vir->arena, &block->instructions, ending[i]);
}
