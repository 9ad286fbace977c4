#include "tests/optimise/interpreter.h"

#include "compiler/ir/fold.h"
#include "tests/optimise/jumps.h"
#include "tests/unit.h"

enum {
    MAX_EXECUTED = 50000000
};

struct run {
    const struct ir_program *program;
    struct machine *machine;
    uint32_t *values, *pending;
    uint8_t **memory; /* by object */
};

static uint32_t access_memory(struct run *run, const struct ir_instruction *access)
{
    const struct ir_object *object = &run->program->module->objects.items[access->object];
    const uint32_t offset = run->values[access->operands[0]] + access->immediate;
    const uint32_t size = access->op == IR_ATOMIC ? 4 : access->detail;
    const uint32_t bytes = object->space == IR_SPACE_BUFFER ? sizeof run->machine->buffer : object->bytes;
    if (offset >= bytes || offset % size)
        fail_msg("an access of %u bytes at %u, in an object of %u", size, offset, bytes);
    uint32_t old = 0, word = run->values[access->operands[1]];
    memcpy(&old, run->memory[access->object] + offset, size);
    if (access->op == IR_ATOMIC) {
        assert_int_equal(access->detail, IR_ATOMIC_ADD);
        word += old;
    }
    if (access->op != IR_LOAD)
        memcpy(run->memory[access->object] + offset, &word, size);
    return old;
}

static uint32_t evaluate(struct run *run, const struct ir_instruction *instruction)
{
    const ir_value *operands = instruction->operands;
    switch (instruction->op) {
    case IR_UNDEFINED:
        return 0;
    case IR_CONSTANT:
        return instruction->immediate;
    case IR_UNIFORM:
        return run->machine->push[instruction->immediate];
    case IR_LOCAL_INDEX:
        return run->machine->local_index;
    case IR_GROUP_ID:
        return run->machine->group_id;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
        return access_memory(run, instruction);
    case IR_NOP:
    case IR_FENCE:
    case IR_BARRIER:
        return 0;
    default:
        assert_in_range(instruction->op, IR_ADD, IR_SIN_PI);
        return ir_fold(instruction->op, run->values[operands[0]], run->values[operands[1]], run->values[operands[2]]) +
               (instruction->op == IR_RECIPROCAL ? run->machine->reciprocal_ulps : 0);
    }
}

static void set_value(struct run *run, ir_value at, uint32_t word)
{
    const struct ir_instruction *instruction = ir_at(run->program, at);
    run->values[at] = word;
    if (ir_has_result(instruction->op) &&
        (word > instruction->maximum || (word && lowest_bit(word) < instruction->low_zeros)))
        fail_msg("%%%u is %#x, but should be at most %#x with %u low zeros", at, word, instruction->maximum,
                 instruction->low_zeros);
}

/* Sets all the phis after `edge` at once, and returns the instruction after them. */
static ir_value enter_phis(struct run *run, ir_value edge, unsigned operand)
{
    ir_value end = edge + 1;
    for (; end < run->program->instructions.count; end++) {
        const struct ir_instruction *phi = ir_at(run->program, end);
        if (ir_is_phi(phi->op))
            run->pending[end] = run->values[phi->operands[operand]];
        else if (!ir_op_is(phi->op, IR_IS_FLOATING))
            break;
    }
    for (ir_value at = edge + 1; at < end; at++)
        if (ir_is_phi(ir_at(run->program, at)->op))
            set_value(run, at, run->pending[at]);
    return end;
}

static uint8_t *memory_for(const struct ir_object *object, struct machine *machine, struct arena *arena)
{
    switch (object->space) {
    case IR_SPACE_BUFFER:
        return (uint8_t *)machine->buffer;
    case IR_SPACE_PUSH:
        return (uint8_t *)machine->push;
    case IR_SPACE_TABLE:
        return (uint8_t *)object->words;
    default:
        return arena_zeroed(arena, object->bytes, 1);
    }
}

const uint32_t *interpret(const struct ir_program *program, struct machine *machine, struct arena *arena)
{
    const uint32_t count = program->instructions.count;
    struct run run = { program, machine, ARENA_ARRAY(arena, uint32_t, count), ARENA_ARRAY(arena, uint32_t, count),
                       ARENA_ARRAY(arena, uint8_t *, program->module->objects.count) };
    const ir_value *jumps = find_jumps(program, arena);
    for (uint32_t i = 1; i < program->module->objects.count; i++)
        run.memory[i] = memory_for(&program->module->objects.items[i], machine, arena);
    for (ir_value at = 1; at < count; at++)
        if (ir_op_is(ir_at(program, at)->op, IR_IS_FLOATING))
            set_value(&run, at, evaluate(&run, ir_at(program, at)));
    for (ir_value at = 1; at < count;) {
        const struct ir_instruction *instruction = ir_at(program, at);
        const bool condition = run.values[instruction->operands[0]] != 0;
        machine->executed += instruction->op > IR_UNIFORM;
        assert_true(machine->executed < MAX_EXECUTED);
        switch (instruction->op) {
        case IR_IF:
            at = (condition ? at : jumps[at]) + 1;
            break;
        case IR_ELSE:
            at = enter_phis(&run, jumps[at], 0);
            break;
        case IR_END_IF:
            at = enter_phis(&run, at, 1);
            break;
        case IR_LOOP:
            at = enter_phis(&run, at, 0);
            break;
        case IR_END_LOOP:
            at = condition ? enter_phis(&run, jumps[at], 1) : enter_phis(&run, at, 0);
            break;
        default:
            set_value(&run, at, evaluate(&run, instruction));
            at++;
        }
    }
    return run.values;
}
