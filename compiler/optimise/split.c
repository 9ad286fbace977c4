/* Loop splitting. A loop that carries more sums than there are registers would fill and spill some in every round.
 * If it has no effects it can run several times over instead, each time for a share of its results. Whole copies are
 * made here; what a copy's share does not need is dead code. */
#include "compiler/ir/aliasing.h"
#include "compiler/optimise/induction.h"
#include "compiler/optimise/optimise.h"
#include "compiler/optimise/passes.h"
#include "compiler/optimise/rewrite.h"
#include "compiler/tuning.h"

struct splitter {
    struct rewriter rewriter;
    uint8_t *copies;  /* by LOOP; 0 to leave it */
    uint32_t *visits; /* by value: the last measurement that met it */
    uint32_t measurements;
    index_list exits, waiting;
};

/* What a round takes if it computes only some of the results. */
struct share {
    uint32_t cost, loads, registers;
};

static void visit(struct splitter *splitter, const struct outline *source, ir_value value, struct arena *scratch)
{
    if (source->code[value].op <= IR_UNIFORM || splitter->visits[value] == splitter->measurements)
        return;
    splitter->visits[value] = splitter->measurements;
    LIST_PUSH(scratch, &splitter->waiting, value);
}

static uint32_t first_of_share(const struct splitter *splitter, uint32_t copy, uint32_t copies)
{
    return splitter->exits.count * copy / copies;
}

static struct share measure(struct splitter *splitter, const struct optimise_pass *pass, ir_value loop, uint32_t copy,
                            uint32_t copies)
{
    const struct outline *source = &pass->source;
    struct share share = { 0 };
    splitter->measurements++;
    visit(splitter, source, source->code[outline_partner(source, loop)].operands[0], pass->scratch);
    for (uint32_t i = first_of_share(splitter, copy, copies); i < first_of_share(splitter, copy + 1, copies); i++)
        visit(splitter, source, source->code[splitter->exits.items[i]].operands[0], pass->scratch);
    while (splitter->waiting.count) {
        const ir_value at = splitter->waiting.items[--splitter->waiting.count];
        const struct ir_instruction *instruction = &source->code[at];
        share.registers += at < loop || instruction->op == IR_LOOP_PHI;
        if (at < loop)
            continue;
        share.cost += operation_cost(instruction->op);
        share.loads += instruction->op == IR_LOAD;
        for (unsigned i = instruction->op == IR_LOOP_PHI; i < IR_PREDICATE; i++)
            visit(splitter, source, instruction->operands[i], pass->scratch);
        if (instruction->op == IR_PHI)
            visit(splitter, source, outline_partner(source, at), pass->scratch);
    }
    share.registers += min_u32(share.loads, SPLIT_MOST_LOADS_LIVE);
    return share;
}

static bool can_be_repeated(const struct outline *source, ir_value loop)
{
    for (ir_value at = loop + 1; at < outline_partner(source, loop); at++) {
        const struct ir_instruction *instruction = &source->code[at];
        if (outline_is_work(source, at) &&
            (instruction->op == IR_LOOP || ir_op_is(instruction->op, IR_IS_EFFECT) || ir_orders_memory(instruction)))
            return false;
    }
    return true;
}

static void list_exits(struct splitter *splitter, const struct outline *source, ir_value loop, struct arena *scratch)
{
    splitter->exits.count = 0;
    FOR_EACH_PHI(exit, source, outline_partner(source, loop))
        LIST_PUSH(scratch, &splitter->exits, exit);
}

/* The rounds of a loop that will be unrolled if its body is short; or else 0. */
static uint32_t count_short_rounds(struct splitter *splitter, const struct optimise_pass *pass, ir_value loop)
{
    if (!(pass->allowed & OPTIMISE_UNROLLING) || pass->source.code[loop].detail == IR_LOOP_KEEP)
        return 0;
    const struct trip_count trips = induction_trip_count(&splitter->rewriter, loop, UNROLL_SHORT_ROUNDS, false);
    return trips.least == trips.most ? trips.most : 0;
}

