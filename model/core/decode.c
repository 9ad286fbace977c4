/* Decoding, and the rules within one instruction: R1 to R9 (docs/hardware/qpu-rules.md). */
#include "model/core/machine.h"
#include "qpu/encoding.h"

/* What an instruction uses, counted while it is looked over. */
struct survey {
    const struct model_run *run;
    const struct model_thread *thread;
    struct model_step *step;
    uint64_t rf_written;
    uint32_t tmu_writes, other_peripherals, stream_reads;
    bool writes_tmuc;
};

static void refuse(const struct survey *survey, enum model_certainty certainty, const char *rule, const char *text)
{
    model_thread_object(survey->run, survey->thread, certainty, rule, "%s", text);
}

static bool is_compute(const struct survey *survey)
{
    return !survey->thread->program->key.stage;
}

static uint32_t implicit_register(const struct survey *survey)
{
    return qpu_implicit_writes[qpu_version_index(survey->run->version)].uniform;
}

static void note_read(struct survey *survey, uint32_t number)
{
    if (number == implicit_register(survey))
        survey->step->traits |= TRAIT_USES_IMPLICIT;
    if (number < QPU_RF_REGISTERS)
        survey->step->rf_read |= UINT64_C(1) << number;
    else if (number != QPU_NO_REGISTER)
        survey->step->accumulators_read |= (uint8_t)(1u << (number - QPU_REGISTER_R0));
    if (number == QPU_REGISTER_R4)
        survey->step->traits |= TRAIT_TOUCHES_R4;
}

static void note_write(struct survey *survey, uint32_t number)
{
    struct model_step *step = survey->step;
    bool twice = false;
    if (number < QPU_RF_REGISTERS) {
        twice = (survey->rf_written >> number) & 1;
        survey->rf_written |= UINT64_C(1) << number;
    } else if (number != QPU_NO_REGISTER) {
        twice = (step->accumulators_written >> (number - QPU_REGISTER_R0)) & 1;
        step->accumulators_written |= (uint8_t)(1u << (number - QPU_REGISTER_R0));
    }
    if (number == QPU_REGISTER_R4)
        step->traits |= TRAIT_TOUCHES_R4;
    if (twice)
        refuse(survey, RULE_FIRM, "R3", "a register is written twice");
}

static void survey_destination(struct survey *survey, struct qpu_destination destination)
{
    struct model_step *step = survey->step;
    note_write(survey, qpu_written_register(survey->run->version, destination));
    if (!destination.magic)
        return;
    const uint32_t properties = qpu_magics[destination.index].properties;
    if (is_compute(survey) && ((properties & QPU_MAGIC_FOR_GRAPHICS && !(properties & QPU_MAGIC_IS_TMU)) ||
                               destination.index == QPU_MAGIC_SYNC || destination.index == QPU_MAGIC_SYNCU))
        refuse(survey, RULE_FIRM, "R1", "the address is not one for compute");
    if (destination.index == QPU_MAGIC_UNIFA) {
        if (step->traits & TRAIT_UNIFA_WRITE)
            refuse(survey, RULE_FIRM, "R3", "unifa is written twice");
        step->traits |= TRAIT_UNIFA_WRITE;
    }
    if (destination.index == QPU_MAGIC_QUAD || destination.index == QPU_MAGIC_REP)
        step->traits |= TRAIT_OVERWRITES_IMPLICIT;
    if (properties & QPU_MAGIC_IS_OLD_SFU)
        step->traits |= TRAIT_OLD_SFU;
    survey->writes_tmuc |= destination.index == QPU_MAGIC_TMUC;
    survey->tmu_writes += (properties & QPU_MAGIC_IS_TMU) != 0;
    survey->other_peripherals += (properties & (QPU_MAGIC_IS_SYNC | QPU_MAGIC_IS_OLD_SFU)) != 0;
    survey->stream_reads += (properties & QPU_MAGIC_TAKES_UNIFORM) != 0;
}

static void survey_sfu(struct survey *survey, const struct qpu_alu *alu)
{
    survey->other_peripherals++;
    survey->step->traits |= TRAIT_LATE_RESULT | (alu->op == QPU_OP_ROT ? TRAIT_ROT : TRAIT_SFU);
    if (alu->destination.magic)
        refuse(survey, RULE_FIRM, "R7", "an SFU-class op does not write the register file");
    else
        survey->step->rf_late = UINT64_C(1) << alu->destination.index;
    if (alu->flags != QPU_FLAGS_NONE)
        refuse(survey, RULE_OPEN, "R7", "an SFU-class op writes flags");
}

