#include "host_tools/glsl/server.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* It is not built where glslang's library is too old. */
static bool start(struct glsl_server *server, struct arena *arena)
{
    const char *path;
    struct error absent;
    int ends[2];
    posix_spawn_file_actions_t actions;
    if (!file_of_product_in("lib", "qpurig-glsl", arena, &path, &absent) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const bool started =
        posix_spawn(&server->process, path, &actions, NULL, (char *const[]){ (char *)path, NULL }, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    server->socket = ends[0];
    if (!started) {
        close(ends[0]);
        server->process = 0;
    }
    return started;
}

void glsl_server_stop(struct glsl_server *server)
{
    if (!server->process)
        return;
    close(server->socket);
    kill(server->process, SIGKILL);
    waitpid(server->process, NULL, 0);
    server->process = 0;
}

static bool give(const struct glsl_server *server, const void *bytes, size_t size)
{
    return send(server->socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool take(const struct glsl_server *server, void *bytes, size_t size)
{
    return size == 0 || recv(server->socket, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

bool glsl_server_build(struct glsl_server *server, struct glsl_request request, const char *definitions,
                       const char *source, struct arena *arena, struct file_contents *spirv)
{
    if (!server->process && !start(server, arena))
        return false;
    request.definition_bytes = (uint32_t)strlen(definitions);
    request.source_bytes = (uint32_t)strlen(source);
    uint32_t size = 0;
    bool answered = !server->is_busy;
    server->is_busy = true;
    answered = answered && give(server, &request, sizeof request) &&
               give(server, definitions, request.definition_bytes) && give(server, source, request.source_bytes) &&
               take(server, &size, sizeof size) && size <= FILE_MAX_BYTES;
    if (answered) {
        *spirv = (struct file_contents){ arena_zeroed(arena, (size_t)size + 1, 1), size };
        answered = take(server, spirv->bytes, size);
    }
    server->is_busy = false;
    if (!answered)
        glsl_server_stop(server);
    return answered && size;
}
