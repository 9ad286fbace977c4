/* A job's regions and named buffers, with their first contents. */
#include "host_tools/formats/job/parser.h"

enum {
    /* Far above the addresses that people and `compile` write, and unlike any common integer or float. */
    FIRST_CHOSEN_ADDRESS = 0x5d170000,
    ELEMENT_BYTES = 4,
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

static uint64_t mapped_end(const struct test_buffer *region)
{
    return (uint64_t)region->address + round_up(region->bytes, V3D_PAGE_BYTES);
}

static bool add_region(struct job_parser *parser, const struct test_buffer *region)
{
    struct test *test = parser->test;
    if (test->buffers.count == TEST_MAX_BUFFERS || region->bytes > TEST_MAX_MEMORY_BYTES - parser->memory_bytes)
        return scan_fail(&parser->scanner, ERROR_TOO_LARGE, "the limit is %u regions, and %u MiB in all",
                         TEST_MAX_BUFFERS, TEST_MAX_MEMORY_BYTES >> 20);
    for (uint32_t i = 0; i < test->buffers.count; i++) {
        const struct test_buffer *other = &test->buffers.items[i];
        if (region->address < mapped_end(other) && other->address < mapped_end(region))
            return scan_fail(&parser->scanner, ERROR_INVALID, "the region overlaps that at 0x%x", other->address);
    }
    parser->memory_bytes += region->bytes;
    LIST_PUSH(parser->arena, &test->buffers, *region);
    LIST_PUSH(parser->arena, &parser->contents, (byte_list){ 0 });
    return true;
}

/* Behind all regions so far, with an unmapped page between, so that an overrun faults. */
bool job_place_region(struct job_parser *parser, struct test_buffer *region)
{
    uint64_t address = FIRST_CHOSEN_ADDRESS;
    for (uint32_t i = 0; i < parser->test->buffers.count; i++) {
        const uint64_t free = mapped_end(&parser->test->buffers.items[i]) + 2 * V3D_PAGE_BYTES;
        address = free > address ? free : address;
    }
    if (address + TEST_MAX_MEMORY_BYTES > UINT32_MAX)
        return scan_fail(&parser->scanner, ERROR_TOO_LARGE, "there is no room above the job's highest region");
    region->address = (uint32_t)address;
    return add_region(parser, region);
}

bool job_read_region(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test_buffer region = { .layout = JOB_BITS, .movable = parser->movable };
    if (!scan_number(scanner, "an address", &region.address) || !scan_number(scanner, "a size", &region.bytes) ||
        !read_label(parser, &region))
        return false;
    parser->has_addresses = true;
    const uint64_t end = (uint64_t)region.address + region.bytes;
    if ((region.address | region.bytes) % V3D_PAGE_BYTES != 0 || !region.address || !region.bytes ||
        end > UINT64_C(1) << 32)
        return scan_fail(scanner, ERROR_INVALID, "a region is whole pages of 0x1000 bytes, from 0x1000 up to 4 GiB");
    return add_region(parser, &region);
}

bool job_find_region(struct job_parser *parser, uint32_t address, uint64_t bytes, uint32_t *index, uint32_t *offset)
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

bool job_store(struct job_parser *parser, uint32_t address, const void *bytes, uint64_t size)
{
    uint32_t index = 0, offset = 0;
    if (!job_find_region(parser, address, size, &index, &offset))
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

bool job_read_data(struct job_parser *parser)
{
    uint32_t address = 0;
    struct test_blob words = { 0 };
    return job_read_address(parser, &address) && job_read_words(parser, &words) &&
           job_store(parser, address, words.bytes, words.size);
}

static const struct buffer_type {
    const char *name;
    enum job_layout layout;
    enum runtime_use use;
} buffer_types[] = {
    { "u32", JOB_UNSIGNED, RUNTIME_USE_BUFFER }, { "i32", JOB_SIGNED, RUNTIME_USE_BUFFER },
    { "f32", JOB_FLOATS, RUNTIME_USE_BUFFER },   { "shared", JOB_BITS, RUNTIME_USE_SHARED },
    { "spill", JOB_BITS, RUNTIME_USE_SCRATCH },
};

static bool read_buffer_name(struct job_parser *parser, const char **name)
{
    struct word word;
    if (!scan_needed_word(&parser->scanner, "the buffer's name", &word))
        return false;
    *name = word_string(word, parser->arena);
    if (!job_is_name(*name))
        return scan_fail_wanting(&parser->scanner, "a name that starts with no digit and has none of + - $", word);
    for (uint32_t i = 0; i < parser->test->buffers.count; i++)
        if (!strcmp(parser->test->buffers.items[i].name, *name) &&
            parser->test->buffers.items[i].use == RUNTIME_USE_BUFFER)
            return scan_fail(&parser->scanner, ERROR_INVALID, "there is already a buffer %s", *name);
    return true;
}

bool job_read_buffer(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct test_buffer buffer = { 0 };
    if (!read_buffer_name(parser, &buffer.name))
        return false;
    const struct word word = scan_word(scanner);
    const struct buffer_type *type = NULL;
    for (size_t i = 0; i < COUNT_OF(buffer_types); i++)
        type = word_is(word, buffer_types[i].name) ? &buffer_types[i] : type;
    uint32_t count = 0;
    if (!type)
        return scan_fail_wanting(scanner, "u32, i32, f32, shared or spill", word);
    if (!scan_number(scanner, "a number of words", &count))
        return false;
    if (count == 0 || count > TEST_MAX_MEMORY_BYTES / ELEMENT_BYTES)
        return scan_fail(scanner, count ? ERROR_TOO_LARGE : ERROR_INVALID, "a buffer has from 1 to %u words, not %u",
                         TEST_MAX_MEMORY_BYTES / ELEMENT_BYTES, count);
    buffer.layout = type->layout;
    buffer.use = type->use;
    buffer.bytes = ELEMENT_BYTES * count;
    if (!job_place_region(parser, &buffer))
        return false;
    struct test_blob contents = { 0 };
    return type->use != RUNTIME_USE_BUFFER || !scan_peek_word(scanner).length ||
           (job_read_contents(parser, type->layout, count, &contents) &&
            job_store(parser, buffer.address, contents.bytes, contents.size));
}
