/* A decoded QPU instruction, the same for both V3D versions, and the facts about its parts.
 *
 * A zeroed instruction is a no-op. Fields are bytes, so that instructions are cheap to copy; each names its enum.
 * qpu/encoding.h turns instructions into words and back. */
#ifndef QPU_INSTRUCTION_H
#define QPU_INSTRUCTION_H

#include "base/common.h"
#include "qpu/version.h"

enum {
    QPU_RF_REGISTERS = 64,
    QPU_ACCUMULATORS = 6,
    QPU_SMALL_IMMEDIATES = 48,
    QPU_BRANCH_DELAY_SLOTS = 3,
    QPU_SWITCH_DELAY_SLOTS = 2,
    QPU_UNIFA_DELAY = 4, /* from a write of unifa to the first load from it, or branch (R12, R21) */
};

/* clang-format off */
enum qpu_op {
    QPU_OP_NOP,
    /* Integers */
    QPU_OP_MOV, QPU_OP_ADD, QPU_OP_SUB, QPU_OP_NEG, QPU_OP_MIN, QPU_OP_MAX, QPU_OP_UMIN, QPU_OP_UMAX,
    QPU_OP_SHL, QPU_OP_SHR, QPU_OP_ASR, QPU_OP_ROR, QPU_OP_AND, QPU_OP_OR, QPU_OP_XOR, QPU_OP_NOT, QPU_OP_CLZ,
    QPU_OP_VADD, QPU_OP_VSUB, QPU_OP_UMUL24, QPU_OP_SMUL24, QPU_OP_MULTOP,
    /* Floats */
    QPU_OP_FMOV, QPU_OP_FADD, QPU_OP_FADDNF, QPU_OP_FSUB, QPU_OP_FMUL, QPU_OP_FMIN, QPU_OP_FMAX, QPU_OP_FCMP,
    QPU_OP_FROUND, QPU_OP_FTRUNC, QPU_OP_FFLOOR, QPU_OP_FCEIL, QPU_OP_FDX, QPU_OP_FDY,
    QPU_OP_FTOIN, QPU_OP_FTOIZ, QPU_OP_FTOUZ, QPU_OP_FTOC, QPU_OP_ITOF, QPU_OP_UTOF,
    /* Half floats and packing */
    QPU_OP_VFPACK, QPU_OP_VFMIN, QPU_OP_VFMAX, QPU_OP_VFMUL,
    QPU_OP_VPACK, QPU_OP_V8PACK, QPU_OP_V10PACK, QPU_OP_V11FPACK, QPU_OP_FTOUNORM16, QPU_OP_FTOSNORM16,
    QPU_OP_VFTOUNORM8, QPU_OP_VFTOSNORM8, QPU_OP_VFTOUNORM10LO, QPU_OP_VFTOUNORM10HI,
    /* Special functions */
    QPU_OP_RECIP, QPU_OP_RSQRT, QPU_OP_EXP, QPU_OP_LOG, QPU_OP_SIN, QPU_OP_RSQRT2,
    /* Across lanes */
    QPU_OP_ROT, QPU_OP_ROTQ, QPU_OP_SHUFFLE, QPU_OP_BALLOT, QPU_OP_BCASTF, QPU_OP_ALLEQ, QPU_OP_ALLFEQ,
    /* Flags as values */
    QPU_OP_VFLA, QPU_OP_VFLNA, QPU_OP_VFLB, QPU_OP_VFLNB, QPU_OP_FLAPUSH, QPU_OP_FLBPUSH, QPU_OP_FLPOP,
    QPU_OP_FLAFIRST, QPU_OP_FLNAFIRST,
    /* The thread's state */
    QPU_OP_TIDX, QPU_OP_EIDX, QPU_OP_LR, QPU_OP_MSF, QPU_OP_SETMSF, QPU_OP_BARRIERID, QPU_OP_TMUWT,
    /* Graphics only */
    QPU_OP_XCD, QPU_OP_YCD, QPU_OP_FXCD, QPU_OP_FYCD, QPU_OP_REVF, QPU_OP_SETREVF, QPU_OP_IID, QPU_OP_SAMPID,
    QPU_OP_VPMSETUP, QPU_OP_VPMWT, QPU_OP_LDVPMV_IN, QPU_OP_LDVPMV_OUT, QPU_OP_LDVPMD_IN, QPU_OP_LDVPMD_OUT,
    QPU_OP_LDVPMP, QPU_OP_LDVPMG_IN, QPU_OP_LDVPMG_OUT, QPU_OP_STVPMV, QPU_OP_STVPMD, QPU_OP_STVPMP,
    QPU_OP_COUNT
};

