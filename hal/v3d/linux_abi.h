/* The ioctls of Linux's V3D driver, as docs/hardware/drm.md describes them. Debian 12 ships no header for them.
 *
 * The Linux back end of the runtime is a client of this interface, and the shim plays the kernel's side. Pointers are
 * 64-bit numbers, and all padding is spelt out, so the layouts are those of a 64-bit client on every CPU. */
#ifndef HAL_V3D_LINUX_ABI_H
#define HAL_V3D_LINUX_ABI_H

#include <stdint.h>

/* A request is direction << 30 | size << 16 | DRM_TYPE << 8 | number. */
enum {
    DRM_TYPE = 'd',
    DRM_READS_ARGUMENT = 1,
    DRM_WRITES_ARGUMENT = 2,
    DRM_MAJOR = 226,
};

enum drm_number {
    DRM_VERSION = 0x00,
    DRM_GEM_CLOSE = 0x09,
    DRM_GET_CAP = 0x0c,
    DRM_SUBMIT_CL = 0x40,
    DRM_WAIT_BO = 0x41,
    DRM_CREATE_BO = 0x42,
    DRM_MMAP_BO = 0x43,
    DRM_GET_PARAM = 0x44,
    DRM_GET_BO_OFFSET = 0x45,
    DRM_SUBMIT_TFU = 0x46,
    DRM_SUBMIT_CSD = 0x47,
    DRM_PERFMON_CREATE = 0x48,
    DRM_PERFMON_DESTROY = 0x49,
    DRM_PERFMON_GET_VALUES = 0x4a,
    DRM_PERFMON_GET_COUNTER = 0x4c,
    DRM_MODEL_SET_STRICTNESS = 0x9e, /* these two are the shim's alone; this one takes a uint32_t */
    DRM_MODEL_GET_OUTCOME = 0x9f,
    DRM_SYNCOBJ_CREATE = 0xbf,
    DRM_SYNCOBJ_DESTROY = 0xc0,
    DRM_SYNCOBJ_HANDLE_TO_FD = 0xc1,
    DRM_SYNCOBJ_FD_TO_HANDLE = 0xc2,
    DRM_SYNCOBJ_WAIT = 0xc3,
    DRM_SYNCOBJ_RESET = 0xc4,
    DRM_SYNCOBJ_SIGNAL = 0xc5,
};

static inline uint32_t drm_request(enum drm_number number, uint32_t argument_bytes)
{
    return (uint32_t)(DRM_READS_ARGUMENT | DRM_WRITES_ARGUMENT) << 30 | argument_bytes << 16 | DRM_TYPE << 8 | number;
}

/* The one argument whose layout follows the CPU. Each length goes in as the room, and comes out as the need. */
struct drm_version {
    int32_t major, minor, patch;
    struct drm_string {
        uintptr_t length, text;
    } name, date, description;
};

/* What the shim gives as its description. A kernel says "Broadcom V3D graphics". */
#define DRM_DESCRIPTION_OF_MODEL "qpurig's model of V3D"

enum drm_capability {
    DRM_CAP_PRIME = 0x05,
    DRM_CAP_TIMESTAMP_MONOTONIC = 0x06,
    DRM_CAP_SYNCOBJ = 0x13,
    DRM_CAP_SYNCOBJ_TIMELINE = 0x14,
};

struct drm_get_cap {
    uint64_t capability, value;
};

enum drm_parameter {
    DRM_PARAM_HUB_UIFCFG,
    DRM_PARAM_HUB_IDENT1,
    DRM_PARAM_HUB_IDENT2,
    DRM_PARAM_HUB_IDENT3,
    DRM_PARAM_CORE_IDENT0,
    DRM_PARAM_CORE_IDENT1,
    DRM_PARAM_CORE_IDENT2,
    DRM_PARAM_HAS_TFU,
    DRM_PARAM_HAS_CSD,
    DRM_PARAM_HAS_CACHE_FLUSH,
    DRM_PARAM_HAS_PERFMON,
    DRM_PARAM_HAS_MULTISYNC,
    DRM_PARAM_HAS_CPU_QUEUE,
    DRM_PARAM_EVENT_COUNT,
};

struct drm_get_param {
    uint32_t parameter, padding;
    uint64_t value;
};

/* Buffer objects */

