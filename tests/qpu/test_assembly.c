/* Whole programs of assembly text, and what the assembler says about bad ones. */
#include "qpu/assembly.h"
#include "tests/unit.h"

static struct arena *arena;
static struct error error;

static bool assemble(enum qpu_version version, const char *text, struct qpu_code *code)
{
    return qpu_assemble(version, &(struct qpu_source){ text, strlen(text), 1 }, arena, code, &error);
}

static void assert_same_code(enum qpu_version version, const char *text, const char *plain)
{
    struct qpu_code a, b;
    if (!assemble(version, text, &a) || !assemble(version, plain, &b))
        fail_msg("%s: %s", text, error.message);
    assert_int_equal(a.count, b.count);
    assert_memory_equal(a.words, b.words, a.count * sizeof *a.words);
}

static void labels_become_offsets(void **state)
{
    (void)state;
    assert_same_code(QPU_V42, "top: nop\nb.anyap top\nbu out, r:unif\nnop\nnop\nnop\nnop\nout:\nnop",
                     "nop\nb.anyap -40\nbu 8, r:unif\nnop\nnop\nnop\nnop\nnop");
}

static void short_forms_mean_the_long_ones(void **state)
{
    (void)state;
    assert_same_code(QPU_V42, "ldunif; thrsw", "nop ; nop ; thrsw; ldunif");
    assert_same_code(QPU_V42, "fmul r0, r1, 0.5; xor r1, r2, r3", "xor r1, r2, r3; fmul r0, r1, 0x3f000000");
    assert_same_code(QPU_V42, "mov rf1, 0xffffffff", "or rf1, -1, -1; nop");
    assert_same_code(QPU_V42, "vfmin r0, r1, r2.ll", "vfmin r0, r2.ll, r1");
    assert_same_code(QPU_V71, "nop\nnop", "0x38003186bb03f000\n.word 0x38003186BB03F000");
}

/* The words are worked out from the tables of the manual, since Mesa has no text for these forms. */
static void forms_beyond_mesa_have_words(void **state)
{
    (void)state;
    assert_same_code(QPU_V42, "nop; mov r1, r0; rotate.3", "0x3ee03046bbe00003");
    assert_same_code(QPU_V42, "nop; mov r1, r0; rotate.r5", "0x3ee03046bbe00000");
    assert_same_code(QPU_V42, "ftoin r0, r1.l", "0x3c003180f9819000");
    assert_same_code(QPU_V71, "mov rf1, rf2.uh", "0x38002181f903f08b");
    assert_same_code(QPU_V71, "vfmax rf1, rf2.swp, rf3", "0x38002181f403f083");
    assert_same_code(QPU_V71, "bl lri", "0x0200000000802000");
}

static void text_as_people_save_it(void **state)
{
    (void)state;
    const char *plain = "add rf1, rf2, 3\nnop\n";
    assert_same_code(QPU_V71, "\xef\xbb\xbf\tadd\trf1,rf2,3 # caf\xc3\xa9\r\n\r\n// nothing\r\nnop", plain);
    assert_same_code(QPU_V71, "add rf1, rf2, 3\rnop\r", plain);
    assert_same_code(QPU_V71, "", "# empty\n");
}

static void errors_name_place_and_cause(void **state)
{
    (void)state;
    static const struct {
        enum qpu_version version;
        const char *text, *message;
    } cases[] = {
        { QPU_V42, "nop\r\n  frob r0", "2:3: `frob` is neither an op nor a signal" },
        { QPU_V42, "add r0, r1", "1:11: expected a comma and an input, found the end of the line" },
        { QPU_V42, "add r0, r1, 16", "1:13: `16` is no small immediate" },
        { QPU_V42, "add r0, r1, 4294967296", "1:13: `4294967296` is none of" },
        { QPU_V42, "add rf64, r1, r1", "1:5: `rf64` is neither" },
        { QPU_V42, "add r0, r1, r6", "1:13: `r6` is none of" },
        { QPU_V42, "add r0, r1, r2, r3", "1:15: expected the end of the line, found `,`" },
        { QPU_V42, "add r0, rf1, rf2; add r1, rf3, r0", "1:1: the two read ports" },
        { QPU_V42, "add r0, 1, 2", "the two read ports" },
        { QPU_V42, "add r0, rf1, rf2; mov r1, r0; rotate.1", "the two read ports" },
        { QPU_V71, "add rf0, 1, 1", "only one input can be an immediate" },
        { QPU_V71, "add rf0, r1, rf1", "no accumulators" },
        { QPU_V71, "add r0, rf1, rf1", "`r0` is neither" },
        { QPU_V42, "ballot rf0, rf1", "ballot: this version lacks the op" },
        { QPU_V42, "nop; xor r0, r0, r0", "xor: only the add ALU" },
        { QPU_V42, "add r0.l, r0, r0", "add: the op cannot pack" },
        { QPU_V42, "ftoiz r0, r0.abs", "ftoiz: the op cannot unpack" },
        { QPU_V42, "add r0, r0, 1; thrsw", "these signals exclude an immediate" },
        { QPU_V42, "ldunifa; thrsw", "no signal set" },
        { QPU_V42, "add.ifa r0, r0, r0; ldtmu.r1", "excludes conditions" },
        { QPU_V42, "add.pushz r0, r0, r0; add.pushz r1, r0, r0", "only one ALU can write flags" },
        { QPU_V42, "add.ifa r0, r0, r0; add.andz r1, r0, r0", "cannot update flags" },
        { QPU_V42, "add.ifa.pushz r0, r0, r0", "1:9: `pushz` is one too many" },
        { QPU_V42, "nop; nop; nop", "1:11: `nop` is a third op" },
        { QPU_V42, "ldtmu", "the signal's destination" },
        { QPU_V42, "b away", "1:3: `away` is no label" },
        { QPU_V42, "b 4", "multiple of 8" },
        { QPU_V42, "bu rf1, rf2", "a second register" },
        { QPU_V42, "a:\nnop\na: nop", "3:1: `a` is already a label" },
        { QPU_V42, "rf1: nop", "cannot be a label" },
        { QPU_V42, "0x11112222333344445", "at most 16 hex digits" },
        { QPU_V42, "nop\xc2\xa0", "1:4: expected the end of the line, found byte 0xc2" },
        { QPU_V42, "\xff\xfen", "UTF-16" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct qpu_code code;
        if (assemble(cases[i].version, cases[i].text, &code))
            fail_msg("accepted: %s", cases[i].text);
        assert_int_equal(error.kind, ERROR_INVALID);
        assert_contains(error.message, cases[i].message);
    }
}

static void running_out_of_memory_is_an_error(void **state)
{
    (void)state;
    struct qpu_code code;
    uint32_t failures = 0;
    for (;; failures++) {
        arena_fail_after(arena, failures + 1);
        if (assemble(QPU_V42, "top: b top", &code))
            break;
        assert_int_equal(error.kind, ERROR_NO_MEMORY);
    }
    arena_fail_after(arena, 0);
    assert_true(failures > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_become_offsets),        cmocka_unit_test(short_forms_mean_the_long_ones),
        cmocka_unit_test(forms_beyond_mesa_have_words), cmocka_unit_test(text_as_people_save_it),
        cmocka_unit_test(errors_name_place_and_cause),  cmocka_unit_test(running_out_of_memory_is_an_error),
    };
    arena = arena_create(SIZE_MAX);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_destroy(arena);
    return failures;
}
