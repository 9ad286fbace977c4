/* Value numbering and code motion keep addresses and conditions in registers that a few operations would give again.
 * Each round here takes the point of highest pressure, and ends the lives across it that are cheapest to restart.
 *
 * If `p = i + 16` and `q = i + 32` are live across the peak, and so is i, both are made again after it. The `cone` of a
 * value is the operations that lead to it from what is live at the peak anyway.
 *
 * If the peak is in a loop, values that only pass through that loop can be spilled round it, once for all its rounds.
 * As long as there are enough of those, nothing is recomputed that would cost more. */
#include "compiler/schedule/accesses.h"
#include "compiler/schedule/lives.h"
#include "compiler/tuning.h"

enum fate {
    FATE_ELSEWHERE, /* not live at the peak */
    FATE_CANDIDATE,
    FATE_KEPT,
    FATE_RECOMPUTED,
};

struct recompute_entry {
    uint8_t fate;       /* enum fate */
    bool is_inside;     /* made in the loops round the peak */
    bool is_busy;       /* made or used in the innermost of them */
    uint32_t sharers;   /* candidates that it alone would make recomputable */
    uint32_t weight;    /* of its uses beyond the peak */
    uint32_t copied_at; /* the position, plus one, of its latest copy */
    ir_value copy;
};

struct round {
    struct plan *plan;
    struct ir_program *program;
    const struct ir_instruction *originals; /* as before the round, when no operand was one of its copies */
    struct arena *arena, *scratch;
    struct recompute_entry *entries; /* by value */
    uint32_t peak_position;
    uint32_t first_affected;    /* the peak, or the start of the outermost loop round it */
    uint32_t loop_start, depth; /* of the innermost one; the depth is 0 if there is none */
    uint32_t most_cost;         /* of a cone */
    uint32_t passing;           /* values that are live in that loop and not busy there */
    uint64_t length;            /* weighted */
    index_list order;
    uint32_t block_start;
};

struct recompute_cone {
    uint32_t cost;
    ir_value missing; /* an operand that is neither live at the peak nor recomputable */
};

static bool is_cheap_op(unsigned op)
{
    return (op >= IR_LOCAL_INDEX && op <= IR_LEADING_ZEROS) || ir_is_comparison(op) ||
           (op >= IR_FLOAT_ADD && op <= IR_UNPACK_HIGH_HALF) || op == IR_SHARED_SLOT || op == IR_THREAD_INDEX;
}

static bool is_at_hand(const struct round *round, ir_value value)
{
    return !value || ir_op_is(ir_at(round->program, value)->op, IR_IS_FLOATING) ||
           round->entries[value].fate == FATE_CANDIDATE || round->entries[value].fate == FATE_KEPT;
}

/* With `keeping`, what the cone rests on can no longer be given up. */
static bool measure_cone(struct round *round, ir_value value, bool keeping, struct recompute_cone *cone)
{
    const struct ir_instruction *instruction = ir_at(round->program, value);
    if (!is_cheap_op(instruction->op)) {
        const bool first = !cone->missing || cone->missing == value;
        cone->missing = value;
        if (keeping)
            round->entries[value].fate = FATE_KEPT;
        return first;
    }
    cone->cost += 1u + (instruction->op == IR_MULTIPLY);
    for (uint32_t i = 0; i < 2; i++) {
        const ir_value operand = instruction->operands[i];
        if (cone->cost > round->most_cost ||
            (!is_at_hand(round, operand) && !measure_cone(round, operand, keeping, cone)))
            return false;
        if (keeping && round->entries[operand].fate == FATE_CANDIDATE)
            round->entries[operand].fate = FATE_KEPT;
    }
    return true;
}

static void find_peak(struct round *round)
{
    const struct plan *plan = round->plan;
    uint32_t starts[IR_MAX_NESTING + 1] = { 0 };
    for (uint32_t position = 0;; position++) {
        const unsigned op = ir_at(round->program, plan->order.items[position])->op;
        if (round->depth == 0)
            round->first_affected = position;
        if (op == IR_LOOP)
            starts[++round->depth] = position;
        round->depth -= op == IR_END_LOOP;
        if (plan->pressures[position] == plan->peak) {
            round->peak_position = position;
            round->loop_start = starts[round->depth];
            return;
        }
    }
}

/* A use before the peak in the same loop would keep the value live through it, if that is from outside the loop. */
static bool is_affected(const struct round *round, ir_value value, uint32_t position)
{
    return position > round->peak_position || (position >= round->first_affected && !round->entries[value].is_inside);
}

