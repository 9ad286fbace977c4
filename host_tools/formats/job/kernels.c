/* A job's code: `asm` at an address, and the `kernel` and `run` that need no addresses.
 *
 * In a kernel each uniform stands beside the instruction that takes it, so the stream follows from the text:
 *
 *         nop; nop; ldunifrf.rf4    <- data        word 0: the buffer's address
 *     again:
 *         nop; nop; ldunifrf.rf5    <- $1          word 1: the first value of the `run` line
 *         bu.anya again, r:unif                    word 2: -8, which takes the stream back to word 1
 *
 * Each `run` writes that stream to memory of its own, and becomes a dispatch. */
#include "host_tools/formats/job/parser.h"

#include "host_tools/formats/machine_code.h"
#include "qpu/encoding.h"

enum {
    WORD_BYTES = 8,
    READ_AHEAD_BYTES = 16, /* the GPU fetches a little beyond the code and the stream */
    STREAMS_BYTES = 4 * V3D_PAGE_BYTES,
};

bool job_read_code(struct job_parser *parser)
{
    uint32_t address = 0, bytes = 0, index, offset;
    if (!job_read_address(parser, &address) || !scan_number(&parser->scanner, "a size", &bytes) ||
        !job_find_region(parser, address, bytes, &index, &offset))
        return false;
    LIST_PUSH(parser->arena, &parser->programs, (struct job_program){ address, bytes / WORD_BYTES });
    return true;
}

static enum qpu_version version_of(const struct job_parser *parser)
{
    return (enum qpu_version)parser->test->job_version;
}

/* Takes the lines up to `end`. */
static bool read_block(struct job_parser *parser, const char *keyword, struct qpu_source *source)
{
    struct scanner *scanner = &parser->scanner;
    const struct scanner opening = *scanner;
    scan_past_line(scanner);
    *source = (struct qpu_source){ .text = scanner->next, .first_line = scanner->line };
    for (;; scan_past_line(scanner)) {
        if (!*scanner->next)
            return scan_fail(&opening, ERROR_INVALID, "the %s block has no line `end`", keyword);
        source->length = (size_t)(scanner->next - source->text);
        if (scan_keyword(scanner, "end"))
            return true;
    }
}

static bool assemble(struct job_parser *parser, const char *keyword, const struct qpu_source *source,
                     struct qpu_code *code)
{
    const struct scanner *scanner = &parser->scanner;
    struct error cause;
    if (!qpu_assemble(version_of(parser), source, parser->arena, code, &cause))
        return error_set(scanner->error, cause.kind, "%s:%s", scanner->path, cause.message);
    return code->count > 0 || error_set(scanner->error, ERROR_INVALID, "%s:%u: the %s block is empty", scanner->path,
                                        source->first_line - 1, keyword);
}

static bool store_program(struct job_parser *parser, uint32_t address, const struct qpu_code *code)
{
    LIST_PUSH(parser->arena, &parser->programs, (struct job_program){ address, code->count });
    return job_store(parser, address, code->words, (uint64_t)WORD_BYTES * code->count);
}

bool job_read_assembly(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t address = 0;
    if (!job_read_address(parser, &address) || !scan_end_of_line(scanner))
        return false;
    if (address % WORD_BYTES != 0)
        return scan_fail(scanner, ERROR_INVALID, "the address 0x%x of the code is no multiple of 8", address);
    struct qpu_source source;
    struct qpu_code code;
    return read_block(parser, "asm", &source) && assemble(parser, "asm", &source, &code) &&
           store_program(parser, address, &code);
}

static const struct job_kernel *kernel_named(const struct job_parser *parser, struct word name)
{
    for (uint32_t i = 0; i < parser->kernels.count; i++) {
        const struct job_kernel *kernel = &parser->kernels.items[i];
        if (kernel->name.length == name.length && !memcmp(kernel->name.text, name.text, name.length))
            return kernel;
    }
    return NULL;
}

