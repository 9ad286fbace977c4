/* V3D's registers for people: names, decoded fields, dumps and a trace of accesses. */
#ifndef HAL_V3D_INSPECT_H
#define HAL_V3D_INSPECT_H

#include "hal/v3d/v3d.h"

enum {
    V3D_LINE_BYTES = 160
};

enum v3d_register_group {
    V3D_REGISTERS_POWER = 1 << 0, /* outside V3D, so they can be read while it is down */
    V3D_REGISTERS_IDENTITY = 1 << 1,
    V3D_REGISTERS_SET_UP = 1 << 2,
    V3D_REGISTERS_JOB = 1 << 3, /* what to look at after a timeout or a fault */
    V3D_REGISTERS_ALL = 15,
};

typedef void v3d_line_printer(void *context, const char *line);

/* Prints a line for each register of the groups, as soon as it is read; hub first, since a stuck job can stall reads of
 * the core. Leaves out V3D's own registers unless it is up. Call it before the reset that follows a failed job. */
void v3d_dump(const struct v3d *v3d, uint32_t groups, v3d_line_printer *print, void *context);

/* "CSD_STATUS 0x00000016 current active=1 completed=1". An address without a name stands for itself. */
void v3d_describe_register(enum qpu_version version, uint64_t address, uint32_t value, char line[V3D_LINE_BYTES]);

/* The address of a register, by the name that dumps give it, in either case. */
MUST_USE bool v3d_register_named(enum qpu_version version, const char *name, uint64_t *address);

/* Start one as `{ .version = version }`. */
struct v3d_trace {
    enum qpu_version version;
    uint32_t read_count;
    struct {
        uint64_t address;
        uint32_t value;
    } reads[4]; /* the latest since a write */
};

/* Gives a line for one access, or false for a poll that only sees again what it saw before. */
bool v3d_trace_access(struct v3d_trace *trace, bool write, uint64_t address, uint32_t value, char line[V3D_LINE_BYTES]);

#endif
