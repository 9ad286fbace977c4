/* The frames that the host and the firmware exchange over a serial line (docs/board-farms.md).
 *
 * On the wire: FRAME_START; kind, number, argument, payload and the CRC-32 of all four, escaped; FRAME_END. Neither
 * marker occurs in UTF-8, so frames and a person's text can share the line. */
#ifndef HARNESS_LINK_FRAME_H
#define HARNESS_LINK_FRAME_H

#include "base/common.h"

enum {
    LINK_PROTOCOL = 1,
    LINK_IDLE_MS = 5000, /* with no request for this long, the firmware ends the session and takes its default rate */

    FRAME_START = 0xc0,
    FRAME_END = 0xc1,
    FRAME_MAX_PAYLOAD = 1024,
    FRAME_OVERHEAD = 13,
    FRAME_MAX_WIRE_BYTES = 2 + 2 * (FRAME_OVERHEAD + FRAME_MAX_PAYLOAD),
};

/* The argument of the answer to FRAME_HELLO. */
enum link_traits {
    LINK_PROTOCOL_MASK = 0xff,
    LINK_HAS_WATCHDOG = 0x100,
    LINK_HAS_V3D_71 = 0x200,
    LINK_IS_VIRT = 0x400, /* its images are linked for another address */
};

/* An answer carries the number of the frame that it answers. The values are part of the protocol. */
enum frame_kind {
    /* From the host. The firmware answers each with FRAME_YES or FRAME_NO, and a repeated one as it did before. */
    FRAME_HELLO = 1, /* starts the session that the number names; the answer gives the traits and a banner */
    FRAME_BAUD,      /* the argument is the rate that holds after the answer */
    FRAME_DATA,      /* the argument is the payload's offset in the upload */
    FRAME_CHECK,     /* the argument is the upload's length, the payload its CRC-32 */
    FRAME_RUN,       /* runs the checked upload as a suite, behind the test that the argument numbers */
    FRAME_BOOT,      /* starts the checked upload as an image */
    FRAME_GOODBYE,

    /* From the firmware, during a run. The host answers each with FRAME_YES. */
    FRAME_TEXT = 16,
    FRAME_DONE,

    FRAME_YES = 32,
    FRAME_NO,    /* the payload says why */
    FRAME_AGAIN, /* a damaged frame came; saves its sender the wait */
};

struct frame {
    enum frame_kind kind;
    uint32_t number, argument;
    const void *payload;
    uint32_t payload_bytes; /* at most FRAME_MAX_PAYLOAD */
};

/* Returns how many bytes it wrote. */
uint32_t frame_encode(const struct frame *frame, uint8_t wire[FRAME_MAX_WIRE_BYTES]);

/* A zeroed decoder is ready. */
struct frame_decoder {
    bool inside, escaped;
    uint32_t count;
    uint8_t bytes[FRAME_OVERHEAD + FRAME_MAX_PAYLOAD];
};

enum frame_event {
    FRAME_EVENT_NONE,
    FRAME_EVENT_TEXT, /* the byte belongs to no frame */
    FRAME_EVENT_DAMAGED,
    FRAME_EVENT_FRAME, /* its payload lasts until the next byte */
};

/* Takes any bytes at all. The kind of a whole frame may be one that this version does not know. */
enum frame_event frame_decode(struct frame_decoder *decoder, uint8_t byte, struct frame *frame);

/* Whether the bytes start with the arm64 boot header, as FRAME_BOOT needs. */
bool link_is_image(const void *bytes, size_t count);

#endif
