#include "host_tools/link/session.h"

#include "hal/board/uart.h"
#include "hal/board/watchdog.h"
#include "harness/suite/checksum.h"
#include "host_tools/support/host.h"
#include "host_tools/verbs/verb.h"

#include <stdio.h>
#include <unistd.h>

enum {
    HELLO_MS = 200,
    ANSWER_MS = 300, /* at first, beyond the time on the wire */
    LONGEST_ANSWER_MS = LINK_IDLE_MS / 2,
    REQUEST_MS = 2 * LINK_IDLE_MS,
    QUIET_MS = 2000, /* after which we ask whether the board has rebooted */
    PROBE_MS = 100,
    PROBE_PAUSE_MS = 300,
    BOOT_SECONDS = 25,
    UPLOAD_TRIES = 3,
    GOODBYE_TRIES = 3,
    LEAST_PIECE_BYTES = 32,
    BITS_PER_BYTE = 10,
    BAR_COLUMNS = 40,
    PROGRESS_MS = 2000,
    LARGE_UPLOAD_BYTES = 256 << 10,
};

enum arrival {
    ARRIVED_FRAME,
    ARRIVED_DAMAGE,
    ARRIVED_NOTHING,
    PORT_FAILED,
};

static uint64_t now_ms(void)
{
    return host_now_us() / 1000;
}

static bool send_frame(struct session *session, const struct frame *frame, struct error *error)
{
    uint8_t wire[FRAME_MAX_WIRE_BYTES];
    return port_write(&session->port, wire, frame_encode(frame, wire), error);
}

static enum arrival receive(struct session *session, uint64_t deadline_ms, struct frame *frame, struct error *error)
{
    for (;;) {
        while (session->input_taken < session->input_count) {
            const uint8_t byte = session->input[session->input_taken++];
            const enum frame_event event = frame_decode(&session->decoder, byte, frame);
            if (event == FRAME_EVENT_TEXT)
                report_stream_add(&session->chatter, (const char *)&byte, 1);
            else if (event != FRAME_EVENT_NONE)
                return event == FRAME_EVENT_FRAME ? ARRIVED_FRAME : ARRIVED_DAMAGE;
        }
        const uint64_t now = now_ms();
        if (now >= deadline_ms)
            return ARRIVED_NOTHING;
        session->input_taken = 0;
        session->input_count = sizeof session->input;
        if (!port_read(&session->port, session->input, &session->input_count, (uint32_t)(deadline_ms - now), error))
            return PORT_FAILED;
    }
}

/* Sends the request once. Any damaged frame, in either direction, ends the wait. */
static enum arrival exchange(struct session *session, const struct frame *request, uint32_t wait_ms,
                             struct frame *answer, struct error *error)
{
    if (!send_frame(session, request, error))
        return PORT_FAILED;
    const uint64_t wire_ms = (uint64_t)request->payload_bytes * BITS_PER_BYTE * 1000 / session->port.baud;
    const uint64_t deadline = now_ms() + wire_ms + wait_ms;
    for (;;) {
        const enum arrival arrival = receive(session, deadline, answer, error);
        if (arrival == ARRIVED_DAMAGE && request->kind == FRAME_HELLO)
            continue; /* chatter at another rate looks like that */
        if (arrival != ARRIVED_FRAME)
            return arrival;
        if (answer->kind == FRAME_AGAIN && request->kind != FRAME_HELLO)
            return ARRIVED_DAMAGE;
        if (answer->number == request->number && (answer->kind == FRAME_YES || answer->kind == FRAME_NO))
            return ARRIVED_FRAME;
    }
}

/* Sends the request until it is answered. Of data, it sends less after each failure, and says so in `request`. */
static bool insist(struct session *session, struct frame *request, struct error *error)
{
    const uint64_t deadline = now_ms() + REQUEST_MS;
    request->number = ++session->number;
    for (uint32_t wait_ms = ANSWER_MS; now_ms() < deadline;) {
        struct frame answer;
        const enum arrival arrival = exchange(session, request, wait_ms, &answer, error);
        if (arrival == PORT_FAILED)
            return false;
        if (arrival == ARRIVED_FRAME)
            return answer.kind == FRAME_YES || error_set(error, ERROR_DEVICE, "the board refuses: %.*s",
                                                         (int)answer.payload_bytes, (const char *)answer.payload);
        if (arrival == ARRIVED_NOTHING)
            wait_ms = min_u32(2 * wait_ms, LONGEST_ANSWER_MS);
        if (request->kind == FRAME_DATA && request->payload_bytes >= 2 * LEAST_PIECE_BYTES) {
            request->payload_bytes /= 2;
            request->number = ++session->number;
        }
    }
    return error_set(error, ERROR_TIMEOUT, "the board on %s has stopped answering", session->port.name);
}

