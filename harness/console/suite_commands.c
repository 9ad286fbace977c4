/* The commands that work on the suite's tests. */
#include "harness/console/commands.h"
#include "qpu/assembly.h"

static bool open_boot_suite(const struct command_call *call, struct suite *suite, struct error *error)
{
    struct test_blob bytes;
    return console_boot_suite(call->console, &bytes, error) &&
           suite_open(suite, bytes.bytes, bytes.size, call->arena, error);
}

static bool open_sent_suite(const struct command_call *call, struct suite *suite, struct error *error)
{
    const struct server *server = &call->console->server;
    if (!server->suite_bytes)
        return error_set(error, ERROR_INVALID, "no host has sent a suite since the boot");
    return suite_open(suite, server->upload, server->suite_bytes, call->arena, error);
}

static bool find_test(const struct suite *suite, const char *name, uint32_t *index, struct error *error)
{
    for (*index = 0; *index < suite->test_count; ++*index) {
        const char *found = suite_test_name(suite, *index);
        if (found && !strcmp(found, name))
            return true;
    }
    return error_set(error, ERROR_INVALID, "the suite has no test '%s'; `list` names them", name);
}

/* What a host has sent is the newer, so it comes first. */
static bool open_suite_with(const struct command_call *call, const char *name, struct suite *suite, struct error *error)
{
    uint32_t index;
    return (open_sent_suite(call, suite, error) && find_test(suite, name, &index, error)) ||
           open_boot_suite(call, suite, error);
}

static void list_tests(struct console *console, const struct suite *suite)
{
    for (uint32_t i = 0; i < suite->test_count && !console_is_interrupted(console); i++) {
        const char *name = suite_test_name(suite, i);
        console_print(console, "%s", name ? name : "(a damaged name)");
    }
}

bool command_list(const struct command_call *call, struct error *error)
{
    struct suite suite;
    struct error none_sent;
    const bool opened = open_boot_suite(call, &suite, error);
    if (opened)
        list_tests(call->console, &suite);
    if (open_sent_suite(call, &suite, &none_sent)) {
        console_print(call->console, "# sent by a host:");
        list_tests(call->console, &suite);
    }
    return opened;
}

bool command_again(const struct command_call *call, struct error *error)
{
    struct suite suite = { 0 };
    if (!open_sent_suite(call, &suite, error))
        return false;
    harness_run(&call->console->harness, suite.bytes, suite.size, &call->console->settings);
    return true;
}

/* Tests that are named here run, whatever `only` and `skip` say. */
bool command_run_tests(const struct command_call *call, struct error *error)
{
    struct console *console = call->console;
    struct suite suite;
    if (!(call->count ? open_suite_with(call, call->words[0], &suite, error) : open_boot_suite(call, &suite, error)))
        return false;
    setting_list settings = { 0 };
    for (uint32_t i = 0; i < console->settings.count; i++) {
        const struct option_setting setting = console->settings.items[i];
        if (call->count == 0 || (strcmp(setting.name, "only") != 0 && strcmp(setting.name, "skip") != 0))
            LIST_PUSH(call->arena, &settings, setting);
    }
    for (uint32_t i = 0, index; i < call->count; i++) {
        if (!find_test(&suite, call->words[i], &index, error))
            return false;
        LIST_PUSH(call->arena, &settings, (struct option_setting){ "only", call->words[i] });
    }
    harness_run(&console->harness, suite.bytes, suite.size, &settings);
    return true;
}

static void print_code(struct console *console, enum qpu_version version, const void *code, uint32_t count)
{
    for (uint32_t i = 0; i < count && !console_is_interrupted(console); i++) {
        uint64_t word;
        char text[QPU_TEXT_BYTES];
        memcpy(&word, (const uint8_t *)code + i * sizeof word, sizeof word);
        qpu_disassemble(version, word, text);
        console_print(console, "%4u  0x%016llx  %s", i, (unsigned long long)word, text);
    }
}

static void print_program(struct console *console, const char *name, const struct kernel *program)
{
    if (program->stage == STAGE_COMPUTE)
        console_print(console, "%s, %u threads:", name, program->threads);
    else
        console_print(console, "%s, %s, %u threads:", name, kernel_stage_names[program->stage], program->threads);
    print_code(console, program->version, program->code, program->code_count);
}

static bool disassemble_test(const struct command_call *call, const char *name, struct error *error)
{
    struct suite suite;
    struct test test;
    struct options options = { .compile.version = call->console->platform.version };
    uint32_t index;
    if (!open_suite_with(call, name, &suite, error) || !find_test(&suite, name, &index, error) ||
        !suite_read_test(&suite, index, call->arena, &test, error) ||
        !options_apply(&options, &test.settings, call->arena, error) ||
        !options_apply(&options, &suite.settings, call->arena, error) ||
        !options_apply(&options, &call->console->settings, call->arena, error))
        return false;
    if (test.problem_kind != ERROR_NONE)
        return error_set(error, test.problem_kind, "%s", test.problem);
    for (uint32_t i = 0; i < test.kernels.count; i++) {
        struct graphics_pipeline compiled;
        if (!test_compile_programs(&test, i, &options.compile, call->arena, &compiled, error))
            return false;
        for (enum kernel_stage stage = 0; stage < STAGE_COUNT; stage++)
            if (compiled.programs[stage])
                print_program(call->console, test.kernels.items[i].name, compiled.programs[stage]);
    }
    for (uint32_t i = 0; i < test.buffers.count; i++) {
        const struct test_buffer *buffer = &test.buffers.items[i];
        if (buffer->use == RUNTIME_USE_CODE && test.job_version)
            print_code(call->console, (enum qpu_version)test.job_version, buffer->initial.bytes,
                       buffer->initial.size / (uint32_t)sizeof(uint64_t));
    }
    return true;
}

static bool disassemble_word(const struct command_call *call, const char *text, struct error *error)
{
    struct options options;
    uint64_t word;
    if (!command_number(text, UINT64_MAX, &word, error) ||
        !console_options(call->console, call->arena, &options, error))
        return false;
    print_code(call->console, options.compile.version, &word, 1);
    return true;
}

bool command_disassemble(const struct command_call *call, struct error *error)
{
    for (uint32_t i = 0; i < call->count; i++)
        if (!(strncmp(call->words[i], "0x", 2) == 0 ? disassemble_word : disassemble_test)(call, call->words[i], error))
            return false;
    return true;
}
