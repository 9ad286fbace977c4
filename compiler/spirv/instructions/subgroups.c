/* The OpGroupNonUniform instructions, from the IR's six cross-lane ops. */
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/memory/built_ins.h"
#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/numbers/lanes.h"
#include "compiler/spirv/values/constants.h"

enum {
    SCOPE = 3,
    FIRST = 4, /* the operand after the scope */
    QUAD_LANES = 4,
};

static const struct spirv_reduction {
    SpvOp opcode;
    enum spirv_type_kind scalar;
    enum ir_op op;
} reductions[] = {
    { SpvOpGroupNonUniformIAdd, TYPE_INTEGER, IR_ADD },
    { SpvOpGroupNonUniformFAdd, TYPE_FLOAT, IR_FLOAT_ADD },
    { SpvOpGroupNonUniformIMul, TYPE_INTEGER, IR_MULTIPLY },
    { SpvOpGroupNonUniformFMul, TYPE_FLOAT, IR_FLOAT_MULTIPLY },
    { SpvOpGroupNonUniformSMin, TYPE_INTEGER, IR_MIN_SIGNED },
    { SpvOpGroupNonUniformUMin, TYPE_INTEGER, IR_MIN_UNSIGNED },
    { SpvOpGroupNonUniformFMin, TYPE_FLOAT, IR_FLOAT_MIN },
    { SpvOpGroupNonUniformSMax, TYPE_INTEGER, IR_MAX_SIGNED },
    { SpvOpGroupNonUniformUMax, TYPE_INTEGER, IR_MAX_UNSIGNED },
    { SpvOpGroupNonUniformFMax, TYPE_FLOAT, IR_FLOAT_MAX },
    { SpvOpGroupNonUniformBitwiseAnd, TYPE_INTEGER, IR_AND },
    { SpvOpGroupNonUniformBitwiseOr, TYPE_INTEGER, IR_OR },
    { SpvOpGroupNonUniformBitwiseXor, TYPE_INTEGER, IR_XOR },
    { SpvOpGroupNonUniformLogicalAnd, TYPE_BOOL, IR_AND },
    { SpvOpGroupNonUniformLogicalOr, TYPE_BOOL, IR_OR },
    { SpvOpGroupNonUniformLogicalXor, TYPE_BOOL, IR_XOR },
};

static ir_value in_no_lane(struct spirv_reader *reader, ir_value condition)
{
    return with_integer(reader, IR_EQUAL, unary(reader, IR_BALLOT, condition), 0);
}

static ir_value first_active_lane(struct spirv_reader *reader)
{
    const ir_value active = unary(reader, IR_BALLOT, integer(reader, 1));
    return spirv_lowest_bit(reader, &active);
}

static ir_value all_equal(struct spirv_reader *reader)
{
    const struct spirv_value value = operand(reader, FIRST);
    const ir_value first = first_active_lane(reader);
    ir_value equal = integer(reader, 1);
    spirv_require_numbers(reader, value.type, min_u32(value.type->scalar, TYPE_FLOAT), scalar_count(value.type));
    for (uint32_t i = 0; i < scalar_count(value.type); i++) {
        const struct spirv_pair own = spirv_widen(reader, value, i, false);
        const enum ir_op compare = value.type->scalar == TYPE_FLOAT ? IR_FLOAT_EQUAL : IR_EQUAL;
        equal = binary(reader, IR_AND, equal, holds(reader, compare, own, spirv_in_lane(reader, own, first)));
    }
    return in_no_lane(reader, negation(reader, equal));
}

