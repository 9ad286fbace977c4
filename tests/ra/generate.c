/* Random programs. They work on a row of variables, each of which always names a value that is valid here. */
#include "tests/ra/sample.h"

enum {
    MAX_NESTING = 4
};

struct generator {
    struct sample *sample;
    struct random *random;
    uint32_t count; /* of variables */
};

static bool one_in(struct generator *generator, uint32_t odds)
{
    return random_below(generator->random, odds) == 0;
}

/* A variable keeps one shape. */
static uint8_t size_of(const struct generator *generator, uint32_t variable)
{
    static const uint8_t sizes[] = { 1, 1, 2, 4, 1, 3, 1, 2 };
    return (uint8_t)min_u32(sizes[variable % COUNT_OF(sizes)], generator->sample->widest);
}

static uint32_t new_value(struct generator *generator, uint32_t variable)
{
    const uint8_t size = size_of(generator, variable);
    return sample_value(generator->sample, size, size == 3 ? 4 : size);
}

static uint32_t any_variable(struct generator *generator)
{
    return random_below(generator->random, generator->count);
}

static uint32_t variable_of_size(struct generator *generator, uint32_t size)
{
    uint32_t variable = any_variable(generator);
    while (size_of(generator, variable) != size)
        variable = (variable + 1) % generator->count;
    return variable;
}

static void restrict_operands(struct ra_instruction *instruction, uint32_t first, uint32_t end, enum sample_set set)
{
    for (uint32_t o = first; o < end; o++)
        instruction->operands[o].allowed = (uint8_t)set;
}

static void constrain(struct generator *generator, struct ra_instruction *instruction)
{
    struct sample *sample = generator->sample;
    const uint32_t results = instruction->result_count, count = results + instruction->use_count;
    if (sample->machine == MACHINE_IMPLICIT_ZERO && one_in(generator, 3)) {
        instruction->clobbers = SET_ZERO;
        restrict_operands(instruction, 0, count, SET_NOT_ZERO);
    } else if (sample->machine == MACHINE_ACCUMULATORS) {
        const uint32_t choice = random_below(generator->random, 12);
        if (choice < 2)
            instruction->clobbers = SET_SWITCHED;
        else if (choice == 2)
            restrict_operands(instruction, 0, results, SET_FILE);
        else if (choice == 3 && count > results)
            restrict_operands(instruction, count - 1, count, SET_ACCUMULATORS);
        else if (choice < 8)
            restrict_operands(instruction, results, count, SET_WITH_SPECIAL);
        else if (results)
            sample->values.items[instruction->operands[0].value].hint =
                (uint8_t)(FIRST_ACCUMULATOR + random_below(generator->random, ACCUMULATOR_COUNT));
    }
}

static struct ra_instruction *add_operation(struct generator *generator, uint32_t *variables, uint32_t result_count,
                                            uint32_t use_count)
{
    uint32_t targets[3], results[3], uses[4];
    for (uint32_t u = 0; u < use_count; u++)
        uses[u] = u && one_in(generator, 8) ? uses[0] : variables[any_variable(generator)];
    for (uint32_t r = 0; r < result_count; r++) {
        targets[r] = any_variable(generator);
        results[r] = new_value(generator, targets[r]);
    }
    const bool tied = result_count && use_count > 1 && one_in(generator, 4);
    if (tied)
        uses[0] =
            variables[one_in(generator, 4) ? variable_of_size(generator, size_of(generator, targets[0])) : targets[0]];
    struct ra_instruction *instruction = sample_instruction(generator->sample, results, result_count, uses, use_count);
    if (tied)
        instruction->operands[0].tie = 0;
    if (result_count == 1 && one_in(generator, 10))
        instruction->flags |= RA_SEPARATE;
    constrain(generator, instruction);
    for (uint32_t r = 0; r < result_count; r++)
        variables[targets[r]] = results[r];
    return instruction;
}

static void add_constant(struct generator *generator, uint32_t *variables)
{
    struct sample *sample = generator->sample;
    variables[variable_of_size(generator, 1)] = sample_constant(sample);
    if (sample->machine == MACHINE_ACCUMULATORS)
        sample_last(sample)->operands[0].allowed = one_in(generator, 4) ? SET_FILE : SET_WITH_SPECIAL;
}

static void add_gather(struct generator *generator, uint32_t *variables)
{
    const uint32_t target = any_variable(generator), result = new_value(generator, target);
    uint32_t parts[4];
    for (uint32_t p = 0; p < size_of(generator, target); p++)
        parts[p] = variables[variable_of_size(generator, 1)];
    sample_instruction(generator->sample, &result, 1, parts, size_of(generator, target))->flags =
        size_of(generator, target) == 1 ? RA_IS_COPY : RA_IS_GATHER;
    variables[target] = result;
}

