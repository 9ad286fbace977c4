/* Loops: the ways in which people count, and three special kinds that ordinary statements would seldom add up to. */
#include "tests/random/generate/generator.h"

/* The expressions that make a loop run about `bound` rounds. */
struct counting {
    struct node *test, *first, *next;
};

static struct node *counter_at(struct generator *generator, const struct place *place)
{
    return new_node(generator, NODE_COUNTER, TYPE_UINT, place->loop_depth);
}

static struct node *stepped(struct generator *generator, const struct place *place, enum operation_name operation,
                            uint32_t step)
{
    return apply(generator, operation, counter_at(generator, place), constant(generator, step));
}

static struct counting count_up(struct generator *generator, const struct place *place, struct node *bound)
{
    static const enum operation_name tests[] = { OPERATION_LESS,    OPERATION_LESS,        OPERATION_LESS,
                                                 OPERATION_AT_MOST, OPERATION_SIGNED_LESS, OPERATION_SIGNED_AT_MOST };
    const uint32_t step = chance(generator, 80) ? 1 : 2 + below(generator, 3);
    const enum operation_name test = tests[below(generator, COUNT_OF(tests))];
    return (struct counting){ apply(generator, test, counter_at(generator, place), bound), constant(generator, 0),
                              stepped(generator, place, OPERATION_ADD, step) };
}

static struct counting count_down(struct generator *generator, const struct place *place, struct node *bound)
{
    const bool is_signed = chance(generator, 50);
    const enum operation_name test = !is_signed              ? OPERATION_LESS
                                     : chance(generator, 50) ? OPERATION_SIGNED_LESS
                                                             : OPERATION_SIGNED_AT_MOST;
    struct node *end = constant(generator, is_signed ? below(generator, 4) - 2 : 0);
    struct node *next = stepped(generator, place, OPERATION_SUBTRACT, is_signed ? 1 + below(generator, 2) : 1);
    return (struct counting){ apply(generator, test, end, counter_at(generator, place)),
                              apply(generator, OPERATION_ADD, bound, constant(generator, 1)), next };
}

static struct counting count_by_powers(struct generator *generator, const struct place *place, struct node *bound)
{
    struct node *power = apply(generator, OPERATION_SHIFT_LEFT, constant(generator, 1),
                               apply(generator, OPERATION_BITWISE_AND, bound, constant(generator, 15)));
    if (chance(generator, 50))
        return (struct counting){ apply(generator, OPERATION_LESS, counter_at(generator, place), power),
                                  constant(generator, 1), stepped(generator, place, OPERATION_SHIFT_LEFT, 1) };
    return (struct counting){ stepped(generator, place, OPERATION_UNEQUAL, 0), power,
                              stepped(generator, place, OPERATION_SHIFT_RIGHT, 1) };
}

/* From anywhere, so that the counter may wrap or change its sign on the way. */
static struct counting count_from_afar(struct generator *generator, const struct place *place, struct node *bound)
{
    const uint32_t first = generate_word(generator);
    struct node *test = apply(generator, OPERATION_LESS, stepped(generator, place, OPERATION_SUBTRACT, first), bound);
    if (chance(generator, 60))
        test = apply(generator, chance(generator, 50) ? OPERATION_LESS : OPERATION_SIGNED_LESS,
                     counter_at(generator, place), apply(generator, OPERATION_ADD, bound, constant(generator, first)));
    return (struct counting){ test, constant(generator, first), stepped(generator, place, OPERATION_ADD, 1) };
}

static struct counting count_in_floats(struct generator *generator, const struct place *place, struct node *bound)
{
    const uint32_t first = below(generator, 9) - 4, step = 3 + below(generator, 4);
    struct node *counter = new_node(generator, NODE_COUNTER, TYPE_FLOAT, place->loop_depth);
    return (struct counting){ apply(generator, OPERATION_FLOAT_LESS, counter,
                                    apply(generator, OPERATION_BYTE_TO_FLOAT, bound, NULL)),
                              new_node(generator, NODE_CONSTANT, TYPE_FLOAT, first),
                              apply(generator, OPERATION_FLOAT_ADD, generate_copy(generator, counter),
                                    new_node(generator, NODE_CONSTANT, TYPE_FLOAT, step)) };
}

