/* Puts a compiled program where the GPU can run it: its code, its working memory and its uniform stream.
 *
 * The compiler describes each uniform, such as "the address of buffer 2, plus 16". Here that becomes a word, from what
 * the user has bound (`runtime_bindings`) and from where the program's own regions lie (`runtime_placement`). */
#ifndef RUNTIME_PROGRAM_H
#define RUNTIME_PROGRAM_H

#include "compiler/kernel.h"
#include "runtime/pool.h"
#include "runtime/texture.h"

/* What is bound to one descriptor. */
struct runtime_descriptor {
    uint32_t address, bytes;                 /* of a uniform or storage buffer */
    uint32_t texture_record, sampler_record; /* their addresses (texture.h) */
    struct runtime_texture_facts facts;
    bool unnormalised; /* as in the sampler */
};

/* The uniforms that come from a draw's state; see kernel.h. */
struct runtime_draw_uniforms {
    float scale[2], depth_scale, depth_offset;
    uint32_t layers, base_vertex;
};

struct runtime_bindings {
    /* Gives what is bound to `wanted`, the program's descriptor of that index.
     * It is asked only for those that the code uses. */
    bool (*descriptor)(const void *context, const struct kernel_descriptor *wanted, uint32_t index,
                       struct runtime_descriptor *descriptor, struct error *error);
    const void *context;

    const void *push_constants;
    uint32_t push_bytes; /* at most KERNEL_MAX_PUSH_BYTES; zeros follow them */
    uint32_t workgroups[3];
    struct runtime_draw_uniforms draw;
};

/* GPU addresses, or 0 for none. kernel.h gives the size of each region. */
struct runtime_placement {
    uint32_t code, uniforms;
    uint32_t table, push, shared, scratch;
};

uint64_t runtime_shared_bytes(const struct kernel *kernel, const uint32_t workgroups[3]);
uint64_t runtime_scratch_bytes(const struct kernel *kernel, uint32_t qpus);

/* Room enough for all that `runtime_load_program` takes, on any board. */
uint64_t runtime_program_bytes(const struct kernel *kernel, const uint32_t workgroups[3]);

/* Fails with ERROR_INVALID, naming it, unless the address is a multiple of KERNEL_ADDRESS_ALIGNMENT other than 0. */
MUST_USE bool runtime_check_address(const char *name, uint32_t address, struct error *error);

/* Writes the uniform stream, which is aligned to 4. Fails as `runtime_check_address` does on an address that it needs,
 * or as the bindings do. */
MUST_USE bool runtime_write_uniforms(const struct kernel *kernel, const struct runtime_bindings *bindings,
                                     const struct runtime_placement *placement, void *stream, struct error *error);

/* Takes from the pool each region that the program needs and `placement` lacks, and a new uniform stream, and fills
 * them. So a caller may keep the code of an earlier run in place. */
MUST_USE bool runtime_load_program(struct runtime_pool *pool, const struct kernel *kernel,
                                   const struct runtime_bindings *bindings, struct runtime_placement *placement,
                                   struct error *error);

#endif
