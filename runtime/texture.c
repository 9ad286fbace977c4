#include "runtime/texture.h"

#include <math.h>

/* Bit n of a record is bit n % 32 of its word n / 32. */
struct record_field {
    uint8_t first, bits;
};

/* clang-format off */
static const struct record_field
    address_field = { 6, 26 }, width_field = { 58, 14 }, height_field = { 72, 14 }, depth_field = { 86, 14 },
    type_field = { 100, 7 }, extended_field = { 107, 1 },
    swizzle_fields[RUNTIME_CHANNELS] = { { 108, 3 }, { 111, 3 }, { 114, 3 }, { 117, 3 } },
    last_level_field = { 120, 4 }, base_level_field = { 124, 4 },
    padding_field = { 128, 4 }, xor_field = { 132, 1 }, uif_field = { 134, 1 },
    reverse_field = { 5, 1 }, /* on 4.2, of the border colour alone */
    srgb_field_42 = { 3, 1 }, stride_field_42 = { 32, 26 },
    srgb_field_71 = { 2, 3 }, swap_field_71 = { 32, 1 }, stride_field_71 = { 33, 24 },
    chroma_offsets_field_71 = { 136, 2 }, plane_fields_71[] = { { 138, 26 }, { 164, 26 } };

static const struct record_field
    nearest_magnify_field = { 0, 1 }, nearest_minify_field = { 1, 1 }, nearest_level_field = { 2, 1 },
    anisotropic_field = { 3, 1 }, compare_field = { 4, 3 }, least_lod_field = { 8, 12 }, most_lod_field = { 20, 12 },
    bias_field = { 32, 16 }, wrap_fields[] = { { 48, 3 }, { 51, 3 }, { 54, 3 } }, border_field = { 58, 3 },
    anisotropy_field = { 61, 2 };
/* clang-format on */

enum {
    ADDRESS_SHIFT = 6,
    SOURCE_ZERO = 0,
    SOURCE_ONE,
    SOURCE_FIRST_CHANNEL,
    ALPHA = 3,
    CUBE_FACES = 6,
    MOST_LOD = 15,
    LOD_STEPS = 256,
};

/* Drops the bits of `value` that the field has no room for. */
static void put(uint32_t *record, struct record_field field, uint32_t value)
{
    const uint64_t bits = (uint64_t)(value & ((1u << field.bits) - 1)) << field.first % 32;
    record[field.first / 32] |= (uint32_t)bits;
    record[field.first / 32 + 1] |= (uint32_t)(bits >> 32);
}

/* Where the format's `channel` comes from. `reordered` says that the record's own bits put the channels in order. */
static uint32_t source_of_channel(const struct runtime_channels *channels, uint32_t channel, bool reordered)
{
    if (!channels->bits[channel])
        return channel == ALPHA ? SOURCE_ONE : SOURCE_ZERO;
    if (!reordered && channels->swap_red_blue && channel % 2 == 0)
        channel ^= 2;
    if (!reordered && channels->reverse)
        channel = ALPHA - channel;
    return SOURCE_FIRST_CHANNEL + channel;
}

static void put_swizzle(uint32_t *record, const struct runtime_format *format, const uint32_t *swizzle, bool reordered)
{
    for (uint32_t i = 0; i < RUNTIME_CHANNELS; i++) {
        const uint32_t wanted = swizzle[i] == RUNTIME_SWIZZLE_IDENTITY ? RUNTIME_SWIZZLE_RED + i : swizzle[i];
        put(record, swizzle_fields[i],
            wanted == RUNTIME_SWIZZLE_ZERO ? SOURCE_ZERO
            : wanted == RUNTIME_SWIZZLE_ONE
                ? SOURCE_ONE
                : source_of_channel(format->channels, wanted - RUNTIME_SWIZZLE_RED, reordered));
    }
}

