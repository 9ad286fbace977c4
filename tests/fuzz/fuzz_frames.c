/* Bytes on the serial line, taken by the firmware's end of the link. No mutation would get past a frame's checksum, so
 * SOUND_FRAME in the input stands for a whole frame: its kind, number, argument (3 bytes), length and payload follow.
 */
#include "harness/link/server.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

enum {
    SOUND_FRAME = '!',
    DESCRIPTION_BYTES = 7,
    UPLOAD_ROOM = 600,
    UART_FLAGS = 0x18,
    RECEIVE_EMPTY = 0x10,
    CLOCK_STEP_US = 5000,
};

struct line {
    LIST_OF(uint8_t) bytes;
    uint32_t taken;
    uint64_t now_us;
    struct frame_decoder replies;
    bool reply_is_damaged;
};

static uint32_t read32(void *context, uint64_t address)
{
    struct line *line = context;
    const bool is_empty = line->taken == line->bytes.count;
    if (address == UART_FLAGS)
        return is_empty ? RECEIVE_EMPTY : 0;
    return is_empty ? 0 : line->bytes.items[line->taken++];
}

static void write32(void *context, uint64_t address, uint32_t value)
{
    struct line *line = context;
    struct frame frame;
    const enum frame_event event = address ? FRAME_EVENT_NONE : frame_decode(&line->replies, (uint8_t)value, &frame);
    line->reply_is_damaged |= event == FRAME_EVENT_DAMAGED || event == FRAME_EVENT_TEXT;
}

static uint64_t now_us(void *context)
{
    return ((struct line *)context)->now_us;
}

static void delay_us(void *context, uint32_t microseconds)
{
    ((struct line *)context)->now_us += microseconds + CLOCK_STEP_US;
}

static void fill_line(struct line *line, const uint8_t *bytes, size_t size, struct arena *arena)
{
    for (size_t at = 0; at < size;) {
        uint8_t wire[FRAME_MAX_WIRE_BYTES] = { bytes[at] };
        uint32_t length = 1;
        const uint8_t *next = bytes + at;
        const size_t left = size - at++;
        if (*next == SOUND_FRAME && left >= DESCRIPTION_BYTES && left - DESCRIPTION_BYTES >= next[6]) {
            const struct frame frame = {
                .kind = next[1] % (FRAME_AGAIN + 2),
                .number = next[2],
                .argument = (uint32_t)(next[3] | next[4] << 8) | (uint32_t)next[5] << 24,
                .payload = next + DESCRIPTION_BYTES,
                .payload_bytes = next[6],
            };
            length = frame_encode(&frame, wire);
            at += DESCRIPTION_BYTES - 1 + frame.payload_bytes;
        }
        for (uint32_t i = 0; i < length; i++)
            LIST_PUSH(arena, &line->bytes, wire[i]);
    }
}

bool fuzz_one(struct file_contents *input, struct arena *arena, struct error *error)
{
    struct line *line = ARENA_NEW(arena, struct line);
    fill_line(line, (const uint8_t *)input->bytes, input->size, arena);
    const struct bus bus = {
        .context = line, .read32 = read32, .write32 = write32, .now_us = now_us, .delay_us = delay_us
    };
    const struct uart uart = { .bus = &bus, .hertz = 48000000 };
    struct server server = {
        .uart = &uart, .banner = "fuzz", .upload = calloc(UPLOAD_ROOM, 1), .upload_room = UPLOAD_ROOM
    };
    while (line->taken < line->bytes.count) {
        uint8_t key;
        const enum server_event event = server_poll(&server, &key);
        if (event == SERVER_RUN || event == SERVER_BOOT)
            fuzz_require(server.checked_bytes - 1 < UPLOAD_ROOM, "only a checked upload is started", error);
        if (event == SERVER_RUN) {
            server_send(&server, (const char *)server.upload, server.checked_bytes);
            server_finish(&server);
        }
    }
    free(server.upload);
    fuzz_require(!line->reply_is_damaged, "the firmware sends only whole frames", error);
    return true;
}
