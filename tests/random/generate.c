/* Grows a random kernel. Each draws its own mix of features, since a bug often hides behind a feature that is always
 * there (swarm testing: Groce and others, 2012). */
#include "tests/random/program.h"

enum {
    MAX_NESTING = 6,
    RECENT_EXPRESSIONS = 4,
    MAX_ROUNDS = 48, /* the product of the bounds of nested loops */
    STATEMENT_KINDS = NODE_RETURN + 1,
};

/* A place is `converged` if the whole workgroup reaches it together. Barriers need that, so an exit may be taken by
 * part of the workgroup only from a construct that is not converged itself. */
struct place {
    bool converged;
    bool may_break, may_continue, may_return;
    bool break_needs_all, continue_needs_all, return_needs_all;
    uint32_t nesting, loop_depth, rounds;
    uint32_t uniform_counters; /* a bit for each depth */
    bool in_function;
};

/* What an expression may read. */
struct reach {
    const struct place *place;
    bool uniform, all_shared;
};

struct generator {
    struct random *random;
    struct arena *arena;
    struct program *program;
    uint32_t statement_weights[STATEMENT_KINDS];
    uint32_t *operation_weights, *memory_weights;
    uint32_t uniform_percent, load_percent, depth;
    uint32_t statements_left;
    uint32_t ready_variables; /* those that have their first value */
    bool is_uniform[MAX_VARIABLES];

    /* Repeats are what value numbering, forwarding and the joining of vectors feed on. */
    uint32_t repeat_percent;
    struct node *recent[RECENT_EXPRESSIONS], *last_index;
    uint32_t last_memory;
};

static uint32_t below(struct generator *generator, uint32_t bound)
{
    return random_below(generator->random, bound);
}

static bool chance(struct generator *generator, uint32_t percent)
{
    return below(generator, 100) < percent;
}

/* Keeps a running weighted choice: says whether the item of this weight replaces the one chosen so far. */
static bool outweighs(struct generator *generator, uint32_t weight, uint32_t *total)
{
    *total += weight;
    return weight && below(generator, *total) < weight;
}

static struct node *new_node(struct generator *generator, enum node_kind kind, enum type type, uint32_t a)
{
    struct node *node = ARENA_NEW(generator->arena, struct node);
    *node = (struct node){ .kind = kind, .type = type, .a = a };
    return node;
}

static struct node *adopt(struct generator *generator, struct node *parent, struct node *child)
{
    LIST_PUSH(generator->arena, &parent->children, child);
    return parent;
}

static struct node *constant(struct generator *generator, uint32_t value)
{
    return new_node(generator, NODE_CONSTANT, TYPE_UINT, value);
}

static struct node *variable(struct generator *generator, uint32_t number)
{
    return new_node(generator, NODE_VARIABLE, generator->program->types[number], number);
}

static struct node *apply(struct generator *generator, uint32_t row, struct node *first)
{
    return adopt(generator, new_node(generator, NODE_OPERATION, type_of_letter(operations[row].signature[0]), row),
                 first);
}

static struct node *convert(struct generator *generator, struct node *node, enum type type)
{
    if (node->type != type && node->type != TYPE_UINT)
        node = apply(generator, node->type == TYPE_BOOL ? OPERATION_FROM_BOOL : OPERATION_FROM_FLOAT, node);
    if (node->type != type)
        node = apply(generator, type == TYPE_BOOL ? OPERATION_TO_BOOL : OPERATION_TO_FLOAT, node);
    return node;
}

/* Small numbers, and those at the edges of immediates, shifts and 24-bit products, more often than chance would. */
static uint32_t interesting_word(struct generator *generator)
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

static struct node *expression(struct generator *generator, enum type type, struct reach reach, uint32_t depth);

