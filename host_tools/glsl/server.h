/* The command's end of qpurig-glsl, which builds many shaders much faster than glslangValidator builds each. */
#ifndef HOST_TOOLS_GLSL_SERVER_H
#define HOST_TOOLS_GLSL_SERVER_H

#include "host_tools/glsl/protocol.h"
#include "host_tools/support/files.h"

#include <sys/types.h>

/* Start one zeroed. The program is started when it is first needed. */
struct glsl_server {
    pid_t process;
    int socket;
    bool is_busy; /* stays set if memory ran out with an answer unread, so that the next shader does not get that */
};

/* Fills in the request's sizes. Gives no reason for a failure, which may be the shader's or the program's: building it
 * with glslangValidator tells. The caller guards the arena. */
MUST_USE bool glsl_server_build(struct glsl_server *server, struct glsl_request request, const char *definitions,
                                const char *source, struct arena *arena, struct file_contents *spirv);

void glsl_server_stop(struct glsl_server *server);

#endif
