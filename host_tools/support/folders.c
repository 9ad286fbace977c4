#include "host_tools/support/folders.h"

#include "base/text.h"
#include "host_tools/support/files.h"

#include <errno.h>
#include <fts.h>
#include <strings.h>
#include <sys/stat.h>

struct walk {
    FTS *tree;
    const char *const *extensions;
    struct arena *arena;
    string_list *paths;
};

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool has_extension(const char *path, const char *const *extensions)
{
    while (*extensions && strcasecmp(path_extension(path), *extensions) != 0)
        extensions++;
    return *extensions;
}

/* A file that cannot be read is added, so that it fails as a test. */
static bool add_files(void *context, struct error *error)
{
    const struct walk *walk = context;
    for (FTSENT *entry; (entry = fts_read(walk->tree));) {
        const bool is_folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP || entry->fts_info == FTS_DC;
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(walk->tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            return error_set(error, ERROR_IO, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (!is_folder && has_extension(entry->fts_name, walk->extensions))
            LIST_PUSH(walk->arena, walk->paths, arena_string(walk->arena, entry->fts_path, entry->fts_pathlen));
    }
    return true;
}

bool folder_expand(const char *path, const char *const *extensions, struct arena *arena, string_list *paths,
                   struct error *error)
{
    struct stat status;
    if (!extensions || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        LIST_PUSH(arena, paths, path);
        return true;
    }
    char *const roots[] = { arena_string(arena, path, strlen(path)), NULL };
    struct walk walk = { fts_open(roots, FTS_LOGICAL, by_name), extensions, arena, paths };
    if (!walk.tree)
        return error_set(error, ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    const uint32_t before = paths->count;
    const bool read = arena_guard(arena, add_files, &walk, error);
    fts_close(walk.tree);
    if (!read || paths->count > before)
        return read;
    struct text wanted = { .arena = arena };
    for (const char *const *extension = extensions; *extension; extension++)
        text_printf(&wanted, "%s%s", extension == extensions ? "" : extension[1] ? ", " : " or ", *extension);
    return error_set(error, ERROR_IO, "the folder %s holds no %s file", path, text_string(&wanted));
}
