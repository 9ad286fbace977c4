/* Which accesses may touch the same memory. The optimiser and the scheduler both ask here.
 *
 * Each object has an alias class, and objects of different classes never overlap:
 *
 *     push constants, tables, uniform buffers    IR_ALIAS_CONSTANT
 *     images that the shader cannot write        IR_ALIAS_CONSTANT
 *     storage buffers, and the other images      IR_ALIAS_BUFFERS
 *     what buffer addresses point to             IR_ALIAS_BUFFERS
 *     a `restrict` buffer, a shared or a local   a class of its own
 *
 * A `readonly` buffer is in its class like any other, but lowering may read it through the second uniform stream,
 * which does not see stores. Whoever binds the same memory twice says so with `ir_note_aliases`. */
#ifndef COMPILER_IR_ALIASING_H
#define COMPILER_IR_ALIASING_H

#include "compiler/ir/ir.h"

enum {
    IR_ALIAS_CONSTANT, /* nothing writes to it, so its loads pass anything */
    IR_ALIAS_BUFFERS,
    IR_ALIAS_FIRST_OWN,
};

/* Takes back what the shader declares of these descriptors, `readonly` and `restrict`, because each shares memory with
 * another of them. Does nothing if the kernel can write to none of them. Those that it does not use are ignored. */
void ir_note_aliases(struct ir_module *module, const struct kernel_alias *aliases, uint32_t count);

/* A buffer address may point into any storage buffer that is not `restrict`. So if the program stores through one, this
 * takes back the `readonly` of those buffers. The module counts them. */
void ir_note_stores_by_address(const struct ir_program *program);

/* Every class is below this. */
static inline uint32_t ir_alias_class_count(const struct ir_module *module)
{
    return IR_ALIAS_FIRST_OWN + module->objects.count;
}

uint32_t ir_alias_class(const struct ir_module *module, uint32_t object);

/* Whether other invocations can write to the object, so that what it holds may change at a barrier. */
static inline bool ir_is_written_by_others(const struct ir_module *module, uint32_t object)
{
    return module->objects.items[object].space != IR_SPACE_LOCAL && ir_alias_class(module, object) != IR_ALIAS_CONSTANT;
}

/* Whether loads must not be merged across the instruction, or moved past it. */
static inline bool ir_orders_memory(const struct ir_instruction *instruction)
{
    return instruction->op == IR_FENCE || instruction->op == IR_BARRIER || instruction->op == IR_IMAGE_STORE ||
           instruction->op == IR_IMAGE_ATOMIC ||
           (ir_op_is(instruction->op, IR_IS_MEMORY) && instruction->flags & IR_VOLATILE);
}

static inline bool ir_writes_memory(const struct ir_instruction *instruction)
{
    return instruction->op == IR_STORE || instruction->op == IR_ATOMIC;
}

#endif
