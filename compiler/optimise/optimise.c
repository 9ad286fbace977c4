/* The order of the passes. */
#include "compiler/optimise/optimise.h"

#include "compiler/optimise/guests.h"
#include "compiler/tuning.h"

struct pass_row {
    enum pass_id id;
    bool (*body)(struct optimise_pass *pass);
    bool needs_locals;      /* it has nothing to do once no local variable is in memory */
    bool repeats_row_above; /* what it changes may give that one more to do */
};

static const struct pass_row rows[] = {
    { .id = PASS_PROMOTE, .body = optimise_promote_and_fold },
    { .id = PASS_ROTATE, .body = optimise_rotate },
    { .id = PASS_UNROLL, .body = optimise_unroll },
    { .id = PASS_PROMOTE_UNROLLED, .body = optimise_promote, .needs_locals = true, .repeats_row_above = true },
    { .id = PASS_PROMOTE_INDEXED, .body = optimise_promote_indexed, .needs_locals = true },
    { .id = PASS_SHAPE, .body = optimise_shape },
    { .id = PASS_SPLIT, .body = optimise_split },
    { .id = PASS_UNROLL, .body = optimise_unroll }, /* split loops, and those that have turned out shorter */
    { .id = PASS_STRENGTH, .body = optimise_reduce_strength },
};

struct optimiser {
    struct optimise_pass pass;
    const struct optimise_options *options;
    struct arena *work;
    struct arena *current; /* holds `pass.source` */
};

static void dump_result(const struct optimiser *optimiser, enum pass_id id)
{
    struct text *listing = pass_open_dump(&optimiser->options->switches, id);
    if (listing)
        ir_print(&optimiser->pass.result, listing);
}

static bool check_result(const struct optimiser *optimiser, enum pass_id id, struct error *error)
{
    const struct optimise_pass *pass = &optimiser->pass;
    if (pass->result.instructions.count > IR_MAX_INSTRUCTIONS)
        return error_set(error, ERROR_TOO_LARGE, "the pass %s makes the kernel longer than the limit of %u operations",
                         pass_descriptions[id].name, IR_MAX_INSTRUCTIONS);
    if (optimiser->options->verify && !ir_verify(&pass->result, pass->scratch, error))
        return error_prefix(error, "after the pass %s", pass_descriptions[id].name);
    return true;
}

/* Sets `built` if there is a new program, which then becomes the source of the next pass. */
static bool run_row(struct optimiser *optimiser, const struct pass_row *row, bool *built, struct error *error)
{
    struct optimise_pass *pass = &optimiser->pass;
    pass->arena = arena_child(optimiser->work);
    pass->scratch = arena_child(optimiser->work);
    *built = pass_is_on(&optimiser->options->switches, row->id) && (pass->has_locals || !row->needs_locals) &&
             row->body(pass);
    dump_result(optimiser, row->id);
    if (*built && !check_result(optimiser, row->id, error))
        return false;
    arena_destroy(pass->scratch);
    if (!*built) {
        arena_destroy(pass->arena);
        return true;
    }
    arena_destroy(optimiser->current);
    optimiser->current = pass->arena;
    outline_structure(&pass->source, &pass->result, pass->arena);
    outline_uses(&pass->source, pass->arena);
    return true;
}

static bool run_rows(struct optimiser *optimiser, struct error *error)
{
    uint32_t rounds = 1;
    for (size_t index = 0; index < COUNT_OF(rows);) {
        bool built;
        if (!run_row(optimiser, &rows[index], &built, error))
            return false;
        const bool goes_back = built && rows[index].repeats_row_above && rounds++ < UNROLL_MAX_ROUNDS;
        index = goes_back ? index - 1 : index + 1;
    }
    return true;
}

/* The last copy goes into the caller's arena and drops the dead code, so it is made even if nothing may move. */
static bool finish(struct optimiser *optimiser, struct arena *arena, struct error *error)
{
    struct optimise_pass *pass = &optimiser->pass;
    pass->arena = arena;
    pass->scratch = optimiser->work;
    if (!pass_is_on(&optimiser->options->switches, PASS_MOVE))
        pass->allowed &= ~(unsigned)OPTIMISE_CODE_MOTION;
    optimise_place(pass);
    dump_result(optimiser, PASS_MOVE);
    return check_result(optimiser, PASS_MOVE, error);
}

/* Passes add objects, in memory that goes when this attempt does. The next attempt must not find them. */
static struct ir_module *own_module(const struct ir_module *original, struct arena *arena)
{
    struct ir_module *module = arena_copy(arena, original, 1, sizeof *module);
    module->objects.capacity = module->objects.count; /* so the first new object moves the list */
    return module;
}

bool optimise_program(const struct ir_program *program, const struct optimise_options *options, struct arena *arena,
                      struct ir_program *result, unsigned *applied, struct error *error)
{
    struct optimiser optimiser = {
        .pass = { .module = own_module(program->module, arena),
                  .allowed = options->allowed,
                  .growth_left = UNROLL_MAX_GROWTH,
                  .module_arena = arena },
        .options = options,
        .work = arena_child(arena),
    };
    optimiser.current = arena_child(optimiser.work);
    outline_structure(&optimiser.pass.source, program, optimiser.current);
    const bool done = run_rows(&optimiser, error) && finish(&optimiser, arena, error);
    *result = optimiser.pass.result;
    *applied = optimiser.pass.applied;
    arena_destroy(optimiser.work);
    return done;
}

bool optimise_large_workgroup(struct ir_program *program, const struct optimise_options *options, struct arena *arena,
                              struct error *error)
{
    static const struct pass_row promoting = { .id = PASS_PROMOTE, .body = optimise_promote_and_fold };
    static const struct pass_row hosting = { .id = PASS_GUESTS, .body = optimise_host_guests };
    if (ir_invocations(program->module) <= KERNEL_MAX_LANES)
        return true;
    struct optimiser optimiser = { .pass = { .module = program->module, .module_arena = arena },
                                   .options = options,
                                   .work = arena };
    optimiser.current = arena_child(arena);
    outline_structure(&optimiser.pass.source, program, optimiser.current);
    bool built;
    if (!run_row(&optimiser, &promoting, &built, error))
        return false;
    if (optimiser.pass.source.depth + 2 > IR_MAX_NESTING)
        return error_set(error, ERROR_TOO_LARGE, "with a workgroup above %u, the limit of nesting is %u",
                         (uint32_t)KERNEL_MAX_LANES, IR_MAX_NESTING - 2u);
    if (!run_row(&optimiser, &hosting, &built, error))
        return false;
    *program = optimiser.pass.result;
    return true;
}
