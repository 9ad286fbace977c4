/* GPU memory: whole pages of the bus's RAM window, mapped at GPU addresses. Regions may go in any order.
 * These calls touch no register; the next job flushes the MMU. */
#ifndef HAL_V3D_MEMORY_H
#define HAL_V3D_MEMORY_H

#include "hal/v3d/v3d.h"

struct v3d_region {
    uint32_t address; /* on the GPU; a multiple of the page size */
    uint32_t bytes;   /* as asked for */
    uint8_t *data;    /* on the CPU: contiguous, and zeroed at first */
};

/* Maps `bytes` (0 is allowed) at a free address, with at least 4 spare bytes and then an unmapped page behind them.
 * Fails with ERROR_TOO_LARGE if the window or the list of regions is full. */
MUST_USE bool v3d_map(struct v3d *v3d, uint32_t bytes, struct v3d_region *region, struct error *error);

/* Maps just the pages that hold `bytes` from `address`. Also fails, with ERROR_INVALID, if the address is not that of
 * a page, or if the region is empty, covers page 0, wraps or overlaps another. */
MUST_USE bool v3d_map_at(struct v3d *v3d, uint32_t address, uint32_t bytes, struct v3d_region *region,
                         struct error *error);

/* Unmaps the region that starts at `address`, if there is one. */
void v3d_unmap(struct v3d *v3d, uint32_t address);
void v3d_unmap_all(struct v3d *v3d);

/* Where the CPU sees `bytes` from a GPU address, or NULL unless they all lie in the pages of one region. */
uint8_t *v3d_find(const struct v3d *v3d, uint32_t address, uint32_t bytes);

#endif
