#include "host_tools/formats/job/job.h"

#include "hal/v3d/v3d.h"
#include "harness/suite/codec.h"
#include "host_tools/formats/scanner.h"
#include "qpu/assembly.h"

#include <math.h>

enum {
    LAYOUT_BITS,
    LAYOUT_FLOATS,
};

struct job_parser {
    struct scanner scanner;
    struct arena *arena;
    struct test *test;
    LIST_OF(byte_list) contents; /* of each region, up to its last byte that was given */
    uint32_t memory_bytes;
};

static const struct label {
    const char *name;
    enum runtime_use use;
} labels[] = {
    { "code", RUNTIME_USE_CODE },       { "uniforms", RUNTIME_USE_READ_ONLY }, { "push", RUNTIME_USE_READ_ONLY },
    { "spill", RUNTIME_USE_SCRATCH },   { "shared", RUNTIME_USE_SHARED },      { "other", RUNTIME_USE_BUFFER },
    { "unknown", RUNTIME_USE_UNKNOWN },
};

static bool read_label(struct job_parser *parser, struct test_buffer *region)
{
    struct word label = scan_word(&parser->scanner), name = label;
    if (word_take_prefix(&name, "buffer:") && name.length) {
        region->use = RUNTIME_USE_BUFFER;
        region->name = word_string(name, parser->arena);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (word_is(label, labels[i].name)) {
            region->use = labels[i].use;
            region->name = labels[i].name;
            return true;
        }
    }
    return scan_fail_wanting(&parser->scanner,
                             "a label (code, uniforms, buffer:NAME, spill, shared, push, other or unknown)", label);
}

static bool read_region(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test *test = parser->test;
    struct test_buffer region = { .layout = LAYOUT_BITS };
    if (!scan_number(scanner, "an address", &region.address) || !scan_number(scanner, "a size", &region.bytes) ||
        !read_label(parser, &region))
        return false;
    const uint64_t end = (uint64_t)region.address + region.bytes;
    if ((region.address | region.bytes) % V3D_PAGE_BYTES != 0 || !region.address || !region.bytes ||
        end > UINT64_C(1) << 32)
        return scan_fail(scanner, ERROR_INVALID, "a region is whole pages of 0x1000 bytes, from 0x1000 up to 4 GiB");
    if (test->buffers.count == TEST_MAX_BUFFERS || region.bytes > TEST_MAX_MEMORY_BYTES - parser->memory_bytes)
        return scan_fail(scanner, ERROR_TOO_LARGE, "the limit is %u regions, and %u MiB in all", TEST_MAX_BUFFERS,
                         TEST_MAX_MEMORY_BYTES >> 20);
    for (uint32_t i = 0; i < test->buffers.count; i++) {
        const struct test_buffer *other = &test->buffers.items[i];
        if (region.address < (uint64_t)other->address + other->bytes && other->address < end)
            return scan_fail(scanner, ERROR_INVALID, "the region overlaps that at 0x%x", other->address);
    }
    parser->memory_bytes += region.bytes;
    LIST_PUSH(parser->arena, &test->buffers, region);
    LIST_PUSH(parser->arena, &parser->contents, (byte_list){ 0 });
    return true;
}

static bool find_region(struct job_parser *parser, uint32_t address, uint64_t bytes, uint32_t *index, uint32_t *offset)
{
    if (address % 4 != 0)
        return scan_fail(&parser->scanner, ERROR_INVALID, "the address 0x%x is no multiple of 4", address);
    for (*index = 0; *index < parser->test->buffers.count; (*index)++) {
        const struct test_buffer *region = &parser->test->buffers.items[*index];
        *offset = address - region->address;
        if (*offset < region->bytes && bytes <= region->bytes - *offset)
            return true;
    }
    return scan_fail(&parser->scanner, ERROR_INVALID, "no region holds the %llu bytes from 0x%x",
                     (unsigned long long)bytes, address);
}

static bool store(struct job_parser *parser, uint32_t address, const void *bytes, uint64_t size)
{
    uint32_t index = 0, offset = 0;
    if (!find_region(parser, address, size, &index, &offset))
        return false;
    struct test_buffer *region = &parser->test->buffers.items[index];
    byte_list *contents = &parser->contents.items[index];
    const uint32_t end = offset + (uint32_t)size;
    if (end > contents->count) {
        LIST_RESERVE(parser->arena, contents, end);
        memset(contents->items + contents->count, 0, end - contents->count);
        contents->count = end;
    }
    if (size)
        memcpy(contents->items + offset, bytes, size);
    region->initial = (struct test_blob){ contents->items, contents->count };
    return true;
}

static bool read_words(struct job_parser *parser, struct test_blob *blob)
{
    index_list words = { 0 };
    LIST_RESERVE(parser->arena, &words, 8);
    do {
        const struct word word = scan_word(&parser->scanner);
        uint64_t value = 0;
        if (word.length != 8 || !word_digits(word, 16, &value))
            return scan_fail_wanting(&parser->scanner, "a word of 8 hexadecimal digits", word);
        LIST_PUSH(parser->arena, &words, (uint32_t)value);
    } while (peek_word(&parser->scanner).length);
    *blob = (struct test_blob){ .bytes = (const uint8_t *)words.items, .size = 4 * words.count };
    return true;
}

