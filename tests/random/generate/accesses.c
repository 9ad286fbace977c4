#include "tests/random/generate/generator.h"

static uint32_t memory_weight(const struct generator *generator, uint32_t row)
{
    const bool near_last = row + 1 >= generator->last_memory && row <= generator->last_memory + 1;
    return generator->memory_weights[row] * (near_last ? 1 + generator->repeat_percent / 2 : 1);
}

static struct node *memory_access(struct generator *generator, enum node_kind kind, uint32_t row, struct reach reach,
                                  uint32_t depth)
{
    struct node *node = new_node(generator, kind, TYPE_UINT, row);
    adopt(generator, node, generate_index(generator, reach, depth));
    if (chance(generator, generator->detour_percent)) {
        node->c = below(generator, DETOUR_COUNT);
        node->d = generate_word(generator);
    }
    generator->last_memory = row;
    return node;
}

static void add_indices(struct generator *generator, struct node *node, struct reach reach)
{
    for (uint32_t i = 0; i < generator->program->record.paths.items[node->b].index_count; i++)
        adopt(generator, node, generate_index(generator, reach, 0));
}

/* Only a copy takes a whole array or struct. */
static struct node *field(struct generator *generator, enum node_kind kind, enum home home, struct reach reach)
{
    const struct record *record = &generator->program->record;
    struct node *node = new_node(generator, kind, TYPE_UINT, home);
    do
        node->b = below(generator, record->paths.count);
    while (kind != NODE_COPY_FIELD && record->paths.items[node->b].shape->kind > SHAPE_MATRIX);
    node->d = below(generator, 2);
    add_indices(generator, node, reach);
    return node;
}

struct node *generate_load(struct generator *generator, struct reach reach, uint32_t depth)
{
    if (generator->program->record.paths.count && !reach.all_shared && chance(generator, 40))
        return field(generator, NODE_FIELD, reach.uniform ? HOME_INPUT : below(generator, HOME_COUNT), reach);
    const enum scope last = reach.uniform ? SCOPE_PUSH : reach.all_shared ? SCOPE_SHARED_TALLY : SCOPE_OWN_SHARED;
    uint32_t chosen = 0, total = 0;
    for (uint32_t i = 0; i < memory_count; i++) {
        const enum scope scope = memories[i].scope;
        if (scope <= last &&
            outweighs(generator, scope >= SCOPE_ALL_SHARED ? 100 : memory_weight(generator, i), &total))
            chosen = i;
    }
    reach.uniform |= memories[chosen].scope == SCOPE_PUSH;
    return memory_access(generator, NODE_LOAD, chosen, reach, depth);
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
        adopt(generator, node, generate_any_word(generator, place));
    if (kind == NODE_ATOMIC) {
        node->b = below(generator, memories[chosen].scope >= SCOPE_SHARED_TALLY ? ATOMIC_EXCHANGE : ATOMIC_COUNT);
        node->variable = generate_divergent_variable(generator);
        if (node->b == ATOMIC_COMPARE_SWAP)
            adopt(generator, node,
                  chance(generator, 70) ? constant(generator, FILL_WORD) : generate_any_word(generator, place));
    }
    return node;
}

struct node *generate_write(struct generator *generator, const struct place *place, enum node_kind kind)
{
    if (kind == NODE_STORE || kind == NODE_ATOMIC)
        return store_or_atomic(generator, place, kind);
    const struct reach reach = { .place = place };
    struct node *node = field(generator, kind, HOME_FIRST + below(generator, HOME_COUNT - HOME_FIRST), reach);
    if (kind == NODE_STORE_FIELD)
        return adopt(generator, node, generate_any_word(generator, place));
    node->c = below(generator, HOME_COUNT);
    add_indices(generator, node, reach);
    return node;
}
