/* The last pass through the builder. It waits until offsets and divisors are as constant as they will get, and then
 * reshapes offsets, forwards memory and expands the ops that the hardware lacks, all in one walk. */
#include "compiler/optimise/expand.h"
#include "compiler/optimise/forward.h"
#include "compiler/optimise/offsets.h"
#include "compiler/optimise/passes.h"

struct shaper {
    struct rewriter rewriter;
    struct offsets offsets;
    struct forwarder forwarder;
};

static ir_value shape_instruction(struct rewriter *rewriter, ir_value at)
{
    struct shaper *shaper = (struct shaper *)rewriter;
    const unsigned op = rewriter->source.code[at].op;
    if (ir_op_is(op, IR_IS_MEMORY)) {
        const struct ir_instruction access = offsets_access(&shaper->offsets, at);
        return forwarder_add(&shaper->forwarder, &access);
    }
    if (ir_op_is(op, IR_IS_EFFECT))
        return forwarder_add(&shaper->forwarder, &rewriter->source.code[at]);
    if (!offsets_visit(&shaper->offsets, at))
        return IR_NONE;
    const struct ir_instruction copy = rewrite_operands(rewriter, at);
    if (!needs_expansion(op))
        return rewrite_add(rewriter, &copy);
    rewriter->builder.line = copy.line;
    return expand(&rewriter->builder, copy.op, copy.operands[0], copy.operands[1]);
}

static ir_value shape_loop(struct rewriter *rewriter, ir_value loop)
{
    struct shaper *shaper = (struct shaper *)rewriter;
    const ir_value outer = shaper->offsets.loop;
    shaper->offsets.loop = loop;
    forwarder_forget(&shaper->forwarder);
    const ir_value after = rewrite_loop(rewriter, loop);
    forwarder_forget(&shaper->forwarder);
    shaper->offsets.loop = outer;
    return after;
}

bool shape_code(struct pass *pass)
{
    struct shaper shaper;
    struct rewriter *rewriter = &shaper.rewriter;
    rewriter_start(rewriter, &pass->source, pass->module, pass->arena, pass->scratch);
    rewriter->copy_instruction = shape_instruction;
    rewriter->copy_loop = shape_loop;
    offsets_start(&shaper.offsets, rewriter);
    forwarder_start(&shaper.forwarder, rewriter);
    rewrite_range(rewriter, 1, pass->source.count);
    pass->result = rewriter->builder.program;
    return true;
}
