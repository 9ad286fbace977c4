#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#include "harness/suite/suite.h"

enum {
    HEAP_BYTES = 48 << 20
};

struct attempt {
    struct file_contents input;
    struct arena *arena;
};

void fuzz_require(bool holds, const char *what, const struct error *error)
{
    if (holds)
        return;
    fprintf(stderr, "not so: %s (%s)\n", what, error->message);
    abort();
}

bool fuzz_check_test(const struct test *test, struct arena *arena, struct error *error)
{
    const setting_list no_settings = { 0 };
    struct test_blob packed;
    struct suite suite;
    struct test again;
    if (!test_check(test, error) || !suite_pack(test, 1, &no_settings, arena, &packed, error))
        return false;
    const bool read =
        suite_open(&suite, packed.bytes, packed.size, arena, error) && suite_read_test(&suite, 0, arena, &again, error);
    fuzz_require(read || error->kind == ERROR_NO_MEMORY, "a packed test can be read", error);
    return read;
}

static bool attempt(void *context, struct error *error)
{
    struct attempt *attempt = context;
    return fuzz_one(&attempt->input, attempt->arena, error);
}

bool fuzz_run(const uint8_t *bytes, size_t size)
{
    char *copy = calloc(size + 1, 1);
    struct attempt context = { .input = { memcpy(copy, bytes, size), size }, .arena = arena_create(HEAP_BYTES) };
    struct error error = { 0 };
    const bool accepted = arena_guard(context.arena, attempt, &context, &error);
    fuzz_require(accepted || (error.kind != ERROR_NONE && *error.message), "a refusal has a cause", &error);
    fuzz_require(accepted || error.kind != ERROR_INTERNAL, "bad input is no internal error", &error);
    arena_destroy(context.arena);
    free(copy);
    return accepted;
}
