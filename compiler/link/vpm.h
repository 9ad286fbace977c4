/* Shares the VPM out among the programs of one job (docs/hardware/shader-stages.md, §5). */
#ifndef COMPILER_LINK_VPM_H
#define COMPILER_LINK_VPM_H

#include "compiler/graphics.h"

/* Rows for one lane. */
struct vpm_demand {
    uint32_t vertex_rows;   /* the larger of the vertex shader's input and its output */
    uint32_t geometry_rows; /* its output; 0 without a geometry shader */
};

/* Sets the sizes in `vpm`. The bin job and the render job run at once, so each aims at half of the `sectors`.
 * Fails with ERROR_GPU_LIMIT if not even all of them will do. */
MUST_USE bool vpm_configure(struct vpm_demand demand, uint32_t sectors, struct graphics_vpm *vpm, struct error *error);

#endif
