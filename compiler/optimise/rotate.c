/* Loop rotation. A loop that tests at its top,
 *
 *     LOOP  header;  IF c { body } ELSE { leave };  tail;  END_LOOP again
 *
 * becomes one with a single branch in each round:
 *
 *     header;  IF c { LOOP  body; tail; header;  END_LOOP again and c }
 *
 * `leave` and `tail` are a few pure instructions, which are copied to wherever the loop may end. */
#include "compiler/optimise/induction.h"
#include "compiler/optimise/passes.h"
#include "compiler/tuning.h"

struct rotation {
    ir_value loop, header, test, end_if, end;
    ir_value staying_arm, leaving_arm; /* the IF or the ELSE */
};

/* Whether the range is straight code within the cost. Clears `is_pure` if it is not. */
static bool is_short(const struct outline *source, ir_value from, ir_value to, uint32_t cost_left, bool *is_pure)
{
    for (ir_value at = from; at < to; at++) {
        const unsigned op = source->code[at].op;
        if (!outline_is_work(source, at))
            continue;
        if (ir_op_is(op, IR_IS_CONTROL) || operation_cost(op) > cost_left)
            return false;
        cost_left -= operation_cost(op);
        *is_pure &= ir_op_is(op, IR_IS_PURE);
    }
    return true;
}

static ir_value without_negation(const struct outline *source, ir_value value)
{
    return outline_negated(source, value) ? outline_negated(source, value) : value;
}

static bool find_shape(struct rotation *shape, const struct outline *source, const struct induction_facts *going_on,
                       ir_value loop)
{
    *shape = (struct rotation){ .loop = loop,
                                .header = outline_after_phis(source, loop),
                                .end = outline_partner(source, loop) };
    shape->test = shape->header;
    while (!ir_op_is(source->code[shape->test].op, IR_IS_CONTROL) || !source->places[shape->test].uses)
        shape->test++;
    if (source->code[shape->test].op != IR_IF)
        return false;
    const ir_value at_else = outline_partner(source, shape->test), condition = source->code[shape->test].operands[0];
    shape->end_if = outline_partner(source, at_else);
    bool holds, pure_header = true, pure_rest = true;
    if (!induction_decide(going_on, without_negation(source, condition), &holds))
        return false;
    holds ^= condition != without_negation(source, condition);
    shape->staying_arm = holds ? shape->test : at_else;
    shape->leaving_arm = holds ? at_else : shape->test;
    /* The next round's header runs before it is known that the body did not leave. */
    const bool only_test_leaves =
        without_negation(source, source->code[shape->end].operands[0]) == without_negation(source, condition);
    return is_short(source, shape->header, shape->test, ROTATE_MAX_HEADER_COST, &pure_header) &&
           is_short(source, shape->leaving_arm + 1, outline_partner(source, shape->leaving_arm), ROTATE_MAX_TAIL_COST,
                    &pure_rest) &&
           is_short(source, outline_after_phis(source, shape->end_if), shape->end, ROTATE_MAX_TAIL_COST, &pure_rest) &&
           pure_rest && (pure_header || only_test_leaves);
}

/* The instruction that steps a counter in a round that goes on, or IR_NONE if `phi` is no counter. */
static ir_value find_step(const struct outline *source, const struct induction_facts *going_on, ir_value phi)
{
    const ir_value step = induction_resolve(going_on, source, source->code[phi].operands[1]);
    const struct ir_instruction *maker = &source->code[step];
    const ir_value loop = outline_partner(source, phi);
    if (maker->op < IR_ADD || maker->op > IR_SHIFT_RIGHT_SIGNED ||
        (maker->operands[0] != phi && maker->operands[1] != phi))
        return IR_NONE;
    return induction_is_invariant(source, maker->operands[maker->operands[0] == phi], loop) ? step : IR_NONE;
}

/* Pushes the next value of each phi. A counter steps also in lanes that leave, and so stays the same in all. */
static void push_next_values(struct rewriter *rewriter, ir_value loop)
{
    struct induction_facts going_on;
    induction_going_on(&going_on, &rewriter->source, loop);
    FOR_EACH_PHI(phi, &rewriter->source, loop) {
        const ir_value step = find_step(&rewriter->source, &going_on, phi);
        LIST_PUSH(rewriter->scratch, &rewriter->values,
                  step ? induction_recompute(rewriter, step, loop) : mapped_operand(rewriter, phi, 1));
    }
}

