/* ASTC's 2D blocks in the low dynamic range, as the Khronos Data Format Specification defines them.
 *
 * A block has 128 bits, whatever its size in texels. From the bottom come its mode, its partitions, and two colours for
 * each partition. From the top, backwards, comes a grid of weights, which is stretched over the texels. A texel is the
 * blend of its partition's two colours by its weight. Colours and weights are "integer sequences": each number has some
 * plain bits, and above them perhaps a digit in base 3 or 5, which is packed together with its neighbours'. */
#include "model/texture/types.h"

enum {
    BLOCK_BITS = 128,
    MOST_WEIGHTS = 64,
    MOST_COLOUR_VALUES = 18,
    COARSEST_COLOUR_RANGE = 4,
};

/* Bits from `end` on read as 0. */
struct bits {
    const uint8_t *bytes;
    bool backwards;
    uint32_t next, end;
};

static uint32_t take(struct bits *bits, uint32_t count)
{
    uint32_t value = 0;
    for (uint32_t i = 0; i < count; i++, bits->next++) {
        const uint32_t at = bits->backwards ? BLOCK_BITS - 1 - bits->next : bits->next;
        value |= bits->next < bits->end ? ((bits->bytes[at / 8] >> at % 8) & 1u) << i : 0;
    }
    return value;
}

static uint32_t field(const uint8_t *block, uint32_t low, uint32_t count)
{
    return take(&(struct bits){ .bytes = block, .next = low, .end = BLOCK_BITS }, count);
}

static uint32_t part(uint32_t value, uint32_t low, uint32_t count)
{
    return (value >> low) & ((1u << count) - 1);
}

/* The ranges of a sequence, from 2 values to 256. To spread a number with a digit over the whole scale, the digit is
 * multiplied by `step`, and each plain bit but the lowest adds its entry of `spread`. */
static const struct range {
    uint8_t base, bits;
    struct scale {
        uint16_t step, spread[5];
    } colour, weight;
} ranges[] = {
    { .base = 1, .bits = 1 },
    { .base = 3, .bits = 0 },
    { .base = 1, .bits = 2 },
    { .base = 5, .bits = 0 },
    { 3, 1, { 204, { 0 } }, { 50, { 0 } } },
    { .base = 1, .bits = 3 },
    { 5, 1, { 113, { 0 } }, { 28, { 0 } } },
    { 3, 2, { 93, { 0x116 } }, { 23, { 0x45 } } },
    { .base = 1, .bits = 4 },
    { 5, 2, { 54, { 0x10c } }, { 13, { 0x42 } } },
    { 3, 3, { 44, { 0x85, 0x10a } }, { 11, { 0x21, 0x42 } } },
    { .base = 1, .bits = 5 },
    { 5, 3, .colour = { 26, { 0x82, 0x105 } } },
    { 3, 4, .colour = { 22, { 0x41, 0x82, 0x104 } } },
    { .base = 1, .bits = 6 },
    { 5, 4, .colour = { 13, { 0x40, 0x81, 0x102 } } },
    { 3, 5, .colour = { 11, { 0x20, 0x40, 0x81, 0x102 } } },
    { .base = 1, .bits = 7 },
    { 5, 5, .colour = { 6, { 0x20, 0x40, 0x80, 0x101 } } },
    { 3, 6, .colour = { 5, { 0x10, 0x20, 0x40, 0x80, 0x101 } } },
    { .base = 1, .bits = 8 },
};

static uint32_t sequence_bits(const struct range *range, uint32_t count)
{
    return count * range->bits + (range->base == 3   ? divide_up(8 * count, 5)
                                  : range->base == 5 ? divide_up(7 * count, 3)
                                                     : 0);
}

