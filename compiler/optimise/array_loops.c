/* In `for (k = 0; k < 8; k++) sums[k] += ...` the array can live in registers only if the loop is unrolled, however
 * large its body. First this finds the values that stay unknown even with every countable loop unrolled. An array with
 * no such offset is a candidate, and the loops that its offsets depend on are marked. */
#include "compiler/optimise/array_loops.h"

#include "compiler/optimise/induction.h"
#include "compiler/tuning.h"

enum {
    MAX_SWEEPS = 3,
    FOLLOWED_ROUNDS = 64,
};

struct finder {
    struct rewriter *rewriter;
    const struct outline *source;
    const struct ir_module *module;
    index_list accesses;
    bool *varies; /* by value: it stays unknown however much is unrolled; by LOOP: it cannot be unrolled */
    bool *marked; /* by value: it goes into an offset; by LOOP: the result */
};

static bool has_constant_bound(const struct finder *finder, ir_value loop)
{
    struct induction_facts going_on;
    induction_going_on(&going_on, finder->source, loop);
    for (uint32_t i = 0; i < going_on.count; i++)
        if (!finder->varies[going_on.values[i]])
            return true;
    return induction_trip_count(finder->rewriter, loop, MAX_UNCERTAIN_ROUNDS, false).most - 1 < MAX_UNCERTAIN_ROUNDS;
}

/* Returns whether a loop phi turned out to vary, which its users have not seen yet. */
static bool spread_varying(struct finder *finder)
{
    const struct outline *source = finder->source;
    bool *varies = finder->varies, changed = false;
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *maker = &source->code[at];
        const unsigned op = maker->op;
        const ir_value partner = outline_partner(source, at);
        if (!source->places[at].uses || op == IR_LOOP || op == IR_CONSTANT || op == IR_UNDEFINED)
            continue;
        const bool folds = ir_is_computation(op) || ir_op_is(op, IR_IS_CONTROL) ||
                           (op == IR_LOAD && finder->module->objects.items[maker->object].space == IR_SPACE_TABLE);
        varies[at] |= !folds || varies[maker->operands[0]] || varies[maker->operands[1]] || varies[maker->operands[2]];
        if (ir_is_phi(op))
            varies[at] |= varies[op == IR_EXIT ? outline_partner(source, partner) : partner];
        if (op != IR_END_LOOP)
            continue;
        varies[partner] = varies[partner] || !has_constant_bound(finder, partner);
        FOR_EACH_PHI(phi, source, partner) {
            const bool turns = !varies[phi] && (varies[partner] || varies[source->code[phi].operands[1]]);
            varies[phi] |= turns;
            changed |= turns;
        }
    }
    return changed;
}

static void mark_inputs(struct finder *finder, ir_value value)
{
    struct rewriter *rewriter = finder->rewriter;
    LIST_PUSH(rewriter->scratch, &rewriter->values, value);
    while (rewriter->values.count) {
        const ir_value at = rewriter->values.items[--rewriter->values.count];
        const struct ir_instruction *maker = &finder->source->code[at];
        if (finder->marked[at])
            continue;
        finder->marked[at] = true;
        for (unsigned i = 0; i < IR_PREDICATE && maker->operands[i] != IR_NONE; i++)
            LIST_PUSH(rewriter->scratch, &rewriter->values, maker->operands[i]);
        if (ir_is_phi(maker->op))
            LIST_PUSH(rewriter->scratch, &rewriter->values, outline_partner(finder->source, at));
        if (maker->op != IR_LOOP)
            continue;
        /* So do the outer counters that bound this loop. */
        struct induction_facts going_on;
        induction_going_on(&going_on, finder->source, at);
        for (uint32_t i = 0; i < going_on.count; i++)
            if (!finder->varies[going_on.values[i]])
                LIST_PUSH(rewriter->scratch, &rewriter->values, going_on.values[i]);
    }
}

static void mark_loops(struct finder *finder)
{
    bool *stays = ARENA_ARRAY(finder->rewriter->scratch, bool, finder->module->objects.count);
    finder->marked = ARENA_ARRAY(finder->rewriter->scratch, bool, finder->source->count);
    for (unsigned sweep = 0; sweep < MAX_SWEEPS && spread_varying(finder); sweep++)
        continue;
    for (uint32_t i = 0; i < finder->accesses.count; i++) {
        const struct ir_instruction *access = &finder->source->code[finder->accesses.items[i]];
        stays[access->object] |= finder->varies[access->operands[0]];
    }
    for (uint32_t i = 0; i < finder->accesses.count; i++) {
        const struct ir_instruction *access = &finder->source->code[finder->accesses.items[i]];
        if (!stays[access->object])
            mark_inputs(finder, access->operands[0]);
    }
}

/* Gives up each marked loop that would grow too large, and returns whether there was one. */
static bool give_up_large_loops(struct finder *finder)
{
    const struct outline *source = finder->source;
    index_list outer_sizes = { 0 };
    uint32_t size = 0;
    bool any = false;
    for (ir_value at = 1; at < source->count; at++) {
        if (!source->places[at].uses)
            continue;
        const ir_value loop = outline_partner(source, at);
        if (source->code[at].op == IR_LOOP) {
            LIST_PUSH(finder->rewriter->scratch, &outer_sizes, size);
            size = 0;
        } else if (source->code[at].op != IR_END_LOOP) {
            size += unrolled_cost(finder->module, &source->code[at]);
        } else {
            if (finder->marked[loop]) {
                const struct trip_count trips = induction_trip_count(finder->rewriter, loop, FOLLOWED_ROUNDS, false);
                const uint64_t rounds = trips.most ? ((uint64_t)trips.least + trips.most) / 2 : UNROLL_GUESSED_ROUNDS;
                size = rounds * size <= UNROLL_ARRAY_TOTAL ? (uint32_t)rounds * size : UNROLL_ARRAY_TOTAL + 1;
                finder->varies[loop] |= size > UNROLL_ARRAY_TOTAL;
                any |= size > UNROLL_ARRAY_TOTAL;
            }
            size += outer_sizes.items[--outer_sizes.count];
        }
    }
    return any;
}

const bool *array_loops_find(struct rewriter *rewriter, const struct ir_module *module)
{
    const struct outline *source = &rewriter->source;
    struct finder finder = { .rewriter = rewriter, .source = source, .module = module };
    finder.varies = ARENA_ARRAY(rewriter->scratch, bool, source->count);
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *access = &source->code[at];
        if (ir_op_is(access->op, IR_IS_MEMORY) && source->places[at].uses &&
            module->objects.items[access->object].space == IR_SPACE_LOCAL &&
            module->objects.items[access->object].bytes <= UNROLL_MAX_ARRAY_BYTES)
            LIST_PUSH(rewriter->scratch, &finder.accesses, at);
    }
    mark_loops(&finder);
    if (give_up_large_loops(&finder))
        mark_loops(&finder);
    return finder.marked;
}
