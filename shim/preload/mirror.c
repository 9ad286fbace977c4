/* Which paths and descriptors are the simulated GPU's. */
#include "shim/preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* The folder has nothing under the last two names. A program that believes itself on a Pi would otherwise go on to
 * write a Pi's registers into this machine's memory. */
static const char *const mirrored[] = {
    "/dev/dri",
    "/sys/dev/char/226:0",
    "/sys/dev/char/226:128",
    "/sys/firmware/devicetree/base/model",
    "/proc/device-tree/model",
    "/dev/mem",
    "/dev/vcio",
};

static char server_folder[sizeof(struct sockaddr_un)];

/* A copy, since the program may change its environment. Another library's constructor may need it before ours ran. */
__attribute__((constructor)) static void find_folder(void)
{
    const char *folder = server_folder[0] ? NULL : getenv(WIRE_FOLDER_VARIABLE);
    if (folder && strlen(folder) < sizeof server_folder)
        memcpy(server_folder, folder, strlen(folder) + 1);
}

static bool is_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

const char *preload_mirror(const char *path, char room[PRELOAD_PATH_BYTES])
{
    for (size_t i = 0; path && i < sizeof mirrored / sizeof *mirrored; i++) {
        if (!is_within(path, mirrored[i]))
            continue;
        find_folder();
        return snprintf(room, PRELOAD_PATH_BYTES, "%s%s", server_folder, path) < PRELOAD_PATH_BYTES ? room : path;
    }
    return path;
}

const char *preload_unmirror(const char *path)
{
    const size_t length = strlen(server_folder);
    return length && is_within(path, server_folder) && path[length] ? path + length : NULL;
}

static bool address_of(const struct wire_node *node, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    const int room = sizeof address->sun_path;
    return server_folder[0] &&
           snprintf(address->sun_path, (size_t)room, "%s/dev/dri/%s", server_folder, node->name) < room;
}

const struct wire_node *preload_node_of_file(dev_t device, ino64_t inode)
{
    const int earlier = errno;
    const struct wire_node *found = NULL;
    for (const struct wire_node *node = wire_nodes; node < wire_nodes + WIRE_NODE_COUNT; node++) {
        struct sockaddr_un address;
        struct stat64 status;
        if (address_of(node, &address) && PRELOAD_NEXT(stat64)(address.sun_path, &status) == 0 &&
            status.st_dev == device && status.st_ino == inode)
            found = node;
    }
    errno = earlier;
    return found;
}

const struct wire_node *preload_node_of_descriptor(int descriptor)
{
    const int earlier = errno;
    struct sockaddr_un peer = { 0 }, address;
    socklen_t length = sizeof peer - 1;
    const bool is_local = getpeername(descriptor, (struct sockaddr *)&peer, &length) == 0 && peer.sun_family == AF_UNIX;
    errno = earlier;
    for (const struct wire_node *node = wire_nodes; is_local && node < wire_nodes + WIRE_NODE_COUNT; node++)
        if (address_of(node, &address) && strcmp(peer.sun_path, address.sun_path) == 0)
            return node;
    return NULL;
}

int preload_open_node(const struct wire_node *node, int flags)
{
    struct sockaddr_un address;
    const int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | (flags & O_CLOEXEC ? SOCK_CLOEXEC : 0), 0);
    if (descriptor < 0)
        return -1;
    if (address_of(node, &address) &&
        TEMP_FAILURE_RETRY(connect(descriptor, (struct sockaddr *)&address, sizeof address)) == 0)
        return descriptor;
    close(descriptor);
    errno = ENODEV;
    return -1;
}
