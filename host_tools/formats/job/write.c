/* Writes a test, with its compiled code and its memory, as a job file. */
#include "host_tools/formats/job/job.h"

#include "harness/run/binding.h"
#include "harness/run/bulk.h"
#include "harness/run/expect.h"
#include "host_tools/formats/job/listing.h"

#include <math.h>

enum {
    FIRST_ADDRESS = 0x11000000, /* above 2^24, as the driver's are */
    WORDS_IN_A_LINE = 8,
    MOST_QPUS_OF_A_PI_5 = 16,
    MOST_TEXT_BYTES = 128 << 20,
};

struct job_region {
    struct runtime_memory region;
    const char *label;
    uint32_t code_bytes; /* 0 unless it holds a program */
    bool is_listed;      /* its contents stand in a `kernel` instead */
};

struct job_buffer {
    bool written;      /* may have been, by a dispatch so far */
    uint8_t *expected; /* integer bytes that wait to be joined into words */
    uint32_t *lines;   /* for each of those bytes, the line that expects it; else 0 */
    uint32_t first, end;
};

/* A `run` line, which can be written only when all runs of its kernel are known. */
struct pending_run {
    uint32_t place; /* in the text of the commands */
    uint32_t kernel, run;
};

struct job_writer {
    struct job_listing *listings; /* by kernel; NULL unless the style is assembly */
    LIST_OF(struct pending_run) runs;
    const struct test *test;
    const struct kernel *kernels;
    struct runtime_pool pool; /* of a device that only makes regions */
    uint32_t *code_addresses; /* by kernel, once it is loaded */
    struct arena *arena;
    LIST_OF(struct job_region) regions;
    uint32_t next_address;
    struct runtime_memory *mapped; /* the test's buffers */
    struct job_buffer *buffers;
    const struct v3d_dispatch **dispatches; /* by command, once prepared */
    struct text commands;
    struct error *error;
};

static bool add_region(void *context, const struct runtime_request *request, struct runtime_memory *memory,
                       struct error *error)
{
    struct job_writer *writer = context;
    const uint32_t size = round_up(request->bytes + request->spare_bytes + RUNTIME_READ_AHEAD_BYTES, V3D_PAGE_BYTES);
    if (writer->regions.count == TEST_MAX_BUFFERS ||
        writer->next_address - FIRST_ADDRESS + size > TEST_MAX_MEMORY_BYTES)
        return error_set(error, ERROR_TOO_LARGE, "a job holds at most %u regions, and %u MiB in all", TEST_MAX_BUFFERS,
                         TEST_MAX_MEMORY_BYTES >> 20);
    *memory = (struct runtime_memory){ .address = writer->next_address,
                                       .bytes = size,
                                       .data = arena_zeroed(writer->arena, size, 1) };
    LIST_PUSH(writer->arena, &writer->regions,
              (struct job_region){ .region = *memory,
                                   .label = request->name,
                                   .code_bytes = request->use == RUNTIME_USE_CODE ? request->bytes : 0 });
    writer->next_address += size + V3D_PAGE_BYTES;
    return true;
}

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static bool refuse(const struct job_writer *writer, uint32_t line, const char *command)
{
    if (line == 0)
        return error_set(writer->error, ERROR_UNSUPPORTED, "%s: a job cannot hold %s", writer->test->path, command);
    return error_set(writer->error, ERROR_UNSUPPORTED, "%s:%u: a job cannot hold %s", writer->test->path, line,
                     command);
}

/* Adds a word to the open `expect` line if it continues that line, else opens one. */
struct expect_line {
    uint32_t next_address, count;
};

static void expect_word(struct job_writer *writer, struct expect_line *line, uint32_t address, const char *manner,
                        uint32_t word)
{
    if (line->count == 0 || line->count == WORDS_IN_A_LINE || address != line->next_address) {
        text_printf(&writer->commands, "\nexpect 0x%x %s", address, manner);
        line->count = 0;
    }
    text_printf(&writer->commands, " %08x", word);
    line->next_address = address + 4;
    line->count++;
}

/* Writes the bytes that wait as words. Bytes past the buffer's end are never stored to, so they stay zero. */
static bool flush_buffer(struct job_writer *writer, uint32_t index)
{
    struct job_buffer *buffer = &writer->buffers[index];
    const uint32_t size = writer->test->buffers.items[index].bytes;
    struct expect_line open = { 0 };
    for (uint32_t offset = buffer->first & ~3u; offset < buffer->end; offset += 4) {
        uint32_t line = 0;
        bool whole = true;
        for (uint32_t i = offset; i < min_u32(offset + 4, size); i++) {
            line = max_u32(line, buffer->lines[i]);
            whole &= buffer->lines[i] != 0;
            buffer->lines[i] = 0;
        }
        if (line && !whole)
            return refuse(writer, line, "an EXPECT that covers only a part of a 32-bit word");
        if (line)
            expect_word(writer, &open, writer->mapped[index].address + offset, "exact",
                        word_at(buffer->expected + offset));
    }
    buffer->first = buffer->end = 0;
    return true;
}

