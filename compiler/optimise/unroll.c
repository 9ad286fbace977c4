/* Unrolling. A loop is planned after the loops inside it, and copied before them, so that an inner loop whose bounds
 * come from an outer counter is planned again once they are constants. */
#include "compiler/optimise/array_loops.h"
#include "compiler/optimise/induction.h"
#include "compiler/optimise/optimise.h"
#include "compiler/optimise/passes.h"
#include "compiler/tuning.h"

enum {
    COUNTER_SEARCH_DEPTH = 8
};

struct unroll_plan {
    struct trip_count trips;
    uint32_t body;   /* with its inner loops as planned */
    uint32_t copies; /* of the body */
    bool whole;      /* no loop is left */
    enum ir_loop_hint hint;
    bool holds_loop;    /* one that is not unrolled whole */
    bool bounds_loops;  /* but each of those will be, once this loop's counter is a constant */
    bool waits;         /* it loads, and has the registers to load for one round while it computes another */
    bool indexes_array; /* a counter of this loop goes into the offset of a local array */
};

struct unroller {
    struct rewriter rewriter;
    struct optimise_pass *pass;
    struct unroll_plan *plans;
    uint32_t *plan_of; /* by LOOP */
};

static uint32_t size_limit(const struct unroll_plan *plan, bool is_short)
{
    if (plan->indexes_array)
        return UNROLL_ARRAY_TOTAL;
    if (plan->holds_loop)
        return plan->bounds_loops ? UNROLL_TRIANGLE_TOTAL : UNROLL_NEST_TOTAL;
    if (plan->hint == IR_LOOP_UNROLL)
        return UNROLL_HINTED_TOTAL;
    return is_short && plan->body <= UNROLL_SHORT_BODY ? UNROLL_SHORT_TOTAL : UNROLL_ANY_TOTAL;
}

static void count_trips(struct unroll_plan *plan, struct rewriter *rewriter, ir_value loop, bool is_mapped)
{
    const uint32_t limit = max_u32(size_limit(plan, false) / plan->body, UNROLL_SHORT_ROUNDS);
    plan->trips = induction_trip_count(rewriter, loop, limit, is_mapped);
}

static void decide(struct unroll_plan *plan, const struct optimise_pass *pass)
{
    const uint32_t rounds = plan->trips.most;
    const uint64_t total = (uint64_t)rounds * plan->body;
    const bool certain = plan->trips.least == rounds;
    plan->copies = 1;
    plan->whole = rounds == 1;
    if (rounds <= 1 || plan->hint == IR_LOOP_KEEP || !(pass->allowed & OPTIMISE_UNROLLING))
        return;
    const uint32_t limit = size_limit(plan, certain && rounds <= UNROLL_SHORT_ROUNDS);
    if (total <= min_u32(limit, pass->growth_left) && rounds - plan->trips.least <= MAX_UNCERTAIN_ROUNDS) {
        plan->copies = rounds;
        plan->whole = true;
        return;
    }
    /* Only the last copy keeps its test, so the count must hold for code that runs. */
    if (!certain || plan->holds_loop || plan->trips.needs_folding)
        return;
    for (uint32_t copies = 2; copies <= UNROLL_MAX_FACTOR; copies++) {
        const uint32_t most = copies == 2 && plan->waits ? UNROLL_WAITING_BODY : UNROLL_PARTIAL_BODY;
        if (rounds % copies == 0 && copies * plan->body <= min_u32(most, pass->growth_left))
            plan->copies = copies;
    }
}

/* Whether the value follows in a few steps from constants and loop counters alone. Sets `outer` if one of those is a
 * counter of a loop round `loop`. */
static bool follows_from_counters(const struct outline *source, ir_value value, ir_value loop, unsigned depth,
                                  bool *outer)
{
    const struct ir_instruction *maker = &source->code[value];
    if (value == IR_NONE || maker->op == IR_CONSTANT)
        return true;
    if (depth == COUNTER_SEARCH_DEPTH || (maker->op != IR_LOOP_PHI && !ir_is_computation(maker->op)))
        return false;
    *outer |= maker->op == IR_LOOP_PHI && value < loop;
    for (unsigned i = 0; i < (maker->op == IR_LOOP_PHI ? 1 : IR_PREDICATE); i++)
        if (!follows_from_counters(source, maker->operands[i], loop, depth + 1, outer))
            return false;
    return true;
}

/* As the inner loop of a triangular nest is. */
static bool is_bounded_by_outer_counter(const struct outline *source, ir_value loop)
{
    bool outer = false;
    return follows_from_counters(source, source->code[outline_partner(source, loop)].operands[0], loop, 0, &outer) &&
           outer;
}

static uint32_t count_phis(const struct outline *source, ir_value loop)
{
    uint32_t count = 0;
    FOR_EACH_PHI(phi, source, loop)
        count++;
    return count;
}

