/* The table of commands, and those that concern the console itself. */
#include "harness/console/commands.h"

#include "harness/console/words.h"

#include <errno.h>
#include <stdlib.h>

#define ANY UINT32_MAX

static command_function command_help, command_options, command_set, command_unset;

static const struct command_row {
    const char *name, *usage, *help;
    uint32_t least, most; /* words */
    command_function *run;
} commands[] = {
    { "help", "", "this list", 0, ANY, command_help },
    { "info", "", "the board, its clocks and its GPU", 0, 0, command_info },
    { "list", "", "the tests of the suite, and those that a host has sent", 0, 0, command_list },
    { "run", "[TEST...]", "run those tests, or all; Ctrl-C stops after a test", 0, ANY, command_run_tests },
    { "again", "", "run all the tests that a host sent last", 0, 0, command_again },
    { "disasm", "TEST|0xWORD...", "a test's QPU code as the settings compile it", 1, ANY, command_disassemble },
    { "options", "", "what can be set", 0, 0, command_options },
    { "set", "[NAME=VALUE...]", "set options, or show those that are set", 0, ANY, command_set },
    { "unset", "NAME...", "take options back", 1, ANY, command_unset },
    { "peek", "ADDRESS [COUNT]", "read words at a physical address, or a V3D register by name", 1, 2, command_peek },
    { "poke", "ADDRESS VALUE", "write one word or register", 2, 2, command_poke },
    { "mailbox", "TAG [WORD...]", "send a property tag to the boot firmware", 1, ANY, command_mailbox },
    { "regs", "", "V3D's registers, decoded", 0, 0, command_registers },
    { "trace", "on|off", "show each register access of the driver", 1, 1, command_trace },
    { "counters", "", "the performance counters of the latest test", 0, 0, command_counters },
    { "reset", "", "reset the GPU", 0, 0, command_reset },
    { "reboot", "", "reset the board", 0, 0, command_reboot },
};

static bool command_help(const struct command_call *call, struct error *error)
{
    (void)error;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        console_print(call->console, "%-8s %-16s %s", commands[i].name, commands[i].usage, commands[i].help);
    console_print(call->console, "Arrows, Home, End and Ctrl-U, -W and -K edit the line; Up recalls earlier ones.");
    return true;
}

static bool command_options(const struct command_call *call, struct error *error)
{
    (void)error;
    const struct option_description *option;
    for (uint32_t i = 0; (option = option_at(i)); i++)
        console_print(call->console, "%s=%-*s %s", option->name, 26 - (int)strlen(option->name),
                      option->argument ? option->argument : "on|off", option->help);
    return true;
}

static bool command_set(const struct command_call *call, struct error *error)
{
    const setting_list *settings = &call->console->settings;
    for (uint32_t i = 0; i < call->count; i++)
        if (!console_set(call->console, call->words[i], error))
            return false;
    for (uint32_t i = 0; i < settings->count; i++)
        console_print(call->console, "%s=%s", settings->items[i].name,
                      *settings->items[i].value ? settings->items[i].value : "on");
    if (settings->count == 0)
        console_print(call->console, "nothing is set; `options` lists what can be");
    return true;
}

static bool command_unset(const struct command_call *call, struct error *error)
{
    for (uint32_t i = 0; i < call->count; i++)
        if (!console_unset(call->console, call->words[i]))
            return error_set(error, ERROR_INVALID, "%s is not set", call->words[i]);
    return true;
}

bool command_number(const char *word, uint64_t most, uint64_t *number, struct error *error)
{
    char *rest;
    errno = 0;
    *number = strtoull(word, &rest, word[0] == '0' && (word[1] == 'x' || word[1] == 'X') ? 16 : 10);
    if (word[0] < '0' || word[0] > '9' || *rest)
        return error_set(error, ERROR_INVALID, "'%s' is no number; hexadecimal ones start with 0x", word);
    return (errno == 0 && *number <= most) ||
           error_set(error, ERROR_INVALID, "%s is above %#llx", word, (unsigned long long)most);
}

bool command_device(const struct command_call *call, struct harness_device **device, struct error *error)
{
    struct options options;
    return console_options(call->console, call->arena, &options, error) &&
           harness_choose_device(&call->console->harness, &options, 0, device, error);
}

struct line_call {
    struct command_call call;
    const char *line;
};

static bool dispatch(void *context, struct error *error)
{
    struct line_call *whole = context;
    struct command_call *call = &whole->call;
    call->arena = arena_child(call->console->arena);
    const string_list words = words_split(whole->line, call->arena);
    if (words.count == 0)
        return true;
    call->words = words.items + 1;
    call->count = words.count - 1;
    for (const struct command_row *command = commands; command < commands + COUNT_OF(commands); command++) {
        if (strcmp(command->name, words.items[0]) != 0)
            continue;
        if (call->count < command->least || call->count > command->most)
            return error_set(error, ERROR_INVALID, "usage: %s %s", command->name, command->usage);
        return command->run(call, error);
    }
    return error_set(error, ERROR_INVALID, "there is no command '%s'; `help` lists them", words.items[0]);
}

void command_run(struct console *console, const char *line)
{
    struct line_call whole = { .call.console = console, .line = line };
    struct error error;
    if (!arena_guard(console->arena, dispatch, &whole, &error))
        console_print(console, "error: %s", error.message);
    arena_destroy(whole.call.arena);
}
