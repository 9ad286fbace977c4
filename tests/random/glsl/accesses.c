/* Loads, stores and atomics, as reference/accesses.c means them. */
#include "tests/random/glsl/writer.h"

const char *const glsl_atomic_names[ATOMIC_COUNT] = { "Add", "Min", "Max", "And", "Or", "Xor", "Exchange", "CompSwap" };

/* Of an odd number, mod 2^32. Each of Newton's steps doubles the bits that are right. */
static uint32_t inverse_of(uint32_t odd)
{
    uint32_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/* ONE is 1, and PITCH 2, but only at run time. */
static void write_detour(struct text *text, enum detour detour, const char *index, uint32_t far)
{
    const uint32_t rows = far % 5;
    switch (detour) {
    case DETOUR_ADD:
        text_printf(text, "(%s + %uu * ONE - %uu)", index, far, far);
        break;
    case DETOUR_SUBTRACT:
        text_printf(text, "(%uu - (%uu * ONE - %s))", far, far, index);
        break;
    case DETOUR_SCALED:
        text_printf(text, "((%s + %uu * ONE) * 3u - %uu - 2u * (%s))", index, far, far * 3, index);
        break;
    case DETOUR_MULTIPLY:
        text_printf(text, "(%s * (%uu * ONE) * %uu)", index, inverse_of(far | 1), far | 1);
        break;
    case DETOUR_ROWS:
        text_printf(text, "((%s / 2u + %uu) * PITCH + %s %% 2u - %uu)", index, rows, index, 2 * rows);
        break;
    case DETOUR_COLUMNS:
        text_printf(text, "(%s + %uu * PITCH - %uu * (PITCH * 3u) + %uu)", index, rows + 2, far % 3,
                    6 * (far % 3) - 2 * (rows + 2));
        break;
    default:
        text_printf(text, "%s", index);
    }
}

static void write_place(struct writer *writer, const struct node *node)
{
    const struct memory *memory = &memories[node->a];
    const char *mark = strchr(memory->text, '$');
    const bool is_tally = node->kind == NODE_ATOMIC && memory->scope >= SCOPE_SHARED_TALLY;
    const uint32_t length = is_tally ? 2 : memory_length(writer->program, memory);
    struct text *const text = writer->text, index = { .arena = text->arena };
    writer->uses_memory[node->a] = true;

    writer->text = &index;
    glsl_expand(writer, "$0", node);
    text_printf(&index, " %% %uu", length);
    writer->text = text;

    text_append(text, memory->text, (size_t)(mark - memory->text));
    if (is_tally)
        text_printf(text, "%uu + ", 2 * node->b);
    write_detour(text, node->c, text_string(&index), node->d);
    put(writer, mark + 1);
}

/* The types through which an element becomes a word and back, alone and in a vector, and the bits that it keeps. */
static const struct {
    const char *scalar, *vector, *middle, *middle_vector, *mask;
} conversions[] = {
    [ELEMENT_WORD] = { "", "", "", "uvec", "" },
    [ELEMENT_OF_PAIR] = { "", "PAIR_OF_UVEC", "", "uvec", "" },
    [ELEMENT_U16] = { "uint16_t", "u16vec", "", "uvec", " & 0xffffu" },
    [ELEMENT_I16] = { "int16_t", "i16vec", "int", "ivec", "" },
    [ELEMENT_U8] = { "uint8_t", "u8vec", "", "uvec", "" },
    [ELEMENT_I8] = { "int8_t", "i8vec", "int", "ivec", "" },
    [ELEMENT_HALF_FLOAT] = { "float16_t", "f16vec", "float", "vec", " & 2047u" },
    [ELEMENT_BOOL] = { .middle = "" },
    [ELEMENT_LOW_BITS] = { .middle = "" },
};

static void write_load(struct writer *writer, const struct node *node)
{
    const struct memory *memory = &memories[node->a];
    const uint32_t count = memory->components;
    writer->uses_vector[count] = true;
    if (memory->element == ELEMENT_OF_PAIR)
        put(writer, "weigh(WORDS_OF_PAIR((");
    else if (count > 1)
        text_printf(writer->text, "weigh(uvec%u(%s%u(", count, conversions[memory->element].middle_vector, count);
    else
        text_printf(writer->text, "uint(%s(", conversions[memory->element].middle);
    write_place(writer, node);
    put(writer, count > 1 ? ")))" : "))");
}

static void write_store(struct writer *writer, const struct node *node)
{
    const struct memory *memory = &memories[node->a];
    const __typeof__(*conversions) *conversion = &conversions[memory->element];
    const uint32_t count = memory->components;
    write_place(writer, node);
    if (count == 1)
        text_printf(writer->text, " = %s(%s(", conversion->scalar, conversion->middle);
    else if (memory->element == ELEMENT_WORD)
        text_printf(writer->text, " = (uvec%u(", count);
    else
        text_printf(writer->text, " = %s%u(%s%u(", conversion->vector, count, conversion->middle_vector, count);
    for (uint32_t i = 0; i < count; i++) {
        glsl_expand_from(writer, i ? ", $0" : "$0", node, 1 + i);
        put(writer, conversion->mask);
    }
    put(writer, "));");
}

static void write_atomic(struct writer *writer, const struct node *node)
{

    const enum scope scope = memories[node->a].scope;
    if (scope < SCOPE_SHARED_TALLY && scope != SCOPE_OUTSIDE) {
        glsl_variable(writer, node->variable);
        put(writer, " = ");
    }
    text_printf(writer->text, "atomic%s(", glsl_atomic_names[node->b]);
    write_place(writer, node);
    if (scope == SCOPE_SUMS)
        glsl_expand(writer, ", float($1 & 15u));", node);
    else
        glsl_expand(writer, node->b == ATOMIC_COMPARE_SWAP ? ", $2, $1);" : ", $1);", node);
}

static void write_field(struct writer *writer, const struct node *node, enum home home, uint32_t first_child)
{
    static const char *const homes[HOME_COUNT] = { "input_record", "first_records[ID]", "second_records[ID]",
                                                   "local_record", "shared_records[LOCAL]" };
    writer->uses_home[home] = true;
    put(writer, homes[home]);
    glsl_expand_from(writer, writer->program->record.paths.items[node->b].text, node, first_child);
}

static void write_field_load(struct writer *writer, const struct node *node)
{
    static const char *const weights[] = { [1] = "1.0", "vec2(1, 3)", "vec3(1, 3, 5)", "vec4(1, 3, 5, 7)" };
    const struct shape *shape = writer->program->record.paths.items[node->b].shape;
    const char *across = weights[shape->count], *down = weights[shape->leaves / shape->count];
    if (!shape->is_float) {
        writer->uses_vector[shape->count] = true;
        put(writer, shape->count > 1 ? "weigh(" : "(");
        write_field(writer, node, node->a, 0);
        put(writer, ")");
        return;
    }
    /* A matrix is multiplied from one side or the other, with or without a transposition. */
    const bool transposes = shape->kind == SHAPE_MATRIX && node->d % 2;
    put(writer, transposes ? "uint(int(4.0 * dot(transpose(" : "uint(int(4.0 * dot((");
    write_field(writer, node, node->a, 0);
    if (shape->kind == SHAPE_MATRIX)
        text_printf(writer->text, ") * %s, %s)))", transposes ? down : across, transposes ? across : down);
    else
        text_printf(writer->text, "), %s)))", across);
}

static void write_field_store(struct writer *writer, const struct node *node)
{
    const struct path *path = &writer->program->record.paths.items[node->b];
    glsl_expand_from(writer, "{ uint word = $0; ", node, path->index_count);
    write_field(writer, node, node->a, 0);
    text_printf(writer->text, " = %s(", path->shape->name);
    for (uint32_t i = 0; i < path->shape->leaves; i++)
        text_printf(writer->text, path->shape->is_float ? "%sQUARTERS(word * %uu)" : "%sword * %uu", i ? ", " : "",
                    2 * i + 1);
    put(writer, "); }");
}

void glsl_load(struct writer *writer, const struct node *node)
{
    if (node->kind == NODE_LOAD)
        write_load(writer, node);
    else
        write_field_load(writer, node);
}

void glsl_write(struct writer *writer, const struct node *node)
{
    if (node->kind == NODE_STORE) {
        write_store(writer, node);
    } else if (node->kind == NODE_ATOMIC) {
        write_atomic(writer, node);
    } else if (node->kind == NODE_STORE_FIELD) {
        write_field_store(writer, node);
    } else {
        write_field(writer, node, node->a, 0);
        put(writer, " = ");
        write_field(writer, node, node->c, node->children.count / 2);
        put(writer, ";");
    }
}
