/* What the kernel's files share. */
#ifndef SHIM_KERNEL_INTERNAL_H
#define SHIM_KERNEL_INTERNAL_H

#include "hal/v3d/linux_abi.h"
#include "shim/kernel/kernel.h"

#include <errno.h>

enum {
    SHIM_MOST_LISTED = 1 << 16 /* handles in one call; more is ENOMEM */
};

/* Maps handles, which count from 1, to values other than 0. A new handle is the lowest free one, as in Linux. */
struct shim_handles {
    index_list values;
    uint32_t all_taken; /* none of this many first ones is free */
};

uint32_t shim_handle_add(struct shim_handles *handles, uint32_t value, struct arena *arena);

/* Both return the value, or 0 for an unknown handle. */
uint32_t shim_handle_find(const struct shim_handles *handles, uint32_t handle);
uint32_t shim_handle_remove(struct shim_handles *handles, uint32_t handle);

struct shim_sync {
    uint32_t references; /* 0 marks a free place */
    bool signalled;
    int file; /* that stands for it in other processes, or -1. It holds a reference for good */
};

struct shim_monitor {
    uint32_t count;
    uint8_t events[DRM_MONITOR_EVENTS];
    uint64_t values[DRM_MONITOR_EVENTS];
};

struct shim_kernel {
    struct arena *arena;
    struct shim_gpu *gpu;
    LIST_OF(struct shim_sync) syncs;
    uint64_t signals;
    int signalled_fence; /* every exported sync file is a copy of this */
};

struct shim_file {
    struct shim_kernel *kernel;
    struct arena *arena;
    struct shim_handles buffers;  /* to GPU addresses */
    struct shim_handles syncs;    /* to places in the kernel's list, from 1 */
    struct shim_handles monitors; /* to 1; the id is also the place in `monitor_states`, from 1 */
    LIST_OF(struct shim_monitor) monitor_states;
    enum model_strictness strictness;
    struct drm_model_outcome outcome;
};

struct shim_call {
    struct shim_kernel *kernel;
    struct shim_file *file;
    const struct shim_caller *caller;
    struct arena *arena; /* lasts as long as the call */
    int64_t deadline_ns;

    /* The caller's argument, filled up with zeros. It is copied back if the request says so. */
    union {
        struct drm_version version;
        struct drm_get_cap capability;
        struct drm_get_param parameter;
        struct drm_handle handle;
        struct drm_create_bo create_buffer;
        struct drm_mmap_bo map_buffer;
        struct drm_get_bo_offset buffer_offset;
        struct drm_wait_bo wait_buffer;
        struct drm_submit_csd compute;
        struct drm_submit_tfu transfer;
        struct drm_submit_cl frame;
        struct drm_sync_create create_sync;
        struct drm_sync_descriptor sync_descriptor;
        struct drm_sync_wait wait_syncs;
        struct drm_sync_array syncs;
        struct drm_monitor_create create_monitor;
        struct drm_monitor_values monitor_values;
        struct drm_monitor_event event;
        struct drm_model_outcome outcome;
        uint32_t strictness;
    } argument;
};

/* All that follow and return `int` give 0 or an errno. */

/* Reads `count` items of `stride` bytes from the caller, and keeps the first word of each. */
int shim_read_handles(struct shim_call *call, uint64_t address, uint32_t count, uint32_t stride, index_list *handles);

/* identity.c */
int shim_get_version(struct shim_call *call);
int shim_get_capability(struct shim_call *call);
int shim_get_parameter(struct shim_call *call);

/* buffers.c */
int shim_create_buffer(struct shim_call *call);
int shim_close_buffer(struct shim_call *call);
int shim_map_buffer(struct shim_call *call);
int shim_get_buffer_offset(struct shim_call *call);
int shim_wait_for_buffer(struct shim_call *call);

/* syncs.c */
int shim_create_sync(struct shim_call *call);
int shim_destroy_sync(struct shim_call *call);
int shim_export_sync(struct shim_call *call);
int shim_import_sync(struct shim_call *call);
int shim_wait_for_syncs(struct shim_call *call);
int shim_reset_syncs(struct shim_call *call);
int shim_signal_syncs(struct shim_call *call);

/* NULL for an unknown handle. Valid until a sync object is created. */
struct shim_sync *shim_sync_of(const struct shim_file *file, uint32_t handle);
void shim_sync_signal(struct shim_kernel *kernel, struct shim_sync *sync);

/* monitors.c */
int shim_create_monitor(struct shim_call *call);
int shim_destroy_monitor(struct shim_call *call);
int shim_get_monitor_values(struct shim_call *call);
int shim_describe_event(struct shim_call *call);
uint32_t shim_event_count(const struct shim_kernel *kernel);

/* NULL for an unknown id. */
struct shim_monitor *shim_monitor_of(const struct shim_file *file, uint32_t id);
void shim_monitor_add(const struct shim_kernel *kernel, struct shim_monitor *monitor,
                      const struct v3d_measurement *measurement);

/* submit.c */
int shim_submit_compute(struct shim_call *call);
int shim_submit_transfer(struct shim_call *call);
int shim_submit_frame(struct shim_call *call);
int shim_set_strictness(struct shim_call *call);
int shim_get_outcome(struct shim_call *call);

#endif
