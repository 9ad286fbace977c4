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

static struct sample *random_sample(struct random *random, enum sample_machine machine)
{
    const uint32_t least = machine == MACHINE_VECTORS ? SAMPLE_LEAST_VECTOR_FILE : SAMPLE_LEAST_FILE;
    const uint32_t file_size = least + 2 + random_below(random, 1u << random_below(random, 6)) % (63 - least);
    struct sample *sample = sample_new(machine, file_size);
    if (random_below(random, 2))
        sample->target.spill_reserves = set_of(file_size - 1);
    const uint32_t length = 5 + random_below(random, 250);
    sample_generate(sample, random, length, 4 + random_below(random, 2 * file_size));
    return sample;
}

static void try_seeds(enum ra_allocator allocator)
{
    uint32_t spilled = 0, unspilled = 0;
    for (uint32_t seed = 0; seed < seed_count(); seed++) {
        struct random random = { seed };
        struct sample *sample = random_sample(&random, seed % MACHINE_COUNT);
        const struct ra_options options = { .allocator = allocator, .force_spills = seed % 7 ? 0 : seed % 40 };
        if (allocator == RA_GRAPH && sample->machine == MACHINE_ACCUMULATORS)
            sample->target.spill_clobbers = sample->sets[SET_SWITCHED];
        const struct ra_program *program = sample_program(sample);
        if (!ra_allocate(&sample->target, program, &options, sample->arena, &sample->result, &sample->error) ||
            !ra_check(&sample->target, program, &sample->result.program, sample->arena, &sample->error))
            fail_msg("seed %u: %s", seed, sample->error.message);
        if (!sample_run(sample, 3, seed).right)
            fail_msg("seed %u passes the checker but runs wrongly", seed);
        *(sample->result.spills ? &spilled : &unspilled) += 1;
        sample_free(sample);
    }
    assert_true(spilled > seed_count() / 10 && unspilled > seed_count() / 10);
}

static void ssa_allocates_every_valid_program(void **state)
{
    (void)state;
    try_seeds(RA_SSA);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ssa_allocates_every_valid_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
