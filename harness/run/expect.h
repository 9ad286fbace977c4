/* Judges memory by a test's expectations. */
#ifndef HARNESS_RUN_EXPECT_H
#define HARNESS_RUN_EXPECT_H

#include "harness/report/tap.h"
#include "harness/suite/test.h"

/* The first scalar that is wrong. */
struct expect_mismatch {
    const struct test_buffer *buffer; /* NULL if there is none */
    uint32_t index;                   /* counted in scalars from the buffer's start, without padding */
    uint32_t offset;                  /* in bytes */
    char wanted[SCALAR_TEXT_BYTES], found[SCALAR_TEXT_BYTES];
    const char *channel; /* NULL unless the buffer is an image, and `x`, `y` and `z` say which texel */
    uint32_t x, y, z;
    uint32_t count; /* of all that are wrong in the same expectation */
};

struct expect_context {
    const struct test *test;
    const struct runtime_memory *buffers; /* one for each of the test's */
    struct tap *tap;                      /* is kept alive meanwhile */
    struct expect_mismatch *mismatch;     /* receives the result */
};

/* Checks a command that is an expectation. Fails with ERROR_DEVICE. */
MUST_USE bool expect_check(const struct expect_context *context, const struct test_command *command,
                           struct error *error);

/* As AmberScript spells it. */
const char *expect_comparator_name(enum test_comparator comparator);

#endif
