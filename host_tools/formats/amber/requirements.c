/* What a script asks of the device. A request only lets the script in: the capabilities of its modules still decide. */
#include "host_tools/formats/amber/parser.h"

static const char features[] =
    "shaderStorageBufferArrayDynamicIndexing shaderUniformBufferArrayDynamicIndexing "
    "vertexPipelineStoresAndAtomics fragmentStoresAndAtomics geometryShader sampleRateShading fillModeNonSolid "
    "largePoints wideLines independentBlend depthClamp depthBiasClamp depthBounds imageCubeArray samplerAnisotropy "
    "fullDrawIndexUint32 shaderClipDistance shaderTessellationAndGeometryPointSize shaderImageGatherExtended "
    "shaderStorageImageExtendedFormats shaderStorageImageReadWithoutFormat IndexTypeUint8Features.indexTypeUint8 "
    "shaderFloat64 shaderInt64 shaderInt16 Float16Int8Features.shaderFloat16 Float16Int8Features.shaderInt8 "
    "VariablePointerFeatures.variablePointers VariablePointerFeatures.variablePointersStorageBuffer "
    "BufferDeviceAddressFeatures.bufferDeviceAddress DescriptorIndexingFeatures.runtimeDescriptorArray "
    "SubgroupSupportedStages.vertex SubgroupSupportedStages.geometry SubgroupSupportedStages.fragment "
    "Storage8BitFeatures.storageBuffer8BitAccess Storage8BitFeatures.uniformAndStorageBuffer8BitAccess "
    "Storage8BitFeatures.storagePushConstant8 Storage16BitFeatures.storageBuffer16BitAccess "
    "Storage16BitFeatures.uniformAndStorageBuffer16BitAccess Storage16BitFeatures.storagePushConstant16 "
    "VulkanMemoryModelFeatures.vulkanMemoryModel VulkanMemoryModelFeatures.vulkanMemoryModelDeviceScope "
    "ZeroInitializeWorkgroupMemoryFeatures.shaderZeroInitializeWorkgroupMemory "
    "SubgroupSizeControl.subgroupSizeControl SubgroupSizeControl.computeFullSubgroups SubgroupSupportedStages.compute "
    "SubgroupSupportedOperations.basic SubgroupSupportedOperations.vote SubgroupSupportedOperations.arithmetic "
    "SubgroupSupportedOperations.ballot SubgroupSupportedOperations.shuffle "
    "ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes "
    "SubgroupSupportedOperations.shuffleRelative SubgroupSupportedOperations.clustered "
    "SubgroupSupportedOperations.quad";

static const char properties[] = "FloatControlsProperties.shaderSignedZeroInfNanPreserveFloat32 "
                                 "FloatControlsProperties.shaderSignedZeroInfNanPreserveFloat16 "
                                 "FloatControlsProperties.shaderSignedZeroInfNanPreserveFloat64 "
                                 "FloatControlsProperties.shaderDenormPreserveFloat16 "
                                 "FloatControlsProperties.shaderDenormPreserveFloat64 "
                                 "FloatControlsProperties.shaderRoundingModeRTEFloat64 "
                                 "FloatControlsProperties.shaderRoundingModeRTEFloat32 "
                                 "FloatControlsProperties.shaderRoundingModeRTEFloat16";

static const char extensions[] =
    "VK_KHR_8bit_storage VK_KHR_16bit_storage VK_KHR_storage_buffer_storage_class VK_KHR_vulkan_memory_model "
    "VK_KHR_zero_initialize_workgroup_memory VK_KHR_workgroup_memory_explicit_layout VK_KHR_shader_float_controls "
    "VK_KHR_shader_integer_dot_product VK_KHR_shader_non_semantic_info VK_KHR_shader_terminate_invocation "
    "VK_KHR_shader_expect_assume VK_KHR_shader_relaxed_extended_instruction VK_KHR_spirv_1_4 VK_KHR_variable_pointers "
    "VK_KHR_relaxed_block_layout VK_KHR_uniform_buffer_standard_layout VK_EXT_scalar_block_layout "
    "VK_EXT_subgroup_size_control VK_KHR_get_physical_device_properties2 VK_KHR_maintenance1 VK_KHR_maintenance2 "
    "VK_KHR_maintenance3 VK_KHR_maintenance4 VK_KHR_maintenance5 "
    "VK_EXT_index_type_uint8 VK_KHR_index_type_uint8 VK_EXT_primitive_topology_list_restart "
    "VK_EXT_shader_demote_to_helper_invocation VK_KHR_sampler_mirror_clamp_to_edge VK_EXT_4444_formats "
    "VK_KHR_shader_float16_int8 VK_KHR_buffer_device_address VK_EXT_descriptor_indexing VK_EXT_shader_atomic_float "
    "VK_KHR_shader_subgroup_extended_types VK_KHR_shader_maximal_reconvergence VK_KHR_shader_float_controls2 "
    "VK_KHR_shader_subgroup_uniform_control_flow VK_KHR_shader_subgroup_rotate VK_EXT_shader_replicated_composites "
    "VK_EXT_shader_atomic_float2";

static bool read_requirement(struct amber_parser *parser, const char *kind, const char *offered)
{
    struct word name;
    return scan_needed_word(&parser->scanner, "a name", &name) &&
           (word_is_among(name, offered) ||
            scan_fail(&parser->scanner, ERROR_UNSUPPORTED,
                      "the script needs the %s " WORD_FORMAT ", which is not supported", kind, WORD_ARGUMENTS(name)));
}

bool amber_read_device_feature(struct amber_parser *parser)
{
    parser->computes_in_halves |= word_is(scan_peek_word(&parser->scanner), "Float16Int8Features.shaderFloat16");
    if (!scan_keyword(&parser->scanner, "robustBufferAccess"))
        return read_requirement(parser, "feature", features);
    LIST_PUSH(parser->arena, &parser->test->settings, (struct option_setting){ "robust", "on" });
    return true;
}

bool amber_read_device_property(struct amber_parser *parser)
{
    return read_requirement(parser, "property", properties);
}

bool amber_read_device_extension(struct amber_parser *parser)
{
    return read_requirement(parser, "extension", extensions);
}

bool amber_read_instance_extension(struct amber_parser *parser)
{
    struct word name;
    return scan_needed_word(&parser->scanner, "a name", &name);
}

/* The fence timeout is meant for a real GPU, so it may lengthen the deadline, but not shorten it. */
bool amber_read_set(struct amber_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t milliseconds = 0;
    if (!scan_needed_keyword(scanner, "ENGINE_DATA") || !scan_needed_keyword(scanner, "fence_timeout_ms") ||
        !scan_number(scanner, "a number of milliseconds", &milliseconds))
        return false;
    if (milliseconds > OPTIONS_DEFAULT_TIMEOUT_MS) {
        struct text seconds = { .arena = parser->arena };
        text_printf(&seconds, "%u", divide_up(min_u32(milliseconds, OPTIONS_MAX_TIMEOUT_MS), 1000));
        LIST_PUSH(parser->arena, &parser->test->settings, (struct option_setting){ "timeout", text_string(&seconds) });
    }
    return true;
}
