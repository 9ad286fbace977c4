/* `graph` tries every row that can make a difference, as Mesa does. The other allocators know the pressure before they
 * start, so they try only the rows that it leaves a chance. */
#include "compiler/pipeline/ladder.h"

#include "compiler/lower/lower.h"
#include "compiler/optimise/optimise.h"
#include "compiler/pipeline/policy.h"
#include "compiler/report/peak.h"
#include "compiler/tuning.h"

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
    return first_of_its_count || policy_for(options->allocator)->tries_every_row;
}

static bool would_change_nothing(const struct ladder *ladder, uint32_t row)
{
    return ladder->preparation && !strategies[row].always_tried &&
           !(strategies[row].optimisations & ladder->preparation->optimisations_applied) &&
           !(strategies[row].planning & ladder->planning_applied);
}

static bool is_hopeless(const struct ladder *ladder, const struct strategy *strategy)
{
    const struct compile_options *options = ladder->options;
    const uint32_t registers =
        attempt_file_registers(options, strategy->threads) + target_for(options->version)->accumulators;
    return policy_for(options->allocator)->follows_pressure && !strategy->may_spill && !options->fixed_strategy &&
           ladder->preparation->plan.peak > registers + LADDER_PRESSURE_OVERESTIMATE;
}

/* All the register writes of one lookup must fit the thread's share of the TMU's queue (R42). */
static bool lookups_fit(const struct plan *plan, uint32_t threads, struct error *error)
{
    for (uint32_t position = 0; plan->program->module->lookups.count && position < plan->order.count; position++) {
        const struct ir_instruction *access = ir_at(plan->program, plan->order.items[position]);
        const uint32_t writes =
            ir_is_lookup(access->op) ? plan->program->module->lookups.items[access->immediate].operand_count : 0;
        if (writes > target_queue_words(threads))
            return error_set(error, ERROR_REGISTERS, "a lookup in an image takes %u operands, and %u threads allow %u",
                             writes, threads, target_queue_words(threads));
    }
    return true;
}

static bool prepare_for(struct ladder *ladder, const struct strategy *strategy, struct error *error)
{
    struct attempt_preparation *last = ladder->preparation;
    if (last && last->optimisations == strategy->optimisations && last->planning == strategy->planning)
        return true;
    if (last && last != ladder->result->best.preparation)
        arena_destroy(last->arena);
    ladder->preparation = ARENA_NEW(ladder->arena, struct attempt_preparation);
    return attempt_prepare(ladder->program, ladder->options, strategy, ladder->arena, ladder->preparation, error);
}

static uint32_t spill_code(const struct attempt *attempt)
{
    return attempt->allocation.result.spills + attempt->allocation.result.fills;
}

/* A thread alone takes its slots and its waits. In a dispatch that fills the GPU, the other threads of its QPU hide
 * the waits as far as they can. The dispatch is not known here, so the cost is the product of both times.
 * Only waits in loops count: without those, a dispatch is either large or soon over. */
static float cost_of(uint64_t slots, uint64_t waits, uint32_t threads)
{
    const float busy = (float)slots, alone = busy + (float)waits * TARGET_LOOKUP_LATENCY,
                shared = alone / (float)threads;
    return alone * (shared > busy ? shared : busy);
}

static bool waits_too_often(const struct attempt *four, uint64_t slots_at_two, uint64_t waits_at_two)
{
    return cost_of(slots_at_two, waits_at_two, 2) * (100 + LADDER_WORTH_OF_KEEPING_FOUR) <
           cost_of(four->estimated_slots, four->estimated_waits, 4) * 100;
}

static bool is_better(const struct attempt *attempt, const struct attempt *best)
{
    if (spill_code(attempt) != spill_code(best))
        return spill_code(attempt) < spill_code(best);
    return attempt->threads < best->threads &&
           (attempt->estimated_slots * (100 + LADDER_WORTH_OF_FOUR_THREADS) < best->estimated_slots * 100 ||
            waits_too_often(best, attempt->estimated_slots, attempt->estimated_waits));
}

static bool is_good_enough(const struct compile_options *options, const struct attempt *best)
{
    const bool in_doubt = policy_for(options->allocator)->follows_pressure && best->threads == 4 &&
                          (best->squeezed || waits_too_often(best, best->estimated_slots, best->waits_at_two_threads));
    return options->fast || is_experiment(options) || (spill_code(best) == 0 && !in_doubt);
}

static void keep_if_better(struct ladder *ladder, const struct attempt *attempt, struct kernel_attempt *entry)
{
    struct attempt *best = &ladder->result->best;
    entry->spills = attempt->allocation.result.spills;
    entry->fills = attempt->allocation.result.fills;
    if (ladder->kept && !is_better(attempt, best)) {
        entry->outcome = "outdone";
        arena_destroy(attempt->arena);
        return;
    }
    if (ladder->kept) {
        ladder->kept->outcome = "outdone";
        arena_destroy(best->preparation == attempt->preparation ? best->arena : best->preparation->arena);
    }
    entry->outcome = "kept";
    ladder->kept = entry;
    *best = *attempt;
}

