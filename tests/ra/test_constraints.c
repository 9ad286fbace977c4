/* The constraints that every allocator honours (C1 to C12), the switches (X1 to X3), and `trivial` (T1). */
#include "tests/ra/patterns.h"
#include "tests/unit.h"

static struct ra_options options_of(void **state)
{
    return (struct ra_options){ .allocator = *(const enum ra_allocator *)*state };
}

static bool is_accumulator(uint32_t number)
{
    return number >= FIRST_ACCUMULATOR && number < FIRST_ACCUMULATOR + ACCUMULATOR_COUNT;
}

static void c1_c5_c12_each_operand_is_in_its_class(void **state)
{
    struct sample *sample = sample_new(MACHINE_ACCUMULATORS, 8);
    const uint32_t value = sample_input(sample);
    sample->values.items[value].hint = FIRST_ACCUMULATOR;
    sample_last(sample)->operands[0].allowed = SET_FILE;
    sample_consume(sample, value);
    sample_last(sample)->operands[0].allowed = SET_ACCUMULATORS;
    assert_true(sample_allocate(sample, options_of(state)));
    assert_true(sample_register(sample, 0, 0) < 8);
    assert_true(is_accumulator(sample_register(sample, 1, 0)));
    sample_free(sample);
}

static void c2_x2_x3_the_file_decides_what_fits(void **state)
{
    struct ra_options options = options_of(state);
    options.no_spills = true;
    for (uint32_t file_size = 32; file_size <= 64; file_size += 32) {
        struct sample *sample = sample_new(MACHINE_PLAIN, file_size);
        pattern_burst(sample, 33);
        assert_int_equal(sample_allocate(sample, options), file_size == 64);
        assert_int_equal(sample->result.peak.pressure, 33);
        assert_int_equal(sample->result.peak.instruction, 32);
        if (file_size == 32) {
            assert_int_equal(sample->error.kind, ERROR_REGISTERS);
            assert_contains(sample->error.message, "33");
        }
        sample_free(sample);
    }
}

static void c3_a_switch_leaves_only_the_file(void **state)
{
    struct sample *sample = sample_new(MACHINE_ACCUMULATORS, 8);
    const uint32_t value = sample_input(sample);
    sample->values.items[value].hint = FIRST_ACCUMULATOR;
    pattern_clobber(sample, SET_SWITCHED);
    sample_consume(sample, value);
    assert_true(sample_allocate(sample, options_of(state)));
    assert_true(sample_home(sample, value) < 8);
    assert_int_equal(sample->result.moves, 0);
    sample_free(sample);
}

static void c4_c6_a_payload_stays_unless_its_register_is_written(void **state)
{
    for (uint32_t written = 0; written < 2; written++) {
        struct sample *sample = sample_new(MACHINE_IMPLICIT_ZERO, 8);
        const uint32_t payload = sample_value(sample, 1, 1);
        sample->values.items[payload].fixed = 0;
        pattern_clobber(sample, written ? SET_ZERO : SET_NOTHING);
        sample_consume(sample, payload);
        assert_true(sample_allocate(sample, options_of(state)));
        assert_int_equal(sample->result.moves, written);
        assert_int_equal(sample_register(sample, 1, 0) != 0, written);
        sample_free(sample);
    }
}

static void c7_vectors_are_aligned(void **state)
{
    struct sample *sample = sample_new(MACHINE_VECTORS, 16);
    const uint32_t values[] = { sample_value(sample, 1, 1), sample_value(sample, 4, 4), sample_value(sample, 2, 2) };
    for (uint32_t v = 0; v < 3; v++)
        sample_instruction(sample, &values[v], 1, NULL, 0);
    pattern_consume(sample, values, 3);
    assert_true(sample_allocate(sample, options_of(state)));
    assert_int_equal(sample_home(sample, values[1]) % 4, 0);
    assert_int_equal(sample_home(sample, values[2]) % 2, 0);
    assert_int_equal(sample->result.peak.pressure, 7);
    sample_free(sample);
}

static void c8_a_tie_copies_a_value_that_lives_on(void **state)
{
    struct sample *sample = sample_new(MACHINE_PLAIN, 3);
    const uint32_t *inputs = pattern_inputs(sample, 2);
    sample_consume(sample, pattern_overwrite(sample, inputs[0], inputs[1]));
    sample_consume(sample, inputs[0]);
    assert_true(sample_allocate(sample, options_of(state)));
    assert_int_equal(sample_register(sample, 2, 0), sample_register(sample, 2, 1));
    assert_int_equal(sample->result.moves, 1);
    sample_free(sample);
}

static void c8_a_separate_result_needs_its_own_register(void **state)
{
    for (uint32_t file_size = 1; file_size <= 2; file_size++) {
        struct sample *sample = sample_new(MACHINE_PLAIN, file_size);
        sample_compute(sample, sample_input(sample), RA_NO_VALUE);
        sample_last(sample)->flags = RA_SEPARATE;
        assert_int_equal(sample_allocate(sample, options_of(state)), file_size == 2);
        sample_free(sample);
    }
}

static void c9_c11_spill_code_stays_outside_sequences(void **state)
{
    struct sample *sample = sample_new(MACHINE_PLAIN, 8);
    const uint32_t *inputs = pattern_inputs(sample, 3);
    pattern_spike(sample, 8);
    uint32_t value = pattern_overwrite(sample, inputs[0], inputs[1]);
    value = pattern_overwrite(sample, value, inputs[2]); /* a second write of one variable */
    sample_last(sample)->flags = RA_GLUED;
    sample_instruction(sample, NULL, 0, NULL, 0)->flags = RA_GLUED;
    pattern_spike(sample, 8);
    sample_consume(sample, value);
    assert_true(sample_allocate(sample, options_of(state)));
    const struct ra_instruction *instruction = sample->result.program.blocks[0].instructions.items;
    while (instruction->kind != RA_CLIENT || instruction->client != 4)
        instruction++;
    static const enum ra_kind around[] = { RA_FILL, RA_FILL, RA_FILL, RA_CLIENT, RA_CLIENT, RA_CLIENT, RA_SPILL };
    for (int i = 0; i < 7; i++)
        assert_int_equal(instruction[i - 3].kind, around[i]);
    sample_free(sample);
}

