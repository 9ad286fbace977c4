/* BUFFER and its initialisers. */
#include "host_tools/formats/amber/parser.h"

#include "host_tools/formats/png.h"

struct amber_declaration {
    struct test_buffer buffer;
    const struct scalar_layout *layout;
    bool sized;
};

static bool reserve(struct amber_parser *parser, struct amber_declaration *declaration, uint64_t elements)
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

/* If its elements are texels. Whether the GPU has such an image matters only once it is bound as one. */
static void take_as_image(struct amber_declaration *declaration, uint32_t width, uint32_t height)
{
    struct runtime_image_shape *image = &declaration->buffer.image;
    if (!image->format || !declaration->buffer.bytes ||
        (uint64_t)width * height * image->samples * image->format->channels->bytes != declaration->buffer.bytes)
        return;
    image->dimension = DIMENSION_2D;
    image->width = width;
    image->height = height;
}

static bool read_size(struct amber_parser *parser, struct amber_declaration *declaration)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t width = 0, height = 1;
    if (scan_keyword(scanner, "SIZE"))
        return scan_number(scanner, "a number of elements", &width) && reserve(parser, declaration, width);
    if (!scan_keyword(scanner, "WIDTH"))
        return true;
    if (!scan_number(scanner, "a width", &width) || !scan_needed_keyword(scanner, "HEIGHT") ||
        !scan_number(scanner, "a height", &height) || !reserve(parser, declaration, (uint64_t)width * height))
        return false;
    take_as_image(declaration, width, height);
    return true;
}

static bool take_contents(struct amber_parser *parser, struct amber_declaration *declaration, struct test_blob contents)
{
    struct test_buffer *buffer = &declaration->buffer;
    if (!declaration->sized && !reserve(parser, declaration, divide_up(contents.size, declaration->layout->stride)))
        return false;
    if (contents.size > buffer->bytes)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s has %u bytes, and its contents have %u",
                         buffer->name, buffer->bytes, contents.size);
    if (contents.size < buffer->bytes)
        amber_warn(parser, "buffer %s has %u bytes, and its contents only %u; the rest are zeros", buffer->name,
                   buffer->bytes, contents.size);
    buffer->initial = contents;
    return true;
}

static bool take_values(struct amber_parser *parser, struct amber_declaration *declaration,
                        const struct amber_values *values)
{
    const uint32_t each = declaration->layout->scalars.count;
    if (values->count % each != 0)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s has %u values, and each element takes %u",
                         declaration->buffer.name, values->count, each);
    return take_contents(parser, declaration, (struct test_blob){ values->bytes.items, values->bytes.count });
}

static bool read_data(struct amber_parser *parser, struct amber_declaration *declaration)
{
    const struct scanner opening = parser->scanner;
    struct amber_values values = { .layout = declaration->layout, .fills_buffer = true };
    bool failed;
    while (amber_block_goes_on(parser, &opening, "DATA", &failed))
        if (!amber_add_value(parser, &values, scan_word(&parser->scanner)))
            return false;
    return !failed && take_values(parser, declaration, &values);
}

static bool take_picture(struct amber_parser *parser, struct amber_declaration *declaration, const char *path,
                         struct test_blob file)
{
    struct picture picture;
    if (!picture_from_png(file, parser->arena, &picture, parser->scanner.error))
        return error_prefix(parser->scanner.error, "%s:%u: %s", parser->scanner.path, parser->scanner.line, path);
    if (!take_contents(parser, declaration,
                       (struct test_blob){ picture.pixels, PICTURE_PIXEL_BYTES * picture.width * picture.height }))
        return false;
    take_as_image(declaration, picture.width, picture.height);
    return true;
}

static bool read_file(struct amber_parser *parser, struct amber_declaration *declaration)
{
    const bool binary = scan_keyword(&parser->scanner, "BINARY");
    const bool text = !binary && scan_keyword(&parser->scanner, "TEXT");
    if (!binary && !text)
        scan_keyword(&parser->scanner, "PNG"); /* which a file is unless the script says otherwise */
    const char *path;
    struct file_contents contents;
    if (!amber_read_named_file(parser, &path, &contents))
        return false;
    const struct test_blob bytes = { (uint8_t *)contents.bytes, (uint32_t)contents.size };
    if (!text)
        return binary ? take_contents(parser, declaration, bytes) : take_picture(parser, declaration, path, bytes);

    const struct scanner script = parser->scanner;
    struct amber_values values = { .layout = declaration->layout, .fills_buffer = true };
    bool done = file_make_text(path, &contents, script.error);
    parser->scanner = (struct scanner){ .path = path, .next = contents.bytes, .line = 1, .error = script.error };
    while (done && scan_to_word(&parser->scanner))
        done = amber_add_value(parser, &values, scan_word(&parser->scanner));
    parser->scanner = script;
    /* As in Google's Amber, the file decides how many elements there are, whatever the SIZE. */
    parser->memory_bytes -= declaration->buffer.bytes;
    declaration->sized = false;
    return done && take_values(parser, declaration, &values);
}

/* Google's Amber does not convert the numbers of FILL and SERIES_FROM: one of the wrong kind gives zero. So do we, so
 * that a script has one result everywhere. */
