/* A tree of bitwise operations on three values is run on their truth tables, and rebuilt if a cheaper tree has the same
 * table: `(a & b) | (a & c)` becomes `a & (b | c)`. */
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

/* b where a is set, and c elsewhere, as (a & b) + (c - (a & c)): only the add ALU has bitwise operations. The bits of a
 * and c must be set, since the model follows undefined bits and cannot see them cancel. */
static ir_value emit_choice(struct ir_builder *builder, ir_value a, ir_value b, ir_value c)
{
    const ir_value from_b = emit_binary(builder, IR_AND, a, b), covered = emit_binary(builder, IR_AND, a, c);
    return emit_binary(builder, IR_ADD, from_b, emit_binary(builder, IR_SUBTRACT, c, covered));
}

/* c ^ ((a ^ c) & (b ^ c)). On a sliding window, a ^ c is the next one's b ^ c. */
static ir_value emit_majority(struct ir_builder *builder, ir_value a, ir_value b, ir_value c)
{
    const ir_value first = emit_binary(builder, IR_XOR, a, c), second = emit_binary(builder, IR_XOR, b, c);
    return emit_binary(builder, IR_XOR, c, emit_binary(builder, IR_AND, first, second));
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
            !may_be_partly_set(rewriter, cone.leaves[i], 0) && !may_be_partly_set(rewriter, cone.leaves[k], 0))
            return emit_choice(builder, a, b, c);
        if (cone.weight >= 4 * WHOLE_OP && table == ((x & y) | (x & z) | (y & z)) && a <= c && c <= b)
            return emit_majority(builder, a, b, c);
    }
    return IR_NONE;
}

ir_value peephole_bitwise(struct rewriter *rewriter, ir_value at)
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
