/* The channels of one texel in a test's buffer, as numbers. */
#ifndef HARNESS_SUITE_TEXEL_H
#define HARNESS_SUITE_TEXEL_H

#include "runtime/format.h"

/* "red", "green", "blue", "alpha" or "depth". */
const char *texel_channel_name(const struct runtime_format *format, uint32_t channel);

/* The format has that channel. */
uint32_t texel_bits(const struct runtime_format *format, const uint8_t *texel, uint32_t channel);

/* What a shader would read: normalised channels from 0 or -1 to 1, and sRGB made linear. */
double texel_value(const struct runtime_format *format, const uint8_t *texel, uint32_t channel);

#endif
