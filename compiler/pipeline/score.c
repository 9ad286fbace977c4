/* The choice of double-buffering (docs/hardware/shader-stages.md, §12). The weights and bounds are those of v3dv. */
#include "compiler/graphics.h"

enum {
    COST_OF_LOOKUP = 4,
    MOST_GEOMETRY = 200000, /* halved tiles shade more vertices twice */
    LEAST_RENDER = 200,     /* below this there is too little shading to hide a store behind */
};

static uint64_t cost_of(const struct kernel *program)
{
    const struct kernel_statistics *counts = &program->statistics;
    return program->code_count + (uint64_t)COST_OF_LOOKUP * (counts->lookups + counts->spills + counts->fills);
}

void graphics_score_draw(struct graphics_score *score, const struct graphics_pipeline *pipeline, uint64_t vertices)
{
    /* One vertex more than the bound decides as well as any number, and cannot overflow. */
    score->geometry +=
        (vertices <= MOST_GEOMETRY ? vertices : MOST_GEOMETRY + 1) * cost_of(pipeline->programs[STAGE_VERTEX]);
    score->render += cost_of(pipeline->programs[STAGE_FRAGMENT]);
}

bool graphics_score_favours_double_buffer(const struct graphics_score *score)
{
    return score->geometry <= MOST_GEOMETRY && score->render >= LEAST_RENDER;
}
