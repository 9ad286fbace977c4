/* Variables, and the objects of the IR that hold them. */
#ifndef COMPILER_SPIRV_VARIABLES_H
#define COMPILER_SPIRV_VARIABLES_H

#include "compiler/spirv/types.h"

enum variable_kind {
    VARIABLE_LOCAL,
    VARIABLE_CONSTANT, /* a local that is written once, with a constant */
    VARIABLE_SHARED,
    VARIABLE_BUFFER,
    VARIABLE_PUSH,
    VARIABLE_BUILT_IN,
    VARIABLE_FOREIGN, /* of a storage class that only another stage may use */
};

enum layout {
    LAYOUT_WORDS,    /* a word to each scalar */
    LAYOUT_PADDED,   /* the same, with vectors aligned */
    LAYOUT_EXPLICIT, /* as decorated */
};

struct variable {
    enum variable_kind kind;
    enum layout layout;
    uint32_t id, storage_class;
    const struct type *type;
    uint32_t initialiser; /* an id, or 0; of a VARIABLE_CONSTANT, its value */
    uint32_t object;      /* 0 until it is used; the elements of a descriptor array have consecutive ones */
    uint32_t built_in;
    uint8_t qualifiers;
    bool storage, arrayed; /* of a buffer */
    uint32_t set, binding;
};

/* These define the OpVariable in hand. */
void spirv_declare_global(struct reader *reader);
void spirv_declare_local(struct reader *reader);

/* Lays out shared memory, and runs the initialisers. */
void spirv_start_globals(struct reader *reader);

/* Makes the variable's object when first asked, and counts it against the GPU's limits. */
uint32_t spirv_object_of(struct reader *reader, struct variable *variable);

static inline uint32_t descriptor_count(const struct variable *variable)
{
    return variable->arrayed ? variable->type->count : 1;
}

#endif
