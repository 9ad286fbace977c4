/* The register values that start the jobs other than a dispatch. All addresses are the GPU's. */
#ifndef HAL_V3D_JOB_WORDS_H
#define HAL_V3D_JOB_WORDS_H

#include "base/common.h"

/* One frame: a bin job sorts primitives into tiles, then a render job draws the tiles. */
struct v3d_frame {
    uint32_t bin_start, bin_end; /* of the binning list; if they are equal there is no bin job */
    uint32_t render_start, render_end;
    uint32_t tile_memory, tile_memory_bytes; /* where the binner writes each tile's list, until it overflows */
    uint32_t tile_state;
};

/* One job of the texture formatting unit (TFU), which copies images between layouts. Named as its registers are. */
struct v3d_transfer {
    uint32_t icfg, iia, iis, ica, iua;
    uint32_t ioa, ios;
    uint32_t ioc; /* V3D 7.1 only */
    uint32_t coefficients[4];
};

#endif
