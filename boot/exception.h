/* The report of a CPU exception. */
#ifndef BOOT_EXCEPTION_H
#define BOOT_EXCEPTION_H

#include "base/common.h"

struct exception {
    const char *name;
    const char *cause;  /* of an abort; else NULL */
    const char *access; /* "reading", "writing" or "fetching", if `address` is known; else NULL */
    uintptr_t address, pc, sp, link, status, syndrome;
    char register_letter;
    const uintptr_t *registers;
    uint32_t register_count;
};

/* Prints the cause and the registers, and ends the report with `Bail out!`. */
_Noreturn void exception_report(const struct exception *exception);

#endif
