/* Pointers. Addressing is logical, so each one's variable is known; only the place within it may vary. */
#ifndef COMPILER_SPIRV_MEMORY_POINTERS_H
#define COMPILER_SPIRV_MEMORY_POINTERS_H

#include "compiler/spirv/memory/variables.h"
#include "compiler/spirv/values/values.h"

enum {
    POINTER_OFFSET,     /* in bytes: a sum of indices times strides */
    POINTER_DESCRIPTOR, /* the element of a descriptor array */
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
    bool at_descriptors; /* the next index picks a descriptor */
};

static inline struct spirv_variable *global_at(const struct spirv_reader *reader, uint32_t index)
{
    return reader->ids[reader->globals.items[index]].pointer->variable;
}

const struct spirv_pointer *spirv_pointer(struct spirv_reader *reader, uint32_t id);

/* `pointer` must last, and stay as it is. */
void spirv_define_pointer(struct spirv_reader *reader, uint32_t id, const struct spirv_pointer *pointer);

/* Moves the pointer to a part of the composite that it points to. */
void spirv_step(struct spirv_reader *reader, struct spirv_pointer *pointer, uint32_t index);

/* The offset of the end of what a pointer points to, in an explicit layout; it saturates. */
uint32_t spirv_extent(struct spirv_reader *reader, const struct spirv_pointer *pointer);

/* a + b, or all ones if that would wrap. */
ir_value spirv_add_saturating(struct spirv_reader *reader, ir_value a, ir_value b);

/* Is called before `pointer` steps to the element `index`, whose stride that is. */
typedef void spirv_index_watcher(struct spirv_reader *reader, const struct spirv_pointer *pointer, ir_value index,
                                 uint32_t stride);

/* Translates the OpAccessChain in hand. `watcher` may be NULL. */
void spirv_access_chain(struct spirv_reader *reader, spirv_index_watcher *watcher);

#endif
