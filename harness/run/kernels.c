/* Compiling a test's kernel, with the user's entry point and constants over its own. */
#include "harness/run/aliases.h"
#include "harness/suite/test.h"

#include <spirv/unified1/spirv.h>

enum {
    MODULE_HEADER_WORDS = 5,
    FLOAT_FRACTION_LIMIT = 1 << 23,
};

/* A walk over instructions, which ends early where the module is malformed. */
struct walk {
    const uint32_t *words;
    uint32_t count, at;
};

/* The next instruction with this opcode, at least `length` words, and `value` as its word `index`; or NULL. */
static const uint32_t *find(struct walk *walk, SpvOp opcode, uint32_t length, uint32_t index, uint32_t value)
{
    while (walk->at < walk->count) {
        const uint32_t *instruction = &walk->words[walk->at];
        const uint32_t found_length = instruction[0] >> SpvWordCountShift;
        if (found_length == 0 || found_length > walk->count - walk->at)
            break;
        walk->at += found_length;
        if ((instruction[0] & SpvOpCodeMask) == opcode && found_length >= length && instruction[index] == value)
            return instruction;
    }
    return NULL;
}

static bool constant_is_float(struct test_blob spirv, uint32_t id)
{
    const struct walk start = { (const void *)spirv.bytes, spirv.size / 4, MODULE_HEADER_WORDS };
    struct walk walk = start, types = start;
    const uint32_t *decoration;
    do
        decoration = find(&walk, SpvOpDecorate, 4, 2, SpvDecorationSpecId);
    while (decoration && decoration[3] != id);
    const uint32_t *constant = decoration ? find(&walk, SpvOpSpecConstant, 3, 2, decoration[1]) : NULL;
    return constant && find(&types, SpvOpTypeFloat, 2, 1, constant[1]);
}

uint32_t test_kernel_module(const struct test_kernel *kernel, enum kernel_stage stage)
{
    if (!kernel->linkage || stage == STAGE_COMPUTE)
        return !kernel->linkage && stage == STAGE_COMPUTE ? kernel->module : TEST_NO_MODULE;
    const enum test_stage shader = stage == STAGE_FRAGMENT   ? TEST_FRAGMENT
                                   : kernel_is_vertex(stage) ? TEST_VERTEX
                                                             : TEST_GEOMETRY;
    return kernel->linkage->shaders[shader].module;
}

const char *test_source_path(const struct test *test, uint32_t index, enum kernel_stage stage)
{
    const uint32_t module = test_kernel_module(&test->kernels.items[index], stage);
    if (module >= test->modules.count)
        return test->path;
    const struct test_blob spirv = test->modules.items[module].spirv;
    struct walk lines = { (const void *)spirv.bytes, spirv.size / 4, MODULE_HEADER_WORDS }, strings = lines;
    const uint32_t *line = find(&lines, SpvOpLine, 4, 0, 4 << SpvWordCountShift | SpvOpLine);
    const uint32_t *string = line ? find(&strings, SpvOpString, 3, 1, line[1]) : NULL;
    const char *name = string ? (const char *)&string[2] : "";
    return name[0] && memchr(name, '\0', 4 * ((string[0] >> SpvWordCountShift) - 2)) ? name : test->path;
}

/* `--spec 0=2` means 2.0 to a float. As bits, such a small integer would be a denormal or a NaN. */
static struct specialization typed(struct test_blob spirv, struct specialization given)
{
    const int32_t integer = (int32_t)given.bits;
    if (integer > -FLOAT_FRACTION_LIMIT && integer < FLOAT_FRACTION_LIMIT && constant_is_float(spirv, given.id))
        given.bits = float_to_bits((float)integer);
    return given;
}

/* The shader's own constants, and then those of the options, which therefore count. */
static const struct specialization *all_constants(struct test_blob spirv, const test_specialization_list *own,
                                                  const struct compile_options *options, struct arena *arena,
                                                  uint32_t *count)
{
    *count = own->count + options->specialization_count;
    struct specialization *all = ARENA_ARRAY(arena, struct specialization, *count);
    for (uint32_t i = 0; i < *count; i++)
        all[i] = i < own->count ? own->items[i] : typed(spirv, options->specializations[i - own->count]);
    return all;
}

