/* The render list (docs/hardware/control-lists.md, sections 5 and 7).
 *
 * It describes the tile buffer, and then names each supertile. For every tile in one, the GPU runs a second list, the
 * generic one: load, draw, store, clear. The clear comes last because it prepares the next tile; the first tile's is
 * in one of two dummy tiles, which an erratum (GFXH-1742) asks for anyway. */
#include "runtime/frame/frame.h"

#include "base/half.h"

#include <math.h>

enum {
    MODE_BYTES = 512,
    LAYER_BYTES = 1024,         /* in either list: 255 supertiles of 3 bytes, or 26 loads and stores of 13 */
    PADDING_WORTH_TELLING = 15, /* rows of UIF blocks */
};

static const struct v3d_image_format_info *info_of(const struct runtime_format *format)
{
    return &v3d_image_formats[format->target_code];
}

static enum v3d_clamp clamp_of(const struct runtime_format *format)
{
    return runtime_format_is_integer(format)  ? V3D_CLAMP_INTEGER
           : format->encoding == RUNTIME_SRGB ? V3D_CLAMP_ZERO_TO_ONE
                                              : V3D_CLAMP_NONE;
}

static uint32_t clamp_integer(uint32_t value, uint32_t bits, bool is_signed)
{
    const int32_t most = (1 << (bits - is_signed)) - 1, number = (int32_t)value;
    if (!is_signed)
        return min_u32(value, (uint32_t)most);
    return (uint32_t)(number > most ? most : number < -most - 1 ? -most - 1 : number) & ((1u << bits) - 1);
}

/* One channel of a clear colour, as the tile buffer holds it in `bits`. */
static uint32_t internal_value(const struct runtime_format *format, uint32_t bits, uint32_t value)
{
    if (bits == 32)
        return value;
    if (runtime_format_is_integer(format))
        return clamp_integer(value, bits, format->encoding == RUNTIME_SINT);
    float real = bits_to_float(value);
    if (format->encoding == RUNTIME_UNORM || format->encoding == RUNTIME_SRGB)
        real = fminf(fmaxf(real, 0), 1);
    return bits == 8 ? (uint32_t)(real * UINT8_MAX + 0.5f) : half_from_float(real);
}

static void pack_clear_colour(const struct runtime_target *target, uint32_t words[4])
{
    const enum v3d_internal_type type = info_of(target->surface.format)->type;
    const uint32_t bits = type >= V3D_INTERNAL_32I ? 32 : type >= V3D_INTERNAL_16I ? 16 : 8;
    const uint32_t channels = min_u32((32u << info_of(target->surface.format)->bpp) / bits, RUNTIME_CHANNELS);
    for (uint32_t i = 0; i < channels && target->clear; i++)
        words[i * bits / 32] |= internal_value(target->surface.format, bits, target->colour[i]) << i * bits % 32;
}

/* `base` is where 7.1 puts the target in the tile buffer, and moves on behind it. */
static void add_target(struct frame_list *list, const struct frame_plan *plan, uint32_t index, uint32_t *base)
{
    const struct runtime_surface *surface = &plan->frame->targets[index].surface;
    struct v3d_target_fields fields = { .index = index, .stride = 1 };
    if (!surface->format) {
        if (plan->version == QPU_V71)
            FRAME_ADD(list, V3D_PACKET_TARGET_PART_1, .target = fields);
        return;
    }
    const struct v3d_image_format_info *info = info_of(surface->format);
    pack_clear_colour(&plan->frame->targets[index], fields.clear);
    fields.bpp = info->bpp;
    fields.type_and_clamp = v3d_type_and_clamp_by_meaning(info->type, clamp_of(surface->format))->code;
    fields.stride = (8u << plan->mode.tile_width_code << info->bpp) / 2;
    fields.base = *base;
    *base += (8u << plan->mode.tile_height_code) * fields.stride / 8;
    const uint32_t frame_rows = divide_up(plan->frame->height, runtime_uif_block_height(surface->format));
    if (plan->version == QPU_V42 && surface->tiling >= V3D_MEMORY_UIF &&
        surface->stride >= frame_rows + PADDING_WORTH_TELLING)
        fields.padded_height = surface->stride;

    FRAME_ADD(list, V3D_PACKET_TARGET_PART_1, .target = fields);
    if (info->bpp >= V3D_BPP_64)
        FRAME_ADD(list, V3D_PACKET_TARGET_PART_2, .target = fields);
    if (info->bpp >= V3D_BPP_128 || fields.padded_height)
        FRAME_ADD(list, V3D_PACKET_TARGET_PART_3, .target = fields);
}

