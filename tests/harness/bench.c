#include "tests/harness/bench.h"

#include "host_tools/formats/amber/amber.h"
#include "host_tools/formats/job/job.h"
#include "host_tools/support/host.h"

#include <stdlib.h>

const char increment_script[] = "SHADER compute increment GLSL\n"
                                "#version 450\n"
                                "layout(local_size_x = 16) in;\n"
                                "layout(binding = 0) buffer B { uint b[]; };\n"
                                "void main() { b[gl_GlobalInvocationID.x] += 1u; }\n"
                                "END\n"
                                "BUFFER b DATA_TYPE uint32 SIZE 16 SERIES_FROM 0 INC_BY 1\n"
                                "PIPELINE compute p\n"
                                "  ATTACH increment\n"
                                "  BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\n"
                                "END\n"
                                "RUN p 1 1 1\n";

const char store_job[] = "job 1\n"
                         "v3d 42\n"
                         "region 0x1000 0x1000 code\n"
                         "region 0x2000 0x1000 uniforms\n"
                         "region 0x3000 0x1000 buffer:out\n"
                         "data 0x2000 00003000\n"
                         "asm 0x1000\n"
                         "  nop ; nop ; ldunif\n"
                         "  nop ; mov tmud, 7\n"
                         "  nop ; mov tmua, r5\n"
                         "  nop ; nop ; thrsw\n"
                         "  nop ; nop ; thrsw\n"
                         "  nop ; nop\n"
                         "  tmuwt - ; nop\n"
                         "  nop ; nop ; thrsw\n"
                         "  nop ; nop\n"
                         "  nop ; nop\n"
                         "end\n"
                         "dispatch 0x10000 0x10000 0x10000 0x110 0x0 0x1004 0x2000\n";

static void keep_line(void *context, const char *line)
{
    text_printf(&((struct bench *)context)->report, "%s\n", line);
}

int bench_set_up(void **state)
{
    struct bench *bench = calloc(1, sizeof *bench);
    bench->arena = arena_create(1u << 30);
    bench->heap = arena_create(200u << 20);
    bench->builder.arena = bench->report.arena = bench->arena;
    bench->platform = host_platform(keep_line, bench);
    harness_start(&bench->harness, &bench->platform, bench->heap);
    *state = bench;
    return 0;
}

int bench_tear_down(void **state)
{
    struct bench *bench = *state;
    arena_destroy(bench->arena);
    arena_destroy(bench->heap);
    free(bench);
    return 0;
}

bool bench_parse(struct bench *bench, const char *text, struct test *test)
{
    *test = (struct test){ .name = "t", .path = "t" };
    if (!strncmp(text, "job", 3))
        return job_parse(text, bench->arena, test, &bench->error) && test_check(test, &bench->error);
    struct text script = { .arena = bench->arena };
    text_printf(&script, "#!amber\n%s", text);
    shader_source_list sources;
    if (!amber_parse(&(struct amber_input){ .text = text_string(&script) }, bench->arena, test, &sources,
                     &bench->error))
        return false;
    for (uint32_t i = 0; i < sources.count; i++)
        if (sources.items[i].text &&
            !shader_build(&bench->builder, &sources.items[i], &test->modules.items[i].spirv, &bench->error))
            return false;
    return test_check(test, &bench->error);
}

struct test bench_test(struct bench *bench, const char *text)
{
    struct test test;
    if (!bench_parse(bench, text, &test))
        fail_msg("%s", bench->error.message);
    return test;
}

struct test_blob bench_pack(struct bench *bench, const struct test *tests, uint32_t count, const char *settings)
{
    setting_list list = { 0 };
    char *rest = settings ? arena_string(bench->arena, settings, strlen(settings)) : NULL;
    while (rest) {
        char *value = strsep(&rest, " ");
        const char *name = strsep(&value, "=");
        LIST_PUSH(bench->arena, &list, (struct option_setting){ name, value ? value : "" });
    }
    struct test_blob suite;
    assert_true(suite_pack(tests, count, &list, bench->arena, &suite, &bench->error));
    return suite;
}

const char *bench_run_suite(struct bench *bench, struct test_blob suite)
{
    bench->report.bytes.count = 0;
    const bool passed = harness_run(&bench->harness, suite.bytes, suite.size, NULL);
    const char *report = text_string(&bench->report);
    assert_int_equal(passed, !strstr(report, "\nnot ok ") && !strstr(report, "\nBail out!"));
    assert_int_equal(arena_bytes(bench->heap), 0);
    return report;
}

const char *bench_run(struct bench *bench, const char *text, const char *settings)
{
    const struct test test = bench_test(bench, text);
    return bench_run_suite(bench, bench_pack(bench, &test, 1, settings));
}

uint32_t count_occurrences(const char *text, const char *part)
{
    uint32_t count = 0;
    for (const size_t length = strlen(part); *text; text++)
        count += *text == *part && !strncmp(text, part, length);
    return count;
}
