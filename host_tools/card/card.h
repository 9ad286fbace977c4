/* The boot partition of an SD card: as a list of files, written to a folder or into an image. */
#ifndef HOST_TOOLS_CARD_CARD_H
#define HOST_TOOLS_CARD_CARD_H

#include "base/list.h"
#include "host_tools/support/files.h"

struct card_file {
    const char *name; /* in the partition; it may lie in CARD_SUBFOLDER */
    struct file_contents contents;
};

#define CARD_SUBFOLDER "overlays"
#define CARD_LABEL "QPURIG"
#define CARD_LIST "qpurig.txt"
#define CARD_LIST_HEADING "# qpurig sdcard wrote these files, and replaces them while they are unchanged.\n"

typedef LIST_OF(struct card_file) card_files;

/* Adds Raspberry Pi's closed boot files from `source`, which may be NULL. Tells the user which are neither there nor
 * in `target`, a folder or NULL, and where to get them. The caller guards the arena, here and below. */
MUST_USE bool card_add_closed_files(card_files *files, const char *source, const char *target, struct arena *arena,
                                    struct error *error);

/* Adds CARD_LIST, with the checksums of all files so far. */
void card_add_list(card_files *files, struct arena *arena);

/* Makes the bytes of a whole card, with an MBR and one FAT32 partition. Needs mtools. */
MUST_USE bool card_make_image(const card_files *files, struct arena *arena, struct file_contents *image,
                              struct error *error);

/* Writes nothing, and names the files, if that would replace others than those it wrote earlier; unless `force`. */
MUST_USE bool card_fill_folder(const card_files *files, const char *folder, bool force, struct arena *arena,
                               struct error *error);

/* `folder`/`name`. */
const char *card_path(const char *folder, const char *name, struct arena *arena);

#endif
