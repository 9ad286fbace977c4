/* Drawing one tile's list: its primitives are shaded again, group by group, and then rasterised in their order. */
#ifndef MODEL_GRAPHICS_TILE_DRAWING_H
#define MODEL_GRAPHICS_TILE_DRAWING_H

#include "model/graphics/frames.h"
#include "model/graphics/tile_buffer.h"

struct model_tile_drawing;

struct model_tile_drawing *model_tile_drawing_create(struct model_run *run, struct model_tile_buffer *tile);

void model_tile_drawing_begin(struct model_tile_drawing *drawing, const struct model_tile_list *list);

/* Whether the list is drawn, and all its threads have ended. */
bool model_tile_drawing_is_done(const struct model_tile_drawing *drawing);

/* Takes one step. False if it must wait for threads. */
bool model_tile_drawing_step(struct model_tile_drawing *drawing, uint64_t now);

#endif