static ir_value source_lane(struct spirv_reader *reader)
{
    const SpvOp op = opcode(reader);
    if (op == SpvOpGroupNonUniformBroadcastFirst)
        return first_active_lane(reader);
    const ir_value given = spirv_numbers_operand(reader, FIRST + 1, TYPE_INTEGER, 1).words[0];
    if (op == SpvOpGroupNonUniformBroadcast || op == SpvOpGroupNonUniformShuffle)
        return given;
    const ir_value lane = nullary(reader, IR_LANE);
    switch (op) {
    case SpvOpGroupNonUniformShuffleXor:
        return binary(reader, IR_XOR, lane, given);
    case SpvOpGroupNonUniformShuffleUp:
        return binary(reader, IR_SUBTRACT, lane, given);
    case SpvOpGroupNonUniformShuffleDown:
        return binary(reader, IR_ADD, lane, given);
    case SpvOpGroupNonUniformRotateKHR: {
        const uint32_t cluster =
            reader->length > FIRST + 2 ? spirv_constant_integer(reader, word(reader, FIRST + 2)) : SUBGROUP_LANES;
        const ir_value within = with_integer(reader, IR_AND, binary(reader, IR_ADD, lane, given), cluster - 1);
        return binary(reader, IR_OR, with_integer(reader, IR_AND, lane, 0 - cluster), within);
    }
    case SpvOpGroupNonUniformQuadBroadcast:
        return binary(reader, IR_OR, with_integer(reader, IR_AND, lane, SUBGROUP_LANES - QUAD_LANES), given);
    default: /* a quad swap: the directions 0, 1 and 2 flip the low bit, the next, and both */
        return binary(reader, IR_XOR, lane, with_integer(reader, IR_ADD, given, 1));
    }
}

static void shuffle(struct spirv_reader *reader)
{
    const struct spirv_value value = operand(reader, FIRST);
    const ir_value lane = source_lane(reader);
    spirv_require_alike(reader, value.type, result_type(reader));
    ir_value *words = spirv_new_words(reader, value.type);
    for (uint32_t i = 0; i < value.type->words; i++)
        words[i] = binary(reader, IR_SHUFFLE, value.words[i], lane);
    set_result(reader, words);
}

static void ballot(struct spirv_reader *reader)
{
    spirv_require_vector(reader, result_type(reader), TYPE_INTEGER, MAX_COMPONENTS);
    ir_value *words = spirv_new_words(reader, result_type(reader));
    words[0] = unary(reader, IR_BALLOT, scalar_operand(reader, FIRST, TYPE_BOOL));
    words[1] = words[2] = words[3] = reader->zero;
    set_result(reader, words);
}

static ir_value ballot_operand(struct spirv_reader *reader, uint32_t index)
{
    return with_integer(reader, IR_AND, spirv_vector_operand(reader, index, TYPE_INTEGER, MAX_COMPONENTS)[0],
                        ALL_LANES);
}

static ir_value ballot_bit(struct spirv_reader *reader, ir_value lane)
{
    return with_integer(reader, IR_AND, binary(reader, IR_SHIFT_RIGHT, ballot_operand(reader, FIRST), lane), 1);
}

static enum ir_op group_operation(struct spirv_reader *reader)
{
    switch (word(reader, FIRST)) {
    case SpvGroupOperationReduce:
    case SpvGroupOperationClusteredReduce:
        return IR_REDUCE;
    case SpvGroupOperationInclusiveScan:
        return IR_INCLUSIVE_SCAN;
    case SpvGroupOperationExclusiveScan:
        return IR_EXCLUSIVE_SCAN;
    default:
        INVALID(reader, "%u is no group operation", word(reader, FIRST));
    }
}

static ir_value count_ballot(struct spirv_reader *reader)
{
    const enum ir_op operation = group_operation(reader);
    ir_value bits = ballot_operand(reader, FIRST + 1);
    if (operation != IR_REDUCE)
        bits = binary(reader, IR_AND, bits, spirv_earlier_lanes(reader, operation == IR_INCLUSIVE_SCAN));
    return spirv_count_bits(reader, &bits);
}

static ir_value reduce_word(struct spirv_reader *reader, const struct spirv_reduction *reduction, enum ir_op operation,
                            uint32_t cluster, ir_value own)
{
    /* A narrow integer is ordered at the top of its word, where the word's sign and extremes are its own. */
    const bool orders = reduction->op >= IR_MIN_SIGNED && reduction->op <= IR_MAX_UNSIGNED;
    const uint32_t shift = orders ? 32 - 8u * result_type(reader)->bytes : 0;
    if (shift)
        own = with_integer(reader, IR_SHIFT_LEFT, own, shift);
    if (cluster > 1)
        own = detailed(reader, operation, own, reduction->op, operation == IR_REDUCE ? cluster : 0);
    if (reduction->scalar == TYPE_BOOL) /* the identity of AND has all bits set */
        return with_integer(reader, IR_AND, own, 1);
    return shift ? with_integer(reader, IR_SHIFT_RIGHT, own, shift) : own;
}

