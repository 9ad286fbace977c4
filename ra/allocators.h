/* The allocators behind `ra_allocate`. */
#ifndef RA_ALLOCATORS_H
#define RA_ALLOCATORS_H

#include "ra/analysis.h"

MUST_USE bool ra_allocate_ssa(const struct ra_analysis *analysis, const struct ra_options *options, struct arena *arena,
                              struct ra_result *result, struct error *error);
MUST_USE bool ra_allocate_graph(const struct ra_analysis *analysis, const struct ra_options *options,
                                struct arena *arena, struct ra_result *result, struct error *error);
MUST_USE bool ra_allocate_trivial(const struct ra_analysis *analysis, const struct ra_options *options,
                                  struct arena *arena, struct ra_result *result, struct error *error);

/* The failure of an allocator that may spill, or, if `no_spills`, that would have to. Returns false. */
bool ra_fail_for_registers(const struct ra_analysis *analysis, bool no_spills, struct error *error);

#endif
