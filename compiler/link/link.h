/* Fits a graphics shader between its neighbours.
 *
 * The reader leaves `OUTPUT value, slot` for every scalar that a shader declares. Linking keeps those that the next
 * stage reads, in the order in which it reads them, and adds what the fixed hardware expects of a shader. For a vertex
 * shader whose fragment shader reads only slot 5:
 *
 *     OUTPUT x, y, z, w     position           STORE_ROW the screen's x, y and z, and 1 / w       rows 0 to 3
 *     OUTPUT a              slot 4      =>
 *     OUTPUT b              slot 5             STORE_ROW b                                        row 4
 *
 * All that only `a` needed is then dead. So the stages are linked and compiled from the last to the first. */
#ifndef COMPILER_LINK_LINK_H
#define COMPILER_LINK_LINK_H

#include "compiler/graphics.h"
#include "compiler/ir/ir.h"
#include "compiler/target.h"

struct link_request {
    enum kernel_stage stage;
    const struct target *target;
    const struct graphics_source *source;

    /* For a vertex or a geometry shader */
    bool feeds_rasteriser;
    const uint8_t *slots; /* the enum ir_slot of each scalar that the next shader reads */
    uint32_t slot_count;
    uint8_t first_location; /* as in struct ir_graphics */

    /* For a fragment shader */
    enum graphics_primitive primitive; /* that is rasterised */
    uint32_t clip_distances;           /* that the stage before writes */
};

struct link_result {
    struct ir_program program; /* with a module of its own */
    uint32_t output_rows;      /* of the VPM, for one lane */
    uint32_t tile_registers;   /* that the tile-buffer writes of a fragment shader may read */
    bool disables_early_z;
};

/* `program` is as the reader left it, and stays so. The result lives in `arena`. */
void link_program(const struct ir_program *program, const struct link_request *request, struct arena *arena,
                  struct link_result *result);

#endif
