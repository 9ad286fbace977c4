/* The instructions are copied as they are, not through the builder. Only the second round's ranges are worked out
 * again, since a counter may pass its bound in a round that no lane wants. */
#include "compiler/lower/doubling.h"

#include "compiler/ir/aliasing.h"
#include "compiler/ir/range.h"
#include "compiler/lower/walk.h"
#include "compiler/tuning.h"

enum {
    ROUNDS = 2
};

enum doubling_order {
    DOUBLING_NONE,
    DOUBLING_IN_TURN,
    DOUBLING_INTERLEAVED,
};

/* An instruction of the source, in one of the rounds. What is outside the loop counts as in the first. */
struct doubling_copy {
    ir_value value;
    uint32_t round;
};

struct doubler {
    const struct ir_program *source;
    struct ir_program result;
    struct arena *arena, *scratch;
    ir_value *map[ROUNDS];
    ir_value *earlier_access; /* by access of the loop at hand: the one that it must follow, or IR_NONE */
    LIST_OF(struct doubling_copy) waiting;

    ir_value loop, ballot; /* of the loop at hand; its body lies between them */
};

/* The END_LOOP, if the loop is divergent and has no branch inside; or else IR_NONE. */
static ir_value find_end(const struct ir_program *program, ir_value loop)
{
    ir_value end = loop + 1;
    while (!ir_op_is(ir_at(program, end)->op, IR_IS_CONTROL) || ir_at(program, end)->op == IR_LOOP_PHI)
        end++;
    const struct ir_instruction *last = ir_at(program, end);
    const bool is_divergent = last->op == IR_END_LOOP && last->operands[0] == end - 1 &&
                              ir_at(program, end - 1)->op == IR_BALLOT && !(last->flags & LOWERED_FOR_HELPERS);
    return is_divergent ? end : IR_NONE;
}

/* Whether the instruction does no harm in a round that no lane wants. */
static bool can_run_idle(const struct ir_program *program, ir_value loop, const struct ir_instruction *instruction)
{
    if (!ir_op_is(instruction->op, IR_IS_MEMORY))
        return ir_op_is(instruction->op, IR_IS_PURE) || instruction->op == IR_LOOP_PHI;
    const ir_value offset = instruction->operands[0];
    const bool stays_in_place = offset < loop || ir_op_is(ir_at(program, offset)->op, IR_IS_FLOATING);
    return !ir_orders_memory(instruction) &&
           (instruction->operands[IR_PREDICATE] || (instruction->op == IR_LOAD && stays_in_place));
}

/* Whether it is a counter whose range holds only because the loop ends in time. */
static bool may_pass_its_bound(const struct ir_program *program, ir_value value)
{
    const struct ir_instruction *phi = ir_at(program, value);
    return phi->op == IR_LOOP_PHI &&
           !ir_range_is_within(ir_range_at(program, phi->operands[1]), ir_range_at(program, value));
}

/* Whether it is 0 or 1 only by the range of a wider word. Logic on it would go wrong in all lanes if that failed. */
static bool is_boolean_by_range(const struct ir_program *program, const struct ir_instruction *instruction)
{
    if (instruction->maximum > 1 || !ir_has_result(instruction->op) || ir_is_comparison(instruction->op))
        return false;
    for (uint32_t i = 0; i < IR_PREDICATE; i++)
        if (instruction->operands[i] && ir_at(program, instruction->operands[i])->maximum > 1)
            return true;
    return false;
}

