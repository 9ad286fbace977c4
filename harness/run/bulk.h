/* Work on whole buffers that keeps the board alive meanwhile. The CPU does not cache GPU memory, so a pass over a
 * large buffer can take longer than the watchdog waits. `tap` may be NULL where there is no board. */
#ifndef HARNESS_RUN_BULK_H
#define HARNESS_RUN_BULK_H

#include "harness/report/tap.h"
#include "harness/suite/test.h"

enum {
    BULK_STEP_BYTES = 64 << 10,
    BULK_STEP_ITEMS = BULK_STEP_BYTES / 16, /* scalars or texels */
};

/* For a loop over scalars or texels to call with each index. */
static inline void bulk_step(struct tap *tap, uint32_t index)
{
    if (tap && index % BULK_STEP_ITEMS == BULK_STEP_ITEMS - 1)
        tap_keep_alive(tap);
}

/* The two ranges are the same or apart. */
void bulk_copy(struct tap *tap, uint8_t *to, const uint8_t *from, uint32_t bytes);
bool bulk_equal(struct tap *tap, const uint8_t *a, const uint8_t *b, uint32_t bytes);

/* Writes the buffer's first contents to zeroed `memory`. */
void bulk_fill(struct tap *tap, const struct test_buffer *buffer, uint8_t *memory);

#endif
