/* The public interface to compute kernels, in terms of the compiler's own. */
#include "library/internal.h"

#include "hal/v3d/chip.h"
#include "runtime/compute.h"

#include <stdio.h>

enum {
    DEFAULT_MEMORY_LIMIT = 256 << 20,
    CODE_PADDING_WORDS = RUNTIME_CODE_PADDING_BYTES / sizeof(uint64_t),
};

struct compiled {
    struct qpurig_kernel public; /* first, so that its address is ours */
    struct kernel kernel;
    struct arena *arena;
};

struct request {
    const uint32_t *spirv;
    size_t word_count;
    const struct qpurig_options *options;
    const struct qpurig_descriptor *aliases;
    uint32_t alias_count;
    struct arena *arena;
    struct compiled *compiled;
};

bool library_publish_error(const struct error *error, struct qpurig_error *published)
{
    static const enum qpurig_status statuses[] = {
        [ERROR_INVALID] = QPURIG_INVALID, [ERROR_UNSUPPORTED] = QPURIG_UNSUPPORTED,
        [ERROR_GPU_LIMIT] = QPURIG_LIMIT, [ERROR_TOO_LARGE] = QPURIG_LIMIT,
        [ERROR_REGISTERS] = QPURIG_LIMIT, [ERROR_NO_MEMORY] = QPURIG_NO_MEMORY,
    };
    const bool known = error->kind < COUNT_OF(statuses) && statuses[error->kind] != QPURIG_OK;
    published->status = known ? statuses[error->kind] : QPURIG_INTERNAL;
    snprintf(published->message, sizeof published->message, "%s", error->message);
    return false;
}

static void publish_kernel(struct compiled *compiled)
{
    const struct kernel *kernel = &compiled->kernel;
    const uint32_t words = kernel->code_count + CODE_PADDING_WORDS;
    uint64_t *code = ARENA_UNINITIALISED(compiled->arena, uint64_t, words);
    for (uint32_t i = 0; i < words; i++)
        code[i] = i < kernel->code_count ? kernel->code[i] : v3d_chip(kernel->version)->nop;
    struct qpurig_descriptor *descriptors =
        ARENA_ARRAY(compiled->arena, struct qpurig_descriptor, kernel->descriptor_count);
    for (uint32_t i = 0; i < kernel->descriptor_count; i++) {
        const struct kernel_descriptor *buffer = &kernel->descriptors[i];
        descriptors[i] = (struct qpurig_descriptor){ buffer->set, buffer->binding, buffer->element,
                                                     buffer->kind == DESCRIPTOR_STORAGE_BUFFER };
    }
    compiled->public = (struct qpurig_kernel){
        .code = code,
        .code_bytes = 8 * words,
        .table = kernel->table,
        .table_bytes = 4 * kernel->table_count,
        .uniform_bytes = 4 * kernel->uniform_count,
        .descriptors = descriptors,
        .descriptor_count = kernel->descriptor_count,
        .push_bytes = kernel->push_bytes,
        .workgroup_size = { kernel->workgroup_size[0], kernel->workgroup_size[1], kernel->workgroup_size[2] },
        .threads = kernel->threads,
        .instructions = kernel->code_count,
        .spills = kernel->statistics.spills,
        .fills = kernel->statistics.fills,
    };
}

struct arena *library_create_arena(const struct qpurig_options *options)
{
    return arena_create(options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT);
}

const struct specialization *library_take_constants(const struct qpurig_specialization *given, uint32_t count,
                                                    struct arena *arena)
{
    struct specialization *constants = ARENA_ARRAY(arena, struct specialization, count);
    for (uint32_t i = 0; i < count; i++)
        constants[i] = (struct specialization){ given[i].id, given[i].bits };
    return constants;
}

bool library_take_options(const struct qpurig_options *given, struct arena *arena, struct compile_options *options,
                          struct error *error)
{
    *options = (struct compile_options){
        .version = (enum qpu_version)given->v3d,
        .threads = given->threads,
        .robust = given->robust,
        .check = true,
        .entry = given->entry,
        .specializations = library_take_constants(given->specializations, given->specialization_count, arena),
        .specialization_count = given->specialization_count,
    };
    if (given->v3d != QPU_V42 && given->v3d != QPU_V71)
        return error_set(error, ERROR_INVALID, "v3d is %u; it takes 42 or 71", given->v3d);
    return given->threads == 0 || given->threads == 2 || given->threads == 4 ||
           error_set(error, ERROR_INVALID, "threads is %u; it takes 0, 2 or 4", given->threads);
}

static bool compile_request(void *context, struct error *error)
{
    struct request *request = context;
    struct compile_options options;
    if (!library_take_options(request->options, request->arena, &options, error))
        return false;
    struct kernel_alias *aliases = ARENA_ARRAY(request->arena, struct kernel_alias, request->alias_count);
    for (uint32_t i = 0; i < request->alias_count; i++)
        aliases[i] =
            (struct kernel_alias){ request->aliases[i].set, request->aliases[i].binding, request->aliases[i].element };
    options.aliases = aliases;
    options.alias_count = request->alias_count;
    request->compiled = ARENA_NEW(request->arena, struct compiled);
    request->compiled->arena = request->arena;
    if (!compile(request->spirv, request->word_count, &options, request->arena, &request->compiled->kernel, error))
        return false;
    publish_kernel(request->compiled);
    return true;
}

