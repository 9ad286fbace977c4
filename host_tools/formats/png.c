#include "host_tools/formats/png.h"

#include <png.h>

/* Reading uses libpng's full interface, since its simple one converts colours by the file's gamma. */
struct png_reading {
    struct test_blob rest;
    png_structp png;
    png_infop info;
    struct arena *arena;
    struct picture *picture;
    struct error *error;
};

static void fail(png_structp png, png_const_charp message)
{
    const struct png_reading *reading = png_get_error_ptr(png);
    error_set(reading->error, ERROR_INVALID, "no sound PNG file: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void give_bytes(png_structp png, png_bytep bytes, size_t count)
{
    struct png_reading *reading = png_get_io_ptr(png);
    if (count > reading->rest.size)
        png_error(png, "it is cut short");
    memcpy(bytes, reading->rest.bytes, count);
    reading->rest = (struct test_blob){ reading->rest.bytes + count, reading->rest.size - (uint32_t)count };
}

static bool read_pixels(const struct png_reading *reading)
{
    png_structp png = reading->png;
    png_read_info(png, reading->info);
    const uint32_t width = png_get_image_width(png, reading->info), height = png_get_image_height(png, reading->info);
    if ((uint64_t)width * height > TEST_MAX_MEMORY_BYTES / PICTURE_PIXEL_BYTES)
        return error_set(reading->error, ERROR_TOO_LARGE, "the picture has %u x %u pixels; the limit is %u MiB", width,
                         height, TEST_MAX_MEMORY_BYTES >> 20);
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    png_set_interlace_handling(png);
    png_read_update_info(png, reading->info);
    *reading->picture =
        (struct picture){ width, height, arena_zeroed(reading->arena, (size_t)width * height, PICTURE_PIXEL_BYTES) };
    png_bytep *rows = ARENA_ARRAY(reading->arena, png_bytep, height);
    for (uint32_t y = 0; y < height; y++)
        rows[y] = reading->picture->pixels + (size_t)y * width * PICTURE_PIXEL_BYTES;
    png_read_image(png, rows);
    return true;
}

static bool read_guarded(void *context, struct error *error)
{
    (void)error;
    const struct png_reading *reading = context;
    if (setjmp(png_jmpbuf(reading->png)))
        return false;
    return read_pixels(reading);
}

bool picture_from_png(struct test_blob file, struct arena *arena, struct picture *picture, struct error *error)
{
    struct png_reading reading = { .rest = file, .arena = arena, .picture = picture, .error = error };
    reading.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reading, fail, ignore_warning);
    reading.info = png_create_info_struct(reading.png);
    png_set_read_fn(reading.png, &reading, give_bytes);
    const bool done = reading.info ? arena_guard(arena, read_guarded, &reading, error)
                                   : error_set(error, ERROR_NO_MEMORY, "out of memory");
    png_destroy_read_struct(&reading.png, &reading.info, NULL);
    return done;
}

bool picture_to_png(const struct picture *picture, struct arena *arena, struct test_blob *file, struct error *error)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = picture->width, .height = picture->height, .format = PNG_FORMAT_RGBA
    };
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *bytes = arena_uninitialised(arena, size, 1);
    if (!png_image_write_to_memory(&image, bytes, &size, 0, picture->pixels, 0, NULL))
        return error_set(error, ERROR_IO, "making a PNG file: %s", image.message);
    *file = (struct test_blob){ bytes, (uint32_t)size };
    return true;
}
