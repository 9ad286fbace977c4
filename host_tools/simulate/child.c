#include "host_tools/simulate/child.h"

#include "base/text.h"
#include "host_tools/support/files.h"
#include "shim/wire.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHIM_FILE "libqpurig-shim.so"

/* A shell's. */
enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_OF_SIGNAL_0 = 128,
};

bool simulate_child_prepare(struct simulate_child *child, struct error *error)
{
    static const int watched[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP };
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&set, watched[i]);
    signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, there would be no status to wait for */
    *child = (struct simulate_child){ .signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK) };
    if (child->signals < 0)
        return error_set(error, ERROR_IO, "cannot watch for signals: %s", strerror(errno));
    sigaddset(&set, SIGPIPE); /* a closed standard error must not take the GPU from the command */
    sigprocmask(SIG_BLOCK, &set, &child->earlier_mask);
    return true;
}

/* LD_PRELOAD has no way to quote a space or a colon, so a path with one goes through a link in the folder. */
static bool find_shim(const char *folder, struct arena *arena, const char **path, struct error *error)
{
    if (!file_of_product_in("lib", SHIM_FILE, arena, path, error))
        return false;
    if (!strpbrk(*path, " :"))
        return true;
    struct text link = { .arena = arena };
    text_printf(&link, "%s/" SHIM_FILE, folder);
    if (symlink(*path, text_string(&link)) != 0)
        return error_set(error, ERROR_IO, "cannot make %s: %s", text_string(&link), strerror(errno));
    *path = text_string(&link);
    return true;
}

static void append_to_variable(const char *name, const char *item, struct arena *arena)
{
    const char *earlier = getenv(name);
    struct text value = { .arena = arena };
    text_printf(&value, "%s%s%s", earlier ? earlier : "", earlier && earlier[0] ? ":" : "", item);
    setenv(name, text_string(&value), true);
}

bool simulate_child_start(struct simulate_child *child, const string_list *command, const char *folder,
                          struct arena *arena, struct error *error)
{
    const char *shim;
    if (!find_shim(folder, arena, &shim, error))
        return false;
    setenv(WIRE_FOLDER_VARIABLE, folder, true);
    append_to_variable("LD_PRELOAD", shim, arena);
    append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0", arena); /* else it refuses any preloaded library */

    char **arguments = ARENA_ARRAY(arena, char *, command->count + 1);
    memcpy(arguments, command->items, command->count * sizeof *arguments);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &child->earlier_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int cause = posix_spawnp(&child->process, arguments[0], NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    if (cause == 0)
        return true;
    child->status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    return error_set(error, ERROR_IO, "cannot run %s: %s", arguments[0], strerror(cause));
}

bool simulate_child_has_ended(struct simulate_child *child)
{
    struct signalfd_siginfo signal;
    while (!child->ended && read(child->signals, &signal, sizeof signal) == sizeof signal) {
        int status;
        if (signal.ssi_signo != SIGCHLD) {
            child->disturbed = true;
            if (signal.ssi_code != SI_KERNEL) /* a terminal's signal reaches the child by itself */
                kill(child->process, (int)signal.ssi_signo);
        } else if (waitpid(child->process, &status, WNOHANG) == child->process) {
            child->ended = true;
            child->status = WIFSIGNALED(status) ? STATUS_OF_SIGNAL_0 + WTERMSIG(status) : WEXITSTATUS(status);
        }
    }
    return child->ended;
}
