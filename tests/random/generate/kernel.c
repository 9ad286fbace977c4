/* A whole kernel, with the code at its two ends. */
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

void program_generate(struct random *random, uint32_t features, struct arena *arena, struct program *program,
                      struct results *results)
{
    features = generate_main_features(random, features);
    do {
        struct generator generator = { .random = random, .arena = arena, .program = program };
        memset(program, 0, sizeof *program);
        generate_features(&generator, features);

        struct place place = { .converged = true, .rounds = 1 };
        program->body = empty_block(&generator);
        add_first_values(&generator, program->body, &place);
        place.may_return = chance(&generator, 25);
        place.converged = place.return_needs_all = !place.may_return || chance(&generator, 40);
        adopt(&generator, program->body, generate_block(&generator, place, UINT32_MAX));
        add_checksum(&generator, program->body);
    } while (!program_interpret(program, arena, results));
}
