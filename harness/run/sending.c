#include "harness/run/sending.h"

#include "harness/report/contents.h"

struct test_pair sending_judged_buffers(const struct test_command *command)
{
    switch (command->kind) {
    case COMMAND_EXPECT:
        return (struct test_pair){ .buffer = command->expect.scalars.buffer, .other = TEST_NO_BUFFER };
    case COMMAND_EXPECT_PIXELS:
        return (struct test_pair){ .buffer = command->pixels.buffer, .other = TEST_NO_BUFFER };
    case COMMAND_EXPECT_EQUAL:
    case COMMAND_EXPECT_RMSE:
    case COMMAND_EXPECT_HISTOGRAM:
        return command->pair;
    default:
        return (struct test_pair){ .buffer = TEST_NO_BUFFER, .other = TEST_NO_BUFFER };
    }
}

void sending_after_test(struct tap *tap, const struct test *test, const struct options *options,
                        const struct runtime_memory *buffers, const struct test_command *failed)
{
    struct test_pair judged = { .buffer = TEST_NO_BUFFER };
    if (failed && options->sends_mismatch)
        judged = sending_judged_buffers(failed);
    const bool is_of_image =
        judged.buffer != TEST_NO_BUFFER && test->buffers.items[judged.buffer].image.dimension != DIMENSION_NONE;
    if (is_of_image)
        tap_comment(tap, CONTENTS_FAILED_COMMAND, (uint32_t)(failed - test->commands.items));
    for (uint32_t i = 0; i < test->buffers.count; i++)
        if ((is_of_image && (i == judged.buffer || i == judged.other)) ||
            options_list_has(&options->sent_buffers, test->buffers.items[i].name))
            contents_send(tap, i, buffers[i].data, test->buffers.items[i].bytes);
}
