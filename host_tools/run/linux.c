#include "host_tools/run/linux.h"

#include "base/text.h"
#include "host_tools/support/files.h"

#include <sys/utsname.h>

#define PREFIX "linux:"

bool linux_place_is_named(const char *on)
{
    return !strcmp(on, "linux") || !strncmp(on, PREFIX, strlen(PREFIX));
}

static void prepare_gpu(const struct runtime_device *device, enum model_strictness strictness,
                        uint32_t highest_supergroup)
{
    struct runtime_linux *gpu = device->context;
    gpu->highest_supergroup = highest_supergroup;
    runtime_linux_set_strictness(gpu, strictness);
}

/* All that a reader of the report needs to know of the machine. */
static const char *describe_machine(const struct runtime_linux *gpu, struct arena *arena)
{
    struct text text = { .arena = arena };
    struct file_contents board;
    struct utsname system = { 0 };
    struct error no_board;
    if (file_read("/proc/device-tree/model", arena, &board, &no_board))
        text_printf(&text, "%s, ", board.bytes);
    uname(&system);
    text_printf(&text, "Linux %s, %s", system.release, gpu->path);
    return text_string(&text);
}

bool linux_place_open(struct linux_place *place, const char *on, struct arena *arena, struct error *error)
{
    const char *path = strchr(on, ':') ? on + strlen(PREFIX) : NULL;
    if (path && !path[0])
        return error_set(error, ERROR_DEVICE, "--on " PREFIX " lacks a device, such as /dev/dri/renderD128");
    if (!runtime_linux_open(&place->gpu, path, arena, error))
        return false;
    place->platform.board = describe_machine(&place->gpu, arena);
    place->platform.version = place->gpu.identity.version;
    place->platform.gpu = &place->gpu.device;
    place->platform.prepare_gpu = prepare_gpu;
    return true;
}
