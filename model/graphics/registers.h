/* The registers that start and follow bin and render jobs (docs/hardware/control-lists.md, section 1). */
#ifndef MODEL_GRAPHICS_REGISTERS_H
#define MODEL_GRAPHICS_REGISTERS_H

#include "hal/v3d/packets.h"
#include "model/state.h"

struct model_list;

enum {
    GRAPHICS_STEPS_AT_ONCE = 2000 /* of the fixed units, before the QPUs and the driver get a turn */
};

/* Offsets are in the core. Each returns false at one that is not theirs. */
bool model_lists_read(const struct model *model, uint32_t offset, uint32_t *value);
bool model_lists_write(struct model *model, uint32_t offset, uint32_t value);

/* For the two launchers. */
void model_lists_note_position(const struct model_list *list, enum v3d_pass pass);
void model_lists_finish(struct model *model, enum v3d_pass pass);

#endif
