#include "tests/ra/sample.h"

#include "tests/unit.h"

struct sample *sample_new(enum sample_machine machine, uint32_t file_size)
{
    struct arena *arena = arena_create((size_t)1 << 30);
    struct sample *sample = ARENA_NEW(arena, struct sample);
    sample->arena = arena;
    sample->machine = machine;
    sample->widest = machine == MACHINE_VECTORS ? 4 : 1;
    struct ra_set *sets = sample->sets;
    struct ra_target *target = &sample->target;
    if (machine == MACHINE_ACCUMULATORS) {
        target->accumulators = set_range(FIRST_ACCUMULATOR, ACCUMULATOR_COUNT);
        target->special = set_of(SPECIAL_REGISTER);
    }
    if (machine == MACHINE_IMPLICIT_ZERO)
        target->avoided = target->spill_clobbers = set_of(0);
    sets[SET_FILE] = set_range(0, file_size);
    sets[SET_ACCUMULATORS] = target->accumulators;
    sets[SET_ANY] = target->general = set_or(sets[SET_FILE], target->accumulators);
    sets[SET_WITH_SPECIAL] = set_or(target->general, target->special);
    sets[SET_SWITCHED] = set_or(target->accumulators, target->special);
    sets[SET_ZERO] = set_of(0);
    sets[SET_NOT_ZERO] = set_minus(target->general, set_of(0));
    target->sets = sets;
    target->set_count = SET_COUNT;
    LIST_PUSH(arena, &sample->blocks, { 0 });
    return sample;
}

void sample_free(struct sample *sample)
{
    arena_destroy(sample->arena);
}

const struct ra_program *sample_program(struct sample *sample)
{
    sample->program =
        (struct ra_program){ sample->blocks.items, sample->blocks.count, sample->values.items, sample->values.count };
    return &sample->program;
}

uint32_t sample_value(struct sample *sample, uint8_t size, uint8_t alignment)
{
    LIST_PUSH(sample->arena, &sample->values,
              { .size = size, .alignment = alignment, .fixed = RA_NO_REGISTER, .hint = RA_NO_REGISTER });
    return sample->values.count - 1;
}

struct ra_instruction *sample_instruction(struct sample *sample, const uint32_t *results, uint32_t result_count,
                                          const uint32_t *uses, uint32_t use_count)
{
    struct ra_operand *operands = ARENA_ARRAY(sample->arena, struct ra_operand, result_count + use_count);
    for (uint32_t o = 0; o < result_count + use_count; o++)
        operands[o] = (struct ra_operand){ .value = o < result_count ? results[o] : uses[o - result_count],
                                           .allowed = SET_ANY,
                                           .tie = RA_NO_TIE };
    LIST_PUSH(sample->arena, &sample->blocks.items[sample->block].instructions,
              { .result_count = (uint8_t)result_count,
                .use_count = (uint8_t)use_count,
                .client = sample->instruction_count++,
                .operands = operands });
    return sample_last(sample);
}

struct ra_instruction *sample_last(struct sample *sample)
{
    struct ra_block *block = &sample->blocks.items[sample->block];
    return &block->instructions.items[block->instructions.count - 1];
}

uint32_t sample_compute(struct sample *sample, uint32_t a, uint32_t b)
{
    const uint32_t result = sample_value(sample, 1, 1), uses[] = { a, b };
    sample_instruction(sample, &result, 1, uses, (a != RA_NO_VALUE) + (b != RA_NO_VALUE));
    return result;
}

uint32_t sample_input(struct sample *sample)
{
    return sample_compute(sample, RA_NO_VALUE, RA_NO_VALUE);
}

uint32_t sample_constant(struct sample *sample)
{
    const uint32_t value = sample_input(sample);
    sample->values.items[value].rematerialisable = true;
    return value;
}

void sample_consume(struct sample *sample, uint32_t value)
{
    sample_instruction(sample, NULL, 0, &value, 1);
}

void sample_edge(struct sample *sample, uint32_t from, uint32_t to)
{
    struct ra_block *source = &sample->blocks.items[from], *destination = &sample->blocks.items[to];
    source->successors[source->successor_count++] = to;
    destination->predecessors[destination->predecessor_count++] = from;
}

uint32_t sample_block(struct sample *sample, uint32_t predecessor)
{
    sample->block = sample->blocks.count;
    LIST_PUSH(sample->arena, &sample->blocks, { .loop_depth = (uint16_t)sample->depth });
    sample_edge(sample, predecessor, sample->block);
    return sample->block;
}

uint32_t sample_phi(struct sample *sample, uint32_t first, uint32_t second)
{
    const struct ra_value shape = sample->values.items[first != RA_NO_VALUE ? first : second];
    const uint32_t result = sample_value(sample, shape.size, shape.alignment);
    LIST_PUSH(sample->arena, &sample->blocks.items[sample->block].phis, { result, { first, second } });
    return result;
}

uint32_t sample_begin_loop(struct sample *sample, uint32_t *carried, uint32_t count)
{
    sample->depth++;
    const uint32_t header = sample_block(sample, sample->block);
    for (uint32_t c = 0; c < count; c++)
        carried[c] = sample_phi(sample, carried[c], RA_NO_VALUE);
    return header;
}

void sample_end_loop(struct sample *sample, uint32_t header, const uint32_t *carried)
{
    const uint32_t last = sample->block;
    sample_edge(sample, sample_block(sample, last), header);
    for (uint32_t p = 0; p < sample->blocks.items[header].phis.count; p++)
        sample->blocks.items[header].phis.items[p].sources[1] = carried[p];
    sample->depth--;
    sample_block(sample, last);
}

bool sample_allocate(struct sample *sample, struct ra_options options)
{
    const struct ra_program *program = sample_program(sample);
    if (!ra_allocate(&sample->target, program, &options, sample->arena, &sample->result, &sample->error))
        return false;
    if (!ra_check(&sample->target, program, &sample->result.program, sample->arena, &sample->error))
        fail_msg("%s", sample->error.message);
    return true;
}

uint32_t sample_register(const struct sample *sample, uint32_t client, uint32_t operand)
{
    const struct ra_program *program = &sample->result.program;
    for (uint32_t b = 0; b < program->block_count; b++)
        for (uint32_t i = 0; i < program->blocks[b].instructions.count; i++) {
            const struct ra_instruction *instruction = &program->blocks[b].instructions.items[i];
            if (instruction->kind == RA_CLIENT && instruction->client == client)
                return instruction->operands[operand].number;
        }
    fail_msg("no instruction %u", client);
    return RA_NO_REGISTER;
}

uint32_t sample_home(const struct sample *sample, uint32_t value)
{
    for (uint32_t b = 0; b < sample->blocks.count; b++)
        for (uint32_t i = 0; i < sample->blocks.items[b].instructions.count; i++) {
            const struct ra_instruction *instruction = &sample->blocks.items[b].instructions.items[i];
            for (uint32_t r = 0; r < instruction->result_count; r++)
                if (instruction->operands[r].value == value)
                    return sample_register(sample, instruction->client, r);
        }
    fail_msg("no instruction defines value %u", value);
    return RA_NO_REGISTER;
}
