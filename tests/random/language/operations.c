#include "tests/random/language/operations.h"

#include <stdlib.h>

const struct type_description types[TYPE_COUNT] = {
    [TYPE_UINT] = { 'u', "uint", "0u", 0, 0 },
    [TYPE_BOOL] = { 'b', "bool", "false", OPERATION_FROM_BOOL, OPERATION_TO_BOOL },
    [TYPE_FLOAT] = { 'f', "float", "0.0", OPERATION_FROM_FLOAT, OPERATION_TO_FLOAT },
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

/* clang-format off */
#define EVALUATOR(name, weight, signature, glsl, result, helper) \
    static uint64_t evaluate_##name(uint64_t first, uint64_t second, uint64_t third) \
    { \
        const uint32_t a = (uint32_t)first, b = (uint32_t)second, c = (uint32_t)third; \
        const int32_t x = (int32_t)a, y = (int32_t)b, z = (int32_t)c; \
        (void)x, (void)y, (void)z; \
        return (uint32_t)(result); \
    }
#define TABLE_ROW(name, weight, signature, glsl, result, helper) { signature, glsl, evaluate_##name, weight, helper },

OPERATIONS(EVALUATOR)

const struct operation operations[OPERATION_COUNT] = { OPERATIONS(TABLE_ROW) };
/* clang-format on */
