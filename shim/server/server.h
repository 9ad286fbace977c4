/* Serves the calls of all programs that have the simulated device open, one at a time (shim/wire.h). */
#ifndef SHIM_SERVER_SERVER_H
#define SHIM_SERVER_SERVER_H

#include "shim/kernel/kernel.h"
#include "shim/server/folder.h"

#include <poll.h>

struct shim_connection {
    int socket;
    struct shim_file *file;
};

/* An ioctl that has not ended. */
struct shim_open_call {
    int channel;
    struct shim_file *file;
    struct wire_message request;
    int64_t deadline_ns;
    uint64_t signals; /* the kernel's count at the latest try */
};

/* Start one with its first three fields. */
struct shim_server {
    struct shim_kernel *kernel;
    const struct shim_folder *folder;
    struct arena *arena; /* the caller guards it */
    LIST_OF(struct shim_connection) connections;
    LIST_OF(struct shim_open_call) waiting;
    LIST_OF(struct pollfd) watched;
};

/* Waits for calls or a deadline, and serves what has come. Returns at once if `descriptor` can be read. */
void shim_serve_next(struct shim_server *server, int descriptor);

/* Closes all that programs still have open. Their calls then fail with ENODEV. */
void shim_server_stop(struct shim_server *server);

#endif
