/* Number literals, and the bits that they give in each type. */
#include "host_tools/formats/amber/parser.h"

#include <math.h>
#include <strings.h>

bool amber_parse_number(struct amber_parser *parser, struct word word, struct amber_number *number)
{
    *number = (struct amber_number){ .word = word, .is_float = true };
    if (word.length == 3 && strncasecmp(word.text, "nan", 3) == 0) {
        number->real = NAN;
        return true;
    }
    const bool has_point = memchr(word.text, '.', word.length);
    if (has_point && word_real(word, &number->real))
        return true;

    struct word digits = word;
    uint64_t magnitude = 0;
    number->is_float = false;
    number->negative = word_take_prefix(&digits, "-");
    if (word_integer(digits, &magnitude)) {
        number->hexadecimal = digits.length > 2 && (digits.text[1] == 'x' || digits.text[1] == 'X');
        number->negative &= magnitude != 0;
        number->integer = number->negative ? 0 - magnitude : magnitude;
        number->real = number->negative ? -(double)magnitude : (double)magnitude;
        return true;
    }
    if (memchr(word.text, ',', word.length))
        return scan_fail_wanting(&parser->scanner, "a number with no comma (spaces separate them)", word);
    if (word_real(word, &number->real))
        return scan_fail_wanting(&parser->scanner, "an integer of up to 64 bits, or a float with a point, as in 1.0e5",
                                 word);
    return scan_fail_wanting(&parser->scanner, "a number", word);
}

bool amber_number_bits(struct amber_parser *parser, const struct amber_number *number, struct scalar scalar,
                       uint64_t *bits)
{
    if (scalar.kind == SCALAR_FLOAT) {
        *bits = scalar_float_bits(scalar.bytes, number->real);
        if (number->hexadecimal && number->integer)
            amber_warn(parser,
                       WORD_FORMAT " is the value %.1f here, not a bit pattern; put bit patterns in a uint32 buffer",
                       WORD_ARGUMENTS(number->word), number->real);
        if (isinf(scalar_value(scalar, *bits)))
            amber_warn(parser, WORD_FORMAT " overflows to infinity, which in Google's Amber matches any expected value",
                       WORD_ARGUMENTS(number->word));
        return true;
    }
    if (number->is_float)
        return scan_fail_wanting(&parser->scanner, "an integer", number->word);
    const uint64_t all = UINT64_MAX >> (64 - 8 * scalar.bytes);
    *bits = number->integer & all;
    /* Both -1 for an unsigned type and 0xffffffff for a signed one are usual, and mean those bits. */
    const bool fits = number->negative ? 0 - number->integer <= all / 2 + 1 : number->integer <= all;
    if (!fits) {
        char text[SCALAR_TEXT_BYTES];
        scalar_format(scalar, *bits, text);
        amber_warn(parser, WORD_FORMAT " does not fit in its %u bits, and wraps to %s", WORD_ARGUMENTS(number->word),
                   8 * scalar.bytes, text);
    }
    return true;
}

/* Google's Amber rounds a buffer's halves toward zero, and scripts of the Vulkan CTS that compute in halves count on
 * it. Scripts that only store halves count on the nearest, which every release of qpurig has given them. */
uint64_t amber_stored_bits(struct amber_parser *parser, struct scalar scalar, double number, uint64_t bits)
{
    const double nearest = scalar_value(scalar, bits);
    const bool is_half = scalar.kind == SCALAR_FLOAT && scalar.bytes == 2;
    if (!is_half || !parser->computes_in_halves || isinf(nearest) || !(fabs(nearest) > fabsf((float)number)))
        return bits;
    if (!parser->has_cut_a_half)
        amber_warn(
            parser,
            "with shaderFloat16, halves in a buffer are rounded toward zero, as in Google's Amber: %.9g becomes %.9g",
            number, scalar_value(scalar, bits - 1));
    parser->has_cut_a_half = true;
    return bits - 1;
}

bool amber_add_value(struct amber_parser *parser, struct amber_values *values, struct word word)
{
    const struct scalar_layout *layout = values->layout;
    if (values->count % layout->scalars.count == 0) {
        if (layout->stride > TEST_MAX_MEMORY_BYTES - values->bytes.count)
            return scan_fail(&parser->scanner, ERROR_TOO_LARGE, "the values take more than the limit of %u MiB",
                             TEST_MAX_MEMORY_BYTES >> 20);
        LIST_RESERVE(parser->arena, &values->bytes, values->bytes.count + layout->stride);
        memset(values->bytes.items + values->bytes.count, 0, layout->stride);
        values->bytes.count += layout->stride;
    }
    const struct scalar scalar = scalar_in_layout(layout, values->count++);
    struct amber_number number;
    uint64_t bits = 0;
    if (!amber_parse_number(parser, word, &number) || !amber_number_bits(parser, &number, scalar, &bits))
        return false;
    scalar_write(scalar, values->bytes.items,
                 values->fills_buffer ? amber_stored_bits(parser, scalar, number.real, bits) : bits);
    return true;
}
