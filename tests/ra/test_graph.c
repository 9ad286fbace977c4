/* The `graph` allocator (G1 to G8). */
#include "tests/ra/patterns.h"
#include "tests/unit.h"

static const struct ra_options graph = { .allocator = RA_GRAPH };

static void pass_time(struct sample *sample, uint32_t instructions)
{
    for (uint32_t i = 0; i < instructions; i++)
        pattern_clobber(sample, SET_NOTHING);
}

static void g1_a_node_of_high_degree_still_gets_a_colour(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_VECTORS, 4);
    /* By their degrees, two scalars could block both places of the pair; with one pre-coloured, they need not. */
    const uint32_t pair = sample_value(sample, 2, 2), *scalars = pattern_inputs(sample, 1);
    const uint32_t payload = sample_value(sample, 1, 1);
    sample->values.items[payload].fixed = 2;
    sample_instruction(sample, &pair, 1, NULL, 0);
    for (uint32_t i = 0; i < 3; i++)
        sample_instruction(sample, NULL, 0, (uint32_t[]){ pair, scalars[0], payload }, 3);
    assert_true(sample_allocate(sample, graph));
    assert_int_equal(sample->result.rounds + sample->result.moves, 0);
    assert_int_equal(sample_home(sample, pair), 0);
    sample_free(sample);
}

static void g1_the_narrow_class_is_served_first(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_ACCUMULATORS, 4);
    const uint32_t *lasting = pattern_inputs(sample, 4);
    pattern_clobber(sample, SET_SWITCHED);
    pattern_burst(sample, ACCUMULATOR_COUNT);
    pattern_consume(sample, lasting, 4);
    assert_true(sample_allocate(sample, graph));
    assert_int_equal(sample->result.rounds, 0);
    sample_free(sample);
}

static void g2_the_length_of_a_life_picks_the_register(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_ACCUMULATORS, 32);
    const uint32_t uniform = sample_constant(sample);
    sample_last(sample)->operands[0].allowed = SET_WITH_SPECIAL;
    sample_consume(sample, uniform);
    sample_last(sample)->operands[0].allowed = SET_WITH_SPECIAL;
    static const uint32_t lives[] = { 5, 20, 22, 23 };
    uint32_t values[4];
    for (uint32_t v = 0; v < 4; v++) {
        values[v] = sample_input(sample);
        pass_time(sample, lives[v] - 1);
        sample_consume(sample, values[v]);
    }
    assert_true(sample_allocate(sample, graph));
    assert_int_equal(sample_home(sample, uniform), SPECIAL_REGISTER);
    static const uint32_t homes[] = { FIRST_ACCUMULATOR, FIRST_ACCUMULATOR + 1, 3, 4 };
    for (uint32_t v = 0; v < 4; v++)
        assert_int_equal(sample_home(sample, values[v]), homes[v]);

    sample->target.general = set_or(set_range(0, 4), sample->target.accumulators);
    assert_true(sample_allocate(sample, graph));
    assert_true(sample_home(sample, values[3]) >= FIRST_ACCUMULATOR);
    sample_free(sample);
}

enum use {
    PLAIN,
    TWICE,
    IN_SEQUENCE,
    IN_LOOP,
};

static void use_value(struct sample *sample, uint32_t value, enum use use)
{
    const uint32_t header = use == IN_LOOP ? sample_begin_loop(sample, NULL, 0) : 0;
    pass_time(sample, 1);
    sample_consume(sample, value);
    sample_last(sample)->flags = use == IN_SEQUENCE ? RA_GLUED : 0;
    if (use == IN_LOOP)
        sample_end_loop(sample, header, NULL);
    if (use == TWICE)
        use_value(sample, value, PLAIN);
}

static void g3_the_cheaper_of_two_is_spilled(void **state)
{
    (void)state;
    for (enum use cheap = PLAIN; cheap < IN_LOOP; cheap++)
        for (uint32_t first = 0; first < 2; first++) {
            struct sample *sample = sample_new(MACHINE_PLAIN, 4);
            const uint32_t *values = pattern_inputs(sample, 2);
            pass_time(sample, 1);
            pattern_spike(sample, 3);
            use_value(sample, values[first], cheap);
            use_value(sample, values[1 - first], cheap + 1);
            assert_true(sample_allocate(sample, graph));
            assert_int_equal(pattern_count(sample, RA_SPILL, values[first]), 1);
            assert_int_equal(sample->result.spills, 1);
            sample_free(sample);
        }
}

