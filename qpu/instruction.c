#include "qpu/instruction.h"

enum {
    ADD = QPU_ON_ADD,
    MUL = QPU_ON_MUL,
    BOTH = ADD | MUL,
    FLOAT = QPU_OP_READS_FLOAT | QPU_OP_WRITES_FLOAT,
    TEXTURE = QPU_MAGIC_IS_TMU | QPU_MAGIC_FOR_GRAPHICS,
};

/* Name, inputs, ALUs on 4.2 and on 7.1, properties. */
const struct qpu_op_info qpu_ops[QPU_OP_COUNT] = {
    [QPU_OP_NOP] = { "nop", 0, { BOTH, BOTH }, QPU_OP_NO_DESTINATION },
    [QPU_OP_MOV] = { "mov", 1, { BOTH, BOTH }, 0 },
    [QPU_OP_ADD] = { "add", 2, { BOTH, BOTH }, QPU_OP_COMMUTES },
    [QPU_OP_SUB] = { "sub", 2, { BOTH, BOTH }, 0 },
    [QPU_OP_NEG] = { "neg", 1, { ADD, ADD }, 0 },
    [QPU_OP_MIN] = { "min", 2, { ADD, ADD }, QPU_OP_COMMUTES },
    [QPU_OP_MAX] = { "max", 2, { ADD, ADD }, QPU_OP_COMMUTES },
    [QPU_OP_UMIN] = { "umin", 2, { ADD, ADD }, QPU_OP_COMMUTES },
    [QPU_OP_UMAX] = { "umax", 2, { ADD, ADD }, QPU_OP_COMMUTES },
    [QPU_OP_SHL] = { "shl", 2, { ADD, ADD }, 0 },
    [QPU_OP_SHR] = { "shr", 2, { ADD, ADD }, 0 },
    [QPU_OP_ASR] = { "asr", 2, { ADD, ADD }, 0 },
    [QPU_OP_ROR] = { "ror", 2, { ADD, ADD }, 0 },
    [QPU_OP_AND] = { "and", 2, { ADD, ADD }, QPU_OP_COMMUTES },
    [QPU_OP_OR] = { "or", 2, { ADD, ADD }, QPU_OP_COMMUTES },
    [QPU_OP_XOR] = { "xor", 2, { ADD, ADD }, QPU_OP_COMMUTES },
    [QPU_OP_NOT] = { "not", 1, { ADD, ADD }, 0 },
    [QPU_OP_CLZ] = { "clz", 1, { ADD, ADD }, 0 },
    [QPU_OP_VADD] = { "vadd", 2, { ADD, ADD }, QPU_OP_COMMUTES },
    [QPU_OP_VSUB] = { "vsub", 2, { ADD, ADD }, 0 },
    [QPU_OP_UMUL24] = { "umul24", 2, { MUL, MUL }, QPU_OP_COMMUTES },
    [QPU_OP_SMUL24] = { "smul24", 2, { MUL, MUL }, QPU_OP_COMMUTES },
    [QPU_OP_MULTOP] = { "multop", 2, { MUL, MUL }, QPU_OP_COMMUTES },
    [QPU_OP_FMOV] = { "fmov", 1, { MUL, BOTH }, FLOAT },
    [QPU_OP_FADD] = { "fadd", 2, { ADD, ADD }, FLOAT | QPU_OP_COMMUTES },
    [QPU_OP_FADDNF] = { "faddnf", 2, { ADD, ADD }, FLOAT | QPU_OP_COMMUTES },
    [QPU_OP_FSUB] = { "fsub", 2, { ADD, ADD }, FLOAT },
    [QPU_OP_FMUL] = { "fmul", 2, { MUL, MUL }, FLOAT | QPU_OP_COMMUTES },
    [QPU_OP_FMIN] = { "fmin", 2, { ADD, ADD }, FLOAT | QPU_OP_COMMUTES },
    [QPU_OP_FMAX] = { "fmax", 2, { ADD, ADD }, FLOAT | QPU_OP_COMMUTES },
    [QPU_OP_FCMP] = { "fcmp", 2, { ADD, ADD }, FLOAT },
    [QPU_OP_FROUND] = { "fround", 1, { ADD, ADD }, FLOAT },
    [QPU_OP_FTRUNC] = { "ftrunc", 1, { ADD, ADD }, FLOAT },
    [QPU_OP_FFLOOR] = { "ffloor", 1, { ADD, ADD }, FLOAT },
    [QPU_OP_FCEIL] = { "fceil", 1, { ADD, ADD }, FLOAT },
    [QPU_OP_FDX] = { "fdx", 1, { ADD, ADD }, FLOAT },
    [QPU_OP_FDY] = { "fdy", 1, { ADD, ADD }, FLOAT },
    [QPU_OP_FTOIN] = { "ftoin", 1, { ADD, ADD }, QPU_OP_READS_FLOAT },
    [QPU_OP_FTOIZ] = { "ftoiz", 1, { ADD, ADD }, QPU_OP_READS_FLOAT },
    [QPU_OP_FTOUZ] = { "ftouz", 1, { ADD, ADD }, QPU_OP_READS_FLOAT },
    [QPU_OP_FTOC] = { "ftoc", 1, { ADD, ADD }, QPU_OP_READS_FLOAT },
    [QPU_OP_ITOF] = { "itof", 1, { ADD, ADD }, QPU_OP_WRITES_FLOAT },
    [QPU_OP_UTOF] = { "utof", 1, { ADD, ADD }, QPU_OP_WRITES_FLOAT },
    [QPU_OP_VFPACK] = { "vfpack", 2, { ADD, ADD }, FLOAT },
    [QPU_OP_VFMIN] = { "vfmin", 2, { ADD, ADD }, FLOAT | QPU_OP_COMMUTES },
    [QPU_OP_VFMAX] = { "vfmax", 2, { ADD, ADD }, FLOAT | QPU_OP_COMMUTES },
    [QPU_OP_VFMUL] = { "vfmul", 2, { MUL, MUL }, FLOAT | QPU_OP_COMMUTES },
    [QPU_OP_VPACK] = { "vpack", 2, { 0, ADD }, 0 },
    [QPU_OP_V8PACK] = { "v8pack", 2, { 0, ADD }, 0 },
    [QPU_OP_V10PACK] = { "v10pack", 2, { 0, ADD }, 0 },
    [QPU_OP_V11FPACK] = { "v11fpack", 2, { 0, ADD }, QPU_OP_READS_FLOAT },
    [QPU_OP_FTOUNORM16] = { "ftounorm16", 1, { 0, MUL }, QPU_OP_READS_FLOAT },
    [QPU_OP_FTOSNORM16] = { "ftosnorm16", 1, { 0, MUL }, QPU_OP_READS_FLOAT },
    [QPU_OP_VFTOUNORM8] = { "vftounorm8", 1, { 0, MUL }, QPU_OP_READS_FLOAT },
    [QPU_OP_VFTOSNORM8] = { "vftosnorm8", 1, { 0, MUL }, QPU_OP_READS_FLOAT },
    [QPU_OP_VFTOUNORM10LO] = { "vftounorm10lo", 1, { 0, MUL }, QPU_OP_READS_FLOAT },
    [QPU_OP_VFTOUNORM10HI] = { "vftounorm10hi", 1, { 0, MUL }, QPU_OP_READS_FLOAT },
    [QPU_OP_RECIP] = { "recip", 1, { ADD, ADD }, FLOAT | QPU_OP_IS_SFU },
    [QPU_OP_RSQRT] = { "rsqrt", 1, { ADD, ADD }, FLOAT | QPU_OP_IS_SFU },
    [QPU_OP_EXP] = { "exp", 1, { ADD, ADD }, FLOAT | QPU_OP_IS_SFU },
    [QPU_OP_LOG] = { "log", 1, { ADD, ADD }, FLOAT | QPU_OP_IS_SFU },
    [QPU_OP_SIN] = { "sin", 1, { ADD, ADD }, FLOAT | QPU_OP_IS_SFU },
    [QPU_OP_RSQRT2] = { "rsqrt2", 1, { ADD, ADD }, FLOAT | QPU_OP_IS_SFU },
    [QPU_OP_ROT] = { "rot", 2, { 0, ADD }, QPU_OP_IS_SFU },
    [QPU_OP_ROTQ] = { "rotq", 2, { 0, ADD }, QPU_OP_IS_SFU },
    [QPU_OP_SHUFFLE] = { "shuffle", 2, { 0, ADD }, QPU_OP_IS_SFU },
    [QPU_OP_BALLOT] = { "ballot", 1, { 0, ADD }, QPU_OP_IS_SFU | QPU_OP_READS_MSF },
    [QPU_OP_BCASTF] = { "bcastf", 1, { 0, ADD }, QPU_OP_IS_SFU | QPU_OP_READS_MSF },
    [QPU_OP_ALLEQ] = { "alleq", 1, { 0, ADD }, QPU_OP_IS_SFU | QPU_OP_READS_MSF },
    [QPU_OP_ALLFEQ] = { "allfeq", 1, { 0, ADD }, QPU_OP_IS_SFU | QPU_OP_READS_MSF | QPU_OP_READS_FLOAT },
    [QPU_OP_VFLA] = { "vfla", 0, { ADD, ADD }, QPU_OP_READS_FLAGS },
    [QPU_OP_VFLNA] = { "vflna", 0, { ADD, ADD }, QPU_OP_READS_FLAGS },
    [QPU_OP_VFLB] = { "vflb", 0, { ADD, ADD }, QPU_OP_READS_FLAGS },
    [QPU_OP_VFLNB] = { "vflnb", 0, { ADD, ADD }, QPU_OP_READS_FLAGS },
    [QPU_OP_FLAPUSH] = { "flapush", 1, { ADD, ADD }, QPU_OP_READS_FLAGS },
    [QPU_OP_FLBPUSH] = { "flbpush", 1, { ADD, ADD }, QPU_OP_READS_FLAGS },
    [QPU_OP_FLPOP] = { "flpop", 1, { ADD, ADD }, 0 },
    [QPU_OP_FLAFIRST] = { "flafirst", 0, { ADD, ADD }, QPU_OP_READS_FLAGS },
    [QPU_OP_FLNAFIRST] = { "flnafirst", 0, { ADD, ADD }, QPU_OP_READS_FLAGS },
    [QPU_OP_TIDX] = { "tidx", 0, { ADD, ADD }, 0 },
    [QPU_OP_EIDX] = { "eidx", 0, { ADD, ADD }, 0 },
    [QPU_OP_LR] = { "lr", 0, { ADD, ADD }, 0 },
    [QPU_OP_MSF] = { "msf", 0, { ADD, ADD }, QPU_OP_READS_MSF },
    [QPU_OP_SETMSF] = { "setmsf", 1, { ADD, ADD }, 0 },
    [QPU_OP_BARRIERID] = { "barrierid", 0, { ADD, ADD }, 0 },
    [QPU_OP_TMUWT] = { "tmuwt", 0, { ADD, ADD }, 0 },
    [QPU_OP_XCD] = { "xcd", 0, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_YCD] = { "ycd", 0, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_FXCD] = { "fxcd", 0, { ADD, ADD }, QPU_OP_FOR_GRAPHICS | QPU_OP_WRITES_FLOAT },
    [QPU_OP_FYCD] = { "fycd", 0, { ADD, ADD }, QPU_OP_FOR_GRAPHICS | QPU_OP_WRITES_FLOAT },
    [QPU_OP_REVF] = { "revf", 0, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_SETREVF] = { "setrevf", 1, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_IID] = { "iid", 0, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_SAMPID] = { "sampid", 0, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_VPMSETUP] = { "vpmsetup", 1, { ADD, 0 }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_VPMWT] = { "vpmwt", 0, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_LDVPMV_IN] = { "ldvpmv_in", 1, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_LDVPMV_OUT] = { "ldvpmv_out", 1, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_LDVPMD_IN] = { "ldvpmd_in", 1, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_LDVPMD_OUT] = { "ldvpmd_out", 1, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_LDVPMP] = { "ldvpmp", 1, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_LDVPMG_IN] = { "ldvpmg_in", 2, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_LDVPMG_OUT] = { "ldvpmg_out", 2, { ADD, ADD }, QPU_OP_FOR_GRAPHICS },
    [QPU_OP_STVPMV] = { "stvpmv", 2, { ADD, ADD }, QPU_OP_FOR_GRAPHICS | QPU_OP_NO_DESTINATION },
    [QPU_OP_STVPMD] = { "stvpmd", 2, { ADD, ADD }, QPU_OP_FOR_GRAPHICS | QPU_OP_NO_DESTINATION },
    [QPU_OP_STVPMP] = { "stvpmp", 2, { ADD, ADD }, QPU_OP_FOR_GRAPHICS | QPU_OP_NO_DESTINATION },
};