static bool read_data(struct job_parser *parser)
{
    uint32_t address = 0;
    struct test_blob words = { 0 };
    return scan_number(&parser->scanner, "an address", &address) && read_words(parser, &words) &&
           store(parser, address, words.bytes, words.size);
}

static bool read_code(struct job_parser *parser)
{
    uint32_t address = 0, bytes = 0, index, offset;
    return scan_number(&parser->scanner, "an address", &address) && scan_number(&parser->scanner, "a size", &bytes) &&
           find_region(parser, address, bytes, &index, &offset);
}

static bool read_assembly(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t address = 0;
    if (!scan_number(scanner, "an address", &address) || !scan_end_of_line(scanner))
        return false;
    if (address % 8 != 0)
        return scan_fail(scanner, ERROR_INVALID, "the address 0x%x of the code is no multiple of 8", address);
    const struct scanner opening = *scanner;
    scan_past_line(scanner);
    struct qpu_source source = { .text = scanner->next, .first_line = scanner->line };
    for (;; scan_past_line(scanner)) {
        if (!*scanner->next)
            return scan_fail(&opening, ERROR_INVALID, "the asm block has no line `end`");
        source.length = (size_t)(scanner->next - source.text);
        if (scan_keyword(scanner, "end"))
            break;
    }
    struct qpu_code code;
    struct error cause;
    if (!qpu_assemble((enum qpu_version)parser->test->job_version, &source, parser->arena, &code, &cause))
        return error_set(scanner->error, cause.kind, "%s:%s", scanner->path, cause.message);
    if (code.count == 0)
        return scan_fail(&opening, ERROR_INVALID, "the asm block is empty");
    return store(parser, address, code.words, UINT64_C(8) * code.count);
}

static void add_command(struct job_parser *parser, struct test_command command)
{
    command.line = parser->scanner.line;
    LIST_PUSH(parser->arena, &parser->test->commands, command);
}

/* Fills `registers`, a part of `command` that is nothing but words, and adds the command. */
static bool read_registers(struct job_parser *parser, const char *what, struct test_command *command, void *registers,
                           size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        if (!scan_number(&parser->scanner, what, (uint32_t *)registers + i))
            return false;
    add_command(parser, *command);
    return true;
}

static bool read_dispatch(struct job_parser *parser)
{
    struct test_command command = { .kind = COMMAND_DISPATCH };
    return read_registers(parser, "one of the seven CFG words", &command, &command.dispatch, sizeof command.dispatch);
}

static bool read_frame(struct job_parser *parser)
{
    struct test_command command = { .kind = COMMAND_FRAME };
    return read_registers(parser, "one of a frame's seven words", &command, &command.frame, sizeof command.frame);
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

static bool read_expect(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test_command command = { .kind = COMMAND_EXPECT, .expect.scalars.layout = LAYOUT_BITS };
    struct test_expectation *expect = &command.expect;
    uint32_t address = 0;
    if (!scan_number(scanner, "an address", &address))
        return false;
    if (scan_keyword(scanner, "f32")) {
        expect->scalars.layout = LAYOUT_FLOATS;
        expect->comparator = COMPARE_NEAR;
        if (!read_tolerance(scanner, &expect->absolute) || !read_tolerance(scanner, &expect->relative))
            return false;
    } else if (!scan_keyword(scanner, "exact")) {
        return scan_fail_wanting(scanner, "exact or f32", peek_word(scanner));
    }
    if (!read_words(parser, &expect->values) ||
        !find_region(parser, address, expect->values.size, &expect->scalars.buffer, &expect->scalars.offset))
        return false;
    expect->scalars.count = expect->values.size / 4;
    add_command(parser, command);
    return true;
}

static bool read_print(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test_command command = { .kind = COMMAND_PRINT };
    uint32_t address = 0;
    if (!scan_number(scanner, "an address", &address) ||
        !scan_number(scanner, "a number of words", &command.print.count) ||
        !find_region(parser, address, UINT64_C(4) * command.print.count, &command.print.buffer, &command.print.offset))
        return false;
    command.print.layout = scan_keyword(scanner, "f32") ? LAYOUT_FLOATS : LAYOUT_BITS;
    add_command(parser, command);
    return true;
}

static const struct statement {
    const char *keyword;
    bool (*read)(struct job_parser *parser);
    bool sets_up; /* so it comes before all commands */
} statements[] = {
    { "data", read_data, true },    { "expect", read_expect, false }, { "region", read_region, true },
    { "code", read_code, true },    { "asm", read_assembly, true },   { "dispatch", read_dispatch, false },
    { "print", read_print, false }, { "frame", read_frame, false },   { "transfer", read_transfer, false },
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
    return scan_fail_wanting(scanner, "region, data, code, asm, dispatch, frame, transfer, expect or print", keyword);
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

bool job_parse(const char *text, struct arena *arena, struct test *test, struct error *error)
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
    while (scan_to_word(scanner))
        if (!read_statement(&parser))
            return false;
    return test->commands.count > 0 || scan_fail(scanner, ERROR_INVALID, "the job ends before any dispatch");
}