bool session_request(struct session *session, enum frame_kind kind, uint32_t argument, struct error *error)
{
    return insist(session, &(struct frame){ .kind = kind, .argument = argument }, error);
}

bool session_open(struct session *session, const struct link_options *options, const struct report_reader *chatter,
                  struct error *error)
{
    *session = (struct session){ .options = options, .chatter.reader = chatter };
    if (!port_open(&session->port, options->on, error))
        return false;
    if (session->port.is_socket && options->baud)
        complain("--baud has no effect over TCP, where the server sets the rate");
    return true;
}

static bool set_baud(struct session *session, uint32_t baud, struct error *error)
{
    return session->port.baud == baud || port_set_baud(&session->port, baud, error);
}

static bool never_answered(struct session *session, struct error *error)
{
    report_stream_flush(&session->chatter);
    char *line = session->chatter.last_line;
    for (char *byte = line; *byte; byte++)
        *byte = *byte >= ' ' && *byte <= '~' ? *byte : '?';
    if (*line)
        error_set(error, ERROR_TIMEOUT, "the last that came was \"%s\"", line);
    else
        error_set(error, ERROR_TIMEOUT, "nothing came at all; check the power, the card and the three wires");
    return error_prefix(error, "no answer from the firmware on %s in %u s", session->port.name,
                        session->options->silence_seconds);
}

bool session_greet(struct session *session, struct error *error)
{
    if (!set_baud(session, UART_DEFAULT_BAUD, error))
        return false;
    session->id = session->number = (uint32_t)host_now_us() * 2654435761u; /* far from any earlier session's numbers */
    const struct frame hello = { .kind = FRAME_HELLO, .number = session->id };
    struct frame answer;
    enum arrival arrival = ARRIVED_NOTHING;
    for (uint32_t tries = 0; arrival == ARRIVED_NOTHING; tries++) {
        if ((uint64_t)tries * HELLO_MS >= session->options->silence_seconds * UINT64_C(1000))
            return never_answered(session, error);
        if (tries == QUIET_MS / HELLO_MS && isatty(STDERR_FILENO))
            complain("waiting for the board on %s", session->port.name);
        arrival = exchange(session, &hello, HELLO_MS, &answer, error);
    }
    if (arrival == PORT_FAILED)
        return false;
    snprintf(session->banner, sizeof session->banner, "%.*s", (int)answer.payload_bytes, (const char *)answer.payload);
    session->traits = answer.argument;
    return (answer.argument & LINK_PROTOCOL_MASK) == LINK_PROTOCOL ||
           error_set(error, ERROR_DEVICE, "the board speaks version %u of the link, and this command version %u",
                     answer.argument & LINK_PROTOCOL_MASK, LINK_PROTOCOL);
}

/* A rate that either end lacks is no failure: the upload is only slower. */
static bool raise_baud(struct session *session, struct error *error)
{
    const uint32_t asked = session->options->baud;
    const uint32_t rates[] = { asked ? asked : 921600, asked ? asked : 460800 };
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        const bool port_can = set_baud(session, rates[i], error) && set_baud(session, UART_DEFAULT_BAUD, error);
        if (port_can && session_request(session, FRAME_BAUD, rates[i], error))
            return set_baud(session, rates[i], error);
        if (port_can && error->kind != ERROR_DEVICE)
            return false;
    }
    complain("staying at %u baud: %s", UART_DEFAULT_BAUD, error->message);
    return true;
}

/* A terminal gets a bar. A log gets a line every few seconds, and so none for a quick upload. */
static void show_progress(size_t sent, size_t count, uint64_t *next_line_ms)
{
    static const char bar[BAR_COLUMNS + 1] = "========================================";
    if (!isatty(STDERR_FILENO)) {
        if (now_ms() < *next_line_ms)
            return;
        complain("sent %zu of %zu KiB", (sent + 1023) / 1024, (count + 1023) / 1024);
        *next_line_ms = now_ms() + PROGRESS_MS;
    } else if (sent < count) {
        fprintf(stderr, "\rsending [%-*.*s] %zu of %zu KiB", BAR_COLUMNS, (int)(sent * BAR_COLUMNS / count), bar,
                sent / 1024, (count + 1023) / 1024);
    } else {
        fputs("\r\033[K", stderr);
    }
}

