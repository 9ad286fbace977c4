#include "host_tools/verbs/verb.h"

#include "host_tools/formats/scanner.h"
#include "host_tools/support/files.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

const char *flag_value(const struct invocation *invocation, const char *name)
{
    for (uint32_t i = invocation->flags.count; i-- > 0;)
        if (!strcmp(invocation->flags.items[i].name, name))
            return invocation->flags.items[i].value;
    return NULL;
}

bool flag_number(const struct invocation *invocation, const char *name, uint32_t most, uint32_t *number)
{
    const char *text = flag_value(invocation, name);
    uint64_t value = *number;
    if (text && (!word_digits((struct word){ text, (uint32_t)strlen(text) }, 10, &value) || !value || value > most)) {
        complain_of_usage(invocation->verb, "--%s takes a whole number from 1 to %u, not '%s'", name, most, text);
        return false;
    }
    *number = (uint32_t)value;
    return true;
}

struct shader_builder invocation_builder(const struct invocation *invocation, struct arena *arena)
{
    struct shader_builder builder = { .arena = arena,
                                      .server = invocation->glsl_server,
                                      .has_many = invocation->operands.count > 1,
                                      .line_information = true };
    for (uint32_t i = 0; i < invocation->flags.count; i++) {
        const struct option_setting flag = invocation->flags.items[i];
        if (!strcmp(flag.name, "define"))
            LIST_PUSH(arena, &builder.definitions, flag.value);
        else if (!strcmp(flag.name, "include"))
            LIST_PUSH(arena, &builder.include_folders, flag.value);
    }
    return builder;
}

static void print_complaint(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
static void print_complaint(const char *format, va_list arguments)
{
    fflush(stdout);
    fputs("qpurig: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_complaint(format, arguments);
    va_end(arguments);
}

enum exit_status complain_of_usage(const struct verb *verb, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_complaint(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Usage: qpurig %s %s\nSee 'qpurig %s --help'.\n", verb->name, verb->usage, verb->name);
    return STATUS_TROUBLE;
}

enum exit_status complain_of(const struct error *error)
{
    complain("%s", error->message);
    const bool trouble = error->kind == ERROR_IO || error->kind == ERROR_TIMEOUT || error->kind == ERROR_DEVICE;
    return trouble ? STATUS_TROUBLE : STATUS_FAILED;
}

void complain_of_warnings(const struct test *test)
{
    for (uint32_t i = 0; i < test->warnings.count; i++)
        complain("warning: %s", test->warnings.items[i]);
}

bool output_is_safe(const struct invocation *invocation, const char *flag)
{
    return output_path_is_safe(invocation, flag, flag_value(invocation, flag));
}

bool output_path_is_safe(const struct invocation *invocation, const char *flag, const char *path)
{
    static const char *const never_written[] = { ".amber", ".comp", ".vert", ".geom", ".frag", ".spv" };
    struct stat output;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    bool is_input = false;
    for (size_t i = 0; i < COUNT_OF(never_written); i++)
        is_input |= !strcasecmp(path_extension(path), never_written[i]);
    for (uint32_t i = 0; i < invocation->operands.count; i++)
        is_input |= file_is_same(path, invocation->operands.items[i]);
    if (is_input)
        complain_of_usage(invocation->verb, "--%s would overwrite the input file %s", flag, path);
    return !is_input;
}
