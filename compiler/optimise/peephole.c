/* Chooses the rewrite for an instruction, and holds those for bit fields and bounds checks. A field is masked where it
 * lies if its user can make up for the shift. */
#include "compiler/optimise/peephole.h"

#include "compiler/tuning.h"

/* A bit field, `word >> shift & mask`, whose operations nothing else uses. */
struct peephole_field {
    ir_value word;
    uint32_t shift, mask;
};

static bool match_own_with_constant(const struct outline *source, ir_value value, enum ir_op op, ir_value *other,
                                    uint32_t *bits)
{
    const struct ir_instruction *maker = &source->code[value];
    if (maker->op != op || source->places[value].uses != 1 || source->code[maker->operands[1]].op != IR_CONSTANT)
        return false;
    *other = maker->operands[0];
    *bits = source->code[maker->operands[1]].immediate;
    return true;
}

static bool match_field(const struct outline *source, ir_value value, struct peephole_field *field)
{
    ir_value shifted;
    return match_own_with_constant(source, value, IR_AND, &shifted, &field->mask) &&
           match_own_with_constant(source, shifted, IR_SHIFT_RIGHT, &field->word, &field->shift);
}

/* float(w >> k & m) = float(w & m << k) / 2^k, exactly. The product runs on the other ALU, or joins the next one. */
static ir_value convert_field(struct rewriter *rewriter, ir_value at)
{
    struct ir_builder *builder = &rewriter->builder;
    struct peephole_field field;
    if (!match_field(&rewriter->source, rewriter->source.code[at].operands[0], &field) || field.mask >> 24)
        return IR_NONE;
    const ir_value masked =
        emit_with_constant(builder, IR_AND, mapped(rewriter, field.word), field.mask << field.shift);
    return emit_with_constant(builder, IR_FLOAT_MULTIPLY, emit_unary(builder, IR_UNSIGNED_TO_FLOAT, masked),
                              float_to_bits(1.0f / (float)(1u << field.shift)));
}

/* (w >> k & m) << j = w >> (k - j) & m << j, as when a field is an index. */
static ir_value scale_field(struct rewriter *rewriter, ir_value at)
{
    const struct ir_instruction *code = rewriter->source.code, *count = &code[code[at].operands[1]];
    struct peephole_field field;
    if (count->op != IR_CONSTANT || !match_field(&rewriter->source, code[at].operands[0], &field) ||
        count->immediate > field.shift)
        return IR_NONE;
    const ir_value shifted = emit_with_constant(&rewriter->builder, IR_SHIFT_RIGHT, mapped(rewriter, field.word),
                                                field.shift - count->immediate);
    return emit_with_constant(&rewriter->builder, IR_AND, shifted, field.mask << count->immediate);
}

/* x + c < y is c < y - min(x, y). The guards of an unrolled loop then share all but the comparison. */
static ir_value share_guard(struct rewriter *rewriter, ir_value at)
{
    const struct outline *source = &rewriter->source;
    const struct ir_instruction *sum = &source->code[source->code[at].operands[0]];
    const struct ir_instruction *step = &source->code[sum->operands[1]];
    const ir_value base = sum->operands[0], bound = source->code[at].operands[1];
    if (sum->op != IR_ADD || step->op != IR_CONSTANT || source->code[base].maximum > UINT32_MAX - step->immediate ||
        source->code[base].op == IR_LOOP_PHI || source->code[bound].op == IR_CONSTANT ||
        min_u32(source->places[base].uses, source->places[bound].uses) < PEEPHOLE_LEAST_GUARDS)
        return IR_NONE;
    struct ir_builder *builder = &rewriter->builder;
    const ir_value x = mapped(rewriter, base), y = mapped(rewriter, bound);
    const ir_value room = emit_binary(builder, IR_SUBTRACT, y, emit_binary(builder, IR_MIN_UNSIGNED, x, y));
    return emit_binary(builder, IR_LESS_UNSIGNED, ir_constant(builder, step->immediate), room);
}

/* a && c < y is c < (a ? y : 0), where `a` serves many such guards. */
static ir_value share_condition(struct rewriter *rewriter, ir_value at)
{
    struct ir_builder *builder = &rewriter->builder;
    const struct outline *source = &rewriter->source;
    for (unsigned i = 0; i < 2; i++) {
        const ir_value shared = source->code[at].operands[i], guard = mapped_operand(rewriter, at, 1 - i);
        if (source->code[shared].maximum > 1 || source->places[shared].uses < PEEPHOLE_LEAST_GUARDS ||
            op_of(builder, guard) != IR_LESS_UNSIGNED || op_of(builder, operand_of(builder, guard, 0)) != IR_CONSTANT ||
            op_of(builder, operand_of(builder, guard, 1)) != IR_SUBTRACT)
            continue;
        const ir_value condition = mapped(rewriter, shared), none = ir_constant(builder, 0);
        const ir_value room = ir_emit(builder, IR_SELECT, condition, operand_of(builder, guard, 1), none);
        return emit_binary(builder, IR_LESS_UNSIGNED, operand_of(builder, guard, 0), room);
    }
    return IR_NONE;
}

ir_value peephole_rewrite(struct rewriter *rewriter, ir_value at)
{
    switch (rewriter->source.code[at].op) {
    case IR_AND:
        return rewriter->source.code[at].maximum <= 1 ? share_condition(rewriter, at) : peephole_bitwise(rewriter, at);
    case IR_OR:
    case IR_XOR:
        return peephole_bitwise(rewriter, at);
    case IR_SHIFT_LEFT:
        return scale_field(rewriter, at);
    case IR_LESS_UNSIGNED:
        return share_guard(rewriter, at);
    case IR_UNSIGNED_TO_FLOAT:
        return convert_field(rewriter, at);
    case IR_FLOAT_ADD:
    case IR_FLOAT_SUBTRACT:
        return peephole_factor_sum(rewriter, at);
    case IR_FLOAT_MULTIPLY:
        return peephole_join_factors(rewriter, at);
    default:
        return IR_NONE;
    }
}
