/* RUN, EXPECT, COPY and REPEAT. */
#include "host_tools/formats/amber/parser.h"

#include "harness/run/expect.h"

#include <math.h>

/* What Google's Amber allows with no TOLERANCE. Only between doubles is that more than nothing. */
#define DOUBLE_TOLERANCE 1e-8

bool amber_add_command(struct amber_parser *parser, const struct test_command *command)
{
    if (parser->test->commands.count == TEST_MAX_STEPS)
        return scan_fail(&parser->scanner, ERROR_TOO_LARGE, "the limit is %u commands", TEST_MAX_STEPS);
    LIST_PUSH(parser->arena, &parser->test->commands, *command);
    return true;
}

bool amber_read_run(struct amber_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test_command command = { .kind = COMMAND_RUN, .line = scanner->line };
    struct test_run *run = &command.run;
    run->timed = scan_keyword(scanner, "TIMED_EXECUTION");
    if (!amber_read_known_name(parser, &parser->pipeline_names, &run->pipeline))
        return false;
    if (parser->pipelines.items[run->pipeline].graphics) {
        struct test_command draw = { .kind = COMMAND_DRAW,
                                     .line = command.line,
                                     .draw = { .pipeline = run->pipeline, .timed = run->timed } };
        return amber_read_draw(parser, &draw.draw) && amber_add_command(parser, &draw);
    }
    for (size_t axis = 0; axis < COUNT_OF(run->workgroups); axis++) {
        if (!scan_number(scanner, "the number of workgroups along each of three axes", &run->workgroups[axis]))
            return false;
        if (run->workgroups[axis] == 0)
            amber_warn(parser, "a RUN of 0 workgroups does nothing");
    }
    return amber_add_command(parser, &command);
}

static bool read_other_buffer(struct amber_parser *parser, struct test_pair *pair)
{
    if (!amber_read_known_name(parser, &parser->buffer_names, &pair->other))
        return false;
    const struct test_buffer *a = &parser->test->buffers.items[pair->buffer];
    const struct test_buffer *b = &parser->test->buffers.items[pair->other];
    if (a->layout != b->layout)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffers %s and %s have different types", a->name, b->name);
    if (a->bytes != b->bytes)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffers %s and %s have different sizes, %u and %u bytes",
                         a->name, b->name, a->bytes, b->bytes);
    if (a == b)
        amber_warn(parser, "both buffers are %s", a->name);
    return true;
}

/* A buffer that has only a format takes the size of what is copied to it. */
static bool size_destination(struct amber_parser *parser, uint32_t source)
{
    const uint32_t index = amber_find_name(&parser->buffer_names, scan_peek_word(&parser->scanner));
    const struct runtime_image_shape *from = &parser->test->buffers.items[source].image;
    if (index == parser->test->buffers.count || from->dimension == DIMENSION_NONE)
        return true;
    struct test_buffer *to = &parser->test->buffers.items[index];
    if (to->bytes || !to->image.format)
        return true;
    to->image.dimension = from->dimension;
    to->image.width = from->width;
    to->image.height = from->height;
    to->image.depth = from->depth;
    return amber_size_image(parser, to);
}

bool amber_read_copy(struct amber_parser *parser)
{
    struct test_command copy = { .kind = COMMAND_COPY, .line = parser->scanner.line };
    return amber_read_known_name(parser, &parser->buffer_names, &copy.pair.buffer) &&
           scan_needed_keyword(&parser->scanner, "TO") && size_destination(parser, copy.pair.buffer) &&
           read_other_buffer(parser, &copy.pair) && amber_add_command(parser, &copy);
}

