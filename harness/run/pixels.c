#include "harness/run/pixels.h"

#include "harness/run/bulk.h"
#include "harness/suite/texel.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_TEXEL_BYTES = 16,
    BYTE_VALUES = 256,
};

void pixels_locate(struct expect_mismatch *mismatch, uint32_t bytes, const uint8_t *wanted, const uint8_t *found)
{
    const struct runtime_image_shape *image = &mismatch->buffer->image;
    if (image->dimension == DIMENSION_NONE || image->samples > 1)
        return;
    const uint32_t texel_bytes = image->format->channels->bytes;
    const uint32_t texel = mismatch->offset / texel_bytes, inside = mismatch->offset % texel_bytes;
    mismatch->x = texel % image->width;
    mismatch->y = texel / image->width % image->height;
    mismatch->z = texel / image->width / image->height;

    /* The first channel with a bit that differs. If none does, as after NE, the first that the scalar has bits of. */
    uint8_t differing[MOST_TEXEL_BYTES] = { 0 };
    const bool equal = memcmp(wanted, found, bytes) == 0;
    for (uint32_t i = 0; i < min_u32(bytes, texel_bytes - inside); i++)
        differing[inside + i] = equal ? UINT8_MAX : wanted[i] ^ found[i];
    mismatch->channel = "stencil";
    for (uint32_t channel = runtime_format_channel_count(image->format); channel-- > 0;)
        if (texel_bits(image->format, differing, channel))
            mismatch->channel = texel_channel_name(image->format, channel);
}

void pixels_describe_place(const struct expect_mismatch *mismatch, char text[PIXELS_PLACE_BYTES])
{
    text[0] = '\0';
    if (mismatch->channel && mismatch->buffer->image.dimension == DIMENSION_3D)
        snprintf(text, PIXELS_PLACE_BYTES, ", x %u, y %u, z %u, channel %s", mismatch->x, mismatch->y, mismatch->z,
                 mismatch->channel);
    else if (mismatch->channel)
        snprintf(text, PIXELS_PLACE_BYTES, ", x %u, y %u, channel %s", mismatch->x, mismatch->y, mismatch->channel);
}

/* The first channel that is wrong, or RUNTIME_CHANNELS. */
static uint32_t wrong_channel(const struct test_pixels *pixels, const struct runtime_format *format,
                              const uint8_t *texel)
{
    for (uint32_t channel = 0; channel < min_u32(pixels->channels, runtime_format_channel_count(format)); channel++) {
        const double found = (float)texel_value(format, texel, channel); /* as coarse as the wanted value */
        const double allowed = pixels->tolerance[channel] * (pixels->relative >> channel & 1 ? fabs(found) : 1);
        if (!isfinite(found) || fabs(found - pixels->wanted[channel]) > allowed)
            return channel;
    }
    return RUNTIME_CHANNELS;
}

/* Values are shown as the script has them, from 0 to 255. */
static void note_pixel(struct expect_mismatch *mismatch, const struct test *test, const struct test_pixels *pixels,
                       uint32_t index, uint32_t channel, const uint8_t *texel)
{
    const struct test_buffer *buffer = &test->buffers.items[pixels->buffer];
    const struct runtime_channels *channels = buffer->image.format->channels;
    const struct scalar_layout *layout = &test->layouts.items[buffer->layout];
    const uint32_t scalar_bytes = layout->scalars.items[0].bytes, inside = channels->shift[channel] / 8 / scalar_bytes;
    mismatch->buffer = buffer;
    mismatch->offset = index * channels->bytes + inside * scalar_bytes;
    mismatch->index = index * layout->scalars.count + inside;
    mismatch->x = index % buffer->image.width;
    mismatch->y = index / buffer->image.width;
    mismatch->channel = texel_channel_name(buffer->image.format, channel);
    snprintf(mismatch->wanted, sizeof mismatch->wanted, "%.5g", 255.0 * pixels->wanted[channel]);
    snprintf(mismatch->found, sizeof mismatch->found, "%.5g", 255 * texel_value(buffer->image.format, texel, channel));
}

bool pixels_check_rectangle(const struct expect_context *context, const struct test_pixels *pixels, struct error *error)
{
    const struct test_buffer *buffer = &context->test->buffers.items[pixels->buffer];
    const struct runtime_format *format = buffer->image.format;
    struct expect_mismatch *mismatch = context->mismatch;
    uint8_t texel[MOST_TEXEL_BYTES];
    uint32_t channel = 0;
    for (uint32_t i = 0; i < pixels->width * pixels->height; i++) {
        bulk_step(context->tap, i);
        const uint32_t index = (pixels->y + i / pixels->width) * buffer->image.width + pixels->x + i % pixels->width;
        const uint8_t *stored = context->buffers[pixels->buffer].data + index * format->channels->bytes;
        /* Most pixels are as the one before, and need no arithmetic. */
        if (i == 0 || memcmp(texel, stored, format->channels->bytes) != 0) {
            memcpy(texel, stored, format->channels->bytes);
            channel = wrong_channel(pixels, format, texel);
        }
        if (channel < RUNTIME_CHANNELS && mismatch->count++ == 0)
            note_pixel(mismatch, context->test, pixels, index, channel, texel);
    }
    if (mismatch->count == 0)
        return true;
    char place[PIXELS_PLACE_BYTES];
    pixels_describe_place(mismatch, place);
    return error_set(error, ERROR_DEVICE, "buffer %s%s: wanted %s, found %s; %u of the %u pixels are wrong",
                     buffer->name, place, mismatch->wanted, mismatch->found, mismatch->count,
                     pixels->width * pixels->height);
}

/* The earth mover's distance between the two histograms of one channel, from 0 to 1. */
static double histogram_distance(const struct expect_context *context, const struct test_pair *pair, uint32_t channel)
{
    const uint8_t *first = context->buffers[pair->buffer].data, *second = context->buffers[pair->other].data;
    const uint32_t count = context->buffers[pair->buffer].bytes / RUNTIME_CHANNELS;
    int32_t surplus[BYTE_VALUES] = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        bulk_step(context->tap, i);
        surplus[first[RUNTIME_CHANNELS * i + channel]]++;
        surplus[second[RUNTIME_CHANNELS * i + channel]]--;
    }
    double carried = 0, moved = 0;
    for (uint32_t value = 0; value < BYTE_VALUES; value++) {
        carried += surplus[value];
        moved += fabs(carried);
    }
    return count ? moved / count / BYTE_VALUES : 0;
}

bool pixels_check_histograms(const struct expect_context *context, const struct test_pair *pair, struct error *error)
{
    double largest = 0;
    for (uint32_t channel = 0; channel < RUNTIME_CHANNELS; channel++)
        largest = fmax(largest, histogram_distance(context, pair, channel));
    return largest <= pair->tolerance ||
           error_set(error, ERROR_DEVICE, "the histograms of buffers %s and %s are %g apart, above the tolerance of %g",
                     context->test->buffers.items[pair->buffer].name, context->test->buffers.items[pair->other].name,
                     largest, pair->tolerance);
}
