#include "compiler/debug.h"

struct kernel_debug kernel_debug_copy(const struct kernel_debug *debug, struct arena *arena)
{
    struct kernel_debug copy = { 0 };
    for (uint32_t i = 0; i < debug->prints.count; i++) {
        struct kernel_print print = debug->prints.items[i];
        print.format = arena_string(arena, print.format, strlen(print.format));
        print.arguments.items =
            arena_copy(arena, print.arguments.items, print.arguments.count, sizeof *print.arguments.items);
        print.arguments.capacity = print.arguments.count;
        LIST_PUSH(arena, &copy.prints, print);
    }
    for (uint32_t i = 0; i < debug->probes.count; i++) {
        struct kernel_probe probe = debug->probes.items[i];
        probe.name = probe.name ? arena_string(arena, probe.name, strlen(probe.name)) : NULL;
        LIST_PUSH(arena, &copy.probes, probe);
    }
    return copy;
}
