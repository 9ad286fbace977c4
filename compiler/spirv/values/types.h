/* Types. A value of any type is a flat row of words, one to a scalar, a narrow one zero-extended. */
#ifndef COMPILER_SPIRV_VALUES_TYPES_H
#define COMPILER_SPIRV_VALUES_TYPES_H

#include "compiler/spirv/core/context.h"

enum spirv_type_kind {
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ARRAY,
    TYPE_RUNTIME_ARRAY,
    TYPE_STRUCT,
    TYPE_IMAGE, /* these three are handles: see images/handles.h */
    TYPE_SAMPLER,
    TYPE_SAMPLED_IMAGE,
    TYPE_POINTER,
    TYPE_VOID,
    TYPE_FUNCTION,
};

enum spirv_qualifier {
    QUALIFIER_READ_ONLY = 1,
    QUALIFIER_RESTRICT = 2,
    QUALIFIER_VOLATILE = 4,
};

enum {
    MAX_COMPONENTS = 4,
    WORD_BYTES = 4,
    HANDLE_WORDS = 3,          /* of an image or a sampler; a sampled image has both */
    SATURATED_WORDS = 1 << 28, /* sizes stop growing here, so that they fit a word when counted in bytes */
};

struct spirv_member {
    const struct spirv_type *type;
    uint32_t first_word, padded_word;
    uint32_t offset, matrix_stride; /* in an explicit layout */
    bool has_offset, row_major;
    uint8_t qualifiers;
};

struct spirv_image_type {
    enum kernel_dimension dimension;
    SpvImageFormat format;
    bool arrayed, multisampled, storage;
    bool attachment; /* an input attachment, which is fetched from like any 2D image */
};

struct spirv_type {
    uint32_t id;
    enum spirv_type_kind kind;
    enum spirv_type_kind scalar; /* of a scalar, vector or matrix, the kind of its scalars; else `kind` */
    uint8_t bytes;               /* of its widest scalar */
    uint8_t depth;
    uint8_t qualifiers;       /* those that all its members have */
    uint8_t padded_alignment; /* in words, in the layout where no vector crosses a multiple of 16 bytes */
    bool block, buffer_block;
    uint32_t count; /* of components, columns, elements or members */
    uint32_t words, padded_words;
    uint32_t stride;                  /* of an array in an explicit layout, or 0 */
    const struct spirv_type *element; /* or what a pointer points to, or an image's scalars */
    struct spirv_image_type image;
    const struct spirv_member *members;
};

/* The enum spirv_qualifier that a decoration stands for, or 0. */
uint8_t spirv_qualifier(uint32_t decoration);

/* The type of part `index` of a composite; adds the part's place in the row of words to `first_word`. */
const struct spirv_type *spirv_part_type(struct spirv_reader *reader, const struct spirv_type *type, uint32_t index,
                                         uint32_t *first_word);

static inline const struct spirv_type *type_named(struct spirv_reader *reader, uint32_t id)
{
    return defined_as(reader, id, DEFINED_TYPE, "a type")->type;
}

static inline const struct spirv_type *result_type(struct spirv_reader *reader)
{
    return type_named(reader, word(reader, 1));
}

static inline bool is_scalar(const struct spirv_type *type)
{
    return type->kind <= TYPE_FLOAT;
}

static inline bool is_scalar_or_vector(const struct spirv_type *type)
{
    return type->kind <= TYPE_VECTOR;
}

static inline bool is_handle(const struct spirv_type *type)
{
    return type->kind >= TYPE_IMAGE && type->kind <= TYPE_SAMPLED_IMAGE;
}

static inline uint32_t padded_stride(const struct spirv_type *element)
{
    return round_up(element->padded_words, element->padded_alignment);
}

/* The bits of a word that a scalar of `bytes` bytes uses. */
static inline uint32_t scalar_mask(uint32_t bytes)
{
    return UINT32_MAX >> (32 - 8 * bytes);
}

#endif
