#include "harness/run/bulk.h"

/* How much of the rest to do next. */
static uint32_t next_step(struct tap *tap, uint32_t done, uint32_t bytes)
{
    if (tap)
        tap_keep_alive(tap);
    return min_u32(BULK_STEP_BYTES, bytes - done);
}

void bulk_copy(struct tap *tap, uint8_t *to, const uint8_t *from, uint32_t bytes)
{
    for (uint32_t done = 0; done < bytes; done += BULK_STEP_BYTES)
        memmove(to + done, from + done, next_step(tap, done, bytes));
}

bool bulk_equal(struct tap *tap, const uint8_t *a, const uint8_t *b, uint32_t bytes)
{
    for (uint32_t done = 0; done < bytes; done += BULK_STEP_BYTES)
        if (memcmp(a + done, b + done, next_step(tap, done, bytes)) != 0)
            return false;
    return true;
}

void bulk_fill(struct tap *tap, const struct test_buffer *buffer, uint8_t *memory)
{
    uint32_t filled = buffer->initial.size;
    bulk_copy(tap, memory, buffer->initial.bytes, filled);
    while (buffer->repeats && filled < buffer->bytes) {
        const uint32_t more = min_u32(filled, buffer->bytes - filled);
        bulk_copy(tap, memory + filled, memory, more);
        filled += more;
    }
}
