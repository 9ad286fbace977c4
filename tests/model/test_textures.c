/* The texture path and the TFU: the examples of docs/hardware/textures.md, and each thing that the model must name.
 * Mesa's recorded jobs in tests/evidence cover the results of right lookups. */
#include "model/texture/levels.h"
#include "model/texture/types.h"
#include "tests/model/rig.h"
#include "tests/unit.h"

#include "hal/v3d/transfer.h"

static void levels_lie_where_mesa_puts_them(void **state)
{
    (void)state;
    static const struct {
        struct model_chain chain;
        uint32_t last, addresses[9];
    } examples[] = {
        { { 0x2b000, { 300, 260, 1 }, 4 }, 8, { 0x2b000, 0x15c00, 0x5c00, 0x1c00, 0xc00, 0x800, 0x700, 0x6c0, 0x680 } },
        { { 0x56000, { 500, 460, 1 }, 4 },
          8,
          { 0x56000, 0x16000, 0x6000, 0x2000, 0x1000, 0xc00, 0xb00, 0xac0, 0xa80 } },
        { { 0x1000, { 20, 12, 6 }, 4 }, 4, { 0x1000, 0x800, 0x700, 0x6c0, 0x680 } },
        { { 0x280, { 100, 1, 1 }, 4, .is_1d = true }, 6, { 0x280, 0x180, 0x100, 0xc0, 0x80, 0x40, 0 } },
        { { 0x1000, { 100, 60, 1 }, 8, { 4, 4 } }, 6, { 0x1000, 0xc00, 0xb00, 0xac0, 0xa80, 0xa40, 0xa00 } },
    };
    struct model_level levels[TEXTURE_MOST_LEVELS];
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        model_chain_lay_out(&examples[i].chain, examples[i].last, levels);
        for (uint32_t level = 0; level <= examples[i].last; level++)
            assert_int_equal(levels[level].address, examples[i].addresses[level]);
    }
    model_chain_lay_out(&examples[1].chain, 1, levels);
    assert_int_equal(levels[1].tiling.format, V3D_MEMORY_UIF_XOR);
}

/* Random blocks of ASTC and in each of ETC2's modes, and what Mesa 25.0.7's decoders give for their texel (1, 2). */
static void blocks_decode_as_in_mesa(void **state)
{
    (void)state;
    static const struct {
        uint32_t type;
        const char *block;
        uint8_t colour[4];
    } examples[] = {
        { 77, "\x11\xa5\x99\xbe\x0c\xa0\xa7\xeb\x8b\xf2\xa1\x8a\x90\x89\x65\x60", { 130, 171, 231, 160 } },
        { 76, "\x82\x4b\x34\x91\x5e\x65\xf4\x9e\x28\x03\xc0\x07\x26\x6b\x2f\x71", { 108, 124, 53, 255 } },
        { 77, "\x92\xb0\x7a\x61\x44\x34\x92\xbb\xab\x4e\x9a\xc0\x3c\xaf\x76\x62", { 183, 183, 183, 45 } },
        { 71, "\x0b\x22\x90\x64\x5d\x94\xc3\x7e\x0b\x12\x9f\x13\x06\x73\x58\x3c", { 193, 193, 193, 255 } },
        { 69, "\x1f\xf7\x0a\xdf\xac\xb6\xee\xf7\x85\x92\xe3\x01\x19\xeb\x53\xf9", { 142, 45, 190, 187 } },
        { 70, "\x15\x6c\x83\x0c\x77\x63\xb9\x2d\x51\xb1\xb3\xe3\x94\xb4\xfd\x7f", { 196, 171, 196, 141 } },
        { 76, "\xef\x99\xf4\x9e\xc2\x35\x02\xb8\xf0\x50\x7b\x83\x11\x53\xe5\xbe", { 0, 238, 33, 255 } },
        { 69, "\xfc\xfd\xa6\xc9\x7a\xda\x7b\x7d\xbf\x00\x4e\xac\x12\x67\x16\x94", { 0, 172, 103, 148 } },
        { 32, "\x45\x23\x98\x48\xdc\x5c\x94\x58", { 39, 5, 124, 255 } },
        { 33, "\x45\x23\x98\x48\xdc\x5c\x94\x58", { 37, 4, 127, 255 } },
        { 38, "\x45\x23\x98\x48\xdc\x5c\x94\x58\x1f\x7c\x58\xd7\x41\x1e\xa9\xe1", { 96, 170, 170, 43 } },
        { 32, "\x00\x62\x08\x27\x23\xe9\xcd\x43", { 0, 98, 0, 255 } },
        { 32, "\xfb\x5d\x50\xd7\xba\xe4\x30\xd9", { 69, 0, 205, 255 } },
        { 33, "\x1a\xdd\xc8\xd4\xc2\xf8\xad\x23", { 0, 0, 0, 0 } },
        { 32, "\x7d\xc3\x07\x3b\x43\xbf\xb2\x6f", { 216, 139, 189, 255 } },
        { 32, "\x45\x0c\x03\xd6\xa4\x36\x14\x28", { 168, 202, 168, 255 } },
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        uint32_t channels[4];
        uint8_t colour[4];
        const struct model_texture_type *type = &model_texture_types[examples[i].type];
        model_type_decode(type, false, (const uint8_t *)examples[i].block, 1, 2, channels);
        model_texel_pack(type->format, channels, colour);
        assert_memory_equal(colour, examples[i].colour, sizeof colour);
    }
}

