/* The pipeline for a compute kernel. program.c has its ends, and attempt.c its middle, which the ladder may run more
 * than once. */
#include "compiler/compile.h"

#include "compiler/optimise/optimise.h"
#include "compiler/pipeline/policy.h"
#include "compiler/pipeline/program.h"

struct compilation {
    const uint32_t *words;
    size_t word_count;
    const struct compile_options *options;
    struct arena *arena, *work;
    struct kernel *kernel;
};

static bool run_pipeline(void *context, struct error *error)
{
    struct compilation *compilation = context;
    const struct compile_options *options = compilation->options;
    const struct spirv_target target = { .stage = STAGE_COMPUTE };
    struct arena *work = compilation->work = arena_child(compilation->arena);
    const struct optimise_options optimising = { .verify = options->check, .switches = policy_switches(options) };
    struct ir_program program;
    struct ladder_result ladder;
    return program_read(compilation->words, compilation->word_count, target, options, work, &program, error) &&
           optimise_large_workgroup(&program, &optimising, work, error) &&
           ladder_climb(&program, options, work, &ladder, error) &&
           program_emit(&ladder, options, 0, compilation->arena, compilation->kernel, error);
}

bool compile(const uint32_t *words, size_t word_count, const struct compile_options *options, struct arena *arena,
             struct kernel *kernel, struct error *error)
{
    struct compilation compilation = {
        .words = words, .word_count = word_count, .options = options, .arena = arena, .kernel = kernel
    };
    const bool compiled =
        program_check_options(options, error) && arena_guard(arena, run_pipeline, &compilation, error);
    arena_destroy(compilation.work);
    return compiled;
}
