#include "host_tools/data/conversion.h"

#include "host_tools/data/npy.h"
#include "host_tools/data/pictures.h"
#include "host_tools/support/files.h"

#include <strings.h>

static bool has_extension(const char *path, const char *extension)
{
    return !strcasecmp(path_extension(path), extension);
}

bool data_file_to_buffer(const char *path, struct test_blob file, const struct test *test, uint32_t index,
                         struct arena *arena, struct test_blob *contents, struct error *error)
{
    const struct test_buffer *buffer = &test->buffers.items[index];
    struct data_array array;
    if (has_extension(path, ".npy"))
        return npy_read(file, arena, &array, error) &&
               data_array_to_buffer(&array, test, buffer, arena, contents, error);
    struct picture picture;
    if (has_extension(path, ".png"))
        return picture_from_png(file, arena, &picture, error) &&
               picture_to_buffer(&picture, test, buffer, arena, contents, error);
    *contents = file;
    return file.size == buffer->bytes ||
           error_set(error, ERROR_INVALID, "its size is %u bytes, and that of buffer %s is %u", file.size, buffer->name,
                     buffer->bytes);
}

bool data_can_write(const char *path, uint32_t width, const struct test *test, uint32_t index, struct error *error)
{
    const struct test_buffer *buffer = &test->buffers.items[index];
    struct scalar type;
    struct runtime_image_shape shape;
    if (has_extension(path, ".png"))
        return picture_shape_of(test, buffer, width, &shape, error);
    return !has_extension(path, ".npy") || data_buffer_type(test, buffer, &type, error);
}

bool data_buffer_to_file(const char *path, uint32_t width, const struct test *test, uint32_t index,
                         const uint8_t *contents, struct arena *arena, struct test_blob *file, struct error *error)
{
    const struct test_buffer *buffer = &test->buffers.items[index];
    struct data_array array;
    if (has_extension(path, ".png")) {
        struct runtime_image_shape shape;
        if (!picture_shape_of(test, buffer, width, &shape, error))
            return false;
        const struct picture picture = picture_of_texels(&shape, contents, arena);
        return picture_to_png(&picture, arena, file, error);
    }
    *file = (struct test_blob){ contents, buffer->bytes };
    if (!has_extension(path, ".npy"))
        return true;
    if (!data_array_from_buffer(test, buffer, contents, arena, &array, error))
        return false;
    *file = npy_write(&array, arena);
    return true;
}

struct test_command data_expectation(const struct test *test, uint32_t index, struct test_blob contents,
                                     double absolute, double relative)
{
    const struct test_buffer *buffer = &test->buffers.items[index];
    const uint32_t count = scalar_layout_count(&test->layouts.items[buffer->layout], buffer->bytes);
    return (struct test_command){ .kind = COMMAND_EXPECT,
                                  .expect = { .scalars = { .buffer = index, .layout = buffer->layout, .count = count },
                                              .absolute = absolute,
                                              .relative = relative,
                                              .values = contents } };
}
