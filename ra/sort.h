/* Ranking. A key has the rank in its high half and what is ranked in its low half, so that no two are equal and the
 * order is the same with every C library. */
#ifndef RA_SORT_H
#define RA_SORT_H

#include <stdlib.h>

#include "base/common.h"

static inline int ra_compare_keys(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static inline void ra_sort(uint64_t *keys, uint32_t count)
{
    if (count > 1)
        qsort(keys, count, sizeof *keys, ra_compare_keys);
}

#endif
