#include "harness/link/server.h"

#include "harness/suite/checksum.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    POLL_US = 20,
    RESEND_US = 250000,
    PATIENCE_US = 10000000,   /* after which we stop repeating a text, and only listen */
    LISTENING_US = 600000000, /* and after which the host is taken to be gone */
    TEXT_BYTES = 256,         /* short frames get through a noisy line */
    IMAGE_SIZE_OFFSET = 16,
    IMAGE_MAX_BYTES = 30 << 20, /* it must end below the upload */
    CONTROL_C = 3,
    BOOT_ANSWERS = 3, /* since no repeated request will find us */
};

static uint64_t now_us(const struct server *server)
{
    return bus_now_us(server->uart->bus);
}

static void send_frame(const struct server *server, const struct frame *frame)
{
    uint8_t wire[FRAME_MAX_WIRE_BYTES];
    uart_write(server->uart, wire, frame_encode(frame, wire));
    uart_drain(server->uart);
}

static void set_baud(struct server *server, uint32_t baud)
{
    if (!server->any_baud)
        uart_set_baud(server->uart, baud);
}

static void end_session(struct server *server)
{
    server->in_session = false;
    server->baud = UART_DEFAULT_BAUD;
    set_baud(server, UART_DEFAULT_BAUD);
}

static bool refuse(struct server *server, const char *format, ...) PRINTF_LIKE(2, 3);
static bool refuse(struct server *server, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(server->reason, sizeof server->reason, format, arguments);
    va_end(arguments);
    return false;
}

static bool has_room(struct server *server, uint64_t bytes)
{
    return bytes <= server->upload_room ||
           refuse(server, "an upload may have %u MiB at most", server->upload_room >> 20);
}

static bool take_data(struct server *server, const struct frame *request)
{
    server->checked_bytes = server->suite_bytes = 0;
    if (!has_room(server, (uint64_t)request->argument + request->payload_bytes))
        return false;
    memcpy(server->upload + request->argument, request->payload, request->payload_bytes);
    return true;
}

static bool check_upload(struct server *server, const struct frame *request)
{
    if (!has_room(server, request->argument))
        return false;
    const uint32_t checksum = checksum_add(0, server->upload, request->argument);
    if (request->payload_bytes != sizeof checksum || memcmp(request->payload, &checksum, sizeof checksum) != 0)
        return refuse(server, "the upload's checksum is wrong");
    server->checked_bytes = request->argument;
    return true;
}

static bool check_image(struct server *server)
{
    uint64_t memory_bytes;
    if (!link_is_image(server->upload, server->checked_bytes))
        return refuse(server, "the file has no arm64 image header");
    memcpy(&memory_bytes, server->upload + IMAGE_SIZE_OFFSET, sizeof memory_bytes);
    return (server->checked_bytes <= IMAGE_MAX_BYTES && memory_bytes <= IMAGE_MAX_BYTES) ||
           refuse(server, "an image may take %u MiB at most", IMAGE_MAX_BYTES >> 20);
}

static bool grant(struct server *server, const struct frame *request)
{
    switch (request->kind) {
    case FRAME_BAUD:
        return server->any_baud || uart_reaches(server->uart, request->argument) ||
               refuse(server, "its UART reaches %u baud at most", server->uart->hertz / 16);
    case FRAME_DATA:
        return take_data(server, request);
    case FRAME_CHECK:
        return check_upload(server, request);
    case FRAME_RUN:
        return server->checked_bytes || refuse(server, "there is no upload");
    case FRAME_BOOT:
        return check_image(server);
    case FRAME_GOODBYE:
        return true;
    default:
        return refuse(server, "it knows no request %u", (uint32_t)request->kind);
    }
}

static void answer(struct server *server, uint32_t number, bool granted, const char *text)
{
    server->answer = (struct frame){
        .kind = granted ? FRAME_YES : FRAME_NO,
        .number = number,
        .argument = LINK_PROTOCOL | server->traits,
        .payload = text,
        .payload_bytes = (uint32_t)strlen(text),
    };
    send_frame(server, &server->answer);
    server->heard_us = now_us(server);
}

static enum server_event serve(struct server *server, const struct frame *request)
{
    if (request->kind == FRAME_HELLO) {
        server->in_session = true;
        server->session = request->number;
        server->baud = server->baud ? server->baud : UART_DEFAULT_BAUD;
        server->checked_bytes = 0;
        answer(server, request->number, true, server->banner);
        return SERVER_NOTHING;
    }
    if (!server->in_session || request->kind >= FRAME_TEXT)
        return SERVER_NOTHING;
    if (request->number == server->answer.number) {
        answer(server, request->number, server->answer.kind == FRAME_YES, server->answer.payload);
        return SERVER_NOTHING;
    }
    const bool granted = grant(server, request);
    answer(server, request->number, granted, granted ? "" : server->reason);
    if (granted && request->kind == FRAME_BAUD) {
        server->baud = request->argument;
        set_baud(server, server->baud);
    }
    if (granted && request->kind == FRAME_RUN) {
        server->suite_bytes = server->checked_bytes;
        server->resume_after = request->argument;
        server->text_number = request->number;
        return SERVER_RUN;
    }
    const bool boots = granted && request->kind == FRAME_BOOT;
    for (uint32_t i = 1; boots && i < BOOT_ANSWERS; i++)
        send_frame(server, &server->answer);
    if (boots || request->kind == FRAME_GOODBYE)
        end_session(server);
    return boots ? SERVER_BOOT : SERVER_NOTHING;
}

