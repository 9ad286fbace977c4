/* `ioctl` and `mmap` on an open device: the program's side of shim/wire.h. */
#include "shim/preload/preload.h"

#include "hal/v3d/linux_abi.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static bool answer(int channel, int number, int descriptor)
{
    const struct wire_packet packet = { .message = { .kind = WIRE_ANSWER, .number = number },
                                        .descriptor = descriptor };
    return wire_send(channel, &packet);
}

static bool serve(int channel, const struct wire_packet *request)
{
    const struct wire_message *message = &request->message;
    struct wire_packet memory = { .message.kind = WIRE_ANSWER,
                                  .payload = (void *)(uintptr_t)message->address,
                                  .payload_bytes = (size_t)message->bytes,
                                  .descriptor = -1 };
    switch (message->kind) {
    case WIRE_READ:
        return wire_send(channel, &memory) || answer(channel, EFAULT, -1);
    case WIRE_WRITE:
        return answer(channel, wire_receive(channel, &memory) ? 0 : EFAULT, -1);
    case WIRE_GIVE:
        return answer(channel, request->descriptor, -1);
    case WIRE_TAKE:
        return answer(channel, 0, message->number) || answer(channel, EBADF, -1);
    default:
        return false;
    }
}

/* The program may have made the device non-blocking, which a real one ignores. */
static bool start_call(int device, const struct wire_packet *packet)
{
    while (!wire_send(device, packet)) {
        if (errno != EAGAIN)
            return false;
        poll(&(struct pollfd){ .fd = device, .events = POLLOUT }, 1, -1);
    }
    return true;
}

/* Returns 0 or an errno, and any descriptor that came with the end. */
static int call_server(int device, struct wire_message message, int *descriptor)
{
    int pair[2];
    *descriptor = -1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return errno;
    bool alive = start_call(device, &(struct wire_packet){ .message = message, .descriptor = pair[1] });
    close(pair[1]);
    int result = ENODEV;
    while (alive) {
        struct wire_packet packet = { 0 };
        alive = wire_receive(pair[0], &packet);
        if (alive && packet.message.kind == WIRE_END) {
            result = packet.message.number;
            *descriptor = packet.descriptor;
            break;
        }
        alive = alive && serve(pair[0], &packet);
    }
    close(pair[0]);
    return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names. */

PRELOAD_EXPORT int ioctl(int descriptor, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (_IOC_TYPE(request) != DRM_TYPE || !preload_node_of_descriptor(descriptor))
        return PRELOAD_NEXT(ioctl)(descriptor, request, argument);

    const int earlier = errno;
    const struct wire_message message = { WIRE_IOCTL, (int32_t)(uint32_t)request, (uintptr_t)argument, 0 };
    int none;
    const int result = call_server(descriptor, message, &none);
    errno = result ? result : earlier;
    return result ? -1 : 0;
}

/* Each buffer is a memory file of its own, so a mapping outlives the buffer's handle and never shows another buffer. */
static void *map_buffer(void *address, size_t bytes, int protection, int flags, int device, off64_t offset)
{
    int file;
    errno = call_server(device, (struct wire_message){ WIRE_MAP, 0, (uint64_t)offset, bytes }, &file);
    if (errno)
        return MAP_FAILED;
    void *mapped = PRELOAD_NEXT(mmap64)(address, bytes, protection, flags, file, 0);
    close(file);
    return mapped;
}

static bool maps_device(int flags, int descriptor)
{
    return !(flags & MAP_ANONYMOUS) && preload_node_of_descriptor(descriptor);
}

PRELOAD_EXPORT void *mmap(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset)
{
    if (maps_device(flags, descriptor))
        return map_buffer(address, bytes, protection, flags, descriptor, offset);
    return PRELOAD_NEXT(mmap)(address, bytes, protection, flags, descriptor, offset);
}

PRELOAD_EXPORT void *mmap64(void *address, size_t bytes, int protection, int flags, int descriptor, off64_t offset)
{
    if (maps_device(flags, descriptor))
        return map_buffer(address, bytes, protection, flags, descriptor, offset);
    return PRELOAD_NEXT(mmap64)(address, bytes, protection, flags, descriptor, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