/* x - x and x ^ x do not depend on x, so it need not be defined. */
static bool cancels_itself(const struct qpu_alu *alu, const uint8_t sources[2])
{
    return (alu->op == QPU_OP_SUB || alu->op == QPU_OP_XOR) && sources[0] == sources[1];
}

static void survey_alu(struct survey *survey, enum qpu_unit unit)
{
    struct model_step *step = survey->step;
    const struct qpu_alu *alu = &step->instruction.alus[unit];
    const struct qpu_op_info *info = &qpu_ops[alu->op];
    uint8_t *sources = step->sources[unit];
    sources[0] = sources[1] = FIRST_IMMEDIATE;
    if (alu->op == QPU_OP_NOP) {
        if (alu->flags != QPU_FLAGS_NONE)
            refuse(survey, RULE_FIRM, "R1", "a nop writes flags");
        return;
    }
    if (is_compute(survey) && info->properties & QPU_OP_FOR_GRAPHICS)
        refuse(survey, RULE_FIRM, "R1", "the op is not one for compute");
    for (uint32_t i = 0; i < info->inputs; i++) {
        const uint32_t number = qpu_read_register(alu->inputs[i]);
        sources[i] = (uint8_t)(number == QPU_NO_REGISTER ? FIRST_IMMEDIATE + (uint32_t)alu->inputs[i].index : number);
        note_read(survey, number);
    }
    if (cancels_itself(alu, sources))
        sources[0] = sources[1] = FIRST_IMMEDIATE;

    const uint64_t before = survey->rf_written;
    survey_destination(survey, alu->destination);
    if (survey->rf_written != before)
        step->traits |= TRAIT_ALU_WRITES_RF;
    if (qpu_written_register(survey->run->version, alu->destination) == implicit_register(survey) && !alu->flags &&
        model_lane_ops[alu->op].compute)
        step->traits |= TRAIT_FILLS_IMPLICIT;
    if (info->properties & QPU_OP_IS_SFU)
        survey_sfu(survey, alu);
    if (alu->op == QPU_OP_TMUWT)
        step->traits |= TRAIT_TMUWT;
    if (alu->op == QPU_OP_SETMSF)
        step->traits |= TRAIT_SETMSF;
    if (alu->op == QPU_OP_MULTOP && alu->condition != QPU_ALWAYS)
        refuse(survey, RULE_FIRM, "R16", "multop is conditional");
    if (alu->destination.pack != QPU_PACK_NONE && (alu->op == QPU_OP_ITOF || alu->op == QPU_OP_UTOF))
        refuse(survey, RULE_OPEN, "R1", "a conversion from an integer packs its result");
}

static void survey_signal_destination(struct survey *survey)
{
    const struct qpu_instruction *instruction = &survey->step->instruction;
    const struct qpu_destination destination = instruction->signal_destination;
    survey_destination(survey, destination);
    if (!destination.magic || destination.index <= QPU_MAGIC_R4 || destination.index == QPU_MAGIC_UNIFA ||
        destination.index == QPU_MAGIC_DISCARD)
        return;
    const bool tried = destination.index == QPU_MAGIC_TMUD && instruction->signals & QPU_SIGNAL_LDUNIFRF;
    refuse(survey, tried ? RULE_FORGIVEN : RULE_OPEN, "R8", "a signal writes neither a register nor unifa");
}

static void survey_signals(struct survey *survey)
{
    struct model_step *step = survey->step;
    const uint32_t signals = step->instruction.signals;
    if (is_compute(survey) && signals & QPU_SIGNALS_FOR_GRAPHICS & ~(uint32_t)QPU_SIGNAL_WRTMUC)
        refuse(survey, RULE_FIRM, "R1", "the signal is not one for compute");
    else if (signals & QPU_SIGNALS_WITH_DESTINATION)
        survey_signal_destination(survey);
    if (signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFA)) {
        note_write(survey, implicit_register(survey));
        step->traits |= TRAIT_OVERWRITES_IMPLICIT;
    }
    if (signals & QPU_SIGNAL_ROTATE && !step->instruction.rotation)
        note_read(survey, QPU_REGISTER_R5);
    if (signals & QPU_SIGNAL_THRSW)
        step->traits |= TRAIT_THRSW;
    survey->stream_reads += (signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFRF | QPU_SIGNAL_LDTLBU)) != 0;
    survey->stream_reads += (signals & QPU_SIGNAL_WRTMUC) != 0;
    if (survey->stream_reads)
        step->traits |= TRAIT_CONSUMER;
    if (signals & (QPU_SIGNAL_LDUNIFA | QPU_SIGNAL_LDUNIFARF)) {
        step->traits |= TRAIT_LDUNIFA;
        survey->stream_reads++;
    }
    if (survey->stream_reads > 1)
        refuse(survey, RULE_FIRM, "R4", "more than one word is taken from the uniform streams");
}