static bool pick_counter(struct generator *generator, struct reach reach, uint32_t *depth)
{
    /* A counter is also read after its loop, when each invocation has left it with a value of its own. */
    *depth = below(generator, min_u32(reach.place->loop_depth + chance(generator, 25), MAX_LOOP_DEPTH));
    return reach.uniform ? (reach.place->uniform_counters >> *depth) & 1
                         : reach.place->loop_depth || chance(generator, 30);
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

/* A copy of an earlier expression, or NULL. */
static struct node *repeat(struct generator *generator, const struct node *earlier, struct reach reach,
                           uint32_t percent)
{
    if (!earlier || reach.uniform || !chance(generator, percent) || !can_move(earlier))
        return NULL;
    struct node *copy = new_node(generator, earlier->kind, earlier->type, earlier->a);
    for (uint32_t i = 0; i < earlier->children.count; i++)
        adopt(generator, copy, repeat(generator, earlier->children.items[i], reach, 100));
    return copy;
}

static uint32_t memory_weight(const struct generator *generator, uint32_t row)
{
    const bool near_last = row + 1 >= generator->last_memory && row <= generator->last_memory + 1;
    return generator->memory_weights[row] * (near_last ? 1 + generator->repeat_percent / 2 : 1);
}

static struct node *new_index(struct generator *generator, struct reach reach, uint32_t depth)
{
    uint32_t counter;
    if (chance(generator, 25))
        return constant(generator, below(generator, 64));
    if (chance(generator, 40) && pick_counter(generator, reach, &counter))
        return new_node(generator, NODE_COUNTER, TYPE_UINT, counter);
    return expression(generator, TYPE_UINT, reach, min_u32(depth, 1));
}

static struct node *memory_access(struct generator *generator, enum node_kind kind, uint32_t row, struct reach reach,
                                  uint32_t depth)
{
    struct node *index = repeat(generator, generator->last_index, reach, 3 * generator->repeat_percent);
    if (!index)
        index = new_index(generator, reach, depth);
    generator->last_index = index;
    generator->last_memory = row;
    return adopt(generator, new_node(generator, kind, TYPE_UINT, row), index);
}

static struct node *load(struct generator *generator, struct reach reach, uint32_t depth)
{
    uint32_t chosen = 0, total = 0;
    for (uint32_t i = 0; i < memory_count; i++) {
        const enum scope scope = memories[i].scope;
        const enum scope last = reach.uniform ? SCOPE_PUSH : reach.all_shared ? SCOPE_SHARED_TALLY : SCOPE_OWN_SHARED;
        if (scope <= last &&
            outweighs(generator, scope >= SCOPE_ALL_SHARED ? 100 : memory_weight(generator, i), &total))
            chosen = i;
    }
    reach.uniform |= memories[chosen].scope == SCOPE_PUSH;
    return memory_access(generator, NODE_LOAD, chosen, reach, depth);
}

static struct node *leaf(struct generator *generator, enum type type, struct reach reach)
{
    uint32_t number;
    if (chance(generator, 62) && pick_variable(generator, type, reach.uniform, &number))
        return variable(generator, number);
    if (type == TYPE_FLOAT && chance(generator, 50))
        return new_node(generator, NODE_CONSTANT, type, (uint32_t)(((int32_t)interesting_word(generator)) % 2049));
    if (type != TYPE_UINT)
        return convert(generator, leaf(generator, TYPE_UINT, reach), type);
    if (chance(generator, 30) && pick_counter(generator, reach, &number))
        return new_node(generator, NODE_COUNTER, type, number);
    if (reach.place->in_function && !reach.uniform && chance(generator, 30))
        return new_node(generator, NODE_ARGUMENT, type, 0);
    if (chance(generator, 75))
        return constant(generator, interesting_word(generator));
    number = reach.uniform ? BUILT_IN_GROUP + below(generator, 2) : below(generator, BUILT_IN_COUNT);
    return new_node(generator, NODE_BUILT_IN, type, number);
}

static struct node *expression(struct generator *generator, enum type type, struct reach reach, uint32_t depth)
{
    if (depth == 0 || chance(generator, 12))
        return leaf(generator, type, reach);
    if (type == TYPE_UINT && chance(generator, generator->load_percent))
        return load(generator, reach, depth - 1);

    struct node **recent = &generator->recent[below(generator, RECENT_EXPRESSIONS)];
    struct node *again = repeat(generator, *recent, reach, generator->repeat_percent);
    if (again)
        return convert(generator, again, type);

    uint32_t row = 0, total = 0;
    for (uint32_t i = 0; i < operation_count; i++) {
        if (type_of_letter(operations[i].signature[0]) == type &&
            outweighs(generator, generator->operation_weights[i], &total))
            row = i;
    }
    struct node *node = new_node(generator, NODE_OPERATION, type, row);
    for (const char *letter = operations[row].signature + 1; *letter; letter++)
        adopt(generator, node,
              expression(generator, type_of_letter(*letter), reach, below(generator, 3) ? depth - 1 : 0));
    return *recent = node;
}

static struct node *value(struct generator *generator, enum type type, const struct place *place, bool uniform)
{
    return expression(generator, type, (struct reach){ place, uniform, false }, 1 + below(generator, generator->depth));
}

static struct node *any_value(struct generator *generator, const struct place *place)
{
    return value(generator, TYPE_UINT, place, chance(generator, generator->uniform_percent / 2));
}

/* Variable 0 is always such a one. */
static uint32_t divergent_word_variable(struct generator *generator)
{
    uint32_t number;
    return pick_variable(generator, TYPE_UINT, false, &number) && !generator->is_uniform[number] ? number : 0;
}

static struct node *assignment(struct generator *generator, const struct place *place, uint32_t number)
{
    const enum type type = generator->program->types[number];
    const bool uniform = generator->is_uniform[number] || chance(generator, generator->uniform_percent / 2);
    struct node *result = value(generator, type, place, uniform);
    /* Mostly keep the old value in it, or little of the kernel would reach its results. */
    if (type == TYPE_UINT && chance(generator, 60))
        result = adopt(generator, apply(generator, below(generator, 2), variable(generator, number)), result);
    return adopt(generator, new_node(generator, NODE_ASSIGN, 0, number), result);
}

static struct node *store_or_atomic(struct generator *generator, const struct place *place, enum node_kind kind)
{
    uint32_t chosen = 0, total = 0;
    for (uint32_t i = 0; i < memory_count; i++) {
        const enum scope scope = memories[i].scope;
        const bool fits =
            kind == NODE_ATOMIC ? memories[i].takes_atomics : scope >= SCOPE_SLOT && scope <= SCOPE_OWN_SHARED;
        if (fits && outweighs(generator, memory_weight(generator, i) * 8 + (scope == SCOPE_SLOT), &total))
            chosen = i;
    }
    struct node *node = memory_access(generator, kind, chosen, (struct reach){ .place = place }, 1);
    for (uint32_t i = 0; i < memories[chosen].components; i++)
        adopt(generator, node, any_value(generator, place));
    if (kind == NODE_ATOMIC) {
        node->b = below(generator, memories[chosen].scope >= SCOPE_SHARED_TALLY ? ATOMIC_EXCHANGE : ATOMIC_COUNT);
        node->c = divergent_word_variable(generator);
        if (node->b == ATOMIC_COMPARE_SWAP)
            adopt(generator, node,
                  chance(generator, 70) ? constant(generator, FILL_WORD) : any_value(generator, place));
    }
    return node;
}

static struct node *block(struct generator *generator, struct place place, uint32_t length);

static struct node *inner_block(struct generator *generator, struct place place)
{
    place.nesting++;
    return block(generator, place, 1 + below(generator, chance(generator, 20) ? 10 : 4));
}

static struct node *branch(struct generator *generator, struct place place, enum node_kind kind)
{
    const bool uniform = chance(generator, generator->uniform_percent);
    struct node *node = new_node(generator, kind, 0, 0);
    adopt(generator, node, value(generator, kind == NODE_IF ? TYPE_BOOL : TYPE_UINT, &place, uniform));
    place.converged &= uniform;
    if (kind == NODE_IF) {
        adopt(generator, node, inner_block(generator, place));
        return adopt(generator, node,
                     chance(generator, 50) ? inner_block(generator, place) : block(generator, place, 0));
    }
    place.may_break = true;
    place.break_needs_all = place.converged;
    node->a = random_next(generator->random);
    node->a &= random_next(generator->random);
    for (uint32_t cases = 2 + below(generator, 4); cases > 0; cases--)
        adopt(generator, node, inner_block(generator, place));
    return node;
}

static struct node *loop(struct generator *generator, struct place place)
{
    const bool fixed = chance(generator, 35), uniform = fixed || chance(generator, generator->uniform_percent);
    const uint32_t room = min_u32(MAX_ROUNDS / place.rounds, chance(generator, 20) ? 15 : 4);
    const uint32_t bound = fixed ? 1 + below(generator, room) : room >= 7 ? 7 : 3;
    struct node *node = new_node(generator, NODE_LOOP, 0, place.loop_depth);
    node->b = chance(generator, 40) ? LOOP_UP : below(generator, LOOP_FORMS);
    node->c = chance(generator, 80) ? 1 : 2;
    struct node *limit = constant(generator, bound);
    if (!fixed)
        limit = adopt(generator, apply(generator, OPERATION_AND, value(generator, TYPE_UINT, &place, uniform)), limit);
    adopt(generator, node, limit);

    /* A loop with a uniform bound may still be left by only some. */
    place.converged &= uniform && chance(generator, 65);
    place.may_break = place.may_continue = true;
    place.break_needs_all = place.continue_needs_all = place.converged;
    place.uniform_counters |= (uint32_t)place.converged << place.loop_depth;
    place.loop_depth++;
    place.rounds *= bound;
    return adopt(generator, node, inner_block(generator, place));
}

/* A branch on how far the loop before it came. All lanes count alike, but each may stop at a count of its own. */
static struct node *loop_verdict(struct generator *generator, struct place place)
{
    struct node *count =
        apply(generator, OPERATION_AND, new_node(generator, NODE_COUNTER, TYPE_UINT, place.loop_depth));
    struct node *node = new_node(generator, NODE_IF, 0, 0);
    adopt(generator, count, constant(generator, 1 + below(generator, 3)));
    adopt(generator, node, convert(generator, count, TYPE_BOOL));
    place.converged = false;
    adopt(generator, node, inner_block(generator, place));
    return adopt(generator, node, block(generator, place, 0));
}

static struct node *call(struct generator *generator, struct place place)
{
    struct node *node = new_node(generator, NODE_CALL, 0, divergent_word_variable(generator));
    adopt(generator, node, any_value(generator, &place));
    place.converged &= chance(generator, 50);
    place.in_function = place.may_return = true;
    place.return_needs_all = place.converged;
    place.may_break = place.may_continue = false;
    adopt(generator, node, inner_block(generator, place));
    return adopt(generator, node, any_value(generator, &place));
}

/* An exit stands at the end of an `if`, so that it does not always happen. */
static struct node *early_exit(struct generator *generator, struct place place, enum node_kind kind, bool needs_all)
{
    const bool uniform = needs_all || chance(generator, generator->uniform_percent);
    struct node *node = new_node(generator, NODE_IF, 0, 0), *exit = new_node(generator, kind, 0, 0);
    adopt(generator, node, value(generator, TYPE_BOOL, &place, uniform));
    if (kind == NODE_RETURN)
        adopt(generator, exit, any_value(generator, &place));
    place.converged &= uniform;
    place.nesting++;
    adopt(generator, node, adopt(generator, block(generator, place, below(generator, 3)), exit));
    return adopt(generator, node, block(generator, place, 0));
}

static bool is_allowed(const struct place *place, enum node_kind kind)
{
    if (kind >= NODE_IF && place->nesting >= MAX_NESTING)
        return false;
    switch (kind) {
    case NODE_EXCHANGE:
    case NODE_SUBGROUP:
        return place->converged;
    case NODE_LOOP:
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
    for (enum node_kind candidate = NODE_ASSIGN; candidate <= NODE_RETURN; candidate++) {
        if (is_allowed(place, candidate) && outweighs(generator, generator->statement_weights[candidate], &total))
            kind = candidate;
    }
    const uint32_t number = below(generator, generator->ready_variables);
    struct node *node = new_node(generator, kind, 0, divergent_word_variable(generator));
    switch (kind) {
    case NODE_ASSIGN:
        return assignment(generator, place, generator->is_uniform[number] && !place->converged ? node->a : number);
    case NODE_STORE:
    case NODE_ATOMIC:
        return store_or_atomic(generator, place, kind);
    case NODE_EXCHANGE:
        adopt(generator, node, apply(generator, OPERATION_ADD, variable(generator, node->a)));
        adopt(generator, node->children.items[0], load(generator, (struct reach){ place, false, true }, 2));
        return node;
    case NODE_IF:
    case NODE_SWITCH:
        return branch(generator, *place, kind);
    case NODE_LOOP:
        return loop(generator, *place);
    case NODE_CALL:
        return call(generator, *place);
    case NODE_BREAK:
        return early_exit(generator, *place, kind, place->break_needs_all);
    case NODE_CONTINUE:
        return early_exit(generator, *place, kind, place->continue_needs_all);
    case NODE_RETURN:
        return early_exit(generator, *place, kind, place->return_needs_all);
    default:
        node->b = below(generator, SUBGROUP_COUNT);
        return adopt(generator, node, any_value(generator, place));
    }
}

static struct node *block(struct generator *generator, struct place place, uint32_t length)
{
    struct node *node = new_node(generator, NODE_BLOCK, 0, 0);
    for (; length > 0 && generator->statements_left > 0; length--) {
        generator->statements_left--;
        struct node *last = statement(generator, &place);
        adopt(generator, node, last);
        if (last->kind == NODE_LOOP && chance(generator, 25))
            adopt(generator, node, loop_verdict(generator, place));
    }
    return node;
}

/* Each first value comes from the one before, so that none is cheaper to work out again than to keep. */
static void add_first_values(struct generator *generator, struct node *body, const struct place *place)
{
    for (uint32_t i = 0; i < generator->program->variable_count; i++) {
        const struct reach reach = { place, generator->is_uniform[i], false };
        struct node *first = expression(generator, TYPE_UINT, reach, 1);
        if (i < 4 || chance(generator, 10)) {
            struct node *index =
                new_node(generator, NODE_BUILT_IN, TYPE_UINT, reach.uniform ? BUILT_IN_GROUP : BUILT_IN_ID);
            index = adopt(generator, apply(generator, OPERATION_ADD, index), constant(generator, below(generator, 64)));
            first = adopt(generator, new_node(generator, NODE_LOAD, TYPE_UINT, 0), index);
        } else if (chance(generator, 85) && (!reach.uniform || generator->is_uniform[i - 1])) {
            struct node *previous = convert(generator, variable(generator, i - 1), TYPE_UINT);
            first = adopt(generator, apply(generator, below(generator, 2), previous), first);
        }
        first = convert(generator, first, generator->program->types[i]);
        adopt(generator, body, adopt(generator, new_node(generator, NODE_ASSIGN, 0, i), first));
        generator->ready_variables++;
    }
}

/* Reads every variable, last first, so that all are live together; and each array that is in use. */
static void add_checksum(struct generator *generator, struct node *body)
{
    for (uint32_t i = generator->program->variable_count; i-- > 0;) {
        struct node *term = convert(generator, variable(generator, i), TYPE_UINT);
        adopt(generator, body, adopt(generator, new_node(generator, NODE_CHECKSUM, 0, 0), term));
    }
    for (uint32_t i = 0; i < memory_count; i++) {
        if ((memories[i].scope != SCOPE_ARRAY && memories[i].scope != SCOPE_OWN_SHARED) ||
            !generator->memory_weights[i])
            continue;
        for (uint32_t k = 0; k < min_u32(memory_length(generator->program, &memories[i]), 6); k++) {
            struct node *term = adopt(generator, new_node(generator, NODE_LOAD, TYPE_UINT, i), constant(generator, k));
            adopt(generator, body, adopt(generator, new_node(generator, NODE_CHECKSUM, 0, 0), term));
        }
    }
}

static void choose_features(struct generator *generator)
{
    /* The weight of each statement, and the chance in percent that a kernel has it. */
    static const uint32_t statements[STATEMENT_KINDS][2] = {
        [NODE_ASSIGN] = { 30, 100 }, [NODE_CHECKSUM] = { 6, 70 }, [NODE_STORE] = { 14, 80 },
        [NODE_ATOMIC] = { 6, 35 },   [NODE_EXCHANGE] = { 8, 35 }, [NODE_SUBGROUP] = { 6, 12 },
        [NODE_IF] = { 12, 85 },      [NODE_SWITCH] = { 3, 40 },   [NODE_LOOP] = { 10, 85 },
        [NODE_CALL] = { 4, 35 },     [NODE_BREAK] = { 9, 70 },    [NODE_CONTINUE] = { 7, 60 },
        [NODE_RETURN] = { 4, 60 },
    };
    for (uint32_t kind = NODE_ASSIGN; kind < STATEMENT_KINDS; kind++)
        generator->statement_weights[kind] = chance(generator, statements[kind][1]) ? statements[kind][0] : 0;
    const uint32_t operation_percent = 15 + below(generator, 85), memory_percent = 15 + below(generator, 60);
    generator->operation_weights = ARENA_ARRAY(generator->arena, uint32_t, operation_count);
    for (uint32_t i = 0; i < operation_count; i++) {
        if (i <= OPERATION_TO_FLOAT || chance(generator, operation_percent))
            generator->operation_weights[i] = operations[i].weight;
    }
    generator->memory_weights = ARENA_ARRAY(generator->arena, uint32_t, memory_count);
    for (uint32_t i = 0; i < memory_count; i++) {
        if (chance(generator, memory_percent))
            generator->memory_weights[i] = memories[i].scope == SCOPE_ARRAY ? 12 : 4;
    }
    generator->uniform_percent = 10 + below(generator, 60);
    generator->repeat_percent = below(generator, 25);
    generator->load_percent = 2 + below(generator, 30);
    generator->depth = 1 + below(generator, 3);
    generator->statements_left = 4 + below(generator, chance(generator, 20) ? 90 : 36);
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

    const uint32_t most = chance(generator, 65) ? 20 : chance(generator, 85) ? 80 : MAX_VARIABLES;
    const uint32_t other_types_percent = below(generator, 40);
    program->variable_count = 5 + below(generator, most - 4);
    for (uint32_t i = 1; i < program->variable_count; i++) {
        program->types[i] = chance(generator, other_types_percent) ? TYPE_BOOL + below(generator, 2) : TYPE_UINT;
        generator->is_uniform[i] = chance(generator, generator->uniform_percent / 2);
    }
    for (uint32_t i = 0; i < ARRAYS; i++)
        program->array_lengths[i] = 2 + below(generator, chance(generator, 85) ? 7 : MAX_ARRAY_LENGTH - 1);
    for (uint32_t i = 0; i < INPUT_WORDS; i++)
        program->input[i] = chance(generator, 30) ? interesting_word(generator) : random_next(generator->random);
}

void program_generate(struct random *random, struct arena *arena, struct program *program, struct results *results)
{
    do {
        struct generator generator = { .random = random, .arena = arena, .program = program };
        memset(program, 0, sizeof *program);
        choose_features(&generator);
        choose_shape(&generator);

        struct place place = { .converged = true, .rounds = 1 };
        program->body = new_node(&generator, NODE_BLOCK, 0, 0);
        add_first_values(&generator, program->body, &place);
        place.may_return = chance(&generator, 25);
        place.converged = place.return_needs_all = !place.may_return || chance(&generator, 40);
        adopt(&generator, program->body, block(&generator, place, UINT32_MAX));
        add_checksum(&generator, program->body);
    } while (!program_interpret(program, arena, results));
}
