/* The layouts follow "Offset and Stride Assignment" in the Vulkan specification, and share nothing with the compiler.
 */
#include "tests/random/language/records.h"

struct maker {
    struct random *random;
    struct arena *arena;
    struct text declarations;
};

static struct shape *new_shape(struct maker *maker, enum shape_kind kind, uint32_t count, const struct shape *part)
{
    struct shape *shape = ARENA_NEW(maker->arena, struct shape);
    struct text name = { .arena = maker->arena };
    if (kind == SHAPE_VECTOR)
        text_printf(&name, "%svec%u", part->is_float ? "" : "u", count);
    else if (kind == SHAPE_MATRIX)
        text_printf(&name, "mat%ux%u", count, part->count);
    else
        text_printf(&name, "%s", part->name);
    *shape = (struct shape){ kind, part->is_float, count, count * part->leaves, text_string(&name), { part } };
    return shape;
}

static const struct shape *random_struct(struct maker *maker, const char *name, bool may_nest);

static const struct shape *random_member(struct maker *maker, bool *may_nest)
{
    static const struct shape scalars[] = { { SHAPE_SCALAR, false, 1, 1, "uint", { NULL } },
                                            { SHAPE_SCALAR, true, 1, 1, "float", { NULL } } };
    const uint32_t kind = random_below(maker->random, *may_nest ? 4 : 3);
    const struct shape *shape = &scalars[kind == SHAPE_MATRIX || random_below(maker->random, 2)];
    if (kind == SHAPE_VECTOR || kind == SHAPE_MATRIX)
        shape = new_shape(maker, SHAPE_VECTOR, 2 + random_below(maker->random, 3), shape);
    if (kind == SHAPE_MATRIX)
        shape = new_shape(maker, SHAPE_MATRIX, 2 + random_below(maker->random, 3), shape);
    if (kind > SHAPE_MATRIX) {
        *may_nest = false;
        shape = random_struct(maker, "Inner", false);
    }
    return random_below(maker->random, 3) ? shape
                                          : new_shape(maker, SHAPE_ARRAY, 1 + random_below(maker->random, 3), shape);
}

static const struct shape *random_struct(struct maker *maker, const char *name, bool may_nest)
{
    struct shape *shape = ARENA_NEW(maker->arena, struct shape);
    *shape =
        (struct shape){ .kind = SHAPE_STRUCT, .count = 1 + random_below(maker->random, MAX_MEMBERS), .name = name };
    for (uint32_t i = 0; i < shape->count; i++) {
        shape->parts[i] = random_member(maker, &may_nest);
        shape->leaves += shape->parts[i]->leaves;
    }
    text_printf(&maker->declarations, "struct %s {", name);
    for (uint32_t i = 0; i < shape->count; i++) {
        const struct shape *member = shape->parts[i];
        text_printf(&maker->declarations, member->kind == SHAPE_ARRAY ? " %s m%u[%u];" : " %s m%u;", member->name, i,
                    member->count);
    }
    text_printf(&maker->declarations, " };\n");
    return shape;
}

static void add_paths(struct record *record, struct path path, struct arena *arena)
{
    const struct shape *shape = path.shape;
    LIST_PUSH(arena, &record->paths, path);
    const uint32_t parts = shape->kind == SHAPE_STRUCT ? shape->count : shape->kind != SHAPE_SCALAR;
    for (uint32_t i = 0; i < parts; path.first_leaf += shape->parts[i++]->leaves) {
        struct path inner = path;
        struct text text = { .arena = arena };
        inner.shape = shape->parts[i];
        if (shape->kind == SHAPE_STRUCT) {
            text_printf(&text, "%s.m%u", path.text, i);
        } else {
            text_printf(&text, "%s[$%u %% %uu]", path.text, path.index_count, shape->count);
            inner.indices[path.index_count].count = shape->count;
            inner.indices[inner.index_count++].leaves = inner.shape->leaves;
        }
        inner.text = text_string(&text);
        add_paths(record, inner, arena);
    }
}

/* In words. */
struct extent {
    uint32_t size, alignment;
};

static struct extent extent_of_vector(const struct placement *placement, uint32_t count)
{
    return (struct extent){ count, placement->layout == LAYOUT_SCALAR ? 1 : count == 3 ? 4 : count };
}

