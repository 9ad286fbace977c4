#include "host_tools/support/host.h"

#include <time.h>

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
}

uint64_t host_now_us(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t host_cpu_us(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

static uint64_t now_us(void *context)
{
    (void)context;
    return host_now_us();
}

static void drop_line(void *context, const char *line)
{
    (void)context, (void)line;
}

struct platform host_platform(void (*print_line)(void *context, const char *line), void *context)
{
    return (struct platform){ .context = context,
                              .print_line = print_line ? print_line : drop_line,
                              .now_us = now_us,
                              .board = "the host",
                              .version = QPU_V42 };
}
