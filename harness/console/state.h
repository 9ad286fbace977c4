/* The console's state, and the services that its files share. */
#ifndef HARNESS_CONSOLE_STATE_H
#define HARNESS_CONSOLE_STATE_H

#include "hal/v3d/inspect.h"
#include "harness/console/console.h"
#include "harness/link/server.h"
#include "harness/run/harness.h"

struct console {
    const struct console_bench *bench;
    struct arena *arena; /* holds the settings */
    setting_list settings;
    struct platform platform;
    struct harness harness;
    struct server server;
    struct v3d_trace trace;
    struct frame_decoder eavesdropper; /* of the input that comes during a run or a command */
    bool needs_loaded_suite;
    bool reports_to_host;
    bool interrupted; /* a key or a host has asked for the console */
};

/* Fills in the platform, the harness and the server. */
void console_open(struct console *console, const struct console_bench *bench, struct arena *arena);

/* Prints one line, which is cut short past TAP_LINE_BYTES. */
void console_print(struct console *console, const char *format, ...) PRINTF_LIKE(2, 3);

/* Takes all input that is waiting, and says whether Ctrl-C or a host has asked to stop the present work. */
bool console_is_interrupted(struct console *console);

/* Arms or stops the watchdog, on a board. */
void console_guard(struct console *console, bool guarded);

/* Checks `word`, which is NAME or NAME=VALUE, and makes it a setting. The caller guards the arena. */
MUST_USE bool console_set(struct console *console, const char *word, struct error *error);

/* Returns whether there was such a setting. */
bool console_unset(struct console *console, const char *name);

/* The suite of the boot: the initramfs, or else the built-in one. Fails if the command line rules that one out. */
MUST_USE bool console_boot_suite(const struct console *console, struct test_blob *suite, struct error *error);

/* The options that the settings give. The caller guards `arena`. */
MUST_USE bool console_options(const struct console *console, struct arena *arena, struct options *options,
                              struct error *error);

#endif
