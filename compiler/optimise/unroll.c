/* Unrolling. A loop is planned after the loops inside it, and copied before them, so that an inner loop whose bounds
 * come from an outer counter is planned again once they are constants. */
#include "compiler/optimise/induction.h"
#include "compiler/optimise/optimise.h"
#include "compiler/optimise/passes.h"

/* Sizes are in ALU operations. Going round costs about 8, and code costs compile time and instruction cache. */
enum {
    MAX_ROUNDS = 1024,
    TINY_TOTAL = 192,  /* any loop may grow to this */
    SMALL_BODY = 72,   /* a body that is not much more than its branch ... */
    SMALL_TOTAL = 640, /* ... may grow to this */
    HINTED_TOTAL = 1536,
    ARRAY_TOTAL = 12000,    /* to keep a local array out of scratch memory */
    MAX_ARRAY_BYTES = 1024, /* a larger one would only be spilled again */
    PARTIAL_BODY = 96,
    MAX_UNCERTAIN_ROUNDS = 32,
};

struct plan {
    struct trip_count trips;
    uint32_t body;      /* with its inner loops as planned */
    uint32_t copies;    /* of the body */
    bool whole;         /* no loop is left */
    bool indexes_array; /* a counter of this loop goes into the offset of a local array */
};

struct unroller {
    struct rewriter rewriter;
    struct pass *pass;
    struct plan *plans;
    uint32_t *plan_of; /* by LOOP */
};

static void decide(struct plan *plan, const struct pass *pass, enum ir_loop_hint hint)
{
    const uint32_t rounds = plan->trips.most;
    const uint64_t total = (uint64_t)rounds * plan->body;
    const bool certain = plan->trips.least == rounds;
    plan->copies = 1;
    plan->whole = rounds == 1;
    if (rounds <= 1 || hint == IR_LOOP_KEEP || !(pass->allowed & OPTIMISE_UNROLLING))
        return;
    uint32_t limit = certain && plan->body <= SMALL_BODY ? SMALL_TOTAL : TINY_TOTAL;
    if (hint == IR_LOOP_UNROLL)
        limit = HINTED_TOTAL;
    if (plan->indexes_array)
        limit = ARRAY_TOTAL;
    if (total <= min_u32(limit, pass->growth_left) && rounds - plan->trips.least <= MAX_UNCERTAIN_ROUNDS) {
        plan->copies = rounds;
        plan->whole = true;
        return;
    }
    for (uint32_t copies = 2; certain && copies <= 8 && copies * plan->body <= min_u32(PARTIAL_BODY, pass->growth_left);
         copies++)
        if (rounds % copies == 0)
            plan->copies = copies;
}

/* Marks the loops whose phis go into `value`. */
static void mark_counters(struct unroller *unroller, bool *visited, ir_value value)
{
    struct rewriter *rewriter = &unroller->rewriter;
    LIST_PUSH(rewriter->scratch, &rewriter->values, value);
    while (rewriter->values.count) {
        const ir_value at = rewriter->values.items[--rewriter->values.count];
        const struct ir_instruction *maker = &rewriter->source.code[at];
        if (visited[at])
            continue;
        visited[at] = true;
        if (maker->op == IR_LOOP_PHI)
            unroller->plans[unroller->plan_of[outline_partner(&rewriter->source, at)]].indexes_array = true;
        const bool is_table =
            maker->op == IR_LOAD && unroller->pass->module->objects.items[maker->object].space != IR_SPACE_BUFFER;
        if (ir_op_is(maker->op, IR_IS_PURE) || ir_is_phi(maker->op) || is_table)
            for (unsigned i = 0; i < IR_PREDICATE && maker->operands[i] != IR_NONE; i++)
                LIST_PUSH(rewriter->scratch, &rewriter->values, maker->operands[i]);
    }
}

/* Whether each value depends on nothing but constants and loop counters, and so may become constant. */
static bool *find_foldable(const struct unroller *unroller)
{
    const struct outline *source = &unroller->rewriter.source;
    bool *foldable = ARENA_ARRAY(unroller->rewriter.scratch, bool, source->count);
    foldable[IR_NONE] = true;
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *maker = &source->code[at];
        const unsigned op = maker->op;
        const enum ir_space space = unroller->pass->module->objects.items[maker->object].space;
        if (op == IR_LOOP_PHI)
            foldable[at] = foldable[maker->operands[0]] || source->code[maker->operands[0]].op == IR_CONSTANT;
        else if (op == IR_CONSTANT || ir_is_computation(op) || ir_is_phi(op) ||
                 (op == IR_LOAD && space == IR_SPACE_TABLE))
            foldable[at] = foldable[maker->operands[0]] && foldable[maker->operands[1]] && foldable[maker->operands[2]];
    }
    return foldable;
}