static void put_memory(uint32_t *record, enum qpu_version version, const struct runtime_format *format,
                       uint32_t address, uint32_t stride)
{
    put(record, address_field, address >> ADDRESS_SHIFT);
    put(record, type_field, format->texture_type);
    put(record, version == QPU_V42 ? srgb_field_42 : srgb_field_71, format->encoding == RUNTIME_SRGB);
    put(record, version == QPU_V42 ? stride_field_42 : stride_field_71, stride >> ADDRESS_SHIFT);
    if (version == QPU_V42)
        return;
    /* Only video formats have chroma planes. These are the values that Mesa is known to work with. */
    put(record, chroma_offsets_field_71, 3);
    for (size_t i = 0; i < COUNT_OF(plane_fields_71); i++)
        put(record, plane_fields_71[i], address >> ADDRESS_SHIFT);
}

/* With one dimension, the width runs on into the height's bits. */
static void put_size(uint32_t *record, bool one_dimension, uint32_t width, uint32_t height, uint32_t depth)
{
    put(record, width_field, width);
    put(record, height_field, one_dimension ? width >> width_field.bits : height);
    put(record, depth_field, depth);
}

/* Gives the view with its counts filled in. */
static bool complete_view(const struct runtime_image_shape *shape, struct runtime_view *view, struct error *error)
{
    if (view->first_level >= shape->levels || view->levels > shape->levels - view->first_level ||
        view->first_layer >= shape->layers || view->layers > shape->layers - view->first_layer)
        return error_set(error, ERROR_INVALID, "the view reaches beyond the image's %u levels and %u layers",
                         shape->levels, shape->layers);
    view->levels = view->levels ? view->levels : shape->levels - view->first_level;
    view->layers = view->layers ? view->layers : shape->layers - view->first_layer;
    if (view->cube && (shape->dimension != DIMENSION_2D || shape->width != shape->height || view->layers % CUBE_FACES))
        return error_set(error, ERROR_INVALID, "a cube needs square 2D layers, six for each cube");
    if (!view->arrayed && view->layers > (view->cube ? CUBE_FACES : 1))
        return error_set(error, ERROR_INVALID, "the view has %u layers, and is no array", view->layers);
    for (uint32_t i = 0; i < RUNTIME_CHANNELS; i++)
        if (view->swizzle[i] >= RUNTIME_SWIZZLE_COUNT)
            return error_set(error, ERROR_INVALID, "there is no swizzle %u", view->swizzle[i]);
    return true;
}

bool runtime_texture_of_image(enum qpu_version version, const struct runtime_image *image, uint32_t address,
                              const struct runtime_view *view, struct runtime_texture *texture, struct error *error)
{
    const struct runtime_image_shape *shape = &image->shape;
    struct runtime_view part = *view;
    if (address == 0 || address % RUNTIME_IMAGE_ALIGNMENT != 0)
        return error_set(error, ERROR_INVALID, "the image is at 0x%x; wanted a multiple of %u other than 0", address,
                         RUNTIME_IMAGE_ALIGNMENT);
    if (!complete_view(shape, &part, error))
        return false;
    const uint32_t elements = part.cube ? part.layers / CUBE_FACES : part.layers;
    *texture = (struct runtime_texture){ .facts = { .dimension = part.cube ? DIMENSION_CUBE : shape->dimension,
                                                    .arrayed = part.arrayed,
                                                    .width = max_u32(shape->width >> part.first_level, 1),
                                                    .height = max_u32(shape->height >> part.first_level, 1),
                                                    .depth = max_u32(shape->depth >> part.first_level, 1),
                                                    .layers = elements,
                                                    .levels = part.levels,
                                                    .samples = shape->samples,
                                                    .texel_bytes = shape->format->channels->bytes } };
    uint32_t *record = texture->record;
    const struct runtime_level *top = &image->levels[0];
    const bool volume = shape->dimension == DIMENSION_3D;
    const uint32_t layers = part.arrayed && !part.storage ? elements : part.layers;
    put_memory(record, version, shape->format, address + runtime_image_slice_offset(image, 0, part.first_layer),
               volume ? top->slice_bytes : image->layer_bytes);
    put_size(record, shape->dimension == DIMENSION_1D, top->width, top->height, volume ? top->depth : layers);
    put(record, base_level_field, part.first_level);
    put(record, last_level_field, part.first_level + part.levels - 1);

    put_swizzle(record, shape->format, part.swizzle, version == QPU_V71);
    put(record, reverse_field, shape->format->channels->reverse);
    if (version == QPU_V71)
        put(record, swap_field_71, shape->format->channels->swap_red_blue);

    put(record, extended_field, top->block_rows != 0);
    put(record, uif_field, top->block_rows != 0);
    put(record, xor_field, top->tiling == V3D_MEMORY_UIF_XOR);
    put(record, padding_field, top->padding_rows);
    return true;
}

