/* From attachments and draws to the job that renders a frame (docs/hardware/control-lists.md).
 *
 * The GPU draws in two steps. The bin list names the draws and their state; from it the GPU sorts the primitives into
 * tiles. The render list then takes each tile in turn: it loads or clears the tile buffer, which is on the chip, draws
 * into it, and stores it to the attachments. A frame with no draws only clears, or resolves. */
#ifndef RUNTIME_GRAPHICS_H
#define RUNTIME_GRAPHICS_H

#include "compiler/graphics.h"
#include "hal/v3d/packets.h"
#include "runtime/program.h"

/* One level of an image, or plain rows in a buffer. */
struct runtime_surface {
    const struct runtime_format *format; /* NULL if there is no surface */
    uint32_t address;                    /* of the first layer */
    enum v3d_memory_format tiling;       /* depth and multisampled surfaces cannot be V3D_MEMORY_RASTER */
    uint32_t stride;                     /* raster: the bytes of a row. UIF: the height in blocks */
    uint32_t layer_bytes;
};

struct runtime_surface runtime_surface_of_image(const struct runtime_image *image, uint32_t address, uint32_t level,
                                                uint32_t first_layer);

struct runtime_target {
    struct runtime_surface surface;    /* with four samples if the frame is multisampled */
    struct runtime_surface resolve;    /* gets one sample for each pixel; of the same format */
    bool clear;                        /* else the surface is loaded */
    uint32_t colour[RUNTIME_CHANNELS]; /* to clear to: floats' bits, or integers for a format of integers */
};

struct runtime_frame {
    uint32_t width, height, layers;
    bool multisampled;
    struct runtime_target targets[GRAPHICS_MAX_TARGETS]; /* by location */
    struct runtime_surface depth;                        /* and stencil */
    bool clear_depth;                                    /* both; else they are loaded */
    float depth_value;
    uint32_t stencil_value;
};

enum runtime_polygon_mode {
    RUNTIME_POLYGON_FILL,
    RUNTIME_POLYGON_LINES,
    RUNTIME_POLYGON_POINTS,
    RUNTIME_POLYGON_MODES,
};

struct runtime_viewport {
    float x, y, width, height, least_depth, most_depth;
};

struct runtime_stencil {
    enum v3d_comparison compare;
    enum v3d_stencil_op on_fail, on_depth_fail, on_pass;
    uint32_t reference, test_mask, write_mask;
};

struct runtime_blend {
    bool enabled;
    struct v3d_blend_equation colour, alpha;
    uint32_t kept_channels; /* a bit for each that is not written, red lowest */
};

/* The fixed functions, with Vulkan's meanings. */
struct runtime_draw_state {
    struct runtime_viewport viewport;
    struct v3d_window scissor;
    bool cull_front, cull_back, clockwise_is_front;
    enum runtime_polygon_mode polygon_mode;
    float line_width;

    bool depth_test, depth_write, depth_clamp, depth_bias;
    enum v3d_comparison depth_compare;
    struct v3d_depth_offset bias;
    bool stencil_test;
    struct runtime_stencil front, back;

    struct runtime_blend blend[GRAPHICS_MAX_TARGETS];
    float blend_constant[RUNTIME_CHANNELS];
};

struct runtime_attribute {
    const struct runtime_format *format; /* NULL: the shader reads 0, 0, 0, 1 */
    uint32_t address, bytes;             /* from the first element to the end of its buffer */
    uint32_t stride;
    bool per_instance;
};

struct runtime_draw {
    const struct graphics_pipeline *pipeline; /* compiled for this frame, topology and these attributes: see below */
    struct runtime_bindings bindings;         /* all but `draw` */
    struct runtime_draw_state state;
    struct runtime_attribute attributes[GRAPHICS_MAX_ATTRIBUTES]; /* by location */

    enum v3d_primitive_mode topology;
    uint32_t count; /* of vertices or indices */
    uint32_t first; /* the first vertex, or what is added to each index */
    uint32_t instances, first_instance;
    uint32_t index_bytes; /* 1, 2 or 4; 0 if the draw is not indexed */
    uint32_t index_address;
    bool restart; /* at an index of all ones */
};

/* What `struct graphics_source` must say for a draw. Its bit of `bgra_attributes` is a format's `swap_red_blue`. */
enum graphics_target runtime_target_kind(const struct runtime_format *format);
enum graphics_primitive runtime_primitive_of(enum v3d_primitive_mode topology);

/* Room enough for all that `runtime_frame_job` takes for a frame of this size, one layer and one draw of `pipeline`,
 * which may be NULL. The driver takes more while it bins, as the primitives need it. */
uint64_t runtime_frame_bytes(uint32_t width, uint32_t height, const struct graphics_pipeline *pipeline);

/* Takes the programs, records, lists and the binner's memory from the pool. Unless it is NULL, `code` receives for
 * the last draw the address of each program, by stage. Fails with ERROR_INVALID, with ERROR_GPU_LIMIT on what this GPU
 * cannot draw, or as the pool and the bindings do. */
MUST_USE bool runtime_frame_job(struct runtime_pool *pool, const struct runtime_frame *frame,
                                const struct runtime_draw *draws, uint32_t draw_count, struct runtime_job *job,
                                uint32_t code[STAGE_COUNT], struct error *error);

#endif
