#include "compiler/spirv/module/read_constants.h"

#include "compiler/ir/fold.h"
#include "compiler/spirv/core/decorations.h"
#include "compiler/spirv/instructions/translate.h"
#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/values.h"

static const struct specialization *find_specialization(struct spirv_reader *reader)
{
    const struct compile_options *options = reader->input->options;
    const struct specialization *found = NULL;
    uint32_t id;
    if (spirv_decorated(reader, word(reader, 2), SpvDecorationSpecId, &id))
        for (uint32_t i = 0; i < options->specialization_count; i++)
            if (options->specializations[i].id == id)
                found = &options->specializations[i];
    return found;
}

/* A specialization has 32 bits. For a constant of another width it stands for the same number. */
static uint64_t at_width(const struct spirv_type *type, uint32_t given)
{
    if (is_half(type))
        return ir_fold(IR_PACK_HALVES, given, 0, 0);
    if (type->kind == TYPE_FLOAT && type->bytes == WIDE_BYTES) {
        const double number = bits_to_float(given);
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        return bits;
    }
    return type->is_signed ? (uint64_t)(int64_t)(int32_t)given : given;
}

static const uint32_t *read_scalar(struct spirv_reader *reader, const struct spirv_type *type)
{
    const SpvOp op = opcode(reader);
    const bool number = op == SpvOpConstant || op == SpvOpSpecConstant;
    if (!is_scalar(type) || number == (type->kind == TYPE_BOOL))
        INVALID(reader, "its type is not %s", number ? "a number" : "Boolean");
    if (number && reader->length > 3 + type->words)
        INVALID(reader, "its value has %u words, and its type has %u bits", reader->length - 3, 8 * type->bytes);
    uint64_t bits = number ? word(reader, 3) : op == SpvOpConstantTrue || op == SpvOpSpecConstantTrue;
    if (type->bytes == WIDE_BYTES)
        bits |= (uint64_t)word(reader, 4) << 32;
    if (op == SpvOpSpecConstant || op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse) {
        const struct specialization *given = find_specialization(reader);
        bits = given ? at_width(type, given->bits) : bits;
    }
    const uint32_t words[] = { number ? (uint32_t)bits & scalar_mask(type->bytes) : bits != 0, (uint32_t)(bits >> 32) };
    return arena_copy(reader->scratch, words, type->words, sizeof *words);
}

static const uint32_t *read_composite(struct spirv_reader *reader, const struct spirv_type *type)
{
    uint32_t *bits = spirv_new_words(reader, type);
    const bool replicates = (uint32_t)opcode(reader) >= NEWER_OP_CONSTANT_REPLICATE;
    if (is_scalar(type) || reader->length != 3 + (replicates ? 1 : type->count))
        INVALID(reader, "its constituents do not match the %u parts of its type", type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t first = 0;
        const struct spirv_type *wanted = spirv_part_type(reader, type, i, &first);
        const struct spirv_definition *part =
            defined_as(reader, word(reader, replicates ? 3 : 3 + i), DEFINED_CONSTANT, "a constant");
        spirv_require_alike(reader, part->type, wanted);
        for (uint32_t k = 0; k < wanted->words; k++)
            bits[first + k] = constant_word(part, k);
    }
    return bits;
}

/* Runs the operation as an ordinary instruction, which the builder folds. */
static const uint32_t *evaluate(struct spirv_reader *reader, const struct spirv_type *type)
{
    const uint32_t op = word(reader, 3);
    const uint32_t length = reader->length - 1;
    uint32_t *plain = arena_copy(reader->scratch, reader->instruction + 1, length, sizeof *plain);
    plain[0] = op & SpvOpCodeMask;
    plain[1] = word(reader, 1);
    plain[2] = word(reader, 2);
    reader->instruction = plain;
    reader->length = length;
    reader->builder.flags = IR_EXACT;
    if (!spirv_compute(reader))
        INVALID(reader, "opcode %u cannot make a constant", op);
    struct spirv_definition *result = definition(reader, plain[2]);
    uint32_t *bits = spirv_new_words(reader, type);
    for (uint32_t i = 0; i < type->words; i++)
        if (!is_constant(reader, result->words[i], &bits[i]))
            INVALID(reader, "opcode %u does not give a constant", op);
    result->kind = DEFINED_NOT;
    return bits;
}

void spirv_read_constant(struct spirv_reader *reader)
{
    const struct spirv_type *type = result_type(reader);
    const uint32_t id = word(reader, 2);
    const bool is_specialized = opcode(reader) == SpvOpSpecConstant || opcode(reader) == SpvOpSpecConstantOp;
    const uint32_t *bits = NULL;
    if (type->kind > TYPE_POINTER)
        INVALID(reader, "there are no constants of its type");
    switch ((uint32_t)opcode(reader)) {
    case SpvOpConstantNull:
    case SpvOpUndef:
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case NEWER_OP_CONSTANT_REPLICATE:
    case NEWER_OP_SPEC_CONSTANT_REPLICATE:
        bits = read_composite(reader, type);
        break;
    case SpvOpSpecConstantOp:
        bits = evaluate(reader, type);
        break;
    default:
        bits = read_scalar(reader, type);
        break;
    }
    struct spirv_definition *constant = define(reader, id, DEFINED_CONSTANT);
    constant->type = type;
    constant->is_specialized = is_specialized;
    constant->bits = bits;
    constant->object = 0;
}
