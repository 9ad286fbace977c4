/* Reads a SPIR-V module into the IR. */
#ifndef COMPILER_SPIRV_READER_H
#define COMPILER_SPIRV_READER_H

#include "compiler/compile.h"
#include "compiler/ir/ir.h"
#include "compiler/spirv/core/target.h"

/* Specializes the entry point, inlines its calls and splits all values into words. The program has no phis: all that
 * crosses a construct's edge goes through local objects, which the optimiser promotes. The program and its module
 * live in `arena`, and the caller has set a guard on it.
 *
 * The module need not be valid. Fails with ERROR_INVALID, ERROR_UNSUPPORTED, ERROR_GPU_LIMIT or ERROR_TOO_LARGE. */
MUST_USE bool spirv_read(const uint32_t *words, size_t word_count, const struct compile_options *options,
                         struct arena *arena, struct ir_program *program, struct error *error);

/* The same for an entry point of any stage. A graphics shader's outputs are left for compiler/link. */
MUST_USE bool spirv_read_stage(const uint32_t *words, size_t word_count, struct spirv_target target,
                               const struct compile_options *options, struct arena *arena, struct ir_program *program,
                               struct error *error);

#endif
