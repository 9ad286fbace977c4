#include "host_tools/formats/shader.h"

#include "host_tools/formats/source_lines.h"
#include "host_tools/glsl/server.h"
#include "host_tools/support/tool.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SHOWN_COMPLAINTS = 3,
};

static const struct target {
    const char *name;
    const char *vulkan, *spirv; /* as glslang spells them */
    const char *assembler;      /* as spirv-as does */
} targets[] = {
    { "spv1.0", "vulkan1.0", "spirv1.0", "spv1.0" },    { "spv1.1", "vulkan1.1", "spirv1.1", "spv1.1" },
    { "spv1.2", "vulkan1.1", "spirv1.2", "spv1.2" },    { "spv1.3", "vulkan1.1", "spirv1.3", "spv1.3" },
    { "spv1.4", "vulkan1.2", "spirv1.4", "spv1.4" },    { "spv1.5", "vulkan1.2", "spirv1.5", "spv1.5" },
    { "spv1.6", "vulkan1.3", "spirv1.6", "spv1.6" },    { "vulkan1.0", "vulkan1.0", "spirv1.0", "spv1.0" },
    { "vulkan1.1", "vulkan1.1", "spirv1.3", "spv1.3" }, { "vulkan1.1spv1.4", "vulkan1.1", "spirv1.4", "spv1.4" },
    { "vulkan1.2", "vulkan1.2", "spirv1.5", "spv1.5" }, { "vulkan1.3", "vulkan1.3", "spirv1.6", "spv1.6" },
};

static const struct target *target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (!strcmp(targets[i].name, name))
            return &targets[i];
    return NULL;
}

bool shader_target_is_known(const char *target)
{
    return target_named(target) != NULL;
}

bool shader_take_binary(const void *bytes, size_t size, struct test_blob *spirv, struct error *error)
{
    if (size > TEST_MAX_MODULE_BYTES)
        return error_set(error, ERROR_TOO_LARGE, "the module has %zu bytes; the limit is %u MiB", size,
                         TEST_MAX_MODULE_BYTES >> 20);
    if (size % 4 != 0 || size == 0)
        return error_set(error, ERROR_INVALID,
                         "not a SPIR-V module, or one cut short: its %zu bytes are not whole words", size);
    *spirv = (struct test_blob){ .bytes = bytes, .size = (uint32_t)size };
    return true;
}

/* Glslang links what it could not compile, and then misses the entry point. */
static bool starts_with_linking(const char *line)
{
    return !strncmp(line, "ERROR: Linking ", strlen("ERROR: Linking "));
}

/* Rewrites one line of a tool's messages, if it is an error, with the place in the user's file. */
static bool add_complaint(struct text *complaints, unsigned long *latest_line, const struct shader_source *source,
                          const char *line)
{
    /* Glslang's form, with either name for its input, and the assembler's. */
    static const char *const placed[] = { "ERROR: stdin:", "ERROR: 0:", "error: " };
    if (strncasecmp(line, "error: ", strlen("error: ")) != 0 || strstr(line, "compilation terminated") ||
        strstr(line, "compilation errors."))
        return false;
    if (complaints->bytes.count && starts_with_linking(line))
        return false;
    const char *cause = line + strlen("error: ");
    unsigned long number = 1;
    for (size_t i = 0; i < COUNT_OF(placed); i++) {
        const size_t length = strlen(placed[i]);
        if (strncmp(line, placed[i], length) != 0 || line[length] < '0' || line[length] > '9')
            continue;
        char *rest;
        number = strtoul(line + length, &rest, 10);
        if (source->language == SHADER_ASSEMBLY && *rest == ':')
            (void)strtoul(rest + 1, &rest, 10); /* the column */
        cause = rest + strspn(rest, ": ");
    }
    if (complaints->bytes.count && number == *latest_line) /* it follows from the first */
        return false;
    *latest_line = number;
    int length = (int)strnlen(cause, ERROR_MESSAGE_BYTES);
    while (length && cause[length - 1] == ' ')
        length--;
    if (complaints->bytes.count)
        text_printf(complaints, "; line ");
    else
        text_printf(complaints, "%s:", source->path);
    text_printf(complaints, "%lu: %.*s", number + source->first_line - 1, length, cause);
    return true;
}

