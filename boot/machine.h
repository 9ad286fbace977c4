/* The machine that the firmware runs on: its devices, its output, and the ways in which a run ends. */
#ifndef BOOT_MACHINE_H
#define BOOT_MACHINE_H

#include "hal/board/mailbox.h"
#include "hal/board/silicon.h"
#include "hal/board/uart.h"

enum {
    MACHINE_COMMAND_LINE_BYTES = 4096
};

struct machine {
    const struct board *board;
    bool emulated;
    bool wants_header_uart;                     /* the stub has seen `uart=header` in the device tree */
    uint32_t board_revision, firmware_revision; /* 0 if unknown */
    struct silicon silicon;
    struct bus bus;
    struct mailbox mailbox;
    struct watchdog watchdog;
    struct uart uart;
    char command_line[MACHINE_COMMAND_LINE_BYTES];
};

/* The one global: exception handlers and the C library reach the UART through it. */
extern struct machine machine;

/* Brings up the MMU, the C library, the UART and the mailbox, and tells silicon from QEMU. */
void machine_start(void);

/* Cuts its output short at 1 KiB. */
void machine_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* Starts a fresh line for the report of a crash. Halts if that report itself has crashed. */
void machine_begin_crash(void);

/* Ends the report with `Bail out!`. QEMU then exits with status 2. A board reboots if its watchdog was armed, so that
 * a host can go on with the next test; otherwise it halts. */
_Noreturn void machine_bail_out(const char *format, ...) PRINTF_LIKE(1, 2);

/* Only under QEMU. Returns if semihosting is off. */
void machine_try_exit(uint32_t status);

_Noreturn void machine_reboot(void);

#endif
