#include "harness/suite/suite.h"

#include "harness/suite/checksum.h"
#include "harness/suite/codec.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "suites, like the GPU, are little-endian");

static const char magic[8] = { 'Q', 'P', 'U', 'S', 'U', 'I', 'T', 'E' };

/* A run of bytes, by its offset in the file. */
struct extent {
    uint32_t offset, size, checksum;
};

/* The settings follow it, then the directory, the names and the tests. */
struct header {
    char magic[8];
    uint32_t version, size, test_count, directory;
    struct extent settings;
    uint32_t checksum; /* of the fields above */
};

struct directory_entry {
    struct extent name, test;
};

_Static_assert(sizeof(struct header) == 40 && sizeof(struct directory_entry) == 24, "the file has no padding");

static uint32_t checksum_of(const struct suite *suite, struct test_blob blob)
{
    enum {
        STEP_BYTES = 64 << 10
    };
    uint32_t checksum = 0;
    for (uint32_t done = 0; done < blob.size; done += STEP_BYTES) {
        if (suite->keep_alive && done)
            suite->keep_alive(suite->context);
        checksum = checksum_add(checksum, blob.bytes + done, min_u32(STEP_BYTES, blob.size - done));
    }
    return checksum;
}

static bool read_extent(const struct suite *suite, struct extent extent, struct test_blob *blob, struct error *error)
{
    const uint64_t end = (uint64_t)extent.offset + extent.size;
    if (extent.offset % 4 != 0 || extent.size == 0)
        return error_set(error, ERROR_INVALID, "the suite's directory is damaged");
    if (end > suite->size)
        return error_set(error, ERROR_INVALID, "the suite is cut short or damaged: it ends at byte %u, not at %llu",
                         suite->size, (unsigned long long)end);
    *blob = (struct test_blob){ .bytes = suite->bytes + extent.offset, .size = extent.size };
    const uint32_t found = checksum_of(suite, *blob);
    return found == extent.checksum ||
           error_set(error, ERROR_INVALID, "the suite is damaged: bytes %u to %llu have checksum 0x%08x, not 0x%08x",
                     extent.offset, (unsigned long long)end - 1, found, extent.checksum);
}

bool suite_is_at(const void *bytes, size_t available)
{
    return available >= sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
}

static bool read_header(const void *bytes, size_t available, struct header *header, struct error *error)
{
    if (!suite_is_at(bytes, available))
        return error_set(error, ERROR_INVALID, "not a suite: it does not start with QPUSUITE");
    if (available < sizeof *header)
        return error_set(error, ERROR_INVALID, "the suite is cut short inside its header");
    memcpy(header, bytes, sizeof *header);
    if (header->checksum != checksum_add(0, header, offsetof(struct header, checksum)))
        return error_set(error, ERROR_INVALID, "the suite is damaged: its header's checksum is wrong");
    if (header->version == 0 || header->version > SUITE_VERSION)
        return error_set(error, ERROR_INVALID, "the suite has version %u, and this qpurig reads up to version %u",
                         header->version, SUITE_VERSION);
    if (header->size > SUITE_MAX_BYTES || header->test_count > SUITE_MAX_TESTS)
        return error_set(error, ERROR_TOO_LARGE, "the suite has %u bytes and %u tests; the limits are %u and %u",
                         header->size, header->test_count, SUITE_MAX_BYTES, SUITE_MAX_TESTS);
    return true;
}

struct suite_reading {
    struct test_blob input;
    struct arena *arena;
    void *result;
};

static bool read_settings(void *context, struct error *error)
{
    const struct suite_reading *reading = context;
    return codec_decode_settings(reading->input, reading->arena, reading->result) ||
           error_set(error, ERROR_INVALID, "they are malformed");
}

bool suite_open(struct suite *suite, const void *bytes, size_t available, struct arena *arena, struct error *error)
{
    struct header header = { 0 };
    if (!read_header(bytes, available, &header, error))
        return false;
    *suite = (struct suite){ .bytes = bytes,
                             .size = available < header.size ? (uint32_t)available : header.size,
                             .test_count = header.test_count,
                             .directory = header.directory };
    struct suite_reading reading = { .arena = arena, .result = &suite->settings };
    return (read_extent(suite, header.settings, &reading.input, error) &&
            arena_guard(arena, read_settings, &reading, error)) ||
           error_prefix(error, "reading the suite's options");
}

static bool read_entry(const struct suite *suite, uint32_t index, struct directory_entry *entry, struct error *error)
{
    const uint64_t offset = suite->directory + (uint64_t)index * sizeof *entry;
    if (index >= suite->test_count || offset + sizeof *entry > suite->size)
        return error_set(error, ERROR_INVALID, "the suite is cut short: it ends at byte %u, inside its directory",
                         suite->size);
    memcpy(entry, suite->bytes + offset, sizeof *entry);
    return true;
}

