/* The statements of a graphics pipeline that say where it draws and what: attachments, vertex data and indices. */
#include "host_tools/formats/amber/parser.h"

#include "hal/v3d/tiles.h"

enum {
    DEFAULT_FRAME_SIDE = 250
};

void amber_start_graphics(struct amber_pipeline *pipeline)
{
    pipeline->drawing = (struct test_drawing){ .width = DEFAULT_FRAME_SIDE,
                                               .height = DEFAULT_FRAME_SIDE,
                                               .depth_buffer = TEST_NO_BUFFER,
                                               .index_buffer = TEST_NO_BUFFER,
                                               .state = amber_default_draw_state() };
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++)
        pipeline->drawing.targets[i] = (struct test_target){ TEST_NO_BUFFER, TEST_NO_BUFFER };
    for (uint32_t i = 0; i < TEST_STAGES; i++)
        pipeline->shaders[i] = (struct test_shader){ .module = TEST_NO_MODULE, .entry = "" };
}

static bool read_location(struct amber_parser *parser, uint32_t limit, uint32_t *location)
{
    return scan_needed_keyword(&parser->scanner, "LOCATION") && scan_number(&parser->scanner, "a location", location) &&
           (*location < limit ||
            scan_fail(&parser->scanner, ERROR_GPU_LIMIT, "location %u is beyond the GPU's %u", *location, limit));
}

bool amber_read_attachment(struct amber_parser *parser, struct amber_pipeline *pipeline, struct word use,
                           uint32_t buffer)
{
    const struct test_buffer *attached = &parser->test->buffers.items[buffer];
    struct test_drawing *drawing = &pipeline->drawing;
    if (!attached->image.format || attached->image.format->channels->depth != word_is(use, "depth_stencil"))
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s has no format for a " WORD_FORMAT " attachment",
                         attached->name, WORD_ARGUMENTS(use));
    if (word_is(use, "depth_stencil")) {
        drawing->depth_buffer = buffer;
        return true;
    }
    if (word_is(use, "resolve")) {
        if (pipeline->resolve_count == GRAPHICS_MAX_TARGETS)
            return scan_fail(&parser->scanner, ERROR_GPU_LIMIT, "the limit is %u attachments", GRAPHICS_MAX_TARGETS);
        drawing->targets[pipeline->resolve_count++].resolve = buffer;
        return true;
    }
    uint32_t location = 0;
    if (!read_location(parser, GRAPHICS_MAX_TARGETS, &location))
        return false;
    drawing->targets[location].buffer = buffer;
    return amber_read_base_level(parser, buffer, &pipeline->target_levels[location]);
}

static bool read_attribute_option(struct amber_parser *parser, struct word keyword, struct test_attribute *attribute)
{
    static const char *const rates[] = { "vertex", "instance", NULL };
    if (word_is(keyword, "OFFSET"))
        return scan_number(&parser->scanner, "a number of bytes", &attribute->offset);
    if (word_is(keyword, "STRIDE"))
        return amber_read_count(parser, &attribute->stride);
    if (word_is(keyword, "FORMAT"))
        return amber_format_of_word(parser, scan_word(&parser->scanner), &attribute->format);
    if (!word_is(keyword, "RATE"))
        return scan_fail_wanting(&parser->scanner, "RATE, FORMAT, OFFSET or STRIDE", keyword);
    uint32_t rate = 0;
    const bool done = amber_read_choice(parser, rates, &rate);
    attribute->per_instance = rate;
    return done;
}

