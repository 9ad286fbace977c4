/* Mutates modules by the instruction, since few changes of single bytes get past the reader's first checks. */
#include "base/random.h"

enum {
    HEADER_WORDS = 5,
    BOUND_WORD = 3,
    MAX_WORDS = 1 << 14,
};

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

struct span {
    uint32_t start, length;
};

/* Of length 0 if the module has no whole instruction. */
static struct span pick_instruction(struct random *random, const uint32_t *words, uint32_t count)
{
    struct span chosen = { 0 };
    for (uint32_t at = HEADER_WORDS, seen = 0; at < count && words[at] >> 16 && words[at] >> 16 <= count - at;
         at += words[at] >> 16) {
        if (random_below(random, ++seen) == 0)
            chosen = (struct span){ at, words[at] >> 16 };
    }
    return chosen;
}

static uint32_t mutate(struct random *random, uint32_t *words, uint32_t count, uint32_t room)
{
    const struct span one = pick_instruction(random, words, count), other = pick_instruction(random, words, count);
    if (!one.length)
        return count;
    uint32_t *operand = &words[one.start + (one.length > 1 ? 1 + random_below(random, one.length - 1) : 0)];
    uint32_t *after = &words[one.start + one.length];
    const uint32_t rest = count - one.start - one.length;
    switch (random_below(random, 10)) {
    case 0:
        memmove(&words[one.start], after, 4 * rest);
        return count - one.length;
    case 1: /* another instruction's copy goes behind this one */
        if (count + other.length > room)
            return count;
        memmove(after + other.length, after, 4 * rest);
        memmove(after, &words[other.start + (other.start > one.start ? other.length : 0)], 4 * other.length);
        return count + other.length;
    case 2:
        words[one.start] = one.length << 16 | ((words[one.start] + random_below(random, 25) - 12) & 0xffff);
        return count;
    case 3:
        words[one.start] = one.length << 16 | (words[other.start] & 0xffff);
        return count;
    case 4:
        *operand = (1u << random_below(random, 32)) - random_below(random, 3);
        return count;
    case 5:
    case 6:
        *operand += random_below(random, 9) - 4;
        return count;
    case 7:
        *operand = words[other.start + random_below(random, other.length)];
        return count;
    default:
        *operand = random_below(random, words[BOUND_WORD]);
        return count;
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    static uint32_t words[MAX_WORDS];
    struct random random = { seed };
    if (size > sizeof words || size > room || random_below(&random, 6) == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    memcpy(words, bytes, size);
    size = 4 * (size_t)mutate(&random, words, (uint32_t)size / 4, min_u32((uint32_t)room / 4, MAX_WORDS));
    memcpy(bytes, words, size);
    return size;
}
