/* The line information that glslang leaves in a module, made fit for messages. */
#ifndef HOST_TOOLS_FORMATS_SOURCE_LINES_H
#define HOST_TOOLS_FORMATS_SOURCE_LINES_H

#include "harness/suite/test.h"

/* A copy of the module whose lines count from the start of the user's file, in which the shader starts at
 * `first_line`, and whose source has this name. The source's text goes, since a suite may have to pass through a UART.
 * So do the lines of included files: their code then counts as part of the line that calls it. */
struct test_blob source_lines_place(struct test_blob spirv, const char *name, uint32_t first_line, struct arena *arena);

#endif