static void check_peripherals(const struct survey *survey)
{
    /* wrtmuc counts as a TMU write, but may join one to another register than tmuc. */
    const bool joins = survey->tmu_writes && !survey->writes_tmuc;
    const bool configures = survey->step->instruction.signals & QPU_SIGNAL_WRTMUC && !joins;
    const uint32_t used = survey->tmu_writes + configures + survey->other_peripherals;
    if (survey->run->version == QPU_V71) {
        if (used > 1)
            refuse(survey, RULE_FIRM, "R6", "more than one of a TMU write, an SFU-class op and a sync write");
        return;
    }
    const bool pops = survey->step->instruction.signals & QPU_SIGNAL_LDTMU, waits = survey->step->traits & TRAIT_TMUWT;
    if (used + pops + waits > 1)
        refuse(survey, used == 1 && survey->tmu_writes == 1 && !waits ? RULE_FORGIVEN : RULE_FIRM, "R5",
               "more than one access to the TMU, the SFU or the synchronisation unit");
}

static void survey_branch(struct survey *survey)
{
    const struct qpu_branch *branch = &survey->step->instruction.branch;
    survey->step->traits |= TRAIT_BRANCH | TRAIT_USES_IMPLICIT;
    if (branch->moves_uniforms && branch->uniform_target <= QPU_TARGET_RELATIVE)
        survey->step->traits |= TRAIT_CONSUMER;
    if (branch->lanes != QPU_ALL_LANES && branch->condition >= QPU_BRANCH_ALL_A)
        survey->step->traits |= TRAIT_MSF_BRANCH;
    if (branch->target == QPU_TARGET_REGISTER ||
        (branch->moves_uniforms && branch->uniform_target == QPU_TARGET_REGISTER))
        note_read(survey, branch->rf);
}

static void survey_instruction(struct survey *survey)
{
    struct model_step *step = survey->step;
    if (step->instruction.is_branch) {
        survey_branch(survey);
    } else {
        if (step->instruction.misuses_port)
            refuse(survey, RULE_FIRM, "R2", "an imm signal names no real input, or a rotation's port is read");
        survey_alu(survey, QPU_ADD_ALU);
        survey_alu(survey, QPU_MUL_ALU);
        survey_signals(survey);
        check_peripherals(survey);
    }
    const uint64_t touched = step->rf_read | survey->rf_written;
    if (survey->thread->program->key.threads == 4 && touched >> 32)
        refuse(survey, RULE_FIRM, "R9", "a register above rf31 is used with four threads");
    step->traits |= (survey->rf_written ? TRAIT_WRITES_RF : 0u) | (step->rf_read & 7 ? TRAIT_READS_RF0_TO_2 : 0u) |
                    (touched & 12 ? TRAIT_TOUCHES_RF2_OR_3 : 0u);
    step->forbidden = model_distances_forbidden(survey->run->version, step->traits);
}

struct model_step *model_program_decode(struct model_run *run, const struct model_thread *thread)
{
    struct model_program *program = thread->program;
    uint64_t word = 0;
    if (thread->pc < program->length) {
        const uint32_t address = program->key.code_address + 8 * thread->pc;
        const struct model_page *page = model_memory_page(run, thread, address, "the instruction fetch");
        if (!page)
            return NULL;
        memcpy(&word, page->bytes + address % V3D_PAGE_BYTES, sizeof word);
    }
    if (word == 0) {
        model_thread_object(run, thread, RULE_FIRM, "R22", "the thread runs off the end of its program%s",
                            thread->last_section ? "" : ", with no last switch (R31)");
        return NULL;
    }
    struct model_step *step = ARENA_NEW(run->arena, struct model_step);
    struct error undefined;
    if (!qpu_decode(run->version, word, &step->instruction, &undefined)) {
        model_thread_object(run, thread, RULE_FIRM, "R1", "%s", undefined.message);
        return NULL;
    }
    struct survey survey = { .run = run, .thread = thread, .step = step };
    survey_instruction(&survey);
    if (program->key.stage)
        program->key.stage->admit(run, thread, step);
    model_plan_step(run, step);
    model_program_reach(run, program, thread->pc + 1);
    return model_run_goes_on(run) ? (program->steps[thread->pc] = step) : NULL;
}
