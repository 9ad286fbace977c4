/* The rules within one instruction, R1 to R9, and its summary for the others. */
#include "qpu/encoding.h"
#include "qpu/rules/validator.h"

struct survey {
    struct validator *validator;
    enum qpu_version version;
    uint32_t at;
    struct summary *summary;
    uint32_t tmu_writes, sync_writes, old_sfu_writes;
};

static const uint32_t op_traits[QPU_OP_COUNT] = {
    [QPU_OP_ROT] = HAS_ROT,       [QPU_OP_MULTOP] = HAS_MULTOP, [QPU_OP_UMUL24] = HAS_UMUL24,
    [QPU_OP_SETMSF] = HAS_SETMSF, [QPU_OP_TMUWT] = HAS_TMUWT,
};

static const uint32_t magic_traits[QPU_MAGIC_COUNT] = {
    [QPU_MAGIC_UNIFA] = WRITES_UNIFA,
    [QPU_MAGIC_TMUD] = WRITES_TMUD,
    [QPU_MAGIC_TMUC] = WRITES_TMUC,
    [QPU_MAGIC_TMUA] = LAUNCHES,
    [QPU_MAGIC_SYNCB] = WRITES_SYNCB,
    [QPU_MAGIC_TMUAU] = LAUNCHES | LOADS_CONFIG,
    [QPU_MAGIC_TMUT] = WRITES_TEXTURE_OPERAND,
    [QPU_MAGIC_TMUR] = WRITES_TEXTURE_OPERAND,
    [QPU_MAGIC_TMUI] = WRITES_TEXTURE_OPERAND,
    [QPU_MAGIC_TMUB] = WRITES_TEXTURE_OPERAND,
    [QPU_MAGIC_TMUDREF] = WRITES_TEXTURE_OPERAND,
    [QPU_MAGIC_TMUOFF] = WRITES_TEXTURE_OPERAND,
    [QPU_MAGIC_TMUS] = LAUNCHES | LAUNCHES_TEXTURE,
    [QPU_MAGIC_TMUSCM] = LAUNCHES | LAUNCHES_TEXTURE,
    [QPU_MAGIC_TMUSF] = LAUNCHES | LAUNCHES_TEXTURE,
    [QPU_MAGIC_TMUSLOD] = LAUNCHES | LAUNCHES_TEXTURE,
};

static bool broken(const struct survey *survey, uint32_t rule, const char *cause)
{
    return rule_broken(survey->validator, rule, survey->at, NOWHERE, cause);
}

static bool doubted(const struct survey *survey, uint32_t rule, const char *cause)
{
    return rule_doubted(survey->validator, rule, survey->at, NOWHERE, cause);
}

/* Says whether the register is new to the set. */
static bool add_register(struct register_set *set, uint32_t number)
{
    const struct register_set before = *set;
    if (number == QPU_NO_REGISTER)
        return true;
    if (number < QPU_REGISTER_R0)
        set->rf |= UINT64_C(1) << number;
    else
        set->accumulators |= (uint8_t)(1u << (number - QPU_REGISTER_R0));
    return set->rf != before.rf || set->accumulators != before.accumulators;
}

static bool note_write(struct survey *survey, uint32_t number)
{
    return add_register(&survey->summary->writes, number) || broken(survey, 3, "a register is written twice");
}

static bool note_destination(struct survey *survey, struct qpu_destination destination)
{
    if (destination.magic) {
        const uint32_t properties = qpu_magics[destination.index].properties;
        if ((properties & QPU_MAGIC_IS_TMU) && !magic_traits[destination.index])
            return broken(survey, 1, "nothing is known to use this address of the TMU");
        if (survey->summary->traits & magic_traits[destination.index] & WRITES_UNIFA)
            return broken(survey, 3, "unifa is written twice");
        survey->summary->traits |= magic_traits[destination.index];
        survey->tmu_writes += (properties & QPU_MAGIC_IS_TMU) != 0;
        survey->sync_writes += (properties & QPU_MAGIC_IS_SYNC) != 0;
        survey->old_sfu_writes += (properties & QPU_MAGIC_IS_OLD_SFU) != 0;
    }
    return note_write(survey, qpu_written_register(survey->version, destination));
}