bool runtime_texture_of_buffer(enum qpu_version version, const struct runtime_format *format, uint32_t address,
                               uint32_t bytes, struct runtime_texture *texture, struct error *error)
{
    const uint32_t elements = bytes / format->channels->bytes;
    if (format->texture_type == RUNTIME_NO_CODE || format->channels->depth)
        return error_set(error, ERROR_GPU_LIMIT, "the GPU has no texel buffers of the format %s", format->name);
    if (address == 0 || address % RUNTIME_TEXEL_BUFFER_ALIGNMENT != 0)
        return error_set(error, ERROR_INVALID, "the texel buffer is at 0x%x; wanted a multiple of %u other than 0",
                         address, RUNTIME_TEXEL_BUFFER_ALIGNMENT);
    if (elements == 0 || elements > RUNTIME_MAX_TEXEL_BUFFER_ELEMENTS)
        return error_set(error, elements ? ERROR_GPU_LIMIT : ERROR_INVALID,
                         "the texel buffer has %u elements; wanted from 1 to %u", elements,
                         RUNTIME_MAX_TEXEL_BUFFER_ELEMENTS);
    *texture = (struct runtime_texture){ .facts = { .dimension = DIMENSION_TEXEL_BUFFER,
                                                    .width = elements,
                                                    .height = 1,
                                                    .depth = 1,
                                                    .layers = 1,
                                                    .levels = 1,
                                                    .samples = 1,
                                                    .texel_bytes = format->channels->bytes } };
    put_memory(texture->record, version, format, address, 0);
    put_size(texture->record, true, elements, 0, 1);
    put_swizzle(texture->record, format, (const uint32_t[RUNTIME_CHANNELS]){ RUNTIME_SWIZZLE_IDENTITY }, false);
    return true;
}

/* With 8 bits of fraction. A NaN gives `least`. */
static uint32_t fixed_point(float lod, float least, float most)
{
    return (uint32_t)(int32_t)(fminf(fmaxf(lod, least), most) * LOD_STEPS);
}

void runtime_sampler_record(const struct runtime_sampler *sampler, uint32_t record[RUNTIME_RECORD_WORDS])
{
    memset(record, 0, RUNTIME_RECORD_BYTES);
    put(record, nearest_magnify_field, !sampler->linear_magnify);
    put(record, nearest_minify_field, !sampler->linear_minify);
    put(record, nearest_level_field, !sampler->linear_levels);
    put(record, compare_field, sampler->compare);
    put(record, least_lod_field, fixed_point(sampler->least_lod, 0, MOST_LOD));
    put(record, most_lod_field, fixed_point(sampler->most_lod, 0, MOST_LOD));
    put(record, bias_field, fixed_point(sampler->lod_bias, -MOST_LOD, MOST_LOD));
    for (size_t axis = 0; axis < COUNT_OF(wrap_fields); axis++)
        put(record, wrap_fields[axis], sampler->wrap[axis]);
    put(record, border_field, sampler->border);
    if (sampler->anisotropy >= 2) {
        put(record, anisotropic_field, 1);
        put(record, anisotropy_field, highest_bit(min_u32(sampler->anisotropy, 16)) - 1);
    }
}
