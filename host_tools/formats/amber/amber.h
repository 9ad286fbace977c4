/* Reads AmberScript (docs/writing-a-test.md). */
#ifndef HOST_TOOLS_FORMATS_AMBER_AMBER_H
#define HOST_TOOLS_FORMATS_AMBER_AMBER_H

#include "host_tools/formats/shader.h"

/* One for each of the test's modules. Its `text` is NULL if the module is already there, from hexadecimal or a file. */
typedef LIST_OF(struct shader_source) shader_source_list;

struct amber_input {
    const char *text; /* as `file_make_text` leaves it */
    bool reads_files; /* if not, FILE fails */
};

/* Fills in `test`, which comes with its name and path and nothing else, and leaves it to the caller to build the
 * `sources`. Fails with "PATH:LINE: cause": ERROR_UNSUPPORTED or ERROR_GPU_LIMIT if the script is not for this GPU,
 * else ERROR_INVALID, ERROR_TOO_LARGE or ERROR_IO. The caller guards the arena. */
MUST_USE bool amber_parse(const struct amber_input *input, struct arena *arena, struct test *test,
                          shader_source_list *sources, struct error *error);

#endif
