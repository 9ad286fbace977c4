/* The tests are dealt to the workers in turn, and each worker writes a whole report of its share to a pipe. The
 * reports are then read in the same turn, a test at a time, and numbered anew:
 *
 *     worker 0: banner, 1..2, ok 1 - a, ok 2 - c, done      together: banner, 1..3,
 *     worker 1: banner, 1..1, ok 1 - b, done                          ok 1 - a, ok 2 - b, ok 3 - c, done
 *
 * On a pipe, each line starts with the worker's time in microseconds and a space. A worker that fails ends with a line
 * whose text is FAILURE and the cause. */
#include "host_tools/run/parallel.h"

#include "harness/run/harness.h"
#include "host_tools/link/report_stream.h"
#include "host_tools/support/host.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define FAILURE "\1"

enum {
    PIPE_BYTES = 1 << 20 /* how far a worker may get ahead: some hundred tests */
};

struct worker {
    pid_t process;
    FILE *report;
    char *buffer;
    size_t room;
    const char *line;          /* read, and not yet passed on; NULL after the last */
    uint64_t time_us, step_us; /* of that line, and since the one before */
};

struct share {
    const struct place_order *order;
    uint32_t index, count;
    FILE *report;
    struct arena *arena;
};

struct merge {
    const struct report_reader *reader;
    struct tap tap;
    uint64_t *clock_us;
    bool started, in_block;
};

static void write_line(void *context, const char *line)
{
    fprintf(context, "%" PRIu64 " %s\n", host_now_us(), line);
    if (line[0] != ' ' || !strcmp(line, "  ..."))
        fflush(context);
}

static bool run_share(void *context, struct error *error)
{
    const struct share *share = context;
    struct place_order order = *share->order;
    order.tests = (test_list){ 0 };
    for (uint32_t i = share->index; i < share->order->tests.count; i += share->count)
        LIST_PUSH(share->arena, &order.tests, share->order->tests.items[i]);
    return place_run(&order, &(struct report_reader){ write_line, share->report }, share->arena, error);
}

static _Noreturn void become_worker(struct share *share, int output, pid_t parent)
{
    struct error error;
    share->report = fdopen(output, "w");
    if (!share->report || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
    if (!arena_guard(share->arena, run_share, share, &error))
        fprintf(share->report, "%" PRIu64 " " FAILURE "%s\n", host_now_us(), error.message);
    fflush(share->report);
    _exit(EXIT_SUCCESS);
}

static bool start_worker(struct worker *worker, struct share share, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, ERROR_IO, "making a pipe for a worker: %s", strerror(errno));
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    const pid_t parent = getpid();
    worker->process = fork();
    if (worker->process == 0)
        become_worker(&share, ends[1], parent);
    worker->report = worker->process > 0 ? fdopen(ends[0], "r") : NULL;
    if (!worker->report) {
        error_set(error, ERROR_IO, "starting a worker: %s", strerror(errno));
        close(ends[0]);
    }
    close(ends[1]);
    return worker->report != NULL;
}

static void stop_worker(struct worker *worker)
{
    if (worker->process > 0) {
        kill(worker->process, SIGKILL);
        waitpid(worker->process, NULL, 0);
    }
    if (worker->report)
        fclose(worker->report);
    free(worker->buffer);
}

/* Fails at the end of a report, which a sound one does not reach before its totals. */
static bool read_line(struct worker *worker, struct error *error)
{
    do {
        char *text;
        if (getline(&worker->buffer, &worker->room, worker->report) < 0 || !strchr(worker->buffer, '\n'))
            return error_set(error, ERROR_DEVICE, "a process that ran a share of the tests was killed, or has crashed");
        const uint64_t time_us = strtoull(worker->buffer, &text, 10);
        text[strcspn(text, "\n")] = '\0';
        worker->step_us = worker->time_us ? time_us - worker->time_us : 0;
        worker->time_us = time_us;
        worker->line = text + 1;
    } while (starts_with(worker->line, "Bail out!")); /* its cause follows */
    return !starts_with(worker->line, FAILURE) || error_set(error, ERROR_DEVICE, "%s", worker->line + strlen(FAILURE));
}

