/* The rewriter's IFs. */
#include "compiler/optimise/rewrite.h"
#include "compiler/tuning.h"

enum {
    ASSUME_DEPTH = 4,
};

static void assume(struct rewriter *rewriter, ir_value value, bool holds, unsigned depth)
{
    const struct ir_builder *builder = &rewriter->builder;
    if (!is_boolean(builder, value))
        return;
    while (rewriter->known.count <= value) {
        LIST_RESERVE(rewriter->scratch, &rewriter->known, value + 1);
        rewriter->known.items[rewriter->known.count++] = 0;
    }
    if (rewriter->known.items[value] || op_of(builder, value) == IR_CONSTANT)
        return;
    rewriter->known.items[value] = (uint8_t)(1 + holds);
    LIST_PUSH(rewriter->scratch, &rewriter->assumed, value);
    if (depth > 0 && negated_boolean(builder, value)) {
        assume(rewriter, operand_of(builder, value, 0), !holds, depth - 1);
    } else if (depth > 0 && op_of(builder, value) == (holds ? IR_AND : IR_OR)) {
        assume(rewriter, operand_of(builder, value, 0), holds, depth - 1);
        assume(rewriter, operand_of(builder, value, 1), holds, depth - 1);
    }
}

static void forget(struct rewriter *rewriter, const struct rewrite_branch *branch)
{
    while (rewriter->assumed.count > branch->assumed_before)
        rewriter->known.items[rewriter->assumed.items[--rewriter->assumed.count]] = 0;
}

void rewrite_branch_open(struct rewriter *rewriter, struct rewrite_branch *branch, ir_value condition)
{
    branch->assumed_before = rewriter->assumed.count;
    branch->first_join = rewriter->joins.count;
    branch->at_if = emit_unary(&rewriter->builder, IR_IF, condition);
    branch->condition = operand_of(&rewriter->builder, branch->at_if, 0);
    rewriter->depth++;
    assume(rewriter, branch->condition, true, ASSUME_DEPTH);
}

void rewrite_branch_else(struct rewriter *rewriter, struct rewrite_branch *branch)
{
    forget(rewriter, branch);
    branch->at_else = emit_unary(&rewriter->builder, IR_ELSE, IR_NONE);
    assume(rewriter, branch->condition, false, ASSUME_DEPTH);
}

static bool is_cheap_and_pure(const struct rewriter *rewriter, const struct rewrite_branch *branch)
{
    uint32_t cost = 0;
    if (rewrite_count(rewriter) - branch->at_if > FLATTEN_LENGTH)
        return false;
    for (ir_value at = branch->at_if + 1; at < rewrite_count(rewriter); at++) {
        const enum ir_op op = op_of(&rewriter->builder, at);
        if (op != IR_NOP && at != branch->at_else && !ir_op_is(op, IR_IS_PURE))
            return false;
        cost += operation_cost(op);
    }
    return cost <= FLATTEN_COST;
}

/* Whether a selection after the IF gives the join at no more cost than a phi. */
static bool needs_no_phi(const struct ir_builder *builder, const struct rewrite_branch *branch,
                         const struct rewrite_join *join)
{
    for (unsigned arm = 0; arm < 2; arm++)
        if (join->arms[arm] > branch->at_if && !ir_op_is(op_of(builder, join->arms[arm]), IR_IS_FLOATING))
            return false;
    return join->arms[0] == join->arms[1] || op_of(builder, join->arms[0]) == IR_UNDEFINED ||
           op_of(builder, join->arms[1]) == IR_UNDEFINED ||
           (is_boolean(builder, join->arms[0]) && is_boolean(builder, join->arms[1]));
}

void rewrite_branch_close(struct rewriter *rewriter, const struct rewrite_branch *branch, bool may_flatten)
{
    struct ir_builder *builder = &rewriter->builder;
    forget(rewriter, branch);
    rewriter->depth--;
    builder->line = ir_at(&builder->program, branch->at_if)->line;
    const bool flat = may_flatten && is_cheap_and_pure(rewriter, branch);
    if (flat)
        ir_flatten_if(builder, branch->at_if, branch->at_else);
    else
        emit_unary(builder, IR_END_IF, IR_NONE);
    for (uint32_t i = branch->first_join; i < rewriter->joins.count; i++) {
        struct rewrite_join *join = &rewriter->joins.items[i];
        const struct ir_instruction phi = { .op = IR_PHI,
                                            .operands = { join->arms[0], join->arms[1] },
                                            .name = join->name };
        join->result = flat || needs_no_phi(builder, branch, join) ? IR_NONE : ir_add(builder, &phi);
    }
    for (uint32_t i = branch->first_join; i < rewriter->joins.count; i++) {
        struct rewrite_join *join = &rewriter->joins.items[i];
        const struct ir_instruction select = { .op = IR_SELECT,
                                               .operands = { branch->condition, join->arms[0], join->arms[1] },
                                               .name = join->name };
        if (join->result == IR_NONE)
            join->result = ir_add(builder, &select);
    }
}

static ir_value end_of_if(const struct outline *source, ir_value at)
{
    return outline_partner(source, outline_partner(source, at));
}

bool rewrite_keeps_if(const struct rewriter *rewriter, ir_value at)
{
    const struct outline *source = &rewriter->source;
    if (!rewriter->keeps_loop_tests || source->code[source->places[at].scope].op != IR_LOOP)
        return false;
    ir_value next = outline_after_phis(source, end_of_if(source, at));
    while (!ir_op_is(source->code[next].op, IR_IS_CONTROL) || !source->places[next].uses)
        next++;
    return source->code[next].op == IR_END_LOOP;
}

