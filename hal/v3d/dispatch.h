/* The words that start a compute job. */
#ifndef HAL_V3D_DISPATCH_H
#define HAL_V3D_DISPATCH_H

#include "hal/v3d/v3d.h"

enum {
    V3D_DISPATCH_WORDS = 7,
    V3D_MAX_WORKGROUPS = 65535, /* along one axis */
};

struct v3d_dispatch {
    uint32_t words[V3D_DISPATCH_WORDS]; /* CFG0 to CFG6 */
};

struct v3d_launch {
    uint32_t workgroup_size[3];
    uint32_t workgroups[3];
    uint32_t threads; /* 2 or 4 */
    bool single_segment, uses_barrier;
    bool packs_workgroups;   /* a supergroup may hold several workgroups */
    uint32_t code, uniforms; /* GPU addresses; even an empty uniform stream needs a mapped one */
};

/* Fails with ERROR_INVALID on a count or size of 0 (skip such a launch), and with ERROR_GPU_LIMIT beyond the GPU. */
MUST_USE bool v3d_build_dispatch(const struct v3d_identity *identity, const struct v3d_launch *launch,
                                 struct v3d_dispatch *dispatch, struct error *error);

/* The threads per QPU that the words ask for: 2 or 4. */
static inline uint32_t v3d_dispatch_threads(const struct v3d_dispatch *dispatch)
{
    return dispatch->words[5] & 1 ? 4 : 2;
}

#endif
