#include "tests/random/generate/generator.h"

bool generate_has_memory(const struct generator *generator, uint32_t row)
{
    const struct program *program = generator->program;
    const struct memory *memory = &memories[row];
    if ((memory->flags & ONLY_WIDE && !program->is_wide) || (memory->flags & ONLY_LARGE && !program->is_large))
        return false;
    switch (memory->scope) {
    case SCOPE_INPUT:
    case SCOPE_PUSH:
    case SCOPE_ARRAY:
        return true;
    case SCOPE_VIEW:
    case SCOPE_TWIN:
        return program->aliases;
    case SCOPE_OUTSIDE:
        return program->robust;
    case SCOPE_OWN_SHARED:
    case SCOPE_ALL_SHARED:
    case SCOPE_SHARED_TALLY:
        return program->stage == PROGRAM_COMPUTE;
    default:
        return program->has_effects;
    }
}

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

static struct node *look_up(struct generator *generator, struct reach reach, uint32_t depth)
{
    const bool has_own = generator->program->has_effects && !reach.uniform;
    struct node *node = new_node(generator, NODE_TEXEL, TYPE_UINT, below(generator, SAMPLED_IMAGES + has_own));
    const struct image *image = &generator->program->images[node->a];
    const uint32_t forms = node->a == STORAGE_IMAGE || image->shape == IMAGE_TEXEL_BUFFER ? LOOKUP_LEVEL
                           : image->shape == IMAGE_2D                                     ? LOOKUP_FORMS
                                                                                          : LOOKUP_PROJECTED;
    do
        node->b = below(generator, forms);
    while (node->b == LOOKUP_SIZE ? chance(generator, 80)
                                  : node->b == LOOKUP_FETCH && image->format->kind == CHANNEL_DEPTH);
    node->d = random_next(generator->random);
    for (uint32_t i = 0; i < 4; i++)
        adopt(generator, node, generate_index(generator, reach, i == 0 ? depth : 0));
    return node;
}

struct node *generate_load(struct generator *generator, struct reach reach, uint32_t depth)
{
    if (program_has_images(generator->program) && !reach.all_shared && chance(generator, 50))
        return look_up(generator, reach, depth);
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

static void finish_atomic(struct generator *generator, const struct place *place, struct node *node, uint32_t kinds)
{
    node->b = below(generator, kinds);
    node->variable = generate_divergent_variable(generator);
    if (node->b == ATOMIC_COMPARE_SWAP)
        adopt(generator, node,
              chance(generator, 70) ? constant(generator, FILL_WORD) : generate_any_word(generator, place));
}

static struct node *write_texel(struct generator *generator, const struct place *place, enum node_kind kind)
{
    struct node *node =
        statement_with(generator, kind, 0, generate_index(generator, (struct reach){ .place = place }, 1));
    adopt(generator, node, generate_any_word(generator, place));
    if (kind == NODE_TEXEL_ATOMIC)
        finish_atomic(generator, place, node, ATOMIC_COUNT);
    return node;
}

static struct node *store_or_atomic(struct generator *generator, const struct place *place, enum node_kind kind)
{
    uint32_t chosen = 0, total = 0;
    for (uint32_t i = 0; i < memory_count; i++) {
        const enum scope scope = memories[i].scope;
        const bool fits =
            kind == NODE_ATOMIC ? memories[i].flags & TAKES_ATOMICS : scope >= SCOPE_SLOT && scope <= SCOPE_OWN_SHARED;
        const bool is_fallback =
            scope == (generator->program->has_effects ? SCOPE_SLOT : SCOPE_ARRAY) && generate_has_memory(generator, i);
        if (fits && outweighs(generator, memory_weight(generator, i) * 8 + is_fallback, &total))
            chosen = i;
    }
    struct node *node = memory_access(generator, kind, chosen, (struct reach){ .place = place }, 1);
    for (uint32_t i = 0; i < memories[chosen].components; i++)
        adopt(generator, node, generate_any_word(generator, place));
    const enum scope scope = memories[chosen].scope;
    if (kind == NODE_ATOMIC)
        finish_atomic(generator, place, node,
                      scope == SCOPE_SUMS           ? 1
                      : scope >= SCOPE_SHARED_TALLY ? ATOMIC_EXCHANGE
                                                    : ATOMIC_COUNT);
    return node;
}

struct node *generate_write(struct generator *generator, const struct place *place, enum node_kind kind)
{
    if (kind == NODE_STORE || kind == NODE_ATOMIC)
        return store_or_atomic(generator, place, kind);
    if (kind == NODE_STORE_TEXEL || kind == NODE_TEXEL_ATOMIC)
        return write_texel(generator, place, kind);
    const struct reach reach = { .place = place };
    struct node *node = field(generator, kind, HOME_FIRST + below(generator, HOME_COUNT - HOME_FIRST), reach);
    if (kind == NODE_STORE_FIELD)
        return adopt(generator, node, generate_any_word(generator, place));
    node->c = below(generator, HOME_COUNT);
    add_indices(generator, node, reach);
    return node;
}
