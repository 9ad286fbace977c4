/* The flags A and B (docs/hardware/qpu-semantics.md, section 2). */
#include "model/core/floats.h"
#include "model/core/machine.h"

static enum model_flag_kind kind_written(enum qpu_flag_write write)
{
    return (enum model_flag_kind)(1 << (write <= QPU_PUSH_C ? write - QPU_PUSH_Z : (write - QPU_AND_Z) / 4));
}

static uint32_t lanes_above(const uint32_t *a, const uint32_t *b, uint32_t bias)
{
    model_quad lanes = { 0 };
    EACH_QUAD(quad)
        lanes |= CONST_QUADS(model_lane_bits)[quad] &
                 (model_quad)((CONST_QUADS(a)[quad] ^ bias) > (CONST_QUADS(b)[quad] ^ bias));
    return model_quad_or(lanes);
}

/* On the bits, which is quicker than floats in an emulator. */
static uint32_t compare_floats(enum model_flag_kind kind, const uint32_t *a, const uint32_t *b)
{
    const uint32_t if_less = kind == FLAG_Z ? 0 : UINT32_MAX, if_equal = kind == FLAG_N ? 0 : UINT32_MAX;
    uint32_t lanes = 0;
    EACH_LANE(lane) {
        const int32_t left = float_order(a[lane]) - ((int32_t)a[lane] >> 31); /* now -0 equals +0 */
        const int32_t right = float_order(b[lane]) - ((int32_t)b[lane] >> 31);
        const uint32_t holds = (-(uint32_t)(left < right) & if_less) | (-(uint32_t)(left == right) & if_equal);
        lanes |= model_lane_bits[lane] & holds & (((uint32_t)is_nan(a[lane]) | (uint32_t)is_nan(b[lane])) - 1);
    }
    return lanes;
}

static uint32_t carries(enum qpu_op op, const uint32_t *a, const uint32_t *b, const uint32_t *result)
{
    switch (op) {
    case QPU_OP_ADD:
        return lanes_above(a, result, 0);
    case QPU_OP_SUB:
        return lanes_above(b, a, 0);
    case QPU_OP_MIN:
    case QPU_OP_MAX:
        return lanes_above(a, b, FLOAT_SIGN);
    case QPU_OP_UMIN:
    case QPU_OP_UMAX:
        return lanes_above(a, b, 0);
    default:
        return 0;
    }
}

/* One defined bit that is set decides that a value is not zero. */
static uint32_t lanes_of_undefined_zero(const struct model_value *value)
{
    if (value->state == VALUE_DEFINED)
        return 0;
    uint32_t proof[QPU_LANES];
    EACH_LANE(lane)
        proof[lane] = value->bits[lane] & ~value->undefined[lane];
    return model_lanes_with(value->undefined, UINT32_MAX) & ~model_lanes_with(proof, UINT32_MAX);
}

struct model_flag model_flags_of_result(const struct model_run *run, const struct model_thread *thread,
                                        const struct qpu_alu *alu, const struct model_value *a,
                                        const struct model_value *b, const struct model_value *result)
{
    const enum model_flag_kind kind = kind_written(alu->flags);
    const bool is_float = qpu_ops[alu->op].properties & QPU_OP_WRITES_FLOAT;
    const struct model_value *culprit = result;
    struct model_flag flag = { 0 };
    if (alu->op == QPU_OP_FCMP) {
        flag.set = compare_floats(kind, a->bits, b->bits);
        flag.undefined = model_value_undefined_lanes(result, UINT32_MAX);
    } else if (kind == FLAG_C) {
        flag.set = carries(alu->op, a->bits, b->bits, result->bits);
        flag.undefined = model_value_undefined_lanes(a, UINT32_MAX) | model_value_undefined_lanes(b, UINT32_MAX);
        culprit = a->state == VALUE_DEFINED ? b : result->state == VALUE_DEFINED ? a : result;
    } else if (is_float) {
        flag.set = compare_floats(kind, result->bits, model_no_bits);
        flag.undefined = model_value_undefined_lanes(result, UINT32_MAX);
    } else if (kind == FLAG_Z) {
        flag.set = ALL_LANES & ~model_lanes_with(result->bits, UINT32_MAX);
        flag.undefined = lanes_of_undefined_zero(result);
    } else {
        flag.set = model_lanes_with(result->bits, FLOAT_SIGN);
        flag.undefined = model_value_undefined_lanes(result, FLOAT_SIGN);
    }
    if (!(model_lane_ops[alu->op].known_flags & kind))
        return (struct model_flag){ .set = run->other_guesses && kind == FLAG_C ? flag.set ^ ALL_LANES : flag.set,
                                    .undefined = ALL_LANES,
                                    .origin = origin_of(CAUSE_UNKNOWN_FLAG, 0, thread->pc) };
    if (flag.undefined) {
        const uint32_t live = flag.undefined & thread->live;
        flag.origin = culprit->origins[lowest_bit(live ? live : flag.undefined)];
    }
    return flag;
}

void model_flags_write(const struct model_run *run, struct model_thread *thread, enum qpu_flag_write write,
                       struct model_flag flag)
{
    if (write <= QPU_PUSH_C) {
        thread->b = thread->a;
        thread->a = flag;
        return;
    }
    /* In the order of the codes: A and X, A and not X, not A and X, not A and not X. */
    const uint32_t form = (uint32_t)(write - QPU_AND_Z) % 4;
    const struct model_flag old = thread->a;
    const uint32_t left = form & 2 ? old.set ^ ALL_LANES : old.set, right = form & 1 ? flag.set ^ ALL_LANES : flag.set;
    const uint32_t undefined = (old.undefined | flag.undefined) & (left | old.undefined) & (right | flag.undefined);
    thread->a = (struct model_flag){ .set = left & right,
                                     .undefined = undefined,
                                     .origin = undefined & old.undefined & thread->live ? old.origin : flag.origin };
    thread->b = (struct model_flag){ .set = run->other_guesses ? old.set : thread->b.set,
                                     .undefined = ALL_LANES,
                                     .origin = origin_of(CAUSE_UNKNOWN_FLAG, 0, thread->pc) };
}
