/* Between a buffer's bytes and a file's. The file's extension chooses its form: .npy, .png, or else raw bytes.
 * The caller guards the arena. Errors are ERROR_INVALID, and leave it to the caller to name the file. */
#ifndef HOST_TOOLS_DATA_CONVERSION_H
#define HOST_TOOLS_DATA_CONVERSION_H

#include "harness/suite/test.h"

/* Gives all the bytes of buffer number `index`. Fails, naming both, on a type or a size that is not the buffer's. */
MUST_USE bool data_file_to_buffer(const char *path, struct test_blob file, const struct test *test, uint32_t index,
                                  struct arena *arena, struct test_blob *contents, struct error *error);

/* Fails if a file of that form cannot hold the buffer. `width` is that of a picture of a buffer that is no image, or 0.
 */
MUST_USE bool data_can_write(const char *path, uint32_t width, const struct test *test, uint32_t index,
                             struct error *error);

MUST_USE bool data_buffer_to_file(const char *path, uint32_t width, const struct test *test, uint32_t index,
                                  const uint8_t *contents, struct arena *arena, struct test_blob *file,
                                  struct error *error);

/* The command that compares each scalar of the buffer with `contents`. */
struct test_command data_expectation(const struct test *test, uint32_t index, struct test_blob contents,
                                     double absolute, double relative);

#endif
