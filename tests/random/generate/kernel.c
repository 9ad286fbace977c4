/* A kernel's mix of features, its shape, and the code at its two ends. */
#include "tests/random/generate/generator.h"

/* Each first value comes from the one before, so that none is cheaper to work out again than to keep. */
static struct node *first_value(struct generator *generator, uint32_t number, const struct place *place)
{
    const struct reach reach = { place, generator->is_uniform[number], false };
    if (generator->is_small[number])
        return generate_small_word(generator, place, reach.uniform);
    if (number < 4 || chance(generator, 10)) {
        struct node *index =
            new_node(generator, NODE_BUILT_IN, TYPE_UINT, reach.uniform ? BUILT_IN_GROUP : BUILT_IN_ID);
        index = apply(generator, OPERATION_ADD, index, constant(generator, below(generator, 64)));
        return adopt(generator, new_node(generator, NODE_LOAD, TYPE_UINT, 0), index);
    }
    struct node *first = generate_expression(generator, TYPE_UINT, reach, 1);
    if (chance(generator, 15) || (reach.uniform && !generator->is_uniform[number - 1]))
        return first;
    struct node *previous = generate_conversion(generator, variable(generator, number - 1), TYPE_UINT);
    return apply(generator, chance(generator, 50) ? OPERATION_ADD : OPERATION_EXCLUSIVE_OR, previous, first);
}

static void add_first_values(struct generator *generator, struct node *body, const struct place *place)
{
    for (uint32_t i = 0; i < generator->program->variable_count; i++) {
        struct node *first = first_value(generator, i, place);
        first = generate_conversion(generator, first, generator->program->types[i]);
        adopt(generator, body, statement_with(generator, NODE_ASSIGN, i, first));
        generator->ready_variables++;
    }
}

static void add_term(struct generator *generator, struct node *body, struct node *term)
{
    adopt(generator, body,
          statement_with(generator, NODE_CHECKSUM, 0, generate_conversion(generator, term, TYPE_UINT)));
}

/* Reads every variable, last first, so that all are live together; and each array and view that is in use. */
static void add_checksum(struct generator *generator, struct node *body)
{
    for (uint32_t i = generator->program->variable_count; i-- > 0;)
        add_term(generator, body, variable(generator, i));
    for (uint32_t i = 0; i < PARTLY_SET_VARIABLES && generator->statement_weights[NODE_SET_PARTLY]; i++) {
        struct node *read = new_node(generator, NODE_PARTLY_SET, TYPE_UINT, i);
        read->b = below(generator, HARMLESS_READS);
        add_term(generator, body, adopt(generator, read, variable(generator, 0)));
    }
    for (uint32_t i = 0; i < memory_count; i++) {
        const enum scope scope = memories[i].scope;
        if ((scope != SCOPE_ARRAY && scope != SCOPE_OWN_SHARED && scope != SCOPE_VIEW) || !generator->memory_weights[i])
            continue;
        for (uint32_t k = 0; k < min_u32(memory_length(generator->program, &memories[i]), 6); k++)
            add_term(generator, body,
                     adopt(generator, new_node(generator, NODE_LOAD, TYPE_UINT, i), constant(generator, k)));
    }
}

static void choose_statements(struct generator *generator)
{
    /* The weight of each statement, and the chance in percent that a kernel has it. */
    static const uint32_t statements[NODE_KINDS][2] = {
        [NODE_ASSIGN] = { 30, 100 },   [NODE_SET_PARTLY] = { 8, 20 },    [NODE_CHECKSUM] = { 6, 70 },
        [NODE_STORE] = { 14, 80 },     [NODE_ATOMIC] = { 6, 35 },        [NODE_STORE_FIELD] = { 10, 90 },
        [NODE_COPY_FIELD] = { 8, 70 }, [NODE_FENCE] = { 2, 10 },         [NODE_EXCHANGE] = { 8, 30 },
        [NODE_SUBGROUP] = { 6, 15 },   [NODE_IF] = { 12, 85 },           [NODE_SWITCH] = { 3, 40 },
        [NODE_LOOP] = { 10, 85 },      [NODE_DRIFTING_LOOP] = { 4, 10 }, [NODE_CALL] = { 4, 35 },
        [NODE_BREAK] = { 9, 70 },      [NODE_CONTINUE] = { 7, 60 },      [NODE_RETURN] = { 4, 60 },
    };
    uint32_t *weights = generator->statement_weights;
    for (uint32_t kind = NODE_ASSIGN; kind < NODE_KINDS; kind++)
        weights[kind] = chance(generator, statements[kind][1]) ? statements[kind][0] : 0;
    if (chance(generator, 15))
        record_generate(generator->random, generator->arena, &generator->program->record);
    else
        weights[NODE_STORE_FIELD] = weights[NODE_COPY_FIELD] = 0;
    generator->statements_left = 4 + below(generator, chance(generator, 20) ? 90 : 36);
    generator->special_loop_percent = chance(generator, 30) ? 50 : 0;
}

