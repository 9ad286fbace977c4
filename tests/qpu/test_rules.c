/* Each static rule being broken, beside the nearest program that obeys it. */
#include "qpu/assembly.h"
#include "qpu/validate.h"
#include "tests/unit.h"

#define SLOTS "nop\nnop\nnop\n"
#define SWITCH "thrsw\nnop\nnop\n"
#define LAST_SWITCH "thrsw\nthrsw\nnop\n"
#define END LAST_SWITCH SWITCH
#define LOAD "mov tmua, rf2\n"
#define POP "ldtmu.rf5\n"
#define DATA "mov tmud, rf2\n"
#define CONFIGURED "mov tmuau, rf2\n"
#define BARRIER "barrierid syncb\n"
#define CONFIG "wrtmuc\n"
#define SAMPLE "mov tmus, rf2\n"
#define COLOUR "mov tlb, rf9\n"
#define Z "mov tlbu, rf9\n"
#define FRAGMENT "mov rf9, 0\n" LAST_SWITCH
#define IN_VERTEX .stage = QPU_STAGE_VERTEX, .single_segment = true
#define IN_FRAGMENT .stage = QPU_STAGE_FRAGMENT

enum verdict {
    VALID,
    BROKEN,
    DOUBTFUL, /* W*: an error in our code, a warning in foreign code */
    WARNED,
};

struct rule_case {
    enum qpu_version version; /* 0: both */
    enum verdict verdict;
    const char *message;
    const char *text;
    uint32_t uniforms[3]; /* the whole stream, if the first is not 0 */
    bool single_segment, two_threads, proven_only, uniforms_unknown;
    enum qpu_stage stage;
    uint32_t varyings;
    bool writes_z;
};

