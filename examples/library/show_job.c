/* Compiles a SPIR-V file for a Pi 4, and prints what a driver would put in memory and write to the registers. */
#include <qpurig.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    PAGE_BYTES = 4096,
    BUFFER_BYTES = 1024,
    MOST_WORDS = 1 << 20,
};

/* Stands in for a driver's allocator of GPU memory. */
static uint32_t reserve(const char *name, uint64_t bytes)
{
    static uint32_t next = 0x10000;
    const uint32_t address = next;
    next += (uint32_t)((bytes + 4) / PAGE_BYTES + 1) * PAGE_BYTES;
    printf("0x%08x  %s, %llu bytes\n", address, name, (unsigned long long)bytes);
    return address;
}

static bool show_job(const struct qpurig_kernel *kernel, struct qpurig_buffer *buffers, uint32_t *uniforms,
                     struct qpurig_error *error)
{
    static const uint8_t push_constants[128];
    struct qpurig_launch launch = {
        .qpus = 8,
        .revision = 14,
        .workgroups = { 4, 1, 1 },
        .buffers = buffers,
        .push_constants = push_constants,
    };
    for (uint32_t i = 0; i < kernel->descriptor_count; i++)
        buffers[i] = (struct qpurig_buffer){ reserve("a buffer", BUFFER_BYTES), BUFFER_BYTES };
    launch.code_address = reserve("code", kernel->code_bytes);
    launch.table_address = reserve("table", kernel->table_bytes);
    launch.uniform_address = reserve("uniforms", kernel->uniform_bytes);
    launch.push_address = reserve("push constants", sizeof push_constants);
    launch.shared_address = reserve("shared memory", qpurig_shared_bytes(kernel, &launch));
    launch.scratch_address = reserve("scratch memory", qpurig_scratch_bytes(kernel, &launch));

    uint32_t dispatch[7];
    if (!qpurig_prepare(kernel, &launch, uniforms, dispatch, error))
        return false;
    printf("%u instructions, %u threads, %u spills\n", kernel->instructions, kernel->threads, kernel->spills);
    for (uint32_t i = 0; i < kernel->uniform_bytes / 4; i++)
        printf("uniform %u = 0x%08x\n", i, uniforms[i]);
    for (int i = 6; i >= 0; i--)
        printf("CFG%d = 0x%08x\n", i, dispatch[i]);
    return true;
}

int main(int count, char **arguments)
{
    static uint32_t spirv[MOST_WORDS];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) {
        fputs("usage: show_job KERNEL.spv\n", stderr);
        return 2;
    }
    const size_t words = fread(spirv, sizeof *spirv, MOST_WORDS, file);
    fclose(file);

    struct qpurig_error error = { QPURIG_NO_MEMORY, "out of memory" };
    const struct qpurig_kernel *kernel = qpurig_compile(spirv, words, &(struct qpurig_options){ .v3d = 42 }, &error);
    struct qpurig_buffer *buffers = kernel ? calloc(kernel->descriptor_count + 1, sizeof *buffers) : NULL;
    uint32_t *uniforms = kernel ? malloc(kernel->uniform_bytes + 4) : NULL;
    const bool shown = buffers && uniforms && show_job(kernel, buffers, uniforms, &error);
    if (!shown)
        fprintf(stderr, "%s: %s\n", arguments[1], error.message);
    free(uniforms);
    free(buffers);
    qpurig_free(kernel);
    return !shown;
}
