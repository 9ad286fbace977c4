#include "host_tools/formats/load.h"

#include "harness/suite/suite.h"
#include "host_tools/formats/amber/amber.h"
#include "host_tools/formats/job/job.h"
#include "host_tools/support/files.h"

#include <strings.h>

enum {
    MOST_STORED_BYTES = 100 << 20
};

struct loading;

struct file_type {
    const char *extension;
    bool (*load)(struct loading *loading, struct error *error);
    bool is_text, is_bare_kernel;
    enum kernel_stage stage; /* of GLSL */
};

#define NOTHING_EXPECTED "nothing is expected, so any result passes"

struct loading {
    const struct file_type *type;
    struct shader_builder *builder;
    struct arena *arena;
    struct file_contents contents;
    struct test test; /* of a file that holds one */
    test_list *tests; /* for a suite to add its own to */
    bool is_suite;
};

static bool load_script(struct loading *loading, struct error *error)
{
    struct test *test = &loading->test;
    const struct amber_input input = { .text = loading->contents.bytes, .reads_files = true };
    shader_source_list sources;
    if (!amber_parse(&input, loading->arena, test, &sources, error))
        return false;
    loading->builder->has_many |= sources.count > 1;
    for (uint32_t i = 0; i < sources.count; i++)
        if (sources.items[i].text &&
            !shader_build(loading->builder, &sources.items[i], &test->modules.items[i].spirv, error))
            return false;
    return true;
}

static bool load_job(struct loading *loading, struct error *error)
{
    return job_parse(loading->contents.bytes, loading->arena, &loading->test, error);
}

static void add_bare_kernel(struct loading *loading, enum kernel_stage stage)
{
    struct test_kernel kernel = test_kernel_alone(0, stage, loading->arena);
    kernel.name = loading->test.name;
    LIST_PUSH(loading->arena, &loading->test.kernels, kernel);
}

static bool load_glsl(struct loading *loading, struct error *error)
{
    const struct file_type *type = loading->type;
    const struct shader_source source = { .language = SHADER_GLSL,
                                          .stage = type->stage == STAGE_COMPUTE ? NULL : type->extension + 1,
                                          .target = "vulkan1.2",
                                          .text = loading->contents.bytes,
                                          .path = loading->test.path,
                                          .first_line = 1 };
    add_bare_kernel(loading, type->stage);
    LIST_PUSH(loading->arena, &loading->test.modules, (struct test_module){ .source_path = source.path });
    return shader_build(loading->builder, &source, &loading->test.modules.items[0].spirv, error);
}

static spirv_name_list entry_points_in(struct test_blob spirv, enum kernel_stage stage, struct arena *arena)
{
    spirv_name_list names = { 0 };
    spirv_list_entry_points((const void *)spirv.bytes, spirv.size / sizeof(uint32_t), stage, arena, &names);
    return names;
}

/* A module without any of the stages counts as compute, so that the compiler says what is wrong with it. */
static bool load_spirv(struct loading *loading, struct error *error)
{
    struct test_module module = { 0 };
    if (!shader_take_binary(loading->contents.bytes, loading->contents.size, &module.spirv, error))
        return error_prefix(error, "%s", loading->test.path);
    LIST_PUSH(loading->arena, &loading->test.modules, module);
    for (enum kernel_stage stage = 0; stage < STAGE_COUNT; stage++)
        if (entry_points_in(module.spirv, stage, loading->arena).count)
            add_bare_kernel(loading, stage);
    if (loading->test.kernels.count == 0)
        add_bare_kernel(loading, STAGE_COMPUTE);
    return true;
}

void load_make_problem(struct test *test, const struct error *error, struct arena *arena)
{
    *test = (struct test){ .name = test->name,
                           .path = test->path,
                           .problem_kind = error->kind,
                           .problem = arena_string(arena, error->message, strlen(error->message)),
                           .warnings = test->warnings };
}

