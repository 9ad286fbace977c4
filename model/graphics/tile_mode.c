/* The packets at the head of a render list, which shape the tile buffer (docs/hardware/control-lists.md, section 7). */
#include "model/graphics/tile_buffer.h"

enum {
    UNUSED_STRIDE = 1,
    BASE_UNIT_BYTES = 64,
    SMALL_DEPTH_BYTES = 8192, /* with no more depth than this, colour may use the rest of the depth buffer's room */
    BUFFER_BYTES = 16384,
};

/* An internal type's code is four times the logarithm of a channel's bytes, plus the kind of channel. */
static bool describe_target(const struct model_list *list, uint32_t index, struct model_target *target)
{
    static const uint8_t first_shapes[] = { TEXEL_8, TEXEL_16, TEXEL_32 };
    const uint32_t size = target->type / 4, kind = target->type % 4;
    if (size > 2 || kind > 2 || target->bpp > V3D_BPP_128)
        return model_list_object(list, RULE_FIRM, "target %u has the unknown type %u or bpp code %u", index,
                                 (uint32_t)target->type, (uint32_t)target->bpp);
    const uint8_t kinds[] = { TEXEL_SIGNED, TEXEL_UNSIGNED, size == 0 ? TEXEL_UNORM : TEXEL_FLOAT };
    const uint32_t channels = min_u32((4u << target->bpp) >> size, 4);
    target->format = (struct model_texel_format){ (uint8_t)(first_shapes[size] + channels - 1), kinds[kind] };
    target->sample_bytes = channels << size;
    target->exists = true;
    return true;
}

static bool take_common(struct model_tile_buffer *tile, const struct model_list *list)
{
    const struct v3d_frame_mode *mode = &list->packet.mode;
    tile->mode = *mode;
    tile->samples = mode->multisample ? V3D_SAMPLES : 1;
    for (uint32_t i = 0; i < V3D_MOST_TARGETS; i++)
        for (uint32_t word = 0; word < 4; word++)
            tile->targets[i].clear[word] = GRAPHICS_JUNK;
    if (mode->depth_type > V3D_DEPTH_16 || mode->targets > V3D_MOST_TARGETS)
        return model_list_object(list, RULE_FIRM, "there is no depth type %u with %u targets", mode->depth_type,
                                 mode->targets);
    return model_frame_size_read(list, &tile->size) &&
           (!mode->no_depth_buffer || model_list_object(list, RULE_OPEN, "disabling the depth buffer is untried"));
}

static bool take_types_42(struct model_tile_buffer *tile, const struct model_list *list)
{
    for (uint32_t i = 0; i < tile->mode.targets; i++) {
        struct model_target *target = &tile->targets[i];
        target->type = list->packet.colours[i].type;
        target->bpp = list->packet.colours[i].bpp;
        target->clamp = list->packet.colours[i].clamp;
        if (target->bpp > tile->mode.most_bpp)
            return model_list_object(list, RULE_FIRM, "target %u has more bits than Common's maximum", i);
        if (!describe_target(list, i, target))
            return false;
    }
    return true;
}

static bool take_type_71(struct model_tile_buffer *tile, const struct model_list *list)
{
    const struct v3d_target_fields *fields = &list->packet.target;
    const struct v3d_type_and_clamp *meaning = v3d_type_and_clamp_by_code(fields->type_and_clamp);
    struct model_target *target = &tile->targets[fields->index];
    const uint32_t stride = (tile->size.tile_width << fields->bpp) / 2;
    target->stride = fields->stride;
    target->base = fields->base;
    target->exists = false;
    if (fields->stride == UNUSED_STRIDE)
        return true;
    if (!meaning)
        return model_list_object(list, RULE_FIRM, "no type has the code %u", fields->type_and_clamp);
    if (fields->stride != stride)
        return model_list_object(list, RULE_FIRM, "target %u has the stride %u, and its tiles need %u", fields->index,
                                 fields->stride, stride);
    target->type = meaning->type;
    target->clamp = meaning->clamp;
    target->bpp = fields->bpp;
    return describe_target(list, fields->index, target);
}

