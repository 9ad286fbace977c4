/* A file is MAGIC, two bytes of version, the length of a header, that header, and the values. The header is Python:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (64, 3), }
 */
#include "host_tools/data/npy.h"

#include <stdlib.h>

#define MAGIC "\x93NUMPY"

enum {
    VERSION_OFFSET = 6,
    LENGTH_OFFSET = 8,
    SHORT_PREAMBLE_BYTES = 10, /* version 1 has a length of 16 bits */
    LONG_PREAMBLE_BYTES = 12,
    HEADER_ALIGNMENT = 64,
};

static const char kind_letters[SCALAR_KIND_COUNT] = {
    [SCALAR_UNSIGNED] = 'u', [SCALAR_SIGNED] = 'i', [SCALAR_FLOAT] = 'f', [SCALAR_BITS] = 'u'
};

/* The text after the key and its colon, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool read_type(const char *text, struct scalar *type, bool *big_endian, struct error *error)
{
    const char *kind = text[0] && strchr("<>|=", text[0]) ? memchr(kind_letters, text[1], sizeof kind_letters) : NULL;
    const unsigned long bytes = kind ? strtoul(text + 2, NULL, 10) : 0;
    if (!kind || bytes > 8 || !is_power_of_two((uint32_t)bytes) || (*kind == 'f' && bytes == 1))
        return error_set(error, ERROR_INVALID, "its type is '%.*s', which is no plain integer or float",
                         (int)min_u32((uint32_t)strcspn(text, "'\""), 20), text);
    *type = (struct scalar){ .kind = (enum scalar_kind)(kind - kind_letters), .bytes = (uint32_t)bytes };
    *big_endian = text[0] == '>';
    return true;
}

static bool read_shape(const char *text, struct data_array *array, struct error *error)
{
    uint64_t count = 1;
    for (bool sound = *text++ == '('; sound;) {
        text += strspn(text, ", L");
        if (*text == ')') {
            array->count = (uint32_t)count;
            return true;
        }
        char *rest;
        const unsigned long long length = strtoull(text, &rest, 10);
        count *= length;
        sound = rest != text && array->axes < DATA_MOST_AXES && length <= UINT32_MAX && count <= UINT32_MAX;
        if (sound)
            array->shape[array->axes++] = (uint32_t)length;
        text = rest;
    }
    return error_set(error, ERROR_INVALID, "its header has no sound shape");
}

/* Where a value lies if the first axis runs fastest. */
static uint32_t index_in_fortran_order(const struct data_array *array, uint32_t index)
{
    uint32_t place = 0;
    for (uint32_t axis = array->axes; axis-- > 0; index /= array->shape[axis])
        place = place * array->shape[axis] + index % array->shape[axis];
    return place;
}

static const uint8_t *in_our_order(const struct data_array *array, bool big_endian, bool fortran_order,
                                   struct arena *arena)
{
    const uint32_t size = array->type.bytes;
    uint8_t *bytes = arena_uninitialised(arena, array->count, size);
    for (uint32_t i = 0; i < array->count; i++) {
        const uint8_t *value = array->bytes + (size_t)size * (fortran_order ? index_in_fortran_order(array, i) : i);
        for (uint32_t byte = 0; byte < size; byte++)
            bytes[(size_t)size * i + byte] = value[big_endian ? size - 1 - byte : byte];
    }
    return bytes;
}

bool npy_read(struct test_blob file, struct arena *arena, struct data_array *array, struct error *error)
{
    if (file.size < LONG_PREAMBLE_BYTES || memcmp(file.bytes, MAGIC, strlen(MAGIC)) != 0)
        return error_set(error, ERROR_INVALID, "it does not start as an array that NumPy has saved");
    const uint32_t preamble = file.bytes[VERSION_OFFSET] == 1 ? SHORT_PREAMBLE_BYTES : LONG_PREAMBLE_BYTES;
    uint32_t length = 0;
    memcpy(&length, file.bytes + LENGTH_OFFSET, preamble - LENGTH_OFFSET);
    if (length > file.size - preamble)
        return error_set(error, ERROR_INVALID, "it is cut short inside its header");
    const char *header = arena_string(arena, (const char *)file.bytes + preamble, length);
    bool big_endian = false;
    *array = (struct data_array){ .bytes = file.bytes + preamble + length };
    if (!read_type(value_of(header, "descr"), &array->type, &big_endian, error) ||
        !read_shape(value_of(header, "shape"), array, error))
        return false;
    const uint64_t wanted = (uint64_t)array->count * array->type.bytes;
    if (wanted > file.size - preamble - length)
        return error_set(error, ERROR_INVALID, "it is cut short: its shape needs %llu bytes of values, and it has %u",
                         (unsigned long long)wanted, file.size - preamble - length);
    const bool fortran_order = *value_of(header, "fortran_order") == 'T';
    if (big_endian || fortran_order)
        array->bytes = in_our_order(array, big_endian, fortran_order, arena);
    return true;
}

struct test_blob npy_write(const struct data_array *array, struct arena *arena)
{
    struct text header = { .arena = arena }, file = { .arena = arena };
    text_printf(&header, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (", array->type.bytes == 1 ? '|' : '<',
                kind_letters[array->type.kind], array->type.bytes);
    for (uint32_t axis = 0; axis < array->axes; axis++)
        text_printf(&header, "%s%u", axis ? ", " : "", array->shape[axis]);
    text_printf(&header, "%s), }", array->axes == 1 ? "," : "");
    const uint32_t length =
        round_up(SHORT_PREAMBLE_BYTES + header.bytes.count + 1, HEADER_ALIGNMENT) - SHORT_PREAMBLE_BYTES;
    const char version_and_length[] = { 1, 0, (char)length, (char)(length >> 8) };
    text_append(&file, MAGIC, strlen(MAGIC));
    text_append(&file, version_and_length, sizeof version_and_length);
    text_printf(&file, "%-*s\n", (int)length - 1, text_string(&header));
    text_append(&file, (const char *)array->bytes, (size_t)array->count * array->type.bytes);
    return (struct test_blob){ (const uint8_t *)file.bytes.items, file.bytes.count };
}
