#include "harness/console/console.h"

#include "harness/console/command_line.h"
#include "harness/console/commands.h"
#include "harness/console/editor.h"

#include <stdio.h>

enum {
    BOOT_KEY_SECONDS = 2,
    LAST_KEY_SECONDS = 5,
};

/* Also ends when a host says hello. */
static bool key_comes_within(struct console *console, uint32_t seconds)
{
    const struct bus *bus = console->bench->uart->bus;
    console_print(console, "# press a key within %u s for the console", seconds);
    const uint64_t deadline = bus_now_us(bus) + seconds * UINT64_C(1000000);
    uint8_t key;
    while (bus_now_us(bus) < deadline)
        if (server_poll(&console->server, &key) == SERVER_KEY || console->server.in_session)
            return true;
    return false;
}

/* A test that takes the board down would do so at every boot. So the run after the watchdog's reset is not guarded,
 * and a board that hangs again stays so. */
static bool run_boot_suite(struct console *console)
{
    const struct console_bench *bench = console->bench;
    const bool had_reset = bench->watchdog && watchdog_caused_reset(bench->watchdog);
    if (had_reset)
        console_print(console, "# the watchdog made the last reset, so it stays off for this run; "
                               "skip=NAME in cmdline.txt leaves a test out");
    console_guard(console, !had_reset);
    const bool passed = harness_run(&console->harness, bench->suite.bytes, bench->suite.size, &console->settings);
    console_guard(console, false);
    return passed;
}

static void boot(struct console *console)
{
    const struct console_bench *bench = console->bench;
    const struct command_line_choices choices = command_line_apply(console);
    const bool stays = !bench->try_exit || choices.stay;
    if (!choices.autorun || (stays && key_comes_within(console, BOOT_KEY_SECONDS)))
        return;
    const bool passed = run_boot_suite(console);
    if (stays || console_is_interrupted(console))
        return;
    bench->try_exit(passed ? 0 : 1);
    if (!key_comes_within(console, LAST_KEY_SECONDS))
        bench->reboot();
}

/* A host's suite runs with its own options alone. */
static void run_upload(struct console *console)
{
    struct server *server = &console->server;
    char number[16];
    snprintf(number, sizeof number, "%u", server->resume_after);
    struct option_setting resume = { "resume-after", number };
    const setting_list overrides = { .items = &resume, .count = server->resume_after != 0 };
    console->platform.trace = NULL;
    console->reports_to_host = true;
    console_guard(console, true);
    harness_run(&console->harness, server->upload, server->checked_bytes, &overrides);
    console_guard(console, false);
    server_finish(server);
    console->reports_to_host = false;
}

static void echo(void *context, const char *bytes, size_t count)
{
    uart_write(context, bytes, count);
}

static void take_key(struct console *console, struct editor *editor, uint8_t key)
{
    const char *line = editor_take(editor, key);
    if (!line)
        return;
    uart_print(console->bench->uart, "\n");
    console->interrupted = false;
    console_guard(console, true);
    command_run(console, line);
    console_guard(console, false);
    uart_print(console->bench->uart, CONSOLE_PROMPT);
}

void console_main(const struct console_bench *bench, struct arena *arena)
{
    struct console console;
    console_open(&console, bench, arena);
    boot(&console);

    struct editor editor = { .echo = echo, .context = bench->uart };
    bench->uart->carriage_returns = true;
    uart_print(bench->uart, "# `help` lists the console's commands\n" CONSOLE_PROMPT);
    for (;;) {
        uint8_t key;
        const enum server_event event = server_poll(&console.server, &key);
        if (console.server.in_session)
            editor.length = editor.cursor = 0; /* pieces of damaged frames */
        if (event == SERVER_KEY)
            take_key(&console, &editor, key);
        else if (event == SERVER_RUN)
            run_upload(&console);
        else if (event == SERVER_BOOT)
            bench->start_upload(console.server.checked_bytes);
    }
}
