/* Jobs: machine code with its memory, dispatch words and expected results, as text (docs/formats.md). */
#ifndef HOST_TOOLS_FORMATS_JOB_JOB_H
#define HOST_TOOLS_FORMATS_JOB_JOB_H

#include "harness/suite/test.h"

/* Fills in `test`, which comes with its name and path and nothing else, from text as `file_make_text` leaves it.
 * Fails with "PATH:LINE: cause". The caller guards the arena. */
MUST_USE bool job_parse(const char *text, struct arena *arena, struct test *test, struct error *error);

/* Writes the job that does what the script `test` does, with `kernels` compiled for `version`. Fails with
 * ERROR_UNSUPPORTED, naming the command, if a job cannot hold it. The caller guards the text's arena. */
MUST_USE bool job_write(const struct test *test, const struct kernel *kernels, enum qpu_version version,
                        struct text *job, struct error *error);

#endif
