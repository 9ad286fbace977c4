/* The numbers of a job: addresses, words, and the values of named buffers. */
#include "host_tools/formats/job/parser.h"

#include <math.h>

bool job_is_name(const char *text)
{
    return *text && !strchr("0123456789.", *text) && !strpbrk(text, "+-$ \t\f\v#\\\"/");
}

static bool word_address(struct job_parser *parser, struct word word, uint32_t *address)
{
    struct word name = { word.text, 0 };
    while (name.length < word.length && !strchr("+-", word.text[name.length]))
        name.length++;
    uint64_t offset = 0;
    const bool has_offset = name.length < word.length;
    if (has_offset &&
        (!word_integer((struct word){ word.text + name.length + 1, word.length - name.length - 1 }, &offset) ||
         offset > UINT32_MAX))
        return scan_fail_wanting(&parser->scanner, "a buffer's name and an offset in bytes, such as data+16", word);
    for (uint32_t i = 0; i < parser->test->buffers.count; i++) {
        const struct test_buffer *buffer = &parser->test->buffers.items[i];
        if (buffer->use != RUNTIME_USE_CODE && buffer->use != RUNTIME_USE_READ_ONLY && word_is(name, buffer->name)) {
            *address = buffer->address + (uint32_t)(has_offset && word.text[name.length] == '-' ? -offset : offset);
            return true;
        }
    }
    return scan_fail(&parser->scanner, ERROR_INVALID, "there is no buffer '" WORD_FORMAT "'", WORD_ARGUMENTS(name));
}

static bool is_number(struct word word)
{
    return word.length == 0 || strchr("0123456789.-", word.text[0]);
}

bool job_read_address(struct job_parser *parser, uint32_t *address)
{
    if (is_number(scan_peek_word(&parser->scanner)))
        return scan_number(&parser->scanner, "an address", address);
    return word_address(parser, scan_word(&parser->scanner), address);
}

static bool word_integer_bits(struct word word, uint32_t *bits)
{
    const bool negative = word_take_prefix(&word, "-");
    uint64_t size;
    if (!word_integer(word, &size) || size > (negative ? UINT64_C(1) << 31 : UINT32_MAX))
        return false;
    *bits = (uint32_t)(negative ? -size : size);
    return true;
}

static bool word_float(struct word word, double *number)
{
    return word_real(word, number) && isfinite((float)*number);
}

bool job_word_bits(struct job_parser *parser, struct word word, uint32_t *bits)
{
    double real;
    if (!is_number(word))
        return word_address(parser, word, bits);
    if (!word_integer_bits(word, bits)) {
        const bool has_fraction = memchr(word.text, '.', word.length) || memchr(word.text, 'e', word.length);
        if (!has_fraction || !word_float(word, &real))
            return scan_fail_wanting(&parser->scanner, "a 32-bit integer, a float such as 2.0, or a buffer's name",
                                     word);
        *bits = float_to_bits((float)real);
    }
    LIST_PUSH(parser->arena, &parser->numbers, *bits);
    return true;
}

bool job_read_words(struct job_parser *parser, struct test_blob *blob)
{
    index_list words = { 0 };
    LIST_RESERVE(parser->arena, &words, 8);
    do {
        const struct word word = scan_word(&parser->scanner);
        uint64_t value = 0;
        if (word.length != 8 || !word_digits(word, 16, &value))
            return scan_fail_wanting(&parser->scanner, "a word of 8 hexadecimal digits", word);
        LIST_PUSH(parser->arena, &words, (uint32_t)value);
    } while (scan_peek_word(&parser->scanner).length);
    *blob = (struct test_blob){ .bytes = (const uint8_t *)words.items, .size = 4 * words.count };
    return true;
}

/* A double holds any float or 32-bit integer. */
static bool read_value(struct job_parser *parser, enum job_layout layout, double *value)
{
    const struct word word = scan_word(&parser->scanner);
    uint32_t bits;
    if (layout == JOB_FLOATS)
        return word_float(word, value) || scan_fail_wanting(&parser->scanner, "a float", word);
    if (!word_integer_bits(word, &bits))
        return scan_fail_wanting(&parser->scanner, "a 32-bit integer", word);
    *value = bits;
    return true;
}

/* Integers wrap. */
static uint32_t term(enum job_layout layout, double first, double step, uint32_t index)
{
    if (layout == JOB_FLOATS)
        return float_to_bits((float)(index ? first + step * index : first));
    return (uint32_t)first + (uint32_t)step * index;
}

bool job_read_contents(struct job_parser *parser, enum job_layout layout, uint32_t count, struct test_blob *blob)
{
    struct scanner *scanner = &parser->scanner;
    const struct word manner = scan_word(scanner);
    index_list words = { 0 };
    double first = 0, step = 0;
    if (word_is(manner, "values")) {
        do {
            if (words.count == count)
                return scan_fail(scanner, ERROR_INVALID, "there are more values than the %u that fit", count);
            if (!read_value(parser, layout, &first))
                return false;
            LIST_PUSH(parser->arena, &words, term(layout, first, 0, 0));
        } while (scan_peek_word(scanner).length);
    } else if (word_is_among(manner, "fill series")) {
        if (!read_value(parser, layout, &first) || (word_is(manner, "series") && !read_value(parser, layout, &step)))
            return false;
        LIST_RESERVE(parser->arena, &words, count);
        for (; words.count < count; words.count++)
            words.items[words.count] = term(layout, first, step, words.count);
    } else {
        return scan_fail_wanting(scanner, "values, fill or series", manner);
    }
    *blob = (struct test_blob){ .bytes = (const uint8_t *)words.items, .size = 4 * words.count };
    return true;
}
