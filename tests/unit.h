/* cmocka, after the headers that it expects its user to include. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* The exit status that CTest shows as a skipped test. */
enum {
    EXIT_SKIPPED = 77
};

#define assert_contains(haystack, needle)                                                                              \
    do {                                                                                                               \
        if (!strstr((haystack), (needle)))                                                                             \
            fail_msg("\"%s\" does not contain \"%s\"", (haystack), (needle));                                          \
    } while (0)

#endif
