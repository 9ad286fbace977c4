/* Loads and stores between the tile buffer and an image (docs/hardware/control-lists.md, section 7).
 *
 * Both go over the tile's part of the image in runs of pixels that lie together in memory: a row if the image is a
 * raster, and else a row of a utile. With all samples, the image has 2 x 2 pixels for each of the tile's. */
#include "model/graphics/tile_buffer.h"

#include "model/memory/tiling.h"

enum {
    MOST_RUN_BYTES = 256,
    PIXELS_PER_STEP = 8,
};

/* Depth and stencil are only moved, so their rows give just the size. */
static const struct model_texel_format image_texels[V3D_IMAGE_FORMATS] = {
    [V3D_IMAGE_SRGB8_ALPHA8] = { TEXEL_8_8_8_8, TEXEL_SRGB },
    [V3D_IMAGE_SRGB] = { TEXEL_8_8_8, TEXEL_SRGB },
    [V3D_IMAGE_RGB10_A2UI] = { TEXEL_10_10_10_2, TEXEL_UNSIGNED },
    [V3D_IMAGE_RGB10_A2] = { TEXEL_10_10_10_2, TEXEL_UNORM },
    [V3D_IMAGE_ABGR1555] = { TEXEL_5_5_5_1_DOWN, TEXEL_UNORM },
    [V3D_IMAGE_ABGR4444] = { TEXEL_4_4_4_4_DOWN, TEXEL_UNORM },
    [V3D_IMAGE_BGR565] = { TEXEL_5_6_5_DOWN, TEXEL_UNORM },
    [V3D_IMAGE_RGBA5551] = { TEXEL_5_5_5_1, TEXEL_UNORM },
    [V3D_IMAGE_R11F_G11F_B10F] = { TEXEL_11_11_10, TEXEL_FLOAT },
    [V3D_IMAGE_RGBA32F] = { TEXEL_32_32_32_32, TEXEL_FLOAT },
    [V3D_IMAGE_RG32F] = { TEXEL_32_32, TEXEL_FLOAT },
    [V3D_IMAGE_R32F] = { TEXEL_32, TEXEL_FLOAT },
    [V3D_IMAGE_RGBA32I] = { TEXEL_32_32_32_32, TEXEL_SIGNED },
    [V3D_IMAGE_RG32I] = { TEXEL_32_32, TEXEL_SIGNED },
    [V3D_IMAGE_R32I] = { TEXEL_32, TEXEL_SIGNED },
    [V3D_IMAGE_RGBA32UI] = { TEXEL_32_32_32_32, TEXEL_UNSIGNED },
    [V3D_IMAGE_RG32UI] = { TEXEL_32_32, TEXEL_UNSIGNED },
    [V3D_IMAGE_R32UI] = { TEXEL_32, TEXEL_UNSIGNED },
    [V3D_IMAGE_RGBA16F] = { TEXEL_16_16_16_16, TEXEL_FLOAT },
    [V3D_IMAGE_RG16F] = { TEXEL_16_16, TEXEL_FLOAT },
    [V3D_IMAGE_R16F] = { TEXEL_16, TEXEL_FLOAT },
    [V3D_IMAGE_RGBA16I] = { TEXEL_16_16_16_16, TEXEL_SIGNED },
    [V3D_IMAGE_RG16I] = { TEXEL_16_16, TEXEL_SIGNED },
    [V3D_IMAGE_R16I] = { TEXEL_16, TEXEL_SIGNED },
    [V3D_IMAGE_RGBA16UI] = { TEXEL_16_16_16_16, TEXEL_UNSIGNED },
    [V3D_IMAGE_RG16UI] = { TEXEL_16_16, TEXEL_UNSIGNED },
    [V3D_IMAGE_R16UI] = { TEXEL_16, TEXEL_UNSIGNED },
    [V3D_IMAGE_RGBA8] = { TEXEL_8_8_8_8, TEXEL_UNORM },
    [V3D_IMAGE_RGB8] = { TEXEL_8_8_8, TEXEL_UNORM },
    [V3D_IMAGE_RG8] = { TEXEL_8_8, TEXEL_UNORM },
    [V3D_IMAGE_R8] = { TEXEL_8, TEXEL_UNORM },
    [V3D_IMAGE_RGBA8I] = { TEXEL_8_8_8_8, TEXEL_SIGNED },
    [V3D_IMAGE_RG8I] = { TEXEL_8_8, TEXEL_SIGNED },
    [V3D_IMAGE_R8I] = { TEXEL_8, TEXEL_SIGNED },
    [V3D_IMAGE_RGBA8UI] = { TEXEL_8_8_8_8, TEXEL_UNSIGNED },
    [V3D_IMAGE_RG8UI] = { TEXEL_8_8, TEXEL_UNSIGNED },
    [V3D_IMAGE_R8UI] = { TEXEL_8, TEXEL_UNSIGNED },
    [V3D_IMAGE_D32F] = { TEXEL_32, TEXEL_UNSIGNED },
    [V3D_IMAGE_D24] = { TEXEL_32, TEXEL_UNSIGNED },
    [V3D_IMAGE_D16] = { TEXEL_16, TEXEL_UNSIGNED },
    [V3D_IMAGE_D24S8] = { TEXEL_32, TEXEL_UNSIGNED },
    [V3D_IMAGE_S8] = { TEXEL_8, TEXEL_UNSIGNED },
};

