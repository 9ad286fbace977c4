/* What the command and the program qpurig-glsl say to each other.
 *
 * A request is this header, the macros' definitions as GLSL, and the shader. The answer is a 32-bit size and that many
 * bytes of SPIR-V; none if the shader does not build. */
#ifndef HOST_TOOLS_GLSL_PROTOCOL_H
#define HOST_TOOLS_GLSL_PROTOCOL_H

#include <stdint.h>

enum {
    GLSL_CPU_SECONDS = 10 /* for one shader, after which the program ends */
};

struct glsl_request {
    char stage[8];                      /* as in a file's extension */
    uint32_t vulkan_minor, spirv_minor; /* of the versions 1.x */
    uint32_t line_information;
    uint32_t definition_bytes, source_bytes;
};

#endif
