/* Facts about tiles and the tile buffer's formats (docs/hardware/control-lists.md, sections 2 and 7). */
#ifndef HAL_V3D_TILES_H
#define HAL_V3D_TILES_H

#include "hal/v3d/packets.h"

enum {
    V3D_MOST_TARGETS_42 = 4,
    V3D_MOST_TARGETS = 8,
    V3D_MOST_FRAME_SIDE = 4096,
    V3D_MOST_LAYERS = 256,
    V3D_MOST_ATTRIBUTES = 16,
    V3D_SAMPLES = 4, /* of a multisampled pixel */
    V3D_TILE_SIZES = 7,

    V3D_FIRST_BLOCK_BYTES = 64, /* of a tile's list, at block size code 0 */
    V3D_LIST_CHUNK_BYTES = 4096,
    V3D_UNASKED_CHUNKS = 2, /* taken from the tile allocation memory with no OUTOMEM */
    V3D_TILE_STATE_BYTES = 256,
    V3D_LIST_READ_AHEAD_42 = 256,
    V3D_LIST_READ_AHEAD = 1024,
};

/* From 64 x 64 down to 8 x 8. A side is 8 << its code. */
extern const struct v3d_tile_size {
    uint8_t width_code, height_code;
} v3d_tile_sizes[V3D_TILE_SIZES];

/* What the tile buffer must be for a load or store in an image format. */
struct v3d_image_format_info {
    const char *name; /* NULL for a code that no format has */
    bool is_depth;    /* or stencil */
    uint8_t type;     /* enum v3d_internal_type, or enum v3d_depth_type */
    uint8_t bpp;      /* enum v3d_bpp */
};

extern const struct v3d_image_format_info v3d_image_formats[V3D_IMAGE_FORMATS];

/* The codes of 7.1's field "type and clamp". */
struct v3d_type_and_clamp {
    uint8_t code;
    uint8_t type;  /* enum v3d_internal_type */
    uint8_t clamp; /* enum v3d_clamp */
};

/* Both give NULL if there is no such row. 32-bit integers have a code with a clamp, although it does nothing. */
const struct v3d_type_and_clamp *v3d_type_and_clamp_by_code(uint32_t code);
const struct v3d_type_and_clamp *v3d_type_and_clamp_by_meaning(enum v3d_internal_type type, enum v3d_clamp clamp);

#endif
