#include "host_tools/data/array.h"

const char *data_type_name(struct scalar type, struct arena *arena)
{
    static const char *const kinds[SCALAR_KIND_COUNT] = {
        [SCALAR_UNSIGNED] = "uint", [SCALAR_SIGNED] = "int", [SCALAR_FLOAT] = "float", [SCALAR_BITS] = "uint"
    };
    struct text name = { .arena = arena };
    text_printf(&name, "%s%u", kinds[type.kind], 8 * type.bytes);
    return text_string(&name);
}

bool data_buffer_type(const struct test *test, const struct test_buffer *buffer, struct scalar *type,
                      struct error *error)
{
    const struct scalar_layout *layout = &test->layouts.items[buffer->layout];
    *type = (struct scalar){ layout->scalars.items[0].kind, layout->scalars.items[0].bytes, 0 };
    for (uint32_t i = 1; i < layout->scalars.count; i++)
        if (layout->scalars.items[i].kind != type->kind || layout->scalars.items[i].bytes != type->bytes)
            return error_set(error, ERROR_INVALID, "buffer %s has members of several types, so use a file of raw bytes",
                             buffer->name);
    return true;
}

bool data_array_to_buffer(const struct data_array *array, const struct test *test, const struct test_buffer *buffer,
                          struct arena *arena, struct test_blob *contents, struct error *error)
{
    const struct scalar_layout *layout = &test->layouts.items[buffer->layout];
    const uint32_t count = scalar_layout_count(layout, buffer->bytes);
    struct scalar type;
    if (!data_buffer_type(test, buffer, &type, error))
        return false;
    if (array->type.bytes != type.bytes || (array->type.kind != type.kind && type.kind != SCALAR_BITS))
        return error_set(error, ERROR_INVALID, "its type is %s, and that of buffer %s is %s",
                         data_type_name(array->type, arena), buffer->name, data_type_name(type, arena));
    if (array->count != count)
        return error_set(error, ERROR_INVALID, "its size is %u values, and that of buffer %s is %u", array->count,
                         buffer->name, count);
    uint8_t *bytes = arena_zeroed(arena, buffer->bytes, 1);
    for (uint32_t i = 0; i < count; i++)
        memcpy(bytes + scalar_in_layout(layout, i).offset, array->bytes + (size_t)i * type.bytes, type.bytes);
    *contents = (struct test_blob){ bytes, buffer->bytes };
    return true;
}

/* Slices, rows, texels and channels, without those that the image has only one of. */
static void shape_as_image(const struct runtime_image_shape *image, uint32_t channels, struct data_array *array)
{
    if (image->width * image->height * image->depth * channels != array->count)
        return;
    array->axes = 0;
    if (image->dimension == DIMENSION_3D)
        array->shape[array->axes++] = image->depth;
    if (image->dimension != DIMENSION_1D)
        array->shape[array->axes++] = image->height;
    array->shape[array->axes++] = image->width;
    if (channels > 1)
        array->shape[array->axes++] = channels;
}

bool data_array_from_buffer(const struct test *test, const struct test_buffer *buffer, const uint8_t *contents,
                            struct arena *arena, struct data_array *array, struct error *error)
{
    const struct scalar_layout *layout = &test->layouts.items[buffer->layout];
    const uint32_t count = scalar_layout_count(layout, buffer->bytes), members = layout->scalars.count;
    *array = (struct data_array){ .count = count, .shape = { count / members, members }, .axes = members > 1 ? 2 : 1 };
    if (buffer->image.dimension != DIMENSION_NONE && buffer->image.samples <= 1)
        shape_as_image(&buffer->image, members, array);
    if (!data_buffer_type(test, buffer, &array->type, error))
        return false;
    uint8_t *bytes = arena_uninitialised(arena, count, array->type.bytes);
    for (uint32_t i = 0; i < count; i++)
        memcpy(bytes + (size_t)i * array->type.bytes, contents + scalar_in_layout(layout, i).offset, array->type.bytes);
    array->bytes = bytes;
    return true;
}
