/* IMAGE and SAMPLER, and what makes a buffer an image. */
#include "host_tools/formats/amber/parser.h"

static const char *const filters[] = { "nearest", "linear", NULL };
static const char *const wraps[] = { [RUNTIME_WRAP_REPEAT] = "repeat",
                                     [RUNTIME_WRAP_CLAMP] = "clamp_to_edge",
                                     [RUNTIME_WRAP_MIRROR] = "mirrored_repeat",
                                     [RUNTIME_WRAP_BORDER] = "clamp_to_border",
                                     [RUNTIME_WRAP_MIRROR_ONCE] = "mirror_clamp_to_edge",
                                     NULL };
/* The GPU's three colours, twice: it makes floats or integers of them as the image needs. */
static const char *const borders[] = { "float_transparent_black",
                                       "float_opaque_black",
                                       "float_opaque_white",
                                       "int_transparent_black",
                                       "int_opaque_black",
                                       "int_opaque_white",
                                       NULL };

bool amber_read_comparison(struct amber_parser *parser, enum v3d_comparison *comparison)
{
    static const char *const names[] = {
        "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always", NULL
    };
    uint32_t index = 0;
    const bool done = amber_read_choice(parser, names, &index);
    *comparison = (enum v3d_comparison)index;
    return done;
}

bool amber_format_of_word(struct amber_parser *parser, struct word word, const struct runtime_format **format)
{
    static const char *const marks[] = { "NORM", "SCALED", "INT", "FLOAT", "SRGB" };
    *format = runtime_format_named(word.text, word.length);
    for (size_t i = 0; i < COUNT_OF(marks) && !*format; i++)
        if (memchr(word.text, '_', word.length) && memmem(word.text, word.length, marks[i], strlen(marks[i])))
            return scan_fail(&parser->scanner, ERROR_GPU_LIMIT, "the GPU has no format " WORD_FORMAT,
                             WORD_ARGUMENTS(word));
    return *format || scan_fail_wanting(&parser->scanner, "a format such as R8G8B8A8_UNORM", word);
}

static bool check_image(struct amber_parser *parser, const struct test_buffer *buffer)
{
    struct runtime_image planned;
    struct error cause;
    return runtime_image_plan(&buffer->image, &planned, &cause) ||
           scan_fail(&parser->scanner, cause.kind, "buffer %s: %s", buffer->name, cause.message);
}

bool amber_size_image(struct amber_parser *parser, struct test_buffer *buffer)
{
    struct runtime_image_shape *image = &buffer->image;
    if (!check_image(parser, buffer))
        return false;
    const uint64_t bytes =
        (uint64_t)image->width * image->height * image->depth * image->samples * image->format->channels->bytes;
    if (parser->test->layouts.items[buffer->layout].stride != image->format->channels->bytes)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s has padding, so it cannot be an image",
                         buffer->name);
    if (parser->memory_bytes - buffer->bytes + bytes > TEST_MAX_MEMORY_BYTES)
        return scan_fail(&parser->scanner, ERROR_TOO_LARGE, "with %s, the buffers take more than the limit of %u MiB",
                         buffer->name, TEST_MAX_MEMORY_BYTES >> 20);
    parser->memory_bytes += (uint32_t)bytes - buffer->bytes;
    buffer->bytes = (uint32_t)bytes;
    buffer->initial.size = min_u32(buffer->initial.size, buffer->bytes);
    return true;
}

static bool read_image_type(struct amber_parser *parser, struct test_buffer *buffer, bool named_format)
{
    const struct word type = scan_peek_word(&parser->scanner);
    if ((named_format && !amber_format_of_word(parser, type, &buffer->image.format)) ||
        !amber_read_buffer_type(parser, &buffer->layout, &buffer->image.format))
        return false;
    return buffer->image.format || scan_fail(&parser->scanner, ERROR_GPU_LIMIT,
                                             "the GPU has no images of the type " WORD_FORMAT, WORD_ARGUMENTS(type));
}

bool amber_read_image_option(struct amber_parser *parser, struct word keyword, struct test_buffer *buffer)
{
    struct runtime_image_shape *image = &buffer->image;
    if (word_is_among(keyword, "FORMAT DATA_TYPE"))
        return read_image_type(parser, buffer, word_is(keyword, "FORMAT"));
    if (word_is_among(keyword, "DIM_1D DIM_2D DIM_3D")) {
        image->dimension = word_is(keyword, "DIM_1D")   ? DIMENSION_1D
                           : word_is(keyword, "DIM_2D") ? DIMENSION_2D
                                                        : DIMENSION_3D;
        return true;
    }
    uint32_t *field = word_is(keyword, "WIDTH")        ? &image->width
                      : word_is(keyword, "HEIGHT")     ? &image->height
                      : word_is(keyword, "DEPTH")      ? &image->depth
                      : word_is(keyword, "MIP_LEVELS") ? &image->levels
                      : word_is(keyword, "SAMPLES")    ? &image->samples
                                                       : NULL;
    if (!field)
        return scan_fail_wanting(&parser->scanner, "FORMAT, DIM_2D, WIDTH, HEIGHT, MIP_LEVELS, FILL or the like",
                                 keyword);
    return amber_read_count(parser, field);
}

