/* The ops and modifiers that work lane by lane (docs/hardware/qpu-semantics.md, sections 2 to 4), as tables. */
#ifndef MODEL_CORE_LANE_OPS_H
#define MODEL_CORE_LANE_OPS_H

#include "model/core/value.h"
#include "qpu/instruction.h"

/* `result` may be one of the inputs. */
typedef void model_lane_function(uint32_t *result, const uint32_t *first, const uint32_t *second);

/* Which bits of a result an undefined bit of an input makes undefined. */
enum model_spread {
    SPREAD_WHOLE,
    SPREAD_MOVED, /* the op only moves and drops bits */
    SPREAD_IN_PLACE,
    SPREAD_AND, /* in place, unless the other input has a defined 0 */
    SPREAD_OR,  /* or a defined 1 */
    SPREAD_SHIFTED,
    SPREAD_UPWARD,
    SPREAD_SUM, /* in place, and as far as a carry can differ */
    SPREAD_DIFFERENCE,
    SPREAD_PRODUCT, /* upward from the low 24 bits, unless the other input is a defined 0 */
    SPREAD_TOP_BYTE,
    SPREAD_HALVES,
    SPREAD_FROM_LOW,
    SPREAD_FROM_HIGH,
    SPREAD_PAIR, /* the first input into the low half, the second into the high */
};

enum model_flag_kind {
    FLAG_Z = 1 << 0,
    FLAG_N = 1 << 1,
    FLAG_C = 1 << 2,
};

struct model_lane_op {
    model_lane_function *compute; /* NULL if the op needs more than its own lane's inputs */
    enum model_spread spread;
    uint32_t known_flags;         /* enum model_flag_kind: those that the hardware pages prove */
    uint32_t unknown_bits;        /* of the result */
    model_lane_function *guessed; /* if not NULL: non-zero in the lanes whose result is a guess */
};

extern const struct model_lane_op model_lane_ops[QPU_OP_COUNT];
extern const struct model_lane_op model_lane_unpacks[QPU_UNPACK_COUNT];
extern const struct model_lane_op model_lane_pack; /* the binary16 in both halves */

/* The op's function, or a quicker one, for a second input that is a small immediate. */
model_lane_function *model_lane_op_with_immediate(enum qpu_op op);

void model_lane_op_spread(const struct model_lane_op *op, const struct model_value *a, const struct model_value *b,
                          struct model_value *result);

/* `result` is neither input. */
static inline void model_lane_op_apply(const struct model_lane_op *op, const struct model_value *a,
                                       const struct model_value *b, struct model_value *result)
{
    op->compute(result->bits, a->bits, b->bits);
    result->state = VALUE_DEFINED;
    if (a->state != VALUE_DEFINED || b->state != VALUE_DEFINED)
        model_lane_op_spread(op, a, b, result);
}

#endif