/* Names on 4.2 and on 7.1, properties. */
const struct qpu_magic_info qpu_magics[QPU_MAGIC_COUNT] = {
    [QPU_MAGIC_R0] = { { "r0", NULL }, QPU_MAGIC_IS_ACCUMULATOR },
    [QPU_MAGIC_R1] = { { "r1", NULL }, QPU_MAGIC_IS_ACCUMULATOR },
    [QPU_MAGIC_R2] = { { "r2", NULL }, QPU_MAGIC_IS_ACCUMULATOR },
    [QPU_MAGIC_R3] = { { "r3", NULL }, QPU_MAGIC_IS_ACCUMULATOR },
    [QPU_MAGIC_R4] = { { "r4", NULL }, QPU_MAGIC_IS_ACCUMULATOR },
    [QPU_MAGIC_QUAD] = { { "r5", "quad" }, 0 },
    [QPU_MAGIC_DISCARD] = { { "-", "-" }, 0 },
    [QPU_MAGIC_TLB] = { { "tlb", "tlb" }, QPU_MAGIC_FOR_GRAPHICS },
    [QPU_MAGIC_TLBU] = { { "tlbu", "tlbu" }, QPU_MAGIC_FOR_GRAPHICS | QPU_MAGIC_TAKES_UNIFORM },
    [QPU_MAGIC_UNIFA] = { { "unifa", "unifa" }, 0 },
    [QPU_MAGIC_TMUL] = { { "tmul", "tmul" }, QPU_MAGIC_FOR_GRAPHICS },
    [QPU_MAGIC_TMUD] = { { "tmud", "tmud" }, QPU_MAGIC_IS_TMU },
    [QPU_MAGIC_TMUA] = { { "tmua", "tmua" }, QPU_MAGIC_IS_TMU | QPU_MAGIC_LAUNCHES },
    [QPU_MAGIC_TMUAU] = { { "tmuau", "tmuau" }, QPU_MAGIC_IS_TMU | QPU_MAGIC_LAUNCHES | QPU_MAGIC_TAKES_UNIFORM },
    [QPU_MAGIC_VPM] = { { "vpm", "vpm" }, QPU_MAGIC_FOR_GRAPHICS },
    [QPU_MAGIC_VPMU] = { { "vpmu", "vpmu" }, QPU_MAGIC_FOR_GRAPHICS | QPU_MAGIC_TAKES_UNIFORM },
    [QPU_MAGIC_SYNC] = { { "sync", "sync" }, QPU_MAGIC_IS_SYNC },
    [QPU_MAGIC_SYNCU] = { { "syncu", "syncu" }, QPU_MAGIC_IS_SYNC | QPU_MAGIC_TAKES_UNIFORM },
    [QPU_MAGIC_SYNCB] = { { "syncb", "syncb" }, QPU_MAGIC_IS_SYNC },
    [QPU_MAGIC_RECIP] = { { "recip", NULL }, QPU_MAGIC_IS_OLD_SFU },
    [QPU_MAGIC_RSQRT] = { { "rsqrt", NULL }, QPU_MAGIC_IS_OLD_SFU },
    [QPU_MAGIC_EXP] = { { "exp", NULL }, QPU_MAGIC_IS_OLD_SFU },
    [QPU_MAGIC_LOG] = { { "log", NULL }, QPU_MAGIC_IS_OLD_SFU },
    [QPU_MAGIC_SIN] = { { "sin", NULL }, QPU_MAGIC_IS_OLD_SFU },
    [QPU_MAGIC_RSQRT2] = { { "rsqrt2", NULL }, QPU_MAGIC_IS_OLD_SFU },
    [QPU_MAGIC_TMUC] = { { "tmuc", "tmuc" }, QPU_MAGIC_IS_TMU },
    [QPU_MAGIC_TMUS] = { { "tmus", "tmus" }, TEXTURE | QPU_MAGIC_LAUNCHES },
    [QPU_MAGIC_TMUT] = { { "tmut", "tmut" }, TEXTURE },
    [QPU_MAGIC_TMUR] = { { "tmur", "tmur" }, TEXTURE },
    [QPU_MAGIC_TMUI] = { { "tmui", "tmui" }, TEXTURE },
    [QPU_MAGIC_TMUB] = { { "tmub", "tmub" }, TEXTURE },
    [QPU_MAGIC_TMUDREF] = { { "tmudref", "tmudref" }, TEXTURE },
    [QPU_MAGIC_TMUOFF] = { { "tmuoff", "tmuoff" }, TEXTURE },
    [QPU_MAGIC_TMUSCM] = { { "tmuscm", "tmuscm" }, TEXTURE | QPU_MAGIC_LAUNCHES },
    [QPU_MAGIC_TMUSF] = { { "tmusf", "tmusf" }, TEXTURE | QPU_MAGIC_LAUNCHES },
    [QPU_MAGIC_TMUSLOD] = { { "tmuslod", "tmuslod" }, TEXTURE | QPU_MAGIC_LAUNCHES },
    [43] = { { "tmuhs", "tmuhs" }, TEXTURE },
    [44] = { { "tmuhscm", "tmuhscm" }, TEXTURE },
    [45] = { { "tmuhsf", "tmuhsf" }, TEXTURE },
    [46] = { { "tmuhslod", "tmuhslod" }, TEXTURE },
    [QPU_MAGIC_REP] = { { "r5rep", "rep" }, 0 },
};

