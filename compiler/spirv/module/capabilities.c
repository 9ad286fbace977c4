#include "compiler/spirv/module/capabilities.h"

#include "compiler/spirv/core/names.h"

enum {
    NEVER = UINT8_MAX
};

static const struct spirv_capability {
    uint16_t number;
    uint8_t in_v3dv; /* the oldest V3D on which Mesa 25.0's Vulkan driver has it */
} supported[] = {
    { SpvCapabilityMatrix, 42 },
    { SpvCapabilityShader, 42 },
    { SpvCapabilityUniformBufferArrayDynamicIndexing, NEVER },
    { SpvCapabilityStorageBufferArrayDynamicIndexing, NEVER },
    { SpvCapabilityShaderNonUniform, NEVER },
    { SpvCapabilityUniformBufferArrayNonUniformIndexing, NEVER },
    { SpvCapabilityStorageBufferArrayNonUniformIndexing, NEVER },
    { SpvCapabilityStorageBuffer16BitAccess, 42 },
    { SpvCapabilityUniformAndStorageBuffer16BitAccess, 42 },
    { SpvCapabilityStoragePushConstant16, 42 },
    { SpvCapabilityStorageBuffer8BitAccess, 42 },
    { SpvCapabilityUniformAndStorageBuffer8BitAccess, 42 },
    { SpvCapabilityStoragePushConstant8, 42 },
    { SpvCapabilityWorkgroupMemoryExplicitLayoutKHR, 42 },
    { SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR, 42 },
    { SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, 42 },
    { SpvCapabilityVulkanMemoryModel, 42 },
    { SpvCapabilityVulkanMemoryModelDeviceScope, 42 },
    { SpvCapabilityDeviceGroup, 42 },
    { SpvCapabilityDenormPreserve, 42 },
    { SpvCapabilitySignedZeroInfNanPreserve, 42 },
    { SpvCapabilityRoundingModeRTE, 42 },
    { SpvCapabilityDotProduct, 42 },
    { SpvCapabilityDotProductInputAll, 42 },
    { SpvCapabilityDotProductInput4x8Bit, 42 },
    { SpvCapabilityDotProductInput4x8BitPacked, 42 },
    { SpvCapabilityGroupNonUniform, 42 },
    { SpvCapabilityGroupNonUniformVote, 71 },
    { SpvCapabilityGroupNonUniformArithmetic, NEVER },
    { SpvCapabilityGroupNonUniformBallot, 71 },
    { SpvCapabilityGroupNonUniformShuffle, 71 },
    { SpvCapabilityGroupNonUniformShuffleRelative, 71 },
    { SpvCapabilityGroupNonUniformClustered, NEVER },
    { SpvCapabilityGroupNonUniformQuad, 71 },
    { SpvCapabilitySampled1D, 42 },
    { SpvCapabilityImage1D, 42 },
    { SpvCapabilitySampledBuffer, 42 },
    { SpvCapabilityImageBuffer, 42 },
    { SpvCapabilitySampledCubeArray, 42 },
    { SpvCapabilityImageCubeArray, 42 },
    { SpvCapabilityImageQuery, 42 },
    { SpvCapabilityImageGatherExtended, 42 },
    { SpvCapabilityStorageImageExtendedFormats, 42 },
    { SpvCapabilityStorageImageReadWithoutFormat, 42 },
    { SpvCapabilitySampledImageArrayDynamicIndexing, NEVER },
    { SpvCapabilityStorageImageArrayDynamicIndexing, NEVER },
    { SpvCapabilityUniformTexelBufferArrayDynamicIndexing, NEVER },
    { SpvCapabilityStorageTexelBufferArrayDynamicIndexing, NEVER },
    { SpvCapabilitySampledImageArrayNonUniformIndexing, NEVER },
    { SpvCapabilityStorageImageArrayNonUniformIndexing, NEVER },
    { SpvCapabilityUniformTexelBufferArrayNonUniformIndexing, NEVER },
    { SpvCapabilityStorageTexelBufferArrayNonUniformIndexing, NEVER },
    { SpvCapabilityInputAttachment, 42 },
    { SpvCapabilityGeometry, 42 },
    { SpvCapabilityGeometryPointSize, 42 },
    { SpvCapabilityShaderLayer, NEVER },
    { SpvCapabilityClipDistance, 42 },
    { SpvCapabilitySampleRateShading, 42 },
    { SpvCapabilityInterpolationFunction, 42 },
    { SpvCapabilityDerivativeControl, 42 },
    { SpvCapabilityDrawParameters, NEVER },
    { SpvCapabilityDemoteToHelperInvocation, 42 },
    { SpvCapabilityFloat16, NEVER },
    { SpvCapabilityFloat64, NEVER },
    { SpvCapabilityInt8, NEVER },
    { SpvCapabilityInt16, NEVER },
    { SpvCapabilityInt64, NEVER },
    { SpvCapabilityVariablePointers, NEVER },
    { SpvCapabilityRuntimeDescriptorArray, NEVER },
    { SpvCapabilityAtomicFloat32AddEXT, NEVER },
    { SpvCapabilityAtomicFloat32MinMaxEXT, NEVER },
    { SpvCapabilityVariablePointersStorageBuffer, 42 },
    { SpvCapabilityPhysicalStorageBufferAddresses, 42 },
    { SpvCapabilityGroupNonUniformRotateKHR, NEVER },
    { SpvCapabilityExpectAssumeKHR, 42 },
    { NEWER_CAPABILITY_REPLICATED_COMPOSITES, NEVER },
    { NEWER_CAPABILITY_FLOAT_CONTROLS_2, NEVER },
};

