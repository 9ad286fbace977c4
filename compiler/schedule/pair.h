/* Prepares a program for dual issue before it gets registers. */
#ifndef COMPILER_SCHEDULE_PAIR_H
#define COMPILER_SCHEDULE_PAIR_H

#include "compiler/vir/vir.h"

/* Interleaves each block's instructions as they can pair, without raising the pressure above `registers`, and hints
 * at an accumulator for the values that would otherwise overload the read ports. Returns an estimate of the slots
 * that a thread will run. */
uint64_t schedule_pairs(struct vir_program *program, uint32_t registers, struct arena *scratch);

#endif