static void choose_memories(struct generator *generator)
{
    static const char *const qualifiers[] = { "coherent ", "volatile ", "restrict " };
    struct program *program = generator->program;
    program->robust = chance(generator, 10);
    program->aliases = chance(generator, 15);
    program->qualifiers = chance(generator, 85) ? "" : qualifiers[below(generator, program->aliases ? 2 : 3)];

    const uint32_t percent = 10 + below(generator, 55);
    generator->memory_weights = ARENA_ARRAY(generator->arena, uint32_t, memory_count);
    for (uint32_t i = 0; i < memory_count; i++) {
        const enum scope scope = memories[i].scope;
        if (scope == SCOPE_VIEW || scope == SCOPE_TWIN)
            generator->memory_weights[i] = program->aliases && chance(generator, 70) ? 12 : 0;
        else if ((scope != SCOPE_OUTSIDE || program->robust) && chance(generator, percent))
            generator->memory_weights[i] = scope == SCOPE_ARRAY ? 12 : 4;
    }
    generator->load_percent = 2 + below(generator, 30);
    generator->detour_percent = chance(generator, 25) ? 20 + below(generator, 80) : 0;
}

static void choose_operations(struct generator *generator)
{
    const uint32_t percent = 10 + below(generator, 90);
    for (uint32_t i = 0; i < OPERATION_COUNT; i++) {
        if (i <= OPERATION_TO_FLOAT || chance(generator, percent))
            generator->operation_weights[i] = operations[i].weight;
    }
    generator->uniform_percent = 10 + below(generator, 60);
    generator->repeat_percent = below(generator, 25);
    generator->depth = 1 + below(generator, 3);
}

static void choose_shape(struct generator *generator)
{
    static const uint32_t shapes[][2] = { { 16, 1 }, { 16, 1 }, { 4, 4 }, { 32, 1 }, { 8, 3 },  { 20, 1 },
                                          { 7, 1 },  { 3, 2 },  { 1, 1 }, { 17, 1 }, { 12, 1 }, { 16, 4 } };
    struct program *program = generator->program;
    const uint32_t *shape = shapes[below(generator, COUNT_OF(shapes))];
    program->width = shape[0];
    program->height = shape[1];
    program->groups = 1 + below(generator, program_invocations(program) > 20 ? 2 : 3);
    /* An invocation that is alone has uniform addresses, and so may read its slot through the uniform stream. */
    if (program->aliases && chance(generator, 30))
        program->width = program->height = program->groups = 1;
    for (uint32_t i = 0; i < ARRAYS; i++)
        program->array_lengths[i] = 2 + below(generator, chance(generator, 85) ? 7 : MAX_ARRAY_LENGTH - 1);
    for (uint32_t i = 0; i < INPUT_WORDS; i++)
        program->input[i] = chance(generator, 30) ? generate_word(generator) : random_next(generator->random);
}

static void choose_variables(struct generator *generator)
{
    struct program *program = generator->program;
    const uint32_t most = chance(generator, 65) ? 20 : chance(generator, 85) ? 80 : MAX_VARIABLES;
    const uint32_t other_types_percent = below(generator, 40), small_percent = chance(generator, 30) ? 40 : 0;
    program->variable_count = 5 + below(generator, most - 4);
    for (uint32_t i = 1; i < program->variable_count; i++) {
        program->types[i] = chance(generator, other_types_percent) ? TYPE_BOOL + below(generator, 2) : TYPE_UINT;
        generator->is_uniform[i] = chance(generator, generator->uniform_percent / 2);
        generator->is_small[i] = program->types[i] == TYPE_UINT && chance(generator, small_percent);
    }
}

void program_generate(struct random *random, struct arena *arena, struct program *program, struct results *results)
{
    do {
        struct generator generator = { .random = random, .arena = arena, .program = program };
        memset(program, 0, sizeof *program);
        choose_statements(&generator);
        choose_memories(&generator);
        choose_operations(&generator);
        choose_shape(&generator);
        choose_variables(&generator);

        struct place place = { .converged = true, .rounds = 1 };
        program->body = empty_block(&generator);
        add_first_values(&generator, program->body, &place);
        place.may_return = chance(&generator, 25);
        place.converged = place.return_needs_all = !place.may_return || chance(&generator, 40);
        adopt(&generator, program->body, generate_block(&generator, place, UINT32_MAX));
        add_checksum(&generator, program->body);
    } while (!program_interpret(program, arena, results));
}
