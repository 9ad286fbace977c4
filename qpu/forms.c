/* The opcode tables, sections 6 to 10 of docs/hardware/qpu-encoding.md. */
#include "qpu/forms.h"

/* Where fields lie in a key. */
enum {
    MUX_B = 3,
    OPCODE = QPU_SELECTOR_BITS,
};

/* A field, as its code set, its width and its lowest bit. */
#define PLAIN QPU_CODES_PLAIN, 0, 0
#define PACK(shift) QPU_CODES_PACK, 2, shift
#define FLOAT(shift) QPU_CODES_FLOAT, 2, shift
#define HALF(shift) QPU_CODES_HALF, 2, shift
#define CLAMP(shift) QPU_CODES_CLAMP, 3, shift
#define PAIR(shift) QPU_CODES_PAIR, 3, shift
#define INTEGER(shift) QPU_CODES_INTEGER, 3, shift

#define FIELD(codes, width, shift)                                                                                     \
    {                                                                                                                  \
        codes, (1 << (width)) - 1, shift                                                                               \
    }
#define FIELD_BITS(codes, width, shift) (((1 << (width)) - 1) << (shift))
#define FORM(opcode, selector, pack, a, b)                                                                             \
    {                                                                                                                  \
        QPU_FORM_EXISTS | (opcode) << OPCODE | (selector), FIELD_BITS(pack) | FIELD_BITS(a) | FIELD_BITS(b),           \
        {                                                                                                              \
            FIELD(pack), FIELD(a), FIELD(b)                                                                            \
        }                                                                                                              \
    }
#define FIXED(opcode, selector) FORM(opcode, selector, PLAIN, PLAIN, PLAIN)
#define MUXES(b, a) ((b) << MUX_B | (a))

/* clang-format off */
#define SHARED_ADD_FORMS \
    [QPU_OP_FADD] = FORM(0, 0, PACK(OPCODE + 4), FLOAT(OPCODE + 2), FLOAT(OPCODE)), \
    [QPU_OP_FADDNF] = FORM(0, 0, PACK(OPCODE + 4), FLOAT(OPCODE + 2), FLOAT(OPCODE)), \
    [QPU_OP_VFPACK] = FORM(48, 0, PLAIN, HALF(OPCODE + 2), HALF(OPCODE)), \
    [QPU_OP_ADD] = FIXED(56, 0), \
    [QPU_OP_SUB] = FIXED(60, 0), \
    [QPU_OP_FSUB] = FORM(64, 0, PACK(OPCODE + 4), FLOAT(OPCODE + 2), FLOAT(OPCODE)), \
    [QPU_OP_MIN] = FIXED(120, 0), \
    [QPU_OP_MAX] = FIXED(121, 0), \
    [QPU_OP_UMIN] = FIXED(122, 0), \
    [QPU_OP_UMAX] = FIXED(123, 0), \
    [QPU_OP_SHL] = FIXED(124, 0), \
    [QPU_OP_SHR] = FIXED(125, 0), \
    [QPU_OP_ASR] = FIXED(126, 0), \
    [QPU_OP_ROR] = FIXED(127, 0), \
    [QPU_OP_FMIN] = FORM(128, 0, PACK(OPCODE + 4), FLOAT(OPCODE + 2), FLOAT(OPCODE)), \
    [QPU_OP_FMAX] = FORM(128, 0, PACK(OPCODE + 4), FLOAT(OPCODE + 2), FLOAT(OPCODE)), \
    [QPU_OP_VFMIN] = FORM(176, 0, PLAIN, PAIR(OPCODE), PLAIN), \
    [QPU_OP_AND] = FIXED(181, 0), \
    [QPU_OP_OR] = FIXED(182, 0), \
    [QPU_OP_XOR] = FIXED(183, 0), \
    [QPU_OP_VADD] = FIXED(184, 0), \
    [QPU_OP_VSUB] = FIXED(185, 0), \
    [QPU_OP_NOP] = FIXED(187, 0), \
    [QPU_OP_LDVPMG_IN] = FIXED(189, 0), \
    [QPU_OP_LDVPMG_OUT] = FIXED(189, 0), \
    [QPU_OP_VFMAX] = FORM(240, 0, PLAIN, PAIR(OPCODE), PLAIN)

