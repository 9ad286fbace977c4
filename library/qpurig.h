/* qpurig's compiler as a library: a SPIR-V compute kernel in; QPU code, uniforms and dispatch words out.
 * Further down: images and samplers, and then graphics pipelines and the control lists that draw with them.
 *
 * It touches no hardware and keeps no global state. Give it 1 MiB of stack. Zero is the default of every input field,
 * unless noted.
 *
 * Of the C library it needs: malloc, calloc, free, setjmp, longjmp, snprintf, vsnprintf, qsort, the mem and
 * str functions of <string.h>, frexp, ldexp, nearbyint, ceilf, floorf, fminf, fmaxf, and abort,
 * which only a bug of its own can reach. */
#ifndef QPURIG_H
#define QPURIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum qpurig_status {
    QPURIG_OK,
    QPURIG_INVALID,     /* a malformed module, or a wrong argument */
    QPURIG_UNSUPPORTED, /* the kernel needs a capability that the compiler lacks */
    QPURIG_LIMIT,       /* it is beyond a limit of the GPU or of the compiler */
    QPURIG_NO_MEMORY,
    QPURIG_INTERNAL, /* a bug of the compiler's, which its own checkers caught */
};

struct qpurig_error {
    enum qpurig_status status;
    char message[512];
};

struct qpurig_specialization {
    uint32_t id, bits; /* a Boolean is 0 or 1 */
};

struct qpurig_options {
    uint32_t v3d;      /* 42 for a Pi 4, 71 for a Pi 5; no default */
    const char *entry; /* by default "main", or else the only compute entry point */
    const struct qpurig_specialization *specializations;
    uint32_t specialization_count;
    uint32_t threads;    /* 2 or 4 on each QPU; by default the compiler chooses */
    bool robust;         /* keep every buffer access inside its buffer */
    size_t memory_limit; /* in bytes; by default 256 MiB */
};

/* A descriptor that the kernel may use. */
struct qpurig_descriptor {
    uint32_t set, binding, element;
    bool storage; /* a storage buffer; `qpurig_descriptor_kind` tells the others apart */
};

struct qpurig_kernel {
    const uint64_t *code; /* ends with the padding that the GPU may read ahead into */
    uint32_t code_bytes;
    const uint32_t *table; /* constants that the code reads from memory */
    uint32_t table_bytes;
    uint32_t uniform_bytes;
    const struct qpurig_descriptor *descriptors;
    uint32_t descriptor_count;
    uint32_t push_bytes;
    uint32_t workgroup_size[3];
    uint32_t threads, instructions, spills, fills;
};

/* Returns NULL and fills in `error` if it fails. The module need not be valid, and is not needed afterwards. */
const struct qpurig_kernel *qpurig_compile(const uint32_t *spirv, size_t word_count,
                                           const struct qpurig_options *options, struct qpurig_error *error);

/* The same, for a kernel that will be given the same memory through several descriptors, as in work done in place.
 * `aliases` lists all whose ranges overlap; `storage` is ignored. Without it, the code takes a uniform buffer, or one
 * that the shader declares `readonly`, to stay as it is while the job runs, and a `restrict` one to overlap no other.
 */
const struct qpurig_kernel *qpurig_compile_aliased(const uint32_t *spirv, size_t word_count,
                                                   const struct qpurig_options *options,
                                                   const struct qpurig_descriptor *aliases, uint32_t alias_count,
                                                   struct qpurig_error *error);

/* Accepts NULL. */
void qpurig_free(const struct qpurig_kernel *kernel);

struct qpurig_buffer {
    uint32_t address, bytes;
};

/* All addresses are the GPU's. Each is a multiple of 16, and at least 4 mapped bytes follow each region. A region of
 * no bytes needs no address, except the uniforms. */
struct qpurig_launch {
    uint32_t qpus, revision; /* from CORE_IDENT1 and HUB_IDENT3; no default */
    uint32_t workgroups[3];  /* 1 to 65535 */

    const struct qpurig_buffer *buffers; /* one for each of the kernel's descriptors, in their order */
    const void *push_constants;          /* the kernel's `push_bytes` */

    uint32_t code_address, table_address; /* of the caller's copies */
    uint32_t uniform_address;
    uint32_t push_address; /* of a copy of the push constants, in 128 bytes or in `push_bytes` if more */
    uint32_t shared_address, scratch_address; /* of as many bytes as the two functions below give, with any contents */
};

/* These read only `qpus` and `workgroups`. */
uint64_t qpurig_shared_bytes(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch);
uint64_t qpurig_scratch_bytes(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch);

/* Writes the kernel's `uniform_bytes` to `uniforms`, which the GPU is to see at `uniform_address`, and the values of
 * the registers CSD_QUEUED_CFG0 to CFG6. Write CFG0 last, since that starts the job, and on V3D 7.1 first CFG7 = 0. */