static const struct spirv_capability *find_supported(uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        if (supported[i].number == number)
            return &supported[i];
    return NULL;
}

void spirv_read_capability(struct spirv_reader *reader)
{
    const uint32_t number = word(reader, 1);
    spend(reader, reader->capabilities.count);
    for (uint32_t i = 0; i < reader->capabilities.count; i++)
        if (reader->capabilities.items[i] == number)
            return;
    LIST_PUSH(reader->scratch, &reader->capabilities, number);
    reader->declares_unsupported |= !find_supported(number);
}

void spirv_list_capabilities_beyond_v3dv(const struct spirv_reader *reader, struct text *needs)
{
    for (uint32_t i = 0; i < reader->capabilities.count && needs->bytes.count < ERROR_MESSAGE_BYTES; i++) {
        const uint32_t number = reader->capabilities.items[i];
        const struct spirv_capability *known = find_supported(number);
        const char *name = spirv_name(NAME_CAPABILITY, number);
        if (known && known->in_v3dv <= reader->input->options->version)
            continue;
        text_printf(needs, "%sthe capability ", needs->bytes.count ? " and " : "");
        if (name)
            text_printf(needs, "%s", name);
        else
            text_printf(needs, "number %u", number);
        if (known && known->in_v3dv != NEVER)
            text_printf(needs, " (which v3dv has only on V3D 7.1)");
    }
}

static void list_extensions(const struct spirv_reader *reader, struct text *text)
{
    for (uint32_t i = 0; i < reader->extensions.count && text->bytes.count < ERROR_MESSAGE_BYTES; i++)
        text_printf(text, "%s%.60s", i ? ", " : "; its extensions are ",
                    (const char *)(reader->input->words + reader->extensions.items[i] + 1));
}

void spirv_explain_refusal(struct spirv_reader *reader)
{
    struct error *error = reader->input->error;
    if (error->kind != ERROR_UNSUPPORTED)
        return;
    struct text names = { .arena = reader->scratch };
    uint32_t count = 0;
    for (uint32_t i = 0; i < reader->capabilities.count && names.bytes.count < ERROR_MESSAGE_BYTES; i++) {
        const uint32_t number = reader->capabilities.items[i];
        if (find_supported(number))
            continue;
        const char *name = spirv_name(NAME_CAPABILITY, number);
        text_printf(&names, "%s", count++ ? ", " : "");
        if (name)
            text_printf(&names, "%s", name);
        else
            text_printf(&names, "number %u", number);
        reader->meets_unknown |= !name;
    }
    struct text message = { .arena = reader->scratch };
    text_printf(&message, "%s", error->message);
    if (count)
        text_printf(&message, "; the module declares the unsupported %s %s", count == 1 ? "capability" : "capabilities",
                    text_string(&names));
    if (reader->meets_unknown)
        list_extensions(reader, &message);
    error_set(error, ERROR_UNSUPPORTED, "%s", text_string(&message));
}
