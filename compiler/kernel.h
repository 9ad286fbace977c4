/* A compiled kernel: its code, and all that a driver needs in order to run it. */
#ifndef COMPILER_KERNEL_H
#define COMPILER_KERNEL_H

#include "compiler/debug.h"
#include "qpu/version.h"

/* The limits of a kernel. The GPU itself starts no more than KERNEL_MAX_LANES invocations of a workgroup; beyond that,
 * each lane runs several. */
enum {
    KERNEL_MAX_INVOCATIONS = 1024,
    KERNEL_MAX_LANES = 256,
    KERNEL_MAX_SHARED_BYTES = 65536,
    KERNEL_V3DV_SHARED_BYTES = 16384,
    KERNEL_MAX_PUSH_BYTES = 256,
    KERNEL_MAX_STORAGE_BUFFERS = 32,
};

/* What goes before a kernel's `beyond_v3dv`. */
#define KERNEL_BEYOND_V3DV "Mesa's driver, v3dv, would refuse the kernel: it needs "

/* A format for a kernel's `distrusted_buffers`. */
#define KERNEL_DISTRUSTS                                                                                               \
    "a store through an address may change %u readonly buffer(s), which makes loads slower; declare them restrict if " \
    "it cannot"

/* Every address that a driver supplies is a multiple of this, and 4 mapped bytes follow each region. */
enum {
    KERNEL_ADDRESS_ALIGNMENT = 16
};

/* A vertex or geometry shader is compiled twice: cut down to its position for the bin job, and whole for rendering. */
enum kernel_stage {
    STAGE_COMPUTE,
    STAGE_VERTEX_BIN,
    STAGE_VERTEX,
    STAGE_GEOMETRY_BIN,
    STAGE_GEOMETRY,
    STAGE_FRAGMENT,
    STAGE_COUNT,
};

static inline bool kernel_is_vertex(enum kernel_stage stage)
{
    return stage == STAGE_VERTEX_BIN || stage == STAGE_VERTEX;
}

/* As in Vulkan, a combined image sampler may be bound where the kernel wants a sampler or a sampled image. */
enum kernel_descriptor_kind {
    DESCRIPTOR_UNIFORM_BUFFER,
    DESCRIPTOR_STORAGE_BUFFER,
    DESCRIPTOR_SAMPLER,
    DESCRIPTOR_SAMPLED_IMAGE,
    DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
    DESCRIPTOR_STORAGE_IMAGE,
    DESCRIPTOR_UNIFORM_TEXEL_BUFFER,
    DESCRIPTOR_STORAGE_TEXEL_BUFFER,
    DESCRIPTOR_KIND_COUNT,
};

enum kernel_dimension {
    DIMENSION_NONE, /* a buffer or a sampler */
    DIMENSION_1D,
    DIMENSION_2D,
    DIMENSION_3D,
    DIMENSION_CUBE,
    DIMENSION_TEXEL_BUFFER,
};

/* One descriptor that the kernel may use. The elements of a descriptor array are consecutive entries. */
struct kernel_descriptor {
    uint32_t set, binding, element;
    enum kernel_descriptor_kind kind;
    /* What the shader declares of an image. No record says it, so the TMU misreads an image of another shape. */
    enum kernel_dimension dimension;
    bool arrayed, multisampled;
    uint8_t stored_bytes; /* of each texel that the kernel stores or changes atomically; else 0 */
};

/* A descriptor that is bound to some of the same memory as another. */
struct kernel_alias {
    uint32_t set, binding, element;
};

/* The driver writes each word of the uniform stream as (what `kind` names) + `addend`. */
enum kernel_uniform_kind {
    UNIFORM_CONSTANT,        /* 0 */
    UNIFORM_BUFFER_ADDRESS,  /* of descriptors[index], with any dynamic offset added */
    UNIFORM_BUFFER_BYTES,    /* the size of the range bound to descriptors[index] */
    UNIFORM_PUSH_WORD,       /* the 32-bit word number `index` of the push constants */
    UNIFORM_PUSH_ADDRESS,    /* of a copy of the push constants, KERNEL_MAX_PUSH_BYTES long */
    UNIFORM_GROUP_COUNT,     /* the number of workgroups along axis `index` */
    UNIFORM_SHARED_ADDRESS,  /* of shared_bytes x min(workgroups, KERNEL_MAX_SHARED_SLOTS) bytes */
    UNIFORM_SCRATCH_ADDRESS, /* of scratch_bytes x 4 x QPUs bytes */
    UNIFORM_TABLE_ADDRESS,   /* of a copy of `table` */

