/* Instruction selection: from the lowered IR, in its planned order, to VIR. */
#ifndef COMPILER_SELECT_SELECT_H
#define COMPILER_SELECT_SELECT_H

#include "compiler/schedule/plan.h"
#include "compiler/vir/vir.h"

/* `order` and `roles` come from plan_batches. The result has no dead code, and lives in `arena`. */
void select_instructions(const struct plan *plan, index_list order, const uint8_t *roles, const struct target *target,
                         struct arena *arena, struct vir_program *vir);

#endif
