/* The AmberScript parser: what it makes of good scripts, and what it says of bad ones. */
#include "harness/run/bulk.h"
#include "tests/harness/bench.h"

#include <stdio.h>

/* Hexadecimal bytes need no tool, and nothing here compiles them. */
#define SHADER "SHADER compute s SPIRV-HEX\n0x03 0x02 0x23 0x07\nEND\n"
#define WORDS "BUFFER b DATA_TYPE uint32 SIZE 128 FILL 0\n"
#define PIPELINE(lines) SHADER WORDS "PIPELINE compute p\nATTACH s\n" lines "\nEND\n"

static void buffers_have_the_right_bytes(void **state)
{
    static const struct {
        const char *script, *bytes;
    } cases[] = {
        { "BUFFER b DATA_TYPE int8 DATA -1 2 0x7f END", "ff027f" },
        { "BUFFER b DATA_TYPE uint16 DATA\n1 # one\n\n\t65535\nEND", "0100ffff" },
        { "BUFFER b DATA_TYPE uint32 DATA -1 010 END", "ffffffff0a000000" },
        { "BUFFER b DATA_TYPE int64 DATA -2 END", "feffffffffffffff" },
        { "BUFFER b DATA_TYPE uint64 DATA 18446744073709551615 END", "ffffffffffffffff" },
        { "BUFFER b DATA_TYPE float DATA 1 -0.0 .5 1.0e1 END", "0000803f000000800000003f00002041" },
        { "BUFFER b DATA_TYPE float DATA nAn END", "0000c07f" },
        { "BUFFER b DATA_TYPE float16 DATA 1.0 -2.0 65504.0 6.0e-8 END", "003c00c0ff7b0100" },
        { "BUFFER b DATA_TYPE float16 DATA 1.0009 -1.0009 1.001 END", "013c01bc013c" },
        { "BUFFER b DATA_TYPE float16 SIZE 1 FILL 1.0009", "013c" },
        { "BUFFER b DATA_TYPE float16 SIZE 1 SERIES_FROM 1.0009 INC_BY 1.0", "013c" },
        { "DEVICE_FEATURE Float16Int8Features.shaderFloat16\nBUFFER b DATA_TYPE float16 DATA 1.0009 -1.0009 1.001 END",
          "003c00bc013c" },
        { "BUFFER b DATA_TYPE double DATA 1.0 END", "000000000000f03f" },
        { "BUFFER b DATA_TYPE vec3<uint8> DATA 1 2 3 4 5 6 END", "0102030004050600" },
        { "BUFFER b DATA_TYPE vec3<uint16> SIZE 2 FILL 9", "09000900090000000900090009000000" },
        { "BUFFER b DATA_TYPE mat2x3<uint8> DATA 1 2 3 4 5 6 END", "0102030004050600" },
        { "BUFFER b DATA_TYPE mat2x2<uint8> STD140 DATA 1 2 3 4 END",
          "0102000000000000000000000000000003040000000000000000000000000000" },
        { "BUFFER b DATA_TYPE uint32[] STD140 DATA 7 END", "07000000000000000000000000000000" },
        { "BUFFER b DATA_TYPE uint32[] STD430 DATA 7 8 END", "0700000008000000" },
        { "BUFFER b DATA_TYPE uint32 STD140 DATA 7 8 END", "0700000008000000" },
        { "BUFFER b DATA_TYPE uint8 SIZE 4 SERIES_FROM 254 INC_BY 1", "feff0001" },
        { "BUFFER b DATA_TYPE int8 SIZE 3 \\\n SERIES_FROM 1 INC_BY -2", "01fffd" },
        { "BUFFER b DATA_TYPE float SIZE 2 SERIES_FROM 1.0 INC_BY 0.5", "0000803f0000c03f" },
        { "BUFFER b DATA_TYPE uint8 WIDTH 2 HEIGHT 3 FILL 0x10", "101010101010" },
        { "BUFFER b DATA_TYPE float SIZE 1 FILL 3", "00000000" },
        { "BUFFER b DATA_TYPE R8G8_UINT DATA 1 2 END", "0102" },
        { "BUFFER b DATA_TYPE R32_SFLOAT DATA 1.0 END", "0000803f" },
        { "BUFFER b DATA_TYPE R5G6B5_UNORM_PACK16 DATA 0x1234 END", "3412" },
        { "BUFFER b DATA_TYPE X8_D24_UNORM_PACK32 DATA 1 END", "01000000" },
        { "BUFFER b DATA_TYPE E5B9G9R9_UFLOAT_PACK32 DATA 1 END", "01000000" },
        { "STRUCT s\nuint8 a\nvec3<uint16> v\nuint16 c\nEND\nBUFFER b DATA_TYPE s DATA 1 2 3 4 5 END",
          "01000000000000000200030004000500" },
        { "STRUCT s STRIDE 6\nuint8 a OFFSET 1\nuint8 c OFFSET 4\nEND\nBUFFER b DATA_TYPE s DATA 1 2 3 4 END",
          "000100000200000300000400" },
        { "STRUCT i\nuint8 a\nuint16 c\nEND\nSTRUCT s\nuint8 a\ni inner\nEND\nBUFFER b DATA_TYPE s DATA 1 2 3 END",
          "010002000300" },
        { "STRUCT i\nuint8 a\nEND\nSTRUCT s\ni inner\nuint8 a\nEND\nBUFFER b DATA_TYPE s STD140 DATA 1 2 END",
          "0100000000000000000000000000000002000000000000000000000000000000" },
        { "STRUCT s\nmat2x2<uint8> m MATRIX_STRIDE 4\nuint8[] a ARRAY_STRIDE 2\nuint8 c\nEND\n"
          "BUFFER b DATA_TYPE s DATA 1 2 3 4 5 6 END",
          "010200000304000005000600" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct test test = bench_test(*state, cases[i].script);
        uint8_t memory[64] = { 0 };
        char text[129] = "";
        assert_in_range(test.buffers.items[0].bytes, 1, sizeof memory);
        bulk_fill(NULL, &test.buffers.items[0], memory);
        for (uint32_t at = 0; at < test.buffers.items[0].bytes; at++)
            snprintf(text + 2 * at, 3, "%02x", memory[at]);
        assert_string_equal(text, cases[i].bytes);
    }
}

static void bad_scripts_get_their_line_and_cause(void **state)
{
    static const struct {
        const char *script;
        enum error_kind kind;
        const char *message;
    } cases[] = {
        { "\nBUFER b", ERROR_INVALID, "t:3: wanted a command such as" },
        { "BUFFER", ERROR_INVALID, "t:2: wanted a name, found the end of the file" },
        { WORDS WORDS, ERROR_INVALID, "t:3: there is already a buffer 'b'" },
        { "BUFFER b DATA_TYPE vec5<float> DATA END", ERROR_INVALID, "found 'vec5<float>'" },
        { "BUFFER b DATA_TYPE myR5G6B5_UNORM_PACK16 DATA END", ERROR_INVALID, "wanted a type such as" },
        { "BUFFER b DATA_TYPE R5G6B5_UNORM_PACK32 DATA END", ERROR_INVALID, "wanted a type such as" },
        { "BUFFER b DATA_TYPE float DATA\n1.0\n1e5 END", ERROR_INVALID,
          "t:4: wanted an integer of up to 64 bits, or a" },
        { "BUFFER b DATA_TYPE float DATA 1.0, 2.0 END", ERROR_INVALID, "no comma" },
        { "BUFFER b DATA_TYPE float DATA +1.0 END", ERROR_INVALID, "found '+1.0'" },
        { "BUFFER b DATA_TYPE float DATA 1.0\xc2\xa0"
          "2.0 END",
          ERROR_INVALID, "no-break space" },
        { "BUFFER b DATA_TYPE int32 DATA 1.5 END", ERROR_INVALID, "wanted an integer, found '1.5'" },
        { "BUFFER b DATA_TYPE int32 DATA\n1\n2\n", ERROR_INVALID, "t:2: this DATA has no END" },
        { "BUFFER b DATA_TYPE vec2<int32> DATA 1 2 3 END", ERROR_INVALID, "3 values, and each element takes 2" },
        { "BUFFER b DATA_TYPE int32 SIZE 1 DATA 1 2 END", ERROR_INVALID, "4 bytes, and its contents have 8" },
        { "BUFFER b DATA_TYPE int32 SIZE 4 FILL 0 0", ERROR_INVALID, "wanted the end of the line" },
        { "BUFFER b DATA_TYPE int32 SIZE 4 FILE TEXT data", ERROR_INVALID, "may not be read" },
        { "BUFFER b DATA_TYPE vec4<float> SIZE 4000000000 FILL 0.0", ERROR_TOO_LARGE, "limit of 128 MiB" },
        { "BUFFER b DATA_TYPE int8 SIZE 99999999999 FILL 0", ERROR_INVALID, "does not fit in 32 bits" },
        { "STRUCT s\ns inner\nEND", ERROR_INVALID, "t:3: a struct cannot hold itself" },
        { "STRUCT s\nuint32 a\nuint32 b OFFSET 2\nEND", ERROR_INVALID, "t:4: the member's OFFSET" },
        { "STRUCT s STRIDE 2\nuint32 a\nEND", ERROR_INVALID, "t:2: the STRIDE 2" },
        { "STRUCT s STRIDE 16\nmat2x2<float> m\nEND\nBUFFER b DATA_TYPE s STD140 SIZE 1 FILL 0.0", ERROR_INVALID,
          "under STD140" },
        { "SHADER compute s GLSL\n#version 450\n", ERROR_INVALID, "t:2: this source has no END" },
        { "SHADER compute s GLSL TARGET_ENV spv9\nEND", ERROR_INVALID, "found 'spv9'" },
        { "SHADER compute s SPIRV-HEX\n03 02\n23 0x100\nEND", ERROR_INVALID, "t:4: wanted a byte" },
        { "SHADER compute s SPIRV-HEX\n03 02 23\nEND", ERROR_INVALID, "3 bytes are not whole words" },
        { "\nSHADER compute s GLSL\n#version 450\n\nvoid main() { x = 1; }\nEND", ERROR_INVALID,
          "t:6: 'x' : undeclared" },
        { "VIRTUAL_FILE f\n#version 450\nvoid main() { x = 1; }\nEND\nSHADER compute s GLSL VIRTUAL_FILE f",
          ERROR_INVALID, "t:4: 'x'" },
        { "\nSHADER compute s SPIRV-ASM\nOpCapability Shader\nOpNonsense\nEND", ERROR_INVALID, "t:5: Invalid Opcode" },
        { "PIPELINE compute p\nEND", ERROR_INVALID, "t:2: pipeline p has no shader" },
        { SHADER "PIPELINE compute p\nATTACH s\n", ERROR_INVALID, "t:5: this PIPELINE has no END" },
        { "DERIVE_PIPELINE p FROM p\nEND", ERROR_INVALID, "from itself" },
        { PIPELINE("BIND BUFFER c AS storage"), ERROR_INVALID, "t:8: no buffer 'c' is declared above" },
        { PIPELINE("BIND BUFFER b AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0"), ERROR_INVALID, "needs an OFFSET" },
        { PIPELINE("BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0 DESCRIPTOR_OFFSET 256 DESCRIPTOR_RANGE 260"),
          ERROR_INVALID, "reaches byte 516, and buffer b has 512" },
        { PIPELINE("") "RUN p 1 1", ERROR_INVALID, "t:10: wanted the number of workgroups" },
        { WORDS "EXPECT b IDX 2 EQ 0", ERROR_INVALID, "IDX counts bytes" },
        { WORDS "EXPECT b IDX 508 EQ 0 0", ERROR_INVALID, "past the end of buffer b" },
        { WORDS "EXPECT b IDX 0 EQ", ERROR_INVALID, "wanted a number" },
        { WORDS "EXPECT b IDX 0 TOLERANCE -1 EQ 0", ERROR_INVALID, "tolerance of 0 or more" },
        { "BUFFER b DATA_TYPE uint32 DATA 1 2 END\nADDRESS b TO b IDX 4", ERROR_INVALID,
          "takes 8 bytes from offset 4, and buffer b has 8" },
        { "BUFFER b DATA_TYPE uint32 DATA 1 2 END\nADDRESS b OFFSET 9 TO b IDX 0", ERROR_INVALID,
          "offset 9 is past the end" },
        { PIPELINE("SHADER_OPTIMIZATION s\n--graphics-robust-access\nEND"), ERROR_UNSUPPORTED, "spirv-opt's" },
        { WORDS "BUFFER c DATA_TYPE int32 SIZE 128 FILL 0\nCOPY b TO c", ERROR_INVALID, "different types" },
        { WORDS "BUFFER c DATA_TYPE uint32 SIZE 1 FILL 0\nEXPECT b EQ_BUFFER c", ERROR_INVALID, "different sizes" },
        { "REPEAT 2\nREPEAT 2\nEND\nEND", ERROR_INVALID, "inside a REPEAT" },
        { WORDS "REPEAT 4000000000\nEXPECT b IDX 0 EQ 0\nEND", ERROR_TOO_LARGE, "t:3: the limit is 1000000 commands" },

        { "SHADER compute s HLSL\nEND", ERROR_UNSUPPORTED, "HLSL" },
        { "DEVICE_FEATURE sparseBinding", ERROR_UNSUPPORTED, "sparseBinding" },
        { "DEVICE_EXTENSION VK_KHR_ray_query", ERROR_UNSUPPORTED, "VK_KHR_ray_query" },
        { PIPELINE("SUBGROUP s\nREQUIRED_SIZE 32\nEND"), ERROR_GPU_LIMIT, "subgroups of 32, and the GPU's have 16" },
    };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct test test;
        if (bench_parse(bench, cases[i].script, &test))
            fail_msg("accepted: %s", cases[i].script);
        assert_contains(bench->error.message, cases[i].message);
        assert_int_equal(bench->error.kind, cases[i].kind);
    }
}

