/* What the files that build a frame share. */
#ifndef RUNTIME_FRAME_FRAME_H
#define RUNTIME_FRAME_FRAME_H

#include "hal/v3d/tiles.h"
#include "runtime/graphics.h"

/* A control list, or a row of records, as it is written. The first packet that fails leaves its error, and later ones
 * do nothing, so a writer checks `failed` once, at the end. */
struct frame_list {
    enum v3d_dialect dialect;
    struct runtime_memory memory;
    uint32_t used, room;
    bool failed;
    struct error *error;
};

/* list.c */
MUST_USE bool frame_list_open(struct frame_list *list, struct runtime_pool *pool, const char *name, uint64_t room,
                              struct error *error);
void frame_list_add(struct frame_list *list, const struct v3d_packet *packet);
void frame_list_add_bytes(struct frame_list *list, const void *bytes, uint32_t count);

/* FRAME_ADD(list, V3D_PACKET_LAYERS, .count = 1) */
#define FRAME_ADD(list, ...) frame_list_add((list), &(const struct v3d_packet){ .kind = __VA_ARGS__ })

/* The address of the next packet. */
static inline uint32_t frame_list_end(const struct frame_list *list)
{
    return list->memory.address + list->used;
}

/* A frame, with how it is cut into tiles. */
struct frame_plan {
    const struct runtime_frame *frame;
    enum qpu_version version;
    struct v3d_frame_mode mode;
    struct v3d_supertiles supertiles;
    uint32_t tile_memory;
};

/* render_list.c: sets the job's `render_start` and `render_end`. */
uint64_t frame_render_list_bytes(uint32_t layers);
MUST_USE bool frame_write_render_list(struct runtime_pool *pool, const struct frame_plan *plan, struct v3d_frame *job,
                                      struct error *error);

/* draw_state.c */
MUST_USE bool frame_check_state(const struct frame_plan *plan, const struct runtime_draw_state *state,
                                struct error *error);
struct runtime_draw_uniforms frame_draw_uniforms(const struct frame_plan *plan, const struct runtime_draw *draw);
void frame_add_state(struct frame_list *list, const struct frame_plan *plan, const struct runtime_draw *draw);

/* shader_record.c */

enum {
    FRAME_RECORDS_BYTES = 1024 /* enough for those of one draw */
};

/* Loads the draw's programs and writes its records. `placements`, by stage, is zeroed or as an earlier draw of the same
 * pipeline left it. Gives the packet that names the records. */
MUST_USE bool frame_load_shaders(struct runtime_pool *pool, const struct frame_plan *plan,
                                 const struct runtime_draw *draw, struct runtime_placement placements[STAGE_COUNT],
                                 struct v3d_packet *packet, struct error *error);

#endif