static bool read_heading(struct job_parser *parser, struct job_kernel *kernel)
{
    struct scanner *scanner = &parser->scanner;
    struct v3d_launch *launch = &kernel->launch;
    *launch = (struct v3d_launch){ .workgroup_size = { QPU_LANES, 1, 1 }, .threads = 2 };
    if (!scan_needed_word(scanner, "the kernel's name", &kernel->name))
        return false;
    if (kernel_named(parser, kernel->name))
        return scan_fail(scanner, ERROR_INVALID, "there is already a kernel " WORD_FORMAT,
                         WORD_ARGUMENTS(kernel->name));
    for (struct word word = scan_word(scanner); word.length; word = scan_word(scanner)) {
        uint32_t *number = word_is(word, "workgroup") ? &launch->workgroup_size[0]
                           : word_is(word, "threads") ? &launch->threads
                                                      : NULL;
        if (number && !scan_number(scanner, "a number", number))
            return false;
        if (!number && !word_is_among(word, "single-segment packed barrier"))
            return scan_fail_wanting(scanner, "workgroup, threads, single-segment, packed or barrier", word);
        launch->single_segment |= word_is(word, "single-segment");
        launch->packs_workgroups |= word_is(word, "packed");
        launch->uses_barrier |= word_is(word, "barrier");
    }
    return launch->threads == 2 || launch->threads == 4 ||
           scan_fail(scanner, ERROR_INVALID, "threads takes 2 or 4, not %u", launch->threads);
}

/* What follows the arrow on each line of the block; empty without one. The source becomes a copy without them. */
static struct word *cut_uniforms(struct qpu_source *source, uint32_t line_count, struct arena *arena)
{
    struct word *uniforms = ARENA_ARRAY(arena, struct word, line_count + 1);
    char *copy = arena_string(arena, source->text, source->length), *line = copy;
    for (uint32_t i = 0; *line; i++) {
        const size_t length = strcspn(line, "\n");
        size_t code = 0;
        while (code < length && line[code] != '#' && strncmp(line + code, "//", 2) != 0)
            code++;
        char *arrow = memmem(line, code, "<-", 2);
        if (arrow) {
            const size_t size = (size_t)(line + code - arrow);
            uniforms[i] = (struct word){ arena_string(arena, arrow + 2, size - 2), (uint32_t)size - 2 };
            memset(arrow, ' ', size);
        }
        line += length + (line[length] != '\0');
    }
    source->text = copy;
    return uniforms;
}

static bool add_uniform(struct job_parser *parser, const struct scanner *values, struct word text,
                        struct job_kernel *kernel)
{
    struct word number = text;
    uint64_t parameter = 0;
    if (word_take_prefix(&number, "$") &&
        (!word_digits(number, 10, &parameter) || !parameter || parameter > UINT16_MAX))
        return scan_fail_wanting(values, "a parameter such as $1", text);
    kernel->parameter_count = max_u32(kernel->parameter_count, (uint32_t)parameter);
    LIST_PUSH(parser->arena, &kernel->uniforms, (struct job_uniform){ text, values->line, (uint32_t)parameter });
    return true;
}

/* A word that is no instruction takes none. */
static struct qpu_instruction instruction_at(const struct job_parser *parser, const struct qpu_code *code,
                                             uint32_t index)
{
    struct qpu_instruction instruction;
    struct error undefined;
    return qpu_decode(version_of(parser), code->words[index], &instruction, &undefined)
               ? instruction
               : (struct qpu_instruction){ .is_branch = true };
}

/* `given` is by line, from `first_line`. */
static bool gather_uniforms(struct job_parser *parser, const struct qpu_code *code, const struct word *given,
                            uint32_t first_line, struct job_kernel *kernel)
{
    const uint32_t *starts = machine_code_stream_places(version_of(parser), code->words, code->count, parser->arena);
    for (uint32_t i = 0; i < code->count; i++) {
        const struct qpu_instruction instruction = instruction_at(parser, code, i);
        const struct word text = given[code->lines[i] - first_line];
        struct scanner values = parser->scanner;
        values.next = text.text ? text.text : "";
        values.line = code->lines[i];
        for (struct word word = scan_word(&values); word.length; word = scan_word(&values))
            if (!add_uniform(parser, &values, word, kernel))
                return false;
        uint32_t bits;
        if (!text.text && machine_code_branch_uniform(&instruction, i, starts, code->count, &bits))
            LIST_PUSH(parser->arena, &kernel->uniforms, (struct job_uniform){ .bits = bits });
        if (kernel->uniforms.count != starts[i + 1])
            return scan_fail(&values, ERROR_INVALID,
                             "the instruction takes %u from the uniform stream, and has %u after <-",
                             starts[i + 1] - starts[i], kernel->uniforms.count - starts[i]);
    }
    return true;
}

static bool check_lone_uniforms(struct job_parser *parser, const struct qpu_code *code, const struct word *given,
                                const struct qpu_source *source)
{
    struct scanner place = parser->scanner;
    for (uint32_t line = source->first_line, next = 0; line < parser->scanner.line; line++) {
        place.line = line;
        if (next < code->count && code->lines[next] == line)
            next++;
        else if (given[line - source->first_line].text)
            return scan_fail(&place, ERROR_INVALID, "<- needs an instruction on its line");
    }
    return true;
}

