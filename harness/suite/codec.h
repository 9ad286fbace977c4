/* The bytes of a test and of a list of settings inside a suite. One description serves reading and writing. */
#ifndef HARNESS_SUITE_CODEC_H
#define HARNESS_SUITE_CODEC_H

#include "harness/suite/test.h"

typedef LIST_OF(uint8_t) byte_list;

/* The oldest version of the suite whose reader runs the test rightly. Version 1 passes over the fields that it does not
 * know, so a suite that needs none of them still runs on a card with an older image. */
uint32_t codec_version_needed(const struct test *test);

/* Each appends a multiple of 4 bytes. The caller guards the arena in all four calls. */
void codec_encode_settings(const setting_list *settings, struct arena *arena, byte_list *output);
void codec_encode_test(const struct test *test, struct arena *arena, byte_list *output);

/* Each fails if the bytes, which are aligned to 4, do not have the form. Strings and blobs point into them. A test's
 * name is not among its bytes. */
MUST_USE bool codec_decode_settings(struct test_blob input, struct arena *arena, setting_list *settings);
MUST_USE bool codec_decode_test(struct test_blob input, struct arena *arena, struct test *test);

#endif