/* `ADDRESS A [OFFSET N] TO B IDX N`, which Google's Amber lacks. */
bool amber_read_address(struct amber_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test_command command = { .kind = COMMAND_ADDRESS, .line = scanner->line };
    struct test_address *address = &command.address;
    if (!amber_read_known_name(parser, &parser->buffer_names, &address->buffer) ||
        (scan_keyword(scanner, "OFFSET") && !scan_number(scanner, "an offset in bytes", &address->offset)) ||
        !scan_needed_keyword(scanner, "TO") ||
        !amber_read_known_name(parser, &parser->buffer_names, &address->holder) ||
        !scan_needed_keyword(scanner, "IDX") || !scan_number(scanner, "an offset in bytes", &address->place))
        return false;
    const struct test_buffer *buffer = &parser->test->buffers.items[address->buffer];
    const struct test_buffer *holder = &parser->test->buffers.items[address->holder];
    if (address->offset > buffer->bytes)
        return scan_fail(scanner, ERROR_INVALID, "offset %u is past the end of buffer %s, which has %u bytes",
                         address->offset, buffer->name, buffer->bytes);
    if (address->place + sizeof(uint64_t) > holder->bytes || address->place > holder->bytes)
        return scan_fail(scanner, ERROR_INVALID, "an address takes 8 bytes from offset %u, and buffer %s has %u",
                         address->place, holder->name, holder->bytes);
    return amber_add_command(parser, &command);
}

