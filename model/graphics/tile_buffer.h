/* The tile buffer: one tile's colours, depth and stencil (docs/hardware/control-lists.md, sections 5 to 7 and 9). */
#ifndef MODEL_GRAPHICS_TILE_BUFFER_H
#define MODEL_GRAPHICS_TILE_BUFFER_H

#include "model/graphics/draw.h"
#include "model/memory/texels.h"

struct model_target {
    bool exists;
    enum v3d_internal_type type;
    enum v3d_bpp bpp;
    enum v3d_clamp clamp;
    struct model_texel_format format; /* of a sample, as the tile buffer holds it */
    uint32_t sample_bytes;
    uint32_t clear[4];
    uint32_t base, stride; /* 7.1 */
};

/* Samples lie row by row, those of a pixel together. */
struct model_tile_contents {
    uint8_t *colours[V3D_MOST_TARGETS];
    uint32_t *depths; /* f32, or an integer of the depth type's width */
    uint8_t *stencils;
};

struct model_tile_buffer {
    struct v3d_frame_mode mode;
    struct model_frame_size size;
    uint32_t samples; /* of a pixel */
    struct model_target targets[V3D_MOST_TARGETS];
    float clear_depth;
    uint8_t clear_stencil;

    struct model_tile_contents contents, other_contents; /* the second is for double-buffering */
    uint32_t left, top;                                  /* the present tile's first pixel */
    bool cleared;                                        /* depth and stencil have been, since the last End of Loads */
    uint32_t loaded;                                     /* in the present tile: enum model_aspect */
};

enum model_aspect {
    ASPECT_DEPTH = 1 << 0,
    ASPECT_STENCIL = 1 << 1,
    BOTH_ASPECTS = ASPECT_DEPTH | ASPECT_STENCIL,
};

/* The place of a pixel's first sample. The pixel lies in the present tile. */
static inline uint32_t model_tile_sample(const struct model_tile_buffer *tile, uint32_t x, uint32_t y)
{
    return ((y - tile->top) * tile->size.tile_width + x - tile->left) * tile->samples;
}

/* tile_mode.c: takes the list's latest packet, one of those that set the mode. The last of them, ZS Clear Values,
 * makes the buffer. False after an objection. */
bool model_tile_set_mode(struct model_tile_buffer *tile, const struct model_list *list);

/* tile_buffer.c */
void model_tile_allocate(struct model_tile_buffer *tile, struct arena *arena);
void model_tile_begin(struct model_run *run, struct model_tile_buffer *tile, uint32_t column, uint32_t row);
void model_tile_end_loads(struct model_run *run, struct model_tile_buffer *tile);
void model_tile_end(struct model_tile_buffer *tile);
void model_tile_clear_target(struct model_run *run, struct model_tile_buffer *tile, uint32_t target);
void model_tile_clear_depth_and_stencil(struct model_run *run, struct model_tile_buffer *tile);

/* A depth value, clamped to [0, 1], as the buffer holds it. Values so held compare as unsigned integers. */
uint32_t model_tile_depth_code(const struct model_tile_buffer *tile, float depth);

/* tile_transfers.c: does the load or store that is the list's latest packet. */
void model_tile_transfer(struct model_tile_buffer *tile, const struct model_list *list);

/* depth_stencil.c: runs the tests on one sample, updates its depth and stencil, and returns whether it passed. */
bool model_tile_test(struct model_tile_buffer *tile, const struct model_draw *draw, uint32_t sample, float depth,
                     bool is_reverse);

/* blend.c: clamps, blends and masks a shader's colour into one sample. Channels are as in texels.h. */
void model_tile_write_colour(struct model_tile_buffer *tile, const struct model_draw *draw, uint32_t target,
                             uint32_t sample, const uint32_t colour[4]);

static inline bool model_target_takes_halves(const struct model_target *target)
{
    return target->type == V3D_INTERNAL_8 || target->type == V3D_INTERNAL_16F;
}

#endif
