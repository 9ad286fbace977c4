/* The instructions that build composites, take them apart, or choose among their parts. */
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/memory/pointer_values.h"
#include "compiler/spirv/values/values.h"

static void construct(struct spirv_reader *reader)
{
    const struct spirv_type *type = result_type(reader);
    ir_value *words = spirv_new_words(reader, type);
    uint32_t count = 0;
    for (uint32_t i = FIRST_OPERAND; i < reader->length; i++) {
        const struct spirv_value part = spirv_any_operand(reader, i);
        if (part.type->words > type->words - count)
            INVALID(reader, "its constituents have more than the %u scalars of its type", type->words);
        for (uint32_t k = 0; k < part.type->words; k++)
            words[count++] = part.words[k];
    }
    if (count != type->words)
        INVALID(reader, "its constituents have %u scalars, and its type %u", count, type->words);
    set_result(reader, words);
}

static void replicate(struct spirv_reader *reader)
{
    const struct spirv_type *type = result_type(reader);
    const struct spirv_value part = spirv_any_operand(reader, FIRST_OPERAND);
    if ((uint64_t)part.type->words * type->count != type->words)
        INVALID(reader, "its operand does not match the parts of its type");
    ir_value *words = spirv_new_words(reader, type);
    for (uint32_t i = 0; i < type->words; i++)
        words[i] = part.words[i % part.type->words];
    set_result(reader, words);
}

/* Follows the indices from word `first` on to a part like `wanted`, and gives its first word. */
static uint32_t find_part(struct spirv_reader *reader, const struct spirv_type *type, uint32_t first,
                          const struct spirv_type *wanted)
{
    uint32_t first_word = 0;
    for (uint32_t i = first; i < reader->length; i++)
        type = spirv_part_type(reader, type, word(reader, i), &first_word);
    spirv_require_alike(reader, type, wanted);
    return first_word;
}

static void extract(struct spirv_reader *reader)
{
    const struct spirv_value whole = operand(reader, FIRST_OPERAND);
    set_result(reader, whole.words + find_part(reader, whole.type, FIRST_OPERAND + 1, result_type(reader)));
}

static ir_value *copy_as_result(struct spirv_reader *reader, struct spirv_value value)
{
    spirv_require_alike(reader, value.type, result_type(reader));
    return memcpy(spirv_new_words(reader, value.type), value.words, value.type->words * sizeof(ir_value));
}

static void insert(struct spirv_reader *reader)
{
    const struct spirv_value part = spirv_any_operand(reader, FIRST_OPERAND);
    const struct spirv_value whole = operand(reader, FIRST_OPERAND + 1);
    ir_value *words = copy_as_result(reader, whole);
    memcpy(words + find_part(reader, whole.type, FIRST_OPERAND + 2, part.type), part.words,
           part.type->words * sizeof(ir_value));
    set_result(reader, words);
}

static struct spirv_value any_vector(struct spirv_reader *reader, uint32_t index)
{
    const struct spirv_value value = operand(reader, index);
    if (value.type->kind != TYPE_VECTOR)
        INVALID(reader, "%%%u is not a vector", word(reader, index));
    return value;
}

static void shuffle(struct spirv_reader *reader)
{
    const struct spirv_type *type = result_type(reader);
    const struct spirv_value a = any_vector(reader, FIRST_OPERAND);
    const struct spirv_value b = any_vector(reader, FIRST_OPERAND + 1);
    ir_value *words = spirv_new_words(reader, type);
    const uint32_t width = words_per_scalar(type);
    if (type->kind != TYPE_VECTOR || a.type->bytes != type->bytes || b.type->bytes != type->bytes)
        INVALID(reader, "its operands and result are not vectors of one kind of scalar");
    for (uint32_t i = 0; i < type->words; i++) {
        const uint32_t pick = word(reader, FIRST_OPERAND + 2 + i / width);
        if (pick == UINT32_MAX) /* undefined */
            words[i] = reader->zero;
        else if (pick < a.type->count)
            words[i] = a.words[pick * width + i % width];
        else if (pick - a.type->count < b.type->count)
            words[i] = b.words[(pick - a.type->count) * width + i % width];
        else
            INVALID(reader, "there is no component %u", pick);
    }
    set_result(reader, words);
}

