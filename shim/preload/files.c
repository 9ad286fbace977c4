/* The C library's calls that take a path or describe a file. Each mirrors the path, calls the real function, and then
 * makes the socket that stands for a device node look like a character device. */
#include "shim/preload/preload.h"

#include "hal/v3d/linux_abi.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses): the C library's own
 * declarations have reserved names, and the macros take types and lists of parameters. */

/* What programs that were built with _FORTIFY_SOURCE call. */
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
int __openat_2(int folder, const char *path, int flags);
int __openat64_2(int folder, const char *path, int flags);
ssize_t __readlink_chk(const char *path, char *target, size_t bytes, size_t room);
char *__realpath_chk(const char *path, char *resolved, size_t room);

/* Defines `name`, which evaluates `result` with its parameter `path` mirrored and `next` as the real function. */
#define MIRRORING(type, name, parameters, result)                                                                      \
    PRELOAD_EXPORT type name parameters                                                                                \
    {                                                                                                                  \
        char mirrored[PRELOAD_PATH_BYTES];                                                                             \
        __typeof__(&name) next = PRELOAD_NEXT(name);                                                                   \
        path = preload_mirror(path, mirrored);                                                                         \
        return result;                                                                                                 \
    }

/* Opening a socket fails with ENXIO, whichever way the path led to it. */
static int finish_open(int result, int folder, const char *path, int flags)
{
    struct stat64 status;
    const char *original = result < 0 ? preload_unmirror(path) : NULL;
    if (original && strcmp(original, "/dev/mem") == 0)
        errno = EACCES; /* as for any user but root on a Pi, which programs are ready for */
    if (result >= 0 || errno != ENXIO)
        return result;
    const bool exists = PRELOAD_NEXT(fstatat64)(folder, path, &status, 0) == 0;
    const struct wire_node *node = exists ? preload_node_of_file(status.st_dev, status.st_ino) : NULL;
    errno = ENXIO;
    return node ? preload_open_node(node, flags) : -1;
}

static FILE *finish_fopen(FILE *result, const char *path, const char *mode)
{
    const int descriptor = result ? -1 : finish_open(-1, AT_FDCWD, path, strchr(mode, 'e') ? O_CLOEXEC : 0);
    return descriptor < 0 ? result : fdopen(descriptor, mode);
}

/* The argument behind `flags`, which is there only if they create a file. */
#define MODE_AFTER(flags)                                                                                              \
    __extension__({                                                                                                    \
        va_list rest;                                                                                                  \
        va_start(rest, flags);                                                                                         \
        const mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;          \
        va_end(rest);                                                                                                  \
        mode;                                                                                                          \
    })

