/* optimise_suite IN.suite OUT.suite: passes every module through `spirv-opt -O`, which gives other shapes of control
 * flow and real phis. */
#include "harness/suite/suite.h"
#include "host_tools/formats/load.h"
#include "host_tools/support/tool.h"

#include <stdio.h>

struct paths {
    const char *input, *output;
    struct arena *arena;
};

static bool optimise_program(struct test_blob *spirv, struct arena *arena, struct error *error)
{
    static const char *const arguments[] = { "spirv-opt", "-O", "--scalar-block-layout", "-o", TOOL_OUTPUT_PATH,
                                             "-",         NULL };
    struct tool_result result;
    if (!tool_filter(arguments, spirv->bytes, spirv->size, arena, &result, error))
        return false;
    if (!result.succeeded)
        return error_set(error, ERROR_INVALID, "spirv-opt: %s", result.messages.bytes);
    return shader_take_binary(result.output.bytes, result.output.size, spirv, error);
}

static bool optimise_all(void *context, struct error *error)
{
    const struct paths *paths = context;
    struct shader_builder builder = { .arena = paths->arena };
    test_list tests = { 0 };
    load_tests(paths->input, &builder, &tests);
    for (uint32_t i = 0; i < tests.count; i++)
        for (uint32_t module = 0; module < tests.items[i].modules.count; module++)
            if (!optimise_program(&tests.items[i].modules.items[module].spirv, paths->arena, error))
                return error_prefix(error, "%s", tests.items[i].name);
    struct test_blob suite;
    return suite_pack(tests.items, tests.count, &(setting_list){ 0 }, paths->arena, &suite, error) &&
           file_write(paths->output, suite.bytes, suite.size, error);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    struct paths paths = { arguments[1], arguments[2], arena_create(1u << 30) };
    struct error error;
    const bool done = arena_guard(paths.arena, optimise_all, &paths, &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    arena_destroy(paths.arena);
    return !done;
}
