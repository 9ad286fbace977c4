/* --trace: a comment for each instruction of one thread. */
#include "model/observe/trace.h"

#include "harness/debug/debug.h"

enum {
    MOST_LINES = 20000 /* in one test */
};

struct tracer {
    struct model_observer observer;
    const struct debug_program *program;
    uint32_t chosen; /* 1 + the batch, once it is known */
};

static bool is_named_by(const struct kernel *kernel, const struct model_invocation *found, const uint32_t ids[3])
{
    if (kernel->stage != STAGE_COMPUTE)
        return kernel->stage == STAGE_FRAGMENT && found->pixel[0] == ids[0] && found->pixel[1] == ids[1];
    const uint32_t *size = kernel->workgroup_size;
    const uint32_t index = ids[0] % size[0] + size[0] * (ids[1] % size[1] + size[1] * (ids[2] % size[2]));
    return found->local_index == index % kernel->lanes && found->workgroup[0] == ids[0] / size[0] &&
           found->workgroup[1] == ids[1] / size[1] && found->workgroup[2] == ids[2] / size[2];
}

/* Or QPU_LANES if the thread does not run the invocation. */
static uint32_t lane_with(const struct model_run *run, const struct model_thread *thread, const struct kernel *kernel,
                          const uint32_t ids[3])
{
    for (uint32_t lanes = thread->live; lanes; lanes &= lanes - 1) {
        const struct model_invocation found = model_invocation_of(run, thread, lowest_bit(lanes));
        if (is_named_by(kernel, &found, ids))
            return lowest_bit(lanes);
    }
    return QPU_LANES;
}

static void consider(struct tracer *tracer, const struct model_run *run, const struct model_thread *thread)
{
    const struct debug_program *program = tracer->program;
    struct execution *execution = program->execution;
    const struct trace_choice *choice = &execution->options->trace;
    const struct kernel *kernel = program->compiled ? &program->compiled->kernel : NULL;
    const uint32_t lane =
        choice->chosen_by == TRACE_INVOCATION && kernel ? lane_with(run, thread, kernel, choice->ids) : QPU_LANES;
    if (choice->chosen_by == TRACE_BATCH ? thread->batch != choice->ids[0] : lane == QPU_LANES)
        return;
    tracer->chosen = thread->batch + 1;
    char words[MODEL_NAME_BYTES] = "";
    const struct model_invocation invocation = model_invocation_of(run, thread, lane % QPU_LANES);
    if (kernel)
        debug_name_lane(kernel, &invocation, words);
    if (execution->traced_lines++ >= MOST_LINES)
        return;
    if (kernel)
        tap_comment(execution->device->tap, "trace: batch %u of %s, whose lane %u is %s", thread->batch,
                    program->compiled->name, lane % QPU_LANES, words);
    else
        tap_comment(execution->device->tap, "trace: batch %u", thread->batch);
}

static void instruction_done(struct model_observer *self, struct model_run *run, struct model_thread *thread,
                             const struct model_step *step)
{
    struct tracer *tracer = (struct tracer *)self;
    const struct debug_program *program = tracer->program;
    struct execution *execution = program->execution;
    if (program->compiled && thread->program->key.code_address != program->code_address)
        return;
    if (!tracer->chosen && thread->pc == 0)
        consider(tracer, run, thread);
    if (tracer->chosen != thread->batch + 1 || execution->traced_lines > MOST_LINES)
        return;
    struct tap *tap = execution->device->tap;
    if (execution->traced_lines++ == MOST_LINES) {
        tap_comment(tap, "trace: the rest is left out, after %u lines", MOST_LINES);
        return;
    }
    char text[MODEL_TRACE_BYTES];
    model_trace_instruction(run, thread, step, text);
    const uint32_t line = program->compiled ? program->compiled->kernel.lines[thread->pc] : 0;
    if (line)
        tap_comment(tap, "trace: line %u: %s", line, text);
    else
        tap_comment(tap, "trace: %s", text);
}

struct model_observer *debug_tracer(struct debug_program *program)
{
    struct tracer *tracer = ARENA_NEW(program->arena, struct tracer);
    tracer->observer.instruction_done = instruction_done;
    tracer->program = program;
    return &tracer->observer;
}
