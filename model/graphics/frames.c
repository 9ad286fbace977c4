#include "model/graphics/frames.h"

enum {
    MOST_WAITING_FRAMES = 4,
    DEFAULT_PRIMITIVE_BYTES = 8,
    STATE_CHANGE_BYTES = 24,
    NOISE_WORDS = 16,
};

static uint32_t tile_count(const struct model_frame *frame)
{
    return frame->size.tiles_across * frame->size.tiles_down * frame->layers;
}

/* Forgets the frames that can no longer be wanted: a render job of theirs would then find none. */
static void make_room(struct model *model, uint32_t address, uint32_t bytes)
{
    uint32_t kept = 0;
    for (struct model_frame **link = &model->frames; *link;) {
        struct model_frame *frame = *link;
        const bool overlaps = frame->address - address < bytes || address - frame->address < frame->bytes;
        if (frame->is_binned && !frame->is_rendered && !overlaps && ++kept < MOST_WAITING_FRAMES) {
            link = &frame->next;
        } else {
            *link = frame->next;
            arena_destroy(frame->arena);
        }
    }
}

void model_frames_forget(struct model *model)
{
    make_room(model, 0, UINT32_MAX);
}

/* `bytes` is a multiple of the first blocks' least size. */
static bool write_noise(struct model_run *run, const struct model_frame *frame, uint32_t address, uint32_t bytes,
                        const char *use)
{
    uint32_t noise[NOISE_WORDS];
    for (uint32_t i = 0; i < NOISE_WORDS; i++)
        noise[i] = frame->noise;
    model_spend_steps(run, bytes / (uint32_t)sizeof noise);
    for (uint32_t done = 0; done < bytes; done += sizeof noise)
        if (!model_write_bytes(run, address + done, noise, sizeof noise, use))
            return false;
    return true;
}

static bool check_memory(const struct model_list *list, const struct model_frame *frame)
{
    const struct model_list_registers *registers = &list->run->model->gpu.lists;
    const uint64_t first_blocks = (uint64_t)tile_count(frame) * frame->first_block_bytes;
    const uint64_t needed =
        ((first_blocks + V3D_LIST_CHUNK_BYTES - 1) / V3D_LIST_CHUNK_BYTES + V3D_UNASKED_CHUNKS) * V3D_LIST_CHUNK_BYTES;
    if (!(registers->tile_state & CT0QTS_ENABLE))
        return model_list_object(list, RULE_FIRM, "CT0QTS does not enable the tile state");
    if ((frame->address | (registers->tile_state & ~CT0QTS_ENABLE)) % V3D_PAGE_BYTES != 0)
        return model_list_object(list, RULE_FIRM, "the tile allocation memory or the tile state starts inside a page");
    if (needed > frame->bytes || (uint64_t)tile_count(frame) * V3D_TILE_STATE_BYTES > UINT32_MAX)
        return model_list_object(list, RULE_FIRM,
                                 "%u tiles need %llu bytes of tile allocation memory, and CT0QMS is %u",
                                 tile_count(frame), (unsigned long long)needed, frame->bytes);
    return write_noise(list->run, frame, frame->address, (uint32_t)first_blocks, "the tile allocation memory") &&
           write_noise(list->run, frame, registers->tile_state & ~CT0QTS_ENABLE,
                       tile_count(frame) * V3D_TILE_STATE_BYTES, "the tile state");
}

struct model_frame *model_frame_begin(const struct model_list *list, uint32_t layers)
{
    struct model *model = list->run->model;
    struct model_list_registers *registers = &model->gpu.lists;
    const struct v3d_frame_mode *mode = &list->packet.mode;
    make_room(model, registers->tile_memory, registers->tile_memory_bytes);
    struct arena *arena = arena_child(model->arena);
    struct model_frame *frame = ARENA_NEW(arena, struct model_frame);
    *frame = (struct model_frame){ .arena = arena,
                                   .next = model->frames,
                                   .layers = layers,
                                   .first_block_bytes = (uint32_t)V3D_FIRST_BLOCK_BYTES << mode->first_block_code,
                                   .block_bytes = (uint32_t)V3D_FIRST_BLOCK_BYTES << mode->block_code,
                                   .multisample = mode->multisample,
                                   .address = registers->tile_memory,
                                   .bytes = registers->tile_memory_bytes,
                                   .noise = GRAPHICS_JUNK * (2 * model->frames_begun++ + 1) };
    model->frames = frame;
    if (mode->first_block_code > 2 || mode->block_code > 2) {
        model_list_object(list, RULE_FIRM, "no block of a tile list has the size code 3");
        return NULL;
    }
    if (!model_frame_size_read(list, &frame->size) || !check_memory(list, frame))
        return NULL;
    const uint32_t used = round_up(tile_count(frame) * frame->first_block_bytes, V3D_LIST_CHUNK_BYTES);
    registers->pool = frame->address + used;
    registers->pool_bytes = frame->bytes - used;
    frame->lists = ARENA_ARRAY(arena, struct model_tile_list, tile_count(frame));
    return frame;
}

