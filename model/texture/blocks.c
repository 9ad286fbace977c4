/* Compressed blocks of 4 x 4 texels, as the Khronos Data Format Specification defines ETC2, EAC and BC1 to BC3.
 * Each block holds a few base colours, and for every texel a small index that picks or changes one of them. */
#include "model/texture/types.h"

static uint64_t big_endian(const uint8_t *bytes)
{
    uint64_t word = 0;
    for (uint32_t i = 0; i < 8; i++)
        word = word << 8 | bytes[i];
    return word;
}

static uint64_t little_endian(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static int32_t field(uint64_t word, uint32_t low, uint32_t width)
{
    return (int32_t)((word >> low) & ((1u << width) - 1));
}

/* To 8 bits, by repeating the top ones. */
static int32_t widen(int32_t value, uint32_t width)
{
    return value << (8 - width) | value >> (2 * width - 8);
}

static int32_t clamp(int32_t value, int32_t least, int32_t most)
{
    return value < least ? least : value > most ? most : value;
}

static void set_colour(uint8_t colour[4], const int32_t base[3], uint32_t width, int32_t change)
{
    for (uint32_t i = 0; i < 3; i++)
        colour[i] = (uint8_t)clamp(widen(base[i], width) + change, 0, 255);
}

/* ETC2 */

static const uint8_t etc_distances[8] = { 3, 6, 11, 16, 23, 32, 41, 64 };

/* One colour alone, and another with a step to either side. */
static void decode_etc_t(uint64_t word, int32_t index, uint8_t colour[4])
{
    const int32_t first[3] = { field(word, 59, 2) << 2 | field(word, 56, 2), field(word, 52, 4), field(word, 48, 4) };
    const int32_t second[3] = { field(word, 44, 4), field(word, 40, 4), field(word, 36, 4) };
    const int32_t distance = etc_distances[field(word, 34, 2) << 1 | field(word, 32, 1)];
    set_colour(colour, index ? second : first, 4, index ? (2 - index) * distance : 0);
}

/* Two colours, each with a step to either side. Their order gives the last bit of the step's number. */
static void decode_etc_h(uint64_t word, int32_t index, uint8_t colour[4])
{
    const int32_t first[3] = { field(word, 59, 4), field(word, 56, 3) << 1 | field(word, 52, 1),
                               field(word, 51, 1) << 3 | field(word, 47, 3) };
    const int32_t second[3] = { field(word, 43, 4), field(word, 39, 4), field(word, 35, 4) };
    const bool falls = (first[0] << 8 | first[1] << 4 | first[2]) >= field(word, 35, 12);
    const int32_t distance = etc_distances[field(word, 34, 1) << 2 | field(word, 32, 1) << 1 | falls];
    set_colour(colour, index < 2 ? first : second, 4, index % 2 ? -distance : distance);
}

/* A plane through the colours at (0, 0), (4, 0) and (0, 4). */
static void decode_etc_planar(uint64_t word, int32_t x, int32_t y, uint8_t colour[4])
{
    const int32_t origin[3] = { field(word, 57, 6), field(word, 56, 1) << 6 | field(word, 49, 6),
                                field(word, 48, 1) << 5 | field(word, 43, 2) << 3 | field(word, 39, 3) };
    const int32_t right[3] = { field(word, 34, 5) << 1 | field(word, 32, 1), field(word, 25, 7), field(word, 19, 6) };
    const int32_t below[3] = { field(word, 13, 6), field(word, 6, 7), field(word, 0, 6) };
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t width = i == 1 ? 7 : 6;
        const int32_t start = widen(origin[i], width);
        const int32_t sum = x * (widen(right[i], width) - start) + y * (widen(below[i], width) - start) + 4 * start;
        colour[i] = (uint8_t)(clamp(sum + 2, 0, 1023) / 4);
    }
}

/* Each half of a block has a colour: in 4 bits, or the second as a difference from the first's 5. A difference that
 * overflows in red, green or blue selects one of the three modes above instead. */
static void decode_etc(uint64_t word, bool punches_through, uint32_t x, uint32_t y, uint8_t colour[4])
{
    static const uint8_t steps[8][2] = { { 2, 8 },   { 5, 17 },  { 9, 29 },   { 13, 42 },
                                         { 18, 60 }, { 24, 80 }, { 33, 106 }, { 47, 183 } };
    const int32_t index = field(word, 16 + 4 * x + y, 1) << 1 | field(word, 4 * x + y, 1);
    const bool differential = punches_through || field(word, 33, 1), has_holes = punches_through && !field(word, 33, 1);
    const bool second_half = (field(word, 32, 1) ? y : x) >= 2;
    int32_t base[3];
    uint32_t overflows = 0;
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t low = 56 - 8 * i;
        const int32_t first = field(word, low + 3, 5), second = first + (field(word, low, 3) ^ 4) - 4;
        overflows |= (uint32_t)(differential && (second < 0 || second > 31)) << i;
        base[i] = differential ? (second_half ? second : first) : field(word, second_half ? low : low + 4, 4);
    }
    colour[3] = 255;
    if (overflows == 4) {
        decode_etc_planar(word, (int32_t)x, (int32_t)y, colour);
    } else if (has_holes && index == 2) {
        memset(colour, 0, 4);
    } else if (overflows & 1) {
        decode_etc_t(word, index, colour);
    } else if (overflows) {
        decode_etc_h(word, index, colour);
    } else {
        const int32_t step = has_holes && index == 0 ? 0 : steps[field(word, second_half ? 34 : 37, 3)][index % 2];
        set_colour(colour, base, differential ? 5 : 4, index < 2 ? step : -step);
    }
}

