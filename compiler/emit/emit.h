/* Turns an allocated program into instruction words and a uniform stream. */
#ifndef COMPILER_EMIT_EMIT_H
#define COMPILER_EMIT_EMIT_H

#include "compiler/vir/vir.h"

struct emit_options {
    uint32_t threads;
    uint32_t spill_slots;
    uint32_t repack_registers;    /* of the file, that repacking may use; 0 leaves the code as it is first packed */
    uint32_t least_scratch_bytes; /* what the other programs of a pipeline need, as all share one stride */
    bool switches_at_spills;      /* after every spill, and for each fill alone */
    bool shares_switches;         /* a load may be launched in front of an earlier one's switch */
};

/* Fills in the code, lines, uniforms, scratch size and counts of `kernel`, whose `array_bytes` is set, from `arena`.
 * Changes `program`. Fails with ERROR_INTERNAL. */
MUST_USE bool emit_kernel(struct vir_program *program, const struct emit_options *options, struct arena *arena,
                          struct kernel *kernel, struct error *error);

/* The assembly, with the uniform that each instruction takes. */
void emit_print_kernel(const struct kernel *kernel, struct text *text);

/* Runs the rules validator on the code that was made of `source`. */
MUST_USE bool emit_validate_kernel(const struct kernel *kernel, const struct vir_program *source, struct arena *scratch,
                                   struct error *error);

#endif