/* Each test takes the suite's options with it, so that they stay apart from those of other files. */
static bool load_suite(struct loading *loading, struct error *error)
{
    const char *path = loading->test.path;
    struct suite suite;
    if (!suite_open(&suite, loading->contents.bytes, loading->contents.size, loading->arena, error))
        return error_prefix(error, "%s", path);
    for (uint32_t i = 0; i < suite.test_count; i++) {
        struct test test;
        if (suite_read_test(&suite, i, loading->arena, &test, error)) {
            for (uint32_t setting = 0; setting < suite.settings.count; setting++)
                LIST_PUSH(loading->arena, &test.settings, suite.settings.items[setting]);
        } else {
            struct text number = { .arena = loading->arena };
            text_printf(&number, "test_%u", i + 1);
            const char *name = suite_test_name(&suite, i);
            test = (struct test){ .name = name ? name : text_string(&number), .path = path };
            error_prefix(error, "%s", path);
            load_make_problem(&test, error, loading->arena);
        }
        LIST_PUSH(loading->arena, loading->tests, test);
    }
    loading->is_suite = true;
    return true;
}

static const struct file_type file_types[] = {
    { ".amber", load_script, .is_text = true },
    { ".job", load_job, .is_text = true },
    { ".s", load_job, .is_text = true },
    { ".asm", load_job, .is_text = true },
    { ".comp", load_glsl, .is_text = true, .is_bare_kernel = true },
    { ".vert", load_glsl, .is_text = true, .is_bare_kernel = true, .stage = STAGE_VERTEX },
    { ".geom", load_glsl, .is_text = true, .is_bare_kernel = true, .stage = STAGE_GEOMETRY },
    { ".frag", load_glsl, .is_text = true, .is_bare_kernel = true, .stage = STAGE_FRAGMENT },
    { ".spv", load_spirv, .is_bare_kernel = true },
    { ".suite", load_suite, .is_text = false },
};

const char *const load_runnable_extensions[] = { ".amber", ".job", NULL };
const char *const load_compilable_extensions[] = { ".amber", ".comp", ".vert", ".geom", ".frag", ".spv", NULL };

static const struct file_type *type_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(file_types); i++)
        if (!strcasecmp(path_extension(path), file_types[i].extension))
            return &file_types[i];
    return NULL;
}

static bool path_is_bare_kernel(const char *path)
{
    const struct file_type *type = type_of(path);
    return type && type->is_bare_kernel;
}

/* So that one large test fails alone, and not the packing of all. */
static bool check_stored_bytes(const struct test *test, struct error *error)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < test->buffers.count; i++)
        bytes += test->buffers.items[i].initial.size;
    for (uint32_t i = 0; i < test->modules.count; i++)
        bytes += test->modules.items[i].spirv.size;
    for (uint32_t i = 0; i < test->commands.count; i++)
        if (test->commands.items[i].kind == COMMAND_EXPECT)
            bytes += test->commands.items[i].expect.values.size;
    return bytes <= MOST_STORED_BYTES ||
           error_set(error, ERROR_TOO_LARGE,
                     "its data, modules and expected values take %llu bytes; the limit is %u MiB",
                     (unsigned long long)bytes, MOST_STORED_BYTES >> 20);
}

static bool load_file(void *context, struct error *error)
{
    struct loading *loading = context;
    const char *path = loading->test.path;
    const struct file_type *type = loading->type = type_of(path);
    if (!type)
        return error_set(error, ERROR_IO,
                         "cannot read %s: wanted a file whose name ends in .amber, .job, .s, .suite, .comp, .vert, "
                         ".geom, .frag or .spv",
                         path);
    return file_read(path, loading->arena, &loading->contents, error) &&
           (!type->is_text || file_make_text(path, &loading->contents, error)) && type->load(loading, error) &&
           ((test_check(&loading->test, error) && check_stored_bytes(&loading->test, error)) ||
            error_prefix(error, "%s", path));
}

void load_tests(const char *path, struct shader_builder *builder, test_list *tests)
{
    struct loading loading = { .builder = builder,
                               .arena = builder->arena,
                               .test = { .name = path_stem(path, builder->arena), .path = path },
                               .tests = tests };
    struct error error;
    if (!arena_guard(loading.arena, load_file, &loading, &error)) {
        if (error.kind == ERROR_NO_MEMORY)
            error_prefix(&error, "loading %s", path);
        load_make_problem(&loading.test, &error, loading.arena);
    }
    if (!loading.is_suite)
        LIST_PUSH(loading.arena, tests, loading.test);
}