static void surprises_get_a_warning(void **state)
{
    static const struct {
        const char *script, *warning;
    } cases[] = {
        { "BUFFER b DATA_TYPE float SIZE 4 FILL 3", "t:2: FILL 3 gives zeros in a float buffer" },
        { "BUFFER b DATA_TYPE int32 SIZE 4 FILL 3.0", "FILL 3.0 gives zeros in an integer buffer" },
        { "BUFFER b DATA_TYPE float SIZE 4 SERIES_FROM 1 INC_BY 1", "SERIES_FROM 1 gives zeros" },
        { "BUFFER b DATA_TYPE float DATA 0x3f800000 END", "not a bit pattern" },
        { "BUFFER b DATA_TYPE float DATA 1.0e99 END", "overflows to infinity" },
        { "BUFFER b DATA_TYPE uint8 DATA 300 END", "wraps to 44" },
        { WORDS "EXPECT b IDX 0 TOLERANCE 1 2 EQ 0", "first TOLERANCE" },
        { PIPELINE("") "RUN p 1 0 1", "does nothing" },
        { PIPELINE("BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nBIND BUFFER b AS storage DESCRIPTOR_SET 0 "
                   "BINDING 0"),
          "t:9: this replaces buffer b" },
        { PIPELINE("SHADER_OPTIMIZATION s\n-O\nEND"), "SHADER_OPTIMIZATION is ignored" },
        { "SHADER compute s SPIRV-ASM\nOpCapability Shader ; the END\nEND", "t:3: Google's Amber would end" },

        { "BUFFER b DATA_TYPE int32 SIZE 4 FILL 0.0", NULL },
        { "BUFFER b DATA_TYPE int32 DATA -1 4294967295 END", NULL },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct test test = bench_test(*state, cases[i].script);
        assert_int_equal(test.warnings.count, cases[i].warning != NULL);
        if (cases[i].warning)
            assert_contains(test.warnings.items[0], cases[i].warning);
    }
}

