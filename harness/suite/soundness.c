#include "harness/suite/soundness.h"

bool soundness_of_image(const struct test_buffer *buffer)
{
    const struct runtime_image_shape *image = &buffer->image;
    if (image->dimension == DIMENSION_NONE)
        return true;
    const uint32_t factors[] = { image->width, image->height, image->depth, image->samples };
    uint64_t bytes = image->format ? image->format->channels->bytes : 0;
    for (size_t i = 0; i < COUNT_OF(factors) && bytes <= UINT32_MAX; i++)
        bytes *= factors[i];
    return bytes > 0 && bytes == buffer->bytes && image->layers == 1;
}

/* NULL unless there is such a buffer, and it is an image. */
static const struct runtime_image_shape *image_at(const struct test *test, uint32_t index)
{
    return index < test->buffers.count && test->buffers.items[index].image.dimension != DIMENSION_NONE
               ? &test->buffers.items[index].image
               : NULL;
}

bool soundness_of_image_binding(const struct test *test, const struct test_binding *binding)
{
    if (test_binds_sampler(binding) && binding->sampler >= test->samplers.count)
        return false;
    if (test_binds_image(binding))
        return image_at(test, binding->buffer) && binding->level < image_at(test, binding->buffer)->levels;
    return !test_binds_texel_buffer(binding) || test->buffers.items[binding->buffer].image.format;
}

bool soundness_of_linkage(const struct test *test, const struct test_linkage *linkage)
{
    for (uint32_t i = 0; i < TEST_STAGES; i++)
        if (linkage->shaders[i].module != TEST_NO_MODULE && linkage->shaders[i].module >= test->modules.count)
            return false;
    return true;
}

/* A tiled attachment has just the frame's size. A plain one may be larger, if the frame is one of its levels. */
static bool attachment_is_sound(const struct test *test, const struct test_drawing *drawing, uint32_t index,
                                bool multisampled)
{
    const struct runtime_image_shape *image = image_at(test, index);
    if (!image)
        return index == TEST_NO_BUFFER;
    if (image->dimension != DIMENSION_2D || (image->samples > 1) != multisampled)
        return false;
    if (multisampled || image->format->channels->depth)
        return image->width == drawing->width && image->height == drawing->height;
    return image->width >= drawing->width && image->height >= drawing->height;
}

bool soundness_of_drawing(const struct test *test, const struct test_pipeline *pipeline)
{
    const struct test_linkage *linkage = test->kernels.items[pipeline->kernel].linkage;
    const struct test_drawing *drawing = pipeline->drawing;
    if (!linkage || !drawing)
        return !linkage && !drawing;
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++)
        if (!attachment_is_sound(test, drawing, drawing->targets[i].buffer, linkage->multisampled) ||
            !attachment_is_sound(test, drawing, drawing->targets[i].resolve, false))
            return false;
    for (uint32_t i = 0; i < GRAPHICS_MAX_ATTRIBUTES; i++) {
        const struct test_attribute *attribute = &drawing->attributes[i];
        if (attribute->format && (attribute->buffer >= test->buffers.count ||
                                  attribute->offset > test->buffers.items[attribute->buffer].bytes))
            return false;
    }
    return !linkage->unlinked && drawing->width && drawing->height &&
           attachment_is_sound(test, drawing, drawing->depth_buffer, linkage->multisampled);
}

static const struct test_drawing *drawing_at(const struct test *test, uint32_t pipeline)
{
    return pipeline < test->pipelines.count ? test->pipelines.items[pipeline].drawing : NULL;
}

bool soundness_of_draw(const struct test *test, const struct test_draw *draw)
{
    const struct test_drawing *drawing = drawing_at(test, draw->pipeline);
    if (!drawing || draw->columns > TEST_MAX_GRID_SIDE || draw->rows > TEST_MAX_GRID_SIDE)
        return false;
    if (!draw->indexed)
        return true;
    const struct test_buffer *indices =
        drawing->index_buffer < test->buffers.count ? &test->buffers.items[drawing->index_buffer] : NULL;
    const uint32_t bytes = indices && indices->image.format ? indices->image.format->channels->bytes : 0;
    return is_power_of_two(bytes) && bytes <= 4 && draw->count <= indices->bytes / bytes;
}

bool soundness_of_clear(const struct test *test, const struct test_clear *clear)
{
    return drawing_at(test, clear->pipeline) &&
           (clear->action != TEST_CLEAR_SET_STENCIL || (clear->values[0] >= 0 && clear->values[0] <= UINT8_MAX));
}

bool soundness_of_pixels(const struct test *test, const struct test_pixels *pixels)
{
    const struct runtime_image_shape *image = image_at(test, pixels->buffer);
    return image && (uint64_t)pixels->x + pixels->width <= image->width &&
           (uint64_t)pixels->y + pixels->height <= image->height;
}
