/* This machine as a platform of the harness: it has a clock and no GPU. */
#ifndef HOST_TOOLS_SUPPORT_HOST_H
#define HOST_TOOLS_SUPPORT_HOST_H

#include "harness/run/platform.h"

enum {
    HOST_HARNESS_HEAP_BYTES = 512 << 20 /* for compiling and running one test */
};

/* Microseconds from some fixed time: on the wall, and of this process's CPU. */
uint64_t host_now_us(void);
uint64_t host_cpu_us(void);

/* The report's lines go to `print_line`, or nowhere if that is NULL. */
struct platform host_platform(void (*print_line)(void *context, const char *line), void *context);

#endif
