/* A compiled kernel: its code, and all that a driver needs in order to run it. */
#ifndef COMPILER_KERNEL_H
#define COMPILER_KERNEL_H

#include "base/common.h"
#include "qpu/version.h"

/* The limits of the GPU, as Mesa states them. */
enum {
    KERNEL_MAX_INVOCATIONS = 256,
    KERNEL_MAX_SHARED_BYTES = 16384,
    KERNEL_MAX_PUSH_BYTES = 128,
    KERNEL_MAX_STORAGE_BUFFERS = 8,
};

/* Every address that a driver supplies is a multiple of this, and 4 mapped bytes follow each region. */
enum {
    KERNEL_ADDRESS_ALIGNMENT = 16
};

/* One descriptor that the kernel may use. The elements of a descriptor array are consecutive entries. */
struct kernel_buffer {
    uint32_t set, binding, element;
    bool storage; /* else a uniform buffer */
};

/* The driver writes each word of the uniform stream as (what `kind` names) + `addend`. */
enum kernel_uniform_kind {
    UNIFORM_CONSTANT,        /* 0 */
    UNIFORM_BUFFER_ADDRESS,  /* of buffers[index], with any dynamic offset added */
    UNIFORM_BUFFER_BYTES,    /* the size of the range bound to buffers[index] */
    UNIFORM_PUSH_WORD,       /* the 32-bit word number `index` of the push constants */
    UNIFORM_PUSH_ADDRESS,    /* of a copy of the push constants, KERNEL_MAX_PUSH_BYTES long */
    UNIFORM_GROUP_COUNT,     /* the number of workgroups along axis `index` */
    UNIFORM_SHARED_ADDRESS,  /* of shared_bytes x min(workgroups, KERNEL_MAX_SHARED_SLOTS) bytes */
    UNIFORM_SCRATCH_ADDRESS, /* of scratch_bytes x 4 x QPUs bytes */
    UNIFORM_TABLE_ADDRESS,   /* of a copy of `table` */
};

enum {
    KERNEL_MAX_SHARED_SLOTS = 1024
};

struct kernel_uniform {
    enum kernel_uniform_kind kind;
    uint32_t index, addend;
};

/* What an instruction is there for, so that a run can count the spills and fills that it executes. */
enum kernel_mark {
    MARK_NONE,
    MARK_SPILL, /* launches the store of a spill */
    MARK_FILL,  /* launches the load of a fill */
};

/* Static counts, named as in Mesa's shader-db line. */
struct kernel_statistics {
    uint32_t loops, max_temps, spills, fills, sfu_stalls, nops;
    uint32_t rematerialisations;
    uint32_t spill_bytes, array_bytes; /* the two parts of scratch_bytes */
};

/* One try at allocating registers. */
struct kernel_attempt {
    uint32_t row, threads;
    const char *strategy; /* what the row changes, in a few words */
    const char *outcome;  /* "kept", "outdone", "did not fit" or "skipped" */
    uint32_t spills, fills;
};

struct kernel {
    enum qpu_version version;
    const uint64_t *code;
    const uint8_t *marks; /* an enum kernel_mark per instruction */
    uint32_t code_count;
    const struct kernel_uniform *uniforms;
    uint32_t uniform_count;
    const struct kernel_buffer *buffers;
    uint32_t buffer_count;
    const uint32_t *table; /* constant arrays that are indexed at run time */
    uint32_t table_count;

    uint32_t workgroup_size[3];
    uint32_t threads; /* 2 or 4 */
    bool single_segment;
    bool uses_barrier, uses_subgroups;
    bool packs_workgroups;  /* a supergroup may hold several workgroups; if false it must hold one */
    uint32_t shared_bytes;  /* per workgroup; a multiple of 16 */
    uint32_t scratch_bytes; /* per thread of 16 lanes */
    uint32_t push_bytes;

    struct kernel_statistics statistics;
    const struct kernel_attempt *attempts;
    uint32_t attempt_count;
};

#endif
