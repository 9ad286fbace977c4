/* Stands in for a user of the library: a driver on the model, memory, and shaders. */
#ifndef TESTS_LIBRARY_USER_H
#define TESTS_LIBRARY_USER_H

#include "harness/run/device.h"
#include "library/qpurig.h"
#include "tests/unit.h"

/* VkFormat. */
enum {
    FORMAT_RGBA8 = 37,
    FORMAT_BGRA8 = 44,
    FORMAT_R32_UINT = 98,
    FORMAT_RG32_FLOAT = 103,
    FORMAT_RGB32_FLOAT = 106,
    FORMAT_D24_S8 = 129,
};

struct user {
    struct arena *arena; /* destroying it ends the user */
    struct platform platform;
    struct tap tap;
    struct harness_device device;
    struct qpurig_error error;
};

struct user *user_start(enum qpu_version version);

/* `contents` may be NULL, for zeros. */
struct qpurig_memory user_map(struct user *user, enum runtime_use use, const void *contents, uint64_t bytes);

/* `stage` is as glslang names it, or NULL for compute. */
struct qpurig_shader user_shader(struct user *user, const char *stage, const char *source);

void user_submit(struct user *user, struct runtime_job job);

#define assert_library(user, call)                                                                                     \
    do {                                                                                                               \
        if (!(call))                                                                                                   \
            fail_msg("%s", (user)->error.message);                                                                     \
    } while (0)

#endif
