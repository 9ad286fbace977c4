/* The last pass through the builder: it expands the ops that the hardware lacks. */
#include "compiler/optimise/expand.h"
#include "compiler/optimise/passes.h"
#include "compiler/optimise/rewrite.h"

static ir_value shape_instruction(struct rewriter *rewriter, ir_value at)
{
    const struct ir_instruction copy = rewrite_operands(rewriter, at);
    if (!needs_expansion(copy.op))
        return rewrite_add(rewriter, &copy);
    rewriter->builder.line = copy.line;
    return expand(&rewriter->builder, copy.op, copy.operands[0], copy.operands[1]);
}

bool shape_arithmetic(struct pass *pass)
{
    struct rewriter rewriter;
    rewriter_start(&rewriter, &pass->source, pass->module, pass->arena, pass->scratch);
    rewriter.copy_instruction = shape_instruction;
    rewrite_range(&rewriter, 1, pass->source.count);
    pass->result = rewriter.builder.program;
    return true;
}
