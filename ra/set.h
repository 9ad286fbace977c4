/* Arithmetic on sets of registers. */
#ifndef RA_SET_H
#define RA_SET_H

#include "ra/ra.h"

static inline struct ra_set set_and(struct ra_set a, struct ra_set b)
{
    return (struct ra_set){ { a.bits[0] & b.bits[0], a.bits[1] & b.bits[1] } };
}

static inline struct ra_set set_or(struct ra_set a, struct ra_set b)
{
    return (struct ra_set){ { a.bits[0] | b.bits[0], a.bits[1] | b.bits[1] } };
}

static inline struct ra_set set_minus(struct ra_set a, struct ra_set b)
{
    return (struct ra_set){ { a.bits[0] & ~b.bits[0], a.bits[1] & ~b.bits[1] } };
}

static inline bool set_any(struct ra_set set)
{
    return (set.bits[0] | set.bits[1]) != 0;
}

static inline bool set_meets(struct ra_set a, struct ra_set b)
{
    return set_any(set_and(a, b));
}

static inline bool set_within(struct ra_set part, struct ra_set whole)
{
    return !set_any(set_minus(part, whole));
}

static inline uint32_t set_count(struct ra_set set)
{
    return count_bits(set.bits[0]) + count_bits(set.bits[1]);
}

/* The lowest member, or RA_NO_REGISTER. */
static inline uint32_t set_first(struct ra_set set)
{
    if (set.bits[0])
        return lowest_bit(set.bits[0]);
    return set.bits[1] ? 64 + lowest_bit(set.bits[1]) : RA_NO_REGISTER;
}

/* The registers from `first` up; `first` is at most RA_MAX_REGISTERS. */
static inline struct ra_set set_from(uint32_t first)
{
    if (first < 64)
        return (struct ra_set){ { UINT64_MAX << first, UINT64_MAX } };
    return (struct ra_set){ { 0, first < RA_MAX_REGISTERS ? UINT64_MAX << (first - 64) : 0 } };
}

static inline struct ra_set set_of(uint32_t number)
{
    const uint64_t bit = UINT64_C(1) << (number % 64);
    return (struct ra_set){ { number < 64 ? bit : 0, number < 64 ? 0 : bit } };
}

static inline struct ra_set set_range(uint32_t first, uint32_t size)
{
    return size == 1 ? set_of(first) : set_minus(set_from(first), set_from(first + size));
}

/* Like `ra_set_has`, for any number at all. */
static inline bool set_holds(struct ra_set set, uint32_t number)
{
    return number < RA_MAX_REGISTERS && set_meets(set, set_of(number));
}

/* The first member from `cursor` on, wrapping round; or RA_NO_REGISTER. */
static inline uint32_t set_next_round(struct ra_set set, uint32_t cursor)
{
    const struct ra_set ahead = set_and(set, set_from(cursor));
    return set_first(set_any(ahead) ? ahead : set);
}

/* `set` narrowed to `wish`, unless that leaves nothing. */
static inline struct ra_set set_prefer(struct ra_set set, struct ra_set wish)
{
    return set_meets(set, wish) ? set_and(set, wish) : set;
}

/* `set` without `shunned`, unless that leaves nothing. */
static inline struct ra_set set_shun(struct ra_set set, struct ra_set shunned)
{
    return set_within(set, shunned) ? set : set_minus(set, shunned);
}

static inline struct ra_set set_without_first(struct ra_set set)
{
    if (set.bits[0])
        return (struct ra_set){ { set.bits[0] & (set.bits[0] - 1), set.bits[1] } };
    return (struct ra_set){ { 0, set.bits[1] & (set.bits[1] - 1) } };
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `number` is a name to declare */
#define SET_FOR_EACH(number, set)                                                                                      \
    for (struct {                                                                                                      \
             struct ra_set rest;                                                                                       \
             uint32_t at;                                                                                              \
         } number = { (set), 0 };                                                                                      \
         (number.at = set_first(number.rest)) != RA_NO_REGISTER; number.rest = set_without_first(number.rest))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The registers at which `value` can start so that it lies wholly in `room`. */
static inline struct ra_set set_starts(struct ra_set room, const struct ra_value *value)
{
    if (value->size == 1 && value->alignment == 1)
        return room;
    struct ra_set starts = { { 0 } };
    for (uint32_t first = 0; first + value->size <= RA_MAX_REGISTERS; first += value->alignment)
        if (set_within(set_range(first, value->size), room))
            ra_set_add(&starts, first);
    return starts;
}

#endif
