/* One texture lookup while the model carries it out, and what the files of this folder offer each other. */
#ifndef MODEL_TEXTURE_LOOKUP_H
#define MODEL_TEXTURE_LOOKUP_H

#include "model/core/floats.h"
#include "model/texture/levels.h"
#include "model/texture/texture.h"
#include "model/texture/types.h"

enum {
    LOD_ONE = 256, /* levels of detail and filter weights have 8 bits of fraction */
    CUBE_FACES = 6,
};

enum model_swizzle {
    SWIZZLE_ZERO,
    SWIZZLE_ONE,
    SWIZZLE_FIRST_CHANNEL,
    SWIZZLE_COUNT = SWIZZLE_FIRST_CHANNEL + 4,
};

/* A texture record, as this lookup's registers say to understand it. */
struct model_image {
    const struct model_texture_type *type;
    uint32_t type_number;
    bool srgb, reverses, exchanges, reverses_border;
    uint8_t swizzle[4]; /* enum model_swizzle */
    uint32_t layers, layer_stride;
    uint32_t base_level, last_level;
    struct model_level levels[TEXTURE_MOST_LEVELS];
};

enum model_wrap {
    WRAP_REPEAT,
    WRAP_CLAMP,
    WRAP_MIRROR,
    WRAP_BORDER,
    WRAP_MIRROR_ONCE,
    WRAP_COUNT,
};

struct model_sampler {
    bool magnifies_linearly, minifies_linearly, blends_levels, anisotropic, keeps_srgb;
    uint32_t comparison; /* passes with bit 0 if the reference is less, with bit 1 if equal, with bit 2 if greater */
    int32_t least_lod, greatest_lod, bias;
    uint8_t wraps[3]; /* enum model_wrap */
    uint32_t border[4];
};

/* The three config words, unpacked. */
struct model_texture_config {
    uint32_t result_mask, texture_record, sampler_record;
    bool wide_results, unnormalised, per_lane;
    bool explicit_lod, gathers, queries_lod;
    uint32_t gathered_channel;
    int32_t offsets[3];
    enum model_tmu_op op;
};

struct model_texture_lookup {
    struct model_run *run;
    struct model_thread *thread;
    struct model_texture_config config;
    bool is_direct, is_cube;
    uint32_t dimensions;                      /* of a level: 2 for a cube */
    const struct model_value *coordinates[3]; /* NULL, like the operands below, unless written */
    const struct model_value *layer, *bias, *reference, *offsets;
    struct model_image image;
    struct model_sampler sampler;

    uint32_t lanes;                  /* those that act */
    uint32_t channels[QPU_LANES][4]; /* their results */
    uint32_t undefined_lanes, origins[QPU_LANES];
    bool guessed;

    /* For the cost model and the observers. */
    uint32_t touching_lanes, first_addresses[QPU_LANES];
    uint32_t line_count, recent_lines[32];
};

/* Objects under the name "texture", and returns as `model_object` does. */
#define TEXTURE_OBJECT(lookup, certainty, ...)                                                                         \
    model_thread_object((lookup)->run, (lookup)->thread, certainty, "texture", __VA_ARGS__)

/* records.c. Each is false after an objection. The sampler comes second. */
bool model_texture_read_image(struct model_texture_lookup *lookup);
bool model_texture_read_sampler(struct model_texture_lookup *lookup);

/* image.c */

/* A texel that is inside its image. */
struct model_texel_place {
    uint32_t level, layer;
    uint32_t at[3];
};

/* The texel's page and its GPU address, or NULL after an objection. */
struct model_page *model_texture_find(struct model_texture_lookup *lookup, uint32_t lane,
                                      const struct model_texel_place *place, uint32_t *address);

/* Its channels, before the swizzle. After an objection, zeros. */
void model_texture_read(struct model_texture_lookup *lookup, uint32_t lane, const struct model_texel_place *place,
                        uint32_t channels[4]);

uint32_t model_texture_swizzled(const struct model_image *image, const uint32_t channels[4], uint32_t channel);

/* Makes the result undefined in `lane` if `input`, which may be NULL, is undefined in any of `sources`. */
void model_texture_depend(struct model_texture_lookup *lookup, uint32_t lane, const struct model_value *input,
                          uint32_t sources);

/* direct.c and sample.c: do the lookup in all its lanes. */
void model_texture_access(struct model_texture_lookup *lookup);
void model_texture_sample(struct model_texture_lookup *lookup);

/* filter.c */

/* Where one lane samples. */
struct model_sample_point {
    uint32_t lane;
    float at[3];    /* on a cube, from 0 to 1 across the face */
    uint32_t layer; /* on a cube, 6 x cube + face */
    int32_t offsets[3];
    float reference;
};

void model_texture_filter(struct model_texture_lookup *lookup, const struct model_sample_point *point, uint32_t level,
                          bool linear, uint32_t channels[4]);

/* One swizzled channel of each of the four texels that a linear filter would blend. */
void model_texture_gather(struct model_texture_lookup *lookup, const struct model_sample_point *point,
                          uint32_t values[4]);

/* cube.c */

/* The face that a direction points at. */
uint32_t model_cube_face(const float direction[3]);

/* The direction's two coordinates across `face`, and third the one towards it. */
void model_cube_project(uint32_t face, const float direction[3], float projected[3]);

/* Moves a texel that is one step beyond one edge of its face to the neighbouring face. */
void model_cube_cross_edge(int32_t size, uint32_t *face, int32_t at[2]);

#endif
