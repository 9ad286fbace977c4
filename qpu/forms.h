/* The layout of a word, which the encoder and the decoder share. Private to this folder. */
#ifndef QPU_FORMS_H
#define QPU_FORMS_H

#include "qpu/instruction.h"

/* The lowest bit of each field. */
enum {
    QPU_AT_MUL_OPCODE = 58,
    QPU_AT_SIGNALS = 53,
    QPU_AT_CONDITIONS = 46,
    QPU_AT_MAGIC = 44,       /* the add ALU's bit, then the mul ALU's */
    QPU_AT_DESTINATION = 32, /* the add ALU's six bits, then the mul ALU's */
    QPU_AT_ADD_OPCODE = 24,
    QPU_AT_RADDR_C = 18, /* 4.2: the mul ALU's muxes */
    QPU_AT_RADDR_D = 12, /* 4.2: the add ALU's muxes */
    QPU_AT_RADDR_A = 6,
    QPU_AT_RADDR_B = 0,

    QPU_AT_BRANCH_TAG = 56,
    QPU_AT_OFFSET_LOW = 32, /* bits 23:3 of the offset, above the condition */
    QPU_AT_BRANCH_CONDITION = 32,
    QPU_AT_LINK = 23,
    QPU_AT_BRANCH_LANES = 21,
    QPU_AT_UNIFORM_TARGET = 15,
    QPU_AT_MOVES_UNIFORMS = 14,
    QPU_AT_TARGET = 12,
};

enum {
    QPU_BRANCH_TAG = 2,
    QPU_OFFSET_LOW_MASK = 0xfffff8,
    QPU_MUX_PORT_A = 6,
    QPU_MUX_PORT_B = 7,
    QPU_SELECTOR_BITS = 6,
    QPU_FORM_EXISTS = 0x8000,
    QPU_CODE_EXISTS = 0x80,
    QPU_MODIFIERS = 16, /* room for either enum qpu_pack or enum qpu_unpack */
};

enum qpu_code_set {
    QPU_CODES_PLAIN, /* no field, so no modifier */
    QPU_CODES_PACK,
    QPU_CODES_FLOAT,
    QPU_CODES_HALF,
    QPU_CODES_CLAMP,
    QPU_CODES_PAIR,
    QPU_CODES_INTEGER,
    QPU_CODE_SETS
};

/* The code of each pack or unpack, with QPU_CODE_EXISTS. */
extern const uint8_t qpu_modifier_codes[QPU_CODE_SETS][QPU_MODIFIERS];

struct qpu_field {
    uint8_t codes; /* enum qpu_code_set */
    uint8_t mask, shift;
};

/* An op is spelt by a key: its opcode above a selector of six bits (4.2: mux b above mux a; 7.1: the read address of
 * input b), in which the bits of real inputs are 0. The key is `base` plus the codes of the fields. */
struct qpu_form {
    uint16_t base; /* with QPU_FORM_EXISTS */
    uint16_t field_bits;
    struct qpu_field fields[3]; /* the pack, then each input's unpack */
};

/* By version, ALU and op. Ops that other fields tell apart have the same form. */
extern const struct qpu_form *const qpu_forms[QPU_VERSIONS][QPU_ALUS];

/* The imm signals, above enum qpu_signal. On 7.1 the next three bits are imm_b, imm_c and imm_d. */
enum {
    QPU_SIGNAL_IMMEDIATE = 1 << QPU_SIGNAL_COUNT
};