static void add_straight(struct generator *generator, uint32_t *variables)
{
    const uint32_t choice = random_below(generator->random, 20);
    if (choice == 0) {
        add_constant(generator, variables);
    } else if (choice == 1) {
        add_gather(generator, variables);
    } else if (choice == 2) {
        const uint32_t result_count = random_below(generator->random, 4);
        add_operation(generator, variables, result_count, 1 + random_below(generator->random, 4));
    } else if (choice == 3) {
        add_operation(generator, variables, 1, 2);
        add_operation(generator, variables, 1, 1)->flags |= RA_GLUED;
        add_operation(generator, variables, 0, 1)->flags |= RA_GLUED;
    } else if (choice < 6) {
        /* Renaming makes phis that permute, and that share a source. */
        const uint32_t a = any_variable(generator), b = variable_of_size(generator, size_of(generator, a));
        const uint32_t old = variables[a];
        variables[a] = variables[b];
        variables[b] = choice == 4 ? old : variables[b];
    } else {
        add_operation(generator, variables, 1, 2);
    }
}

static void add_code(struct generator *generator, uint32_t *variables, uint32_t length, uint32_t nesting);

static uint32_t *copy_variables(struct generator *generator, const uint32_t *variables)
{
    return arena_copy(generator->sample->arena, variables, generator->count, sizeof *variables);
}

static void add_branch(struct generator *generator, uint32_t *variables, uint32_t length, uint32_t nesting)
{
    struct sample *sample = generator->sample;
    const uint32_t fork = sample->block, share = random_below(generator->random, 3);
    uint32_t *other = copy_variables(generator, variables);
    sample_block(sample, fork);
    add_code(generator, other, length * share / 2, nesting);
    const uint32_t first_end = sample->block;
    sample_block(sample, fork);
    add_code(generator, variables, length - length * share / 2, nesting);
    if (one_in(generator, 12))
        return; /* the first arm ends the program */
    const uint32_t second_end = sample->block, join = sample_block(sample, first_end);
    sample_edge(sample, second_end, join);
    for (uint32_t v = 0; v < generator->count; v++)
        if (other[v] != variables[v])
            variables[v] = sample_phi(sample, one_in(generator, 30) ? RA_NO_VALUE : other[v], variables[v]);
}

static void add_loop(struct generator *generator, uint32_t *variables, uint32_t length, uint32_t nesting)
{
    struct sample *sample = generator->sample;
    const uint32_t header = sample_begin_loop(sample, NULL, 0), odds = 1 + random_below(generator->random, 3);
    index_list carried = { 0 };
    for (uint32_t v = 0; v < generator->count; v++)
        if (one_in(generator, odds)) {
            variables[v] = sample_phi(sample, one_in(generator, 30) ? RA_NO_VALUE : variables[v], variables[v]);
            LIST_PUSH(sample->arena, &carried, v);
        }
    const uint32_t after_exit = one_in(generator, 4) ? length / 2 : 0;
    add_code(generator, variables, length - after_exit, nesting);
    const uint32_t test = sample->block;
    uint32_t *next = copy_variables(generator, variables);
    sample_block(sample, test);
    add_code(generator, next, after_exit, nesting);
    sample_edge(sample, sample->block, header);
    for (uint32_t c = 0; c < carried.count; c++)
        sample->blocks.items[header].phis.items[c].sources[1] = next[carried.items[c]];
    sample->depth--;
    sample_block(sample, test);
    for (uint32_t v = 0; v < generator->count; v++)
        if (one_in(generator, 20))
            variables[v] = sample_phi(sample, variables[v], RA_NO_VALUE);
}

static void add_code(struct generator *generator, uint32_t *variables, uint32_t length, uint32_t nesting)
{
    while (length) {
        uint32_t part = 1;
        if (nesting < MAX_NESTING && one_in(generator, 12)) {
            part += random_below(generator->random, min_u32(length, 150));
            (one_in(generator, 2) ? add_loop : add_branch)(generator, variables, part, nesting + 1);
        } else {
            add_straight(generator, variables);
        }
        length -= part;
    }
}

void sample_generate(struct sample *sample, struct random *random, uint32_t length, uint32_t live)
{
    struct generator generator = { sample, random, live };
    uint32_t *variables = ARENA_ARRAY(sample->arena, uint32_t, live);
    for (uint32_t v = 0; v < live; v++) {
        variables[v] = new_value(&generator, v);
        if (v < 2)
            sample->values.items[variables[v]].fixed = (uint8_t)(2 * v);
        else
            sample_instruction(sample, &variables[v], 1, NULL, 0);
    }
    add_code(&generator, variables, length, 0);
    for (uint32_t v = 0; v < live; v++)
        if (!one_in(&generator, 4))
            sample_consume(sample, variables[v]);
}
