#include "compiler/pipeline/policy.h"

/* These count on getting every register that the pressure leaves free. */
#define PASSES_THAT_FILL_THE_FILE (PASS_BIT(PASS_RECOMPUTE) | PASS_BIT(PASS_HOLD_CONSTANTS) | PASS_BIT(PASS_REPACK))

static const struct policy policies[RA_ALLOCATOR_COUNT] = {
    [RA_SSA] = { .follows_pressure = true },
    /* The baseline, which works as Mesa does. */
    [RA_GRAPH] = { .skipped_passes = PASSES_THAT_FILL_THE_FILE, .tries_every_row = true, .switches_at_spills = true },
    [RA_TRIVIAL] = { .skipped_passes = PASSES_THAT_FILL_THE_FILE },
};

const struct policy *policy_for(enum ra_allocator allocator)
{
    return &policies[allocator];
}

struct pass_switches policy_switches(const struct compile_options *options)
{
    return (struct pass_switches){ .disabled = options->disabled_passes | policies[options->allocator].skipped_passes,
                                   .dump_after = options->dump_after,
                                   .listing = options->listing };
}
