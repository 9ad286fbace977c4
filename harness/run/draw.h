/* Makes the jobs of a test's draws and clears. As in Google's Amber, each is a frame of its own, which loads the
 * attachments from their buffers and stores them back. */
#ifndef HARNESS_RUN_DRAW_H
#define HARNESS_RUN_DRAW_H

#include "harness/run/binding.h"

/* What a pipeline is to clear to. */
struct draw_clear_values {
    float colour[RUNTIME_CHANNELS], depth;
    uint32_t stencil;
};

#define DRAW_FIRST_CLEAR_VALUES ((struct draw_clear_values){ .depth = 1 })

/* Takes a clear command that only sets a value. */
void draw_set_clear_value(struct draw_clear_values *values, const struct test_clear *clear);

/* For both, `set` has just been started on the command's pipeline, and is finished once the job has run. `code` is as
 * for `runtime_frame_job`. */
MUST_USE bool draw_clear_job(struct binding_set *set, const struct draw_clear_values *values, struct runtime_job *job,
                             struct error *error);
MUST_USE bool draw_job(struct binding_set *set, const struct test_draw *command,
                       const struct graphics_pipeline *programs, struct runtime_job *job, uint32_t code[STAGE_COUNT],
                       struct error *error);

/* Room enough for the vertices that a draw brings, and for what the binner is likely to ask for. */
uint64_t draw_bytes(const struct test_draw *command);

#endif