static void reduce(struct spirv_reader *reader, const struct spirv_reduction *reduction)
{
    const struct spirv_type *type = result_type(reader);
    const enum ir_op operation = group_operation(reader);
    const struct spirv_value vector = spirv_numbers_operand(reader, FIRST + 1, reduction->scalar, scalar_count(type));
    uint32_t cluster = SUBGROUP_LANES;
    if (word(reader, FIRST) == SpvGroupOperationClusteredReduce)
        cluster = min_u32(cluster, spirv_constant_integer(reader, word(reader, FIRST + 2)));
    if (!is_power_of_two(cluster))
        INVALID(reader, "the cluster size %u is not a power of two", cluster);
    spirv_require_alike(reader, vector.type, type);
    struct spirv_pair results[MAX_COMPONENTS];
    for (uint32_t i = 0; i < scalar_count(type); i++) {
        const struct spirv_pair own = spirv_widen(reader, vector, i, false);
        results[i] = own.high ? spirv_reduce_wide(reader, reduction->op, operation, cluster, own)
                              : one_word(reduce_word(reader, reduction, operation, cluster, own.low));
    }
    set_result(reader, spirv_narrow(reader, type, results));
}

/* Gives IR_NONE if the instruction is no test. */
static ir_value test(struct spirv_reader *reader)
{
    switch (opcode(reader)) {
    case SpvOpGroupNonUniformElect:
        return nullary(reader, IR_ELECT);
    case SpvOpGroupNonUniformAll:
        return in_no_lane(reader, negation(reader, scalar_operand(reader, FIRST, TYPE_BOOL)));
    case SpvOpGroupNonUniformAny:
        return negation(reader, in_no_lane(reader, scalar_operand(reader, FIRST, TYPE_BOOL)));
    case SpvOpGroupNonUniformAllEqual:
        return all_equal(reader);
    case SpvOpGroupNonUniformInverseBallot:
        return ballot_bit(reader, nullary(reader, IR_LANE));
    case SpvOpGroupNonUniformBallotBitExtract:
        return ballot_bit(reader, spirv_numbers_operand(reader, FIRST + 1, TYPE_INTEGER, 1).words[0]);
    default:
        return IR_NONE;
    }
}

bool spirv_subgroup(struct spirv_reader *reader)
{
    const SpvOp op = opcode(reader);
    if ((op < SpvOpGroupNonUniformElect || op > SpvOpGroupNonUniformQuadSwap) && op != SpvOpGroupNonUniformRotateKHR)
        return false;
    if (spirv_constant_integer(reader, word(reader, SCOPE)) != SpvScopeSubgroup)
        INVALID(reader, "its scope is not Subgroup");
    reader->module->uses_subgroups = true;
    for (size_t i = 0; i < COUNT_OF(reductions); i++) {
        if (reductions[i].opcode == op) {
            reduce(reader, &reductions[i]);
            return true;
        }
    }
    const ir_value answer = test(reader);
    if (answer) {
        spirv_set_scalar_result(reader, TYPE_BOOL, answer);
    } else if (op == SpvOpGroupNonUniformBallot) {
        ballot(reader);
    } else if (op == SpvOpGroupNonUniformBallotBitCount) {
        spirv_set_scalar_result(reader, TYPE_INTEGER, count_ballot(reader));
    } else if (op == SpvOpGroupNonUniformBallotFindLSB || op == SpvOpGroupNonUniformBallotFindMSB) {
        const ir_value bits = ballot_operand(reader, FIRST);
        spirv_set_scalar_result(reader, TYPE_INTEGER,
                                op == SpvOpGroupNonUniformBallotFindLSB ? spirv_lowest_bit(reader, &bits)
                                                                        : spirv_highest_bit(reader, &bits));
    } else {
        shuffle(reader);
    }
    return true;
}
