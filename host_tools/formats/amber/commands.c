/* RUN, EXPECT, COPY and REPEAT. */
#include "host_tools/formats/amber/parser.h"

#include "harness/run/expect.h"

#include <math.h>

/* What Google's Amber allows with no TOLERANCE. Only between doubles is that more than nothing. */
#define DOUBLE_TOLERANCE 1e-8

static bool add_command(struct parser *parser, const struct test_command *command)
{
    if (parser->test->commands.count == TEST_MAX_STEPS)
        return scan_fail(&parser->scanner, ERROR_TOO_LARGE, "the limit is %u commands", TEST_MAX_STEPS);
    LIST_PUSH(parser->arena, &parser->test->commands, *command);
    return true;
}

bool read_run(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test_command command = { .kind = COMMAND_RUN, .line = scanner->line };
    struct test_run *run = &command.run;
    run->timed = scan_keyword(scanner, "TIMED_EXECUTION");
    if (!read_known_name(parser, &parser->pipeline_names, &run->pipeline))
        return false;
    for (size_t axis = 0; axis < COUNT_OF(run->workgroups); axis++) {
        if (!scan_number(scanner, "the number of workgroups along each of three axes", &run->workgroups[axis]))
            return false;
        if (run->workgroups[axis] == 0)
            warn(parser, "a RUN of 0 workgroups does nothing");
    }
    return add_command(parser, &command);
}

static bool read_other_buffer(struct parser *parser, struct test_pair *pair)
{
    if (!read_known_name(parser, &parser->buffer_names, &pair->other))
        return false;
    const struct test_buffer *a = &parser->test->buffers.items[pair->buffer];
    const struct test_buffer *b = &parser->test->buffers.items[pair->other];
    if (a->layout != b->layout)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffers %s and %s have different types", a->name, b->name);
    if (a->bytes != b->bytes)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffers %s and %s have different sizes, %u and %u bytes",
                         a->name, b->name, a->bytes, b->bytes);
    if (a == b)
        warn(parser, "both buffers are %s", a->name);
    return true;
}

bool read_copy(struct parser *parser)
{
    struct test_command copy = { .kind = COMMAND_COPY, .line = parser->scanner.line };
    return read_known_name(parser, &parser->buffer_names, &copy.pair.buffer) &&
           scan_needed_keyword(&parser->scanner, "TO") && read_other_buffer(parser, &copy.pair) &&
           add_command(parser, &copy);
}

static bool read_tolerance(struct parser *parser, double *absolute, double *relative)
{
    struct word word = scan_word(&parser->scanner);
    word.length -= word.length > 1 && word.text[word.length - 1] == ',';
    const bool percent = word.length > 1 && word.text[word.length - 1] == '%';
    word.length -= percent;
    struct number number;
    if (!parse_number(parser, word, &number))
        return false;
    if (!isfinite(number.real) || number.real < 0)
        return scan_fail_wanting(&parser->scanner, "a tolerance of 0 or more", word);
    const bool relates = percent || scan_keyword(&parser->scanner, "%");
    *absolute = relates ? 0 : number.real;
    *relative = relates ? number.real / 100 : 0;
    return true;
}

static bool starts_number(struct word word)
{
    return word.length && strchr("0123456789.-", word.text[0]);
}

static bool read_tolerances(struct parser *parser, struct test_expectation *expect)
{
    if (!read_tolerance(parser, &expect->absolute, &expect->relative))
        return false;
    for (uint32_t count = 1; count < 4 && starts_number(peek_word(&parser->scanner)); count++) {
        double absolute = 0, relative = 0;
        if (!read_tolerance(parser, &absolute, &relative))
            return false;
        if (absolute != expect->absolute || relative != expect->relative)
            warn(parser, "the first TOLERANCE holds for every component, as in Google's Amber; the others are ignored");
    }
    return scan_needed_keyword(&parser->scanner, "EQ");
}

static bool read_comparator(struct parser *parser, struct test_expectation *expect, const struct scalar_layout *layout)
{
    struct scanner *scanner = &parser->scanner;
    if (scan_keyword(scanner, "TOLERANCE"))
        return read_tolerances(parser, expect);
    const struct word word = scan_word(scanner);
    if (starts_number(word) && word_is(peek_word(scanner), "SIZE"))
        return scan_fail(scanner, ERROR_UNSUPPORTED, "an EXPECT of pixels needs images, which qpurig does not support");
    for (expect->comparator = COMPARE_EQ; expect->comparator <= COMPARE_GE; expect->comparator++) {
        if (!word_is(word, expect_comparator_name(expect->comparator)))
            continue;
        const struct scalar first = layout->scalars.items[0];
        if (expect->comparator <= COMPARE_NE && first.kind == SCALAR_FLOAT && first.bytes == 8)
            expect->relative = DOUBLE_TOLERANCE;
        return true;
    }
    return scan_fail_wanting(scanner, "EQ, NE, LT, LE, GT, GE or TOLERANCE", word);
}

