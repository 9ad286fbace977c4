/* Runs another program as a filter, with no shell and no named temporary file. */
#ifndef HOST_TOOLS_SUPPORT_TOOL_H
#define HOST_TOOLS_SUPPORT_TOOL_H

#include "host_tools/support/files.h"

/* The path under which the program is to write its product. */
#define TOOL_OUTPUT_PATH "/dev/fd/3"

enum {
    TOOL_CPU_SECONDS = 60
};

struct tool_result {
    bool succeeded;
    int signal;                    /* that ended it, or 0 */
    struct file_contents output;   /* what it wrote to TOOL_OUTPUT_PATH */
    struct file_contents messages; /* its standard output and error */
};

/* `arguments` ends with NULL, and its first is looked for in PATH. `input` is the program's standard input. Fails with
 * ERROR_IO if the program cannot be started. The caller guards the arena. */
MUST_USE bool tool_filter(const char *const *arguments, const void *input, size_t input_bytes, struct arena *arena,
                          struct tool_result *result, struct error *error);

/* The same with text for its input. */
MUST_USE static inline bool tool_run(const char *const *arguments, const char *input, struct arena *arena,
                                     struct tool_result *result, struct error *error)
{
    return tool_filter(arguments, input, strlen(input), arena, result, error);
}

#endif
