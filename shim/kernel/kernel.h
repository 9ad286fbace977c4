/* Linux's V3D driver as programs see it (docs/hardware/drm.md): open files, their handles, and the ioctls.
 *
 * It differs from the real one in that a job has ended when its submit returns. So a sync object is either empty or
 * signalled, and the only thing to wait for is another thread's submit. It knows nothing of sockets or processes. */
#ifndef SHIM_KERNEL_KERNEL_H
#define SHIM_KERNEL_KERNEL_H

#include "shim/kernel/gpu.h"

struct shim_kernel;
struct shim_file;

/* The program that makes a call. */
struct shim_caller {
    void *context;

    /* False if its memory has no such place. */
    bool (*read)(void *context, uint64_t address, void *bytes, size_t count);
    bool (*write)(void *context, uint64_t address, const void *bytes, size_t count);

    /* Each returns the receiver's number for a new copy of the descriptor, or -1. */
    int (*give_descriptor)(void *context, int ours);
    int (*take_descriptor)(void *context, int theirs);
};

/* The kernel lives in `arena`, and holds descriptors and mappings until it is stopped. */
MUST_USE bool shim_kernel_start(const struct shim_settings *settings, struct arena *arena, struct shim_kernel **kernel,
                                struct error *error);
void shim_kernel_stop(struct shim_kernel *kernel);

/* NULL if memory has run out. Closing frees all that the file has handles of. */
struct shim_file *shim_file_open(struct shim_kernel *kernel);
void shim_file_close(struct shim_file *file);

enum {
    SHIM_MUST_WAIT = -1
};

/* Returns 0, an errno, or SHIM_MUST_WAIT and a time on CLOCK_MONOTONIC. Then nothing has changed, and the call is to be
 * made again at that time, or as soon as `shim_kernel_signals` has grown. */
int shim_ioctl(struct shim_file *file, const struct shim_caller *caller, uint32_t request, uint64_t argument,
               int64_t *deadline_ns);

uint64_t shim_kernel_signals(const struct shim_kernel *kernel);
int64_t shim_now_ns(void);

/* What `mmap` needs: returns an errno, or 0 and a file to map from its start. The descriptor stays the kernel's. */
int shim_find_mapping(const struct shim_file *file, uint64_t offset, uint64_t bytes, int *descriptor);

#endif
