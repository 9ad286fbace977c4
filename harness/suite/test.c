#include "harness/suite/test.h"

#include "harness/suite/soundness.h"

static bool layout_is_sound(const struct scalar_layout *layout)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < layout->scalars.count; i++) {
        const struct scalar scalar = layout->scalars.items[i];
        if (!is_power_of_two(scalar.bytes) || scalar.bytes > 8 || (scalar.kind == SCALAR_FLOAT && scalar.bytes == 1) ||
            scalar.offset < end)
            return false;
        end = (uint64_t)scalar.offset + scalar.bytes;
    }
    return end > 0 && end <= layout->stride;
}

static bool buffer_is_sound(const struct test *test, const struct test_buffer *buffer)
{
    return soundness_of_image(buffer) && buffer->layout < test->layouts.count &&
           buffer->initial.size <= buffer->bytes &&
           (!buffer->repeats || (buffer->initial.size && buffer->bytes % buffer->initial.size == 0));
}

static bool range_is_sound(const struct test *test, uint32_t buffer, uint32_t offset, uint64_t bytes)
{
    return buffer < test->buffers.count && offset + bytes <= test->buffers.items[buffer].bytes;
}

static bool pipeline_is_sound(const struct test *test, const struct test_pipeline *pipeline)
{
    for (uint32_t i = 0; i < pipeline->bindings.count; i++) {
        const struct test_binding *binding = &pipeline->bindings.items[i];
        if ((binding->kind == DESCRIPTOR_SAMPLER
                 ? binding->offset != 0
                 : !range_is_sound(test, binding->buffer, binding->offset, binding->bytes)) ||
            !soundness_of_image_binding(test, binding))
            return false;
    }
    return pipeline->kernel < test->kernels.count && soundness_of_drawing(test, pipeline) &&
           (pipeline->push_buffer == TEST_NO_BUFFER || pipeline->push_buffer < test->buffers.count);
}

/* `available` bytes of values go with them. */
static bool scalars_are_sound(const struct test *test, const struct test_scalars *scalars, uint32_t available)
{
    if (scalars->layout >= test->layouts.count)
        return false;
    const uint64_t span = scalar_layout_span(&test->layouts.items[scalars->layout], scalars->count);
    return span <= available && range_is_sound(test, scalars->buffer, scalars->offset, span);
}

static bool pair_is_sound(const struct test *test, const struct test_pair *pair)
{
    return pair->buffer < test->buffers.count && pair->other < test->buffers.count &&
           test->buffers.items[pair->buffer].bytes == test->buffers.items[pair->other].bytes;
}

static bool repeat_is_sound(const struct test *test, uint32_t index)
{
    const struct test_command *command = &test->commands.items[index];
    if (command->repeat.length > test->commands.count - index - 1)
        return false;
    for (uint32_t i = 1; i <= command->repeat.length; i++)
        if (command[i].kind == COMMAND_REPEAT)
            return false;
    return true;
}

static bool command_is_sound(const struct test *test, uint32_t index)
{
    const struct test_command *command = &test->commands.items[index];
    switch (command->kind) {
    case COMMAND_RUN:
        return command->run.pipeline < test->pipelines.count && !test->pipelines.items[command->run.pipeline].drawing;
    case COMMAND_DRAW:
        return soundness_of_draw(test, &command->draw);
    case COMMAND_CLEAR:
        return soundness_of_clear(test, &command->clear);
    case COMMAND_EXPECT_PIXELS:
        return soundness_of_pixels(test, &command->pixels);
    case COMMAND_DISPATCH:
    case COMMAND_FRAME:
    case COMMAND_TRANSFER:
        return test->job_version != 0;
    case COMMAND_EXPECT:
        return scalars_are_sound(test, &command->expect.scalars, command->expect.values.size);
    case COMMAND_PRINT:
        return scalars_are_sound(test, &command->print, UINT32_MAX);
    case COMMAND_EXPECT_EQUAL:
    case COMMAND_EXPECT_RMSE:
    case COMMAND_EXPECT_HISTOGRAM:
    case COMMAND_COPY:
        return pair_is_sound(test, &command->pair);
    case COMMAND_ADDRESS:
        return range_is_sound(test, command->address.buffer, command->address.offset, 0) &&
               range_is_sound(test, command->address.holder, command->address.place, sizeof(uint64_t));
    case COMMAND_REPEAT:
        return repeat_is_sound(test, index);
    default:
        return false;
    }
}

static bool unsound(const char *part, uint32_t index, struct error *error)
{
    return error_set(error, ERROR_INVALID, "%s %u of the test has an index or a size out of range", part, index);
}

