#include "harness/console/state.h"

#include "harness/console/editor.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MOST_WAITING_BYTES = 4096 /* so that endless noise cannot hold the work up */
};

static void keep_alive(void *context)
{
    const struct console *console = context;
    if (console->bench->watchdog)
        watchdog_feed(console->bench->watchdog);
}

static void print_line(void *context, const char *line)
{
    struct console *console = context;
    char text[TAP_LINE_BYTES + 1];
    snprintf(text, sizeof text, "%.*s\n", TAP_LINE_BYTES - 1, line);
    keep_alive(console);
    if (console->reports_to_host)
        server_send(&console->server, text, strlen(text));
    else
        uart_print(console->bench->uart, text);
    uart_drain(console->bench->uart);
}

static uint64_t now_us(void *context)
{
    const struct console *console = context;
    return bus_now_us(console->bench->uart->bus);
}

static bool interrupted(void *context)
{
    return console_is_interrupted(context);
}

void console_open(struct console *console, const struct console_bench *bench, struct arena *arena)
{
    memset(console, 0, sizeof *console);
    console->bench = bench;
    console->arena = arena;
    console->platform = (struct platform){
        .context = console,
        .print_line = print_line,
        .now_us = now_us,
        .keep_alive = keep_alive,
        .interrupted = interrupted,
        .built_in_suite = bench->built_in_suite.bytes,
        .board = bench->name,
        .version = bench->board->version,
        .silicon = bench->silicon,
    };
    console->server = (struct server){
        .uart = bench->uart,
        .any_baud = !bench->silicon,
        .traits = (bench->watchdog ? LINK_HAS_WATCHDOG : 0u) |
                  (bench->board->version == QPU_V71 ? LINK_HAS_V3D_71 : 0u) |
                  (bench->board->ram_base ? LINK_IS_VIRT : 0u),
        .banner = bench->name,
        .upload = bench->upload,
        .upload_room = bench->upload_room,
    };
    arena_set_pulse(arena, keep_alive, console);
    harness_start(&console->harness, &console->platform, arena);
}

void console_print(struct console *console, const char *format, ...)
{
    char line[TAP_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    print_line(console, line);
}

/* A receive pin with nothing on it delivers stray bytes, mostly not ASCII. So a host must say a whole hello, and Ctrl-C
 * counts only among bytes that a person could have typed. */
bool console_is_interrupted(struct console *console)
{
    if (console->reports_to_host)
        return !console->server.in_session;
    bool pressed = false, noisy = false;
    uint8_t byte;
    for (uint32_t i = 0; i < MOST_WAITING_BYTES && !console->interrupted && uart_get(console->bench->uart, &byte);
         i++) {
        struct frame frame;
        console->interrupted = frame_decode(&console->eavesdropper, byte, &frame) == FRAME_EVENT_FRAME;
        pressed |= byte == KEY_INTERRUPT;
        noisy |= byte == 0 || byte > '\x7f';
    }
    console->interrupted |= pressed && !noisy;
    return console->interrupted;
}

void console_guard(struct console *console, bool guarded)
{
    struct watchdog *watchdog = console->bench->watchdog;
    if (watchdog && guarded)
        watchdog_arm(watchdog);
    else if (watchdog)
        watchdog_stop(watchdog);
}

static bool adds_to_a_list(const char *name)
{
    return !strcmp(name, "spec") || !strcmp(name, "only") || !strcmp(name, "skip") || !strcmp(name, "dump-buffer");
}

bool console_set(struct console *console, const char *word, struct error *error)
{
    const size_t length = strcspn(word, "=");
    const char *value = word + length + (word[length] == '=');
    const struct option_setting setting = { arena_string(console->arena, word, length),
                                            arena_string(console->arena, value, strlen(value)) };
    if (!options_set(&(struct options){ 0 }, setting, console->arena, error))
        return false;
    if (!adds_to_a_list(setting.name))
        console_unset(console, setting.name);
    LIST_PUSH(console->arena, &console->settings, setting);
    return true;
}

bool console_unset(struct console *console, const char *name)
{
    setting_list *settings = &console->settings;
    const uint32_t before = settings->count;
    settings->count = 0;
    for (uint32_t i = 0; i < before; i++)
        if (strcmp(settings->items[i].name, name) != 0)
            settings->items[settings->count++] = settings->items[i];
    return settings->count < before;
}

bool console_boot_suite(const struct console *console, struct test_blob *suite, struct error *error)
{
    const struct console_bench *bench = console->bench;
    *suite = bench->loaded_suite.bytes ? bench->loaded_suite : bench->built_in_suite;
    return bench->loaded_suite.bytes || !console->needs_loaded_suite ||
           error_set(error, ERROR_IO,
                     "the command line has suite=required, and no suite was loaded: the card needs tests.bin, and its "
                     "config.txt the line `initramfs tests.bin 0x08000000`");
}

bool console_options(const struct console *console, struct arena *arena, struct options *options, struct error *error)
{
    struct suite suite;
    struct error ignored; /* a damaged suite only has no settings to add */
    *options = (struct options){ .compile.version = console->platform.version };
    struct test_blob bytes;
    return (!console_boot_suite(console, &bytes, &ignored) ||
            !suite_open(&suite, bytes.bytes, bytes.size, arena, &ignored) ||
            options_apply(options, &suite.settings, arena, error)) &&
           options_apply(options, &console->settings, arena, error);
}