const struct qpurig_kernel *qpurig_compile(const uint32_t *spirv, size_t word_count,
                                           const struct qpurig_options *options, struct qpurig_error *error)
{
    return qpurig_compile_aliased(spirv, word_count, options, NULL, 0, error);
}

const struct qpurig_kernel *qpurig_compile_aliased(const uint32_t *spirv, size_t word_count,
                                                   const struct qpurig_options *options,
                                                   const struct qpurig_descriptor *aliases, uint32_t alias_count,
                                                   struct qpurig_error *error)
{
    struct request request = {
        .spirv = spirv, .word_count = word_count, .options = options, .aliases = aliases, .alias_count = alias_count
    };
    struct error cause = { ERROR_NO_MEMORY, "out of memory" };
    request.arena = library_create_arena(options);
    if (request.arena && arena_guard(request.arena, compile_request, &request, &cause))
        return &request.compiled->public;
    arena_destroy(request.arena);
    library_publish_error(&cause, error);
    return NULL;
}

static const struct compiled *whole(const struct qpurig_kernel *kernel)
{
    return (const struct compiled *)kernel;
}

void qpurig_free(const struct qpurig_kernel *kernel)
{
    if (kernel)
        arena_destroy(whole(kernel)->arena);
}

enum qpurig_descriptor_kind qpurig_descriptor_kind(const struct qpurig_kernel *kernel, uint32_t index)
{
    _Static_assert((int)QPURIG_STORAGE_TEXEL_BUFFER == DESCRIPTOR_STORAGE_TEXEL_BUFFER,
                   "the two lists are in one order");
    return (enum qpurig_descriptor_kind)whole(kernel)->kernel.descriptors[index].kind;
}

uint64_t qpurig_shared_bytes(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch)
{
    return runtime_shared_bytes(&whole(kernel)->kernel, launch->workgroups);
}

uint64_t qpurig_scratch_bytes(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch)
{
    return runtime_scratch_bytes(&whole(kernel)->kernel, launch->qpus);
}

static bool descriptor_of(const void *context, const struct kernel_descriptor *wanted, uint32_t index,
                          struct runtime_descriptor *descriptor, struct error *error)
{
    const struct qpurig_launch *launch = context;
    if (wanted->kind != DESCRIPTOR_UNIFORM_BUFFER && wanted->kind != DESCRIPTOR_STORAGE_BUFFER)
        return error_set(error, ERROR_INVALID, "the kernel takes a %s, which needs qpurig_prepare_bound",
                         kernel_descriptor_names[wanted->kind]);
    *descriptor =
        (struct runtime_descriptor){ .address = launch->buffers[index].address, .bytes = launch->buffers[index].bytes };
    return true;
}

/* `bound` is NULL if the launch has the buffers. */
static bool prepare(const struct kernel *kernel, const struct qpurig_launch *launch,
                    const struct library_bindings *bound, uint32_t *uniforms, struct runtime_job *job,
                    struct error *error)
{
    if (launch->qpus == 0 || launch->revision == 0)
        return error_set(error, ERROR_INVALID, "the launch lacks the GPU's qpus or revision");
    if ((kernel->descriptor_count && !launch->buffers && !bound) || (kernel->push_bytes && !launch->push_constants))
        return error_set(error, ERROR_INVALID, "the launch lacks the kernel's buffers or push constants");
    const struct v3d_identity gpu = { .version = kernel->version, .revision = launch->revision, .qpus = launch->qpus };
    const struct runtime_placement placement = { .code = launch->code_address,
                                                 .uniforms = launch->uniform_address,
                                                 .table = launch->table_address,
                                                 .push = launch->push_address,
                                                 .shared = launch->shared_address,
                                                 .scratch = launch->scratch_address };
    struct runtime_bindings bindings = { .descriptor = bound ? library_find_descriptor : descriptor_of,
                                         .context = bound ? (const void *)bound : launch,
                                         .push_constants = launch->push_constants,
                                         .push_bytes = kernel->push_bytes };
    memcpy(bindings.workgroups, launch->workgroups, sizeof bindings.workgroups);
    return runtime_write_uniforms(kernel, &bindings, &placement, uniforms, error) &&
           runtime_compute_job(&gpu, kernel, launch->workgroups, &placement, job, error);
}

static bool prepare_and_publish(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch,
                                const struct library_bindings *bound, uint32_t *uniforms, uint32_t dispatch[7],
                                struct qpurig_error *error)
{
    struct runtime_job job;
    struct error cause;
    if (!prepare(&whole(kernel)->kernel, launch, bound, uniforms, &job, &cause))
        return library_publish_error(&cause, error);
    memcpy(dispatch, job.compute.words, sizeof job.compute.words);
    return true;
}

bool qpurig_prepare(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch, uint32_t *uniforms,
                    uint32_t dispatch[7], struct qpurig_error *error)
{
    return prepare_and_publish(kernel, launch, NULL, uniforms, dispatch, error);
}

bool qpurig_prepare_bound(const struct qpurig_kernel *kernel, const struct qpurig_launch *launch,
                          const struct qpurig_binding *bindings, uint32_t binding_count,
                          const struct qpurig_memory *records, uint32_t *uniforms, uint32_t dispatch[7],
                          struct qpurig_error *error)
{
    const struct library_bindings bound = { whole(kernel)->kernel.version, bindings, binding_count, *records };
    return prepare_and_publish(kernel, launch, &bound, uniforms, dispatch, error);
}
