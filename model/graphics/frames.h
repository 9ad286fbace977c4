/* Binned frames: what a bin job leaves for a render job (docs/hardware/control-lists.md, sections 2 and 10).
 *
 * Nobody knows the format of the tile lists, so the model keeps its own, outside GPU memory. But it takes as much of
 * the tile allocation memory as lists would, asks for overflow pools when that is gone, and fills what it takes with
 * noise. The render job checks that noise, and so notices a driver that has freed or reused the memory too soon. */
#ifndef MODEL_GRAPHICS_FRAMES_H
#define MODEL_GRAPHICS_FRAMES_H

#include "base/list.h"
#include "model/graphics/assembly.h"

/* A primitive in the tile lists. */
struct model_binned {
    const struct model_draw *draw;
    struct model_input input;
    uint32_t end;           /* see `model_group_ends` */
    int32_t screen[3][2];   /* Xs and Ys, as the bin job's shaders gave them */
    const float (*clip)[4]; /* of its vertices, if it must be clipped; else NULL */
};

struct model_tile_list {
    LIST_OF(const struct model_binned *) primitives;
    uint32_t bytes_left; /* in its latest block */
};

struct model_frame {
    struct arena *arena;
    struct model_frame *next;
    struct model_frame_size size;
    uint32_t layers;
    uint32_t first_block_bytes, block_bytes;
    bool multisample;        /* 4.2 */
    uint32_t address, bytes; /* of the tile allocation memory */
    uint32_t noise;
    bool is_binned, is_rendered;

    struct model_tile_list *lists; /* by layer, row and column */
    index_list chunks;             /* the addresses of those that it has taken */
    uint32_t bytes_owed;           /* in blocks for which no chunk has been taken yet */
    uint32_t chunk_bytes_left;
    bool has_asked; /* for a pool, and got none yet */
};

/* Starts the frame that the bin job's registers and its latest packet, the mode, describe. NULL after an objection. */
struct model_frame *model_frame_begin(const struct model_list *list, uint32_t layers);

void model_frame_add(struct model_run *run, struct model_frame *frame, uint32_t tile,
                     const struct model_binned *primitive);

/* Takes the memory for all that has been added. False while the binner must wait for a pool, or after an objection. */
bool model_frame_take_memory(struct model_run *run, struct model_frame *frame);

/* Frees all frames. No job may be running. */
void model_frames_forget(struct model *model);

/* For the render job, whose latest packet draws a tile: the frame whose first blocks include `address`, with its memory
 * checked; and a list of it, by the address of its first block. Each gives NULL after an objection. */
struct model_frame *model_frame_find(const struct model_list *list, uint32_t address);
const struct model_tile_list *model_frame_list(const struct model_list *list, const struct model_frame *frame,
                                               uint32_t address);

#endif