/* What a round of all the copies costs. One that is short enough to be unrolled has no branch, and its loads are made
 * while the round before still computes. */
static uint32_t cost_in_copies(struct splitter *splitter, const struct optimise_pass *pass, ir_value loop,
                               uint32_t copies, uint32_t rounds)
{
    uint32_t cost = 0;
    for (uint32_t copy = 0; copy < copies; copy++) {
        const struct share share = measure(splitter, pass, loop, copy, copies);
        const bool unrolls = rounds && share.cost <= UNROLL_SHORT_BODY && share.cost * rounds <= UNROLL_SHORT_TOTAL;
        cost += unrolls ? share.cost - share.loads * (operation_cost(IR_LOAD) - 1) : share.cost + SPLIT_COST_OF_A_ROUND;
        cost += SPLIT_COST_OF_EXCESS * (max_u32(share.registers, SPLIT_REGISTERS) - SPLIT_REGISTERS);
    }
    return cost;
}

/* How many copies pay best, or 0. */
static uint32_t choose_copies(struct splitter *splitter, const struct optimise_pass *pass, ir_value loop)
{
    list_exits(splitter, &pass->source, loop, pass->scratch);
    const uint32_t fewest = divide_up(splitter->exits.count, SPLIT_MOST_RESULTS);
    if (fewest < 2 || !can_be_repeated(&pass->source, loop))
        return 0;
    const uint32_t rounds = count_short_rounds(splitter, pass, loop);
    uint32_t best = 0, least = cost_in_copies(splitter, pass, loop, 1, rounds);
    for (uint32_t copies = fewest; copies <= SPLIT_MOST_COPIES; copies++) {
        const uint32_t cost = cost_in_copies(splitter, pass, loop, copies, rounds);
        best = cost < least ? copies : best;
        least = min_u32(least, cost);
    }
    return best;
}

static ir_value split_loop(struct rewriter *rewriter, ir_value loop)
{
    struct splitter *splitter = (struct splitter *)rewriter;
    const uint32_t copies = splitter->copies[loop];
    if (copies == 0)
        return rewrite_loop(rewriter, loop);
    list_exits(splitter, &rewriter->source, loop, rewriter->scratch);
    const ir_value *exits = splitter->exits.items;
    ir_value *results = ARENA_UNINITIALISED(rewriter->scratch, ir_value, splitter->exits.count), after = loop;
    for (uint32_t copy = 0, i = 0; copy < copies; copy++) {
        after = rewrite_loop(rewriter, loop);
        for (; i < first_of_share(splitter, copy + 1, copies); i++)
            results[i] = rewriter->map[exits[i]];
    }
    for (uint32_t i = 0; i < splitter->exits.count; i++)
        rewriter->map[exits[i]] = results[i];
    return after;
}

bool optimise_split(struct optimise_pass *pass)
{
    const struct outline *source = &pass->source;
    if (source->loop_count == 0 || !(pass->allowed & OPTIMISE_CODE_MOTION))
        return false;
    struct splitter splitter = { .rewriter = { .source = *source, .scratch = pass->scratch },
                                 .copies = ARENA_ARRAY(pass->scratch, uint8_t, source->count),
                                 .visits = ARENA_ARRAY(pass->scratch, uint32_t, source->count) };
    bool any = false;
    for (ir_value at = 1; at < source->count; at++)
        if (source->code[at].op == IR_LOOP && source->places[at].uses)
            any |= (splitter.copies[at] = (uint8_t)choose_copies(&splitter, pass, at)) != 0;
    if (!any)
        return false;
    rewriter_start(&splitter.rewriter, source, pass->module, pass->arena, pass->scratch);
    splitter.rewriter.copy_loop = split_loop;
    rewrite_range(&splitter.rewriter, 1, source->count);
    pass->result = splitter.rewriter.builder.program;
    pass->applied |= OPTIMISE_CODE_MOTION;
    return true;
}
