/* Layouts and records, against what Mesa's own code gives (docs/hardware/textures.md, the examples marked [R]). */
#include "base/random.h"
#include "runtime/texture.h"
#include "tests/unit.h"

#include <stdlib.h>

static const struct runtime_format *format(const char *name)
{
    return runtime_format_named(name, strlen(name));
}

static struct runtime_image plan(struct runtime_image_shape shape)
{
    struct runtime_image image;
    struct error error;
    shape.format = shape.format ? shape.format : format("R8G8B8A8_UNORM");
    shape.layers = max_u32(shape.layers, 1);
    shape.samples = max_u32(shape.samples, 1);
    if (!runtime_image_plan(&shape, &image, &error))
        fail_msg("%s", error.message);
    return image;
}

static void levels_lie_where_mesa_puts_them(void **state)
{
    (void)state;
    static const struct {
        struct runtime_image_shape shape;
        uint32_t offsets[RUNTIME_MAX_LEVELS];
    } chains[] = {
        { { NULL, DIMENSION_2D, 300, 260, 1, .levels = 9 },
          { 0x2b000, 0x15c00, 0x5c00, 0x1c00, 0xc00, 0x800, 0x700, 0x6c0, 0x680 } },
        { { NULL, DIMENSION_2D, 500, 460, 1, .levels = 9 },
          { 0x56000, 0x16000, 0x6000, 0x2000, 0x1000, 0xc00, 0xb00, 0xac0, 0xa80 } },
        { { NULL, DIMENSION_3D, 20, 12, 6, .levels = 5 }, { 0x1000, 0x800, 0x700, 0x6c0, 0x680 } },
        { { NULL, DIMENSION_1D, 100, 1, 1, .levels = 7 }, { 0x280, 0x180, 0x100, 0xc0, 0x80, 0x40, 0 } },
        { { NULL, DIMENSION_2D, 20, 12, 1, .levels = 5 }, { 0x1000, 0xe00, 0xd80, 0xd40, 0xd00 } },
    };
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        const struct runtime_image image = plan(chains[i].shape);
        for (uint32_t level = 0; level < chains[i].shape.levels; level++)
            assert_int_equal(image.levels[level].offset, chains[i].offsets[level]);
    }
}

static void texels_lie_where_mesa_puts_them(void **state)
{
    (void)state;
    static const struct {
        const char *format;
        uint32_t width, height, x, y, offset;
    } texels[] = {
        { "R32_UINT", 16, 4, 13, 3, 0xf4 },      { "R32_UINT", 8, 24, 5, 10, 0x164 },
        { "R32_UINT", 16, 16, 13, 10, 0x364 },   { "R32_UINT", 64, 40, 45, 21, 0x1dd4 },
        { "R8_UINT", 128, 48, 77, 21, 0x106d },  { "R32G32B32A32_UINT", 32, 20, 21, 13, 0x2130 },
        { "R32_UINT", 64, 256, 45, 21, 0xc9d4 }, { "R32_UINT", 64, 256, 32, 128, 0x8000 },
    };
    for (size_t i = 0; i < COUNT_OF(texels); i++) {
        const struct runtime_image image = plan((struct runtime_image_shape){
            format(texels[i].format), DIMENSION_2D, texels[i].width, texels[i].height, 1, .levels = 1 });
        uint8_t row[512] = { 0 }, *memory = calloc(image.bytes, 1);
        row[texels[i].x * image.shape.format->channels->bytes] = 1;
        runtime_image_write_row(&image, memory, (struct runtime_row){ .y = texels[i].y }, row);
        assert_ptr_equal(memchr(memory, 1, image.bytes), memory + texels[i].offset);
        free(memory);
    }
}

/* Writes every row, or checks it, with the same random bytes. */
static void visit_rows(const struct runtime_image *image, uint8_t *memory, bool check)
{
    struct random random = { 1 };
    uint8_t wanted[16 * 200], found[sizeof wanted];
    for (uint32_t index = 0; index < image->shape.levels; index++) {
        const struct runtime_level *level = &image->levels[index];
        const uint32_t bytes = level->width * image->shape.format->channels->bytes;
        for (uint32_t i = 0; i < level->height * level->depth * image->shape.layers; i++) {
            const struct runtime_row row = { index, i / level->height, i % level->height };
            for (uint32_t at = 0; at < bytes; at++)
                wanted[at] = (uint8_t)random_next(&random);
            if (check) {
                runtime_image_read_row(image, memory, row, found);
                assert_int_equal(memcmp(found, wanted, bytes), 0);
            } else {
                runtime_image_write_row(image, memory, row, wanted);
            }
        }
    }
}

