/* The order of the passes. */
#include "compiler/optimise/optimise.h"

#include "compiler/optimise/passes.h"

enum {
    MAX_ROUNDS = 4,     /* of unrolling and promotion, each of which may give the other more to do */
    MAX_GROWTH = 40000, /* ALU operations that unrolling may add to one kernel */
};

struct pipeline {
    struct optimise_pass pass;
    bool verify;
    struct arena *work;
    struct arena *current; /* holds `pass.source` */
    struct error *error;
    bool failed;
};

static bool check(struct pipeline *pipeline, const char *name)
{
    const struct optimise_pass *pass = &pipeline->pass;
    if (pass->result.instructions.count > IR_MAX_INSTRUCTIONS)
        return error_set(pipeline->error, ERROR_TOO_LARGE, "%s makes the kernel longer than the limit of %u operations",
                         name, IR_MAX_INSTRUCTIONS);
    if (pipeline->verify && !ir_verify(&pass->result, pass->scratch, pipeline->error))
        return error_prefix(pipeline->error, "after %s", name);
    return true;
}

/* Runs one pass, unless an earlier one failed. Returns whether there is a new program. */
static bool run(struct pipeline *pipeline, bool (*body)(struct optimise_pass *pass), const char *name)
{
    struct optimise_pass *pass = &pipeline->pass;
    if (pipeline->failed)
        return false;
    pass->arena = arena_child(pipeline->work);
    pass->scratch = arena_child(pipeline->work);
    const bool built = body(pass);
    pipeline->failed = built && !check(pipeline, name);
    arena_destroy(pass->scratch);
    if (!built || pipeline->failed) {
        arena_destroy(pass->arena);
        return false;
    }
    arena_destroy(pipeline->current);
    pipeline->current = pass->arena;
    outline_structure(&pass->source, &pass->result, pass->arena);
    outline_uses(&pass->source, pass->arena);
    return true;
}

static void run_passes(struct pipeline *pipeline)
{
    run(pipeline, optimise_promote_and_fold, "promotion");
    run(pipeline, optimise_rotate, "loop rotation");
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        run(pipeline, optimise_unroll, "unrolling");
        if (!pipeline->pass.has_locals || !run(pipeline, optimise_promote, "promotion"))
            break;
    }
    if (pipeline->pass.has_locals)
        run(pipeline, optimise_promote_indexed, "promotion of indexed arrays");
    run(pipeline, optimise_shape, "shaping");
    run(pipeline, optimise_split, "loop splitting");
    run(pipeline, optimise_reduce_strength, "strength reduction");
}

bool optimise_program(const struct ir_program *program, const struct optimise_options *options, struct arena *arena,
                      struct ir_program *result, unsigned *applied, struct error *error)
{
    struct pipeline pipeline = {
        .pass = { .module = program->module,
                  .allowed = options->allowed,
                  .growth_left = MAX_GROWTH,
                  .module_arena = arena },
        .verify = options->verify,
        .work = arena_child(arena),
        .error = error,
    };
    struct optimise_pass *pass = &pipeline.pass;
    pipeline.current = arena_child(pipeline.work);
    outline_structure(&pass->source, program, pipeline.current);
    run_passes(&pipeline);
    pass->arena = arena;
    pass->scratch = pipeline.work;
    const bool done = !pipeline.failed && optimise_place(pass) && check(&pipeline, "code motion");
    *result = pass->result;
    *applied = pass->applied;
    arena_destroy(pipeline.work);
    return done;
}