static void weigh_uses(struct round *round, const uint32_t *last_use, index_list *candidates)
{
    const struct plan *plan = round->plan;
    uint32_t depth = 0;
    bool in_loop = false;
    for (uint32_t position = 0; position < plan->order.count; position++) {
        const ir_value value = plan->order.items[position];
        const struct ir_instruction *instruction = ir_at(round->program, value);
        in_loop = round->depth && (position == round->loop_start || (in_loop && depth >= round->depth));
        ir_value operands[MAX_PLAN_OPERANDS];
        for (uint32_t i = 0, count = plan_operands(plan, value, operands); i < count; i++) {
            struct recompute_entry *entry = &round->entries[operands[i]];
            round->passing -= in_loop && entry->fate == FATE_CANDIDATE && !entry->is_busy;
            entry->is_busy |= in_loop;
            if (is_affected(round, operands[i], position) || instruction->op == IR_LOOP_PHI)
                entry->weight = ir_is_phi(instruction->op) ? UINT32_MAX
                                                           : max_u32(entry->weight, entry->weight + loop_weight(depth));
        }
        for (ir_value word = value; word && position <= round->peak_position; word = plan->next_word[word]) {
            round->entries[word].fate = last_use[word] > round->peak_position ? FATE_CANDIDATE : FATE_ELSEWHERE;
            round->entries[word].is_inside = position >= round->first_affected;
            round->entries[word].is_busy = in_loop || !round->depth;
            round->passing += round->entries[word].fate == FATE_CANDIDATE && !round->entries[word].is_busy;
            if (round->entries[word].fate == FATE_CANDIDATE && is_cheap_op(instruction->op) &&
                position < round->peak_position)
                LIST_PUSH(round->scratch, candidates, word);
        }
        round->length += loop_weight(depth);
        depth += instruction->op == IR_LOOP;
        depth -= instruction->op == IR_END_LOOP;
    }
}

/* What it costs to compute the candidate at its uses; UINT64_MAX if it cannot be. */
static uint64_t cost_of(struct round *round, ir_value value)
{
    const struct recompute_entry *entry = &round->entries[value];
    struct recompute_cone cone = { 0 };
    if (entry->fate != FATE_CANDIDATE || entry->weight == UINT32_MAX || !measure_cone(round, value, false, &cone) ||
        (cone.missing && round->entries[cone.missing].sharers < RECOMPUTE_MIN_SHARERS))
        return UINT64_MAX;
    return (uint64_t)cone.cost * entry->weight;
}

static bool choose(struct round *round, index_list candidates, uint32_t excess)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < candidates.count; i++) {
        struct recompute_cone cone = { 0 };
        if (count < RECOMPUTE_MAX_CANDIDATES && measure_cone(round, candidates.items[i], false, &cone)) {
            round->entries[cone.missing].sharers++;
            candidates.items[count++] = candidates.items[i];
        }
    }
    uint64_t budget = round->length / RECOMPUTE_BUDGET_DIVISOR;
    const uint64_t spilling = RECOMPUTE_MAX_CONE * loop_weight(round->depth - 1);
    bool any = false;
    while (excess > 0) {
        uint64_t least = budget + 1;
        if (excess <= round->passing)
            least = 1 + (budget < spilling ? budget : spilling);
        ir_value best = IR_NONE;
        for (uint32_t i = count; i-- > 0;) {
            const uint64_t cost = cost_of(round, candidates.items[i]);
            best = cost < least ? candidates.items[i] : best;
            least = cost < least ? cost : least;
        }
        if (!best)
            break;
        struct recompute_cone cone = { 0 };
        measure_cone(round, best, true, &cone);
        round->entries[best].fate = FATE_RECOMPUTED;
        budget -= least;
        excess -= !cone.missing;
        round->passing -= !round->entries[best].is_busy;
        any = true;
    }
    return any;
}

static ir_value copy_of(struct round *round, ir_value value)
{
    struct recompute_entry *entry = &round->entries[value];
    if (entry->copy && entry->copied_at > round->block_start &&
        entry->copied_at + RECOMPUTE_SHARING_DISTANCE > round->order.count)
        return entry->copy;
    struct ir_instruction copy = round->originals[value];
    for (uint32_t i = 0; i < 2; i++)
        if (!is_at_hand(round, copy.operands[i]))
            copy.operands[i] = copy_of(round, copy.operands[i]);
    entry->copy = round->program->instructions.count;
    LIST_PUSH(round->arena, &round->program->instructions, copy);
    LIST_PUSH(round->arena, &round->order, entry->copy);
    entry->copied_at = round->order.count;
    return entry->copy;
}

