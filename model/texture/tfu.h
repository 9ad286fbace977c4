/* The texture formatting unit: its registers (board/tfu_registers.c) and its job (tfu.c). */
#ifndef MODEL_TEXTURE_TFU_H
#define MODEL_TEXTURE_TFU_H

#include "model/core/run.h"

extern const struct model_launcher model_tfu_launcher;

/* `offset` is in the hub. Each returns false if it is not one of the TFU's. */
bool model_tfu_read(const struct model *model, uint32_t offset, uint32_t *value);
bool model_tfu_write(struct model *model, uint32_t offset, uint32_t value);

#endif
