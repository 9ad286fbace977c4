/* Lets the last writes of a graphics shader stand in the delay slots of the switch that ends it:
 *
 *     vfpack tlb, r, g                  vfpack tlb, r, g ; thrsw
 *     vfpack tlb, b, a                  vfpack tlb, b, a
 *     thrsw                    =>       nop
 *     nop
 *     nop
 */
#ifndef COMPILER_EMIT_ENDING_H
#define COMPILER_EMIT_ENDING_H

#include "compiler/emit/packer.h"

/* On finished code, where the target of a branch is a slot. */
void emit_advance_thread_end(struct packer *packer);

#endif
