#include "harness/console/console.h"

#include "harness/console/command_line.h"
#include "harness/console/commands.h"
#include "harness/console/editor.h"

#include <stdio.h>

enum {
    BOOT_KEY_SECONDS = 2,
    LAST_KEY_SECONDS = 5,
    QUIET_US = 100000,
};

static bool is_deliberate(uint8_t key)
{
    return key == '\r' || key == '\n' || key == ' ' || key == KEY_INTERRUPT;
}

/* Also ends when a host says hello. A receive pin with nothing on it delivers stray bytes of any value, so only a few
 * keys count, and only with no other byte shortly before or after them. */
static bool key_comes_within(struct console *console, uint32_t seconds)
{
    const struct bus *bus = console->bench->uart->bus;
    struct server *server = &console->server;
    console_print(console, "# press a key within %u s for the console: Enter or Space", seconds);
    const uint64_t deadline = bus_now_us(bus) + seconds * UINT64_C(1000000);
    uint64_t quiet_from = 0, counts_from = 0; /* the second is 0 while no key is pending */
    for (uint64_t now = bus_now_us(bus); now < deadline || counts_from; now = bus_now_us(bus)) {
        const uint32_t received = server->received_bytes;
        uint8_t key;
        if (server_poll(server, &key) == SERVER_KEY && is_deliberate(key)) {
            if (!counts_from && now >= quiet_from)
                counts_from = now + QUIET_US;
        } else if (server->received_bytes != received) {
            quiet_from = now + QUIET_US;
            counts_from = 0;
        }
        if (server->in_session || (counts_from && now >= counts_from))
            return true;
    }
    return false;
}

/* A test that takes the board down would do so at every boot. So the run is guarded only if the board is known to have
 * just been switched on, and a board that hangs again stays so. */
static bool may_guard_boot_suite(struct console *console)
{
    const struct watchdog *watchdog = console->bench->watchdog;
    const enum reset_cause cause = watchdog ? watchdog_reset_cause(watchdog) : RESET_CAUSE_POWER;
    if (cause != RESET_CAUSE_POWER)
        console_print(console,
                      "# the watchdog %s the last reset, so it stays off for this run; "
                      "skip=NAME in cmdline.txt leaves a test out",
                      cause == RESET_CAUSE_WATCHDOG ? "made" : "may have made");
    return cause == RESET_CAUSE_POWER;
}

static bool run_boot_suite(struct console *console)
{
    struct test_blob suite;
    struct error error;
    if (!console_boot_suite(console, &suite, &error)) {
        harness_refuse(&console->harness, &error);
        return false;
    }
    console_guard(console, may_guard_boot_suite(console));
    const bool passed = harness_run(&console->harness, suite.bytes, suite.size, &console->settings);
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
