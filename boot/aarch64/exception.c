/* AArch64: the meaning of an exception. */
#include "boot/exception.h"
#include "boot/aarch64/system_register.h"
#include "boot/cpu.h"

enum {
    SAVED_LINK = 30,
    SAVED_SP,
    SAVED_RETURN,
    SAVED_STATUS,
};

enum {
    CLASS_INSTRUCTION_ABORT = 0x21,
    CLASS_DATA_ABORT = 0x25,
    SYNDROME_WRITE = 0x40,
};

static const char *const vector_names[] = { "synchronous exception", "interrupt", "fast interrupt", "system error" };

static const char *const class_names[64] = {
    [0x00] = "undefined instruction",
    [0x15] = "supervisor call",
    [CLASS_INSTRUCTION_ABORT] = "prefetch abort",
    [0x22] = "unaligned pc",
    [CLASS_DATA_ABORT] = "data abort",
    [0x26] = "unaligned sp",
    [0x3c] = "breakpoint",
};

/* By the fault code without its two low bits, which give the level of the table. */
static const char *const fault_causes[16] = {
    [0x1] = "unmapped address",
    [0x3] = "access not permitted",
    [0x4] = "no device answered",
    [0x8] = "unaligned access",
};

static void describe_synchronous(struct exception *exception)
{
    const uintptr_t class = exception->syndrome >> 26 & 0x3f;
    if (class_names[class])
        exception->name = class_names[class];
    if (class != CLASS_INSTRUCTION_ABORT && class != CLASS_DATA_ABORT)
        return;
    exception->cause = fault_causes[exception->syndrome >> 2 & 0xf];
    exception->address = READ_SYSTEM_REGISTER(far_el1);
    exception->access = class == CLASS_INSTRUCTION_ABORT       ? "fetching"
                        : exception->syndrome & SYNDROME_WRITE ? "writing"
                                                               : "reading";
}

void cpu_report_exception(uint32_t vector, const uintptr_t *saved)
{
    const size_t kind = vector % COUNT_OF(vector_names);
    struct exception exception = {
        .name = vector_names[kind],
        .pc = saved[SAVED_RETURN],
        .sp = saved[SAVED_SP],
        .link = saved[SAVED_LINK],
        .status = saved[SAVED_STATUS],
        .syndrome = READ_SYSTEM_REGISTER(esr_el1),
        .register_letter = 'x',
        .registers = saved,
        .register_count = SAVED_LINK,
    };
    if (kind == 0)
        describe_synchronous(&exception);
    exception_report(&exception);
}
