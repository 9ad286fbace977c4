/* A job's heading, its statements, and the commands among them. */
#include "host_tools/formats/job/parser.h"

#include <math.h>

/* Fills `registers`, a part of `command` that is nothing but words, and adds the command. */
static bool read_registers(struct job_parser *parser, const char *what, struct test_command *command, void *registers,
                           size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        if (!scan_number(&parser->scanner, what, (uint32_t *)registers + i))
            return false;
    job_add_command(parser, *command);
    return true;
}

static bool read_dispatch(struct job_parser *parser)
{
    struct test_command command = { .kind = COMMAND_DISPATCH };
    return read_registers(parser, "one of the seven CFG words", &command, &command.dispatch, sizeof command.dispatch);
}

static bool is_fixed(struct job_parser *parser)
{
    parser->has_addresses = true;
    return !parser->movable || scan_fail(&parser->scanner, ERROR_INVALID, "a movable job cannot have a frame");
}

static bool read_frame(struct job_parser *parser)
{
    struct test_command command = { .kind = COMMAND_FRAME };
    return is_fixed(parser) &&
           read_registers(parser, "one of a frame's seven words", &command, &command.frame, sizeof command.frame);
}

static bool read_transfer(struct job_parser *parser)
{
    struct test_command command = { .kind = COMMAND_TRANSFER };
    return read_registers(parser, "one of the TFU's twelve words", &command, &command.transfer,
                          sizeof command.transfer);
}

static bool read_tolerance(struct scanner *scanner, double *tolerance)
{
    const struct word word = scan_word(scanner);
    return (word_real(word, tolerance) && *tolerance >= 0 && isfinite(*tolerance)) ||
           scan_fail_wanting(scanner, "a tolerance, such as 0 or 1e-5", word);
}

/* The forms with bare words. */
static bool read_expected_words(struct job_parser *parser, bool floats, struct test_expectation *expect)
{
    expect->scalars.layout = floats ? JOB_FLOATS : JOB_BITS;
    expect->comparator = floats ? COMPARE_NEAR : COMPARE_EQ;
    return (!floats || (read_tolerance(&parser->scanner, &expect->absolute) &&
                        read_tolerance(&parser->scanner, &expect->relative))) &&
           job_read_words(parser, &expect->values);
}

/* The forms with values of the buffer's type. */
static bool read_expected_values(struct job_parser *parser, uint32_t address, struct test_expectation *expect)
{
    struct scanner *scanner = &parser->scanner;
    if (!word_is_among(scan_peek_word(scanner), "within values fill series"))
        return scan_fail_wanting(scanner, "exact or f32, or else values, fill, series or within",
                                 scan_peek_word(scanner));
    if (!job_find_region(parser, address, 4, &expect->scalars.buffer, &expect->scalars.offset) ||
        (scan_keyword(scanner, "within") && !read_tolerance(scanner, &expect->absolute)))
        return false;
    const struct test_buffer *buffer = &parser->test->buffers.items[expect->scalars.buffer];
    expect->scalars.layout = buffer->layout;
    return job_read_contents(parser, (enum job_layout)buffer->layout, (buffer->bytes - expect->scalars.offset) / 4,
                             &expect->values);
}

static bool read_expect(struct job_parser *parser)
{
    struct test_command command = { .kind = COMMAND_EXPECT };
    struct test_expectation *expect = &command.expect;
    uint32_t address = 0;
    if (!job_read_address(parser, &address))
        return false;
    const bool floats = scan_keyword(&parser->scanner, "f32"), bare = floats || scan_keyword(&parser->scanner, "exact");
    if (!(bare ? read_expected_words(parser, floats, expect) : read_expected_values(parser, address, expect)) ||
        !job_find_region(parser, address, expect->values.size, &expect->scalars.buffer, &expect->scalars.offset))
        return false;
    expect->scalars.count = expect->values.size / 4;
    job_add_command(parser, command);
    return true;
}

static bool read_print(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test_command command = { .kind = COMMAND_PRINT };
    uint32_t address = 0;
    if (!job_read_address(parser, &address) || !scan_number(scanner, "a number of words", &command.print.count) ||
        !job_find_region(parser, address, UINT64_C(4) * command.print.count, &command.print.buffer,
                         &command.print.offset))
        return false;
    command.print.layout =
        scan_keyword(scanner, "f32") ? JOB_FLOATS : parser->test->buffers.items[command.print.buffer].layout;
    job_add_command(parser, command);
    return true;
}