const struct qpu_implicit_writes qpu_implicit_writes[QPU_VERSIONS] = {
    { .uniform = QPU_REGISTER_R5, .broadcast = QPU_REGISTER_R5, .old_sfu = QPU_REGISTER_R4 },
    { .uniform = QPU_REGISTER_RF0, .broadcast = QPU_REGISTER_RF0, .old_sfu = QPU_NO_REGISTER },
};

uint32_t qpu_written_register(enum qpu_version version, struct qpu_destination destination)
{
    if (!destination.magic)
        return destination.index;
    const struct qpu_implicit_writes *implicit = &qpu_implicit_writes[qpu_version_index(version)];
    const uint32_t properties = qpu_magics[destination.index].properties;
    if (properties & QPU_MAGIC_IS_ACCUMULATOR)
        return (uint32_t)QPU_REGISTER_R0 + destination.index;
    if (properties & QPU_MAGIC_IS_OLD_SFU)
        return implicit->old_sfu;
    if (destination.index == QPU_MAGIC_QUAD || destination.index == QPU_MAGIC_REP)
        return implicit->broadcast;
    return QPU_NO_REGISTER;
}

static bool takes_uniform(struct qpu_destination destination)
{
    return destination.magic && (qpu_magics[destination.index].properties & QPU_MAGIC_TAKES_UNIFORM);
}

uint32_t qpu_uniforms_taken(const struct qpu_instruction *instruction)
{
    if (instruction->is_branch)
        return instruction->branch.moves_uniforms && instruction->branch.uniform_target <= QPU_TARGET_RELATIVE;

    /* No signal set holds two of these. */
    uint32_t count =
        (instruction->signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFRF | QPU_SIGNAL_LDTLBU | QPU_SIGNAL_WRTMUC)) != 0;
    if (instruction->signals & QPU_SIGNALS_WITH_DESTINATION)
        count += takes_uniform(instruction->signal_destination);
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
        const struct qpu_alu *alu = &instruction->alus[unit];
        count += !(qpu_ops[alu->op].properties & QPU_OP_NO_DESTINATION) && takes_uniform(alu->destination);
    }
    return count;
}
