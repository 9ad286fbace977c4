#include "host_tools/link/remote.h"

#include "host_tools/link/session.h"
#include "host_tools/support/host.h"

#include <stdio.h>
#include <stdlib.h>

#define RUNNING "# running "

/* Splices the reports of several boots into one. */
struct splice {
    const struct report_reader *reader;
    struct tap tap; /* counts the results, and writes those of lost tests */
    bool resumed, planned, in_block;
    bool repeating; /* a rung of the bring-up ladder that an earlier boot has reported */
    const char *device;
    char running[TAP_LINE_BYTES]; /* the test that has no result yet, or "" */
    bool crashing;
    char crash[200]; /* the firmware's last words, or "" */
};

static uint32_t number_of(const char *result)
{
    return (uint32_t)strtoul(strstr(result, "ok ") + strlen("ok "), NULL, 10);
}

static void count_result(struct splice *splice, const char *line)
{
    const bool failed = starts_with(line, "not ok ");
    splice->tap.number = number_of(line);
    splice->tap.totals[failed ? VERDICT_FAIL : strstr(line, " # SKIP") ? VERDICT_SKIP : VERDICT_PASS]++;
    splice->running[0] = '\0';
}

static void take_report_line(void *context, const char *line)
{
    struct splice *splice = context;
    const bool is_plan = starts_with(line, "1..");
    if ((splice->resumed && starts_with(line, "TAP version")) || (splice->planned && is_plan))
        return;
    if (splice->resumed && starts_with(line, "# done: ")) {
        const uint32_t *totals = splice->tap.totals;
        tap_comment(&splice->tap, "done: %u passed, %u failed, %u skipped", totals[VERDICT_PASS], totals[VERDICT_FAIL],
                    totals[VERDICT_SKIP]);
        return;
    }
    const bool is_result = starts_with(line, "ok ") || starts_with(line, "not ok ");
    if (line[0] != ' ')
        splice->repeating = is_result && number_of(line) <= splice->tap.number;
    if (splice->repeating)
        return;
    splice->planned |= is_plan;
    splice->in_block = line[0] == ' ' && strcmp(line, "  ...") != 0;
    if (is_result)
        count_result(splice, line);
    else if (starts_with(line, RUNNING))
        snprintf(splice->running, sizeof splice->running, "%s", line + strlen(RUNNING));
    else if (starts_with(line, "# V3D "))
        splice->device = strstr(line, "device: model") ? "model" : "silicon";
    splice->reader->line(splice->reader->context, line);
}

static void close_block(struct splice *splice)
{
    if (splice->in_block)
        yaml_end(&splice->tap);
    splice->in_block = false;
}

/* The report of a CPU exception comes as plain text. Its `Bail out!` ends only that boot. */
static void take_chatter(void *context, const char *line)
{
    struct splice *splice = context;
    const bool bails = starts_with(line, "Bail out! ");
    splice->crashing = !bails && (splice->crashing || starts_with(line, "# CPU exception"));
    if (!splice->planned)
        return;
    if (bails)
        snprintf(splice->crash, sizeof splice->crash, ": %s", line + strlen("Bail out! "));
    if (splice->crashing && starts_with(line, "# ")) {
        close_block(splice);
        tap_comment(&splice->tap, "%s", line + strlen("# "));
    }
}

static void fail_running_test(struct splice *splice)
{
    struct tap *tap = &splice->tap;
    char message[ERROR_MESSAGE_BYTES];
    snprintf(message, sizeof message, "the board went down during this test%s", splice->crash);
    tap_result(tap, VERDICT_FAIL, splice->running, NULL);
    yaml_begin(tap);
    yaml_text(tap, "test", splice->running);
    yaml_plain(tap, "device", "%s", splice->device);
    yaml_text(tap, "message", message);
    yaml_end(tap);
    splice->running[0] = '\0';
}

static bool run_until_done(struct session *session, const void *suite, size_t suite_bytes, struct splice *splice,
                           struct error *error)
{
    for (;;) {
        const uint32_t reported = splice->tap.number;
        const struct report_reader reader = { .line = take_report_line, .context = splice };
        struct report_stream report = { .reader = &reader };
        bool rebooted;
        if (!session_upload(session, suite, suite_bytes, error) ||
            !session_request(session, FRAME_RUN, reported, error))
            return false;
        splice->crash[0] = '\0';
        const bool heard = session_follow(session, &report, &rebooted, error);
        if (heard && !rebooted)
            return true;
        close_block(splice);
        if (splice->running[0])
            fail_running_test(splice);
        if (!heard)
            return false;
        if (splice->tap.number == reported)
            return error_set(error, ERROR_DEVICE, "the board went down before any test, after \"%s\"%s",
                             report.last_line, splice->crash);
        tap_comment(&splice->tap, "the board has rebooted; going on behind test %u", splice->tap.number);
        splice->resumed = true;
    }
}

bool remote_run(const struct link_options *options, const void *suite, size_t suite_bytes,
                const struct report_reader *reader, struct error *error)
{
    const struct platform platform = host_platform(reader->line, reader->context);
    struct splice splice = { .reader = reader, .tap.platform = &platform, .device = "silicon" };
    const struct report_reader chatter = { .line = take_chatter, .context = &splice };
    struct session session;
    if (!session_open(&session, options, &chatter, error))
        return false;
    const bool done = run_until_done(&session, suite, suite_bytes, &splice, error);
    if (done || error->kind == ERROR_DEVICE)
        session_leave(&session);
    port_close(&session.port);
    if (!done && splice.planned)
        tap_bail_out(&splice.tap, error->message);
    return done;
}
