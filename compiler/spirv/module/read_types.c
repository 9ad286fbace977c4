#include "compiler/spirv/module/read_types.h"

#include "compiler/spirv/core/decorations.h"
#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/types.h"

static uint32_t saturate(uint64_t words)
{
    return words < SATURATED_WORDS ? (uint32_t)words : SATURATED_WORDS;
}

static uint32_t saturate_bytes(uint64_t bytes)
{
    return bytes < SATURATED_WORDS * WORD_BYTES ? (uint32_t)bytes : SATURATED_WORDS * WORD_BYTES;
}

/* The GPU reads a scalar of two words as two scalars of one. */
static uint32_t tight_alignment(const struct spirv_type *type)
{
    return min_u32(type->bytes, WORD_BYTES);
}

static void make_scalar(struct spirv_reader *reader, struct spirv_type *type, uint32_t bits)
{
    if (bits != 64 && bits != 32 && bits != 16 && (bits != 8 || type->kind == TYPE_FLOAT))
        INVALID(reader, "there is no such type of %u bits", bits);
    if (type->kind == TYPE_FLOAT && reader->length > 3)
        spirv_fail(reader, ERROR_UNSUPPORTED, "floats in encodings other than IEEE 754's are not supported");
    type->bytes = type->padded_alignment = (uint8_t)(bits / 8);
    type->tight_bytes = type->padded_bytes = type->bytes;
    type->words = words_per_scalar(type);
    type->is_signed = type->kind == TYPE_INTEGER && word(reader, 3);
}

/* Looks up a type that `whole` is made of. */
static const struct spirv_type *take_part(struct spirv_reader *reader, struct spirv_type *whole, uint32_t id)
{
    const struct spirv_type *part = type_named(reader, id);
    if (part->kind > TYPE_POINTER)
        INVALID(reader, "%%%u cannot be part of a composite", id);
    if (part->depth >= SPIRV_MAX_TYPE_DEPTH)
        spirv_fail(reader, ERROR_TOO_LARGE, "types are nested more than %u deep", SPIRV_MAX_TYPE_DEPTH);
    whole->depth = (uint8_t)max_u32(whole->depth, part->depth + 1u);
    whole->has_half_vectors |= part->has_half_vectors;
    whole->bytes = (uint8_t)max_u32(whole->bytes, part->bytes);
    whole->padded_alignment = (uint8_t)max_u32(whole->padded_alignment, part->padded_alignment);
    return part;
}

static void make_row(struct spirv_reader *reader, struct spirv_type *type, uint32_t count)
{
    type->element = take_part(reader, type, word(reader, 2));
    type->count = count;
    type->words = saturate((uint64_t)count * type->element->words);
    type->tight_bytes = saturate_bytes((uint64_t)count * type->element->tight_bytes);
    type->padded_bytes = saturate_bytes((uint64_t)count * padded_stride(type->element));
}

static void make_vector_or_matrix(struct spirv_reader *reader, struct spirv_type *type)
{
    make_row(reader, type, word(reader, 3));
    type->scalar = type->element->scalar;
    if (type->count < 2 || type->count > MAX_COMPONENTS)
        INVALID(reader, "it has %u parts; 2 to %u are possible", type->count, MAX_COMPONENTS);
    if (type->kind == TYPE_MATRIX) {
        if (type->element->kind != TYPE_VECTOR || type->scalar != TYPE_FLOAT)
            INVALID(reader, "its columns are not vectors of floats");
        return;
    }
    if (!is_scalar(type->element))
        INVALID(reader, "its components are not scalars");
    type->padded_alignment =
        (uint8_t)min_u32(type->bytes * (type->count == 2 ? 2u : MAX_COMPONENTS), KERNEL_ADDRESS_ALIGNMENT);
    type->has_half_vectors = is_half(type);
}

static void make_array(struct spirv_reader *reader, struct spirv_type *type)
{
    const uint32_t count = type->kind == TYPE_ARRAY ? spirv_constant_integer(reader, word(reader, 3)) : 0;
    if (type->kind == TYPE_ARRAY && count == 0 && definition(reader, word(reader, 3))->is_specialized)
        spirv_fail(reader, ERROR_UNSUPPORTED, "with these specialization constants its length is 0");
    if (type->kind == TYPE_ARRAY && count == 0)
        INVALID(reader, "its length is 0");
    make_row(reader, type, count);
    spirv_decorated(reader, word(reader, 1), SpvDecorationArrayStride, &type->stride);
}