enum {
    IMAGE = RIG_BUFFER + 0x1000, /* 4 x 4 texels of one word, each its own number */
    RECORD = RIG_BUFFER + 0x100,
    SAMPLER = RIG_BUFFER + 0x120,
    SAMPLER_BIT = 8 * (SAMPLER - RECORD), /* the two records as one run of bits */
    R32_UINT = 109,
};

static void set_bits(struct rig *rig, uint32_t low, uint32_t width, uint32_t value)
{
    uint32_t *words = rig->buffer + (RECORD - RIG_BUFFER) / 4;
    for (uint32_t i = 0, bit = low; i < width; i++, bit++)
        words[bit / 32] = (words[bit / 32] & ~(1u << bit % 32)) | ((value >> i) & 1) << bit % 32;
}

static void make_image(struct rig *rig)
{
    for (uint32_t i = 0; i < 16; i++)
        rig->buffer[(IMAGE - RIG_BUFFER) / 4 + i] = 100 + i;
    set_bits(rig, 0, 32, IMAGE);
    set_bits(rig, 58, 14, 4);
    set_bits(rig, 72, 14, 4);
    set_bits(rig, 86, 14, 1);
    set_bits(rig, 100, 7, R32_UINT);
    set_bits(rig, 108, 3, 2);
    set_bits(rig, SAMPLER_BIT, 3, 7);
}

#define WORD "nop; nop; wrtmuc\n"
#define PLACE ADDRESSES "and rf4, rf11, 3; nop\nshr rf5, rf11, 2; nop\n"
#define ROW "mov tmut, rf5; nop\n"
#define FINISH SWITCH POP(rf6) STORE(rf6) END
#define FETCH PLACE WORD WORD ROW "mov tmusf, rf4; nop\n"
#define SAMPLE(launch) PLACE WORD WORD WORD ROW "mov " #launch ", rf4; nop\n" FINISH
#define IMAGE_STORE(data) PLACE WORD WORD data ROW "mov tmusf, rf4; nop\n" WAIT END
#define FETCHING                                                                                                       \
    {                                                                                                                  \
        RIG_BUFFER, RECORD | 1, 5                                                                                      \
    }
#define STORING                                                                                                        \
    {                                                                                                                  \
        RIG_BUFFER, RECORD, 5                                                                                          \
    }
#define SAMPLING(p2)                                                                                                   \
    {                                                                                                                  \
        RIG_BUFFER, RECORD | 1, SAMPLER | 1, p2                                                                        \
    }

static void a_fetch_reads_each_lanes_texel(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V71);
    rig_load(rig, &(struct rig_program){ FETCH FINISH, FETCHING });
    make_image(rig);
    set_bits(rig, 72, 14, 3); /* so the last row is outside */
    assert_succeeds(rig, rig_start(rig));
    for (uint32_t lane = 0; lane < 16; lane++)
        assert_int_equal(rig->buffer[lane], lane < 12 ? 100 + lane : 0);
    assert_int_equal(model_counts(rig->model).guesses, 1);
    rig_close(rig);
}