/* The second uniform stream takes its address from lane 0. In a fragment shader that lane need not be live, and then a
 * fill gives it nothing. */
static bool may_fill_a_stream_address(const struct attempt *attempt)
{
    const struct plan *plan = &attempt->preparation->plan;
    if (plan->program->module->stage != STAGE_FRAGMENT || !attempt->allocation.result.fills)
        return false;
    for (uint32_t position = 0; position < plan->order.count; position++) {
        const struct ir_instruction *load = ir_at(plan->program, plan->order.items[position]);
        if (load->op == IR_LOAD && (load->flags & LOWERED_FROM_STREAM) &&
            ir_at(plan->program, load->operands[0])->op != IR_CONSTANT)
            return true;
    }
    return false;
}

/* Fails only for a cause that no other row can mend. */
static bool try_row(struct ladder *ladder, uint32_t row, uint32_t spare_registers, struct error *error)
{
    struct strategy strategy = strategy_in_full(row);
    strategy.spare_registers = spare_registers;
    strategy.description = spare_registers ? "scheduled for lower pressure" : strategy.description;
    ladder->shortfall = 0;
    strategy.may_spill |= is_experiment(ladder->options);
    strategy.threads = ladder->options->threads ? ladder->options->threads : strategy.threads;
    struct kernel_attempt *entry = &ladder->result->attempts[ladder->result->attempt_count++];
    *entry = (struct kernel_attempt){
        .row = row, .threads = strategy.threads, .strategy = strategy.description, .outcome = "skipped"
    };
    if (would_change_nothing(ladder, row))
        return true;
    if (ladder->options->dump_after > PASS_READ && ladder->options->dump_after < PASS_ALLOCATE)
        text_printf(ladder->options->listing, "# row %u, %u threads: %s\n", row, strategy.threads,
                    strategy.description);
    if (!prepare_for(ladder, &strategy, error))
        return false;
    if (is_hopeless(ladder, &strategy))
        return true;
    if (!lookups_fit(&ladder->preparation->plan, strategy.threads, error)) {
        entry->outcome = "did not fit";
        return true;
    }
    struct attempt attempt;
    bool fits = attempt_allocation(ladder->preparation, ladder->options, &strategy, &attempt, error);
    if (fits && may_fill_a_stream_address(&attempt)) {
        arena_destroy(attempt.arena);
        strategy.planning |= PLAN_INDEXED_STREAM;
        if (!prepare_for(ladder, &strategy, error))
            return false;
        fits = attempt_allocation(ladder->preparation, ladder->options, &strategy, &attempt, error);
        INVARIANT(ladder->arena, !fits || !may_fill_a_stream_address(&attempt));
    }
    ladder->planning_applied = attempt.planning_applied;
    ladder->shortfall = attempt.shortfall;
    if (fits) {
        keep_if_better(ladder, &attempt, entry);
        return true;
    }
    if (error->kind != ERROR_REGISTERS)
        return error_prefix(error, "allocating registers");
    entry->outcome = "did not fit";
    report_name_peak(&attempt, ladder->options->no_spills, error);
    arena_destroy(attempt.arena);
    return true;
}

static bool try_row_and_retries(struct ladder *ladder, uint32_t row, struct error *error)
{
    const struct compile_options *options = ladder->options;
    const bool may_retry = policy_for(options->allocator)->follows_pressure && !options->fast &&
                           !is_experiment(options) && !options->fixed_strategy;
    for (uint32_t retries = 0, spare = 0; try_row(ladder, row, spare, error); retries++) {
        const bool closer = retries == 0 || ladder->shortfall <= spare;
        if (!may_retry || retries == LADDER_MAX_RETRIES || ladder->shortfall == 0 ||
            ladder->shortfall > LADDER_NEAR_MISS || !closer ||
            ladder->preparation->plan.order.count > LADDER_MAX_RETRIED_LENGTH)
            return true;
        spare += ladder->shortfall;
    }
    return false;
}

bool ladder_climb(const struct ir_program *program, const struct compile_options *options, struct arena *arena,
                  struct ladder_result *result, struct error *error)
{
    struct ladder ladder = { .program = program, .options = options, .arena = arena, .result = result };
    *result = (struct ladder_result){ 0 };
    for (uint32_t row = 0; row < STRATEGY_COUNT; row++) {
        if (is_among_choices(options, row) && !try_row_and_retries(&ladder, row, error))
            return false;
        if (ladder.kept && is_good_enough(options, &result->best))
            break;
    }
    return ladder.kept != NULL;
}
