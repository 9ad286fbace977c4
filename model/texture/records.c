/* The texture record and the sampler record (docs/hardware/textures.md, sections 5 and 6). */
#include "base/bitset.h"
#include "model/texture/lookup.h"

enum {
    RECORD_WORDS = 6,
    SAMPLER_WORDS_BEFORE_BORDER = 2,
    HANGING_LEVELS = 15,
    CUSTOM_BORDER = 7,
};

struct record {
    uint32_t address;
    uint32_t words[RECORD_WORDS + 1];
};

static uint32_t field(const struct record *record, uint32_t low, uint32_t width)
{
    const uint64_t pair = (uint64_t)record->words[low / 32 + 1] << 32 | record->words[low / 32];
    return (uint32_t)(pair >> low % 32) & (UINT32_MAX >> (32 - width));
}

static bool read_words(const struct model_texture_lookup *lookup, const char *name, struct record *record,
                       uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t address = record->address + 4 * i, offset = address % V3D_PAGE_BYTES;
        const struct model_page *page = model_memory_page(lookup->run, lookup->thread, address, name);
        if (!page)
            return false;
        if (offset + 4 > page->limit)
            return TEXTURE_OBJECT(lookup, RULE_FIRM, "%s at 0x%x runs past the end of %s", name, record->address,
                                  page->region->name);
        if (bitset_has(page->stored, offset / 4) &&
            !TEXTURE_OBJECT(lookup, RULE_OPEN, "%s at 0x%x was stored by this job, with no invalidate since", name,
                            record->address))
            return false;
        memcpy(&record->words[i], page->bytes + offset, sizeof *record->words);
    }
    return true;
}

static bool refuse_image(const struct model_texture_lookup *lookup, enum model_certainty certainty, const char *what,
                         uint32_t number)
{
    return TEXTURE_OBJECT(lookup, certainty, "the texture record at 0x%x has %s %u", lookup->config.texture_record,
                          what, number);
}

static bool read_type(struct model_texture_lookup *lookup, const struct record *record)
{
    struct model_image *image = &lookup->image;
    const bool is_42 = lookup->run->version == QPU_V42;
    image->type_number = field(record, 100, 7);
    image->type = &model_texture_types[image->type_number];
    image->srgb = is_42 ? field(record, 3, 1) : field(record, 2, 3) == 1;
    image->reverses_border = is_42 && field(record, 5, 1);
    image->reverses = !is_42 && field(record, 5, 1);
    image->exchanges = !is_42 && field(record, 32, 1);
    if (image->type->coding == CODING_NONE)
        return refuse_image(lookup, RULE_FIRM, "the undefined type", image->type_number);
    if (image->type->coding == CODING_NOT_MODELLED)
        return refuse_image(lookup, RULE_FIRM, "a type that the model cannot decode:", image->type_number);
    const struct model_texel_format format = image->type->format;
    if (image->srgb && (format.kind != TEXEL_UNORM || format.shape > TEXEL_8_8_8_8))
        return refuse_image(lookup, RULE_FIRM, "sRGB with the type", image->type_number);
    for (uint32_t i = 0; i < 4; i++) {
        image->swizzle[i] = (uint8_t)field(record, 108 + 3 * i, 3);
        if (image->swizzle[i] >= SWIZZLE_COUNT)
            return refuse_image(lookup, RULE_FIRM, "the undefined swizzle", image->swizzle[i]);
    }
    const uint32_t untried = record->words[0] & (is_42 ? 0x17 : 0x1b);
    if (untried || field(record, 135, 1))
        return refuse_image(lookup, RULE_OPEN, "the untried bit", untried ? lowest_bit(untried) : 135);
    return true;
}

static bool read_size(struct model_texture_lookup *lookup, const struct record *record, struct model_chain *chain)
{
    const uint32_t width = field(record, 58, 14), height = field(record, 72, 14), depth = field(record, 86, 14);
    chain->is_1d = lookup->dimensions == 1;
    chain->size[0] = chain->is_1d ? width | height << 14 : width;
    chain->size[1] = chain->is_1d ? 1 : height;
    chain->size[2] = lookup->dimensions == 3 ? depth : 1;
    lookup->image.layers = lookup->dimensions == 3 ? 1 : depth;
    if (chain->size[0] == 0 || chain->size[1] == 0 || depth == 0)
        return refuse_image(lookup, RULE_FIRM, depth ? "a width or height of" : "a depth of", 0);
    if (chain->is_1d && height && !lookup->is_direct)
        return refuse_image(lookup, RULE_FIRM, "no tmut to go with its height of", height);
    if (lookup->is_cube && width != height)
        return refuse_image(lookup, RULE_FIRM, "faces that are not square, with a height of", height);
    return true;
}