static bool flush_expectations(struct job_writer *writer)
{
    for (uint32_t i = 0; i < writer->test->buffers.count; i++)
        if (!flush_buffer(writer, i))
            return false;
    return true;
}

static bool expect_bytes(struct job_writer *writer, uint32_t index, uint32_t offset, struct test_blob bytes,
                         uint32_t line)
{
    struct job_buffer *buffer = &writer->buffers[index];
    if (!buffer->lines) {
        buffer->expected = arena_zeroed(writer->arena, writer->mapped[index].bytes, 1);
        buffer->lines = ARENA_ARRAY(writer->arena, uint32_t, writer->mapped[index].bytes);
    }
    for (uint32_t i = 0; i < bytes.size; i++)
        if (buffer->lines[offset + i] && buffer->expected[offset + i] != bytes.bytes[i] && !flush_buffer(writer, index))
            return false;
    for (uint32_t i = 0; i < bytes.size; i++) {
        buffer->expected[offset + i] = bytes.bytes[i];
        buffer->lines[offset + i] = line;
    }
    buffer->first = buffer->end ? min_u32(buffer->first, offset) : offset;
    buffer->end = max_u32(buffer->end, offset + bytes.size);
    return true;
}

static bool write_expect(struct job_writer *writer, const struct test_command *command)
{
    const struct test_expectation *expect = &command->expect;
    struct text manner = { .arena = writer->arena };
    if (expect->comparator != COMPARE_EQ) {
        text_printf(&manner, "an EXPECT with %s", expect_comparator_name(expect->comparator));
        return refuse(writer, command->line, text_string(&manner));
    }
    text_printf(&manner, "f32 %.15g %.15g", expect->absolute, expect->relative);
    struct expect_line open = { 0 };
    for (uint32_t i = 0; i < expect->scalars.count; i++) {
        const struct scalar scalar = scalar_in_layout(&writer->test->layouts.items[expect->scalars.layout], i);
        const uint64_t bits = scalar_read(scalar, expect->values.bytes);
        const double value = scalar_value(scalar, bits);
        const uint32_t offset = expect->scalars.offset + scalar.offset;
        if (scalar.kind == SCALAR_FLOAT) {
            if (scalar.bytes != 4 || offset % 4 != 0)
                return refuse(writer, command->line, "an EXPECT of floats that are not whole 32-bit words");
            if (isnan(value))
                return refuse(writer, command->line, "an EXPECT of NaN");
            expect_word(writer, &open, writer->mapped[expect->scalars.buffer].address + offset, text_string(&manner),
                        (uint32_t)bits);
        } else if (expect->absolute + expect->relative * fabs(value) >= 1) {
            return refuse(writer, command->line, "an EXPECT of integers with a TOLERANCE");
        } else if (!expect_bytes(writer, expect->scalars.buffer, offset,
                                 (struct test_blob){ expect->values.bytes + scalar.offset, scalar.bytes },
                                 command->line)) {
            return false;
        }
    }
    return true;
}

static bool write_expect_equal(struct job_writer *writer, const struct test_command *command)
{
    const bool other_is_known = !writer->buffers[command->pair.other].written;
    const uint32_t known = other_is_known ? command->pair.other : command->pair.buffer;
    if (writer->buffers[known].written)
        return refuse(writer, command->line, "an EXPECT with EQ_BUFFER between two buffers that kernels may write");
    const struct test_blob bytes = { writer->mapped[known].data, writer->test->buffers.items[known].bytes };
    return expect_bytes(writer, other_is_known ? command->pair.buffer : command->pair.other, 0, bytes, command->line);
}

/* The data at `address`, whose region is then left out. */
static const uint32_t *take_into_listing(struct job_writer *writer, uint32_t address)
{
    for (uint32_t i = 0; i < writer->regions.count; i++) {
        struct job_region *region = &writer->regions.items[i];
        if (address - region->region.address < region->region.bytes) {
            region->is_listed = true;
            return (const uint32_t *)(void *)(region->region.data + (address - region->region.address));
        }
    }
    UNREACHABLE(writer->arena, "a dispatch refers to no region");
}

