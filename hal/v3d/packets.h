/* The packets of control lists and the records that they point at, to and from bytes.
 * docs/hardware/control-lists.md, sections 3 and 4, says what each field does; packet_forms.c has the bits.
 *
 * A packet is its kind and one member of a union. Fields hold plain values: a count is the count, although the bytes
 * may hold one less, and an address is the whole address. One that a chip lacks is left out of the bytes, so
 *
 *     const struct v3d_packet mode = { V3D_PACKET_BIN_MODE, .mode = { .width = 64, .height = 64, .targets = 1, ... } };
 *     v3d_packet_pack(dialect, &mode, bytes, error);
 *
 * serves both versions. */
#ifndef HAL_V3D_PACKETS_H
#define HAL_V3D_PACKETS_H

#include "base/error.h"
#include "hal/v3d/packet_codes.h"
#include "qpu/version.h"

/* The three sets of encodings. The last differs from the second only in the shader record. */
enum v3d_dialect {
    V3D_DIALECT_42 = 1 << 0,
    V3D_DIALECT_71_EARLY = 1 << 1,
    V3D_DIALECT_71_LATE = 1 << 2, /* from revision 10 */
};

enum v3d_dialect v3d_dialect(enum qpu_version version, uint32_t revision);

/* The comments name the member of the union. */
enum v3d_packet_kind {
    V3D_PACKET_NOP,
    V3D_PACKET_BRANCH, /* address */
    V3D_PACKET_CALL,   /* address: Branch to Sub-list */
    V3D_PACKET_RETURN,
    V3D_PACKET_FLUSH_VERTEX_CACHE,

    /* Bin list: frame and draws */
    V3D_PACKET_LAYERS,   /* count */
    V3D_PACKET_BIN_MODE, /* mode */
    V3D_PACKET_START_BINNING,
    V3D_PACKET_FLUSH,
    V3D_PACKET_SHADERS,               /* shaders */
    V3D_PACKET_SHADERS_WITH_GEOMETRY, /* shaders */
    V3D_PACKET_VERTEX_CACHE_SIZE,     /* vertex_cache */
    V3D_PACKET_INDEX_BUFFER,          /* index_buffer */
    V3D_PACKET_BASES,                 /* bases */
    V3D_PACKET_DRAW,                  /* draw, as do the next five */
    V3D_PACKET_DRAW_INSTANCED,
    V3D_PACKET_DRAW_INDEXED,
    V3D_PACKET_DRAW_INDEXED_INSTANCED,
    V3D_PACKET_DRAW_INDIRECT,
    V3D_PACKET_DRAW_INDEXED_INDIRECT,

    /* Bin list: state */
    V3D_PACKET_SWITCHES,            /* switches: Cfg Bits */
    V3D_PACKET_CLIP_WINDOW,         /* window */
    V3D_PACKET_VIEWPORT_OFFSET,     /* viewport_offset */
    V3D_PACKET_XY_SCALE,            /* xy_scale */
    V3D_PACKET_Z_TRANSFORM,         /* z_transform */
    V3D_PACKET_Z_TRANSFORM_NO_BAND, /* z_transform; 7.1 */
    V3D_PACKET_Z_PLANES,            /* range */
    V3D_PACKET_DEPTH_OFFSET,        /* depth_offset */
    V3D_PACKET_DEPTH_BOUNDS,        /* range; 7.1 */
    V3D_PACKET_STENCIL,             /* stencil */
    V3D_PACKET_BLEND_ENABLES,       /* mask */
    V3D_PACKET_BLEND,               /* blend */
    V3D_PACKET_BLEND_CONSTANT,      /* halves */
    V3D_PACKET_WRITE_MASKS,         /* mask: a set bit is not written */
    V3D_PACKET_SAMPLE_STATE,        /* samples */
    V3D_PACKET_OCCLUSION_COUNTER,   /* address */
    V3D_PACKET_POINT_SIZE,          /* size */
    V3D_PACKET_LINE_WIDTH,          /* size */
    V3D_PACKET_FLAT_FLAGS,          /* flags, as do the next two */
    V3D_PACKET_NO_PERSPECTIVE_FLAGS,
    V3D_PACKET_CENTROID_FLAGS,
    V3D_PACKET_ZERO_FLAT_FLAGS,
    V3D_PACKET_ZERO_NO_PERSPECTIVE_FLAGS,
    V3D_PACKET_ZERO_CENTROID_FLAGS,

