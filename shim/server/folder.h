/* The private folder that stands in for /dev/dri and the parts of /sys that describe it (docs/hardware/drm.md,
 * section 1). */
#ifndef SHIM_SERVER_FOLDER_H
#define SHIM_SERVER_FOLDER_H

#include "base/arena.h"
#include "qpu/version.h"
#include "shim/wire.h"

struct shim_folder {
    const char *path;
    int listeners[WIRE_NODE_COUNT];
};

/* Makes it in TMPDIR, or in /tmp if that name is too long for a socket or unfit for LD_PRELOAD. Fails with ERROR_IO,
 * and then leaves nothing behind. The caller guards the arena. */
MUST_USE bool shim_folder_make(enum qpu_version version, struct arena *arena, struct shim_folder *folder,
                               struct error *error);

void shim_folder_remove(const struct shim_folder *folder);

#endif
