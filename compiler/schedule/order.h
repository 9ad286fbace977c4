/* Orders one block so that few values are live at once. */
#ifndef COMPILER_SCHEDULE_ORDER_H
#define COMPILER_SCHEDULE_ORDER_H

#include "compiler/schedule/plan.h"

struct plan_block {
    uint32_t begin, end; /* positions in the order */
    uint32_t live_in;    /* how many values are live before it */
};

struct plan_orderer {
    struct plan *plan;
    const struct plan_options *options;
    const uint32_t *last_use; /* by value: the position after which it is dead, loops considered */
    uint32_t *local_names;    /* by value: zero between calls */
};

/* Rewrites the block's part of the order and of the pressures. */
void plan_order_block(const struct plan_orderer *orderer, struct plan_block block, struct arena *scratch);

#endif