/* Each invocation takes every SIZEth item, so some may have a round fewer. */
static struct counting count_in_strides(struct generator *generator, const struct place *place, struct node *bound)
{
    const uint32_t size = program_invocations(generator->program), fewer = chance(generator, 50) ? 0 : size / 2;
    struct node *items = apply(generator, OPERATION_MULTIPLY, bound, constant(generator, size));
    items = apply(generator, OPERATION_ADD, items, constant(generator, fewer));
    return (struct counting){ apply(generator, OPERATION_LESS, counter_at(generator, place), items),
                              new_node(generator, NODE_BUILT_IN, TYPE_UINT, BUILT_IN_LOCAL),
                              stepped(generator, place, OPERATION_ADD, size) };
}

static struct node *new_loop(struct generator *generator, const struct place *place, enum loop_form form,
                             struct counting counting, struct node *body)
{
    struct node *loop = statement_with(generator, NODE_LOOP, place->loop_depth, counting.test);
    loop->b = form;
    loop->c = chance(generator, 75) ? HINT_NONE : below(generator, HINT_COUNT);
    return adopt(generator, adopt(generator, adopt(generator, loop, body), counting.first), counting.next);
}

static struct place inside_loop(struct place place, uint32_t rounds, bool counts_in_floats)
{
    place.may_break = place.may_continue = true;
    place.break_needs_all = place.continue_needs_all = place.converged;
    place.uniform_counters |= (uint32_t)place.converged << place.loop_depth;
    place.float_counters |= (uint32_t)counts_in_floats << place.loop_depth;
    place.loop_depth++;
    place.rounds *= rounds;
    return place;
}

static struct node *varying_bound(struct generator *generator, const struct place *place, bool uniform, uint32_t mask)
{
    return apply(generator, OPERATION_BITWISE_AND, generate_value(generator, TYPE_UINT, place, uniform),
                 constant(generator, mask));
}

static struct node *counted_loop(struct generator *generator, struct place place)
{
    static struct counting (*const ways[])(struct generator *, const struct place *,
                                           struct node *) = { count_down, count_by_powers, count_from_afar,
                                                              count_in_floats, count_in_strides };
    const bool fixed = chance(generator, 40), uniform = fixed || chance(generator, generator->uniform_percent);
    const uint32_t most = chance(generator, 70) ? 4 : chance(generator, 60) ? 16 : MAX_ROUNDS;
    const uint32_t room = min_u32(MAX_ROUNDS / place.rounds, most);
    const uint32_t rounds = fixed ? 1 + below(generator, room) : room >= 7 ? 7 : 3;
    struct node *bound = fixed ? constant(generator, rounds) : varying_bound(generator, &place, uniform, rounds);
    __typeof__(count_up) *way = chance(generator, 50) ? count_up : ways[below(generator, COUNT_OF(ways))];
    struct counting counting = way(generator, &place, bound);
    if (chance(generator, 10))
        counting.test =
            apply(generator, OPERATION_BOTH, counting.test, generate_value(generator, TYPE_BOOL, &place, uniform));

    /* A loop with a uniform bound may still be left by only some. */
    place.converged &= uniform && way != count_in_strides && chance(generator, 65);
    struct node *body = generate_inner_block(generator, inside_loop(place, rounds, way == count_in_floats));
    return new_loop(generator, &place, chance(generator, 55) ? LOOP_FOR : below(generator, LOOP_FORMS), counting, body);
}

/* `state = small; do { ...; if (i >= bound) state = limit + small; } while (state < limit);`
 * The test proves the state small in every round, but it is not small in those who have left. */