static void add_colour_types(struct frame_list *list, const struct runtime_frame *frame)
{
    struct v3d_packet types = { .kind = V3D_PACKET_COLOUR_TYPES };
    for (uint32_t i = 0; i < V3D_MOST_TARGETS_42; i++) {
        const struct runtime_format *format = frame->targets[i].surface.format;
        types.colours[i].bpp = format ? info_of(format)->bpp : V3D_BPP_32;
        types.colours[i].type = format ? info_of(format)->type : 0;
        types.colours[i].clamp = format ? clamp_of(format) : V3D_CLAMP_NONE;
    }
    frame_list_add(list, &types);
}

static void add_mode(struct frame_list *list, const struct frame_plan *plan)
{
    const struct runtime_frame *frame = plan->frame;
    FRAME_ADD(list, V3D_PACKET_RENDER_MODE, .mode = plan->mode);
    for (uint32_t i = 0, base = 0; i < plan->mode.targets; i++)
        add_target(list, plan, i, &base);
    if (plan->version == QPU_V42)
        add_colour_types(list, frame);
    FRAME_ADD(list, V3D_PACKET_ZS_CLEAR,
              .zs_clear = { .z = frame->clear_depth ? frame->depth_value : 1.0f,
                            .stencil = frame->clear_depth ? frame->stencil_value & UINT8_MAX : 0 });
    FRAME_ADD(list, V3D_PACKET_LIST_BLOCK_SIZE, .list_blocks = { .chained = true });
    FRAME_ADD(list, V3D_PACKET_SUPERTILES, .supertiles = plan->supertiles);
}

static void add_clear(struct frame_list *list)
{
    FRAME_ADD(list, V3D_PACKET_CLEAR, .clear = { .targets = true, .z_and_stencil = true });
}

static void add_dummy_tile(struct frame_list *list, bool clears)
{
    FRAME_ADD(list, V3D_PACKET_TILE);
    FRAME_ADD(list, V3D_PACKET_END_OF_LOADS);
    FRAME_ADD(list, V3D_PACKET_STORE, .transfer = { .buffer = V3D_BUFFER_NONE });
    if (clears)
        add_clear(list);
    FRAME_ADD(list, V3D_PACKET_END_OF_TILE);
}

/* A load or a store, if there is such a surface. */
static void add_move(struct frame_list *list, enum v3d_packet_kind kind, uint32_t buffer,
                     const struct runtime_surface *surface, uint32_t layer, enum v3d_decimation decimation)
{
    if (surface->format)
        FRAME_ADD(list, kind,
                  .transfer = { .buffer = buffer,
                                .memory_format = surface->tiling,
                                .image_format = surface->format->target_code,
                                .decimation = decimation,
                                .reverse = surface->format->channels->reverse,
                                .swap_red_blue = surface->format->channels->swap_red_blue,
                                .stride = surface->stride,
                                .address = surface->address + layer * surface->layer_bytes });
}

