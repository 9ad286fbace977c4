/* What each op computes, against values worked out from docs/hardware/qpu-semantics.md. */
#include "model/core/floats.h"
#include "tests/model/rig.h"
#include "tests/unit.h"

#include <math.h>
#include <stdio.h>

/* A snippet finds a in rf4 and b in rf5, and leaves its result in rf6. */
static const uint32_t *evaluate(struct rig *rig, const char *snippet, const uint32_t a[16], const uint32_t b[16])
{
    char text[1024];
    snprintf(text, sizeof text, ADDRESSES LOAD(rf4) ADDRESSES LOAD(rf5) "%s\n" STORE(rf6) END, snippet);
    rig_load(rig, &(struct rig_program){ .text = text, .uniforms = { RIG_BUFFER, RIG_BUFFER + 64 } });
    memcpy(rig->buffer, a, 64);
    memcpy(rig->buffer + 16, b, 64);
    if (!rig_start(rig))
        fail_msg("%s: %s", snippet, rig->error.message);
    return rig->buffer + 16;
}

#define ADD(op) op " rf6, rf4, rf5; nop"
#define MUL(op) "nop; " op " rf6, rf4, rf5"
#define UNARY(op) op " rf6, rf4; nop"
#define MUL_UNARY(op) "nop; " op " rf6, rf4"
#define FLAG(instruction) instruction "; nop\nvfla rf6; nop"
#define TRUE 0x00010001u

#define ONE 0x3f800000u
#define TWO 0x40000000u
#define THREE 0x40400000u
#define MINUS 0x80000000u
#define INFINITE 0x7f800000u
#define NOT_A_NUMBER 0x7fc00000u
#define TWO_AND_A_HALF 0x40200000u

