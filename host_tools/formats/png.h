/* PNG files, as rows of 8-bit red, green, blue and alpha, top row first. The caller guards the arena. */
#ifndef HOST_TOOLS_FORMATS_PNG_H
#define HOST_TOOLS_FORMATS_PNG_H

#include "harness/suite/test.h"

enum {
    PICTURE_PIXEL_BYTES = 4
};

struct picture {
    uint32_t width, height;
    uint8_t *pixels;
};

/* Takes any kind of PNG, and gives its stored values: no gamma is applied, and 16 bits keep their upper 8. Fails with
 * ERROR_INVALID, or with ERROR_TOO_LARGE if the pixels would not fit in a test. */
MUST_USE bool picture_from_png(struct test_blob file, struct arena *arena, struct picture *picture,
                               struct error *error);

MUST_USE bool picture_to_png(const struct picture *picture, struct arena *arena, struct test_blob *file,
                             struct error *error);

#endif
