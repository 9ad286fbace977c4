/* A script mostly checks an image piece by piece, and stops at the first piece that is wrong. So the wanted picture is
 * the found one, painted over by all the expectations next to the failed one. What none of them covers is then the same
 * in both, and black in the difference. */
#include "host_tools/data/mismatch.h"

#include "harness/run/sending.h"
#include "host_tools/data/pictures.h"
#include "host_tools/support/files.h"

#include <stdlib.h>

enum {
    ALPHA = 3,
    LEAST_DIFFERENCE = 64, /* so that a difference of one step shows */
};

struct command_range {
    const struct test_command *first, *end;
};

static bool is_expectation(const struct test_command *command)
{
    return sending_judged_buffers(command).buffer != TEST_NO_BUFFER;
}

static struct command_range expectations_around(const struct test *test, const struct test_command *failed)
{
    struct command_range range = { failed, failed };
    while (range.first > test->commands.items && is_expectation(range.first - 1))
        range.first--;
    while (range.end < test->commands.items + test->commands.count && is_expectation(range.end))
        range.end++;
    return range;
}

static void paint_values(const struct test *test, const struct test_expectation *expect, uint8_t *texels)
{
    for (uint32_t i = 0; i < expect->scalars.count && expect->comparator == COMPARE_EQ; i++) {
        const struct scalar scalar = scalar_in_layout(&test->layouts.items[expect->scalars.layout], i);
        scalar_write(scalar, texels + expect->scalars.offset, scalar_read(scalar, expect->values.bytes));
    }
}

static void paint_rectangle(const struct test_pixels *pixels, const struct picture *picture)
{
    for (uint32_t y = pixels->y; y < pixels->y + pixels->height; y++)
        for (uint32_t x = pixels->x; x < pixels->x + pixels->width; x++)
            for (uint32_t channel = 0; channel < pixels->channels; channel++)
                picture->pixels[PICTURE_PIXEL_BYTES * ((size_t)y * picture->width + x) + channel] =
                    picture_byte(pixels->wanted[channel]);
}

static struct picture paint_wanted(const struct test *test, const struct test_command *failed,
                                   const struct runtime_image_shape *shape, const uint8_t *found, struct arena *arena)
{
    const uint32_t buffer = sending_judged_buffers(failed).buffer;
    const struct command_range range = expectations_around(test, failed);
    uint8_t *texels = arena_copy(arena, found, test->buffers.items[buffer].bytes, 1);
    for (const struct test_command *command = range.first; command < range.end; command++)
        if (command->kind == COMMAND_EXPECT && command->expect.scalars.buffer == buffer)
            paint_values(test, &command->expect, texels);
    const struct picture picture = picture_of_texels(shape, texels, arena);
    for (const struct test_command *command = range.first; command < range.end; command++)
        if (command->kind == COMMAND_EXPECT_PIXELS && command->pixels.buffer == buffer)
            paint_rectangle(&command->pixels, &picture);
    return picture;
}

/* A difference in alpha shows in all three colours. */
static struct picture difference_of(const struct picture *wanted, const struct picture *found, struct arena *arena)
{
    const size_t bytes = (size_t)PICTURE_PIXEL_BYTES * found->width * found->height;
    const struct picture difference = { found->width, found->height, arena_uninitialised(arena, bytes, 1) };
    for (size_t pixel = 0; pixel < bytes; pixel += PICTURE_PIXEL_BYTES) {
        const uint32_t in_alpha = (uint32_t)abs(wanted->pixels[pixel + ALPHA] - found->pixels[pixel + ALPHA]);
        for (size_t at = pixel; at < pixel + ALPHA; at++) {
            const uint32_t distance = max_u32((uint32_t)abs(wanted->pixels[at] - found->pixels[at]), in_alpha);
            difference.pixels[at] = (uint8_t)(distance ? min_u32(LEAST_DIFFERENCE + distance, UINT8_MAX) : 0);
        }
        difference.pixels[pixel + ALPHA] = UINT8_MAX;
    }
    return difference;
}

static bool save(const char *stem, const char *kind, const struct picture *picture, struct arena *arena,
                 struct error *error)
{
    struct text path = { .arena = arena };
    struct test_blob file;
    text_printf(&path, "%s.%s.png", stem, kind);
    return picture_to_png(picture, arena, &file, error) && file_write(text_string(&path), file.bytes, file.size, error);
}

bool mismatch_save_pictures(const char *stem, const struct test *test, const struct data_receiver *receiver,
                            struct arena *arena, struct error *error)
{
    if (!receiver->has_failed_command || receiver->failed_command >= test->commands.count)
        return true;
    const struct test_command *failed = &test->commands.items[receiver->failed_command];
    const struct test_pair judged = sending_judged_buffers(failed);
    if (judged.buffer == TEST_NO_BUFFER)
        return true;
    const struct test_buffer *buffer = &test->buffers.items[judged.buffer];
    const uint8_t *texels = data_receiver_contents(receiver, judged.buffer, buffer->bytes);
    const uint8_t *other = data_receiver_contents(receiver, judged.other, buffer->bytes);
    struct runtime_image_shape shape;
    struct error no_picture;
    if (!texels || !picture_shape_of(test, buffer, 0, &shape, &no_picture))
        return true;
    const struct picture found = picture_of_texels(&shape, texels, arena);
    const struct picture wanted =
        other ? picture_of_texels(&shape, other, arena) : paint_wanted(test, failed, &shape, texels, arena);
    const struct picture difference = difference_of(&wanted, &found, arena);
    return save(stem, "wanted", &wanted, arena, error) && save(stem, "found", &found, arena, error) &&
           save(stem, "difference", &difference, arena, error);
}
