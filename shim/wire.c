#include "shim/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

const struct wire_node wire_nodes[WIRE_NODE_COUNT] = {
    { .name = "card0", .by_path = "card", .minor = 0 },
    { .name = "renderD128", .by_path = "render", .minor = 128 },
};

union descriptor_room {
    struct cmsghdr aligned;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool wire_send(int socket, const struct wire_packet *packet)
{
    struct wire_message message = packet->message;
    struct iovec parts[] = { { &message, sizeof message }, { packet->payload, packet->payload_bytes } };
    struct msghdr header = { .msg_iov = parts, .msg_iovlen = 2 };
    union descriptor_room room = { .bytes = { 0 } };
    if (packet->descriptor >= 0) {
        header.msg_control = &room;
        header.msg_controllen = sizeof room;
        room.aligned.cmsg_len = CMSG_LEN(sizeof(int));
        room.aligned.cmsg_level = SOL_SOCKET;
        room.aligned.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(CMSG_FIRSTHDR(&header)), &packet->descriptor, sizeof(int));
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) >= 0;
}

bool wire_receive(int socket, struct wire_packet *packet)
{
    struct iovec parts[] = { { &packet->message, sizeof packet->message }, { packet->payload, packet->payload_bytes } };
    union descriptor_room room;
    struct msghdr header = { .msg_iov = parts, .msg_iovlen = 2, .msg_control = &room, .msg_controllen = sizeof room };
    packet->descriptor = -1;
    const ssize_t received = TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC));
    if (received < 0)
        return false;
    const struct cmsghdr *control = CMSG_FIRSTHDR(&header);
    if (control && control->cmsg_level == SOL_SOCKET && control->cmsg_type == SCM_RIGHTS &&
        control->cmsg_len >= CMSG_LEN(sizeof(int)))
        memcpy(&packet->descriptor, CMSG_DATA(control), sizeof(int));
    if ((size_t)received >= sizeof packet->message) {
        packet->payload_bytes = (size_t)received - sizeof packet->message;
        return true;
    }
    if (packet->descriptor >= 0)
        close(packet->descriptor);
    packet->descriptor = -1;
    errno = received ? EPROTO : ENODEV;
    return false;
}
