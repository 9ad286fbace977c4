#include "host_tools/link/remote.h"

#include "host_tools/link/session.h"
#include "host_tools/support/host.h"

#include <stdio.h>

#define RUNNING "# running "

enum {
    START_TRIES = 2
};

/* Splices the reports of several boots into one. */
struct splice {
    const struct report_reader *reader;
    struct tap tap; /* counts the results, and writes those of lost tests */
    bool resumed, planned, in_block;
    bool repeating; /* a rung of the bring-up ladder that an earlier boot has reported */
    const char *device;
    uint32_t version;             /* 0 if unknown */
    char running[TAP_LINE_BYTES]; /* the test that has no result yet, or "" */
    bool crashing;
    char crash[200]; /* the firmware's last words, or "" */
};

static void count_result(struct splice *splice, const char *line)
{
    splice->tap.number = report_result_number(line);
    splice->tap.totals[report_result_verdict(line)]++;
    splice->running[0] = '\0';
}

/* From the banner's "# V3D 4.2.14 with 8 QPUs, device: model". */
static void note_device(struct splice *splice, const char *line)
{
    splice->device = strstr(line, "device: model") ? "model" : "silicon";
    splice->version = starts_with(line, "# V3D 7.1") ? QPU_V71 : QPU_V42;
}

static void take_report_line(void *context, const char *line)
{
    struct splice *splice = context;
    const bool is_plan = starts_with(line, "1..");
    if ((splice->resumed && starts_with(line, "TAP version")) || (splice->planned && is_plan))
        return;
    if (splice->resumed && starts_with(line, "# done: ")) {
        tap_totals(&splice->tap);
        return;
    }
    const bool is_result = report_is_result(line);
    if (line[0] != ' ')
        splice->repeating = is_result && report_result_number(line) <= splice->tap.number;
    if (splice->repeating)
        return;
    splice->planned |= is_plan;
    splice->in_block = line[0] == ' ' && strcmp(line, "  ...") != 0;
    if (is_result)
        count_result(splice, line);
    else if (starts_with(line, RUNNING))
        snprintf(splice->running, sizeof splice->running, "%s", line + strlen(RUNNING));
    else if (starts_with(line, "# V3D "))
        note_device(splice, line);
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
    if (splice->version)
        yaml_number(tap, "v3d", splice->version);
    yaml_text(tap, "message", message);
    yaml_end(tap);
    splice->running[0] = '\0';
}

/* A line that stalls just here outlasts the session, and nothing has run yet. */
static bool start_run(struct session *session, const void *suite, size_t suite_bytes, uint32_t resume_after,
                      struct error *error)
{
    for (uint32_t tries = 1; session_upload(session, suite, suite_bytes, error); tries++) {
        if (session_request(session, FRAME_RUN, resume_after, error))
            return true;
        if (error->kind != ERROR_TIMEOUT || tries == START_TRIES)
            break;
    }
    return false;
}

static bool run_until_done(struct session *session, const void *suite, size_t suite_bytes, struct splice *splice,
                           struct error *error)
{
    for (;;) {
        const uint32_t reported = splice->tap.number;
        const struct report_reader reader = { .line = take_report_line, .context = splice };
        struct report_stream report = { .reader = &reader };
        bool rebooted;
        if (!start_run(session, suite, suite_bytes, reported, error))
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
    return done;
}
