/* The suite: tests and their options in one versioned, checksummed file (docs/formats.md). */
#ifndef HARNESS_SUITE_SUITE_H
#define HARNESS_SUITE_SUITE_H

#include "harness/suite/test.h"

enum {
    SUITE_VERSION = 2,           /* the newest; a suite gets the oldest that its tests allow */
    SUITE_MAX_BYTES = 112 << 20, /* the room for the initramfs */
    SUITE_MAX_TESTS = 100000,
};

struct suite {
    const uint8_t *bytes;
    uint32_t size; /* as stated in the header, or less if the file is cut short */
    uint32_t test_count;
    setting_list settings;
    uint32_t directory; /* its offset */

    /* May be set after `suite_open`. Is called often while a large test is checked, to feed a watchdog. */
    void (*keep_alive)(void *context);
    void *context;
};

/* Whether the bytes start as a suite does. A suite may still fail to open. */
bool suite_is_at(const void *bytes, size_t available);

/* Checks the header, and no test. `bytes` is aligned to 4 and must outlive the suite and its tests; `available` may be
 * more than the suite's length. */
MUST_USE bool suite_open(struct suite *suite, const void *bytes, size_t available, struct arena *arena,
                         struct error *error);

/* Tells suites apart. It covers the header and the directory, which hold the checksums of all the rest. */
uint32_t suite_checksum(const struct suite *suite);

/* NULL if the name is damaged. */
const char *suite_test_name(const struct suite *suite, uint32_t index);

/* Reads one test, and checks it with `test_check`. Damage to one test does not touch the others. */
MUST_USE bool suite_read_test(const struct suite *suite, uint32_t index, struct arena *arena, struct test *test,
                              struct error *error);

/* Makes the file, in `arena`. Fails with ERROR_TOO_LARGE past the limits above. */
MUST_USE bool suite_pack(const struct test *tests, uint32_t count, const setting_list *settings, struct arena *arena,
                         struct test_blob *packed, struct error *error);

#endif
