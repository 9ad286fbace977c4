/* The commands of graphics: a RUN that draws, CLEAR with its values, and an EXPECT of pixels. */
#include "host_tools/formats/amber/parser.h"

/* What Google's Amber allows with no TOLERANCE: just over half a step of 8 bits. */
#define PIXEL_TOLERANCE 0.002f

static const struct topology {
    const char *names;
    enum v3d_primitive_mode mode;
} topologies[] = {
    { "POINT_LIST GL_POINTS", V3D_POINTS },
    { "LINE_LIST GL_LINES", V3D_LINES },
    { "LINE_STRIP GL_LINE_STRIP", V3D_LINE_STRIP },
    { "TRIANGLE_LIST GL_TRIANGLES", V3D_TRIANGLES },
    { "TRIANGLE_STRIP GL_TRIANGLE_STRIP", V3D_TRIANGLE_STRIP },
    { "TRIANGLE_FAN GL_TRIANGLE_FAN", V3D_TRIANGLE_FAN },
    { "LINE_LIST_WITH_ADJACENCY GL_LINES_ADJACENCY", V3D_LINES_ADJACENCY },
    { "LINE_STRIP_WITH_ADJACENCY GL_LINE_STRIP_ADJACENCY", V3D_LINE_STRIP_ADJACENCY },
    { "TRIANGLE_LIST_WITH_ADJACENCY GL_TRIANGLES_ADJACENCY", V3D_TRIANGLES_ADJACENCY },
    { "TRIANGLE_STRIP_WITH_ADJACENCY GL_TRIANGLE_STRIP_ADJACENCY", V3D_TRIANGLE_STRIP_ADJACENCY },
};

static bool read_topology(struct amber_parser *parser, enum v3d_primitive_mode *mode)
{
    if (!scan_needed_keyword(&parser->scanner, "AS"))
        return false;
    const struct word word = scan_word(&parser->scanner);
    for (size_t i = 0; i < COUNT_OF(topologies); i++) {
        *mode = topologies[i].mode;
        if (word_is_among(word, topologies[i].names))
            return true;
    }
    if (word_is_among(word, "PATCH_LIST GL_PATCHES"))
        return amber_lacking(parser, word, "tessellation");
    return scan_fail_wanting(&parser->scanner, "a topology such as TRIANGLE_LIST", word);
}

static bool read_array_option(struct amber_parser *parser, struct word keyword, struct test_draw *draw)
{
    if (word_is(keyword, "INDEXED")) {
        draw->indexed = true;
        return true;
    }
    if (word_is_among(keyword, "START_IDX START_INSTANCE"))
        return scan_number(&parser->scanner, "a number",
                           word_is(keyword, "START_IDX") ? &draw->first : &draw->first_instance);
    if (word_is_among(keyword, "COUNT INSTANCE_COUNT"))
        return amber_read_count(parser, word_is(keyword, "COUNT") ? &draw->count : &draw->instances);
    return scan_fail_wanting(&parser->scanner, "INDEXED, START_IDX, COUNT, START_INSTANCE or INSTANCE_COUNT", keyword);
}

static bool read_array(struct amber_parser *parser, const struct amber_pipeline *pipeline, struct test_draw *draw)
{
    struct scanner *scanner = &parser->scanner;
    if (!read_topology(parser, &draw->topology))
        return false;
    for (struct word keyword; (keyword = scan_word(scanner)).length;)
        if (!read_array_option(parser, keyword, draw))
            return false;
    if (draw->indexed ? pipeline->drawing.index_buffer == TEST_NO_BUFFER : !pipeline->has_vertex_data && !draw->count)
        return scan_fail(scanner, ERROR_INVALID, "pipeline %s has no %s", pipeline->bound.name,
                         draw->indexed ? "INDEX_DATA" : "VERTEX_DATA, so the draw needs a COUNT");
    if (!draw->indexed && !pipeline->has_vertex_data)
        return true;

    /* As in Google's Amber, this counts the elements of the buffer's own type, whatever the attribute's stride. */
    const struct test_buffer *buffer =
        &parser->test->buffers.items[draw->indexed ? pipeline->drawing.index_buffer
                                                   : pipeline->drawing.attributes[pipeline->first_location].buffer];
    const uint32_t elements = buffer->bytes / parser->test->layouts.items[buffer->layout].stride;
    if (draw->first > elements || draw->count > elements - draw->first)
        return scan_fail(scanner, ERROR_INVALID, "START_IDX and COUNT reach %llu, and buffer %s has %u elements",
                         (unsigned long long)draw->first + draw->count, buffer->name, elements);
    draw->count = draw->count ? draw->count : elements - draw->first;
    return true;
}