/* Five digits in base 3, from 8 bits. */
static void unpack_trits(uint32_t packed, uint32_t digits[5])
{
    uint32_t low = part(packed, 0, 5);
    if (part(packed, 2, 3) == 7) {
        low = part(packed, 5, 3) << 2 | part(packed, 0, 2);
        digits[4] = digits[3] = 2;
    } else {
        digits[4] = part(packed, 5, 2) == 3 ? 2 : part(packed, 7, 1);
        digits[3] = part(packed, 5, 2) == 3 ? part(packed, 7, 1) : part(packed, 5, 2);
    }
    if (part(low, 0, 2) == 3) {
        digits[2] = 2;
        digits[1] = part(low, 4, 1);
        digits[0] = min_u32(part(low, 2, 2), 2);
    } else {
        digits[2] = part(low, 2, 2) == 3 ? 2 : part(low, 4, 1);
        digits[1] = min_u32(part(low, 2, 2), 2);
        digits[0] = part(low, 0, 2);
    }
}

/* Three digits in base 5, from 7 bits. */
static void unpack_quints(uint32_t packed, uint32_t digits[3])
{
    if (part(packed, 1, 2) == 3 && part(packed, 5, 2) == 0) {
        digits[2] = packed & 1 ? 4 : part(packed, 3, 2);
        digits[1] = digits[0] = 4;
        return;
    }
    const bool top_is_four = part(packed, 1, 2) == 3;
    const uint32_t low = top_is_four ? (packed & 0x19) | part(~packed, 5, 2) << 1 : part(packed, 0, 5);
    digits[2] = top_is_four ? 4 : part(packed, 5, 2);
    digits[1] = part(low, 0, 3) == 5 ? 4 : part(low, 3, 2);
    digits[0] = part(low, 0, 3) == 5 ? part(low, 3, 2) : part(low, 0, 3);
}

/* To 8 bits for a colour. A weight goes to 6, and then from 0 to 64. */
static uint32_t spread_out(const struct range *range, bool is_weight, uint32_t digit, uint32_t plain)
{
    const uint32_t width = is_weight ? 6 : 8;
    const struct scale *scale = is_weight ? &range->weight : &range->colour;
    uint32_t value = 0;
    if (range->bits == 0)
        return digit * 64 / (range->base - 1u);
    if (range->base == 1) {
        for (uint32_t filled = 0; filled < width; filled += range->bits)
            value |= plain << width >> (filled + range->bits);
    } else {
        const uint32_t mirror = plain & 1 ? (2u << width) - 1 : 0;
        value = digit * scale->step;
        for (uint32_t bit = 1; bit < range->bits; bit++)
            value += part(plain, bit, 1) * scale->spread[bit - 1];
        value = (mirror & 1u << (width - 1)) | (value ^ mirror) >> 2;
    }
    return value + (is_weight && value > 32);
}

static void read_sequence(struct bits bits, const struct range *range, uint32_t count, uint8_t *values)
{
    static const uint8_t digit_bits[6][5] = { [3] = { 2, 2, 1, 2, 1 }, [5] = { 3, 2, 2 } }; /* after each number */
    const uint32_t group = range->base == 5 ? 3 : 5;
    bits.end = bits.next + sequence_bits(range, count);
    for (uint32_t first = 0; first < count; first += group) {
        uint32_t plain[5], digits[5], packed = 0;
        for (uint32_t i = 0, filled = 0; i < group; filled += digit_bits[range->base][i++]) {
            plain[i] = take(&bits, range->bits);
            packed |= take(&bits, digit_bits[range->base][i]) << filled;
        }
        if (range->base == 5)
            unpack_quints(packed, digits);
        else
            unpack_trits(packed, digits);
        for (uint32_t i = 0; i < group && first + i < count; i++)
            values[first + i] = (uint8_t)spread_out(range, bits.backwards, digits[i], plain[i]);
    }
}

struct layout {
    uint32_t grid[2], planes; /* a second plane of weights serves one channel */
    const struct range *weight_range, *colour_range;
    uint32_t partitions, colour_modes[4];
    uint32_t colours_start, colour_count, second_plane_channel;
};