bool amber_read_tolerance(struct amber_parser *parser, double *absolute, double *relative)
{
    struct word word = scan_word(&parser->scanner);
    word.length -= word.length > 1 && word.text[word.length - 1] == ',';
    const bool percent = word.length > 1 && word.text[word.length - 1] == '%';
    word.length -= percent;
    struct amber_number number;
    if (!amber_parse_number(parser, word, &number))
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

static bool read_tolerances(struct amber_parser *parser, struct test_expectation *expect)
{
    if (!amber_read_tolerance(parser, &expect->absolute, &expect->relative))
        return false;
    for (uint32_t count = 1; count < 4 && starts_number(scan_peek_word(&parser->scanner)); count++) {
        double absolute = 0, relative = 0;
        if (!amber_read_tolerance(parser, &absolute, &relative))
            return false;
        if (absolute != expect->absolute || relative != expect->relative)
            amber_warn(parser,
                       "the first TOLERANCE holds for every component, as in Google's Amber; the others are ignored");
    }
    return scan_needed_keyword(&parser->scanner, "EQ");
}

static bool read_comparator(struct amber_parser *parser, struct test_expectation *expect,
                            const struct scalar_layout *layout)
{
    struct scanner *scanner = &parser->scanner;
    if (scan_keyword(scanner, "TOLERANCE"))
        return read_tolerances(parser, expect);
    const struct word word = scan_word(scanner);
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

static bool read_expected_values(struct amber_parser *parser, struct test_expectation *expect)
{
    struct scanner *scanner = &parser->scanner;
    const struct test_buffer *buffer = &parser->test->buffers.items[expect->scalars.buffer];
    struct amber_values values = { .layout = &parser->test->layouts.items[buffer->layout] };
    if (!scan_number(scanner, "an offset in bytes", &expect->scalars.offset) ||
        !read_comparator(parser, expect, values.layout))
        return false;
    if (expect->scalars.offset % values.layout->stride != 0)
        return scan_fail(scanner, ERROR_INVALID,
                         "IDX counts bytes, and %u is no multiple of the %u of an element of %s",
                         expect->scalars.offset, values.layout->stride, buffer->name);
    do {
        if (!amber_add_value(parser, &values, scan_word(scanner)))
            return false;
        const uint64_t end = expect->scalars.offset + scalar_layout_span(values.layout, values.count);
        if (end > buffer->bytes)
            return scan_fail(scanner, ERROR_INVALID, "the EXPECT reaches byte %llu, past the end of buffer %s at %u",
                             (unsigned long long)end, buffer->name, buffer->bytes);
    } while (scan_peek_word(scanner).length);
    expect->scalars.layout = buffer->layout;
    expect->scalars.count = values.count;
    expect->values =
        (struct test_blob){ values.bytes.items, (uint32_t)scalar_layout_span(values.layout, values.count) };
    return true;
}

static bool read_inexact_pair(struct amber_parser *parser, struct test_pair *pair)
{
    double relative = 0;
    return read_other_buffer(parser, pair) && scan_needed_keyword(&parser->scanner, "TOLERANCE") &&
           amber_read_tolerance(parser, &pair->tolerance, &relative) &&
           (relative == 0 || scan_fail(&parser->scanner, ERROR_INVALID, "a comparison of buffers takes no percentage"));
}

static bool read_histograms(struct amber_parser *parser, struct test_pair *pair)
{
    const struct test_buffer *buffer = &parser->test->buffers.items[pair->buffer];
    const struct runtime_format *format = buffer->image.format;
    if (!format || format->channels->bytes != RUNTIME_CHANNELS || format->channels->bits[0] != 8)
        return scan_fail(&parser->scanner, ERROR_INVALID, "buffer %s needs four channels of 8 bits for a histogram",
                         buffer->name);
    return read_inexact_pair(parser, pair);
}

static bool starts_with_two_numbers(struct scanner scanner)
{
    return starts_number(scan_word(&scanner)) && starts_number(scan_peek_word(&scanner));
}

bool amber_read_expect(struct amber_parser *parser)
{
    struct test_command expect = { .kind = COMMAND_EXPECT, .line = parser->scanner.line };
    uint32_t buffer;
    if (!amber_read_known_name(parser, &parser->buffer_names, &buffer))
        return false;
    const struct word manner = scan_word(&parser->scanner);
    bool done;
    if (word_is(manner, "IDX") && starts_with_two_numbers(parser->scanner)) {
        expect.kind = COMMAND_EXPECT_PIXELS;
        expect.pixels = (struct test_pixels){ .buffer = buffer };
        done = amber_read_expected_pixels(parser, &expect.pixels);
    } else if (word_is(manner, "IDX")) {
        expect.expect = (struct test_expectation){ .scalars.buffer = buffer };
        done = read_expected_values(parser, &expect.expect);
    } else if (word_is(manner, "EQ_BUFFER")) {
        expect.kind = COMMAND_EXPECT_EQUAL;
        expect.pair = (struct test_pair){ .buffer = buffer };
        done = read_other_buffer(parser, &expect.pair);
    } else if (word_is(manner, "RMSE_BUFFER")) {
        expect.kind = COMMAND_EXPECT_RMSE;
        expect.pair = (struct test_pair){ .buffer = buffer };
        done = read_inexact_pair(parser, &expect.pair);
    } else if (word_is(manner, "EQ_HISTOGRAM_EMD_BUFFER")) {
        expect.kind = COMMAND_EXPECT_HISTOGRAM;
        expect.pair = (struct test_pair){ .buffer = buffer };
        done = read_histograms(parser, &expect.pair);
    } else {
        done = scan_fail_wanting(&parser->scanner, "IDX, EQ_BUFFER or RMSE_BUFFER", manner);
    }
    return done && amber_add_command(parser, &expect);
}

bool amber_read_repeat(struct amber_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    const struct scanner opening = *scanner;
    struct test_command command = { .kind = COMMAND_REPEAT, .line = scanner->line };
    if (!scan_number(scanner, "a count", &command.repeat.count) || !scan_end_of_line(scanner) ||
        !amber_add_command(parser, &command))
        return false;
    if (command.repeat.count == 0)
        return scan_fail(scanner, ERROR_INVALID, "the count of a REPEAT is at least 1");
    const uint32_t first = parser->test->commands.count;
    bool failed = false;
    while (!failed && amber_block_goes_on(parser, &opening, "REPEAT", &failed))
        failed = !amber_read_statement(parser, true);
    const uint32_t length = parser->test->commands.count - first;
    parser->test->commands.items[first - 1].repeat.length = length;
    return !failed &&
           ((uint64_t)command.repeat.count * length <= TEST_MAX_STEPS ||
            scan_fail(&opening, ERROR_TOO_LARGE, "the limit is %u commands, repeats included", TEST_MAX_STEPS));
}