/* clang-format off */
static const struct rule_case cases[] = {
    { 0, VALID, "", END "0x0" },
    { 0, BROKEN, "U1:", LOAD POP END, .proven_only = true },
    { 0, BROKEN, "U1:", LOAD SWITCH LOAD POP POP END, .proven_only = true },
    { 0, BROKEN, "U1:", LOAD "b.a0 on\n" SLOTS SWITCH "on: " POP END, .proven_only = true },
    { 0, VALID, "", LOAD LOAD SWITCH POP LOAD POP SWITCH POP END, .proven_only = true },
    { 71, BROKEN, "U2:", LOAD SWITCH LOAD SWITCH POP POP END, .proven_only = true },
    { 42, VALID, "", LOAD SWITCH LOAD SWITCH POP POP END, .proven_only = true },
    { 71, BROKEN, "U3:", "nop; mov rf1, rf2.ul\n" END, .proven_only = true },
    { 71, BROKEN, "U3:", "mov rf1, rf2.ih\n" END, .proven_only = true },
    { 71, VALID, "", "mov rf1, rf2.uh\n" END, .proven_only = true },
    { 42, BROKEN, "U4:", "mov r0, rf2\nnop\nnop; mov rf1, r0; rotate.1\n" END, .proven_only = true },
    { 42, VALID, "", "mov r0, rf2\nnop\nnop; mov r0, r0; rotate.1\n" END, .proven_only = true },
    { 0, BROKEN, "U5:", LOAD SWITCH POP "mov.ifb rf1, rf2\n" END, .proven_only = true },
    { 0, VALID, "", LOAD SWITCH POP "add.pushz -, rf2, rf2\nmov.ifb rf1, rf2\n" END, .proven_only = true },
    { 0, BROKEN, "R1:", "0x0\n" END },
    { 0, BROKEN, "R1:", "xcd rf1\n" END },
    { 0, BROKEN, "R1:", "ldvary.rf1\n" END },
    { 0, BROKEN, "R1:", "mov tlb, rf2\n" END },
    { 42, BROKEN, "R1:", "rotate.16\n" END },
    { 42, BROKEN, "R2:", "0x3ee03046bbfc0003\n" END },
    { 71, BROKEN, "R2:", "0x39c03186bb03f000\n" END },
    { 0, BROKEN, "R3:", "mov.ifa rf1, rf2; mov.ifna rf1, rf2\n" END },
    { 42, BROKEN, "R3:", "mov r5rep, rf2; ldunif\n" END },
    { 71, BROKEN, "R3:", "mov rf0, rf2; ldunif\n" END },
    { 0, BROKEN, "R3:", "mov unifa, rf2; ldunifrf.unifa\n" END },
    { 0, BROKEN, "R4:", "mov tmuau, rf2; ldunif\n" END },
    { 0, BROKEN, "R4:", "mov tmuau, rf2; ldunifa\n" END },
    { 42, BROKEN, "R5:", "recip rf1, rf2; mov tmua, rf2\n" POP END },
    { 42, BROKEN, "R5:", LOAD "tmuwt -; ldtmu.rf1\n" END },
    { 42, DOUBTFUL, "R5:", LOAD "mov tmua, rf2; ldtmu.rf1\n" POP END },
    { 71, VALID, "", LOAD "tmuwt -; mov tmua, rf2; ldtmu.rf1\n" POP END },
    { 71, BROKEN, "R6:", "mov tmud, rf2; mov tmua, rf2\n" END },
    { 0, BROKEN, "R7:", "recip -, rf2\n" END },
    { 0, DOUBTFUL, "R7:", "recip.pushz rf1, rf2\n" END },
    { 0, BROKEN, "R8:", "ldunifrf.tmua\n" END },
    { 0, DOUBTFUL, "R8:", "ldunifrf.tmud\n" LOAD "tmuwt -\n" END },
    { 0, BROKEN, "R9:", "mov rf32, rf2\n" END },
    { 0, VALID, "", "mov rf32, rf2\n" END, .two_threads = true },
    { 0, WARNED, "R10:", "mov rf1, rf9\n" END },
    { 0, VALID, "", "top: mov.ifa rf1, rf9\nmov rf9, rf2\nb.anya top\n" SLOTS END },
    { 0, BROKEN, "R12:", "ldunifa\n" END },
    { 0, BROKEN, "R12: ldunifa within 3 of a unifa write: [3] `nop; nop; ldunifa`, after [0] `nop; mov unifa, rf2`",
      "nop; mov unifa, rf2\nnop\nnop\nldunifa\n" END },
    { 0, VALID, "", "mov unifa, rf2\n" SLOTS "ldunifa\n" END },
    { 0, BROKEN, "R12:", "b.a0 on\n" SLOTS "mov unifa, rf2\n" SLOTS "on: ldunifa\n" END },
    { 42, BROKEN, "R13:", "mov recip, rf2\nmov rf1, r4\n" END },
    { 42, BROKEN, "R13:", "b on\nnop\nnop\nmov recip, rf2\nnop\non: mov exp, rf2\n" END },
    { 42, VALID, "", "mov recip, rf2\nnop\nmov rf1, r4\n" END },
    { 42, BROKEN, "R15:", "mov r0, rf2\nnop; mov r1, r0; rotate.1\n" END },
    { 42, BROKEN, "R15:", "mov r0, rf2\nldunif\nnop; mov r1, r0; rotate.r5\n" END },
    { 42, VALID, "", "mov r0, rf2\nldunif\nnop; mov r1, r0; rotate.1\n" END },
    { 0, BROKEN, "R16:", "multop -, rf2, rf2\nmultop -, rf2, rf2\n" END },
    { 0, BROKEN, "R16:", "multop.ifa -, rf2, rf2\n" END },
    { 0, BROKEN, "R16:", "multop -, rf2, rf2\n" LAST_SWITCH "umul24 rf1, rf2, rf2\n" SWITCH },
    { 0, VALID, "", "multop -, rf2, rf2\nthrsw\nthrsw\numul24 rf1, rf2, rf2\n" SWITCH },
    { 42, BROKEN, "R17:", "setmsf -, rf2\nb.anyap 0\n" SLOTS END },
    { 71, VALID, "", "setmsf -, rf2\nb.anyap 0\n" SLOTS END },
    { 0, BROKEN, "R18:", "b 0\nnop\nnop\nb 0\n" SLOTS END },
    { 0, BROKEN, "R19:", "b 0\nnop\nnop\n" END },
    { 0, BROKEN, "R20:", "b 0\nnop\nnop\nldunif\n" END },
    { 0, DOUBTFUL, "R21:", "b 0\nnop\nnop\nmov unifa, rf2\n" END },
    { 0, DOUBTFUL, "R21:", "mov unifa, rf2\nnop\nnop\nb 0\n" SLOTS END },
    { 0, VALID, "", "mov unifa, rf2\n" SLOTS "b 0\n" SLOTS END },
    { 0, BROKEN, "R22:", "b -40\n" SLOTS END },
    { 0, BROKEN, "R22:", "b 48\n" SLOTS END },
    { 0, BROKEN, "R22:", "b 0\nnop\nnop" },
    { 0, BROKEN, "R22:", "nop" },
    { 0, BROKEN, "R22:", "" },
    { 0, DOUBTFUL, "R22:", "b.a0 lri\n" SLOTS END },
    { 0, VALID, "", "top: ldunif\nbu.anya top, r:unif\n" SLOTS END, { 1, (uint32_t)-8 } },
    { 0, DOUBTFUL, "R23:", "top: ldunif\nbu.anya top, r:unif\n" SLOTS END, { 1, (uint32_t)-4 } },
    { 0, VALID, "", "top: ldunif\nbu.anya top, r:unif\n" SLOTS END, { 1, (uint32_t)-4 }, .uniforms_unknown = true },
    { 0, BROKEN, "R23:", "ldunif\nldunif\nldunif\nldunif\n" END, { 1 } },
    { 0, BROKEN, "R24:", LOAD "thrsw\nnop\nb 0\n" SLOTS POP END },
    { 0, DOUBTFUL, "R24:", LOAD "thrsw\nnop\nthrsw\n" POP END },
    { 0, BROKEN, "R25:", "mov unifa, rf2; thrsw\nthrsw\nnop\n" SWITCH },
    { 0, BROKEN, "R25:", LAST_SWITCH "thrsw\nnop\nmov unifa, rf9\n" },
    { 42, BROKEN, "R26:", "thrsw\nthrsw\nmov recip, rf2\n" SWITCH },
    { 42, VALID, "", "thrsw\nthrsw\nrecip rf1, rf2\n" SWITCH },
    { 71, BROKEN, "R26:", "thrsw\nthrsw\nrecip rf1, rf2\n" SWITCH },
    { 71, DOUBTFUL, "R26:", "thrsw\nthrsw\nrot rf1, rf2, rf2\n" SWITCH },
    { 42, BROKEN, "R27:", "mov r1, rf2\n" LAST_SWITCH "mov rf1, r1\n" SWITCH },
    { 42, BROKEN, "R27:", "mov r1, rf2\ntop: mov tmua, r1\n" SWITCH POP "b.anya top\n" SLOTS END },
    { 42, VALID, "", "mov r1, rf2\nthrsw\nthrsw\nmov rf1, r1\n" SWITCH },
    /* Entered by a branch, a slot of a thrsw is an ordinary instruction. */
    { 42, VALID, "", "mov r1, rf2\nb on\n" SLOTS "thrsw\non: nop\nnop\nmov rf1, r1\n" END },
    { 42, BROKEN, "R27:", "mov r1, rf2\n" LOAD "b.a0 on\n" SLOTS "thrsw\non: nop\nnop\nmov rf1, r1\n" POP END },
    { 71, BROKEN, "R28:", LOAD "ldtmu.rf5; ldunif\nthrsw\nthrsw\nldunifrf.rf6\nmov rf1, rf0\n" SWITCH },
    { 71, VALID, "", LOAD "ldtmu.rf5; ldunif\n" LAST_SWITCH "mov rf1, rf0\n" SWITCH },
    { 71, VALID, "", LOAD LOAD "ldtmu.rf5; ldunif\n" SWITCH "thrsw\nthrsw\nldtmu.rf6\nmov rf1, rf0\n" SWITCH },
    { 0, DOUBTFUL, "R29:", SWITCH END },
    { 0, BROKEN, "R30:", LOAD DATA SWITCH LOAD POP "tmuwt -\n" END },
    { 0, VALID, "", DATA "thrsw\nnop\n" LOAD "tmuwt -\n" END },
    { 0, BROKEN, "R31:", "top: " LAST_SWITCH "b.anya top\n" SLOTS SWITCH },
    { 0, BROKEN, "R31:", LAST_SWITCH END },
    { 0, BROKEN, "R31:", END, .single_segment = true },
    { 0, VALID, "", SWITCH, .single_segment = true },
    { 0, BROKEN, "R32:", LOAD POP SWITCH, .single_segment = true },
    { 0, BROKEN, "R32:", LAST_SWITCH BARRIER SWITCH },
    { 0, BROKEN, "R34:", LAST_SWITCH "thrsw\nnop" },
    { 0, BROKEN, "R34:", LAST_SWITCH "thrsw\nldunif\nnop" },
    { 0, BROKEN, "R34:", LAST_SWITCH "thrsw\nnop\nthrsw" },
    { 42, BROKEN, "R35:", LAST_SWITCH "thrsw\nnop\nmov rf9, 0" },
    { 42, BROKEN, "R35:", LAST_SWITCH "thrsw\nmov r0, rf2\nnop" },
    { 71, BROKEN, "R36:", LAST_SWITCH "eidx rf9; thrsw\nnop\nnop" },
    { 71, BROKEN, "R36:", LAST_SWITCH "thrsw\nnop\nmov rf9, rf3" },
    { 71, VALID, "", LAST_SWITCH "thrsw\neidx rf9\ntmuwt -" },
    { 42, BROKEN, "R37:", LAST_SWITCH "thrsw\nnop\ntmuwt -" },
    { 42, VALID, "", LAST_SWITCH "thrsw\ntmuwt -\nnop" },
    { 0, BROKEN, "R38:", LOAD END },
    { 0, BROKEN, "R38:", CONFIGURED POP END, { 0xfffffaff } },
    { 0, VALID, "", CONFIGURED POP "mov tmuc, -1\n" END, { 0xfffffaff } },
    { 0, VALID, "", CONFIGURED LOAD POP POP POP END, { 0xfffffaff } },
    { 0, DOUBTFUL, "R38:", DATA LOAD END },
    { 0, BROKEN, "R39:", CONFIGURED LOAD POP POP POP POP POP END, { 0xfffffffc } },
    { 0, VALID, "", CONFIGURED LOAD POP POP POP POP POP END, { 0xfffffffc }, .two_threads = true },
    { 0, BROKEN, "R39:", "top: " LOAD "b.anya top\n" SLOTS POP END },
    { 0, BROKEN, "R40:", LOAD POP POP END },
    { 0, BROKEN, "R40:", CONFIGURED POP POP POP END, { 0xfffffffa } },
    { 0, VALID, "", CONFIGURED POP POP POP END, { 0xfffffffa }, .uniforms_unknown = true },
    { 71, BROKEN, "R40:", "mov tmua, rf2; ldtmu.rf5\n" END },
    { 71, VALID, "", CONFIGURED SWITCH "mov tmua, rf2; ldtmu.rf5\n" POP POP POP POP END, { 0xfffffffc } },
    { 71, BROKEN, "R41:", CONFIGURED SWITCH POP LOAD "mov tmua, rf2; ldtmu.rf5\n" POP POP POP POP END, { 0xfffffffc } },
    { 0, BROKEN, "R42:", DATA DATA DATA DATA CONFIGURED "tmuwt -\n" END, { 0xfffffffc } },
    { 0, VALID, "", DATA DATA DATA DATA CONFIGURED "tmuwt -\n" END, { 0xfffffffc }, .two_threads = true },
    { 0, BROKEN, "R43:", DATA DATA LOAD "tmuwt -\n" END },
    { 0, BROKEN, "R43:", DATA CONFIGURED POP END, { 0xffffff9a } },
    { 0, VALID, "", DATA DATA CONFIGURED POP CONFIGURED POP END, { 0xffffff9a, 0xffffffc7 } },
    { 0, BROKEN, "R44:", "mov.ifa tmuau, rf2\n" POP END, { 0xffffff7f } },
    { 0, BROKEN, "R45:", LOAD BARRIER SWITCH POP END },
    { 0, BROKEN, "R45:", BARRIER LOAD SWITCH POP END },
    { 0, BROKEN, "R45:", BARRIER BARRIER END },
    { 0, DOUBTFUL, "R45:", DATA LOAD BARRIER SWITCH "tmuwt -\n" END },
    { 0, VALID, "", DATA LOAD "tmuwt -\n" BARRIER SWITCH BARRIER END },

    { 0, VALID, "", CONFIG "mov tmut, rf2; wrtmuc\n" SAMPLE SWITCH POP POP END, { 0x1005, 0x2001 } },
    { 0, BROKEN, "R38:", CONFIG SAMPLE SWITCH POP END, { 0x1005 } },
    { 0, BROKEN, "R30:", LOAD CONFIG SWITCH SAMPLE SWITCH POP POP END, { 0x1001 } },
    { 0, BROKEN, "R42:", CONFIG "mov tmut, rf2\nmov tmur, rf2\nmov tmui, rf2\nmov tmub, rf2\n" SAMPLE END, { 0x1001 } },
    { 0, DOUBTFUL, "R38:", CONFIG DATA "mov tmusf, rf2\n" END, { 0x1000 } },
    { 0, BROKEN, "T1:", SAMPLE END },
    { 0, BROKEN, "T1:", CONFIG CONFIG CONFIG CONFIG SAMPLE END },
    { 0, BROKEN, "T1:", CONFIG LOAD END },
    { 0, BROKEN, "T2:", LOAD CONFIG SAMPLE POP POP END, { 0x1001 } },
    { 0, VALID, "", LOAD CONFIG SAMPLE POP SWITCH POP END, { 0x1001 } },
    { 42, BROKEN, "R5:", LOAD "tmuwt -; wrtmuc\n" END },

    { 0, VALID, "", "ldvpmv_in rf5, 0\nstvpmv 0, rf5\nvpmwt -\n" SWITCH, IN_VERTEX },
    { 0, BROKEN, "G1:", "ldvary.rf1\n" SWITCH, IN_VERTEX },
    { 0, BROKEN, "G1:", "iid rf1\n" SWITCH, IN_VERTEX },
    { 0, BROKEN, "G1:", "ldvpmv_in rf5, 0\n" END, IN_FRAGMENT },
    { 42, BROKEN, "G3:", "ldvpmv_in rf5, rf2; mov tmud, rf2\n" SWITCH, IN_VERTEX },
    { 71, BROKEN, "G4:", "ldvpmv_in rf5, rf2; mov tmud, rf2\n" SWITCH, IN_VERTEX },
    { 42, BROKEN, "G6:", "stvpmv 0, 0\n" SWITCH, IN_VERTEX },
    { 42, BROKEN, "G7:", "thrsw\nvpmwt -\nnop\n", IN_VERTEX },
    { 42, VALID, "", "ldvary.rf5\nfmul rf5, rf5, rf0\nfadd rf5, rf5, r5\n" END, IN_FRAGMENT, .varyings = 1 },
    { 0, BROKEN, "G11:", "ldvary.rf5\nldunif\n" END, IN_FRAGMENT, .varyings = 1 },
    { 71, BROKEN, "G11:", "ldvary.rf0\n" END, IN_FRAGMENT, .varyings = 1 },
    { 0, BROKEN, "G12:", "thrsw\nthrsw\nldvary.rf5\n" SWITCH, IN_FRAGMENT, .varyings = 1 },
    { 71, BROKEN, "R28:", "ldvary.rf5\nldvary.rf6; thrsw\nthrsw; ldunifrf.rf7\nldunifrf.rf7\nmov rf5, rf0\n" SWITCH,
      IN_FRAGMENT, .varyings = 2 },
    { 0, BROKEN, "G14:", "ldvary.rf5\n" END, IN_FRAGMENT, .varyings = 2 },
    { 0, BROKEN, "G14:", "b.a0 on\n" SLOTS "ldvary.rf5\non: nop\n" END, IN_FRAGMENT, .varyings = 1 },
    { 0, BROKEN, "G15:", "thrsw\nthrsw\n" COLOUR COLOUR SWITCH, IN_FRAGMENT },
    { 0, BROKEN, "G16:", SWITCH, IN_FRAGMENT, .single_segment = true },
    { 0, VALID, "", FRAGMENT Z "thrsw\n" COLOUR COLOUR, { 0xffffff84 }, IN_FRAGMENT, .writes_z = true },
    { 0, BROKEN, "G17:", FRAGMENT COLOUR SWITCH, IN_FRAGMENT },
    { 0, BROKEN, "G18:", FRAGMENT COLOUR COLOUR COLOUR COLOUR SWITCH, IN_FRAGMENT },
    { 0, BROKEN, "G19:", FRAGMENT COLOUR COLOUR Z SWITCH, { 0xffffff84 }, IN_FRAGMENT, .writes_z = true },
    { 0, BROKEN, "G19:", FRAGMENT COLOUR COLOUR SWITCH, IN_FRAGMENT, .writes_z = true },
    { 0, BROKEN, "G20:", FRAGMENT Z "msf rf5\n" SWITCH, { 0xffffff84 }, IN_FRAGMENT, .writes_z = true },
    { 0, BROKEN, "G21:", FRAGMENT COLOUR COLOUR "setmsf -, 0\n" SWITCH, IN_FRAGMENT },
};
/* clang-format on */

