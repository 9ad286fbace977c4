/* The `ssa` allocator (S1 to S5), and the quality of its choices, counted on a run. */
#include "tests/ra/patterns.h"
#include "tests/unit.h"

enum {
    ROUNDS = 10
};

/* What one more round of every loop executes. */
static struct sample_run one_round(struct sample *sample)
{
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    const struct sample_run fewer = sample_run(sample, ROUNDS, 1), more = sample_run(sample, ROUNDS + 1, 1);
    assert_true(fewer.right && more.right);
    return (struct sample_run){ .spills = more.spills - fewer.spills,
                                .fills = more.fills - fewer.fills,
                                .moves = more.moves - fewer.moves };
}

static void s1_the_furthest_use_is_evicted_and_stored_once(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 4);
    const uint32_t *values = pattern_inputs(sample, 3);
    for (uint32_t round = 0; round < 3; round++) {
        pattern_spike(sample, 2);
        sample_consume(sample, values[0]);
        sample_consume(sample, values[2]);
        sample_consume(sample, values[1]);
    }
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    assert_int_equal(pattern_count(sample, RA_FILL, values[1]), 3);
    assert_int_equal(sample->result.fills, 3);
    assert_int_equal(sample->result.spills, 1);
    sample_free(sample);
}

static void s1_a_loop_keeps_what_it_reads(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 8);
    const uint32_t *inside = pattern_inputs(sample, 4), *outside = pattern_inputs(sample, 6);
    const uint32_t header = sample_begin_loop(sample, NULL, 0);
    pattern_consume(sample, inside, 4);
    pattern_burst(sample, 3);
    sample_end_loop(sample, header, NULL);
    pattern_consume(sample, outside, 6);
    const struct sample_run round = one_round(sample);
    assert_int_equal(round.spills + round.fills + round.moves, 0);
    sample_free(sample);
}

static void s1_a_result_of_a_loop_is_stored_after_it(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 4);
    uint32_t sum = sample_input(sample);
    const uint32_t header = sample_begin_loop(sample, &sum, 1);
    sum = sample_compute(sample, sum, sum);
    sample_end_loop(sample, header, &sum);
    pattern_spike(sample, 4);
    sample_consume(sample, sum);
    assert_int_equal(one_round(sample).spills, 0);
    assert_int_equal(sample->result.spills, 1);
    sample_free(sample);
}

/* An 8 x 8 tile of a matrix product: 64 sums, 16 factors and a product are 81 values for 60 registers. */
static void s1_sums_that_do_not_fit_cost_one_fill_and_one_spill(void **state)
{
    (void)state;
    for (uint32_t conditional = 0; conditional < 2; conditional++) {
        struct sample *sample = sample_new(MACHINE_PLAIN, 60);
        uint32_t sums[64];
        const uint32_t zero = sample_constant(sample);
        for (uint32_t s = 0; s < 64; s++)
            sums[s] = zero;
        const uint32_t header = sample_begin_loop(sample, sums, 64);
        const uint32_t *factors = pattern_inputs(sample, 16);
        for (uint32_t s = 0; s < 64; s++) {
            const uint32_t product = sample_compute(sample, factors[s / 8], factors[8 + s % 8]);
            sums[s] = (conditional ? pattern_overwrite : sample_compute)(sample, sums[s], product);
        }
        sample_end_loop(sample, header, sums);
        pattern_consume(sample, sums, 64);
        const struct sample_run round = one_round(sample);
        assert_in_range(round.fills, 1, 22);
        assert_in_range(round.spills, 1, 22);
        assert_int_equal(round.moves, 0);
        sample_free(sample);
    }
}

/* As in a row of a dynamic programme, each old value is read once more after its successor is made. */
static void s1_a_next_value_takes_over_the_slot_of_its_phi(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 32);
    uint32_t *row = pattern_inputs(sample, 50);
    const uint32_t header = sample_begin_loop(sample, row, 50);
    uint32_t diagonal = sample_input(sample);
    for (uint32_t v = 0; v < 50; v++) {
        const uint32_t old = row[v];
        row[v] = sample_compute(sample, old, diagonal);
        diagonal = old;
    }
    sample_end_loop(sample, header, row);
    pattern_consume(sample, row, 50);
    const struct sample_run round = one_round(sample);
    assert_in_range(round.spills + round.fills, 2 * 18, 2 * 22);
    sample_free(sample);
}

static void s1_a_rotation_costs_two_accesses_for_each_value_too_many(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 32);
    uint32_t *values = pattern_inputs(sample, 50), next[50];
    const uint32_t header = sample_begin_loop(sample, values, 50);
    for (uint32_t v = 0; v < 50; v++)
        next[v] = values[(v + 7) % 50];
    next[0] = sample_compute(sample, next[0], values[0]);
    sample_end_loop(sample, header, next);
    pattern_consume(sample, next, 50);
    const struct sample_run round = one_round(sample);
    assert_in_range(round.spills + round.fills, 2 * 18, 2 * 20);
    sample_free(sample);
}

