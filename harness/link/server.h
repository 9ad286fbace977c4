/* The firmware's end of the link: it takes uploads from a host, and sends it the report. */
#ifndef HARNESS_LINK_SERVER_H
#define HARNESS_LINK_SERVER_H

#include "hal/board/uart.h"
#include "harness/link/frame.h"

/* Fill in the first six fields and zero the rest. */
struct server {
    const struct uart *uart;
    bool any_baud; /* as in an emulator, whose UART has no rate */
    uint32_t traits;
    const char *banner;
    uint8_t *upload; /* aligned to 8 */
    uint32_t upload_room;

    bool in_session;
    uint32_t session;
    uint64_t heard_us;
    uint32_t checked_bytes;  /* of the upload; 0 until it has been checked */
    uint32_t suite_bytes;    /* of the upload that ran last, until another overwrites it */
    uint32_t baud;           /* of the session */
    uint32_t received_bytes; /* all, of any kind; it wraps */
    uint32_t resume_after;   /* of the latest run */
    uint32_t text_number;
    struct frame answer; /* the latest */
    char reason[120];
    uint8_t burst[UART_BURST_BYTES];
    uint32_t burst_count, burst_taken;
    struct frame_decoder decoder;
};

enum server_event {
    SERVER_NOTHING,
    SERVER_KEY,  /* outside a session: a byte that belongs to no frame */
    SERVER_RUN,  /* run the upload, pass the report to `server_send`, and call `server_finish` */
    SERVER_BOOT, /* start the upload, which has an image's header */
};

/* Handles at most one byte of input, and ends a session that has gone idle. */
enum server_event server_poll(struct server *server, uint8_t *key);

/* Returns once the host has the text, even if the line stalls for minutes. The session ends after that, or when a
 * person or another host takes over. Outside a session this does nothing. */
void server_send(struct server *server, const char *text, size_t length);

void server_finish(struct server *server);

#endif
