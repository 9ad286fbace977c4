#include "host_tools/link/link.h"

#include "host_tools/link/qemu.h"
#include "host_tools/link/remote.h"

bool link_run(const struct link_options *options, const void *suite, size_t suite_bytes,
              const struct report_reader *reader, struct arena *arena, struct error *error)
{
    if (strcmp(options->on, "qemu") == 0)
        return qemu_run(options, suite, suite_bytes, reader, arena, error);
    return remote_run(options, suite, suite_bytes, reader, error);
}
