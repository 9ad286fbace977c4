#include "harness/suite/texel.h"

#include "base/half.h"

#include <math.h>

enum {
    ALPHA = 3,
    HALF_MAGNITUDE_BITS = 15,
    SHARED_EXPONENT_SHIFT = 27,
    SHARED_EXPONENT_BIAS = 15,
};

const char *texel_channel_name(const struct runtime_format *format, uint32_t channel)
{
    static const char *const names[RUNTIME_CHANNELS] = { "red", "green", "blue", "alpha" };
    return format->channels->depth ? "depth" : names[channel];
}

static uint32_t field_at(const uint8_t *texel, uint32_t shift, uint32_t bits)
{
    uint64_t window = 0;
    memcpy(&window, texel + shift / 8, divide_up(shift % 8 + bits, 8));
    return (uint32_t)(window >> shift % 8 & ((UINT64_C(1) << bits) - 1));
}

uint32_t texel_bits(const struct runtime_format *format, const uint8_t *texel, uint32_t channel)
{
    return field_at(texel, format->channels->shift[channel], format->channels->bits[channel]);
}

static double linear_from_srgb(double coded)
{
    return coded <= 0.04045 ? coded / 12.92 : pow((coded + 0.055) / 1.055, 2.4);
}

double texel_value(const struct runtime_format *format, const uint8_t *texel, uint32_t channel)
{
    const uint32_t width = format->channels->bits[channel], bits = texel_bits(format, texel, channel);
    const double values = (double)(UINT64_C(1) << width);
    const double as_signed = bits >> (width - 1) ? bits - values : bits;
    switch (format->encoding) {
    case RUNTIME_UNORM:
        return bits / (values - 1);
    case RUNTIME_SRGB:
        return channel == ALPHA ? bits / (values - 1) : linear_from_srgb(bits / (values - 1));
    case RUNTIME_SNORM:
        return fmax(as_signed / (values / 2 - 1), -1);
    case RUNTIME_SSCALED:
    case RUNTIME_SINT:
        return as_signed;
    case RUNTIME_SFLOAT:
        return width == 16 ? half_value(bits) : bits_to_float(bits);
    case RUNTIME_UFLOAT:
        return half_value(bits << (HALF_MAGNITUDE_BITS - width));
    case RUNTIME_SHARED_EXPONENT:
        return ldexp(bits / values, (int)field_at(texel, SHARED_EXPONENT_SHIFT, 5) - SHARED_EXPONENT_BIAS);
    default:
        return bits;
    }
}
