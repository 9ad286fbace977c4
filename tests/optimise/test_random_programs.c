/* Seeded random programs leave the same memory before and after the optimiser. */
#include "tests/optimise/generator.h"
#include "tests/optimise/interpreter.h"
#include "tests/optimise/words.h"
#include "tests/unit.h"

static uint32_t current_seed;

static void check_seed(uint32_t seed)
{
    struct random random = { current_seed = seed };
    struct author author;
    author_start(&author);
    generate_program(&author, &random);
    const struct ir_program original = author.program;
    struct ir_program result = optimised(&author, seed % 4 ? ALL_OPTIMISATIONS : seed / 4 % 4);
    if (seed % 5 == 0) { /* the optimiser's own output has phis of all kinds */
        author.program = result;
        result = optimised(&author, ALL_OPTIMISATIONS);
    }
    for (unsigned trial = 0; trial < 4; trial++) {
        struct machine before = { .local_index = random_below(&random, AUTHOR_INVOCATIONS) };
        for (unsigned i = 0; i < BUFFER_WORDS; i++)
            before.push[i % PUSH_WORDS] = before.buffer[i] = random_word(&random);
        struct machine after = before;
        interpret(&original, &before, author.arena);
        interpret(&result, &after, author.arena);
        assert_memory_equal(before.buffer, after.buffer, sizeof before.buffer);
    }
    arena_destroy(author.arena);
}

static void optimised_programs_agree(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < seed_count(8000); seed++)
        check_seed(seed);
}

static int name_last_seed(void **state)
{
    (void)state;
    print_message("the last seed was %u\n", current_seed);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test_teardown(optimised_programs_agree, name_last_seed) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