#define OPEN_FAMILY(suffix)                                                                                            \
    MIRRORING(int, open##suffix, (const char *path, int flags, ...),                                                   \
              finish_open(next(path, flags, MODE_AFTER(flags)), AT_FDCWD, path, flags))                                \
    MIRRORING(int, openat##suffix, (int folder, const char *path, int flags, ...),                                     \
              finish_open(next(folder, path, flags, MODE_AFTER(flags)), folder, path, flags))                          \
    MIRRORING(int, __open##suffix##_2, (const char *path, int flags),                                                  \
              finish_open(next(path, flags), AT_FDCWD, path, flags))                                                   \
    MIRRORING(int, __openat##suffix##_2, (int folder, const char *path, int flags),                                    \
              finish_open(next(folder, path, flags), folder, path, flags))                                             \
    MIRRORING(FILE *, fopen##suffix, (const char *path, const char *mode), finish_fopen(next(path, mode), path, mode))

OPEN_FAMILY()
OPEN_FAMILY(64)

enum {
    NODE_MODE = S_IFCHR | 0666
};

/* `descriptor` counts if there is no path. */
static const struct wire_node *node_of(int descriptor, const char *path, dev_t device, ino64_t inode)
{
    return path && path[0] ? preload_node_of_file(device, inode) : preload_node_of_descriptor(descriptor);
}

#define STAT_FAMILY(suffix)                                                                                            \
    static int finish_stat##suffix(int result, int descriptor, const char *path, struct stat##suffix *status)          \
    {                                                                                                                  \
        const bool is_socket = result == 0 && S_ISSOCK(status->st_mode);                                               \
        const struct wire_node *node = is_socket ? node_of(descriptor, path, status->st_dev, status->st_ino) : NULL;   \
        if (node) {                                                                                                    \
            status->st_mode = NODE_MODE;                                                                               \
            status->st_rdev = makedev(DRM_MAJOR, node->minor);                                                         \
        }                                                                                                              \
        return result;                                                                                                 \
    }                                                                                                                  \
    PRELOAD_EXPORT int fstat##suffix(int descriptor, struct stat##suffix *status)                                      \
    {                                                                                                                  \
        return finish_stat##suffix(PRELOAD_NEXT(fstat##suffix)(descriptor, status), descriptor, NULL, status);         \
    }                                                                                                                  \
    MIRRORING(int, stat##suffix, (const char *path, struct stat##suffix *status),                                      \
              finish_stat##suffix(next(path, status), -1, path, status))                                               \
    MIRRORING(int, lstat##suffix, (const char *path, struct stat##suffix *status),                                     \
              finish_stat##suffix(next(path, status), -1, path, status))                                               \
    MIRRORING(int, fstatat##suffix, (int folder, const char *path, struct stat##suffix *status, int flags),            \
              finish_stat##suffix(next(folder, path, status, flags), folder, path, status))

STAT_FAMILY()
STAT_FAMILY(64)

/* What a program calls instead if it was built against a glibc before 2.33, as those from conda and PyPI are. */
#define OLD_STAT(name, parameters, call)                                                                               \
    int name parameters;                                                                                               \
    PRELOAD_EXPORT int name parameters                                                                                 \
    {                                                                                                                  \
        (void)layout;                                                                                                  \
        return call;                                                                                                   \
    }

#define OLD_STAT_FAMILY(suffix)                                                                                        \
    OLD_STAT(__xstat##suffix, (int layout, const char *path, struct stat##suffix *status), stat##suffix(path, status)) \
    OLD_STAT(__lxstat##suffix, (int layout, const char *path, struct stat##suffix *status),                            \
             lstat##suffix(path, status))                                                                              \
    OLD_STAT(__fxstat##suffix, (int layout, int descriptor, struct stat##suffix *status),                              \
             fstat##suffix(descriptor, status))                                                                        \
    OLD_STAT(__fxstatat##suffix, (int layout, int folder, const char *path, struct stat##suffix *status, int flags),   \
             fstatat##suffix(folder, path, status, flags))

OLD_STAT_FAMILY()
OLD_STAT_FAMILY(64)

static int finish_statx(int result, int descriptor, const char *path, struct statx *status)
{
    if (result != 0 || !S_ISSOCK(status->stx_mode))
        return result;
    const struct wire_node *node =
        node_of(descriptor, path, makedev(status->stx_dev_major, status->stx_dev_minor), status->stx_ino);
    if (node) {
        status->stx_mode = NODE_MODE;
        status->stx_rdev_major = DRM_MAJOR;
        status->stx_rdev_minor = node->minor;
    }
    return result;
}

MIRRORING(int, statx, (int folder, const char *path, int flags, unsigned mask, struct statx *status),
          finish_statx(next(folder, path, flags, mask, status), folder, path, status))

static char *finish_realpath(char *resolved)
{
    const char *shown = resolved ? preload_unmirror(resolved) : NULL;
    return shown ? memmove(resolved, shown, strlen(shown) + 1) : resolved;
}

MIRRORING(char *, realpath, (const char *path, char *resolved), finish_realpath(next(path, resolved)))
MIRRORING(char *, __realpath_chk, (const char *path, char *resolved, size_t room),
          finish_realpath(next(path, resolved, room)))

MIRRORING(DIR *, opendir, (const char *path), next(path))
#define SCANDIR(suffix)                                                                                                \
    MIRRORING(int, scandir##suffix,                                                                                    \
              (const char *path, struct dirent##suffix ***list, int (*keep)(const struct dirent##suffix *),            \
               int (*order)(const struct dirent##suffix **, const struct dirent##suffix **)),                          \
              next(path, list, keep, order))

SCANDIR()
SCANDIR(64)

MIRRORING(int, chdir, (const char *path), next(path))
MIRRORING(int, access, (const char *path, int mode), next(path, mode))
MIRRORING(int, faccessat, (int folder, const char *path, int mode, int flags), next(folder, path, mode, flags))
MIRRORING(ssize_t, readlink, (const char *path, char *target, size_t bytes), next(path, target, bytes))
MIRRORING(ssize_t, readlinkat, (int folder, const char *path, char *target, size_t bytes),
          next(folder, path, target, bytes))
MIRRORING(ssize_t, __readlink_chk, (const char *path, char *target, size_t bytes, size_t room),
          next(path, target, bytes, room))

/* For `ls -l`. */
MIRRORING(ssize_t, getxattr, (const char *path, const char *name, void *value, size_t bytes),
          next(path, name, value, bytes))
MIRRORING(ssize_t, lgetxattr, (const char *path, const char *name, void *value, size_t bytes),
          next(path, name, value, bytes))

/* NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */
