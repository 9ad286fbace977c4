/* The subgroup operations of random kernels, each from a word to a word. */
#ifndef TESTS_RANDOM_LANGUAGE_SUBGROUPS_H
#define TESTS_RANDOM_LANGUAGE_SUBGROUPS_H

#include "base/common.h"

enum {
    SUBGROUP_SIZE = 16
};

/* Whose values an invocation gets, of those that are active. */
enum subgroup_reach {
    REACH_CLUSTER, /* of `size` lanes */
    REACH_UP_TO_SELF,
    REACH_BELOW_SELF,
    REACH_FIRST,
    /* These name a lane, so all must be active. */
    REACH_SCATTERED, /* (5 x own + 3) mod the number of lanes */
    REACH_PARTNER,   /* own xor `size`, or else its own value */
    REACH_LANE,      /* `size`, or else the last */
};

struct subgroup_operation {
    const char *text; /* with $0 for the operand */
    enum subgroup_reach reach;
    uint32_t size, identity;
    uint32_t (*add)(uint32_t total, uint32_t value, uint32_t lane, uint32_t own_lane);
};

extern const struct subgroup_operation subgroup_operations[];
extern const uint32_t subgroup_operation_count;

/* The result in `own_lane`. `active` has a bit for each lane. */
uint32_t subgroup_evaluate(const struct subgroup_operation *operation, const uint32_t *values, uint32_t active,
                           uint32_t own_lane);

#endif
