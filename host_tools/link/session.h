/* The host's end of the link: requests and their retries, over a port (docs/board-farms.md). */
#ifndef HOST_TOOLS_LINK_SESSION_H
#define HOST_TOOLS_LINK_SESSION_H

#include "harness/link/frame.h"
#include "host_tools/link/port.h"
#include "host_tools/link/report_stream.h"

struct session {
    struct port port;
    const struct link_options *options;
    struct report_stream chatter; /* all that comes outside frames */
    char banner[100];
    uint32_t traits;
    bool stays_slow; /* the higher rate has failed */

    uint32_t id, number;
    struct frame_decoder decoder;
    uint8_t input[4096];
    size_t input_count, input_taken;
};

/* Opens the port, which the caller closes. `chatter` hears of a crash. */
MUST_USE bool session_open(struct session *session, const struct link_options *options,
                           const struct report_reader *chatter, struct error *error);

/* Says hello until the firmware answers, which stops what it was doing. Fails with ERROR_TIMEOUT after the options'
 * silence, saying what came in place of an answer. */
MUST_USE bool session_greet(struct session *session, struct error *error);

/* Greets, raises the rate and uploads, with a progress bar if standard error is a terminal. Starts over a few times
 * if the board stops answering. Fails with ERROR_DEVICE if it refuses. */
MUST_USE bool session_upload(struct session *session, const void *bytes, size_t count, struct error *error);

/* Repeats the request until it is answered. Fails with ERROR_TIMEOUT, or with ERROR_DEVICE if the answer is no. */
MUST_USE bool session_request(struct session *session, enum frame_kind kind, uint32_t argument, struct error *error);

/* After FRAME_RUN: passes the report on until it ends, or until the board turns out to have rebooted. Fails with
 * ERROR_TIMEOUT if the board stays silent. */
MUST_USE bool session_follow(struct session *session, struct report_stream *report, bool *rebooted,
                             struct error *error);

/* Gives the firmware back to its console. If that fails, it goes there by itself after LINK_IDLE_MS. */
void session_leave(struct session *session);

#endif
