#include "tests/ra/patterns.h"

uint32_t *pattern_inputs(struct sample *sample, uint32_t count)
{
    uint32_t *values = ARENA_ARRAY(sample->arena, uint32_t, count);
    for (uint32_t v = 0; v < count; v++)
        values[v] = sample_input(sample);
    return values;
}

void pattern_consume(struct sample *sample, const uint32_t *values, uint32_t count)
{
    for (uint32_t v = 0; v < count; v++)
        sample_consume(sample, values[v]);
}

void pattern_burst(struct sample *sample, uint32_t count)
{
    pattern_consume(sample, pattern_inputs(sample, count), count);
}

void pattern_spike(struct sample *sample, uint32_t count)
{
    uint32_t *results = ARENA_ARRAY(sample->arena, uint32_t, count);
    for (uint32_t r = 0; r < count; r++)
        results[r] = sample_value(sample, 1, 1);
    sample_instruction(sample, results, count, NULL, 0);
}

uint32_t pattern_overwrite(struct sample *sample, uint32_t old, uint32_t operand)
{
    const uint32_t result = sample_compute(sample, old, operand);
    sample_last(sample)->operands[0].tie = 0;
    return result;
}

void pattern_clobber(struct sample *sample, enum sample_set set)
{
    sample_instruction(sample, NULL, 0, NULL, 0)->clobbers = (uint8_t)set;
}

uint32_t pattern_count(const struct sample *sample, enum ra_kind kind, uint32_t value)
{
    uint32_t count = 0;
    for (uint32_t b = 0; b < sample->result.program.block_count; b++) {
        const struct ra_block *block = &sample->result.program.blocks[b];
        for (uint32_t i = 0; i < block->instructions.count; i++)
            count +=
                block->instructions.items[i].kind == kind && block->instructions.items[i].operands[0].value == value;
    }
    return count;
}
