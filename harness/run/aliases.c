#include "harness/run/aliases.h"

#include <stdlib.h>

typedef LIST_OF(struct kernel_alias) alias_list;

static uint64_t start_of(const struct test_binding *binding)
{
    return (uint64_t)binding->buffer << 32 | binding->offset;
}

static int compare_starts(const void *a, const void *b)
{
    return (start_of(a) > start_of(b)) - (start_of(a) < start_of(b));
}

static void add_overlapping(const struct test_pipeline *pipeline, struct arena *arena, alias_list *aliases)
{
    const uint32_t count = pipeline->bindings.count;
    if (count < 2)
        return;
    struct test_binding *sorted = arena_copy(arena, pipeline->bindings.items, count, sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_starts);
    uint64_t covered = 0; /* the furthest end of the ranges so far */
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t start = start_of(&sorted[i]), end = start + sorted[i].bytes;
        if (start < covered || (i + 1 < count && start_of(&sorted[i + 1]) < end))
            LIST_PUSH(arena, aliases, (struct kernel_alias){ sorted[i].set, sorted[i].binding, sorted[i].element });
        covered = end > covered ? end : covered;
    }
}

const struct kernel_alias *test_find_aliases(const struct test *test, uint32_t kernel, struct arena *arena,
                                             uint32_t *count)
{
    alias_list aliases = { 0 };
    for (uint32_t i = 0; i < test->pipelines.count; i++)
        if (test->pipelines.items[i].kernel == kernel)
            add_overlapping(&test->pipelines.items[i], arena, &aliases);
    *count = aliases.count;
    return aliases.items;
}
