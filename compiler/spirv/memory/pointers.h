/* Pointers: a variable, and a place within it that may vary. pointer_values.h has those whose variable is not known. */
#ifndef COMPILER_SPIRV_MEMORY_POINTERS_H
#define COMPILER_SPIRV_MEMORY_POINTERS_H

#include "compiler/spirv/memory/variables.h"
#include "compiler/spirv/values/values.h"

enum {
    POINTER_OFFSET,     /* in bytes: a sum of indices times strides */
    POINTER_DESCRIPTOR, /* the element of a descriptor array, or the second word of a pointer that was a value */
    POINTER_HALF,       /* with `in_pair`: 0 or 1 */
    POINTER_WORDS,
};

struct spirv_pointer {
    struct spirv_variable *variable;
    const struct spirv_type *type; /* of what it points to */
    ir_value varying[POINTER_WORDS];
    uint32_t offset; /* added to the varying one */
    uint32_t matrix_stride;
    uint32_t texel; /* of an OpImageTexelPointer, the id of its coordinates; else 0 */
    bool row_major, is_volatile;
    bool in_pair;        /* it points to a word of a local that holds two halves: see values/halves.h */
    bool at_descriptors; /* the next index picks a descriptor */
};

static inline struct spirv_variable *global_at(const struct spirv_reader *reader, uint32_t index)
{
    return reader->ids[reader->globals.items[index]].pointer->variable;
}

const struct spirv_pointer *spirv_pointer(struct spirv_reader *reader, uint32_t id);

/* For the instruction in hand, whose result it is. `pointer` must last, and stay as it is. */
void spirv_define_pointer(struct spirv_reader *reader, uint32_t id, const struct spirv_pointer *pointer);

/* Moves the pointer to a part of the composite that it points to. */
void spirv_step(struct spirv_reader *reader, struct spirv_pointer *pointer, uint32_t index);

/* The offset of the end of what a pointer points to, in an explicit layout; it saturates. */
uint32_t spirv_extent(struct spirv_reader *reader, const struct spirv_pointer *pointer);

/* a + b, or all ones if that would wrap. */
ir_value spirv_add_saturating(struct spirv_reader *reader, ir_value a, ir_value b);

/* The bytes from what a pointer points to to the next such thing; `type` is the pointer's own. */
uint32_t spirv_pointer_stride(struct spirv_reader *reader, const struct spirv_pointer *pointer,
                              const struct spirv_type *type);

/* Is called before `pointer` steps to the element `index`, whose stride that is. */
typedef void spirv_index_watcher(struct spirv_reader *reader, const struct spirv_pointer *pointer, ir_value index,
                                 uint32_t stride);

/* Translates the OpAccessChain or OpPtrAccessChain in hand. `watcher` may be NULL. */
void spirv_access_chain(struct spirv_reader *reader, spirv_index_watcher *watcher);

#endif
