#include "harness/suite/scalar.h"

#include "base/half.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct scalar scalar_in_layout(const struct scalar_layout *layout, uint32_t index)
{
    struct scalar scalar = layout->scalars.items[index % layout->scalars.count];
    scalar.offset += index / layout->scalars.count * layout->stride;
    return scalar;
}

uint64_t scalar_layout_span(const struct scalar_layout *layout, uint32_t count)
{
    if (!count)
        return 0;
    const struct scalar last = layout->scalars.items[(count - 1) % layout->scalars.count];
    return (uint64_t)((count - 1) / layout->scalars.count) * layout->stride + last.offset + last.bytes;
}

uint32_t scalar_layout_count(const struct scalar_layout *layout, uint32_t bytes)
{
    return bytes / layout->stride * layout->scalars.count;
}

uint64_t scalar_read(struct scalar scalar, const uint8_t *memory)
{
    uint64_t bits = 0;
    memcpy(&bits, memory + scalar.offset, scalar.bytes);
    return bits;
}

void scalar_write(struct scalar scalar, uint8_t *memory, uint64_t bits)
{
    memcpy(memory + scalar.offset, &bits, scalar.bytes);
}

static int64_t sign_extended(struct scalar scalar, uint64_t bits)
{
    const uint64_t sign = UINT64_C(1) << (scalar.bytes * 8 - 1);
    return (int64_t)((bits ^ sign) - sign);
}

double scalar_value(struct scalar scalar, uint64_t bits)
{
    if (scalar.kind != SCALAR_FLOAT)
        return scalar.kind == SCALAR_SIGNED ? (double)sign_extended(scalar, bits) : (double)bits;
    if (scalar.bytes == 2)
        return half_value((uint32_t)bits);
    if (scalar.bytes == 4)
        return bits_to_float((uint32_t)bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t scalar_float_bits(uint32_t bytes, double value)
{
    if (bytes == 2)
        return half_from_float(value);
    if (bytes == 4)
        return float_to_bits((float)value);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void format_float(struct scalar scalar, uint64_t bits, char text[SCALAR_TEXT_BYTES])
{
    const double value = scalar_value(scalar, bits);
    if (!isfinite(value)) {
        snprintf(text, SCALAR_TEXT_BYTES, "%s", isnan(value) ? "NaN" : value < 0 ? "-inf" : "inf");
        return;
    }
    for (int digits = scalar.bytes == 2 ? 5 : 6; digits <= 17; digits++) {
        snprintf(text, SCALAR_TEXT_BYTES, "%.*g", digits, value);
        if (scalar_float_bits(scalar.bytes, strtod(text, NULL)) == bits)
            break;
    }
    /* With its point, the number can be pasted into a script. */
    if (!strchr(text, '.')) {
        char *exponent = text + strcspn(text, "e");
        memmove(exponent + 2, exponent, strlen(exponent) + 1);
        exponent[0] = '.';
        exponent[1] = '0';
    }
}

void scalar_format(struct scalar scalar, uint64_t bits, char text[SCALAR_TEXT_BYTES])
{
    if (scalar.kind == SCALAR_FLOAT)
        format_float(scalar, bits, text);
    else if (scalar.kind == SCALAR_SIGNED)
        snprintf(text, SCALAR_TEXT_BYTES, "%lld", (long long)sign_extended(scalar, bits));
    else if (scalar.kind == SCALAR_BITS)
        snprintf(text, SCALAR_TEXT_BYTES, "0x%0*llx", (int)min_u32(scalar.bytes, 8) * 2, (unsigned long long)bits);
    else
        snprintf(text, SCALAR_TEXT_BYTES, "%llu", (unsigned long long)bits);
}