/* The magic write addresses, by their numbers. */
enum qpu_magic {
    QPU_MAGIC_R0, QPU_MAGIC_R1, QPU_MAGIC_R2, QPU_MAGIC_R3, QPU_MAGIC_R4,
    QPU_MAGIC_QUAD, /* the first lane of each quad, into r5 (4.2, spelt "r5") or rf0 (7.1) */
    QPU_MAGIC_DISCARD,
    QPU_MAGIC_TLB, QPU_MAGIC_TLBU, QPU_MAGIC_UNIFA, QPU_MAGIC_TMUL, QPU_MAGIC_TMUD, QPU_MAGIC_TMUA, QPU_MAGIC_TMUAU,
    QPU_MAGIC_VPM, QPU_MAGIC_VPMU, QPU_MAGIC_SYNC, QPU_MAGIC_SYNCU, QPU_MAGIC_SYNCB,
    QPU_MAGIC_RECIP, QPU_MAGIC_RSQRT, QPU_MAGIC_EXP, QPU_MAGIC_LOG, QPU_MAGIC_SIN, QPU_MAGIC_RSQRT2,
    QPU_MAGIC_TMUC = 32,
    QPU_MAGIC_TMUS, QPU_MAGIC_TMUT, QPU_MAGIC_TMUR, QPU_MAGIC_TMUI, QPU_MAGIC_TMUB, QPU_MAGIC_TMUDREF, QPU_MAGIC_TMUOFF,
    QPU_MAGIC_TMUSCM, QPU_MAGIC_TMUSF, QPU_MAGIC_TMUSLOD, /* 43 to 46 are for textures too, but nothing uses them */
    QPU_MAGIC_REP = 55,  /* lane 0 to all lanes, into r5 (4.2, spelt "r5rep") or rf0 (7.1) */
    QPU_MAGIC_COUNT = 64
};

enum qpu_pack { QPU_PACK_NONE, QPU_PACK_L, QPU_PACK_H, QPU_PACK_COUNT };

enum qpu_unpack {
    QPU_UNPACK_NONE,
    QPU_UNPACK_ABS, QPU_UNPACK_L, QPU_UNPACK_H,                  /* floats */
    QPU_UNPACK_SAT, QPU_UNPACK_NSAT, QPU_UNPACK_MAX0,            /* 7.1 fmov */
    QPU_UNPACK_FF, QPU_UNPACK_LL, QPU_UNPACK_HH, QPU_UNPACK_SWP, /* pairs of half floats */
    QPU_UNPACK_UL, QPU_UNPACK_UH, QPU_UNPACK_IL, QPU_UNPACK_IH,  /* 7.1 mov */
    QPU_UNPACK_COUNT
};

enum qpu_condition { QPU_ALWAYS, QPU_IF_A, QPU_IF_B, QPU_IF_NOT_A, QPU_IF_NOT_B, QPU_CONDITION_COUNT };

/* The values are the hardware's codes: 1 to 3 push, 4 to 15 update. */
enum qpu_flag_write {
    QPU_FLAGS_NONE, QPU_PUSH_Z, QPU_PUSH_N, QPU_PUSH_C,
    QPU_AND_Z, QPU_AND_NZ, QPU_NOR_NZ, QPU_NOR_Z,
    QPU_AND_N, QPU_AND_NN, QPU_NOR_NN, QPU_NOR_N,
    QPU_AND_C, QPU_AND_NC, QPU_NOR_NC, QPU_NOR_C,
    QPU_FLAG_WRITE_COUNT
};

/* The values of the next three are the hardware's codes. */
enum qpu_branch_condition {
    QPU_BRANCH_ALWAYS, QPU_BRANCH_A0 = 2, QPU_BRANCH_NOT_A0,
    QPU_BRANCH_ALL_A, QPU_BRANCH_ANY_NOT_A, QPU_BRANCH_ANY_A, QPU_BRANCH_ALL_NOT_A
};

/* Which lanes an any or all condition counts: the field msfign. */
enum qpu_branch_lanes { QPU_ALL_LANES, QPU_LIVE_LANES /* p */, QPU_LIVE_QUADS /* q */ };

enum qpu_target { QPU_TARGET_ABSOLUTE, QPU_TARGET_RELATIVE, QPU_TARGET_LINK, QPU_TARGET_REGISTER };

enum qpu_input_kind { QPU_INPUT_RF, QPU_INPUT_ACCUMULATOR, QPU_INPUT_IMMEDIATE };

enum qpu_unit { QPU_ADD_ALU, QPU_MUL_ALU, QPU_ALUS };
/* clang-format on */