bool job_read_kernel(struct job_parser *parser)
{
    struct job_kernel kernel = { 0 };
    struct qpu_source source;
    struct qpu_code code;
    if (!read_heading(parser, &kernel) || !read_block(parser, "kernel", &source))
        return false;
    const struct word *given = cut_uniforms(&source, parser->scanner.line - source.first_line, parser->arena);
    if (!assemble(parser, "kernel", &source, &code) || !check_lone_uniforms(parser, &code, given, &source) ||
        !gather_uniforms(parser, &code, given, source.first_line, &kernel))
        return false;
    machine_code_check(version_of(parser), &code, &kernel.launch, parser->scanner.path, parser->arena,
                       &parser->test->warnings);
    struct test_buffer region = { .name = "code",
                                  .use = RUNTIME_USE_CODE,
                                  .bytes = round_up(WORD_BYTES * code.count + READ_AHEAD_BYTES, V3D_PAGE_BYTES) };
    if (!job_place_region(parser, &region))
        return false;
    kernel.launch.code = region.address;
    LIST_PUSH(parser->arena, &parser->kernels, kernel);
    return store_program(parser, region.address, &code);
}

static bool read_workgroups(struct scanner *scanner, uint32_t workgroups[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        const struct word next = scan_peek_word(scanner);
        workgroups[axis] = 1;
        if ((axis == 0 || (next.length && !word_is(next, "with"))) &&
            !scan_number(scanner, "a number of workgroups", &workgroups[axis]))
            return false;
    }
    return true;
}

static bool read_parameters(struct job_parser *parser, const struct job_kernel *kernel, index_list *parameters)
{
    struct scanner *scanner = &parser->scanner;
    const bool has_some = scan_keyword(scanner, "with");
    while (has_some && scan_peek_word(scanner).length)
        if (!job_word_bits(parser, scan_word(scanner), LIST_ADD(parser->arena, parameters)))
            return false;
    return parameters->count == kernel->parameter_count ||
           scan_fail(scanner, ERROR_INVALID, "the kernel " WORD_FORMAT " takes %u after `with`, and has %u",
                     WORD_ARGUMENTS(kernel->name), kernel->parameter_count, parameters->count);
}

/* Many runs share a region, since a job has only so many. */
static bool reserve_stream(struct job_parser *parser, uint32_t bytes, uint32_t *address)
{
    if (bytes + READ_AHEAD_BYTES > parser->stream_end - parser->stream_address) {
        struct test_buffer region = { .name = "uniforms",
                                      .use = RUNTIME_USE_READ_ONLY,
                                      .bytes = round_up(bytes + READ_AHEAD_BYTES, STREAMS_BYTES) };
        if (!job_place_region(parser, &region))
            return false;
        parser->stream_address = region.address;
        parser->stream_end = region.address + region.bytes;
    }
    *address = parser->stream_address;
    parser->stream_address += bytes;
    return true;
}

static bool write_stream(struct job_parser *parser, const struct job_kernel *kernel, const index_list *parameters,
                         uint32_t *address)
{
    const uint32_t run_line = parser->scanner.line;
    if (!reserve_stream(parser, 4 * kernel->uniforms.count, address))
        return false;
    for (uint32_t i = 0; i < kernel->uniforms.count; i++) {
        const struct job_uniform *uniform = &kernel->uniforms.items[i];
        uint32_t bits = uniform->bits;
        parser->scanner.line = uniform->line;
        if (uniform->text.length && uniform->text.text[0] == '$')
            bits = parameters->items[uniform->bits - 1];
        else if (uniform->text.length && !job_word_bits(parser, uniform->text, &bits))
            return false;
        parser->scanner.line = run_line;
        if (!job_store(parser, *address + 4 * i, &bits, sizeof bits))
            return false;
    }
    return true;
}

bool job_read_run(struct job_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    const struct word name = scan_word(scanner);
    const struct job_kernel *kernel = kernel_named(parser, name);
    if (!kernel)
        return scan_fail_wanting(scanner, "the name of a kernel above", name);
    struct v3d_launch launch = kernel->launch;
    index_list parameters = { 0 };
    if (!read_workgroups(scanner, launch.workgroups) || !read_parameters(parser, kernel, &parameters) ||
        !write_stream(parser, kernel, &parameters, &launch.uniforms))
        return false;
    const struct v3d_identity identity = v3d_typical_identity(version_of(parser));
    struct test_command command = { .kind = COMMAND_DISPATCH };
    struct error cause;
    if (!v3d_build_dispatch(&identity, &launch, &command.dispatch, &cause))
        return scan_fail(scanner, ERROR_INVALID, "%s", cause.message);
    job_add_command(parser, command);
    return true;
}
