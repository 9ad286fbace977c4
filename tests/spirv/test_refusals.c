/* What the reader refuses, and the cause that it gives. */
#include "base/random.h"
#include "tests/spirv/modules.h"

#define OUT "layout(binding = 0) buffer Out { uint o[]; };\n"

struct refusal {
    const char *source;
    enum error_kind kind;
    const char *cause;
};

static void valid_kernels_beyond_the_gpu(void **state)
{
    static const struct refusal refusals[] = {

        { "layout(binding = 0) writeonly uniform image2D picture;\nvoid main() { imageStore(picture, ivec2(0), "
          "vec4(1)); }",
          ERROR_UNSUPPORTED, "StorageImageWriteWithoutFormat" },
        { "#extension GL_EXT_shader_explicit_arithmetic_types : require\n#extension GL_EXT_shader_atomic_int64 : "
          "require\n"
          "layout(binding = 0) buffer B { uint64_t w; };\nvoid main() { atomicAdd(w, 1ul); }",
          ERROR_UNSUPPORTED, "no atomics on 64 bits; the module declares the unsupported capability Int64Atomics" },
        { "layout(local_size_x = 32, local_size_y = 33) in;\nvoid main() {}", ERROR_GPU_LIMIT,
          "1056 invocations in a workgroup (the GPU's limit is 1024)" },
        { OUT "shared uint s[16385];\nvoid main() { o[0] = s[o[1]]; }", ERROR_GPU_LIMIT,
          "65540 bytes of shared memory (the GPU's limit is 65536)" },
        { OUT "layout(push_constant) uniform P { mat4 m[4]; uint last; };\nvoid main() { o[0] = last; }",
          ERROR_GPU_LIMIT, "260 bytes of push constants (the GPU's limit is 256)" },
        { "layout(binding = 0) buffer B { uint w; } b[33];\nvoid main() { b[8].w = 1u; }", ERROR_GPU_LIMIT,
          "33 storage buffers (the GPU's limit is 32)" },
        { "layout(binding = 0) buffer B { uint w; } b[100000];\nvoid main() { b[8].w = 1u; }", ERROR_GPU_LIMIT,
          "at least 100000 storage buffers" },
        { OUT "void main() { uint a[16385]; a[o[0]] = 1u; o[1] = a[o[2]]; }", ERROR_TOO_LARGE,
          "holds 16385 scalars; the limit is 16384" },
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        module_from_glsl(*state, refusals[i].source);
        module_must_refuse(*state, refusals[i].kind, refusals[i].cause);
    }
}

static void assemble_body(struct module *module, const char *body)
{
    struct text text = { .arena = module->arena };
    text_printf(
        &text,
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %%main \"kernel\"\n"
        "OpExecutionMode %%main LocalSize 1 1 1\n%%void = OpTypeVoid\n%%signature = OpTypeFunction %%void\n"
        "%%bool = OpTypeBool\n%%uint = OpTypeInt 32 0\n%%half = OpTypeFloat 16\n%%pair = OpTypeVector %%uint 2\n"
        "%%local = OpTypePointer Function %%uint\n%%one = OpConstant %%uint 1\n%%h = OpConstant %%half 1\n"
        "%%ones = OpConstantComposite %%pair %%one %%one\n"
        "%%main = OpFunction %%void None %%signature\n%%entry = OpLabel\n%%v = OpVariable %%local Function\n"
        "%%x = OpLoad %%uint %%v\n%%c = OpIEqual %%bool %%x %%one\n%s\nOpFunctionEnd\n",
        body);
    module_from_assembly(module, text_string(&text));
}