static bool read_movable(struct job_parser *parser)
{
    parser->movable = true;
    return parser->test->buffers.count == 0 ||
           scan_fail(&parser->scanner, ERROR_INVALID, "movable must come before every region");
}

static const struct statement {
    const char *keyword;
    bool (*read)(struct job_parser *parser);
    bool sets_up; /* so it comes before all commands */
} statements[] = {
    { "data", job_read_data, true },      { "expect", read_expect, false },    { "region", job_read_region, true },
    { "code", job_read_code, true },      { "asm", job_read_assembly, true },  { "dispatch", read_dispatch, false },
    { "print", read_print, false },       { "frame", read_frame, false },      { "movable", read_movable, true },
    { "transfer", read_transfer, false }, { "buffer", job_read_buffer, true }, { "kernel", job_read_kernel, true },
    { "run", job_read_run, false },
};

static bool read_statement(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    const struct word keyword = scan_word(scanner);
    if (parser->test->commands.count == TEST_MAX_STEPS)
        return scan_fail(scanner, ERROR_TOO_LARGE, "the limit is %u commands", TEST_MAX_STEPS);
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        if (!word_is(keyword, statements[i].keyword))
            continue;
        if (statements[i].sets_up && parser->test->commands.count)
            return scan_fail(scanner, ERROR_INVALID, "%s must come before every dispatch, expect and print",
                             statements[i].keyword);
        return statements[i].read(parser) && scan_end_of_line(scanner);
    }
    return scan_fail_wanting(
        scanner, "movable, region, data, code, asm, buffer, kernel, run, dispatch, frame, transfer, expect or print",
        keyword);
}

static bool read_heading(struct scanner *scanner, const char *keyword, uint32_t *number)
{
    scan_to_word(scanner);
    return scan_needed_keyword(scanner, keyword) && scan_number(scanner, "a version", number) &&
           scan_end_of_line(scanner);
}

static void add_word_layout(struct test *test, enum scalar_kind kind, struct arena *arena)
{
    struct scalar_layout layout = { .stride = 4 };
    LIST_PUSH(arena, &layout.scalars, (struct scalar){ .kind = kind, .bytes = 4 });
    LIST_PUSH(arena, &test->layouts, layout);
}

/* A job that names all its memory is movable without saying so, unless one of its numbers looks like an address. */
static void free_named_regions(const struct job_parser *parser)
{
    const struct test *test = parser->test;
    if (parser->has_addresses || test->buffers.count == 0)
        return;
    const struct test_buffer *last = &test->buffers.items[test->buffers.count - 1];
    for (uint32_t i = 0; i < parser->numbers.count; i++)
        if (parser->numbers.items[i] >= test->buffers.items[0].address &&
            parser->numbers.items[i] < last->address + last->bytes)
            return;
    for (uint32_t i = 0; i < test->buffers.count; i++)
        test->buffers.items[i].movable = true;
}

bool job_parse_with_programs(const char *text, struct arena *arena, struct test *test, job_program_list *programs,
                             struct error *error)
{
    struct job_parser parser = { .scanner = { .path = test->path, .next = text, .line = 1, .error = error },
                                 .arena = arena,
                                 .test = test };
    struct scanner *scanner = &parser.scanner;
    uint32_t format = 0;
    if (!read_heading(scanner, "job", &format))
        return false;
    if (format != 1)
        return scan_fail(scanner, ERROR_INVALID, "the job has format %u, and this qpurig reads format 1", format);
    if (!read_heading(scanner, "v3d", &test->job_version))
        return false;
    if (test->job_version != QPU_V42 && test->job_version != QPU_V71)
        return scan_fail(scanner, ERROR_INVALID, "wanted v3d 42 or 71, found %u", test->job_version);
    add_word_layout(test, SCALAR_BITS, arena);
    add_word_layout(test, SCALAR_FLOAT, arena);
    add_word_layout(test, SCALAR_UNSIGNED, arena);
    add_word_layout(test, SCALAR_SIGNED, arena);
    while (scan_to_word(scanner))
        if (!read_statement(&parser))
            return false;
    free_named_regions(&parser);
    *programs = parser.programs;
    return test->commands.count > 0 || scan_fail(scanner, ERROR_INVALID, "the job ends before any dispatch");
}

bool job_parse(const char *text, struct arena *arena, struct test *test, struct error *error)
{
    return job_parse_with_programs(text, arena, test, &(job_program_list){ 0 }, error);
}
