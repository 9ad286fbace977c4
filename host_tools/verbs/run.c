#include "harness/run/harness.h"
#include "host_tools/formats/load.h"
#include "host_tools/formats/scanner.h"
#include "host_tools/formats/tables.h"
#include "host_tools/link/link.h"
#include "host_tools/support/files.h"
#include "host_tools/support/host.h"
#include "host_tools/verbs/verb.h"

#include <stdio.h>

/* The firmware speaks every few seconds while a kernel runs, but not while one compiles, which in QEMU can be long. */
enum {
    QEMU_SILENCE_SECONDS = 300,
    BOARD_SILENCE_SECONDS = 60,
    SILENCE_BEYOND_TIMEOUT_SECONDS = 5,
};

struct listener {
    struct results results;
    const char *line;
    bool failed;
    struct error error;
};

static bool note_line(void *context, struct error *error)
{
    (void)error;
    struct listener *listener = context;
    results_add_line(&listener->results, listener->line, host_now_us());
    return true;
}

/* It guards itself: running out of memory must not jump out of the link, which has a process or a port open. */
static void take_line(void *context, const char *line)
{
    struct listener *listener = context;
    puts(line);
    fflush(stdout);
    listener->line = line;
    listener->failed = listener->failed || !arena_guard(listener->results.arena, note_line, listener, &listener->error);
}

static bool run_on_host(struct test_blob suite, struct listener *listener, struct error *error)
{
    const struct platform platform = host_platform(take_line, listener);
    struct harness *harness = ARENA_NEW(listener->results.arena, struct harness);
    struct arena *heap = arena_create(HARNESS_HEAP_BYTES);
    if (!heap)
        return error_set(error, ERROR_NO_MEMORY, "out of memory");
    harness_start(harness, &platform, heap);
    harness_run(harness, suite.bytes, suite.size, NULL);
    arena_destroy(heap);
    return true;
}

/* That of the options, or else the one that all the tests are for. */
static enum qpu_version version_to_boot(const struct invocation *invocation, const test_list *tests)
{
    for (uint32_t i = 0; i < tests->count; i++) {
        struct options options;
        struct error ignored;
        if (!test_options(&tests->items[i], &invocation->settings, invocation->arena, &options, &ignored) ||
            options.compile.version != QPU_V71)
            return invocation->options.compile.version;
    }
    return QPU_V71;
}

static uint32_t silence_seconds(const char *on, const struct options *options)
{
    if (!strcmp(on, "qemu"))
        return QEMU_SILENCE_SECONDS;
    if (!options->timeout_ms)
        return BOARD_SILENCE_SECONDS;
    return divide_up(options->timeout_ms, 1000) + SILENCE_BEYOND_TIMEOUT_SECONDS;
}

/* So that the files have a row for every test, even if the board was lost. */
static void add_missing_tests(const struct invocation *invocation, const test_list *tests, struct results *results,
                              const struct error *cause)
{
    uint32_t reported = invocation->options.resume_after;
    for (uint32_t i = 0; i < results->list.count; i++)
        reported += result_is_test(&results->list.items[i]);
    const string_list *only = &invocation->options.only;
    for (uint32_t i = 0, chosen = 0; i < tests->count; i++)
        if ((only->count == 0 || options_list_has(only, tests->items[i].name)) && chosen++ >= reported)
            results_add_missing(results, tests->items[i].name, cause->message);
}

static enum exit_status write_table(const struct invocation *invocation, const char *flag,
                                    const struct results *results,
                                    void (*format)(const struct results *, struct text *))
{
    const char *path = flag_value(invocation, flag);
    if (!path)
        return STATUS_PASSED;
    struct text text = { .arena = invocation->arena };
    struct error error;
    format(results, &text);
    return file_write(path, text_string(&text), text.bytes.count, &error) ? STATUS_PASSED : complain_of(&error);
}

