/* Finds the memory that a test binds twice, as in-place kernels do, so that the compiler can be told. */
#ifndef HARNESS_RUN_ALIASES_H
#define HARNESS_RUN_ALIASES_H

#include "harness/suite/test.h"

/* The descriptors whose range overlaps another's in any pipeline that uses the kernel. The result lives in `arena`. */
const struct kernel_alias *test_find_aliases(const struct test *test, uint32_t kernel, struct arena *arena,
                                             uint32_t *count);

#endif
