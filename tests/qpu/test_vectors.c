/* The decoder, the encoder and the text against Mesa's 6,000 encodings. */
#include <stdio.h>
#include <stdlib.h>

#include "qpu/assembly.h"
#include "qpu/encoding.h"
#include "tests/unit.h"

enum {
    ROWS = 3000,
    CANONICAL_ROWS = 2900, /* later ones have random filler */
};

static char *squeeze(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (*in != ' ' && *in != '\n')
            *out++ = *in;
    }
    *out = '\0';
    return text;
}

static struct qpu_instruction decode(enum qpu_version version, uint64_t word)
{
    struct qpu_instruction instruction;
    struct error error;
    if (!qpu_decode(version, word, &instruction, &error))
        fail_msg("%#018llx: %s", (unsigned long long)word, error.message);
    return instruction;
}

static uint64_t assemble(enum qpu_version version, const char *text)
{
    struct arena *arena = arena_create(SIZE_MAX);
    struct qpu_code code;
    struct error error;
    if (!qpu_assemble(version, &(struct qpu_source){ text, strlen(text), 1 }, arena, &code, &error))
        fail_msg("%s: %s", text, error.message);
    assert_int_equal(code.count, 1);
    const uint64_t word = code.words[0];
    arena_destroy(arena);
    return word;
}

/* On 4.2 the text does not say which read port an rf register comes by. */
static bool text_determines_word(enum qpu_version version, const struct qpu_instruction *instruction)
{
    for (uint32_t unit = 0; unit < QPU_ALUS && version == QPU_V42; unit++) {
        const struct qpu_alu *alu = &instruction->alus[unit];
        for (uint32_t i = 0; i < qpu_ops[alu->op].inputs; i++) {
            if (alu->inputs[i].kind == QPU_INPUT_RF)
                return false;
        }
    }
    return !instruction->misuses_port;
}

static void check_row(enum qpu_version version, uint64_t word, char *text, bool canonical)
{
    char printed[QPU_TEXT_BYTES];
    const struct qpu_instruction instruction = decode(version, word);
    const struct qpu_instruction assembled = decode(version, assemble(version, text));
    squeeze(text);
    qpu_format_as_mesa(version, &instruction, printed);
    assert_string_equal(squeeze(printed), text);
    qpu_format_as_mesa(version, &assembled, printed);
    assert_string_equal(squeeze(printed), text);

    if (canonical && text_determines_word(version, &instruction) && !(instruction.signals & QPU_SIGNAL_ROTATE)) {
        qpu_format(version, &instruction, printed);
        assert_int_equal(assemble(version, printed), word);
    }
}

static void check_file(enum qpu_version version, const char *path)
{
    FILE *file = fopen(path, "r");
    char line[256], *text;
    uint32_t rows = 0;
    assert_non_null(file);
    for (; fgets(line, sizeof line, file); rows++) {
        const uint64_t word = strtoull(line, &text, 16);
        check_row(version, word, text + 1, rows < CANONICAL_ROWS);
    }
    fclose(file);
    assert_int_equal(rows, ROWS);
}

static void rows_of_42(void **state)
{
    (void)state;
    check_file(QPU_V42, SOURCE_DIR "/tests/evidence/encodings/v42.tsv");
}

static void rows_of_71(void **state)
{
    (void)state;
    check_file(QPU_V71, SOURCE_DIR "/tests/evidence/encodings/v71.tsv");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(rows_of_42), cmocka_unit_test(rows_of_71) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