/* Unrolling frees an array only if every offset into it may become constant. */
static void mark_array_loops(struct unroller *unroller)
{
    const struct outline *source = &unroller->rewriter.source;
    const struct ir_module *module = unroller->pass->module;
    struct arena *scratch = unroller->rewriter.scratch;
    index_list accesses = { 0 };
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *access = &source->code[at];
        if (ir_op_is(access->op, IR_IS_MEMORY) && source->places[at].uses &&
            module->objects.items[access->object].space == IR_SPACE_LOCAL &&
            module->objects.items[access->object].bytes <= MAX_ARRAY_BYTES)
            LIST_PUSH(scratch, &accesses, at);
    }
    if (accesses.count == 0)
        return;
    const bool *foldable = find_foldable(unroller);
    bool *stays = ARENA_ARRAY(scratch, bool, module->objects.count),
         *visited = ARENA_ARRAY(scratch, bool, source->count);
    for (uint32_t i = 0; i < accesses.count; i++) {
        const struct ir_instruction *access = &source->code[accesses.items[i]];
        stays[access->object] |= !foldable[access->operands[0]];
    }
    for (uint32_t i = 0; i < accesses.count; i++) {
        const struct ir_instruction *access = &source->code[accesses.items[i]];
        if (!stays[access->object])
            mark_counters(unroller, visited, access->operands[0]);
    }
}

/* Returns whether any loop is to be unrolled. */
static bool make_plans(struct unroller *unroller)
{
    const struct outline *source = &unroller->rewriter.source;
    uint32_t plan_count = 0, size = 0;
    bool any = false;
    for (ir_value at = 1; at < source->count; at++)
        if (source->code[at].op == IR_LOOP)
            unroller->plan_of[at] = plan_count++;
    mark_array_loops(unroller);
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *instruction = &source->code[at];
        if (!source->places[at].uses)
            continue;
        if (instruction->op == IR_LOOP) {
            unroller->plans[unroller->plan_of[at]].body = size;
        } else if (instruction->op == IR_END_LOOP) {
            const ir_value loop = outline_partner(source, at);
            struct plan *plan = &unroller->plans[unroller->plan_of[loop]];
            const uint32_t before = plan->body;
            plan->body = max_u32(size - before, 1);
            plan->trips = induction_trip_count(&unroller->rewriter, loop, MAX_ROUNDS, false);
            decide(plan, unroller->pass, source->code[loop].detail);
            size = before + plan->copies * plan->body + (plan->whole ? 0 : operation_cost(IR_END_LOOP));
            any |= plan->whole || plan->copies > 1;
        } else {
            /* An access to an array that becomes values costs nothing, but it takes time to copy. */
            const bool local = ir_op_is(instruction->op, IR_IS_MEMORY) &&
                               unroller->pass->module->objects.items[instruction->object].space == IR_SPACE_LOCAL;
            size += local || ir_is_phi(instruction->op) ? local : operation_cost(instruction->op);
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
        loop_advance(rewriter, loop);
    }
    FOR_EACH_PHI(exit, source, end)
        rewriter->map[exit] = mapped_operand(rewriter, exit, 0);
    if (round == trips.most || is_word(&rewriter->builder, again, 0))
        return;

    struct branch branch;
    branch_open(rewriter, &branch, again);
    FOR_EACH_PHI(exit, source, end)
        LIST_PUSH(rewriter->scratch, &rewriter->joins,
                  (struct join){ .arms = { IR_NONE, rewriter->map[exit] }, .name = source->code[exit].name });
    loop_advance(rewriter, loop);
    copy_rounds(rewriter, loop, trips, round + 1);
    uint32_t index = branch.first_join;
    FOR_EACH_PHI(exit, source, end)
        rewriter->joins.items[index++].arms[0] = rewriter->map[exit];
    branch_else(rewriter, &branch);
    branch_close(rewriter, &branch, true);
    index = rewriter->joins.count = branch.first_join;
    FOR_EACH_PHI(exit, source, end)
        rewriter->map[exit] = rewriter->joins.items[index++].result;
}

static ir_value unroll_loop(struct rewriter *rewriter, ir_value loop)
{
    struct unroller *unroller = (struct unroller *)rewriter;
    struct pass *pass = unroller->pass;
    const struct outline *source = &rewriter->source;
    const ir_value end = outline_partner(source, loop);
    struct plan plan = unroller->plans[unroller->plan_of[loop]];
    if (plan.trips.most == 0 || plan.trips.least != plan.trips.most)
        plan.trips = induction_trip_count(rewriter, loop, MAX_ROUNDS, true);
    decide(&plan, pass, source->code[loop].detail);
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
    const ir_value new_loop = loop_open(rewriter, loop);
    for (uint32_t copy = 0; copy < plan.copies; copy++) {
        if (copy > 0)
            loop_advance(rewriter, loop);
        rewrite_range(rewriter, outline_after_phis(source, loop), end);
    }
    return loop_close(rewriter, loop, new_loop, first_phi);
}

bool unroll_loops(struct pass *pass)
{
    if (pass->source.loop_count == 0)
        return false;
    struct unroller unroller = { .rewriter = { .source = pass->source, .scratch = pass->scratch }, .pass = pass };
    unroller.plans = ARENA_ARRAY(pass->scratch, struct plan, pass->source.loop_count);
    unroller.plan_of = ARENA_UNINITIALISED(pass->scratch, uint32_t, pass->source.count);
    if (!make_plans(&unroller))
        return false;
    rewriter_start(&unroller.rewriter, &pass->source, pass->module, pass->arena, pass->scratch);
    unroller.rewriter.copy_loop = unroll_loop;
    rewrite_range(&unroller.rewriter, 1, pass->source.count);
    pass->result = unroller.rewriter.builder.program;
    return true;
}
