#include "tests/random/language/subgroups.h"

#define COMBINER(name, result)                                                                                         \
    static uint32_t name(uint32_t total, uint32_t value, uint32_t lane, uint32_t own_lane)                             \
    {                                                                                                                  \
        (void)value, (void)lane, (void)own_lane;                                                                       \
        return (result);                                                                                               \
    }

/* clang-format off */
COMBINER(sum, total + value)
COMBINER(product, total * value)
COMBINER(exclusive_or, total ^ value)
COMBINER(common_bits, total & value)
COMBINER(greatest, max_u32(total, value))
COMBINER(signed_least, (int32_t)value < (int32_t)total ? value : total)
COMBINER(sum_of_bytes, total + (value & 255))
COMBINER(ballot, total | (value & 1) << lane)
COMBINER(any_zero, total | ((value & 15) == 0))
COMBINER(is_own, total | (lane == own_lane))
/* clang-format on */

#define LANES "min(16u, SIZE - gl_SubgroupID * 16u)"

const struct subgroup_operation subgroup_operations[] = {
    { "subgroupAdd($0)", REACH_CLUSTER, SUBGROUP_SIZE, 0, sum },
    { "subgroupMax($0)", REACH_CLUSTER, SUBGROUP_SIZE, 0, greatest },
    { "uint(subgroupMin(int($0)))", REACH_CLUSTER, SUBGROUP_SIZE, INT32_MAX, signed_least },
    { "uint(subgroupAdd(float($0 & 255u)))", REACH_CLUSTER, SUBGROUP_SIZE, 0, sum_of_bytes },
    { "subgroupBallot(($0 & 1u) != 0u).x", REACH_CLUSTER, SUBGROUP_SIZE, 0, ballot },
    { "uint(subgroupAny(($0 & 15u) == 0u))", REACH_CLUSTER, SUBGROUP_SIZE, 0, any_zero },
    { "subgroupClusteredAdd($0, 4u)", REACH_CLUSTER, 4, 0, sum },
    { "subgroupClusteredAnd($0, 2u)", REACH_CLUSTER, 2, UINT32_MAX, common_bits },
    { "subgroupInclusiveAdd($0)", REACH_UP_TO_SELF, 0, 0, sum },
    { "subgroupExclusiveXor($0)", REACH_BELOW_SELF, 0, 0, exclusive_or },
    { "subgroupExclusiveMul($0)", REACH_BELOW_SELF, 0, 1, product },
    { "subgroupBroadcastFirst($0)", REACH_FIRST, 0, 0, sum },
    { "uint(subgroupElect())", REACH_FIRST, 0, 0, is_own },
    { "subgroupShuffle($0, (gl_SubgroupInvocationID * 5u + 3u) % " LANES ")", REACH_SCATTERED, 0, 0, sum },
    { "subgroupShuffleXor($0, SIZE % 16u == 0u || (gl_SubgroupInvocationID ^ 2u) < " LANES " ? 2u : 0u)", REACH_PARTNER,
      2, 0, sum },
    { "subgroupShuffle($0, SIZE % 16u == 0u ? 5u : min(5u, " LANES " - 1u))", REACH_LANE, 5, 0, sum },
};

const uint32_t subgroup_operation_count = COUNT_OF(subgroup_operations);

static bool reaches(const struct subgroup_operation *operation, uint32_t active, uint32_t own_lane, uint32_t lane)
{
    const uint32_t lanes = count_bits(active);
    switch (operation->reach) {
    case REACH_CLUSTER:
        return lane / operation->size == own_lane / operation->size;
    case REACH_UP_TO_SELF:
        return lane <= own_lane;
    case REACH_BELOW_SELF:
        return lane < own_lane;
    case REACH_FIRST:
        return lane == lowest_bit(active);
    case REACH_SCATTERED:
        return lane == (own_lane * 5 + 3) % lanes;
    case REACH_PARTNER:
        return lane == ((own_lane ^ operation->size) < lanes ? own_lane ^ operation->size : own_lane);
    default:
        return lane == min_u32(operation->size, lanes - 1);
    }
}

uint32_t subgroup_evaluate(const struct subgroup_operation *operation, const uint32_t *values, uint32_t active,
                           uint32_t own_lane)
{
    uint32_t total = operation->identity;
    for (uint32_t lane = 0; lane < SUBGROUP_SIZE; lane++)
        if ((active >> lane & 1) && reaches(operation, active, own_lane, lane))
            total = operation->add(total, values[lane], lane, own_lane);
    return total;
}
