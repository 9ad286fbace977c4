#include "host_tools/data/pictures.h"

#include "harness/suite/texel.h"
#include "host_tools/data/array.h"

#include <math.h>

enum {
    ALPHA = 3
};

static bool shape_of_plain_buffer(const struct test *test, const struct test_buffer *buffer, uint32_t width,
                                  struct runtime_image_shape *shape, struct error *error)
{
    struct scalar type;
    if (!data_buffer_type(test, buffer, &type, error))
        return false;
    const bool floats = type.kind == SCALAR_FLOAT;
    if (floats ? type.bytes != 4 : type.bytes != 1 && type.bytes != 4)
        return error_set(error, ERROR_INVALID, "buffer %s is no image, and its type holds neither bytes nor float32",
                         buffer->name);
    if (!width)
        return error_set(error, ERROR_INVALID,
                         "buffer %s is no image, so give its width behind the file, as in out.png,64", buffer->name);
    const struct runtime_format *format =
        runtime_format_of_vector(RUNTIME_CHANNELS, floats ? 4 : 1, floats ? RUNTIME_SFLOAT : RUNTIME_UNORM);
    const uint64_t row_bytes = (uint64_t)width * format->channels->bytes;
    *shape = (struct runtime_image_shape){
        .format = format, .width = width, .height = (uint32_t)(buffer->bytes / row_bytes), .depth = 1
    };
    return (shape->height && buffer->bytes % row_bytes == 0) ||
           error_set(error, ERROR_INVALID,
                     "the size of buffer %s is %u bytes, which is no whole number of rows of %u pixels", buffer->name,
                     buffer->bytes, width);
}

bool picture_shape_of(const struct test *test, const struct test_buffer *buffer, uint32_t width,
                      struct runtime_image_shape *shape, struct error *error)
{
    if (buffer->image.dimension == DIMENSION_NONE)
        return shape_of_plain_buffer(test, buffer, width, shape, error);
    *shape = buffer->image;
    return shape->samples <= 1 ||
           error_set(error, ERROR_INVALID,
                     "buffer %s has several samples for each pixel; use the one that it resolves to", buffer->name);
}

uint8_t picture_byte(double value)
{
    return (uint8_t)lround(UINT8_MAX * fmin(fmax(value, 0), 1));
}

static uint8_t shown_channel(const struct runtime_format *format, const uint8_t *texel, uint32_t channel)
{
    if (format->encoding == RUNTIME_SRGB) /* as a PNG file is */
        return (uint8_t)texel_bits(format, texel, channel);
    return picture_byte(texel_value(format, texel, channel) / (runtime_format_is_integer(format) ? UINT8_MAX : 1));
}

struct picture picture_of_texels(const struct runtime_image_shape *shape, const uint8_t *texels, struct arena *arena)
{
    const uint32_t height = shape->height * shape->depth, channels = runtime_format_channel_count(shape->format);
    const struct picture picture = { shape->width, height,
                                     arena_zeroed(arena, (size_t)shape->width * height, PICTURE_PIXEL_BYTES) };
    for (size_t i = 0; i < (size_t)shape->width * height; i++) {
        uint8_t *pixel = picture.pixels + PICTURE_PIXEL_BYTES * i;
        pixel[ALPHA] = UINT8_MAX;
        for (uint32_t channel = 0; channel < channels; channel++)
            pixel[channel] = shown_channel(shape->format, texels + i * shape->format->channels->bytes, channel);
        if (channels == 1)
            pixel[1] = pixel[2] = pixel[0];
    }
    return picture;
}

static bool stored_channel(const struct runtime_format *format, uint32_t channel, uint8_t byte, uint64_t *bits)
{
    const uint32_t size = format->channels->bits[channel];
    if (format->encoding == RUNTIME_UNORM || format->encoding == RUNTIME_SRGB)
        *bits = (uint64_t)llround((double)((UINT64_C(1) << size) - 1) * byte / UINT8_MAX);
    else if (format->encoding == RUNTIME_SFLOAT)
        *bits = scalar_float_bits(size / 8, (double)byte / UINT8_MAX);
    else if (runtime_format_is_integer(format) && size >= 8)
        *bits = byte;
    else
        return false;
    return true;
}

bool picture_to_buffer(const struct picture *picture, const struct test *test, const struct test_buffer *buffer,
                       struct arena *arena, struct test_blob *contents, struct error *error)
{
    struct runtime_image_shape shape;
    if (!picture_shape_of(test, buffer, picture->width, &shape, error))
        return false;
    if (shape.width != picture->width || shape.height * shape.depth != picture->height)
        return error_set(error, ERROR_INVALID, "its size is %u x %u pixels, and that of buffer %s is %u x %u",
                         picture->width, picture->height, buffer->name, shape.width, shape.height * shape.depth);
    const struct runtime_channels *channels = shape.format->channels;
    uint8_t *texels = arena_zeroed(arena, buffer->bytes, 1);
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++) {
        for (uint32_t channel = 0; channel < runtime_format_channel_count(shape.format); channel++) {
            uint64_t bits;
            if (!stored_channel(shape.format, channel, picture->pixels[PICTURE_PIXEL_BYTES * i + channel], &bits))
                return error_set(error, ERROR_INVALID, "the type of buffer %s is %s, which a picture cannot fill",
                                 buffer->name, shape.format->name);
            bits <<= channels->shift[channel] % 8;
            for (uint8_t *byte = texels + i * channels->bytes + channels->shift[channel] / 8; bits; bits >>= 8)
                *byte++ |= (uint8_t)bits;
        }
    }
    *contents = (struct test_blob){ texels, buffer->bytes };
    return true;
}
