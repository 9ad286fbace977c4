/* The two ends of compiling one program, of any stage. Between them comes `ladder_climb`. */
#ifndef COMPILER_PIPELINE_PROGRAM_H
#define COMPILER_PIPELINE_PROGRAM_H

#include "compiler/pipeline/ladder.h"
#include "compiler/spirv/reader.h"

MUST_USE bool program_check_options(const struct compile_options *options, struct error *error);

/* Reads the module into `work`, and notes the options' aliases in it. */
MUST_USE bool program_read(const uint32_t *words, size_t word_count, struct spirv_target target,
                           const struct compile_options *options, struct arena *work, struct ir_program *program,
                           struct error *error);

/* What each thread of the ladder's best attempt needs for its arrays and its spills. */
uint32_t program_scratch_bytes(const struct ladder_result *ladder);

/* Makes a kernel in `arena` of that attempt, whose threads lie at least `scratch_bytes` apart in scratch memory. Runs
 * the checkers, and adds the listing and the report, as the options ask. */
MUST_USE bool program_emit(const struct ladder_result *ladder, const struct compile_options *options,
                           uint32_t scratch_bytes, struct arena *arena, struct kernel *kernel, struct error *error);

#endif