bool amber_read_image(struct amber_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test_buffer buffer = { .image = { .layers = 1, .levels = 1, .samples = 1 } };
    struct runtime_image_shape *image = &buffer.image;
    if (!amber_read_new_name(parser, &parser->buffer_names, &buffer.name))
        return false;
    while (scan_peek_word(scanner).length && !word_is_among(scan_peek_word(scanner), "FILL SERIES_FROM DATA"))
        if (!amber_read_image_option(parser, scan_word(scanner), &buffer))
            return false;
    const char *missing = !image->format                                       ? "FORMAT or DATA_TYPE"
                          : !image->width                                      ? "WIDTH"
                          : !image->height && image->dimension >= DIMENSION_2D ? "HEIGHT"
                          : !image->depth && image->dimension == DIMENSION_3D  ? "DEPTH"
                                                                               : NULL;
    if (missing)
        return scan_fail(scanner, ERROR_INVALID, "image %s needs a %s", buffer.name, missing);
    image->dimension = image->dimension ? image->dimension : DIMENSION_2D;
    image->height = max_u32(image->height, 1);
    image->depth = max_u32(image->depth, 1);
    return amber_size_image(parser, &buffer) && amber_add_sized_buffer(parser, &buffer);
}

static bool read_sampler_option(struct amber_parser *parser, struct word keyword, struct runtime_sampler *sampler,
                                bool *compares)
{
    uint32_t index = 0;
    bool done = true;
    if (word_is_among(keyword, "MAG_FILTER MIN_FILTER")) {
        done = amber_read_choice(parser, filters, &index);
        *(word_is(keyword, "MAG_FILTER") ? &sampler->linear_magnify : &sampler->linear_minify) = index;
    } else if (word_is_among(keyword, "ADDRESS_MODE_U ADDRESS_MODE_V ADDRESS_MODE_W")) {
        done = amber_read_choice(parser, wraps, &index);
        sampler->wrap[keyword.text[keyword.length - 1] - 'U'] = (enum runtime_wrap)index;
    } else if (word_is(keyword, "BORDER_COLOR")) {
        done = amber_read_choice(parser, borders, &index);
        sampler->border = (enum runtime_border)(index % RUNTIME_BORDER_COUNT);
    } else if (word_is_among(keyword, "MIN_LOD MAX_LOD")) {
        done = amber_read_real(parser, word_is(keyword, "MIN_LOD") ? &sampler->least_lod : &sampler->most_lod);
    } else if (word_is(keyword, "NORMALIZED_COORDS")) {
        sampler->unnormalised = false;
    } else if (word_is(keyword, "UNNORMALIZED_COORDS")) {
        sampler->unnormalised = true;
        sampler->least_lod = sampler->most_lod = 0;
    } else if (word_is(keyword, "COMPARE")) {
        done = amber_read_switch(parser, compares);
    } else if (word_is(keyword, "COMPARE_OP")) {
        done = amber_read_comparison(parser, &sampler->compare);
    } else {
        done = scan_fail_wanting(&parser->scanner, "an option of a sampler, such as MAG_FILTER or ADDRESS_MODE_U",
                                 keyword);
    }
    return done;
}

bool amber_read_sampler(struct amber_parser *parser)
{
    struct runtime_sampler sampler = { .most_lod = 1 };
    bool compares = false;
    const char *name;
    if (!amber_read_new_name(parser, &parser->sampler_names, &name))
        return false;
    for (struct word keyword; (keyword = scan_word(&parser->scanner)).length;)
        if (!read_sampler_option(parser, keyword, &sampler, &compares))
            return false;
    if (sampler.most_lod < sampler.least_lod)
        return scan_fail(&parser->scanner, ERROR_INVALID, "MAX_LOD is %g, below the MIN_LOD of %g", sampler.most_lod,
                         sampler.least_lod);
    sampler.compare = compares ? sampler.compare : V3D_NEVER;
    LIST_PUSH(parser->arena, &parser->test->samplers, sampler);
    return true;
}