static bool send_bytes(struct session *session, const uint8_t *bytes, uint32_t count, struct error *error)
{
    bool going = true;
    uint64_t next_line_ms = now_ms() + (count < LARGE_UPLOAD_BYTES ? PROGRESS_MS : 0);
    for (uint32_t sent = 0, piece = FRAME_MAX_PAYLOAD; going && sent < count;) {
        show_progress(sent, count, &next_line_ms);
        struct frame data = {
            .kind = FRAME_DATA,
            .argument = sent,
            .payload = bytes + sent,
            .payload_bytes = min_u32(piece, count - sent),
        };
        going = insist(session, &data, error);
        sent += data.payload_bytes;
        piece = min_u32(data.payload_bytes + LEAST_PIECE_BYTES, FRAME_MAX_PAYLOAD);
    }
    if (going || isatty(STDERR_FILENO))
        show_progress(count, count, &next_line_ms);
    const uint32_t checksum = checksum_add(0, bytes, count);
    struct frame check = {
        .kind = FRAME_CHECK, .argument = count, .payload = &checksum, .payload_bytes = sizeof checksum
    };
    return going && insist(session, &check, error);
}

bool session_upload(struct session *session, const void *bytes, size_t count, struct error *error)
{
    for (uint32_t tries = 1;; tries++) {
        if (!session_greet(session, error))
            return false;
        const bool hurries = !session->port.is_socket && !session->stays_slow;
        /* No data at the upload's end asks whether there is room for it. */
        if ((!hurries || raise_baud(session, error)) && session_request(session, FRAME_DATA, (uint32_t)count, error) &&
            send_bytes(session, bytes, (uint32_t)count, error))
            return true;
        if (error->kind != ERROR_TIMEOUT || tries == UPLOAD_TRIES)
            return false;
        complain("%s; starting over%s", error->message, hurries ? " at the default rate" : "");
        session->stays_slow = true;
    }
}

/* Only a board that has left the session answers its hello. Meanwhile a live one's text is lost, and sent again. */
static enum arrival probe(struct session *session, struct error *error)
{
    const uint32_t baud = session->port.baud;
    struct frame answer;
    if (!set_baud(session, UART_DEFAULT_BAUD, error))
        return PORT_FAILED;
    const enum arrival arrival =
        exchange(session, &(struct frame){ .kind = FRAME_HELLO, .number = session->id }, PROBE_MS, &answer, error);
    return arrival != ARRIVED_NOTHING || set_baud(session, baud, error) ? arrival : PORT_FAILED;
}

bool session_follow(struct session *session, struct report_stream *report, bool *rebooted, struct error *error)
{
    const uint32_t silence_seconds = max_u32(session->options->silence_seconds,
                                             session->traits & LINK_HAS_WATCHDOG ? WATCHDOG_SECONDS + BOOT_SECONDS : 0);
    *rebooted = false;
    for (uint64_t heard = now_ms(), next_probe = heard + QUIET_MS; !*rebooted;) {
        struct frame frame;
        enum arrival arrival = receive(session, next_probe, &frame, error);
        if (arrival == ARRIVED_NOTHING) {
            if (now_ms() - heard >= silence_seconds * UINT64_C(1000))
                return error_set(error, ERROR_TIMEOUT, "the board on %s has been silent for %u s, since \"%s\"",
                                 session->port.name, silence_seconds, report->last_line);
            arrival = probe(session, error);
            *rebooted = arrival == ARRIVED_FRAME;
            next_probe = now_ms() + PROBE_PAUSE_MS;
        } else if (arrival == ARRIVED_DAMAGE && !send_frame(session, &(struct frame){ .kind = FRAME_AGAIN }, error)) {
            return false;
        } else if (arrival == ARRIVED_FRAME && (frame.kind == FRAME_TEXT || frame.kind == FRAME_DONE)) {
            const bool is_next = frame.number == session->number + 1;
            session->number += is_next;
            if (!send_frame(session, &(struct frame){ .kind = FRAME_YES, .number = session->number }, error))
                return false;
            if (is_next && frame.kind == FRAME_DONE)
                return true;
            if (is_next)
                report_stream_add(report, frame.payload, frame.payload_bytes);
            heard = now_ms();
            next_probe = heard + QUIET_MS;
        } else if (arrival == ARRIVED_FRAME) {
            *rebooted = frame.kind == FRAME_YES && frame.number == session->id; /* a late answer to a probe */
        }
        if (arrival == PORT_FAILED)
            return false;
    }
    return true;
}

void session_leave(struct session *session)
{
    const struct frame goodbye = { .kind = FRAME_GOODBYE, .number = ++session->number };
    struct frame answer;
    struct error ignored;
    for (uint32_t tries = 0; tries < GOODBYE_TRIES; tries++)
        if (exchange(session, &goodbye, (uint32_t)ANSWER_MS << tries, &answer, &ignored) == ARRIVED_FRAME)
            break;
}