/* Each descriptor array is as long as the longest that a pipeline of the kernel binds there. */
static void find_array_lengths(const struct test *test, uint32_t kernel, struct arena *arena,
                               struct compile_options *options)
{
    LIST_OF(struct compile_array_length) lengths = { 0 };
    for (uint32_t i = 0; i < test->pipelines.count; i++) {
        const struct test_pipeline *pipeline = &test->pipelines.items[i];
        for (uint32_t k = 0; k < pipeline->bindings.count && pipeline->kernel == kernel; k++) {
            const struct test_binding *binding = &pipeline->bindings.items[k];
            LIST_PUSH(arena, &lengths,
                      (struct compile_array_length){ binding->set, binding->binding, binding->element + 1 });
        }
    }
    options->array_lengths = lengths.items;
    options->array_length_count = lengths.count;
}

bool test_compile(const struct test *test, uint32_t index, const struct compile_options *options, struct arena *arena,
                  struct kernel *kernel, struct error *error)
{
    const struct test_kernel *wanted = &test->kernels.items[index];
    if (wanted->linkage)
        return error_set(error, ERROR_UNSUPPORTED, "it is a graphics pipeline, and this takes only compute kernels");
    const struct test_blob spirv = test->modules.items[wanted->module].spirv;
    struct compile_options merged = *options;
    merged.prints = true;
    if (!merged.entry && wanted->entry[0])
        merged.entry = wanted->entry;
    merged.specializations =
        all_constants(spirv, &wanted->specializations, options, arena, &merged.specialization_count);
    merged.aliases = test_find_aliases(test, index, arena, &merged.alias_count);
    find_array_lengths(test, index, arena, &merged);
    return compile((const void *)spirv.bytes, spirv.size / 4, &merged, arena, kernel, error);
}

static struct graphics_shader shader_of(const struct test *test, const struct test_linkage *linkage,
                                        enum test_stage stage, const struct compile_options *options,
                                        struct arena *arena)
{
    const struct test_shader *shader = &linkage->shaders[stage];
    if (shader->module == TEST_NO_MODULE)
        return (struct graphics_shader){ 0 };
    const struct test_blob spirv = test->modules.items[shader->module].spirv;
    struct graphics_shader made = { .words = (const void *)spirv.bytes,
                                    .word_count = spirv.size / 4,
                                    .entry = shader->entry[0] ? shader->entry : NULL };
    if (linkage->unlinked && options->entry)
        made.entry = options->entry;
    made.specializations = all_constants(spirv, &shader->specializations, options, arena, &made.specialization_count);
    return made;
}

bool test_compile_programs(const struct test *test, uint32_t index, const struct compile_options *options,
                           struct arena *arena, struct graphics_pipeline *programs, struct error *error)
{
    const struct test_linkage *linkage = test->kernels.items[index].linkage;
    if (!linkage) {
        struct kernel *kernel = ARENA_NEW(arena, struct kernel);
        *programs = (struct graphics_pipeline){ .programs[STAGE_COMPUTE] = kernel };
        return test_compile(test, index, options, arena, kernel, error);
    }
    struct graphics_source source = { .vertex = shader_of(test, linkage, TEST_VERTEX, options, arena),
                                      .geometry = shader_of(test, linkage, TEST_GEOMETRY, options, arena),
                                      .fragment = shader_of(test, linkage, TEST_FRAGMENT, options, arena),
                                      .primitive = linkage->primitive,
                                      .bgra_attributes = (uint16_t)linkage->bgra_attributes,
                                      .multisampled = linkage->multisampled,
                                      .unlinked = linkage->unlinked };
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++)
        source.targets[i] = (uint8_t)linkage->targets[i];
    struct compile_options merged = *options;
    merged.prints = true;
    merged.aliases = test_find_aliases(test, index, arena, &merged.alias_count);
    find_array_lengths(test, index, arena, &merged);
    return graphics_compile(&source, &merged, arena, programs, error);
}
