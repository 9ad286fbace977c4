/* Data types and STRUCT, laid out by the std430 and std140 rules of GLSL. */
#include "host_tools/formats/amber/parser.h"

#include <ctype.h>

enum {
    STD140_ALIGNMENT = 16,
    MOST_ELEMENT_BYTES = 16 << 20,
};

/* A type as it is spelled. */
struct amber_type {
    const struct amber_struct *structure; /* if NULL, `columns` columns of `rows` scalars */
    struct scalar scalar;
    uint32_t columns, rows;
    bool is_array;                        /* of one element, which is laid out as an array's are */
    uint32_t matrix_stride, array_stride; /* 0 unless given */
};

static const struct scalar_name {
    const char *name;
    struct scalar scalar;
} scalar_names[] = {
    { "int8", { SCALAR_SIGNED, 1, 0 } },     { "int16", { SCALAR_SIGNED, 2, 0 } },
    { "int32", { SCALAR_SIGNED, 4, 0 } },    { "int64", { SCALAR_SIGNED, 8, 0 } },
    { "uint8", { SCALAR_UNSIGNED, 1, 0 } },  { "uint16", { SCALAR_UNSIGNED, 2, 0 } },
    { "uint32", { SCALAR_UNSIGNED, 4, 0 } }, { "uint64", { SCALAR_UNSIGNED, 8, 0 } },
    { "float16", { SCALAR_FLOAT, 2, 0 } },   { "float", { SCALAR_FLOAT, 4, 0 } },
    { "double", { SCALAR_FLOAT, 8, 0 } },
};

static bool take_suffix(struct word *word, const char *suffix)
{
    const uint32_t length = (uint32_t)strlen(suffix);
    if (word->length < length || memcmp(word->text + word->length - length, suffix, length) != 0)
        return false;
    word->length -= length;
    return true;
}

static bool take_dimension(struct word *word, uint32_t *dimension)
{
    *dimension = word_take_prefix(word, "2")   ? 2
                 : word_take_prefix(word, "3") ? 3
                 : word_take_prefix(word, "4") ? 4
                                               : 0;
    return *dimension != 0;
}

static bool parse_numeric_type(struct word word, struct amber_type *type)
{
    if (word_take_prefix(&word, "mat")) {
        if (!take_dimension(&word, &type->columns) || !word_take_prefix(&word, "x") ||
            !take_dimension(&word, &type->rows))
            return false;
    } else if (word_take_prefix(&word, "vec") && !take_dimension(&word, &type->rows)) {
        return false;
    }
    if (type->rows > 1 && !(word_take_prefix(&word, "<") && take_suffix(&word, ">")))
        return false;
    for (size_t i = 0; i < COUNT_OF(scalar_names); i++) {
        if (word_is(word, scalar_names[i].name)) {
            type->scalar = scalar_names[i].scalar;
            return true;
        }
    }
    return false;
}

/* The bytes that "8", "16", "32" or "64" at the start of the word stands for, or 0. */
static uint32_t take_width(struct word *word)
{
    static const char *const widths[] = { "8", "16", "32", "64" };
    for (uint32_t i = 0; i < COUNT_OF(widths); i++)
        if (word_take_prefix(word, widths[i]))
            return 1u << i;
    return 0;
}

/* Of the channels that a packed format's name begins with, as in A2B10G10R10_UNORM_PACK32 or X8_D24_UNORM_PACK32. */
static uint32_t count_packed_bits(struct word word)
{
    uint32_t total = 0;
    while (word.length > 1 && strchr("RGBAEXD", word.text[0]) && isdigit((unsigned char)word.text[1])) {
        const uint32_t digits = word.length > 2 && isdigit((unsigned char)word.text[2]) ? 2 : 1;
        uint64_t bits = 0;
        if (!word_digits((struct word){ word.text + 1, digits }, 10, &bits))
            return 0;
        total += (uint32_t)bits;
        word = (struct word){ word.text + 1 + digits, word.length - 1 - digits };
        word_take_prefix(&word, "_");
    }
    return total;
}

