/* Hands a VIR program to ra/ and takes it back with registers. */
#ifndef COMPILER_ALLOCATE_ALLOCATE_H
#define COMPILER_ALLOCATE_ALLOCATE_H

#include "compiler/vir/vir.h"
#include "ra/ra.h"

enum {
    MIN_FILE_REGISTERS = 4
}; /* the payloads and the spill base lie below this */

/* The allocator's view of the program. An instruction's `client` counts the VIR instructions through all blocks. */
struct allocation {
    struct ra_target target;
    struct ra_program program;
    const struct vir_instruction **instructions; /* by `client` */
    struct ra_result result;
};

struct allocate_options {
    uint32_t file_registers;
    bool switches_at_spills; /* and not only at fills */
    struct ra_options ra;
};

/* Fails as ra_allocate does, with `allocation->result.peak` set. */
MUST_USE bool allocate_registers(const struct vir_program *vir, const struct allocate_options *options,
                                 struct arena *arena, struct allocation *allocation, struct error *error);

/* A value that lives past a fragment shader's lock is never spilled. So this copies each just before the lock, and
 * leaves only the copies to stay in registers. */
void allocate_copy_outputs(struct vir_program *vir);

/* A copy of the program, in `arena`, with registers for values, with the allocator's code, and without phis. */
void allocate_apply(const struct vir_program *vir, const struct allocation *allocation, struct arena *arena,
                    struct vir_program *allocated);

#endif
