/* The TFU's job (docs/hardware/textures.md, section 11): copy an image texel by texel from one layout to another, then
 * make any mip levels below it, each from the one before. It uses no QPU, and does a row at each turn. */
#include "model/texture/tfu.h"

#include "model/core/floats.h"
#include "model/core/machine.h"
#include "model/texture/levels.h"
#include "model/texture/types.h"

enum {
    TEXELS_PER_INSTRUCTION = 4, /* toward the driver's deadline */
    FIRST_TILED_CODE = 3,       /* in a layout field of three bits */
};

struct job {
    const struct model_texture_type *type;
    struct model_level source;
    struct model_level levels[TEXTURE_MOST_LEVELS]; /* the destination, and the mip levels */
    uint32_t last_level;
    bool skips_top;
    uint32_t level, row; /* the next to do */
};

/* The fields that the two versions keep in different places. */
struct fields {
    uint32_t type, source_code, destination_code, destination_stride, mip_levels;
    bool skips_top;
    uint32_t untried_in_icfg;
};

static uint32_t bits_of(uint32_t word, uint32_t low, uint32_t width)
{
    return (word >> low) & ((1u << width) - 1);
}

static struct fields read_fields(enum qpu_version version, const uint32_t *registers)
{
    const uint32_t icfg = registers[TFU_ICFG], ioa = registers[TFU_IOA], ioc = registers[TFU_IOC];
    if (version == QPU_V71) /* Mesa sets bit 26 by mistake, and it means nothing to a tiled source */
        return (struct fields){ .type = bits_of(icfg, 16, 7),
                                .source_code = bits_of(icfg, 23, 3),
                                .destination_code = bits_of(ioc, 12, 3),
                                .destination_stride = ioc >> 16,
                                .mip_levels = bits_of(ioc, 4, 4),
                                .skips_top = ioc & 1,
                                .untried_in_icfg = icfg & 0xf800fffe };
    const uint32_t source = bits_of(icfg, 18, 4);
    return (struct fields){ .type = bits_of(icfg, 9, 7),
                            .source_code = source >= 8 + FIRST_TILED_CODE ? source - 8 : source != 0,
                            .destination_code = bits_of(ioa, 3, 3),
                            .destination_stride = bits_of(icfg, 22, 4), /* only the padding */
                            .mip_levels = bits_of(icfg, 5, 4),
                            .skips_top = ioa & 1,
                            .untried_in_icfg = icfg & 0xfc03001e };
}

/* `stride` is in texels for a raster, and in rows of blocks for UIF. */
static bool describe_side(struct model_run *run, const char *side, uint32_t code, uint32_t stride,
                          struct model_level *level)
{
    struct model_tiling *tiling = &level->tiling;
    if (code != 0 && code < FIRST_TILED_CODE)
        return model_object(run->model, RULE_FIRM, "TFU: the %s has a layout that the model does not know", side);
    tiling->format = code ? V3D_MEMORY_LINEAR_TILE + code - FIRST_TILED_CODE : V3D_MEMORY_RASTER;
    tiling->stride = code ? stride : stride * tiling->texel_bytes;

    const uint32_t width = level->size[0], height = level->size[1], bytes = tiling->texel_bytes;
    const uint32_t across = 1u << utile_width_shift(bytes), down = 1u << utile_height_shift(bytes);
    const bool fits[V3D_MEMORY_FORMATS] = {
        [V3D_MEMORY_RASTER] = stride >= width || height == 1,
        [V3D_MEMORY_LINEAR_TILE] = width <= across || height <= down,
        [V3D_MEMORY_UB_LINEAR_1] = width <= 2 * across,
        [V3D_MEMORY_UB_LINEAR_2] = width <= 4 * across,
        [V3D_MEMORY_UIF] = stride >= model_uif_rows(height, bytes),
        [V3D_MEMORY_UIF_XOR] = stride >= model_uif_rows(height, bytes),
    };
    if (!fits[tiling->format])
        return model_object(run->model, RULE_FIRM,
                            "TFU: %u x %u texels of %u bytes do not fit the %s's layout %u with the stride %u", width,
                            height, bytes, side, code, stride);
    const uint32_t alignment = tiling->format >= V3D_MEMORY_UB_LINEAR_1 ? 256 : code ? 64 : bytes;
    return level->address % alignment == 0 ||
           model_object(run->model, RULE_FIRM, "TFU: the %s at 0x%x is not aligned to %u bytes", side, level->address,
                        alignment);
}