static bool check_parts(const struct test *test, struct error *error)
{
    if (test->job_version && test->job_version != QPU_V42 && test->job_version != QPU_V71)
        return error_set(error, ERROR_INVALID, "the job is for V3D %u, not for 42 or 71", test->job_version);
    for (uint32_t i = 0; i < test->layouts.count; i++)
        if (!layout_is_sound(&test->layouts.items[i]))
            return unsound("layout", i, error);
    for (uint32_t i = 0; i < test->buffers.count; i++)
        if (!buffer_is_sound(test, &test->buffers.items[i]))
            return unsound("buffer", i, error);
    for (uint32_t i = 0; i < test->modules.count; i++)
        if (test->modules.items[i].spirv.size % 4 != 0 || test->modules.items[i].spirv.size > TEST_MAX_MODULE_BYTES)
            return unsound("module", i, error);
    for (uint32_t i = 0; i < test->kernels.count; i++)
        if (test->kernels.items[i].module >= test->modules.count ||
            (test->kernels.items[i].linkage && !soundness_of_linkage(test, test->kernels.items[i].linkage)))
            return unsound("kernel", i, error);
    for (uint32_t i = 0; i < test->pipelines.count; i++)
        if (!pipeline_is_sound(test, &test->pipelines.items[i]))
            return unsound("pipeline", i, error);
    for (uint32_t i = 0; i < test->commands.count; i++)
        if (!command_is_sound(test, i))
            return unsound("command", i, error);
    return true;
}

static bool check_limit(uint64_t amount, const char *what, uint32_t limit, struct error *error)
{
    return amount <= limit || error_set(error, ERROR_TOO_LARGE, "the test has %llu %s; the limit is %u",
                                        (unsigned long long)amount, what, limit);
}

bool test_check(const struct test *test, struct error *error)
{
    if (!check_limit(test->buffers.count, "buffers", TEST_MAX_BUFFERS, error) ||
        !check_limit(test->kernels.count, "kernels", TEST_MAX_KERNELS, error) || !check_parts(test, error))
        return false;
    uint64_t bytes = 0, steps = 0;
    for (uint32_t i = 0; i < test->buffers.count; i++)
        bytes += test->buffers.items[i].bytes;
    for (uint32_t i = 0; i < test->commands.count; i++) {
        const struct test_command *command = &test->commands.items[i];
        if (command->kind == COMMAND_REPEAT) {
            steps += (uint64_t)command->repeat.count * max_u32(command->repeat.length, 1);
            i += command->repeat.length;
        } else {
            steps++;
        }
    }
    return check_limit(bytes, "bytes of buffers", TEST_MAX_MEMORY_BYTES, error) &&
           check_limit(steps, "commands, repeats included", TEST_MAX_STEPS, error);
}

bool test_next_command(const struct test *test, struct test_cursor *cursor)
{
    for (;;) {
        if (cursor->rounds && cursor->next == cursor->end) {
            if (cursor->round++ < cursor->rounds)
                cursor->next = cursor->first;
            else
                cursor->round = cursor->rounds = 0;
        }
        if (cursor->next == test->commands.count)
            return false;
        cursor->command = cursor->next++;
        const struct test_command *command = &test->commands.items[cursor->command];
        if (command->kind != COMMAND_REPEAT)
            return true;
        cursor->first = cursor->next;
        cursor->end = cursor->first + command->repeat.length;
        cursor->rounds = command->repeat.length ? command->repeat.count : 0;
        cursor->round = cursor->rounds != 0;
        if (!cursor->rounds)
            cursor->next = cursor->end;
    }
}

struct test_kernel test_kernel_alone(uint32_t module, enum kernel_stage stage, struct arena *arena)
{
    static const enum kernel_stage stages[TEST_STAGES] = { STAGE_VERTEX, STAGE_GEOMETRY, STAGE_FRAGMENT };
    struct test_kernel kernel = { .module = module, .entry = "" };
    struct test_linkage linkage = { .primitive = GRAPHICS_TRIANGLES, .unlinked = true };
    bool graphics = false;
    for (uint32_t i = 0; i < TEST_STAGES; i++) {
        linkage.shaders[i] =
            (struct test_shader){ .module = stages[i] == stage ? module : TEST_NO_MODULE, .entry = "" };
        graphics |= stages[i] == stage;
    }
    if (graphics)
        kernel.linkage = arena_copy(arena, &linkage, 1, sizeof linkage);
    return kernel;
}

/* A kernel is named STEM, STEM:SHADER, STEM@PIPELINE or STEM:SHADER@PIPELINE. */
bool test_blame_kernel(const struct test *test, uint32_t index, struct error *error)
{
    const char *name = test->kernels.items[index].name;
    const size_t stem = strlen(test->name);
    const char *rest = strncmp(name, test->name, stem) == 0 ? name + stem : name;
    if (!*rest)
        return error_prefix(error, "%s", test->path);
    return error_prefix(error, "%s: %s %s", test->path, *rest == '@' ? "pipeline" : "kernel",
                        rest + (*rest == '@' || *rest == ':'));
}
