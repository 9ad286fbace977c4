#include "harness/link/frame.h"

#include "harness/suite/checksum.h"

enum {
    ESCAPE = 0xf8,
    ESCAPE_FLIP = 0x20,
    NUMBER_OFFSET = 1,
    ARGUMENT_OFFSET = 5,
    HEADER_BYTES = 9,
    CHECKSUM_BYTES = FRAME_OVERHEAD - HEADER_BYTES,
    IMAGE_MAGIC_OFFSET = 56,
    IMAGE_HEADER_BYTES = 64,
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words go on the wire as they lie in memory");

/* Beside our own three: what telnet and software flow control would take for themselves, and the ends of lines, so
 * that a frame that has lost its start is never run as a command. */
static bool needs_escape(uint8_t byte)
{
    static const uint8_t special[] = { FRAME_START, FRAME_END, ESCAPE, 0xff, 0x11, 0x13, '\r', '\n' };
    return memchr(special, byte, sizeof special) != NULL;
}

static uint32_t add_escaped(uint8_t *wire, uint32_t length, const void *bytes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t byte = ((const uint8_t *)bytes)[i];
        const bool escaped = needs_escape(byte);
        if (escaped)
            wire[length++] = ESCAPE;
        wire[length++] = escaped ? byte ^ ESCAPE_FLIP : byte;
    }
    return length;
}

uint32_t frame_encode(const struct frame *frame, uint8_t wire[FRAME_MAX_WIRE_BYTES])
{
    uint8_t header[HEADER_BYTES] = { (uint8_t)frame->kind };
    memcpy(header + NUMBER_OFFSET, &frame->number, sizeof frame->number);
    memcpy(header + ARGUMENT_OFFSET, &frame->argument, sizeof frame->argument);
    const uint32_t checksum =
        checksum_add(checksum_add(0, header, sizeof header), frame->payload, frame->payload_bytes);
    wire[0] = FRAME_START;
    uint32_t length = add_escaped(wire, 1, header, sizeof header);
    length = add_escaped(wire, length, frame->payload, frame->payload_bytes);
    length = add_escaped(wire, length, &checksum, sizeof checksum);
    wire[length] = FRAME_END;
    return length + 1;
}

static enum frame_event finish(const struct frame_decoder *decoder, struct frame *frame)
{
    if (decoder->count < FRAME_OVERHEAD || decoder->escaped)
        return FRAME_EVENT_DAMAGED;
    const uint32_t covered = decoder->count - CHECKSUM_BYTES;
    const uint32_t checksum = checksum_add(0, decoder->bytes, covered);
    if (memcmp(decoder->bytes + covered, &checksum, sizeof checksum) != 0)
        return FRAME_EVENT_DAMAGED;
    *frame = (struct frame){
        .kind = (enum frame_kind)decoder->bytes[0],
        .payload = decoder->bytes + HEADER_BYTES,
        .payload_bytes = covered - HEADER_BYTES,
    };
    memcpy(&frame->number, decoder->bytes + NUMBER_OFFSET, sizeof frame->number);
    memcpy(&frame->argument, decoder->bytes + ARGUMENT_OFFSET, sizeof frame->argument);
    return FRAME_EVENT_FRAME;
}

enum frame_event frame_decode(struct frame_decoder *decoder, uint8_t byte, struct frame *frame)
{
    const bool was_inside = decoder->inside;
    if (byte == FRAME_START) {
        decoder->inside = true;
        decoder->escaped = false;
        decoder->count = 0;
        return FRAME_EVENT_NONE;
    }
    if (byte == FRAME_END) {
        decoder->inside = false;
        return was_inside ? finish(decoder, frame) : FRAME_EVENT_DAMAGED;
    }
    /* No frame holds the end of a line, so Enter gets a person out of one that noise began. */
    if (!was_inside || byte == '\r' || byte == '\n') {
        decoder->inside = false;
        return FRAME_EVENT_TEXT;
    }
    if (decoder->count == sizeof decoder->bytes) {
        decoder->inside = false;
        return FRAME_EVENT_DAMAGED;
    }
    if (byte != ESCAPE)
        decoder->bytes[decoder->count++] = decoder->escaped ? byte ^ ESCAPE_FLIP : byte;
    decoder->escaped = byte == ESCAPE;
    return FRAME_EVENT_NONE;
}

bool link_is_image(const void *bytes, size_t count)
{
    return count >= IMAGE_HEADER_BYTES && memcmp((const char *)bytes + IMAGE_MAGIC_OFFSET, "ARM\x64", 4) == 0;
}