static void no_two_texels_share_memory(void **state)
{
    (void)state;
    static const char *const formats[] = { "R8_UINT", "R16_UINT", "D24_UNORM_S8_UINT", "R32G32_UINT",
                                           "R32G32B32A32_UINT" };
    struct random random = { 2 };
    for (uint32_t round = 0; round < 150; round++) {
        const enum kernel_dimension dimension = DIMENSION_1D + round % 3;
        struct runtime_image_shape shape = {
            .format = format(formats[round % COUNT_OF(formats)]),
            .dimension = dimension,
            .width = 1 + random_below(&random, round % 2 ? 200 : 20),
            .height = dimension == DIMENSION_1D ? 1 : 1 + random_below(&random, dimension == DIMENSION_2D ? 300 : 30),
            .depth = dimension == DIMENSION_3D ? 1 + random_below(&random, 9) : 1,
            .layers = dimension == DIMENSION_3D ? 1 : 1 + random_below(&random, 2),
        };
        shape.levels = 1 + highest_bit(max_u32(max_u32(shape.width, shape.height), shape.depth));
        const struct runtime_image image = plan(shape);
        uint8_t *memory = test_malloc(image.bytes); /* which has guard bytes */
        visit_rows(&image, memory, false);
        visit_rows(&image, memory, true);
        test_free(memory);
    }
}

static void records_have_the_words_of_mesa(void **state)
{
    (void)state;
    static const uint32_t arrays[][RUNTIME_RECORD_WORDS] = {
        { 0x0010b000, 0xb0002280, 0x00810404, 0x08b1a840, 0x00000045, 0 },
        { 0x0010b000, 0xb0004500, 0x00810404, 0x08b1a840, 0x010b0345, 0x00042c00 },
    };
    static const uint32_t buffers[][RUNTIME_RECORD_WORDS] = {
        { 0x00200000, 0x80000000, 0x0040061a, 0x002026d0, 0, 0 },
        { 0x00200000, 0x80000000, 0x0040061a, 0x002026d0, 0x02000300, 0x00080000 },
    };
    const struct runtime_image image = plan((struct runtime_image_shape){ NULL, DIMENSION_2D, 300, 260, 1, 2, 9, 1 });
    assert_int_equal(image.bytes, 0x114000);
    struct runtime_texture texture;
    struct error error;
    for (uint32_t i = 0; i < 2; i++) {
        const enum qpu_version version = i ? QPU_V71 : QPU_V42;
        assert_true(runtime_texture_of_image(version, &image, 0xe0000, &(struct runtime_view){ .arrayed = true },
                                             &texture, &error));
        assert_memory_equal(texture.record, arrays[i], sizeof texture.record);
        assert_true(runtime_texture_of_buffer(version, format("R32_UINT"), 0x200000, 400000, &texture, &error));
        assert_memory_equal(texture.record, buffers[i], sizeof texture.record);
    }
    const struct runtime_sampler sampler = { .linear_magnify = true,
                                             .linear_minify = true,
                                             .wrap = { RUNTIME_WRAP_REPEAT, RUNTIME_WRAP_CLAMP, RUNTIME_WRAP_BORDER },
                                             .border = RUNTIME_BORDER_WHITE,
                                             .least_lod = 0.25f,
                                             .most_lod = 8,
                                             .lod_bias = -0.5f };
    runtime_sampler_record(&sampler, texture.record);
    assert_memory_equal(texture.record, ((uint32_t[RUNTIME_RECORD_WORDS]){ 0x80004004, 0x08c8ff80 }),
                        sizeof texture.record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_lie_where_mesa_puts_them),
        cmocka_unit_test(texels_lie_where_mesa_puts_them),
        cmocka_unit_test(no_two_texels_share_memory),
        cmocka_unit_test(records_have_the_words_of_mesa),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
