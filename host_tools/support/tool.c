#include "host_tools/support/tool.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    INPUT,
    MESSAGES,
    OUTPUT,
    FILE_COUNT,
};

struct tool {
    const char *const *arguments;
    const void *input;
    size_t input_bytes;
    struct arena *arena;
    struct tool_result *result;
    int files[FILE_COUNT];
};

static const struct {
    const char *program, *package;
} packages[] = {
    { "glslangValidator", "glslang-tools" },
    { "spirv-as", "spirv-tools" },
    { "qemu-system-aarch64", "qemu-system-arm" },
    { "mformat", "mtools" },
    { "mcopy", "mtools" },
    { "mmd", "mtools" },
};

static bool fail_to_start(const char *program, int cause, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(packages) && cause == ENOENT; i++)
        if (!strcmp(program, packages[i].program))
            return error_set(error, ERROR_IO, "cannot find %s; it comes with the package %s", program,
                             packages[i].package);
    return error_set(error, ERROR_IO, "cannot run %s: %s", program, strerror(cause));
}

/* Returns 0 or an error number. */
static int spawn(const struct tool *tool, pid_t *child)
{
    const int sources[] = { tool->files[INPUT], tool->files[MESSAGES], tool->files[MESSAGES], tool->files[OUTPUT] };
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    for (int target = 0; target < (int)COUNT_OF(sources) && !cause; target++)
        cause = posix_spawn_file_actions_adddup2(&actions, sources[target], target);
    if (!cause)
        cause = posix_spawnp(child, tool->arguments[0], &actions, NULL, (char *const *)tool->arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static bool read_back(const struct tool *tool, int file, struct file_contents *contents, struct error *error)
{
    lseek(tool->files[file], 0, SEEK_SET);
    return file_read_descriptor(tool->files[file], tool->arguments[0], tool->arena, contents, error);
}

static bool run(void *context, struct error *error)
{
    const struct tool *tool = context;
    pid_t child = 0;
    const bool ready = tool->files[MESSAGES] >= 0 && tool->files[OUTPUT] >= 0 &&
                       pwrite(tool->files[INPUT], tool->input, tool->input_bytes, 0) == (ssize_t)tool->input_bytes;
    const int cause = ready ? spawn(tool, &child) : errno;
    if (!ready || cause)
        return fail_to_start(tool->arguments[0], cause, error);
    prlimit(child, RLIMIT_CPU, &(struct rlimit){ TOOL_CPU_SECONDS, TOOL_CPU_SECONDS }, NULL);
    int status;
    if (waitpid(child, &status, 0) < 0)
        return error_set(error, ERROR_IO, "cannot wait for %s: %s", tool->arguments[0], strerror(errno));
    tool->result->succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    tool->result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return read_back(tool, MESSAGES, &tool->result->messages, error) &&
           read_back(tool, OUTPUT, &tool->result->output, error);
}

bool tool_filter(const char *const *arguments, const void *input, size_t input_bytes, struct arena *arena,
                 struct tool_result *result, struct error *error)
{
    struct tool tool = {
        .arguments = arguments, .input = input, .input_bytes = input_bytes, .arena = arena, .result = result
    };
    for (size_t i = 0; i < FILE_COUNT; i++)
        tool.files[i] = memfd_create("qpurig", MFD_CLOEXEC);
    const bool done = arena_guard(arena, run, &tool, error);
    for (size_t i = 0; i < FILE_COUNT; i++)
        if (tool.files[i] >= 0)
            close(tool.files[i]);
    return done;
}
