/* What the library's files share. */
#ifndef LIBRARY_INTERNAL_H
#define LIBRARY_INTERNAL_H

#include "compiler/compile.h"
#include "library/qpurig.h"
#include "runtime/program.h"

/* Returns false. */
bool library_publish_error(const struct error *error, struct qpurig_error *published);

/* The arena of one compilation, or NULL. */
struct arena *library_create_arena(const struct qpurig_options *options);

/* The caller guards `arena` in both. */
MUST_USE bool library_take_options(const struct qpurig_options *given, struct arena *arena,
                                   struct compile_options *options, struct error *error);
const struct specialization *library_take_constants(const struct qpurig_specialization *given, uint32_t count,
                                                    struct arena *arena);

/* Each fails on what the GPU lacks. */
MUST_USE bool library_take_format(uint32_t number, const struct runtime_format **format, struct error *error);
MUST_USE bool library_plan_image(const struct qpurig_image *given, struct runtime_image *image, struct error *error);

/* A user's bindings, and the memory for their records. */
struct library_bindings {
    enum qpu_version version;
    const struct qpurig_binding *items;
    uint32_t count;
    struct qpurig_memory records; /* QPURIG_RECORD_BYTES for each */
};

/* For `struct runtime_bindings`, with a `struct library_bindings` as its context. Writes the records that it needs. */
bool library_find_descriptor(const void *context, const struct kernel_descriptor *wanted, uint32_t index,
                             struct runtime_descriptor *descriptor, struct error *error);

#endif
