/* The middle of the pipeline, as two tables of steps. The first does not depend on the thread count. */
#include "compiler/pipeline/attempt.h"

#include "compiler/lower/doubling.h"
#include "compiler/lower/lower.h"
#include "compiler/optimise/optimise.h"
#include "compiler/pipeline/policy.h"
#include "compiler/schedule/balance.h"
#include "compiler/schedule/constants.h"
#include "compiler/schedule/pair.h"
#include "compiler/select/select.h"

uint32_t attempt_file_registers(const struct compile_options *options, uint32_t threads)
{
    return min_u32(target_file_registers(threads), options->max_registers ? options->max_registers : UINT32_MAX);
}

/* What values can count on: not the uniform register, where the file has it. */
static uint32_t usable_file(const struct target *target, uint32_t file)
{
    return file - (target->uniform_register < file);
}

/* What the steps work on. */
struct workbench {
    const struct compile_options *options;
    const struct target *target;
    struct pass_switches switches;
    struct arena *arena, *scratch;
    uint32_t registers; /* of the file, that the schedule may fill */
    unsigned planning;  /* the enum planning that is allowed */
    bool may_spill;

    struct attempt_preparation *preparation; /* in the first table */
    struct attempt *attempt;                 /* in the second */
    struct plan plan;
    index_list order;
    const uint8_t *roles;
};

/* How the program stands after a step. */
enum step_form {
    FORM_LOWERED,
    FORM_PLANNED,
    FORM_BATCHED,
    FORM_VIR,
};

struct attempt_step {
    enum pass_id pass;
    enum step_form form;
    void (*run)(struct workbench *bench);
    bool runs_when_off; /* later steps need its results, so it asks `pass_is_on` itself */
};

static struct plan_options planning_of(const struct workbench *bench)
{
    return (struct plan_options){ bench->target, bench->registers + bench->target->accumulators, bench->planning };
}

static void lower(struct workbench *bench)
{
    struct attempt_preparation *preparation = bench->preparation;
    lower_program(&preparation->optimised, bench->target, bench->planning & PLAN_INDEXED_STREAM, bench->arena,
                  &preparation->lowered, &preparation->kernel);
    plan_start(&preparation->lowered, bench->arena, &bench->plan);
}

static void double_loops(struct workbench *bench)
{
    struct attempt_preparation *preparation = bench->preparation;
    if ((preparation->optimisations & OPTIMISE_UNROLLING) ||
        !lower_double_loops(&preparation->lowered, planning_of(bench).registers, bench->arena, bench->scratch))
        return;
    preparation->optimisations_applied |= OPTIMISE_UNROLLING;
    plan_start(&preparation->lowered, bench->arena, &bench->plan);
}

static void join_vectors(struct workbench *bench)
{
    const struct plan_options options = planning_of(bench);
    plan_join_vectors(&bench->plan, &options, bench->scratch, &bench->preparation->planning_applied);
}

static void order_blocks(struct workbench *bench)
{
    const struct plan_options options = planning_of(bench);
    plan_order(&bench->plan, &options, pass_is_on(&bench->switches, PASS_ORDER), bench->arena);
}

static void recompute(struct workbench *bench)
{
    plan_recomputation(&bench->attempt->preparation->plan, bench->registers + bench->target->accumulators - 1,
                       bench->may_spill, bench->arena, &bench->plan);
}

static void gather_batches(struct workbench *bench)
{
    struct plan_batch_options options = { .queue_words = target_queue_words(bench->attempt->threads),
                                          .file_registers = bench->registers,
                                          .allowed = pass_is_on(&bench->switches, PASS_BATCH) ? bench->planning : 0 };
    bench->order = plan_batches(&bench->plan, &options, bench->arena, &bench->roles, &bench->attempt->planning_applied);
    struct attempt *attempt = bench->attempt;
    attempt->estimated_waits = attempt->waits_at_two_threads = plan_count_waits(&bench->plan, bench->roles);
    if (attempt->threads == 2 || attempt->estimated_waits == 0)
        return;
    const uint8_t *roles;
    unsigned applied = 0;
    options.queue_words = target_queue_words(2);
    options.file_registers = attempt_file_registers(bench->options, 2);
    plan_batches(&bench->plan, &options, bench->scratch, &roles, &applied);
    attempt->waits_at_two_threads = plan_count_waits(&bench->plan, roles);
}

static void select_vir(struct workbench *bench)
{
    select_instructions(&bench->plan, bench->order, bench->roles, bench->target, bench->arena, &bench->attempt->vir);
}

static void balance(struct workbench *bench)
{
    schedule_balance(&bench->attempt->vir, bench->scratch);
}

static void hold_constants(struct workbench *bench)
{
    schedule_hold_constants(&bench->attempt->vir, bench->registers, bench->scratch);
}

static void prepare_pairs(struct workbench *bench)
{
    bench->attempt->estimated_slots = schedule_pairs(&bench->attempt->vir, bench->registers, bench->scratch);
}

static const struct attempt_step preparing_steps[] = {
    { .pass = PASS_LOWER, .form = FORM_LOWERED, .run = lower },
    { .pass = PASS_DOUBLE, .form = FORM_LOWERED, .run = double_loops },
    { .pass = PASS_VECTORS, .form = FORM_PLANNED, .run = join_vectors },
    { .pass = PASS_ORDER, .form = FORM_PLANNED, .run = order_blocks, .runs_when_off = true },
};

