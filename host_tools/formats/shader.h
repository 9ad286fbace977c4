/* Turns shader source into SPIR-V, with the programs glslangValidator and spirv-as and no optimiser. */
#ifndef HOST_TOOLS_FORMATS_SHADER_H
#define HOST_TOOLS_FORMATS_SHADER_H

#include "harness/suite/test.h"

enum shader_language {
    SHADER_GLSL,
    SHADER_ASSEMBLY,
};

struct shader_source {
    enum shader_language language;
    const char *stage;  /* of GLSL, as glslang names it: "vert", "geom" or "frag"; NULL for compute */
    const char *target; /* a TARGET_ENV of AmberScript */
    const char *text;
    const char *path;    /* of the file that holds the text */
    uint32_t first_line; /* the line of that file at which the text starts */
};

struct shader_module {
    struct shader_source source;
    struct test_blob spirv;
};

struct glsl_server;

/* Start one as `{ .arena = arena }`. It builds equal sources once. */
struct shader_builder {
    struct arena *arena;
    bool line_information;       /* GLSL modules get OpLine, with the line numbers of the user's file */
    struct glsl_server *server;  /* may be NULL */
    bool has_many;               /* shaders, so that the server is worth starting */
    string_list definitions;     /* NAME or NAME=VALUE */
    string_list include_folders; /* beside that of the source */
    LIST_OF(struct shader_module) built;
};

bool shader_target_is_known(const char *target);

/* Takes bytes that are aligned to 4 as a module, if their length can be that of one. */
MUST_USE bool shader_take_binary(const void *bytes, size_t size, struct test_blob *spirv, struct error *error);

/* Fails with ERROR_INVALID and the tool's first complaints, as "PATH:LINE: cause; line LINE: cause", or with ERROR_IO
 * if the tool cannot be run. */
MUST_USE bool shader_build(struct shader_builder *builder, const struct shader_source *source, struct test_blob *spirv,
                           struct error *error);

#endif
