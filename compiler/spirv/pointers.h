/* Pointers. Addressing is logical, so each one's variable is known; only the place within it may vary. */
#ifndef COMPILER_SPIRV_POINTERS_H
#define COMPILER_SPIRV_POINTERS_H

#include "compiler/spirv/values.h"
#include "compiler/spirv/variables.h"

enum {
    POINTER_OFFSET,     /* in bytes: a sum of indices times strides */
    POINTER_DESCRIPTOR, /* the element of a descriptor array */
    POINTER_WORDS,
};

struct pointer {
    struct variable *variable;
    const struct type *type; /* of what it points to */
    ir_value varying[POINTER_WORDS];
    uint32_t offset; /* added to the varying one */
    uint32_t matrix_stride;
    bool row_major, is_volatile;
    bool at_descriptors; /* the next index picks a descriptor */
};

const struct pointer *spirv_pointer(struct reader *reader, uint32_t id);

/* `pointer` must last, and stay as it is. */
void spirv_define_pointer(struct reader *reader, uint32_t id, const struct pointer *pointer);

/* Moves the pointer to a part of the composite that it points to. */
void spirv_step(struct reader *reader, struct pointer *pointer, uint32_t index);

/* The offset of the end of what a pointer points to, in an explicit layout; it saturates. */
uint32_t spirv_extent(struct reader *reader, const struct pointer *pointer);

/* Translates the OpAccessChain in hand. */
void spirv_access_chain(struct reader *reader);

#endif
