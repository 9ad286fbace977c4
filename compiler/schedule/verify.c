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
static bool check_operands(const struct order_verifier *verifier, ir_value user, ir_value holder)
{
    const struct ir_program *program = verifier->plan->program;
    const struct ir_instruction *instruction = ir_at(program, holder);
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++) {
        const ir_value operand = instruction->operands[i];
        const unsigned op = ir_at(program, operand)->op;
        if (op == IR_OPERANDS) {
            if (!check_operands(verifier, user, operand))
                return false;
        } else if (operand != IR_NONE && !ir_op_is(op, IR_IS_FLOATING)) {
            if (!verifier->turns[operand])
                return fail(verifier, user, "uses a value that the order lacks");
            if (verifier->turns[operand] >= verifier->turns[user] && !(instruction->op == IR_LOOP_PHI && i == 1))
                return fail(verifier, user, "comes before one of its operands");
        }
    }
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
    for (ir_value value = 1; value < plan->program->instructions.count; value++)
        if (verifier.turns[value] && !check_operands(&verifier, value, value))
            return false;
    return check_effects(&verifier);
}
