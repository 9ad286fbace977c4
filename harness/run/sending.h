/* Sends a test's buffers to the host, as the options `send-buffer` and `send-mismatch` ask. */
#ifndef HARNESS_RUN_SENDING_H
#define HARNESS_RUN_SENDING_H

#include "harness/report/tap.h"
#include "harness/suite/test.h"

/* The buffer that an expectation judges, and the one that it is compared with; TEST_NO_BUFFER for what it lacks. */
struct test_pair sending_judged_buffers(const struct test_command *command);

/* `failed` is the command that failed, or NULL. */
void sending_after_test(struct tap *tap, const struct test *test, const struct options *options,
                        const struct runtime_memory *buffers, const struct test_command *failed);

#endif
