/* Regroups the factors of float products, unless they are `precise`. */
#include "compiler/optimise/peephole.h"

#include <math.h>

#include "compiler/ir/fold.h"

enum {
    PRODUCT_SEARCH_DEPTH = 3,
};

/* The operand, if it is a float product that nothing else uses and that may be regrouped. */
static const struct ir_instruction *own_product(const struct outline *source, ir_value at, unsigned index)
{
    const ir_value operand = source->code[at].operands[index];
    const struct ir_instruction *maker = &source->code[operand];
    const bool is_loose = !((maker->flags | source->code[at].flags) & IR_EXACT);
    return maker->op == IR_FLOAT_MULTIPLY && source->places[operand].uses == 1 && is_loose ? maker : NULL;
}

ir_value peephole_factor_sum(struct rewriter *rewriter, ir_value at)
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

/* The product `at` with its constant factor multiplied by `factor`, if it has one among the products that only it
 * uses; or else IR_NONE. */
static ir_value scale_product(struct rewriter *rewriter, ir_value at, uint32_t factor, unsigned depth)
{
    const struct outline *source = &rewriter->source;
    const struct ir_instruction *product = &source->code[at], *second = &source->code[product->operands[1]];
    if (second->op == IR_CONSTANT) {
        const uint32_t joined = ir_fold(IR_FLOAT_MULTIPLY, second->immediate, factor, 0);
        return isnormal(bits_to_float(joined))
                   ? emit_with_constant(&rewriter->builder, IR_FLOAT_MULTIPLY, mapped_operand(rewriter, at, 0), joined)
                   : IR_NONE;
    }
    for (unsigned i = 0; i < 2 && depth < PRODUCT_SEARCH_DEPTH; i++) {
        const ir_value scaled =
            own_product(source, at, i) ? scale_product(rewriter, product->operands[i], factor, depth + 1) : IR_NONE;
        if (scaled)
            return emit_binary(&rewriter->builder, IR_FLOAT_MULTIPLY, scaled, mapped_operand(rewriter, at, 1 - i));
    }
    return IR_NONE;
}

ir_value peephole_join_factors(struct rewriter *rewriter, ir_value at)
{
    const struct ir_instruction *code = rewriter->source.code, *factor = &code[code[at].operands[1]];
    const struct ir_instruction *product = own_product(&rewriter->source, at, 0);
    if (!product || factor->op != IR_CONSTANT)
        return IR_NONE;
    const ir_value inner = code[at].operands[0], joined = scale_product(rewriter, inner, factor->immediate, 0);
    for (unsigned i = 0; i < 2 && !joined; i++) {
        if (code[product->operands[i]].op != IR_UNIFORM)
            continue;
        const ir_value shared = emit_with_constant(&rewriter->builder, IR_FLOAT_MULTIPLY,
                                                   mapped_operand(rewriter, inner, i), factor->immediate);
        return emit_binary(&rewriter->builder, IR_FLOAT_MULTIPLY, shared, mapped_operand(rewriter, inner, 1 - i));
    }
    return joined;
}
