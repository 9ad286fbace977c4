/* The register allocators, by name. */
#ifndef RA_ALLOCATOR_H
#define RA_ALLOCATOR_H

enum ra_allocator {
    RA_SSA, /* the default */
    RA_GRAPH,
    RA_TRIVIAL,
    RA_ALLOCATOR_COUNT,
};

/* "ssa", "graph" or "trivial". */
static inline const char *ra_allocator_name(enum ra_allocator allocator)
{
    static const char *const names[] = { [RA_SSA] = "ssa", [RA_GRAPH] = "graph", [RA_TRIVIAL] = "trivial" };
    return names[allocator];
}

#endif
