/* The library that `qpurig simulate` preloads. It stands in front of the C library, and passes on untouched every call
 * that is not about the GPU. It keeps no state but the name of the server's folder, takes no lock and allocates
 * nothing, so threads, forks and signal handlers need no care. */
#ifndef SHIM_PRELOAD_PRELOAD_H
#define SHIM_PRELOAD_PRELOAD_H

#include "shim/wire.h"

#include <dlfcn.h>
#include <sys/types.h>

#define PRELOAD_EXPORT __attribute__((visibility("default")))

/* The C library's own function of that name. Each use looks it up once. */
#define PRELOAD_NEXT(name)                                                                                             \
    __extension__({                                                                                                    \
        static void *_Atomic next_;                                                                                    \
        if (!next_)                                                                                                    \
            next_ = dlsym(RTLD_NEXT, #name);                                                                           \
        (__typeof__(&(name)))next_;                                                                                    \
    })

enum {
    PRELOAD_PATH_BYTES = 512
};

/* mirror.c */

/* `path` itself, or its place in the server's folder, written to `room`. */
const char *preload_mirror(const char *path, char room[PRELOAD_PATH_BYTES]);

/* What a path in the server's folder stands for, or NULL for any other path. */
const char *preload_unmirror(const char *path);

/* The device node that is the file with these numbers, or that the descriptor has open; else NULL. Both keep errno. */
const struct wire_node *preload_node_of_file(dev_t device, ino64_t inode);
const struct wire_node *preload_node_of_descriptor(int descriptor);

/* Returns a descriptor, or -1 with errno set. `flags` are those of `open`. */
int preload_open_node(const struct wire_node *node, int flags);

#endif