static void check_case(const struct rule_case *test, enum qpu_version version, bool foreign)
{
    static const uint64_t none_known = 0;
    struct arena *arena = arena_create(SIZE_MAX);
    struct text warnings = { .arena = arena };
    struct qpu_code code;
    struct error error = { 0 };
    if (!qpu_assemble(version, &(struct qpu_source){ test->text, strlen(test->text), 1 }, arena, &code, &error))
        fail_msg("%s\n%s", test->text, error.message);
    const struct qpu_program program = {
        .version = version,
        .words = code.words,
        .count = code.count,
        .threads = test->two_threads ? 2 : 4,
        .single_segment = test->single_segment,
        .uniforms = test->uniforms[0] ? test->uniforms : NULL,
        .uniform_count = COUNT_OF(test->uniforms),
        .known_uniforms = test->uniforms_unknown ? &none_known : NULL,
        .foreign = foreign,
        .proven_only = test->proven_only,
        .stage = test->stage,
        .varyings = test->varyings,
        .writes_z = test->writes_z,
    };
    const bool valid = qpu_validate(&program, arena, &warnings, &error);
    const char *said = valid ? text_string(&warnings) : error.message;
    const bool wanted = test->verdict == DOUBTFUL ? foreign : test->verdict != BROKEN;
    if (valid != wanted || !strstr(said, test->message) || (test->verdict == VALID && *said))
        fail_msg("V3D %u:\n%s\nwanted \"%s\", found \"%s\"", version, test->text, test->message, said);
    assert_int_equal(error.kind, valid ? ERROR_NONE : ERROR_RULE);
    arena_destroy(arena);
}

static void check_version(enum qpu_version version)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (!cases[i].version || cases[i].version == version) {
            check_case(&cases[i], version, false);
            check_case(&cases[i], version, true);
        }
    }
}

static void rules_of_42(void **state)
{
    (void)state;
    check_version(QPU_V42);
}

static void rules_of_71(void **state)
{
    (void)state;
    check_version(QPU_V71);
}

/* This has 2^20000 paths, so it ends only if they are merged. */
static void many_branches_are_followed(void **state)
{
    (void)state;
    struct text text = { .arena = arena_create(SIZE_MAX) };
    for (uint32_t i = 0; i < 20000; i++)
        text_printf(&text, "b.a0 8\n" SLOTS "mov rf%u, 1\n", i % 32);
    text_printf(&text, POP END);
    check_case(&(struct rule_case){ .verdict = BROKEN, .message = "R40:", .text = text_string(&text) }, QPU_V71, false);
    arena_destroy(text.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_of_42),
        cmocka_unit_test(rules_of_71),
        cmocka_unit_test(many_branches_are_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