/* An element of an array, or a struct, takes a whole number of its alignment, which std140 rounds up to a vec4's. */
static struct extent padded(const struct placement *placement, struct extent extent)
{
    const uint32_t alignment = placement->layout == LAYOUT_STD140 ? 4 : extent.alignment;
    return (struct extent){ round_up(extent.size, alignment), alignment };
}

/* Writes the offset of each of the shape's leaves from the shape's own start. */
static struct extent lay_out(const struct placement *placement, const struct shape *shape, uint32_t *offsets)
{
    const struct shape *part = shape->parts[0];
    struct extent extent = { 0, 1 };
    switch (shape->kind) {
    case SHAPE_SCALAR:
    case SHAPE_VECTOR:
        for (uint32_t i = 0; i < shape->count; i++)
            offsets[i] = i;
        return extent_of_vector(placement, shape->count);
    case SHAPE_MATRIX:
        extent = padded(placement, extent_of_vector(placement, placement->row_major ? shape->count : part->count));
        for (uint32_t i = 0; i < shape->leaves; i++) {
            const uint32_t column = i / part->count, row = i % part->count;
            offsets[i] = placement->row_major ? row * extent.size + column : column * extent.size + row;
        }
        return (struct extent){ extent.size * (placement->row_major ? part->count : shape->count), extent.alignment };
    case SHAPE_ARRAY:
        extent = padded(placement, lay_out(placement, part, offsets));
        for (uint32_t i = part->leaves; i < shape->leaves; i++)
            offsets[i] = offsets[i - part->leaves] + extent.size;
        return (struct extent){ extent.size * shape->count, extent.alignment };
    default:
        for (uint32_t i = 0; i < shape->count; offsets += shape->parts[i++]->leaves) {
            const struct extent member = lay_out(placement, shape->parts[i], offsets);
            const uint32_t start = round_up(extent.size, member.alignment);
            for (uint32_t leaf = 0; leaf < shape->parts[i]->leaves; leaf++)
                offsets[leaf] += start;
            extent = (struct extent){ start + member.size, max_u32(extent.alignment, member.alignment) };
        }
        return padded(placement, extent);
    }
}

static bool leaf_is_float(const struct shape *shape, uint32_t leaf)
{
    if (shape->kind == SHAPE_ARRAY)
        return leaf_is_float(shape->parts[0], leaf % shape->parts[0]->leaves);
    if (shape->kind != SHAPE_STRUCT)
        return shape->is_float;
    const struct shape *const *member = shape->parts;
    for (; leaf >= (*member)->leaves; member++)
        leaf -= (*member)->leaves;
    return leaf_is_float(*member, leaf);
}

void record_generate(struct random *random, struct arena *arena, struct record *record)
{
    struct maker maker;
    const struct shape *whole;
    do {
        maker = (struct maker){ random, arena, { .arena = arena } };
        whole = random_struct(&maker, "Record", true);
    } while (whole->leaves > MAX_LEAVES);
    *record = (struct record){ .declarations = text_string(&maker.declarations) };
    add_paths(record, (struct path){ .text = "", .shape = whole }, arena);
    for (uint32_t leaf = 0; leaf < whole->leaves; leaf++)
        record->is_float[leaf] = leaf_is_float(whole, leaf);
    for (enum home home = 0; home < HOME_COUNT; home++) {
        struct placement *placement = &record->homes[home];
        placement->layout = home < HOME_LOCAL ? random_below(random, LAYOUT_COUNT) : LAYOUT_SCALAR;
        placement->row_major = home < HOME_LOCAL && random_below(random, 2);
        placement->words = lay_out(placement, whole, placement->offsets).size;
    }
}

uint32_t record_bits_of(const struct record *record, uint32_t leaf, uint32_t word)
{
    return record->is_float[leaf] ? float_to_bits((float)((int32_t)word >> 20) / 4) : word;
}

uint32_t record_value_of(const struct record *record, uint32_t leaf, uint32_t bits)
{
    return record->is_float[leaf] ? (uint32_t)(int32_t)(bits_to_float(bits) * 4) : bits;
}

void record_fill(const struct record *record, enum home home, uint32_t seed, uint32_t *words)
{
    struct random random = { seed };
    for (uint32_t leaf = 0; leaf < record->paths.items[0].shape->leaves; leaf++)
        words[record->homes[home].offsets[leaf]] = record_bits_of(record, leaf, random_next(&random));
}
