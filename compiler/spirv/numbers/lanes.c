#include "compiler/spirv/numbers/lanes.h"

#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/values/scopes.h"

struct spirv_pair spirv_in_lane(struct spirv_reader *reader, struct spirv_pair own, ir_value lane)
{
    struct spirv_pair other = one_word(binary(reader, IR_SHUFFLE, own.low, lane));
    if (own.high)
        other.high = binary(reader, IR_SHUFFLE, own.high, lane);
    return other;
}

/* What a reduction of no scalars of two words gives. */
static struct spirv_pair wide_identity(struct spirv_reader *reader, enum ir_op op)
{
    static const uint64_t identities[IR_FLOAT_MAX + 1] = {
        [IR_MULTIPLY] = 1,
        [IR_AND] = UINT64_MAX,
        [IR_MIN_SIGNED] = INT64_MAX,
        [IR_MAX_SIGNED] = (uint64_t)INT64_MIN,
        [IR_MIN_UNSIGNED] = UINT64_MAX,
        [IR_FLOAT_MULTIPLY] = 0x3ff0000000000000,
        [IR_FLOAT_MIN] = 0x7ff0000000000000,
        [IR_FLOAT_MAX] = 0xfff0000000000000,
    };
    return spirv_pair_constant(reader, identities[op]);
}

/* A loop goes through the active lanes, and each lane takes in those that count for it. */
struct spirv_pair spirv_reduce_wide(struct spirv_reader *reader, enum ir_op op, enum ir_op operation, uint32_t cluster,
                                    struct spirv_pair own)
{
    enum {
        LOW,
        HIGH,
        LANES_LEFT,
        STATE_WORDS
    };
    const struct spirv_pair identity = wide_identity(reader, op);
    const ir_value lane = nullary(reader, IR_LANE);
    const uint32_t state = spirv_add_local(reader, STATE_WORDS, NULL);
    spirv_store_locals(reader, state, STATE_WORDS,
                       (const ir_value[]){ identity.low, identity.high, unary(reader, IR_BALLOT, integer(reader, 1)) });
    const uint32_t outer = spirv_loop(reader, IR_LOOP_KEEP);
    const ir_value *before = spirv_load_locals(reader, state, STATE_WORDS);
    const ir_value source = spirv_lowest_bit(reader, &before[LANES_LEFT]);
    const ir_value counts = operation == IR_REDUCE
                                ? with_integer(reader, IR_LESS_UNSIGNED, binary(reader, IR_XOR, source, lane), cluster)
                                : binary(reader, IR_LESS_UNSIGNED, source,
                                         with_integer(reader, IR_ADD, lane, operation == IR_INCLUSIVE_SCAN));
    const struct spirv_pair so_far = { before[LOW], before[HIGH] };
    const struct spirv_pair next =
        spirv_choose(reader, counts, spirv_binary(reader, op, so_far, spirv_in_lane(reader, own, source)), so_far);
    const ir_value left =
        binary(reader, IR_AND, before[LANES_LEFT], with_integer(reader, IR_SUBTRACT, before[LANES_LEFT], 1));
    spirv_store_locals(reader, state, STATE_WORDS, (const ir_value[]){ next.low, next.high, left });
    spirv_end_loop(reader, negation(reader, with_integer(reader, IR_EQUAL, left, 0)), outer);
    const ir_value *after = spirv_load_locals(reader, state, 2);
    return (struct spirv_pair){ after[LOW], after[HIGH] };
}