uint32_t suite_checksum(const struct suite *suite)
{
    uint32_t checksum = checksum_add(0, suite->bytes, offsetof(struct header, checksum));
    struct directory_entry entry;
    struct error cut_short;
    for (uint32_t i = 0; i < suite->test_count && read_entry(suite, i, &entry, &cut_short); i++)
        checksum = checksum_add(checksum, &entry, sizeof entry);
    return checksum;
}

static bool read_name(const struct suite *suite, struct extent extent, const char **name, struct error *error)
{
    struct test_blob blob = { 0 };
    if (!read_extent(suite, extent, &blob, error))
        return false;
    *name = (const char *)blob.bytes;
    return (blob.size <= TEST_MAX_NAME_BYTES + 1 && blob.bytes[blob.size - 1] == 0) ||
           error_set(error, ERROR_INVALID, "the test's name is malformed");
}

const char *suite_test_name(const struct suite *suite, uint32_t index)
{
    struct directory_entry entry = { 0 };
    struct error ignored;
    const char *name = NULL;
    return read_entry(suite, index, &entry, &ignored) && read_name(suite, entry.name, &name, &ignored) ? name : NULL;
}

static bool read_test(void *context, struct error *error)
{
    const struct suite_reading *reading = context;
    if (!codec_decode_test(reading->input, reading->arena, reading->result))
        return error_set(error, ERROR_INVALID, "the test's records are malformed");
    return test_check(reading->result, error);
}

bool suite_read_test(const struct suite *suite, uint32_t index, struct arena *arena, struct test *test,
                     struct error *error)
{
    struct directory_entry entry = { 0 };
    struct suite_reading reading = { .arena = arena, .result = test };
    return (read_entry(suite, index, &entry, error) && read_extent(suite, entry.test, &reading.input, error) &&
            arena_guard(arena, read_test, &reading, error) && read_name(suite, entry.name, &test->name, error)) ||
           error_prefix(error, "reading test %u of the suite", index + 1);
}

struct packing {
    const struct test *tests;
    uint32_t count;
    const setting_list *settings;
    struct arena *arena;
    byte_list output;
};

static uint32_t add_zeros(struct packing *packing, uint32_t size)
{
    const uint32_t offset = packing->output.count;
    LIST_RESERVE(packing->arena, &packing->output, offset + size);
    memset(packing->output.items + offset, 0, size);
    packing->output.count += size;
    return offset;
}

static struct extent extent_of(const byte_list *output, uint32_t offset, uint32_t end)
{
    return (struct extent){ offset, end - offset, checksum_add(0, output->items + offset, end - offset) };
}

static bool pack(void *context, struct error *error)
{
    struct packing *packing = context;
    byte_list *output = &packing->output;
    struct header header = { .version = 1, .test_count = packing->count };
    memcpy(header.magic, magic, sizeof magic);
    add_zeros(packing, sizeof header);
    codec_encode_settings(packing->settings, packing->arena, output);
    header.settings = extent_of(output, sizeof header, output->count);

    struct directory_entry *entries = ARENA_ARRAY(packing->arena, struct directory_entry, packing->count);
    const uint32_t directory_bytes = packing->count * (uint32_t)sizeof *entries;
    header.directory = add_zeros(packing, directory_bytes);
    for (uint32_t i = 0; i < packing->count; i++) {
        const uint32_t length = min_u32((uint32_t)strlen(packing->tests[i].name), TEST_MAX_NAME_BYTES);
        const uint32_t offset = add_zeros(packing, round_up(length + 1, 4));
        memcpy(output->items + offset, packing->tests[i].name, length);
        entries[i].name = extent_of(output, offset, output->count);
    }
    for (uint32_t i = 0; i < packing->count; i++) {
        const uint32_t offset = output->count;
        header.version = max_u32(header.version, codec_version_needed(&packing->tests[i]));
        codec_encode_test(&packing->tests[i], packing->arena, output);
        if (output->count > SUITE_MAX_BYTES)
            return error_set(error, ERROR_TOO_LARGE, "with %s, the suite is larger than the limit of %u MiB",
                             packing->tests[i].name, SUITE_MAX_BYTES >> 20);
        entries[i].test = extent_of(output, offset, output->count);
    }
    memcpy(output->items + header.directory, entries, directory_bytes);
    header.size = output->count;
    header.checksum = checksum_add(0, &header, offsetof(struct header, checksum));
    memcpy(output->items, &header, sizeof header);
    return true;
}

bool suite_pack(const struct test *tests, uint32_t count, const setting_list *settings, struct arena *arena,
                struct test_blob *packed, struct error *error)
{
    if (count > SUITE_MAX_TESTS)
        return error_set(error, ERROR_TOO_LARGE, "the suite has %u tests; the limit is %u", count, SUITE_MAX_TESTS);
    struct packing packing = { .tests = tests, .count = count, .settings = settings, .arena = arena };
    if (!arena_guard(arena, pack, &packing, error))
        return false;
    *packed = (struct test_blob){ .bytes = packing.output.items, .size = packing.output.count };
    return true;
}
