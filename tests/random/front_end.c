#include "tests/random/front_end.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

bool front_end_build(const char *glsl, enum program_stage stage, struct front_end_options options, struct arena *arena,
                     struct test_blob *spirv, struct error *error)
{
    static const glslang_stage_t stages[] = { GLSLANG_STAGE_COMPUTE, GLSLANG_STAGE_VERTEX, GLSLANG_STAGE_FRAGMENT };
    const glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .stage = stages[stage],
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = options.minor_version == 3 ? GLSLANG_TARGET_VULKAN_1_1 : GLSLANG_TARGET_VULKAN_1_2,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = options.minor_version == 3 ? GLSLANG_TARGET_SPV_1_3 : GLSLANG_TARGET_SPV_1_5,
        .code = glsl,
        .default_version = 450,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = glslang_default_resource(),
    };
    /* Never finalised: that would drop the tables of built-ins, which are what is slow to make. */
    glslang_initialize_process();
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    const bool built = glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input) &&
                       glslang_program_link(program, input.messages);
    if (built) {
        glslang_spv_options_t generating = { .disable_optimizer = !options.optimises,
                                             .optimize_size = options.optimises };
        glslang_program_SPIRV_generate_with_options(program, input.stage, &generating);
        spirv->size = (uint32_t)(4 * glslang_program_SPIRV_get_size(program));
        spirv->bytes = arena_copy(arena, glslang_program_SPIRV_get_ptr(program), spirv->size, 1);
    } else {
        error_set(error, ERROR_INVALID, "%s%s", glslang_shader_get_info_log(shader),
                  glslang_program_get_info_log(program));
    }
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return built;
}
