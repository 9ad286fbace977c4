/* Jobs that say `movable`, on a device that chooses addresses itself (docs/formats.md). Such a job promises that its
 * only addresses are its dispatches' code and uniforms, its transfers' source and destination, and the words of its
 * read-only regions that point into a region. All of these move with the region that they point into. */
#ifndef HARNESS_RUN_MOVABLE_H
#define HARNESS_RUN_MOVABLE_H

#include "harness/suite/test.h"

/* `regions` are where the test's buffers have come to lie. All change nothing in a test that has not moved. */
void movable_patch_memory(const struct test *test, const struct runtime_memory *regions);
struct v3d_dispatch movable_dispatch(const struct test *test, const struct runtime_memory *regions,
                                     struct v3d_dispatch dispatch);
struct v3d_transfer movable_transfer(const struct test *test, const struct runtime_memory *regions,
                                     struct v3d_transfer transfer);

#endif
