/* qpurig's compiler as a library: a SPIR-V compute kernel in; QPU code, uniforms and dispatch words out.
 *
 * It touches no hardware and keeps no global state. Give it 1 MiB of stack. Zero is the default of every input field,
 * unless noted.
 *
 * Of the C library it needs: malloc, calloc, free, setjmp, longjmp, snprintf, vsnprintf, qsort, the mem and
 * str functions of <string.h>, frexp, ldexp, and abort, which only a bug of its own can reach. */
#ifndef QPURIG_H
#define QPURIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum qpurig_status {
    QPURIG_OK,
    QPURIG_INVALID,     /* a malformed module, or a wrong argument */
    QPURIG_UNSUPPORTED, /* the kernel needs a capability that the compiler lacks */
    QPURIG_LIMIT,       /* it is beyond a limit of the GPU or of the compiler */
    QPURIG_NO_MEMORY,
    QPURIG_INTERNAL, /* a bug of the compiler's, which its own checkers caught */
};

struct qpurig_error {
    enum qpurig_status status;
    char message[512];
};

struct qpurig_specialization {
    uint32_t id, bits; /* a Boolean is 0 or 1 */
};

struct qpurig_options {
    uint32_t v3d;      /* 42 for a Pi 4, 71 for a Pi 5; no default */
    const char *entry; /* by default "main", or else the only compute entry point */
    const struct qpurig_specialization *specializations;
    uint32_t specialization_count;
    uint32_t threads;    /* 2 or 4 on each QPU; by default the compiler chooses */
    bool robust;         /* keep every buffer access inside its buffer */
    size_t memory_limit; /* in bytes; by default 256 MiB */
};

/* A descriptor that the kernel may use. */
struct qpurig_descriptor {
    uint32_t set, binding, element;
    bool storage; /* else a uniform buffer */
};

struct qpurig_kernel {
    const uint64_t *code; /* ends with the padding that the GPU may read ahead into */
    uint32_t code_bytes;
    const uint32_t *table; /* constants that the code reads from memory */
    uint32_t table_bytes;
    uint32_t uniform_bytes;
    const struct qpurig_descriptor *descriptors;
    uint32_t descriptor_count;
    uint32_t push_bytes;
    uint32_t workgroup_size[3];
    uint32_t threads, instructions, spills, fills;
};

/* Returns NULL and fills in `error` if it fails. The module need not be valid, and is not needed afterwards. */
const struct qpurig_kernel *qpurig_compile(const uint32_t *spirv, size_t word_count,
                                           const struct qpurig_options *options, struct qpurig_error *error);

/* The same, for a kernel that will be given the same memory through several descriptors, as in work done in place.
 * `aliases` lists all whose ranges overlap; `storage` is ignored. Without it, the code takes a uniform buffer, or one
 * that the shader declares `readonly`, to stay as it is while the job runs, and a `restrict` one to overlap no other.
 */
const struct qpurig_kernel *qpurig_compile_aliased(const uint32_t *spirv, size_t word_count,
                                                   const struct qpurig_options *options,
                                                   const struct qpurig_descriptor *aliases, uint32_t alias_count,
                                                   struct qpurig_error *error);

/* Accepts NULL. */
void qpurig_free(const struct qpurig_kernel *kernel);

struct qpurig_buffer {
    uint32_t address, bytes;
};

/* All addresses are the GPU's. Each is a multiple of 16, and at least 4 mapped bytes follow each region. A region of
 * no bytes needs no address, except the uniforms. */
struct qpurig_launch {
    uint32_t qpus, revision; /* from CORE_IDENT1 and HUB_IDENT3; no default */
    uint32_t workgroups[3];  /* 1 to 65535 */

    const struct qpurig_buffer *buffers; /* one for each of the kernel's descriptors, in their order */
    const void *push_constants;          /* the kernel's `push_bytes` */

    uint32_t code_address, table_address; /* of the caller's copies */
    uint32_t uniform_address;
    uint32_t push_address;                    /* of 128 bytes that start with a copy of the push constants */
    uint32_t shared_address, scratch_address; /* of as many bytes as the two functions below give, with any contents */
};

/* These read only `qpus` and `workgroups`. */
uint64_t qpurig_shared_bytes(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch);
uint64_t qpurig_scratch_bytes(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch);

/* Writes the kernel's `uniform_bytes` to `uniforms`, which the GPU is to see at `uniform_address`, and the values of
 * the registers CSD_QUEUED_CFG0 to CFG6. Write CFG0 last, since that starts the job, and on V3D 7.1 first CFG7 = 0. */
bool qpurig_prepare(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch, uint32_t *uniforms,
                    uint32_t dispatch[7], struct qpurig_error *error);

#ifdef __cplusplus
}
#endif

#endif
