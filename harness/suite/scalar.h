/* Numbers in memory: their types, where they lie in a buffer, and their text. */
#ifndef HARNESS_SUITE_SCALAR_H
#define HARNESS_SUITE_SCALAR_H

#include "base/list.h"

/* Suites store these numbers. */
enum scalar_kind {
    SCALAR_UNSIGNED,
    SCALAR_SIGNED,
    SCALAR_FLOAT,
    SCALAR_BITS, /* unsigned, and shown in hexadecimal */
    SCALAR_KIND_COUNT,
};

struct scalar {
    enum scalar_kind kind;
    uint32_t bytes; /* 1, 2, 4 or 8; a float has at least 2 */
    uint32_t offset;
};

/* A buffer is a row of elements, each with the same scalars. The bytes between scalars are padding. */
struct scalar_layout {
    uint32_t stride;
    LIST_OF(struct scalar) scalars; /* in rising order */
};

/* Scalar number `index` of a buffer, with its offset from the buffer's start. */
struct scalar scalar_in_layout(const struct scalar_layout *layout, uint32_t index);

/* The bytes that the first `count` scalars span. */
uint64_t scalar_layout_span(const struct scalar_layout *layout, uint32_t count);

/* The number of scalars in the whole elements that fit in `bytes`. */
uint32_t scalar_layout_count(const struct scalar_layout *layout, uint32_t bytes);

/* The bits of a scalar, which lies at its offset from `memory` and need not be aligned. */
uint64_t scalar_read(struct scalar scalar, const uint8_t *memory);
void scalar_write(struct scalar scalar, uint8_t *memory, uint64_t bits);

/* The number that the bits stand for; 64-bit integers may be rounded. */
double scalar_value(struct scalar scalar, uint64_t bits);

/* The bits of the float of `bytes` that is nearest to `value`. */
uint64_t scalar_float_bits(uint32_t bytes, double value);

enum {
    SCALAR_TEXT_BYTES = 32
};

/* A float gets as few digits as will read back to the same bits. */
void scalar_format(struct scalar scalar, uint64_t bits, char text[SCALAR_TEXT_BYTES]);

#endif
