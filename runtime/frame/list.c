/* A control list that is being written into GPU memory. */
#include "runtime/frame/frame.h"

bool frame_list_open(struct frame_list *list, struct runtime_pool *pool, const char *name, uint64_t room,
                     struct error *error)
{
    const struct v3d_identity *identity = pool->device->identity;
    *list = (struct frame_list){ .dialect = v3d_dialect(identity->version, identity->revision),
                                 .room = (uint32_t)room,
                                 .error = error };
    return runtime_pool_take(pool, name, RUNTIME_USE_READ_ONLY, room + V3D_LIST_READ_AHEAD, &list->memory, error);
}

void frame_list_add_bytes(struct frame_list *list, const void *bytes, uint32_t count)
{
    if (!list->failed && count > list->room - list->used)
        list->failed = !error_set(list->error, ERROR_INTERNAL, "a control list outgrows its %u bytes", list->room);
    if (list->failed)
        return;
    memcpy(list->memory.data + list->used, bytes, count);
    list->used += count;
}

void frame_list_add(struct frame_list *list, const struct v3d_packet *packet)
{
    uint8_t bytes[V3D_PACKET_MOST_BYTES];
    list->failed = list->failed || !v3d_packet_pack(list->dialect, packet, bytes, list->error);
    frame_list_add_bytes(list, bytes, v3d_packet_length(list->dialect, packet->kind));
}
