/* What an instruction has just done, in words. */
#ifndef MODEL_OBSERVE_TRACE_H
#define MODEL_OBSERVE_TRACE_H

#include "model/observe/observer.h"

enum {
    MODEL_TRACE_BYTES = 1024
};

/* For an observer's `instruction_done`. Gives the instruction, then each place that it wrote with its new value:
 *
 *     [6] add rf4, rf3, r1; nop; ldunif -> rf4 = 0 1 2 3 4 5 6 7 8 9 a b c d e f; r5 = ffff
 *
 * Values are hexadecimal. One that is the same in all lanes stands once, and an undefined digit is a question mark. */
void model_trace_instruction(const struct model_run *run, const struct model_thread *thread,
                             const struct model_step *step, char text[MODEL_TRACE_BYTES]);

#endif
