#include "compiler/pipeline/attempt.h"

#include "compiler/lower/lower.h"
#include "compiler/optimise/optimise.h"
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

bool attempt_prepare(const struct ir_program *program, const struct compile_options *options,
                     const struct strategy *strategy, struct arena *arena, struct attempt_preparation *preparation,
                     struct error *error)
{
    const struct target *target = target_for(options->version);
    *preparation = (struct attempt_preparation){ .arena = arena_child(arena),
                                                 .optimisations = strategy->optimisations,
                                                 .planning = strategy->planning };
    arena = preparation->arena;
    const struct optimise_options optimising = { .allowed = ~strategy->optimisations, .verify = options->check };
    if (!optimise_program(program, &optimising, arena, &preparation->optimised, &preparation->optimisations_applied,
                          error))
        return error_prefix(error, "optimising");
    lower_program(&preparation->optimised, target, arena, &preparation->lowered, &preparation->kernel);
    const uint32_t file = usable_file(target, attempt_file_registers(options, options->threads ? options->threads : 2));
    const struct plan_options planning = { target, file + target->accumulators, PLAN_EVERYTHING & ~strategy->planning };
    plan_program(&preparation->lowered, &planning, arena, &preparation->plan, &preparation->planning_applied);
    return true;
}

bool attempt_allocation(const struct attempt_preparation *preparation, const struct compile_options *options,
                        const struct strategy *strategy, struct attempt *attempt, struct error *error)
{
    const struct target *target = target_for(options->version);
    struct arena *arena = arena_child(preparation->arena);
    *attempt = (struct attempt){ .arena = arena,
                                 .preparation = preparation,
                                 .threads = strategy->threads,
                                 .file_registers = attempt_file_registers(options, strategy->threads),
                                 .planning_applied = preparation->planning_applied };
    const uint32_t usable = usable_file(target, attempt->file_registers);
    const uint32_t file = usable - min_u32(strategy->spare_registers, usable - 1);
    const struct plan_batch_options batching = { target_queue_words(strategy->threads), file,
                                                 PLAN_EVERYTHING & ~strategy->planning };
    const uint8_t *roles;
    struct plan plan = preparation->plan;
    if (options->allocator == RA_SSA)
        plan_recomputation(&preparation->plan, file + target->accumulators - 1, arena, &plan);
    const index_list order = plan_batches(&plan, &batching, arena, &roles, &attempt->planning_applied);
    struct arena *scratch = arena_child(arena);
    if (options->allocator == RA_SSA)
        plan_critical_paths(&plan, order, roles, file, scratch);
    select_instructions(&plan, order, roles, target, arena, &attempt->vir);
    if (options->allocator == RA_SSA)
        schedule_hold_constants(&attempt->vir, file, scratch);
    attempt->estimated_slots = schedule_pairs(&attempt->vir, file, scratch);
    arena_destroy(scratch);

    const struct ra_options allocating = { .allocator = options->allocator,
                                           .no_spills = options->no_spills || !strategy->may_spill,
                                           .force_spills = options->force_spills };
    const bool fits =
        allocate_registers(&attempt->vir, attempt->file_registers, &allocating, arena, &attempt->allocation, error);
    attempt->squeezed = strategy->spare_registers || preparation->plan.peak > file;
    const uint32_t peak = attempt->allocation.result.peak.pressure, room = usable + target->accumulators;
    attempt->shortfall = fits && !attempt->allocation.result.slot_count ? 0 : peak > room ? peak - room : 1;
    return fits;
}
