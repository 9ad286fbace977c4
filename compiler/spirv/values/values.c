#include "compiler/spirv/values/values.h"

#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/scopes.h"

enum {
    SPARE_WORDS = 256
};

ir_value *spirv_new_words(struct spirv_reader *reader, const struct spirv_type *type)
{
    if (type->words > SPIRV_MAX_VALUE_WORDS)
        spirv_fail(reader, ERROR_TOO_LARGE, "a value holds %u scalars; the limit is %u", type->words,
                   SPIRV_MAX_VALUE_WORDS);
    spend(reader, type->words);
    if (type->words >= reader->spare_count) {
        reader->spare_count = type->words + SPARE_WORDS;
        reader->spare_words = ARENA_UNINITIALISED(reader->scratch, ir_value, reader->spare_count);
    }
    reader->spare_count -= type->words;
    return reader->spare_words + reader->spare_count;
}

void spirv_keep_words(struct spirv_reader *reader, uint32_t id, const ir_value *words, uint32_t count)
{
    reader->ids[id].object = spirv_add_local(reader, count, NULL);
    spirv_store_locals(reader, reader->ids[id].object, count, words);
}

const ir_value *spirv_recall_words(struct spirv_reader *reader, uint32_t id, uint32_t count)
{
    uint32_t object = reader->ids[id].object;
    if (!object) { /* this reading will be thrown away, so any words will do */
        bitset_add(reader->input->escaping, id);
        reader->input->read_again = true;
        object = spirv_add_local(reader, count, NULL);
    }
    return spirv_load_locals(reader, object, count);
}

void spirv_define_value(struct spirv_reader *reader, uint32_t id, const struct spirv_type *type, const ir_value *words)
{
    struct spirv_definition *value = define(reader, id, DEFINED_VALUE);

    value->type = type;
    value->words = words;
    note_scope(reader, id, words, type->words);
}

static bool is_floating(struct spirv_reader *reader, const struct spirv_definition *value)
{
    spend(reader, value->type->words);
    for (uint32_t i = 0; i < value->type->words; i++)
        if (!ir_op_is(ir_at(&reader->builder.program, value->words[i])->op, IR_IS_FLOATING))
            return false;
    return true;
}

struct spirv_value spirv_value(struct spirv_reader *reader, uint32_t id)
{
    struct spirv_definition *found = definition(reader, id);
    if (found->kind == DEFINED_VALUE) {
        if (!is_open(reader, found->scope) && !is_floating(reader, found))
            return (struct spirv_value){ found->type, spirv_recall_words(reader, id, found->type->words) };
    } else if (found->kind != DEFINED_CONSTANT) {
        spirv_fail_if_refused(reader, found);
        INVALID(reader, "%%%u is %s", id, found->kind == DEFINED_NOT ? "used before it is defined" : "not a value");
    } else if (!found->words) {
        ir_value *words = spirv_new_words(reader, found->type);
        for (uint32_t i = 0; i < found->type->words; i++)
            words[i] = integer(reader, constant_word(found, i));
        found->words = words;
    }
    return (struct spirv_value){ found->type, found->words };
}

void spirv_require_numbers(struct spirv_reader *reader, const struct spirv_type *type, enum spirv_type_kind scalar,
                           uint32_t count)
{
    static const char *const nouns[] = { [TYPE_BOOL] = "Boolean", [TYPE_INTEGER] = "integer", [TYPE_FLOAT] = "float" };
    if (!is_scalar_or_vector(type) || type->scalar != scalar || scalar_count(type) != count)
        INVALID(reader, "an operand or the result has the wrong type: wanted %u %s%s", count, nouns[scalar],
                count == 1 ? "" : "s");
}

struct spirv_value spirv_numbers_operand(struct spirv_reader *reader, uint32_t index, enum spirv_type_kind scalar,
                                         uint32_t count)
{
    const struct spirv_value value = operand(reader, index);
    spirv_require_numbers(reader, value.type, scalar, count);
    return value;
}

void spirv_require_vector(struct spirv_reader *reader, const struct spirv_type *type, enum spirv_type_kind scalar,
                          uint32_t count)
{
    if (is_scalar_or_vector(type) && type->bytes != WORD_BYTES)
        spirv_fail(reader, ERROR_UNSUPPORTED, "it is not supported on scalars of %u bits", 8u * type->bytes);
    spirv_require_numbers(reader, type, scalar, count);
}

void spirv_require_alike(struct spirv_reader *reader, const struct spirv_type *found, const struct spirv_type *wanted)
{
    if (found->kind != wanted->kind || found->scalar != wanted->scalar || found->words != wanted->words ||
        found->bytes != wanted->bytes || found->has_half_vectors != wanted->has_half_vectors)
        INVALID(reader, "two types that must be the same differ");
}

const ir_value *spirv_vector_operand(struct spirv_reader *reader, uint32_t index, enum spirv_type_kind scalar,
                                     uint32_t count)
{
    const struct spirv_value value = operand(reader, index);
    spirv_require_vector(reader, value.type, scalar, count);
    return value.words;
}

void spirv_set_scalar_result(struct spirv_reader *reader, enum spirv_type_kind scalar, ir_value value)
{
    spirv_require_vector(reader, result_type(reader), scalar, 1);
    set_result(reader, arena_copy(reader->scratch, &value, 1, sizeof value));
}