struct move {
    struct model_tile_buffer *tile;
    const struct model_list *list;
    const struct v3d_tile_transfer *fields;
    bool stores;
    struct model_tiling tiling;
    uint32_t scale;   /* the image's pixels along one of the tile's */
    uint32_t aspects; /* enum model_aspect; 0 for a colour */

    struct model_texel_format image_format, tile_format;
    uint8_t *colours;
    uint32_t sample_bytes;
    bool keeps_bits;  /* the two formats are the same: so NaNs and all survive a copy */
    uint8_t order[4]; /* channel i of the result comes from this one of the source */
};

static void convert(const struct move *move, struct model_texel_format from_format, const uint8_t *from,
                    uint32_t colour[4])
{
    uint32_t channels[4];
    model_texel_unpack(from_format, from, channels);
    for (uint32_t i = 0; i < 4; i++)
        colour[i] = channels[move->order[i]];
}

static void load_colour(const struct move *move, const uint8_t *pixel, uint32_t sample)
{
    uint8_t *held = move->colours + sample * move->sample_bytes;
    uint32_t colour[4];
    if (move->keeps_bits) {
        memcpy(held, pixel, move->sample_bytes);
        return;
    }
    convert(move, move->image_format, pixel, colour);
    if (move->fields->force_alpha)
        colour[3] = texel_is_integer(move->tile_format) ? 1 : float_to_bits(1);
    model_texel_pack(move->tile_format, colour, held);
}

static void store_colour(const struct move *move, uint8_t *pixel, uint32_t sample)
{
    const uint8_t *held = move->colours + sample * move->sample_bytes;
    uint32_t colour[4];
    if (move->keeps_bits) {
        memcpy(pixel, held, move->sample_bytes);
        return;
    }
    convert(move, move->tile_format, held, colour);
    if (move->fields->decimation == V3D_MEAN_OF_SAMPLES) {
        for (uint32_t other = 1; other < V3D_SAMPLES; other++) {
            uint32_t more[4];
            convert(move, move->tile_format, held + other * move->sample_bytes, more);
            for (uint32_t i = 0; i < 4; i++)
                colour[i] = float_to_bits(bits_to_float(colour[i]) + bits_to_float(more[i]));
        }
        for (uint32_t i = 0; i < 4; i++)
            colour[i] = float_to_bits(bits_to_float(colour[i]) / V3D_SAMPLES);
    }
    model_texel_pack(move->image_format, colour, pixel);
}

/* 24 bits of depth lie above the stencil's byte. A store of one aspect keeps the other's bits. */
static void move_depth_and_stencil(const struct move *move, uint8_t *pixel, uint32_t sample)
{
    const struct model_tile_contents *contents = &move->tile->contents;
    const uint32_t shift = move->tile->mode.depth_type == V3D_DEPTH_24 ? 8 : 0;
    uint32_t word = 0;
    memcpy(&word, pixel, move->tiling.texel_bytes);
    if (move->aspects & ASPECT_DEPTH && move->stores)
        word = contents->depths[sample] << shift | (word & ((1u << shift) - 1));
    else if (move->aspects & ASPECT_DEPTH)
        contents->depths[sample] = word >> shift;
    if (move->aspects & ASPECT_STENCIL && move->stores)
        word = (word & ~0xffu) | contents->stencils[sample];
    else if (move->aspects & ASPECT_STENCIL)
        contents->stencils[sample] = (uint8_t)word;
    memcpy(pixel, &word, move->tiling.texel_bytes);
}

/* A load of sample 0 alone fills all of a pixel's samples. */
static void move_pixel(const struct move *move, uint8_t *pixel, uint32_t x, uint32_t y)
{
    const bool each_sample = move->scale == 2;
    const uint32_t first = each_sample ? model_tile_sample(move->tile, x / 2, y / 2) + x % 2 + 2 * (y % 2)
                                       : model_tile_sample(move->tile, x, y);
    const uint32_t count = move->stores || each_sample ? 1 : move->tile->samples;
    for (uint32_t sample = first; sample < first + count; sample++) {
        if (move->aspects)
            move_depth_and_stencil(move, pixel, sample);
        else if (move->stores)
            store_colour(move, pixel, sample);
        else
            load_colour(move, pixel, sample);
    }
}