static void set_grid(struct layout *layout, uint32_t width, uint32_t height)
{
    layout->grid[0] = width;
    layout->grid[1] = height;
}

/* False, here and below, for what the specification reserves or forbids. */
static bool read_mode(uint32_t mode, struct layout *layout)
{
    const uint32_t a = part(mode, 5, 2), b = part(mode, 7, 2), low = part(mode, 0, 2), middle = part(mode, 2, 2);
    const bool has_flags = low || b != 2;
    if (low && middle == 0)
        set_grid(layout, b + 4, a + 2);
    else if (low && middle == 1)
        set_grid(layout, b + 8, a + 2);
    else if (low && middle == 2)
        set_grid(layout, a + 2, b + 8);
    else if (low)
        set_grid(layout, b >= 2 ? b : a + 2, b >= 2 ? a + 2 : b + 6);
    else if (b < 2)
        set_grid(layout, b ? a + 2 : 12, b ? 12 : a + 2);
    else if (b == 2)
        set_grid(layout, a + 6, part(mode, 9, 2) + 6);
    else
        set_grid(layout, a ? 10 : 6, a ? 6 : 10);
    if (!low && (middle == 0 || (b == 3 && a >= 2)))
        return false;
    layout->planes = has_flags && part(mode, 10, 1) ? 2 : 1;
    layout->weight_range =
        &ranges[((low ? low : middle) << 1 | part(mode, 4, 1)) - 2 + (has_flags ? 6 * part(mode, 9, 1) : 0)];
    return true;
}

static uint32_t colour_values(uint32_t colour_mode)
{
    return 2 * (colour_mode / 4 + 1);
}

/* Partitions may differ in their colour modes. The bits that this takes beyond the first six lie below `*top`. */
static void read_colour_modes(const uint8_t *block, struct layout *layout, uint32_t *top)
{
    const uint32_t count = layout->partitions, family = count == 1 ? 0 : field(block, 23, 2);
    uint32_t modes = field(block, count == 1 ? 13 : 25, 4);
    if (family) {
        *top -= 3 * count - 4;
        modes |= field(block, *top, 3 * count - 4) << 4;
    }
    for (uint32_t i = 0; i < count; i++) {
        layout->colour_modes[i] = family ? 4 * (family - 1 + part(modes, i, 1)) + part(modes, count + 2 * i, 2) : modes;
        layout->colour_count += colour_values(layout->colour_modes[i]);
    }
}

static bool read_layout(const uint8_t *block, const uint8_t size[2], struct layout *layout)
{
    *layout = (struct layout){ .partitions = field(block, 11, 2) + 1 };
    if (!read_mode(field(block, 0, 11), layout) || layout->grid[0] > size[0] || layout->grid[1] > size[1])
        return false;
    const uint32_t weights = layout->grid[0] * layout->grid[1] * layout->planes;
    const uint32_t weight_bits = sequence_bits(layout->weight_range, weights);
    if (weights > MOST_WEIGHTS || weight_bits < 24 || weight_bits > 96 ||
        (layout->planes == 2 && layout->partitions == 4))
        return false;
    uint32_t top = BLOCK_BITS - weight_bits;
    read_colour_modes(block, layout, &top);
    top -= layout->planes == 2 ? 2 : 0;
    layout->second_plane_channel = layout->planes == 2 ? field(block, top, 2) : UINT32_MAX;
    layout->colours_start = layout->partitions == 1 ? 17 : 29;

    /* Colours take the finest range for which there is room. */
    for (uint32_t i = COARSEST_COLOUR_RANGE; i < COUNT_OF(ranges); i++)
        if (layout->colours_start + sequence_bits(&ranges[i], layout->colour_count) <= top)
            layout->colour_range = &ranges[i];
    return layout->colour_range && layout->colour_count <= MOST_COLOUR_VALUES;
}

