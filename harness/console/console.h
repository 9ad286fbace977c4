/* All that the firmware does with its UART: the run at boot, a person's commands, and a host's requests
 * (docs/first-boot.md). */
#ifndef HARNESS_CONSOLE_CONSOLE_H
#define HARNESS_CONSOLE_CONSOLE_H

#include "hal/board/mailbox.h"
#include "hal/board/uart.h"
#include "hal/board/watchdog.h"
#include "harness/suite/suite.h"

#define CONSOLE_PROMPT "qpurig> "

/* What the console needs from the machine. */
struct console_bench {
    const struct board *board;
    const char *name;
    const char *command_line;
    struct test_blob loaded_suite; /* the initramfs; empty if there is none */
    struct test_blob built_in_suite;
    uint8_t *upload; /* aligned to 8 */
    uint32_t upload_room;

    struct uart *uart;
    struct mailbox *mailbox;   /* NULL if there is none */
    const struct bus *silicon; /* NULL in an emulator */
    struct watchdog *watchdog; /* likewise */

    bool (*try_read32)(uintptr_t address, uint32_t *value); /* false after an abort */
    bool (*try_write32)(uintptr_t address, uint32_t value);
    void (*start_upload)(uint32_t bytes);
    void (*reboot)(void);
    void (*try_exit)(uint32_t status); /* NULL on a board; returns if the emulator has no way to exit */
};

/* Needs 64 KiB of stack for itself. */
_Noreturn void console_main(const struct console_bench *bench, struct arena *arena);

#endif