static void s1_sums_of_an_inner_loop_stay_in_memory_round_the_outer_one(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 16);
    uint32_t *sums = pattern_inputs(sample, 14);
    const uint32_t outer = sample_begin_loop(sample, sums, 14), inner = sample_begin_loop(sample, sums, 14);
    pattern_spike(sample, 6);
    for (uint32_t s = 0; s < 14; s++)
        sums[s] = sample_compute(sample, sums[s], sums[s]);
    sample_end_loop(sample, inner, sums);
    sample_end_loop(sample, outer, sums);
    pattern_consume(sample, sums, 14);
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    const struct ra_block *blocks = sample->result.program.blocks;
    assert_int_equal(blocks[outer].instructions.count, 0);
    assert_int_equal(blocks[blocks[outer].predecessors[1]].instructions.count, 0);
    sample_free(sample);
}

static void s1_slots_are_reused(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 8);
    for (uint32_t burst = 0; burst < 5; burst++)
        pattern_burst(sample, 12);
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    assert_int_equal(sample->result.spills, 5 * sample->result.slot_count);
    sample_free(sample);
}

static void s2_a_loop_variable_returns_to_its_register(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_PLAIN, 6);
    uint32_t *values = pattern_inputs(sample, 3);
    const uint32_t header = sample_begin_loop(sample, values, 3);
    /* The first dies at once; a temporary that outlives its next value must not take its register. */
    const uint32_t lasting = sample_compute(sample, values[0], values[1]);
    for (uint32_t i = 0; i < 7; i++)
        pattern_burst(sample, 3);
    values[0] = sample_input(sample);
    const uint32_t fork = sample->block, taken = sample_block(sample, fork);
    const uint32_t changed = pattern_overwrite(sample, values[1], lasting);
    const uint32_t skipped = sample_block(sample, fork), join = sample_block(sample, taken);
    sample_edge(sample, skipped, join);
    values[1] = sample_phi(sample, changed, values[1]);
    values[2] = pattern_overwrite(sample, sample_compute(sample, values[2], lasting), lasting);
    sample_end_loop(sample, header, values);
    pattern_consume(sample, values, 3);
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    assert_int_equal(sample->result.moves + sample->result.spills, 0);
    sample_free(sample);
}

static void s2_hints_and_copies_come_before_free_registers(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_ACCUMULATORS, 16);
    const uint32_t plain = sample_input(sample), hinted = sample_input(sample);
    sample->values.items[hinted].hint = FIRST_ACCUMULATOR + 2;
    const uint32_t copy = sample_compute(sample, plain, RA_NO_VALUE);
    sample_last(sample)->flags = RA_IS_COPY;
    const uint32_t later = sample_compute(sample, copy, hinted);
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    assert_int_equal(sample_home(sample, hinted), FIRST_ACCUMULATOR + 2);
    assert_int_equal(sample_home(sample, copy), sample_home(sample, plain));
    assert_int_equal(sample_home(sample, later), sample_home(sample, plain) + 1);
    sample_free(sample);
}

static void s3_one_value_moves_aside_for_a_vector(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_VECTORS, 8);
    uint32_t scalars[4];
    static const uint8_t places[] = { 0, 1, 2, 5 };
    for (uint32_t s = 0; s < 4; s++) {
        scalars[s] = sample_value(sample, 1, 1);
        sample->values.items[scalars[s]].fixed = places[s];
    }
    const uint32_t vector = sample_value(sample, 4, 4);
    sample_instruction(sample, &vector, 1, NULL, 0);
    pattern_consume(sample, scalars, 4);
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    assert_int_equal(sample_home(sample, vector), 4);
    assert_int_equal(sample->result.moves, 1);
    assert_int_equal(sample->result.spills, 0);
    sample_free(sample);
}

static void s3_a_vector_is_built_where_its_parts_lie(void **state)
{
    (void)state;
    struct sample *sample = sample_new(MACHINE_VECTORS, 16);
    const uint32_t *inputs = pattern_inputs(sample, 6), parts[] = { inputs[4], inputs[1], inputs[5], inputs[3] };
    const uint32_t vector = sample_value(sample, 4, 4);
    sample_instruction(sample, &vector, 1, parts, 4)->flags = RA_IS_GATHER;
    sample_compute(sample, inputs[0], inputs[2]);
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    for (uint32_t p = 0; p < 4; p++)
        assert_int_equal(sample_home(sample, parts[p]), sample_home(sample, vector) + p);
    sample_free(sample);
}