static const struct {
    const char *snippet;
    uint32_t a, b, wanted;
    enum qpu_version only;
} scalars[] = {
    { ADD("add"), 0xffffffff, 3, 2 },
    { MUL("sub"), 1, 3, 0xfffffffe },
    { UNARY("neg"), 5, 0, 0xfffffffb },
    { ADD("min"), MINUS, 1, MINUS },
    { ADD("max"), MINUS, 1, 1 },
    { ADD("umin"), MINUS, 1, 1 },
    { ADD("umax"), MINUS, 1, MINUS },
    { ADD("shl"), 3, 33, 6 },
    { ADD("shr"), MINUS, 31, 1 },
    { ADD("asr"), MINUS, 4, 0xf8000000 },
    { ADD("ror"), 0x12345678, 8, 0x78123456 },
    { ADD("ror"), 0x12345678, 32, 0x12345678 },
    { UNARY("clz"), 0, 0, 32 },
    { UNARY("clz"), 0x10000, 0, 15 },
    { ADD("vadd"), 0x0001ffff, 0x00020002, 0x00030001 },
    { ADD("vsub"), 0x00050000, 0x00010001, 0x0004ffff },
    { MUL("umul24"), 0xff800001, 0x12000200, 0x00000200 },
    { MUL("smul24"), 0x12ffffff, 0x34000007, 0xfffffff9 },
    { "nop; multop -, rf4, rf5\n" MUL("umul24"), 0x9e3779b9, 0x85ebca6b, 0x9e3779b9u * 0x85ebca6bu },
    { ADD("fadd"), 1, 1, 2 },
    { ADD("faddnf"), ONE, TWO, THREE },
    { ADD("fsub"), INFINITE, INFINITE, NOT_A_NUMBER },
    { MUL("fmul"), THREE, MINUS | TWO, 0xc0c00000 },
    { ADD("fmin"), NOT_A_NUMBER, TWO, TWO },
    { ADD("fmax"), MINUS | ONE, MINUS | TWO, MINUS | ONE },
    { UNARY("fround"), TWO_AND_A_HALF, 0, TWO },
    { UNARY("ftrunc"), MINUS | TWO_AND_A_HALF, 0, MINUS | TWO },
    { UNARY("ffloor"), MINUS | TWO_AND_A_HALF, 0, MINUS | THREE },
    { UNARY("fceil"), TWO_AND_A_HALF, 0, THREE },
    { UNARY("ftoin"), 0x40600000, 0, 4 },
    { UNARY("ftoiz"), 0xc0600000, 0, 0xfffffffd },
    { UNARY("ftoiz"), INFINITE, 0, 0x7fffffff },
    { UNARY("ftouz"), MINUS | TWO, 0, 0 },
    { UNARY("ftouz"), 0x4f000000, 0, MINUS },
    { UNARY("itof"), 0xffffffff, 0, MINUS | ONE },
    { UNARY("utof"), 0xffffffff, 0, 0x4f800000 },
    { ADD("vfpack"), ONE, MINUS | TWO, 0xc0003c00 },
    { ADD("vfmin"), 0x3c004000, 0x40003c00, 0x3c003c00 },
    { ADD("vfmax"), 0x3c004000, 0x40003c00, 0x40004000 },
    { MUL("vfmul"), 0x42004000, 0x4000c000, 0x4600c400 },
    { "nop; vfmul rf6, rf4.swp, rf5", 0x42004000, 0x3c003c00, 0x40004200 },
    { "nop; vfmul rf6, rf4.ll, rf5", 0x42004000, 0x3c003c00, 0x40004000 },
    { "nop; vfmul rf6, rf4.hh, rf5", 0x42004000, 0x3c003c00, 0x42004200 },
    { "nop; vfmul rf6, rf4.ff, rf5", THREE, 0x3c004000, 0x42004600 },
    { "fadd rf6, rf4.abs, rf5.h; nop", MINUS | ONE, 0x40000000, THREE },
    { "mov rf6, rf5; nop\nnop; fmov rf6.h, rf4", ONE, 0x12345678, 0x3c005678 },
    { UNARY("recip"), TWO, 0, 0x3f000000 },
    { UNARY("rsqrt"), 0, 0, INFINITE },
    { UNARY("rsqrt2"), 0x40800000, 0, 0x3f000000 },
    { UNARY("exp"), THREE, 0, 0x41000000 },
    { UNARY("log"), 0x41000000, 0, THREE },
    { UNARY("log"), 0, 0, MINUS | INFINITE },
    { UNARY("sin"), MINUS | THREE, 0, MINUS | ONE },
    { "mov log, rf4; nop\n" NOP "mov rf6, r4; nop", 0x41000000, 0, THREE, QPU_V42 },
    { FLAG("add.pushc -, rf4, rf5"), 0xffffffff, 1, TRUE },
    { FLAG("sub.pushc -, rf4, rf5"), 1, MINUS, TRUE },
    { FLAG("sub.pushc -, rf4, rf5"), 1, 1, 0 },
    { FLAG("min.pushc -, rf4, rf5"), 1, MINUS, TRUE },
    { FLAG("fcmp.pushz -, rf4, rf5"), 0, MINUS, TRUE },
    { FLAG("fcmp.pushn -, rf4, rf5"), MINUS, 0, 0 },
    { FLAG("fcmp.pushn -, rf4, rf5"), MINUS | TWO, MINUS | ONE, TRUE },
    { FLAG("fcmp.pushc -, rf4, rf5"), INFINITE, INFINITE, TRUE },
    { FLAG("fcmp.pushc -, rf4, rf5"), ONE, NOT_A_NUMBER, 0 },
    { "nop; fmov.pushz -, rf4\nvfla rf6; nop", MINUS, 0, TRUE },
    { "mov.pushz -, rf4; nop\n" FLAG("mov.andnz -, rf5"), 0, 1, TRUE },
    { "mov.pushz -, rf4; nop\n" FLAG("mov.norn -, rf5"), 1, 1, TRUE },
    { "mov.pushz -, rf4; nop\n" FLAG("mov.nornz -, rf5"), 1, 0, TRUE },
    { "mov.pushz -, rf4; nop\nmov.pushz -, rf5; nop\nvflb rf6; nop", 0, 1, TRUE },
    { "mov.pushz -, rf4; nop\nflapush rf6, rf5; nop", 0, 5, 23 },
    { "mov rf6, 1; nop\nmov.pushz -, rf4; nop\nmov.pushz -, rf5; mov.ifa rf6, rf5", 0, 7, 7 },
    { "mov rf4, rf5; mov rf6, rf4", 1, 2, 1 },
    { "bl away\n" NOP NOP NOP "b on\n" NOP NOP NOP "away:\nb lri\nmov rf6, 9; nop\n" NOP NOP "on:", 0, 0, 9 },
    { "fmov rf6, rf4.sat; nop", TWO, 0, ONE, QPU_V71 },
    { "fmov rf6, rf4.nsat; nop", MINUS | TWO, 0, MINUS | ONE, QPU_V71 },
    { "fmov rf6, rf4.max0; nop", MINUS | TWO, 0, 0, QPU_V71 },
    { "mov rf6, rf4.uh; nop", 0x80018002, 0, 0x8001, QPU_V71 },
    { "mov rf6, rf4.il; nop", 0x80018002, 0, 0xffff8002, QPU_V71 },
    { ADD("vpack"), 0x11112222, 0x33334444, 0x44442222, QPU_V71 },
    { ADD("v8pack"), 0xaa22bb11, 0xcc44dd33, 0x44332211, QPU_V71 },
    { ADD("v10pack"), 0xfc02fc01, 0xfffefc03, 1 | 2 << 10 | 3 << 20 | 2u << 30, QPU_V71 },
    { ADD("v11fpack"), 0xbc003c00, 0x4000, 15 << 6 | 16u << 27, QPU_V71 },
    { MUL_UNARY("ftounorm16"), TWO, 0, 0xffff, QPU_V71 },
    { MUL_UNARY("ftosnorm16") "\nmov rf6, rf6.ul; nop", MINUS | ONE, 0, 0x8001, QPU_V71 },
    { MUL_UNARY("vftounorm8"), 0x38003c00, 0, 0x008000ff, QPU_V71 },
    { MUL_UNARY("vftosnorm8") "\nv8pack rf6, rf6, rf5; nop", 0xbc003c00, 0, 0x817f, QPU_V71 },
    { MUL_UNARY("vftounorm10lo"), 0x3c003c00, 0, 0x03ff03ff, QPU_V71 },
    { MUL_UNARY("vftounorm10hi"), 0x3c003c00, 0, 0x000303ff, QPU_V71 },
};

