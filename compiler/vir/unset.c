/* Follows unset bits forward through the program, and round its loops. */
#include "compiler/vir/vir.h"

enum {
    MAX_SWEEPS = 3, /* each takes unset bits once more round the loops; the last gives up, and suspects every phi */
};

static bool may_read_unset(const struct vir_instruction *instruction, const bool *unset)
{
    bool found = instruction->kind == VIR_LOOKUP && instruction->memory != VIR_MEMORY_CONSTANT &&
                 instruction->memory != VIR_MEMORY_BUFFERS;
    for (uint32_t i = 0; i < VIR_MAX_OPERANDS; i++)
        found |= instruction->operands[i].kind == VIR_VALUE && unset[instruction->operands[i].index];
    return found;
}

/* Returns whether a phi has changed. */
static bool follow_phis(const struct vir_block *block, bool gives_up, bool *unset)
{
    bool changed = false;
    for (uint32_t i = 0; i < block->phis.count; i++) {
        const struct vir_phi *phi = &block->phis.items[i];
        bool found = gives_up;
        for (uint32_t k = 0; k < 2; k++)
            found |= phi->sources[k].kind == VIR_ABSENT || unset[phi->sources[k].index];
        changed |= found && !unset[phi->result];
        unset[phi->result] |= found;
    }
    return changed;
}

const bool *vir_find_unset(const struct vir_program *program, struct arena *scratch)
{
    const struct vir_block *blocks = program->blocks.items, *end = blocks + program->blocks.count;
    bool *unset = ARENA_ARRAY(scratch, bool, program->values.count);
    for (uint32_t sweep = 1, changed = true; changed; sweep++) {
        for (const struct vir_block *block = blocks; block < end; block++) {
            follow_phis(block, sweep == MAX_SWEEPS, unset);
            for (uint32_t i = 0; i < block->instructions.count; i++) {
                const struct vir_instruction *instruction = &block->instructions.items[i];
                if (may_read_unset(instruction, unset))
                    memset(&unset[instruction->result], true, instruction->result_count);
            }
        }
        changed = false;
        for (const struct vir_block *block = blocks; block < end; block++)
            changed |= follow_phis(block, false, unset);
    }
    return unset;
}