static void c10_no_spill_code_follows_the_last_switch(void **state)
{
    struct sample *sample = sample_new(MACHINE_PLAIN, 4);
    const uint32_t late = sample_input(sample), early = sample_input(sample);
    pattern_spike(sample, 3);
    sample_consume(sample, early);
    sample_consume(sample, early);
    sample_last(sample)->flags = RA_NO_SPILL_AFTER;
    sample_consume(sample, late);
    assert_true(sample_allocate(sample, options_of(state)));
    assert_int_equal(pattern_count(sample, RA_SPILL, early), 1);
    assert_int_equal(pattern_count(sample, RA_SPILL, late), 0);
    sample_free(sample);
}

static void c11_the_spill_base_is_reserved_only_with_spills(void **state)
{
    for (uint32_t count = 6; count <= 7; count++) {
        struct sample *sample = sample_new(MACHINE_PLAIN, 6);
        sample->target.spill_reserves = set_of(5);
        pattern_burst(sample, count);
        assert_true(sample_allocate(sample, options_of(state)));
        bool taken = false;
        for (uint32_t client = 0; client < 2 * count; client++)
            taken |= sample_register(sample, client, 0) == 5;
        assert_int_equal(taken, count == 6);
        assert_int_equal(sample->result.spills > 0, count == 7);
        sample_free(sample);
    }
}

static void x1_spills_can_be_forced(void **state)
{
    static const uint32_t asked[] = { 0, 3, 1000 }, stored[] = { 0, 3, 10 };
    for (uint32_t i = 0; i < COUNT_OF(asked); i++) {
        struct sample *sample = sample_new(MACHINE_PLAIN, 32);
        pattern_burst(sample, 10);
        struct ra_options options = options_of(state);
        options.force_spills = asked[i];
        assert_true(sample_allocate(sample, options));
        assert_int_equal(sample->result.spills, stored[i]);
        sample_free(sample);
    }
}

static void x2_constants_are_recomputed_without_spills(void **state)
{
    struct sample *sample = sample_new(MACHINE_PLAIN, 4);
    const uint32_t constant = sample_constant(sample);
    sample_consume(sample, constant);
    pattern_burst(sample, 4);
    sample_consume(sample, constant);
    struct ra_options options = options_of(state);
    options.no_spills = true;
    assert_true(sample_allocate(sample, options));
    assert_int_equal(sample->result.slot_count, 0);
    assert_true(sample->result.rematerialisations > 0);
    sample_free(sample);
}

static void an_instruction_larger_than_the_file_fails(void **state)
{
    struct sample *sample = sample_new(MACHINE_PLAIN, 4);
    sample_instruction(sample, NULL, 0, pattern_inputs(sample, 5), 5);
    assert_false(sample_allocate(sample, options_of(state)));
    assert_int_equal(sample->error.kind, ERROR_REGISTERS);
    sample_free(sample);
}

static void t1_no_register_is_used_twice(void **state)
{
    for (uint32_t file_size = 5; file_size <= 6; file_size++) {
        struct sample *sample = sample_new(MACHINE_PLAIN, file_size);
        for (uint32_t v = 0; v < 6; v++)
            pattern_burst(sample, 1);
        assert_int_equal(sample_allocate(sample, options_of(state)), file_size == 6);
        if (file_size == 5)
            assert_contains(sample->error.message, "needs 6 registers, has 5");
        for (uint32_t v = 0; v < 6 && file_size == 6; v++)
            assert_int_equal(sample_home(sample, v), v);
        sample_free(sample);
    }
}

static enum ra_allocator allocators[] = { RA_SSA, RA_GRAPH, RA_TRIVIAL };

/* clang-format off */
#define WITH(test, allocator) { #test " (" #allocator ")", test, NULL, NULL, &allocators[allocator] }
/* clang-format on */
#define WITH_SPILLERS(test) WITH(test, RA_SSA), WITH(test, RA_GRAPH)
#define WITH_ALL(test) WITH_SPILLERS(test), WITH(test, RA_TRIVIAL)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_ALL(c1_c5_c12_each_operand_is_in_its_class),
        WITH_ALL(c2_x2_x3_the_file_decides_what_fits),
        WITH_ALL(c3_a_switch_leaves_only_the_file),
        WITH_ALL(c4_c6_a_payload_stays_unless_its_register_is_written),
        WITH_ALL(c7_vectors_are_aligned),
        WITH_ALL(c8_a_tie_copies_a_value_that_lives_on),
        WITH_ALL(c8_a_separate_result_needs_its_own_register),
        WITH_SPILLERS(c9_c11_spill_code_stays_outside_sequences),
        WITH_SPILLERS(c10_no_spill_code_follows_the_last_switch),
        WITH_SPILLERS(c11_the_spill_base_is_reserved_only_with_spills),
        WITH_SPILLERS(x1_spills_can_be_forced),
        WITH_SPILLERS(x2_constants_are_recomputed_without_spills),
        WITH_ALL(an_instruction_larger_than_the_file_fails),
        WITH(t1_no_register_is_used_twice, RA_TRIVIAL),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