struct drm_create_bo {
    uint32_t bytes, flags, handle, address;
};

struct drm_mmap_bo {
    uint32_t handle, flags;
    uint64_t offset;
};

struct drm_get_bo_offset {
    uint32_t handle, address;
};

struct drm_wait_bo {
    uint32_t handle, padding;
    uint64_t timeout_ns;
};

/* Of DRM_GEM_CLOSE, DRM_SYNCOBJ_DESTROY and DRM_PERFMON_DESTROY. */
struct drm_handle {
    uint32_t handle, padding;
};

/* Jobs */

enum drm_submit_flag {
    DRM_SUBMIT_FLUSH_CACHE = 1,
    DRM_SUBMIT_EXTENSIONS = 2,
};

struct drm_submit_csd {
    uint32_t words[7], coefficients[4], padding;
    uint64_t handles;
    uint32_t handle_count, in_sync, out_sync, monitor;
    uint64_t extensions;
    uint32_t flags, last_padding;
};

struct drm_submit_tfu {
    uint32_t icfg, iia, iis, ica, iua, ioa, ios, coefficients[4];
    uint32_t handles[4];
    uint32_t in_sync, out_sync, flags;
    uint64_t extensions;
    uint32_t ioc, padding;
};

struct drm_submit_cl {
    uint32_t bin_start, bin_end, render_start, render_end;
    uint32_t bin_in_sync, render_in_sync, out_sync;
    uint32_t tile_memory, tile_memory_bytes, tile_state;
    uint64_t handles;
    uint32_t handle_count, flags, monitor, padding;
    uint64_t extensions;
};

enum drm_queue {
    DRM_QUEUE_BIN,
    DRM_QUEUE_RENDER,
    DRM_QUEUE_TFU,
    DRM_QUEUE_CSD,
    DRM_QUEUE_CACHE_CLEAN,
};

enum {
    DRM_EXTENSION_MULTISYNC = 1
};

struct drm_extension {
    uint64_t next;
    uint32_t id, flags;
};

struct drm_multisync {
    struct drm_extension base;
    uint64_t in_syncs, out_syncs; /* arrays of struct drm_semaphore */
    uint32_t in_count, out_count, wait_queue, padding;
};

struct drm_semaphore {
    uint32_t handle, unused[7];
};

/* Of the latest job that this file submitted to the shim. */
struct drm_model_outcome {
    uint64_t run_us;   /* an estimate */
    char failure[512]; /* empty if it ran to its end */
};

/* Sync objects */

enum drm_sync_flag {
    DRM_SYNC_CREATE_SIGNALLED = 1,
    DRM_SYNC_AS_SYNC_FILE = 1, /* export or import the fence, not the object */
    DRM_SYNC_WAIT_ALL = 1,
    DRM_SYNC_WAIT_FOR_SUBMIT = 2,
    DRM_SYNC_WAIT_HINTS = 8, /* a deadline for the clock governor follows the argument */
};

struct drm_sync_create {
    uint32_t handle, flags;
};

struct drm_sync_descriptor {
    uint32_t handle, flags;
    int32_t descriptor;
    uint32_t padding;
};

struct drm_sync_wait {
    uint64_t handles;
    int64_t deadline_ns; /* on CLOCK_MONOTONIC */
    uint32_t count, flags, first_signalled, padding;
};

struct drm_sync_array {
    uint64_t handles;
    uint32_t count, padding;
};

/* Performance monitors */

enum {
    DRM_MONITOR_EVENTS = 32
};

struct drm_monitor_create {
    uint32_t id, count;
    uint8_t events[DRM_MONITOR_EVENTS];
};

struct drm_monitor_values {
    uint32_t id, padding;
    uint64_t values; /* a uint64_t for each event */
};

struct drm_monitor_event {
    uint8_t event;
    char name[64], category[32], description[256];
    uint8_t reserved[7];
};

_Static_assert(sizeof(struct drm_submit_csd) == 0x58 && sizeof(struct drm_submit_tfu) == 0x58 &&
                   sizeof(struct drm_submit_cl) == 0x48 && sizeof(struct drm_multisync) == 48 &&
                   sizeof(struct drm_monitor_create) == 0x28 && sizeof(struct drm_monitor_event) == 0x168,
               "the sizes that the kernel's requests encode");

#endif
