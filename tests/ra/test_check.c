/* The checker (K1): a correct allocation is spoiled in one way at a time, and the checker must object. */
#include "tests/ra/patterns.h"
#include "tests/unit.h"

static bool passes(struct sample *sample)
{
    return ra_check(&sample->target, &sample->program, &sample->result.program, sample->arena, &sample->error);
}

static void assert_objects(struct sample *sample, const char *words)
{
    assert_false(passes(sample));
    assert_int_equal(sample->error.kind, ERROR_INTERNAL);
    assert_contains(sample->error.message, words);
    sample_free(sample);
}

static void remove_instruction(struct ra_block *block, uint32_t index)
{
    struct ra_instruction *items = block->instructions.items;
    memmove(&items[index], &items[index + 1], (--block->instructions.count - index) * sizeof *items);
}

static void mutate(struct sample *sample, struct random *random)
{
    const struct ra_program *program = &sample->result.program;
    struct ra_block *block;
    do
        block = &program->blocks[random_below(random, program->block_count)];
    while (block->instructions.count == 0);
    const uint32_t index = random_below(random, block->instructions.count), choice = random_below(random, 4);
    struct ra_instruction *instruction = &block->instructions.items[index];
    if (choice == 0 && instruction->kind != RA_CLIENT) {
        remove_instruction(block, index);
    } else if (choice == 1 && (instruction->kind == RA_SPILL || instruction->kind == RA_FILL)) {
        instruction->slot = (instruction->slot + 1) % (sample->result.slot_count + 1);
    } else if (choice == 2 && index > 0 && instruction->kind != RA_CLIENT) {
        const struct ra_instruction earlier = instruction[-1];
        instruction[-1] = *instruction;
        *instruction = earlier;
    } else {
        const uint32_t operand = random_below(random, (uint32_t)instruction->result_count + instruction->use_count);
        instruction->operands[operand].number ^= (uint8_t)(1u << random_below(random, 3));
    }
}

/* Some mutations do no harm, so a run on numbers says which must be caught. */
static void every_harmful_mutation_is_caught(void **state)
{
    (void)state;
    uint32_t harmful = 0;
    for (uint32_t seed = 0; seed < 3000; seed++) {
        struct random random = { seed };
        const enum sample_machine machine = seed % MACHINE_COUNT;
        struct sample *sample =
            sample_new(machine, machine == MACHINE_VECTORS ? SAMPLE_LEAST_VECTOR_FILE : SAMPLE_LEAST_FILE + 2);
        sample_generate(sample, &random, 60, 20);
        assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
        mutate(sample, &random);
        bool right = true;
        for (uint32_t path = 0; path < 4 && right; path++)
            right = sample_run(sample, 3, path).right;
        if (!right && passes(sample))
            fail_msg("seed %u runs wrongly, and the checker lets it pass", seed);
        harmful += !right;
        sample_free(sample);
    }
    assert_true(harmful > 2000);
}

/* Allocated: 0 `a =`, 1 spill a, 2 a spike, 3 fill a, 4 `b = a` in a's register, 5 use b. */
static struct sample *spilling_sample(void)
{
    struct sample *sample = sample_new(MACHINE_IMPLICIT_ZERO, 4);
    sample->target.spill_reserves = set_of(3);
    const uint32_t a = sample_input(sample);
    pattern_spike(sample, 2);
    sample_consume(sample, pattern_overwrite(sample, a, RA_NO_VALUE));
    assert_true(sample_allocate(sample, (struct ra_options){ .force_spills = 1 }));
    assert_int_equal(sample->result.program.blocks[0].instructions.count, 6);
    return sample;
}

static struct ra_instruction *input(struct sample *sample, uint32_t index)
{
    return &sample->blocks.items[0].instructions.items[index];
}

static struct ra_instruction *output(struct sample *sample, uint32_t index)
{
    return &sample->result.program.blocks[0].instructions.items[index];
}

static void broken_operand_constraints_are_named(void **state)
{
    (void)state;
    struct sample *sample = spilling_sample();
    input(sample, 0)->operands[0].allowed = SET_ZERO;
    assert_objects(sample, "may not be in register");

    sample = spilling_sample();
    sample->values.items[0].alignment = 4;
    assert_objects(sample, "aligned to 4");

    sample = spilling_sample();
    output(sample, 4)->operands[0].number = output(sample, 5)->operands[0].number = 0;
    assert_objects(sample, "tied");

    sample = spilling_sample();
    input(sample, 2)->operands[0].tie = RA_NO_TIE;
    input(sample, 2)->flags = RA_SEPARATE;
    assert_objects(sample, "share a register");

    sample = spilling_sample();
    output(sample, 2)->operands[0].number = output(sample, 2)->operands[1].number;
    assert_objects(sample, "share a register");

    sample = spilling_sample();
    remove_instruction(&sample->result.program.blocks[0], 5);
    assert_objects(sample, "lost an instruction");
}

static void misplaced_spill_code_is_named(void **state)
{
    (void)state;
    struct sample *sample = spilling_sample();
    input(sample, 2)->flags = RA_GLUED;
    assert_objects(sample, "inside a sequence");

    sample = spilling_sample();
    input(sample, 1)->flags = RA_NO_SPILL_AFTER;
    assert_objects(sample, "follows the last point");

    sample = spilling_sample();
    sample->values.items[0].unspillable = true;
    assert_objects(sample, "may not be spilled");

    sample = spilling_sample();
    output(sample, 2)->operands[0].number = 3;
    assert_objects(sample, "belongs to the spill code");

    sample = spilling_sample();
    output(sample, 0)->operands[0].number = output(sample, 1)->operands[0].number = 0;
    assert_objects(sample, "destroys register 0");

    sample = spilling_sample();
    output(sample, 3)->kind = RA_REMATERIALISE;
    assert_objects(sample, "cannot be rematerialised");
}

static void a_value_in_an_implicitly_written_register_is_caught(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_IMPLICIT_ZERO, 2);
    const uint32_t *values = pattern_inputs(sample, 2);
    pattern_clobber(sample, SET_NOTHING);
    pattern_consume(sample, values, 2);
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    input(sample, 2)->clobbers = output(sample, 2)->clobbers = SET_ZERO;
    assert_objects(sample, "overwrites register 0");
}

static void a_fault_that_shows_only_in_the_second_round_is_caught(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 4);
    const uint32_t invariant = sample_input(sample), header = sample_begin_loop(sample, NULL, 0);
    sample_compute(sample, invariant, invariant);
    sample_end_loop(sample, header, NULL);
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    struct ra_operand *operands = sample->result.program.blocks[header].instructions.items[0].operands;
    operands[0].number = operands[1].number;
    assert_true(sample_run(sample, 1, 0).right);
    assert_objects(sample, "still to be read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_harmful_mutation_is_caught),
        cmocka_unit_test(broken_operand_constraints_are_named),
        cmocka_unit_test(misplaced_spill_code_is_named),
        cmocka_unit_test(a_value_in_an_implicitly_written_register_is_caught),
        cmocka_unit_test(a_fault_that_shows_only_in_the_second_round_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
