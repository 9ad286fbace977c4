#include "host_tools/link/link.h"

#include "host_tools/link/qemu.h"

bool link_run(const struct link_options *options, const void *suite, size_t suite_bytes,
              const struct report_reader *reader, struct arena *arena, struct error *error)
{
    if (strcmp(options->on, "qemu") != 0)
        return error_set(error, ERROR_UNSUPPORTED, "there is no way to reach %s", options->on);
    return qemu_run(options, suite, suite_bytes, reader, arena, error);
}
