/* A pointer is worked out while reading, and leaves no instruction but those of its offset. That has a varying and a
 * constant part, so that neighbouring accesses share the first. With a stride of 16 and `b` at 8,
 *
 *     &s[i + 1].b        is        the variable s,  varying 16 i,  constant 24
 */
#include "compiler/spirv/memory/pointers.h"

#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/scopes.h"

static bool is_fixed(const struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    uint32_t element;
    return pointer->varying[POINTER_OFFSET] == reader->zero &&
           is_constant(reader, pointer->varying[POINTER_DESCRIPTOR], &element) &&
           is_constant(reader, pointer->varying[POINTER_HALF], &element);
}

/* All shared variables of one entry point have the same layout. */
static enum spirv_layout layout_of_shared(struct spirv_reader *reader)
{
    spend(reader, reader->globals.count);
    for (uint32_t i = 0; i < reader->globals.count; i++)
        if (global_at(reader, i)->kind == VARIABLE_SHARED &&
            bitset_has(reader->input->pointed_to, global_at(reader, i)->id))
            return global_at(reader, i)->layout;
    return LAYOUT_TIGHT;
}

static const struct spirv_pointer *from_value(struct spirv_reader *reader, struct spirv_value value)
{
    if (!value.type->element)
        spirv_fail(reader, ERROR_UNSUPPORTED, "the type that its pointer points to is not supported");
    struct spirv_variable *variable = ARENA_NEW(reader->scratch, struct spirv_variable);
    *variable = (struct spirv_variable){ .kind = VARIABLE_BUFFER,
                                         .layout = LAYOUT_EXPLICIT,
                                         .type = value.type->element,
                                         .storage_class = value.type->storage_class,
                                         .is_unknown = true };
    if (variable->storage_class == SpvStorageClassPhysicalStorageBuffer) {
        variable->kind = VARIABLE_ADDRESSED;
        variable->is_unknown = false;
    } else if (variable->storage_class == SpvStorageClassWorkgroup) {
        variable->kind = VARIABLE_SHARED;
        variable->layout = layout_of_shared(reader);
    } else if (variable->storage_class != SpvStorageClassStorageBuffer) {
        INVALID(reader, "a variable pointer must point into a storage buffer or shared memory");
    }
    struct spirv_pointer *pointer = ARENA_NEW(reader->scratch, struct spirv_pointer);
    *pointer = (struct spirv_pointer){ .variable = variable,
                                       .type = variable->type,
                                       .varying = { value.words[0], value.words[1], reader->zero },
                                       .is_volatile = variable->is_unknown && reader->input->points_to_volatile };
    return pointer;
}

const struct spirv_pointer *spirv_pointer(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_definition *found = definition(reader, id);
    spirv_fail_if_refused(reader, found);
    if ((found->kind == DEFINED_VALUE || found->kind == DEFINED_CONSTANT) && found->type->kind == TYPE_POINTER)
        return from_value(reader, spirv_value(reader, id));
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
    struct spirv_definition *defined = define(reader, id, DEFINED_POINTER);
    defined->type = result_type(reader);
    defined->pointer = pointer;
    note_scope(reader, id, pointer->varying, POINTER_WORDS);
}

static uint32_t checked_distance(struct spirv_reader *reader, const struct spirv_type *part, uint32_t bytes, bool given,
                                 const char *decoration)
{
    if (!given)
        INVALID(reader, "a type in a buffer or block lacks its %s", decoration);
    if (bytes & (min_u32(part->bytes, WORD_BYTES) - 1))
        INVALID(reader, "the %s %u is not a multiple of %u, the size of a scalar", decoration, bytes, part->bytes);
    return bytes;
}

static uint32_t implicit_stride(enum spirv_layout layout, const struct spirv_type *element)
{
    return layout == LAYOUT_WORDS   ? element->words * WORD_BYTES
           : layout == LAYOUT_TIGHT ? element->tight_bytes
                                    : padded_stride(element);
}

uint32_t spirv_pointer_stride(struct spirv_reader *reader, const struct spirv_pointer *pointer,
                              const struct spirv_type *type)
{
    if (pointer->variable->layout != LAYOUT_EXPLICIT)
        return implicit_stride(pointer->variable->layout, pointer->type);
    /* OpPtrDiff is valid without the decoration. */
    const uint32_t size =
        pointer->type->kind == TYPE_ARRAY ? pointer->type->count * pointer->type->stride : pointer->type->tight_bytes;
    return checked_distance(reader, pointer->type, type->stride ? type->stride : size, type->stride || size,
                            "ArrayStride");
}