/* Each partition has a sawtooth over the block, with slopes from a hash. A texel belongs to the highest. */
static uint32_t partition_of(uint32_t seed, uint32_t count, uint32_t x, uint32_t y)
{
    uint32_t hash = seed + 1024 * (count - 1);
    hash = (hash ^ hash >> 15) * 0xeede0891u;
    hash ^= hash >> 5;
    hash += hash << 16;
    hash ^= hash >> 7;
    hash ^= hash >> 3;
    hash ^= hash << 6;
    hash ^= hash >> 17;
    const uint32_t by_seed = seed & 2 ? 4 : 5, by_count = count == 3 ? 6 : 5;
    uint32_t best = 0, highest = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t across = part(hash, 8 * i, 4), down = part(hash, 8 * i + 4, 4);
        const uint32_t height = ((across * across >> (seed & 1 ? by_seed : by_count)) * x +
                                 (down * down >> (seed & 1 ? by_count : by_seed)) * y + (hash >> (14 - 4 * i))) %
                                64;
        best = height > highest ? i : best;
        highest = max_u32(highest, height);
    }
    return best;
}

/* The two ends of a partition, channel by channel. */
struct ends {
    int32_t of[4][2];
};

/* Each pair is two ends, or a base and a signed offset whose top bit the base has borrowed. Of red, green and blue,
 * falling ends say that they are exchanged, and that red and green are stored at twice their distance from blue. */
static struct ends direct_ends(const uint8_t *values, uint32_t pairs, bool has_offsets)
{
    struct ends ends = { .of[3] = { 255, 255 } };
    for (uint32_t channel = 0; channel < 4 - pairs % 2; channel++) {
        const uint8_t *pair = values + 2 * (pairs > 2 ? channel : channel / 3);
        ends.of[channel][0] = has_offsets ? pair[0] >> 1 | (pair[1] & 0x80) : pair[0];
        ends.of[channel][1] = has_offsets ? ends.of[channel][0] + (((pair[1] >> 1) & 0x3f) ^ 0x20) - 0x20 : pair[1];
    }
    int32_t rise = 0;
    for (uint32_t channel = 0; channel < 3; channel++)
        rise += ends.of[channel][1] - ends.of[channel][0];
    if (pairs <= 2 || rise >= 0)
        return ends;
    struct ends exchanged;
    for (uint32_t channel = 0; channel < 4; channel++)
        for (uint32_t end = 0; end < 2; end++)
            exchanged.of[channel][!end] =
                channel < 2 ? (ends.of[channel][end] + ends.of[2][end]) >> 1 : ends.of[channel][end];
    return exchanged;
}

static bool decode_ends(uint32_t mode, const uint8_t *values, struct ends *ends)
{
    enum {
        GREY_WITH_OFFSET = 1,
        SCALED = 6,
        SCALED_WITH_ALPHA = 10,
        HIGH_RANGE_MODES = 1 << 2 | 1 << 3 | 1 << 7 | 1 << 11 | 1 << 14 | 1 << 15,
    };
    *ends = (struct ends){ .of[3] = { 255, 255 } };
    for (uint32_t channel = 0; channel < 3 && (mode == GREY_WITH_OFFSET || mode == SCALED || mode == SCALED_WITH_ALPHA);
         channel++) {
        const int32_t grey = values[0] >> 2 | (values[1] & 0xc0);
        ends->of[channel][0] = mode == GREY_WITH_OFFSET ? grey : values[channel] * values[3] >> 8;
        ends->of[channel][1] = mode == GREY_WITH_OFFSET ? grey + (values[1] & 0x3f) : values[channel];
    }
    if (mode == SCALED_WITH_ALPHA) {
        ends->of[3][0] = values[4];
        ends->of[3][1] = values[5];
    } else if (mode != GREY_WITH_OFFSET && mode != SCALED) {
        *ends = direct_ends(values, colour_values(mode) / 2, mode % 2);
    }
    return !((HIGH_RANGE_MODES >> mode) & 1);
}

