/* The suite format: damage stays with the test that it hits, and nothing in a suite is trusted. */
#include "base/random.h"
#include "harness/suite/checksum.h"
#include "harness/suite/codec.h"
#include "tests/harness/bench.h"

static const char script[] =
    "SHADER compute s SPIRV-HEX\n03 02 23 07\nEND\n"
    "BUFFER a DATA_TYPE vec3<float> SIZE 2 FILL 1.0\nBUFFER b DATA_TYPE vec3<float> SIZE 2 FILL 2\n"
    "PIPELINE compute p\nATTACH s ENTRY_POINT e SPECIALIZE 1 AS uint32 2\n"
    "BIND BUFFER a AS storage DESCRIPTOR_SET 1 BINDING 2\nBIND BUFFER b AS push_constant\nEND\n"
    "REPEAT 2\nRUN TIMED_EXECUTION p 1 2 3\nCOPY a TO b\nEND\n"
    "EXPECT a IDX 16 TOLERANCE 5% EQ 1 1\nEXPECT a RMSE_BUFFER b TOLERANCE 2\n";

static struct test_blob three_tests(struct bench *bench)
{
    const struct test tests[] = { bench_test(bench, script), bench_test(bench, store_job), bench_test(bench, script) };
    return bench_pack(bench, tests, COUNT_OF(tests), "v3d=71 fast");
}

/* The number of tests that can be read, or -1 if the suite does not open. */
static int readable_tests(struct bench *bench, const uint8_t *bytes, size_t size)
{
    struct arena *arena = arena_child(bench->arena);
    const void *exact = arena_copy(arena, bytes, size, 1);
    struct suite suite;
    struct test test;
    int count = -1;
    if (suite_open(&suite, exact, size, arena, &bench->error))
        for (uint32_t i = count = 0; i < suite.test_count; i++)
            count += suite_read_test(&suite, i, arena, &test, &bench->error);
    arena_destroy(arena);
    return count;
}

static void the_checksum_is_crc_32(void **state)
{
    (void)state;
    assert_int_equal(checksum_add(checksum_add(0, "1234", 4), "56789", 5), 0xcbf43926);
}

static void what_is_read_packs_to_the_same_bytes(void **state)
{
    struct bench *bench = *state;
    const struct test_blob packed = three_tests(bench);
    struct suite suite;
    struct test tests[3];
    struct test_blob again;
    assert_true(suite_open(&suite, packed.bytes, packed.size + 1000, bench->arena, &bench->error));
    for (uint32_t i = 0; i < COUNT_OF(tests); i++)
        assert_true(suite_read_test(&suite, i, bench->arena, &tests[i], &bench->error));
    assert_string_equal(tests[0].kernels.items[0].entry, "e");
    assert_true(tests[0].commands.items[3].expect.relative == 0.05);
    assert_true(suite_pack(tests, COUNT_OF(tests), &suite.settings, bench->arena, &again, &bench->error));
    assert_int_equal(again.size, packed.size);
    assert_memory_equal(again.bytes, packed.bytes, packed.size);
}

static void any_changed_byte_behind_the_options_fails_just_one_test(void **state)
{
    struct bench *bench = *state;
    const struct test_blob packed = three_tests(bench);
    struct suite suite;
    assert_true(suite_open(&suite, packed.bytes, packed.size, bench->arena, &bench->error));
    uint8_t *bytes = arena_copy(bench->arena, packed.bytes, packed.size, 1);
    for (uint32_t at = 0; at < packed.size; at++) {
        bytes[at] ^= 1u << at % 8;
        assert_int_equal(readable_tests(bench, bytes, packed.size), at < suite.directory ? -1 : 2);
        bytes[at] = packed.bytes[at];
    }
}

static void a_suite_that_is_cut_short_keeps_its_first_tests(void **state)
{
    const struct test_blob packed = three_tests(*state);
    int most = -1;
    for (uint32_t size = 0; size < packed.size; size++) {
        const int count = readable_tests(*state, packed.bytes, size);
        assert_true(count >= most);
        most = count;
    }
    assert_int_equal(most, 2);
}

static void the_report_goes_on_behind_a_damaged_test(void **state)
{
    struct bench *bench = *state;
    struct test tests[] = { bench_test(bench, store_job), bench_test(bench, store_job) };
    tests[0].path = "marker";
    const struct test_blob packed = bench_pack(bench, tests, COUNT_OF(tests), NULL);
    *(char *)memmem(packed.bytes, packed.size, "marker", 6) = 'M';
    const char *report = bench_run_suite(bench, packed);
    assert_contains(report, "\nnot ok 1 - t\n");
    assert_contains(report, "reading test 1 of the suite: the suite is damaged: bytes");
    assert_contains(report, "\nok 2 - t\n");
    assert_contains(bench_run_suite(bench, (struct test_blob){ packed.bytes, 20 }), "1..1\nnot ok 1 - suite\n");
}

/* A checksum can be right over wrong contents. */
static void wrong_contents_fail_cleanly(void **state)
{
    static const uint32_t edges[] = { 0, 1, 2, 3, 4, 8, 0x1000, 0x10000, 0x7fffffff, 0xfffffffc, 0xffffffff };
    struct bench *bench = *state;
    const struct test originals[] = { bench_test(bench,
                                                 "BUFFER a DATA_TYPE vec3<float> SIZE 2 FILL 1.0\nREPEAT 2\n"
                                                 "COPY a TO a\nEXPECT a IDX 16 EQ 1 1\nEND\nEXPECT a EQ_BUFFER a"),
                                      bench_test(bench, script), bench_test(bench, store_job) };
    struct random random = { 1 };
    LIST_OF(struct test) sound = { 0 };
    uint32_t refused = 0;
    for (uint32_t round = 0; round < 1500; round++) {
        byte_list bytes = { 0 };
        codec_encode_test(&originals[round % COUNT_OF(originals)], bench->arena, &bytes);
        memcpy(bytes.items + 4 * random_below(&random, bytes.count / 4), &edges[random_below(&random, COUNT_OF(edges))],
               4);
        struct test test;
        if (codec_decode_test((struct test_blob){ bytes.items, bytes.count }, bench->arena, &test) &&
            test_check(&test, &bench->error)) {
            test.name = "t";
            LIST_PUSH(bench->arena, &sound, test);
        } else {
            refused++;
        }
    }
    assert_true(refused > 100 && sound.count > 100);
    const char *report = bench_run_suite(bench, bench_pack(bench, sound.items, sound.count, "timeout=0.01"));
    assert_int_equal(count_occurrences(report, "\n  ...\n"), sound.count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_is_crc_32),
        BENCH_TEST(what_is_read_packs_to_the_same_bytes),
        BENCH_TEST(any_changed_byte_behind_the_options_fails_just_one_test),
        BENCH_TEST(a_suite_that_is_cut_short_keeps_its_first_tests),
        BENCH_TEST(the_report_goes_on_behind_a_damaged_test),
        BENCH_TEST(wrong_contents_fail_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