/* The imm signals are not here: they follow from the inputs. */
enum qpu_signal {
    QPU_SIGNAL_THRSW = 1 << 0,
    QPU_SIGNAL_LDTMU = 1 << 1,
    QPU_SIGNAL_LDVARY = 1 << 2,
    QPU_SIGNAL_LDUNIF = 1 << 3,
    QPU_SIGNAL_LDUNIFRF = 1 << 4,
    QPU_SIGNAL_LDUNIFA = 1 << 5,
    QPU_SIGNAL_LDUNIFARF = 1 << 6,
    QPU_SIGNAL_LDTLB = 1 << 7,
    QPU_SIGNAL_LDTLBU = 1 << 8,
    QPU_SIGNAL_WRTMUC = 1 << 9,
    QPU_SIGNAL_UCB = 1 << 10,
    QPU_SIGNAL_ROTATE = 1 << 11,
    QPU_SIGNAL_COUNT = 12,

    QPU_SIGNALS_WITH_DESTINATION = QPU_SIGNAL_LDTMU | QPU_SIGNAL_LDVARY | QPU_SIGNAL_LDUNIFRF | QPU_SIGNAL_LDUNIFARF |
                                   QPU_SIGNAL_LDTLB | QPU_SIGNAL_LDTLBU,
    QPU_SIGNALS_FOR_GRAPHICS =
        QPU_SIGNAL_LDVARY | QPU_SIGNAL_LDTLB | QPU_SIGNAL_LDTLBU | QPU_SIGNAL_WRTMUC | QPU_SIGNAL_UCB,
};

struct qpu_input {
    uint8_t kind;   /* enum qpu_input_kind */
    uint8_t index;  /* of the register or accumulator, or the small immediate's number */
    uint8_t unpack; /* enum qpu_unpack */
};

struct qpu_destination {
    bool magic;
    uint8_t index; /* enum qpu_magic, or an rf register */
    uint8_t pack;  /* enum qpu_pack */
};

/* What one ALU does. The encoder ignores the inputs and the destination that `op` does not have. */
struct qpu_alu {
    uint8_t op;        /* enum qpu_op */
    uint8_t condition; /* enum qpu_condition */
    uint8_t flags;     /* enum qpu_flag_write */
    struct qpu_destination destination;
    struct qpu_input inputs[2];
};

struct qpu_branch {
    int32_t offset;         /* bytes; relative: 8 * (target's index - branch's index - 4) */
    uint8_t condition;      /* enum qpu_branch_condition */
    uint8_t lanes;          /* enum qpu_branch_lanes */
    uint8_t target;         /* enum qpu_target */
    bool moves_uniforms;    /* ub */
    uint8_t uniform_target; /* enum qpu_target, if `moves_uniforms` */
    uint8_t rf;             /* for either QPU_TARGET_REGISTER */
    bool link;
};

struct qpu_instruction {
    struct qpu_alu alus[QPU_ALUS];
    uint16_t signals; /* enum qpu_signal */
    struct qpu_destination signal_destination;
    uint8_t rotation;  /* with QPU_SIGNAL_ROTATE: 1 to 15 lanes, or 0 to take the count from r5; more is untested */
    bool misuses_port; /* the decoder met a word that breaks R2; the encoder ignores this */
    bool is_branch;    /* then only `branch` counts; the decoder leaves the rest zero */
    struct qpu_branch branch;
};

enum qpu_op_property {
    QPU_OP_READS_FLOAT = 1 << 0, /* its inputs are 32-bit floats or pairs of half floats */
    QPU_OP_WRITES_FLOAT = 1 << 1,
    QPU_OP_IS_SFU = 1 << 2,   /* "SFU-class" in the rules */
    QPU_OP_COMMUTES = 1 << 3, /* in its result; the C flag of min and max does depend on the order */
    QPU_OP_READS_FLAGS = 1 << 4,
    QPU_OP_READS_MSF = 1 << 5,
    QPU_OP_NO_DESTINATION = 1 << 6,
    QPU_OP_FOR_GRAPHICS = 1 << 7,
};

enum {
    QPU_ON_ADD = 1 << QPU_ADD_ALU,
    QPU_ON_MUL = 1 << QPU_MUL_ALU,
};

struct qpu_op_info {
    const char *name;
    uint8_t inputs;
    uint8_t alus[QPU_VERSIONS]; /* QPU_ON_ADD and QPU_ON_MUL; 0 if the version lacks the op */
    uint8_t properties;         /* enum qpu_op_property */
};

/* By enum qpu_op. mov counts as on both ALUs of 4.2, where the encoder spells the add ALU's as `or a, a`. */
extern const struct qpu_op_info qpu_ops[QPU_OP_COUNT];