void model_frame_add(struct model_run *run, struct model_frame *frame, uint32_t tile,
                     const struct model_binned *primitive)
{
    struct model_tile_list *list = &frame->lists[tile];
    const uint32_t count = list->primitives.count, setting = run->model->config.list_bytes_per_primitive;
    uint32_t bytes = setting ? setting : DEFAULT_PRIMITIVE_BYTES;
    if (count == 0)
        list->bytes_left = frame->first_block_bytes;
    if (count == 0 || list->primitives.items[count - 1]->draw != primitive->draw)
        bytes += STATE_CHANGE_BYTES;
    if (bytes > list->bytes_left) {
        const uint32_t more = round_up(bytes - list->bytes_left, frame->block_bytes);
        list->bytes_left += more;
        frame->bytes_owed += more;
    }
    list->bytes_left -= bytes;
    run->memory.bytes_written += bytes;
    LIST_PUSH(frame->arena, &list->primitives, primitive);
}

/* A chunk's first word. An overflow pool is the driver's own, and so has no region. */
static uint8_t *chunk_at(struct model_run *run, const struct model_frame *frame, uint32_t address)
{
    if (address - frame->address >= frame->bytes)
        return model_memory_undescribed_page(run, address, "an overflow pool");
    struct model_page *page = model_memory_page(run, NULL, address, "the tile allocation memory");
    return page && model_memory_may_store(run, NULL, page, address, V3D_LIST_CHUNK_BYTES) ? page->bytes : NULL;
}

/* Moves on to the overflow pool, or asks for one. */
static bool change_pool(struct model_run *run, struct model_frame *frame)
{
    struct model_gpu *gpu = &run->model->gpu;
    struct model_list_registers *registers = &gpu->lists;
    if (registers->overflow_bytes < V3D_LIST_CHUNK_BYTES) {
        gpu->interrupts[GPU_CORE] |= frame->has_asked ? 0 : CORE_INT_OUT_OF_MEMORY;
        frame->has_asked = true;
        return false;
    }
    if (registers->overflow % V3D_PAGE_BYTES != 0)
        return model_object(run->model, RULE_FIRM, "bin job: the overflow pool at 0x%x starts inside a page",
                            registers->overflow);
    registers->pool = registers->overflow;
    registers->pool_bytes = registers->overflow_bytes;
    registers->overflow_bytes = 0;
    frame->has_asked = false;
    return true;
}

bool model_frame_take_memory(struct model_run *run, struct model_frame *frame)
{
    struct model_list_registers *registers = &run->model->gpu.lists;
    while (frame->bytes_owed > frame->chunk_bytes_left) {
        if (registers->pool_bytes < V3D_LIST_CHUNK_BYTES && !change_pool(run, frame))
            return false;
        uint8_t *chunk = chunk_at(run, frame, registers->pool);
        if (!chunk)
            return false;
        for (uint32_t offset = 0; offset < V3D_LIST_CHUNK_BYTES; offset += sizeof frame->noise)
            memcpy(chunk + offset, &frame->noise, sizeof frame->noise);
        LIST_PUSH(frame->arena, &frame->chunks, registers->pool);
        registers->pool += V3D_LIST_CHUNK_BYTES;
        registers->pool_bytes -= V3D_LIST_CHUNK_BYTES;
        frame->chunk_bytes_left += V3D_LIST_CHUNK_BYTES;
    }
    frame->chunk_bytes_left -= frame->bytes_owed;
    frame->bytes_owed = 0;
    return true;
}

static bool check_noise(const struct model_list *list, const struct model_frame *frame, const void *bytes,
                        uint32_t address)
{
    return memcmp(bytes, &frame->noise, sizeof frame->noise) == 0 ||
           list->run->model->config.defect == MODEL_STORES_LOST ||
           model_list_object(list, RULE_FIRM, "the tile lists at 0x%x have been overwritten since the bin job",
                             address);
}

struct model_frame *model_frame_find(const struct model_list *list, uint32_t address)
{
    struct model_frame *frame = list->run->model->frames;
    while (frame && !(frame->is_binned && address - frame->address < tile_count(frame) * frame->first_block_bytes))
        frame = frame->next;
    if (!frame) {
        model_list_object(list, RULE_FIRM, "no bin job has left tile lists at 0x%x", address);
        return NULL;
    }
    for (uint32_t i = 0; i < frame->chunks.count; i++) {
        const uint8_t *chunk = chunk_at(list->run, frame, frame->chunks.items[i]);
        if (!chunk || !check_noise(list, frame, chunk, frame->chunks.items[i]))
            return NULL;
    }
    frame->is_rendered = true;
    return frame;
}

const struct model_tile_list *model_frame_list(const struct model_list *list, const struct model_frame *frame,
                                               uint32_t address)
{
    const uint32_t offset = address - frame->address, tile = offset / frame->first_block_bytes;
    uint32_t word;
    if (tile >= tile_count(frame) || offset % frame->first_block_bytes != 0) {
        model_list_object(list, RULE_FIRM, "no tile's list starts at 0x%x", address);
        return NULL;
    }
    const bool intact = model_read_bytes(list->run, address, &word, sizeof word, "a tile list") &&
                        check_noise(list, frame, &word, address);
    return intact ? &frame->lists[tile] : NULL;
}
