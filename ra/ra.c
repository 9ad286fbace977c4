#include "ra/allocators.h"

static bool (*const allocators[RA_ALLOCATOR_COUNT])(const struct ra_analysis *, const struct ra_options *,
                                                    struct arena *, struct ra_result *, struct error *) = {
    [RA_SSA] = ra_allocate_ssa,
    [RA_GRAPH] = ra_allocate_graph,
    [RA_TRIVIAL] = ra_allocate_trivial,
};

bool ra_fail_for_registers(const struct ra_analysis *analysis, bool no_spills, struct error *error)
{
    const uint32_t count = set_count(analysis->target->general);
    if (no_spills)
        return error_set(error, ERROR_REGISTERS, "the pressure peaks at %u values, which do not fit in %u registers",
                         analysis->peak.pressure, count);
    return error_set(error, ERROR_REGISTERS, "%u registers are too few, even with all spilled that can be", count);
}

bool ra_allocate(const struct ra_target *target, const struct ra_program *program, const struct ra_options *options,
                 struct arena *arena, struct ra_result *result, struct error *error)
{
    struct ra_analysis analysis = { .target = target, .program = program, .arena = arena_child(arena) };
    ra_analyse_flow(&analysis);
    ra_analyse_liveness(&analysis);
    *result = (struct ra_result){ .peak = analysis.peak };
    const bool allocated = allocators[options->allocator](&analysis, options, arena, result, error);
    arena_destroy(analysis.arena);
    return allocated;
}
