/* Work in a child process. */
#ifndef TESTS_RANDOM_ISOLATE_H
#define TESTS_RANDOM_ISOLATE_H

#include <stddef.h>

/* Runs `work` and waits for it. What it changes in the `size` bytes of `context` is kept, even if it then dies.
 * Returns NULL, or how it died. */
const char *isolate(void (*work)(void *context), void *context, size_t size);

#endif