static bool read_levels(struct model_texture_lookup *lookup, const struct record *record)
{
    struct model_image *image = &lookup->image;
    const bool extended = field(record, 107, 1);
    struct model_chain chain = { .address = record->words[0] & ~63u,
                                 .bytes = model_type_bytes(image->type),
                                 .block_size = { image->type->block_size[0], image->type->block_size[1] },
                                 .top_is_uif = extended && field(record, 134, 1),
                                 .top_has_xor = field(record, 132, 1),
                                 .top_padding = field(record, 128, 4) };
    image->layer_stride = 64 * (lookup->run->version == QPU_V42 ? field(record, 32, 26) : field(record, 33, 24));
    image->last_level = field(record, 120, 4);
    image->base_level = field(record, 124, 4);
    if (!read_size(lookup, record, &chain))
        return false;
    if (image->base_level > image->last_level)
        return refuse_image(lookup, RULE_FIRM, "a base level above its last level,", image->last_level);
    if (image->last_level + 1 >= HANGING_LEVELS &&
        !refuse_image(lookup, RULE_OPEN, "so many levels that the GPU may hang:", image->last_level + 1))
        return false;
    if (chain.is_1d && chain.top_is_uif)
        return refuse_image(lookup, RULE_FIRM, "a tiled level 0, but no tmut was written; its type is",
                            image->type_number);
    model_chain_lay_out(&chain, image->last_level, image->levels);

    const enum v3d_memory_format top = image->levels[0].tiling.format;
    if (top >= V3D_MEMORY_UB_LINEAR_1 && chain.address % 256 != 0)
        return refuse_image(lookup, RULE_FIRM, "a level 0 of blocks that misses a multiple of 256 bytes by",
                            chain.address % 256);
    return top < V3D_MEMORY_UIF || chain.top_is_uif ||
           refuse_image(lookup, RULE_OPEN, "a UIF level 0 of unstated padding: it lacks the bit", extended ? 134 : 107);
}

bool model_texture_read_image(struct model_texture_lookup *lookup)
{
    struct record record = { .address = lookup->config.texture_record };
    return read_words(lookup, "a texture record", &record, RECORD_WORDS) && read_type(lookup, &record) &&
           read_levels(lookup, &record);
}

static uint32_t decode_border(enum model_border_code code, uint32_t word)
{
    switch (code) {
    case BORDER_HALF:
        return model_half_widen(word & 0xffff);
    case BORDER_UNORM_16:
        return float_to_bits((float)(word & 0xffff) / 65535);
    case BORDER_SNORM_15:
        return float_to_bits((float)(int32_t)word / 16383);
    case BORDER_SNORM_16:
        return float_to_bits((float)(int32_t)word / 32767);
    default:
        return word;
    }
}

static bool read_border(struct model_texture_lookup *lookup, struct record *record)
{
    const struct model_image *image = &lookup->image;
    uint32_t *border = lookup->sampler.border;
    const uint32_t choice = field(record, 58, 3), one = texel_is_integer(image->type->format) ? 1 : FLOAT_ONE;
    if (choice <= 2) { /* 0000, 0001 or 1111 */
        for (uint32_t i = 0; i < 4; i++)
            border[i] = choice == 2 || (choice == 1 && i == (image->reverses_border ? 0 : 3)) ? one : 0;
        return true;
    }
    if (choice != CUSTOM_BORDER)
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "the sampler record at 0x%x has the undefined border colour %u",
                              record->address, choice);
    if (record->address % 32 != 0 &&
        !TEXTURE_OBJECT(lookup, RULE_OPEN, "the sampler record at 0x%x has a border colour and is not aligned to 32",
                        record->address))
        return false;
    if (!read_words(lookup, "a sampler record", record, RECORD_WORDS))
        return false;
    const enum model_border_code on_42 = image->srgb ? BORDER_HALF : image->type->border;
    for (uint32_t i = 0; i < 4; i++)
        border[i] = decode_border(lookup->run->version == QPU_V42 ? on_42 : BORDER_WORD,
                                  record->words[SAMPLER_WORDS_BEFORE_BORDER + i]);
    return true;
}

bool model_texture_read_sampler(struct model_texture_lookup *lookup)
{
    struct record record = { .address = lookup->config.sampler_record };
    if (record.address == 0)
        return TEXTURE_OBJECT(lookup, RULE_FIRM, "a lookup samples, and its second config word names no sampler");
    if (!read_words(lookup, "a sampler record", &record, SAMPLER_WORDS_BEFORE_BORDER))
        return false;
    struct model_sampler *sampler = &lookup->sampler;
    *sampler = (struct model_sampler){ .magnifies_linearly = !field(&record, 0, 1),
                                       .minifies_linearly = !field(&record, 1, 1),
                                       .blends_levels = !field(&record, 2, 1),
                                       .anisotropic = field(&record, 3, 1),
                                       .comparison = field(&record, 4, 3),
                                       .keeps_srgb = field(&record, 7, 1),
                                       .least_lod = (int32_t)field(&record, 8, 12),
                                       .greatest_lod = (int32_t)field(&record, 20, 12),
                                       .bias = (int32_t)(field(&record, 32, 16) ^ 0x8000) - 0x8000 };
    for (uint32_t axis = 0; axis < 3; axis++) {
        sampler->wraps[axis] = (uint8_t)field(&record, 48 + 3 * axis, 3);
        if (sampler->wraps[axis] >= WRAP_COUNT)
            return TEXTURE_OBJECT(lookup, RULE_FIRM, "the sampler record at 0x%x has the undefined wrap mode %u",
                                  record.address, sampler->wraps[axis]);
    }
    if (field(&record, 57, 1) &&
        !TEXTURE_OBJECT(lookup, RULE_OPEN, "the sampler record at 0x%x has the untried bit 57", record.address))
        return false;
    return read_border(lookup, &record);
}
