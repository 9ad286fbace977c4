#include "tests/backend/kernels.h"

const char *shader_with(struct bench *bench, const char *declarations, const char *body)
{
    struct text text = { .arena = bench->arena };
    text_printf(&text,
                "#version 450\n"
                "#extension GL_KHR_shader_subgroup_basic : enable\n"
                "layout(local_size_x = 16) in;\n"
                "layout(binding = 0) buffer B { uint b[]; };\n"
                "layout(push_constant) uniform P { uint m, n; } p;\n"
                "%s\n"
                "void main() {\n"
                "uint i = gl_LocalInvocationID.x;\n"
                "%s\n"
                "}\n",
                declarations, body);
    return text_string(&text);
}

const char *body_with_live_values(struct bench *bench, uint32_t count)
{
    struct text text = { .arena = bench->arena };
    for (uint32_t k = 0; k < count; k++)
        text_printf(&text, "uint v%u = b[i + %uu];\n", k, 16 * k);
    text_printf(&text, "for (uint k = 0u; k < p.n; k++) {\n");
    for (uint32_t k = 0; k < count; k++)
        text_printf(&text, "v%u += v%u ^ %#xu;\n", k, (k + 1) % count, 0x1000 + k);
    text_printf(&text, "}\n");
    for (uint32_t k = 0; k < count; k++)
        text_printf(&text, "b[i + %uu] = v%u;\n", 16 * k, k);
    return text_string(&text);
}

bool try_compile(struct bench *bench, const char *shader, struct compile_options options, struct compiled *compiled)
{
    const struct shader_source source = {
        .language = SHADER_GLSL, .target = "spv1.3", .text = shader, .path = "test.comp", .first_line = 1
    };
    struct test_blob spirv;
    bench->builder.line_information = true;
    if (!shader_build(&bench->builder, &source, &spirv, &bench->error))
        fail_msg("%s", bench->error.message);
    struct text listing = { .arena = bench->arena };
    options.version = options.version ? options.version : QPU_V42;
    options.check = true;
    options.dump = DUMP_ASSEMBLY;
    options.listing = &listing;
    const bool done =
        compile((const void *)spirv.bytes, spirv.size / 4, &options, bench->arena, &compiled->kernel, &bench->error);
    compiled->assembly = text_string(&listing);
    return done;
}

struct compiled must_compile(struct bench *bench, const char *shader, struct compile_options options)
{
    struct compiled compiled;
    if (!try_compile(bench, shader, options, &compiled))
        fail_msg("%s", bench->error.message);
    return compiled;
}