static void malformed_functions(void **state)
{
    static const struct refusal refusals[] = {
        { "%y = OpIAdd %uint %x %z\n%z = OpIAdd %uint %x %x\nOpReturn", ERROR_INVALID, "used before it is defined" },
        { "%y = OpIAdd %uint %x %ones\nOpReturn", ERROR_INVALID,
          "OpIAdd: an operand or the result has the wrong type" },
        { "%y = OpIAdd %uint %x %uint\nOpReturn", ERROR_INVALID, "is not a value" },

        { "%y = OpCompositeExtract %uint %ones 2\nOpReturn", ERROR_INVALID, "index 2 is outside a type of 2 parts" },
        { "%y = OpAccessChain %local %v %one\nOpReturn", ERROR_INVALID, "more indices than its type has levels" },
        { "OpStore %v %ones\nOpStore %v %x\nOpReturn", ERROR_INVALID, "OpStore: two types that must be the same" },
        { "%y = OpDPdx %uint %x\nOpReturn", ERROR_INVALID, "OpDPdx: only a fragment shader can do that" },
        { "%y = OpFunctionCall %void %main\nOpReturn", ERROR_INVALID, "the call is recursive" },
        { "%y = OpFunctionCall %void %main %x\nOpReturn", ERROR_INVALID, "passes 1 arguments to a function of 0" },
        { "", ERROR_INVALID, "has no terminator" },
        { "OpKill", ERROR_INVALID, "only a fragment shader can discard" },
        { "OpBranch %one", ERROR_INVALID, "is not a block of this function" },
        { "OpBranch %a\n%a = OpLabel\nOpBranch %a", ERROR_INVALID, "which has no OpLoopMerge" },
        { "OpBranch %a\n%a = OpLabel\n%p = OpPhi %uint %x %a\nOpReturn", ERROR_INVALID, "no value for the edge" },
        { "OpBranchConditional %c %b %a\n%a = OpLabel\nOpLoopMerge %m %b None\nOpBranch %b\n"
          "%b = OpLabel\nOpBranchConditional %c %a %m\n%m = OpLabel\nOpReturn",
          ERROR_INVALID, "entered other than through its header" },
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        assemble_body(*state, refusals[i].source);
        module_must_refuse(*state, refusals[i].kind, refusals[i].cause);
        assert_contains(((struct module *)*state)->error.message, "word ");
    }
}

static void entry_points(void **state)
{
    struct module *module = *state;
    assemble_body(module, "OpReturn");
    module_must_read(module);
    module->options.entry = "kernel";
    module_must_read(module);
    module->options.entry = "other";
    module_must_refuse(module, ERROR_INVALID, "no compute entry point is called \"other\"; the module has \"kernel\"");
}

static void headers(void **state)
{
    static const struct {
        uint32_t index, word;
        enum error_kind kind;
        const char *cause;
    } changes[] = {
        { 0, 0x6d612123, ERROR_INVALID, "magic number" },
        { 0, 0x03022307, ERROR_UNSUPPORTED, "big-endian" },
        { 1, 0x10700, ERROR_UNSUPPORTED, "version 1.7" },
        { 3, SPIRV_MAX_IDS + 1, ERROR_TOO_LARGE, "the limit is 262144" },
        { 3, 3, ERROR_INVALID, "outside the module's range" },
        { 5, SpvOpCapability, ERROR_INVALID, "word 5, OpCapability: its length is 0" },
        { 5, 0xffff0000 | SpvOpCapability, ERROR_INVALID, "but the module ends after" },
    };
    struct module *module = *state;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        module_begin(module);
        module->words.items[changes[i].index] = changes[i].word;
        module_must_refuse(module, changes[i].kind, changes[i].cause);
    }
    module_begin(module);
    while (module->words.count <= SPIRV_MAX_MODULE_WORDS)
        module_add(module, SpvOpNop, NULL, 0);
    module_must_refuse(module, ERROR_TOO_LARGE, "1048577 words; the limit is 1048576");
}

/* spirv-opt has made such constants, with a word for each byte of a vector that it folded. */
static void a_constant_with_too_many_words(void **state)
{
    struct module *module = *state;
    module_begin(module);
    ADD(module, SpvOpConstant, ID_UINT, module_new_id(module), 1, 1);
    module_must_refuse(module, ERROR_INVALID, "OpConstant: its value has 2 words, and its type has 32 bits");
}

/* Each of `depth` functions calls the next `calls` times. */
static void write_call_tree(struct module *module, uint32_t depth, uint32_t calls)
{
    module_begin(module);
    for (uint32_t level = 0, function = ID_MAIN; level < depth; level++) {
        const uint32_t label = module_new_id(module);
        const uint32_t next = module_new_id(module);
        ADD(module, SpvOpFunction, ID_VOID, function, 0, ID_MAIN_TYPE);
        ADD(module, SpvOpLabel, label);
        for (uint32_t call = 0; call < calls && level + 1 < depth; call++) {
            const uint32_t result = module_new_id(module);
            ADD(module, SpvOpFunctionCall, ID_VOID, result, next);
        }
        module_add(module, SpvOpReturn, NULL, 0);
        module_add(module, SpvOpFunctionEnd, NULL, 0);
        function = next;
    }
}