static void bad_records_and_lookups_are_named(void **state)
{
    (void)state;
    /* clang-format off */
    static const struct {
        const char *wanted; /* NULL if it is right */
        struct rig_program program;
        uint32_t low, width, value; /* a change to the records */
    } examples[] = {
        { NULL, { SAMPLE(tmuslod), SAMPLING(0xf00000) } },
        { NULL, { IMAGE_STORE("mov tmud, rf11; nop\n"), STORING } },
        { "has the undefined type 127", { FETCH FINISH, FETCHING }, 100, 7, 127 },
        { "a type that the model cannot decode: 39", { FETCH FINISH, FETCHING }, 100, 7, 39 },
        { "has a width or height of 0", { FETCH FINISH, FETCHING }, 58, 14, 0 },
        { "has the undefined swizzle 6", { FETCH FINISH, FETCHING }, 111, 3, 6 },
        { "has the untried bit 0", { FETCH FINISH, FETCHING }, 0, 1, 1 },
        { "a base level above its last", { FETCH FINISH, FETCHING }, 124, 4, 1 },
        { "UIF level 0 of unstated padding", { FETCH FINISH, FETCHING }, 58, 28, 64 | 64 << 14 },
        { "level 0 of the texture whose record is at 0x20100 uses the unmapped address 0x70000", { FETCH FINISH, FETCHING }, 0, 32, RIG_UNMAPPED },
        { "texel (2, 3, 0) of level 0, layer 0 lies at byte 32760 of buffer", { FETCH FINISH, FETCHING }, 0, 32, RIG_BUFFER + 0x7fc0 },
        { "a texture record uses the unmapped address", { FETCH FINISH, { RIG_BUFFER, RIG_UNMAPPED | 1, 5 } } },
        { "has the undefined wrap mode 5", { SAMPLE(tmuslod), SAMPLING(0xf00000) }, SAMPLER_BIT + 51, 3, 5 },
        { "has the undefined border colour 3", { SAMPLE(tmuslod), SAMPLING(0xf00000) }, SAMPLER_BIT + 58, 3, 3 },
        { "type 109 are filtered", { SAMPLE(tmuslod), SAMPLING(0xf00000) }, SAMPLER_BIT, 1, 0 },
        { "names no sampler", { SAMPLE(tmuslod), { RIG_BUFFER, RECORD | 1, 1, 0xf00000 } } },
        { "leaves the level of detail to the TMU", { SAMPLE(tmus), SAMPLING(0xf00000) } },
        { "lacks tmur", { SAMPLE(tmuscm), SAMPLING(0xf00002) } },
        { "has the untried bit 4", { SAMPLE(tmuslod), SAMPLING(0xf00010) } },
        { "a config bit or an operand that is for sampling", { SAMPLE(tmusf), SAMPLING(0xf00002) } },
        { "16-bit results fill two words", { FETCH FINISH, { RIG_BUFFER, RECORD | 4, 4 } } },
        { "has no wrtmuc", { PLACE "mov tmusf, rf4; nop\n" FINISH } },
        { "T2: ", { FETCH POP(rf6) STORE(rf6) END, FETCHING } },
        { "R39: ", { FETCH WORD WORD ROW "mov tmusf, rf4; nop\n" FINISH, { RIG_BUFFER, RECORD | 15, 5, RECORD | 1, 5 }, .threads = 4 } },
        { "a texel of 4 bytes has 2 tmud writes", { IMAGE_STORE("mov tmud, rf11; nop\nmov tmud, rf11; nop\n"), STORING } },
        { "an undefined value reaches stored data", { IMAGE_STORE("mov tmud, rf20; nop\n"), STORING } },
        { "rf20 was never written", { PLACE WORD WORD ROW "mov tmusf, rf20; nop\n" FINISH, FETCHING } },
        { NULL, { PLACE WORD WORD ROW "mov tmusf, rf20; nop\n" SWITCH POP(rf6) END, FETCHING } },
        { "was stored by this job", { ADDRESSES STORE(rf11) FETCH FINISH, { RECORD, RIG_BUFFER, RECORD | 1, 5 } } },
    };
    /* clang-format on */
    for (enum qpu_version version = QPU_V42; version <= QPU_V71; version += QPU_V71 - QPU_V42) {
        struct rig *rig = rig_up(version);
        for (size_t i = 0; i < COUNT_OF(examples); i++) {
            rig_load(rig, &examples[i].program);
            make_image(rig);
            set_bits(rig, examples[i].low, examples[i].width, examples[i].value);
            rig->error.message[0] = '\0';
            if (rig_start(rig) != !examples[i].wanted)
                fail_msg("example %u: %s", (unsigned)i, rig->error.message);
            assert_contains(rig->error.message, examples[i].wanted ? examples[i].wanted : "");
        }
        rig_close(rig);
    }
}

