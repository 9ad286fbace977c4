/* What the shader stages add to the core (docs/hardware/shader-stages.md). The rules G1 onwards are in its section 9.
 */
#ifndef MODEL_GRAPHICS_STAGES_H
#define MODEL_GRAPHICS_STAGES_H

#include "hal/v3d/packets.h"
#include "model/core/machine.h"

extern const struct model_stage model_vertex_stages[V3D_PASSES], model_geometry_stages[V3D_PASSES];
extern const struct model_stage model_fragment_stage;

/* Checks what must hold when a thread of a vertex or geometry stage ends. */
void model_vertex_thread_ended(struct model_run *run, struct model_thread *thread);

/* The launchers' `locate`, for a thread of any stage. */
void model_stage_locate(const struct model_run *run, const struct model_thread *thread, uint32_t lane,
                        struct model_invocation *invocation);

/* stage_rules.c: the `admit` of every stage, for the rules within one instruction. */
void model_stage_admit(struct model_run *run, const struct model_thread *thread, struct model_step *step);

/* Whether the instruction writes that register, by name or through ldunif and its like. */
bool model_step_writes(enum qpu_version version, const struct model_step *step, uint32_t number);

/* Whether an instruction from `nearest` to `farthest` before this one had the trait. 0 is this one. */
static inline bool model_thread_follows(const struct model_thread *thread, enum model_trait trait, uint32_t nearest,
                                        uint32_t farthest)
{
    for (uint32_t distance = nearest; distance <= farthest; distance++)
        if ((thread->history >> 8 * distance) & trait)
            return true;
    return false;
}

/* A shader may leave an output undefined, and Mesa's code then stores whatever a register holds. Our compiler never
 * does, so in its code that is a fault. */
static inline void model_check_output(const struct model_run *run, const struct model_thread *thread, const char *use,
                                      const struct model_value *value, uint32_t lanes)
{
    if (run->model->strictness == MODEL_OWN_CODE)
        model_thread_needs_defined(run, thread, use, value, lanes, UINT32_MAX);
}

/* A result that nothing may use. */
static inline void model_give_nothing(const struct model_thread *thread, struct model_value *result)
{
    model_value_blank(result, origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc));
    model_value_fill_blank(result);
}

#endif