static bool complain_for_tool(const char *tool, const struct shader_source *source, const struct tool_result *result,
                              struct arena *arena, struct error *error)
{
    struct text complaints = { .arena = arena };
    const char *last = "it gives no reason";
    uint32_t count = 0;
    unsigned long latest_line = 0;
    for (char *rest = result->messages.bytes, *line; count < SHOWN_COMPLAINTS && (line = strsep(&rest, "\n"));) {
        count += add_complaint(&complaints, &latest_line, source, line);
        last = line[0] && strcmp(line, "stdin") != 0 ? line : last;
    }
    if (result->signal)
        return error_set(error, ERROR_INVALID, "%s:%u: %s crashed on this shader, or took more than %u s (%s)",
                         source->path, source->first_line, tool, TOOL_CPU_SECONDS, strsignal(result->signal));
    if (count == 0)
        return error_set(error, ERROR_INVALID, "%s:%u: %s fails on this shader: %s", source->path, source->first_line,
                         tool, last);
    return error_set(error, ERROR_INVALID, "%s", text_string(&complaints));
}

static const char *stage_of(const struct shader_source *source)
{
    return source->stage ? source->stage : "comp";
}

static void add_argument(string_list *arguments, const char *flag, const char *value, struct arena *arena)
{
    struct text argument = { .arena = arena };
    text_printf(&argument, "%s%s", flag, value);
    LIST_PUSH(arena, arguments, text_string(&argument));
}

static string_list glslang_arguments(const struct shader_builder *builder, const struct shader_source *source,
                                     const struct target *target)
{
    struct arena *arena = builder->arena;
    const char *const fixed[] = { "glslangValidator", "-V",          "--target-env",  target->vulkan,
                                  "--target-env",     target->spirv, "--stdin",       "-S",
                                  stage_of(source),   "-o",          TOOL_OUTPUT_PATH };
    string_list arguments = { 0 };
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        LIST_PUSH(arena, &arguments, fixed[i]);
    if (builder->line_information)
        LIST_PUSH(arena, &arguments, "-g");
    for (uint32_t i = 0; i < builder->definitions.count; i++)
        add_argument(&arguments, "-D", builder->definitions.items[i], arena);
    add_argument(&arguments, "-I", path_beside(source->path, ".", arena), arena);
    for (uint32_t i = 0; i < builder->include_folders.count; i++)
        add_argument(&arguments, "-I", builder->include_folders.items[i], arena);
    LIST_PUSH(arena, &arguments, NULL);
    return arguments;
}

static uint32_t minor_version(const char *name)
{
    return (uint32_t)(name[strlen(name) - 1] - '0');
}

/* Only glslangValidator looks for included files, and only its messages are passed on. */
static bool build_quickly(const struct shader_builder *builder, const struct shader_source *source,
                          const struct target *target, struct tool_result *result)
{
    if (!builder->server || !builder->has_many || strstr(source->text, "include"))
        return false;
    struct glsl_request request = { .vulkan_minor = minor_version(target->vulkan),
                                    .spirv_minor = minor_version(target->spirv),
                                    .line_information = builder->line_information };
    snprintf(request.stage, sizeof request.stage, "%s", stage_of(source));
    struct text definitions = { .arena = builder->arena };
    for (uint32_t i = 0; i < builder->definitions.count; i++) {
        const char *definition = builder->definitions.items[i];
        const int name = (int)strcspn(definition, "=");
        const char *value = definition + name + (definition[name] == '=');
        text_printf(&definitions, "#define %.*s %.*s\n", name, definition, (int)strcspn(value, "\n"), value);
    }
    *result = (struct tool_result){ .succeeded = true };
    return glsl_server_build(builder->server, request, text_string(&definitions), source->text, builder->arena,
                             &result->output);
}

