/* Which variable holds which register when, read back from the allocated program. */
#include "compiler/report/build.h"

#include "ra/set.h"

static struct ra_set live_before(const struct ra_instruction *instruction, struct ra_set live)
{
    for (uint32_t o = 0; o < ra_operand_count(instruction); o++)
        live = (o < instruction->result_count ? set_minus : set_or)(live, set_of(instruction->operands[o].number));
    return live;
}

/* By block. */
static const struct ra_set *find_live_out(const struct ra_program *program, struct arena *arena)
{
    struct ra_set *live_out = ARENA_ARRAY(arena, struct ra_set, program->block_count);
    for (bool again = true; again;) {
        again = false;
        for (uint32_t b = program->block_count; b-- > 0;) {
            const struct ra_block *block = &program->blocks[b];
            struct ra_set live = live_out[b];
            for (uint32_t i = block->instructions.count; i-- > 0;)
                live = live_before(&block->instructions.items[i], live);
            for (uint32_t p = 0; p < block->predecessor_count; p++) {
                struct ra_set *earlier = &live_out[block->predecessors[p]];
                again |= block->predecessors[p] >= b && !set_within(live, *earlier);
                *earlier = set_or(*earlier, live);
            }
        }
    }
    return live_out;
}

struct mapper {
    struct spill_report *report;
    struct arena *arena;
    uint32_t open[RA_MAX_REGISTERS]; /* the register's latest tenancy + 1 */
};

/* The register holds the variable from `first` to `last`. */
static void hold(struct mapper *mapper, uint32_t number, uint32_t variable, uint32_t first, uint32_t last)
{
    struct report_tenancy *latest =
        mapper->open[number] ? &mapper->report->tenancies.items[mapper->open[number] - 1] : NULL;
    if (latest && latest->variable == variable && latest->last + 1 >= first) {
        latest->last = last;
        return;
    }
    LIST_PUSH(mapper->arena, &mapper->report->tenancies, { first, last, variable, (uint8_t)number });
    mapper->open[number] = mapper->report->tenancies.count;
}

/* The values in the registers at the start of a block: those of its first predecessor, where the sources of its phis
 * have become the phis. `phi_of` is by value, + 1, and zero before and after. */
static void inherit_tenants(const struct ra_block *block, const uint32_t *before, uint32_t *tenants, uint32_t *phi_of)
{
    for (uint32_t p = 0; p < block->phis.count; p++)
        if (block->phis.items[p].sources[0] != RA_NO_VALUE)
            phi_of[block->phis.items[p].sources[0]] = block->phis.items[p].result + 1;
    for (uint32_t number = 0; number < RA_MAX_REGISTERS; number++)
        tenants[number] = phi_of[before[number]] ? phi_of[before[number]] - 1 : before[number];
    for (uint32_t p = 0; p < block->phis.count; p++)
        if (block->phis.items[p].sources[0] != RA_NO_VALUE)
            phi_of[block->phis.items[p].sources[0]] = 0;
}

void report_map_registers(const struct attempt *attempt, const uint32_t *variable_of, struct arena *arena,
                          struct spill_report *report)
{
    const struct ra_program *program = &attempt->allocation.result.program;
    if (program->value_count == 0)
        return;
    const struct ra_set *live_out = find_live_out(program, attempt->arena);
    uint32_t(*tenants)[RA_MAX_REGISTERS] = arena_zeroed(attempt->arena, program->block_count, sizeof *tenants);
    uint32_t *phi_of = ARENA_ARRAY(attempt->arena, uint32_t, program->value_count);
    struct mapper mapper = { .report = report, .arena = arena };
    for (uint32_t b = 0, step = 0; b < program->block_count; b++) {
        const struct ra_block *block = &program->blocks[b];
        if (b > 0)
            inherit_tenants(&attempt->allocation.program.blocks[b], tenants[block->predecessors[0]], tenants[b],
                            phi_of);
        uint32_t since[RA_MAX_REGISTERS];
        for (uint32_t number = 0; number < RA_MAX_REGISTERS; number++)
            since[number] = step;
        for (uint32_t i = 0; i < block->instructions.count; i++, step++) {
            const struct ra_instruction *instruction = &block->instructions.items[i];
            for (uint32_t o = ra_operand_count(instruction); o-- > 0;) {
                const uint32_t number = instruction->operands[o].number;
                tenants[b][number] = instruction->operands[o].value;
                hold(&mapper, number, variable_of[tenants[b][number]],
                     o < instruction->result_count ? step : since[number], step);
                since[number] = step;
            }
        }
        SET_FOR_EACH(number, live_out[b])
            if (block->instructions.count)
                hold(&mapper, number.at, variable_of[tenants[b][number.at]], since[number.at], step - 1);
    }
}
