/* A valid module is read, or refused with its feature in words; and only what its entry point reaches counts. */
#include "tests/spirv/modules.h"

enum {
    UNKNOWN = 60000 /* no opcode, capability or mode has this number */
};

/* In `spirv-as`, !N is the bare word N. `unused` is a second entry point's function. */
static void assemble(struct module *module, const char *head, const char *modes, const char *globals, const char *body,
                     const char *unused)
{
    struct text text = { .arena = module->arena };
    text_printf(&text,
                "OpCapability Shader\n%s\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %%main \"main\"\n"
                "OpEntryPoint GLCompute %%other \"other\"\nOpExecutionMode %%main LocalSize 1 1 1\n"
                "OpExecutionMode %%other LocalSize 1 1 1\n%s\n%%void = OpTypeVoid\n"
                "%%signature = OpTypeFunction %%void\n%%bool = OpTypeBool\n%%uint = OpTypeInt 32 0\n"
                "%%one = OpConstant %%uint 1\n%%true = OpConstantTrue %%bool\n%s\n"
                "%%main = OpFunction %%void None %%signature\n%%a = OpLabel\n%s\nOpReturn\nOpFunctionEnd\n"
                "%%other = OpFunction %%void None %%signature\n%%b = OpLabel\n%s\nOpReturn\nOpFunctionEnd\n",
                head, modes, globals, body, unused);
    module_from_assembly(module, text_string(&text));
}

static void only_the_entry_point_counts(void **state)
{
    struct module *module = *state;
    assemble(module, "OpCapability RayQueryKHR\nOpExtension \"SPV_KHR_ray_query\"", "",
             "%query = OpTypeRayQueryKHR\n%pointer = OpTypePointer Private %query\n%q = OpVariable %pointer Private",
             "", "OpRayQueryTerminateKHR %q");
    module_must_read(module);
    module->options.entry = "other";
    module_must_refuse(module, ERROR_UNSUPPORTED, "the module declares the unsupported capability RayQueryKHR");

    module->options.entry = NULL;
    assemble(module, "", "",
             "%many = OpConstant %uint 100000\n%array = OpTypeArray %uint %many\n%zeros = OpConstantNull %array\n"
             "%whole = OpTypePointer Workgroup %array\n%part = OpTypePointer Workgroup %uint\n"
             "%s = OpVariable %whole Workgroup %zeros",
             "", "%p = OpAccessChain %part %s %one\nOpStore %p %one");
    module_must_read(module);
    assert_int_equal(module_count_ops(module, IR_BARRIER), 0);
    module->options.entry = "other";
    module_must_refuse(module, ERROR_GPU_LIMIT, "400000 bytes of shared memory");

    module->options.entry = NULL;
    assemble(module, "", "", "%none = OpSpecConstant %uint 0\n%array = OpTypeArray %uint %none", "",
             "%u = OpUndef %array");
    module_must_read(module);
    module->options.entry = "other";
    module_must_refuse(module, ERROR_UNSUPPORTED, "with these specialization constants its length is 0");
}

static void newer_than_the_headers(void **state)
{
    static const char future[] = "OpExtension \"SPV_KHR_future\"";
    struct module *module = *state;
    assemble(module, future, "OpExecutionMode %main !60000", "", "", "");
    module_must_refuse(module, ERROR_UNSUPPORTED,
                       "execution mode 60000 is not supported; its extensions are SPV_KHR_future");
    assemble(module, "", "OpExecutionMode %main !60000", "", "", "");
    module_must_refuse(module, ERROR_INVALID, "60000 is no known execution mode");

    /* A type whose opcode is unknown */
    assemble(module, "OpCapability !60000\nOpExtension \"SPV_KHR_future\"", "",
             "%new = OpTypeEvent\n%pointer = OpTypePointer Private %new\n%v = OpVariable %pointer Private", "",
             "%x = OpLoad %new %v");
    for (uint32_t i = 0; i < module->words.count; i++)
        if (module->words.items[i] == (2 << SpvWordCountShift | SpvOpTypeEvent))
            module->words.items[i] = 2 << SpvWordCountShift | UNKNOWN;
    module_must_read(module);
    module->options.entry = "other";
    module_must_refuse(module, ERROR_UNSUPPORTED, "capability number 60000; its extensions are SPV_KHR_future");
}

static void hints_and_debug_information(void **state)
{
    struct module *module = *state;
    assemble(module,
             "OpCapability ExpectAssumeKHR\nOpExtension \"SPV_KHR_expect_assume\"\n"
             "%old = OpExtInstImport \"OpenCL.DebugInfo.100\"\n"
             "%new = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"",
             "%file = OpString \"a.comp\"",
             "%line = OpConstant %uint 42\n%none = OpExtInst %void %old DebugInfoNone\n"
             "%source = OpExtInst %void %new DebugSource %file\n"
             "%pointer = OpTypePointer Workgroup %uint\n%s = OpVariable %pointer Workgroup",
             "%l = OpExtInst %void %new DebugLine %source %line %line %one %one\nOpAssumeTrueKHR %true\n"
             "%e = OpExpectKHR %uint %line %one\nOpStore %s %e",
             "");
    for (int forward = 0; forward < 2; forward++) {
        module_must_read(module);
        const struct ir_instruction *store = ir_at(&module->program, module->program.instructions.count - 1);
        assert_int_equal(store->op, IR_STORE);
        assert_int_equal(store->line, 42);
        assert_true(ir_is_constant(&module->program, store->operands[1], 42));
        for (uint32_t i = 5; i < module->words.count; i += module->words.items[i] >> SpvWordCountShift)
            if ((module->words.items[i] & SpvOpCodeMask) == SpvOpExtInst)
                module->words.items[i] += 4433 - SpvOpExtInst; /* OpExtInstWithForwardRefsKHR */
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODULE_TEST(only_the_entry_point_counts),
        MODULE_TEST(newer_than_the_headers),
        MODULE_TEST(hints_and_debug_information),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