/* An image format such as R32G32_SFLOAT is a vector, and a packed one a single integer. */
static bool parse_format(struct word word, struct amber_type *type)
{
    const struct runtime_format *format = runtime_format_named(word.text, word.length);
    if (format && format->channels->depth) {
        type->scalar = (struct scalar){ .kind = format->encoding == RUNTIME_SFLOAT ? SCALAR_FLOAT : SCALAR_UNSIGNED,
                                        .bytes = format->channels->bytes };
        return true;
    }
    const char *pack = memmem(word.text, word.length, "_PACK", strlen("_PACK"));
    if (pack) {
        struct word width = { pack + strlen("_PACK"), (uint32_t)(word.text + word.length - pack) - 5 };
        type->scalar = (struct scalar){ .kind = SCALAR_BITS, .bytes = take_width(&width) };
        return type->scalar.bytes && width.length == 0 && count_packed_bits(word) == 8 * type->scalar.bytes;
    }
    for (type->rows = 0; word.length && strchr("RGBA", word.text[0]); type->rows++) {
        word = (struct word){ word.text + 1, word.length - 1 };
        const uint32_t bytes = take_width(&word);
        if (!bytes || type->rows == 4 || (type->rows && bytes != type->scalar.bytes))
            return false;
        type->scalar.bytes = bytes;
    }
    if (word_is(word, "_SFLOAT") && type->scalar.bytes > 1)
        type->scalar.kind = SCALAR_FLOAT;
    else if (word_is_among(word, "_SINT _SNORM _SSCALED"))
        type->scalar.kind = SCALAR_SIGNED;
    else if (word_is_among(word, "_UINT _UNORM _USCALED _SRGB"))
        type->scalar.kind = SCALAR_UNSIGNED;
    else
        return false;
    return type->rows > 0;
}

static bool read_type(struct amber_parser *parser, struct amber_type *type)
{
    const struct word spelling = scan_word(&parser->scanner);
    struct word word = spelling;
    const struct amber_type plain = { .columns = 1, .rows = 1, .is_array = take_suffix(&word, "[]") };
    *type = plain;
    const uint32_t index = amber_find_name(&parser->struct_names, word);
    if (index < parser->structs.count) {
        type->structure = &parser->structs.items[index];
        return true;
    }
    if (index < parser->struct_names.list.count)
        return scan_fail(&parser->scanner, ERROR_INVALID, "a struct cannot hold itself");
    if (parse_numeric_type(word, type))
        return true;
    *type = plain;
    return parse_format(word, type) ||
           scan_fail_wanting(&parser->scanner, "a type such as uint32, float, vec4<float> or a struct's name",
                             spelling);
}

static struct amber_shape shape_of_numbers(const struct amber_type *type, enum amber_standard standard,
                                           struct arena *arena)
{
    struct amber_shape shape = { .size = type->rows * type->scalar.bytes,
                                 .alignment = (type->rows == 3 ? 4 : type->rows) * type->scalar.bytes };
    if (type->columns > 1 && standard == STD140)
        shape.alignment = max_u32(shape.alignment, STD140_ALIGNMENT);
    const uint32_t column_stride = type->matrix_stride ? type->matrix_stride : shape.alignment;
    if (type->columns > 1)
        shape.size = type->columns * column_stride;
    for (uint32_t i = 0; i < type->columns * type->rows; i++) {
        struct scalar scalar = type->scalar;
        scalar.offset = i / type->rows * column_stride + i % type->rows * scalar.bytes;
        LIST_PUSH(arena, &shape.layout.scalars, scalar);
    }
    shape.layout.stride = round_up(shape.size, shape.alignment);
    return shape;
}

