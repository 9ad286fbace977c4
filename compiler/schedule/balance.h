/* Gives the mul ALU a share of the work where the add ALU has most of it. */
#ifndef COMPILER_SCHEDULE_BALANCE_H
#define COMPILER_SCHEDULE_BALANCE_H

#include "compiler/vir/vir.h"

void schedule_balance(struct vir_program *program, struct arena *scratch);

#endif
