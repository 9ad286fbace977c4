#include "compiler/spirv/values/halves.h"

enum {
    HALF_BITS = 16,
    HALF_MASK = 0xffff,
};

/* x, if the value is `op` of x and the constant `bits`; else IR_NONE. */
static ir_value operand_with(const struct spirv_reader *reader, ir_value value, enum ir_op op, uint32_t bits)
{
    const struct ir_instruction *maker = ir_at(&reader->builder.program, value);
    return maker->op == op && ir_is_constant(&reader->builder.program, maker->operands[1], bits) ? maker->operands[0]
                                                                                                 : IR_NONE;
}

ir_value spirv_join_halves(struct spirv_reader *reader, ir_value low, ir_value high)
{
    const ir_value pair = operand_with(reader, low, IR_AND, HALF_MASK);
    if (pair && pair == operand_with(reader, high, IR_SHIFT_RIGHT, HALF_BITS))
        return pair;
    const ir_value low_float = operand_with(reader, low, IR_PACK_HALVES, 0);
    const ir_value high_float = operand_with(reader, high, IR_PACK_HALVES, 0);
    if (low_float && high_float)
        return binary(reader, IR_PACK_HALVES, low_float, high_float);
    return binary(reader, IR_OR, low, with_integer(reader, IR_SHIFT_LEFT, high, HALF_BITS));
}

void spirv_split_halves(struct spirv_reader *reader, ir_value pair, ir_value halves[2])
{
    halves[0] = with_integer(reader, IR_AND, pair, HALF_MASK);
    halves[1] = with_integer(reader, IR_SHIFT_RIGHT, pair, HALF_BITS);
}

static void convert_vector(struct spirv_reader *reader, ir_value *words, uint32_t count, bool packs)
{
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        if (packs) {
            words[i] = spirv_join_halves(reader, words[i], words[i + 1]);
            words[i + 1] = IR_NONE;
        } else {
            spirv_split_halves(reader, words[i], &words[i]);
        }
    }
    if (count % 2 && !packs)
        words[count - 1] = with_integer(reader, IR_AND, words[count - 1], HALF_MASK);
}

static void convert_parts(struct spirv_reader *reader, const struct spirv_type *type, ir_value *words, bool packs)
{
    if (!type->has_half_vectors)
        return;
    if (type->kind == TYPE_VECTOR) {
        convert_vector(reader, words, type->count, packs);
        return;
    }
    spend(reader, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t first = 0;
        const struct spirv_type *part = spirv_part_type(reader, type, i, &first);
        convert_parts(reader, part, words + first, packs);
    }
}

const ir_value *spirv_pack_pairs(struct spirv_reader *reader, struct spirv_value value)
{
    if (!value.type->has_half_vectors)
        return value.words;
    ir_value *words = memcpy(spirv_new_words(reader, value.type), value.words, value.type->words * sizeof *words);
    convert_parts(reader, value.type, words, true);
    return words;
}

ir_value *spirv_unpack_pairs(struct spirv_reader *reader, const struct spirv_type *type, ir_value *words)
{
    convert_parts(reader, type, words, false);
    return words;
}