static bool read_vertex_data(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    struct test_attribute attribute = { 0 };
    uint32_t location = 0;
    if (!amber_read_known_name(parser, &parser->buffer_names, &attribute.buffer) ||
        !read_location(parser, GRAPHICS_MAX_ATTRIBUTES, &location))
        return false;
    for (struct word keyword; (keyword = scan_word(&parser->scanner)).length;)
        if (!read_attribute_option(parser, keyword, &attribute))
            return false;
    const struct test_buffer *buffer = &parser->test->buffers.items[attribute.buffer];
    if (!attribute.stride && attribute.format) {
        /* As in a buffer, three channels take the room of four. */
        const uint32_t bytes = attribute.format->channels->bytes;
        attribute.stride = bytes % 3 == 0 ? bytes / 3 * 4 : bytes;
    }
    attribute.stride = attribute.stride ? attribute.stride : parser->test->layouts.items[buffer->layout].stride;
    attribute.format = attribute.format ? attribute.format : buffer->image.format;
    if (!attribute.format)
        return scan_fail(&parser->scanner, ERROR_INVALID, "the type of buffer %s is no attribute's; give a FORMAT",
                         buffer->name);
    if (attribute.offset > buffer->bytes)
        return scan_fail(&parser->scanner, ERROR_INVALID, "the OFFSET is %u, and buffer %s has %u bytes",
                         attribute.offset, buffer->name, buffer->bytes);
    if (!pipeline->has_vertex_data)
        pipeline->first_location = location;
    pipeline->has_vertex_data = true;
    pipeline->drawing.attributes[location] = attribute;
    return true;
}

static bool read_index_data(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    if (!amber_read_known_name(parser, &parser->buffer_names, &pipeline->drawing.index_buffer))
        return false;
    const struct test_buffer *buffer = &parser->test->buffers.items[pipeline->drawing.index_buffer];
    const struct runtime_format *format = buffer->image.format;
    return (format && runtime_format_is_integer(format) && runtime_format_channel_count(format) == 1) ||
           scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s must be of uint8, uint16 or uint32 to hold indices",
                     buffer->name);
}

static bool read_frame_size(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    struct test_drawing *drawing = &pipeline->drawing;
    return amber_read_count(parser, &drawing->width) && amber_read_count(parser, &drawing->height) &&
           (max_u32(drawing->width, drawing->height) <= V3D_MOST_FRAME_SIDE ||
            scan_fail(&parser->scanner, ERROR_GPU_LIMIT, "the frame is %u x %u; the limit is %u a side", drawing->width,
                      drawing->height, V3D_MOST_FRAME_SIDE));
}

/* It matters only to tessellation, which is refused where its shaders are declared. */
static bool read_patch_size(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    (void)pipeline;
    return scan_number(&parser->scanner, "a number of points", &(uint32_t){ 0 });
}

