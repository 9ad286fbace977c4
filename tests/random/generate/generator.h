/* Grows a random kernel. Each draws its own mix of features, since a bug often hides behind a feature that is always
 * there (swarm testing: Groce and others, 2012).
 *
 * No expression here draws twice from the generator, since C leaves the order open and a seed must give the same
 * kernel everywhere. */
#ifndef TESTS_RANDOM_GENERATE_GENERATOR_H
#define TESTS_RANDOM_GENERATE_GENERATOR_H

#include "tests/random/program.h"

enum {
    MAX_NESTING = 6,
    RECENT_EXPRESSIONS = 4,
    MAX_ROUNDS = 48, /* the product of the bounds of nested loops */
};

/* A place is `converged` if the whole workgroup reaches it together. Barriers need that, so an exit may be taken by
 * part of the workgroup only from a construct that is not converged itself. */
struct place {
    bool converged;
    bool may_break, may_continue, may_return;
    bool break_needs_all, continue_needs_all, return_needs_all;
    uint32_t nesting, loop_depth, rounds;
    uint32_t uniform_counters, float_counters; /* a bit for each depth */
    bool in_function, in_switch;
    bool has_state; /* a loop around it goes on while the variable `state` is small */
    uint32_t state;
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
    uint32_t statement_weights[NODE_KINDS], operation_weights[OPERATION_COUNT], *memory_weights;
    uint32_t types; /* a bit for each that it may use */
    uint32_t uniform_percent, load_percent, detour_percent, special_loop_percent, depth;
    uint32_t statements_left;
    uint32_t ready_variables; /* those that have their first value */
    bool is_uniform[MAX_VARIABLES];
    bool is_small[MAX_VARIABLES]; /* it is only given values with a range that the compiler can see */

    /* Repeats are what value numbering, forwarding and the joining of vectors feed on. */
    uint32_t repeat_percent;
    struct node *recent[RECENT_EXPRESSIONS], *last_index;
    uint32_t last_memory;
};

static inline uint32_t below(struct generator *generator, uint32_t bound)
{
    return random_below(generator->random, bound);
}

static inline bool chance(struct generator *generator, uint32_t percent)
{
    return below(generator, 100) < percent;
}

/* Keeps a running weighted choice: says whether the item of this weight replaces the one chosen so far. */
static inline bool outweighs(struct generator *generator, uint32_t weight, uint32_t *total)
{
    *total += weight;
    return weight && below(generator, *total) < weight;
}

static inline struct node *new_node(struct generator *generator, enum node_kind kind, enum type type, uint32_t a)
{
    struct node *node = ARENA_NEW(generator->arena, struct node);
    *node = (struct node){ .kind = kind, .type = type, .a = a };
    return node;
}

static inline struct node *adopt(struct generator *generator, struct node *parent, struct node *child)
{
    LIST_PUSH(generator->arena, &parent->children, child);
    return parent;
}

static inline struct node *constant(struct generator *generator, uint32_t value)
{
    return new_node(generator, NODE_CONSTANT, TYPE_UINT, value);
}

static inline struct node *variable(struct generator *generator, uint32_t number)
{
    return new_node(generator, NODE_VARIABLE, generator->program->types[number], number);
}

/* `second` is NULL for an operation with one operand. */
static inline struct node *apply(struct generator *generator, enum operation_name name, struct node *first,
                                 struct node *second)
{
    struct node *node = new_node(generator, NODE_OPERATION, type_of_letter(operations[name].signature[0]), name);
    adopt(generator, node, first);
    return second ? adopt(generator, node, second) : node;
}

static inline struct node *statement_with(struct generator *generator, enum node_kind kind, uint32_t a,
                                          struct node *child)
{
    return adopt(generator, new_node(generator, kind, 0, a), child);
}

static inline struct node *empty_block(struct generator *generator)
{
    return new_node(generator, NODE_BLOCK, 0, 0);
}

static inline struct node *if_then(struct generator *generator, struct node *condition, struct node *block)
{
    return adopt(generator, adopt(generator, statement_with(generator, NODE_IF, 0, condition), block),
                 empty_block(generator));
}

/* features.c. The first adds some to those that are `wanted`; the second makes all the choices that come before the
 * body. */
uint32_t generate_main_features(struct random *random, uint32_t wanted);
void generate_features(struct generator *generator, uint32_t features);

/* expressions.c */

/* Small numbers, and those at the edges of immediates, shifts and 24-bit products, more often than chance would. */
uint32_t generate_word(struct generator *generator);
struct node *generate_conversion(struct generator *generator, struct node *node, enum type type);
struct node *generate_copy(struct generator *generator, const struct node *node);
struct node *generate_expression(struct generator *generator, enum type type, struct reach reach, uint32_t depth);
struct node *generate_value(struct generator *generator, enum type type, const struct place *place, bool uniform);
struct node *generate_any_word(struct generator *generator, const struct place *place);
struct node *generate_small_word(struct generator *generator, const struct place *place, bool uniform);
struct node *generate_index(struct generator *generator, struct reach reach, uint32_t depth);

/* A TYPE_UINT that may differ between invocations. */
uint32_t generate_divergent_variable(struct generator *generator);

/* accesses.c */
struct node *generate_load(struct generator *generator, struct reach reach, uint32_t depth);
struct node *generate_write(struct generator *generator, const struct place *place, enum node_kind kind);

bool generate_has_memory(const struct generator *generator, uint32_t row);

/* loops.c */
struct node *generate_loop(struct generator *generator, struct place place);
struct node *generate_drifting_loop(struct generator *generator, struct place place);

/* statements.c */
struct node *generate_block(struct generator *generator, struct place place, uint32_t length);
struct node *generate_inner_block(struct generator *generator, struct place place);

#endif
