/* The strategy ladder: what to give up, step by step, when a kernel does not fit in its registers. */
#ifndef COMPILER_PIPELINE_STRATEGY_H
#define COMPILER_PIPELINE_STRATEGY_H

#include "base/common.h"

enum {
    STRATEGY_COUNT = 13
};

struct strategy {
    uint32_t threads;
    bool may_spill;
    bool always_tried;        /* even if what it turns off did nothing */
    unsigned optimisations;   /* the enum optimisation that this row turns off */
    unsigned planning;        /* the enum planning that it turns off */
    uint32_t spare_registers; /* that scheduling is to leave unused */
    const char *description;
};

extern const struct strategy strategies[STRATEGY_COUNT];

/* The row with all that it keeps turned off from the rows above it that have the same thread count. */
struct strategy strategy_in_full(uint32_t row);

#endif
