/* From a texel's coordinates to its bytes and its channels. */
#include "model/texture/lookup.h"

#include <stdio.h>

static void note_access(struct model_texture_lookup *lookup, uint32_t lane, uint32_t address)
{
    if (!(lookup->touching_lanes & model_lane_bits[lane]))
        lookup->first_addresses[lane] = address;
    lookup->touching_lanes |= model_lane_bits[lane];
    const uint32_t line = address / MEMORY_LINE_BYTES;
    uint32_t *recent = &lookup->recent_lines[line * 0x9e3779b1u >> 27];
    lookup->line_count += *recent != line;
    *recent = line;
}

static struct model_page *open_page(const struct model_texture_lookup *lookup, uint32_t level, uint32_t address)
{
    char use[64];
    snprintf(use, sizeof use, "level %u of the texture whose record is at 0x%x", level, lookup->config.texture_record);
    return model_memory_page(lookup->run, lookup->thread, address, use);
}

struct model_page *model_texture_find(struct model_texture_lookup *lookup, uint32_t lane,
                                      const struct model_texel_place *place, uint32_t *address)
{
    const struct model_image *image = &lookup->image;
    const struct model_level *level = &image->levels[place->level];
    const uint8_t *block = image->type->block_bytes ? image->type->block_size : NULL;
    *address = level->address + place->layer * image->layer_stride + place->at[2] * level->slice_bytes +
               tiling_offset(&level->tiling, block ? place->at[0] / block[0] : place->at[0],
                             block ? place->at[1] / block[1] : place->at[1]);
    struct model_page *page = model_memory_known_page(&lookup->run->memory, *address);
    if (!page && !(page = open_page(lookup, place->level, *address)))
        return NULL;
    if (*address % V3D_PAGE_BYTES + level->tiling.texel_bytes > page->limit) {
        TEXTURE_OBJECT(lookup, RULE_FIRM,
                       "texel (%u, %u, %u) of level %u, layer %u lies at byte %u of %s, which has %u", place->at[0],
                       place->at[1], place->at[2], place->level, place->layer, *address - page->region->address,
                       page->region->name, page->region->bytes);
        return NULL;
    }
    note_access(lookup, lane, *address);
    return page;
}

static void exchange(uint32_t channels[4], uint32_t a, uint32_t b)
{
    const uint32_t kept = channels[a];
    channels[a] = channels[b];
    channels[b] = kept;
}

void model_texture_read(struct model_texture_lookup *lookup, uint32_t lane, const struct model_texel_place *place,
                        uint32_t channels[4])
{
    const struct model_image *image = &lookup->image;
    uint32_t address;
    const struct model_page *page = model_texture_find(lookup, lane, place, &address);
    if (!page) {
        memset(channels, 0, 4 * sizeof *channels);
        return;
    }
    model_type_decode(image->type, image->srgb && !lookup->sampler.keeps_srgb, page->bytes + address % V3D_PAGE_BYTES,
                      place->at[0], place->at[1], channels);
    if (image->reverses) {
        exchange(channels, 0, 3);
        exchange(channels, 1, 2);
    }
    if (image->exchanges)
        exchange(channels, 0, 2);
}

uint32_t model_texture_swizzled(const struct model_image *image, const uint32_t channels[4], uint32_t channel)
{
    const uint32_t source = image->swizzle[channel];
    if (source >= SWIZZLE_FIRST_CHANNEL)
        return channels[source - SWIZZLE_FIRST_CHANNEL];
    return source == SWIZZLE_ZERO ? 0 : texel_is_integer(image->type->format) ? 1 : FLOAT_ONE;
}

void model_texture_depend(struct model_texture_lookup *lookup, uint32_t lane, const struct model_value *input,
                          uint32_t sources)
{
    const uint32_t undefined = input ? model_value_undefined_lanes(input, UINT32_MAX) & sources : 0;
    if (undefined) {
        lookup->undefined_lanes |= model_lane_bits[lane];
        lookup->origins[lane] = input->origins[lowest_bit(undefined)];
    }
}
