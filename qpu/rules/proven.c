/* U1 to U5: forms that break no known rule, but that no board is known to have run with several threads on a QPU.
 * Only a program that asks for it is held to them. */
#include "qpu/rules/validator.h"

static bool unproven(struct validator *validator, uint32_t number, uint32_t at, uint32_t other, const char *cause)
{
    return !validator->program->proven_only || rule_broken(validator, RULES_OF_PROOF + number, at, other, cause);
}

static bool reads_flag_b(const struct qpu_alu *alu)
{
    return alu->condition == QPU_IF_B || alu->condition == QPU_IF_NOT_B || alu->op == QPU_OP_VFLB ||
           alu->op == QPU_OP_VFLNB || alu->op == QPU_OP_FLBPUSH;
}

static bool rotates_into_file(const struct qpu_instruction *instruction)
{
    const struct qpu_alu *mul = &instruction->alus[QPU_MUL_ALU];
    return (instruction->signals & QPU_SIGNAL_ROTATE) && mul->op != QPU_OP_NOP && !mul->destination.magic &&
           mul->inputs[0].kind == QPU_INPUT_ACCUMULATOR;
}

bool rules_summarise_proof(struct validator *validator, uint32_t at, const struct qpu_instruction *instruction)
{
    struct summary *summary = &validator->summaries[at];
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
        const struct qpu_alu *alu = &instruction->alus[unit];
        const unsigned half = alu->op == QPU_OP_MOV ? alu->inputs[0].unpack : QPU_UNPACK_NONE;
        summary->reads_flag_b |= reads_flag_b(alu);
        summary->pushes_flag |= alu->flags >= QPU_PUSH_Z && alu->flags <= QPU_PUSH_C;
        if ((half == QPU_UNPACK_IH || (half != QPU_UNPACK_NONE && unit == QPU_MUL_ALU)) &&
            !unproven(validator, 3, at, NOWHERE, "mov takes half a word on the mul ALU, or takes .ih"))
            return false;
    }
    return !rotates_into_file(instruction) ||
           unproven(validator, 4, at, NOWHERE, "a full rotate writes the register file");
}

bool rules_step_proof(struct validator *validator, struct path *path, uint32_t at)
{
    const struct summary *summary = &validator->summaries[at];
    if (summary->reads_flag_b && path_has(path, EVENT_OLD_FLAG_B) &&
        !unproven(validator, 5, at, path_witness(path, EVENT_OLD_FLAG_B), "flag B is read after a switch"))
        return false;
    if (summary->pushes_flag)
        path_forget(path, EVENT_OLD_FLAG_B);
    if (!(summary->traits & POPS))
        return true;
    const bool is_early = path->awaited_counts & 1;
    path->awaited_counts >>= 1;
    return !is_early || unproven(validator, 1, at, path_witness(path, EVENT_REQUEST),
                                 "a result is read with no switch since its launch");
}

bool rules_switch_proof(struct validator *validator, struct path *path, uint32_t thrsw)
{
    const bool is_left = validator->program->version == QPU_V71 && path->awaited_counts > 1;
    path->awaited_counts = path->result_counts;
    path_note(path, EVENT_OLD_FLAG_B, thrsw);
    return !is_left || unproven(validator, 2, thrsw, path_witness(path, EVENT_SWITCH),
                                "a result stays in the TMU across a second switch");
}
