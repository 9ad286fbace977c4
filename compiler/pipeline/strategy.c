#include "compiler/pipeline/strategy.h"

#include "compiler/optimise/optimise.h"
#include "compiler/schedule/plan.h"

const struct strategy strategies[STRATEGY_COUNT] = {
    { .threads = 4, .always_tried = true, .description = "everything on" },
    { .threads = 4, .planning = PLAN_HOISTING, .description = "no hoisting of loads" },
    { .threads = 4, .optimisations = OPTIMISE_CODE_MOTION, .description = "no code motion" },
    { .threads = 4, .optimisations = OPTIMISE_UNROLLING, .description = "no unrolling" },
    { .threads = 4, .planning = PLAN_SORTING, .description = "no sorting of uniform loads" },
    { .threads = 4, .planning = PLAN_PIPELINING, .description = "no TMU pipelining" },
    { .threads = 2, .may_spill = true, .always_tried = true, .description = "everything on" },
    { .threads = 2, .may_spill = true, .planning = PLAN_HOISTING, .description = "no hoisting of loads" },
    { .threads = 2, .may_spill = true, .optimisations = OPTIMISE_CODE_MOTION, .description = "no code motion" },
    { .threads = 2, .may_spill = true, .optimisations = OPTIMISE_UNROLLING, .description = "no unrolling" },
    { .threads = 2,
      .may_spill = true,
      .always_tried = true,
      .planning = PLAN_SORTING | PLAN_EARLY_LOADS,
      .description = "loads sink to their uses" },
    { .threads = 2, .may_spill = true, .planning = PLAN_PIPELINING, .description = "no TMU pipelining" },
    { .threads = 2,
      .may_spill = true,
      .always_tried = true,
      .planning = PLAN_SOURCE_ORDER,
      .description = "order by pressure alone" },
};

struct strategy strategy_in_full(uint32_t row)
{
    struct strategy strategy = strategies[row];
    while (row-- > 0 && strategies[row].threads == strategy.threads) {
        strategy.optimisations |= strategies[row].optimisations;
        strategy.planning |= strategies[row].planning;
    }
    return strategy;
}
