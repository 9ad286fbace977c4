#include "base/random.h"
#include "harness/link/frame.h"
#include "tests/unit.h"

static uint8_t payload[FRAME_MAX_PAYLOAD];

static struct frame random_frame(struct random *random, uint32_t longest)
{
    struct frame frame = { .kind = FRAME_DATA, .payload = payload };
    frame.number = random_next(random);
    frame.argument = random_next(random);
    frame.payload_bytes = random_below(random, longest + 1);
    for (uint32_t i = 0; i < frame.payload_bytes; i++)
        payload[i] = (uint8_t)random_next(random);
    return frame;
}

/* Fails if any other frame than `wanted` comes out. */
static uint32_t count_arrivals(struct frame_decoder *decoder, const uint8_t *wire, uint32_t length,
                               const struct frame *wanted)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < length; i++) {
        struct frame found;
        if (frame_decode(decoder, wire[i], &found) != FRAME_EVENT_FRAME)
            continue;
        assert_true(found.kind == wanted->kind && found.number == wanted->number && found.argument == wanted->argument);
        assert_int_equal(found.payload_bytes, wanted->payload_bytes);
        assert_memory_equal(found.payload, wanted->payload, found.payload_bytes);
        count++;
    }
    return count;
}

static void a_frame_arrives_after_any_noise(void **state)
{
    (void)state;
    struct random random = { 1 };
    struct frame_decoder decoder = { 0 };
    for (uint32_t round = 0; round < 500; round++) {
        uint8_t wire[FRAME_MAX_WIRE_BYTES];
        const struct frame frame = random_frame(&random, FRAME_MAX_PAYLOAD);
        for (uint32_t i = 0; i < sizeof wire; i++)
            wire[i] = (uint8_t)(round % 2 ? random_next(&random) : i ? 'x' : FRAME_START);
        assert_int_equal(count_arrivals(&decoder, wire, random_below(&random, sizeof wire), &frame), 0);
        const uint32_t length = frame_encode(&frame, wire);
        assert_null(memchr(wire, '\n', length));
        assert_null(memchr(wire, '\r', length));
        assert_int_equal(count_arrivals(&decoder, wire, length, &frame), 1);
    }
}

static void no_flipped_bit_or_dropped_byte_gets_through(void **state)
{
    (void)state;
    struct random random = { 2 };
    for (uint32_t round = 0; round < 20; round++) {
        uint8_t wire[FRAME_MAX_WIRE_BYTES];
        const struct frame frame = random_frame(&random, 100);
        const uint32_t length = frame_encode(&frame, wire);
        for (uint32_t bit = 0; bit < 8 * length; bit++) {
            wire[bit / 8] ^= 1 << bit % 8;
            assert_int_equal(count_arrivals(&(struct frame_decoder){ 0 }, wire, length, &frame), 0);
            wire[bit / 8] ^= 1 << bit % 8;
        }
        for (uint32_t dropped = 0; dropped < length; dropped++) {
            struct frame_decoder decoder = { 0 };
            assert_int_equal(count_arrivals(&decoder, wire, dropped, &frame), 0);
            assert_int_equal(count_arrivals(&decoder, wire + dropped + 1, length - dropped - 1, &frame), 0);
        }
    }
}

/* A card is written once, so a later command must still reach this firmware. */
static void the_wire_format_stays(void **state)
{
    (void)state;
    static const uint8_t wanted[] = {
        0xc0, 3, 1, 2, 0, 0, 0xf8, 0x2d, 0, 0, 0, 0xf8, 0xe0, 0x4a, 0xc6, 0x17, 0x3e, 0xc1
    };
    const struct frame frame = {
        .kind = FRAME_DATA, .number = 0x0201, .argument = 0x0d, .payload = "\xc0", .payload_bytes = 1
    };
    uint8_t wire[FRAME_MAX_WIRE_BYTES];
    assert_int_equal(frame_encode(&frame, wire), sizeof wanted);
    assert_memory_equal(wire, wanted, sizeof wanted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_arrives_after_any_noise),
        cmocka_unit_test(no_flipped_bit_or_dropped_byte_gets_through),
        cmocka_unit_test(the_wire_format_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
