/* The records of images, samplers and graphics, which came with version 2 of the suite. */
#ifndef HARNESS_SUITE_CODEC_IMAGES_H
#define HARNESS_SUITE_CODEC_IMAGES_H

#include "harness/suite/coder.h"

item_coder code_specialization, code_sampler, code_linkage, code_drawing;

void code_image_shape(struct codec *codec, struct runtime_image_shape *shape);
void code_draw(struct codec *codec, struct test_draw *draw);
void code_clear(struct codec *codec, struct test_clear *clear);
void code_pixels(struct codec *codec, struct test_pixels *pixels);

#endif
