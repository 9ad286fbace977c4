/* The AmberScript around a random kernel's shaders. */
#include "tests/random/program.h"

/* Scripts are mostly numbers, and printf would take a tenth of a trial's time over them. */
static void write_words(struct text *text, const uint32_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        char digits[12], *start = digits + sizeof digits;
        uint32_t rest = words[i];
        do
            *--start = (char)('0' + rest % 10);
        while (rest /= 10);
        *--start = ' ';
        text_append(text, start, (size_t)(digits + sizeof digits - start));
    }
}

static void write_channels(struct text *text, const struct image *image, const uint32_t *channels, uint32_t count)
{
    if (image->format->kind != CHANNEL_SINT && image->format->kind != CHANNEL_SNORM)
        write_words(text, channels, count);
    else
        for (uint32_t i = 0; i < count; i++)
            text_printf(text, " %d", (int32_t)channels[i]);
}

void program_write_requirements(const struct program *program, struct text *text)
{
    text_printf(text, "DEVICE_EXTENSION VK_KHR_storage_buffer_storage_class\n"
                      "DEVICE_EXTENSION VK_KHR_8bit_storage\nDEVICE_EXTENSION VK_KHR_16bit_storage\n"
                      "DEVICE_FEATURE Storage8BitFeatures.storageBuffer8BitAccess\n"
                      "DEVICE_FEATURE Storage16BitFeatures.storageBuffer16BitAccess\n");
    if (program->robust)
        text_printf(text, "DEVICE_FEATURE robustBufferAccess\n");
    if (program_has_images(program))
        text_printf(text,
                    "DEVICE_FEATURE shaderImageGatherExtended\nDEVICE_FEATURE shaderStorageImageExtendedFormats\n");
    if (program->stage != PROGRAM_COMPUTE)
        text_printf(text, "DEVICE_FEATURE fragmentStoresAndAtomics\n");
    if (program->is_wide)
        text_printf(text,
                    "DEVICE_EXTENSION VK_KHR_shader_float16_int8\nDEVICE_EXTENSION VK_EXT_shader_atomic_float\n"
                    "DEVICE_FEATURE Float16Int8Features.shaderFloat16\nDEVICE_FEATURE Float16Int8Features.shaderInt8\n"
                    "DEVICE_FEATURE shaderInt16\nDEVICE_FEATURE shaderInt64\nDEVICE_FEATURE shaderFloat64\n"
                    "DEVICE_FEATURE BufferDeviceAddressFeatures.bufferDeviceAddress\n");
}

static void write_buffer(struct text *text, enum buffer which, const struct contents *buffer)
{
    text_printf(text, "BUFFER %s DATA_TYPE uint32 ", buffer_names[which]);
    if (which == BUFFER_SLOTS || which == BUFFER_TALLIES || which == BUFFER_OUTPUTS) {
        text_printf(text, "SIZE %u FILL %u\n", buffer->count, buffer->before[0]);
        return;
    }
    text_printf(text, "DATA");
    write_words(text, buffer->before, buffer->count);
    text_printf(text, " END\n");
}

static void write_sampler(struct text *text, const char *name, const struct image *image)
{
    static const char *const wraps[WRAP_COUNT] = { "repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border" };
    text_printf(text, "SAMPLER %s_sampler MAX_LOD 15.0 ADDRESS_MODE_U %s ADDRESS_MODE_V %s ADDRESS_MODE_W %s", name,
                wraps[image->wraps[0]], wraps[image->wraps[1]], wraps[image->wraps[2]]);
    text_printf(text, " BORDER_COLOR %s_%s", image->format->kind <= CHANNEL_SINT ? "int" : "float",
                image->white_border ? "opaque_white" : "transparent_black");
    if (image->format->kind == CHANNEL_DEPTH)
        text_printf(text, " COMPARE on COMPARE_OP %s", image->compares_greater ? "greater" : "less");
    text_printf(text, "\n");
}

