/* Types. A value of any type is a flat row of words. A scalar of up to 32 bits takes one, zero-extended. One of 64 bits
 * takes two, the low word first, and so does a pointer. */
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
    WIDE_BYTES = 8,            /* of a scalar of two words */
    SATURATED_WORDS = 1 << 28, /* sizes stop growing here, so that they fit a word when counted in bytes */
};

struct spirv_member {
    const struct spirv_type *type;
    uint32_t first_word;
    uint32_t tight_offset, padded_offset; /* in the two layouts of shared memory */
    uint32_t offset, matrix_stride;       /* in an explicit layout */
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
    uint8_t padded_alignment; /* in bytes, in the layout where no vector crosses a multiple of 16 */
    bool block, buffer_block;
    bool is_signed;        /* of an integer */
    bool has_half_vectors; /* it is one, or one is part of it */
    uint32_t count;        /* of components, columns, elements or members */
    uint32_t words;
    uint32_t tight_bytes, padded_bytes; /* in shared memory, where each scalar has its own size */
    uint32_t storage_class;             /* of a pointer */
    uint32_t stride;                    /* of an array or a pointer in an explicit layout, or 0 */
    const struct spirv_type *element;   /* or what a pointer points to, or an image's scalars */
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
    return round_up(element->padded_bytes, element->padded_alignment);
}

/* Of a scalar, a vector or a matrix. */
static inline uint32_t words_per_scalar(const struct spirv_type *type)
{
    return type->bytes == WIDE_BYTES ? 2 : 1;
}

static inline uint32_t scalar_count(const struct spirv_type *type)
{
    return type->words / words_per_scalar(type);
}

static inline bool is_half(const struct spirv_type *type)
{
    return type->scalar == TYPE_FLOAT && type->bytes == 2;
}

/* Whether memory holds it as one piece, with no parts that a pointer could name. */
static inline bool is_leaf(const struct spirv_type *type)
{
    return is_scalar(type) || type->kind == TYPE_POINTER;
}

/* The bits of a word that a scalar of `bytes` bytes uses. */
static inline uint32_t scalar_mask(uint32_t bytes)
{
    return UINT32_MAX >> (32 - 8 * min_u32(bytes, WORD_BYTES));
}

#endif
