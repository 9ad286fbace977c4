/* SPIR-V, through the whole compiler with its checkers on. */
#include "compiler/graphics.h"
#include "tests/fuzz/fuzz.h"

/* As each graphics stage in turn, until one gets further than a refusal. */
static bool compile_as_graphics(struct graphics_shader shader, bool multisampled, const struct compile_options *options,
                                struct arena *arena, struct error *error)
{
    const struct graphics_source sources[] = { { .vertex = shader }, { .geometry = shader }, { .fragment = shader } };
    for (size_t i = 0; i < COUNT_OF(sources) && error->kind == ERROR_UNSUPPORTED; i++) {
        struct graphics_source source = sources[i];
        struct graphics_pipeline pipeline;
        source.unlinked = true;
        source.multisampled = multisampled;
        if (graphics_compile(&source, options, arena, &pipeline, error))
            return true;
    }
    return false;
}

bool fuzz_one(struct file_contents *input, struct arena *arena, struct error *error)
{
    const uint32_t *words = (const uint32_t *)(const void *)input->bytes;
    const size_t count = input->size / 4;
    const uint32_t choice = count > 2 ? words[2] : 0; /* the generator's number, which means nothing to us */
    const struct compile_options options = {
        .version = choice & 4 ? QPU_V71 : QPU_V42,
        .robust = choice & 16,
        .max_registers = choice & 32 ? 12 : 0,
        .fast = true,
        .check = true,
    };
    struct kernel kernel;
    const bool compiled = compile(words, count, &options, arena, &kernel, error) ||
                          compile_as_graphics((struct graphics_shader){ .words = words, .word_count = count },
                                              choice & 8, &options, arena, error);
    fuzz_require(compiled || error->kind != ERROR_RULE, "our code obeys the rules", error);
    return compiled;
}
