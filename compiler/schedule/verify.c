/* Checks that an order is one in which a plan's program can run. */
#include "compiler/schedule/plan.h"

struct order_verifier {
    const struct plan *plan;
    uint32_t *turns; /* by value: 1 + its position in the order, or 0 */
    struct error *error;
};

static bool fail(const struct order_verifier *verifier, ir_value value, const char *cause)
{
    return error_set(verifier->error, ERROR_INTERNAL, "planned instruction %u (%s) %s", value,
                     ir_ops[ir_at(verifier->plan->program, value)->op].name, cause);
}

/* `holder` is the user itself, or one of the IR_OPERANDS of a lookup, which have no turn of their own. */
static bool check_operand(const struct order_verifier *verifier, ir_value user, ir_value holder, uint32_t index)
{
    const struct ir_program *program = verifier->plan->program;
    const ir_value operand = ir_at(program, holder)->operands[index];
    const unsigned op = ir_at(program, operand)->op;
    for (uint32_t i = 0; i < IR_MAX_OPERANDS && op == IR_OPERANDS; i++)
        if (!check_operand(verifier, user, operand, i))
            return false;
    if (operand == IR_NONE || op == IR_OPERANDS || ir_op_is(op, IR_IS_FLOATING))
        return true;
    if (!verifier->turns[operand])
        return fail(verifier, user, "uses a value that the order lacks");
    const bool comes_round = ir_at(program, user)->op == IR_LOOP_PHI && index == 1;
    return verifier->turns[operand] < verifier->turns[user] || comes_round ||
           fail(verifier, user, "comes before one of its operands");
}

/* The further words of a vector take their address and predicate from the first, and add only what they store. */
static bool check_operands(const struct order_verifier *verifier, ir_value first)
{
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        if (!check_operand(verifier, first, first, i))
            return false;
    for (ir_value word = first; (word = verifier->plan->next_word[word]);)
        if (ir_at(verifier->plan->program, word)->op == IR_STORE && !check_operand(verifier, word, word, 1))
            return false;
    return true;
}

/* The original's accesses and control instructions keep their numbers in every plan, so these show its blocks. */
static bool check_effects(const struct order_verifier *verifier)
{
    const struct ir_program *program = verifier->plan->program;
    uint32_t block_start = 0, latest = 0;
    for (ir_value value = 1; value < program->instructions.count; value++) {
        const unsigned op = ir_at(program, value)->op;
        const uint32_t turn = verifier->turns[value];
        if (!ir_op_is(op, IR_IS_EFFECT | IR_IS_CONTROL) || ir_is_phi(op))
            continue;
        if (!turn)
            return fail(verifier, value, "is missing from the order");
        const bool is_control = ir_op_is(op, IR_IS_CONTROL);
        if (turn < (is_control ? latest : block_start))
            return fail(verifier, value, "is on the wrong side of a block's edge");
        latest = max_u32(latest, turn);
        block_start = is_control ? turn : block_start;
    }
    return true;
}

bool plan_verify(const struct plan *plan, index_list order, struct arena *scratch, struct error *error)
{
    const struct order_verifier verifier = { plan, ARENA_ARRAY(scratch, uint32_t, plan->program->instructions.count),
                                             error };
    for (uint32_t position = 0; position < order.count; position++) {
        for (ir_value word = order.items[position]; word; word = plan->next_word[word]) {
            if (verifier.turns[word])
                return fail(&verifier, word, "is in the order twice");
            verifier.turns[word] = position + 1;
        }
    }
    for (uint32_t position = 0; position < order.count; position++)
        if (!check_operands(&verifier, order.items[position]))
            return false;
    return check_effects(&verifier);
}
