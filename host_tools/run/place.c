#include "host_tools/run/place.h"

#include "harness/run/harness.h"
#include "host_tools/run/roll.h"
#include "host_tools/support/host.h"

static bool run_on_host(const struct suite *suite, const struct report_reader *reader, struct arena *arena,
                        struct error *error)
{
    const struct platform platform = host_platform(reader->line, reader->context);
    struct harness *harness = ARENA_NEW(arena, struct harness);
    struct arena *heap = arena_create(HOST_HARNESS_HEAP_BYTES);
    if (!heap)
        return error_set(error, ERROR_NO_MEMORY, "out of memory");
    harness_start(harness, &platform, heap);
    harness_run(harness, suite->bytes, suite->size, NULL);
    arena_destroy(heap);
    return true;
}

bool place_pack(const struct place_order *order, struct arena *arena, struct suite *suite, struct error *error)
{
    struct test_blob packed;
    return suite_pack(order->tests.items, order->tests.count, &order->settings, arena, &packed, error) &&
           suite_open(suite, packed.bytes, packed.size, arena, error);
}

bool place_run(const struct place_order *order, const struct report_reader *reader, struct arena *arena,
               struct error *error)
{
    struct suite suite;
    if (!place_pack(order, arena, &suite, error))
        return false;
    struct roll roll = { .reader = reader, .suite = &suite, .resume_after = order->resume_after };
    const struct report_reader checked = { .line = roll_take_line, .context = &roll };
    const bool ended = !strcmp(order->link.on, "host")
                           ? run_on_host(&suite, &checked, arena, error)
                           : link_run(&order->link, suite.bytes, suite.size, &checked, arena, error);
    return roll_close(&roll, ended, error);
}
