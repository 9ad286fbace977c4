#include "compiler/spirv/memory/pointer_values.h"

#include "compiler/spirv/memory/objects.h"

static ir_value object_pointed_into(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    struct spirv_reader_input *input = reader->input;
    struct spirv_variable *variable = pointer->variable;
    if (pointer->is_volatile && variable->kind != VARIABLE_ADDRESSED && !input->points_to_volatile)
        input->points_to_volatile = input->read_again = true;
    if (variable->kind == VARIABLE_ADDRESSED || variable->is_unknown)
        return pointer->varying[POINTER_DESCRIPTOR];
    if (variable->kind != VARIABLE_BUFFER && variable->kind != VARIABLE_SHARED)
        INVALID(reader, "a variable pointer must point into a storage buffer or shared memory");
    if (pointer->at_descriptors)
        spirv_fail(reader, ERROR_UNSUPPORTED, "a variable pointer to a whole descriptor array is not supported");
    if (!bitset_has(input->pointed_to, variable->id)) {
        bitset_add(input->pointed_to, variable->id);
        input->read_again = true;
    }
    const ir_value element =
        with_integer(reader, IR_MIN_UNSIGNED, pointer->varying[POINTER_DESCRIPTOR], descriptor_count(variable) - 1);
    return with_integer(reader, IR_ADD, element, spirv_object_of(reader, variable));
}

struct spirv_value spirv_any_value(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_definition *found = definition(reader, id);
    if (found->kind != DEFINED_GLOBAL && found->kind != DEFINED_POINTER)
        return spirv_value(reader, id);
    if (found->type->kind != TYPE_POINTER)
        INVALID(reader, "%%%u is a pointer, but its type is not", id);
    const struct spirv_pointer *pointer = spirv_pointer(reader, id);
    ir_value *words = spirv_new_words(reader, found->type);
    words[0] = with_integer(reader, IR_ADD, pointer->varying[POINTER_OFFSET], pointer->offset);
    words[1] = object_pointed_into(reader, pointer);
    return (struct spirv_value){ found->type, words };
}

static void add_once(struct spirv_reader *reader, index_list *objects, uint32_t object)
{
    spend(reader, objects->count);
    for (uint32_t i = 0; i < objects->count; i++)
        if (objects->items[i] == object)
            return;
    LIST_PUSH(reader->scratch, objects, object);
}

index_list spirv_possible_objects(struct spirv_reader *reader, const struct spirv_variable *unknown, bool writes)
{
    index_list objects = { 0 };
    spend(reader, reader->globals.count);
    for (uint32_t i = 0; i < reader->globals.count; i++) {
        struct spirv_variable *variable = global_at(reader, i);
        if (variable->kind != unknown->kind || !bitset_has(reader->input->pointed_to, variable->id) ||
            (writes && variable->qualifiers & QUALIFIER_READ_ONLY))
            continue;
        const uint32_t first = spirv_object_of(reader, variable);
        for (uint32_t element = 0; element < descriptor_count(variable); element++)
            add_once(reader, &objects, first + element);
    }
    return objects;
}

static void subtract_pointers(struct spirv_reader *reader, struct spirv_value a, struct spirv_value b)
{
    const struct spirv_type *type = result_type(reader);
    spirv_require_numbers(reader, type, TYPE_INTEGER, 1);
    const uint32_t stride = spirv_pointer_stride(reader, spirv_pointer(reader, word(reader, 3)), a.type);
    const ir_value elements =
        with_integer(reader, IR_DIVIDE_SIGNED, binary(reader, IR_SUBTRACT, a.words[0], b.words[0]), stride);
    ir_value *words = spirv_new_words(reader, type);
    words[0] = with_integer(reader, IR_AND, elements, scalar_mask(type->bytes));
    if (type->bytes == WIDE_BYTES)
        words[1] = with_integer(reader, IR_SHIFT_RIGHT_SIGNED, elements, 31);
    set_result(reader, words);
}

void spirv_compare_pointers(struct spirv_reader *reader)
{
    const struct spirv_value a = spirv_any_operand(reader, 3);
    const struct spirv_value b = spirv_any_operand(reader, 4);
    if (a.type->kind != TYPE_POINTER || b.type->kind != TYPE_POINTER)
        INVALID(reader, "its operands are not pointers");
    if (opcode(reader) == SpvOpPtrDiff) {
        subtract_pointers(reader, a, b);
        return;
    }
    const ir_value same_place = binary(reader, IR_EQUAL, a.words[0], b.words[0]);
    const ir_value same = binary(reader, IR_AND, same_place, binary(reader, IR_EQUAL, a.words[1], b.words[1]));
    spirv_set_scalar_result(reader, TYPE_BOOL, opcode(reader) == SpvOpPtrEqual ? same : negation(reader, same));
}
