/* Batches of fragments, from the rasteriser to the tile buffer (docs/hardware/shader-stages.md, sections 6 to 8).
 *
 * A batch is up to four quads of 2 x 2 pixels, which may come from different primitives of a draw. Batches run side by
 * side. The scoreboard holds each at its locking switch until the earlier ones on its pixels have ended. */
#ifndef MODEL_GRAPHICS_FRAGMENTS_H
#define MODEL_GRAPHICS_FRAGMENTS_H

#include "model/graphics/group.h"
#include "model/graphics/tile_buffer.h"

enum {
    BATCH_QUADS = 4,
    QUAD_LANES = 4,
    MOST_ACCESS_WORDS = 4 * V3D_SAMPLES,
};

/* Where in a pixel a varying is evaluated. */
enum model_site {
    SITE_CENTRE, /* or the sample, with sample-rate shading */
    SITE_CENTROID,
    SITES
};

/* In eighths of a pixel. */
extern const uint8_t model_sample_positions[V3D_SAMPLES][2];

struct model_quad {
    uint32_t x, y;
    uint32_t sample; /* with sample-rate shading; else 0 */
    bool is_reverse;
    uint32_t primitive_id;
    const uint32_t *varyings[3], *provoking; /* of the primitive's vertices */
    float w[3];
};

/* A run of words to or from the tile buffer, for one target or for depth. */
struct model_tile_access {
    uint32_t form; /* its config byte */
    bool writes;
    uint32_t count, done;
    uint32_t words[MOST_ACCESS_WORDS][QPU_LANES];
};

struct model_fragment_batch {
    struct model_fragments *fragments;

    /* From the rasteriser. A varying's V is the sum, over the vertices, of weight times difference from the first. */
    uint32_t quad_count;
    struct model_quad quads[BATCH_QUADS];
    uint8_t masks[QPU_LANES]; /* msf */
    float weights[SITES][3][QPU_LANES];
    float depth[QPU_LANES], sample_depths[QPU_LANES][V3D_SAMPLES];
    float implicit[2][QPU_LANES];

    /* What its thread has done. */
    struct model_fragment_progress {
        uint64_t waits_for; /* a bit for each thread that must end before it takes the lock */
        bool has_lock, has_written_depth;
        uint32_t varyings_read, constants_written;
        uint32_t config, targets_written;
    } progress;
    uint32_t constants[2][BATCH_QUADS]; /* each C on its way, by the parity of its varying */
    struct model_tile_access access;
};

/* The fragments of one draw in one tile. */
struct model_fragments {
    struct model_run *run;
    struct model_tile_buffer *tile;
    const struct model_draw *draw;
    const struct model_shaders *shaders;
    bool by_sample;    /* sample-rate shading */
    bool has_centroid; /* if not, SITE_CENTROID is not written */
    uint32_t samples_passed;

    struct model_program *program;
    struct model_fragment_batch *filling;
    struct model_fragment_batch *running[GRAPHICS_MOST_THREADS]; /* by thread; kept for reuse */

    /* By quad of the tile, and sample: 1 + the thread that shades it last, while that runs. */
    uint8_t *scoreboard;
};

/* fragments.c */
void model_fragments_create(struct model_fragments *fragments, struct model_run *run, struct model_tile_buffer *tile);

/* Checks the draw against the frame. No thread may be running. False after an objection. */
bool model_fragments_open(struct model_fragments *fragments, const struct model_draw *draw,
                          const struct model_shaders *shaders);

/* Makes `filling` fit to take this quad, by starting it if need be. False if that must wait for a free thread. */
bool model_fragments_make_room(struct model_fragments *fragments, const struct model_quad *quad, uint64_t now);

/* Starts `filling`, unless it is empty. False if that must wait. */
bool model_fragments_flush(struct model_fragments *fragments, uint64_t now);

/* Once all threads have ended: adds to the occlusion counter. */
void model_fragments_close(struct model_fragments *fragments);

/* Runs the depth and stencil tests on the samples of `mask`, and gives those that pass. */
uint32_t model_fragments_test(struct model_fragments *fragments, uint32_t x, uint32_t y, uint32_t mask,
                              const float depths[V3D_SAMPLES], bool is_reverse);

void model_fragment_thread_switched(struct model_run *run, struct model_thread *thread);
void model_fragment_thread_ended(struct model_run *run, struct model_thread *thread);

/* fragment_stage.c: objects to a thread that ends with work left undone. */
void model_fragment_check_end(struct model_run *run, const struct model_thread *thread);

/* tile_access.c: the shader's writes to tlb and tlbu, and its ldtlb and ldtlbu. */
void model_tile_access_write(struct model_run *run, struct model_thread *thread, bool takes_config,
                             const struct model_value *value);
void model_tile_access_read(struct model_run *run, struct model_thread *thread, bool takes_config,
                            struct model_value *result);

static inline uint32_t model_batch_x(const struct model_fragment_batch *batch, uint32_t lane)
{
    return batch->quads[lane / QUAD_LANES].x + lane % 2;
}

static inline uint32_t model_batch_y(const struct model_fragment_batch *batch, uint32_t lane)
{
    return batch->quads[lane / QUAD_LANES].y + lane / 2 % 2;
}

/* Makes the lanes of the quads that the batch lacks undefined. */
static inline void model_batch_end_value(const struct model_fragment_batch *batch, struct model_value *value)
{
    value->state = VALUE_DEFINED;
    if (batch->quad_count < BATCH_QUADS)
        model_value_spoil(value, (ALL_LANES << QUAD_LANES * batch->quad_count) & ALL_LANES, UINT32_MAX,
                          origin_of(CAUSE_PADDING, 0, 0));
}

/* The lanes that have a sample. */
static inline uint32_t model_batch_live(const struct model_fragment_batch *batch)
{
    uint32_t live = 0;
    EACH_LANE(lane)
        live |= batch->masks[lane] ? 1u << lane : 0;
    return live;
}

#endif
