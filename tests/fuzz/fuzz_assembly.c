/* Assembly text, and then the disassembler and the validator on what it gave. */
#include "qpu/assembly.h"
#include "qpu/validate.h"
#include "tests/fuzz/fuzz.h"

static bool try_version(enum qpu_version version, const struct file_contents *input, struct arena *arena,
                        struct error *error)
{
    struct qpu_code code, again;
    if (!qpu_assemble(version, &(struct qpu_source){ input->bytes, input->size, 1 }, arena, &code, error))
        return false;
    if (code.count) {
        char text[QPU_TEXT_BYTES];
        qpu_disassemble(version, code.words[input->size % code.count], text);
        /* A word that breaks R2 has a text that no instruction can have. */
        const bool assembled =
            qpu_assemble(version, &(struct qpu_source){ text, strlen(text), 1 }, arena, &again, error);
        fuzz_require(assembled || strstr(error->message, "R2"), "what is printed can be read", error);
    }
    const struct qpu_program program = {
        .version = version,
        .words = code.words,
        .count = code.count,
        .threads = input->size % 2 ? 2 : 4,
        .uniforms = (const uint32_t *)(const void *)input->bytes,
        .uniform_count = (uint32_t)(input->size / 4),
        .foreign = true,
    };
    struct text warnings = { .arena = arena };
    const bool valid = qpu_validate(&program, arena, &warnings, error);
    fuzz_require(valid || error->kind == ERROR_RULE, "the validator names a rule", error);
    return true;
}

bool fuzz_one(struct file_contents *input, struct arena *arena, struct error *error)
{
    const bool for_42 = try_version(QPU_V42, input, arena, error);
    return try_version(QPU_V71, input, arena, error) || for_42;
}
