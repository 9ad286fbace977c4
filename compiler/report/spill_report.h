/* Why a kernel spills, in the terms of its source. `compile` fills one in when `options->report` is set; all that it
 * points to lives in the kernel's arena. A line of 0 is unknown. */
#ifndef COMPILER_REPORT_SPILL_REPORT_H
#define COMPILER_REPORT_SPILL_REPORT_H

#include "ra/ra.h"

#define REPORT_NONE UINT32_MAX

/* One operation of the allocated program, before operations are packed into instructions. */
struct report_step {
    enum ra_kind kind;
    uint32_t line;
    uint32_t pressure;    /* the values that are live here, in registers or not */
    uint32_t variable;    /* of a spill or fill */
    uint32_t instruction; /* one of the kernel's that runs as often as this does; or REPORT_NONE */
    uint32_t loop_depth;
};

enum report_reason {
    REASON_NONE,    /* it stays in registers */
    REASON_CARRIED, /* it changes in the loop at `reason_line`, which has no register to spare for it */
    REASON_OUTSIDE, /* the loop at `reason_line`, where the peak is, does not read it */
    REASON_IDLE,    /* nothing reads it for `idle_steps` steps, until `reason_line` */
};

/* The values of one variable; or, with no name, the temporaries of one line, or all constants. */
struct report_variable {
    const char *name;
    uint32_t line;
    bool constant;
    uint32_t at_peak, in_memory; /* counts of values */
    uint32_t spills, fills;
    enum report_reason reason; /* that of its value with the most spill code */
    uint32_t reason_line, idle_steps;
};

/* A register holds values of the variable from step `first` to step `last`. */
struct report_tenancy {
    uint32_t first, last, variable;
    uint8_t number;
};

/* A local array that stays in scratch memory. */
struct report_array {
    const char *name; /* or NULL */
    uint32_t bytes;   /* per invocation */
    uint32_t loads, stores;
    uint32_t line;         /* of the first access whose index is not a constant */
    uint32_t counter_line; /* of the loop whose counter alone makes that index; REPORT_NONE if data does */
};

struct spill_report {
    uint32_t file_registers, accumulators;
    uint32_t peak_pressure, peak_step;
    /* How many values too many there are at the worst point for no spills, and for four threads. They count the
     * registers that an instruction destroys, and leave out constants, which can be loaded again. */
    uint32_t over_no_spills, over_four_threads;
    LIST_OF(struct report_step) steps;
    LIST_OF(struct report_variable) variables;
    LIST_OF(struct report_tenancy) tenancies;
    LIST_OF(struct report_array) arrays;
    const uint32_t *lines; /* by instruction of the kernel */
};

#endif