    /* Render list */
    V3D_PACKET_RENDER_MODE,   /* mode: Common */
    V3D_PACKET_COLOUR_TYPES,  /* colours; 4.2 */
    V3D_PACKET_ZS_CLEAR,      /* zs_clear */
    V3D_PACKET_TARGET_PART_1, /* target. Each part takes its own bits of the clear colour */
    V3D_PACKET_TARGET_PART_2,
    V3D_PACKET_TARGET_PART_3,
    V3D_PACKET_LIST_BLOCK_SIZE, /* list_blocks */
    V3D_PACKET_SUPERTILES,      /* supertiles */
    V3D_PACKET_LIST_BASE,       /* address */
    V3D_PACKET_GENERIC_LIST,    /* generic_list */
    V3D_PACKET_SUPERTILE,       /* place */
    V3D_PACKET_TILE,            /* place */
    V3D_PACKET_IMPLICIT_TILE,
    V3D_PACKET_LOAD, /* transfer */
    V3D_PACKET_END_OF_LOADS,
    V3D_PACKET_LIST_FORMAT, /* list_format */
    V3D_PACKET_INSTANCE_ID, /* count */
    V3D_PACKET_DRAW_TILE,   /* Branch to Implicit Tile List */
    V3D_PACKET_STORE,       /* transfer */
    V3D_PACKET_CLEAR,       /* clear; 7.1 has no fields, and clears all render targets */
    V3D_PACKET_END_OF_TILE,
    V3D_PACKET_END_OF_RENDERING,

    /* Records, which have no opcode */
    V3D_RECORD_SHADER,            /* shader */
    V3D_RECORD_ATTRIBUTE,         /* attribute */
    V3D_RECORD_GEOMETRY,          /* geometry */
    V3D_RECORD_GEOMETRY_COMMON,   /* geometry_common */
    V3D_RECORD_GEOMETRY_SEGMENTS, /* geometry_segments */
    V3D_PACKET_KINDS
};

/* Every field is four bytes wide, flags too, so that one table can describe them all. */

/* 4.2 works the tile size out from `targets`, `most_bpp`, `multisample` and `double_buffer`. 7.1 is told it. */
struct v3d_frame_mode {
    uint32_t width, height, targets, most_bpp, multisample, double_buffer;
    uint32_t tile_width_code, tile_height_code;                                        /* the size is 8 << code */
    uint32_t first_block_code, block_code;                                             /* bin; the size is 64 << code */
    uint32_t no_depth_buffer, early_z_greater, no_early_z, depth_type, early_zs_clear; /* render */
};

struct v3d_draw_fields {
    uint32_t mode;
    uint32_t count; /* of vertices, indices or indirect records */
    uint32_t instances;
    uint32_t first; /* the first vertex, or the offset of the first index in bytes */
    uint32_t index_type, restart;
    uint32_t address, stride_words; /* of indirect records */
};

struct v3d_switches {
    uint32_t draw_forward, draw_reverse, clockwise, depth_offset, line_shape, oversample, wireframe, point_fill;
    uint32_t depth_function, z_updates, stencil, blend, first_provokes;
    uint32_t early_z, early_z_updates;          /* 4.2 */
    uint32_t depth_bounds, z_clamp, z_clipping; /* 7.1 */
};

struct v3d_window {
    uint32_t left, top, width, height; /* `top` is the lowest row number */
};

struct v3d_viewport_offset {
    uint32_t fine_x, fine_y;    /* in 1/256 pixel */
    int32_t coarse_x, coarse_y; /* in 64 pixels */
};

struct v3d_range {
    float least, most;
};

struct v3d_depth_offset {
    float factor, units; /* only their top 16 bits are kept */
    float limit;
};

struct v3d_stencil {
    uint32_t reference, test_mask, write_mask, function, on_stencil_fail, on_depth_fail, on_pass, front, back;
};

struct v3d_blend_equation {
    uint32_t mode, source, destination;
};

struct v3d_blend {
    struct v3d_blend_equation colour, alpha;
    uint32_t targets; /* a bit each */
};

struct v3d_varying_flags {
    uint32_t group, on_lower, on_higher, flags;
};

struct v3d_target_fields {
    uint32_t index, clear[4];
    uint32_t base, stride, bpp, type_and_clamp; /* 7.1 */
    uint32_t row_stride, padded_height;         /* 4.2 */
};

struct v3d_supertiles {
    uint32_t width, height; /* of one, in tiles */
    uint32_t across, down, tiles_across, tiles_down;
};

struct v3d_tile_transfer {
    uint32_t buffer, memory_format, image_format, decimation, reverse, swap_red_blue, stride, address;
    uint32_t flip_y, height;
    uint32_t force_alpha;   /* load */
    uint32_t dither, clear; /* store */
};

/* `code` is as CFG5 of a dispatch: the address and three flags. */
struct v3d_program_fields {
    uint32_t code, uniforms;
};

