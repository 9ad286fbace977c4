/* What newlib and picolibc need from a system: a heap, and somewhere to go when all is lost. */
#include "boot/machine.h"
#include "boot/memory.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#ifdef __PICOLIBC__
#define GROW_HEAP sbrk
#else
#define GROW_HEAP _sbrk
#endif

void *GROW_HEAP(ptrdiff_t bytes);

void *GROW_HEAP(ptrdiff_t bytes)
{
    static ptrdiff_t used;
    if (bytes > LAYOUT_HEAP_END - LAYOUT_HEAP - used || bytes < -used) {
        errno = ENOMEM;
        return (void *)-1;
    }
    uint8_t *start = memory_at(LAYOUT_HEAP) + used;
    used += bytes;
    return start;
}

void abort(void)
{
    machine_begin_crash();
    machine_bail_out("abort() was called from %p", __builtin_return_address(0));
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's own declaration */
void __assert_func(const char *file, int line, const char *function, const char *condition)
{
    (void)function;
    machine_begin_crash();
    machine_bail_out("%s:%d: assertion failed: %s", file, line, condition);
}