static void write_image(struct text *text, uint32_t number, const struct image *image, const struct contents *buffer)
{
    static const char *const sizes[] = { "DIM_1D WIDTH %u", "DIM_2D WIDTH %u HEIGHT %u",
                                         "DIM_3D WIDTH %u HEIGHT %u DEPTH %u" };
    const char *name = buffer_names[BUFFER_IMAGES + number];
    if (image->shape == IMAGE_TEXEL_BUFFER) {
        text_printf(text, "BUFFER %s DATA_TYPE %s", name, image->format->name);
    } else {
        text_printf(text, "IMAGE %s FORMAT %s MIP_LEVELS %u ", name, image->format->name, image->levels);
        text_printf(text, sizes[image->shape], image->size[0], image->size[1], image->size[2]);
    }
    text_printf(text, " DATA");
    write_channels(text, image, buffer->before, buffer->count);
    text_printf(text, " END\n");
    if (number != STORAGE_IMAGE && image->shape != IMAGE_TEXEL_BUFFER)
        write_sampler(text, name, image);
}

static void bind_image(struct text *text, uint32_t number, const struct image *image)
{
    const char *name = buffer_names[BUFFER_IMAGES + number];
    const bool is_buffer = image->shape == IMAGE_TEXEL_BUFFER;
    text_printf(text, "  BIND BUFFER %s AS ", name);
    if (number == STORAGE_IMAGE)
        text_printf(text, is_buffer ? "storage_texel_buffer" : "storage_image");
    else if (is_buffer || image->has_separate_sampler)
        text_printf(text, is_buffer ? "uniform_texel_buffer" : "sampled_image");
    else
        text_printf(text, "combined_image_sampler SAMPLER %s_sampler", name);
    text_printf(text, " DESCRIPTOR_SET 0 BINDING %u\n", FIRST_IMAGE_BINDING + number);
    if (image->has_separate_sampler)
        text_printf(text, "  BIND SAMPLER %s_sampler DESCRIPTOR_SET 0 BINDING %u\n", name,
                    FIRST_SAMPLER_BINDING + number);
}

static void bind_buffer(struct text *text, uint32_t number)
{
    const struct binding *binding = &bindings[number];
    const uint32_t count = max_u32(binding->elements, 1);
    text_printf(text, binding->elements ? "  BIND BUFFER_ARRAY" : "  BIND BUFFER");
    for (uint32_t i = 0; i < count; i++)
        text_printf(text, " %s", buffer_names[binding->buffer]);
    text_printf(text, " AS %s DESCRIPTOR_SET 0 BINDING %u", binding->is_uniform ? "uniform" : "storage", number);
    for (uint32_t i = 0; i < count && (binding->offset || binding->elements); i++)
        text_printf(text, i ? " %u" : " DESCRIPTOR_OFFSET %u", binding->offset + 16 * i);
    text_printf(text, "\n");
}

/* A fragment shader's outputs are colours, in a buffer for each. */
static bool is_a_buffer(const struct program *program, const struct results *results, enum buffer which)
{
    return results->buffers[which].count && (which != BUFFER_OUTPUTS || program->stage == PROGRAM_VERTEX);
}

static void write_bindings(const struct program *program, const struct results *results, struct text *text)
{
    text_printf(text, "  ATTACH kernel\n  BIND BUFFER push AS push_constant\n");
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++)
        if (is_a_buffer(program, results, bindings[i].buffer) && (program->aliases || !bindings[i].is_alias) &&
            (program->is_large || !bindings[i].elements))
            bind_buffer(text, i);
    for (uint32_t i = 0; i < IMAGE_COUNT; i++)
        if (results->buffers[BUFFER_IMAGES + i].count)
            bind_image(text, i, &program->images[i]);
}

static void write_dispatch(const struct program *program, const struct results *results, struct text *text)
{
    text_printf(text, "PIPELINE compute pipeline\n");
    write_bindings(program, results, text);
    text_printf(text, "END\nRUN pipeline %u 1 1\n", program->groups);
}

