/* Gives the runtime what a test's pipeline binds, and says in the script's own names what is missing.
 *
 * A test's image is a buffer of plain rows, which the GPU cannot look up. So, as in Google's Amber, each command gets
 * a tiled copy of the images that it uses, and those that it may have written are copied back. */
#ifndef HARNESS_RUN_BINDING_H
#define HARNESS_RUN_BINDING_H

#include "harness/report/tap.h"
#include "harness/suite/test.h"

struct binding_image {
    uint32_t buffer;
    struct runtime_image image;
    struct runtime_memory memory;
    bool written;
    uint32_t written_level;
};

/* The buffers that programs print and probe through (compiler/debug.h). Each is made when a program asks for it. */
struct binding_debug {
    struct runtime_memory buffers[STAGE_COUNT][DEBUG_BINDING_COUNT];
};

/* Fill in the first four fields and zero the rest. One set serves all of a test's commands, in turn. */
struct binding_set {
    const struct test *test;
    const struct runtime_memory *buffers; /* one for each of the test's */
    struct runtime_pool *pool;            /* for copies and records; the caller empties it after each command */
    struct tap *tap;                      /* is kept alive meanwhile; may be NULL */

    const struct test_pipeline *pipeline;
    LIST_OF(struct runtime_descriptor) descriptors; /* one for each of its bindings */
    LIST_OF(struct binding_image) images;
    struct binding_debug *debug;
};

/* NULL if the pipeline binds nothing there. */
const struct test_binding *binding_find(const struct test_pipeline *pipeline,
                                        const struct kernel_descriptor *descriptor);

/* Room enough for the copies and records of one command. */
uint64_t binding_bytes(const struct test *test, const struct test_pipeline *pipeline);

void binding_start(struct binding_set *set, const struct test_pipeline *pipeline);

/* The command's copy of an image. A new one has its buffer's texels if `loaded`. The pointer lasts until the next. */
MUST_USE bool binding_copy_image(struct binding_set *set, uint32_t buffer, bool loaded, struct binding_image **copy,
                                 struct error *error);

/* Fills in `bindings`, but for its workgroups. They fail with ERROR_INVALID if a program uses a descriptor that the
 * pipeline does not bind, or binds as something else. They and this call fail with ERROR_GPU_LIMIT beyond the GPU. */
MUST_USE bool binding_resolve(struct binding_set *set, struct runtime_bindings *bindings, struct error *error);

/* Loads the kernel of a RUN of at least one workgroup, and makes its job. `placement` is as for
 * `runtime_load_program`. */
MUST_USE bool binding_compute_job(struct binding_set *set, const struct kernel *kernel, const struct test_run *run,
                                  struct runtime_placement *placement, struct runtime_job *job, struct error *error);

/* Copies back what the job may have written. */
void binding_finish(struct binding_set *set);

#endif