static bool translate(const struct shader_builder *builder, const struct shader_source *source,
                      const struct target *target, struct tool_result *result, struct error *error)
{
    const char *const assembler[] = {
        "spirv-as", "--target-env", target->assembler, "-o", TOOL_OUTPUT_PATH, "-", NULL
    };
    const bool glsl = source->language == SHADER_GLSL;
    if (glsl && build_quickly(builder, source, target, result))
        return true;
    if (!tool_run(glsl ? glslang_arguments(builder, source, target).items : assembler, source->text, builder->arena,
                  result, error))
        return error_prefix(error, "%s", source->path);
    result->succeeded &= result->output.size != 0;
    return true;
}

/* The lowest Vulkan above the source's own target for which it builds, or NULL. A plain mistake costs one more try. */
static const char *curing_target(const struct shader_builder *builder, const struct shader_source *source)
{
    static const char *const from_the_highest[] = { "vulkan1.3", "vulkan1.2", "vulkan1.1" };
    const char *cure = NULL;
    for (size_t i = 0; i < COUNT_OF(from_the_highest); i++) {
        const struct target *target = target_named(from_the_highest[i]);
        struct tool_result result;
        struct error ignored;
        if (strcmp(target->spirv, target_named(source->target)->spirv) <= 0 ||
            !translate(builder, source, target, &result, &ignored) || !result.succeeded)
            break;
        cure = target->name;
    }
    return cure;
}

static bool refuse(const struct shader_builder *builder, const struct shader_source *source,
                   const struct tool_result *result, struct error *error)
{
    complain_for_tool(source->language == SHADER_GLSL ? "glslangValidator" : "spirv-as", source, result, builder->arena,
                      error);
    const char *cure = result->signal ? NULL : curing_target(builder, source);
    if (!cure)
        return false;
    const struct error complaints = *error;
    return error_set(error, complaints.kind, "%.400s; it builds with TARGET_ENV %s on the SHADER line of a script",
                     complaints.message, cure);
}

static bool run_tool(const struct shader_builder *builder, const struct shader_source *source, struct test_blob *spirv,
                     struct error *error)
{
    const bool glsl = source->language == SHADER_GLSL;
    struct tool_result result;
    if (!translate(builder, source, target_named(source->target), &result, error))
        return false;
    if (!result.succeeded)
        return refuse(builder, source, &result, error);
    if (!shader_take_binary(result.output.bytes, result.output.size, spirv, error))
        return error_prefix(error, "%s:%u", source->path, source->first_line);
    if (glsl && builder->line_information)
        *spirv = source_lines_place(*spirv, source->path, source->first_line, builder->arena);
    return true;
}

static bool same_module(const struct shader_builder *builder, const struct shader_source *a,
                        const struct shader_source *b)
{
    return a->language == b->language && !strcmp(stage_of(a), stage_of(b)) && !strcmp(a->target, b->target) &&
           !strcmp(a->text, b->text) &&
           (!builder->line_information || (a->first_line == b->first_line && !strcmp(a->path, b->path))) &&
           !strstr(a->text, "include");
}

bool shader_build(struct shader_builder *builder, const struct shader_source *source, struct test_blob *spirv,
                  struct error *error)
{
    for (uint32_t i = 0; i < builder->built.count; i++) {
        if (same_module(builder, &builder->built.items[i].source, source)) {
            *spirv = builder->built.items[i].spirv;
            return true;
        }
    }
    if (!run_tool(builder, source, spirv, error))
        return false;
    LIST_PUSH(builder->arena, &builder->built, (struct shader_module){ *source, *spirv });
    return true;
}
