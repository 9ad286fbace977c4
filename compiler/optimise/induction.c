/* The facts of a round that goes on, and the ranges of loop phis that follow from them.
 *
 * For `i = LOOP_PHI 0, next` with `next = i + 4` and `END_LOOP next < 64`, running the step on ranges shows that i
 * stays a multiple of 4. The test held in every round that was followed by another, so i is below 64. */
#include "compiler/optimise/induction.h"

enum {
    INVARIANT_DEPTH = 3,
    RANGE_VISITS = 12, /* bounds the look at how one phi's next value is made */
};

bool induction_decide(const struct induction_facts *facts, ir_value condition, bool *holds)
{
    for (uint32_t i = 0; i < facts->count; i++) {
        if (facts->values[i] == condition) {
            *holds = facts->holds[i];
            return true;
        }
    }
    return false;
}

static void add_fact(struct induction_facts *facts, ir_value value, bool holds)
{
    bool known;
    if (facts->count < MAX_FACTS && !induction_decide(facts, value, &known)) {
        facts->values[facts->count] = value;
        facts->holds[facts->count++] = holds;
    }
}

static ir_value condition_of_choice(const struct outline *source, ir_value choice)
{
    return source->code[source->code[choice].op == IR_PHI ? outline_partner(source, choice) : choice].operands[0];
}

static const ir_value *arms_of_choice(const struct outline *source, ir_value choice)
{
    return source->code[choice].operands + (source->code[choice].op == IR_SELECT);
}

void induction_going_on(struct induction_facts *facts, const struct outline *source, ir_value loop)
{
    facts->count = 0;
    add_fact(facts, source->code[outline_partner(source, loop)].operands[0], true);
    for (uint32_t i = 0; i < facts->count; i++) {
        const ir_value value = facts->values[i];
        const bool holds = facts->holds[i];
        const struct ir_instruction *maker = &source->code[value];
        if (outline_negated(source, value)) {
            add_fact(facts, maker->operands[0], !holds);
        } else if (maker->op == (holds ? IR_AND : IR_OR)) {
            add_fact(facts, maker->operands[0], holds);
            add_fact(facts, maker->operands[1], holds);
        } else if (maker->op == IR_PHI || maker->op == IR_SELECT) {
            for (unsigned arm = 0; arm < 2; arm++) {
                const struct ir_instruction *other = &source->code[arms_of_choice(source, value)[1 - arm]];
                if (other->op == IR_CONSTANT && (other->immediate != 0) != holds) {
                    add_fact(facts, condition_of_choice(source, value), arm == 0);
                    add_fact(facts, arms_of_choice(source, value)[arm], holds);
                }
            }
        }
    }
}

ir_value induction_resolve(const struct induction_facts *facts, const struct outline *source, ir_value value)
{
    while (source->code[value].op == IR_PHI || source->code[value].op == IR_SELECT) {
        const ir_value condition = condition_of_choice(source, value), negated = outline_negated(source, condition);
        bool holds;
        if (!induction_decide(facts, negated ? negated : condition, &holds))
            break;
        value = arms_of_choice(source, value)[holds == (negated != IR_NONE)];
    }
    return value;
}

static bool is_invariant_within(const struct outline *source, ir_value value, ir_value loop, unsigned depth)
{
    const struct ir_instruction *maker = &source->code[value];
    if (outline_precedes(source, value, loop))
        return true;
    if (!ir_op_is(maker->op, IR_IS_PURE) || depth == 0)
        return false;
    for (unsigned i = 0; i < ir_ops[maker->op].operand_count; i++)
        if (!is_invariant_within(source, maker->operands[i], loop, depth - 1))
            return false;
    return true;
}

bool induction_is_invariant(const struct outline *source, ir_value value, ir_value loop)
{
    return is_invariant_within(source, value, loop, INVARIANT_DEPTH);
}

ir_value induction_recompute(struct rewriter *rewriter, ir_value value, ir_value loop)
{
    struct ir_instruction copy = rewriter->source.code[value];
    if (outline_precedes(&rewriter->source, value, loop) || copy.op == IR_LOOP_PHI)
        return mapped(rewriter, value);
    for (unsigned i = 0; i < ir_ops[copy.op].operand_count; i++)
        copy.operands[i] = induction_recompute(rewriter, copy.operands[i], loop);
    return rewrite_add(rewriter, &copy);
}

/* The range of a value in the loop, if one of its phis has the range `assumed`. */
struct range_trial {
    struct rewriter *rewriter;
    struct ir_program source;
    ir_value loop, phi;
    struct ir_range assumed;
    uint32_t visits;
};

static struct ir_range range_in_trial(struct range_trial *trial, ir_value value)
{
    const struct outline *source = &trial->rewriter->source;
    const struct ir_instruction *maker = &source->code[value];
    if (value == trial->phi)
        return trial->assumed;
    if (value < trial->loop && trial->rewriter->map[value] != IR_NONE)
        return ir_range_at(&trial->rewriter->builder.program, trial->rewriter->map[value]);
    const bool follows = maker->op >= IR_ADD && maker->op <= IR_MAX_UNSIGNED;
    if (value < trial->loop || trial->visits == RANGE_VISITS ||
        !(follows || maker->op == IR_SELECT || maker->op == IR_PHI || maker->op == IR_EXIT))
        return ir_range_at(&trial->source, value);
    trial->visits++;
    struct ir_range operands[3] = { 0 };
    for (unsigned i = maker->op == IR_SELECT; i < ir_ops[maker->op].operand_count; i++)
        operands[i] = range_in_trial(trial, maker->operands[i]);
    return ir_range_of(&trial->source, maker, operands);
}