static struct amber_shape shape_of(const struct amber_type *type, enum amber_standard standard, struct arena *arena)
{
    struct amber_shape shape =
        type->structure ? type->structure->shapes[standard] : shape_of_numbers(type, standard, arena);
    if (type->is_array && shape.alignment) {
        if (standard == STD140)
            shape.alignment = max_u32(shape.alignment, STD140_ALIGNMENT);
        shape.size = type->array_stride ? type->array_stride : round_up(shape.layout.stride, shape.alignment);
        shape.layout.stride = shape.size;
    }
    return shape;
}

static uint32_t used_bytes(const struct scalar_layout *layout)
{
    return (uint32_t)scalar_layout_span(layout, layout->scalars.count);
}

static bool same_layout(const struct scalar_layout *a, const struct scalar_layout *b)
{
    if (a->stride != b->stride || a->scalars.count != b->scalars.count)
        return false;
    for (uint32_t i = 0; i < a->scalars.count; i++) {
        const struct scalar x = a->scalars.items[i], y = b->scalars.items[i];
        if (x.kind != y.kind || x.bytes != y.bytes || x.offset != y.offset)
            return false;
    }
    return true;
}

static const struct runtime_format *format_of_type(struct word spelling, const struct amber_type *type)
{
    static const enum runtime_encoding encodings[] = {
        [SCALAR_UNSIGNED] = RUNTIME_UINT, [SCALAR_SIGNED] = RUNTIME_SINT, [SCALAR_FLOAT] = RUNTIME_SFLOAT
    };
    if (type->structure || type->columns > 1)
        return NULL;
    if (isupper((unsigned char)spelling.text[0]))
        return runtime_format_named(spelling.text, spelling.length);
    return runtime_format_of_vector(type->rows, type->scalar.bytes, encodings[type->scalar.kind]);
}

bool amber_read_buffer_type(struct amber_parser *parser, uint32_t *layout, const struct runtime_format **format)
{
    const struct word spelling = scan_peek_word(&parser->scanner);
    struct amber_type type;
    if (!read_type(parser, &type))
        return false;
    *format = format_of_type(spelling, &type);
    const enum amber_standard standard = scan_keyword(&parser->scanner, "STD140") ? STD140 : STD430;
    if (standard == STD430)
        scan_keyword(&parser->scanner, "STD430");
    const struct amber_shape shape = shape_of(&type, standard, parser->arena);
    if (shape.alignment == 0)
        return scan_fail(&parser->scanner, ERROR_INVALID,
                         "the struct's OFFSET or STRIDE values are too small for its members under STD140");
    struct test *test = parser->test;
    for (*layout = 0; *layout < test->layouts.count; (*layout)++)
        if (same_layout(&test->layouts.items[*layout], &shape.layout))
            return true;
    LIST_PUSH(parser->arena, &test->layouts, shape.layout);
    return true;
}

struct amber_member {
    struct amber_type type;
    bool has_offset;
    uint32_t offset;
};

static bool read_size(struct amber_parser *parser, uint32_t least, uint32_t *bytes)
{
    return scan_number(&parser->scanner, "a number of bytes", bytes) &&
           ((*bytes >= least && *bytes <= MOST_ELEMENT_BYTES) ||
            scan_fail(&parser->scanner, ERROR_INVALID, "wanted from %u to %u bytes, found %u", least,
                      MOST_ELEMENT_BYTES, *bytes));
}

static bool read_member(struct amber_parser *parser, struct amber_names *names, struct amber_member *member)
{
    struct scanner *scanner = &parser->scanner;
    struct amber_type *type = &member->type;
    const char *name;
    if (!read_type(parser, type) || !amber_read_new_name(parser, names, &name))
        return false;
    for (struct word word; (word = scan_word(scanner)).length;) {
        bool done;
        if (word_is(word, "OFFSET"))
            done = member->has_offset = read_size(parser, 0, &member->offset);
        else if (word_is(word, "ARRAY_STRIDE") && type->is_array)
            done = read_size(parser, 1, &type->array_stride);
        else if (word_is(word, "MATRIX_STRIDE") && type->columns > 1)
            done = read_size(parser, type->rows * type->scalar.bytes, &type->matrix_stride);
        else
            done =
                scan_fail_wanting(scanner, "OFFSET, or ARRAY_STRIDE for an array, or MATRIX_STRIDE for a matrix", word);
        if (!done)
            return false;
    }
    return true;
}