static ir_value copy_unrotated(struct rewriter *rewriter, ir_value loop)
{
    const uint32_t first_phi = rewriter->values.count;
    const ir_value new_loop = rewrite_loop_open(rewriter, loop);
    const uint32_t phi_count = rewriter->values.count - first_phi;
    rewrite_range(rewriter, outline_after_phis(&rewriter->source, loop), outline_partner(&rewriter->source, loop));
    push_next_values(rewriter, loop);
    ir_value *phis = rewriter->values.items;
    for (uint32_t i = first_phi; i < first_phi + phi_count; i++) {
        if (phis[i] != IR_NONE)
            ir_set_next(&rewriter->builder, phis[i], phis[phi_count + i]);
        phis[i] = IR_NONE;
    }
    return rewrite_loop_close(rewriter, loop, new_loop, first_phi);
}

/* Copies the header, and gives the Boolean that says whether the body runs. */
static ir_value copy_header(struct rewriter *rewriter, const struct rotation *shape)
{
    rewrite_range(rewriter, shape->header, shape->test);
    const ir_value truth = emit_truth(&rewriter->builder, mapped_operand(rewriter, shape->test, 0));
    return shape->staying_arm == shape->test ? truth : ir_not(&rewriter->builder, truth);
}

/* Copies the rest of a round that takes `arm`. */
static void copy_rest(struct rewriter *rewriter, const struct rotation *shape, ir_value arm)
{
    const struct outline *source = &rewriter->source;
    rewrite_range(rewriter, arm + 1, outline_partner(source, arm));
    FOR_EACH_PHI(phi, source, shape->end_if)
        rewriter->map[phi] = mapped_operand(rewriter, phi, arm != shape->test);
    rewrite_range(rewriter, outline_after_phis(source, shape->end_if), shape->end);
}

/* Gives each value of the header a phi, as the body now has it from the round before; pushes those after the loop's
 * own. What is invariant needs none, nor do a lookup's operands, and what follows from the test is known. */
static void carry_header(struct rewriter *rewriter, const struct rotation *shape)
{
    const struct outline *source = &rewriter->source;
    const ir_value condition = source->code[shape->test].operands[0], plain = without_negation(source, condition);
    const bool plain_holds = (shape->staying_arm == shape->test) == (condition == plain);
    for (ir_value at = shape->header; at < shape->test; at++) {
        const struct ir_instruction *old = &source->code[at];
        ir_value phi = IR_NONE;
        if (!outline_is_work(source, at))
            continue;
        if (without_negation(source, at) == plain && old->maximum <= 1) {
            rewriter->map[at] = ir_constant(&rewriter->builder, plain_holds == (at == plain));
        } else if (ir_has_result(old->op) && old->op != IR_OPERANDS &&
                   !induction_is_invariant(source, at, shape->loop)) {
            phi = rewrite_loop_add_phi(rewriter, rewriter->map[at], (struct ir_range){ old->maximum, old->low_zeros },
                                       old->name);
            rewriter->map[at] = phi;
        }
        LIST_PUSH(rewriter->scratch, &rewriter->values, phi);
    }
}

