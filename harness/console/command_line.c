#include "harness/console/command_line.h"

#include "harness/console/words.h"

struct reading {
    struct console *console;
    struct command_line_choices choices;
};

static bool choose_uart(struct console *console, const char *name, struct error *error)
{
    const struct board *board = console->bench->board;
    struct uart *uart = console->bench->uart;
    const struct board_uart *port = board_uart_named(board, name);
    if (!port)
        return error_set(error, ERROR_INVALID, "%s has no such UART; its first is %s", board->name,
                         board->uarts[0].name);
    if (port->base != uart->base) {
        console_print(console, "# going on at the %s UART", name);
        uart_open(uart, uart->bus, board, port);
    }
    return true;
}

static bool read_switch(const char *value, bool *chosen, struct error *error)
{
    if (*value && strcmp(value, "on") != 0 && strcmp(value, "off") != 0)
        return error_set(error, ERROR_INVALID, "it takes on or off");
    *chosen = strcmp(value, "off") != 0;
    return true;
}

static bool apply_word(struct reading *reading, const char *word, struct error *error)
{
    struct console *console = reading->console;
    const size_t length = strcspn(word, "=");
    const char *name = arena_string(console->arena, word, length), *value = word + length + (word[length] == '=');
    if (!strcmp(name, "uart"))
        return choose_uart(console, value, error);
    if (!strcmp(name, "autorun"))
        return read_switch(value, &reading->choices.autorun, error);
    if (!strcmp(name, "suite")) {
        console->needs_loaded_suite = strcmp(value, "optional") != 0;
        return true;
    }
    if (!strcmp(name, "stay"))
        return read_switch(value, &reading->choices.stay, error);
    return !option_named(name) || console_set(console, word, error);
}

static bool apply_words(void *context, struct error *error)
{
    struct reading *reading = context;
    struct console *console = reading->console;
    if (console->bench->silicon && !console_set(console, "bring-up", error))
        return false;
    const string_list words = words_split(console->bench->command_line, console->arena);
    for (uint32_t i = 0; i < words.count; i++)
        if (!apply_word(reading, words.items[i], error))
            console_print(console, "# command line: passing over %s: %s", words.items[i], error->message);
    return true;
}

struct command_line_choices command_line_apply(struct console *console)
{
    struct reading reading = { .console = console, .choices.autorun = true };
    struct error error;
    if (!arena_guard(console->arena, apply_words, &reading, &error))
        console_print(console, "# command line: %s", error.message);
    return reading.choices;
}
