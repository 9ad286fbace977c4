/* The qpurig command: finds the verb, reads its arguments and runs it. */
#ifndef HOST_TOOLS_VERBS_COMMAND_H
#define HOST_TOOLS_VERBS_COMMAND_H

#include "host_tools/verbs/verb.h"

enum exit_status command_main(int count, char **arguments);

#endif
