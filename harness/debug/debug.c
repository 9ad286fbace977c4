#include "harness/debug/debug.h"

#include "model/observe/profile.h"

#include <stdio.h>

void debug_name_invocation(const struct kernel *kernel, const struct model_invocation *invocation,
                           char words[MODEL_NAME_BYTES])
{
    if (invocation->words[0]) {
        memcpy(words, invocation->words, MODEL_NAME_BYTES);
        return;
    }
    uint32_t ids[3], rest = invocation->local_index;
    for (uint32_t axis = 0; axis < 3; rest /= kernel->workgroup_size[axis++])
        ids[axis] = invocation->workgroup[axis] * kernel->workgroup_size[axis] + rest % kernel->workgroup_size[axis];
    snprintf(words, MODEL_NAME_BYTES, "invocation (%u, %u, %u)", ids[0], ids[1], ids[2]);
}

void debug_name_lane(const struct kernel *kernel, const struct model_invocation *invocation,
                     char words[MODEL_NAME_BYTES])
{
    const uint32_t *size = kernel->workgroup_size;
    debug_name_invocation(kernel, invocation, words);
    if (!invocation->words[0] && invocation->local_index + kernel->lanes < size[0] * size[1] * size[2])
        snprintf(words + strlen(words), MODEL_NAME_BYTES - strlen(words), " or another in its lane");
}

uint64_t debug_bytes(const struct kernel *kernel)
{
    const uint32_t buffers = min_u32(kernel->debug.prints.count, 1) + min_u32(kernel->debug.probes.count, 1);
    return buffers * (UINT64_C(4) * DEBUG_BUFFER_WORDS + 2 * V3D_PAGE_BYTES);
}

void debug_watch(struct execution *execution, struct debug_program *programs, uint32_t count)
{
    struct model *model = execution->device->model;
    const struct options *options = execution->options;
    struct arena *arena = count ? arena_child(execution->arena) : NULL;
    for (uint32_t index = 0; index < count; index++) {
        struct debug_program *program = &programs[index];
        program->execution = execution;
        program->arena = arena;
        if (!model)
            continue;
        if (program->compiled && debug_buffer(program, DEBUG_BINDING_PROBES)->address)
            model_add_observer(model, debug_checker(program));
        if (options->trace.chosen_by != TRACE_NOTHING && !execution->quiet)
            model_add_observer(model, debug_tracer(program));
        if (program->compiled && program->compiled->profile)
            model_add_observer(model, model_profiler_create(arena, program->code_address, program->compiled->profile));
    }
    if (model)
        model_defer_unset_shared(model, options->compile.probes);
}

/* The message starts with the kernel's own terms, and the execution is told of the place that goes in front of it. */
static void rewrite_error(const struct debug_program *program, uint32_t line, const char *words, bool keeps_cause,
                          struct error *error)
{
    struct execution *execution = program->execution;
    const struct error cause = *error;
    error_set(error, cause.kind, "%s%s%s", words, keeps_cause ? "; on the GPU: " : "",
              keeps_cause ? cause.message : "");
    execution->fault_path = program->compiled->source_path;
    execution->fault_line = line;
}

static void explain(struct execution *execution, const struct debug_program *programs, uint32_t count,
                    struct error *error)
{
    const struct model_fault fault = model_fault(execution->device->model);
    for (uint32_t index = 0; index < count; index++) {
        const struct debug_program *program = &programs[index];
        if (program->finding) {
            rewrite_error(program, program->finding_line, program->finding, false, error);
            execution->outcome->stopped = NULL; /* the GPU's registers have nothing to do with it */
            return;
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        const struct debug_program *program = &programs[index];
        if (fault.kind != FAULT_NONE && program->compiled && program->code_address == fault.code_address) {
            struct text words = { .arena = program->arena };
            const uint32_t line = debug_explain_fault(program, &fault, &words);
            rewrite_error(program, line, text_string(&words), true, error);
            return;
        }
    }
}

bool debug_finish(struct execution *execution, struct debug_program *programs, uint32_t count, bool done,
                  struct error *error)
{
    for (uint32_t i = 0; i < count && !execution->quiet; i++)
        if (programs[i].compiled && debug_buffer(&programs[i], DEBUG_BINDING_PRINTS)->address)
            debug_report_prints(&programs[i]);
    if (execution->device->model) {
        if (!done)
            explain(execution, programs, count, error);
        model_forget_observers(execution->device->model);
    }
    if (count)
        arena_destroy(programs->arena);
    return done;
}
