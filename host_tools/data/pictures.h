/* A buffer as a picture, and the reverse. An image's channels show from 0 to 1, and those of integers from 0 to 255;
 * one channel alone is grey, and the slices of a 3D image lie below each other. Any other buffer counts as rows of red,
 * green, blue and alpha: bytes, which a uint32 holds four of, or floats.
 *
 * The caller guards the arena. Errors are ERROR_INVALID. */
#ifndef HOST_TOOLS_DATA_PICTURES_H
#define HOST_TOOLS_DATA_PICTURES_H

#include "host_tools/formats/png.h"

/* The shape in which the buffer is a picture. `width` is needed only for a buffer that is no image. */
MUST_USE bool picture_shape_of(const struct test *test, const struct test_buffer *buffer, uint32_t width,
                               struct runtime_image_shape *shape, struct error *error);

struct picture picture_of_texels(const struct runtime_image_shape *shape, const uint8_t *texels, struct arena *arena);

/* Fails unless the picture has the buffer's size. */
MUST_USE bool picture_to_buffer(const struct picture *picture, const struct test *test,
                                const struct test_buffer *buffer, struct arena *arena, struct test_blob *contents,
                                struct error *error);

/* From 0 to 1 to a byte; a NaN gives 0. */
uint8_t picture_byte(double value);

#endif