/* EAC: a base value, plus a step from a table times a multiplier. Indices 4 to 7 mirror the first four. */
static int32_t eac_step(uint64_t word, uint32_t x, uint32_t y)
{
    static const uint8_t steps[16][4] = {
        { 3, 6, 9, 15 }, { 3, 7, 10, 13 }, { 2, 5, 8, 13 }, { 2, 4, 6, 13 }, { 3, 6, 8, 12 }, { 3, 7, 9, 11 },
        { 4, 7, 8, 11 }, { 3, 5, 8, 11 },  { 2, 6, 8, 10 }, { 2, 5, 8, 10 }, { 2, 4, 8, 10 }, { 2, 5, 7, 10 },
        { 3, 4, 7, 10 }, { 1, 2, 3, 10 },  { 4, 6, 8, 9 },  { 3, 5, 7, 9 },
    };
    const int32_t index = field(word, 45 - 3 * (4 * x + y), 3), step = steps[field(word, 48, 4)][index % 4];
    return index < 4 ? -step : step - 1;
}

uint32_t model_block_decode_eac(const uint8_t *block, bool is_signed, uint32_t x, uint32_t y)
{
    const uint64_t word = big_endian(block);
    const int32_t multiplier = field(word, 52, 4), change = eac_step(word, x, y) * (multiplier ? 8 * multiplier : 1);
    if (!is_signed)
        return float_to_bits((float)clamp(8 * block[0] + 4 + change, 0, 2047) / 2047);
    const int32_t base = clamp((block[0] ^ 128) - 128, -127, 127);
    return float_to_bits((float)clamp(8 * base + change, -1023, 1023) / 1023);
}

/* BC: two ends, and an index that picks one of them or a point between. */

static uint8_t between(int32_t first, int32_t second, int32_t index, int32_t parts)
{
    const int32_t share = index < 2 ? index * parts : index - 1;
    return (uint8_t)((first * (parts - share) + second * share + parts / 2) / parts);
}

static void decode_bc_colour(uint64_t word, bool may_be_clear, uint32_t texel, uint8_t colour[4])
{
    static const uint8_t lows[3] = { 11, 5, 0 }, widths[3] = { 5, 6, 5 };
    const int32_t index = field(word, 32 + 2 * texel, 2);
    const int32_t parts = may_be_clear && field(word, 0, 16) <= field(word, 16, 16) ? 2 : 3;
    memset(colour, 0, 4);
    if (index > parts)
        return;
    for (uint32_t i = 0; i < 3; i++)
        colour[i] = between(widen(field(word, lows[i], widths[i]), widths[i]),
                            widen(field(word, 16 + lows[i], widths[i]), widths[i]), index, parts);
    colour[3] = 255;
}

static uint8_t decode_bc_alpha(uint64_t word, uint32_t texel)
{
    const int32_t first = field(word, 0, 8), second = field(word, 8, 8), index = field(word, 16 + 3 * texel, 3);
    if (first <= second && index >= 6)
        return index == 6 ? 0 : 255;
    return between(first, second, index, first > second ? 7 : 5);
}

void model_block_decode_colour(enum model_texel_coding coding, const uint8_t *block, uint32_t x, uint32_t y,
                               uint8_t colour[4])
{
    const uint32_t texel = 4 * y + x;
    switch (coding) {
    case CODING_ETC2_ALPHA:
        decode_etc(big_endian(block + 8), false, x, y, colour);
        colour[3] = (uint8_t)clamp(block[0] + eac_step(big_endian(block), x, y) * (block[1] >> 4), 0, 255);
        break;
    case CODING_BC1:
        decode_bc_colour(little_endian(block), true, texel, colour);
        break;
    case CODING_BC2:
        decode_bc_colour(little_endian(block + 8), false, texel, colour);
        colour[3] = (uint8_t)(17 * field(little_endian(block), 4 * texel, 4));
        break;
    case CODING_BC3:
        decode_bc_colour(little_endian(block + 8), false, texel, colour);
        colour[3] = decode_bc_alpha(little_endian(block), texel);
        break;
    default:
        decode_etc(big_endian(block), coding == CODING_ETC2_PUNCH_THROUGH, x, y, colour);
    }
}