static bool starts_test(const char *line)
{
    return starts_with(line, "# running ") || report_is_result(line);
}

static void pass_on(struct merge *merge, const char *line)
{
    char numbered[TAP_LINE_BYTES + 16];
    if (report_is_result(line)) {
        const enum tap_verdict verdict = report_result_verdict(line);
        merge->tap.totals[verdict]++;
        snprintf(numbered, sizeof numbered, "%s %u%s", verdict == VERDICT_FAIL ? "not ok" : "ok", ++merge->tap.number,
                 strstr(line, " - "));
        line = numbered;
    }
    merge->started = true;
    merge->in_block = line[0] == ' ' && strcmp(line, "  ...") != 0;
    merge->reader->line(merge->reader->context, line);
}

/* Reads up to the worker's first test. With `whole`, passes the banner on as that of the whole suite. */
static bool take_banner(struct merge *merge, struct worker *worker, const struct suite *whole, struct error *error)
{
    while (read_line(worker, error)) {
        const char *line = worker->line;
        if (starts_test(line))
            return true;
        if (!whole || starts_with(line, "# warning: the suite has no test ")) /* another share has it */
            continue;
        if (starts_with(line, "1.."))
            tap_plan(&merge->tap, whole->test_count);
        else if (starts_with(line, "# suite 0x"))
            tap_comment(&merge->tap, HARNESS_SUITE_LINE, suite_checksum(whole), whole->test_count);
        else
            pass_on(merge, line);
    }
    return false;
}

static bool take_test(struct merge *merge, struct worker *worker, struct error *error)
{
    for (bool judged = false; !(judged && starts_test(worker->line)) && !starts_with(worker->line, "# done: ");) {
        judged |= report_is_result(worker->line);
        *merge->clock_us += worker->step_us;
        pass_on(merge, worker->line);
        if (!read_line(worker, error))
            return false;
    }
    return true;
}

static bool merge_reports(struct merge *merge, struct worker *workers, uint32_t count, const struct suite *whole,
                          struct error *error)
{
    for (uint32_t i = 0; i < whole->test_count; i++) {
        struct worker *worker = &workers[i % count];
        if ((i < count && !take_banner(merge, worker, i == 0 ? whole : NULL, error)) ||
            !take_test(merge, worker, error))
            return false;
    }
    if (merge->tap.number != whole->test_count)
        return error_set(error, ERROR_DEVICE, "the report ends early, after %u of the %u tests", merge->tap.number,
                         whole->test_count);
    tap_totals(&merge->tap);
    return true;
}

bool parallel_run(const struct place_order *order, uint32_t worker_count, const struct report_reader *reader,
                  uint64_t *clock_us, struct arena *arena, struct error *error)
{
    struct suite whole;
    if (!place_pack(order, arena, &whole, error))
        return false;
    struct worker workers[PARALLEL_MOST_WORKERS] = { 0 };
    const struct platform platform = host_platform(reader->line, reader->context);
    struct merge merge = { .reader = reader, .tap.platform = &platform, .clock_us = clock_us };
    *clock_us = host_now_us();
    bool done = true;
    for (uint32_t i = 0; done && i < worker_count; i++)
        done = start_worker(&workers[i], (struct share){ order, i, worker_count, .arena = arena }, error);
    done = done && merge_reports(&merge, workers, worker_count, &whole, error);
    for (uint32_t i = 0; i < worker_count; i++)
        stop_worker(&workers[i]);
    if (!done && merge.in_block)
        yaml_end(&merge.tap);
    if (!done && merge.started)
        tap_bail_out(&merge.tap, error->message);
    return done;
}
