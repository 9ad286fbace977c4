/* BUFFER and its initialisers. */
#include "host_tools/formats/amber/parser.h"

struct declaration {
    struct test_buffer buffer;
    const struct scalar_layout *layout;
    bool sized;
};

static bool reserve(struct parser *parser, struct declaration *declaration, uint64_t elements)
{
    const uint32_t room = TEST_MAX_MEMORY_BYTES - parser->memory_bytes;
    if (elements > room / declaration->layout->stride)
        return scan_fail(&parser->scanner, ERROR_TOO_LARGE,
                         "with %llu elements of %u bytes, the buffers take more than the limit of %u MiB",
                         (unsigned long long)elements, declaration->layout->stride, TEST_MAX_MEMORY_BYTES >> 20);
    declaration->buffer.bytes = (uint32_t)elements * declaration->layout->stride;
    declaration->sized = true;
    parser->memory_bytes += declaration->buffer.bytes;
    return true;
}

static bool read_size(struct parser *parser, struct declaration *declaration)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t width = 0, height = 1;
    if (scan_keyword(scanner, "SIZE"))
        return scan_number(scanner, "a number of elements", &width) && reserve(parser, declaration, width);
    if (!scan_keyword(scanner, "WIDTH"))
        return true;
    return scan_number(scanner, "a width", &width) && scan_needed_keyword(scanner, "HEIGHT") &&
           scan_number(scanner, "a height", &height) && reserve(parser, declaration, (uint64_t)width * height);
}

static bool take_contents(struct parser *parser, struct declaration *declaration, struct test_blob contents)
{
    struct test_buffer *buffer = &declaration->buffer;
    if (!declaration->sized && !reserve(parser, declaration, divide_up(contents.size, declaration->layout->stride)))
        return false;
    if (contents.size > buffer->bytes)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s has %u bytes, and its contents have %u",
                         buffer->name, buffer->bytes, contents.size);
    if (contents.size < buffer->bytes)
        warn(parser, "buffer %s has %u bytes, and its contents only %u; the rest are zeros", buffer->name,
             buffer->bytes, contents.size);
    buffer->initial = contents;
    return true;
}

static bool take_values(struct parser *parser, struct declaration *declaration, const struct values *values)
{
    const uint32_t each = declaration->layout->scalars.count;
    if (values->count % each != 0)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s has %u values, and each element takes %u",
                         declaration->buffer.name, values->count, each);
    return take_contents(parser, declaration, (struct test_blob){ values->bytes.items, values->bytes.count });
}

static bool read_data(struct parser *parser, struct declaration *declaration)
{
    const struct scanner opening = parser->scanner;
    struct values values = { .layout = declaration->layout };
    bool failed;
    while (block_goes_on(parser, &opening, "DATA", &failed))
        if (!add_value(parser, &values, scan_word(&parser->scanner)))
            return false;
    return !failed && take_values(parser, declaration, &values);
}

static bool read_file(struct parser *parser, struct declaration *declaration)
{
    const struct word kind = scan_word(&parser->scanner);
    if (word_is(kind, "PNG"))
        return lacking(parser, kind, "images");
    if (!word_is_among(kind, "BINARY TEXT"))
        return scan_fail_wanting(&parser->scanner, "BINARY or TEXT", kind);
    const char *path;
    struct file_contents contents;
    if (!read_named_file(parser, &path, &contents))
        return false;
    if (word_is(kind, "BINARY"))
        return take_contents(parser, declaration,
                             (struct test_blob){ (uint8_t *)contents.bytes, (uint32_t)contents.size });

    const struct scanner script = parser->scanner;
    struct values values = { .layout = declaration->layout };
    bool done = file_make_text(path, &contents, script.error);
    parser->scanner = (struct scanner){ .path = path, .next = contents.bytes, .line = 1, .error = script.error };
    while (done && scan_to_word(&parser->scanner))
        done = add_value(parser, &values, scan_word(&parser->scanner));
    parser->scanner = script;
    return done && take_values(parser, declaration, &values);
}

/* Google's Amber does not convert the numbers of FILL and SERIES_FROM: one of the wrong kind gives zero. So do we, so
 * that a script has one result everywhere. */
