/* Memory that is freed together, such as all that one job needs beside the user's buffers. */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "base/list.h"
#include "runtime/device.h"

enum {
    RUNTIME_MAX_REGION_BYTES = 128 << 20,
    RUNTIME_CODE_PADDING_BYTES = 256, /* of nops behind a program, which the instruction fetch reads ahead into */
};

/* Fill in the first two fields and zero the rest. The caller guards the arena. */
struct runtime_pool {
    const struct runtime_device *device;
    struct arena *arena;
    LIST_OF(struct runtime_memory) held;
};

/* Zeroed memory. Fails with ERROR_TOO_LARGE past RUNTIME_MAX_REGION_BYTES, or as the device does. */
MUST_USE bool runtime_pool_take(struct runtime_pool *pool, const char *name, enum runtime_use use, uint64_t bytes,
                                struct runtime_memory *memory, struct error *error);

/* A read-only copy of `bytes` from `contents`. */
MUST_USE bool runtime_pool_copy(struct runtime_pool *pool, const char *name, const void *contents, uint32_t bytes,
                                uint32_t *address, struct error *error);

/* A copy of a program, with its padding. */
MUST_USE bool runtime_pool_copy_code(struct runtime_pool *pool, const uint64_t *code, uint32_t count, uint32_t *address,
                                     struct error *error);

/* Frees all that the pool holds. It can then be used again, and takes no more of its arena for as many regions. */
void runtime_pool_empty(struct runtime_pool *pool);

#endif
