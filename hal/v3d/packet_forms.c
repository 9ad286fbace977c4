/* docs/hardware/control-lists.md, sections 3 and 4, as a table. Bits are written high, low, as they are there. */
#include "hal/v3d/packet_forms.h"

_Static_assert(sizeof(struct v3d_packet) <= 256, "a member's offset fits a byte");

enum {
    V42 = V3D_DIALECT_42,
    EARLY = V3D_DIALECT_71_EARLY,
    LATE = V3D_DIALECT_71_LATE,
    V71 = EARLY | LATE,
    ALL = V42 | V71,
};

/* clang-format off */
#define FIELD(dialects, member, coding, high, low, shift) \
    { #member, offsetof(struct v3d_packet, member), dialects, V3D_FIELD_##coding, (high) - (low) + 1, shift, low }
#define BITS(dialects, member, high, low) FIELD(dialects, member, PLAIN, high, low, 0)
#define BIT(dialects, member, bit) BITS(dialects, member, bit, bit)
#define WORD(dialects, member, byte) BITS(dialects, member, 8 * (byte) + 31, 8 * (byte))
#define LESS_ONE(dialects, member, high, low) FIELD(dialects, member, MINUS_ONE, high, low, 0)
#define SLICE(dialects, member, high, low, shift) FIELD(dialects, member, SLICE, high, low, shift)
#define FIELDS(...) (const struct v3d_field[]){ __VA_ARGS__, { 0 } }

static const struct v3d_field address[] = { WORD(ALL, address, 0), { 0 } };
static const struct v3d_field size[] = { WORD(ALL, size, 0), { 0 } };
static const struct v3d_field range[] = { WORD(ALL, range.least, 0), WORD(ALL, range.most, 4), { 0 } };
static const struct v3d_field z_transform[] = {
    WORD(ALL, z_transform.scale, 0), WORD(ALL, z_transform.offset, 4), { 0 } };
static const struct v3d_field shaders[] = {
    BITS(ALL, shaders.attributes, 4, 0), FIELD(ALL, shaders.address, ALIGNED, 31, 5, 5), { 0 } };
static const struct v3d_field flags[] = {
    BITS(ALL, flags.group, 3, 0), BITS(ALL, flags.on_lower, 5, 4), BITS(ALL, flags.on_higher, 7, 6),
    BITS(ALL, flags.flags, 31, 8), { 0 } };

#define ARRAY_DRAW BITS(ALL, draw.mode, 7, 0), WORD(ALL, draw.count, 1)
#define INDEXED_DRAW \
    BITS(ALL, draw.mode, 5, 0), BITS(ALL, draw.index_type, 7, 6), BITS(ALL, draw.count, 38, 8), \
    BIT(ALL, draw.restart, 39)
#define INDIRECT_DRAW WORD(ALL, draw.address, 5), BITS(ALL, draw.stride_words, 79, 72)
#define TRANSFER \
    BITS(ALL, transfer.buffer, 3, 0), BITS(ALL, transfer.memory_format, 6, 4), BIT(ALL, transfer.flip_y, 7), \
    BITS(ALL, transfer.decimation, 11, 10), BITS(ALL, transfer.image_format, 17, 12), BIT(ALL, transfer.reverse, 19), \
    BIT(ALL, transfer.swap_red_blue, 20), BITS(ALL, transfer.stride, 47, 28), BITS(ALL, transfer.height, 63, 48), \
    WORD(ALL, transfer.address, 8)
#define TARGET_INDEX BITS(V42, target.index, 7, 4), BITS(V71, target.index, 5, 3)
#define COLOUR_TYPE(n) \
    BITS(V42, colours[n].bpp, 8 * (n) + 5, 8 * (n) + 4), BITS(V42, colours[n].type, 8 * (n) + 9, 8 * (n) + 6), \
    BITS(V42, colours[n].clamp, 8 * (n) + 11, 8 * (n) + 10)

/* Revision 10 moved most flags of the shader record up. */
#define MOVED_BIT(member, before, after) BIT(V42 | EARLY, shader.member, before), BIT(LATE, shader.member, after)
/* 7.1 has no default attributes, so the words after them lie one earlier. */
#define MOVED_WORD(member, byte) WORD(V42, shader.member, byte), WORD(V71, shader.member, (byte) - 4)
#define SEGMENTS(pass, low) \
    BITS(ALL, shader.vertex[pass].output_size, (low) + 3, low), \
    BITS(ALL, shader.vertex[pass].extra_segments, (low) + 7, (low) + 4), \
    BITS(ALL, shader.vertex[pass].input_size, (low) + 11, (low) + 8), \
    LESS_ONE(ALL, shader.vertex[pass].input_segments, (low) + 15, (low) + 12)

const struct v3d_packet_form v3d_packet_forms[V3D_PACKET_KINDS] = {
    [V3D_PACKET_NOP] = { "Nop", 1, { 1, 1 }, .fields = NULL },
    [V3D_PACKET_BRANCH] = { "Branch", 16, { 5, 5 }, .fields = address },
    [V3D_PACKET_CALL] = { "Branch to Sub-list", 17, { 5, 5 }, .fields = address },
    [V3D_PACKET_RETURN] = { "Return from Sub-list", 18, { 1, 1 }, .fields = NULL },
    [V3D_PACKET_FLUSH_VERTEX_CACHE] = { "Flush VCD Cache", 19, { 1, 1 }, .fields = NULL },

    [V3D_PACKET_LAYERS] = { "Number of Layers", 119, { 2, 2 }, .fields = FIELDS(LESS_ONE(ALL, count, 7, 0)) },
    [V3D_PACKET_BIN_MODE] = { "Tile Binning Mode Cfg", 120, { 9, 9 }, .fields = FIELDS(
        BITS(ALL, mode.first_block_code, 3, 2), BITS(ALL, mode.block_code, 5, 4),
        LESS_ONE(V42, mode.targets, 11, 8), BITS(V42, mode.most_bpp, 13, 12), BIT(V42, mode.multisample, 14),
        BIT(V42, mode.double_buffer, 15),
        BITS(V71, mode.tile_width_code, 10, 8), BITS(V71, mode.tile_height_code, 13, 11),
        LESS_ONE(ALL, mode.width, 47, 32), LESS_ONE(ALL, mode.height, 63, 48)) },
    [V3D_PACKET_START_BINNING] = { "Start Tile Binning", 6, { 1, 1 }, .fields = NULL },
    [V3D_PACKET_FLUSH] = { "Flush", 4, { 1, 1 }, .fields = NULL },
    [V3D_PACKET_SHADERS] = { "GL Shader State", 64, { 5, 5 }, .fields = shaders },
    [V3D_PACKET_SHADERS_WITH_GEOMETRY] = { "GL Shader State including GS", 66, { 5, 5 }, .fields = shaders },
    [V3D_PACKET_VERTEX_CACHE_SIZE] = { "VCM Cache Size", 71, { 2, 2 }, .fields = FIELDS(
        BITS(ALL, vertex_cache[0], 3, 0), BITS(ALL, vertex_cache[1], 7, 4)) },
    [V3D_PACKET_INDEX_BUFFER] = { "Index Buffer Setup", 44, { 9, 9 }, .fields = FIELDS(
        WORD(ALL, index_buffer.address, 0), WORD(ALL, index_buffer.bytes, 4)) },
    [V3D_PACKET_BASES] = { "Base Vertex Base Instance", 43, { 9, 9 }, .fields = FIELDS(
        WORD(ALL, bases.vertex, 0), WORD(ALL, bases.instance, 4)) },
    [V3D_PACKET_DRAW] = { "Vertex Array Prims", 36, { 10, 10 }, .fields = FIELDS(
        ARRAY_DRAW, WORD(ALL, draw.first, 5)) },
    [V3D_PACKET_DRAW_INSTANCED] = { "Vertex Array Instanced Prims", 38, { 14, 14 }, .fields = FIELDS(
        ARRAY_DRAW, WORD(ALL, draw.instances, 5), WORD(ALL, draw.first, 9)) },
    [V3D_PACKET_DRAW_INDEXED] = { "Indexed Prim List", 32, { 10, 10 }, .fields = FIELDS(
        INDEXED_DRAW, WORD(ALL, draw.first, 5)) },
    [V3D_PACKET_DRAW_INDEXED_INSTANCED] = { "Indexed Instanced Prim List", 34, { 14, 14 }, .fields = FIELDS(
        INDEXED_DRAW, WORD(ALL, draw.instances, 5), WORD(ALL, draw.first, 9)) },
    [V3D_PACKET_DRAW_INDIRECT] = { "Indirect Vertex Array Instanced Prims", 37, { 11, 11 }, .fields = FIELDS(
        ARRAY_DRAW, INDIRECT_DRAW) },
    [V3D_PACKET_DRAW_INDEXED_INDIRECT] = { "Indirect Indexed Instanced Prim List", 33, { 11, 11 }, .fields = FIELDS(
        INDEXED_DRAW, INDIRECT_DRAW) },

    [V3D_PACKET_SWITCHES] = { "Cfg Bits", 96, { 4, 4 }, .fields = FIELDS(
        BIT(ALL, switches.draw_forward, 0), BIT(ALL, switches.draw_reverse, 1), BIT(ALL, switches.clockwise, 2),
        BIT(ALL, switches.depth_offset, 3), BITS(V42, switches.line_shape, 5, 4), BIT(V71, switches.line_shape, 4),
        BIT(V71, switches.depth_bounds, 5), BITS(ALL, switches.oversample, 7, 6), BIT(V71, switches.z_clamp, 10),
        BIT(ALL, switches.wireframe, 11), BITS(ALL, switches.depth_function, 14, 12), BIT(ALL, switches.z_updates, 15),
        BIT(V42, switches.early_z, 16), BIT(V42, switches.early_z_updates, 17), BIT(ALL, switches.stencil, 18),
        BIT(ALL, switches.blend, 19), BIT(ALL, switches.point_fill, 20), BIT(ALL, switches.first_provokes, 21),
        BITS(V71, switches.z_clipping, 23, 22)) },
    [V3D_PACKET_CLIP_WINDOW] = { "Clip Window", 107, { 9, 9 }, .fields = FIELDS(
        BITS(ALL, window.left, 15, 0), BITS(ALL, window.top, 31, 16), BITS(ALL, window.width, 47, 32),
        BITS(ALL, window.height, 63, 48)) },
    [V3D_PACKET_VIEWPORT_OFFSET] = { "Viewport Offset", 108, { 9, 9 }, .fields = FIELDS(
        BITS(ALL, viewport_offset.fine_x, 21, 0), FIELD(ALL, viewport_offset.coarse_x, SIGNED, 31, 22, 0),
        BITS(ALL, viewport_offset.fine_y, 53, 32), FIELD(ALL, viewport_offset.coarse_y, SIGNED, 63, 54, 0)) },
    [V3D_PACKET_XY_SCALE] = { "Clipper XY Scaling", 110, { 9, 9 }, .fields = FIELDS(
        WORD(ALL, xy_scale.x, 0), WORD(ALL, xy_scale.y, 4)) },
    [V3D_PACKET_Z_TRANSFORM] = { "Clipper Z Scale and Offset", 111, { 9, 9 }, .fields = z_transform },
    [V3D_PACKET_Z_TRANSFORM_NO_BAND] = { "Clipper Z Scale and Offset, no guardband", 112, { 0, 9 },
        .fields = z_transform },
    [V3D_PACKET_Z_PLANES] = { "Clipper Z Min/Max Clipping Planes", 109, { 9, 9 }, .fields = range },
    [V3D_PACKET_DEPTH_OFFSET] = { "Depth Offset", 106, { 9, 9 }, .fields = FIELDS(
        SLICE(ALL, depth_offset.factor, 15, 0, 16), SLICE(ALL, depth_offset.units, 31, 16, 16),
        WORD(ALL, depth_offset.limit, 4)) },
    [V3D_PACKET_DEPTH_BOUNDS] = { "Depth Bounds Test Limits", 93, { 0, 9 }, .fields = range },
    [V3D_PACKET_STENCIL] = { "Stencil Cfg", 80, { 6, 6 }, .fields = FIELDS(
        BITS(ALL, stencil.reference, 7, 0), BITS(ALL, stencil.test_mask, 15, 8), BITS(ALL, stencil.function, 18, 16),
        BITS(ALL, stencil.on_stencil_fail, 21, 19), BITS(ALL, stencil.on_depth_fail, 24, 22),
        BITS(ALL, stencil.on_pass, 27, 25), BIT(ALL, stencil.front, 28), BIT(ALL, stencil.back, 29),
        BITS(ALL, stencil.write_mask, 39, 32)) },
    [V3D_PACKET_BLEND_ENABLES] = { "Blend Enables", 83, { 2, 2 }, .fields = FIELDS(BITS(ALL, mask, 7, 0)) },
    [V3D_PACKET_BLEND] = { "Blend Cfg", 84, { 5, 5 }, .fields = FIELDS(
        BITS(ALL, blend.alpha.mode, 3, 0), BITS(ALL, blend.alpha.source, 7, 4),
        BITS(ALL, blend.alpha.destination, 11, 8), BITS(ALL, blend.colour.mode, 15, 12),
        BITS(ALL, blend.colour.source, 19, 16), BITS(ALL, blend.colour.destination, 23, 20),
        BITS(V42, blend.targets, 27, 24), BITS(V71, blend.targets, 31, 24)) },
    [V3D_PACKET_BLEND_CONSTANT] = { "Blend Constant Color", 86, { 9, 9 }, .fields = FIELDS(
        BITS(ALL, halves[0], 15, 0), BITS(ALL, halves[1], 31, 16), BITS(ALL, halves[2], 47, 32),
        BITS(ALL, halves[3], 63, 48)) },
    [V3D_PACKET_WRITE_MASKS] = { "Color Write Masks", 87, { 5, 5 }, .fields = FIELDS(WORD(ALL, mask, 0)) },
    [V3D_PACKET_SAMPLE_STATE] = { "Sample State", 91, { 5, 5 }, .fields = FIELDS(
        BITS(ALL, samples.mask, 3, 0), SLICE(ALL, samples.coverage, 31, 16, 16)) },
    [V3D_PACKET_OCCLUSION_COUNTER] = { "Occlusion Query Counter", 92, { 5, 5 }, .fields = address },
    [V3D_PACKET_POINT_SIZE] = { "Point Size", 104, { 5, 5 }, .fields = size },
    [V3D_PACKET_LINE_WIDTH] = { "Line Width", 105, { 5, 5 }, .fields = size },
    [V3D_PACKET_FLAT_FLAGS] = { "Flat Shade Flags", 98, { 5, 5 }, .fields = flags },
    [V3D_PACKET_NO_PERSPECTIVE_FLAGS] = { "Non-perspective Flags", 100, { 5, 5 }, .fields = flags },
    [V3D_PACKET_CENTROID_FLAGS] = { "Centroid Flags", 89, { 5, 5 }, .fields = flags },
    [V3D_PACKET_ZERO_FLAT_FLAGS] = { "Zero All Flat Shade Flags", 97, { 1, 1 }, .fields = NULL },
    [V3D_PACKET_ZERO_NO_PERSPECTIVE_FLAGS] = { "Zero All Non-perspective Flags", 99, { 1, 1 }, .fields = NULL },
    [V3D_PACKET_ZERO_CENTROID_FLAGS] = { "Zero All Centroid Flags", 88, { 1, 1 }, .fields = NULL },

    [V3D_PACKET_RENDER_MODE] = { "Common", 121, { 9, 9 }, .sub_ids = { 0, 0 }, FIELDS(
        LESS_ONE(ALL, mode.targets, 7, 4), BITS(ALL, mode.width, 23, 8), BITS(ALL, mode.height, 39, 24),
        BITS(V42, mode.most_bpp, 41, 40), BIT(ALL, mode.multisample, 42), BIT(ALL, mode.double_buffer, 43),
        BIT(V71, mode.no_depth_buffer, 44), BIT(ALL, mode.early_z_greater, 45), BIT(ALL, mode.no_early_z, 46),
        BITS(ALL, mode.depth_type, 50, 47), BIT(ALL, mode.early_zs_clear, 51),
        BITS(V71, mode.tile_width_code, 54, 52), BITS(V71, mode.tile_height_code, 57, 55)) },
    [V3D_PACKET_COLOUR_TYPES] = { "Color", 121, { 9, 0 }, .sub_ids = { 1 }, FIELDS(
        COLOUR_TYPE(0), COLOUR_TYPE(1), COLOUR_TYPE(2), COLOUR_TYPE(3)) },
    [V3D_PACKET_ZS_CLEAR] = { "ZS Clear Values", 121, { 9, 9 }, .sub_ids = { 2, 1 }, FIELDS(
        BITS(ALL, zs_clear.stencil, 15, 8), WORD(ALL, zs_clear.z, 2)) },
    [V3D_PACKET_TARGET_PART_1] = { "Part1", 121, { 9, 9 }, .sub_ids = { 3, 2 }, FIELDS(
        TARGET_INDEX, WORD(V42, target.clear[0], 1), SLICE(V42, target.clear[1], 63, 40, 0),
        BITS(V71, target.base, 17, 7), LESS_ONE(V71, target.stride, 24, 18), BITS(V71, target.bpp, 26, 25),
        BITS(V71, target.type_and_clamp, 31, 27), WORD(V71, target.clear[0], 4)) },
    [V3D_PACKET_TARGET_PART_2] = { "Part2", 121, { 9, 9 }, .sub_ids = { 4, 3 }, FIELDS(
        TARGET_INDEX,
        SLICE(V42, target.clear[1], 15, 8, 24), WORD(V42, target.clear[2], 2), SLICE(V42, target.clear[3], 63, 48, 0),
        WORD(V71, target.clear[1], 3), SLICE(V71, target.clear[2], 63, 56, 0)) },
    [V3D_PACKET_TARGET_PART_3] = { "Part3", 121, { 9, 9 }, .sub_ids = { 5, 4 }, FIELDS(
        TARGET_INDEX, SLICE(V42, target.clear[3], 23, 8, 16), BITS(V42, target.row_stride, 39, 24),
        BITS(V42, target.padded_height, 52, 40),
        SLICE(V71, target.clear[2], 31, 8, 8), WORD(V71, target.clear[3], 4)) },
    [V3D_PACKET_LIST_BLOCK_SIZE] = { "Tile List Initial Block Size", 126, { 2, 2 }, .fields = FIELDS(
        BITS(ALL, list_blocks.first_block_code, 1, 0), BIT(ALL, list_blocks.chained, 2)) },
    [V3D_PACKET_SUPERTILES] = { "Supertile Cfg", 122, { 9, 9 }, .fields = FIELDS(
        LESS_ONE(ALL, supertiles.width, 7, 0), LESS_ONE(ALL, supertiles.height, 15, 8),
        BITS(ALL, supertiles.across, 23, 16), BITS(ALL, supertiles.down, 31, 24),
        BITS(ALL, supertiles.tiles_across, 43, 32), BITS(ALL, supertiles.tiles_down, 55, 44)) },
    [V3D_PACKET_LIST_BASE] = { "Tile List Set Base", 123, { 5, 5 }, .fields = FIELDS(
        FIELD(ALL, address, ALIGNED, 31, 6, 6)) },
    [V3D_PACKET_GENERIC_LIST] = { "Start Address of Generic Tile List", 20, { 9, 9 }, .fields = FIELDS(
        WORD(ALL, generic_list.start, 0), WORD(ALL, generic_list.end, 4)) },
    [V3D_PACKET_SUPERTILE] = { "Supertile Coordinates", 23, { 3, 3 }, .fields = FIELDS(
        BITS(ALL, place.column, 7, 0), BITS(ALL, place.row, 15, 8)) },
    [V3D_PACKET_TILE] = { "Tile Coordinates", 124, { 4, 4 }, .fields = FIELDS(
        BITS(ALL, place.column, 11, 0), BITS(ALL, place.row, 23, 12)) },
    [V3D_PACKET_IMPLICIT_TILE] = { "Tile Coordinates Implicit", 125, { 1, 1 }, .fields = NULL },
    [V3D_PACKET_LOAD] = { "Load Tile Buffer General", 30, { 13, 13 }, .fields = FIELDS(
        TRANSFER, BIT(ALL, transfer.force_alpha, 18)) },
    [V3D_PACKET_END_OF_LOADS] = { "End of Loads", 26, { 1, 1 }, .fields = NULL },
    [V3D_PACKET_LIST_FORMAT] = { "Prim List Format", 56, { 2, 2 }, .fields = FIELDS(
        BITS(ALL, list_format.type, 5, 0), BIT(ALL, list_format.strip, 7)) },
    [V3D_PACKET_INSTANCE_ID] = { "Set InstanceID", 54, { 5, 5 }, .fields = FIELDS(WORD(ALL, count, 0)) },
    [V3D_PACKET_DRAW_TILE] = { "Branch to Implicit Tile List", 21, { 2, 2 }, .fields = NULL },
    [V3D_PACKET_STORE] = { "Store Tile Buffer General", 29, { 13, 13 }, .fields = FIELDS(
        TRANSFER, BITS(ALL, transfer.dither, 9, 8), BIT(ALL, transfer.clear, 18)) },
    [V3D_PACKET_CLEAR] = { "Clear Tile Buffers", 25, { 2, 1 }, .fields = FIELDS(
        BIT(V42, clear.targets, 0), BIT(V42, clear.z_and_stencil, 1)) },
    [V3D_PACKET_END_OF_TILE] = { "End of Tile Marker", 27, { 1, 1 }, .fields = NULL },
    [V3D_PACKET_END_OF_RENDERING] = { "End of Rendering", 13, { 1, 1 }, .fields = NULL },

    [V3D_RECORD_SHADER] = { "shader record", .lengths = { 36, 32 }, .fields = FIELDS(
        BIT(ALL, shader.point_size, 0), BIT(ALL, shader.clipping, 1),
        BIT(ALL, shader.vertex[0].reads_vertex_id, 2), BIT(ALL, shader.vertex[0].reads_instance_id, 3),
        BIT(ALL, shader.vertex[0].reads_base_instance, 4),
        BIT(LATE, shader.vertex[0].reads_base_vertex, 5), BIT(LATE, shader.vertex[0].reads_draw_index, 6),
        MOVED_BIT(vertex[1].reads_vertex_id, 5, 7), MOVED_BIT(vertex[1].reads_instance_id, 6, 8),
        MOVED_BIT(vertex[1].reads_base_instance, 7, 9),
        BIT(LATE, shader.vertex[1].reads_base_vertex, 10), BIT(LATE, shader.vertex[1].reads_draw_index, 11),
        MOVED_BIT(writes_z, 8, 12), MOVED_BIT(no_early_z, 9, 13),
        BIT(V42, shader.vertex[0].separate_input, 10), BIT(V42, shader.vertex[1].separate_input, 11),
        MOVED_BIT(centre_w, 12, 15), MOVED_BIT(sample_rate, 13, 16), MOVED_BIT(reads_primitive_id, 14, 17),
        MOVED_BIT(inserts_primitive_id, 15, 18), MOVED_BIT(no_scoreboard, 16, 19),
        MOVED_BIT(lock_at_first_switch, 17, 20), MOVED_BIT(no_implicit_varyings, 18, 21), MOVED_BIT(no_packing, 19, 22),
        BIT(EARLY, shader.never_defer_depth, 20), BIT(LATE, shader.never_defer_depth, 23),
        BITS(ALL, shader.varyings, 31, 24), SEGMENTS(0, 32), SEGMENTS(1, 48), WORD(V42, shader.default_attributes, 8),
        MOVED_WORD(fragment.code, 12), MOVED_WORD(fragment.uniforms, 16),
        MOVED_WORD(vertex[1].program.code, 20), MOVED_WORD(vertex[1].program.uniforms, 24),
        MOVED_WORD(vertex[0].program.code, 28), MOVED_WORD(vertex[0].program.uniforms, 32)) },
    [V3D_RECORD_ATTRIBUTE] = { "attribute record", .lengths = { 16, 16 }, .fields = FIELDS(
        WORD(ALL, attribute.address, 0), FIELD(ALL, attribute.size, WRAPS, 33, 32, 0),
        BITS(ALL, attribute.type, 36, 34), BIT(ALL, attribute.is_signed, 37), BIT(ALL, attribute.normalised, 38),
        BIT(ALL, attribute.as_integer, 39), BITS(ALL, attribute.values_read[0], 43, 40),
        BITS(ALL, attribute.values_read[1], 47, 44), BITS(ALL, attribute.divisor, 63, 48),
        WORD(ALL, attribute.stride, 8), WORD(ALL, attribute.highest_index, 12)) },
    [V3D_RECORD_GEOMETRY] = { "geometry record", .lengths = { 16, 16 }, .fields = FIELDS(
        WORD(ALL, geometry[0].code, 0), WORD(ALL, geometry[0].uniforms, 4), WORD(ALL, geometry[1].code, 8),
        WORD(ALL, geometry[1].uniforms, 12)) },
    [V3D_RECORD_GEOMETRY_COMMON] = { "common geometry parameters", .lengths = { 4, 4 }, .fields = FIELDS(
        BITS(ALL, geometry_common.tessellation, 16, 0), BITS(ALL, geometry_common.output_type, 18, 17),
        FIELD(ALL, geometry_common.instances, WRAPS, 23, 19, 0)) },
    [V3D_RECORD_GEOMETRY_SEGMENTS] = { "geometry parameters", .lengths = { 8, 8 }, .fields = FIELDS(
        BITS(ALL, geometry_segments.tessellation, 23, 0), BITS(ALL, geometry_segments.output_size, 29, 24),
        BITS(ALL, geometry_segments.pack_mode, 31, 30), BITS(ALL, geometry_segments.vertex_segments, 58, 57),
        LESS_ONE(ALL, geometry_segments.output_segments, 61, 59)) },
};
/* clang-format on */

static const struct {
    uint8_t first, last;
    const char *name;
} unused_opcodes[] = {
    { 0, 0, "Halt" },
    { 5, 5, "Flush All State" },
    { 7, 9, "semaphores and waits" },
    { 10, 12, "Z-only rendering" },
    { 14, 14, "transform feedback" },
    { 15, 15, "Branch to Auto-chained Sub-list" },
    { 22, 22, "Branch to Explicit Supertile" },
    { 31, 31, "transform feedback" },
    { 39, 39, "Vertex Array Single Instance Prims" },
    { 55, 55, "Set PrimitiveID" },
    { 57, 57, "Serial Number List Start" },
    { 65, 65, "tessellation" },
    { 67, 67, "tessellation" },
    { 72, 75, "transform feedback" },
    { 76, 77, "cache control" },
};

const char *v3d_unused_opcode_name(uint8_t opcode)
{
    for (size_t i = 0; i < COUNT_OF(unused_opcodes); i++)
        if (opcode >= unused_opcodes[i].first && opcode <= unused_opcodes[i].last)
            return unused_opcodes[i].name;
    return NULL;
}
