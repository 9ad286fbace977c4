/* Keeps much-used uniforms in registers that would otherwise stay empty. */
#ifndef COMPILER_SCHEDULE_CONSTANTS_H
#define COMPILER_SCHEDULE_CONSTANTS_H

#include "compiler/vir/vir.h"

/* Raises the pressure nowhere beyond `registers`. */
void schedule_hold_constants(struct vir_program *program, uint32_t registers, struct arena *scratch);

#endif
