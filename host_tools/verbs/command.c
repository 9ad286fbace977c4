#include "host_tools/verbs/command.h"

#include "host_tools/glsl/server.h"
#include "host_tools/support/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

static const struct verb *const verbs[] = {
    &verb_run,  &verb_simulate, &verb_stats,  &verb_compile, &verb_spills,  &verb_profile,   &verb_compare,
    &verb_pack, &verb_asm,      &verb_disasm, &verb_sdcard,  &verb_console, &verb_chainload,
};

static const struct flag help_flag = { "help", 'h', NULL, "show this help" };

/* Of every verb that builds shaders. */
static const struct flag shader_flags[] = {
    { "define", 'D', "NAME[=VALUE]", "define a macro in every GLSL shader" },
    { "include", 'I', "FOLDER", "look for the files of #include there too" },
};

enum {
    FIRST_LONG_CODE = 256, /* getopt's code for the first flag */
    HELP_COLUMN = 30,
};

typedef LIST_OF(struct flag) flag_list;

struct command {
    int count;
    char **arguments; /* from the verb's name on */
    struct invocation invocation;
    enum exit_status status;
};

/* The verb's own flags, then the options that it takes. */
static flag_list all_flags(const struct verb *verb, struct arena *arena)
{
    flag_list flags = { 0 };
    for (const struct flag *flag = verb->flags; flag && flag->name; flag++)
        LIST_PUSH(arena, &flags, *flag);
    for (size_t i = 0; i < COUNT_OF(shader_flags) && verb->option_groups & OPTIONS_COMPILE; i++)
        LIST_PUSH(arena, &flags, shader_flags[i]);
    const struct option_description *option;
    for (uint32_t i = 0; (option = option_at(i)); i++)
        if (option->group & verb->option_groups)
            LIST_PUSH(arena, &flags, (struct flag){ option->name, 0, option->argument, option->help });
    LIST_PUSH(arena, &flags, help_flag);
    return flags;
}

static void print_verb_help(const struct verb *verb, const flag_list *flags)
{
    printf("Usage: qpurig %s %s\n\n%s\nOptions:\n", verb->name, verb->usage, verb->description);
    for (uint32_t i = 0; i < flags->count; i++) {
        const struct flag *flag = &flags->items[i];
        int width = flag->letter ? printf("  -%c, --%s", flag->letter, flag->name) : printf("  --%s", flag->name);
        if (flag->argument)
            width += printf(" %s", flag->argument);
        printf("%*s%s\n", width + 2 < HELP_COLUMN ? HELP_COLUMN - width : 2, "", flag->help);
    }
}

