/* A tree of bitwise operations on three values is run on their truth tables, and rebuilt if a shorter tree has the same
 * table: `(a & b) | (~a & c)` becomes `c ^ (a & (b ^ c))`. Float sums of products give up a common factor,
 * and bit fields are masked where they lie if their user can make up for the shift. */
#include "compiler/optimise/peephole.h"

#include "compiler/ir/fold.h"

enum {
    LEAVES = 3,
    CONE_DEPTH = 3,
    UNSET_SEARCH_DEPTH = 6,
    WHOLE_OP = 2, /* the weight of an op that only the cone uses; a shared one counts half */
};

/* A tree of bitwise ops on up to three values. Its truth table is what it makes of `leaf_tables`. */
struct peephole_cone {
    ir_value leaves[LEAVES];
    uint32_t leaf_count, weight;
    bool is_too_wide;
};

static const uint32_t leaf_tables[LEAVES] = { 0xf0f0f0f0, 0xcccccccc, 0xaaaaaaaa };

static bool is_bitwise(unsigned op)
{
    return op >= IR_AND && op <= IR_XOR;
}

static bool is_all_ones(const struct outline *source, ir_value value)
{
    return source->code[value].op == IR_CONSTANT && source->code[value].immediate == UINT32_MAX;
}

static uint32_t table_of(const struct outline *source, struct peephole_cone *cone, ir_value value, unsigned depth)
{
    const struct ir_instruction *maker = &source->code[value];
    const bool is_own = depth == 0 || source->places[value].uses == 1;
    if (is_all_ones(source, value))
        return UINT32_MAX;
    if (depth < CONE_DEPTH && is_bitwise(maker->op) && (is_own || maker->op == IR_AND)) {
        cone->weight += is_own ? WHOLE_OP : WHOLE_OP / 2;
        const uint32_t first = table_of(source, cone, maker->operands[0], is_own ? depth + 1 : CONE_DEPTH);
        return ir_fold(maker->op, first, table_of(source, cone, maker->operands[1], is_own ? depth + 1 : CONE_DEPTH),
                       0);
    }
    for (uint32_t i = 0; i < LEAVES; i++) {
        if (i == cone->leaf_count)
            cone->leaves[cone->leaf_count++] = value;
        if (cone->leaves[i] == value)
            return leaf_tables[i];
    }
    cone->is_too_wide = true;
    return 0;
}

/* Whether some bits of the value may come from shared or local memory, or a variable, that was never set. The search
 * follows the ops that fill a word piece by piece, and says yes where it gives up. */
static bool may_be_partly_set(const struct rewriter *rewriter, ir_value value, unsigned depth)
{
    const struct ir_instruction *code = rewriter->source.code, *maker = &code[value];
    if (maker->op == IR_LOAD || maker->op == IR_ATOMIC)
        return rewriter->builder.program.module->objects.items[maker->object].space <= IR_SPACE_SHARED;
    const bool joins_fields =
        maker->op == IR_ADD && (code[maker->operands[0]].op == IR_AND || code[maker->operands[1]].op == IR_AND);
    const bool keeps_bits =
        (maker->op >= IR_AND && maker->op <= IR_ROTATE_RIGHT) || maker->op == IR_SELECT || ir_is_phi(maker->op);
    if (!keeps_bits && !joins_fields)
        return maker->op == IR_UNDEFINED;
    for (unsigned i = 0; i < ir_ops[maker->op].operand_count; i++)
        if (depth == UNSET_SEARCH_DEPTH || may_be_partly_set(rewriter, maker->operands[i], depth + 1))
            return true;
    return false;
}

/* The bits of c that this form cancels must be set: the model follows undefined bits, and cannot see them cancel.
 * c ^ (a & (b ^ c)): b where a is set, and c elsewhere. */
static ir_value emit_choice(struct ir_builder *builder, ir_value a, ir_value b, ir_value c)
{
    return emit_binary(builder, IR_XOR, c, emit_binary(builder, IR_AND, a, emit_binary(builder, IR_XOR, b, c)));
}

