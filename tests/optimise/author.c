#include "tests/optimise/author.h"

#include "compiler/ir/range.h"
#include "tests/unit.h"

void author_start(struct author *author)
{
    *author = (struct author){ .arena = arena_create(SIZE_MAX) };
    struct ir_module *module = author->program.module = ARENA_NEW(author->arena, struct ir_module);
    *module = (struct ir_module){ .workgroup_size = { AUTHOR_INVOCATIONS, 1, 1 } };
    author_object(author, IR_SPACE_LOCAL, 0);
    author->buffer = author_object(author, IR_SPACE_BUFFER, 0);
    author->other_buffer = author_object(author, IR_SPACE_BUFFER, 0);
    author->push = author_object(author, IR_SPACE_PUSH, KERNEL_MAX_PUSH_BYTES / 4);
    LIST_PUSH(author->arena, &author->program.instructions, (struct ir_instruction){ .op = IR_NOP });
}

uint32_t author_object(struct author *author, enum ir_space space, uint32_t words)
{
    struct ir_module *module = author->program.module;
    struct ir_object object = { .space = space, .name = "v", .bytes = 4 * words, .buffer = module->descriptors.count };
    if (space == IR_SPACE_BUFFER)
        LIST_PUSH(author->arena, &module->descriptors,
                  (struct kernel_descriptor){ .binding = object.buffer, .kind = DESCRIPTOR_STORAGE_BUFFER });
    LIST_PUSH(author->arena, &module->objects, object);
    return module->objects.count - 1;
}

ir_value put(struct author *author, struct ir_instruction instruction)
{
    struct ir_range operands[3];
    for (unsigned i = 0; i < 3; i++)
        operands[i] = ir_range_at(&author->program, instruction.operands[i]);
    const struct ir_range range = ir_range_of(&author->program, &instruction, operands);
    instruction.maximum = range.maximum;
    instruction.low_zeros = range.low_zeros;
    instruction.flags |= author->flags;
    LIST_PUSH(author->arena, &author->program.instructions, instruction);
    return author->program.instructions.count - 1;
}

ir_value put_op(struct author *author, enum ir_op op, ir_value a, ir_value b)
{
    return put(author, (struct ir_instruction){ .op = op, .operands = { a, b } });
}

ir_value put_constant(struct author *author, uint32_t bits)
{
    return put(author, (struct ir_instruction){ .op = IR_CONSTANT, .immediate = bits });
}

ir_value put_with(struct author *author, enum ir_op op, ir_value a, uint32_t bits)
{
    return put_op(author, op, a, put_constant(author, bits));
}

ir_value put_parameter(struct author *author, uint32_t index)
{
    return put_load(author, author->push, put_constant(author, index));
}

static ir_value put_access(struct author *author, enum ir_op op, uint32_t object, ir_value index, ir_value value)
{
    struct ir_instruction access = { .op = op, .detail = 4, .object = object, .operands = { IR_NONE, value } };
    if (index == IR_NONE || ir_at(&author->program, index)->op == IR_CONSTANT) {
        access.immediate = 4 * ir_at(&author->program, index)->immediate;
        access.operands[0] = put_constant(author, 0);
    } else {
        access.operands[0] = put_with(author, IR_MULTIPLY, index, 4);
    }
    return put(author, access);
}

ir_value put_load(struct author *author, uint32_t object, ir_value index)
{
    return put_access(author, IR_LOAD, object, index, IR_NONE);
}

void put_store(struct author *author, uint32_t object, ir_value index, ir_value value)
{
    put_access(author, IR_STORE, object, index, value);
}

struct for_loop put_for(struct author *author, ir_value first, ir_value bound)
{
    struct for_loop loop = { .counter = author_object(author, IR_SPACE_LOCAL, 1) };
    put_store(author, loop.counter, IR_NONE, first);
    put_op(author, IR_LOOP, IR_NONE, IR_NONE);
    loop.value = put_load(author, loop.counter, IR_NONE);
    loop.test = put_op(author, IR_LESS_UNSIGNED, loop.value, bound);
    put_op(author, IR_IF, loop.test, IR_NONE);
    return loop;
}

void put_end_for(struct author *author, struct for_loop loop, uint32_t step)
{
    put_store(author, loop.counter, IR_NONE, put_with(author, IR_ADD, loop.value, step));
    put_end_if(author);
    put_op(author, IR_END_LOOP, loop.test, IR_NONE);
}

void put_end_if(struct author *author)
{
    put_op(author, IR_ELSE, IR_NONE, IR_NONE);
    put_op(author, IR_END_IF, IR_NONE, IR_NONE);
}

struct ir_program optimised(struct author *author, unsigned allowed)
{
    struct ir_program result = { 0 };
    struct error error;
    unsigned applied = 0;
    if (!ir_verify(&author->program, author->arena, &error) ||
        !optimise_program(&author->program, &(struct optimise_options){ .allowed = allowed, .verify = true },
                          author->arena, &result, &applied, &error))
        fail_msg("%s", error.message);
    assert_int_equal(applied & ~allowed, 0);
    return result;
}

uint32_t count_op(const struct ir_program *program, enum ir_op op)
{
    uint32_t count = 0;
    for (ir_value at = 1; at < program->instructions.count; at++)
        count += ir_at(program, at)->op == op;
    return count;
}