static void extract_dynamic(struct spirv_reader *reader)
{
    const struct spirv_value vector = any_vector(reader, FIRST_OPERAND);
    const ir_value index = spirv_numbers_operand(reader, FIRST_OPERAND + 1, TYPE_INTEGER, 1).words[0];
    spirv_require_alike(reader, result_type(reader), vector.type->element);
    ir_value *result = spirv_new_words(reader, vector.type->element);
    const uint32_t width = words_per_scalar(vector.type);
    memcpy(result, vector.words, width * sizeof *result);
    for (uint32_t i = width; i < vector.type->words; i++)
        result[i % width] =
            choose(reader, with_integer(reader, IR_EQUAL, index, i / width), vector.words[i], result[i % width]);
    set_result(reader, result);
}

static void insert_dynamic(struct spirv_reader *reader)
{
    const struct spirv_value vector = any_vector(reader, FIRST_OPERAND);
    const struct spirv_value part = spirv_any_operand(reader, FIRST_OPERAND + 1);
    const ir_value index = spirv_numbers_operand(reader, FIRST_OPERAND + 2, TYPE_INTEGER, 1).words[0];
    spirv_require_alike(reader, part.type, vector.type->element);
    ir_value *words = copy_as_result(reader, vector);
    const uint32_t width = words_per_scalar(vector.type);
    for (uint32_t i = 0; i < vector.type->words; i++)
        words[i] = choose(reader, with_integer(reader, IR_EQUAL, index, i / width), part.words[i % width], words[i]);
    set_result(reader, words);
}

static void select_parts(struct spirv_reader *reader)
{
    const struct spirv_value condition = operand(reader, FIRST_OPERAND);
    const struct spirv_value if_true = spirv_any_operand(reader, FIRST_OPERAND + 1);
    const struct spirv_value if_false = spirv_any_operand(reader, FIRST_OPERAND + 2);
    const bool one = is_scalar(condition.type);
    spirv_require_vector(reader, condition.type, TYPE_BOOL, one ? 1 : scalar_count(if_true.type));
    if (!one && if_true.type->kind != TYPE_VECTOR)
        INVALID(reader, "its condition is a vector, and its other operands are not");
    spirv_require_alike(reader, if_true.type, if_false.type);
    ir_value *words = copy_as_result(reader, if_false);
    for (uint32_t i = 0; i < if_true.type->words; i++)
        words[i] =
            choose(reader, condition.words[one ? 0 : i / words_per_scalar(if_true.type)], if_true.words[i], words[i]);
    set_result(reader, words);
}

static void combine_booleans(struct spirv_reader *reader, enum ir_op op)
{
    const struct spirv_value vector = any_vector(reader, FIRST_OPERAND);
    spirv_require_vector(reader, vector.type, TYPE_BOOL, vector.type->words);
    ir_value result = vector.words[0];
    for (uint32_t i = 1; i < vector.type->words; i++)
        result = binary(reader, op, result, vector.words[i]);
    spirv_set_scalar_result(reader, TYPE_BOOL, result);
}

bool spirv_composite(struct spirv_reader *reader)
{
    switch ((uint32_t)opcode(reader)) {
    case NEWER_OP_CONSTRUCT_REPLICATE:
        replicate(reader);
        return true;
    case SpvOpCompositeConstruct:
        construct(reader);
        return true;
    case SpvOpCompositeExtract:
        extract(reader);
        return true;
    case SpvOpCompositeInsert:
        insert(reader);
        return true;
    case SpvOpVectorShuffle:
        shuffle(reader);
        return true;
    case SpvOpVectorExtractDynamic:
        extract_dynamic(reader);
        return true;
    case SpvOpVectorInsertDynamic:
        insert_dynamic(reader);
        return true;
    case SpvOpSelect:
        select_parts(reader);
        return true;
    case SpvOpAny:
    case SpvOpAll:
        combine_booleans(reader, opcode(reader) == SpvOpAny ? IR_OR : IR_AND);
        return true;
    default:
        return false;
    }
}
