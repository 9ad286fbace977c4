/* Sets of small integers, as arrays of 64-bit words. The caller keeps the size. */
#ifndef BASE_BITSET_H
#define BASE_BITSET_H

#include "base/arena.h"

static inline uint32_t bitset_words(uint32_t size)
{
    return divide_up(size, 64);
}

static inline uint64_t *bitset_new(struct arena *arena, uint32_t size)
{
    return ARENA_ARRAY(arena, uint64_t, bitset_words(size));
}

static inline bool bitset_has(const uint64_t *set, uint32_t member)
{
    return (set[member / 64] >> (member % 64)) & 1;
}

static inline void bitset_add(uint64_t *set, uint32_t member)
{
    set[member / 64] |= UINT64_C(1) << (member % 64);
}

static inline void bitset_remove(uint64_t *set, uint32_t member)
{
    set[member / 64] &= ~(UINT64_C(1) << (member % 64));
}

/* The first member that is at least `from`, or `size`. */
static inline uint32_t bitset_next(const uint64_t *set, uint32_t size, uint32_t from)
{
    for (; from < size; from = (from | 63) + 1) {
        const uint64_t rest = set[from / 64] >> (from % 64);
        if (rest)
            return from + lowest_bit(rest);
    }
    return size;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `member` is a name to declare */
#define BITSET_FOR_EACH(member, set, size)                                                                             \
    for (uint32_t member = bitset_next(set, size, 0); member < (size); member = bitset_next(set, size, member + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
