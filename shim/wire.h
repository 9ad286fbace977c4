/* What passes between the library that is preloaded into a program and the server that plays the kernel.
 *
 * The server keeps a folder that mirrors /dev/dri and the parts of /sys that describe it. Its device nodes are
 * listening sockets, so an open device is a connection, and dup, fork, exec and the last close work as they would on a
 * real one. Each ioctl or mmap gets a socket pair of its own, so threads and processes cannot mix their calls up:
 *
 *     program                                  server
 *     WIRE_IOCTL, with the pair's other end ->             on the connection; all the rest on the pair
 *                                           <- WIRE_READ   "send me 16 bytes from 0x7ffc1230"
 *     the bytes                             ->
 *                                           <- WIRE_WRITE, then the bytes
 *     WIRE_ANSWER                           ->
 *                                           <- WIRE_END, with 0 or the errno
 *
 * The program hands those addresses straight to its socket calls, so a bad pointer is an EFAULT and not a crash. */
#ifndef SHIM_WIRE_H
#define SHIM_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The environment variable that names the server's folder. */
#define WIRE_FOLDER_VARIABLE "QPURIG_SIMULATE"

enum {
    WIRE_MOST_BYTES = 32768, /* of one read or write */
    WIRE_NODE_COUNT = 2,
};

extern const struct wire_node {
    const char *name;    /* in /dev/dri */
    const char *by_path; /* how its link in /dev/dri/by-path ends */
    uint32_t minor;
} wire_nodes[WIRE_NODE_COUNT];

enum wire_kind {
    WIRE_IOCTL, /* `number` is the request, `address` the argument */
    WIRE_MAP,   /* `bytes` from the offset `address`; a successful end brings a descriptor to map instead */
    WIRE_READ,  /* answered by WIRE_ANSWER with the bytes behind it, or with an errno alone */
    WIRE_WRITE, /* the bytes are the next packet; answered by 0 or an errno */
    WIRE_GIVE,  /* brings a descriptor for the program to keep; answered by its number there, or -1 */
    WIRE_TAKE,  /* answered with the program's descriptor `number`, or with none */
    WIRE_ANSWER,
    WIRE_END,
};

struct wire_message {
    uint32_t kind;
    int32_t number;
    uint64_t address, bytes;
};

/* One packet: the message, `payload_bytes` more, and a descriptor unless it is -1. */
struct wire_packet {
    struct wire_message message;
    void *payload;
    size_t payload_bytes;
    int descriptor;
};

/* Both go on after a signal, and fail with errno set. */
bool wire_send(int socket, const struct wire_packet *packet);

/* `payload_bytes` is the room on entry, and what came on return. A descriptor that came closes on exec. Fails with
 * ENODEV once the other side has gone, and with EPROTO on a packet that is too short. */
bool wire_receive(int socket, struct wire_packet *packet);

#endif