static bool checks_anything(const struct test *test)
{
    for (uint32_t i = 0; i < test->commands.count; i++) {
        const enum test_command_kind kind = test->commands.items[i].kind;
        if (kind == COMMAND_EXPECT || kind == COMMAND_EXPECT_EQUAL || kind == COMMAND_EXPECT_RMSE ||
            kind == COMMAND_EXPECT_PIXELS || kind == COMMAND_EXPECT_HISTOGRAM || kind == COMMAND_PRINT)
            return true;
    }
    return false;
}

void load_add_expectation(struct test *test, struct test_command command, struct arena *arena)
{
    string_list *warnings = &test->warnings;
    if (warnings->count && strstr(warnings->items[warnings->count - 1], NOTHING_EXPECTED))
        warnings->count--;
    LIST_PUSH(arena, &test->commands, command);
}

static void add_unloadable(const char *path, const struct error *error, struct arena *arena, test_list *tests)
{
    struct test test = { .name = path_stem(path, arena), .path = path };
    load_make_problem(&test, error, arena);
    LIST_PUSH(arena, tests, test);
}

void load_runnable_test(const char *path, struct shader_builder *builder, test_list *tests)
{
    if (path_is_bare_kernel(path)) {
        struct error error;
        error_set(&error, ERROR_IO, "cannot run %s: a kernel alone has no buffers; name it in an .amber script", path);
        add_unloadable(path, &error, builder->arena, tests);
        return;
    }
    load_tests(path, builder, tests);
    struct test *test = tests->count ? &tests->items[tests->count - 1] : NULL;
    if (test && test->path == path && test->problem_kind == ERROR_NONE && !checks_anything(test)) {
        struct text warning = { .arena = builder->arena };
        text_printf(&warning, "%s: " NOTHING_EXPECTED, path);
        LIST_PUSH(builder->arena, &test->warnings, text_string(&warning));
    }
}

test_list load_runnable_tests(const string_list *paths, struct shader_builder *builder)
{
    struct arena *arena = builder->arena;
    test_list tests = { 0 };
    for (uint32_t i = 0; i < paths->count; i++)
        load_runnable_test(paths->items[i], builder, &tests);
    if (paths->count > 0)
        return tests;
    const char *built_in;
    struct error error;
    if (file_of_product("builtin.suite", arena, &built_in, &error))
        load_tests(built_in, builder, &tests);
    else
        add_unloadable("builtin.suite", &error, arena, &tests);
    return tests;
}

bool load_has_kernels(const struct test *test, struct error *error)
{
    if (test->problem_kind != ERROR_NONE)
        return error_set(error, test->problem_kind, "%s", test->problem);
    return test->kernels.count > 0 || error_set(error, ERROR_INVALID, "%s: there is no kernel to compile%s", test->path,
                                                test->job_version ? ", since a job holds machine code" : "");
}

spirv_name_list load_entry_points(const struct test *test, uint32_t index, struct arena *arena)
{
    for (enum kernel_stage stage = 0; stage < STAGE_COUNT; stage++) {
        const uint32_t module = test_kernel_module(&test->kernels.items[index], stage);
        const spirv_name_list names = module == TEST_NO_MODULE
                                          ? (spirv_name_list){ 0 }
                                          : entry_points_in(test->modules.items[module].spirv, stage, arena);
        if (names.count)
            return names;
    }
    return (spirv_name_list){ 0 };
}

void load_keep_entry(struct test *test, const char *entry, struct arena *arena)
{
    if (!entry || !path_is_bare_kernel(test->path))
        return;
    uint32_t kept = 0;
    for (uint32_t k = 0; k < test->kernels.count; k++) {
        const spirv_name_list names = load_entry_points(test, k, arena);
        bool has_it = false;
        for (uint32_t i = 0; i < names.count; i++)
            has_it |= !strcmp(names.items[i], entry);
        if (has_it)
            test->kernels.items[kept++] = test->kernels.items[k];
    }
    if (kept)
        test->kernels.count = kept;
}

bool load_options(const struct test *test, const setting_list *settings, struct arena *arena, struct options *options,
                  struct error *error)
{
    *options = (struct options){ .compile.version = QPU_V42 };
    return options_apply(options, &test->settings, arena, error) && options_apply(options, settings, arena, error);
}