    /* Of descriptors[index]. Every lookup asks for 32-bit results. Sizes are those of the view's first level. */
    UNIFORM_TEXTURE_RECORD, /* its address */
    UNIFORM_SAMPLER_RECORD, /* its address, plus 2 if the sampler takes unnormalised coordinates */
    UNIFORM_IMAGE_WIDTH,    /* of a texel buffer, its elements */
    UNIFORM_IMAGE_HEIGHT,
    UNIFORM_IMAGE_DEPTH,
    UNIFORM_IMAGE_LAYERS, /* of a cube array, its cubes */
    UNIFORM_IMAGE_LEVELS,
    UNIFORM_IMAGE_SAMPLES,

    /* Of the draw. The first three are floats. */
    UNIFORM_VIEWPORT_SCALE, /* half the viewport along axis `index`, times 256 on V3D 4.2 and 64 on 7.1 */
    UNIFORM_DEPTH_SCALE,    /* the viewport's greatest depth less its least */
    UNIFORM_DEPTH_OFFSET,   /* its least depth */
    UNIFORM_FRAME_LAYERS,
    UNIFORM_BASE_VERTEX, /* the first vertex, or the offset of an indexed draw */
    UNIFORM_KIND_COUNT,
};

enum {
    KERNEL_MAX_SHARED_SLOTS = 1024
};

struct kernel_uniform {
    enum kernel_uniform_kind kind;
    uint32_t index, addend;
};

/* For reports, messages and listings. */
extern const char *const kernel_stage_names[STAGE_COUNT];
extern const char *const kernel_descriptor_names[DESCRIPTOR_KIND_COUNT];
extern const struct kernel_uniform_name {
    const char *name;
    bool indexed;
} kernel_uniform_names[UNIFORM_KIND_COUNT];

/* What an instruction is there for, so that a run can count the spills and fills that it executes. */
enum kernel_mark {
    MARK_NONE,
    MARK_SPILL, /* launches the store of a spill */
    MARK_FILL,  /* launches the load of a fill */
};

/* Static counts, named as in Mesa's shader-db line. */
struct kernel_statistics {
    uint32_t loops, max_temps, spills, fills, sfu_stalls, nops;
    uint32_t rematerialisations, lookups;
    uint32_t spill_bytes, array_bytes; /* the two parts of scratch_bytes */
};

/* One try at allocating registers. */
struct kernel_attempt {
    uint32_t row, threads;
    const char *strategy; /* what the row changes, in a few words */
    const char *outcome;  /* "kept", "outdone", "did not fit" or "skipped" */
    uint32_t spills, fills;
};

struct kernel {
    enum qpu_version version;
    enum kernel_stage stage;
    const uint64_t *code;
    const uint8_t *marks;  /* an enum kernel_mark per instruction */
    const uint32_t *lines; /* per instruction, its line in the shader's source, or 0 */
    uint32_t code_count;
    const struct kernel_uniform *uniforms;
    uint32_t uniform_count;
    const struct kernel_descriptor *descriptors;
    uint32_t descriptor_count;
    const uint32_t *table; /* constant arrays that are indexed at run time */
    uint32_t table_count;

    uint32_t workgroup_size[3]; /* outside compute, a batch: 16 by 1 by 1 */
    uint32_t lanes;             /* the invocations that a dispatch starts for a workgroup */
    uint32_t threads;           /* 2 or 4 */
    bool single_segment;
    bool uses_barrier, uses_subgroups;
    bool packs_workgroups;  /* a supergroup may hold several workgroups; if false it must hold one */
    uint32_t shared_bytes;  /* per workgroup; a multiple of 16 */
    uint32_t scratch_bytes; /* per thread of 16 lanes */
    uint32_t push_bytes;

    struct kernel_debug debug;
    const char *beyond_v3dv;     /* what the shader needs and that driver lacks, or NULL */
    uint32_t distrusted_buffers; /* `readonly` ones that a store through a buffer address may change */
    struct kernel_statistics statistics;
    const struct kernel_attempt *attempts;
    uint32_t attempt_count;
};

#endif
