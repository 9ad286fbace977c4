/* Plans for moving code. `anchors` says for each instruction which other one it is to stand directly before, or is 0
 * for one that stays. Those with one anchor keep their order. */
#ifndef COMPILER_OPTIMISE_MOTION_H
#define COMPILER_OPTIMISE_MOTION_H

#include "compiler/optimise/passes.h"

/* For each value, the last place that needs its register. One that is made before a loop and used in it lives to
 * that loop's end. */
ir_value *motion_live_ends(const struct outline *source, struct arena *arena);

/* Each returns whether it moved anything. */
bool motion_plan_hoisting(const struct optimise_pass *pass, const ir_value *live_ends, ir_value *anchors);
bool motion_plan_sinking(const struct optimise_pass *pass, const ir_value *live_ends, ir_value *anchors);

/* Copies the live code as planned. */
void motion_apply(const struct outline *source, const ir_value *anchors, struct ir_program *result, struct arena *arena,
                  struct arena *scratch);

/* Moves each pure value that is used outside its arm to just before the outermost IF that it has to leave. */
void motion_lift_revived(struct ir_program *program, struct arena *arena, struct arena *scratch);

#endif
