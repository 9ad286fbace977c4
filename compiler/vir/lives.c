/* Lives as intervals of the program's order. */
#include "compiler/vir/vir.h"

struct loop_span {
    uint32_t start, end;
};

static void note_use(struct vir_lives *lives, struct vir_operand operand, uint32_t position,
                     const struct loop_span *loops, uint32_t depth)
{
    if (operand.kind != VIR_VALUE)
        return;
    while (depth > 0 && lives->made[operand.index] < loops[depth - 1].start)
        position = loops[--depth].end;
    lives->last_use[operand.index] = max_u32(lives->last_use[operand.index], position);
}

/* The block after which a phi's source is dead: not an empty ELSE arm, which would stretch it over the other. */
static uint32_t handing_over(const struct vir_program *program, const struct vir_block *block, uint32_t way)
{
    const struct vir_block *predecessor = &program->blocks.items[block->predecessors[way]];
    const bool empty_arm =
        way == 1 && predecessor->predecessor_count == 1 && !predecessor->instructions.count && predecessor < block;
    return empty_arm ? predecessor->predecessors[0] : block->predecessors[way];
}

struct vir_lives vir_find_lives(const struct vir_program *program, struct arena *scratch)
{
    struct vir_lives lives = { .starts = ARENA_ARRAY(scratch, uint32_t, program->blocks.count + 1),
                               .made = ARENA_UNINITIALISED(scratch, uint32_t, program->values.count),
                               .last_use = ARENA_ARRAY(scratch, uint32_t, program->values.count) };
    struct loop_span *loops = ARENA_UNINITIALISED(scratch, struct loop_span, program->blocks.count);
    for (uint32_t value = 0; value < program->values.count; value++)
        lives.made[value] = program->values.items[value].fixed == QPU_NO_REGISTER ? UINT32_MAX : 0;
    for (uint32_t index = 0; index < program->blocks.count; index++)
        lives.starts[index + 1] = lives.starts[index] + program->blocks.items[index].instructions.count + 2;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const struct vir_block *block = &program->blocks.items[index];
        const uint32_t depth = block->loop_depth, start = lives.starts[index];
        const bool header = vir_is_header(program, index);
        if (header)
            loops[depth - 1] = (struct loop_span){ start, lives.starts[block->predecessors[1] + 1] - 1 };
        for (uint32_t i = 0; i < block->phis.count; i++) {
            for (uint32_t way = 0; way < 2; way++)
                note_use(&lives, block->phis.items[i].sources[way],
                         lives.starts[handing_over(program, block, way) + 1] - 1, loops, depth - (header && way == 0));
            lives.made[block->phis.items[i].result] = start;
        }
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            const struct vir_instruction *instruction = &block->instructions.items[i];
            for (uint32_t k = 0; k < VIR_MAX_OPERANDS; k++)
                note_use(&lives, instruction->operands[k], start + 1 + i, loops, depth);
            for (uint32_t k = 0; k < instruction->result_count; k++)
                lives.made[instruction->result + k] = start + 1 + i;
        }
    }
    return lives;
}