static struct node *state_loop(struct generator *generator, struct place place)
{
    const uint32_t state = generate_divergent_variable(generator), limit = chance(generator, 60) ? 2 : 4;
    struct node *first = chance(generator, 60) ? constant(generator, 0) : generate_small_word(generator, &place, false);
    struct node *is_over =
        apply(generator, OPERATION_AT_LEAST, counter_at(generator, &place), varying_bound(generator, &place, false, 3));
    const struct counting counting = { apply(generator, OPERATION_LESS, variable(generator, state),
                                             constant(generator, limit)),
                                       constant(generator, 0), stepped(generator, &place, OPERATION_ADD, 1) };
    place.converged = false;
    struct place inside = inside_loop(place, 4, false);
    inside.may_continue = false;
    inside.has_state = true;
    inside.state = state;
    struct node *body = generate_inner_block(generator, inside);
    struct node *ending = generate_block(generator, inside, below(generator, 2));
    struct node *last = constant(generator, limit + below(generator, 3));
    adopt(generator, ending, statement_with(generator, NODE_ASSIGN, state, last));
    adopt(generator, body, if_then(generator, is_over, ending));
    struct node *whole = statement_with(generator, NODE_BLOCK, 0, statement_with(generator, NODE_ASSIGN, state, first));
    adopt(generator, whole, new_loop(generator, &place, LOOP_DO, counting, body));
    return adopt(generator, whole, statement_with(generator, NODE_CHECKSUM, 0, variable(generator, state)));
}

/* Adds a product to each of many variables, and does nothing else, as a matrix kernel does. */
static struct node *summing_loop(struct generator *generator, struct place place)
{
    const struct program *program = generator->program;
    const struct counting counting = count_up(generator, &place, varying_bound(generator, &place, true, 3));
    place.converged = false;
    const struct place inside = inside_loop(place, 4, false);
    const struct reach reach = { .place = &inside };
    struct node *body = empty_block(generator), *factor = NULL;
    for (uint32_t i = 0; i < program->variable_count; i++) {
        if (program->types[i] != TYPE_UINT || generator->is_uniform[i])
            continue;
        factor =
            !factor || chance(generator, 8) ? generate_load(generator, reach, 0) : generate_copy(generator, factor);
        struct node *term = apply(generator, OPERATION_MULTIPLY, factor, constant(generator, 3 + i));
        term = apply(generator, OPERATION_ADD, variable(generator, i), term);
        struct node *sum = statement_with(generator, NODE_ASSIGN, i, term);
        if (chance(generator, 2))
            sum = if_then(generator, generate_value(generator, TYPE_BOOL, &inside, false),
                          statement_with(generator, NODE_BLOCK, 0, sum));
        adopt(generator, body, sum);
    }
    return new_loop(generator, &place, LOOP_FOR, counting, body);
}

struct node *generate_loop(struct generator *generator, struct place place)
{
    if (!chance(generator, generator->special_loop_percent))
        return counted_loop(generator, place);
    const bool has_many = generator->program->variable_count > 50 && place.loop_depth == 0;
    return has_many && chance(generator, 40) ? summing_loop(generator, place) : state_loop(generator, place);
}

/* The body is a chain of plain operations, so that its length decides whether it is unrolled whole, partly or not. */
struct node *generate_drifting_loop(struct generator *generator, struct place place)
{
    static const float factors[] = { 0.1f, 0.3f, 0.7f, 1.1f, 3.3f, 10.1f };
    const uint32_t room = min_u32(MAX_ROUNDS / place.rounds, 16), number = generate_divergent_variable(generator);
    struct node *loop = new_node(generator, NODE_DRIFTING_LOOP, 0, place.loop_depth), *body = empty_block(generator);
    loop->b = chance(generator, 60) ? room : 1 + below(generator, room);
    loop->c = float_to_bits(factors[below(generator, COUNT_OF(factors))]);
    loop->d = float_to_bits((float)(1 + below(generator, 100000)) / 7);
    for (uint32_t links = 1 + below(generator, 24); links > 0; links--) {
        struct node *shifted = apply(generator, links % 2 ? OPERATION_SHIFT_LEFT : OPERATION_SHIFT_RIGHT,
                                     variable(generator, number), constant(generator, 5 + links % 13));
        adopt(generator, body,
              statement_with(generator, NODE_ASSIGN, number,
                             apply(generator, OPERATION_EXCLUSIVE_OR, variable(generator, number), shifted)));
    }
    struct node *whole = statement_with(generator, NODE_BLOCK, 0, adopt(generator, loop, body));
    return adopt(generator, whole, statement_with(generator, NODE_CHECKSUM, 0, counter_at(generator, &place)));
}