/* Between the four nearest points of the grid, in sixteenths. */
static uint32_t weight_at(const struct layout *layout, const uint8_t *weights, const uint8_t size[2], uint32_t x,
                          uint32_t y)
{
    uint32_t at[2] = { x, y };
    for (uint32_t axis = 0; axis < 2; axis++)
        at[axis] = ((1024 + size[axis] / 2u) / (size[axis] - 1u) * at[axis] * (layout->grid[axis] - 1) + 32) >> 6;
    const uint32_t right = at[0] % 16, below = at[1] % 16, both = (right * below + 8) / 16;
    const uint32_t shares[4] = { 16 - right - below + both, right - both, below - both, both };
    uint32_t sum = 8;
    for (uint32_t corner = 0; corner < 4; corner++)
        if (shares[corner])
            sum += shares[corner] *
                   weights[layout->planes * ((at[1] / 16 + corner / 2) * layout->grid[0] + at[0] / 16 + corner % 2)];
    return sum / 16;
}

/* A block of one colour may say how far that colour extends, or else has all ones there. */
static bool decode_constant(const uint8_t *block, uint8_t colour[4])
{
    const bool has_extent = (field(block, 12, 26) & field(block, 38, 26)) != (1u << 26) - 1;
    for (uint32_t channel = 0; channel < 4; channel++)
        colour[channel] = block[9 + 2 * channel];
    return !field(block, 9, 1) && (!has_extent || (field(block, 12, 13) < field(block, 25, 13) &&
                                                   field(block, 38, 13) < field(block, 51, 13)));
}

static bool decode(const uint8_t *block, const uint8_t size[2], bool srgb, uint32_t x, uint32_t y, uint8_t colour[4])
{
    enum {
        CONSTANT_MODE = 0x1fc,
        SMALL_BLOCK_TEXELS = 30,
    };
    if (field(block, 0, 9) == CONSTANT_MODE)
        return decode_constant(block, colour);
    struct layout layout;
    if (!read_layout(block, size, &layout))
        return false;
    uint8_t values[MOST_COLOUR_VALUES] = { 0 }, weights[MOST_WEIGHTS] = { 0 };
    read_sequence((struct bits){ .bytes = block, .next = layout.colours_start }, layout.colour_range,
                  layout.colour_count, values);
    read_sequence((struct bits){ .bytes = block, .backwards = true }, layout.weight_range,
                  layout.grid[0] * layout.grid[1] * layout.planes, weights);

    const uint32_t zoom = size[0] * size[1] <= SMALL_BLOCK_TEXELS ? 2 : 1;
    const uint32_t partition = partition_of(field(block, 13, 10), layout.partitions, zoom * x, zoom * y);
    uint32_t first_value = 0;
    for (uint32_t i = 0; i < partition; i++)
        first_value += colour_values(layout.colour_modes[i]);
    struct ends ends;
    if (!decode_ends(layout.colour_modes[partition], values + first_value, &ends))
        return false;
    for (uint32_t channel = 0; channel < 4; channel++) {
        const uint32_t weight = weight_at(&layout, weights + (channel == layout.second_plane_channel), size, x, y);
        uint32_t sum = 32;
        for (uint32_t end = 0; end < 2; end++) {
            const uint32_t byte = ends.of[channel][end] < 0 ? 0 : min_u32((uint32_t)ends.of[channel][end], 255);
            sum += (byte << 8 | (srgb ? 0x80 : byte)) * (end ? weight : 64 - weight);
        }
        colour[channel] = (uint8_t)(sum / 64 >> 8);
    }
    return true;
}

void model_block_decode_astc(const uint8_t *block, const uint8_t size[2], bool srgb, uint32_t x, uint32_t y,
                             uint8_t colour[4])
{
    static const uint8_t error_colour[4] = { 255, 0, 255, 255 };
    if (!decode(block, size, srgb, x, y, colour))
        memcpy(colour, error_colour, sizeof error_colour);
}
