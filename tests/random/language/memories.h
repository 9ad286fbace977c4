/* The places that random kernels load and store by one index. */
#ifndef TESTS_RANDOM_LANGUAGE_MEMORIES_H
#define TESTS_RANDOM_LANGUAGE_MEMORIES_H

#include "base/common.h"

enum {
    INPUT_WORDS = 128,
    SLOT_WORDS = 28,  /* each invocation's own part of the output; the last is its checksum */
    TWIN_OFFSET = 32, /* in bytes, at which the slots are bound again as plain words */
    TALLY_WORDS = 12,
    ONE_WORD = 8, /* of the input, and so of the push constants, is always 1 */
    LARGE_PUSH_WORDS = 64,
    MANY_BUFFERS = 24,
    SHARED_ARRAYS = 4,
    TABLE_WORDS = 5,
    NARROW_TABLE_LENGTH = 20,
    SMALL_TABLE_BITS = 0x3c,
};

/* What writable memory starts as. Each half is a whole number when read as a half float. */
#define FILL_WORD 0x65436789u

enum scope {
    SCOPE_INPUT,      /* read-only */
    SCOPE_PUSH,       /* the same, and the index must be uniform */
    SCOPE_VIEW,       /* the invocation's part of the output, through a read-only binding */
    SCOPE_SLOT,       /* that part itself */
    SCOPE_TWIN,       /* that part through a second writable binding */
    SCOPE_OUTSIDE,    /* past the end of a buffer, where a robust kernel loads 0 and stores nothing */
    SCOPE_ARRAY,      /* local; `offset` is its number */
    SCOPE_OWN_SHARED, /* 16 bytes an invocation; `offset` picks one of the SHARED_ARRAYS */
    SCOPE_ALL_SHARED, /* the first two of them whole; `count` is for each invocation */
    SCOPE_SHARED_TALLY,
    SCOPE_TALLY,
    SCOPE_SUMS, /* floats, which only take atomic additions */
};

enum element {
    ELEMENT_WORD,
    ELEMENT_OF_PAIR, /* a word of what is a uint64_t in a wide kernel, and else a uvec2 */
    ELEMENT_U16,
    ELEMENT_I16,
    ELEMENT_U8,
    ELEMENT_I8,
    ELEMENT_HALF_FLOAT,
    ELEMENT_BOOL,     /* the lowest bit of a word */
    ELEMENT_LOW_BITS, /* its SMALL_TABLE_BITS */
};

enum memory_flag {
    TAKES_ATOMICS = 1,
    ONLY_WIDE = 2,
    ONLY_LARGE = 4,
};

struct memory {
    const char *text; /* with $ for the index */
    enum scope scope;
    enum element element;
    uint32_t components, offset, count;
    unsigned flags; /* enum memory_flag */
};

extern const struct memory memories[];
extern const uint32_t memory_count;

#endif
