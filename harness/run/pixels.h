/* The expectations about images, and where in an image a mismatch lies. */
#ifndef HARNESS_RUN_PIXELS_H
#define HARNESS_RUN_PIXELS_H

#include "harness/run/expect.h"

/* Both are as `expect_check`. */
MUST_USE bool pixels_check_rectangle(const struct expect_context *context, const struct test_pixels *pixels,
                                     struct error *error);
MUST_USE bool pixels_check_histograms(const struct expect_context *context, const struct test_pair *pair,
                                      struct error *error);

/* If the mismatch is in an image, fills in its texel and channel. `wanted` and `found` point at its scalar's bytes. */
void pixels_locate(struct expect_mismatch *mismatch, uint32_t bytes, const uint8_t *wanted, const uint8_t *found);

enum {
    PIXELS_PLACE_BYTES = 80
};

/* ", x 3, y 2, channel green", or nothing if the mismatch is not in an image. */
void pixels_describe_place(const struct expect_mismatch *mismatch, char text[PIXELS_PLACE_BYTES]);

#endif
