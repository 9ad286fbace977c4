/* The verb `run`. */
#include "harness/suite/pattern.h"
#include "host_tools/formats/scanner.h"
#include "host_tools/formats/tables.h"
#include "host_tools/run/listener.h"
#include "host_tools/run/parallel.h"
#include "host_tools/run/selection.h"
#include "host_tools/support/files.h"
#include "host_tools/verbs/verb.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* The firmware speaks every few seconds while a kernel runs, but not while one compiles, which in QEMU can be long.
     */
    QEMU_SILENCE_SECONDS = 300,
    BOARD_SILENCE_SECONDS = 60,
    SILENCE_BEYOND_TIMEOUT_SECONDS = 5,

    MOST_DEFAULT_JOBS = 8, /* each QEMU takes up to 2 GiB */
    TESTS_WORTH_A_BOOT = 4,
};

/* The verb's own flags. */
struct choices {
    const char *on;
    uint32_t baud, jobs; /* 0 for the default */
    uint32_t shard, shard_count;
    bool brief;
    buffer_file_list files;
    const char *picture_folder; /* or NULL */
};

/* That of the options, or else the one that all the tests are for. */
static enum qpu_version version_to_boot(const struct invocation *invocation, const test_list *tests)
{
    for (uint32_t i = 0; i < tests->count; i++) {
        struct options options;
        struct error ignored;
        if (!load_options(&tests->items[i], &invocation->settings, invocation->arena, &options, &ignored) ||
            options.compile.version != QPU_V71)
            return invocation->options.compile.version;
    }
    return tests->count ? QPU_V71 : invocation->options.compile.version;
}

static uint32_t silence_seconds(const char *on, const struct options *options)
{
    if (!strcmp(on, "qemu"))
        return QEMU_SILENCE_SECONDS;
    if (!options->timeout_ms)
        return BOARD_SILENCE_SECONDS;
    return divide_up(options->timeout_ms, 1000) + SILENCE_BEYOND_TIMEOUT_SECONDS;
}

