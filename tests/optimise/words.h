/* Random words that favour the edges where rules go wrong. */
#ifndef TESTS_OPTIMISE_WORDS_H
#define TESTS_OPTIMISE_WORDS_H

#include "base/random.h"

#include <stdlib.h>

static inline uint32_t random_word(struct random *random)
{
    const uint32_t bit = 1u << random_below(random, 32), bits = random_next(random);
    switch (random_below(random, 9)) {
    case 0:
        return bits % 2;
    case 1:
        return bits % 5;
    case 2:
        return bits % 34;
    case 3:
        return bit;
    case 4:
        return bit - 1;
    case 5:
        return -bit;
    case 6:
        return -(bits % 4);
    case 7:
        return bits & (bit - 1);
    default:
        return bits;
    }
}

/* How many seeds to try: `usual`, unless the environment asks for a longer run. */
static inline uint32_t seed_count(uint32_t usual)
{
    const char *factor = getenv("QPURIG_SEED_FACTOR");
    return factor ? usual * strtoul(factor, NULL, 10) : usual;
}

#endif
