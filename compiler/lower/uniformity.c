/* A value varies if it comes from the lane's own id, from an operand that varies, or from a phi after the lanes have
 * parted. Sweeps go forward, and each passes what it learnt of a loop's `next` values back to the phis. */
#include "compiler/lower/uniformity.h"

#include "compiler/lower/lowering.h"

/* A chain of loop phis takes a sweep per link. After this many, all of them count as varying. */
enum {
    MAX_SWEEPS = 6
};

struct uniformity {
    const struct ir_program *program;
    bool packed, indexes_stream;
    bool *varying;
};

static bool any_operand_varies(const struct uniformity *analysis, const struct ir_instruction *instruction)
{
    const ir_value *operands = instruction->operands;
    return analysis->varying[operands[0]] || analysis->varying[operands[1]] || analysis->varying[operands[2]];
}

/* `diverged` says that the lanes may have parted in the construct that closed last. */
static bool varies(const struct uniformity *analysis, const struct ir_instruction *instruction, bool diverged)
{
    const struct ir_program *program = analysis->program;
    const ir_value *operands = instruction->operands;
    switch (instruction->op) {
    case IR_INPUT:
    case IR_STAGE_VALUE:
    case IR_TEXEL:
    case IR_IMAGE_ATOMIC:
    case IR_COVERAGE:
    case IR_LOCAL_INDEX:
    case IR_LANE:
    case IR_ATOMIC:
    case IR_ELECT:
    case IR_INCLUSIVE_SCAN:
    case IR_EXCLUSIVE_SCAN:
        return true;
    case IR_GROUP_ID:
        return analysis->packed;
    case IR_BALLOT:
        return false;
    case IR_REDUCE:
        return instruction->immediate < QPU_LANES;
    case IR_SHUFFLE:
        return analysis->varying[operands[1]];
    case IR_LOAD: /* in a draw, lane 0 may be a helper: the TMU gives it nothing, and unifa takes its word */
        return analysis->varying[operands[0]] || (instruction->flags & IR_VOLATILE) ||
               program->module->objects.items[instruction->object].space == IR_SPACE_LOCAL ||
               (program->module->stage != STAGE_COMPUTE && !lower_is_streamable(program, instruction)) ||
               (!analysis->indexes_stream && ir_at(program, operands[0])->op != IR_CONSTANT);
    case IR_PHI:
        return any_operand_varies(analysis, instruction) ||
               (diverged && ir_at(program, operands[0])->op != IR_UNDEFINED &&
                ir_at(program, operands[1])->op != IR_UNDEFINED);
    case IR_EXIT:
        return diverged || analysis->varying[operands[0]];
    default:
        return any_operand_varies(analysis, instruction);
    }
}

static void sweep(const struct uniformity *analysis)
{
    bool open_ifs[IR_MAX_NESTING + 1];
    uint32_t depth = 0;
    bool diverged = false;
    for (ir_value value = 1; value < analysis->program->instructions.count; value++) {
        const struct ir_instruction *instruction = ir_at(analysis->program, value);
        analysis->varying[value] = analysis->varying[value] || varies(analysis, instruction, diverged);
        if (instruction->op == IR_IF)
            open_ifs[depth++] = analysis->varying[value];
        else if (instruction->op == IR_END_IF)
            diverged = open_ifs[--depth];
        else if (instruction->op == IR_END_LOOP)
            diverged = analysis->varying[value];
    }
}

/* Passes what is known of each `next` back to its phi. Returns whether that changed anything. */
static bool close_loops(const struct uniformity *analysis, bool give_up)
{
    bool changed = false;
    for (ir_value value = 1; value < analysis->program->instructions.count; value++) {
        const struct ir_instruction *instruction = ir_at(analysis->program, value);
        if (instruction->op == IR_LOOP_PHI && !analysis->varying[value] &&
            (give_up || analysis->varying[instruction->operands[1]]))
            changed = analysis->varying[value] = true;
    }
    return changed;
}

const bool *lower_find_varying(const struct ir_program *program, bool packed, bool indexes_stream, struct arena *arena)
{
    const struct uniformity analysis = { program, packed, indexes_stream,
                                         ARENA_ARRAY(arena, bool, program->instructions.count) };
    uint32_t sweeps = 0;
    do
        sweep(&analysis);
    while (close_loops(&analysis, ++sweeps > MAX_SWEEPS));
    return analysis.varying;
}
