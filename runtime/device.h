/* A GPU, as all above the drivers sees it: memory to allocate and free, jobs to submit, and counters to read.
 *
 * A back end fills in the table. bus_device.h has the one that drives the registers itself, on silicon or on the
 * model. One job runs at a time, and `submit` returns when it has ended:
 *
 *     runtime_allocate(device, &request, &memory, error)     then write to memory.data
 *     runtime_submit(device, &job, limit_us, error)          then read from memory.data
 *     runtime_counters(device)
 *     runtime_free(device, &memory) */
#ifndef RUNTIME_DEVICE_H
#define RUNTIME_DEVICE_H

#include "hal/v3d/job.h"
#include "hal/v3d/job_words.h"

/* What memory is for. Silicon does not care, but a model can then tell a stray access. Suites store these numbers. */
enum runtime_use {
    RUNTIME_USE_BUFFER, /* whatever the GPU may both read and write */
    RUNTIME_USE_CODE,
    RUNTIME_USE_READ_ONLY, /* uniforms, push constants, tables, state records, control lists */
    RUNTIME_USE_SCRATCH,   /* undefined at the start of each thread */
    RUNTIME_USE_SHARED,    /* undefined at the start of each supergroup */
    RUNTIME_USE_UNKNOWN,   /* code, data or both: the memory of a recorded job */
    RUNTIME_USE_COUNT,
};

enum {
    RUNTIME_READ_AHEAD_BYTES = 4 /* the GPU may read this far beyond the last word that it needs */
};

struct runtime_request {
    const char *name; /* for messages */
    enum runtime_use use;
    uint32_t bytes;       /* may be 0 */
    uint32_t spare_bytes; /* mapped behind those, beside RUNTIME_READ_AHEAD_BYTES, and of no use to a program */

    /* Unless 0, the memory must lie here, and gets no spare bytes at all. A back end that cannot choose addresses
     * fails with ERROR_UNSUPPORTED. */
    uint32_t address;
};

struct runtime_memory {
    uint32_t address; /* on the GPU; a multiple of 4096, and never 0 */
    uint32_t bytes;   /* as asked for */
    uint8_t *data;    /* on the CPU: contiguous, aligned to 8, and zeroed at first */
    uint32_t handle;  /* the back end's own */
};

enum runtime_job_kind {
    RUNTIME_JOB_COMPUTE,
    RUNTIME_JOB_FRAME,
    RUNTIME_JOB_TRANSFER,
};

/* A job may touch all memory that is allocated. */
struct runtime_job {
    enum runtime_job_kind kind;
    union {
        struct v3d_dispatch compute;
        struct v3d_frame frame;
        struct v3d_transfer transfer;
    };
};

struct runtime_backend {
    /* Fails with ERROR_TOO_LARGE if there is no room. */
    bool (*allocate)(void *context, const struct runtime_request *request, struct runtime_memory *memory,
                     struct error *error);

    /* In any order. */
    void (*free)(void *context, const struct runtime_memory *memory);
    void (*free_all)(void *context);

    /* The job sees all that the CPU wrote before, and afterwards the CPU sees all that the job wrote. Fails with
     * ERROR_TIMEOUT after `limit_us`, with ERROR_DEVICE, or with a model's objection; the next job may still work. */
    bool (*submit)(void *context, const struct runtime_job *job, uint64_t limit_us, struct error *error);

    /* Of the latest job. What was not measured is 0. */
    struct v3d_measurement (*counters)(void *context);
};

struct runtime_device {
    const struct runtime_backend *backend;
    void *context;
    const struct v3d_identity *identity;
    uint32_t scratch_qpus; /* if more than the identity's, scratch memory gets room for this many */
    bool is_model;         /* so a report must not say "silicon" */
};

MUST_USE static inline bool runtime_allocate(const struct runtime_device *device, const struct runtime_request *request,
                                             struct runtime_memory *memory, struct error *error)
{
    return device->backend->allocate(device->context, request, memory, error) ||
           error_prefix(error, "mapping %s", request->name);
}

static inline void runtime_free(const struct runtime_device *device, const struct runtime_memory *memory)
{
    device->backend->free(device->context, memory);
}

static inline void runtime_free_all(const struct runtime_device *device)
{
    device->backend->free_all(device->context);
}

MUST_USE static inline bool runtime_submit(const struct runtime_device *device, const struct runtime_job *job,
                                           uint64_t limit_us, struct error *error)
{
    return device->backend->submit(device->context, job, limit_us, error);
}

static inline struct v3d_measurement runtime_counters(const struct runtime_device *device)
{
    return device->backend->counters(device->context);
}

#endif
