/* Runs a suite on a board, and goes on behind a test that takes the board down. */
#ifndef HOST_TOOLS_LINK_REMOTE_H
#define HOST_TOOLS_LINK_REMOTE_H

#include "host_tools/link/link.h"

/* `link_run` for a serial or TCP port. The reader sees one report, however many boots it took. */
MUST_USE bool remote_run(const struct link_options *options, const void *suite, size_t suite_bytes,
                         const struct report_reader *reader, struct error *error);

#endif
