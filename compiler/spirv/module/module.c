#include "compiler/spirv/module/module.h"

#include "compiler/spirv/core/decorations.h"
#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/flow/graph.h"
#include "compiler/spirv/memory/declarations.h"
#include "compiler/spirv/module/entry.h"
#include "compiler/spirv/module/read_constants.h"
#include "compiler/spirv/module/read_types.h"

#include <spirv/unified1/GLSL.std.450.h>

struct spirv_scan {
    struct spirv_entry_notes notes;
    struct spirv_function *function; /* the one that is open */
    struct text lacking;             /* capabilities */
    uint32_t lacking_count;
};

static const uint16_t supported_capabilities[] = {
    SpvCapabilityMatrix,
    SpvCapabilityShader,
    SpvCapabilityUniformBufferArrayDynamicIndexing,
    SpvCapabilityStorageBufferArrayDynamicIndexing,
    SpvCapabilityShaderNonUniform,
    SpvCapabilityUniformBufferArrayNonUniformIndexing,
    SpvCapabilityStorageBufferArrayNonUniformIndexing,
    SpvCapabilityStorageBuffer16BitAccess,
    SpvCapabilityUniformAndStorageBuffer16BitAccess,
    SpvCapabilityStoragePushConstant16,
    SpvCapabilityStorageBuffer8BitAccess,
    SpvCapabilityUniformAndStorageBuffer8BitAccess,
    SpvCapabilityStoragePushConstant8,
    SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,
    SpvCapabilityVulkanMemoryModel,
    SpvCapabilityVulkanMemoryModelDeviceScope,
    SpvCapabilityDeviceGroup,
    SpvCapabilityDenormPreserve,
    SpvCapabilitySignedZeroInfNanPreserve,
    SpvCapabilityRoundingModeRTE,
    SpvCapabilityDotProduct,
    SpvCapabilityDotProductInputAll,
    SpvCapabilityDotProductInput4x8Bit,
    SpvCapabilityDotProductInput4x8BitPacked,
    SpvCapabilityGroupNonUniform,
    SpvCapabilityGroupNonUniformVote,
    SpvCapabilityGroupNonUniformArithmetic,
    SpvCapabilityGroupNonUniformBallot,
    SpvCapabilityGroupNonUniformShuffle,
    SpvCapabilityGroupNonUniformShuffleRelative,
    SpvCapabilityGroupNonUniformClustered,
    SpvCapabilityGroupNonUniformQuad,
    SpvCapabilitySampled1D,
    SpvCapabilityImage1D,
    SpvCapabilitySampledBuffer,
    SpvCapabilityImageBuffer,
    SpvCapabilitySampledCubeArray,
    SpvCapabilityImageCubeArray,
    SpvCapabilityImageQuery,
    SpvCapabilityImageGatherExtended,
    SpvCapabilityStorageImageExtendedFormats,
    SpvCapabilityStorageImageReadWithoutFormat,
    SpvCapabilitySampledImageArrayDynamicIndexing,
    SpvCapabilityStorageImageArrayDynamicIndexing,
    SpvCapabilityUniformTexelBufferArrayDynamicIndexing,
    SpvCapabilityStorageTexelBufferArrayDynamicIndexing,
    SpvCapabilitySampledImageArrayNonUniformIndexing,
    SpvCapabilityStorageImageArrayNonUniformIndexing,
    SpvCapabilityUniformTexelBufferArrayNonUniformIndexing,
    SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,
    SpvCapabilityInputAttachment,
    SpvCapabilityGeometry,
    SpvCapabilityGeometryPointSize,
    SpvCapabilityShaderLayer,
    SpvCapabilityClipDistance,
    SpvCapabilitySampleRateShading,
    SpvCapabilityInterpolationFunction,
    SpvCapabilityDerivativeControl,
    SpvCapabilityDrawParameters,
    SpvCapabilityDemoteToHelperInvocation,
};

static void read_capability(struct spirv_reader *reader, struct spirv_scan *scan)
{
    const uint32_t capability = word(reader, 1);
    for (size_t i = 0; i < COUNT_OF(supported_capabilities); i++)
        if (supported_capabilities[i] == capability)
            return;
    if (scan->lacking.bytes.count >= ERROR_MESSAGE_BYTES)
        return;
    const char *name = spirv_name(NAME_CAPABILITY, capability);
    const char *separator = scan->lacking_count++ ? ", " : "";
    if (name)
        text_printf(&scan->lacking, "%s%s", separator, name);
    else
        text_printf(&scan->lacking, "%snumber %u", separator, capability);
}

static _Noreturn void refuse_capabilities(struct spirv_reader *reader, const struct spirv_scan *scan)
{
    reader->offset = 0;
    spirv_fail(reader, ERROR_UNSUPPORTED, "the kernel needs the unsupported %s %s",
               scan->lacking_count == 1 ? "capability" : "capabilities", text_string(&scan->lacking));
}

static void read_import(struct spirv_reader *reader)
{
    static const char non_semantic[] = "NonSemantic.";
    const char *name = spirv_string(reader, 2);
    if (strcmp(name, "GLSL.std.450") == 0)
        define(reader, word(reader, 1), DEFINED_GLSL_SET);
    else if (strncmp(name, non_semantic, sizeof non_semantic - 1) == 0)
        define(reader, word(reader, 1), DEFINED_IGNORED_SET);
    else
        spirv_fail(reader, ERROR_UNSUPPORTED, "the instruction set \"%.60s\" is not supported", name);
}

