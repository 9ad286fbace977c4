/* A compiled graphics pipeline: its programs, and all that a driver needs for the shader record and the bin list.
 * docs/hardware/shader-stages.md explains the terms. */
#ifndef COMPILER_GRAPHICS_H
#define COMPILER_GRAPHICS_H

#include "compiler/compile.h"

/* The limits of the GPU, as Mesa states them. */
enum {
    GRAPHICS_MAX_ATTRIBUTES = 16,
    GRAPHICS_MAX_VARYINGS = 64,    /* scalars between two stages */
    GRAPHICS_MAX_TARGETS = 8,      /* 4 on V3D 4.2 */
    GRAPHICS_MAX_INVOCATIONS = 32, /* of a geometry shader, for one primitive */
    GRAPHICS_MAX_EMITTED_VERTICES = 256,
    GRAPHICS_VPM_SECTORS = 128, /* on both boards */
};

/* The values are the geometry record's codes. */
enum graphics_primitive {
    GRAPHICS_POINTS,
    GRAPHICS_LINES,
    GRAPHICS_TRIANGLES,
};

/* What a colour target takes from the fragment shader. */
enum graphics_target {
    GRAPHICS_TARGET_NONE,
    GRAPHICS_TARGET_HALVES, /* the internal types 8 and 16f */
    GRAPHICS_TARGET_WORDS,  /* 32f, and all integer types */
};

struct graphics_shader {
    const uint32_t *words; /* NULL if the pipeline lacks the stage */
    size_t word_count;
    const char *entry; /* NULL: "main", or else the only entry point of the stage */
    const struct specialization *specializations;
    uint32_t specialization_count;
};

/* The shaders, and the state that their code depends on. Without a fragment shader, an empty one is made. */
struct graphics_source {
    struct graphics_shader vertex, geometry, fragment;
    enum graphics_primitive primitive;     /* that the draws assemble; a geometry shader's output overrides it */
    uint16_t bgra_attributes;              /* a bit for each location whose format has blue first */
    uint8_t targets[GRAPHICS_MAX_TARGETS]; /* enum graphics_target, by location */
    bool multisampled, alpha_to_coverage, alpha_to_one;
    uint32_t vpm_sectors; /* 0 for GRAPHICS_VPM_SECTORS */
    /* For looking at one shader: the missing stages get no program, and are taken to read all that it writes. */
    bool unlinked;
};

enum graphics_job {
    GRAPHICS_BIN,
    GRAPHICS_RENDER,
    GRAPHICS_JOBS,
};

static inline enum kernel_stage graphics_vertex_stage(enum graphics_job job)
{
    return job == GRAPHICS_BIN ? STAGE_VERTEX_BIN : STAGE_VERTEX;
}

static inline enum kernel_stage graphics_geometry_stage(enum graphics_job job)
{
    return job == GRAPHICS_BIN ? STAGE_GEOMETRY_BIN : STAGE_GEOMETRY;
}

enum {
    GRAPHICS_NO_LOCATION = 0xff
};

/* One attribute record. The values that two errata make a shader read are counted in already. */
struct graphics_attribute {
    uint8_t location;                   /* GRAPHICS_NO_LOCATION: any mapped address will do, with stride 0 */
    uint8_t values_read[GRAPHICS_JOBS]; /* by the coordinate shader and by the vertex shader */
};

/* How one job's programs use the VPM. Sizes are in sectors. Input and output share a segment, and As = Gs = 1. */
struct graphics_vpm {
    bool reads_vertex_id, reads_instance_id, reads_base_instance;
    uint8_t vertex_sectors;   /* Vd */
    uint8_t cache_batches;    /* Vc */
    uint8_t extra_segments;   /* Ve */
    uint8_t geometry_sectors; /* Gd */
    uint8_t geometry_width;   /* 16, 8, 4 or 1 */
    uint8_t geometry_limit;   /* Gv */
};

/* The shader record's flags that follow from the fragment shader, and the flags of its varyings. */
struct graphics_fragment {
    uint32_t varying_count;                 /* not counting the implicit ones */
    uint64_t flat, noperspective, centroid; /* a bit for each varying */
    bool writes_z, disables_early_z;
    bool uses_centre_w;
    bool per_sample;        /* the shader asks for sample-rate shading, and the source is multisampled */
    bool reads_point_coord; /* so the implicit point and line varyings must stay enabled */
    bool inserts_primitive_id;
};

struct graphics_pipeline {
    /* By enum kernel_stage; NULL where there is none. All have the same `scratch_bytes`, and share one area. */
    const struct kernel *programs[STAGE_COUNT];
    struct graphics_attribute attributes[GRAPHICS_MAX_ATTRIBUTES]; /* in the order of their records; at least one */
    uint32_t attribute_count;
    struct graphics_vpm vpm[GRAPHICS_JOBS];
    struct graphics_fragment fragment;
    bool writes_point_size;  /* the last stage before rasterisation does */
    bool reads_primitive_id; /* some shader reads the hardware's */
    enum graphics_primitive geometry_output;
    uint32_t geometry_invocations;
};

/* Compiles the stages from the last to the first, so that each writes only what the next one reads. Memory and errors
 * are as for `compile`. The entry point and constants of `options` are not used. Its `report`, if not NULL, is an
 * array of STAGE_COUNT. */
MUST_USE bool graphics_compile(const struct graphics_source *source, const struct compile_options *options,
                               struct arena *arena, struct graphics_pipeline *pipeline, struct error *error);

/* What the draws of a frame cost, for the choice of double-buffering. Start one zeroed. */
struct graphics_score {
    uint64_t geometry, render;
};

/* Adds a draw of `vertices`, counted over all its instances. */
void graphics_score_draw(struct graphics_score *score, const struct graphics_pipeline *pipeline, uint64_t vertices);

/* Whether halving the tiles, so that one is stored while the next is shaded, is likely to pay. */
bool graphics_score_favours_double_buffer(const struct graphics_score *score);

#endif
