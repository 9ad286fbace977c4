/* Sixteen lanes of bits, each bit defined or not.
 *
 * Reading an undefined bit is no fault: it spreads through the ops, and the model objects only where one would change
 * what the program does. Each undefined lane remembers its origin, so that the message can name the true cause. */
#ifndef MODEL_CORE_VALUE_H
#define MODEL_CORE_VALUE_H

#include "model/core/quads.h"
#include "qpu/version.h"

#define EACH_LANE(lane) for (uint32_t lane = 0; lane < QPU_LANES; lane++) /* NOLINT(bugprone-macro-parentheses) */
#define ALL_LANES 0xffffu

enum model_cause {
    CAUSE_NEVER_WRITTEN,
    CAUSE_FLAG_NEVER_WRITTEN,
    CAUSE_PADDING,
    CAUSE_ACCUMULATOR_LOST,
    CAUSE_RF0_LOST,
    CAUSE_IDLE_LANE,
    CAUSE_SCRATCH,
    CAUSE_SHARED,
    CAUSE_PAST_REGION,
    CAUSE_NARROW_LOAD,
    CAUSE_UNKNOWN_RESULT,
    CAUSE_UNKNOWN_FLAG,
    CAUSE_VERTEX_ROW,
    CAUSE_NO_CENTRE_W,
    CAUSE_COUNT,
};

enum {
    ORIGIN_INSTRUCTIONS = 1 << 21
};

/* An origin is a cause, a register and the index of an instruction, in one word. */
static inline uint32_t origin_of(enum model_cause cause, uint32_t register_number, uint32_t instruction)
{
    return (uint32_t)cause << 28 | register_number << 21 | instruction;
}

static inline enum model_cause origin_cause(uint32_t origin)
{
    return (enum model_cause)(origin >> 28);
}

static inline uint32_t origin_register(uint32_t origin)
{
    return (origin >> 21) & 0x7f;
}

static inline uint32_t origin_instruction(uint32_t origin)
{
    return origin % ORIGIN_INSTRUCTIONS;
}

enum model_value_state {
    VALUE_DEFINED, /* only `bits` counts */
    VALUE_PARTIAL,
    VALUE_BLANK, /* in a register only: all undefined, from `origins[0]`; `model_value_fill_blank` comes before any use
                  */
};

struct model_value {
    uint32_t bits[QPU_LANES];
    uint32_t state;      /* enum model_value_state */
    uint32_t padding[3]; /* so that no quad of a register lies across two cache lines */
    uint32_t undefined[QPU_LANES];
    uint32_t origins[QPU_LANES]; /* of the lanes with an undefined bit */
};

/* One bit for each lane. */
struct model_flag {
    uint32_t set, undefined;
    uint32_t origin;
};

/* 1 << lane: with a table, loops over a mask of lanes vectorise. */
extern const uint32_t model_lane_bits[QPU_LANES];
extern const uint32_t model_no_bits[QPU_LANES];

static inline const uint32_t *model_value_undefined(const struct model_value *value)
{
    return value->state == VALUE_DEFINED ? model_no_bits : value->undefined;
}

static inline void model_value_blank(struct model_value *value, uint32_t origin)
{
    value->state = VALUE_BLANK;
    value->origins[0] = origin;
}

static inline void model_value_splat(struct model_value *value, uint32_t bits)
{
    model_fill_lanes(value->bits, bits);
    value->state = VALUE_DEFINED;
}

static inline void model_value_copy(struct model_value *to, const struct model_value *from)
{
    if (from->state == VALUE_DEFINED) {
        model_copy_lanes(to->bits, from->bits);
        to->state = VALUE_DEFINED;
    } else {
        model_copy_lanes(to->bits, from->bits);
        model_copy_lanes(to->undefined, from->undefined);
        model_copy_lanes(to->origins, from->origins);
        to->state = from->state;
    }
}

void model_value_fill_blank(struct model_value *value);

/* Makes `undefined` and `origins` valid, so that they can be changed; and returns to VALUE_DEFINED if it can. */
void model_value_open(struct model_value *value);
void model_value_close(struct model_value *value);

/* Makes `bits` undefined in `lanes`. */
void model_value_spoil(struct model_value *value, uint32_t lanes, uint32_t bits, uint32_t origin);

/* The lanes in which any of `bits` is set. */
uint32_t model_lanes_with(const uint32_t words[QPU_LANES], uint32_t bits);

static inline uint32_t model_value_undefined_lanes(const struct model_value *value, uint32_t bits)
{
    return value->state == VALUE_DEFINED ? 0 : model_lanes_with(value->undefined, bits);
}

/* Writes `bits` of `from` in the lanes where `condition` is set. Where it is undefined, so is all that might change. */
void model_value_merge(struct model_value *to, const struct model_value *from, const struct model_flag *condition,
                       uint32_t bits);

/* Lane i of `to` gets lane `sources[i]` of `from`, which is another value. */
void model_value_permute(struct model_value *to, const struct model_value *from, const uint32_t sources[QPU_LANES]);

bool model_value_is_same_in_all_lanes(const struct model_value *value);

/* All lanes of each quad that has one of `lanes`. */
static inline uint32_t whole_quads(uint32_t lanes)
{
    return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & 0x1111u) * 15;
}

#endif
