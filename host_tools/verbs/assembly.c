/* qpurig asm and qpurig disasm. */
#include <inttypes.h>

#include "base/text.h"
#include "host_tools/formats/job/job.h"
#include "host_tools/formats/machine_code.h"
#include "host_tools/formats/scanner.h"
#include "host_tools/support/files.h"
#include "host_tools/verbs/verb.h"
#include "qpu/assembly.h"
#include "qpu/encoding.h"

struct input {
    const char *name;
    struct file_contents contents;
};

static bool read_input(const struct invocation *invocation, struct input *input, struct error *error)
{
    const char *path = invocation->operands.count ? invocation->operands.items[0] : "-";
    input->name = strcmp(path, "-") == 0 ? "standard input" : path;
    return file_read_text(path, invocation->arena, &input->contents, error);
}

/* Either verb reads assembly text, since a list of words is that too. */
static bool read_code(const struct invocation *invocation, const struct input *input, struct qpu_code *code,
                      struct error *error)
{
    const struct qpu_source source = { .text = input->contents.bytes, .length = input->contents.size, .first_line = 1 };
    struct error cause;
    return qpu_assemble(invocation->options.compile.version, &source, invocation->arena, code, &cause) ||
           error_set(error, cause.kind, "%s:%s", input->name, cause.message);
}

static enum exit_status print(const struct text *text)
{
    struct error error;
    return file_write("-", text_string(text), text->bytes.count, &error) ? STATUS_PASSED : complain_of(&error);
}

static enum exit_status assemble(const struct invocation *invocation)
{
    struct text text = { .arena = invocation->arena };
    struct input input;
    struct qpu_code code;
    struct error error;
    if (!read_input(invocation, &input, &error) || !read_code(invocation, &input, &code, &error))
        return complain_of(&error);
    string_list complaints = { 0 };
    const bool sound = machine_code_check(invocation->options.compile.version, &code, NULL, input.name,
                                          invocation->arena, &complaints);
    const bool refused = !sound && flag_value(invocation, "strict");
    for (uint32_t i = 0; i < complaints.count; i++)
        complain("%s%s", refused && i + 1 == complaints.count ? "" : "warning: ", complaints.items[i]);
    for (uint32_t i = 0; i < code.count; i++)
        text_printf(&text, "0x%016" PRIx64 "\n", code.words[i]);
    return refused ? STATUS_FAILED : print(&text);
}

struct listing {
    const char *name;
    enum qpu_version version;
    bool exact;
    struct text text;
    enum exit_status status;
};

static void list_words(struct listing *listing, const uint64_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct qpu_instruction instruction;
        struct error error;
        char line[QPU_TEXT_BYTES];
        if (qpu_decode(listing->version, words[i], &instruction, &error)) {
            (listing->exact ? qpu_format : qpu_format_as_mesa)(listing->version, &instruction, line);
            text_printf(&listing->text, "%s\n", line);
            continue;
        }
        text_printf(&listing->text, ".word 0x%016" PRIx64 " # %s\n", words[i], error.message);
        if (listing->status == STATUS_PASSED)
            complain("%s: word %u is no instruction of V3D %u: %s", listing->name, i + 1, listing->version,
                     error.message);
        listing->status = STATUS_FAILED;
    }
}

/* A program of unknown length, whose count is 0, ends before the first word that is 0. */
static void list_program(struct listing *listing, const struct test *job, struct job_program program)
{
    for (uint32_t i = 0; i < job->buffers.count; i++) {
        const struct test_buffer *region = &job->buffers.items[i];
        const uint32_t offset = program.address - region->address;
        if (offset >= region->initial.size)
            continue;
        const uint32_t given = region->initial.size - offset;
        const uint32_t most = program.count ? program.count : divide_up(given, 8);
        uint64_t *words = ARENA_ARRAY(listing->text.arena, uint64_t, most);
        memcpy(words, region->initial.bytes + offset, min_u32(given, 8 * most));
        while (program.count < most && words[program.count])
            program.count++;
        text_printf(&listing->text, "# %u instructions of V3D %u at 0x%x\n", program.count, listing->version,
                    program.address);
        list_words(listing, words, program.count);
    }
}

static void add_dispatched_programs(const struct test *job, job_program_list *programs, struct arena *arena)
{
    for (uint32_t i = 0; i < job->commands.count; i++) {
        if (job->commands.items[i].kind != COMMAND_DISPATCH)
            continue;
        const uint32_t address = job->commands.items[i].dispatch.words[5] & ~7u;
        bool known = false;
        for (uint32_t index = programs->count; index-- > 0 && !known;)
            known = address - programs->items[index].address < 8 * max_u32(programs->items[index].count, 1);
        if (!known)
            LIST_PUSH(arena, programs, (struct job_program){ .address = address });
    }
}

static bool list_job(struct listing *listing, const char *text, struct error *error)
{
    struct arena *arena = listing->text.arena;
    struct test job = { .name = listing->name, .path = listing->name };
    job_program_list programs;
    if (!job_parse_with_programs(text, arena, &job, &programs, error))
        return false;
    listing->version = (enum qpu_version)job.job_version;
    add_dispatched_programs(&job, &programs, arena);
    for (uint32_t i = 0; i < programs.count; i++)
        list_program(listing, &job, programs.items[i]);
    return listing->text.bytes.count ||
           error_set(error, ERROR_INVALID, "%s: the job has no code, or no `code` line that says where it lies",
                     listing->name);
}

static bool is_job(const struct input *input)
{
    struct scanner scanner = { .path = input->name, .next = input->contents.bytes, .line = 1 };
    return scan_to_word(&scanner) && scan_keyword(&scanner, "job");
}

static enum exit_status disassemble(const struct invocation *invocation)
{
    struct input input;
    struct qpu_code code = { 0 };
    struct error error;
    if (!read_input(invocation, &input, &error))
        return complain_of(&error);
    struct listing listing = { .name = input.name,
                               .version = invocation->options.compile.version,
                               .exact = flag_value(invocation, "exact"),
                               .text.arena = invocation->arena };
    if (!(is_job(&input) ? list_job(&listing, input.contents.bytes, &error)
                         : read_code(invocation, &input, &code, &error)))
        return complain_of(&error);
    list_words(&listing, code.words, code.count);
    return worse_status(listing.status, print(&listing.text));
}

static const struct flag asm_flags[] = {
    { .name = "strict", .help = "if a rule of the hardware is broken, print no words and exit with 1" },
    { 0 },
};

const struct verb verb_asm = {
    .name = "asm",
    .usage = "[--v3d V] [--strict] [FILE]",
    .summary = "QPU assembly text to words",
    .description = "Prints one 0xWORD for each instruction of FILE, or of standard input.\n"
                   "The text is as disasm prints it, and may have labels and comments. Broken rules get a warning.\n",
    .flags = asm_flags,
    .option_groups = OPTIONS_VERSION,
    .max_operands = 1,
    .run = assemble,
};

static const struct flag disasm_flags[] = {
    { .name = "exact", .help = "also print rotate and ucb, which Mesa's text leaves out" },
    { 0 },
};

const struct verb verb_disasm = {
    .name = "disasm",
    .usage = "[--v3d V] [--exact] [FILE]",
    .summary = "QPU words to assembly text",
    .description = "Reads one 0xWORD a line from FILE, or from standard input, and prints Mesa's text for each.\n"
                   "Given a job, it prints each program in it.\n"
                   "A word that is no instruction prints as .word, and makes the exit status 1.\n",
    .flags = disasm_flags,
    .option_groups = OPTIONS_VERSION,
    .max_operands = 1,
    .run = disassemble,
};