static void rewrite(struct round *round)
{
    struct plan *plan = round->plan;
    const uint32_t old_count = round->program->instructions.count;
    LIST_RESERVE(round->arena, &round->order, plan->order.count + plan->order.count / 8);
    for (uint32_t position = 0; position < plan->order.count; position++) {
        const ir_value value = plan->order.items[position];
        for (ir_value word = value; word && position >= round->first_affected; word = plan->next_word[word]) {
            for (uint32_t i = 0; i < IR_MAX_OPERANDS && !ir_is_phi(ir_at(round->program, word)->op); i++) {
                const ir_value operand = ir_at(round->program, word)->operands[i];
                if (round->entries[operand].fate == FATE_RECOMPUTED && is_affected(round, operand, position)) {
                    const ir_value copy = copy_of(round, operand);
                    round->program->instructions.items[word].operands[i] = copy;
                }
            }
        }
        LIST_PUSH(round->arena, &round->order, value);
        if (ir_op_is(ir_at(round->program, value)->op, IR_IS_CONTROL))
            round->block_start = round->order.count;
    }
    ir_value *next_word = ARENA_ARRAY(round->arena, ir_value, round->program->instructions.count);
    plan->next_word = memcpy(next_word, plan->next_word, old_count * sizeof *next_word);
    plan->order = round->order;
}

/* Drops the originals that have no use left. */
static void drop_unused(struct plan *plan, struct arena *scratch)
{
    bool *used = ARENA_ARRAY(scratch, bool, plan->program->instructions.count);
    uint32_t first = plan->order.count;
    for (uint32_t position = 0; position < plan->order.count; position++)
        if (ir_at(plan->program, plan->order.items[position])->op == IR_LOOP_PHI)
            used[ir_at(plan->program, plan->order.items[position])->operands[1]] = true;
    for (uint32_t position = plan->order.count; position-- > 0;) {
        const ir_value value = plan->order.items[position];
        if (!used[value] && ir_op_is(ir_at(plan->program, value)->op, IR_IS_PURE))
            continue;
        ir_value operands[MAX_PLAN_OPERANDS];
        for (uint32_t i = plan_operands(plan, value, operands); i-- > 0;)
            used[operands[i]] = true;
        plan->order.items[--first] = value;
    }
    plan->order = (index_list){ plan->order.items + first, plan->order.count - first, plan->order.count - first };
}

void plan_recomputation(const struct plan *plan, uint32_t registers, bool may_spill, struct arena *arena,
                        struct plan *result)
{
    struct ir_program *program = ARENA_NEW(arena, struct ir_program);
    struct arena *scratch = arena_child(arena);
    struct plan trial = *result = *plan;
    *program = *plan->program;
    trial.program = program;
    const uint32_t *last_use = plan->peak > registers ? plan_last_uses(plan, scratch) : NULL;
    for (uint32_t number = 0, fruitless = 0;
         number < RECOMPUTE_MAX_ROUNDS && fruitless < RECOMPUTE_MAX_FRUITLESS_ROUNDS && trial.peak > registers;
         number++) {
        struct round round = { .plan = &trial,
                               .program = program,
                               .originals = program->instructions.items,
                               .arena = arena,
                               .scratch = scratch,
                               .entries = ARENA_ARRAY(scratch, struct recompute_entry, program->instructions.count) };
        index_list candidates = { 0 };
        find_peak(&round);
        weigh_uses(&round, last_use, &candidates);
        round.most_cost = may_spill && round.depth ? RECOMPUTE_MAX_CONE_IN_LOOP : RECOMPUTE_MAX_CONE;
        round.passing = may_spill ? round.passing : 0;
        if (!choose(&round, candidates, trial.peak - registers))
            break;
        /* The program is copied before it is changed, so that `result` stays as it was. */
        program->instructions.capacity = 0;
        LIST_RESERVE(arena, &program->instructions, program->instructions.count + program->instructions.count / 8);
        rewrite(&round);
        drop_unused(&trial, scratch);
        trial.pressures = ARENA_UNINITIALISED(arena, uint32_t, trial.order.count);
        last_use = plan_last_uses(&trial, scratch);
        plan_measure_pressures(&trial, last_use, scratch);
        fruitless++;
        if (trial.peak < result->peak) {
            fruitless = 0;
            *result = trial;
            result->program = arena_copy(arena, program, 1, sizeof *program);
        }
    }
    arena_destroy(scratch);
}
