/* A pointer is worked out while reading, and leaves no instruction but those of its offset. That has a varying and a
 * constant part, so that neighbouring accesses share the first. With a stride of 16 and `b` at 8,
 *
 *     &s[i + 1].b        is        the variable s,  varying 16 i,  constant 24
 */
#include "compiler/spirv/memory/pointers.h"

#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/scopes.h"

static bool is_fixed(const struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    uint32_t element;
    return pointer->varying[POINTER_OFFSET] == reader->zero &&
           is_constant(reader, pointer->varying[POINTER_DESCRIPTOR], &element);
}

const struct spirv_pointer *spirv_pointer(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_definition *found = definition(reader, id);
    spirv_fail_if_refused(reader, found);
    if (found->kind != DEFINED_GLOBAL && found->kind != DEFINED_POINTER)
        INVALID(reader, "%%%u is not a pointer", id);
    if (is_open(reader, found->scope) || is_fixed(reader, found->pointer))
        return found->pointer;
    struct spirv_pointer *recalled = arena_copy(reader->scratch, found->pointer, 1, sizeof *recalled);
    const ir_value *words = spirv_recall_words(reader, id, POINTER_WORDS);
    for (uint32_t i = 0; i < POINTER_WORDS; i++) {
        uint32_t bits;
        if (!is_constant(reader, recalled->varying[i], &bits))
            recalled->varying[i] = words[i];
    }
    return recalled;
}

void spirv_define_pointer(struct spirv_reader *reader, uint32_t id, const struct spirv_pointer *pointer)
{
    define(reader, id, DEFINED_POINTER)->pointer = pointer;
    note_scope(reader, id, pointer->varying, POINTER_WORDS);
}

static uint32_t checked_distance(struct spirv_reader *reader, const struct spirv_type *part, uint32_t bytes, bool given,
                                 const char *decoration)
{
    if (!given)
        INVALID(reader, "a type in a buffer or block lacks its %s", decoration);
    if (bytes & (part->bytes - 1u))
        INVALID(reader, "the %s %u is not a multiple of %u, the size of a scalar", decoration, bytes, part->bytes);
    return bytes;
}

/* The bytes from one element, column or component to the next. */
static uint32_t stride_of(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    const struct spirv_type *type = pointer->type;
    if (type->kind < TYPE_VECTOR || type->kind > TYPE_RUNTIME_ARRAY)
        INVALID(reader, "it has more indices than its type has levels");
    if (pointer->variable->layout == LAYOUT_WORDS)
        return type->element->words * WORD_BYTES;
    if (pointer->variable->layout == LAYOUT_PADDED)
        return padded_stride(type->element) * WORD_BYTES;
    if (type->kind >= TYPE_ARRAY)
        return checked_distance(reader, type, type->stride, type->stride != 0, "ArrayStride");
    if ((type->kind == TYPE_MATRIX) == pointer->row_major)
        return type->bytes;
    return checked_distance(reader, type, pointer->matrix_stride, pointer->matrix_stride != 0, "MatrixStride");
}

/* Under `robust` the offsets into a buffer saturate, so that no index, however large, wraps round into it. */
static bool saturates(const struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    return pointer->variable->kind == VARIABLE_BUFFER && reader->input->options->robust;
}

static void advance(const struct spirv_reader *reader, struct spirv_pointer *pointer, uint64_t bytes)
{
    const uint64_t offset = pointer->offset + bytes;
    pointer->offset = offset > UINT32_MAX && saturates(reader, pointer) ? UINT32_MAX : (uint32_t)offset;
}

ir_value spirv_add_saturating(struct spirv_reader *reader, ir_value a, ir_value b)
{
    const struct ir_program *program = &reader->builder.program;
    if ((uint64_t)ir_at(program, a)->maximum + ir_at(program, b)->maximum > UINT32_MAX)
        a = binary(reader, IR_MIN_UNSIGNED, a, with_integer(reader, IR_XOR, b, UINT32_MAX));
    return binary(reader, IR_ADD, a, b);
}

static ir_value scale_saturating(struct spirv_reader *reader, ir_value index, uint32_t stride)
{
    const ir_value wraps = binary(reader, IR_LESS_UNSIGNED, integer(reader, UINT32_MAX / stride), index);
    return choose(reader, wraps, integer(reader, UINT32_MAX), with_integer(reader, IR_MULTIPLY, index, stride));
}