bool qpurig_prepare(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch, uint32_t *uniforms,
                    uint32_t dispatch[7], struct qpurig_error *error);

/* Images and samplers
 *
 * A field whose comment names a Vulkan type takes that type's numbers, which need no Vulkan header. */

enum qpurig_descriptor_kind {
    QPURIG_UNIFORM_BUFFER,
    QPURIG_STORAGE_BUFFER,
    QPURIG_SAMPLER,
    QPURIG_SAMPLED_IMAGE,
    QPURIG_COMBINED_IMAGE_SAMPLER,
    QPURIG_STORAGE_IMAGE,
    QPURIG_UNIFORM_TEXEL_BUFFER,
    QPURIG_STORAGE_TEXEL_BUFFER,
};

/* Of `kernel->descriptors[index]`. */
enum qpurig_descriptor_kind qpurig_descriptor_kind(const struct qpurig_kernel *kernel, uint32_t index);

/* The shape of an image. Its memory is the caller's, at a GPU address that is a multiple of 4096. */
struct qpurig_image {
    uint32_t format;                               /* VkFormat, but no compressed one; no default */
    uint32_t dimensions;                           /* 1, 2 or 3; no default. A cube is 2D, with six layers */
    uint32_t width, height, depth, layers, levels; /* all but the width are 1 by default */
    uint32_t samples;                              /* 1 or 4 */
};

/* 0, with an error, if there is no such image. */
uint32_t qpurig_image_bytes(const struct qpurig_image *image, struct qpurig_error *error);

/* Copy one level of one layer between tightly packed rows of `texels`, top row first, and the image's tiled `memory`.
 * A level of a 3D image has all its slices. Four samples are 2 x 2 texels, and 24-bit depth lies below its stencil. */
bool qpurig_image_write(const struct qpurig_image *image, void *memory, uint32_t level, uint32_t layer,
                        const void *texels, struct qpurig_error *error);
bool qpurig_image_read(const struct qpurig_image *image, const void *memory, uint32_t level, uint32_t layer,
                       void *texels, struct qpurig_error *error);

struct qpurig_sampler {
    bool linear_magnify, linear_minify, linear_levels; /* else nearest */
    bool unnormalised;                                 /* coordinates count texels */
    uint32_t address_modes[3];                         /* VkSamplerAddressMode */
    uint32_t border_colour;                            /* VkBorderColor, but no custom one */
    uint32_t compare_op;                               /* VkCompareOp */
    float min_lod, max_lod, lod_bias;
    uint32_t max_anisotropy; /* up to 16 */
};

/* What is bound to one descriptor. Only the fields that its kind needs are read. */
struct qpurig_binding {
    uint32_t set, binding, element;
    uint32_t address, bytes; /* of a buffer. An image has only the address, and a texel buffer's is a multiple of 64 */
    uint32_t format;         /* VkFormat of a texel buffer */
    const struct qpurig_sampler *sampler;

    /* The shader says whether the layers are an array or the faces of cubes. */
    const struct qpurig_image *image;
    uint32_t first_level, levels, first_layer, layers; /* by default, all from the first that the shader can use */
    uint32_t swizzle[4];                               /* VkComponentSwizzle */
};

/* Memory that the library is to write to, as the CPU and the GPU see it. */
struct qpurig_memory {
    void *data; /* aligned to 8 */
    uint32_t address, bytes;
};

enum {
    QPURIG_RECORD_BYTES = 64
};

/* As `qpurig_prepare`, for a kernel with descriptors of any kind: `bindings`, in any order, take the place of the
 * launch's `buffers`. Also writes the GPU's texture and sampler records to `records`, which has QPURIG_RECORD_BYTES for
 * each binding, at an address that is a multiple of 32. */
bool qpurig_prepare_bound(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch,
                          const struct qpurig_binding *bindings, uint32_t binding_count,
                          const struct qpurig_memory *records, uint32_t *uniforms, uint32_t dispatch[7],
                          struct qpurig_error *error);

/* Graphics */

enum {
    QPURIG_MAX_TARGETS = 8, /* 4 on V3D 4.2 */
    QPURIG_MAX_ATTRIBUTES = 16,
};

struct qpurig_shader {
    const uint32_t *spirv; /* NULL if the pipeline lacks the stage */
    size_t word_count;
    const char *entry; /* by default "main", or else the only entry point of the stage */
    const struct qpurig_specialization *specializations;
    uint32_t specialization_count;
};

struct qpurig_attribute {
    uint32_t format; /* VkFormat; 0 if the location has none */
    uint32_t stride;
    bool per_instance;
};

/* The shaders, and the state that their code depends on. */
struct qpurig_pipeline_source {
    struct qpurig_shader vertex, geometry, fragment;           /* only the first is needed */
    uint32_t topology;                                         /* VkPrimitiveTopology */
    struct qpurig_attribute attributes[QPURIG_MAX_ATTRIBUTES]; /* by location */
    uint32_t target_formats[QPURIG_MAX_TARGETS];               /* VkFormat, by location; 0 for none */
    bool multisampled, alpha_to_coverage, alpha_to_one;
};