static enum doubling_order choose_order(const struct ir_program *program, ir_value loop, uint32_t registers)
{
    const ir_value end = find_end(program, loop);
    if (end == IR_NONE || ir_at(program, loop)->detail == IR_LOOP_KEEP)
        return DOUBLING_NONE;
    uint32_t phis = 0, length = 0;
    bool counts_on_ending = false; /* the phis come first */
    for (ir_value at = loop + 1; at < end - 1; at++) {
        const struct ir_instruction *instruction = ir_at(program, at);
        counts_on_ending |= may_pass_its_bound(program, at);
        if (!can_run_idle(program, loop, instruction) ||
            (counts_on_ending && is_boolean_by_range(program, instruction)))
            return DOUBLING_NONE;
        phis += instruction->op == IR_LOOP_PHI;
        length += instruction->op != IR_LOOP_PHI && !ir_op_is(instruction->op, IR_IS_FLOATING);
    }
    if (phis >= registers + DOUBLE_LEAST_EXCESS)
        return length <= DOUBLE_MAX_SPILLING_BODY ? DOUBLING_INTERLEAVED : DOUBLING_NONE;
    return length <= DOUBLE_MAX_SHORT_BODY ? DOUBLING_IN_TURN : DOUBLING_NONE;
}

/* What stands for `value` in a round. In the second, a phi is what the first gave it. */
static struct doubling_copy copy_in(const struct doubler *doubler, ir_value value, uint32_t round)
{
    const struct ir_instruction *instruction = ir_at(doubler->source, value);
    if (round == 0 || value < doubler->loop || ir_op_is(instruction->op, IR_IS_FLOATING))
        return (struct doubling_copy){ value, 0 };
    return instruction->op == IR_LOOP_PHI ? (struct doubling_copy){ instruction->operands[1], 0 }
                                          : (struct doubling_copy){ value, round };
}

static ir_value made_for(const struct doubler *doubler, struct doubling_copy copy)
{
    return doubler->map[copy.round][copy.value];
}

/* Adds the source's instruction, with its operands from `operand_round`. A phi's next value is set later. */
static void add(struct doubler *doubler, struct doubling_copy copy, uint32_t operand_round)
{
    struct ir_instruction instruction = *ir_at(doubler->source, copy.value);
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        instruction.operands[i] = made_for(doubler, copy_in(doubler, instruction.operands[i], operand_round));
    if (copy.round > 0 && ir_is_computation(instruction.op))
        ir_set_range(&doubler->result, &instruction);
    doubler->map[copy.round][copy.value] = doubler->result.instructions.count;
    LIST_PUSH(doubler->arena, &doubler->result.instructions, instruction);
}

/* Chains the accesses to memory that the loop writes. The first follows the last of the round before. */
static void chain_accesses(struct doubler *doubler)
{
    const struct ir_module *module = doubler->source->module;
    bool *written = ARENA_ARRAY(doubler->scratch, bool, ir_alias_class_count(module));
    for (ir_value at = doubler->loop; at < doubler->ballot; at++)
        if (ir_writes_memory(ir_at(doubler->source, at)))
            written[ir_alias_class(module, ir_at(doubler->source, at)->object)] = true;
    ir_value first = IR_NONE, last = IR_NONE;
    for (ir_value at = doubler->loop; at < doubler->ballot; at++) {
        const struct ir_instruction *access = ir_at(doubler->source, at);
        if (!ir_op_is(access->op, IR_IS_MEMORY) || module->objects.items[access->object].read_only ||
            !written[ir_alias_class(module, access->object)])
            continue;
        doubler->earlier_access[at] = last;
        first = first ? first : at;
        last = at;
    }
    doubler->earlier_access[first] = last;
}

/* Something that must come before `copy` and has not been added; or a copy of IR_NONE. */
static struct doubling_copy find_missing(const struct doubler *doubler, struct doubling_copy copy)
{
    const ir_value earlier = doubler->earlier_access[copy.value];
    const uint32_t rounds_back = earlier >= copy.value;
    if (earlier && copy.round >= rounds_back && !doubler->map[copy.round - rounds_back][earlier])
        return (struct doubling_copy){ earlier, copy.round - rounds_back };
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++) {
        const struct doubling_copy operand =
            copy_in(doubler, ir_at(doubler->source, copy.value)->operands[i], copy.round);
        if (operand.value && !made_for(doubler, operand))
            return operand;
    }
    return (struct doubling_copy){ IR_NONE, 0 };
}