static void g3_a_pair_is_spilled_and_a_wider_value_is_not(void **state)
{
    (void)state;
    for (uint8_t size = 2; size <= 3; size++) {
        struct sample *sample = sample_new(MACHINE_VECTORS, 4);
        const uint32_t vector = sample_value(sample, size, 1);
        sample_instruction(sample, &vector, 1, NULL, 0);
        pattern_spike(sample, 4);
        sample_consume(sample, vector);
        assert_int_equal(sample_allocate(sample, graph), size == 2);
        sample_free(sample);
    }
}

static void g4_a_uniform_is_loaded_again_at_each_use(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 4);
    const uint32_t values[] = { sample_input(sample), sample_constant(sample) };
    pattern_spike(sample, 3);
    pattern_consume(sample, values, 2);
    sample_consume(sample, values[1]);
    assert_true(sample_allocate(sample, graph));
    assert_int_equal(pattern_count(sample, RA_REMATERIALISE, values[1]), 2);
    assert_int_equal(sample->result.program.blocks[0].instructions.count, 5 + 2); /* the first load is gone */
    assert_int_equal(sample->result.spills, 0);
    sample_free(sample);
}

static void g5_g6_a_fill_or_a_write_serves_the_reads_that_follow_it(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_ACCUMULATORS, 4);
    sample->target.spill_clobbers = sample->sets[SET_SWITCHED];
    const uint32_t value = sample_input(sample);
    for (uint32_t group = 0; group < 3; group++) {
        pattern_consume(sample, (uint32_t[]){ value, value, value }, 3);
        pattern_spike(sample, 4 + ACCUMULATOR_COUNT);
    }
    assert_true(sample_allocate(sample, graph));
    assert_int_equal(sample->result.spills, 1);
    assert_int_equal(sample->result.fills, 2);
    assert_int_equal(sample->result.slot_count, 1);
    sample_free(sample);
}

static void g7_only_uniforms_are_spilled_in_batches(void **state)
{
    (void)state;
    for (uint32_t uniforms = 0; uniforms < 2; uniforms++) {
        struct sample *sample = sample_new(MACHINE_PLAIN, 4);
        uint32_t values[50];
        for (uint32_t v = 0; v < 50; v++)
            values[v] = uniforms ? sample_constant(sample) : sample_input(sample);
        pattern_spike(sample, 4);
        pattern_consume(sample, values, 50);
        assert_true(sample_allocate(sample, graph));
        assert_int_equal(sample->result.rounds, uniforms ? 10 + 2 : 50);
        sample_free(sample);
    }
}

static void g8_no_memory_is_used_without_a_budget(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 4);
    const uint32_t constant = sample_constant(sample);
    pattern_burst(sample, 5);
    sample_consume(sample, constant);
    assert_false(sample_allocate(sample, (struct ra_options){ .allocator = RA_GRAPH, .no_spills = true }));
    assert_int_equal(sample->error.kind, ERROR_REGISTERS);
    assert_true(sample_allocate(sample, graph));
    sample_free(sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(g1_a_node_of_high_degree_still_gets_a_colour),
        cmocka_unit_test(g1_the_narrow_class_is_served_first),
        cmocka_unit_test(g2_the_length_of_a_life_picks_the_register),
        cmocka_unit_test(g3_the_cheaper_of_two_is_spilled),
        cmocka_unit_test(g3_a_pair_is_spilled_and_a_wider_value_is_not),
        cmocka_unit_test(g4_a_uniform_is_loaded_again_at_each_use),
        cmocka_unit_test(g5_g6_a_fill_or_a_write_serves_the_reads_that_follow_it),
        cmocka_unit_test(g7_only_uniforms_are_spilled_in_batches),
        cmocka_unit_test(g8_no_memory_is_used_without_a_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