static struct ir_range try_range(struct range_trial *trial, ir_value value, struct ir_range assumed)
{
    trial->assumed = assumed;
    trial->visits = 0;
    return range_in_trial(trial, value);
}

/* The most that `next` is in a round that goes on, by one fact: `next` < bound, or bound < `next`, or a negation. */
static uint32_t bound_by_test(struct range_trial *trial, const struct ir_instruction *test, bool holds, ir_value next,
                              uint32_t first)
{
    const struct ir_instruction *code = trial->rewriter->source.code;
    const unsigned side = test->operands[1] == next;
    if ((test->op != IR_LESS_UNSIGNED && test->op != IR_LESS_SIGNED) || test->operands[side] != next)
        return UINT32_MAX;
    const bool from_above = (side == 0) == holds;
    const struct ir_instruction *limit = &code[test->operands[1 - side]];
    uint32_t bound = try_range(trial, test->operands[1 - side], (struct ir_range){ UINT32_MAX, 0 }).maximum;
    if (test->op == IR_LESS_UNSIGNED)
        return from_above ? bound - (holds && bound) : UINT32_MAX;
    if (code[next].op != IR_ADD || code[next].operands[0] != trial->phi || first > INT32_MAX)
        return UINT32_MAX;
    const struct ir_instruction *step = &code[code[next].operands[1]];
    if (!from_above) {
        const bool falls = step->op == IR_CONSTANT && step->immediate > INT32_MAX;
        return falls && limit->op == IR_CONSTANT && (int32_t)limit->immediate >= (holds ? -1 : 0) ? first : UINT32_MAX;
    }
    bound = min_u32(bound, INT32_MAX);
    bound = max_u32(bound - (holds && bound), first);
    return (uint64_t)bound + step->maximum <= INT32_MAX ? bound : UINT32_MAX;
}

/* Whether a better range of `phi` may give one of `next`: it is a step from it, or a choice. */
static bool is_built_from(const struct outline *source, ir_value next, ir_value phi)
{
    for (unsigned steps = 0; steps < RANGE_VISITS && next > phi; steps++) {
        const struct ir_instruction *maker = &source->code[next];
        if (maker->op == IR_SELECT || ir_is_phi(maker->op) || maker->operands[1] == phi)
            return true;
        next = maker->operands[0];
    }
    return next == phi;
}

struct ir_range induction_range(struct rewriter *rewriter, const struct induction_facts *going_on, ir_value phi)
{
    const struct outline *source = &rewriter->source;
    const struct ir_instruction *old = &source->code[phi];
    struct range_trial trial = { .rewriter = rewriter, .loop = outline_partner(source, phi), .phi = phi };
    trial.source.module = rewriter->builder.program.module;
    trial.source.instructions.items = (struct ir_instruction *)source->code;
    const ir_value next = old->operands[1], new_first = mapped_operand(rewriter, phi, 0);
    /* If the phi turns out to be a Boolean the builder starts it at 0, and otherwise it drops the range. */
    const bool is_unset = op_of(&rewriter->builder, new_first) == IR_UNDEFINED;
    const struct ir_range first =
        is_unset ? (struct ir_range){ 0, 32 } : ir_range_at(&rewriter->builder.program, new_first);
    if (old->maximum <= 1 || (source->code[next].op >= IR_FLOAT_ADD && source->code[next].op < IR_LOAD))
        return ir_range_at(&trial.source, phi);

    if (!is_built_from(source, next, phi) && source->code[next].maximum == UINT32_MAX && !source->code[next].low_zeros)
        return ir_range_at(&trial.source, phi);

    /* Each guess widens the last by what one round makes of it, until a round changes nothing. */
    struct ir_range range = first;
    for (unsigned guess = 0; range.maximum != UINT32_MAX || range.low_zeros != 0; guess++) {
        const struct ir_range wider = ir_range_union(range, try_range(&trial, next, range));
        if (wider.maximum == range.maximum && wider.low_zeros == range.low_zeros)
            break;
        range.maximum = guess > 0 && wider.maximum != range.maximum ? UINT32_MAX : wider.maximum;
        range.low_zeros = guess > 2 ? 0 : wider.low_zeros;
    }
    for (uint32_t i = 0; i < going_on->count; i++) {
        const uint32_t bound =
            bound_by_test(&trial, &source->code[going_on->values[i]], going_on->holds[i], next, first.maximum);
        range.maximum = min_u32(range.maximum, max_u32(bound, first.maximum));
    }
    return (struct ir_range){ max_u32(min_u32(range.maximum, old->maximum), 1),
                              max_u32(range.low_zeros, old->low_zeros) };
}