bool amber_read_graphics_line(struct amber_parser *parser, struct word keyword, struct amber_pipeline *pipeline)
{
    static const struct {
        const char *keyword;
        bool (*read)(struct amber_parser *parser, struct amber_pipeline *pipeline);
    } lines[] = {
        { "VERTEX_DATA", read_vertex_data },         { "INDEX_DATA", read_index_data },
        { "FRAMEBUFFER_SIZE", read_frame_size },     { "VIEWPORT", amber_read_viewport },
        { "POLYGON_MODE", amber_read_polygon_mode }, { "DEPTH", amber_read_depth },
        { "STENCIL", amber_read_stencil },           { "BLEND", amber_read_blend },
        { "PATCH_CONTROL_POINTS", read_patch_size },
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (word_is(keyword, lines[i].keyword))
            return lines[i].read(parser, pipeline);
    return scan_fail_wanting(&parser->scanner, "ATTACH, BIND or END", keyword);
}

/* An attachment takes its size from the frame. `samples` is 0 to leave its own. */
static bool size_attachment(struct amber_parser *parser, const struct amber_pipeline *pipeline, uint32_t index,
                            uint32_t level, uint32_t samples)
{
    if (index == TEST_NO_BUFFER)
        return true;
    struct test_buffer *buffer = &parser->test->buffers.items[index];
    struct runtime_image_shape wanted = buffer->image;
    wanted.dimension = DIMENSION_2D;
    wanted.width = pipeline->drawing.width << level;
    wanted.height = pipeline->drawing.height << level;
    wanted.depth = 1;
    wanted.samples = samples ? samples : wanted.samples;
    const struct runtime_image_shape *had = &buffer->image;
    if (had->dimension &&
        (had->width != wanted.width || had->height != wanted.height || had->samples != wanted.samples)) {
        if (parser->is_attachment[index])
            return scan_fail(
                &parser->scanner, ERROR_INVALID,
                "pipeline %s needs buffer %s to be %u x %u with %u samples, and an earlier one %u x %u with %u",
                pipeline->bound.name, buffer->name, wanted.width, wanted.height, wanted.samples, had->width,
                had->height, had->samples);
        if (had->samples == wanted.samples)
            amber_warn(parser, "buffer %s becomes %u x %u, to suit the frame of pipeline %s", buffer->name,
                       wanted.width, wanted.height, pipeline->bound.name);
    }
    parser->is_attachment[index] = true;
    buffer->image = wanted;
    return amber_size_image(parser, buffer);
}

bool amber_close_graphics(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    struct test_drawing *drawing = &pipeline->drawing;
    const struct test_buffer *buffers = parser->test->buffers.items;
    uint32_t samples = 0;
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        const struct test_target target = drawing->targets[i];
        if (target.buffer != TEST_NO_BUFFER && samples && buffers[target.buffer].image.samples != samples)
            return scan_fail(&parser->scanner, ERROR_INVALID, "the colour attachments differ in their SAMPLES");
        samples = target.buffer == TEST_NO_BUFFER ? samples : buffers[target.buffer].image.samples;
        if (target.resolve != TEST_NO_BUFFER &&
            (target.buffer == TEST_NO_BUFFER || samples == 1 || buffers[target.resolve].image.samples > 1 ||
             buffers[target.resolve].image.format != buffers[target.buffer].image.format))
            return scan_fail(
                &parser->scanner, ERROR_INVALID,
                "resolve buffer %s needs one sample, and a multisampled attachment of its format at location %u",
                buffers[target.resolve].name, i);
        if (!size_attachment(parser, pipeline, target.buffer, pipeline->target_levels[i], 0) ||
            !size_attachment(parser, pipeline, target.resolve, 0, 0))
            return false;
    }
    pipeline->multisampled = samples > 1;
    if (!pipeline->has_viewport)
        drawing->state.viewport = (struct runtime_viewport){ .width = (float)drawing->width,
                                                             .height = (float)drawing->height,
                                                             .most_depth = 1 };
    drawing->state.scissor = (struct v3d_window){ .width = drawing->width, .height = drawing->height };
    return size_attachment(parser, pipeline, drawing->depth_buffer, 0, max_u32(samples, 1));
}

bool amber_add_default_attachment(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    static const char name[] = "framebuffer", format[] = "B8G8R8A8_UNORM";
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++)
        if (pipeline->drawing.targets[i].buffer != TEST_NO_BUFFER)
            return true;
    const uint32_t index = amber_find_name(&parser->buffer_names, (struct word){ name, sizeof name - 1 });
    if (index == parser->test->buffers.count) {
        struct scanner script = parser->scanner;
        struct text declaration = { .arena = parser->arena };
        text_printf(&declaration, "%s FORMAT %s\n", name, format);
        parser->scanner.next = text_string(&declaration);
        const bool declared = amber_read_buffer(parser);
        parser->scanner = script;
        if (!declared)
            return false;
    }
    const struct runtime_format *found = parser->test->buffers.items[index].image.format;
    if (!found || found->channels->depth)
        return scan_fail(&parser->scanner, ERROR_INVALID,
                         "pipeline %s draws into buffer %s, which has no colour format", pipeline->bound.name, name);
    pipeline->drawing.targets[0].buffer = index;
    return amber_close_graphics(parser, pipeline);
}
