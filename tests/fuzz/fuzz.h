/* What the fuzz targets share. Each fuzz_*.c defines `fuzz_one`; a crash or an abort is a finding. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "harness/suite/test.h"
#include "host_tools/support/files.h"

/* `input` is a copy, aligned and followed by a zero, in a block of its own so that the sanitizer sees overruns. `arena`
 * is guarded. Returns whether the input was accepted. */
bool fuzz_one(struct file_contents *input, struct arena *arena, struct error *error);

/* Aborts, with the error's message, unless `holds`. */
void fuzz_require(bool holds, const char *what, const struct error *error);

/* Requires that a test which is sound also survives being packed into a suite and read back. */
bool fuzz_check_test(const struct test *test, struct arena *arena, struct error *error);

/* Runs `fuzz_one`, and requires that a refusal has a cause, which is not a bug of ours. */
bool fuzz_run(const uint8_t *bytes, size_t size);

#endif