/* The IF's condition without its negation. */
static ir_value plain_condition(const struct outline *source, ir_value at)
{
    const ir_value condition = source->code[at].operands[0], negated = outline_negated(source, condition);
    return negated ? negated : condition;
}

/* The IF that directly follows this one and has the same condition or its negation; or else IR_NONE. */
static ir_value twin_if(const struct outline *source, ir_value at)
{
    const ir_value condition = plain_condition(source, at);
    ir_value next = end_of_if(source, at) + 1;
    while (next < source->count && (!outline_is_work(source, next) || ir_is_phi(source->code[next].op) ||
                                    (outline_negated(source, next) == condition && source->places[next].uses == 1)))
        next++;
    if (next == source->count || source->code[next].op != IR_IF || plain_condition(source, next) != condition)
        return IR_NONE;
    return next;
}

/* The IF or ELSE that opens the arm which runs when the plain condition is `holds`. */
static ir_value arm_for(const struct outline *source, ir_value at, bool holds)
{
    return (plain_condition(source, at) == source->code[at].operands[0]) == holds ? at : outline_partner(source, at);
}

/* Copies what the IFs from `first` to `last` do when their plain condition is `holds`, and maps their phis. */
static void copy_arms(struct rewriter *rewriter, ir_value first, ir_value last, bool holds)
{
    const struct outline *source = &rewriter->source;
    for (ir_value at = first;;) {
        const ir_value arm = arm_for(source, at, holds), end = end_of_if(source, at);
        rewrite_range(rewriter, arm + 1, outline_partner(source, arm));
        FOR_EACH_PHI(phi, source, end)
            rewriter->map[phi] = mapped_operand(rewriter, phi, arm != at);
        if (at == last)
            return;
        at = twin_if(source, at);
    }
}

static bool arms_are_empty(const struct outline *source, ir_value first, ir_value last, bool holds)
{
    for (ir_value at = first;; at = twin_if(source, at)) {
        const ir_value arm = arm_for(source, at, holds);
        for (ir_value inner = arm + 1; inner < outline_partner(source, arm); inner++)
            if (outline_is_work(source, inner))
                return false;
        if (at == last)
            return true;
    }
}

/* Pushes the live phis of the IFs from `first` to `last` on `values`. */
static void push_phis(struct rewriter *rewriter, ir_value first, ir_value last)
{
    for (ir_value at = first;; at = twin_if(&rewriter->source, at)) {
        FOR_EACH_PHI(phi, &rewriter->source, end_of_if(&rewriter->source, at))
            LIST_PUSH(rewriter->scratch, &rewriter->values, phi);
        if (at == last)
            return;
    }
}

static ir_value last_twin(const struct outline *source, ir_value at)
{
    for (ir_value next = twin_if(source, at); next != IR_NONE; next = twin_if(source, at)) {
        /* A negation between the two is not copied, so nothing but the second IF may use it. */
        for (ir_value between = outline_after_phis(source, end_of_if(source, at)); between < next; between++)
            if (outline_is_work(source, between) && between != source->code[next].operands[0])
                return at;
        at = next;
    }
    return at;
}

ir_value rewrite_if(struct rewriter *rewriter, ir_value at)
{
    const struct outline *source = &rewriter->source;
    struct ir_builder *builder = &rewriter->builder;
    const ir_value last = last_twin(source, at), after = outline_after_phis(source, end_of_if(source, last));
    const ir_value condition = mapped(rewriter, plain_condition(source, at));
    uint32_t bits;
    if (match_constant(builder, condition, &bits)) {
        copy_arms(rewriter, at, last, bits != 0);
        return after;
    }
    /* An empty arm comes second. */
    bool holds = arm_for(source, at, true) == at;
    holds ^= arms_are_empty(source, at, last, holds);
    const uint32_t first_phi = rewriter->values.count;
    push_phis(rewriter, at, last);
    const uint32_t phi_count = rewriter->values.count - first_phi;

    struct rewrite_branch branch;
    builder->line = source->code[at].line;
    rewrite_branch_open(rewriter, &branch, holds ? condition : ir_not(builder, emit_truth(builder, condition)));
    copy_arms(rewriter, at, last, holds);
    for (uint32_t i = 0; i < phi_count; i++) {
        const ir_value phi = rewriter->values.items[first_phi + i];
        LIST_PUSH(rewriter->scratch, &rewriter->joins,
                  (struct rewrite_join){ .arms = { rewriter->map[phi] }, .name = source->code[phi].name });
    }
    rewrite_branch_else(rewriter, &branch);
    copy_arms(rewriter, at, last, !holds);
    for (uint32_t i = 0; i < phi_count; i++)
        rewriter->joins.items[branch.first_join + i].arms[1] = rewriter->map[rewriter->values.items[first_phi + i]];
    rewrite_branch_close(rewriter, &branch, !rewrite_keeps_if(rewriter, last));
    for (uint32_t i = 0; i < phi_count; i++)
        rewriter->map[rewriter->values.items[first_phi + i]] = rewriter->joins.items[branch.first_join + i].result;
    rewriter->joins.count = branch.first_join;
    rewriter->values.count = first_phi;
    return after;
}
