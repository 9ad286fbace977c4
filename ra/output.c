#include "ra/output.h"

struct ra_output ra_output_start(const struct ra_analysis *analysis, struct arena *arena, struct ra_result *result)
{
    const struct ra_program *program = analysis->program;
    *result = (struct ra_result){ .program = *program, .peak = analysis->peak };
    result->program.blocks = arena_copy(arena, program->blocks, program->block_count, sizeof *program->blocks);
    for (uint32_t b = 0; b < program->block_count; b++) {
        struct ra_block *block = &result->program.blocks[b];
        memset(&block->phis, 0, sizeof block->phis);
        memset(&block->instructions, 0, sizeof block->instructions);
    }
    return (struct ra_output){
        .analysis = analysis,
        .arena = arena,
        .result = result,
        .operands = ARENA_UNINITIALISED(arena, struct ra_operand, analysis->operand_count),
    };
}

void ra_output_open(struct ra_output *output, uint32_t block, uint32_t extra)
{
    output->block = &output->result->program.blocks[block];
    const uint32_t wanted = output->analysis->program->blocks[block].instructions.count + extra;
    LIST_RESERVE(output->arena, &output->block->instructions, wanted);
}

static struct ra_instruction *add(struct ra_output *output, enum ra_kind kind, uint8_t result_count, uint8_t use_count)
{
    struct ra_instruction *added = LIST_ADD(output->arena, &output->block->instructions);
    *added = (struct ra_instruction){ .kind = (uint8_t)kind, .result_count = result_count, .use_count = use_count };
    added->operands = ARENA_UNINITIALISED(output->arena, struct ra_operand, (size_t)result_count + use_count);
    return added;
}

static struct ra_operand operand(uint32_t number, struct ra_content content)
{
    return (
        struct ra_operand){ .value = content.value, .tie = RA_NO_TIE, .number = (uint8_t)number, .part = content.part };
}

void ra_output_transfer(struct ra_output *output, uint32_t to, uint32_t from, struct ra_content content)
{
    struct ra_result *result = output->result;
    struct ra_instruction *added;
    if (from == RA_RECOMPUTED) {
        const struct ra_instruction *definition = ra_definition(output->analysis, content.value);
        added = add(output, RA_REMATERIALISE, 1, 0);
        added->client = definition->client;
        added->operands[0] = definition->operands[0];
        added->operands[0].number = (uint8_t)to;
        result->rematerialisations++;
    } else if (!ra_is_register(from)) {
        added = add(output, RA_FILL, 1, 0);
        added->slot = from - RA_FIRST_SLOT;
        added->operands[0] = operand(to, content);
        result->fills++;
    } else if (!ra_is_register(to)) {
        added = add(output, RA_SPILL, 0, 1);
        added->slot = to - RA_FIRST_SLOT;
        added->operands[0] = operand(from, content);
        result->spills++;
    } else {
        added = add(output, RA_MOVE, 1, 1);
        added->operands[0] = operand(to, content);
        added->operands[1] = operand(from, content);
        result->moves++;
    }
    if (added->kind == RA_FILL || added->kind == RA_SPILL)
        result->slot_count = max_u32(result->slot_count, added->slot + 1);
}

void ra_output_value(struct ra_output *output, uint32_t to, uint32_t from, uint32_t value)
{
    for (uint32_t part = 0; part < ra_size(output->analysis, value) && to != from; part++)
        ra_output_transfer(output, to + part, from + part, (struct ra_content){ value, (uint8_t)part });
}

void ra_output_swap(struct ra_output *output, uint32_t a, struct ra_content in_a, uint32_t b, struct ra_content in_b)
{
    struct ra_operand *operands = add(output, RA_SWAP, 2, 2)->operands;
    operands[0] = operand(a, in_b);
    operands[1] = operand(b, in_a);
    operands[2] = operand(a, in_a);
    operands[3] = operand(b, in_b);
    output->result->moves++;
}
