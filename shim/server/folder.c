#include "shim/server/folder.h"

#include "base/text.h"
#include "hal/v3d/linux_abi.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LONGEST_PARENT = 64, /* leaves room in a socket's address */
    PATH_BYTES = 256,
};

/* As the device tree of each board has it. */
static const struct board_names {
    enum qpu_version version;
    const char *model, *device, *tree_node, *compatible;
} boards[] = {
    { QPU_V42, "Raspberry Pi 4 Model B (simulated by qpurig)", "fec00000.v3d", "/v3dbus/v3d@7ec04000",
      "brcm,2711-v3d" },
    { QPU_V71, "Raspberry Pi 5 Model B (simulated by qpurig)", "1002000000.v3d", "/axi/v3d@2000000", "brcm,2712-v3d" },
};

/* Puts the folder's path before `name`, and makes the folders that lead to it. */
static bool prepare(const struct shim_folder *folder, const char *name, char path[PATH_BYTES])
{
    snprintf(path, PATH_BYTES, "%s/%s", folder->path, name);
    for (char *slash = path + strlen(folder->path); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        const bool exists = mkdir(path, 0755) == 0 || errno == EEXIST;
        *slash = '/';
        if (!exists)
            return false;
    }
    return true;
}

static bool add_file(const struct shim_folder *folder, const char *name, const char *bytes, size_t count)
{
    char path[PATH_BYTES];
    FILE *file = prepare(folder, name, path) ? fopen(path, "we") : NULL;
    if (!file)
        return false;
    const bool written = fwrite(bytes, 1, count, file) == count;
    return fclose(file) == 0 && written;
}

static bool add_link(const struct shim_folder *folder, const char *name, const char *target)
{
    char path[PATH_BYTES];
    return prepare(folder, name, path) && symlink(target, path) == 0;
}

static bool add_socket(const struct shim_folder *folder, const char *name, int *listener)
{
    char path[PATH_BYTES];
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    if (!prepare(folder, name, path))
        return false;
    memcpy(address.sun_path, path, strnlen(path, sizeof address.sun_path - 1));
    *listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return *listener >= 0 && bind(*listener, (struct sockaddr *)&address, sizeof address) == 0 &&
           listen(*listener, SOMAXCONN) == 0;
}

#define FORMATTED(room, ...) (snprintf(room, sizeof(room), __VA_ARGS__), room)

static bool add_node(struct shim_folder *folder, const struct board_names *board, uint32_t index)
{
    const struct wire_node *node = &wire_nodes[index];
    char name[PATH_BYTES], text[PATH_BYTES];
    snprintf(text, sizeof text, "MAJOR=%u\nMINOR=%u\nDEVNAME=dri/%s\nDEVTYPE=drm_minor\n", DRM_MAJOR, node->minor,
             node->name);
    return add_file(folder, FORMATTED(name, "sys/devices/v3d/drm/%s/uevent", node->name), text, strlen(text)) &&
           add_link(folder, FORMATTED(name, "sys/devices/v3d/drm/%s/device", node->name), "../..") &&
           add_link(folder, FORMATTED(name, "sys/dev/char/%u:%u", DRM_MAJOR, node->minor),
                    FORMATTED(text, "../../devices/v3d/drm/%s", node->name)) &&
           add_link(folder, FORMATTED(name, "dev/dri/by-path/platform-%s-%s", board->device, node->by_path),
                    FORMATTED(text, "../%s", node->name)) &&
           add_socket(folder, FORMATTED(name, "dev/dri/%s", node->name), &folder->listeners[index]);
}

static bool fill(struct shim_folder *folder, const struct board_names *board)
{
    char text[PATH_BYTES];
    snprintf(text, sizeof text, "DRIVER=v3d\nOF_NAME=v3d\nOF_FULLNAME=%s\nOF_COMPATIBLE_0=%s\nOF_COMPATIBLE_N=1\n",
             board->tree_node, board->compatible);
    bool done = add_file(folder, "sys/devices/v3d/uevent", text, strlen(text)) &&
                prepare(folder, "sys/bus/platform/", text) &&
                add_link(folder, "sys/devices/v3d/subsystem", "../../bus/platform") &&
                add_file(folder, "sys/firmware/devicetree/base/model", board->model, strlen(board->model) + 1) &&
                add_link(folder, "proc/device-tree", "../sys/firmware/devicetree/base");
    for (uint32_t i = 0; done && i < WIRE_NODE_COUNT; i++)
        done = add_node(folder, board, i);
    return done;
}

bool shim_folder_make(enum qpu_version version, struct arena *arena, struct shim_folder *folder, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/' || strlen(parent) > LONGEST_PARENT || strpbrk(parent, " :"))
        parent = "/tmp";
    struct text path = { .arena = arena };
    text_printf(&path, "%s/qpurig-XXXXXX", parent);
    *folder = (struct shim_folder){ .path = mkdtemp(path.bytes.items), .listeners = { -1, -1 } };
    if (!folder->path)
        return error_set(error, ERROR_IO, "cannot make a folder in %s: %s", parent, strerror(errno));
    if (fill(folder, &boards[boards[1].version == version]))
        return true;
    error_set(error, ERROR_IO, "cannot make the device's files in %s: %s", folder->path, strerror(errno));
    shim_folder_remove(folder);
    return false;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void shim_folder_remove(const struct shim_folder *folder)
{
    enum {
        OPEN_FOLDERS = 8
    };
    for (uint32_t i = 0; i < WIRE_NODE_COUNT; i++)
        if (folder->listeners[i] >= 0)
            close(folder->listeners[i]);
    nftw(folder->path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