static void lane_wise_ops(void **state)
{
    (void)state;
    for (enum qpu_version version = QPU_V42; version <= QPU_V71; version += QPU_V71 - QPU_V42) {
        struct rig *rig = rig_up(version);
        for (size_t i = 0; i < COUNT_OF(scalars); i++) {
            if (scalars[i].only && scalars[i].only != version)
                continue;
            uint32_t a[16], b[16];
            for (int lane = 0; lane < 16; lane++) {
                a[lane] = scalars[i].a;
                b[lane] = scalars[i].b;
            }
            const uint32_t *found = evaluate(rig, scalars[i].snippet, a, b);
            for (int lane = 0; lane < 16; lane++)
                if (found[lane] != scalars[i].wanted)
                    fail_msg("%s: wanted 0x%x, found 0x%x", scalars[i].snippet, scalars[i].wanted, found[lane]);
        }
        rig_close(rig);
    }
}

#define IN_R0 "mov r0, rf4; nop\n" NOP
#define ODD "and.pushz -, rf4, 1; nop\nmov rf6, 0; nop\n"
#define ALL(n) n, n, n, n, n, n, n, n, n, n, n, n, n, n, n, n
#define AT_ODD(n) 0, n, 0, n, 0, n, 0, n, 0, n, 0, n, 0, n, 0, n