static bool move_run(const struct move *move, uint32_t x, uint32_t y, uint32_t count)
{
    struct model_run *run = move->list->run;
    const uint32_t address = move->fields->address + tiling_offset(&move->tiling, x, y);
    const uint32_t pixel_bytes = move->tiling.texel_bytes, length = count * pixel_bytes;
    const char *use = move->stores ? "a tile's store" : "a tile's load";
    uint8_t bytes[MOST_RUN_BYTES];
    if (move->keeps_bits && move->tile->samples == 1) {
        uint8_t *held = move->colours + model_tile_sample(move->tile, x, y) * pixel_bytes;
        return move->stores ? model_write_bytes(run, address, held, length, use)
                            : model_read_bytes(run, address, held, length, use);
    }
    if ((!move->stores || move->aspects) && !model_read_bytes(run, address, bytes, length, use))
        return false;
    for (uint32_t i = 0; i < count; i++)
        move_pixel(move, bytes + i * pixel_bytes, x + i, y);
    return !move->stores || model_write_bytes(run, address, bytes, length, use);
}

static void move_tile(const struct move *move)
{
    const struct model_tile_buffer *tile = move->tile;
    const uint32_t left = move->scale * tile->left, top = move->scale * tile->top, bytes = move->tiling.texel_bytes;
    const uint32_t right = move->scale * min_u32(tile->left + tile->size.tile_width, tile->size.width);
    const uint32_t bottom = move->scale * min_u32(tile->top + tile->size.tile_height, tile->size.height);
    const uint32_t run =
        move->tiling.format == V3D_MEMORY_RASTER ? MOST_RUN_BYTES / bytes : 1u << utile_width_shift(bytes);
    model_spend_steps(move->list->run, (right - left) * (bottom - top) / PIXELS_PER_STEP);
    for (uint32_t y = top; y < bottom; y++)
        for (uint32_t x = left; x < right; x += run)
            if (!move_run(move, x, y, min_u32(run, right - x)))
                return;
}

static bool prepare_colour(struct move *move, const struct v3d_image_format_info *info)
{
    const struct v3d_tile_transfer *fields = move->fields;
    const struct model_target *target = &move->tile->targets[fields->buffer];
    if (!target->exists)
        return model_list_object(move->list, RULE_FIRM, "the frame has no target %u", fields->buffer);
    if (info->is_depth || info->type != target->type || info->bpp > target->bpp)
        return model_list_object(move->list, RULE_FIRM, "%s does not fit target %u, of type %u and %u bits", info->name,
                                 fields->buffer, (uint32_t)target->type, 32u << target->bpp);
    if (fields->decimation == V3D_MEAN_OF_SAMPLES && !model_target_takes_halves(target))
        return model_list_object(move->list, RULE_FIRM, "there is no mean of samples for %s", info->name);
    move->tile_format = target->format;
    move->colours = move->tile->contents.colours[fields->buffer];
    move->sample_bytes = target->sample_bytes;
    move->keeps_bits = move->image_format.shape == target->format.shape &&
                       move->image_format.kind == target->format.kind && !fields->reverse && !fields->swap_red_blue &&
                       !fields->force_alpha && fields->decimation != V3D_MEAN_OF_SAMPLES;

    /* A load reverses and then swaps; a store undoes that. */
    for (uint8_t in_tile = 0; in_tile < 4; in_tile++) {
        const uint8_t swapped = (uint8_t)(fields->swap_red_blue && in_tile % 2 == 0 ? 2 - in_tile : in_tile);
        const uint8_t in_image = (uint8_t)(fields->reverse ? 3 - swapped : swapped);
        move->order[move->stores ? in_image : in_tile] = move->stores ? in_tile : in_image;
    }
    return true;
}

static bool prepare_depth_and_stencil(struct move *move, const struct v3d_image_format_info *info)
{
    const struct v3d_tile_transfer *fields = move->fields;
    const bool is_stencil_alone = fields->image_format == V3D_IMAGE_S8;
    const uint32_t in_image = (is_stencil_alone ? 0u : ASPECT_DEPTH) |
                              (is_stencil_alone || fields->image_format == V3D_IMAGE_D24S8 ? ASPECT_STENCIL : 0u);
    move->aspects = fields->buffer - V3D_BUFFER_NONE;
    if (!info->is_depth || move->aspects & ~in_image ||
        (!is_stencil_alone && info->type != move->tile->mode.depth_type))
        return model_list_object(move->list, RULE_FIRM, "%s does not fit buffer %u with the depth type %u", info->name,
                                 fields->buffer, move->tile->mode.depth_type);
    if (fields->memory_format == V3D_MEMORY_RASTER || fields->decimation == V3D_MEAN_OF_SAMPLES)
        return model_list_object(move->list, RULE_FIRM, "depth and stencil have no raster format and no mean");
    if (fields->clear)
        return model_list_object(move->list, RULE_FIRM, "a store cannot clear depth or stencil (erratum GFXH-1689)");
    if (move->tile->mode.early_zs_clear)
        return model_list_object(move->list, RULE_FIRM, "with the early clear, depth and stencil stay in the tile");
    move->tile->loaded |= move->stores ? 0 : move->aspects;
    return true;
}

