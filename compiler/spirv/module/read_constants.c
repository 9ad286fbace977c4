#include "compiler/spirv/module/read_constants.h"

#include "compiler/spirv/core/decorations.h"
#include "compiler/spirv/instructions/translate.h"
#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/values.h"

static uint32_t specialize(struct spirv_reader *reader, uint32_t bits)
{
    const struct compile_options *options = reader->input->options;
    uint32_t id;
    if (spirv_decorated(reader, word(reader, 2), SpvDecorationSpecId, &id))
        for (uint32_t i = 0; i < options->specialization_count; i++)
            if (options->specializations[i].id == id)
                bits = options->specializations[i].bits;
    return bits;
}

static const uint32_t *read_scalar(struct spirv_reader *reader, const struct spirv_type *type)
{
    const SpvOp op = opcode(reader);
    const bool number = op == SpvOpConstant || op == SpvOpSpecConstant;
    if (!is_scalar(type) || number == (type->kind == TYPE_BOOL))
        INVALID(reader, "its type is not %s", number ? "a number" : "Boolean");
    uint32_t bits = number ? word(reader, 3) : op == SpvOpConstantTrue || op == SpvOpSpecConstantTrue;
    if (op == SpvOpSpecConstant || op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse)
        bits = specialize(reader, bits);
    bits = number ? bits & scalar_mask(type->bytes) : bits != 0;
    return arena_copy(reader->scratch, &bits, 1, sizeof bits);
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
    const uint32_t *bits = NULL;
    if (type->kind >= TYPE_POINTER)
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
    constant->bits = bits;
    constant->object = 0;
}
