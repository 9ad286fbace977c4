/* The steps of the report, their pressure, and their places in the finished code. */
#include "compiler/report/build.h"

#include "ra/set.h"
#include "ra/survey.h"

void report_number_steps(struct vir_program *allocated)
{
    for (uint32_t b = 0, step = 0; b < allocated->blocks.count; b++)
        for (uint32_t i = 0; i < allocated->blocks.items[b].instructions.count; i++)
            allocated->blocks.items[b].instructions.items[i].line = ++step;
}

/* Spill code and moves take their line and pressure from the client's instruction before them, and fills from the one
 * that they serve. */
static void list_steps(const struct allocation *allocation, const struct ra_survey *survey, const uint32_t *variable_of,
                       struct arena *arena, struct spill_report *report)
{
    const struct ra_program *program = &allocation->result.program;
    uint32_t line = 0, pressure = 0;
    for (uint32_t b = 0; b < program->block_count; b++) {
        const struct ra_block *block = &program->blocks[b], *input = &allocation->program.blocks[b];
        for (uint32_t i = 0, next = 0; i < block->instructions.count; i++) {
            const struct ra_instruction *instruction = &block->instructions.items[i];
            if (instruction->kind == RA_CLIENT)
                next = instruction->client - input->instructions.items[0].client;
            if (instruction->kind != RA_SPILL && next < input->instructions.count) {
                const uint32_t client = input->instructions.items[next].client;
                line = allocation->instructions[client]->line ? allocation->instructions[client]->line : line;
                pressure = survey->pressure[client];
            }
            if (b == survey->peak.block && next <= survey->peak.instruction)
                report->peak_step = report->steps.count;
            next += instruction->kind == RA_CLIENT;
            const bool spill_code = instruction->kind == RA_SPILL || instruction->kind == RA_FILL;
            LIST_PUSH(arena, &report->steps,
                      { .kind = (enum ra_kind)instruction->kind,
                        .line = line,
                        .pressure = pressure,
                        .variable = spill_code ? variable_of[instruction->operands[0].value] : REPORT_NONE,
                        .instruction = REPORT_NONE,
                        .loop_depth = block->loop_depth });
        }
    }
}

/* A step that shares its instructions with others has none of its own, and borrows a neighbour's in its block. */
static void find_instructions(const struct ra_program *program, const uint32_t *origins, uint32_t code_count,
                              struct arena *arena, struct spill_report *report)
{
    struct report_step *steps = report->steps.items;
    uint32_t *lines = ARENA_ARRAY(arena, uint32_t, code_count);
    report->lines = lines;
    for (uint32_t index = code_count; index-- > 0;)
        if (origins[index]) {
            lines[index] = steps[origins[index] - 1].line;
            steps[origins[index] - 1].instruction = index;
        }
    for (uint32_t b = 0; b < program->block_count; steps += program->blocks[b++].instructions.count) {
        const uint32_t count = program->blocks[b].instructions.count;
        for (uint32_t i = 1; i < count; i++)
            if (steps[i].instruction == REPORT_NONE)
                steps[i].instruction = steps[i - 1].instruction;
        for (uint32_t i = count; i-- > 1;)
            if (steps[i - 1].instruction == REPORT_NONE)
                steps[i - 1].instruction = steps[i].instruction;
    }
}

static uint32_t excess(uint32_t needed, uint32_t available)
{
    return needed - min_u32(needed, available);
}

void report_build(const struct attempt *attempt, const uint32_t *origins, uint32_t code_count, struct arena *arena,
                  struct spill_report *report)
{
    const struct allocation *allocation = &attempt->allocation;
    const struct ra_survey survey = ra_survey(&allocation->target, &allocation->program, attempt->arena);
    *report = (struct spill_report){ .file_registers = attempt->file_registers,
                                     .accumulators = set_count(allocation->target.accumulators),
                                     .peak_pressure = survey.peak.pressure };
    const uint32_t *variable_of = report_name_values(attempt, arena, report);
    uint32_t demand = survey.demand;
    for (uint32_t i = 0; i < survey.at_peak.count; i++) {
        report->variables.items[variable_of[survey.at_peak.items[i]]].at_peak++;
        demand -= allocation->program.values[survey.at_peak.items[i]].rematerialisable;
    }
    report->over_no_spills = excess(demand, report->file_registers + report->accumulators);
    report->over_four_threads =
        excess(demand, min_u32(report->file_registers, target_file_registers(4)) + report->accumulators);

    list_steps(allocation, &survey, variable_of, arena, report);
    find_instructions(&allocation->result.program, origins, code_count, arena, report);
    report_explain(attempt, variable_of, report);
    report_map_registers(attempt, variable_of, arena, report);
    report_list_arrays(attempt, arena, report);
}
