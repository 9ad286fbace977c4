/* Reading and writing whole files. Errors name the file. The caller guards the arena. */
#ifndef HOST_TOOLS_SUPPORT_FILES_H
#define HOST_TOOLS_SUPPORT_FILES_H

#include "base/arena.h"

enum {
    FILE_MAX_BYTES = 128 << 20
};

struct file_contents {
    char *bytes; /* aligned to 8, and followed by a zero */
    size_t size;
};

/* Reads standard input if `path` is NULL or "-". Fails with ERROR_IO, or with ERROR_TOO_LARGE past FILE_MAX_BYTES. */
MUST_USE bool file_read(const char *path, struct arena *arena, struct file_contents *contents, struct error *error);

/* The same for the rest of an open file, which errors call `name`. */
MUST_USE bool file_read_descriptor(int descriptor, const char *name, struct arena *arena,
                                   struct file_contents *contents, struct error *error);

/* Drops a UTF-8 byte-order mark and turns each CRLF or CR into a newline, in place. Fails with ERROR_INVALID on a zero
 * byte, as in UTF-16 and binary files. */
MUST_USE bool file_make_text(const char *path, struct file_contents *contents, struct error *error);

/* Both of the above. */
MUST_USE bool file_read_text(const char *path, struct arena *arena, struct file_contents *contents,
                             struct error *error);

/* Leaves the file whole or untouched, also when the user interrupts. "-" is standard output. Fails with ERROR_IO. */
MUST_USE bool file_write(const char *path, const void *bytes, size_t size, struct error *error);

/* Whether both paths lead to one regular file that exists. */
bool file_is_same(const char *path, const char *other);

/* The name without its folders and its last extension. */
const char *path_stem(const char *path, struct arena *arena);

/* The last extension with its dot, or "". */
const char *path_extension(const char *path);

/* `name` if it is absolute, else `name` in the folder of `path`. */
const char *path_beside(const char *path, const char *name, struct arena *arena);

/* Finds a file that comes with the command: beside it in a build folder, or once installed in `folder`/qpurig, where
 * `folder` is "lib" for this machine's programs and "share" for the rest. */
MUST_USE bool file_of_product_in(const char *folder, const char *name, struct arena *arena, const char **path,
                                 struct error *error);

MUST_USE static inline bool file_of_product(const char *name, struct arena *arena, const char **path,
                                            struct error *error)
{
    return file_of_product_in("share", name, arena, path, error);
}

#endif