#define SHARED_MUL_FORMS \
    [QPU_OP_ADD] = FIXED(1, 0), \
    [QPU_OP_SUB] = FIXED(2, 0), \
    [QPU_OP_UMUL24] = FIXED(3, 0), \
    [QPU_OP_VFMUL] = FORM(4, 0, PLAIN, PAIR(OPCODE), PLAIN), \
    [QPU_OP_SMUL24] = FIXED(9, 0), \
    [QPU_OP_MULTOP] = FIXED(10, 0), \
    [QPU_OP_FMUL] = FORM(16, 0, PACK(OPCODE + 4), FLOAT(OPCODE + 2), FLOAT(OPCODE))
/* clang-format on */

static const struct qpu_form add_42[QPU_OP_COUNT] = {
    SHARED_ADD_FORMS,
    [QPU_OP_NOT] = FIXED(186, MUXES(0, 0)),
    [QPU_OP_NEG] = FIXED(186, MUXES(1, 0)),
    [QPU_OP_FLAPUSH] = FIXED(186, MUXES(2, 0)),
    [QPU_OP_FLBPUSH] = FIXED(186, MUXES(3, 0)),
    [QPU_OP_FLPOP] = FIXED(186, MUXES(4, 0)),
    [QPU_OP_RECIP] = FIXED(186, MUXES(5, 0)),
    [QPU_OP_SETMSF] = FIXED(186, MUXES(6, 0)),
    [QPU_OP_SETREVF] = FIXED(186, MUXES(7, 0)),
    [QPU_OP_TIDX] = FIXED(187, MUXES(0, 1)),
    [QPU_OP_EIDX] = FIXED(187, MUXES(0, 2)),
    [QPU_OP_LR] = FIXED(187, MUXES(0, 3)),
    [QPU_OP_VFLA] = FIXED(187, MUXES(0, 4)),
    [QPU_OP_VFLNA] = FIXED(187, MUXES(0, 5)),
    [QPU_OP_VFLB] = FIXED(187, MUXES(0, 6)),
    [QPU_OP_VFLNB] = FIXED(187, MUXES(0, 7)),
    [QPU_OP_FXCD] = FORM(187, MUXES(1, 0), PACK(0), PLAIN, PLAIN),
    [QPU_OP_XCD] = FIXED(187, MUXES(1, 3)),
    [QPU_OP_FYCD] = FORM(187, MUXES(1, 4), PACK(0), PLAIN, PLAIN),
    [QPU_OP_YCD] = FIXED(187, MUXES(1, 7)),
    [QPU_OP_MSF] = FIXED(187, MUXES(2, 0)),
    [QPU_OP_REVF] = FIXED(187, MUXES(2, 1)),
    [QPU_OP_IID] = FIXED(187, MUXES(2, 2)),
    [QPU_OP_SAMPID] = FIXED(187, MUXES(2, 3)),
    [QPU_OP_BARRIERID] = FIXED(187, MUXES(2, 4)),
    [QPU_OP_TMUWT] = FIXED(187, MUXES(2, 5)),
    [QPU_OP_VPMWT] = FIXED(187, MUXES(2, 6)),
    [QPU_OP_FLAFIRST] = FIXED(187, MUXES(2, 7)),
    [QPU_OP_FLNAFIRST] = FIXED(187, MUXES(3, 0)),
    [QPU_OP_VPMSETUP] = FIXED(187, MUXES(3, 0)),
    [QPU_OP_LDVPMV_IN] = FIXED(188, MUXES(0, 0)),
    [QPU_OP_LDVPMV_OUT] = FIXED(188, MUXES(0, 0)),
    [QPU_OP_LDVPMD_IN] = FIXED(188, MUXES(1, 0)),
    [QPU_OP_LDVPMD_OUT] = FIXED(188, MUXES(1, 0)),
    [QPU_OP_LDVPMP] = FIXED(188, MUXES(2, 0)),
    [QPU_OP_RSQRT] = FIXED(188, MUXES(3, 0)),
    [QPU_OP_EXP] = FIXED(188, MUXES(4, 0)),
    [QPU_OP_LOG] = FIXED(188, MUXES(5, 0)),
    [QPU_OP_SIN] = FIXED(188, MUXES(6, 0)),
    [QPU_OP_RSQRT2] = FIXED(188, MUXES(7, 0)),
    [QPU_OP_FCMP] = FORM(192, 0, PACK(OPCODE + 4), FLOAT(OPCODE + 2), FLOAT(OPCODE)),
    [QPU_OP_FROUND] = FORM(241, MUXES(0, 0), PACK(MUX_B), HALF(OPCODE + 2), PLAIN),
    [QPU_OP_FTOIN] = FORM(241, MUXES(3, 0), PLAIN, HALF(OPCODE + 2), PLAIN),
    [QPU_OP_FTRUNC] = FORM(241, MUXES(4, 0), PACK(MUX_B), HALF(OPCODE + 2), PLAIN),
    [QPU_OP_FTOIZ] = FORM(241, MUXES(7, 0), PLAIN, HALF(OPCODE + 2), PLAIN),
    [QPU_OP_FFLOOR] = FORM(242, MUXES(0, 0), PACK(MUX_B), HALF(OPCODE + 2), PLAIN),
    [QPU_OP_FTOUZ] = FORM(242, MUXES(3, 0), PLAIN, HALF(OPCODE + 2), PLAIN),
    [QPU_OP_FCEIL] = FORM(242, MUXES(4, 0), PACK(MUX_B), HALF(OPCODE + 2), PLAIN),
    [QPU_OP_FTOC] = FORM(242, MUXES(7, 0), PLAIN, HALF(OPCODE + 2), PLAIN),
    [QPU_OP_FDX] = FORM(243, MUXES(0, 0), PACK(MUX_B), HALF(OPCODE + 2), PLAIN),
    [QPU_OP_FDY] = FORM(243, MUXES(4, 0), PACK(MUX_B), HALF(OPCODE + 2), PLAIN),
    [QPU_OP_STVPMV] = FIXED(248, 0),
    [QPU_OP_STVPMD] = FIXED(248, 0),
    [QPU_OP_STVPMP] = FIXED(248, 0),
    [QPU_OP_ITOF] = FORM(252, MUXES(0, 0), PACK(MUX_B), PLAIN, PLAIN),
    [QPU_OP_CLZ] = FIXED(252, MUXES(3, 0)),
    [QPU_OP_UTOF] = FORM(252, MUXES(4, 0), PACK(MUX_B), PLAIN, PLAIN),
};

static const struct qpu_form mul_42[QPU_OP_COUNT] = {
    SHARED_MUL_FORMS,
    [QPU_OP_FMOV] = FORM(14, MUXES(0, 0), PACK(MUX_B + 2), FLOAT(MUX_B), PLAIN),
    [QPU_OP_NOP] = FIXED(15, MUXES(4, 0)),
    [QPU_OP_MOV] = FIXED(15, MUXES(7, 0)),
};

static const struct qpu_form add_71[QPU_OP_COUNT] = {
    SHARED_ADD_FORMS,
    [QPU_OP_NOT] = FIXED(186, 0),
    [QPU_OP_NEG] = FIXED(186, 1),
    [QPU_OP_FLAPUSH] = FIXED(186, 2),
    [QPU_OP_FLBPUSH] = FIXED(186, 3),
    [QPU_OP_FLPOP] = FIXED(186, 4),
    [QPU_OP_CLZ] = FIXED(186, 5),
    [QPU_OP_SETMSF] = FIXED(186, 6),
    [QPU_OP_SETREVF] = FIXED(186, 7),
    [QPU_OP_TIDX] = FIXED(187, 1),
    [QPU_OP_EIDX] = FIXED(187, 2),
    [QPU_OP_LR] = FIXED(187, 3),
    [QPU_OP_VFLA] = FIXED(187, 4),
    [QPU_OP_VFLNA] = FIXED(187, 5),
    [QPU_OP_VFLB] = FIXED(187, 6),
    [QPU_OP_VFLNB] = FIXED(187, 7),
    [QPU_OP_XCD] = FIXED(187, 8),
    [QPU_OP_YCD] = FIXED(187, 9),
    [QPU_OP_MSF] = FIXED(187, 10),
    [QPU_OP_REVF] = FIXED(187, 11),
    [QPU_OP_IID] = FIXED(187, 12),
    [QPU_OP_SAMPID] = FIXED(187, 13),
    [QPU_OP_BARRIERID] = FIXED(187, 14),
    [QPU_OP_TMUWT] = FIXED(187, 15),
    [QPU_OP_VPMWT] = FIXED(187, 16),
    [QPU_OP_FLAFIRST] = FIXED(187, 17),
    [QPU_OP_FLNAFIRST] = FIXED(187, 18),
    [QPU_OP_FXCD] = FORM(187, 32, PACK(0), PLAIN, PLAIN),
    [QPU_OP_FYCD] = FORM(187, 36, PACK(0), PLAIN, PLAIN),
    [QPU_OP_LDVPMV_IN] = FIXED(188, 0),
    [QPU_OP_LDVPMV_OUT] = FIXED(188, 0),
    [QPU_OP_LDVPMD_IN] = FIXED(188, 1),
    [QPU_OP_LDVPMD_OUT] = FIXED(188, 1),
    [QPU_OP_LDVPMP] = FIXED(188, 2),
    [QPU_OP_RECIP] = FIXED(188, 32),
    [QPU_OP_RSQRT] = FIXED(188, 33),
    [QPU_OP_EXP] = FIXED(188, 34),
    [QPU_OP_LOG] = FIXED(188, 35),
    [QPU_OP_SIN] = FIXED(188, 36),
    [QPU_OP_RSQRT2] = FIXED(188, 37),
    [QPU_OP_BALLOT] = FIXED(188, 38),
    [QPU_OP_BCASTF] = FIXED(188, 39),
    [QPU_OP_ALLEQ] = FIXED(188, 40),
    [QPU_OP_ALLFEQ] = FIXED(188, 41),
    [QPU_OP_STVPMV] = FIXED(190, 0),
    [QPU_OP_STVPMD] = FIXED(190, 0),
    [QPU_OP_STVPMP] = FIXED(190, 0),
    [QPU_OP_FCMP] = FORM(192, 0, PLAIN, FLOAT(OPCODE + 2), FLOAT(OPCODE)),
    [QPU_OP_FROUND] = FORM(245, 0, PACK(0), HALF(2), PLAIN),
    [QPU_OP_FTRUNC] = FORM(245, 16, PACK(0), HALF(2), PLAIN),
    [QPU_OP_FFLOOR] = FORM(245, 32, PACK(0), HALF(2), PLAIN),
    [QPU_OP_FCEIL] = FORM(245, 48, PACK(0), HALF(2), PLAIN),
    [QPU_OP_FTOIN] = FORM(245, 3, PLAIN, HALF(2), PLAIN),
    [QPU_OP_FTOIZ] = FORM(245, 19, PLAIN, HALF(2), PLAIN),
    [QPU_OP_FTOUZ] = FORM(245, 35, PLAIN, HALF(2), PLAIN),
    [QPU_OP_FTOC] = FORM(245, 51, PLAIN, HALF(2), PLAIN),
    [QPU_OP_FDX] = FORM(246, 0, PACK(0), HALF(2), PLAIN),
    [QPU_OP_FDY] = FORM(246, 16, PACK(0), HALF(2), PLAIN),
    [QPU_OP_ITOF] = FORM(246, 32, PACK(0), PLAIN, PLAIN),
    [QPU_OP_UTOF] = FORM(246, 36, PACK(0), PLAIN, PLAIN),
    [QPU_OP_VPACK] = FIXED(247, 0),
    [QPU_OP_V8PACK] = FIXED(248, 0),
    [QPU_OP_FMOV] = FORM(249, 0, PACK(0), CLAMP(2), PLAIN),
    [QPU_OP_MOV] = FORM(249, 3, PLAIN, INTEGER(2), PLAIN),
    [QPU_OP_V10PACK] = FIXED(250, 0),
    [QPU_OP_V11FPACK] = FIXED(251, 0),
    [QPU_OP_ROTQ] = FIXED(252, 0),
    [QPU_OP_ROT] = FIXED(253, 0),
    [QPU_OP_SHUFFLE] = FIXED(254, 0),
};