static const struct attempt_step scheduling_steps[] = {
    { .pass = PASS_RECOMPUTE, .form = FORM_PLANNED, .run = recompute },
    { .pass = PASS_BATCH, .form = FORM_BATCHED, .run = gather_batches, .runs_when_off = true },
    { .pass = PASS_SELECT, .form = FORM_VIR, .run = select_vir },
    { .pass = PASS_BALANCE, .form = FORM_VIR, .run = balance },
    { .pass = PASS_HOLD_CONSTANTS, .form = FORM_VIR, .run = hold_constants },
    { .pass = PASS_PAIR, .form = FORM_VIR, .run = prepare_pairs },
};

static void print_form(const struct workbench *bench, enum step_form form, struct text *text)
{
    if (form == FORM_VIR)
        vir_print(&bench->attempt->vir, text);
    else
        plan_print(&bench->plan, form == FORM_BATCHED ? bench->order : bench->plan.order, bench->scratch, text);
}

static bool verify_form(const struct workbench *bench, enum step_form form, struct error *error)
{
    if (form == FORM_LOWERED)
        return lower_verify(&bench->preparation->lowered, bench->target, &bench->preparation->kernel, bench->scratch,
                            error);
    if (form == FORM_VIR)
        return vir_verify(&bench->attempt->vir, bench->scratch, error);
    return plan_verify(&bench->plan, form == FORM_BATCHED ? bench->order : bench->plan.order, bench->scratch, error);
}

static bool run_steps(struct workbench *bench, const struct attempt_step *steps, size_t count, struct error *error)
{
    for (const struct attempt_step *step = steps; step < steps + count; step++) {
        bench->scratch = arena_child(bench->arena);
        if (step->runs_when_off || pass_is_on(&bench->switches, step->pass))
            step->run(bench);
        struct text *listing = pass_open_dump(&bench->switches, step->pass);
        if (listing)
            print_form(bench, step->form, listing);
        if (bench->options->check && !verify_form(bench, step->form, error))
            return error_prefix(error, "after the pass %s", pass_descriptions[step->pass].name);
        arena_destroy(bench->scratch);
    }
    return true;
}

static struct workbench workbench_for(const struct compile_options *options, const struct strategy *strategy,
                                      struct arena *arena)
{
    return (struct workbench){ .options = options,
                               .target = target_for(options->version),
                               .switches = policy_switches(options),
                               .arena = arena,
                               .planning = PLAN_EVERYTHING & ~strategy->planning,
                               .may_spill = strategy->may_spill && !options->no_spills };
}

bool attempt_prepare(const struct ir_program *program, const struct compile_options *options,
                     const struct strategy *strategy, struct arena *arena, struct attempt_preparation *preparation,
                     struct error *error)
{
    *preparation = (struct attempt_preparation){ .arena = arena_child(arena),
                                                 .optimisations = strategy->optimisations,
                                                 .planning = strategy->planning };
    struct workbench bench = workbench_for(options, strategy, preparation->arena);
    bench.preparation = preparation;
    bench.registers =
        usable_file(bench.target, attempt_file_registers(options, options->threads ? options->threads : 2));
    const struct optimise_options optimising = { .allowed = ~strategy->optimisations,
                                                 .verify = options->check,
                                                 .switches = bench.switches };
    if (!optimise_program(program, &optimising, bench.arena, &preparation->optimised,
                          &preparation->optimisations_applied, error))
        return error_prefix(error, "optimising");
    if (!run_steps(&bench, preparing_steps, COUNT_OF(preparing_steps), error))
        return false;
    preparation->plan = bench.plan;
    return true;
}

bool attempt_allocation(const struct attempt_preparation *preparation, const struct compile_options *options,
                        const struct strategy *strategy, struct attempt *attempt, struct error *error)
{
    *attempt = (struct attempt){ .arena = arena_child(preparation->arena),
                                 .preparation = preparation,
                                 .threads = strategy->threads,
                                 .file_registers = attempt_file_registers(options, strategy->threads),
                                 .planning_applied = preparation->planning_applied };
    struct workbench bench = workbench_for(options, strategy, attempt->arena);
    const uint32_t usable = usable_file(bench.target, attempt->file_registers);
    bench.attempt = attempt;
    bench.registers = usable - min_u32(strategy->spare_registers, usable - 1);
    bench.plan = preparation->plan;
    if (!run_steps(&bench, scheduling_steps, COUNT_OF(scheduling_steps), error))
        return false;

    const struct allocate_options allocating = {
        .file_registers = attempt->file_registers,
        .switches_at_spills = policy_for(options->allocator)->switches_at_spills,
        .ra = { .allocator = options->allocator,
                .no_spills = options->no_spills || !strategy->may_spill,
                .force_spills = options->force_spills },
    };
    bool fits = allocate_registers(&attempt->vir, &allocating, attempt->arena, &attempt->allocation, error);
    if (!fits && error->kind == ERROR_REGISTERS && !allocating.ra.no_spills && attempt->vir.stage == STAGE_FRAGMENT &&
        options->allocator != RA_TRIVIAL) {
        allocate_copy_outputs(&attempt->vir);
        fits = allocate_registers(&attempt->vir, &allocating, attempt->arena, &attempt->allocation, error);
    }
    attempt->squeezed = strategy->spare_registers || preparation->plan.peak > bench.registers;
    const uint32_t peak = attempt->allocation.result.peak.pressure, room = usable + bench.target->accumulators;
    attempt->shortfall = fits && !attempt->allocation.result.slot_count ? 0 : peak > room ? peak - room : 1;
    return fits;
}