/* A raster of RGBA8 texels at the start of the buffer goes to a level 0 at 0x4000. `layout` is the hardware's code. */
static struct v3d_transfer transfer_of(enum qpu_version version, uint32_t side, uint32_t layout, uint32_t mip_levels)
{
    struct v3d_transfer transfer = {
        .iia = RIG_BUFFER, .iis = side, .ioa = RIG_BUFFER + 0x4000, .ios = side << 16 | side
    };
    transfer.icfg = version == QPU_V42 ? 4 << 9 | mip_levels << 5 : 4 << 16;
    transfer.ioa |= version == QPU_V42 ? layout << 3 : 0;
    transfer.ioc = divide_up(side, 8) << 16 | layout << 12 | mip_levels << 4;
    return transfer;
}

static bool run_transfer(struct rig *rig, const struct v3d_transfer *transfer)
{
    return v3d_run_transfer(&rig->v3d, transfer, 1000000, &rig->measurement, &rig->error);
}

static void the_tfu_tiles_an_image_and_makes_its_levels(void **state)
{
    (void)state;
    for (enum qpu_version version = QPU_V42; version <= QPU_V71; version += QPU_V71 - QPU_V42) {
        struct rig *rig = rig_up(version);
        rig_load(rig, &(struct rig_program){ END });
        for (uint32_t i = 0; i < 40 * 40; i++)
            rig->buffer[i] = 2 * (i % 40) | 2 * (i / 40) << 8;
        const struct v3d_transfer transfer = transfer_of(version, 40, 6, 1);
        assert_succeeds(rig, run_transfer(rig, &transfer));
        const uint32_t *top = rig->buffer + 0x4000 / 4, *second = top - 32 * 24;
        assert_int_equal(top[0x100 / 4], 2 * 8);
        assert_int_equal(top[0x400 / 4], 2 * 8 << 8);
        assert_int_equal(top[0x1400 / 4], 2 * 32);
        assert_int_equal(second[0x100 / 4], (2 * 16 + 1) | 1 << 8);
        assert_succeeds(rig, rig_start(rig));
        rig_close(rig);
    }
}

static bool drop_writes(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value)
{
    (void)value;
    return access != RIG_WRITE || address != *(const uint64_t *)rig->tap_context;
}

static void bad_transfers_are_named(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V42);
    rig_load(rig, &(struct rig_program){ END });
    const struct v3d_transfer good = transfer_of(QPU_V42, 8, 4, 0);
    const struct {
        const char *wanted;
        struct v3d_transfer transfer;
    } examples[] = {
        { "8 x 8 texels of 4 bytes do not fit the destination's layout 3", transfer_of(QPU_V42, 8, 3, 0) },
        { "which V3D 4.2 cannot write", transfer_of(QPU_V42, 8, 0, 0) },
        { "the image has 0 x 0 texels", transfer_of(QPU_V42, 0, 4, 0) },
        { "by TFU", { good.icfg, RIG_UNMAPPED, 8, .ioa = good.ioa, .ios = good.ios } },
        { "reads ahead of its source",
          { good.icfg, RIG_BUFFER + 0x8000 - 256 - 8, 8, .ioa = good.ioa, .ios = good.ios } },
        { "is not aligned to 256", { good.icfg, good.iia, 8, .ioa = good.ioa + 64, .ios = good.ios } },
        { "a store changes code", { good.icfg, good.iia, 8, .ioa = RIG_CODE | 4 << 3, .ios = good.ios } },
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        assert_false(run_transfer(rig, &examples[i].transfer));
        assert_contains(rig->error.message, examples[i].wanted);
        assert_succeeds(rig, run_transfer(rig, &good));
    }

    /* What the TFU wrote is not in the caches. */
    uint64_t slice_control = 0xfec04024;
    rig->tap = drop_writes;
    rig->tap_context = &slice_control;
    assert_false(rig_start(rig));
    assert_contains(rig->error.message, "no invalidate");
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_lie_where_mesa_puts_them),
        cmocka_unit_test(blocks_decode_as_in_mesa),
        cmocka_unit_test(a_fetch_reads_each_lanes_texel),
        cmocka_unit_test(bad_records_and_lookups_are_named),
        cmocka_unit_test(the_tfu_tiles_an_image_and_makes_its_levels),
        cmocka_unit_test(bad_transfers_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