static bool read_rectangle(struct amber_parser *parser, struct test_draw *draw)
{
    return scan_needed_keyword(&parser->scanner, "POS") && amber_read_real(parser, &draw->x) &&
           amber_read_real(parser, &draw->y) && scan_needed_keyword(&parser->scanner, "SIZE") &&
           amber_read_real(parser, &draw->width) && amber_read_real(parser, &draw->height);
}

static bool read_cells(struct amber_parser *parser, struct test_draw *draw)
{
    return scan_needed_keyword(&parser->scanner, "CELLS") && amber_read_count(parser, &draw->columns) &&
           amber_read_count(parser, &draw->rows) &&
           (max_u32(draw->columns, draw->rows) <= TEST_MAX_GRID_SIDE ||
            scan_fail(&parser->scanner, ERROR_TOO_LARGE, "the limit is %u cells a side", TEST_MAX_GRID_SIDE));
}

bool amber_read_draw(struct amber_parser *parser, struct test_draw *draw)
{
    static const char *const shapes[] = {
        [TEST_DRAW_ARRAY] = "DRAW_ARRAY", [TEST_DRAW_RECTANGLE] = "DRAW_RECT", [TEST_DRAW_GRID] = "DRAW_GRID", NULL
    };
    uint32_t shape = 0;
    if (!amber_read_choice(parser, shapes, &shape))
        return false;
    draw->shape = (enum test_draw_shape)shape;
    draw->instances = 1;
    if (draw->shape == TEST_DRAW_ARRAY)
        return read_array(parser, &parser->pipelines.items[draw->pipeline], draw);
    draw->topology = draw->shape == TEST_DRAW_GRID ? V3D_TRIANGLES : V3D_TRIANGLE_STRIP;
    return read_rectangle(parser, draw) && (draw->shape == TEST_DRAW_RECTANGLE || read_cells(parser, draw));
}

/* A whole number from 0 to 255. */
static bool read_byte(struct amber_parser *parser, float *value)
{
    const struct word word = scan_word(&parser->scanner);
    uint64_t number = 0;
    if (!word_integer(word, &number) || number > UINT8_MAX)
        return scan_fail_wanting(&parser->scanner, "a whole number from 0 to 255", word);
    *value = (float)number;
    return true;
}

static bool read_colour(struct amber_parser *parser, uint32_t channels, float *values)
{
    for (uint32_t i = 0; i < channels; i++) {
        if (!read_byte(parser, &values[i]))
            return false;
        values[i] /= UINT8_MAX;
    }
    return true;
}

static bool read_clear_action(struct amber_parser *parser, enum test_clear_action action)
{
    struct test_command command = { .kind = COMMAND_CLEAR, .line = parser->scanner.line, .clear.action = action };
    struct test_clear *clear = &command.clear;
    if (!amber_read_known_name(parser, &parser->pipeline_names, &clear->pipeline))
        return false;
    if (!parser->pipelines.items[clear->pipeline].graphics)
        return scan_fail(&parser->scanner, ERROR_INVALID, "only a graphics pipeline can be cleared");
    const bool done = action == TEST_CLEAR_SET_COLOUR    ? read_colour(parser, RUNTIME_CHANNELS, clear->values)
                      : action == TEST_CLEAR_SET_DEPTH   ? amber_read_real(parser, clear->values)
                      : action == TEST_CLEAR_SET_STENCIL ? read_byte(parser, clear->values)
                                                         : true;
    return done && amber_add_command(parser, &command);
}

