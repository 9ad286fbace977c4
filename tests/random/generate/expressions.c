#include "tests/random/generate/generator.h"

uint32_t generate_word(struct generator *generator)
{
    const uint32_t power = 1u << below(generator, 32);
    switch (below(generator, 8)) {
    case 0:
    case 1:
        return below(generator, 18);
    case 2:
        return 0 - below(generator, 18);
    case 3:
        return power;
    case 4:
        return power + below(generator, 2) * 2 - 1;
    case 5:
        return below(generator, power);
    default:
        return random_next(generator->random);
    }
}

struct node *generate_conversion(struct generator *generator, struct node *node, enum type type)
{
    if (node->type != type && node->type != TYPE_UINT)
        node = apply(generator, types[node->type].to_word, node, NULL);
    return node->type == type ? node : apply(generator, types[type].from_word, node, NULL);
}

/* Returns false if a few tries find none. */
static bool pick_variable(struct generator *generator, enum type type, bool uniform, uint32_t *number)
{
    for (uint32_t tries = 0; tries < 12 && generator->ready_variables; tries++) {
        *number = below(generator, generator->ready_variables);
        if (generator->program->types[*number] == type && (!uniform || generator->is_uniform[*number]))
            return true;
    }
    return false;
}

/* Variable 0 is always such a one. */
uint32_t generate_divergent_variable(struct generator *generator)
{
    uint32_t number;
    return pick_variable(generator, TYPE_UINT, false, &number) && !generator->is_uniform[number] ? number : 0;
}

/* A counter is also read after its loop, when each invocation has left it with a value of its own. May give NULL. */
static struct node *counter(struct generator *generator, struct reach reach)
{
    const struct place *place = reach.place;
    const uint32_t depths = min_u32(place->loop_depth + chance(generator, 25), MAX_LOOP_DEPTH);
    const uint32_t depth = below(generator, depths);
    if (reach.uniform ? !(place->uniform_counters >> depth & 1) : !place->loop_depth && chance(generator, 70))
        return NULL;
    return new_node(generator, NODE_COUNTER, place->float_counters >> depth & 1 ? TYPE_FLOAT : TYPE_UINT, depth);
}

/* Whether the expression is valid wherever it is put. */
static bool can_move(const struct node *node)
{
    const enum scope scope = node->kind == NODE_LOAD ? memories[node->a].scope : SCOPE_INPUT;
    bool movable = scope != SCOPE_PUSH && scope < SCOPE_ALL_SHARED;
    for (uint32_t i = 0; i < node->children.count; i++)
        movable = movable && can_move(node->children.items[i]);
    return movable;
}

struct node *generate_copy(struct generator *generator, const struct node *node)
{
    struct node *copy = arena_copy(generator->arena, node, 1, sizeof *node);
    memset(&copy->children, 0, sizeof copy->children);
    for (uint32_t i = 0; i < node->children.count; i++)
        adopt(generator, copy, generate_copy(generator, node->children.items[i]));
    return copy;
}

/* A copy of an earlier expression, or NULL. */
static struct node *repeat(struct generator *generator, const struct node *earlier, struct reach reach,
                           uint32_t percent)
{
    return earlier && !reach.uniform && chance(generator, percent) && can_move(earlier)
               ? generate_copy(generator, earlier)
               : NULL;
}

struct node *generate_index(struct generator *generator, struct reach reach, uint32_t depth)
{
    struct node *index = repeat(generator, generator->last_index, reach, 3 * generator->repeat_percent);
    if (!index && chance(generator, 25))
        index = constant(generator, below(generator, 64));
    if (!index && chance(generator, 40))
        index = counter(generator, reach);
    if (!index)
        index = generate_expression(generator, TYPE_UINT, reach, min_u32(depth, 1));
    return generator->last_index = generate_conversion(generator, index, TYPE_UINT);
}

