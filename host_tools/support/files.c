#include "host_tools/support/files.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool too_large(const char *name, struct error *error)
{
    return error_set(error, ERROR_TOO_LARGE, "%s: the file is larger than the limit of %u MiB", name,
                     FILE_MAX_BYTES >> 20);
}

bool file_read_descriptor(int descriptor, const char *name, struct arena *arena, struct file_contents *contents,
                          struct error *error)
{
    struct stat status;
    const off_t stated = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    if (stated > FILE_MAX_BYTES)
        return too_large(name, error);
    LIST_OF(char) bytes = { 0 };
    LIST_RESERVE(arena, &bytes, (uint32_t)stated + 2);
    for (;;) {
        LIST_RESERVE(arena, &bytes, bytes.count + 2);
        const ssize_t got = read(descriptor, bytes.items + bytes.count, bytes.capacity - bytes.count - 1);
        if (got < 0)
            return error_set(error, ERROR_IO, "cannot read %s: %s", name, strerror(errno));
        if (got == 0)
            break;
        bytes.count += (uint32_t)got;
        if (bytes.count > FILE_MAX_BYTES)
            return too_large(name, error);
    }
    bytes.items[bytes.count] = '\0';
    *contents = (struct file_contents){ .bytes = bytes.items, .size = bytes.count };
    return true;
}

struct reading {
    int descriptor;
    const char *path;
    struct arena *arena;
    struct file_contents *contents;
};

static bool read_guarded(void *context, struct error *error)
{
    const struct reading *reading = context;
    return file_read_descriptor(reading->descriptor, reading->path, reading->arena, reading->contents, error);
}

static bool is_standard_stream(const char *path)
{
    return !path || !strcmp(path, "-");
}

static const char *input_name(const char *path)
{
    return is_standard_stream(path) ? "standard input" : path;
}

bool file_read(const char *path, struct arena *arena, struct file_contents *contents, struct error *error)
{
    if (is_standard_stream(path))
        return file_read_descriptor(STDIN_FILENO, input_name(path), arena, contents, error);
    struct reading reading = { open(path, O_RDONLY | O_CLOEXEC), path, arena, contents };
    if (reading.descriptor < 0)
        return error_set(error, ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    const bool done = arena_guard(arena, read_guarded, &reading, error);
    close(reading.descriptor);
    return done || (error->kind == ERROR_NO_MEMORY && error_prefix(error, "%s", path));
}

bool file_make_text(const char *path, struct file_contents *contents, struct error *error)
{
    const char *next = contents->bytes, *end = next + contents->size;
    if (contents->size >= 3 && !memcmp(next, "\xef\xbb\xbf", 3))
        next += 3;
    char *kept = contents->bytes;
    uint32_t line = 1;
    for (; next < end; next++) {
        if (*next == '\0')
            return error_set(error, ERROR_INVALID,
                             "%s:%u: a zero byte, so the file is binary or UTF-16; save it as UTF-8 text",
                             input_name(path), line);
        if (*next == '\r' && next + 1 < end && next[1] == '\n')
            continue;
        *kept = *next == '\r' ? '\n' : *next;
        line += *kept++ == '\n';
    }
    *kept = '\0';
    contents->size = (size_t)(kept - contents->bytes);
    return true;
}

bool file_read_text(const char *path, struct arena *arena, struct file_contents *contents, struct error *error)
{
    return file_read(path, arena, contents, error) && file_make_text(path, contents, error);
}

static bool write_and_close(FILE *stream, const void *bytes, size_t size)
{
    if (!stream)
        return false;
    const bool written = size == 0 || fwrite(bytes, 1, size, stream) == size;
    return fclose(stream) == 0 && written;
}

static mode_t new_file_mode(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Writes a new file beside `target` and renames it. Signals wait meanwhile, so that no such file is left behind. */
static bool replace(const char *target, mode_t mode, const void *bytes, size_t size)
{
    const char *slash = strrchr(target, '/');
    char temporary[PATH_MAX + 16];
    snprintf(temporary, sizeof temporary, "%.*s.qpurig-XXXXXX", slash ? (int)(slash - target) + 1 : 0, target);
    sigset_t all, earlier;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &earlier);
    const int descriptor = mkstemp(temporary);
    if (descriptor >= 0)
        fchmod(descriptor, mode); /* fails, harmlessly, on the FAT of an SD card */
    const bool done =
        descriptor >= 0 && write_and_close(fdopen(descriptor, "wb"), bytes, size) && rename(temporary, target) == 0;
    const int cause = errno;
    if (!done && descriptor >= 0)
        unlink(temporary);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    errno = cause;
    return done;
}

static bool is_standard_output(const struct stat *file)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file->st_dev && output.st_ino == file->st_ino;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
    struct stat status;
    char target[PATH_MAX];
    const bool exists = stat(path, &status) == 0;
    bool done;
    if (is_standard_stream(path) || (exists && is_standard_output(&status)))
        done = size == 0 || fwrite(bytes, 1, size, stdout) == size;
    else if (!exists)
        done = replace(path, new_file_mode(), bytes, size);
    else if (!S_ISREG(status.st_mode))
        done = write_and_close(fopen(path, "wb"), bytes, size);
    else
        done = access(path, W_OK) == 0 && realpath(path, target) && replace(target, status.st_mode & 0777, bytes, size);
    return done || error_set(error, ERROR_IO, "cannot write %s: %s", path, strerror(errno));
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *name = last_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

bool file_is_same(const char *path, const char *other)
{
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

const char *path_stem(const char *path, struct arena *arena)
{
    const char *name = last_name(path);
    return arena_string(arena, name, (size_t)(path_extension(path) - name));
}

const char *path_beside(const char *path, const char *name, struct arena *arena)
{
    struct text joined = { .arena = arena };
    text_printf(&joined, "%.*s%s", name[0] == '/' ? 0 : (int)(last_name(path) - path), path, name);
    return text_string(&joined);
}

bool file_of_product_in(const char *folder, const char *name, struct arena *arena, const char **path,
                        struct error *error)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return error_set(error, ERROR_IO, "cannot find the folder of the qpurig command: %s", strerror(errno));
    const char *built = path_beside(program, name, arena);
    struct text relative = { .arena = arena };
    text_printf(&relative, "../%s/qpurig/%s", folder, name);
    const char *installed = path_beside(program, text_string(&relative), arena);
    *path = access(built, F_OK) == 0 ? built : installed;
    return access(*path, F_OK) == 0 ||
           error_set(error, ERROR_IO, "neither %s nor %s exists; was everything built?", built, installed);
}