/* Returns false, and leaves `whole` with no alignment for good, if the member overlaps the one before it. */
static bool add_member(struct amber_shape *whole, const struct amber_member *member, enum amber_standard standard,
                       struct arena *arena)
{
    const struct amber_shape shape = shape_of(&member->type, standard, arena);
    if (whole->alignment == 0 || shape.alignment == 0 ||
        (member->has_offset && member->offset < used_bytes(&whole->layout)) || used_bytes(&shape.layout) > shape.size) {
        *whole = (struct amber_shape){ 0 };
        return false;
    }
    const uint32_t offset = member->has_offset ? member->offset : round_up(whole->size, shape.alignment);
    for (uint32_t i = 0; i < shape.layout.scalars.count; i++) {
        struct scalar scalar = shape.layout.scalars.items[i];
        scalar.offset += offset;
        LIST_PUSH(arena, &whole->layout.scalars, scalar);
    }
    whole->size = offset + shape.size;
    whole->alignment = max_u32(whole->alignment, shape.alignment);
    return true;
}

static bool close_struct(struct amber_shape *shape, uint32_t stride)
{
    if (shape->alignment == 0 || (stride && stride < used_bytes(&shape->layout))) {
        *shape = (struct amber_shape){ 0 };
        return false;
    }
    shape->layout.stride = shape->size = stride ? stride : round_up(shape->size, shape->alignment);
    return true;
}

/* The struct is laid out both ways. That std140 does not fit its offsets is an error only once a buffer asks for it. */
bool amber_read_struct(struct amber_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    const struct scanner opening = *scanner;
    const char *name;
    uint32_t stride = 0;
    if (!amber_read_new_name(parser, &parser->struct_names, &name) ||
        (scan_keyword(scanner, "STRIDE") && !read_size(parser, 1, &stride)) || !scan_end_of_line(scanner))
        return false;
    struct amber_struct whole = { .shapes = { [STD430].alignment = 1, [STD140].alignment = STD140_ALIGNMENT } };
    const struct amber_shape *tight = &whole.shapes[STD430];
    struct amber_names members = { .kind = "member" };
    bool failed;
    while (amber_block_goes_on(parser, &opening, "STRUCT", &failed)) {
        struct amber_member member = { 0 };
        if (!read_member(parser, &members, &member))
            return false;
        add_member(&whole.shapes[STD140], &member, STD140, parser->arena);
        if (!add_member(&whole.shapes[STD430], &member, STD430, parser->arena))
            return scan_fail(scanner, ERROR_INVALID, "the member's OFFSET or stride makes it overlap another");
        if (tight->layout.scalars.count > AMBER_MAX_SCALARS ||
            max_u32(tight->size, whole.shapes[STD140].size) > MOST_ELEMENT_BYTES)
            return scan_fail(scanner, ERROR_TOO_LARGE, "the limit of a struct is %u scalars and %u bytes",
                             AMBER_MAX_SCALARS, MOST_ELEMENT_BYTES);
    }
    if (failed)
        return false;
    if (members.list.count == 0)
        return scan_fail(&opening, ERROR_INVALID, "the struct has no member");
    close_struct(&whole.shapes[STD140], stride);
    if (!close_struct(&whole.shapes[STD430], stride))
        return scan_fail(&opening, ERROR_INVALID, "the STRIDE %u is less than the members take", stride);
    LIST_PUSH(parser->arena, &parser->structs, whole);
    return true;
}
