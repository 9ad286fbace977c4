/* Jobs: machine code with its memory, dispatch words and expected results, as text (docs/formats.md). */
#ifndef HOST_TOOLS_FORMATS_JOB_JOB_H
#define HOST_TOOLS_FORMATS_JOB_JOB_H

#include "harness/suite/test.h"

/* Fills in `test`, which comes with its name and path and nothing else, from text as `file_make_text` leaves it.
 * Fails with "PATH:LINE: cause". The caller guards the arena. */
MUST_USE bool job_parse(const char *text, struct arena *arena, struct test *test, struct error *error);

/* Where a `code`, `asm` or `kernel` line says that instructions lie. */
struct job_program {
    uint32_t address, count;
};

typedef LIST_OF(struct job_program) job_program_list;

MUST_USE bool job_parse_with_programs(const char *text, struct arena *arena, struct test *test,
                                      job_program_list *programs, struct error *error);

/* Whether a job can refer to a buffer or a kernel by that name. */
bool job_is_name(const char *text);

enum job_style {
    JOB_AS_WORDS,    /* code and uniforms are data, and each dispatch its seven words */
    JOB_AS_ASSEMBLY, /* for editing: `kernel` and `run` */
};

/* Writes the job that does what the script `test` does, with `kernels` compiled for `version`. Fails with
 * ERROR_UNSUPPORTED, naming the command, if a job cannot hold it. The caller guards the text's arena. */
MUST_USE bool job_write(const struct test *test, const struct kernel *kernels, enum qpu_version version,
                        enum job_style style, struct text *job, struct error *error);

#endif
