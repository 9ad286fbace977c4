#include "ra/survey.h"

#include "ra/ssa/demand.h"

/* The weights of the uses that die at an instruction, and of its results. */
struct turnover {
    uint32_t dying, born;
};

static struct turnover turnover_of(const struct ra_analysis *analysis, const struct ra_instruction *instruction,
                                   const uint8_t *flags)
{
    struct turnover turnover = { 0 };
    for (uint32_t o = 0; o < ra_operand_count(instruction); o++) {
        const uint32_t size = ra_size(analysis, instruction->operands[o].value);
        if (o < instruction->result_count)
            turnover.born += size;
        else if (flags[o] == OPERAND_LAST)
            turnover.dying += size;
    }
    return turnover;
}

/* `after` says whether the peak lies just after the position, or just before it. */
static void list_peak(const struct ra_analysis *analysis, uint32_t position, bool after, struct arena *arena,
                      index_list *values)
{
    const uint32_t block = analysis->peak.block;
    for (uint32_t v = 0; v < analysis->program->value_count; v++) {
        const struct ra_life *life = &analysis->lives[v];
        if (!life->defined || life->position >= position + after || !ra_dominates(analysis, life->block, block))
            continue;
        if ((after && life->position == position) || ra_live_after(analysis, block, position - !after, v))
            LIST_PUSH(arena, values, v);
    }
}

struct ra_survey ra_survey(const struct ra_target *target, const struct ra_program *program, struct arena *arena)
{
    struct ra_analysis analysis = { .target = target, .program = program, .arena = arena_child(arena) };
    ra_analyse_flow(&analysis);
    ra_analyse_liveness(&analysis);
    struct ra_room room;
    ra_room_init(&room, target, target->general);
    struct ra_survey survey = { .pressure = ARENA_ARRAY(arena, uint32_t, analysis.position_count),
                                .peak = analysis.peak };
    uint32_t *pressure = survey.pressure;
    const uint8_t *flags = analysis.operand_flags;
    bool peaks_after = false;
    for (uint32_t b = 0; b < program->block_count; b++) {
        const struct ra_block *block = &program->blocks[b];
        survey.demand = max_u32(survey.demand, ra_block_demand(&analysis, &room, b, 0));
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            const struct turnover turnover = turnover_of(&analysis, &block->instructions.items[i], flags);
            *pressure++ = analysis.across[analysis.blocks[b].start + 1 + i] + max_u32(turnover.dying, turnover.born);
            flags += ra_operand_count(&block->instructions.items[i]);
            if (b == survey.peak.block && i == survey.peak.instruction)
                peaks_after = turnover.born >= turnover.dying;
        }
    }
    list_peak(&analysis, analysis.blocks[survey.peak.block].start + 1 + survey.peak.instruction, peaks_after, arena,
              &survey.at_peak);
    arena_destroy(analysis.arena);
    return survey;
}