/* a is the lane's number, and b is 15 less that. */
static const struct {
    enum qpu_version version;
    const char *snippet;
    uint32_t wanted[16];
} vectors[] = {
    { QPU_V42, IN_R0 "nop; mov rf6, r0; rotate.3", { 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 } },
    { QPU_V42, "nop; mov rf6, rf4; rotate.1", { 3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14 } },
    { QPU_V42,
      "mov r5rep, rf5; nop\n" IN_R0 "nop; mov rf6, r0; rotate.r5",
      { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0 } },
    { QPU_V42, IN_R0 "nop; mov r5rep, r0; rotate.9\nmov rf6, r5; nop", { ALL(7) } },
    { QPU_V42, "mov r5, rf4; nop\nmov rf6, r5; nop", { 0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12 } },
    { QPU_V42, "utof rf4, rf4; nop\nfdx rf6, rf4; nop\nftoiz rf6, rf6; nop", { ALL(1) } },
    { QPU_V71, "utof rf4, rf4; nop\nfdy rf6, rf4; nop\nftoiz rf6, rf6; nop", { ALL(2) } },
    { QPU_V42, ODD "flnafirst rf7; nop\nxor.pushz -, rf7, 1; nop\nmov.ifa rf6, 5; nop", { 0, 5 } },
    { QPU_V71, "mov rep, rf5; nop\nmov rf6, rf0; nop", { ALL(15) } },
    { QPU_V71, "mov quad, rf4; nop\nmov rf6, rf0; nop", { 0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12 } },
    { QPU_V71, "rot rf6, rf4, 3; nop", { 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2 } },
    { QPU_V71, ADD("rotq"), { 3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14 } },
    { QPU_V71, ADD("shuffle"), { 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0 } },
    { QPU_V71, UNARY("ballot"), { ALL(0xfffe) } },
    { QPU_V71, ODD "ballot.ifna rf6, rf5; nop", { AT_ODD(0x2aaa) } },
    { QPU_V71, ODD "bcastf.ifna rf6, rf5; nop", { AT_ODD(14) } },
    { QPU_V71, UNARY("alleq"), { ALL(0) } },
    { QPU_V71, ODD "and rf4, rf4, 1; nop\nalleq.ifna rf6, rf4; nop", { AT_ODD(1) } },
    { QPU_V71, "shl rf4, rf4, -1; nop\n" UNARY("allfeq"), { ALL(1) } },
};

static void ops_across_lanes(void **state)
{
    (void)state;
    uint32_t a[16], b[16];
    for (uint32_t lane = 0; lane < 16; lane++) {
        a[lane] = lane;
        b[lane] = 15 - lane;
    }
    struct rig *rigs[] = { rig_up(QPU_V42), rig_up(QPU_V71) };
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        const uint32_t *found = evaluate(rigs[qpu_version_index(vectors[i].version)], vectors[i].snippet, a, b);
        for (int lane = 0; lane < 16; lane++)
            if (found[lane] != vectors[i].wanted[lane])
                fail_msg("%s: lane %d: wanted %u, found %u", vectors[i].snippet, lane, vectors[i].wanted[lane],
                         found[lane]);
    }
    rig_close(rigs[0]);
    rig_close(rigs[1]);
}

/* Each binary16 comes back from binary32, and the point halfway to the next goes to the even one of the two. */
static void half_floats_round_to_nearest_even(void **state)
{
    (void)state;
    assert_true(bits_to_float(model_half_widen(1)) == 0x1p-24f && bits_to_float(model_half_widen(0xfbff)) == -65504);
    for (uint32_t half = 0; half < 0x7c00; half++) {
        const float low = bits_to_float(model_half_widen(half));
        const float high = half == 0x7bff ? 65536 : bits_to_float(model_half_widen(half + 1));
        const uint32_t middle = float_to_bits((low + high) / 2);
        assert_int_equal(model_half_narrow(model_half_widen(half | 0x8000)), half | 0x8000);
        assert_int_equal(model_half_narrow(middle - 1), half);
        assert_int_equal(model_half_narrow(middle), half + half % 2);
        assert_int_equal(model_half_narrow(middle + 1), half + 1);
    }
}

static void assert_within_an_ulp(uint32_t found, double wanted, uint32_t input)
{
    if (isnan(wanted) ? !is_nan(found) : found - float_to_bits((float)wanted) + 1 > 2)
        fail_msg("at 0x%08x: wanted %g, found %g", input, wanted, (double)bits_to_float(found));
}

static void special_functions_match_the_c_library(void **state)
{
    (void)state;
    for (uint64_t wide = 0; wide <= UINT32_MAX; wide += 40009) {
        const uint32_t bits = (uint32_t)wide;
        const double x = bits_to_float(bits);
        assert_within_an_ulp(model_sfu_exp2(bits), exp2(x), bits);
        assert_within_an_ulp(model_sfu_log2(bits), log2(x), bits);
        if (fabs(x) <= 0.5)
            assert_within_an_ulp(model_sfu_sin_pi(bits), sin(x * acos(-1)), bits);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lane_wise_ops),
        cmocka_unit_test(ops_across_lanes),
        cmocka_unit_test(half_floats_round_to_nearest_even),
        cmocka_unit_test(special_functions_match_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
