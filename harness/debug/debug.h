/* What the harness does around each job for the author of its shaders: it prints what they print, checks and traces
 * them as the options ask, and says in the source's terms why a job failed.
 *
 *     debug_watch(execution, programs, count)                 once they are loaded, just before the job
 *     debug_finish(execution, programs, count, done, error)   after the job, while its memory is still there */
#ifndef HARNESS_DEBUG_DEBUG_H
#define HARNESS_DEBUG_DEBUG_H

#include "harness/run/execute.h"
#include "model/fault.h"

/* One program of the job. */
struct debug_program {
    struct outcome_kernel *compiled; /* NULL for the machine code of a .job */
    uint32_t code_address;
    const uint32_t *workgroups; /* of a compute job, along each axis */

    /* The rest is debug.c's and its helpers'. */
    struct execution *execution;
    struct arena *arena; /* lasts until the job's end */
    const char *finding; /* what --check has found, or NULL */
    uint32_t finding_line;
};

/* The GPU memory that the program's prints and probes need. */
uint64_t debug_bytes(const struct kernel *kernel);

void debug_watch(struct execution *execution, struct debug_program *programs, uint32_t count);

/* If the job is not `done`, rewrites its error. Returns `done`. */
bool debug_finish(struct execution *execution, struct debug_program *programs, uint32_t count, bool done,
                  struct error *error);

/* For the files of this folder. */

static inline const struct runtime_memory *debug_buffer(const struct debug_program *program,
                                                        enum kernel_debug_binding binding)
{
    return &program->execution->bound.debug->buffers[program->compiled->kernel.stage][binding];
}

/* For an invocation that the model names: in a workgroup that has more than the GPU can start, it knows only the lane.
 */
void debug_name_lane(const struct kernel *kernel, const struct model_invocation *invocation,
                     char words[MODEL_NAME_BYTES]);

/* "invocation (3, 0, 0)", by its global id. */
void debug_name_invocation(const struct kernel *kernel, const struct model_invocation *invocation,
                           char words[MODEL_NAME_BYTES]);

/* faults.c: puts what went wrong in the kernel's terms into `words`, and gives its line or 0. */
uint32_t debug_explain_fault(const struct debug_program *program, const struct model_fault *fault, struct text *words);

/* prints.c */
void debug_report_prints(const struct debug_program *program);

/* check.c and trace.c: each gives an observer of the program. */
struct model_observer *debug_checker(struct debug_program *program);
struct model_observer *debug_tracer(struct debug_program *program);

#endif