static bool gives_all_ones(const struct qpu_alu *alu)
{
    const struct qpu_input input = alu->inputs[0];
    return (alu->op == QPU_OP_MOV || alu->op == QPU_OP_OR) && !alu->condition && !input.unpack &&
           input.kind == QPU_INPUT_IMMEDIATE && qpu_small_immediate_bits(input.index) == UINT32_MAX;
}

static bool note_alu(struct survey *survey, const struct qpu_alu *alu)
{
    struct summary *summary = survey->summary;
    const struct qpu_op_info *info = &qpu_ops[alu->op];
    if (info->properties & QPU_OP_IS_SFU) {
        summary->traits |= HAS_SFU_OP;
        if (alu->destination.magic)
            return broken(survey, 7, "an SFU-class op must write an rf register");
        if (alu->flags && !doubted(survey, 7, "an SFU-class op writes flags"))
            return false;
    }
    if (alu->op == QPU_OP_MULTOP && alu->condition)
        return broken(survey, 16, "multop has a condition");

    summary->traits |= op_traits[alu->op];
    for (uint32_t i = 0; i < info->inputs; i++)
        add_register(&summary->reads, qpu_read_register(alu->inputs[i]));
    if (!alu->destination.magic)
        summary->traits |= ALU_WRITES_RF;
    else if (alu->condition && (magic_traits[alu->destination.index] & LAUNCHES))
        summary->traits |= LAUNCHES_CONDITIONALLY;
    else if (alu->destination.index == QPU_MAGIC_TMUC && gives_all_ones(alu))
        summary->traits |= RESETS_TMUC;
    return note_destination(survey, alu->destination);
}

static bool note_signal_destination(struct survey *survey, const struct qpu_instruction *instruction)
{
    const struct qpu_destination destination = instruction->signal_destination;
    if (!destination.magic) {
        survey->summary->traits |= SIGNAL_WRITES_RF;
        if (instruction->signals & QPU_SIGNAL_LDUNIF)
            survey->summary->traits |= LOADS_UNIFORM_BESIDE_LDTMU;
    } else if (destination.index == QPU_MAGIC_TMUD && (instruction->signals & QPU_SIGNAL_LDUNIFRF)) {
        if (!doubted(survey, 8, "ldunifrf writes tmud"))
            return false;
    } else if (destination.index > QPU_MAGIC_R4 && destination.index != QPU_MAGIC_UNIFA &&
               destination.index != QPU_MAGIC_DISCARD) {
        return broken(survey, 8, "a signal can write only an rf register, r0 to r4, unifa or -");
    }
    return note_destination(survey, destination);
}

static bool note_rotation(struct survey *survey, const struct qpu_instruction *instruction)
{
    const struct qpu_alu *mul = &instruction->alus[QPU_MUL_ALU];
    struct register_set rotated = { 0 };
    if (instruction->rotation >= QPU_LANES)
        return broken(survey, 1, "this count for rotate is untested");
    for (uint32_t i = 0; i < qpu_ops[mul->op].inputs; i++)
        add_register(&rotated, qpu_read_register(mul->inputs[i]));
    if (instruction->rotation == 0)
        add_register(&rotated, QPU_REGISTER_R5);
    survey->summary->rotated = rotated.accumulators;
    survey->summary->reads.accumulators |= rotated.accumulators;
    return true;
}

