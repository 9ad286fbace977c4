/* The GPU behind the simulated /dev/dri: our driver on our model, with memory that other processes can map. */
#ifndef SHIM_KERNEL_GPU_H
#define SHIM_KERNEL_GPU_H

#include "base/list.h"
#include "hal/v3d/memory.h"
#include "model/model.h"
#include "runtime/device.h"

/* What the model ran for one job. A frame has two parts, `bin` and `render`; other jobs have one. */
struct shim_part {
    const char *kind;
    struct model_counts counts; /* but its pointers are stale */
    uint32_t threads;           /* on a QPU, the fewest of any program; 0 if there was no program */
    uint32_t warning_count;
    char warnings[MODEL_WARNING_KINDS][ERROR_MESSAGE_BYTES]; /* the first of each kind */
};

/* A page of a buffer that a job used. */
struct shim_page {
    uint32_t address;
    uint32_t buffer_address, buffer_bytes;
    const uint8_t *before, *after;
};

enum {
    SHIM_MOST_PARTS = 2
};

struct shim_report {
    const struct runtime_job *job;
    const struct error *failure; /* of its last part, or NULL */
    struct shim_part parts[SHIM_MOST_PARTS];
    uint32_t part_count;             /* at least 1 */
    LIST_OF(struct shim_page) pages; /* in the order of use, so some may come twice; empty without `keeps_pages` */
};

struct shim_settings {
    struct model_config model; /* but for its RAM */

    /* A job hangs if this much of a board's time, as the model estimates it, passes and none of its threads ends. */
    uint32_t hang_ms;
    bool keeps_pages;

    void *context;
    void (*job_ended)(void *context, const struct shim_report *report); /* which lasts until it returns */
    bool (*interrupted)(void *context);                                 /* may be NULL; asked often during a job */
};

struct shim_buffer {
    struct v3d_region region;
    int file; /* holds the contents */
};

struct shim_gpu;

/* Lives in `arena`, which the caller guards in every call here. Besides, it maps memory, until `shim_gpu_close`. */
MUST_USE bool shim_gpu_open(const struct shim_settings *settings, struct arena *arena, struct shim_gpu **gpu,
                            struct error *error);
void shim_gpu_close(struct shim_gpu *gpu);

const struct v3d *shim_gpu_driver(const struct shim_gpu *gpu);

/* A zeroed buffer of whole CPU pages, at the lowest address that Linux might give it. Returns that, or 0 if there is
 * no room. */
uint32_t shim_gpu_create_buffer(struct shim_gpu *gpu, uint32_t bytes);
void shim_gpu_destroy_buffer(struct shim_gpu *gpu, uint32_t address);

/* The buffer that holds the address, or NULL. Valid until a buffer is created or destroyed. */
const struct shim_buffer *shim_gpu_buffer_at(const struct shim_gpu *gpu, uint32_t address);

/* Runs the job to its end, or until it fails, and reports it. The GPU is then ready for the next.
 * The measurement's `run_us` is the model's estimate of a board's time. */
MUST_USE bool shim_gpu_run(struct shim_gpu *gpu, const struct runtime_job *job, enum model_strictness strictness,
                           struct v3d_measurement *measurement, struct error *error);

#endif
