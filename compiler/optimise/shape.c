/* The last pass through the builder. It waits until offsets and divisors are as constant as they will get, and then
 * reshapes offsets, forwards memory and expands the ops that the hardware lacks, all in one walk. */
#include "compiler/ir/aliasing.h"
#include "compiler/optimise/expand.h"
#include "compiler/optimise/motion.h"
#include "compiler/optimise/narrow.h"
#include "compiler/optimise/offsets.h"
#include "compiler/optimise/optimise.h"
#include "compiler/optimise/passes.h"
#include "compiler/optimise/peephole.h"
#include "compiler/optimise/whole_floats.h"

struct shaper {
    struct rewriter rewriter;
    struct offsets offsets;
    struct forwarder forwarder;
    struct whole_floats wholes;
};

static ir_value shape_instruction(struct rewriter *rewriter, ir_value at)
{
    struct shaper *shaper = (struct shaper *)rewriter;
    const unsigned op = rewriter->source.code[at].op;
    if (ir_op_is(op, IR_IS_MEMORY)) {
        const struct ir_instruction access = offsets_access(&shaper->offsets, at);
        if (op != IR_ATOMIC && access.detail < 4)
            return narrow_add(&shaper->forwarder, at, access);
        return forwarder_add(&shaper->forwarder, &access);
    }
    if (ir_orders_memory(&rewriter->source.code[at])) {
        const struct ir_instruction effect = rewrite_operands(rewriter, at);
        return forwarder_add(&shaper->forwarder, &effect);
    }
    if (!offsets_visit(&shaper->offsets, at))
        return IR_NONE;
    rewriter->builder.line = rewriter->source.code[at].line;
    const ir_value first_new = rewrite_count(rewriter);
    ir_value value;
    if (needs_expansion(op)) {
        const struct ir_instruction copy = rewrite_operands(rewriter, at);
        value = optimise_expand_op(&rewriter->builder, op, copy.operands[0], copy.operands[1]);
    } else if (!whole_floats_rewrite(&shaper->wholes, at, &value) && !(value = peephole_rewrite(rewriter, at))) {
        return rewrite_instruction(rewriter, at);
    }
    if (value >= first_new)
        rewriter->builder.program.instructions.items[value].name = rewriter->source.code[at].name;
    return value;
}

/* Nothing is kept for reuse across the edge, as it would hold a register through the loop. */
static void cross_loop_edge(struct shaper *shaper)
{
    forwarder_forget(&shaper->forwarder);
    if (shaper->rewriter.builder.revives_from)
        shaper->rewriter.builder.revives_from = rewrite_count(&shaper->rewriter);
}

static ir_value shape_loop(struct rewriter *rewriter, ir_value loop)
{
    struct shaper *shaper = (struct shaper *)rewriter;
    const ir_value outer = shaper->offsets.loop;
    shaper->offsets.loop = loop;
    cross_loop_edge(shaper);
    const ir_value after = rewrite_loop(rewriter, loop);
    cross_loop_edge(shaper);
    shaper->offsets.loop = outer;
    return after;
}

bool optimise_shape(struct optimise_pass *pass)
{
    struct shaper shaper;
    struct rewriter *rewriter = &shaper.rewriter;
    rewriter_start(rewriter, &pass->source, pass->module, pass->arena, pass->scratch);
    rewriter->copy_instruction = shape_instruction;
    rewriter->copy_loop = shape_loop;
    rewriter->builder.revives_from = pass->allowed & OPTIMISE_CODE_MOTION ? 1 : 0;
    offsets_start(&shaper.offsets, rewriter);
    forwarder_start(&shaper.forwarder, rewriter);
    whole_floats_start(&shaper.wholes, rewriter);
    rewrite_range(rewriter, 1, pass->source.count);
    pass->result = rewriter->builder.program;
    pass->is_shaped = true;
    if (rewriter->builder.has_revived) {
        pass->applied |= OPTIMISE_CODE_MOTION;
        motion_lift_revived(&pass->result, pass->arena, pass->scratch);
    }
    return true;
}
