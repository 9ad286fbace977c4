/* The rasteriser: from one primitive to the quads that it covers in the present tile. */
#ifndef MODEL_GRAPHICS_RASTERISER_H
#define MODEL_GRAPHICS_RASTERISER_H

#include "model/graphics/fragments.h"
#include "model/graphics/shapes.h"

struct model_rasteriser {
    struct model_fragments *fragments;
    struct model_shapes shapes;
    double depth_offset;

    uint32_t shapes_begun;
    const struct model_shape *shape; /* or NULL between shapes */
    struct model_box box;            /* its part of the tile */
    double across[CORNER_VALUES], down[CORNER_VALUES];
    uint32_t row_end;       /* where the shape ends in this row of quads */
    struct model_quad quad; /* the next to look at */
};

/* `shapes` are made, and `quad` has all but its place. */
void model_rasteriser_begin(struct model_rasteriser *rasteriser);

/* Goes on through the quads, and returns whether it has done them all; if not, it waits for a free thread. */
bool model_rasteriser_run(struct model_rasteriser *rasteriser, uint64_t now);

#endif