static void write_points(const struct program *program, const struct results *results, struct text *text)
{
    const uint32_t words = 4 * program->output_vectors;
    text_printf(text, "BUFFER frame FORMAT R8G8B8A8_UNORM\nBUFFER wanted DATA_TYPE uint32 DATA");
    for (uint32_t i = 1; i <= program->width; i++)
        write_words(text, &results->buffers[BUFFER_OUTPUTS].after[i * words - 1], 1);
    text_printf(text, " END\nPIPELINE graphics pipeline\n  ATTACH partner\n  FRAMEBUFFER_SIZE %u 1\n", program->width);
    write_bindings(program, results, text);
    for (uint32_t i = 0; i < STAGE_INPUT_VECTORS; i++)
        text_printf(text, "  VERTEX_DATA attributes LOCATION %u FORMAT R32G32B32A32_UINT OFFSET %u STRIDE 16\n", i,
                    16 * i);
    text_printf(text,
                "  VERTEX_DATA wanted LOCATION %u\n  BIND BUFFER frame AS color LOCATION 0\nEND\n"
                "RUN pipeline DRAW_ARRAY AS POINT_LIST START_IDX 0 COUNT %u\n",
                STAGE_INPUT_VECTORS, program->width);
}

static void write_rectangle(const struct program *program, const struct results *results, struct text *text)
{
    const uint32_t targets = program->output_vectors;
    for (uint32_t i = 0; i < targets; i++)
        text_printf(text, "BUFFER target%u FORMAT R32G32B32A32_UINT\n", i);
    text_printf(text, "PIPELINE graphics pipeline\n  ATTACH partner\n  FRAMEBUFFER_SIZE %u %u\n", program->width,
                program->height);
    write_bindings(program, results, text);
    for (uint32_t i = 0; i < targets; i++)
        text_printf(text, "  BIND BUFFER target%u AS color LOCATION %u\n", i, i);
    text_printf(text, "END\nCLEAR pipeline\nRUN pipeline DRAW_RECT POS 0 0 SIZE %u %u\n", program->width,
                program->height);
    for (uint32_t i = 0; i < targets; i++) {
        text_printf(text, "EXPECT target%u IDX 0 EQ", i);
        for (uint32_t pixel = 0; pixel < program_invocations(program); pixel++)
            write_words(text, &results->buffers[BUFFER_OUTPUTS].after[4 * (pixel * targets + i)], 4);
        text_printf(text, "\n");
    }
}

/* One line for each `line_words` words. */
static void write_expectations(struct text *text, const struct results *results, enum buffer which, uint32_t line_words)
{
    const struct contents *buffer = &results->buffers[which];
    for (uint32_t first = 0; first < buffer->count; first += line_words) {
        text_printf(text, "EXPECT %s IDX %u EQ", buffer_names[which], first * 4);
        write_words(text, buffer->after + first, line_words);
        text_printf(text, "\n");
    }
}

void program_write_commands(const struct program *program, const struct results *results, struct text *text)
{
    static __typeof__(write_dispatch) *const runs[] = { write_dispatch, write_points, write_rectangle };
    const struct contents *buffers = results->buffers, *own = &buffers[BUFFER_IMAGES + STORAGE_IMAGE];
    for (enum buffer which = 0; which < BUFFER_IMAGES; which++)
        if (is_a_buffer(program, results, which))
            write_buffer(text, which, &buffers[which]);
    for (uint32_t i = 0; i < IMAGE_COUNT; i++)
        if (buffers[BUFFER_IMAGES + i].count)
            write_image(text, i, &program->images[i], &buffers[BUFFER_IMAGES + i]);
    if (buffers[BUFFER_ADDRESSES].count)
        text_printf(text, "ADDRESS slots TO addresses IDX 0\n");
    runs[program->stage](program, results, text);

    write_expectations(text, results, BUFFER_TALLIES, TALLY_WORDS);
    write_expectations(text, results, BUFFER_SUMS, buffers[BUFFER_SUMS].count);
    write_expectations(text, results, BUFFER_SLOTS, SLOT_WORDS);
    for (enum home home = HOME_FIRST; home <= HOME_SECOND; home++)
        write_expectations(text, results, BUFFER_RECORDS + home, program->record.homes[home].words);
    if (program->stage == PROGRAM_VERTEX)
        write_expectations(text, results, BUFFER_OUTPUTS, 4 * program->output_vectors);
    if (own->count) {
        text_printf(text, "EXPECT own IDX 0 EQ");
        write_channels(text, &program->images[STORAGE_IMAGE], own->after, own->count);
        text_printf(text, "\n");
    }
}
