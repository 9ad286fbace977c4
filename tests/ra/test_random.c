/* Seeded random programs on every made-up machine, through the checker and through a run.
 * RA_SEEDS in the environment asks for more of them. */
#include <stdlib.h>

#include "tests/ra/sample.h"
#include "tests/unit.h"

static uint32_t seed_count(void)
{
    const char *text = getenv("RA_SEEDS");
    return text ? (uint32_t)strtoul(text, NULL, 10) : 1200;
}

static struct sample *random_sample(struct random *random, enum sample_machine machine, enum ra_allocator allocator)
{
    const uint32_t least = machine == MACHINE_VECTORS ? SAMPLE_LEAST_VECTOR_FILE : SAMPLE_LEAST_FILE;
    const uint32_t file_size = least + 2 + random_below(random, 1u << random_below(random, 6)) % (63 - least);
    struct sample *sample = sample_new(machine, file_size);
    if (random_below(random, 2))
        sample->target.spill_reserves = set_of(file_size - 1);
    if (allocator == RA_GRAPH && machine == MACHINE_VECTORS && random_below(random, 2))
        sample->widest = 2;
    const uint32_t length = 5 + random_below(random, 250);
    sample_generate(sample, random, length, 4 + random_below(random, 2 * file_size));
    return sample;
}

static void try_seeds(enum ra_allocator allocator)
{
    uint32_t spilled = 0, unspilled = 0;
    for (uint32_t seed = 0; seed < seed_count(); seed++) {
        struct random random = { seed };
        struct sample *sample = random_sample(&random, seed % MACHINE_COUNT, allocator);
        const struct ra_options options = { .allocator = allocator, .force_spills = seed % 7 ? 0 : seed % 40 };
        if (allocator == RA_GRAPH && sample->machine == MACHINE_ACCUMULATORS)
            sample->target.spill_clobbers = sample->sets[SET_SWITCHED];
        if (sample->machine == MACHINE_ACCUMULATORS && seed % 4 < 2)
            sample->target.fill_clobbers = sample->target.accumulators;
        const struct ra_program *program = sample_program(sample);
        const bool allocated =
            ra_allocate(&sample->target, program, &options, sample->arena, &sample->result, &sample->error);
        /* Graph colouring spills no value that is wider than two registers. */
        if (!allocated && allocator == RA_GRAPH && sample->widest > 2 && sample->error.kind == ERROR_REGISTERS) {
            sample_free(sample);
            continue;
        }
        if (!allocated || !ra_check(&sample->target, program, &sample->result.program, sample->arena, &sample->error))
            fail_msg("seed %u: %s", seed, sample->error.message);
        if (!sample_run(sample, 3, seed).right)
            fail_msg("seed %u passes the checker but runs wrongly", seed);
        *(sample->result.spills ? &spilled : &unspilled) += 1;
        sample_free(sample);
    }
    assert_true(spilled > seed_count() / 20 && unspilled > seed_count() / 20);
}

static void ssa_allocates_every_valid_program(void **state)
{
    (void)state;
    try_seeds(RA_SSA);
}

static void graph_allocates_every_valid_program(void **state)
{
    (void)state;
    try_seeds(RA_GRAPH);
}

static void trivial_is_right_where_it_fits(void **state)
{
    (void)state;
    uint32_t fitted = 0;
    for (uint32_t seed = 0; seed < seed_count(); seed++) {
        struct random random = { seed };
        struct sample *sample = sample_new(seed % MACHINE_COUNT, 64);
        sample_generate(sample, &random, seed % 50, 4);
        if (sample_allocate(sample, (struct ra_options){ .allocator = RA_TRIVIAL })) {
            assert_true(sample_run(sample, 3, seed).right);
            fitted++;
        } else {
            assert_contains(sample->error.message, "needs");
        }
        sample_free(sample);
    }
    assert_true(fitted > seed_count() / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ssa_allocates_every_valid_program),
        cmocka_unit_test(graph_allocates_every_valid_program),
        cmocka_unit_test(trivial_is_right_where_it_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
