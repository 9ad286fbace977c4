/* SPIR-V, through the whole compiler with its checkers on. */
#include "compiler/compile.h"
#include "tests/fuzz/fuzz.h"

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
    const bool compiled = compile(words, count, &options, arena, &kernel, error);
    fuzz_require(compiled || error->kind != ERROR_RULE, "our code obeys the rules", error);
    return compiled;
}