static bool note_signals(struct survey *survey, const struct qpu_instruction *instruction)
{
    const uint32_t signals = instruction->signals;
    if (signals & QPU_SIGNAL_WRTMUC)
        survey->summary->traits |= TAKES_CONFIG_WORD;
    if (signals & QPU_SIGNAL_THRSW)
        survey->summary->traits |= SWITCHES;
    if (signals & QPU_SIGNAL_LDTMU)
        survey->summary->traits |= POPS;
    if (signals & (QPU_SIGNAL_LDUNIFA | QPU_SIGNAL_LDUNIFARF))
        survey->summary->traits |= READS_UNIFA;
    if ((signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFA)) &&
        !note_write(survey, qpu_implicit_writes[qpu_version_index(survey->version)].uniform))
        return false;
    if ((signals & QPU_SIGNAL_ROTATE) && !note_rotation(survey, instruction))
        return false;
    return !(signals & QPU_SIGNALS_WITH_DESTINATION) || note_signal_destination(survey, instruction);
}

static bool check_peripherals(const struct survey *survey)
{
    const uint32_t traits = survey->summary->traits;
    const bool lone_config_word = (traits & TAKES_CONFIG_WORD) && (!survey->tmu_writes || (traits & WRITES_TMUC));
    const uint32_t shared = survey->tmu_writes + lone_config_word + survey->sync_writes + ((traits & HAS_SFU_OP) != 0);
    const uint32_t count = shared + survey->old_sfu_writes + count_bits(traits & (POPS | HAS_TMUWT));
    if (!rules_check_stage_pairing(survey->validator, survey->at, survey->version == QPU_V71 ? shared : count))
        return false;
    if (survey->version == QPU_V71)
        return shared <= 1 || broken(survey, 6, "more than one TMU write, SFU-class op or sync write");
    if (count == 2 && survey->tmu_writes == 1 && (traits & POPS))
        return doubted(survey, 5, "ldtmu beside a TMU write");
    return count <= 1 || broken(survey, 5, "more than one access to the TMU, the SFU or the synchronisation unit");
}

static bool note_alus(struct survey *survey, const struct qpu_instruction *instruction)
{
    if (instruction->misuses_port) {
        return broken(survey, 2,
                      survey->version == QPU_V42 ? "an input reads port B, which rotate takes"
                                                 : "the imm signal names an input that its op lacks");
    }
    if (!rules_summarise_stage(survey->validator, survey->at, instruction) ||
        !rules_summarise_proof(survey->validator, survey->at, instruction) ||
        !note_alu(survey, &instruction->alus[QPU_ADD_ALU]) || !note_alu(survey, &instruction->alus[QPU_MUL_ALU]) ||
        !note_signals(survey, instruction))
        return false;
    if (survey->old_sfu_writes)
        survey->summary->traits |= WRITES_OLD_SFU;
    return check_peripherals(survey);
}

bool rules_summarise(struct validator *validator, uint32_t at)
{
    const struct qpu_program *program = validator->program;
    struct summary *summary = &validator->summaries[at];
    struct survey survey = { .validator = validator, .version = program->version, .at = at, .summary = summary };
    struct qpu_instruction instruction;
    struct error undefined;
    if (!qpu_decode(program->version, program->words[at], &instruction, &undefined))
        return broken(&survey, 1, undefined.message);

    summary->traits = IS_SUMMARISED;
    if (instruction.is_branch) {
        summary->traits |= IS_BRANCH;
        if (instruction.branch.target == QPU_TARGET_REGISTER ||
            instruction.branch.uniform_target == QPU_TARGET_REGISTER)
            add_register(&summary->reads, instruction.branch.rf);
    } else if (!note_alus(&survey, &instruction)) {
        return false;
    }

    const uint32_t uniforms = qpu_uniforms_taken(&instruction);
    if (uniforms)
        summary->traits |= TAKES_UNIFORM;
    if (uniforms + ((summary->traits & READS_UNIFA) != 0) > 1)
        return broken(&survey, 4, "more than one word is taken from the uniform streams");
    if (program->threads == 4 && (summary->reads.rf | summary->writes.rf) >> (QPU_RF_REGISTERS / 2))
        return broken(&survey, 9, "with four threads there are only rf0 to rf31");
    return true;
}