static void list_run(struct job_writer *writer, uint32_t kernel, const struct v3d_dispatch *dispatch)
{
    struct job_listing *listing = &writer->listings[kernel];
    const uint32_t *words = dispatch->words;
    take_into_listing(writer, words[5]);
    listing->invocations = (words[3] - 1) % 256 + 1;
    LIST_PUSH(writer->arena, &writer->runs,
              (struct pending_run){ writer->commands.bytes.count, kernel, listing->runs.count });
    LIST_PUSH(writer->arena, &listing->runs,
              (struct job_listing_run){ take_into_listing(writer, words[6]),
                                        { words[0] >> 16, words[1] >> 16, words[2] >> 16 } });
}

static void write_dispatch(struct job_writer *writer, const struct v3d_dispatch *dispatch)
{
    text_printf(&writer->commands, "\ndispatch");
    for (size_t i = 0; i < V3D_DISPATCH_WORDS; i++)
        text_printf(&writer->commands, " 0x%08x", dispatch->words[i]);
}

static bool write_run(struct job_writer *writer, uint32_t index)
{
    const struct test_run *run = &writer->test->commands.items[index].run;
    const uint32_t line = writer->test->commands.items[index].line;
    const struct test_pipeline *pipeline = &writer->test->pipelines.items[run->pipeline];
    if (test_run_is_empty(run))
        return true;
    if (pipeline->push_buffer != TEST_NO_BUFFER && writer->buffers[pipeline->push_buffer].written)
        return refuse(writer, line, "a RUN whose push constants a kernel may have written");
    for (uint32_t i = 0; i < pipeline->bindings.count; i++)
        if (!test_binds_buffer(&pipeline->bindings.items[i]))
            return refuse(writer, line, "a RUN with images, samplers or texel buffers");
    if (!flush_expectations(writer))
        return false;
    if (!writer->dispatches[index]) {
        struct binding_set set = { .test = writer->test, .buffers = writer->mapped, .pool = &writer->pool };
        binding_start(&set, pipeline);
        struct runtime_placement placement = { .code = writer->code_addresses[pipeline->kernel] };
        struct runtime_job *job = ARENA_NEW(writer->arena, struct runtime_job);
        if (!binding_compute_job(&set, &writer->kernels[pipeline->kernel], run, &placement, job, writer->error))
            return error_prefix(writer->error, "%s:%u", writer->test->path, line);
        writer->code_addresses[pipeline->kernel] = placement.code;
        writer->dispatches[index] = &job->compute;
    }
    if (writer->listings)
        list_run(writer, pipeline->kernel, writer->dispatches[index]);
    else
        write_dispatch(writer, writer->dispatches[index]);
    for (uint32_t i = 0; i < pipeline->bindings.count; i++)
        writer->buffers[pipeline->bindings.items[i].buffer].written |=
            pipeline->bindings.items[i].kind == DESCRIPTOR_STORAGE_BUFFER;
    return true;
}

static bool write_command(struct job_writer *writer, uint32_t index)
{
    const struct test_command *command = &writer->test->commands.items[index];
    if (writer->commands.bytes.count > MOST_TEXT_BYTES)
        return error_set(writer->error, ERROR_TOO_LARGE, "%s:%u: the job grows beyond the limit of %u MiB",
                         writer->test->path, command->line, MOST_TEXT_BYTES >> 20);
    switch (command->kind) {
    case COMMAND_RUN:
        return write_run(writer, index);
    case COMMAND_EXPECT:
        return write_expect(writer, command);
    case COMMAND_EXPECT_EQUAL:
        return write_expect_equal(writer, command);
    case COMMAND_EXPECT_RMSE:
        return refuse(writer, command->line, "an EXPECT with RMSE_BUFFER");
    case COMMAND_ADDRESS:
        return refuse(writer, command->line, "an ADDRESS");
    case COMMAND_COPY:
        return refuse(writer, command->line, "a COPY");
    default:
        return refuse(writer, command->line, "a command about pixels");
    }
}

static bool write_commands(struct job_writer *writer)
{
    struct test_cursor cursor = { 0 };
    while (test_next_command(writer->test, &cursor))
        if (!write_command(writer, cursor.command))
            return false;
    return flush_expectations(writer);
}

/* A label is one word that a comment does not cut short. */
static const char *buffer_label(const char *name, struct arena *arena)
{
    struct text label = { .arena = arena };
    text_printf(&label, "buffer:%s", name);
    for (char *special = label.bytes.items; (special = strpbrk(special, " \t\f\v#\\"));)
        *special = '_';
    return text_string(&label);
}

