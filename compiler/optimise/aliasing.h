/* Which accesses may touch the same memory. */
#ifndef COMPILER_OPTIMISE_ALIASING_H
#define COMPILER_OPTIMISE_ALIASING_H

#include "compiler/ir/ir.h"

/* Objects overlap only if they have the same class, which is below the number of objects. */
static inline uint32_t alias_class(const struct ir_module *module, uint32_t index)
{
    const struct ir_object *object = &module->objects.items[index];
    const bool overlaps = object->space == IR_SPACE_BUFFER && !object->restricted &&
                          module->descriptors.items[object->buffer].kind == DESCRIPTOR_STORAGE_BUFFER;
    return overlaps ? 0 : index;
}

/* Whether other invocations can write to the object, so that what it holds may change at a barrier. */
static inline bool is_written_by_others(const struct ir_module *module, uint32_t index)
{
    const struct ir_object *object = &module->objects.items[index];
    return object->space == IR_SPACE_SHARED ||
           (object->space == IR_SPACE_BUFFER &&
            module->descriptors.items[object->buffer].kind == DESCRIPTOR_STORAGE_BUFFER);
}

/* Whether loads must not be merged across the instruction, or moved past it. */
static inline bool orders_memory(const struct ir_instruction *instruction)
{
    return instruction->op == IR_FENCE || instruction->op == IR_BARRIER ||
           (ir_op_is(instruction->op, IR_IS_MEMORY) && instruction->flags & IR_VOLATILE);
}

static inline bool writes_memory(const struct ir_instruction *instruction)
{
    return instruction->op == IR_STORE || instruction->op == IR_ATOMIC;
}

#endif