static struct number unconverted(struct parser *parser, const char *keyword, struct number number, struct scalar scalar)
{
    if (number.is_float == (scalar.kind == SCALAR_FLOAT))
        return number;
    if (number.real != 0)
        warn(parser, "%s " WORD_FORMAT " gives zeros in %s buffer, as in Google's Amber; write %s", keyword,
             WORD_ARGUMENTS(number.word), number.is_float ? "an integer" : "a float",
             number.is_float ? "an integer" : "the number with a point");
    return (struct number){ .word = number.word };
}

static bool read_fill(struct parser *parser, struct declaration *declaration)
{
    const struct scalar_layout *layout = declaration->layout;
    struct number number;
    if (!parse_number(parser, scan_word(&parser->scanner), &number))
        return false;
    if (declaration->buffer.bytes == 0)
        return true;
    uint8_t *element = arena_zeroed(parser->arena, layout->stride, 1);
    for (uint32_t i = 0; i < layout->scalars.count; i++) {
        const struct scalar scalar = layout->scalars.items[i];
        const struct number value = unconverted(parser, "FILL", number, scalar);
        uint64_t bits = 0;
        if (!number_bits(parser, &value, scalar, &bits))
            return false;
        scalar_write(scalar, element, bits);
    }
    declaration->buffer.initial = (struct test_blob){ element, layout->stride };
    declaration->buffer.repeats = true;
    return true;
}

static bool read_series(struct parser *parser, struct declaration *declaration)
{
    struct scanner *scanner = &parser->scanner;
    const struct scalar_layout *layout = declaration->layout;
    const struct scalar first = layout->scalars.items[0];
    struct number value, step;
    if (layout->scalars.count > 1)
        return scan_fail(scanner, ERROR_INVALID, "SERIES_FROM needs a buffer of scalars");
    if (!parse_number(parser, scan_word(scanner), &value) || !scan_needed_keyword(scanner, "INC_BY") ||
        !parse_number(parser, scan_word(scanner), &step))
        return false;
    value = unconverted(parser, "SERIES_FROM", value, first);
    step = unconverted(parser, "INC_BY", step, first);
    uint8_t *bytes = arena_zeroed(parser->arena, declaration->buffer.bytes, 1);
    for (uint32_t i = 0; i < scalar_layout_count(layout, declaration->buffer.bytes); i++) {
        scalar_write(scalar_in_layout(layout, i), bytes,
                     first.kind == SCALAR_FLOAT ? scalar_float_bits(first.bytes, value.real) : value.integer);
        value.real += step.real;
        value.integer += step.integer;
    }
    declaration->buffer.initial = (struct test_blob){ bytes, declaration->buffer.bytes };
    return true;
}

static bool read_initialiser(struct parser *parser, struct declaration *declaration)
{
    const struct word keyword = scan_word(&parser->scanner);
    if (word_is(keyword, "DATA"))
        return read_data(parser, declaration);
    if (word_is(keyword, "FILE"))
        return read_file(parser, declaration);
    if (!declaration->sized)
        return scan_fail_wanting(&parser->scanner, "DATA or SIZE", keyword);
    if (word_is(keyword, "FILL"))
        return read_fill(parser, declaration);
    if (word_is(keyword, "SERIES_FROM"))
        return read_series(parser, declaration);
    return scan_fail_wanting(&parser->scanner, "FILL, SERIES_FROM, DATA or FILE", keyword);
}

bool read_buffer(struct parser *parser)
{
    struct declaration declaration = { .buffer.use = RUNTIME_USE_BUFFER };
    if (!read_new_name(parser, &parser->buffer_names, &declaration.buffer.name))
        return false;
    if (word_is(peek_word(&parser->scanner), "FORMAT"))
        return lacking(parser, scan_word(&parser->scanner), "images");
    if (!scan_needed_keyword(&parser->scanner, "DATA_TYPE") || !read_buffer_type(parser, &declaration.buffer.layout))
        return false;
    declaration.layout = &parser->test->layouts.items[declaration.buffer.layout];
    if (!read_size(parser, &declaration) || !read_initialiser(parser, &declaration))
        return false;
    LIST_PUSH(parser->arena, &parser->test->buffers, declaration.buffer);
    return true;
}
