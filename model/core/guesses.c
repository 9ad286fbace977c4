/* A second answer to the open questions about the ALUs (docs/hardware/qpu-semantics.md, section 11, items 1 to 3).
 * The other items are answered where they arise, by `other_guesses`. */
#include "model/core/floats.h"
#include "model/core/machine.h"

#define OTHER_NAN 0x7fffffffu

static uint32_t other_result(enum qpu_op op, uint32_t a, uint32_t result, bool guessed)
{
    const uint32_t magnitude = result & ~FLOAT_SIGN;
    switch (op) {
    case QPU_OP_FTOIN:
    case QPU_OP_FTOIZ:
    case QPU_OP_FTOUZ:
        return guessed ? FLOAT_SIGN : result;
    case QPU_OP_FMIN:
    case QPU_OP_FMAX:
        return guessed ? a : result;
    case QPU_OP_FLPOP:
        return guessed ? result | 0xc0000000 : result;
    default:
        break;
    }
    if (!(qpu_ops[op].properties & QPU_OP_WRITES_FLOAT) || model_lane_ops[op].spread != SPREAD_WHOLE)
        return result;
    if (is_nan(result))
        return OTHER_NAN;
    if (!(qpu_ops[op].properties & QPU_OP_IS_SFU) || magnitude == 0 || magnitude == FLOAT_INFINITY)
        return result;
    return is_denormal(result) ? result & FLOAT_SIGN : result - 1;
}

void model_guess_otherwise(enum qpu_op op, const struct model_value *a, const struct model_value *b,
                           struct model_value *result)
{
    uint32_t guessed[QPU_LANES] = { 0 };
    if (model_lane_ops[op].guessed)
        model_lane_ops[op].guessed(guessed, a->bits, b->bits);
    EACH_LANE(lane)
        result->bits[lane] = other_result(op, a->bits[lane], result->bits[lane], guessed[lane]);
}