/* The coordinate shader's or the vertex shader's share of a shader record. Sizes are in sectors. */
struct v3d_vertex_fields {
    struct v3d_program_fields program;
    uint32_t reads_vertex_id, reads_instance_id, reads_base_instance, reads_base_vertex, reads_draw_index;
    uint32_t separate_input, input_size, input_segments, output_size, extra_segments;
};

/* Which of a shader's two copies. */
enum v3d_pass {
    V3D_BIN_PASS,
    V3D_RENDER_PASS,
    V3D_PASSES
};

struct v3d_shader_record {
    struct v3d_vertex_fields vertex[V3D_PASSES];
    struct v3d_program_fields fragment;
    uint32_t varyings, default_attributes;
    uint32_t point_size, clipping, writes_z, no_early_z, centre_w, sample_rate, reads_primitive_id;
    uint32_t inserts_primitive_id, no_scoreboard, lock_at_first_switch, no_implicit_varyings, no_packing;
    uint32_t never_defer_depth;
};

struct v3d_attribute_record {
    uint32_t address, size, type, is_signed, normalised, as_integer;
    uint32_t values_read[V3D_PASSES];
    uint32_t divisor, stride, highest_index;
};

struct v3d_geometry_common {
    uint32_t output_type, instances, tessellation;
};

struct v3d_geometry_segments {
    uint32_t output_size, pack_mode, vertex_segments, output_segments, tessellation;
};

struct v3d_packet {
    enum v3d_packet_kind kind;
    union {
        uint32_t address, count, mask;
        float size;
        uint32_t halves[4];
        struct v3d_frame_mode mode;
        struct {
            uint32_t address, attributes;
        } shaders;
        uint32_t vertex_cache[V3D_PASSES];
        struct {
            uint32_t address, bytes;
        } index_buffer;
        struct {
            uint32_t vertex, instance;
        } bases;
        struct v3d_draw_fields draw;
        struct v3d_switches switches;
        struct v3d_window window;
        struct v3d_viewport_offset viewport_offset;
        struct {
            float x, y;
        } xy_scale;
        struct {
            float scale, offset;
        } z_transform;
        struct v3d_range range;
        struct v3d_depth_offset depth_offset;
        struct v3d_stencil stencil;
        struct v3d_blend blend;
        struct {
            uint32_t mask;
            float coverage;
        } samples;
        struct v3d_varying_flags flags;
        struct {
            uint32_t bpp, type, clamp;
        } colours[4];
        struct {
            float z;
            uint32_t stencil;
        } zs_clear;
        struct v3d_target_fields target;
        struct {
            uint32_t first_block_code, chained;
        } list_blocks;
        struct v3d_supertiles supertiles;
        struct {
            uint32_t start, end;
        } generic_list;
        struct {
            uint32_t column, row;
        } place;
        struct v3d_tile_transfer transfer;
        struct {
            uint32_t type, strip;
        } list_format;
        struct {
            uint32_t targets, z_and_stencil;
        } clear;
        struct v3d_shader_record shader;
        struct v3d_attribute_record attribute;
        struct v3d_program_fields geometry[V3D_PASSES];
        struct v3d_geometry_common geometry_common;
        struct v3d_geometry_segments geometry_segments;
    };
};

enum {
    V3D_PACKET_MOST_BYTES = 36,
    V3D_SHADER_RECORD_ALIGNMENT = 32,
};

/* The name in the hardware page. */
const char *v3d_packet_name(enum v3d_packet_kind kind);

/* With the opcode; 0 if the chip has no such packet. */
uint32_t v3d_packet_length(enum v3d_dialect dialect, enum v3d_packet_kind kind);

/* Writes `v3d_packet_length` bytes. Fails with ERROR_INVALID, naming the field, if a value does not fit its bits or an
 * address is not aligned, and if the chip has no such packet. */
MUST_USE bool v3d_packet_pack(enum v3d_dialect dialect, const struct v3d_packet *packet, uint8_t *bytes,
                              struct error *error);

/* Which packet starts with `opcode`. `next` is the byte after it, which tells those of one opcode apart.
 * Fails with ERROR_UNSUPPORTED for a packet that exists and that no known driver sends, else with ERROR_INVALID. */
MUST_USE bool v3d_packet_identify(enum v3d_dialect dialect, uint8_t opcode, uint8_t next, enum v3d_packet_kind *kind,
                                  struct error *error);

/* Reads a packet or record that the chip has; the fields that it lacks become 0. Returns false if a bit that belongs
 * to no field is set, having read the fields all the same. */
bool v3d_packet_unpack(enum v3d_dialect dialect, enum v3d_packet_kind kind, const uint8_t *bytes,
                       struct v3d_packet *packet);

#endif
