#include "base/half.h"

#include <math.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_FRACTION_BITS = 10,
    HALF_LEAST_EXPONENT = -24, /* of the last place of a denormal */
};

double half_value(uint32_t bits)
{
    const uint32_t exponent = (bits & HALF_INFINITY) >> HALF_FRACTION_BITS;
    const uint32_t fraction = bits & ((1u << HALF_FRACTION_BITS) - 1);
    double magnitude;
    if ((bits & HALF_INFINITY) == HALF_INFINITY)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = ldexp(fraction, HALF_LEAST_EXPONENT);
    else
        magnitude = ldexp(fraction | 1u << HALF_FRACTION_BITS, HALF_LEAST_EXPONENT + (int)exponent - 1);
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

uint32_t half_from_float(double value)
{
    if (isnan(value))
        return HALF_NAN;
    const uint32_t sign = signbit(value) ? HALF_SIGN : 0;
    const double magnitude = fabs(value);
    if (magnitude >= 65520)
        return sign | HALF_INFINITY;
    int last_place = HALF_LEAST_EXPONENT;
    while (magnitude >= ldexp(2, last_place + HALF_FRACTION_BITS))
        last_place++;
    /* The leading one, and any carry out of the rounding, add to the exponent. */
    const uint32_t units = (uint32_t)nearbyint(ldexp(magnitude, -last_place));
    return sign | (((uint32_t)(last_place - HALF_LEAST_EXPONENT) << HALF_FRACTION_BITS) + units);
}
