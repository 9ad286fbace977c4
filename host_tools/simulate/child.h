/* The command that `simulate` runs, and the signals that come meanwhile. */
#ifndef HOST_TOOLS_SIMULATE_CHILD_H
#define HOST_TOOLS_SIMULATE_CHILD_H

#include "harness/suite/options.h"

#include <signal.h>

struct simulate_child {
    int signals; /* can be read when `simulate_child_has_ended` has something to do */
    sigset_t earlier_mask;
    pid_t process;
    bool ended;
    bool disturbed; /* a signal to end has come, and nobody has cleared this since */
    int status;     /* as a shell gives it, once it has ended or has failed to start */
};

/* From now on, the signals that would end this process wait for the child instead, so that it can tidy up. */
MUST_USE bool simulate_child_prepare(struct simulate_child *child, struct error *error);

/* Starts the command with the shim preloaded and pointed at `folder`. The caller guards the arena. */
MUST_USE bool simulate_child_start(struct simulate_child *child, const string_list *command, const char *folder,
                                   struct arena *arena, struct error *error);

/* Never waits. Passes on any signal that was sent to this process alone. */
bool simulate_child_has_ended(struct simulate_child *child);

#endif
