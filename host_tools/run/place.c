#include "host_tools/run/place.h"

#include "harness/run/harness.h"
#include "host_tools/run/linux.h"
#include "host_tools/run/roll.h"
#include "host_tools/support/host.h"
#include "host_tools/verbs/verb.h"

static bool run_here(const struct suite *suite, const struct platform *platform, struct arena *arena,
                     struct error *error)
{
    struct harness *harness = ARENA_NEW(arena, struct harness);
    struct arena *heap = arena_create(HOST_HARNESS_HEAP_BYTES);
    if (!heap)
        return error_set(error, ERROR_NO_MEMORY, "out of memory");
    harness_start(harness, platform, heap);
    harness_run(harness, suite->bytes, suite->size, NULL);
    arena_destroy(heap);
    return true;
}

static bool run_there(const struct link_options *link, const struct suite *suite, const struct report_reader *reader,
                      struct arena *arena, struct error *error)
{
    struct linux_place place = { .platform = host_platform(reader->line, reader->context) };
    if (!strcmp(link->on, "host"))
        return run_here(suite, &place.platform, arena, error);
    if (!linux_place_is_named(link->on))
        return link_run(link, suite->bytes, suite->size, reader, arena, error);
    if (!linux_place_open(&place, link->on, arena, error))
        return false;
    const bool ended = run_here(suite, &place.platform, arena, error);
    runtime_linux_close(&place.gpu);
    return ended;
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
    const bool ended = run_there(&order->link, &suite, &checked, arena, error);
    if (roll.planned && !roll.names_suite && !roll.refused)
        complain("note: the image is older than this command, so it compiles less and lacks newer options; `qpurig "
                 "chainload` sends a new one");
    return roll_close(&roll, ended, error);
}