static struct amber_number unconverted(struct amber_parser *parser, const char *keyword, struct amber_number number,
                                       struct scalar scalar)
{
    if (number.is_float == (scalar.kind == SCALAR_FLOAT))
        return number;
    if (number.real != 0)
        amber_warn(parser, "%s " WORD_FORMAT " gives zeros in %s buffer, as in Google's Amber; write %s", keyword,
                   WORD_ARGUMENTS(number.word), number.is_float ? "an integer" : "a float",
                   number.is_float ? "an integer" : "the number with a point");
    return (struct amber_number){ .word = number.word };
}

static bool read_fill(struct amber_parser *parser, struct amber_declaration *declaration)
{
    const struct scalar_layout *layout = declaration->layout;
    struct amber_number number;
    if (!amber_parse_number(parser, scan_word(&parser->scanner), &number))
        return false;
    if (declaration->buffer.bytes == 0)
        return true;
    uint8_t *element = arena_zeroed(parser->arena, layout->stride, 1);
    for (uint32_t i = 0; i < layout->scalars.count; i++) {
        const struct scalar scalar = layout->scalars.items[i];
        const struct amber_number value = unconverted(parser, "FILL", number, scalar);
        uint64_t bits = 0;
        if (!amber_number_bits(parser, &value, scalar, &bits))
            return false;
        scalar_write(scalar, element, amber_stored_bits(parser, scalar, value.real, bits));
    }
    declaration->buffer.initial = (struct test_blob){ element, layout->stride };
    declaration->buffer.repeats = true;
    return true;
}

static bool read_series(struct amber_parser *parser, struct amber_declaration *declaration)
{
    struct scanner *scanner = &parser->scanner;
    const struct scalar_layout *layout = declaration->layout;
    const struct scalar first = layout->scalars.items[0];
    struct amber_number value, step;
    if (layout->scalars.count > 1)
        return scan_fail(scanner, ERROR_INVALID, "SERIES_FROM needs a buffer of scalars");
    if (!amber_parse_number(parser, scan_word(scanner), &value) || !scan_needed_keyword(scanner, "INC_BY") ||
        !amber_parse_number(parser, scan_word(scanner), &step))
        return false;
    value = unconverted(parser, "SERIES_FROM", value, first);
    step = unconverted(parser, "INC_BY", step, first);
    uint8_t *bytes = arena_zeroed(parser->arena, declaration->buffer.bytes, 1);
    for (uint32_t i = 0; i < scalar_layout_count(layout, declaration->buffer.bytes); i++) {
        const uint64_t bits = first.kind == SCALAR_FLOAT ? scalar_float_bits(first.bytes, value.real) : value.integer;
        scalar_write(scalar_in_layout(layout, i), bytes, amber_stored_bits(parser, first, value.real, bits));
        value.real += step.real;
        value.integer += step.integer;
    }
    declaration->buffer.initial = (struct test_blob){ bytes, declaration->buffer.bytes };
    return true;
}

static bool read_initialiser(struct amber_parser *parser, struct amber_declaration *declaration)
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

bool amber_add_sized_buffer(struct amber_parser *parser, const struct test_buffer *buffer)
{
    struct amber_declaration declaration = { .buffer = *buffer,
                                             .layout = &parser->test->layouts.items[buffer->layout],
                                             .sized = true };
    if (scan_peek_word(&parser->scanner).length && !read_initialiser(parser, &declaration))
        return false;
    LIST_PUSH(parser->arena, &parser->test->buffers, declaration.buffer);
    return true;
}

/* Unless a file fills it, such a buffer is empty until a pipeline attaches it or a COPY writes it. */
static bool read_formatted(struct amber_parser *parser, struct amber_declaration *declaration)
{
    struct scanner *scanner = &parser->scanner;
    if (!amber_read_image_option(parser, scan_word(scanner), &declaration->buffer))
        return false;
    declaration->layout = &parser->test->layouts.items[declaration->buffer.layout];
    while (word_is_among(scan_peek_word(scanner), "MIP_LEVELS SAMPLES FILE")) {
        const struct word keyword = scan_word(scanner);
        if (word_is(keyword, "FILE") ? !read_file(parser, declaration)
                                     : !amber_read_image_option(parser, keyword, &declaration->buffer))
            return false;
    }
    return declaration->buffer.image.dimension == DIMENSION_NONE || amber_size_image(parser, &declaration->buffer);
}

static bool read_typed(struct amber_parser *parser, struct amber_declaration *declaration)
{
    struct test_buffer *buffer = &declaration->buffer;
    if (!scan_needed_keyword(&parser->scanner, "DATA_TYPE") ||
        !amber_read_buffer_type(parser, &buffer->layout, &buffer->image.format))
        return false;
    declaration->layout = &parser->test->layouts.items[buffer->layout];
    const bool may_stay_blank = word_is(scan_peek_word(&parser->scanner), "WIDTH");
    return read_size(parser, declaration) &&
           ((may_stay_blank && !scan_peek_word(&parser->scanner).length) || read_initialiser(parser, declaration));
}

bool amber_read_buffer(struct amber_parser *parser)
{
    struct amber_declaration declaration = { .buffer.image = { .depth = 1, .layers = 1, .levels = 1, .samples = 1 } };
    if (!amber_read_new_name(parser, &parser->buffer_names, &declaration.buffer.name) ||
        !(word_is(scan_peek_word(&parser->scanner), "FORMAT") ? read_formatted : read_typed)(parser, &declaration))
        return false;
    LIST_PUSH(parser->arena, &parser->test->buffers, declaration.buffer);
    return true;
}
