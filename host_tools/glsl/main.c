/* qpurig-glsl: turns one shader after another into SPIR-V, from standard input to standard output (protocol.h).
 *
 * Glslang takes some twenty times as long to start as to build a shader, so a run of many files starts it once. It is a
 * program of its own so that a shader that crashes it does not take the command along. */
#include "base/common.h"
#include "host_tools/glsl/protocol.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

static const struct {
    const char *name;
    glslang_stage_t stage;
} stages[] = {
    { "comp", GLSLANG_STAGE_COMPUTE },
    { "vert", GLSLANG_STAGE_VERTEX },
    { "geom", GLSLANG_STAGE_GEOMETRY },
    { "frag", GLSLANG_STAGE_FRAGMENT },
};

/* The caller frees it. NULL if the input ends. */
static char *read_text(uint32_t bytes)
{
    char *text = calloc((size_t)bytes + 1, 1);
    if (text && fread(text, 1, bytes, stdin) == bytes)
        return text;
    free(text);
    return NULL;
}

static glslang_input_t input_for(const struct glsl_request *request, const char *source)
{
    glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_0 | request->vulkan_minor << 12,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = GLSLANG_TARGET_SPV_1_0 | request->spirv_minor << 8,
        .code = source,
        .default_version = 100,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = glslang_default_resource(),
    };
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (!strncmp(request->stage, stages[i].name, sizeof request->stage))
            input.stage = stages[i].stage;
    return input;
}

static void answer(const struct glsl_request *request, const char *definitions, const char *source)
{
    const glslang_input_t input = input_for(request, source);
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    glslang_shader_set_preamble(shader, definitions);
    glslang_program_add_shader(program, shader);
    uint32_t size = 0;
    if (glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input) &&
        glslang_program_link(program, (int)input.messages) && glslang_program_map_io(program)) {
        glslang_spv_options_t options = { .generate_debug_info = request->line_information, .disable_optimizer = true };
        glslang_program_set_source_file(program, input.stage, "stdin");
        glslang_program_SPIRV_generate_with_options(program, input.stage, &options);
        size = (uint32_t)(sizeof(uint32_t) * glslang_program_SPIRV_get_size(program));
    }
    fwrite(&size, sizeof size, 1, stdout);
    if (size)
        fwrite(glslang_program_SPIRV_get_ptr(program), 1, size, stdout);
    fflush(stdout);
    glslang_program_delete(program);
    glslang_shader_delete(shader);
}

int main(void)
{
    struct glsl_request request;
    glslang_initialize_process();
    for (bool going = true; going && fread(&request, sizeof request, 1, stdin) == 1;) {
        char *definitions = read_text(request.definition_bytes), *source = read_text(request.source_bytes);
        going = definitions && source;
        setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = GLSL_CPU_SECONDS }, NULL);
        if (going)
            answer(&request, definitions, source);
        free(definitions);
        free(source);
    }
    _Exit(EXIT_SUCCESS); /* sparing the time to take the tables of built-ins apart */
}
