#include "harness/suite/codec_images.h"

enum {
    COMPARISONS = V3D_ALWAYS + 1,
    STENCIL_OPS = V3D_STENCIL_DECREMENT_WRAPPING + 1,
};

/* By its Vulkan number; 0 for none. */
static void code_format(struct codec *codec, const struct runtime_format **format)
{
    uint32_t number = *format ? (*format)->number : 0;
    code_word(codec, &number);
    *format = runtime_format_numbered(number);
    codec->damaged |= number && !*format;
}

static void code_floats(struct codec *codec, float *reals, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        code_float(codec, &reals[i]);
}

void code_image_shape(struct codec *codec, struct runtime_image_shape *shape)
{
    code_format(codec, &shape->format);
    CODE_CHOICE(codec, shape->dimension, DIMENSION_3D + 1);
    code_word(codec, &shape->width);
    code_word(codec, &shape->height);
    code_word(codec, &shape->depth);
    code_word(codec, &shape->layers);
    code_word(codec, &shape->levels);
    code_word(codec, &shape->samples);
}

void code_sampler(struct codec *codec, void *item)
{
    struct runtime_sampler *sampler = item;
    code_switch(codec, &sampler->linear_magnify);
    code_switch(codec, &sampler->linear_minify);
    code_switch(codec, &sampler->linear_levels);
    code_switch(codec, &sampler->unnormalised);
    for (size_t axis = 0; axis < COUNT_OF(sampler->wrap); axis++)
        CODE_CHOICE(codec, sampler->wrap[axis], RUNTIME_WRAP_COUNT);
    CODE_CHOICE(codec, sampler->border, RUNTIME_BORDER_COUNT);
    CODE_CHOICE(codec, sampler->compare, COMPARISONS);
    code_float(codec, &sampler->least_lod);
    code_float(codec, &sampler->most_lod);
    code_float(codec, &sampler->lod_bias);
    code_word(codec, &sampler->anisotropy);
}

void code_specialization(struct codec *codec, void *item)
{
    struct specialization *specialization = item;
    code_word(codec, &specialization->id);
    code_word(codec, &specialization->bits);
}

void code_linkage(struct codec *codec, void *item)
{
    struct test_linkage *linkage = item;
    for (struct test_shader *shader = linkage->shaders; shader < linkage->shaders + TEST_STAGES; shader++) {
        code_word(codec, &shader->module);
        code_string(codec, &shader->entry);
        CODE_LIST(codec, &shader->specializations, code_specialization);
    }
    CODE_CHOICE(codec, linkage->primitive, GRAPHICS_TRIANGLES + 1);
    code_word(codec, &linkage->bgra_attributes);
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++)
        CODE_CHOICE(codec, linkage->targets[i], GRAPHICS_TARGET_WORDS + 1);
    code_switch(codec, &linkage->multisampled);
    code_switch(codec, &linkage->unlinked);
}

static void code_stencil(struct codec *codec, struct runtime_stencil *stencil)
{
    CODE_CHOICE(codec, stencil->compare, COMPARISONS);
    CODE_CHOICE(codec, stencil->on_fail, STENCIL_OPS);
    CODE_CHOICE(codec, stencil->on_depth_fail, STENCIL_OPS);
    CODE_CHOICE(codec, stencil->on_pass, STENCIL_OPS);
    code_word(codec, &stencil->reference);
    code_word(codec, &stencil->test_mask);
    code_word(codec, &stencil->write_mask);
}

static void code_equation(struct codec *codec, struct v3d_blend_equation *equation)
{
    CODE_CHOICE(codec, equation->mode, V3D_BLEND_MODES);
    CODE_CHOICE(codec, equation->source, V3D_BLEND_FACTORS);
    CODE_CHOICE(codec, equation->destination, V3D_BLEND_FACTORS);
}

static void code_state(struct codec *codec, struct runtime_draw_state *state)
{
    code_words_of(codec, &state->viewport, sizeof state->viewport);
    code_words_of(codec, &state->scissor, sizeof state->scissor);
    code_switch(codec, &state->cull_front);
    code_switch(codec, &state->cull_back);
    code_switch(codec, &state->clockwise_is_front);
    CODE_CHOICE(codec, state->polygon_mode, RUNTIME_POLYGON_MODES);
    code_float(codec, &state->line_width);
    code_switch(codec, &state->depth_test);
    code_switch(codec, &state->depth_write);
    code_switch(codec, &state->depth_clamp);
    code_switch(codec, &state->depth_bias);
    CODE_CHOICE(codec, state->depth_compare, COMPARISONS);
    code_words_of(codec, &state->bias, sizeof state->bias);
    code_switch(codec, &state->stencil_test);
    code_stencil(codec, &state->front);
    code_stencil(codec, &state->back);
    for (struct runtime_blend *blend = state->blend; blend < state->blend + GRAPHICS_MAX_TARGETS; blend++) {
        code_switch(codec, &blend->enabled);
        code_equation(codec, &blend->colour);
        code_equation(codec, &blend->alpha);
        code_word(codec, &blend->kept_channels);
    }
    code_floats(codec, state->blend_constant, RUNTIME_CHANNELS);
}

void code_drawing(struct codec *codec, void *item)
{
    struct test_drawing *drawing = item;
    code_word(codec, &drawing->width);
    code_word(codec, &drawing->height);
    code_words_of(codec, drawing->targets, sizeof drawing->targets);
    code_word(codec, &drawing->depth_buffer);
    code_word(codec, &drawing->index_buffer);
    for (uint32_t location = 0; location < GRAPHICS_MAX_ATTRIBUTES; location++) {
        struct test_attribute *attribute = &drawing->attributes[location];
        code_format(codec, &attribute->format);
        if (!attribute->format)
            continue;
        code_word(codec, &attribute->buffer);
        code_word(codec, &attribute->offset);
        code_word(codec, &attribute->stride);
        code_switch(codec, &attribute->per_instance);
    }
    code_state(codec, &drawing->state);
}

void code_draw(struct codec *codec, struct test_draw *draw)
{
    code_word(codec, &draw->pipeline);
    code_switch(codec, &draw->timed);
    CODE_CHOICE(codec, draw->shape, TEST_DRAW_SHAPES);
    CODE_CHOICE(codec, draw->topology, V3D_PRIMITIVE_MODES);
    code_switch(codec, &draw->indexed);
    code_word(codec, &draw->first);
    code_word(codec, &draw->count);
    code_word(codec, &draw->first_instance);
    code_word(codec, &draw->instances);
    code_float(codec, &draw->x);
    code_float(codec, &draw->y);
    code_float(codec, &draw->width);
    code_float(codec, &draw->height);
    code_word(codec, &draw->columns);
    code_word(codec, &draw->rows);
}

void code_clear(struct codec *codec, struct test_clear *clear)
{
    code_word(codec, &clear->pipeline);
    CODE_CHOICE(codec, clear->action, TEST_CLEAR_ACTIONS);
    code_floats(codec, clear->values, RUNTIME_CHANNELS);
}

void code_pixels(struct codec *codec, struct test_pixels *pixels)
{
    code_word(codec, &pixels->buffer);
    code_word(codec, &pixels->x);
    code_word(codec, &pixels->y);
    code_word(codec, &pixels->width);
    code_word(codec, &pixels->height);
    CODE_CHOICE(codec, pixels->channels, RUNTIME_CHANNELS + 1);
    code_floats(codec, pixels->wanted, RUNTIME_CHANNELS);
    code_floats(codec, pixels->tolerance, RUNTIME_CHANNELS);
    code_word(codec, &pixels->relative);
}