static void step_to_member(struct spirv_reader *reader, struct spirv_pointer *pointer, uint32_t index)
{
    if (index >= pointer->type->count)
        INVALID(reader, "there is no member %u in a structure of %u", index, pointer->type->count);
    const struct spirv_member *member = &pointer->type->members[index];
    if (pointer->variable->layout == LAYOUT_EXPLICIT)
        advance(reader, pointer, checked_distance(reader, member->type, member->offset, member->has_offset, "Offset"));
    else
        pointer->offset +=
            (pointer->variable->layout == LAYOUT_PADDED ? member->padded_word : member->first_word) * WORD_BYTES;
    pointer->type = member->type;
    pointer->matrix_stride = member->matrix_stride;
    pointer->row_major = member->row_major && member->matrix_stride;
    pointer->is_volatile |= (member->qualifiers & QUALIFIER_VOLATILE) != 0;
}

void spirv_step(struct spirv_reader *reader, struct spirv_pointer *pointer, uint32_t index)
{
    if (pointer->type->kind == TYPE_STRUCT) {
        step_to_member(reader, pointer, index);
        return;
    }
    advance(reader, pointer, (uint64_t)index * stride_of(reader, pointer));
    pointer->type = pointer->type->element;
}

static uint64_t measure(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    const struct spirv_type *type = pointer->type;
    spend(reader, 1);
    if (is_scalar(type))
        return type->bytes;
    uint64_t end = 0;
    const bool structure = type->kind == TYPE_STRUCT;
    for (uint32_t i = 0; i < (structure ? type->count : min_u32(type->count, 1)); i++) {
        struct spirv_pointer part = *pointer;
        part.offset = 0;
        spirv_step(reader, &part, i);
        const uint64_t start = structure ? part.offset : (uint64_t)(type->count - 1) * stride_of(reader, pointer);
        const uint64_t part_end = start + measure(reader, &part);
        end = part_end > end ? part_end : end;
    }
    return end < SATURATED_WORDS * WORD_BYTES ? end : SATURATED_WORDS * WORD_BYTES;
}

uint32_t spirv_extent(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    return (uint32_t)measure(reader, pointer);
}

/* A constant term of the index goes to the constant offset, so that neighbouring elements share the varying one. */
static void step_by_value(struct spirv_reader *reader, struct spirv_pointer *pointer, ir_value index)
{
    if (pointer->type->kind == TYPE_STRUCT)
        INVALID(reader, "the index of a member is not a constant");
    const uint32_t stride = stride_of(reader, pointer);
    const struct spirv_variable *variable = pointer->variable;
    /* Tells the optimiser that only this vector is touched, so that the rest of the variable can stay in registers. */
    if (variable->kind == VARIABLE_LOCAL && pointer->type->kind == TYPE_VECTOR && variable->type != pointer->type)
        index = with_integer(reader, IR_MIN_UNSIGNED, index, pointer->type->count - 1);
    ir_value *offset = &pointer->varying[POINTER_OFFSET];
    pointer->type = pointer->type->element;
    if (saturates(reader, pointer)) {
        *offset = spirv_add_saturating(reader, *offset, scale_saturating(reader, index, stride));
        return;
    }
    const struct ir_instruction *sum = ir_at(&reader->builder.program, index);
    uint32_t term;
    if (sum->op == IR_ADD && is_constant(reader, sum->operands[1], &term)) {
        pointer->offset += term * stride;
        index = sum->operands[0];
    }
    const ir_value scaled = with_integer(reader, IR_MULTIPLY, index, stride);
    *offset = *offset == reader->zero ? scaled : binary(reader, IR_ADD, *offset, scaled);
}

void spirv_access_chain(struct spirv_reader *reader, spirv_index_watcher *watcher)
{
    struct spirv_pointer *pointer = ARENA_UNINITIALISED(reader->scratch, struct spirv_pointer, 1);
    *pointer = *spirv_pointer(reader, word(reader, 3));
    for (uint32_t i = 4; i < reader->length; i++) {
        const struct spirv_definition *named = definition(reader, word(reader, i));
        uint32_t fixed;
        if (watcher && pointer->type->kind != TYPE_STRUCT)
            watcher(reader, pointer,
                    named->kind == DEFINED_CONSTANT ? integer(reader, spirv_constant_integer(reader, word(reader, i)))
                                                    : scalar_operand(reader, i, TYPE_INTEGER),
                    pointer->at_descriptors ? 0 : stride_of(reader, pointer));
        if (pointer->at_descriptors) {
            pointer->varying[POINTER_DESCRIPTOR] = scalar_operand(reader, i, TYPE_INTEGER);
            pointer->type = pointer->type->element;
            pointer->at_descriptors = false;
        } else if (named->kind == DEFINED_CONSTANT) {
            spirv_step(reader, pointer, spirv_constant_integer(reader, word(reader, i)));
        } else {
            const ir_value index = scalar_operand(reader, i, TYPE_INTEGER);
            if (is_constant(reader, index, &fixed))
                spirv_step(reader, pointer, fixed);
            else
                step_by_value(reader, pointer, index);
        }
    }
    spirv_define_pointer(reader, word(reader, 2), pointer);
}
