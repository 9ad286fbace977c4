/* What is known of a variable. */
#ifndef COMPILER_SPIRV_MEMORY_VARIABLES_H
#define COMPILER_SPIRV_MEMORY_VARIABLES_H

#include "compiler/spirv/values/types.h"

enum spirv_variable_kind {
    VARIABLE_LOCAL,
    VARIABLE_CONSTANT, /* a local that is written once, with a constant */
    VARIABLE_SHARED,
    VARIABLE_BUFFER,
    VARIABLE_PUSH,
    VARIABLE_ADDRESSED, /* no real one: whatever a buffer address points to */
    VARIABLE_BUILT_IN,
    VARIABLE_HANDLE,  /* an image, a sampler, or an array of either */
    VARIABLE_FOREIGN, /* of a storage class that only another stage may use */
};

enum spirv_layout {
    LAYOUT_WORDS,    /* as in a value */
    LAYOUT_TIGHT,    /* each scalar has its own size */
    LAYOUT_PADDED,   /* the same, with vectors aligned */
    LAYOUT_EXPLICIT, /* as decorated */
};

struct spirv_interface_word;

struct spirv_variable {
    enum spirv_variable_kind kind;
    enum spirv_layout layout;
    uint32_t id, storage_class;
    const struct spirv_type *type;
    uint32_t initialiser; /* an id, or 0; of a VARIABLE_CONSTANT, its value */
    uint32_t object;      /* 0 until it is used; the elements of a descriptor array have consecutive ones */
    uint32_t built_in;
    uint8_t qualifiers;
    bool storage, arrayed; /* of a buffer */
    uint32_t set, binding;
    uint32_t length; /* of a descriptor array */
    bool length_is_guessed;
    bool is_unknown; /* it stands for whichever variable a variable pointer points into */

    /* Of an input or output of a graphics shader, which counts as a local */
    const struct spirv_interface_word *interface; /* by word */
    uint32_t stored_words; /* a bit for each that some store may reach; the last stands for all the rest */
};

static inline uint32_t descriptor_count(const struct spirv_variable *variable)
{
    return variable->arrayed ? variable->length : 1;
}

#endif
