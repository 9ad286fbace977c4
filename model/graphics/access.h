/* Memory as the fixed units see it: the list readers, the vertex fetcher and the tile buffer. */
#ifndef MODEL_GRAPHICS_ACCESS_H
#define MODEL_GRAPHICS_ACCESS_H

#include "model/core/machine.h"

/* What the model puts where silicon would leave anything: a wrong colour, and as a float about 0.7. */
#define GRAPHICS_JUNK 0x3f3a5cc3u

/* Any alignment. `use` names the access in messages. Both return false after an objection. */
bool model_read_bytes(struct model_run *run, uint32_t address, void *bytes, uint32_t count, const char *use);
bool model_write_bytes(struct model_run *run, uint32_t address, const void *bytes, uint32_t count, const char *use);

/* Accounts for steps of a fixed unit, each of which takes a clock. */
static inline void model_spend_steps(struct model_run *run, uint32_t steps)
{
    model_run_spend(run, steps, steps);
}

#endif