bool amber_read_clear(struct amber_parser *parser)
{
    return read_clear_action(parser, TEST_CLEAR_NOW);
}

bool amber_read_clear_colour(struct amber_parser *parser)
{
    return read_clear_action(parser, TEST_CLEAR_SET_COLOUR);
}

bool amber_read_clear_depth(struct amber_parser *parser)
{
    return read_clear_action(parser, TEST_CLEAR_SET_DEPTH);
}

bool amber_read_clear_stencil(struct amber_parser *parser)
{
    return read_clear_action(parser, TEST_CLEAR_SET_STENCIL);
}

/* Four apply to a channel each. Of any other number, the first applies to all. */
static bool read_pixel_tolerances(struct amber_parser *parser, struct test_pixels *pixels)
{
    uint32_t count = 0;
    do {
        double absolute = 0, relative = 0;
        if (!amber_read_tolerance(parser, &absolute, &relative))
            return false;
        pixels->tolerance[count] = (float)(absolute + relative);
        pixels->relative |= (uint32_t)(relative > 0) << count;
    } while (++count < RUNTIME_CHANNELS && scan_peek_word(&parser->scanner).length);
    if (count == RUNTIME_CHANNELS)
        return true;
    pixels->relative = pixels->relative & 1 ? (1u << RUNTIME_CHANNELS) - 1 : 0;
    for (uint32_t i = 1; i < RUNTIME_CHANNELS; i++)
        pixels->tolerance[i] = pixels->tolerance[0];
    if (!pixels->relative && pixels->tolerance[0] >= 1)
        amber_warn(parser, "this TOLERANCE is on a scale from 0 to 1, so it accepts any normalised colour");
    return true;
}

static bool check_rectangle(struct amber_parser *parser, struct test_pixels *pixels)
{
    const struct test_buffer *buffer = &parser->test->buffers.items[pixels->buffer];
    const struct runtime_image_shape *image = &buffer->image;
    if (image->dimension == DIMENSION_NONE)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s is no image or attachment, so it has no pixels",
                         buffer->name);
    if (image->samples > 1)
        return scan_fail(&parser->scanner, ERROR_UNSUPPORTED, "buffer %s is multisampled; check a resolve buffer",
                         buffer->name);
    if ((uint64_t)pixels->x + pixels->width > image->width || (uint64_t)pixels->y + pixels->height > image->height)
        return scan_fail(&parser->scanner, ERROR_INVALID, "the rectangle reaches beyond the %u x %u of buffer %s",
                         image->width, image->height, buffer->name);
    if (image->format->channels->depth) {
        amber_warn(parser, "buffer %s has depth and no colour, so this checks nothing", buffer->name);
        pixels->channels = 0;
    }
    return true;
}

bool amber_read_expected_pixels(struct amber_parser *parser, struct test_pixels *pixels)
{
    static const char *const manners[] = { "EQ_RGB", "EQ_RGBA", NULL };
    struct scanner *scanner = &parser->scanner;
    uint32_t has_alpha = 0;
    if (!scan_number(scanner, "a column", &pixels->x) || !scan_number(scanner, "a row", &pixels->y) ||
        !scan_needed_keyword(scanner, "SIZE") || !amber_read_count(parser, &pixels->width) ||
        !amber_read_count(parser, &pixels->height) || !amber_read_choice(parser, manners, &has_alpha))
        return false;
    pixels->channels = 3 + has_alpha;
    for (uint32_t i = 0; i < RUNTIME_CHANNELS; i++)
        pixels->tolerance[i] = PIXEL_TOLERANCE;
    return read_colour(parser, pixels->channels, pixels->wanted) &&
           (!scan_keyword(scanner, "TOLERANCE") || read_pixel_tolerances(parser, pixels)) &&
           check_rectangle(parser, pixels);
}