/* Outside a session no byte is taken ahead, since the console reads the UART too. */
static bool next_byte(struct server *server, uint8_t *byte)
{
    if (server->burst_taken == server->burst_count) {
        if (!server->in_session)
            return uart_get(server->uart, byte);
        server->burst_taken = 0;
        server->burst_count = uart_get_burst(server->uart, server->burst);
    }
    if (server->burst_count)
        *byte = server->burst[server->burst_taken++];
    return server->burst_count != 0;
}

static enum frame_event receive(struct server *server, uint8_t *byte, struct frame *frame)
{
    if (!next_byte(server, byte)) {
        bus_delay_us(server->uart->bus, POLL_US);
        return FRAME_EVENT_NONE;
    }
    server->received_bytes++;
    return frame_decode(&server->decoder, *byte, frame);
}

enum server_event server_poll(struct server *server, uint8_t *key)
{
    struct frame frame;
    const enum frame_event event = receive(server, key, &frame);
    if (event == FRAME_EVENT_FRAME)
        return serve(server, &frame);
    if (!server->in_session)
        return event == FRAME_EVENT_TEXT ? SERVER_KEY : SERVER_NOTHING;
    if (event == FRAME_EVENT_DAMAGED)
        send_frame(server, &(struct frame){ .kind = FRAME_AGAIN });
    if (server->burst_taken == server->burst_count && now_us(server) - server->heard_us > LINK_IDLE_MS * UINT64_C(1000))
        end_session(server);
    return SERVER_NOTHING;
}

/* Waits a while for the host to acknowledge. A host that waits for text says hello now and then, to find out whether
 * the board has rebooted; that is not answered. Another host's hello ends the session. */
static bool is_acknowledged(struct server *server, uint32_t number)
{
    const uint64_t deadline = now_us(server) + RESEND_US;
    while (server->in_session && now_us(server) < deadline) {
        uint8_t byte;
        struct frame frame;
        if (receive(server, &byte, &frame) != FRAME_EVENT_FRAME)
            continue;
        if (frame.kind == FRAME_YES && frame.number == number)
            return true;
        if (frame.kind == FRAME_AGAIN)
            return false;
        if (frame.kind == FRAME_RUN && frame.number == server->answer.number)
            send_frame(server, &server->answer);
        if (frame.kind == FRAME_GOODBYE)
            serve(server, &frame);
        if (frame.kind == FRAME_HELLO && frame.number != server->session)
            end_session(server);
    }
    return false;
}

/* The host has been silent for long: it is gone, or the line has stalled. Listens at the default rate, at which anyone
 * calls. If our own host is heard, the run goes on as if nothing had happened. Enter, Ctrl-C or another host ends the
 * session. */
static void await_any_caller(struct server *server)
{
    set_baud(server, UART_DEFAULT_BAUD);
    for (const uint64_t deadline = now_us(server) + LISTENING_US; now_us(server) < deadline;) {
        uint8_t byte;
        struct frame frame;
        const enum frame_event event = receive(server, &byte, &frame);
        const bool hello = event == FRAME_EVENT_FRAME && frame.kind == FRAME_HELLO;
        if (hello && frame.number == server->session) {
            set_baud(server, server->baud);
            return;
        }
        if (hello || (event == FRAME_EVENT_TEXT && (byte == '\r' || byte == '\n' || byte == CONTROL_C)))
            break;
    }
    end_session(server);
}

static void deliver(struct server *server, enum frame_kind kind, const char *text, uint32_t length)
{
    const struct frame frame = {
        .kind = kind, .number = ++server->text_number, .payload = text, .payload_bytes = length
    };
    uint64_t deadline = now_us(server) + PATIENCE_US;
    while (server->in_session) {
        send_frame(server, &frame);
        if (is_acknowledged(server, frame.number))
            break;
        if (server->in_session && now_us(server) >= deadline) {
            await_any_caller(server);
            deadline = now_us(server) + PATIENCE_US;
        }
    }
    server->heard_us = now_us(server);
}

void server_send(struct server *server, const char *text, size_t length)
{
    for (size_t sent = 0; sent < length; sent += TEXT_BYTES)
        deliver(server, FRAME_TEXT, text + sent, (uint32_t)(length - sent < TEXT_BYTES ? length - sent : TEXT_BYTES));
}

void server_finish(struct server *server)
{
    deliver(server, FRAME_DONE, NULL, 0);
}