static void growth_and_depth(void **state)
{
    struct module *module = *state;
    write_call_tree(module, SPIRV_MAX_NESTING, 1);
    module_must_read(module);
    write_call_tree(module, SPIRV_MAX_NESTING + 1, 1);
    module_must_refuse(module, ERROR_TOO_LARGE, "nested more than 192 deep");
    write_call_tree(module, 60, 2);
    module_must_refuse(module, ERROR_TOO_LARGE, "with its calls inlined");

    module_begin(module);
    uint32_t type = ID_UINT;
    for (uint32_t level = 0; level <= SPIRV_MAX_TYPE_DEPTH; level++) {
        const uint32_t outer = module_new_id(module);
        ADD(module, SpvOpTypeStruct, outer, type, type);
        type = outer;
    }
    const uint32_t label = module_new_id(module), value = module_new_id(module);
    ADD(module, SpvOpFunction, ID_VOID, ID_MAIN, 0, ID_MAIN_TYPE);
    ADD(module, SpvOpLabel, label);
    ADD(module, SpvOpUndef, type, value);
    module_add(module, SpvOpReturn, NULL, 0);
    module_add(module, SpvOpFunctionEnd, NULL, 0);
    module_must_refuse(module, ERROR_TOO_LARGE, "types are nested more than 32 deep");
}

static const char busy_kernel[] =
    "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
    "layout(local_size_x = 8, local_size_y = 2) in;\nlayout(constant_id = 0) const int N = 3;\n"
    "struct S { mat2x3 m; vec3 v[N + 1]; };\nlayout(binding = 0, row_major) buffer B { S s; uint o[]; } b[2];\n"
    "layout(push_constant) uniform P { uint n; vec2 q; };\nshared vec3 tile[8];\n"
    "const float weights[3] = float[](1.0, 2.0, 4.0);\n"
    "float f(inout vec3 v, uint k) { for (uint i = 0u; i < k; i++) { if (v.x > 3.0) return v[i]; v = v.yzx * "
    "weights[i];"
    " if (i == 2u && k > 7u) continue; v.y += sin(v.z); } return length(v); }\n"
    "void main() { uint i = gl_LocalInvocationID.x; vec3 v = b[n].s.m * q; tile[i] = v; barrier(); int e;\n"
    " switch (i) { case 0u: v = tile[7u - i]; case 1u: v.x = frexp(f(v, n), e); break; default: return; }\n"
    " atomicAdd(b[1].o[b[0].o.length() - 1], subgroupAdd(packHalf2x16(v.xy))); b[0].s.v[e] = v; }\n";

static const char wide_kernel[] =
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n#extension GL_EXT_buffer_reference : require\n"
    "layout(buffer_reference) buffer R;\nlayout(buffer_reference) buffer R { R next; f16vec3 h; int8_t b[]; };\n"
    "layout(binding = 0) buffer B { R r; i64vec2 l; dvec2 d; };\nshared i16vec2 s[3];\n"
    "void main() { f16vec3 h = r.next.h; int e; h[r.b[1]] = frexp(h.x, e); s[e].y = 2s; r.h = h * length(h);\n"
    " l = l.yx << findMSB(l.x); d[e] = sign(float(l.y)); r = R(uint64_t(r) + uint64_t(s[1].y < e)); }\n";

static void read_changed(const index_list *words, uint32_t count, uint32_t index, uint32_t word)
{
    void *state;
    assert_int_equal(module_create(&state), 0);
    struct module *module = state;
    module->words = (index_list){ arena_copy(module->arena, words->items, words->count, 4), count, count };
    module->words.items[index] = word;
    module->options.robust = word & 1;
    if (module_read(module)) {
        assert_int_equal(count, words->count);
    } else {
        assert_in_range(module->error.kind, ERROR_INVALID, ERROR_TOO_LARGE);
        assert_true(module->error.message[0]);
    }
    module_destroy(&state);
}

/* Whatever is read passes the verifier. */
static void damage(struct module *module, const char *source)
{
    const index_list *words = &module->words;
    struct random random = { 1 };
    module_from_glsl(module, source);
    module_must_read(module);
    for (uint32_t i = 0; i < words->count; i++) {
        read_changed(words, i, 0, SpvMagicNumber);
        read_changed(words, words->count, i, words->items[i] ^ 1u << random_below(&random, 32));
        read_changed(words, words->count, i, random_below(&random, words->items[3]));
        read_changed(words, words->count, i, words->items[i] - 1);
    }
}

static void damaged_modules(void **state)
{
    damage(*state, busy_kernel);
    damage(*state, wide_kernel);
}

static void each_allocation_may_fail(void **state)
{
    struct module *module = *state;
    module_from_glsl(module, busy_kernel);
    for (size_t allocation = 1;; allocation++) {
        arena_fail_after(module->arena, allocation);
        if (module_read(module))
            break;
        assert_int_equal(module->error.kind, ERROR_NO_MEMORY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODULE_TEST(valid_kernels_beyond_the_gpu),
        MODULE_TEST(malformed_functions),
        MODULE_TEST(entry_points),
        MODULE_TEST(headers),
        MODULE_TEST(a_constant_with_too_many_words),
        MODULE_TEST(growth_and_depth),
        MODULE_TEST(damaged_modules),
        MODULE_TEST(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