/* One for a board, and for a report whose start depends on all the tests. */
static uint32_t worker_count(const struct choices *choices, const struct options *options, const test_list *tests)
{
    const bool in_qemu = !strcmp(choices->on, "qemu");
    if ((!in_qemu && strcmp(choices->on, "host") != 0) || options->bring_up || options->resume_after)
        return 1;
    for (uint32_t i = 0; i < options->skipped.count; i++) {
        bool known = false;
        for (uint32_t index = 0; index < tests->count && !known; index++)
            known = pattern_matches(options->skipped.items[i], tests->items[index].name);
        if (!known)
            return 1;
    }
    if (choices->jobs)
        return min_u32(choices->jobs, tests->count);
    cpu_set_t cores;
    const uint32_t usable = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
    return min_u32(min_u32(usable, MOST_DEFAULT_JOBS), tests->count / (in_qemu ? TESTS_WORTH_A_BOOT : 1));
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

/* A test that never ran has no buffers to send, which its verdict explains. */
static bool all_saved(const struct listener *listener)
{
    if (listener->unsaved.kind != ERROR_NONE) {
        complain("%s", listener->unsaved.message);
        return false;
    }
    for (uint32_t i = 0; i < listener->files.count; i++) {
        const struct buffer_file *file = &listener->files.items[i];
        if (file->use == BUFFER_FILE_SAVE && !file->saved)
            complain("%s was not written, since no test with a buffer %s ran", file->path, file->name);
    }
    return true;
}

static enum exit_status conclude(const struct invocation *invocation, const struct results *results)
{
    const bool skips_fail = flag_value(invocation, "fail-on-skip") && results->totals[VERDICT_SKIP];
    if (skips_fail)
        complain("%u skipped, and --fail-on-skip was given", results->totals[VERDICT_SKIP]);
    enum exit_status status = results->totals[VERDICT_FAIL] || skips_fail ? STATUS_FAILED : STATUS_PASSED;
    status = worse_status(status, write_table(invocation, "tsv", results, results_as_tsv));
    return worse_status(status, write_table(invocation, "junit", results, results_as_junit));
}

static struct place_order make_order(const struct invocation *invocation, const struct choices *choices,
                                     const struct options *options, const test_list *tests)
{
    struct place_order order = {
        .link = { .on = choices->on,
                  .version = version_to_boot(invocation, tests),
                  .baud = choices->baud,
                  .silence_seconds = silence_seconds(choices->on, options) },
        .tests = *tests,
        .resume_after = options->resume_after,
    };
    for (uint32_t i = 0; i < invocation->settings.count; i++)
        if (strcmp(invocation->settings.items[i].name, "only") != 0)
            LIST_PUSH(invocation->arena, &order.settings, invocation->settings.items[i]);
    if (options->bring_up)
        LIST_PUSH(invocation->arena, &order.settings, (struct option_setting){ "bring-up", "on" });
    if (choices->picture_folder)
        LIST_PUSH(invocation->arena, &order.settings, (struct option_setting){ "send-mismatch", "on" });
    return order;
}

static enum exit_status run_selection(const struct invocation *invocation, const struct choices *choices,
                                      const struct selection_result *selection)
{
    struct arena *arena = invocation->arena;
    struct options options = invocation->options;
    options.bring_up |= invocation->operands.count == 0 && options.only.count == 0;
    const struct place_order order = make_order(invocation, choices, &options, &selection->tests);

    struct listener listener = { .results = { .arena = arena, .labels = selection->labels },
                                 .tests = &order.tests,
                                 .files = choices->files,
                                 .picture_folder = choices->picture_folder,
                                 .receiver.parent = arena };
    struct results *results = &listener.results;
    struct brief brief = brief_start(results);
    listener.brief = choices->brief ? &brief : NULL;
    const struct report_reader reader = { .line = listener_take_line, .context = &listener };
    const uint32_t workers = worker_count(choices, &options, &order.tests);
    struct error error;
    const bool ended = workers > 1 ? parallel_run(&order, workers, &reader, &listener.clock_us, arena, &error)
                                   : place_run(&order, &reader, arena, &error);
    if (listener.broken.kind != ERROR_NONE) {
        complain("%s", listener.broken.message);
        return STATUS_TROUBLE;
    }
    if (!ended && !results->latest_us)
        return complain_of(&error);
    if (!ended) {
        complain("%s", error.message);
        results_add_missing(results, error.message); /* so that the files have a row for every test */
    }
    if (listener.brief)
        brief_finish(&brief);
    const bool saved = all_saved(&listener);
    return worse_status(conclude(invocation, results), ended && saved ? STATUS_PASSED : STATUS_TROUBLE);
}

static bool read_shard(const char *text, struct choices *choices)
{
    const char *slash = strchr(text, '/');
    uint64_t number, count;
    if (!slash || !word_digits((struct word){ text, (uint32_t)(slash - text) }, 10, &number) ||
        !word_digits((struct word){ slash + 1, (uint32_t)strlen(slash + 1) }, 10, &count) || number < 1 ||
        number > count || count > UINT32_MAX)
        return false;
    choices->shard = (uint32_t)number - 1;
    choices->shard_count = (uint32_t)count;
    return true;
}

/* Complains if the output at `path`, which may be NULL, would replace a test or the data that a flag reads. */
static bool spares_inputs(const struct invocation *invocation, const buffer_file_list *files, const char *flag,
                          const char *path)
{
    for (uint32_t index = 0; path && index < files->count; index++) {
        const struct buffer_file *file = &files->items[index];
        if (file->use != BUFFER_FILE_SAVE && file_is_same(path, file->path)) {
            complain_of_usage(&verb_run, "--%s would overwrite %s, the input of --%s", flag, path, file->flag);
            return false;
        }
    }
    return output_path_is_safe(invocation, flag, path);
}

/* Complains if it fails. */
static bool read_choices(const struct invocation *invocation, struct choices *choices)
{
    const char *on = flag_value(invocation, "on"), *format = flag_value(invocation, "format");
    const char *shard = flag_value(invocation, "shard");
    *choices = (struct choices){
        .on = on ? on : "qemu",
        .shard_count = 1,
        .picture_folder = flag_value(invocation, "save-mismatch"),
        .brief = format ? !strcmp(format, "brief") : isatty(STDOUT_FILENO),
    };
    if (format && !choices->brief && strcmp(format, "tap") != 0) {
        complain_of_usage(&verb_run, "--format takes tap or brief, not '%s'", format);
        return false;
    }
    if (shard && !read_shard(shard, choices)) {
        complain_of_usage(&verb_run, "--shard takes I/N with I from 1 to N, such as 2/3, not '%s'", shard);
        return false;
    }
    struct error error;
    if (!buffer_files_read_flags(&invocation->flags, invocation->arena, &choices->files, &error)) {
        complain_of_usage(&verb_run, "%s", error.message);
        return false;
    }
    for (uint32_t i = 0; i < choices->files.count; i++) {
        const struct buffer_file *file = &choices->files.items[i];
        if (file->use == BUFFER_FILE_SAVE && !spares_inputs(invocation, &choices->files, file->flag, file->path))
            return false;
    }
    if (choices->picture_folder && mkdir(choices->picture_folder, 0777) != 0 && errno != EEXIST) {
        complain("cannot make the folder %s: %s", choices->picture_folder, strerror(errno));
        return false;
    }
    return flag_number(invocation, "baud", INT32_MAX, &choices->baud) &&
           flag_number(invocation, "jobs", PARALLEL_MOST_WORKERS, &choices->jobs) &&
           spares_inputs(invocation, &choices->files, "tsv", flag_value(invocation, "tsv")) &&
           spares_inputs(invocation, &choices->files, "junit", flag_value(invocation, "junit"));
}

static enum exit_status run(const struct invocation *invocation)
{
    struct choices choices;
    if (!read_choices(invocation, &choices))
        return STATUS_TROUBLE;
    const struct selection_request request = { &invocation->operands, &invocation->options.only, choices.shard,
                                               choices.shard_count };
    struct shader_builder builder = invocation_builder(invocation, invocation->arena);
    struct selection_result selection = selection_load(&request, &builder);
    if (selection.unmatched)
        return complain_of_usage(&verb_run, "--only: there is no test '%s'", selection.unmatched);

    struct error error;
    if (!buffer_files_apply(&choices.files, &selection.tests, invocation->arena, &error))
        return complain_of(&error);

    uint32_t unreadable = 0;
    for (uint32_t i = 0; i < selection.tests.count; i++) {
        if (selection.tests.items[i].problem_kind == ERROR_IO) {
            complain("%s", selection.tests.items[i].problem);
            unreadable++;
        }
    }
    if (unreadable && unreadable == selection.tests.count)
        return STATUS_TROUBLE;
    const enum exit_status status = run_selection(invocation, &choices, &selection);
    return unreadable ? STATUS_TROUBLE : status;
}

static const struct flag flags[] = {
    { "on", 0, "WHERE", "host, qemu (the default), linux[:DEVICE], a serial device, or tcp:HOST:PORT" },
    { "baud", 0, "N", "the serial rate once connected" },
    { "format", 0, "tap|brief", "the report; brief on a terminal, else TAP" },
    { "jobs", 'j', "N", "run N tests at once, on the host or in QEMU; by default one on each core" },
    { "shard", 0, "I/N", "run only the Ith of N shares of the tests" },
    { "load-buffer", 0, "NAME=FILE", "fill a buffer from a .npy or .png file, or from raw bytes" },
    { "save-buffer", 0, "NAME=FILE", "write a buffer to such a file, as the test leaves it" },
    { "expect-buffer", 0, "NAME=FILE[,TOLERANCE]", "compare each of its values with the file's; 0.001 or 2%" },
    { "save-mismatch", 0, "FOLDER", "draw wanted, found and their difference for each failed image check" },
    { "tsv", 0, "FILE", "write a row of figures for each test" },
    { "junit", 0, "FILE", "write the results as JUnit XML" },
    { "fail-on-skip", 0, NULL, "exit with 1 if a test is skipped" },
    { 0 },
};

const struct verb verb_run = {
    .name = "run",
    .usage = "[--on host|qemu|linux|DEVICE|tcp:HOST:PORT] [OPTIONS] [FILE|FOLDER...]",
    .summary = "run tests, and report on them",
    .description =
        "Runs .amber scripts, .job files and packed .suite files, or the built-in suite if no file is given.\n"
        "A terminal gets a line for each test. Anything else gets TAP version 13, with all figures.\n",
    .flags = flags,
    .option_groups = OPTIONS_VERSION | OPTIONS_COMPILE | OPTIONS_RUN,
    .max_operands = ANY_NUMBER,
    .folder_extensions = load_runnable_extensions,
    .run = run,
};
