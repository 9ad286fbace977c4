/* Suites, read and run as the firmware does it. The checksums are mended first, or no mutation would get past them. */
#include "harness/run/harness.h"
#include "harness/suite/checksum.h"
#include "host_tools/support/host.h"
#include "tests/fuzz/fuzz.h"

/* Words of the header (docs/formats.md). An extent is three: offset, size, checksum. */
enum {
    TEST_COUNT = 4,
    DIRECTORY = 5,
    SETTINGS_EXTENT = 6,
    HEADER_CHECKSUM = 9,
    EXTENT_WORDS = 3,
    MAX_TESTS = 4,
};

static void mend_extent(struct file_contents *suite, size_t at)
{
    uint32_t *extent = (uint32_t *)(void *)suite->bytes + at;
    if (at + EXTENT_WORDS <= suite->size / 4 && (uint64_t)extent[0] + extent[1] <= suite->size)
        extent[2] = checksum_add(0, suite->bytes + extent[0], extent[1]);
}

static void mend(struct file_contents *suite)
{
    uint32_t *header = (uint32_t *)(void *)suite->bytes;
    if (suite->size / 4 <= HEADER_CHECKSUM)
        return;
    for (uint32_t i = 0; i < 2 * MAX_TESTS && i / 2 < header[TEST_COUNT]; i++)
        mend_extent(suite, header[DIRECTORY] / 4 + EXTENT_WORDS * i);
    header[TEST_COUNT] = min_u32(header[TEST_COUNT], MAX_TESTS);
    mend_extent(suite, SETTINGS_EXTENT);
    header[HEADER_CHECKSUM] = checksum_add(0, header, 4 * HEADER_CHECKSUM);
}

bool fuzz_one(struct file_contents *input, struct arena *arena, struct error *error)
{
    struct option_setting quick[] = { { "timeout", "0.2" }, { "sweep", "off" }, { "fast", "on" } };
    const setting_list overrides = { .items = quick, .count = COUNT_OF(quick) };
    const struct platform platform = host_platform(NULL, NULL);
    struct harness *harness = ARENA_NEW(arena, struct harness);
    mend(input);
    harness_start(harness, &platform, arena);
    const size_t bytes_before = arena_bytes(arena);
    const bool passed = harness_run(harness, input->bytes, input->size, &overrides);
    fuzz_require(arena_bytes(arena) == bytes_before, "a run leaves the heap as it was", error);
    return passed || error_set(error, ERROR_INVALID, "a test failed");
}
