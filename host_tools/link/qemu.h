/* Boots an image in QEMU. */
#ifndef HOST_TOOLS_LINK_QEMU_H
#define HOST_TOOLS_LINK_QEMU_H

#include "host_tools/link/link.h"

/* `link_run` for "qemu". The Pi 4 image gets the machine that QPURIG_QEMU_MACHINE names, or else raspi4b, or raspi3b
 * from a QEMU that lacks it. */
MUST_USE bool qemu_run(const struct link_options *options, const void *suite, size_t suite_bytes,
                       const struct report_reader *reader, struct arena *arena, struct error *error);

#endif
