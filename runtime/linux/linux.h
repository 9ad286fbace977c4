/* The back end that goes through Linux's own driver (docs/hardware/drm.md): a Pi that runs Raspberry Pi OS, or any
 * machine under `qpurig simulate`. The firmware does not have it. */
#ifndef RUNTIME_LINUX_LINUX_H
#define RUNTIME_LINUX_LINUX_H

#include "base/list.h"
#include "runtime/device.h"

struct runtime_linux_mapping {
    void *data;
    size_t bytes;
};

/* An open one must not move. */
struct runtime_linux {
    struct runtime_device device;
    char path[64];               /* of the device node, for messages */
    uint32_t highest_supergroup; /* a setting, as in struct v3d */

    /* The back end's own. */
    struct arena *arena;
    struct v3d_identity identity;
    int node, log; /* descriptors; the kernel's log is -1 if it cannot be read */
    bool has_counters;
    uint32_t sync;
    index_list handles;
    LIST_OF(struct runtime_linux_mapping) mappings; /* of those, in the same order */
    struct v3d_measurement latest;
};

/* Opens the node at `path`, or with NULL the first render node that is a V3D. Fails with ERROR_DEVICE, and says what a
 * user can do about it. The device takes memory from `arena`, which is to be guarded while it allocates. */
MUST_USE bool runtime_linux_open(struct runtime_linux *gpu, const char *path, struct arena *arena, struct error *error);
void runtime_linux_close(struct runtime_linux *gpu);

/* Under `qpurig simulate`, holds later jobs to that `enum model_strictness`. On silicon it does nothing. */
void runtime_linux_set_strictness(const struct runtime_linux *gpu, uint32_t strictness);

/* What the files of this folder share. */

/* An ioctl that goes on after a signal. Returns 0 or an errno. */
int runtime_linux_call(const struct runtime_linux *gpu, uint32_t number, void *argument, size_t bytes);

bool runtime_linux_submit(void *context, const struct runtime_job *job, uint64_t limit_us, struct error *error);

#endif