static struct node *leaf(struct generator *generator, enum type type, struct reach reach)
{
    uint32_t number;
    struct node *node;
    if (chance(generator, 62) && pick_variable(generator, type, reach.uniform, &number))
        return variable(generator, number);
    if (chance(generator, 30) && (node = counter(generator, reach)))
        return generate_conversion(generator, node, type);
    if (type == TYPE_FLOAT && chance(generator, 50))
        return new_node(generator, NODE_CONSTANT, type,
                        (uint32_t)((int32_t)generate_word(generator) % (MAX_QUARTERS + 1)));
    if (type != TYPE_UINT)
        return generate_conversion(generator, leaf(generator, TYPE_UINT, reach), type);
    if (reach.place->in_function && !reach.uniform && chance(generator, 30))
        return new_node(generator, NODE_ARGUMENT, type, 0);
    if (generator->program->stage != PROGRAM_COMPUTE && !reach.uniform && chance(generator, 50))
        return new_node(generator, NODE_STAGE_INPUT, type, below(generator, 4 * STAGE_INPUT_VECTORS));
    if (chance(generator, 75))
        return constant(generator, generate_word(generator));
    number = reach.uniform ? BUILT_IN_GROUP + below(generator, 2) : below(generator, BUILT_IN_COUNT);
    return new_node(generator, NODE_BUILT_IN, type, number);
}

static struct node *harmless_read(struct generator *generator, struct reach reach)
{
    struct node *node = new_node(generator, NODE_PARTLY_SET, TYPE_UINT, below(generator, PARTLY_SET_VARIABLES));
    node->b = below(generator, HARMLESS_READS);
    return adopt(generator, node, leaf(generator, TYPE_UINT, reach));
}

static enum operation_name pick_operation(struct generator *generator, enum type type)
{
    uint32_t total = 0, row = 0;
    for (uint32_t i = 0; i < OPERATION_COUNT; i++)
        total += operations[i].signature[0] == types[type].letter ? generator->operation_weights[i] : 0;
    for (uint32_t drawn = below(generator, total), sum = 0;; row++) {
        sum += operations[row].signature[0] == types[type].letter ? generator->operation_weights[row] : 0;
        if (sum > drawn)
            return row;
    }
}

struct node *generate_expression(struct generator *generator, enum type type, struct reach reach, uint32_t depth)
{
    if (depth == 0 || chance(generator, 12))
        return leaf(generator, type, reach);
    if (type == TYPE_UINT && chance(generator, generator->load_percent))
        return generate_load(generator, reach, depth - 1);
    if (type == TYPE_UINT && !reach.uniform && chance(generator, generator->statement_weights[NODE_SET_PARTLY]))
        return harmless_read(generator, reach);

    struct node **recent = &generator->recent[below(generator, RECENT_EXPRESSIONS)];
    struct node *again = repeat(generator, *recent, reach, generator->repeat_percent);
    if (again)
        return generate_conversion(generator, again, type);

    struct node *node = new_node(generator, NODE_OPERATION, type, pick_operation(generator, type));
    for (const char *letter = operations[node->a].signature + 1; *letter; letter++) {
        const uint32_t inner_depth = below(generator, 3) ? depth - 1 : 0;
        adopt(generator, node, generate_expression(generator, type_of_letter(*letter), reach, inner_depth));
    }
    return *recent = node;
}

struct node *generate_value(struct generator *generator, enum type type, const struct place *place, bool uniform)
{
    return generate_expression(generator, type, (struct reach){ place, uniform, false },
                               1 + below(generator, generator->depth));
}

struct node *generate_any_word(struct generator *generator, const struct place *place)
{
    return generate_value(generator, TYPE_UINT, place, chance(generator, generator->uniform_percent / 2));
}

struct node *generate_small_word(struct generator *generator, const struct place *place, bool uniform)
{
    static const uint32_t masks[] = { 1, 1, 1, 3, 6, 255 };
    if (chance(generator, 25))
        return constant(generator, below(generator, 3));
    if (chance(generator, 25))
        return generate_conversion(generator, generate_value(generator, TYPE_BOOL, place, uniform), TYPE_UINT);
    struct node *mask = constant(generator, masks[below(generator, COUNT_OF(masks))]);
    return apply(generator, OPERATION_BITWISE_AND, generate_value(generator, TYPE_UINT, place, uniform), mask);
}
