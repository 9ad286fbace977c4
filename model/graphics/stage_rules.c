/* The rules of the graphics stages that one instruction decides alone: G1, G3 to G5, and part of G11. */
#include "model/graphics/stages.h"

enum stage_kind {
    IN_VERTEX = 1 << 0,
    IN_GEOMETRY = 1 << 1,
    IN_FRAGMENT = 1 << 2,
};

/* The other ops that are for graphics are in no known program. */
static const uint8_t op_stages[QPU_OP_COUNT] = {
    [QPU_OP_LDVPMV_IN] = IN_VERTEX | IN_GEOMETRY,
    [QPU_OP_STVPMV] = IN_VERTEX | IN_GEOMETRY,
    [QPU_OP_STVPMD] = IN_VERTEX | IN_GEOMETRY,
    [QPU_OP_VPMWT] = IN_VERTEX | IN_GEOMETRY,
    [QPU_OP_LDVPMG_IN] = IN_GEOMETRY,
    [QPU_OP_IID] = IN_GEOMETRY,
    [QPU_OP_XCD] = IN_FRAGMENT,
    [QPU_OP_YCD] = IN_FRAGMENT,
    [QPU_OP_FXCD] = IN_FRAGMENT,
    [QPU_OP_FYCD] = IN_FRAGMENT,
    [QPU_OP_REVF] = IN_FRAGMENT,
    [QPU_OP_SAMPID] = IN_FRAGMENT,
    [QPU_OP_SETMSF] = IN_FRAGMENT,
};

/* How many times an instruction uses each unit outside the QPU. */
struct uses {
    uint32_t vpm_moves, vpm_waits, tile_reads, tile_writes;
    uint32_t others; /* TMU writes and config words, the SFU and the synchronisation unit */
    uint32_t tmu_pops, tmu_waits;
};

static enum stage_kind kind_of(const struct model_stage *stage)
{
    if (stage == &model_fragment_stage)
        return IN_FRAGMENT;
    const bool is_vertex =
        stage == &model_vertex_stages[V3D_BIN_PASS] || stage == &model_vertex_stages[V3D_RENDER_PASS];
    return is_vertex ? IN_VERTEX : IN_GEOMETRY;
}

static void count_destination(struct model_run *run, const struct model_thread *thread,
                              struct qpu_destination destination, struct uses *uses)
{
    if (!destination.magic)
        return;
    const struct qpu_magic_info *magic = &qpu_magics[destination.index];
    uses->others += (magic->properties & (QPU_MAGIC_IS_TMU | QPU_MAGIC_IS_SYNC | QPU_MAGIC_IS_OLD_SFU)) != 0;
    if (destination.index == QPU_MAGIC_TLB || destination.index == QPU_MAGIC_TLBU)
        uses->tile_writes++;
    else if (destination.index >= QPU_MAGIC_VPM && destination.index <= QPU_MAGIC_SYNCU)
        model_thread_object(run, thread, RULE_FIRM, "G1", "it is unknown what a write to %s does",
                            magic->names[qpu_version_index(run->version)]);
}

static void count_alu(struct model_run *run, const struct model_thread *thread, const struct qpu_alu *alu,
                      struct uses *uses)
{
    const struct model_stage *stage = thread->program->key.stage;
    const struct qpu_op_info *op = &qpu_ops[alu->op];
    const bool loads = alu->op == QPU_OP_LDVPMV_IN || alu->op == QPU_OP_LDVPMG_IN;
    if (alu->op == QPU_OP_NOP)
        return;
    if ((op->properties & QPU_OP_FOR_GRAPHICS || alu->op == QPU_OP_SETMSF) && !(op_stages[alu->op] & kind_of(stage)))
        model_thread_object(run, thread, RULE_FIRM, "G1", "%s is not for a %s", op->name, stage->name);
    if (loads && alu->destination.magic)
        model_thread_object(run, thread, RULE_FIRM, "G5", "a VPM load does not write the register file");
    uses->vpm_moves += loads || alu->op == QPU_OP_STVPMV || alu->op == QPU_OP_STVPMD;
    uses->vpm_waits += alu->op == QPU_OP_VPMWT;
    uses->tmu_waits += alu->op == QPU_OP_TMUWT;
    uses->others += (op->properties & QPU_OP_IS_SFU) != 0;
    if (!(op->properties & QPU_OP_NO_DESTINATION))
        count_destination(run, thread, alu->destination, uses);
}

