/* Folders that stand for the files in them. */
#ifndef HOST_TOOLS_SUPPORT_FOLDERS_H
#define HOST_TOOLS_SUPPORT_FOLDERS_H

#include "harness/suite/options.h"

/* Adds `path` to `paths`; or, if it is a folder and `extensions` is not NULL, all files below it that have one of them,
 * in the order of their names' bytes. Hidden files and folders are left out. Fails with ERROR_IO if a folder cannot be
 * read or has no such file. The caller guards the arena. */
MUST_USE bool folder_expand(const char *path, const char *const *extensions, struct arena *arena, string_list *paths,
                            struct error *error);

#endif
