#include "base/list.h"

void *list_grow(struct arena *arena, const void *items, uint32_t count, uint32_t *capacity, uint32_t wanted,
                size_t size)
{
    const uint32_t room = max_u32(max_u32(wanted, 4), *capacity > UINT32_MAX / 2 ? UINT32_MAX : *capacity * 2);
    void *grown = arena_uninitialised(arena, room, size);
    *capacity = room;
    return count ? memcpy(grown, items, count * size) : grown;
}