static void derived_pipelines_leave_their_parent_alone(void **state)
{
    const struct test test =
        bench_test(*state, SHADER WORDS
                   "BUFFER c DATA_TYPE uint32 SIZE 128 FILL 0\n"
                   "PIPELINE compute p\nATTACH s SPECIALIZE 5 AS int32 -1 SPECIALIZE 2 AS float 1\n"
                   "BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nBIND BUFFER b AS push_constant\nEND\n"
                   "DERIVE_PIPELINE q FROM p\n"
                   "BIND BUFFER_ARRAY c b AS uniform_dynamic DESCRIPTOR_SET 0 BINDING 0 OFFSET 0 256 "
                   "DESCRIPTOR_OFFSET 16 32 DESCRIPTOR_RANGE 8 -1\nEND\n"
                   "DERIVE_PIPELINE r FROM p\nATTACH s SPECIALIZE 5 AS uint32 9\nEND\n");
    const struct test_pipeline *pipelines = test.pipelines.items;
    assert_int_equal(test.warnings.count, 0);
    assert_int_equal(pipelines[0].bindings.count, 1);
    assert_int_equal(pipelines[0].bindings.items[0].buffer, 0);
    assert_int_equal(pipelines[1].push_buffer, 0);
    assert_int_equal(pipelines[1].bindings.count, 2);
    const struct test_binding first = pipelines[1].bindings.items[0], second = pipelines[1].bindings.items[1];
    assert_true(first.buffer == 1 && first.offset == 16 && first.bytes == 8 && first.kind == DESCRIPTOR_UNIFORM_BUFFER);
    assert_true(second.element == 1 && second.offset == 288 && second.bytes == 224);

    assert_int_equal(test.kernels.count, 2);
    assert_int_equal(pipelines[1].kernel, 0);
    assert_string_equal(test.kernels.items[0].name, "t@p");
    assert_string_equal(test.kernels.items[1].name, "t@r");
    assert_memory_equal(test.kernels.items[0].specializations.items, ((uint32_t[]){ 2, 0x3f800000, 5, UINT32_MAX }),
                        16);
    assert_memory_equal(test.kernels.items[1].specializations.items, ((uint32_t[]){ 2, 0x3f800000, 5, 9 }), 16);
}

static void line_information_counts_from_the_start_of_the_file(void **state)
{
    enum {
        LINE_INSTRUCTION = 4 << 16 | 8
    };
    struct bench *bench = *state;
    bench->builder.line_information = true;
    const struct test_blob spirv = bench_test(bench, increment_script).modules.items[0].spirv;
    const uint32_t *words = (const void *)spirv.bytes;
    uint32_t lines = 0;
    for (uint32_t at = 5; at < spirv.size / 4; at += words[at] >> 16) {
        if (words[at] == LINE_INSTRUCTION) {
            assert_int_equal(words[at + 2], 6);
            lines++;
        }
    }
    assert_true(lines > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(buffers_have_the_right_bytes),
        BENCH_TEST(bad_scripts_get_their_line_and_cause),
        BENCH_TEST(surprises_get_a_warning),
        BENCH_TEST(derived_pipelines_leave_their_parent_alone),
        BENCH_TEST(line_information_counts_from_the_start_of_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
