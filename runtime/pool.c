#include "runtime/pool.h"

#include "hal/v3d/chip.h"

static bool take(struct runtime_pool *pool, struct runtime_request request, uint64_t bytes,
                 struct runtime_memory *memory, struct error *error)
{
    if (bytes > RUNTIME_MAX_REGION_BYTES)
        return error_set(error, ERROR_TOO_LARGE, "the job needs %llu bytes of %s memory; the limit is %u",
                         (unsigned long long)bytes, request.name, RUNTIME_MAX_REGION_BYTES);
    request.bytes = (uint32_t)bytes;
    /* The list grows first, so that an arena that runs out cannot strand the device's memory. */
    LIST_RESERVE(pool->arena, &pool->held, pool->held.count + 1);
    if (!runtime_allocate(pool->device, &request, memory, error))
        return false;
    pool->held.items[pool->held.count++] = *memory;
    return true;
}

bool runtime_pool_take(struct runtime_pool *pool, const char *name, enum runtime_use use, uint64_t bytes,
                       struct runtime_memory *memory, struct error *error)
{
    return take(pool, (struct runtime_request){ .name = name, .use = use }, bytes, memory, error);
}

bool runtime_pool_copy(struct runtime_pool *pool, const char *name, const void *contents, uint32_t bytes,
                       uint32_t *address, struct error *error)
{
    struct runtime_memory memory = { 0 };
    if (!runtime_pool_take(pool, name, RUNTIME_USE_READ_ONLY, bytes, &memory, error))
        return false;
    if (bytes)
        memcpy(memory.data, contents, bytes);
    *address = memory.address;
    return true;
}

bool runtime_pool_copy_code(struct runtime_pool *pool, const uint64_t *code, uint32_t count, uint32_t *address,
                            struct error *error)
{
    /* How far the fetch reads ahead is not known for certain, so a whole mapped page follows the padding. */
    const struct runtime_request request = { .name = "code",
                                             .use = RUNTIME_USE_CODE,
                                             .spare_bytes = RUNTIME_CODE_PADDING_BYTES + V3D_PAGE_BYTES };
    struct runtime_memory memory = { 0 };
    if (!take(pool, request, (uint64_t)count * sizeof *code, &memory, error))
        return false;
    const uint64_t nop = v3d_chip(pool->device->identity->version)->nop;
    for (uint32_t i = 0; i < count + RUNTIME_CODE_PADDING_BYTES / sizeof nop; i++)
        memcpy(memory.data + i * sizeof nop, i < count ? &code[i] : &nop, sizeof nop);
    *address = memory.address;
    return true;
}

void runtime_pool_empty(struct runtime_pool *pool)
{
    while (pool->held.count)
        runtime_free(pool->device, &pool->held.items[--pool->held.count]);
}