/* So a client can pick the thread count from the peak alone. */
static void s4_the_peak_is_all_that_is_needed(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 100; seed++) {
        struct random random = { seed };
        struct sample *sample = sample_new(MACHINE_PLAIN, 64);
        sample_generate(sample, &random, 100, 30);
        for (uint32_t b = 0; b < sample->blocks.count; b++)
            for (uint32_t i = 0; i < sample->blocks.items[b].instructions.count; i++) {
                struct ra_instruction *instruction = &sample->blocks.items[b].instructions.items[i];
                instruction->flags = 0;
                instruction->operands[0].tie = RA_NO_TIE;
            }
        assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
        sample->target.general = set_range(0, sample->result.peak.pressure);
        assert_true(sample_allocate(sample, (struct ra_options){ .no_spills = true }));
        assert_int_equal(sample->result.rematerialisations, 0);
        sample_free(sample);
    }
}

static void s5_a_cycle_takes_a_free_register_or_swaps(void **state)
{
    (void)state;
    for (uint32_t spare = 0; spare < 2; spare++) {
        struct sample *sample = sample_new(MACHINE_PLAIN, 5 + spare);
        uint32_t *values = pattern_inputs(sample, 5);
        const uint32_t header = sample_begin_loop(sample, values, 5);
        const uint32_t next[] = { values[1], values[2], values[3], values[4], values[0] };
        sample_end_loop(sample, header, next);
        pattern_consume(sample, values, 5);
        assert_int_equal(one_round(sample).moves, spare ? 6 : 4);
        const struct ra_block *latch = &sample->result.program.blocks[header + 1];
        for (uint32_t i = 0; i < latch->instructions.count; i++)
            assert_int_equal(latch->instructions.items[i].kind, spare ? RA_MOVE : RA_SWAP);
        sample_free(sample);
    }
}

static void s5_any_shuffle_of_registers_and_slots_is_right(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 1000; seed++) {
        struct random random = { seed };
        struct sample *sample = sample_new(MACHINE_PLAIN, 1 + seed % 6);
        const uint32_t count = 2 + seed % 11, constant = sample_constant(sample);
        uint32_t *values = pattern_inputs(sample, count), next[12];
        const uint32_t header = sample_begin_loop(sample, values, count);
        for (uint32_t v = 0; v < count; v++) {
            const uint32_t other = random_below(&random, v + 1);
            next[v] = next[other];
            next[other] = random_below(&random, 8) ? values[v] : seed % 2 ? values[0] : constant;
        }
        sample_end_loop(sample, header, next);
        pattern_consume(sample, values, count);
        one_round(sample);
        sample_free(sample);
    }
}

/* The bytes that allocating and checking take, for values that each come from a branch and all stay live. */
static size_t memory_for(uint32_t count)
{
    struct sample *sample = sample_new(MACHINE_PLAIN, 32);
    uint32_t *values = pattern_inputs(sample, count);
    for (uint32_t v = 0; v < count; v++) {
        const uint32_t fork = sample->block, taken = sample_block(sample, fork);
        const uint32_t changed = pattern_overwrite(sample, values[v], values[(v + 1) % count]);
        const uint32_t skipped = sample_block(sample, fork), join = sample_block(sample, taken);
        sample_edge(sample, skipped, join);
        values[v] = sample_phi(sample, changed, values[v]);
    }
    pattern_consume(sample, values, count);
    const size_t before = arena_bytes(sample->arena);
    assert_true(sample_allocate(sample, (struct ra_options){ 0 }));
    const size_t bytes = arena_peak_bytes(sample->arena) - before;
    sample_free(sample);
    return bytes;
}

static void memory_grows_with_the_program(void **state)
{
    (void)state;
    assert_in_range(memory_for(2000), 1, 15 * memory_for(200));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(s1_the_furthest_use_is_evicted_and_stored_once),
        cmocka_unit_test(s1_a_loop_keeps_what_it_reads),
        cmocka_unit_test(s1_a_result_of_a_loop_is_stored_after_it),
        cmocka_unit_test(s1_sums_that_do_not_fit_cost_one_fill_and_one_spill),
        cmocka_unit_test(s1_a_rotation_costs_two_accesses_for_each_value_too_many),
        cmocka_unit_test(s1_a_next_value_takes_over_the_slot_of_its_phi),
        cmocka_unit_test(s1_sums_of_an_inner_loop_stay_in_memory_round_the_outer_one),
        cmocka_unit_test(s1_slots_are_reused),
        cmocka_unit_test(s2_a_loop_variable_returns_to_its_register),
        cmocka_unit_test(s2_hints_and_copies_come_before_free_registers),
        cmocka_unit_test(s3_one_value_moves_aside_for_a_vector),
        cmocka_unit_test(s3_a_vector_is_built_where_its_parts_lie),
        cmocka_unit_test(s4_the_peak_is_all_that_is_needed),
        cmocka_unit_test(s5_a_cycle_takes_a_free_register_or_swaps),
        cmocka_unit_test(s5_any_shuffle_of_registers_and_slots_is_right),
        cmocka_unit_test(memory_grows_with_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
