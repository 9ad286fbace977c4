/* AmberScript, up to where glslang would be called. */
#include "host_tools/formats/amber/amber.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_one(struct file_contents *input, struct arena *arena, struct error *error)
{
    static const uint32_t stand_in[5] = { 0 };
    struct test test = { .name = "fuzz", .path = "fuzz.amber" };
    shader_source_list sources = { 0 };
    if (!file_make_text(test.path, input, error) ||
        !amber_parse(&(struct amber_input){ .text = input->bytes }, arena, &test, &sources, error))
        return false;
    for (uint32_t i = 0; i < sources.count; i++) {
        if (sources.items[i].text)
            test.modules.items[i].spirv = (struct test_blob){ (const uint8_t *)stand_in, sizeof stand_in };
    }
    return fuzz_check_test(&test, arena, error);
}
