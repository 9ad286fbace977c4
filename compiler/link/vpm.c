/* The order of the fall-backs is that of Mesa's v3d_compute_vpm_config. */
#include "compiler/link/vpm.h"

enum {
    SECTOR_ROWS = 8,
    MAX_GEOMETRY_SECTORS = 16,
    LEAST_CACHE = 2, /* in batches; GFXH-1744 forbids 1 */
    MOST_CACHE = 4,
    MOST_EXTRA_SEGMENTS = 3,
};

/* A narrower batch has fewer lanes, each with more rows of a sector. */
static const uint8_t widths[] = { 16, 8, 4, 1 };

/* Takes the widest batch, and then the most vertex segments, that `budget` allows. */
static bool fit_geometry(uint32_t rows, uint32_t budget, struct graphics_vpm *vpm)
{
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const uint32_t sectors = divide_up(rows, SECTOR_ROWS * QPU_LANES / widths[i]);
        for (uint32_t extra = MOST_EXTRA_SEGMENTS + 1; sectors <= MAX_GEOMETRY_SECTORS && extra-- > 0;) {
            if ((LEAST_CACHE + extra) * vpm->vertex_sectors + sectors > budget)
                continue;
            vpm->cache_batches = LEAST_CACHE;
            vpm->extra_segments = vpm->geometry_limit = (uint8_t)extra;
            vpm->geometry_sectors = (uint8_t)sectors;
            vpm->geometry_width = widths[i];
            return true;
        }
    }
    return false;
}

bool vpm_configure(struct vpm_demand demand, uint32_t sectors, struct graphics_vpm *vpm, struct error *error)
{
    const uint32_t most_rows = MAX_GEOMETRY_SECTORS * SECTOR_ROWS * QPU_LANES;
    vpm->vertex_sectors = (uint8_t)divide_up(max_u32(demand.vertex_rows, 1), SECTOR_ROWS);
    if (demand.geometry_rows > most_rows)
        return error_set(error, ERROR_GPU_LIMIT, "the geometry shader's output needs %u words (the GPU's limit is %u)",
                         demand.geometry_rows, most_rows);
    if (demand.geometry_rows) {
        if (fit_geometry(demand.geometry_rows, sectors / 2, vpm) || fit_geometry(demand.geometry_rows, sectors, vpm))
            return true;
        return error_set(error, ERROR_GPU_LIMIT, "the vertex and geometry shaders need %u sectors, and the VPM has %u",
                         LEAST_CACHE * vpm->vertex_sectors + divide_up(demand.geometry_rows, SECTOR_ROWS * QPU_LANES),
                         sectors);
    }
    const uint32_t segments = sectors / 2 / vpm->vertex_sectors;
    if (segments < LEAST_CACHE)
        return error_set(error, ERROR_GPU_LIMIT, "the vertex shader needs %u sectors, and half the VPM has %u",
                         LEAST_CACHE * (uint32_t)vpm->vertex_sectors, sectors / 2);
    vpm->cache_batches = (uint8_t)min_u32(max_u32(segments - 1, LEAST_CACHE), MOST_CACHE);
    return true;
}
