/* What a graphics shader takes and gives. The reader names each scalar by its slot, and compiler/link turns the
 * outputs into what the hardware wants: rows of the VPM, or writes to the tile buffer. */
#ifndef COMPILER_IR_STAGES_H
#define COMPILER_IR_STAGES_H

#include "base/common.h"

enum {
    IR_MAX_LOCATIONS = 32,
    IR_MAX_CLIP_DISTANCES = 8,
};

/* Component c of location l is slot 4 l + c. The built-ins follow. */
enum ir_slot {
    IR_SLOT_POSITION = 4 * IR_MAX_LOCATIONS,
    IR_SLOT_POINT_SIZE = IR_SLOT_POSITION + 4,
    IR_SLOT_CLIP_DISTANCE,
    IR_SLOT_LAYER = IR_SLOT_CLIP_DISTANCE + IR_MAX_CLIP_DISTANCES,
    IR_SLOT_PRIMITIVE_ID,
    IR_SLOT_INSTANCE_ID, /* these three are a vertex shader's inputs, in the order of their rows */
    IR_SLOT_BASE_INSTANCE,
    IR_SLOT_VERTEX_ID,
    IR_SLOT_POINT_COORD, /* as the hardware gives it: t falls with y */
    IR_SLOT_DEPTH = IR_SLOT_POINT_COORD + 2,
    IR_SLOT_SAMPLE_MASK,
    IR_SLOT_COUNT,
};

enum ir_interpolation {
    IR_SMOOTH,
    IR_CENTROID,
    IR_NOPERSPECTIVE,
    IR_FLAT,
};

/* What the hardware tells a thread. */
enum ir_stage_value {
    IR_STAGE_COLUMN, /* the pixel's, as integers */
    IR_STAGE_ROW,
    IR_STAGE_X, /* of the pixel's centre, or with sample-rate shading of the sample, as floats */
    IR_STAGE_Y,
    IR_STAGE_Z,
    IR_STAGE_W,
    IR_STAGE_REVERSED, /* 1 if the primitive faces away, else 0 */
    IR_STAGE_SAMPLE,
    IR_STAGE_INVOCATION, /* of a geometry shader */
    IR_STAGE_VALUE_COUNT,
};

enum ir_fragment_op {
    IR_DERIVATIVE_X,
    IR_DERIVATIVE_Y,
    IR_ALPHA_TO_COVERAGE,
};

/* The config byte of a tile-buffer write that goes on with an access, or begins the default one. */
enum {
    IR_TILE_DEFAULT = 0xff,
    IR_TILE_RASTERISER_Z = 0x84,
    IR_TILE_SHADER_Z = 0x8c,
};

/* So many of a shader's last tile-buffer writes may pack their own word, and so hold two registers instead of one. */
enum {
    IR_PACKING_WRITES = 2
};

struct ir_graphics {
    /* From the reader */
    bool written[IR_SLOT_COUNT]; /* some instruction stores to the output */
    uint32_t flat_locations;     /* a bit for each of its outputs that is flat or holds integers */
    bool uses_quads;             /* it takes derivatives, so its helper lanes must have true values */
    bool early_tests, per_sample;
    uint8_t output_primitive; /* of a geometry shader, as are the next two: an enum graphics_primitive */
    uint32_t max_vertices, invocations;

    /* From linking */
    bool rasteriser_gives_primitive_id; /* to a fragment shader, as its first varying */
    uint8_t first_location;             /* for a coordinate shader: that of the first attribute record */
};

#endif