/* Builds the loop after the first header, and pushes a join for each exit, with its value as the first arm. */
static void build_loop(struct rewriter *rewriter, const struct rotation *shape)
{
    const struct outline *source = &rewriter->source;
    struct ir_builder *builder = &rewriter->builder;
    const uint32_t first_phi = rewriter->values.count, first_join = rewriter->joins.count;
    const ir_value new_loop = rewrite_loop_open(rewriter, shape->loop);
    carry_header(rewriter, shape);
    copy_rest(rewriter, shape, shape->staying_arm);
    const ir_value stays = emit_truth(builder, mapped_operand(rewriter, shape->end, 0));
    FOR_EACH_PHI(exit, source, shape->end)
        LIST_PUSH(
            rewriter->scratch, &rewriter->joins,
            (struct rewrite_join){ .arms = { mapped_operand(rewriter, exit, 0) }, .name = source->code[exit].name });

    uint32_t index = rewriter->values.count;
    push_next_values(rewriter, shape->loop);
    FOR_EACH_PHI(phi, source, shape->loop)
        rewriter->map[phi] = rewriter->values.items[index++];
    const ir_value again = emit_binary(builder, IR_AND, stays, copy_header(rewriter, shape));
    index = first_phi;
    for (ir_value at = shape->loop + 1; at < shape->test; at++) {
        const ir_value phi = outline_is_work(source, at) ? rewriter->values.items[index++] : IR_NONE;
        if (phi != IR_NONE)
            ir_set_next(builder, phi, rewriter->map[at]);
    }
    rewriter->values.count = first_phi;

    copy_rest(rewriter, shape, shape->leaving_arm);
    struct rewrite_join *joins = rewriter->joins.items;
    index = first_join;
    FOR_EACH_PHI(exit, source, shape->end) {
        joins[index].arms[0] =
            ir_emit(builder, IR_SELECT, stays, mapped_operand(rewriter, exit, 0), joins[index].arms[0]);
        index++;
    }
    rewrite_loop_end(rewriter, shape->loop, again);
    for (index = first_join; index < rewriter->joins.count; index++)
        joins[index].result = joins[index].arms[0] = rewrite_loop_exit(rewriter, new_loop, joins[index].arms[0]);
}

static ir_value copy_rotated(struct rewriter *rewriter, const struct rotation *shape)
{
    const struct outline *source = &rewriter->source;
    FOR_EACH_PHI(phi, source, shape->loop)
        rewriter->map[phi] = mapped_operand(rewriter, phi, 0);
    const ir_value enters = rewrite_known(rewriter, copy_header(rewriter, shape));
    const uint32_t first_join = rewriter->joins.count, first_skipped = rewriter->values.count;
    copy_rest(rewriter, shape, shape->leaving_arm);
    FOR_EACH_PHI(exit, source, shape->end) {
        rewriter->map[exit] = mapped_operand(rewriter, exit, 0);
        LIST_PUSH(rewriter->scratch, &rewriter->values, rewriter->map[exit]);
    }
    if (is_word(&rewriter->builder, enters, 1)) {
        build_loop(rewriter, shape);
    } else if (!is_word(&rewriter->builder, enters, 0)) {
        struct rewrite_branch guard;
        rewrite_branch_open(rewriter, &guard, enters);
        build_loop(rewriter, shape);
        rewrite_branch_else(rewriter, &guard);
        for (uint32_t i = first_join; i < rewriter->joins.count; i++)
            rewriter->joins.items[i].arms[1] = rewriter->values.items[first_skipped + i - first_join];
        rewrite_branch_close(rewriter, &guard, false);
    }
    uint32_t index = first_join;
    FOR_EACH_PHI(exit, source, shape->end)
        if (index < rewriter->joins.count)
            rewriter->map[exit] = rewriter->joins.items[index++].result;
    rewriter->joins.count = first_join;
    rewriter->values.count = first_skipped;
    return outline_after_phis(source, shape->end);
}

static bool can_rotate(struct rotation *shape, const struct outline *source, ir_value loop)
{
    struct induction_facts going_on;
    induction_going_on(&going_on, source, loop);
    return find_shape(shape, source, &going_on, loop);
}

static ir_value rotate_loop(struct rewriter *rewriter, ir_value loop)
{
    struct rotation shape;
    return can_rotate(&shape, &rewriter->source, loop) ? copy_rotated(rewriter, &shape)
                                                       : copy_unrotated(rewriter, loop);
}

bool optimise_rotate(struct optimise_pass *pass)
{
    struct rewriter rewriter;
    pass->loops_are_rotated = true;
    if (pass->source.loop_count == 0)
        return false;
    rewriter_start(&rewriter, &pass->source, pass->module, pass->arena, pass->scratch);
    rewriter.copy_loop = rotate_loop;
    rewrite_range(&rewriter, 1, pass->source.count);
    pass->result = rewriter.builder.program;
    return true;
}