static bool read_job(struct model_run *run, struct job *job)
{
    struct model *model = run->model;
    const uint32_t *registers = model->gpu.tfu.registers;
    const struct fields fields = read_fields(run->version, registers);
    *job = (struct job){ .type = &model_texture_types[fields.type],
                         .last_level = fields.mip_levels,
                         .skips_top = fields.skips_top,
                         .level = fields.skips_top };
    if (job->type->coding == CODING_NONE || job->type->coding == CODING_NOT_MODELLED)
        return model_object(model, RULE_FIRM, "TFU: the model does not know the type %u", fields.type);
    if (fields.untried_in_icfg &&
        !model_object(model, RULE_OPEN, "TFU: ICFG has the untried bit %u", lowest_bit(fields.untried_in_icfg)))
        return false;
    if (job->last_level && (job->type->coding != CODING_PLAIN || fields.type > 19))
        return model_object(model, RULE_FIRM, "TFU: mip levels cannot be made of the type %u", fields.type);

    const struct model_chain chain = { .address = registers[TFU_IOA] & ~63u,
                                       .size = { bits_of(registers[TFU_IOS], 0, 14),
                                                 bits_of(registers[TFU_IOS], 16, 14), 1 },
                                       .bytes = model_type_bytes(job->type) };
    if (chain.size[0] == 0 || chain.size[1] == 0)
        return model_object(model, RULE_FIRM, "TFU: the image has %u x %u texels", chain.size[0], chain.size[1]);
    if (fields.destination_code == 0 && run->version == QPU_V42)
        return model_object(model, RULE_FIRM, "TFU: the destination is a raster, which V3D 4.2 cannot write");
    model_chain_lay_out(&chain, job->last_level, job->levels);
    job->source = job->levels[0];
    job->source.address = registers[TFU_IIA];
    const uint32_t unstated_rows = run->version == QPU_V42 ? model_uif_rows(chain.size[1], chain.bytes) : 0;
    return describe_side(run, "source", fields.source_code, registers[TFU_IIS], &job->source) &&
           (job->skips_top || describe_side(run, "destination", fields.destination_code,
                                            unstated_rows + fields.destination_stride, &job->levels[0]));
}

static uint32_t address_of(const struct model_level *level, uint32_t x, uint32_t y)
{
    return level->address + tiling_offset(&level->tiling, x, y);
}

static void start(struct model_run *run)
{
    struct job *job = run->job = ARENA_NEW(run->arena, struct job);
    if (!read_job(run, job))
        return;
    const struct model_level *source = &job->source;
    const uint32_t end = address_of(source, source->size[0] - 1, source->size[1] - 1) + source->tiling.texel_bytes;
    model_memory_is_mapped(run, NULL, end + TFU_READ_AHEAD_BYTES - 1, "the TFU, which reads ahead of its source,");
    run->model->counts.guesses += job->last_level > 0;
}

/* NULL after an objection. */
static uint8_t *find_texel(struct model_run *run, const struct model_level *level, uint32_t x, uint32_t y, bool writes)
{
    const uint32_t address = address_of(level, x, y), bytes = level->tiling.texel_bytes,
                   offset = address % V3D_PAGE_BYTES;
    struct model_page *page =
        model_memory_page(run, NULL, address, writes ? "the TFU's destination" : "the TFU's source");
    if (!page || (writes && !model_memory_may_store(run, NULL, page, address, bytes)))
        return NULL;
    if (offset + bytes > page->limit) {
        model_object(run->model, RULE_FIRM, "TFU: texel (%u, %u) of the source lies at byte %u of %s, which has %u", x,
                     y, address - page->region->address, page->region->name, page->region->bytes);
        return NULL;
    }
    return page->bytes + offset;
}

/* The filter is a guess: the mean of 2 x 2 texels, with the last row or column twice where a side has only one. */
static bool shrink(struct model_run *run, const struct job *job, uint32_t x, uint8_t *texel)
{
    const struct model_level *larger = job->level == 1 ? &job->source : &job->levels[job->level - 1];
    float sums[4] = { 0 };
    uint32_t channels[4];
    for (uint32_t corner = 0; corner < 4; corner++) {
        const uint8_t *bytes = find_texel(run, larger, min_u32(2 * x + corner % 2, larger->size[0] - 1),
                                          min_u32(2 * job->row + corner / 2, larger->size[1] - 1), false);
        if (!bytes)
            return false;
        model_texel_unpack(job->type->format, bytes, channels);
        for (uint32_t i = 0; i < 4; i++)
            sums[i] += bits_to_float(channels[i]) / 4;
    }
    for (uint32_t i = 0; i < 4; i++)
        channels[i] = float_result(sums[i]);
    model_texel_pack(job->type->format, channels, texel);
    return true;
}

static bool feed(struct model_run *run, uint64_t now)
{
    (void)now;
    struct job *job = run->job;
    if (job->level > job->last_level)
        return false;
    const struct model_level *level = &job->levels[job->level];
    const uint32_t bytes = level->tiling.texel_bytes, width = level->size[0];
    for (uint32_t x = 0; x < width; x++) {
        uint8_t shrunk[TEXEL_MOST_BYTES];
        const uint8_t *from = job->level == 0               ? find_texel(run, &job->source, x, job->row, false)
                              : shrink(run, job, x, shrunk) ? shrunk
                                                            : NULL;
        uint8_t *to = from ? find_texel(run, level, x, job->row, true) : NULL;
        if (!to)
            return false;
        if (run->model->config.defect != MODEL_STORES_LOST)
            memmove(to, from, bytes);
    }
    run->memory.bytes_read += (uint64_t)width * bytes * (job->level ? 4 : 1);
    run->memory.bytes_written += (uint64_t)width * bytes;
    model_run_spend(run, divide_up(width, TEXELS_PER_INSTRUCTION), 0);
    if (++job->row == level->size[1]) {
        job->row = 0;
        job->level++;
    }
    return true;
}

static void finish(struct model_run *run)
{
    struct model_gpu *gpu = &run->model->gpu;
    gpu->tfu.busy = false;
    gpu->tfu.completed++;
    gpu->fresh = 0; /* the caches know nothing of what it wrote */
    if (gpu->tfu.registers[TFU_ICFG] & TFU_ICFG_INTERRUPT)
        gpu->interrupts[GPU_HUB] |= HUB_INT_TFU_DONE;
}

const struct model_launcher model_tfu_launcher = { .name = "tfu", .start = start, .feed = feed, .finish = finish };
