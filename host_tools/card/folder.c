/* A mounted card. A list of checksums on it tells our own earlier files from the user's. */
#include "base/text.h"
#include "harness/suite/checksum.h"
#include "host_tools/card/card.h"

#include <errno.h>
#include <sys/stat.h>

const char *card_path(const char *folder, const char *name, struct arena *arena)
{
    struct text path = { .arena = arena };
    text_printf(&path, "%s/%s", folder, name);
    return text_string(&path);
}

static void add_list_line(struct text *list, const char *name, const struct file_contents *contents)
{
    text_printf(list, "%08x %zu %s\n", checksum_add(0, contents->bytes, contents->size), contents->size, name);
}

void card_add_list(card_files *files, struct arena *arena)
{
    struct text list = { .arena = arena };
    text_printf(&list, CARD_LIST_HEADING);
    for (uint32_t i = 0; i < files->count; i++)
        add_list_line(&list, files->items[i].name, &files->items[i].contents);
    LIST_PUSH(arena, files, (struct card_file){ CARD_LIST, { list.bytes.items, list.bytes.count } });
}

/* It may be replaced if it is absent, already the same, or as we left it. */
static bool is_users_file(const struct card_file *file, const char *folder, const char *list, struct arena *arena)
{
    const char *path = card_path(folder, file->name, arena);
    struct stat status;
    struct file_contents found;
    struct error unreadable;
    if (lstat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode) || !file_read(path, arena, &found, &unreadable))
        return true;
    if (!strcmp(file->name, CARD_LIST))
        return strncmp(found.bytes, CARD_LIST_HEADING, strlen(CARD_LIST_HEADING)) != 0;
    struct text line = { .arena = arena };
    add_list_line(&line, file->name, &found);
    const bool same = found.size == file->contents.size && !memcmp(found.bytes, file->contents.bytes, found.size);
    return !same && !strstr(list, text_string(&line));
}

static bool replaces_nothing(const card_files *files, const char *folder, struct arena *arena, struct error *error)
{
    struct file_contents list;
    struct error absent;
    const bool listed = file_read(card_path(folder, CARD_LIST, arena), arena, &list, &absent);
    struct text names = { .arena = arena };
    for (uint32_t i = 0; i < files->count; i++)
        if (is_users_file(&files->items[i], folder, listed ? list.bytes : "", arena))
            text_printf(&names, " %s", files->items[i].name);
    return names.bytes.count == 0 ||
           error_set(error, ERROR_IO, "nothing was written, since --force is needed to replace these files in %s:%s",
                     folder, text_string(&names));
}

bool card_fill_folder(const card_files *files, const char *folder, bool force, struct arena *arena, struct error *error)
{
    if (!force && !replaces_nothing(files, folder, arena, error))
        return false;
    for (const struct card_file *file = files->items; file < files->items + files->count; file++) {
        const char *subfolder = card_path(folder, CARD_SUBFOLDER, arena);
        if (strchr(file->name, '/') && mkdir(subfolder, 0777) != 0 && errno != EEXIST)
            return error_set(error, ERROR_IO, "cannot make %s: %s", subfolder, strerror(errno));
        if (!file_write(card_path(folder, file->name, arena), file->contents.bytes, file->contents.size, error))
            return false;
    }
    return true;
}
