/* `--on linux[:DEVICE]`: the harness in this process, and the GPU through the kernel's driver. */
#ifndef HOST_TOOLS_RUN_LINUX_H
#define HOST_TOOLS_RUN_LINUX_H

#include "harness/run/platform.h"
#include "runtime/linux/linux.h"

struct linux_place {
    struct runtime_linux gpu;
    struct platform platform;
};

/* Whether `on` names this place. */
bool linux_place_is_named(const char *on);

/* Gives `place->platform`, which comes as the host's, the GPU. Close `place->gpu` afterwards. The caller guards the
 * arena. */
MUST_USE bool linux_place_open(struct linux_place *place, const char *on, struct arena *arena, struct error *error);

#endif
