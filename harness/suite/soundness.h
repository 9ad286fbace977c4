/* The parts of `test_check` that concern images and graphics. Each relies on the checks of the parts that it names:
 * buffers before pipelines, and those before commands. */
#ifndef HARNESS_SUITE_SOUNDNESS_H
#define HARNESS_SUITE_SOUNDNESS_H

#include "harness/suite/test.h"

bool soundness_of_image(const struct test_buffer *buffer);
bool soundness_of_image_binding(const struct test *test, const struct test_binding *binding);
bool soundness_of_linkage(const struct test *test, const struct test_linkage *linkage);
bool soundness_of_drawing(const struct test *test, const struct test_pipeline *pipeline);
bool soundness_of_draw(const struct test *test, const struct test_draw *draw);
bool soundness_of_clear(const struct test *test, const struct test_clear *clear);
bool soundness_of_pixels(const struct test *test, const struct test_pixels *pixels);

#endif