static void add_generic_list(struct frame_list *list, const struct frame_plan *plan, uint32_t layer)
{
    const struct runtime_frame *frame = plan->frame;
    const enum v3d_decimation whole = frame->multisampled ? V3D_ALL_SAMPLES : V3D_SAMPLE_ZERO;
    const uint32_t depth_buffer =
        frame->depth.format && frame->depth.format->channels->stencil ? V3D_BUFFER_Z_AND_STENCIL : V3D_BUFFER_Z;
    FRAME_ADD(list, V3D_PACKET_IMPLICIT_TILE);
    bool clears = frame->depth.format && frame->clear_depth, stores = frame->depth.format;
    for (uint32_t i = 0; i < plan->mode.targets; i++) {
        const struct runtime_target *target = &frame->targets[i];
        if (!target->clear)
            add_move(list, V3D_PACKET_LOAD, i, &target->surface, layer, whole);
        clears |= target->clear;
        stores |= target->surface.format != NULL;
    }
    if (!frame->clear_depth)
        add_move(list, V3D_PACKET_LOAD, depth_buffer, &frame->depth, layer, whole);
    FRAME_ADD(list, V3D_PACKET_END_OF_LOADS);

    /* The binner takes it that each tile's list starts with these two. */
    FRAME_ADD(list, V3D_PACKET_LIST_FORMAT, .list_format = { .type = V3D_TYPE_TRIANGLES });
    FRAME_ADD(list, V3D_PACKET_INSTANCE_ID);
    FRAME_ADD(list, V3D_PACKET_DRAW_TILE);

    add_move(list, V3D_PACKET_STORE, depth_buffer, &frame->depth, layer, whole);
    for (uint32_t i = 0; i < plan->mode.targets; i++) {
        const struct runtime_target *target = &frame->targets[i];
        const bool has_mean = runtime_target_kind(target->surface.format) == GRAPHICS_TARGET_HALVES;
        add_move(list, V3D_PACKET_STORE, i, &target->resolve, layer, has_mean ? V3D_MEAN_OF_SAMPLES : V3D_SAMPLE_ZERO);
        add_move(list, V3D_PACKET_STORE, i, &target->surface, layer, whole);
    }
    if (!stores)
        FRAME_ADD(list, V3D_PACKET_STORE, .transfer = { .buffer = V3D_BUFFER_NONE });
    if (clears)
        add_clear(list);
    FRAME_ADD(list, V3D_PACKET_END_OF_TILE);
    FRAME_ADD(list, V3D_PACKET_RETURN);
}

uint64_t frame_render_list_bytes(uint32_t layers)
{
    return MODE_BYTES + (uint64_t)layers * LAYER_BYTES;
}

bool frame_write_render_list(struct runtime_pool *pool, const struct frame_plan *plan, struct v3d_frame *job,
                             struct error *error)
{
    const struct v3d_supertiles *cut = &plan->supertiles;
    const uint64_t room = frame_render_list_bytes(plan->frame->layers);
    struct frame_list list, generic;
    if (!frame_list_open(&list, pool, "render list", room, error) ||
        !frame_list_open(&generic, pool, "generic tile list", room, error))
        return false;
    add_mode(&list, plan);
    add_dummy_tile(&list, true);
    add_dummy_tile(&list, plan->mode.double_buffer);
    FRAME_ADD(&list, V3D_PACKET_FLUSH_VERTEX_CACHE);
    for (uint32_t layer = 0; layer < plan->frame->layers; layer++) {
        const uint32_t start = frame_list_end(&generic);
        add_generic_list(&generic, plan, layer);
        FRAME_ADD(&list, V3D_PACKET_LIST_BASE,
                  .address = plan->tile_memory + V3D_FIRST_BLOCK_BYTES * layer * cut->tiles_across * cut->tiles_down);
        FRAME_ADD(&list, V3D_PACKET_GENERIC_LIST, .generic_list = { start, frame_list_end(&generic) });
        for (uint32_t i = 0; i < cut->across * cut->down; i++)
            FRAME_ADD(&list, V3D_PACKET_SUPERTILE, .place = { .column = i % cut->across, .row = i / cut->across });
    }
    FRAME_ADD(&list, V3D_PACKET_END_OF_RENDERING);
    job->render_start = list.memory.address;
    job->render_end = frame_list_end(&list);
    return !list.failed && !generic.failed;
}