/* Returns whether any loop is to be unrolled. */
static bool make_plans(struct unroller *unroller)
{
    const struct outline *source = &unroller->rewriter.source;
    uint32_t plan_count = 0, size = 0;
    ir_value last_kept = 0, last_unbounded = 0, last_load = 0; /* the first two are ends of loops */
    bool any = false;
    const bool *array_loops =
        unroller->pass->has_locals ? array_loops_find(&unroller->rewriter, unroller->pass->module) : NULL;
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *instruction = &source->code[at];
        if (!source->places[at].uses)
            continue;
        if (instruction->op == IR_LOOP) {
            unroller->plan_of[at] = plan_count;
            unroller->plans[plan_count++] = (struct unroll_plan){ .body = size,
                                                                  .hint = instruction->detail,
                                                                  .indexes_array = array_loops && array_loops[at] };
        } else if (instruction->op == IR_END_LOOP) {
            const ir_value loop = outline_partner(source, at);
            struct unroll_plan *plan = &unroller->plans[unroller->plan_of[loop]];
            const uint32_t before = plan->body;
            plan->body = max_u32(size - before, 1);
            plan->holds_loop = last_kept > loop;
            plan->waits =
                unroller->pass->is_shaped && last_load > loop && count_phis(source, loop) <= UNROLL_WAITING_PHIS;
            plan->bounds_loops = last_unbounded < loop;

            count_trips(plan, &unroller->rewriter, loop, false);
            decide(plan, unroller->pass);
            size = before + plan->copies * plan->body + (plan->whole ? 0 : operation_cost(IR_END_LOOP));
            last_kept = plan->whole ? last_kept : at;
            if (!plan->whole && (plan->hint == IR_LOOP_KEEP || !is_bounded_by_outer_counter(source, loop)))
                last_unbounded = at;
            any |= plan->whole || plan->copies > 1;
        } else {
            if (instruction->op == IR_LOAD && source->code[instruction->operands[0]].op != IR_CONSTANT)
                last_load = at;
            size += unrolled_cost(unroller->pass->module, instruction);
        }
    }
    return any;
}

/* Copies the rounds from `round` on. One that may not happen goes into an IF, with all those after it. */
static void copy_rounds(struct rewriter *rewriter, ir_value loop, struct trip_count trips, uint32_t round)
{
    const struct outline *source = &rewriter->source;
    const ir_value body = outline_after_phis(source, loop), end = outline_partner(source, loop);
    ir_value again;
    for (;; round++) {
        rewrite_range(rewriter, body, end);
        again = mapped_operand(rewriter, end, 0);
        if (round == trips.most || (round >= trips.least && !is_word(&rewriter->builder, again, 1)))
            break;
        rewrite_loop_advance(rewriter, loop);
    }
    FOR_EACH_PHI(exit, source, end)
        rewriter->map[exit] = mapped_operand(rewriter, exit, 0);
    if (round == trips.most || is_word(&rewriter->builder, again, 0))
        return;

    struct rewrite_branch branch;
    rewrite_branch_open(rewriter, &branch, again);
    FOR_EACH_PHI(exit, source, end)
        LIST_PUSH(rewriter->scratch, &rewriter->joins,
                  (struct rewrite_join){ .arms = { IR_NONE, rewriter->map[exit] }, .name = source->code[exit].name });
    rewrite_loop_advance(rewriter, loop);
    copy_rounds(rewriter, loop, trips, round + 1);
    uint32_t index = branch.first_join;
    FOR_EACH_PHI(exit, source, end)
        rewriter->joins.items[index++].arms[0] = rewriter->map[exit];
    rewrite_branch_else(rewriter, &branch);
    rewrite_branch_close(rewriter, &branch, true);
    index = rewriter->joins.count = branch.first_join;
    FOR_EACH_PHI(exit, source, end)
        rewriter->map[exit] = rewriter->joins.items[index++].result;
}

static ir_value unroll_loop(struct rewriter *rewriter, ir_value loop)
{
    struct unroller *unroller = (struct unroller *)rewriter;
    struct optimise_pass *pass = unroller->pass;
    const struct outline *source = &rewriter->source;
    const ir_value end = outline_partner(source, loop);
    struct unroll_plan plan = unroller->plans[unroller->plan_of[loop]];
    if (plan.trips.most == 0 || plan.trips.least != plan.trips.most)
        count_trips(&plan, rewriter, loop, true);
    decide(&plan, pass);
    if (plan.whole && plan.copies > 1 &&
        rewriter->depth + source->depth + plan.trips.most - plan.trips.least > IR_MAX_NESTING)
        return rewrite_loop(rewriter, loop);
    if (plan.copies > 1) {
        pass->applied |= OPTIMISE_UNROLLING;
        /* Inner loops pay for their own copies. */
        const uint32_t growth = (plan.copies - 1) * min_u32(plan.body, end - loop);
        pass->growth_left -= min_u32(pass->growth_left, growth);
    }
    if (plan.whole) {
        FOR_EACH_PHI(phi, source, loop)
            rewriter->map[phi] = mapped_operand(rewriter, phi, 0);
        copy_rounds(rewriter, loop, plan.trips, 1);
        return outline_after_phis(source, end);
    }
    const uint32_t first_phi = rewriter->values.count;
    const ir_value new_loop = rewrite_loop_open(rewriter, loop);
    for (uint32_t copy = 0; copy < plan.copies; copy++) {
        if (copy > 0)
            rewrite_loop_advance(rewriter, loop);
        rewrite_range(rewriter, outline_after_phis(source, loop), end);
    }
    return rewrite_loop_close(rewriter, loop, new_loop, first_phi);
}

bool optimise_unroll(struct optimise_pass *pass)
{
    if (pass->source.loop_count == 0)
        return false;
    struct unroller unroller = { .rewriter = { .source = pass->source, .scratch = pass->scratch }, .pass = pass };
    unroller.plans = ARENA_ARRAY(pass->scratch, struct unroll_plan, pass->source.loop_count);
    unroller.plan_of = ARENA_UNINITIALISED(pass->scratch, uint32_t, pass->source.count);
    if (!make_plans(&unroller))
        return false;
    rewriter_start(&unroller.rewriter, &pass->source, pass->module, pass->arena, pass->scratch);
    unroller.rewriter.copy_loop = unroll_loop;
    rewrite_range(&unroller.rewriter, 1, pass->source.count);
    pass->result = unroller.rewriter.builder.program;
    return true;
}
