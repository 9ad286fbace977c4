/* Packets against bytes that Mesa's v3dv submits (docs/hardware/control-lists.md, section 11), and the table itself. */
#include "base/random.h"
#include "hal/v3d/packet_forms.h"
#include "tests/unit.h"

#include <stdio.h>

enum {
    V42 = V3D_DIALECT_42,
    V71 = V3D_DIALECT_71_EARLY | V3D_DIALECT_71_LATE,
};

static const enum v3d_dialect dialects[] = { V3D_DIALECT_42, V3D_DIALECT_71_EARLY, V3D_DIALECT_71_LATE };

/* clang-format off */
#define FRAME .width = 64, .height = 64, .targets = 1, .tile_width_code = 3, .tile_height_code = 3
#define SWITCHES { 1, 1, 1, .line_shape = 1, .depth_function = V3D_ALWAYS, .first_provokes = 1, .z_clipping = 2 }
#define TARGET { .clear = { 0xffff0000 }, .stride = 32, .type_and_clamp = 8 }
static const struct {
    uint32_t dialects;
    const char *bytes;
    struct v3d_packet packet;
} examples[] = {
    { V42 | V71, "7700", { V3D_PACKET_LAYERS, .count = 1 } },
    { V42, "78000000003f003f00", { V3D_PACKET_BIN_MODE, .mode = { FRAME } } },
    { V71, "78001b00003f003f00", { V3D_PACKET_BIN_MODE, .mode = { FRAME } } },
    { V42, "60177020", { V3D_PACKET_SWITCHES, .switches = SWITCHES } },
    { V71, "601770a0", { V3D_PACKET_SWITCHES, .switches = SWITCHES } },
    { V42 | V71, "6b0000000040004000", { V3D_PACKET_CLIP_WINDOW, .window = { 0, 0, 64, 64 } } },
    { V42 | V71, "6c0020000000200000", { V3D_PACKET_VIEWPORT_OFFSET, .viewport_offset = { 0x2000, 0x2000 } } },
    { V42 | V71, "5b0f00803f", { V3D_PACKET_SAMPLE_STATE, .samples = { 15, 1.0f } } },
    { V42 | V71, "24040300000000000000", { V3D_PACKET_DRAW, .draw = { V3D_TRIANGLES, 3 } } },
    { V42, "790040004000400000", { V3D_PACKET_RENDER_MODE, .mode = { FRAME, .no_early_z = 1 } } },
    { V71, "79004000400040b001", { V3D_PACKET_RENDER_MODE, .mode = { FRAME, .no_early_z = 1 } } },
    { V42, "79030000ffff000000", { V3D_PACKET_TARGET_PART_1, .target = TARGET } },
    { V71, "7902007c400000ffff", { V3D_PACKET_TARGET_PART_1, .target = TARGET } },
    { V42, "798100000000000000", { V3D_PACKET_COLOUR_TYPES, .colours = { { .type = V3D_INTERNAL_8 } } } },
    { V42, "7902000000803f0000", { V3D_PACKET_ZS_CLEAR, .zs_clear = { 1.0f } } },
    { V71, "7901000000803f0000", { V3D_PACKET_ZS_CLEAR, .zs_clear = { 1.0f } } },
    { V42 | V71, "7a0000010101100000", { V3D_PACKET_SUPERTILES, .supertiles = { 1, 1, 1, 1, 1, 1 } } },
    { V42, "1903", { V3D_PACKET_CLEAR, .clear = { 1, 1 } } },
    { V71, "19", { V3D_PACKET_CLEAR, .clear = { 1, 1 } } },
    { V42 | V71, "1d00b005001000000000000200",
      { V3D_PACKET_STORE, .transfer = { .image_format = V3D_IMAGE_RGBA8, .stride = 256, .address = 0x20000,
                                        .clear = 1 } } },
};
/* clang-format on */

static void packets_have_the_bytes_of_mesa(void **state)
{
    (void)state;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        for (size_t d = 0; d < COUNT_OF(dialects); d++) {
            const enum v3d_dialect dialect = dialects[d];
            uint8_t bytes[V3D_PACKET_MOST_BYTES] = { 0 };
            char text[2 * V3D_PACKET_MOST_BYTES + 1];
            if (!(examples[i].dialects & dialect))
                continue;
            assert_true(v3d_packet_pack(dialect, &examples[i].packet, bytes, &error));
            for (size_t at = 0; at < v3d_packet_length(dialect, examples[i].packet.kind); at++)
                snprintf(text + 2 * at, 3, "%02x", bytes[at]);
            assert_string_equal(text, examples[i].bytes);
        }
}

/* Fields that overlapped, or that lay past the end, would not come back. */
static void check_round_trip(enum v3d_dialect dialect, enum v3d_packet_kind kind, struct random *random)
{
    uint8_t noise[V3D_PACKET_MOST_BYTES], bytes[V3D_PACKET_MOST_BYTES] = { 0 };
    struct v3d_packet first, second;
    struct error error;
    enum v3d_packet_kind found;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)random_below(random, 256);
    v3d_packet_unpack(dialect, kind, noise, &first);
    assert_true(v3d_packet_pack(dialect, &first, bytes, &error));
    assert_true(v3d_packet_unpack(dialect, kind, bytes, &second));
    assert_memory_equal(&first, &second, sizeof first);
    if (kind < V3D_RECORD_SHADER) {
        assert_true(v3d_packet_identify(dialect, bytes[0], bytes[1], &found, &error));
        assert_int_equal(found, kind);
    }
}

static void every_packet_comes_back(void **state)
{
    (void)state;
    struct random random = { 1 };
    for (size_t d = 0; d < COUNT_OF(dialects); d++)
        for (enum v3d_packet_kind kind = 0; kind < V3D_PACKET_KINDS; kind++)
            for (int round = 0; round < 20 && v3d_packet_length(dialects[d], kind); round++)
                check_round_trip(dialects[d], kind, &random);
}

static void what_does_not_fit_is_named(void **state)
{
    (void)state;
    uint8_t bytes[V3D_PACKET_MOST_BYTES];
    struct error error;
    enum v3d_packet_kind kind;
    struct v3d_packet packet = { V3D_PACKET_SHADERS, .shaders = { .address = 0x1010 } };
    assert_false(v3d_packet_pack(V3D_DIALECT_42, &packet, bytes, &error));
    assert_string_equal(error.message, "GL Shader State cannot hold 0x1010 in shaders.address");
    packet = (struct v3d_packet){ V3D_PACKET_LAYERS, .count = 0 };
    assert_false(v3d_packet_pack(V3D_DIALECT_42, &packet, bytes, &error));
    packet = (struct v3d_packet){ V3D_PACKET_DEPTH_BOUNDS };
    assert_false(v3d_packet_pack(V3D_DIALECT_42, &packet, bytes, &error));
    assert_false(v3d_packet_identify(V3D_DIALECT_42, 65, 0, &kind, &error));
    assert_string_equal(error.message, "opcode 65 (tessellation) is not supported");
    assert_false(v3d_packet_unpack(V3D_DIALECT_42, V3D_PACKET_DRAW_TILE, (const uint8_t[]){ 21, 1 }, &packet));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_have_the_bytes_of_mesa),
        cmocka_unit_test(every_packet_comes_back),
        cmocka_unit_test(what_does_not_fit_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