/* The core has checked the uses that compute has too, among themselves. */
static void check_pairing(struct model_run *run, const struct model_thread *thread, const struct uses *uses)
{
    if (run->version == QPU_V42) {
        const uint32_t graphics = uses->vpm_moves + uses->vpm_waits + uses->tile_reads + uses->tile_writes;
        if (graphics && graphics + uses->others + uses->tmu_waits + (uses->tmu_pops && !uses->vpm_moves) > 1)
            model_thread_object(run, thread, RULE_FIRM, "G3", "the VPM or the tile buffer is used beside another unit");
        return;
    }
    const uint32_t restricted = uses->vpm_moves + uses->tile_reads;
    if ((restricted && restricted + uses->others > 1) || uses->tile_reads + uses->tile_writes > 1)
        model_thread_object(run, thread, RULE_FIRM, "G4", "the VPM or the tile buffer is used beside another unit");
}

void model_stage_admit(struct model_run *run, const struct model_thread *thread, struct model_step *step)
{
    const struct model_stage *stage = thread->program->key.stage;
    const struct qpu_instruction *instruction = &step->instruction;
    const uint32_t signals = instruction->signals;
    if (step->traits & TRAIT_MSF_BRANCH && stage->issue)
        step->traits |= TRAIT_FOR_STAGE;
    if (instruction->is_branch)
        return;
    struct uses uses = { .tile_reads = (signals & (QPU_SIGNAL_LDTLB | QPU_SIGNAL_LDTLBU)) != 0,
                         .others = (signals & QPU_SIGNAL_WRTMUC) != 0,
                         .tmu_pops = (signals & QPU_SIGNAL_LDTMU) != 0 };
    for (enum qpu_unit unit = 0; unit < QPU_ALUS; unit++)
        count_alu(run, thread, &instruction->alus[unit], &uses);
    if (signals & QPU_SIGNALS_WITH_DESTINATION)
        count_destination(run, thread, instruction->signal_destination, &uses);
    if (signals & QPU_SIGNAL_UCB)
        model_thread_object(run, thread, RULE_FIRM, "G1", "it is unknown what the signal ucb does");
    if (kind_of(stage) != IN_FRAGMENT && (uses.tile_reads || uses.tile_writes || signals & QPU_SIGNAL_LDVARY))
        model_thread_object(run, thread, RULE_FIRM, "G1", "varyings and the tile buffer are not for a %s", stage->name);
    if (signals & QPU_SIGNAL_LDVARY && qpu_written_register(run->version, instruction->signal_destination) ==
                                           qpu_implicit_writes[qpu_version_index(run->version)].uniform)
        model_thread_object(run, thread, RULE_FIRM, "G11", "ldvary's destination is the register that its C goes to");
    check_pairing(run, thread, &uses);
}

bool model_step_writes(enum qpu_version version, const struct model_step *step, uint32_t number)
{
    const struct qpu_instruction *instruction = &step->instruction;
    if (instruction->is_branch)
        return false;
    for (enum qpu_unit unit = 0; unit < QPU_ALUS; unit++) {
        const struct qpu_alu *alu = &instruction->alus[unit];
        if (alu->op != QPU_OP_NOP && !(qpu_ops[alu->op].properties & QPU_OP_NO_DESTINATION) &&
            qpu_written_register(version, alu->destination) == number)
            return true;
    }
    if (instruction->signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFA) &&
        qpu_implicit_writes[qpu_version_index(version)].uniform == number)
        return true;
    return instruction->signals & QPU_SIGNALS_WITH_DESTINATION &&
           qpu_written_register(version, instruction->signal_destination) == number;
}