static void write_data(const struct runtime_memory *region, struct text *job)
{
    for (uint32_t offset = 0; offset < region->bytes; offset += 4 * WORDS_IN_A_LINE) {
        uint32_t count = WORDS_IN_A_LINE;
        while (count && word_at(region->data + offset + 4 * (count - 1)) == 0)
            count--;
        if (count)
            text_printf(job, "\ndata 0x%x", region->address + offset);
        for (uint32_t i = 0; i < count; i++)
            text_printf(job, " %08x", word_at(region->data + offset + 4 * i));
    }
}

static void write_memory(const struct job_writer *writer, struct text *job)
{
    const struct job_region *regions = writer->regions.items;
    for (uint32_t i = 0; i < writer->regions.count; i++)
        if (!regions[i].is_listed)
            text_printf(job, "\nregion 0x%x 0x%x %s", regions[i].region.address, regions[i].region.bytes,
                        regions[i].label);
    for (uint32_t i = 0; i < writer->regions.count; i++)
        if (!regions[i].is_listed)
            write_data(&regions[i].region, job);
    for (uint32_t i = 0; i < writer->regions.count; i++)
        if (regions[i].code_bytes && !regions[i].is_listed)
            text_printf(job, "\ncode 0x%x 0x%x", regions[i].region.address, regions[i].code_bytes);
}

static struct job_listing *start_listings(const struct job_writer *writer)
{
    const struct test *test = writer->test;
    struct job_listing *listings = ARENA_ARRAY(writer->arena, struct job_listing, test->kernels.count);
    for (uint32_t i = 0; i < test->kernels.count; i++) {
        struct text name = { .arena = writer->arena };
        if (job_is_name(test->kernels.items[i].name))
            text_printf(&name, "%s", test->kernels.items[i].name);
        else
            text_printf(&name, "kernel_%u", i + 1);
        listings[i] = (struct job_listing){
            .name = text_string(&name), .kernel = &writer->kernels[i], .test = test, .buffers = writer->mapped
        };
    }
    return listings;
}

static void write_text(const struct job_writer *writer, enum qpu_version version, struct text *job)
{
    text_printf(job, "# Compiled by qpurig " QPURIG_VERSION "\njob 1\nv3d %u", (uint32_t)version);
    for (uint32_t i = 0; writer->listings && i < writer->test->kernels.count; i++)
        if (writer->listings[i].runs.count)
            job_list_kernel(&writer->listings[i], job);
    write_memory(writer, job);
    const char *commands = text_string(&writer->commands);
    uint32_t written = 0;
    for (uint32_t i = 0; i < writer->runs.count; i++) {
        const struct pending_run *run = &writer->runs.items[i];
        text_append(job, commands + written, run->place - written);
        written = run->place;
        job_list_run(&writer->listings[run->kernel], run->run, job);
    }
    text_printf(job, "%s\n", commands + written);
}

bool job_write(const struct test *test, const struct kernel *kernels, enum qpu_version version, enum job_style style,
               struct text *job, struct error *error)
{
    struct arena *arena = job->arena;
    struct job_writer writer = { .test = test,
                                 .kernels = kernels,
                                 .arena = arena,
                                 .next_address = FIRST_ADDRESS,
                                 .commands = { .arena = arena },
                                 .error = error };
    static const struct runtime_backend backend = { .allocate = add_region };
    const struct v3d_identity identity = v3d_typical_identity(version);
    const struct runtime_device device = { .backend = &backend,
                                           .context = &writer,
                                           .identity = &identity,
                                           .scratch_qpus = version == QPU_V71 ? MOST_QPUS_OF_A_PI_5 : 0 };
    writer.pool = (struct runtime_pool){ .device = &device, .arena = arena };
    writer.code_addresses = ARENA_ARRAY(arena, uint32_t, test->kernels.count);
    writer.mapped = ARENA_ARRAY(arena, struct runtime_memory, test->buffers.count);
    writer.buffers = ARENA_ARRAY(arena, struct job_buffer, test->buffers.count);
    writer.dispatches = ARENA_ARRAY(arena, const struct v3d_dispatch *, test->commands.count);
    for (uint32_t i = 0; i < test->buffers.count; i++) {
        const struct test_buffer *buffer = &test->buffers.items[i];
        const struct runtime_request request = { .name = buffer_label(buffer->name, arena), .bytes = buffer->bytes };
        if (!add_region(&writer, &request, &writer.mapped[i], error))
            return false;
        bulk_fill(NULL, buffer, writer.mapped[i].data);
    }
    writer.listings = style == JOB_AS_ASSEMBLY ? start_listings(&writer) : NULL;
    if (!write_commands(&writer))
        return false;
    write_text(&writer, version, job);
    return true;
}