static void decorate_struct(struct spirv_reader *reader, struct spirv_type *type, struct spirv_member *members)
{
    for (uint32_t at = definition(reader, word(reader, 1))->decorations; at; at = reader->decorations.items[at].next) {
        const struct spirv_decoration *decoration = &reader->decorations.items[at];
        if (decoration->member == NO_MEMBER) {
            type->block |= decoration->kind == SpvDecorationBlock;
            type->buffer_block |= decoration->kind == SpvDecorationBufferBlock;
            continue;
        }
        if (decoration->member >= type->count)
            INVALID(reader, "member %u is decorated, but there are only %u", decoration->member, type->count);
        struct spirv_member *member = &members[decoration->member];
        member->qualifiers |= spirv_qualifier(decoration->kind);
        member->row_major |= decoration->kind == SpvDecorationRowMajor;
        if (decoration->kind == SpvDecorationMatrixStride)
            member->matrix_stride = decoration->value;
        if (decoration->kind == SpvDecorationOffset) {
            member->offset = decoration->value;
            member->has_offset = true;
        }
    }
}

static void make_struct(struct spirv_reader *reader, struct spirv_type *type)
{
    word(reader, 1);
    type->count = reader->length - 2;
    struct spirv_member *members = ARENA_ARRAY(reader->scratch, struct spirv_member, type->count);
    decorate_struct(reader, type, members);
    type->members = members;
    type->qualifiers = UINT8_MAX;
    for (uint32_t i = 0; i < type->count; i++) {
        const struct spirv_type *part = members[i].type = take_part(reader, type, word(reader, 2 + i));
        members[i].first_word = type->words;
        members[i].tight_offset = round_up(type->tight_bytes, tight_alignment(part));
        members[i].padded_offset = round_up(type->padded_bytes, part->padded_alignment);
        type->words = saturate((uint64_t)type->words + part->words);
        type->tight_bytes = saturate_bytes((uint64_t)members[i].tight_offset + part->tight_bytes);
        type->padded_bytes = saturate_bytes((uint64_t)members[i].padded_offset + part->padded_bytes);
        type->qualifiers &= members[i].qualifiers;
    }
    type->tight_bytes = round_up(type->tight_bytes, tight_alignment(type));
}

static void make_image(struct spirv_reader *reader, struct spirv_type *type)
{
    static const uint8_t dimensions[] = {
        [SpvDim1D] = DIMENSION_1D,
        [SpvDim2D] = DIMENSION_2D,
        [SpvDim3D] = DIMENSION_3D,
        [SpvDimCube] = DIMENSION_CUBE,
        [SpvDimBuffer] = DIMENSION_TEXEL_BUFFER,
        [SpvDimSubpassData] = DIMENSION_2D,
    };
    const uint32_t dimension = word(reader, 3);
    type->element = type_named(reader, word(reader, 2));
    if (dimension >= COUNT_OF(dimensions) || !dimensions[dimension])
        spirv_fail(reader, ERROR_UNSUPPORTED, "images of dimensionality %u are not supported", dimension);
    if ((type->element->kind != TYPE_INTEGER && type->element->kind != TYPE_FLOAT) ||
        type->element->bytes != WORD_BYTES)
        spirv_fail(reader, ERROR_UNSUPPORTED, "only images of 32-bit integers and floats are supported");
    type->image = (struct spirv_image_type){ .dimension = (enum kernel_dimension)dimensions[dimension],
                                             .format = (SpvImageFormat)word(reader, 8),
                                             .arrayed = word(reader, 5) != 0,
                                             .multisampled = word(reader, 6) != 0,
                                             .storage = word(reader, 7) == 2 && dimension != SpvDimSubpassData,
                                             .attachment = dimension == SpvDimSubpassData };
    if (type->image.arrayed && (dimension == SpvDim3D || dimension == SpvDimBuffer))
        INVALID(reader, "there are no arrays of 3D images or of texel buffers");
}