/* The bytes from one element, column or component to the next. */
static uint32_t stride_of(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    const struct spirv_type *type = pointer->type;
    if (type->kind < TYPE_VECTOR || type->kind > TYPE_RUNTIME_ARRAY)
        INVALID(reader, "it has more indices than its type has levels");
    if (pointer->variable->layout != LAYOUT_EXPLICIT)
        return implicit_stride(pointer->variable->layout, type->element);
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
    else if (pointer->variable->layout == LAYOUT_WORDS)
        pointer->offset += member->first_word * WORD_BYTES;
    else
        pointer->offset += pointer->variable->layout == LAYOUT_TIGHT ? member->tight_offset : member->padded_offset;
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
    if (is_leaf(type))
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

/* Indices are signed. Of one of two words only the low word counts, unless it must not wrap. */
static ir_value index_operand(struct spirv_reader *reader, const struct spirv_pointer *pointer, uint32_t position)
{
    const struct spirv_value index = spirv_numbers_operand(reader, position, TYPE_INTEGER, 1);
    if (index.type->bytes != WIDE_BYTES)
        return spirv_extract_part(reader, index.words[0], index.type->bytes, 0, index.type->is_signed);
    if (!saturates(reader, pointer))
        return index.words[0];
    const ir_value fits = with_integer(reader, IR_EQUAL, index.words[1], 0);
    return choose(reader, fits, index.words[0], integer(reader, UINT32_MAX));
}

static void pick_descriptor(struct spirv_reader *reader, struct spirv_pointer *pointer, ir_value index)
{
    const struct spirv_variable *variable = pointer->variable;
    uint32_t fixed;
    if (variable->length_is_guessed && is_constant(reader, index, &fixed) && fixed >= variable->length)
        spirv_fail(reader, ERROR_UNSUPPORTED,
                   "it takes element %u of set %u, binding %u, whose length is not given and so is %u", fixed,
                   variable->set, variable->binding, variable->length);
    pointer->varying[POINTER_DESCRIPTOR] = index;
    pointer->type = pointer->type->element;
    pointer->at_descriptors = false;
}

static void step_by_operand(struct spirv_reader *reader, struct spirv_pointer *pointer, uint32_t position)
{
    const struct spirv_definition *named = definition(reader, word(reader, position));
    const bool enters_pair =
        pointer->variable->kind == VARIABLE_LOCAL && pointer->type->kind == TYPE_VECTOR && is_half(pointer->type);
    if (named->kind == DEFINED_CONSTANT && named->type->bytes == WORD_BYTES && !pointer->at_descriptors &&
        !enters_pair) {
        spirv_step(reader, pointer, spirv_constant_integer(reader, word(reader, position)));
        return;
    }
    ir_value index = index_operand(reader, pointer, position);
    if (enters_pair) {
        pointer->in_pair = true;
        pointer->varying[POINTER_HALF] = with_integer(reader, IR_AND, index, 1);
        index = with_integer(reader, IR_AND, index, 2);
    }
    uint32_t fixed;
    if (pointer->at_descriptors)
        pick_descriptor(reader, pointer, index);
    else if (is_constant(reader, index, &fixed))
        spirv_step(reader, pointer, fixed);
    else
        step_by_value(reader, pointer, index);
}

/* The first index of an OpPtrAccessChain moves the pointer as in C. It may be negative, so it never saturates. */
static void step_sideways(struct spirv_reader *reader, struct spirv_pointer *pointer)
{
    const struct spirv_value element = spirv_numbers_operand(reader, 4, TYPE_INTEGER, 1);
    const ir_value index =
        spirv_extract_part(reader, element.words[0], min_u32(element.type->bytes, WORD_BYTES), 0, true);
    if (index == reader->zero)
        return;
    if (pointer->variable->kind == VARIABLE_BUFFER && pointer->type->block) {
        pointer->varying[POINTER_DESCRIPTOR] = binary(reader, IR_ADD, pointer->varying[POINTER_DESCRIPTOR], index);
        return;
    }
    const uint32_t stride = spirv_pointer_stride(reader, pointer, definition(reader, word(reader, 3))->type);
    const ir_value start = with_integer(reader, IR_ADD, pointer->varying[POINTER_OFFSET], pointer->offset);
    pointer->varying[POINTER_OFFSET] = binary(reader, IR_ADD, start, with_integer(reader, IR_MULTIPLY, index, stride));
    pointer->offset = 0;
}

void spirv_access_chain(struct spirv_reader *reader, spirv_index_watcher *watcher)
{
    struct spirv_pointer *pointer = ARENA_UNINITIALISED(reader->scratch, struct spirv_pointer, 1);
    *pointer = *spirv_pointer(reader, word(reader, 3));
    const bool sideways = opcode(reader) == SpvOpPtrAccessChain || opcode(reader) == SpvOpInBoundsPtrAccessChain;
    if (sideways)
        step_sideways(reader, pointer);
    for (uint32_t i = sideways ? 5 : 4; i < reader->length; i++) {
        if (watcher && pointer->type->kind != TYPE_STRUCT && !pointer->variable->is_unknown)
            watcher(reader, pointer, index_operand(reader, pointer, i),
                    pointer->at_descriptors ? 0 : stride_of(reader, pointer));
        step_by_operand(reader, pointer, i);
    }
    spirv_define_pointer(reader, word(reader, 2), pointer);
}
