#include "tests/library/user.h"

#include "host_tools/formats/shader.h"
#include "host_tools/support/host.h"

struct user *user_start(enum qpu_version version)
{
    struct arena *arena = arena_create(256 << 20);
    struct user *user = ARENA_NEW(arena, struct user);
    struct error error;
    user->arena = arena;
    user->platform = host_platform(NULL, NULL);
    user->tap.platform = &user->platform;
    const struct model_config config = { .version = version };
    assert_true(harness_device_open_model(&user->device, &user->tap, &config, 16 << 20, arena, &error) &&
                harness_device_bring_up(&user->device, &error));
    return user;
}

struct qpurig_memory user_map(struct user *user, enum runtime_use use, const void *contents, uint64_t bytes)
{
    const struct runtime_request request = { .name = "a region", .use = use, .bytes = (uint32_t)bytes };
    struct runtime_memory memory;
    struct error error;
    assert_true(runtime_allocate(&user->device.gpu, &request, &memory, &error));
    if (contents)
        memcpy(memory.data, contents, bytes);
    return (struct qpurig_memory){ memory.data, memory.address, memory.bytes };
}

struct qpurig_shader user_shader(struct user *user, const char *stage, const char *source)
{
    const struct shader_source shader = { .language = SHADER_GLSL,
                                          .stage = stage,
                                          .target = "vulkan1.1",
                                          .text = source,
                                          .path = "source",
                                          .first_line = 1 };
    struct test_blob spirv;
    struct error error;
    if (!shader_build(&(struct shader_builder){ .arena = user->arena }, &shader, &spirv, &error))
        fail_msg("%s", error.message);
    return (struct qpurig_shader){ .spirv = (const uint32_t *)spirv.bytes, .word_count = spirv.size / 4 };
}

void user_submit(struct user *user, struct runtime_job job)
{
    struct error error;
    if (!runtime_submit(&user->device.gpu, &job, 10000000, &error))
        fail_msg("%s", error.message);
}
