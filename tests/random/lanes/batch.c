/* One batch: its arithmetic and its control flow. */
#include "tests/random/lanes/batch.h"

#include <stdarg.h>
#include <stdio.h>

#include "compiler/ir/fold.h"

enum {
    MAX_STEPS = 1 << 23
};

bool batch_fail(const struct batch *batch, ir_value at, const char *format, ...)
{
    const struct ir_instruction *instruction = ir_at(batch->dispatch->program, at);
    char cause[ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_set(batch->dispatch->error, ERROR_INTERNAL, "%s: %%%u = %s, in the batch from invocation %u", cause,
                     at, ir_ops[instruction->op].name, batch->first_invocation);
}

bool batch_require_uniform(const struct batch *batch, ir_value at, uint32_t operand)
{
    const uint32_t *words = operand_lanes(batch, at, operand);
    for (uint32_t lane = 1; lane < batch->live; lane++)
        if (words[lane] != words[0])
            return batch_fail(batch, at, "an operand that must be uniform is %#x in lane 0 and %#x in lane %u",
                              words[0], words[lane], lane);
    return true;
}

/* Checks the live lanes of a value that has just been made, and spoils the others. */
static bool settle(struct batch *batch, ir_value at)
{
    const struct ir_instruction *instruction = ir_at(batch->dispatch->program, at);
    const uint32_t low_bits = (uint32_t)((UINT64_C(1) << instruction->low_zeros) - 1);
    uint32_t *words = batch->values[at].lanes;
    for (uint32_t lane = 0; lane < batch->live; lane++)
        if (words[lane] > instruction->maximum || (words[lane] & low_bits))
            return batch_fail(batch, at,
                              "a value leaves the range that is claimed for it, at most %#x with %u low zeros, and is "
                              "%#x in lane %u",
                              instruction->maximum, instruction->low_zeros, words[lane], lane);
    for (uint32_t lane = batch->live; lane < LANES; lane++)
        words[lane] = random_next(&batch->dispatch->garbage);
    return true;
}

static uint32_t votes(const struct batch *batch, const uint32_t *words)
{
    uint32_t bits = 0;
    for (uint32_t lane = 0; lane < batch->live; lane++)
        bits |= (uint32_t)(words[lane] != 0) << lane;
    return bits;
}

static uint32_t stand_in_texel(const struct batch *batch, const struct ir_instruction *lookup, uint32_t lane)
{
    ir_value operands[IR_MAX_LOOKUP_OPERANDS];
    struct random mixer = { lookup->detail };
    for (uint32_t i = ir_lookup_operands(batch->dispatch->program, lookup, operands); i-- > 0;)
        mixer.state = mixer.state * 31 + batch->values[operands[i]].lanes[lane];
    return random_next(&mixer);
}

/* What the ops give that are not functions of their operands in the same lane. Returns false for an unknown one. */
static bool evaluate_special(struct batch *batch, ir_value at, uint32_t lane, uint32_t *word)
{
    const struct ir_instruction *instruction = ir_at(batch->dispatch->program, at);
    const uint32_t *a = operand_lanes(batch, at, 0), *b = operand_lanes(batch, at, 1);
    const uint32_t invocation = batch->first_invocation + lane, size = ir_invocations(batch->dispatch->program->module);
    switch (instruction->op) {
    case IR_UNDEFINED:
        *word = random_next(&batch->dispatch->garbage);
        return true;
    case IR_CONSTANT:
        *word = instruction->immediate;
        return true;
    case IR_UNIFORM:
        *word = batch_uniform(batch, instruction);
        return true;
    case IR_LOCAL_INDEX:
        *word = invocation % size;
        return true;
    case IR_GROUP_ID:
    case IR_SHARED_SLOT:
        *word = instruction->immediate == 0 ? invocation / size : 0;
        return true;
    case IR_LANE:
        *word = lane;
        return true;
    case IR_THREAD_INDEX:
        *word = batch->thread;
        return true;
    case IR_LIVE:
        *word = 1;
        return true;
    case IR_TEXEL:
    case IR_IMAGE_ATOMIC:
        *word = stand_in_texel(batch, instruction, lane);
        return true;
    case IR_BALLOT:
        *word = votes(batch, a);
        return true;
    case IR_FIRST_LANE:
        *word = (votes(batch, a) & ((2u << lane) - 1)) == 1u << lane;
        return true;
    case IR_SHUFFLE:
        *word = a[b[lane] % LANES];
        return true;
    case IR_LANE_ZERO:
        *word = a[0];
        return true;
    case IR_LANE_ROTATE:
        *word = a[(lane + b[0]) % LANES];
        return true;
    default:
        return false;
    }
}

static bool evaluate(struct batch *batch, ir_value at)
{
    const unsigned op = ir_at(batch->dispatch->program, at)->op;
    uint32_t *words = batch->values[at].lanes;
    if (ir_is_computation(op)) {
        const uint32_t *a = operand_lanes(batch, at, 0), *b = operand_lanes(batch, at, 1);
        const uint32_t *c = operand_lanes(batch, at, 2);
        for (uint32_t lane = 0; lane < batch->live; lane++)
            words[lane] = ir_fold(op, a[lane], b[lane], c[lane]);
    } else if (ir_op_is(op, IR_IS_MEMORY)) {
        if (!batch_access(batch, at, &batch->values[at]))
            return false;
    } else if (op == IR_OPERANDS) {
        return true;
    } else if (op != IR_NOP && op != IR_FENCE && op != IR_IMAGE_STORE) {
        if (op == IR_LANE_ROTATE && !batch_require_uniform(batch, at, 1))
            return false;
        for (uint32_t lane = 0; lane < batch->live; lane++)
            if (!evaluate_special(batch, at, lane, &words[lane]))
                return batch_fail(batch, at, "the interpreter does not know an instruction");
    }
    return !ir_has_result(op) || settle(batch, at);
}

/* Sets all the phis after `edge` at once, each from its operand of that number, and goes on after them. */
static bool enter_phis(struct batch *batch, ir_value edge, uint32_t operand)
{
    const struct ir_program *program = batch->dispatch->program;
    struct vector *pending = batch->dispatch->pending;
    for (batch->next = edge + 1; batch->next < program->instructions.count; batch->next++) {
        const struct ir_instruction *phi = ir_at(program, batch->next);
        if (ir_is_phi(phi->op))
            pending[batch->next] = batch->values[phi->operands[operand]];
        else if (!ir_op_is(phi->op, IR_IS_FLOATING))
            break;
    }
    for (ir_value at = edge + 1; at < batch->next; at++) {
        if (!ir_is_phi(ir_at(program, at)->op))
            continue;
        batch->values[at] = pending[at];
        if (!settle(batch, at))
            return false;
    }
    return true;
}

static bool step(struct batch *batch, ir_value at)
{
    const unsigned op = ir_at(batch->dispatch->program, at)->op;
    const ir_value partner = batch->dispatch->jumps[at];
    const bool holds = operand_lanes(batch, at, 0)[0] != 0;
    if ((op == IR_IF || op == IR_END_LOOP) && !batch_require_uniform(batch, at, 0))
        return false;
    switch (op) {
    case IR_IF:
        batch->next = (holds ? at : partner) + 1;
        return true;
    case IR_ELSE:
        return enter_phis(batch, partner, 0);
    case IR_END_IF:
        return enter_phis(batch, at, 1);
    case IR_LOOP:
        return enter_phis(batch, at, 0);
    case IR_END_LOOP:
        return holds ? enter_phis(batch, partner, 1) : enter_phis(batch, at, 0);
    default:
        return ir_op_is(op, IR_IS_FLOATING) || evaluate(batch, at);
    }
}

bool batch_start(struct batch *batch)
{
    const struct ir_program *program = batch->dispatch->program;
    batch->values[IR_NONE] = (struct vector){ 0 };
    batch->next = 1;
    for (ir_value at = 1; at < program->instructions.count; at++)
        if (ir_op_is(ir_at(program, at)->op, IR_IS_FLOATING) && !evaluate(batch, at))
            return false;
    return true;
}

bool batch_run_to_barrier(struct batch *batch)
{
    const struct ir_program *program = batch->dispatch->program;
    while (batch->next < program->instructions.count) {
        const ir_value at = batch->next++;
        if (ir_at(program, at)->op == IR_BARRIER)
            return true;
        if (++batch->dispatch->steps > MAX_STEPS)
            return batch_fail(batch, at, "the program does not end");
        if (!step(batch, at))
            return false;
    }
    return true;
}
