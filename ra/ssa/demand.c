/* An instruction needs room for its dying uses before it and for its results after it, and the two may share
 * registers. What it destroys is no use to the values that live across it, so that counts too. */
#include "ra/ssa/demand.h"

void ra_room_init(struct ra_room *room, const struct ra_target *target, struct ra_set usable)
{
    room->usable = usable;
    room->count = set_count(usable);
    for (uint32_t s = 0; s < target->set_count; s++)
        room->in_set[s] = (uint8_t)set_count(set_and(usable, target->sets[s]));
}

/* Registers that are taken on one side of an instruction only. */
struct demand_side {
    uint32_t weight;
    uint32_t confined; /* the part that cannot lie in the clobbered registers */
};

static inline void add_to_side(struct demand_side *side, uint32_t size, struct ra_set allowed, struct ra_set clobbered)
{
    side->weight += size;
    side->confined += set_meets(allowed, clobbered) ? 0 : size;
}

uint32_t ra_overhead(const struct ra_analysis *analysis, const struct ra_room *room,
                     const struct ra_instruction *instruction, const uint8_t *flags)
{
    const struct ra_set *sets = analysis->target->sets;
    const struct ra_set clobbered = set_and(sets[instruction->clobbers], room->usable);
    const struct ra_operand *operands = instruction->operands;
    const uint32_t first_use = instruction->result_count;
    struct demand_side before = { 0 }, after = { 0 };
    uint32_t untied = 0;
    for (uint32_t u = first_use; u < first_use + instruction->use_count; u++) {
        const struct ra_set allowed = sets[operands[u].allowed];
        /* A value that lives on needs a copy if it must be read from a register that is about to be lost. */
        if (flags[u] == OPERAND_LAST || (flags[u] == 0 && set_within(set_and(allowed, room->usable), clobbered)))
            add_to_side(&before, ra_size(analysis, operands[u].value), allowed, clobbered);
    }
    for (uint32_t r = 0; r < first_use; r++) {
        const uint32_t size = ra_size(analysis, operands[r].value);
        add_to_side(&after, size, sets[operands[r].allowed], clobbered);
        if (operands[r].tie == RA_NO_TIE) {
            untied += size;
            continue;
        }
        const uint32_t u = first_use + operands[r].tie;
        bool copied = !(flags[u] & OPERAND_LAST);
        for (uint32_t earlier = 0; earlier < r; earlier++)
            copied |= operands[earlier].tie != RA_NO_TIE &&
                      operands[first_use + operands[earlier].tie].value == operands[u].value;
        if (copied)
            add_to_side(&before, size, sets[operands[u].allowed], clobbered);
    }
    if (instruction->flags & RA_SEPARATE) {
        before.weight += untied;
        before.confined += after.confined;
    }
    return max_u32(max_u32(before.weight, after.weight),
                   room->in_set[instruction->clobbers] + max_u32(before.confined, after.confined));
}

uint32_t ra_block_demand(const struct ra_analysis *analysis, const struct ra_room *room, uint32_t block, uint32_t floor)
{
    const struct ra_block *code = &analysis->program->blocks[block];
    const struct ra_block_facts *facts = &analysis->blocks[block];
    const uint8_t *flags = analysis->operand_flags + facts->first_operand;
    uint32_t most = max_u32(analysis->across[facts->start], analysis->across[facts->end]);
    for (uint32_t i = 0; i < code->instructions.count; i++) {
        const struct ra_instruction *instruction = &code->instructions.items[i];
        const uint32_t across = analysis->across[facts->start + 1 + i];
        const uint32_t operand_count = ra_operand_count(instruction);
        if (analysis->has_vectors ||
            across + room->in_set[instruction->clobbers] + operand_count > max_u32(most, floor))
            most = max_u32(most, across + ra_overhead(analysis, room, instruction, flags));
        flags += operand_count;
    }
    return most;
}