static bool read_expected_values(struct parser *parser, struct test_expectation *expect)
{
    struct scanner *scanner = &parser->scanner;
    const struct test_buffer *buffer = &parser->test->buffers.items[expect->scalars.buffer];
    struct values values = { .layout = &parser->test->layouts.items[buffer->layout] };
    if (!scan_number(scanner, "an offset in bytes", &expect->scalars.offset) ||
        !read_comparator(parser, expect, values.layout))
        return false;
    if (expect->scalars.offset % values.layout->stride != 0)
        return scan_fail(scanner, ERROR_INVALID,
                         "IDX counts bytes, and %u is no multiple of the %u of an element of %s",
                         expect->scalars.offset, values.layout->stride, buffer->name);
    do {
        if (!add_value(parser, &values, scan_word(scanner)))
            return false;
        const uint64_t end = expect->scalars.offset + scalar_layout_span(values.layout, values.count);
        if (end > buffer->bytes)
            return scan_fail(scanner, ERROR_INVALID, "the EXPECT reaches byte %llu, past the end of buffer %s at %u",
                             (unsigned long long)end, buffer->name, buffer->bytes);
    } while (peek_word(scanner).length);
    expect->scalars.layout = buffer->layout;
    expect->scalars.count = values.count;
    expect->values =
        (struct test_blob){ values.bytes.items, (uint32_t)scalar_layout_span(values.layout, values.count) };
    return true;
}

static bool read_rmse(struct parser *parser, struct test_pair *pair)
{
    double relative = 0;
    return read_other_buffer(parser, pair) && scan_needed_keyword(&parser->scanner, "TOLERANCE") &&
           read_tolerance(parser, &pair->tolerance, &relative) &&
           (relative == 0 || scan_fail(&parser->scanner, ERROR_INVALID, "RMSE_BUFFER takes no percentage"));
}

bool read_expect(struct parser *parser)
{
    struct test_command expect = { .kind = COMMAND_EXPECT, .line = parser->scanner.line };
    uint32_t buffer;
    if (!read_known_name(parser, &parser->buffer_names, &buffer))
        return false;
    const struct word manner = scan_word(&parser->scanner);
    bool done;
    if (word_is(manner, "IDX")) {
        expect.expect = (struct test_expectation){ .scalars.buffer = buffer };
        done = read_expected_values(parser, &expect.expect);
    } else if (word_is(manner, "EQ_BUFFER")) {
        expect.kind = COMMAND_EXPECT_EQUAL;
        expect.pair = (struct test_pair){ .buffer = buffer };
        done = read_other_buffer(parser, &expect.pair);
    } else if (word_is(manner, "RMSE_BUFFER")) {
        expect.kind = COMMAND_EXPECT_RMSE;
        expect.pair = (struct test_pair){ .buffer = buffer };
        done = read_rmse(parser, &expect.pair);
    } else if (word_is(manner, "EQ_HISTOGRAM_EMD_BUFFER")) {
        done = lacking(parser, manner, "images");
    } else {
        done = scan_fail_wanting(&parser->scanner, "IDX, EQ_BUFFER or RMSE_BUFFER", manner);
    }
    return done && add_command(parser, &expect);
}

static bool read_repeated_command(struct parser *parser)
{
    const struct word keyword = scan_word(&parser->scanner);
    if (word_is(keyword, "RUN"))
        return read_run(parser);
    if (word_is(keyword, "EXPECT"))
        return read_expect(parser);
    if (word_is(keyword, "COPY"))
        return read_copy(parser);
    return scan_fail_wanting(&parser->scanner, "RUN, EXPECT, COPY or END inside a REPEAT", keyword);
}

bool read_repeat(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    const struct scanner opening = *scanner;
    struct test_command command = { .kind = COMMAND_REPEAT, .line = scanner->line };
    if (!scan_number(scanner, "a count", &command.repeat.count) || !scan_end_of_line(scanner) ||
        !add_command(parser, &command))
        return false;
    if (command.repeat.count == 0)
        return scan_fail(scanner, ERROR_INVALID, "the count of a REPEAT is at least 1");
    const uint32_t first = parser->test->commands.count;
    bool failed = false;
    while (!failed && block_goes_on(parser, &opening, "REPEAT", &failed))
        failed = !read_repeated_command(parser) || !scan_end_of_line(scanner);
    const uint32_t length = parser->test->commands.count - first;
    parser->test->commands.items[first - 1].repeat.length = length;
    return !failed &&
           ((uint64_t)command.repeat.count * length <= TEST_MAX_STEPS ||
            scan_fail(&opening, ERROR_TOO_LARGE, "the limit is %u commands, repeats included", TEST_MAX_STEPS));
}