static ir_value rebuild_cone(struct rewriter *rewriter, ir_value at)
{
    struct ir_builder *builder = &rewriter->builder;
    struct peephole_cone cone = { 0 };
    const uint32_t table = table_of(&rewriter->source, &cone, at, 0);
    if (cone.is_too_wide || cone.leaf_count != LEAVES || cone.weight < 3 * WHOLE_OP)
        return IR_NONE;
    for (unsigned order = 0; order < 2 * LEAVES; order++) {
        const unsigned i = order / 2, j = (i + 1 + order % 2) % LEAVES, k = LEAVES - i - j;
        const uint32_t x = leaf_tables[i], y = leaf_tables[j], z = leaf_tables[k];
        const ir_value a = mapped(rewriter, cone.leaves[i]), b = mapped(rewriter, cone.leaves[j]),
                       c = mapped(rewriter, cone.leaves[k]);
        for (enum ir_op outer = IR_AND; outer <= IR_XOR && j < k; outer++)
            for (enum ir_op inner = IR_AND; inner <= IR_XOR; inner++)
                if (table == ir_fold(outer, x, ir_fold(inner, y, z, 0), 0))
                    return emit_binary(builder, outer, a, emit_binary(builder, inner, b, c));
        if (cone.weight >= 4 * WHOLE_OP && table == ((x & y) | (~x & z)) &&
            !may_be_partly_set(rewriter, cone.leaves[k], 0))
            return emit_choice(builder, a, b, c);
        /* The majority. On a sliding window, a ^ c is the next one's b ^ c. */
        if (cone.weight >= 4 * WHOLE_OP && table == ((x & y) | (x & z) | (y & z)) && a <= c && c <= b)
            return emit_choice(builder, emit_binary(builder, IR_XOR, a, c), b, c);
    }
    return IR_NONE;
}

static ir_value improve_bitwise(struct rewriter *rewriter, ir_value at)
{
    const struct outline *source = &rewriter->source;
    const struct ir_instruction *maker = &source->code[at];
    if (maker->maximum <= 1)
        return IR_NONE;
    /* A subtraction runs on either ALU. */
    if (maker->op == IR_XOR && is_all_ones(source, maker->operands[1])) {
        const ir_value ones = mapped_operand(rewriter, at, 1);
        return emit_binary(&rewriter->builder, IR_SUBTRACT, ones, mapped_operand(rewriter, at, 0));
    }
    if (!is_bitwise(source->code[maker->operands[0]].op) && !is_bitwise(source->code[maker->operands[1]].op))
        return IR_NONE;
    return rebuild_cone(rewriter, at);
}

/* The operand, if it is a float product that nothing else uses and that may be regrouped. */
static const struct ir_instruction *own_product(const struct outline *source, ir_value at, unsigned index)
{
    const ir_value operand = source->code[at].operands[index];
    const struct ir_instruction *maker = &source->code[operand];
    const bool is_loose = !((maker->flags | source->code[at].flags) & IR_EXACT);
    return maker->op == IR_FLOAT_MULTIPLY && source->places[operand].uses == 1 && is_loose ? maker : NULL;
}

/* a c + b c = (a + b) c */
static ir_value factor_sum(struct rewriter *rewriter, ir_value at)
{
    const struct ir_instruction *first = own_product(&rewriter->source, at, 0), *second;
    if (!first || !(second = own_product(&rewriter->source, at, 1)))
        return IR_NONE;
    for (unsigned pair = 0; pair < 4; pair++) {
        const unsigned i = pair / 2, j = pair % 2;
        if (first->operands[i] != second->operands[j])
            continue;
        const ir_value a = mapped(rewriter, first->operands[1 - i]), b = mapped(rewriter, second->operands[1 - j]);
        const ir_value sum = emit_binary(&rewriter->builder, rewriter->source.code[at].op, a, b);
        return emit_binary(&rewriter->builder, IR_FLOAT_MULTIPLY, sum, mapped(rewriter, first->operands[i]));
    }
    return IR_NONE;
}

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

ir_value peephole_rewrite(struct rewriter *rewriter, ir_value at)
{
    const unsigned op = rewriter->source.code[at].op;
    if (is_bitwise(op))
        return improve_bitwise(rewriter, at);
    if (op == IR_UNSIGNED_TO_FLOAT)
        return convert_field(rewriter, at);
    if (op == IR_SHIFT_LEFT)
        return scale_field(rewriter, at);
    return op == IR_FLOAT_ADD || op == IR_FLOAT_SUBTRACT ? factor_sum(rewriter, at) : IR_NONE;
}
