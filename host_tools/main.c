#include <malloc.h>

#include "host_tools/verbs/command.h"

enum {
    KEPT_HEAP_BYTES = 16 << 20,
};

int main(int count, char **arguments)
{
    /* Each pass of the compiler frees its memory. Handing that back to the system only to fault it in again would take
     * up to a fifth of a compile. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    return (int)command_main(count, arguments);
}
