/* The `trivial` allocator, for debugging: one register for each value, never reused. No choice in it rests on
 * liveness, so a wrong result that goes away under it points at the liveness of the others. */
#include "ra/allocators.h"
#include "ra/copies.h"

struct trivial {
    const struct ra_analysis *analysis;
    struct ra_output output;
    struct ra_set unused; /* the general registers that no value has */
    uint8_t *home;        /* by value */
};

static struct ra_set never_clobbered(const struct ra_analysis *analysis)
{
    struct ra_set safe = analysis->target->general;
    for (uint32_t b = 0; b < analysis->program->block_count; b++) {
        const struct ra_block *block = &analysis->program->blocks[b];
        for (uint32_t i = 0; i < block->instructions.count; i++)
            safe = set_minus(safe, analysis->target->sets[block->instructions.items[i].clobbers]);
    }
    return safe;
}

/* Takes `first`, if it is among the choices, or else the lowest of them. */
static uint32_t take(struct ra_set *room, struct ra_set choices, const struct ra_value *value, uint32_t first)
{
    const struct ra_set starts = set_starts(set_and(*room, choices), value);
    const uint32_t number = set_holds(starts, first) ? first : set_first(starts);
    if (number != RA_NO_REGISTER)
        *room = set_minus(*room, set_range(number, value->size));
    return number;
}

static bool give_homes(struct trivial *trivial, struct error *error)
{
    const struct ra_analysis *analysis = trivial->analysis;
    const struct ra_program *program = analysis->program;
    const struct ra_set safe = never_clobbered(analysis);
    uint32_t needed = 0;
    bool placed = true;
    for (uint32_t fixed = 2; fixed-- > 0;)
        for (uint32_t v = 0; v < program->value_count; v++) {
            const struct ra_value *value = &program->values[v];
            if (!analysis->lives[v].defined || (value->fixed != RA_NO_REGISTER) != fixed)
                continue;
            trivial->home[v] = (uint8_t)take(&trivial->unused, safe, value, value->fixed);
            placed &= trivial->home[v] != RA_NO_REGISTER;
            needed += round_up(value->size, value->alignment);
        }
    return placed || error_set(error, ERROR_REGISTERS, "the trivial allocator needs %u registers, has %u", needed,
                               set_count(safe));
}

/* An operand that may not be in its value's register passes through an unused one. */
static bool write_instruction(struct trivial *trivial, const struct ra_instruction *instruction,
                              struct ra_operand *operands)
{
    const struct ra_analysis *analysis = trivial->analysis;
    const uint32_t first_use = instruction->result_count;
    struct ra_set spare = trivial->unused;
    for (uint32_t o = 0; o < first_use + instruction->use_count; o++) {
        operands[o] = instruction->operands[o];
        const struct ra_value *value = &analysis->program->values[operands[o].value];
        const uint32_t home = trivial->home[operands[o].value];
        const uint32_t tied = o < first_use ? RA_NONE : ra_result_tied_to(instruction, o - first_use);
        struct ra_set allowed = analysis->target->sets[operands[o].allowed];
        if (o < first_use && operands[o].tie != RA_NO_TIE)
            allowed =
                set_and(allowed, analysis->target->sets[instruction->operands[first_use + operands[o].tie].allowed]);
        if (tied != RA_NONE)
            operands[o].number = operands[tied].number;
        else if (set_within(set_range(home, value->size), allowed))
            operands[o].number = (uint8_t)home;
        else
            operands[o].number = (uint8_t)take(&spare, allowed, value, RA_NO_REGISTER);
        if (operands[o].number == RA_NO_REGISTER)
            return false;
        if (o >= first_use)
            ra_output_value(&trivial->output, operands[o].number, home, operands[o].value);
    }
    ra_output_client(&trivial->output, instruction, operands);
    for (uint32_t r = 0; r < first_use; r++)
        ra_output_value(&trivial->output, trivial->home[operands[r].value], operands[r].number, operands[r].value);
    return true;
}

static void write_edge(struct trivial *trivial, struct ra_copier *copier, uint32_t from, uint32_t to)
{
    const struct ra_block *block = &trivial->analysis->program->blocks[to];
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const uint32_t source = block->phis.items[p].sources[ra_edge_index(block, from)];
        if (source != RA_NO_VALUE)
            ra_copier_add(copier, trivial->home[block->phis.items[p].result], trivial->home[source], source);
    }
    ra_copier_flush(copier);
}

bool ra_allocate_trivial(const struct ra_analysis *analysis, const struct ra_options *options, struct arena *arena,
                         struct ra_result *result, struct error *error)
{
    (void)options;
    const struct ra_program *program = analysis->program;
    struct trivial trivial = {
        .analysis = analysis,
        .unused = analysis->target->general,
        .home = ARENA_ARRAY(analysis->arena, uint8_t, program->value_count),
    };
    if (!give_homes(&trivial, error))
        return false;
    trivial.output = ra_output_start(analysis, arena, result);
    struct ra_copier *copier = ra_copier_new(&trivial.output, trivial.unused, 0);
    struct ra_operand *operands = trivial.output.operands;
    for (uint32_t b = 0; b < program->block_count; b++) {
        const struct ra_block *block = &program->blocks[b];
        ra_output_open(&trivial.output, b, 0);
        for (uint32_t f = 0; f < analysis->fixed.count && b == 0; f++) {
            const uint32_t value = analysis->fixed.items[f];
            ra_copier_add(copier, trivial.home[value], program->values[value].fixed, value);
        }
        ra_copier_flush(copier);
        if (block->predecessor_count == 1)
            write_edge(&trivial, copier, block->predecessors[0], b);
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            const struct ra_instruction *instruction = &block->instructions.items[i];
            if (!write_instruction(&trivial, instruction, operands))
                return error_set(error, ERROR_REGISTERS,
                                 "the trivial allocator needs one more register of a class than it has");
            operands += instruction->result_count + instruction->use_count;
        }
        if (block->successor_count == 1 && program->blocks[block->successors[0]].predecessor_count == 2)
            write_edge(&trivial, copier, b, block->successors[0]);
    }
    return true;
}