/* The signal sets, as ROW(code, signals), for a table one way and a switch the other. */
/* clang-format off */
#define QPU_SHARED_SIGNAL_SETS(ROW) \
    ROW(0, 0) \
    ROW(1, QPU_SIGNAL_THRSW) \
    ROW(2, QPU_SIGNAL_LDUNIF) \
    ROW(3, QPU_SIGNAL_THRSW | QPU_SIGNAL_LDUNIF) \
    ROW(4, QPU_SIGNAL_LDTMU) \
    ROW(5, QPU_SIGNAL_THRSW | QPU_SIGNAL_LDTMU) \
    ROW(6, QPU_SIGNAL_LDTMU | QPU_SIGNAL_LDUNIF) \
    ROW(7, QPU_SIGNAL_THRSW | QPU_SIGNAL_LDTMU | QPU_SIGNAL_LDUNIF) \
    ROW(8, QPU_SIGNAL_LDVARY) \
    ROW(9, QPU_SIGNAL_THRSW | QPU_SIGNAL_LDVARY) \
    ROW(10, QPU_SIGNAL_LDVARY | QPU_SIGNAL_LDUNIF) \
    ROW(11, QPU_SIGNAL_THRSW | QPU_SIGNAL_LDVARY | QPU_SIGNAL_LDUNIF) \
    ROW(12, QPU_SIGNAL_LDUNIFRF) \
    ROW(13, QPU_SIGNAL_THRSW | QPU_SIGNAL_LDUNIFRF) \
    ROW(16, QPU_SIGNAL_LDTLB) \
    ROW(17, QPU_SIGNAL_LDTLBU) \
    ROW(18, QPU_SIGNAL_WRTMUC) \
    ROW(19, QPU_SIGNAL_THRSW | QPU_SIGNAL_WRTMUC) \
    ROW(20, QPU_SIGNAL_LDVARY | QPU_SIGNAL_WRTMUC) \
    ROW(21, QPU_SIGNAL_THRSW | QPU_SIGNAL_LDVARY | QPU_SIGNAL_WRTMUC) \
    ROW(22, QPU_SIGNAL_UCB) \
    ROW(24, QPU_SIGNAL_LDUNIFA) \
    ROW(25, QPU_SIGNAL_LDUNIFARF)

#define QPU_SIGNAL_SETS_42(ROW) \
    QPU_SHARED_SIGNAL_SETS(ROW) \
    ROW(14, QPU_SIGNAL_IMMEDIATE | QPU_SIGNAL_LDVARY) \
    ROW(15, QPU_SIGNAL_IMMEDIATE) \
    ROW(23, QPU_SIGNAL_ROTATE) \
    ROW(31, QPU_SIGNAL_IMMEDIATE | QPU_SIGNAL_LDTMU)

#define QPU_SIGNAL_SETS_71(ROW) \
    QPU_SHARED_SIGNAL_SETS(ROW) \
    ROW(14, QPU_SIGNAL_IMMEDIATE) \
    ROW(15, QPU_SIGNAL_IMMEDIATE << 1) \
    ROW(26, QPU_SIGNAL_LDTMU | QPU_SIGNAL_WRTMUC) \
    ROW(27, QPU_SIGNAL_THRSW | QPU_SIGNAL_LDTMU | QPU_SIGNAL_WRTMUC) \
    ROW(30, QPU_SIGNAL_IMMEDIATE << 2) \
    ROW(31, QPU_SIGNAL_IMMEDIATE << 3)
/* clang-format on */

/* Pairs of ops that share a form: the second is meant if the first input's rank is the greater. Each second op follows
 * its first in enum qpu_op. */
static inline bool qpu_op_is_first_of_pair(uint32_t op)
{
    return op == QPU_OP_FADD || op == QPU_OP_FMIN;
}

static inline bool qpu_op_is_second_of_pair(uint32_t op)
{
    return op == QPU_OP_FADDNF || op == QPU_OP_FMAX;
}

/* `source` is the mux on 4.2 and the read address on 7.1. */
static inline uint32_t qpu_input_rank(enum qpu_version version, struct qpu_input input, uint32_t source)
{
    const bool immediate_last = version == QPU_V71 && input.kind == QPU_INPUT_IMMEDIATE;
    return (immediate_last ? 256u : 0) + 64u * (qpu_modifier_codes[QPU_CODES_FLOAT][input.unpack] & 3u) + source;
}

/* The loads from the VPM whose magic bit means the next op, `_out`. */
static inline bool qpu_op_has_out_twin(uint32_t op)
{
    return op == QPU_OP_LDVPMV_IN || op == QPU_OP_LDVPMD_IN || op == QPU_OP_LDVPMG_IN;
}

#endif
