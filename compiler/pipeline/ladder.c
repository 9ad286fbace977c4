/* `graph` tries every row that can make a difference, as Mesa does. The other allocators know the pressure before they
 * start, so they try only the rows that it leaves a chance. */
#include "compiler/pipeline/ladder.h"

#include "compiler/optimise/optimise.h"

/* By how much selection and recomputation can hope to lower the plan's pressure. */
enum {
    PRESSURE_OVERESTIMATE = 12
};

/* After a miss by this many registers or fewer, `ssa` schedules the same row again with that many to spare. */
enum {
    NEAR_MISS = 3,
    MAX_RETRIES = 2
};

/* Four threads hide more latency than two, which is worth up to this many more instructions in a hundred. */
enum {
    WORTH_OF_FOUR_THREADS = 6
};

struct ladder {
    const struct ir_program *program;
    const struct compile_options *options;
    struct arena *arena;
    struct ladder_result *result;
    struct attempt_preparation *preparation; /* the newest */
    unsigned planning_applied;               /* in the last attempt */
    uint32_t shortfall;
    struct kernel_attempt *kept;
};

static bool is_experiment(const struct compile_options *options)
{
    return options->force_spills || options->max_registers || options->threads;
}

static bool is_among_choices(const struct compile_options *options, uint32_t row)
{
    if (options->fixed_strategy)
        return row == options->strategy;
    if (options->threads && strategies[row].threads != options->threads)
        return false;
    const bool first_of_its_count = row == 0 || strategies[row - 1].threads != strategies[row].threads;
    return first_of_its_count || options->allocator == RA_GRAPH;
}

static bool would_change_nothing(const struct ladder *climb, uint32_t row)
{
    return climb->preparation && !strategies[row].always_tried &&
           !(strategies[row].optimisations & climb->preparation->optimisations_applied) &&
           !(strategies[row].planning & climb->planning_applied);
}

static bool is_hopeless(const struct ladder *climb, const struct strategy *strategy)
{
    const struct compile_options *options = climb->options;
    const uint32_t registers =
        attempt_file_registers(options, strategy->threads) + target_for(options->version)->accumulators;
    return options->allocator == RA_SSA && !strategy->may_spill && !options->fixed_strategy &&
           climb->preparation->plan.peak > registers + PRESSURE_OVERESTIMATE;
}

static bool prepare_for(struct ladder *climb, const struct strategy *strategy, struct error *error)
{
    struct attempt_preparation *last = climb->preparation;
    if (last && last->optimisations == strategy->optimisations && last->planning == strategy->planning)
        return true;
    if (last && last != climb->result->best.preparation)
        arena_destroy(last->arena);
    climb->preparation = ARENA_NEW(climb->arena, struct attempt_preparation);
    return attempt_prepare(climb->program, climb->options, strategy, climb->arena, climb->preparation, error);
}

static void name_peak(const struct attempt *attempt, struct error *error)
{
    const struct ra_peak *peak = &attempt->allocation.result.peak;
    const struct vir_block *block = &attempt->vir.blocks.items[peak->block];
    const uint32_t line =
        peak->instruction < block->instructions.count ? block->instructions.items[peak->instruction].line : 0;
    error_prefix(error, "allocating registers for %u threads, with the peak %s %u", attempt->threads,
                 line ? "at line" : "in block", line ? line : peak->block);
}

static uint32_t spill_code(const struct attempt *attempt)
{
    return attempt->allocation.result.spills + attempt->allocation.result.fills;
}

static bool is_better(const struct attempt *attempt, const struct attempt *best)
{
    if (spill_code(attempt) != spill_code(best))
        return spill_code(attempt) < spill_code(best);
    return attempt->threads < best->threads &&
           attempt->estimated_slots * (100 + WORTH_OF_FOUR_THREADS) < best->estimated_slots * 100;
}

static bool is_good_enough(const struct compile_options *options, const struct attempt *best)
{
    const bool in_doubt = options->allocator == RA_SSA && best->threads == 4 && best->squeezed;
    return options->fast || is_experiment(options) || (spill_code(best) == 0 && !in_doubt);
}

static void keep_if_better(struct ladder *climb, const struct attempt *attempt, struct kernel_attempt *entry)
{
    struct attempt *best = &climb->result->best;
    entry->spills = attempt->allocation.result.spills;
    entry->fills = attempt->allocation.result.fills;
    if (climb->kept && !is_better(attempt, best)) {
        entry->outcome = "outdone";
        arena_destroy(attempt->arena);
        return;
    }
    if (climb->kept) {
        climb->kept->outcome = "outdone";
        arena_destroy(best->preparation == attempt->preparation ? best->arena : best->preparation->arena);
    }
    entry->outcome = "kept";
    climb->kept = entry;
    *best = *attempt;
}

/* Fails only for a cause that no other row can mend. */
static bool try_row(struct ladder *climb, uint32_t row, uint32_t spare_registers, struct error *error)
{
    struct strategy strategy = strategy_in_full(row);
    strategy.spare_registers = spare_registers;
    strategy.description = spare_registers ? "scheduled for lower pressure" : strategy.description;
    climb->shortfall = 0;
    strategy.may_spill |= is_experiment(climb->options);
    strategy.threads = climb->options->threads ? climb->options->threads : strategy.threads;
    struct kernel_attempt *entry = &climb->result->attempts[climb->result->attempt_count++];
    *entry = (struct kernel_attempt){
        .row = row, .threads = strategy.threads, .strategy = strategy.description, .outcome = "skipped"
    };
    if (would_change_nothing(climb, row))
        return true;
    if (!prepare_for(climb, &strategy, error))
        return false;
    if (is_hopeless(climb, &strategy))
        return true;
    struct attempt attempt;
    const bool fits = attempt_allocation(climb->preparation, climb->options, &strategy, &attempt, error);
    climb->planning_applied = attempt.planning_applied;
    climb->shortfall = attempt.shortfall;
    if (fits) {
        keep_if_better(climb, &attempt, entry);
        return true;
    }
    if (error->kind != ERROR_REGISTERS)
        return error_prefix(error, "allocating registers");
    entry->outcome = "did not fit";
    name_peak(&attempt, error);
    arena_destroy(attempt.arena);
    return true;
}

static bool try_row_and_retries(struct ladder *climb, uint32_t row, struct error *error)
{
    const struct compile_options *options = climb->options;
    const bool may_retry =
        options->allocator == RA_SSA && !options->fast && !is_experiment(options) && !options->fixed_strategy;
    for (uint32_t retries = 0, spare = 0; try_row(climb, row, spare, error); retries++) {
        const bool closer = retries == 0 || climb->shortfall <= spare;
        if (!may_retry || retries == MAX_RETRIES || climb->shortfall == 0 || climb->shortfall > NEAR_MISS || !closer)
            return true;
        spare += climb->shortfall;
    }
    return false;
}

bool ladder_climb(const struct ir_program *program, const struct compile_options *options, struct arena *arena,
                  struct ladder_result *result, struct error *error)
{
    struct ladder climb = { .program = program, .options = options, .arena = arena, .result = result };
    *result = (struct ladder_result){ 0 };
    for (uint32_t row = 0; row < STRATEGY_COUNT; row++) {
        if (is_among_choices(options, row) && !try_row_and_retries(&climb, row, error))
            return false;
        if (climb.kept && is_good_enough(options, &result->best))
            break;
    }
    return climb.kept != NULL;
}
