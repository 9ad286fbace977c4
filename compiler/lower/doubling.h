/* Lets a divergent loop do two rounds for each branch. All its work is under the mask anyway, so the second round needs
 * no test of its own: if no lane is left, it changes nothing.
 *
 *     LOOP                                LOOP
 *       mask = LOOP_PHI true, again         mask = LOOP_PHI true, again2
 *       x = LOAD a[i] under mask            x = LOAD a[i] under mask
 *       again = mask & (i + 1 < n)          again = mask & (i + 1 < n)
 *     END_LOOP BALLOT(again)                x2 = LOAD a[i + 1] under again
 *                                           again2 = again & (i + 2 < n)
 *                                         END_LOOP BALLOT(again2)
 *
 * That pays in two kinds of loop. A short one spends much of its time on the branch and on waiting for its loads, which
 * two rounds can share. One that carries more values than there are registers sends some through memory in each round;
 * with the two rounds interleaved, each of those makes the trip once for both. */
#ifndef COMPILER_LOWER_DOUBLING_H
#define COMPILER_LOWER_DOUBLING_H

#include "compiler/ir/ir.h"

/* Takes a lowered program and keeps it one. Returns whether any loop was doubled; if so, the new instructions are in
 * `arena`. */
bool lower_double_loops(struct ir_program *program, uint32_t registers, struct arena *arena, struct arena *scratch);

#endif