static void make_handle(struct spirv_reader *reader, struct spirv_type *type)
{
    type->words = type->kind == TYPE_SAMPLED_IMAGE ? 2 * HANDLE_WORDS : HANDLE_WORDS;
    if (type->kind == TYPE_IMAGE)
        make_image(reader, type);
    if (type->kind != TYPE_SAMPLED_IMAGE)
        return;
    const struct spirv_type *image = type_named(reader, word(reader, 2));
    if (image->kind != TYPE_IMAGE)
        INVALID(reader, "its operand is not a type of image");
    type->element = image->element;
    type->image = image->image;
}

/* OpTypeForwardPointer leaves out what it points to, and a later OpTypePointer fills that in. */
static void make_pointer(struct spirv_reader *reader, struct spirv_type *type)
{
    make_scalar(reader, type, 64);
    type->storage_class = word(reader, 2);
    spirv_decorated(reader, type->id, SpvDecorationArrayStride, &type->stride);
    if (opcode(reader) == SpvOpTypePointer)
        type->element = type_named(reader, word(reader, 3));
}

/* Says whether the instruction in hand is such a later one. */
static bool complete_pointer(struct spirv_reader *reader)
{
    struct spirv_definition *earlier = definition(reader, word(reader, 1));
    if (opcode(reader) != SpvOpTypePointer || earlier->kind != DEFINED_TYPE || !earlier->unfinished)
        return false;
    struct spirv_type *type = earlier->unfinished;
    earlier->kind = DEFINED_NOT; /* so that a refusal of what it points to is kept for it */
    earlier->unfinished = NULL;
    make_pointer(reader, type);
    earlier->kind = DEFINED_TYPE;
    return true;
}

static enum spirv_type_kind kind_of(SpvOp op)
{
    static const uint8_t kinds[] = {
        [SpvOpTypeVoid] = TYPE_VOID,         [SpvOpTypeBool] = TYPE_BOOL,
        [SpvOpTypeInt] = TYPE_INTEGER,       [SpvOpTypeFloat] = TYPE_FLOAT,
        [SpvOpTypeVector] = TYPE_VECTOR,     [SpvOpTypeMatrix] = TYPE_MATRIX,
        [SpvOpTypeArray] = TYPE_ARRAY,       [SpvOpTypeRuntimeArray] = TYPE_RUNTIME_ARRAY,
        [SpvOpTypeStruct] = TYPE_STRUCT,     [SpvOpTypePointer] = TYPE_POINTER,
        [SpvOpTypeFunction] = TYPE_FUNCTION, [SpvOpTypeImage] = TYPE_IMAGE,
        [SpvOpTypeSampler] = TYPE_SAMPLER,   [SpvOpTypeSampledImage] = TYPE_SAMPLED_IMAGE,
    };
    return op == SpvOpTypeForwardPointer ? TYPE_POINTER : (enum spirv_type_kind)kinds[op];
}

void spirv_read_type(struct spirv_reader *reader)
{
    if (complete_pointer(reader))
        return;
    struct spirv_type *type = ARENA_NEW(reader->scratch, struct spirv_type);
    type->kind = type->scalar = kind_of(opcode(reader));
    type->id = word(reader, 1);
    type->bytes = type->padded_alignment = 1;
    switch (type->kind) {
    case TYPE_BOOL:
        make_scalar(reader, type, 32);
        break;
    case TYPE_INTEGER:
    case TYPE_FLOAT:
        make_scalar(reader, type, word(reader, 2));
        break;
    case TYPE_VECTOR:
    case TYPE_MATRIX:
        make_vector_or_matrix(reader, type);
        break;
    case TYPE_ARRAY:
    case TYPE_RUNTIME_ARRAY:
        make_array(reader, type);
        break;
    case TYPE_STRUCT:
        make_struct(reader, type);
        break;
    case TYPE_IMAGE:
    case TYPE_SAMPLER:
    case TYPE_SAMPLED_IMAGE:
        make_handle(reader, type);
        break;
    case TYPE_POINTER:
        make_pointer(reader, type);
        break;
    case TYPE_VOID:
    case TYPE_FUNCTION:
        break;
    }
    struct spirv_definition *defined = define(reader, word(reader, 1), DEFINED_TYPE);
    defined->type = type;
    defined->unfinished = opcode(reader) == SpvOpTypeForwardPointer ? type : NULL;
}
