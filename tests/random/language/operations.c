#include "tests/random/language/operations.h"

#include <stdlib.h>

const struct type_description types[TYPE_COUNT] = {
    [TYPE_UINT] = { 'u', "uint", "0u", "1u", 0, 0 },
    [TYPE_BOOL] = { 'b', "bool", "false", "true", OPERATION_FROM_BOOL, OPERATION_TO_BOOL },
    [TYPE_FLOAT] = { 'f', "float", "0.0", "0.25", OPERATION_FROM_FLOAT, OPERATION_TO_FLOAT },
    [TYPE_BYTE] = { 'c', "uint8_t", "uint8_t(0)", "uint8_t(1)", OPERATION_FROM_BYTE, OPERATION_TO_BYTE },
    [TYPE_SHORT] = { 's', "uint16_t", "0us", "1us", OPERATION_FROM_SHORT, OPERATION_TO_SHORT },
    [TYPE_LONG] = { 'l', "uint64_t", "0ul", "1ul", OPERATION_FROM_LONG, OPERATION_TO_LONG },
    [TYPE_HALF] = { 'h', "float16_t", "0.0hf", "0.25hf", OPERATION_FROM_HALF, OPERATION_TO_HALF },
    [TYPE_HALVES] = { 'H', "f16vec2", "f16vec2(0)", "f16vec2(0.25, 0)", OPERATION_FROM_HALVES, OPERATION_TO_HALVES },
    [TYPE_DOUBLE] = { 'd', "double", "0.0lf", "0.25lf", OPERATION_FROM_DOUBLE, OPERATION_TO_DOUBLE },
};

enum type type_of_letter(char letter)
{
    enum type type = TYPE_UINT;
    while (types[type].letter != letter)
        type++;
    return type;
}

static int32_t smaller(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static uint32_t reversed(uint32_t value)
{
    uint32_t result = 0;
    for (uint32_t bit = 0; bit < 32; bit++)
        result |= ((value >> bit) & 1) << (31 - bit);
    return result;
}

static uint32_t top_bit(uint32_t value)
{
    return value ? highest_bit(value) : UINT32_MAX;
}

static int32_t rounded_to_even(int32_t quarters)
{
    return (quarters + 1 + ((quarters >> 2) & 1)) & ~3;
}

static uint32_t magnitude_as_half(int32_t quarters)
{
    const uint32_t magnitude = (uint32_t)abs(quarters);
    if (magnitude == 0)
        return 0;
    const uint32_t exponent = highest_bit(magnitude);
    return (exponent + 13) << 10 | (((magnitude << 10) >> exponent) & 0x3ff);
}

static uint32_t picked(uint32_t a, uint32_t b, uint32_t index)
{
    const uint32_t items[] = { a, b, 7, 0x12345 };
    return items[index & 3];
}

static int64_t within(int64_t value, int64_t bound)
{
    return value < -bound ? -bound : value > bound ? bound : value;
}

static uint64_t pair(int64_t first, int64_t second)
{
    return (uint32_t)first | (uint64_t)second << 32;
}

static int32_t low(uint64_t halves)
{
    return (int32_t)halves;
}

static int32_t high(uint64_t halves)
{
    return (int32_t)(halves >> 32);
}

/* As REAL. */
static double real(uint64_t bits)
{
    double number;
    bits = (bits & 0x80ffffffffffffff) + 0x3f70000000000000;
    return *(double *)memcpy(&number, &bits, sizeof number);
}

static uint64_t bits_of_real(double number)
{
    uint64_t bits;
    return *(uint64_t *)memcpy(&bits, &number, sizeof bits);
}

/* clang-format off */
#define EVALUATOR(name, weight, signature, glsl, result, helper) \
    static uint64_t evaluate_##name(uint64_t first, uint64_t second, uint64_t third) \
    { \
        const uint32_t a = (uint32_t)first, b = (uint32_t)second, c = (uint32_t)third; \
        const int32_t x = (int32_t)a, y = (int32_t)b, z = (int32_t)c; \
        (void)x, (void)y, (void)z; \
        return (uint32_t)(result); \
    }
#define WIDE_EVALUATOR(name, weight, signature, glsl, result, helper) \
    static uint64_t evaluate_##name(uint64_t p, uint64_t q, uint64_t r) \
    { \
        const int64_t s = (int64_t)p, t = (int64_t)q; \
        (void)r, (void)s, (void)t; \
        return (uint64_t)(result); \
    }
#define TABLE_ROW(name, weight, signature, glsl, result, helper) { signature, glsl, evaluate_##name, weight, helper },

OPERATIONS(EVALUATOR)
WIDE_OPERATIONS(WIDE_EVALUATOR)

const struct operation operations[OPERATION_COUNT] = { OPERATIONS(TABLE_ROW) WIDE_OPERATIONS(TABLE_ROW) };
/* clang-format on */