static bool check_image(const struct move *move)
{
    const struct model_tiling *tiling = &move->tiling;
    const uint32_t bytes = tiling->texel_bytes, address = move->fields->address;
    const uint32_t width = move->scale * move->tile->size.width, height = move->scale * move->tile->size.height;
    if (tiling->format == V3D_MEMORY_RASTER)
        return tiling->stride >= width * bytes || height == 1 ||
               model_list_object(move->list, RULE_FIRM, "the stride is %u, and a row has %u bytes", tiling->stride,
                                 width * bytes);
    if (tiling->format >= V3D_MEMORY_FORMATS || !is_power_of_two(bytes))
        return model_list_object(move->list, RULE_FIRM, "no memory format %u has pixels of %u bytes",
                                 (uint32_t)tiling->format, bytes);
    const uint32_t across = 1u << utile_width_shift(bytes), down = 1u << utile_height_shift(bytes);
    const bool fits[V3D_MEMORY_FORMATS] = {
        [V3D_MEMORY_LINEAR_TILE] = width <= across || height <= down,
        [V3D_MEMORY_UB_LINEAR_1] = width <= 2 * across,
        [V3D_MEMORY_UB_LINEAR_2] = width <= 4 * across,
        [V3D_MEMORY_UIF] = 2 * down * tiling->stride >= height,
        [V3D_MEMORY_UIF_XOR] = 2 * down * tiling->stride >= height,
    };
    if (!fits[tiling->format])
        return model_list_object(move->list, RULE_FIRM,
                                 "%u x %u pixels of %u bytes do not fit the memory format %u with the stride %u", width,
                                 height, bytes, (uint32_t)tiling->format, tiling->stride);
    const uint32_t alignment = tiling->format == V3D_MEMORY_LINEAR_TILE ? 64 : 256;
    return address % alignment == 0 ||
           model_list_object(move->list, RULE_FORGIVEN, "the image at 0x%x is not aligned to %u bytes", address,
                             alignment);
}

static bool check_fields(const struct move *move)
{
    const struct v3d_tile_transfer *fields = move->fields;
    if (fields->buffer > V3D_BUFFER_Z_AND_STENCIL || fields->image_format >= V3D_IMAGE_FORMATS ||
        !v3d_image_formats[fields->image_format].name)
        return model_list_object(move->list, RULE_FIRM, "there is no buffer %u with the image format %u",
                                 fields->buffer, fields->image_format);
    if (fields->flip_y || fields->dither)
        return model_list_object(move->list, RULE_FIRM, "flipping and dithering are not supported");
    const bool is_known =
        fields->decimation == V3D_ALL_SAMPLES || (fields->decimation == V3D_MEAN_OF_SAMPLES && move->stores);
    return fields->decimation == V3D_SAMPLE_ZERO || (is_known && move->tile->samples > 1) ||
           model_list_object(move->list, RULE_FIRM, "the decimation %u is not one for %u samples", fields->decimation,
                             move->tile->samples);
}

void model_tile_transfer(struct model_tile_buffer *tile, const struct model_list *list)
{
    const struct v3d_tile_transfer *fields = &list->packet.transfer;
    struct move move = { .tile = tile,
                         .list = list,
                         .fields = fields,
                         .stores = list->packet.kind == V3D_PACKET_STORE,
                         .scale = fields->decimation == V3D_ALL_SAMPLES ? 2 : 1 };
    if (fields->buffer == V3D_BUFFER_NONE || !check_fields(&move))
        return;
    const struct v3d_image_format_info *info = &v3d_image_formats[fields->image_format];
    move.image_format = image_texels[fields->image_format];
    move.tiling = (struct model_tiling){ .format = fields->memory_format,
                                         .texel_bytes = model_texel_shapes[move.image_format.shape].bytes,
                                         .stride = fields->stride };
    if (!(fields->buffer < V3D_BUFFER_NONE ? prepare_colour(&move, info) : prepare_depth_and_stencil(&move, info)) ||
        !check_image(&move))
        return;
    move_tile(&move);
    if (fields->clear)
        model_tile_clear_target(list->run, tile, fields->buffer);
}
