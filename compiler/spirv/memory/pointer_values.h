/* Pointers as values: selected, merged by a phi, stored, compared or cast. Such a value has two words.
 *
 *     a buffer address       its low and high word; the GPU's addresses have 32 bits, so an access takes the low one
 *     a variable pointer     the offset in bytes, and the number of the IR's object that it points into
 *
 * An access through a variable pointer becomes a chain of IFs on the object, with an arm for each that any such pointer
 * may point into. So every access in the IR still names its object, and the alias analysis loses nothing:
 *
 *     p = c ? &a[i] : &b[j];  x = *p;       IF object == a   x = LOAD a, offset   ELSE   x = LOAD b, offset
 *
 * A loop's phi may get a pointer further down than it is used, so a module with variable pointers is read twice. */
#ifndef COMPILER_SPIRV_MEMORY_POINTER_VALUES_H
#define COMPILER_SPIRV_MEMORY_POINTER_VALUES_H

#include "compiler/spirv/memory/pointers.h"

/* Like `spirv_value`, but the id may be a pointer too. */
struct spirv_value spirv_any_value(struct spirv_reader *reader, uint32_t id);

static inline struct spirv_value spirv_any_operand(struct spirv_reader *reader, uint32_t index)
{
    return spirv_any_value(reader, word(reader, index));
}

/* The objects that an access through a pointer into the `unknown` variable may touch. */
index_list spirv_possible_objects(struct spirv_reader *reader, const struct spirv_variable *unknown, bool writes);

/* Translates the OpPtrEqual, OpPtrNotEqual or OpPtrDiff in hand. */
void spirv_compare_pointers(struct spirv_reader *reader);

#endif
