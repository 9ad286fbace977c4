/* The compiler's entry point: SPIR-V in, a kernel out. */
#ifndef COMPILER_COMPILE_H
#define COMPILER_COMPILE_H

#include "base/text.h"
#include "compiler/kernel.h"
#include "compiler/passes.h"
#include "ra/allocator.h"

struct specialization {
    uint32_t id, bits; /* a Boolean is 0 or 1 */
};

/* How many descriptors are bound to an array that the shader declares without a length. */
struct compile_array_length {
    uint32_t set, binding, length;
};

enum compile_dump {
    DUMP_NOTHING,
    DUMP_IR,
    DUMP_VIR,
    DUMP_ASSEMBLY,
};

struct ir_program;
struct spill_report;

/* Is shown the lowered program from which a kernel's code was made. Neither pointer outlives the call. */
struct compile_watcher {
    void (*see_lowered)(void *context, const struct ir_program *lowered, const struct kernel *kernel);
    void *context;
};

/* Zero is the default of every field but `version`. */
struct compile_options {
    enum qpu_version version;
    enum ra_allocator allocator;
    uint32_t threads;       /* 2 or 4; 0 lets the compiler choose */
    bool fixed_strategy;    /* use only row `strategy` of the ladder */
    uint32_t strategy;      /* 0 to 12 */
    uint32_t max_registers; /* caps the register file; 0 does not */
    uint32_t force_spills;  /* spill this many values, or as many as can be */
    bool no_spills;         /* fail, naming the pressure peak, rather than spill */
    bool fast;              /* keep the first attempt that succeeds */
    bool robust;            /* keep every buffer access inside its bound range */
    bool v3dv_limits;       /* refuse what Mesa's driver would */
    bool check;             /* run the IR verifier, the allocation checker and the rules validator */
    bool prints;            /* keep debugPrintfEXT, for a caller that binds its buffer (compiler/debug.h) */
    bool probes;            /* likewise, tell a checker of every access and index */
    const char *entry;      /* NULL: "main", or else the only compute entry point */
    const struct specialization *specializations; /* of two with one id, the later counts */
    uint32_t specialization_count;
    const struct kernel_alias *aliases; /* the descriptors whose bound range overlaps another's */
    uint32_t alias_count;
    const struct compile_array_length *array_lengths; /* the longest counts; an array with none has 8 */
    uint32_t array_length_count;
    uint32_t disabled_passes;    /* a PASS_BIT for each */
    enum pass_id dump_after;     /* in every attempt, also one that fails */
    enum compile_dump dump;      /* of the attempt that is kept */
    struct text *listing;        /* receives the dumps */
    struct spill_report *report; /* if not NULL, is filled in: see compiler/report/spill_report.h */
    struct compile_watcher watcher;
};

/* Compiles the module of `word_count` words, which need not be valid. All that `kernel` points to lives in `arena`;
 * working memory comes from a child of it and is given back.
 *
 * Fails with ERROR_INVALID, ERROR_UNSUPPORTED, ERROR_GPU_LIMIT, ERROR_TOO_LARGE, ERROR_REGISTERS, ERROR_NO_MEMORY or
 * ERROR_INTERNAL, and a message that names the stage and the cause. */
MUST_USE bool compile(const uint32_t *words, size_t word_count, const struct compile_options *options,
                      struct arena *arena, struct kernel *kernel, struct error *error);

#endif