static const struct qpu_form mul_71[QPU_OP_COUNT] = {
    SHARED_MUL_FORMS,
    [QPU_OP_FMOV] = FORM(14, 0, PACK(0), CLAMP(2), PLAIN),
    [QPU_OP_MOV] = FORM(14, 3, PLAIN, INTEGER(2), PLAIN),
    [QPU_OP_FTOUNORM16] = FIXED(14, 32),
    [QPU_OP_FTOSNORM16] = FIXED(14, 33),
    [QPU_OP_VFTOUNORM8] = FIXED(14, 34),
    [QPU_OP_VFTOSNORM8] = FIXED(14, 35),
    [QPU_OP_VFTOUNORM10LO] = FIXED(14, 48),
    [QPU_OP_VFTOUNORM10HI] = FIXED(14, 49),
    [QPU_OP_NOP] = FIXED(14, 63),
};

const struct qpu_form *const qpu_forms[QPU_VERSIONS][QPU_ALUS] = { { add_42, mul_42 }, { add_71, mul_71 } };

#define CODE(code) (QPU_CODE_EXISTS | (code))

const uint8_t qpu_modifier_codes[QPU_CODE_SETS][QPU_MODIFIERS] = {
    [QPU_CODES_PLAIN] = { CODE(0) },
    [QPU_CODES_PACK] = { [QPU_PACK_NONE] = CODE(0), [QPU_PACK_L] = CODE(1), [QPU_PACK_H] = CODE(2) },
    [QPU_CODES_FLOAT] = { [QPU_UNPACK_ABS] = CODE(0),
                          [QPU_UNPACK_NONE] = CODE(1),
                          [QPU_UNPACK_L] = CODE(2),
                          [QPU_UNPACK_H] = CODE(3) },
    [QPU_CODES_HALF] = { [QPU_UNPACK_NONE] = CODE(1), [QPU_UNPACK_L] = CODE(2), [QPU_UNPACK_H] = CODE(3) },
    [QPU_CODES_CLAMP] = { [QPU_UNPACK_ABS] = CODE(0),
                          [QPU_UNPACK_NONE] = CODE(1),
                          [QPU_UNPACK_L] = CODE(2),
                          [QPU_UNPACK_H] = CODE(3),
                          [QPU_UNPACK_SAT] = CODE(4),
                          [QPU_UNPACK_NSAT] = CODE(5),
                          [QPU_UNPACK_MAX0] = CODE(6) },
    [QPU_CODES_PAIR] = { [QPU_UNPACK_NONE] = CODE(0),
                         [QPU_UNPACK_FF] = CODE(1),
                         [QPU_UNPACK_LL] = CODE(2),
                         [QPU_UNPACK_HH] = CODE(3),
                         [QPU_UNPACK_SWP] = CODE(4) },
    [QPU_CODES_INTEGER] = { [QPU_UNPACK_NONE] = CODE(0),
                            [QPU_UNPACK_UL] = CODE(1),
                            [QPU_UNPACK_UH] = CODE(2),
                            [QPU_UNPACK_IL] = CODE(3),
                            [QPU_UNPACK_IH] = CODE(4) },
};