static void note_write(struct spirv_reader *reader, uint32_t pointer, uint32_t whole_value)
{
    const uint32_t root = definition(reader, pointer)->root;
    struct spirv_definition *variable = &reader->ids[root ? root : pointer];
    variable->writes = variable->writes || root || !whole_value ? 2 : 1;
    variable->stored = whole_value;
}

static void note_initialiser(struct spirv_reader *reader)
{
    if (reader->length > 4)
        note_write(reader, word(reader, 2), word(reader, 4));
}

static void scan_in_function(struct spirv_reader *reader, struct spirv_scan *scan)
{
    switch (opcode(reader)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject: {
        const uint32_t root = definition(reader, word(reader, 3))->root;
        definition(reader, word(reader, 2))->root = root ? root : reader->instruction[3];
        break;
    }
    case SpvOpVariable:
        note_initialiser(reader);
        break;
    case SpvOpStore:
        word(reader, 2);
        note_write(reader, reader->instruction[1], reader->instruction[2]);
        break;
    case SpvOpCopyMemory:
        note_write(reader, word(reader, 1), 0);
        break;
    case SpvOpFunctionCall:
        for (uint32_t i = 4; i < reader->length; i++)
            note_write(reader, word(reader, i), 0);
        break;
    case SpvOpExtInst:
        if (definition(reader, word(reader, 3))->kind == DEFINED_GLSL_SET &&
            (word(reader, 4) == GLSLstd450Modf || word(reader, 4) == GLSLstd450Frexp))
            note_write(reader, word(reader, 6), 0);
        break;
    case SpvOpLabel:
        scan->function->node_count++;
        break;
    case SpvOpLoopMerge:
        scan->function->node_count++;
        break;
    case SpvOpFunction:
        INVALID(reader, "the function before it has not ended");
    case SpvOpFunctionEnd:
        scan->function = NULL;
        break;
    default:
        break;
    }
}

static void open_function(struct spirv_reader *reader, struct spirv_scan *scan)
{
    scan->function = ARENA_NEW(reader->scratch, struct spirv_function);
    scan->function->offset = reader->offset;
    scan->function->return_type = result_type(reader);
    define(reader, word(reader, 2), DEFINED_FUNCTION)->function = scan->function;
}

static void scan_global(struct spirv_reader *reader, struct spirv_scan *scan)
{
    switch (opcode(reader)) {
    case SpvOpNop:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpString:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpExtension: /* whatever an extension adds is judged where it is used */
    case SpvOpDecorationGroup:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
        break;
    case SpvOpCapability:
        read_capability(reader, scan);
        break;
    case SpvOpExtInstImport:
        read_import(reader);
        break;
    case SpvOpExtInst:
        defined_as(reader, word(reader, 3), DEFINED_IGNORED_SET, "a non-semantic instruction set");
        break;
    case SpvOpMemoryModel:
        if (word(reader, 1) != SpvAddressingModelLogical)
            spirv_fail(reader, ERROR_UNSUPPORTED, "only the Logical addressing model is supported");
        break;
    case SpvOpEntryPoint:
        LIST_PUSH(reader->scratch, &scan->notes.entry_points, reader->offset);
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        LIST_PUSH(reader->scratch, &scan->notes.modes, reader->offset);
        break;
    case SpvOpName:
        spirv_string(reader, 2);
        definition(reader, word(reader, 1))->name = reader->offset;
        break;
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        spirv_read_decoration(reader);
        break;
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct:
    case SpvOpTypePointer:
    case SpvOpTypeFunction:
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage:
        spirv_read_type(reader);
        break;
    case SpvOpUndef:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpConstantComposite:
    case SpvOpConstantNull:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantComposite:
    case SpvOpSpecConstantOp: {
        uint32_t built_in;
        spirv_read_constant(reader);
        if (spirv_decorated(reader, word(reader, 2), SpvDecorationBuiltIn, &built_in) &&
            built_in == SpvBuiltInWorkgroupSize)
            scan->notes.workgroup_size = word(reader, 2);
        break;
    }
    case SpvOpVariable:
        spirv_declare_global(reader);
        note_initialiser(reader);
        break;
    case SpvOpFunction:
        open_function(reader, scan);
        break;
    default:
        INVALID(reader, "opcode %u cannot stand outside a function", (uint32_t)opcode(reader));
    }
}

void spirv_scan_module(struct spirv_reader *reader)
{
    const uint32_t end = reader->input->word_count;
    struct spirv_scan scan = { .lacking = { .arena = reader->scratch } };
    for (uint32_t offset = HEADER_WORDS; offset < end;) {
        const SpvOp op = seek(reader, offset);
        if (reader->length == 0)
            INVALID(reader, "its length is 0");
        if (reader->length > end - offset)
            INVALID(reader, "it has %u words, but the module ends after %u", reader->length, end - offset);
        offset += reader->length;
        if (scan.lacking_count && op != SpvOpCapability)
            break;
        if (scan.function)
            scan_in_function(reader, &scan);
        else
            scan_global(reader, &scan);
    }
    if (scan.lacking_count)
        refuse_capabilities(reader, &scan);
    if (scan.function)
        INVALID(reader, "the module ends inside a function");
    spirv_choose_entry(reader, &scan.notes);
}
