/* qpurig asm and qpurig disasm. */
#include <inttypes.h>

#include "base/text.h"
#include "host_tools/support/files.h"
#include "host_tools/verbs/verb.h"
#include "qpu/assembly.h"
#include "qpu/encoding.h"

/* Either verb reads assembly text, since a list of words is that too. */
static bool read_code(const struct invocation *invocation, const char **name, struct qpu_code *code,
                      struct error *error)
{
    const char *path = invocation->operands.count ? invocation->operands.items[0] : "-";
    struct file_contents contents;
    *name = strcmp(path, "-") == 0 ? "standard input" : path;
    if (!file_read_text(path, invocation->arena, &contents, error))
        return false;
    const struct qpu_source source = { .text = contents.bytes, .length = contents.size, .first_line = 1 };
    struct error cause;
    return qpu_assemble(invocation->options.compile.version, &source, invocation->arena, code, &cause) ||
           error_set(error, cause.kind, "%s:%s", *name, cause.message);
}

static enum exit_status print(const struct text *text)
{
    struct error error;
    return file_write("-", text_string(text), text->bytes.count, &error) ? STATUS_PASSED : complain_of(&error);
}

static enum exit_status assemble(const struct invocation *invocation)
{
    struct text text = { .arena = invocation->arena };
    struct qpu_code code;
    struct error error;
    const char *name;
    if (!read_code(invocation, &name, &code, &error))
        return complain_of(&error);
    for (uint32_t i = 0; i < code.count; i++)
        text_printf(&text, "0x%016" PRIx64 "\n", code.words[i]);
    return print(&text);
}

static enum exit_status disassemble(const struct invocation *invocation)
{
    const enum qpu_version version = invocation->options.compile.version;
    const bool exact = flag_value(invocation, "exact");
    enum exit_status status = STATUS_PASSED;
    struct text text = { .arena = invocation->arena };
    struct qpu_code code;
    struct error error;
    const char *name;
    if (!read_code(invocation, &name, &code, &error))
        return complain_of(&error);
    for (uint32_t i = 0; i < code.count; i++) {
        struct qpu_instruction instruction;
        char line[QPU_TEXT_BYTES];
        if (qpu_decode(version, code.words[i], &instruction, &error)) {
            (exact ? qpu_format : qpu_format_as_mesa)(version, &instruction, line);
            text_printf(&text, "%s\n", line);
            continue;
        }
        text_printf(&text, ".word 0x%016" PRIx64 " # %s\n", code.words[i], error.message);
        if (status == STATUS_PASSED)
            complain("%s: word %u is no instruction of V3D %u: %s", name, i + 1, version, error.message);
        status = STATUS_FAILED;
    }
    return worse_status(status, print(&text));
}

const struct verb verb_asm = {
    .name = "asm",
    .usage = "[--v3d V] [FILE]",
    .summary = "QPU assembly text to words",
    .description = "Prints one 0xWORD for each instruction of FILE, or of standard input.\n"
                   "The text is as disasm prints it, and may have labels and comments.\n",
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
                   "A word that is no instruction prints as .word, and makes the exit status 1.\n",
    .flags = disasm_flags,
    .option_groups = OPTIONS_VERSION,
    .max_operands = 1,
    .run = disassemble,
};