/* Adds a round in its order, each instruction after whatever it needs of the other round. */
static void add_round(struct doubler *doubler, uint32_t round)
{
    for (ir_value at = doubler->loop + 1; at < doubler->ballot; at++) {
        if (ir_at(doubler->source, at)->op != IR_LOOP_PHI)
            LIST_PUSH(doubler->scratch, &doubler->waiting, copy_in(doubler, at, round));
        while (doubler->waiting.count) {
            const struct doubling_copy top = doubler->waiting.items[doubler->waiting.count - 1];
            const struct doubling_copy missing = find_missing(doubler, top);
            if (missing.value) {
                LIST_PUSH(doubler->scratch, &doubler->waiting, missing);
                continue;
            }
            doubler->waiting.count--;
            if (!made_for(doubler, top))
                add(doubler, top, top.round);
        }
    }
}

/* Adds the loop's body and end, and its EXITs. Its phis have been added. Returns where the source goes on. */
static ir_value add_doubled_body(struct doubler *doubler, enum doubling_order order)
{
    const struct ir_program *source = doubler->source;
    chain_accesses(doubler);
    add_round(doubler, order == DOUBLING_INTERLEAVED);
    add_round(doubler, order != DOUBLING_INTERLEAVED);
    add(doubler, (struct doubling_copy){ doubler->ballot, 1 }, 1);
    ir_value at = doubler->ballot + 1;
    do
        add(doubler, (struct doubling_copy){ at++, 0 }, 1);
    while (at < source->instructions.count &&
           (ir_at(source, at)->op == IR_EXIT || ir_op_is(ir_at(source, at)->op, IR_IS_FLOATING)));
    return at;
}

static void close_phis(struct doubler *doubler, ir_value loop, uint32_t round)
{
    doubler->loop = loop;
    const struct ir_program *source = doubler->source;
    for (ir_value phi = walk_next_phi(source, loop, IR_LOOP_PHI); phi; phi = walk_next_phi(source, phi, IR_LOOP_PHI))
        doubler->result.instructions.items[doubler->map[0][phi]].operands[1] =
            made_for(doubler, copy_in(doubler, ir_at(source, phi)->operands[1], round));
}

static void copy_program(struct doubler *doubler, const uint8_t *orders)
{
    const struct ir_program *source = doubler->source;
    ir_value doubled = IR_NONE; /* the loop whose phis are being added */
    for (ir_value at = 0; at < source->instructions.count;) {
        const unsigned op = ir_at(source, at)->op;
        if (doubled && op != IR_LOOP_PHI && !ir_op_is(op, IR_IS_FLOATING)) {
            doubler->loop = doubled;
            doubler->ballot = find_end(source, doubled) - 1;
            at = add_doubled_body(doubler, orders[doubled]);
            doubled = IR_NONE;
        } else {
            doubled = orders[at] ? at : doubled;
            add(doubler, (struct doubling_copy){ at++, 0 }, 0);
        }
    }
    for (ir_value at = 1; at < source->instructions.count; at++)
        if (ir_at(source, at)->op == IR_LOOP)
            close_phis(doubler, at, orders[at] != DOUBLING_NONE);
}

bool lower_double_loops(struct ir_program *program, uint32_t registers, struct arena *arena, struct arena *scratch)
{
    const uint32_t count = program->instructions.count;
    uint8_t *orders = ARENA_ARRAY(scratch, uint8_t, count); /* by LOOP: an enum doubling_order */
    bool any = false;
    for (ir_value at = 1; at < count; at++)
        if (ir_at(program, at)->op == IR_LOOP)
            any |= (orders[at] = (uint8_t)choose_order(program, at, registers)) != DOUBLING_NONE;
    if (!any)
        return false;
    struct doubler doubler = { .source = program,
                               .result.module = program->module,
                               .arena = arena,
                               .scratch = scratch,
                               .map = { ARENA_ARRAY(scratch, ir_value, count), ARENA_ARRAY(scratch, ir_value, count) },
                               .earlier_access = ARENA_ARRAY(scratch, ir_value, count) };
    LIST_RESERVE(arena, &doubler.result.instructions, ROUNDS * count);
    copy_program(&doubler, orders);
    *program = doubler.result;
    return true;
}
