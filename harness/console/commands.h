/* The console's commands. Each is a declaration here and a row in commands.c. */
#ifndef HARNESS_CONSOLE_COMMANDS_H
#define HARNESS_CONSOLE_COMMANDS_H

#include "harness/console/state.h"

/* Carries out one line, and prints any error. */
void command_run(struct console *console, const char *line);

struct command_call {
    struct console *console;
    struct arena *arena;      /* guarded, and freed after the command */
    const char *const *words; /* after the command's name */
    uint32_t count;
};

typedef bool command_function(const struct command_call *call, struct error *error);

command_function command_list, command_run_tests, command_again, command_disassemble;
command_function command_info, command_peek, command_poke, command_mailbox, command_reboot;
command_function command_registers, command_trace, command_counters, command_reset;

/* Shows the V3D register that the first word names, or writes it if `written` is not NULL. */
MUST_USE bool command_access_register(const struct command_call *call, const uint32_t *written, struct error *error);

/* Decimal, or hexadecimal after 0x. */
MUST_USE bool command_number(const char *word, uint64_t most, uint64_t *number, struct error *error);

/* The device that the settings choose, brought up. */
MUST_USE bool command_device(const struct command_call *call, struct harness_device **device, struct error *error);

#endif
