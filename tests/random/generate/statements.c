#include "tests/random/generate/generator.h"

static struct node *assignment(struct generator *generator, const struct place *place)
{
    uint32_t number = below(generator, generator->ready_variables);
    if (place->has_state && chance(generator, 40))
        number = place->state;
    else if (generator->is_uniform[number] && !place->converged)
        number = generate_divergent_variable(generator);
    const enum type type = generator->program->types[number];
    const bool uniform = generator->is_uniform[number] || chance(generator, generator->uniform_percent / 2);
    if (generator->is_small[number] || (place->has_state && number == place->state))
        return statement_with(generator, NODE_ASSIGN, number, generate_small_word(generator, place, uniform));
    struct node *result = generate_value(generator, type, place, uniform);
    /* Mostly keep the old value in it, or little of the kernel would reach its results. */
    if (type == TYPE_UINT && chance(generator, 60))
        result = apply(generator, chance(generator, 50) ? OPERATION_ADD : OPERATION_EXCLUSIVE_OR,
                       variable(generator, number), result);
    return statement_with(generator, NODE_ASSIGN, number, result);
}

/* Mostly under a condition, and with a range that an unset value must not be taken to have. */
static struct node *partial_setting(struct generator *generator, const struct place *place)
{
    struct node *node = new_node(generator, NODE_SET_PARTLY, 0, below(generator, PARTLY_SET_VARIABLES));
    adopt(generator, node,
          chance(generator, 70) ? generate_small_word(generator, place, chance(generator, 40))
                                : generate_any_word(generator, place));
    if (place->nesting > 0 && chance(generator, 50))
        return node;
    struct node *condition = generate_value(generator, TYPE_BOOL, place, chance(generator, generator->uniform_percent));
    return if_then(generator, condition, statement_with(generator, NODE_BLOCK, 0, node));
}

static struct node *subgroup_assignment(struct generator *generator, const struct place *place)
{
    struct node *node = new_node(generator, NODE_SUBGROUP, 0, generate_divergent_variable(generator));
    do
        node->b = below(generator, subgroup_operation_count);
    while (!place->converged && subgroup_operations[node->b].reach >= REACH_SCATTERED);
    return adopt(generator, node, generate_any_word(generator, place));
}

static struct node *derivative(struct generator *generator, const struct place *place)
{
    struct node *node = new_node(generator, NODE_DERIVATIVE, 0, generate_divergent_variable(generator));
    node->b = below(generator, 2);
    return adopt(generator, node, generate_any_word(generator, place));
}

static struct node *exchange(struct generator *generator, const struct place *place)
{
    const uint32_t number = generate_divergent_variable(generator);
    struct node *loaded = generate_load(generator, (struct reach){ place, false, true }, 2);
    return statement_with(generator, NODE_EXCHANGE, number,
                          apply(generator, OPERATION_ADD, variable(generator, number), loaded));
}

struct node *generate_inner_block(struct generator *generator, struct place place)
{
    place.nesting++;
    return generate_block(generator, place, 1 + below(generator, chance(generator, 20) ? 10 : 4));
}

static struct node *branch(struct generator *generator, struct place place, enum node_kind kind)
{
    const bool uniform = chance(generator, generator->uniform_percent);
    struct node *node = new_node(generator, kind, 0, 0);
    adopt(generator, node, generate_value(generator, kind == NODE_IF ? TYPE_BOOL : TYPE_UINT, &place, uniform));
    place.converged &= uniform;
    if (kind == NODE_IF) {
        adopt(generator, node, generate_inner_block(generator, place));
        return adopt(generator, node,
                     chance(generator, 50) ? generate_inner_block(generator, place) : empty_block(generator));
    }
    place.may_break = place.in_switch = true;
    place.break_needs_all = place.converged;
    node->a = random_next(generator->random);
    node->a &= random_next(generator->random);
    for (uint32_t cases = 2 + below(generator, 4); cases > 0; cases--)
        adopt(generator, node, generate_inner_block(generator, place));
    return node;
}

/* A branch on how far the loop before it came. All lanes count alike, but each may stop at a count of its own. */
static struct node *loop_verdict(struct generator *generator, struct place place)
{
    struct node *count = new_node(generator, NODE_COUNTER, TYPE_UINT, place.loop_depth);
    count = apply(generator, OPERATION_BITWISE_AND, count, constant(generator, 1 + below(generator, 3)));
    place.converged = false;
    return if_then(generator, apply(generator, OPERATION_UNEQUAL, count, constant(generator, 0)),
                   generate_inner_block(generator, place));
}

