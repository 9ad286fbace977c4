#include "compiler/spirv/images/formats.h"

enum channel_kind {
    CHANNEL_FLOAT,
    CHANNEL_UNORM,
    CHANNEL_SNORM,
    CHANNEL_INTEGER,
};

static const struct storage_format {
    uint8_t kind; /* enum channel_kind */
    uint8_t bits[IR_TEXEL_WORDS];
} formats[] = {
    [SpvImageFormatR32f] = { CHANNEL_FLOAT, { 32 } },
    [SpvImageFormatRg32f] = { CHANNEL_FLOAT, { 32, 32 } },
    [SpvImageFormatRgba32f] = { CHANNEL_FLOAT, { 32, 32, 32, 32 } },
    [SpvImageFormatR16f] = { CHANNEL_FLOAT, { 16 } },
    [SpvImageFormatRg16f] = { CHANNEL_FLOAT, { 16, 16 } },
    [SpvImageFormatRgba16f] = { CHANNEL_FLOAT, { 16, 16, 16, 16 } },
    [SpvImageFormatR16] = { CHANNEL_UNORM, { 16 } },
    [SpvImageFormatRg16] = { CHANNEL_UNORM, { 16, 16 } },
    [SpvImageFormatRgba16] = { CHANNEL_UNORM, { 16, 16, 16, 16 } },
    [SpvImageFormatR8] = { CHANNEL_UNORM, { 8 } },
    [SpvImageFormatRg8] = { CHANNEL_UNORM, { 8, 8 } },
    [SpvImageFormatRgba8] = { CHANNEL_UNORM, { 8, 8, 8, 8 } },
    [SpvImageFormatR16Snorm] = { CHANNEL_SNORM, { 16 } },
    [SpvImageFormatRg16Snorm] = { CHANNEL_SNORM, { 16, 16 } },
    [SpvImageFormatRgba16Snorm] = { CHANNEL_SNORM, { 16, 16, 16, 16 } },
    [SpvImageFormatR8Snorm] = { CHANNEL_SNORM, { 8 } },
    [SpvImageFormatRg8Snorm] = { CHANNEL_SNORM, { 8, 8 } },
    [SpvImageFormatRgba8Snorm] = { CHANNEL_SNORM, { 8, 8, 8, 8 } },
    [SpvImageFormatR32i] = { CHANNEL_INTEGER, { 32 } },
    [SpvImageFormatRg32i] = { CHANNEL_INTEGER, { 32, 32 } },
    [SpvImageFormatRgba32i] = { CHANNEL_INTEGER, { 32, 32, 32, 32 } },
    [SpvImageFormatR16i] = { CHANNEL_INTEGER, { 16 } },
    [SpvImageFormatRg16i] = { CHANNEL_INTEGER, { 16, 16 } },
    [SpvImageFormatRgba16i] = { CHANNEL_INTEGER, { 16, 16, 16, 16 } },
    [SpvImageFormatR8i] = { CHANNEL_INTEGER, { 8 } },
    [SpvImageFormatRg8i] = { CHANNEL_INTEGER, { 8, 8 } },
    [SpvImageFormatRgba8i] = { CHANNEL_INTEGER, { 8, 8, 8, 8 } },
    [SpvImageFormatR32ui] = { CHANNEL_INTEGER, { 32 } },
    [SpvImageFormatRg32ui] = { CHANNEL_INTEGER, { 32, 32 } },
    [SpvImageFormatRgba32ui] = { CHANNEL_INTEGER, { 32, 32, 32, 32 } },
    [SpvImageFormatR16ui] = { CHANNEL_INTEGER, { 16 } },
    [SpvImageFormatRg16ui] = { CHANNEL_INTEGER, { 16, 16 } },
    [SpvImageFormatRgba16ui] = { CHANNEL_INTEGER, { 16, 16, 16, 16 } },
    [SpvImageFormatR8ui] = { CHANNEL_INTEGER, { 8 } },
    [SpvImageFormatRg8ui] = { CHANNEL_INTEGER, { 8, 8 } },
    [SpvImageFormatRgba8ui] = { CHANNEL_INTEGER, { 8, 8, 8, 8 } },
    [SpvImageFormatR11fG11fB10f] = { CHANNEL_FLOAT, { 11, 11, 10 } },
    [SpvImageFormatRgb10A2] = { CHANNEL_UNORM, { 10, 10, 10, 2 } },
    [SpvImageFormatRgb10a2ui] = { CHANNEL_INTEGER, { 10, 10, 10, 2 } },
};

static const struct storage_format *describe(SpvImageFormat format)
{
    return &formats[(size_t)format < COUNT_OF(formats) ? format : SpvImageFormatUnknown];
}

uint32_t spirv_format_channels(SpvImageFormat format)
{
    uint32_t count = 0;
    while (count < IR_TEXEL_WORDS && describe(format)->bits[count])
        count++;
    return count;
}

uint32_t spirv_format_bytes(SpvImageFormat format)
{
    const uint8_t *bits = describe(format)->bits;
    return (uint32_t)(bits[0] + bits[1] + bits[2] + bits[3]) / 8;
}

/* A float of 10 or 11 bits is a half float without its sign and its lowest bits. */
static ir_value small_float(struct spirv_reader *reader, ir_value value, uint32_t bits)
{
    const ir_value half = binary(reader, IR_PACK_HALVES, with_real(reader, IR_FLOAT_MAX, value, 0.0f), reader->zero);
    return with_integer(reader, IR_SHIFT_RIGHT, half, 15 - bits);
}

static ir_value normalised(struct spirv_reader *reader, ir_value value, float least, uint32_t steps)
{
    value = with_real(reader, IR_FLOAT_MIN, with_real(reader, IR_FLOAT_MAX, value, least), 1.0f);
    return unary(reader, IR_FLOAT_TO_SIGNED_NEAREST, with_real(reader, IR_FLOAT_MULTIPLY, value, (float)steps));
}

/* The channel in the low bits of a word. If it is the last of its word, the others may be anything. */
static ir_value encode(struct spirv_reader *reader, enum channel_kind kind, uint32_t bits, ir_value value, bool last)
{
    const uint32_t mask = UINT32_MAX >> (32 - bits);
    if (kind == CHANNEL_UNORM)
        return normalised(reader, value, 0.0f, mask);
    if (kind == CHANNEL_SNORM)
        value = normalised(reader, value, -1.0f, mask / 2);
    else if (kind == CHANNEL_FLOAT && bits < 32)
        value = small_float(reader, value, bits);
    return last ? value : with_integer(reader, IR_AND, value, mask);
}

void spirv_pack_texel(struct spirv_reader *reader, SpvImageFormat format, const ir_value channels[IR_TEXEL_WORDS],
                      ir_value words[IR_TEXEL_WORDS])
{
    const struct storage_format *described = describe(format);
    const uint32_t count = spirv_format_channels(format);
    if (described->kind == CHANNEL_FLOAT && described->bits[0] == 16) {
        for (uint32_t i = 0; i < count; i += 2)
            words[i / 2] = binary(reader, IR_PACK_HALVES, channels[i], i + 1 < count ? channels[i + 1] : reader->zero);
        return;
    }
    for (uint32_t i = 0, place = 0; i < count; place += described->bits[i++]) {
        const bool last = (place + described->bits[i]) % 32 == 0;
        const ir_value field =
            encode(reader, (enum channel_kind)described->kind, described->bits[i], channels[i], last);
        ir_value *packed = &words[place / 32];
        *packed =
            place % 32 ? binary(reader, IR_OR, *packed, with_integer(reader, IR_SHIFT_LEFT, field, place % 32)) : field;
    }
}
