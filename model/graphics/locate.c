/* What a lane of a graphics stage works on, in words for a message. */
#include "model/graphics/fragments.h"
#include "model/graphics/stages.h"

#include <stdio.h>

void model_stage_locate(const struct model_run *run, const struct model_thread *thread, uint32_t lane,
                        struct model_invocation *invocation)
{
    (void)run;
    char *words = invocation->words;
    if (thread->program->key.stage == &model_fragment_stage) {
        const struct model_fragment_batch *batch = thread->context;
        invocation->pixel[0] = model_batch_x(batch, lane);
        invocation->pixel[1] = model_batch_y(batch, lane);
        snprintf(words, sizeof invocation->words, "the fragment at (%u, %u)", invocation->pixel[0],
                 invocation->pixel[1]);
        return;
    }
    const struct model_vertex_batch *batch = thread->context;
    const struct model_group *group = batch->group;
    const uint32_t column = min_u32(batch->first_column + lane, batch->columns->count - 1);
    if (batch->columns == &group->outputs)
        snprintf(words, sizeof invocation->words, "primitive %u", group->inputs[column].primitive_id);
    else if (group->keys[column].instance)
        snprintf(words, sizeof invocation->words, "vertex %u of instance %u", group->keys[column].id,
                 group->keys[column].instance);
    else
        snprintf(words, sizeof invocation->words, "vertex %u", group->keys[column].id);
}