struct qpurig_pipeline;

/* As `qpurig_compile`. The `entry` and `specializations` of the options are not used. */
const struct qpurig_pipeline *qpurig_compile_pipeline(const struct qpurig_pipeline_source *source,
                                                      const struct qpurig_options *options, struct qpurig_error *error);

/* Accepts NULL. */
void qpurig_free_pipeline(const struct qpurig_pipeline *pipeline);

struct qpurig_stencil {
    uint32_t compare_op;                      /* VkCompareOp */
    uint32_t fail_op, depth_fail_op, pass_op; /* VkStencilOp */
    uint32_t reference, compare_mask, write_mask;
};

struct qpurig_blend_equation {
    uint32_t op;                                /* VkBlendOp */
    uint32_t source_factor, destination_factor; /* VkBlendFactor */
};

struct qpurig_blend {
    bool enabled;
    struct qpurig_blend_equation colour, alpha;
    uint32_t kept_channels; /* a bit for each that is not written, red lowest */
};

/* The fixed functions, with Vulkan's meanings. */
struct qpurig_draw_state {
    struct {
        float x, y, width, height, min_depth, max_depth;
    } viewport; /* with a width of 0: the whole frame, and depths from 0 to 1 */
    struct {
        uint32_t x, y, width, height;
    } scissor; /* with a width of 0: the whole frame */
    bool cull_front, cull_back, clockwise_is_front;
    uint32_t polygon_mode; /* VkPolygonMode */
    float line_width;      /* 1 by default */

    bool depth_test, depth_write, depth_clamp; /* only V3D 7.1 can clamp */
    uint32_t depth_compare_op;                 /* VkCompareOp */
    float bias_constant, bias_slope, bias_clamp;
    bool stencil_test;
    struct qpurig_stencil front, back;

    struct qpurig_blend blends[QPURIG_MAX_TARGETS];
    float blend_constant[4];
};

struct qpurig_draw {
    const struct qpurig_pipeline *pipeline;
    struct qpurig_draw_state state;
    const struct qpurig_binding *bindings;
    uint32_t binding_count;
    const void *push_constants;
    uint32_t push_bytes;
    struct qpurig_buffer attributes[QPURIG_MAX_ATTRIBUTES]; /* by location, each from its first element */

    uint32_t count;                     /* of vertices or indices */
    uint32_t first;                     /* the first vertex, or what is added to each index */
    uint32_t instances, first_instance; /* 1 instance by default */
    uint32_t index_bytes;               /* 1, 2 or 4; 0 for a draw with no indices */
    uint32_t index_address;             /* of the first that is drawn */
    bool restart;                       /* at an index of all ones */
};

/* A level of an image or, for colour with one sample, plain rows such as a display's. */
struct qpurig_attachment {
    uint32_t address; /* 0 for no attachment */
    const struct qpurig_image *image;
    uint32_t level, first_layer;
    uint32_t format, row_bytes; /* VkFormat; both only if there is no `image` */

    bool clear; /* else the frame starts from what is there */
    union {
        float floats[4];      /* of depth, the first is the depth, */
        uint32_t integers[4]; /* and the second the stencil value */
    } clear_to;
};

struct qpurig_frame {
    uint32_t v3d, qpus, revision;   /* as in the options and the launch; no default */
    uint32_t width, height, layers; /* 1 layer by default */
    bool multisampled;
    struct qpurig_attachment targets[QPURIG_MAX_TARGETS], resolves[QPURIG_MAX_TARGETS], depth;
    const struct qpurig_draw *draws;
    uint32_t draw_count;
};

/* The values of the registers that start the frame's two jobs. */
struct qpurig_frame_job {
    uint32_t bin_start, bin_end;             /* CT0QBA, CT0QEA */
    uint32_t render_start, render_end;       /* CT1QBA, CT1QEA */
    uint32_t tile_memory, tile_memory_bytes; /* CT0QMA, CT0QMS */
    uint32_t tile_state;                     /* CT0QTS, without its enable bit */
};

/* The size of this frame's workspace, found by preparing it; or 0, with an error, if it cannot be drawn. The size does
 * not depend on addresses, push constants or the draws' fixed functions. */
uint32_t qpurig_frame_bytes(const struct qpurig_frame *frame, struct qpurig_error *error);

/* Writes the frame's code, uniforms, records and control lists to `workspace`, and puts the GPU's working memory there
 * too. Its address is a multiple of 4096, and it must stay until the render job has ended. The binner may ask the
 * caller's driver for more memory while it runs. */
bool qpurig_prepare_frame(const struct qpurig_frame *frame, const struct qpurig_memory *workspace,
                          struct qpurig_frame_job *job, struct qpurig_error *error);

#ifdef __cplusplus
}
#endif

#endif
