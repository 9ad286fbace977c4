/* Numbers in a file, and their way into and out of a test's buffer. */
#ifndef HOST_TOOLS_DATA_ARRAY_H
#define HOST_TOOLS_DATA_ARRAY_H

#include "harness/suite/test.h"

enum {
    DATA_MOST_AXES = 32 /* as in NumPy */
};

/* Scalars of one type with no padding, little-endian, the last axis running fastest. */
struct data_array {
    struct scalar type; /* its offset is 0 */
    uint32_t count;
    uint32_t shape[DATA_MOST_AXES], axes;
    const uint8_t *bytes;
};

/* As NumPy names it, such as "float32". */
const char *data_type_name(struct scalar type, struct arena *arena);

/* Fails with ERROR_INVALID if the buffer has scalars of several types. */
MUST_USE bool data_buffer_type(const struct test *test, const struct test_buffer *buffer, struct scalar *type,
                               struct error *error);

/* The buffer's bytes that hold the array's values. Fails with ERROR_INVALID, naming both, unless the two have the same
 * type and count. The caller guards the arena, here and below. */
MUST_USE bool data_array_to_buffer(const struct data_array *array, const struct test *test,
                                   const struct test_buffer *buffer, struct arena *arena, struct test_blob *contents,
                                   struct error *error);

/* A row for each element, or one row if the elements are scalars. An image keeps its rows. */
MUST_USE bool data_array_from_buffer(const struct test *test, const struct test_buffer *buffer, const uint8_t *contents,
                                     struct arena *arena, struct data_array *array, struct error *error);

#endif
