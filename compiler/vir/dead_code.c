/* Instruction selection emits every value where it is made and folds it into its users later, which leaves many
 * dead. Dead cycles went with the IR's, so counting uses is enough. */
#include "compiler/vir/vir.h"

static void count_uses(uint32_t *uses, const struct vir_operand *operands, uint32_t count, uint32_t step)
{
    for (uint32_t i = 0; i < count; i++)
        if (operands[i].kind == VIR_VALUE)
            uses[operands[i].index] += step;
}

static bool is_computation(const struct vir_instruction *instruction)
{
    return instruction->kind != VIR_LOOKUP && instruction->kind != VIR_STREAM && instruction->kind != VIR_VARYING &&
           instruction->result_count == 1;
}

static void sweep_block(struct vir_block *block, uint32_t *uses)
{
    uint32_t first = block->instructions.count;
    for (uint32_t i = first; i-- > 0;) {
        struct vir_instruction *instruction = &block->instructions.items[i];
        if (is_computation(instruction) && !uses[instruction->result]) {
            if (instruction->flags == QPU_FLAGS_NONE) {
                count_uses(uses, instruction->operands, VIR_OLD + 1, UINT32_MAX);
                continue;
            }
            instruction->result_count = 0;
        }
        if (--first != i)
            block->instructions.items[first] = *instruction;
    }
    if (first) {
        block->instructions.items += first;
        block->instructions.count -= first;
        block->instructions.capacity -= first;
    }
}

static void sweep_phis(struct vir_block *block, uint32_t *uses)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->phis.count; i++) {
        const struct vir_phi phi = block->phis.items[i];
        if (uses[phi.result])
            block->phis.items[kept++] = phi;
        else
            count_uses(uses, phi.sources, 2, UINT32_MAX);
    }
    block->phis.count = kept;
}

void vir_remove_dead_code(struct vir_program *program, struct arena *scratch)
{
    uint32_t *uses = ARENA_ARRAY(scratch, uint32_t, program->values.count);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const struct vir_block *block = &program->blocks.items[index];
        for (uint32_t i = 0; i < block->phis.count; i++)
            count_uses(uses, block->phis.items[i].sources, 2, 1);
        for (uint32_t i = 0; i < block->instructions.count; i++)
            count_uses(uses, block->instructions.items[i].operands, VIR_MAX_OPERANDS, 1);
    }
    /* A loop's phis first, since what they take from the back edge comes after them. */
    for (uint32_t index = 0; index < program->blocks.count; index++)
        sweep_phis(&program->blocks.items[index], uses);
    for (uint32_t index = program->blocks.count; index-- > 0;) {
        sweep_block(&program->blocks.items[index], uses);
        sweep_phis(&program->blocks.items[index], uses);
    }
}
