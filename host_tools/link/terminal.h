/* A plain terminal program for the firmware's console. */
#ifndef HOST_TOOLS_LINK_TERMINAL_H
#define HOST_TOOLS_LINK_TERMINAL_H

#include "host_tools/link/port.h"

/* Joins the user's terminal to the port, until Ctrl-]. */
MUST_USE bool terminal_attach(struct port *port, struct error *error);

/* Types each line of standard input at the console's prompt, and prints what comes back. The firmware must be at its
 * console. Fails with ERROR_TIMEOUT if it falls silent before the next prompt. */
MUST_USE bool terminal_play(struct port *port, uint32_t silence_seconds, struct error *error);

#endif
