#include "harness/run/outcome.h"

void outcome_decide(struct outcome *outcome, bool passed)
{
    outcome->verdict = passed ? VERDICT_PASS : error_skips_test(outcome->error.kind) ? VERDICT_SKIP : VERDICT_FAIL;
}

struct outcome_spills outcome_kernel_spill_counts(const struct outcome_kernel *kernel)
{
    const struct kernel *code = &kernel->kernel;
    struct outcome_spills counts = { .spills = code->statistics.spills, .fills = code->statistics.fills };
    for (uint32_t i = 0; i < code->code_count; i++) {
        counts.executed_spills += code->marks[i] == MARK_SPILL ? kernel->issued[i] : 0;
        counts.executed_fills += code->marks[i] == MARK_FILL ? kernel->issued[i] : 0;
    }
    return counts;
}

struct outcome_spills outcome_spill_counts(const struct outcome *outcome)
{
    struct outcome_spills total = { 0 };
    for (uint32_t i = 0; i < outcome->kernels.count; i++) {
        const struct outcome_spills counts = outcome_kernel_spill_counts(&outcome->kernels.items[i]);
        total.spills += counts.spills;
        total.fills += counts.fills;
        total.executed_spills += counts.executed_spills;
        total.executed_fills += counts.executed_fills;
    }
    return total;
}
