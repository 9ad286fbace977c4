/* Checks what lower.h promises of a lowered program, with none of the lowering's own analysis.
 *
 * The main promise is that each branch goes the same way in all lanes. So each value is followed back to see whether it
 * comes from something that is a lane's own, with no ballot or broadcast in between:
 *
 *     %2 = local_index             differs
 *     %3 = less_unsigned %2, 4     differs
 *     %4 = ballot %3               is the same: `if %4` passes, and `if %3` does not
 *
 * What has been through a rotation or a shuffle is not judged, since a sum over all lanes is built from those. */
#include "compiler/lower/lower.h"

/* In rising order: a value has the highest of its operands'. */
enum lane_spread {
    LANES_SAME,
    LANES_DIFFER,
    LANES_MIXED,
};

/* A chain of loop phis takes a sweep for each link. Stopping early only lets more pass. */
enum {
    MAX_SWEEPS = 8
};

struct lowered_verifier {
    const struct ir_program *program;
    const struct target *target;
    bool packed;
    uint8_t *spreads; /* by value: enum lane_spread */
    struct error *error;
};

static enum lane_spread spread_of(const struct lowered_verifier *verifier, const struct ir_instruction *instruction)
{
    uint32_t spread = LANES_SAME;
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        spread = max_u32(spread, verifier->spreads[instruction->operands[i]]);
    switch (instruction->op) {
    case IR_BALLOT:
    case IR_LANE_ZERO:
        return LANES_SAME;
    case IR_SHUFFLE:
    case IR_LANE_ROTATE:
        return LANES_MIXED;
    case IR_GROUP_ID:
        return verifier->packed ? LANES_DIFFER : LANES_SAME;
    case IR_LOAD:
        return instruction->operands[IR_PREDICATE] ? LANES_DIFFER : (enum lane_spread)spread;
    case IR_LOCAL_INDEX:
    case IR_LANE:
    case IR_FIRST_LANE:
    case IR_ATOMIC:
    case IR_IMAGE_ATOMIC:
    case IR_INPUT:
    case IR_COVERAGE:
        return LANES_DIFFER;
    default:
        return (enum lane_spread)spread;
    }
}

static void find_spreads(const struct lowered_verifier *verifier)
{
    bool changed = true;
    for (uint32_t sweep = 0; changed && sweep < MAX_SWEEPS; sweep++) {
        changed = false;
        for (ir_value at = 1; at < verifier->program->instructions.count; at++) {
            const uint8_t spread = (uint8_t)spread_of(verifier, ir_at(verifier->program, at));
            changed |= spread != verifier->spreads[at];
            verifier->spreads[at] = spread;
        }
    }
}

static bool fail(const struct lowered_verifier *verifier, ir_value at, const char *cause)
{
    return error_set(verifier->error, ERROR_INTERNAL, "lowered instruction %u (%s) %s", at,
                     ir_ops[ir_at(verifier->program, at)->op].name, cause);
}

static bool can_be_selected(const struct target *target, unsigned op)
{
    if (op == IR_SHUFFLE)
        return target->has_shuffle;
    return !(op >= IR_MULTIPLY_HIGH && op <= IR_REMAINDER_SIGNED) && !(op >= IR_ELECT && op <= IR_EXCLUSIVE_SCAN) &&
           !(op >= IR_OUTPUT && op <= IR_END_PRIMITIVE);
}

static bool check_stream_load(const struct lowered_verifier *verifier, ir_value at)
{
    const struct ir_instruction *load = ir_at(verifier->program, at);
    const struct ir_object *object = &verifier->program->module->objects.items[load->object];
    if (load->op != IR_LOAD || load->detail != 4 || load->operands[IR_PREDICATE])
        return fail(verifier, at, "is from the uniform stream, but is no load of a word in all lanes");
    if (!object->read_only && object->space != IR_SPACE_PUSH && object->space != IR_SPACE_TABLE)
        return fail(verifier, at, "reads writable memory through the uniform stream");
    return verifier->spreads[load->operands[0]] != LANES_DIFFER ||
           fail(verifier, at, "is from the uniform stream, but its offset differs between lanes");
}

static bool check_instruction(const struct lowered_verifier *verifier, ir_value at)
{
    const struct ir_instruction *instruction = ir_at(verifier->program, at);
    const ir_value *operands = instruction->operands;
    const unsigned op = instruction->op;
    const bool branches = op == IR_IF || op == IR_END_LOOP;
    if (op != IR_BALLOT && !can_be_selected(verifier->target, op))
        return fail(verifier, at, "is not something that the GPU has");
    for (uint32_t i = 0; i < IR_MAX_OPERANDS && !branches && !verifier->target->has_shuffle; i++)
        if (ir_at(verifier->program, operands[i])->op == IR_BALLOT)
            return fail(verifier, at, "uses a ballot, on which this GPU can only branch");
    if (branches && verifier->spreads[operands[0]] == LANES_DIFFER)
        return fail(verifier, at, "has a condition that differs between lanes");
    if (ir_takes_predicate(op) && operands[IR_PREDICATE] &&
        ir_at(verifier->program, operands[IR_PREDICATE])->maximum > 1)
        return fail(verifier, at, "has a predicate that is no Boolean");
    return !(instruction->flags & LOWERED_FROM_STREAM) || check_stream_load(verifier, at);
}

bool lower_verify(const struct ir_program *lowered, const struct target *target, const struct kernel *kernel,
                  struct arena *scratch, struct error *error)
{
    if (!ir_verify(lowered, scratch, error))
        return false;
    const struct lowered_verifier verifier = { .program = lowered,
                                               .target = target,
                                               .packed = kernel->packs_workgroups,
                                               .spreads = ARENA_ARRAY(scratch, uint8_t, lowered->instructions.count),
                                               .error = error };
    find_spreads(&verifier);
    for (ir_value at = 1; at < lowered->instructions.count; at++)
        if (!check_instruction(&verifier, at))
            return false;
    return true;
}
