/* AArch32: the meaning of an exception. */
#include "boot/exception.h"
#include "boot/cpu.h"

enum {
    SAVED_SP = 13,
    SAVED_LINK,
    SAVED_RETURN,
    SAVED_STATUS,
};

enum {
    VECTOR_PREFETCH_ABORT = 3,
    VECTOR_DATA_ABORT = 4,
    STATUS_THUMB = 0x20,
    FAULT_WRITE = 0x800,
    FAULT_ASYNCHRONOUS = 0x16,
};

static const struct vector {
    const char *name;
    uint32_t arm_offset, thumb_offset; /* how far the return address lies past the instruction */
} vectors[] = {
    { .name = "reset" },
    { .name = "undefined instruction", .arm_offset = 4, .thumb_offset = 2 },
    { .name = "supervisor call", .arm_offset = 4, .thumb_offset = 2 },
    { .name = "prefetch abort", .arm_offset = 4, .thumb_offset = 4 },
    { .name = "data abort", .arm_offset = 8, .thumb_offset = 8 },
    { .name = "reserved vector" },
    { .name = "interrupt", .arm_offset = 4, .thumb_offset = 4 },
    { .name = "fast interrupt", .arm_offset = 4, .thumb_offset = 4 },
};

static const char *const fault_causes[32] = {
    [0x01] = "unaligned access",
    [0x05] = "unmapped address",
    [0x08] = "no device answered",
    [0x0d] = "access not permitted",
    [FAULT_ASYNCHRONOUS] = "an earlier access failed on the bus",
};

static void describe_abort(struct exception *exception, bool data)
{
    if (data)
        __asm__ volatile("mrc p15, 0, %0, c5, c0, 0; mrc p15, 0, %1, c6, c0, 0"
                         : "=r"(exception->syndrome), "=r"(exception->address));
    else
        __asm__ volatile("mrc p15, 0, %0, c5, c0, 1; mrc p15, 0, %1, c6, c0, 2"
                         : "=r"(exception->syndrome), "=r"(exception->address));
    const uintptr_t fault = (exception->syndrome & 0xf) | (exception->syndrome >> 6 & 0x10);
    exception->cause = fault_causes[fault];
    if (fault != FAULT_ASYNCHRONOUS)
        exception->access = !data ? "fetching" : exception->syndrome & FAULT_WRITE ? "writing" : "reading";
}

void cpu_report_exception(uint32_t vector, const uintptr_t *saved)
{
    const struct vector *row = &vectors[vector];
    struct exception exception = {
        .name = row->name,
        .pc = saved[SAVED_RETURN] - (saved[SAVED_STATUS] & STATUS_THUMB ? row->thumb_offset : row->arm_offset),
        .sp = saved[SAVED_SP],
        .link = saved[SAVED_LINK],
        .status = saved[SAVED_STATUS],
        .register_letter = 'r',
        .registers = saved,
        .register_count = SAVED_SP,
    };
    if (vector == VECTOR_PREFETCH_ABORT || vector == VECTOR_DATA_ABORT)
        describe_abort(&exception, vector == VECTOR_DATA_ABORT);
    exception_report(&exception);
}