static void print_help(FILE *stream)
{
    fputs("Usage: qpurig VERB [OPTIONS] [FILE...]\n\n"
          "Compiles compute and graphics shaders for the Raspberry Pi's GPU, and runs them on a board, in QEMU or on\n"
          "this machine.\n"
          "\nVerbs:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        fprintf(stream, "  %-11s%s\n", verbs[i]->name, verbs[i]->summary);
    fputs("\n'qpurig VERB --help' describes one verb; 'qpurig --version' gives the version.\n"
          "Exit status: 0 all passed or was skipped; 1 a test failed or a kernel was refused;\n"
          "2 bad usage, an unreadable file or a lost board.\n",
          stream);
}

/* The next flag of the command line. At its end gives NULL, and after a complaint also changes the status. */
static const struct flag *next_flag(struct command *command, const flag_list *flags, const struct option *long_forms,
                                    const char *letters)
{
    const int code = getopt_long(command->count, command->arguments, letters, long_forms, NULL);
    for (uint32_t i = 0; i < flags->count; i++)
        if (code == flags->items[i].letter || code == FIRST_LONG_CODE + (int)i)
            return &flags->items[i];
    const struct verb *verb = command->invocation.verb;
    const char *given = command->arguments[optind - 1];
    if (code == ':')
        command->status = complain_of_usage(verb, "%s needs a value", given);
    else if (code == '?' && optopt >= FIRST_LONG_CODE)
        command->status = complain_of_usage(verb, "--%s takes no value", flags->items[optopt - FIRST_LONG_CODE].name);
    else if (code == '?' && optopt)
        command->status = complain_of_usage(verb, "%s has no option -%c", verb->name, optopt);
    else if (code == '?')
        command->status = complain_of_usage(verb, "%s has no option %s", verb->name, given);
    return NULL;
}

/* Returns whether the verb is to run. */
static bool read_flags(struct command *command)
{
    struct invocation *invocation = &command->invocation;
    struct arena *arena = invocation->arena;
    const flag_list flags = all_flags(invocation->verb, arena);
    struct option *long_forms = ARENA_ARRAY(arena, struct option, flags.count + 1);
    struct text letters = { .arena = arena };
    text_printf(&letters, "%s:", invocation->verb->takes_command ? "+" : "");
    for (uint32_t i = 0; i < flags.count; i++) {
        const struct flag *flag = &flags.items[i];
        long_forms[i] = (struct option){ .name = flag->name,
                                         .has_arg = flag->argument ? required_argument : no_argument,
                                         .val = FIRST_LONG_CODE + (int)i };
        if (flag->letter)
            text_printf(&letters, "%c%s", flag->letter, flag->argument ? ":" : "");
    }
    optind = 0;
    for (const struct flag *flag; (flag = next_flag(command, &flags, long_forms, text_string(&letters)));) {
        if (flag->name == help_flag.name) {
            print_verb_help(invocation->verb, &flags);
            return false;
        }
        const struct option_description *option = option_named(flag->name);
        setting_list *list = option && option->name == flag->name ? &invocation->settings : &invocation->flags;
        LIST_PUSH(arena, list, (struct option_setting){ flag->name, flag->argument ? optarg : "" });
    }
    for (int i = optind; i < command->count && command->status == STATUS_PASSED; i++) {
        struct error error;
        if (!folder_expand(command->arguments[i], invocation->verb->folder_extensions, arena, &invocation->operands,
                           &error))
            command->status = complain_of(&error);
    }
    return command->status == STATUS_PASSED;
}

static bool run_verb(void *context, struct error *error)
{
    struct command *command = context;
    struct invocation *invocation = &command->invocation;
    const struct verb *verb = invocation->verb;
    if (!read_flags(command))
        return true;
    invocation->options.compile.version = QPU_V42;
    if (!options_apply(&invocation->options, &invocation->settings, invocation->arena, error))
        command->status = complain_of_usage(verb, "--%s", error->message);
    else if (invocation->operands.count < verb->min_operands)
        command->status =
            complain_of_usage(verb, "%s needs %s", verb->name, verb->min_operands > 1 ? "more files" : "a file");
    else if (invocation->operands.count > verb->max_operands)
        command->status = complain_of_usage(verb, "'%s' is more than %s takes",
                                            invocation->operands.items[verb->max_operands], verb->name);
    else
        command->status = verb->run(invocation);
    return true;
}

static enum exit_status start_verb(const struct verb *verb, int count, char **arguments)
{
    struct command command = { .count = count, .arguments = arguments };
    struct glsl_server glsl_server = { 0 };
    command.invocation =
        (struct invocation){ .verb = verb, .glsl_server = &glsl_server, .arena = arena_create(COMMAND_HEAP_BYTES) };
    struct error error = { .message = "out of memory" };
    if (!command.invocation.arena || !arena_guard(command.invocation.arena, run_verb, &command, &error)) {
        complain("%s", error.message);
        command.status = STATUS_TROUBLE;
    }
    glsl_server_stop(&glsl_server);
    arena_destroy(command.invocation.arena);
    return command.status;
}

static enum exit_status choose_verb(int count, char **arguments)
{
    if (count < 2) {
        print_help(stderr);
        return STATUS_TROUBLE;
    }
    const bool about_verb = count == 3 && !strcmp(arguments[1], "help");
    const char *name = arguments[1 + about_verb];
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_help(stdout);
        return STATUS_PASSED;
    }
    if (!strcmp(name, "--version")) {
        puts("qpurig " QPURIG_VERSION);
        return STATUS_PASSED;
    }
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (strcmp(name, verbs[i]->name) != 0)
            continue;
        char help[] = "--help";
        char *asking[] = { arguments[2], help, NULL };
        return about_verb ? start_verb(verbs[i], 2, asking) : start_verb(verbs[i], count - 1, arguments + 1);
    }
    complain("there is no verb '%s'; see 'qpurig --help'", name);
    return STATUS_TROUBLE;
}

/* A file that we open would take the number of a closed standard stream, and a program that we start would then lose
 * it. Each stand-in is open the wrong way round, so that using it still fails. */
static void occupy_closed_streams(void)
{
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

enum exit_status command_main(int count, char **arguments)
{
    occupy_closed_streams();
    const enum exit_status status = choose_verb(count, arguments);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    complain("cannot write to standard output: %s", strerror(errno));
    return STATUS_TROUBLE;
}
