/* Strength reduction. A product of a loop's counter and an invariant, with the shifts and sums that only it feeds,
 * becomes a counter of its own, which costs one add in each round:
 *
 *     k = LOOP_PHI 0, k + 1              offset = LOOP_PHI 4 column, offset + 4 n
 *     offset = (k n + column) << 2
 */
#include "compiler/optimise/induction.h"
#include "compiler/optimise/optimise.h"
#include "compiler/optimise/passes.h"
#include "compiler/tuning.h"

enum {
    MAX_LINKS = 6,
};

/* An instruction that is linear in a counter. */
struct product_link {
    uint8_t depth; /* 1 for the counter, 0 for an instruction that is no link */
    uint8_t cost;  /* of the links up to it that nothing else uses */
    uint8_t inner; /* the operand that leads to the counter */
    bool multiplies, is_last;
    ir_value loop;
};

struct reducer {
    struct rewriter rewriter;
    struct product_link *links;
    bool *is_replaced;
};

static bool is_counter(const struct outline *source, ir_value phi, struct product_link *link)
{
    const struct ir_instruction *next = &source->code[source->code[phi].operands[1]];
    *link =
        (struct product_link){ .depth = 1, .inner = next->operands[1] == phi, .loop = outline_partner(source, phi) };
    return next->op == IR_ADD && next->operands[link->inner] == phi &&
           induction_is_invariant(source, next->operands[1 - link->inner], link->loop);
}

static bool is_linear(const struct outline *source, const struct ir_instruction *maker, unsigned inner)
{
    return maker->op == IR_ADD || (is_multiplication(source, maker) && (maker->op != IR_SHIFT_LEFT || inner == 0));
}

static bool pays(const struct product_link *link)
{
    return link->is_last && link->multiplies && link->cost > 1;
}

static bool find_links(const struct outline *source, struct product_link *links)
{
    bool any = false;
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *maker = &source->code[at];
        if (!source->places[at].uses)
            continue;
        if (maker->op == IR_LOOP_PHI && !is_counter(source, at, &links[at]))
            links[at].depth = 0;
        if (maker->op < IR_ADD || maker->op > IR_SHIFT_LEFT)
            continue;
        const unsigned inner = links[maker->operands[1]].loop > links[maker->operands[0]].loop;
        struct product_link *from = &links[maker->operands[inner]];
        const bool is_own = from->depth > 1 && source->places[maker->operands[inner]].uses == 1;
        if (from->depth == 0 || from->depth == MAX_LINKS || (from->multiplies && !is_own) ||
            !is_linear(source, maker, inner) || !induction_is_invariant(source, maker->operands[1 - inner], from->loop))
            continue;
        links[at] = (struct product_link){ .depth = (uint8_t)(from->depth + 1),
                                           .cost = (uint8_t)(operation_cost(maker->op) + (is_own ? from->cost : 0u)),
                                           .inner = (uint8_t)inner,
                                           .multiplies = from->multiplies || maker->op == IR_MULTIPLY ||
                                                         maker->op == IR_MULTIPLY_24,
                                           .is_last = true,
                                           .loop = from->loop };
        from->is_last = false;
        any |= pays(&links[at]);
    }
    return any;
}

struct progression {
    ir_value first, step;
};

/* Emits, before the loop, the link's value in the first round and what each round adds to it. */
static struct progression emit_progression(struct reducer *reducer, ir_value at)
{
    struct rewriter *rewriter = &reducer->rewriter;
    const struct product_link *link = &reducer->links[at];
    const struct ir_instruction *code = rewriter->source.code;
    if (link->depth == 1) {
        const ir_value first = mapped_operand(rewriter, at, 0);
        return (struct progression){
            first, induction_recompute(rewriter, code[code[at].operands[1]].operands[1 - link->inner], link->loop)
        };
    }
    struct progression progression = emit_progression(reducer, code[at].operands[link->inner]);
    const ir_value other = induction_recompute(rewriter, code[at].operands[1 - link->inner], link->loop);
    const enum ir_op op = code[at].op == IR_MULTIPLY_24 ? IR_MULTIPLY : code[at].op;
    progression.first = emit_binary(&rewriter->builder, op, progression.first, other);
    if (op != IR_ADD)
        progression.step = emit_binary(&rewriter->builder, op, progression.step, other);
    return progression;
}

static ir_value reduce_loop(struct rewriter *rewriter, ir_value loop)
{
    struct reducer *reducer = (struct reducer *)rewriter;
    struct ir_builder *builder = &rewriter->builder;
    const ir_value end = outline_partner(&rewriter->source, loop);
    ir_value replaced[STRENGTH_MAX_NEW_COUNTERS];
    struct progression progressions[STRENGTH_MAX_NEW_COUNTERS];
    uint32_t count = 0;
    builder->line = rewriter->source.code[loop].line;
    for (ir_value at = loop; at < end && count < STRENGTH_MAX_NEW_COUNTERS; at++) {
        if (reducer->links[at].loop == loop && pays(&reducer->links[at])) {
            replaced[count] = at;
            progressions[count++] = emit_progression(reducer, at);
        }
    }
    const uint32_t first_phi = rewriter->values.count;
    const ir_value new_loop = rewrite_loop_open(rewriter, loop);
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_instruction *old = &rewriter->source.code[replaced[i]];
        reducer->is_replaced[replaced[i]] = true;
        rewriter->map[replaced[i]] = rewrite_loop_add_phi(rewriter, progressions[i].first,
                                                          (struct ir_range){ old->maximum, old->low_zeros }, old->name);
    }
    rewrite_range(rewriter, outline_after_phis(&rewriter->source, loop), end);
    for (uint32_t i = 0; i < count; i++) {
        const ir_value phi = rewriter->map[replaced[i]];
        ir_set_next(builder, phi, emit_binary(builder, IR_ADD, phi, progressions[i].step));
    }
    return rewrite_loop_close(rewriter, loop, new_loop, first_phi);
}

static ir_value reduce_instruction(struct rewriter *rewriter, ir_value at)
{
    return ((struct reducer *)rewriter)->is_replaced[at] ? rewriter->map[at] : rewrite_instruction(rewriter, at);
}

bool optimise_reduce_strength(struct optimise_pass *pass)
{
    if (pass->source.loop_count == 0 || !(pass->allowed & OPTIMISE_CODE_MOTION))
        return false;
    struct reducer reducer;
    reducer.links = ARENA_ARRAY(pass->scratch, struct product_link, pass->source.count);
    if (!find_links(&pass->source, reducer.links))
        return false;
    reducer.is_replaced = ARENA_ARRAY(pass->scratch, bool, pass->source.count);
    rewriter_start(&reducer.rewriter, &pass->source, pass->module, pass->arena, pass->scratch);
    reducer.rewriter.copy_loop = reduce_loop;
    reducer.rewriter.copy_instruction = reduce_instruction;
    rewrite_range(&reducer.rewriter, 1, pass->source.count);
    pass->result = reducer.rewriter.builder.program;
    pass->applied |= OPTIMISE_CODE_MOTION;
    return true;
}
