#include "tests/spirv/modules.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ARENA_LIMIT = 512 << 20,
    BOUND = 3,
};

int module_create(void **state)
{
    struct module *module = calloc(1, sizeof *module);
    if (module)
        module->arena = arena_create(ARENA_LIMIT);
    *state = module;
    return module && module->arena ? 0 : -1;
}

int module_destroy(void **state)
{
    struct module *module = *state;
    arena_destroy(module->arena);
    free(module);
    return 0;
}

/* `tool` reads standard input, and wants the name of its output last. */
static void run_tool(struct module *module, const char *tool, const char *prefix, const char *source)
{
    char path[] = "module-XXXXXX";
    const int descriptor = mkstemp(path);
    assert_true(descriptor >= 0);
    close(descriptor);
    struct text command = { .arena = module->arena };
    text_printf(&command, "%s %s", tool, path);
    FILE *input = popen(text_string(&command), "w");
    assert_non_null(input);
    assert_true(fprintf(input, "%s%s", prefix, source) > 0);
    const int status = pclose(input);
    FILE *output = fopen(path, "rb");
    unlink(path);
    if (status != 0 || !output)
        fail_msg("%s fails on:\n%s", tool, source);
    module->words.count = 0;
    for (uint32_t word; fread(&word, sizeof word, 1, output) == 1;)
        LIST_PUSH(module->arena, &module->words, word);
    assert_int_equal(fclose(output), 0);
}

void module_from_glsl(struct module *module, const char *source)
{
    run_tool(module, "glslangValidator --quiet --target-env spirv1.5 -V -g --stdin -S comp -o", "#version 450\n",
             source);
}

void module_from_assembly(struct module *module, const char *source)
{
    run_tool(module, "spirv-as --target-env spv1.6 - -o", "", source);
}

uint32_t module_new_id(struct module *module)
{
    return module->words.items[BOUND]++;
}

void module_add(struct module *module, SpvOp op, const uint32_t *operands, size_t count)
{
    LIST_PUSH(module->arena, &module->words, (uint32_t)(count + 1) << SpvWordCountShift | op);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(module->arena, &module->words, operands[i]);
}

void module_begin(struct module *module)
{
    const uint32_t header[] = { SpvMagicNumber, 0x10300, 0, ID_BLOCK_POINTER + 1, 0 };
    uint32_t name;
    memcpy(&name, "main", sizeof name);
    module->words.count = 0;
    for (size_t i = 0; i < COUNT_OF(header); i++)
        LIST_PUSH(module->arena, &module->words, header[i]);
    ADD(module, SpvOpCapability, SpvCapabilityShader);
    ADD(module, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    ADD(module, SpvOpEntryPoint, SpvExecutionModelGLCompute, ID_MAIN, name, 0);
    ADD(module, SpvOpExecutionMode, ID_MAIN, SpvExecutionModeLocalSize, 1, 1, 1);
    ADD(module, SpvOpDecorate, ID_ARRAY, SpvDecorationArrayStride, 4);
    ADD(module, SpvOpDecorate, ID_BLOCK, SpvDecorationBlock);
    ADD(module, SpvOpMemberDecorate, ID_BLOCK, 0, SpvDecorationOffset, 0);
    ADD(module, SpvOpTypeVoid, ID_VOID);
    ADD(module, SpvOpTypeFunction, ID_MAIN_TYPE, ID_VOID);
    ADD(module, SpvOpTypeBool, ID_BOOL);
    ADD(module, SpvOpTypeInt, ID_UINT, 32, 0);
    ADD(module, SpvOpConstant, ID_UINT, ID_ZERO, 0);
    ADD(module, SpvOpTypeRuntimeArray, ID_ARRAY, ID_UINT);
    ADD(module, SpvOpTypeStruct, ID_BLOCK, ID_ARRAY);
    ADD(module, SpvOpTypePointer, ID_BLOCK_POINTER, SpvStorageClassStorageBuffer, ID_BLOCK);
    ADD(module, SpvOpTypePointer, ID_WORD_POINTER, SpvStorageClassStorageBuffer, ID_UINT);
    ADD(module, SpvOpVariable, ID_BLOCK_POINTER, ID_BUFFER, SpvStorageClassStorageBuffer);
}

static bool read_and_verify(void *context, struct error *error)
{
    struct module *module = context;
    /* A copy of the exact size, so that a sanitizer sees a read past the end. */
    const uint32_t *words = arena_copy(module->arena, module->words.items, module->words.count, sizeof *words);
    if (!spirv_read(words, module->words.count, &module->options, module->arena, &module->program, error))
        return false;
    if (!ir_verify(&module->program, module->arena, error))
        fail_msg("%s", error->message);
    return true;
}

bool module_read(struct module *module)
{
    return arena_guard(module->arena, read_and_verify, module, &module->error);
}

void module_must_read(struct module *module)
{
    if (!module_read(module))
        fail_msg("%s", module->error.message);
}

void module_must_refuse(struct module *module, enum error_kind kind, const char *cause)
{
    if (module_read(module))
        fail_msg("the module was read, but should be refused with \"%s\"", cause);
    assert_contains(module->error.message, cause);
    assert_int_equal(module->error.kind, kind);
}

uint32_t module_count_ops(const struct module *module, enum ir_op op)
{
    uint32_t count = 0;
    for (ir_value value = 0; value < module->program.instructions.count; value++)
        count += ir_at(&module->program, value)->op == op;
    return count;
}