static enum exit_status run_suite(const struct invocation *invocation, const struct link_options *link,
                                  const test_list *tests, struct test_blob suite)
{
    struct listener listener = { .results.arena = invocation->arena };
    struct results *results = &listener.results;
    const struct report_reader reader = { .line = take_line, .context = &listener };
    struct error error;
    const bool ended = !strcmp(link->on, "host")
                           ? run_on_host(suite, &listener, &error)
                           : link_run(link, suite.bytes, suite.size, &reader, invocation->arena, &error);
    if (!ended || listener.failed)
        complain("%s", ended ? listener.error.message : error.message);
    if (listener.failed || (!ended && !results->latest_us))
        return STATUS_TROUBLE;
    if (!ended)
        add_missing_tests(invocation, tests, results, &error);

    const bool skips_fail = flag_value(invocation, "fail-on-skip") && results->totals[VERDICT_SKIP];
    if (skips_fail)
        complain("%u skipped, and --fail-on-skip was given", results->totals[VERDICT_SKIP]);
    enum exit_status status = results->totals[VERDICT_FAIL] || skips_fail ? STATUS_FAILED : STATUS_PASSED;
    status = worse_status(status, write_table(invocation, "tsv", results, results_as_tsv));
    status = worse_status(status, write_table(invocation, "junit", results, results_as_junit));
    return ended ? status : STATUS_TROUBLE;
}

static bool has_test(const test_list *tests, const char *name)
{
    for (uint32_t i = 0; i < tests->count; i++)
        if (!strcmp(tests->items[i].name, name))
            return true;
    return false;
}

static enum exit_status run(const struct invocation *invocation)
{
    const char *on = flag_value(invocation, "on"), *baud = flag_value(invocation, "baud");
    uint64_t rate = 0;
    if (baud && (!word_digits((struct word){ baud, (uint32_t)strlen(baud) }, 10, &rate) || !rate || rate > INT32_MAX))
        return complain_of_usage(&verb_run, "--baud takes a rate such as 921600, not '%s'", baud);

    if (!output_is_safe(invocation, "tsv") || !output_is_safe(invocation, "junit"))
        return STATUS_TROUBLE;

    const test_list tests = load_runnable_tests(&invocation->operands, &invocation->options, invocation->arena);
    uint32_t unreadable = 0;
    for (uint32_t i = 0; i < tests.count; i++) {
        if (tests.items[i].problem_kind == ERROR_IO) {
            complain("%s", tests.items[i].problem);
            unreadable++;
        }
    }
    if (unreadable && unreadable == tests.count)
        return STATUS_TROUBLE;
    for (uint32_t i = 0; i < invocation->options.only.count; i++)
        if (!has_test(&tests, invocation->options.only.items[i]))
            return complain_of_usage(&verb_run, "--only: there is no test '%s'", invocation->options.only.items[i]);

    setting_list settings = invocation->settings;
    if (invocation->operands.count == 0 && invocation->options.only.count == 0)
        LIST_PUSH(invocation->arena, &settings, (struct option_setting){ "bring-up", "on" });
    struct test_blob suite;
    struct error error;
    if (!suite_pack(tests.items, tests.count, &settings, invocation->arena, &suite, &error))
        return complain_of(&error);
    struct link_options link = { .on = on ? on : "qemu",
                                 .version = version_to_boot(invocation, &tests),
                                 .baud = (uint32_t)rate };
    link.silence_seconds = silence_seconds(link.on, &invocation->options);
    const enum exit_status status = run_suite(invocation, &link, &tests, suite);
    return unreadable ? STATUS_TROUBLE : status;
}

static const struct flag flags[] = {
    { "on", 0, "WHERE", "host, qemu (the default), a serial device, or tcp:HOST:PORT" },
    { "baud", 0, "N", "the serial rate once connected" },
    { "tsv", 0, "FILE", "write a row of figures for each test" },
    { "junit", 0, "FILE", "write the results as JUnit XML" },
    { "fail-on-skip", 0, NULL, "exit with 1 if a test is skipped" },
    { 0 },
};

const struct verb verb_run = {
    .name = "run",
    .usage = "[--on host|qemu|DEVICE|tcp:HOST:PORT] [OPTIONS] [FILE...]",
    .summary = "run tests, and report in TAP",
    .description =
        "Runs .amber scripts, .job files and packed .suite files, or the built-in suite if no file is given.\n"
        "Prints TAP version 13: one ok or not ok line for each test, with its figures.\n",
    .flags = flags,
    .option_groups = OPTIONS_VERSION | OPTIONS_COMPILE | OPTIONS_RUN,
    .max_operands = ANY_NUMBER,
    .run = run,
};
