/* Works out, once for each instruction, the quickest way to issue it.
 *
 * All of an instruction's reads come before all its writes. But most results can go straight to their register:
 *
 *     fadd rf4, rf4, r0 ; fmul r0, rf7, rf8      both do: the add ALU goes first, so it reads the old r0
 *     fadd r0, rf4, rf5 ; fmul rf6, r0, rf8      the sum is held, and written once the product has read r0
 *
 * A result is also held if its write has a condition, packs, or goes to a peripheral. None of this skips a check: a
 * half runs as a bare function only while both its inputs are wholly defined, and otherwise alu.c takes it. */
#include "model/core/machine.h"

static uint32_t place_of(uint32_t index)
{
    return index * (uint32_t)sizeof(struct model_value);
}

/* The register that the write replaces and does no more to, or QPU_NO_REGISTER. On 7.1, rf0 is watched for R28. */
static uint32_t plain_target(const struct model_run *run, struct qpu_destination destination)
{
    const uint32_t target = qpu_written_register(run->version, destination);
    const bool is_plain = !destination.pack && (!destination.magic || destination.index <= QPU_MAGIC_R4);
    return is_plain && (target != QPU_REGISTER_RF0 || run->version == QPU_V42) ? target : QPU_NO_REGISTER;
}

static model_lane_function *bare_function(const struct model_run *run, const struct model_step *step,
                                          enum qpu_unit unit)
{
    const struct qpu_alu *alu = &step->instruction.alus[unit];
    const struct model_lane_op *op = &model_lane_ops[alu->op];
    const bool rotates = unit == QPU_MUL_ALU && step->instruction.signals & QPU_SIGNAL_ROTATE;
    if (op->guessed || op->unknown_bits || run->other_guesses || alu->flags || alu->inputs[0].unpack ||
        alu->inputs[1].unpack || rotates)
        return NULL;
    return step->sources[unit][1] >= FIRST_IMMEDIATE ? model_lane_op_with_immediate(alu->op) : op->compute;
}

static void plan_half(const struct model_run *run, struct model_step *step, enum qpu_unit unit)
{
    const struct qpu_alu *alu = &step->instruction.alus[unit];
    const uint8_t *later = step->sources[QPU_MUL_ALU];
    step->halves[unit].result = NO_PLACE;
    if (alu->op == QPU_OP_NOP)
        return;
    uint32_t target = alu->condition ? QPU_NO_REGISTER : plain_target(run, alu->destination);
    if (target == QPU_NO_REGISTER || (unit == QPU_ADD_ALU && (target == later[0] || target == later[1]))) {
        target = FIRST_HELD + unit;
        if (!alu->destination.magic || alu->destination.index != QPU_MAGIC_DISCARD)
            step->chores |= 1u << unit;
    }
    if (alu->flags)
        step->chores |= CHORE_FLAGS;
    step->halves[unit] = (struct model_half){ .compute = bare_function(run, step, unit),
                                              .first = place_of(step->sources[unit][0]),
                                              .second = place_of(step->sources[unit][1]),
                                              .result = place_of(target),
                                              .launches = alu->destination.magic && !alu->destination.pack &&
                                                          (alu->destination.index == QPU_MAGIC_TMUA ||
                                                           alu->destination.index == QPU_MAGIC_TMUAU),
                                              .needs_clear_top = model_lane_ops[alu->op].spread == SPREAD_PRODUCT };
}

static void plan_signals(const struct model_run *run, struct model_step *step)
{
    const uint32_t signals = step->instruction.signals & ~(uint32_t)(QPU_SIGNAL_THRSW | QPU_SIGNAL_ROTATE);
    const uint32_t named = plain_target(run, step->instruction.signal_destination);
    const uint32_t implicit = qpu_implicit_writes[qpu_version_index(run->version)].uniform;
    if (signals & ~(uint32_t)(QPU_SIGNAL_LDTMU | QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFRF) ||
        (signals & QPU_SIGNALS_WITH_DESTINATION && named == QPU_NO_REGISTER)) {
        step->chores |= CHORE_SIGNALS;
        return;
    }
    if (signals & QPU_SIGNAL_LDTMU) {
        step->chores |= CHORE_PLAIN_POP;
        step->pop_place = place_of(named);
    }
    if (signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFRF)) {
        step->chores |= CHORE_PLAIN_UNIFORM;
        step->uniform_target = place_of(signals & QPU_SIGNAL_LDUNIF ? implicit : named);
    }
}

void model_plan_step(const struct model_run *run, struct model_step *step)
{
    plan_half(run, step, QPU_ADD_ALU);
    plan_half(run, step, QPU_MUL_ALU);
    plan_signals(run, step);
    if (step->instruction.is_branch)
        step->chores = CHORE_BRANCH;
    if (step->rf_read)
        step->forbidden |= TRAIT_LATE_RESULT << 8;
}