/* Each part replaces its own bytes of the clear colour. */
static bool take_part(struct model_tile_buffer *tile, const struct model_list *list)
{
    static const uint8_t first_bytes[QPU_VERSIONS][4] = { { 0, 7, 14, 16 }, { 0, 4, 9, 16 } };
    const struct v3d_target_fields *fields = &list->packet.target;
    const uint32_t part = list->packet.kind - V3D_PACKET_TARGET_PART_1;
    const uint8_t *first = &first_bytes[qpu_version_index(list->run->version)][part];
    if (fields->index >= tile->mode.targets)
        return model_list_object(list, RULE_FIRM, "it is for target %u, and Common declares %u", fields->index,
                                 tile->mode.targets);
    memcpy((uint8_t *)tile->targets[fields->index].clear + first[0], (const uint8_t *)fields->clear + first[0],
           (size_t)(first[1] - first[0]));
    return list->run->version == QPU_V42 || part != 0 || take_type_71(tile, list);
}

static uint32_t end_of(const struct model_tile_buffer *tile, const struct model_target *target)
{
    return target->base + tile->size.tile_height * target->stride / 8;
}

/* On 7.1 the driver places the targets, and chooses a tile size that leaves room for them. */
static bool check_places(const struct model_tile_buffer *tile, const struct model_list *list)
{
    const uint32_t copies = tile->samples * (1 + tile->mode.double_buffer);
    const uint32_t depth_bytes = 4 * tile->size.tile_width * tile->size.tile_height * copies;
    const uint32_t colour_room = depth_bytes <= SMALL_DEPTH_BYTES ? 2 * BUFFER_BYTES : BUFFER_BYTES;
    if (depth_bytes > BUFFER_BYTES)
        return model_list_object(list, RULE_FIRM, "a tile's depth takes %u bytes, and there are 16384", depth_bytes);
    for (uint32_t i = 0; i < tile->mode.targets; i++) {
        const struct model_target *target = &tile->targets[i];
        const uint32_t reach = BASE_UNIT_BYTES * end_of(tile, target) * copies;
        if (target->exists && reach > colour_room)
            return model_list_object(list, RULE_FIRM, "target %u reaches byte %u of the tile buffer, which has %u", i,
                                     reach, colour_room);
        for (uint32_t j = 0; j < i && target->exists; j++) {
            const struct model_target *other = &tile->targets[j];
            if (other->exists && other->base < end_of(tile, target) && target->base < end_of(tile, other))
                return model_list_object(list, RULE_FIRM, "targets %u and %u overlap in the tile buffer", j, i);
        }
    }
    return true;
}

static bool end_mode(struct model_tile_buffer *tile, const struct model_list *list)
{
    for (uint32_t i = 0; i < tile->mode.targets; i++)
        if (!tile->targets[i].exists && tile->targets[i].stride != UNUSED_STRIDE)
            return model_list_object(list, RULE_FIRM, "it ends the mode, and target %u has no type yet", i);
    if (list->run->version == QPU_V71 && !check_places(tile, list))
        return false;
    tile->clear_depth = list->packet.zs_clear.z;
    tile->clear_stencil = (uint8_t)list->packet.zs_clear.stencil;
    model_tile_allocate(tile, list->run->arena);
    return true;
}

bool model_tile_set_mode(struct model_tile_buffer *tile, const struct model_list *list)
{
    switch (list->packet.kind) {
    case V3D_PACKET_RENDER_MODE:
        return take_common(tile, list);
    case V3D_PACKET_COLOUR_TYPES:
        return take_types_42(tile, list);
    case V3D_PACKET_ZS_CLEAR:
        return end_mode(tile, list);
    default:
        return take_part(tile, list);
    }
}