static inline bool qpu_op_runs_on(enum qpu_version version, enum qpu_op op, enum qpu_unit unit)
{
    return (qpu_ops[op].alus[qpu_version_index(version)] >> unit) & 1;
}

enum qpu_magic_property {
    QPU_MAGIC_IS_ACCUMULATOR = 1 << 0, /* r0 to r4: an ordinary write */
    QPU_MAGIC_IS_TMU = 1 << 1,
    QPU_MAGIC_LAUNCHES = 1 << 2,
    QPU_MAGIC_IS_SYNC = 1 << 3,
    QPU_MAGIC_IS_OLD_SFU = 1 << 4,
    QPU_MAGIC_TAKES_UNIFORM = 1 << 5,
    QPU_MAGIC_FOR_GRAPHICS = 1 << 6,
};

struct qpu_magic_info {
    const char *names[QPU_VERSIONS]; /* NULL where the address is reserved */
    uint8_t properties;              /* enum qpu_magic_property */
};

extern const struct qpu_magic_info qpu_magics[QPU_MAGIC_COUNT];

/* All registers in one numbering: rf0 to rf63, then r0 to r5. */
enum {
    QPU_REGISTER_RF0 = 0,
    QPU_REGISTER_R0 = QPU_RF_REGISTERS,
    QPU_REGISTER_R4 = QPU_REGISTER_R0 + 4,
    QPU_REGISTER_R5 = QPU_REGISTER_R0 + 5,
    QPU_REGISTER_COUNT = QPU_REGISTER_R0 + QPU_ACCUMULATORS,
    QPU_NO_REGISTER = 0xff,
};

/* The registers that are written without being named. */
struct qpu_implicit_writes {
    uint8_t uniform;   /* by ldunif and ldunifa */
    uint8_t broadcast; /* by a write to QPU_MAGIC_QUAD or QPU_MAGIC_REP */
    uint8_t old_sfu;   /* by a write to a magic SFU address */
};

/* By qpu_version_index. */
extern const struct qpu_implicit_writes qpu_implicit_writes[QPU_VERSIONS];

/* The register that a write to `destination` changes, implicitly or not, or QPU_NO_REGISTER. */
uint32_t qpu_written_register(enum qpu_version version, struct qpu_destination destination);

/* The register that `input` reads, or QPU_NO_REGISTER. */
static inline uint32_t qpu_read_register(struct qpu_input input)
{
    if (input.kind == QPU_INPUT_IMMEDIATE)
        return QPU_NO_REGISTER;
    return input.index + (input.kind == QPU_INPUT_ACCUMULATOR ? (uint32_t)QPU_REGISTER_R0 : 0);
}

/* How many words the instruction takes from the uniform stream. More than one breaks R4. */
uint32_t qpu_uniforms_taken(const struct qpu_instruction *instruction);

/* The offset of a relative branch from one instruction to another, both given by index. */
static inline int32_t qpu_branch_offset(uint32_t branch, uint32_t target)
{
    return (int32_t)(8 * (target - branch - (1 + QPU_BRANCH_DELAY_SLOTS)));
}

/* The number of the small immediate with these bits, or -1. */
static inline int qpu_small_immediate(uint32_t bits)
{
    if (bits + 16 < 32)
        return (int)(bits & 31);
    const uint32_t exponent = (bits >> 23) - 119;
    return (bits & 0x7fffff) == 0 && exponent < 16 ? (int)(32 + exponent) : -1;
}

/* `number` is below QPU_SMALL_IMMEDIATES. */
static inline uint32_t qpu_small_immediate_bits(uint32_t number)
{
    if (number >= 32)
        return (number - 32 + 119) << 23;
    return number < 16 ? number : number - 32;
}

static inline struct qpu_input qpu_rf_input(uint32_t index)
{
    return (struct qpu_input){ .kind = QPU_INPUT_RF, .index = (uint8_t)index };
}

static inline struct qpu_input qpu_accumulator_input(uint32_t index)
{
    return (struct qpu_input){ .kind = QPU_INPUT_ACCUMULATOR, .index = (uint8_t)index };
}

static inline struct qpu_input qpu_immediate_input(uint32_t number)
{
    return (struct qpu_input){ .kind = QPU_INPUT_IMMEDIATE, .index = (uint8_t)number };
}

static inline struct qpu_destination qpu_rf_destination(uint32_t index)
{
    return (struct qpu_destination){ .index = (uint8_t)index };
}

static inline struct qpu_destination qpu_magic_destination(uint32_t address)
{
    return (struct qpu_destination){ .magic = true, .index = (uint8_t)address };
}

#endif