static struct node *call(struct generator *generator, struct place place)
{
    struct node *node = new_node(generator, NODE_CALL, 0, generate_divergent_variable(generator));
    adopt(generator, node, generate_any_word(generator, &place));
    place.converged &= chance(generator, 50);
    place.in_function = place.may_return = true;
    place.return_needs_all = place.converged;
    place.may_break = place.may_continue = false;
    adopt(generator, node, generate_inner_block(generator, place));
    return adopt(generator, node, generate_any_word(generator, &place));
}

/* An exit stands at the end of an `if`, so that it does not always happen. */
static struct node *early_exit(struct generator *generator, struct place place, enum node_kind kind, bool needs_all)
{
    const bool uniform = needs_all || chance(generator, generator->uniform_percent);
    struct node *condition = generate_value(generator, TYPE_BOOL, &place, uniform);
    struct node *exit = new_node(generator, kind, 0, 0);
    if (kind == NODE_RETURN)
        adopt(generator, exit, generate_any_word(generator, &place));
    place.converged &= uniform;
    place.nesting++;
    return if_then(generator, condition, adopt(generator, generate_block(generator, place, below(generator, 3)), exit));
}

static bool is_allowed(const struct place *place, enum node_kind kind)
{
    if (kind >= NODE_IF && place->nesting >= MAX_NESTING)
        return false;
    switch (kind) {
    case NODE_EXCHANGE:
    case NODE_DERIVATIVE:
        return place->converged;
    case NODE_SUBGROUP: /* Vulkan does not say which cases of a switch run together */
        return place->converged || !place->in_switch;
    case NODE_LOOP:
    case NODE_DRIFTING_LOOP:
        return place->loop_depth < MAX_LOOP_DEPTH && place->rounds * 3 <= MAX_ROUNDS;
    case NODE_BREAK:
        return place->may_break && (place->converged || !place->break_needs_all);
    case NODE_CONTINUE:
        return place->may_continue && (place->converged || !place->continue_needs_all);
    case NODE_RETURN:
        return place->may_return && (place->converged || !place->return_needs_all);
    default:
        return true;
    }
}

static struct node *statement(struct generator *generator, const struct place *place)
{
    enum node_kind kind = NODE_ASSIGN;
    uint32_t total = 0;
    for (enum node_kind candidate = NODE_ASSIGN; candidate < NODE_KINDS; candidate++) {
        if (is_allowed(place, candidate) && outweighs(generator, generator->statement_weights[candidate], &total))
            kind = candidate;
    }
    switch (kind) {
    case NODE_ASSIGN:
        return assignment(generator, place);
    case NODE_SET_PARTLY:
        return partial_setting(generator, place);
    case NODE_CHECKSUM:
        return statement_with(generator, kind, 0, generate_any_word(generator, place));
    case NODE_FENCE:
        return new_node(generator, kind, 0, 0);
    case NODE_DERIVATIVE:
        return derivative(generator, place);
    case NODE_EXCHANGE:
        return exchange(generator, place);
    case NODE_SUBGROUP:
        return subgroup_assignment(generator, place);
    case NODE_IF:
    case NODE_SWITCH:
        return branch(generator, *place, kind);
    case NODE_LOOP:
        return generate_loop(generator, *place);
    case NODE_DRIFTING_LOOP:
        return generate_drifting_loop(generator, *place);
    case NODE_CALL:
        return call(generator, *place);
    case NODE_BREAK:
        return early_exit(generator, *place, kind, place->break_needs_all);
    case NODE_CONTINUE:
        return early_exit(generator, *place, kind, place->continue_needs_all);
    case NODE_RETURN:
        return early_exit(generator, *place, kind, place->return_needs_all);
    default:
        return generate_write(generator, place, kind);
    }
}

struct node *generate_block(struct generator *generator, struct place place, uint32_t length)
{
    struct node *node = empty_block(generator);
    for (; length > 0 && generator->statements_left > 0; length--) {
        generator->statements_left--;
        struct node *last = statement(generator, &place);
        adopt(generator, node, last);
        if (last->kind == NODE_LOOP && chance(generator, 25))
            adopt(generator, node, loop_verdict(generator, place));
    }
    return node;
}
