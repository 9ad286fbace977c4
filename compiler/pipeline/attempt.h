/* One try at taking a program from the reader's IR to registers, under one strategy. */
#ifndef COMPILER_PIPELINE_ATTEMPT_H
#define COMPILER_PIPELINE_ATTEMPT_H

#include "compiler/allocate/allocate.h"
#include "compiler/compile.h"
#include "compiler/pipeline/strategy.h"
#include "compiler/schedule/plan.h"

/* The stages that do not depend on the thread count. Attempts share them while their strategies agree. */
struct attempt_preparation {
    struct arena *arena;
    unsigned optimisations, planning; /* turned off */
    unsigned optimisations_applied, planning_applied;
    struct ir_program optimised, lowered;
    struct plan plan;
    struct kernel kernel; /* as far as lowering fills it in */
};

struct attempt {
    struct arena *arena; /* a child of the preparation's */
    const struct attempt_preparation *preparation;
    uint32_t threads, file_registers;
    uint64_t estimated_slots;      /* without spill code */
    uint64_t estimated_waits;      /* for memory, in loops; weighted as the slots are */
    uint64_t waits_at_two_threads; /* which have room for longer batches */
    bool squeezed;                 /* the registers were too few for the best schedule */
    uint32_t shortfall;            /* about how many more registers would have done without spills */
    unsigned planning_applied;
    struct vir_program vir;
    struct allocation allocation;
};

/* The registers in the file, under the user's cap. */
uint32_t attempt_file_registers(const struct compile_options *options, uint32_t threads);

/* Fills `preparation` in a new child of `arena`. */
MUST_USE bool attempt_prepare(const struct ir_program *program, const struct compile_options *options,
                              const struct strategy *strategy, struct arena *arena,
                              struct attempt_preparation *preparation, struct error *error);

/* Fails with ERROR_REGISTERS if the program does not fit; `attempt` is filled in either way. */
MUST_USE bool attempt_allocation(const struct attempt_preparation *preparation, const struct compile_options *options,
                                 const struct strategy *strategy, struct attempt *attempt, struct error *error);

#endif
