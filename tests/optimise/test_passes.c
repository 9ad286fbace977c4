/* Each pass makes the gain that it is there for, and holds back where it must. That results stay right is the
 * business of the random programs. */
#include "tests/optimise/author.h"
#include "tests/unit.h"

static int start(void **state)
{
    struct author *author = *state = test_malloc(sizeof *author);
    author_start(author);
    return 0;
}

static int finish(void **state)
{
    struct author *author = *state;
    arena_destroy(author->arena);
    test_free(author);
    return 0;
}

static ir_value lane(struct author *author)
{
    return put_op(author, IR_LOCAL_INDEX, IR_NONE, IR_NONE);
}

static ir_value input(struct author *author, uint32_t index)
{
    return put_load(author, author->other_buffer, put_with(author, IR_ADD, lane(author), index));
}

static void output(struct author *author, ir_value value)
{
    put_store(author, author->buffer, lane(author), value);
}

static struct for_loop counted_loop(struct author *author, uint32_t rounds)
{
    const ir_value first = put_constant(author, 0);
    return put_for(author, first, rounds ? put_constant(author, rounds) : put_parameter(author, 0));
}

static void accumulate(struct author *author, uint32_t variable, ir_value value)
{
    put_store(author, variable, IR_NONE, put_op(author, IR_XOR, put_load(author, variable, IR_NONE), value));
}

static uint32_t new_variable(struct author *author, ir_value value)
{
    const uint32_t variable = author_object(author, IR_SPACE_LOCAL, 1);
    put_store(author, variable, IR_NONE, value);
    return variable;
}

static uint32_t count_inside(const struct ir_program *program, enum ir_op op, enum ir_op opener, enum ir_op closer)
{
    uint32_t count = 0, depth = 0;
    for (ir_value at = 1; at < program->instructions.count; at++) {
        count += depth > 0 && ir_at(program, at)->op == op;
        depth += (ir_at(program, at)->op == opener) - (ir_at(program, at)->op == closer);
    }
    return count;
}

static uint32_t count_in_loops(const struct ir_program *program, enum ir_op op)
{
    return count_inside(program, op, IR_LOOP, IR_END_LOOP);
}

static uint32_t count_accesses(const struct ir_program *program, enum ir_space space)
{
    uint32_t count = 0;
    for (ir_value at = 1; at < program->instructions.count; at++)
        count += ir_op_is(ir_at(program, at)->op, IR_IS_MEMORY) &&
                 program->module->objects.items[ir_at(program, at)->object].space == space;
    return count;
}

static void a_for_loop_has_one_branch_and_named_values(void **state)
{
    struct author *author = *state;
    const uint32_t sum = new_variable(author, put_constant(author, 0));
    const struct for_loop loop = counted_loop(author, 0);
    accumulate(author, sum, put_load(author, author->buffer, loop.value));
    put_end_for(author, loop, 4);
    output(author, put_load(author, sum, IR_NONE));
    const struct ir_program program = optimised(author, ALL_OPTIMISATIONS);
    assert_int_equal(count_in_loops(&program, IR_IF) + count_in_loops(&program, IR_SELECT), 0);
    assert_int_equal(count_accesses(&program, IR_SPACE_LOCAL) + count_accesses(&program, IR_SPACE_PUSH), 0);
    assert_int_equal(count_op(&program, IR_LOOP_PHI), 2);
    for (ir_value at = 1; at < program.instructions.count; at++) {
        const struct ir_instruction *phi = ir_at(&program, at);
        if (phi->op == IR_LOOP_PHI)
            assert_true(phi->name == sum || (phi->name == loop.counter && phi->low_zeros == 2));
    }
}

static void a_counter_steps_in_lanes_that_break(void **state)
{
    struct author *author = *state;
    const uint32_t counter = new_variable(author, put_constant(author, 0));
    put_op(author, IR_LOOP, IR_NONE, IR_NONE);
    const ir_value value = put_load(author, counter, IR_NONE);
    put_store(author, author->buffer, value, value);
    const ir_value goes_on = put_op(author, IR_LESS_UNSIGNED, value, input(author, 0));
    put_op(author, IR_IF, goes_on, IR_NONE);
    put_store(author, counter, IR_NONE, put_with(author, IR_ADD, value, 1));
    put_end_if(author);
    put_op(author, IR_END_LOOP, goes_on, IR_NONE);
    const struct ir_program program = optimised(author, ALL_OPTIMISATIONS);
    assert_int_equal(count_op(&program, IR_PHI) + count_op(&program, IR_SELECT), 0);
}

static void reverse_array(struct author *author, uint32_t words)
{
    const uint32_t array = author_object(author, IR_SPACE_LOCAL, words);
    struct for_loop loop = counted_loop(author, words);
    put_store(author, array, loop.value, put_load(author, author->buffer, loop.value));
    put_end_for(author, loop, 1);
    loop = counted_loop(author, words);
    put_store(author, author->buffer, loop.value,
              put_load(author, array, put_op(author, IR_SUBTRACT, put_constant(author, words - 1), loop.value)));
    put_end_for(author, loop, 1);
}

static void unrolling_frees_an_array(void **state)
{
    reverse_array(*state, 100);
    const struct ir_program unrolled = optimised(*state, ALL_OPTIMISATIONS),
                            rolled = optimised(*state, OPTIMISE_CODE_MOTION);
    assert_int_equal(count_accesses(&unrolled, IR_SPACE_LOCAL) + count_op(&unrolled, IR_LOOP), 0);
    assert_int_equal(count_accesses(&rolled, IR_SPACE_LOCAL), 2);
    assert_int_equal(count_op(&rolled, IR_LOOP), 2);
}

static void unrolling_is_bounded(void **state)
{
    enum {
        DEPTH = 30
    };
    struct author *author = *state;
    const uint32_t array = author_object(author, IR_SPACE_LOCAL, 64);
    struct for_loop loops[DEPTH];
    for (unsigned i = 0; i < DEPTH; i++) {
        loops[i] = counted_loop(author, 3);
        put_store(author, array, put_with(author, IR_ADD, loops[i].value, i), input(author, i));
        output(author, put_load(author, array, loops[i].value));
    }
    for (unsigned i = DEPTH; i-- > 0;)
        put_end_for(author, loops[i], 1);
    assert_true(optimised(author, ALL_OPTIMISATIONS).instructions.count < 1000);
}

static void the_lanes_range_gives_a_trip_count(void **state)
{
    struct author *author = *state;
    const ir_value first = lane(author);
    const struct for_loop loop = put_for(author, first, put_constant(author, 4 * AUTHOR_INVOCATIONS));
    put_store(author, author->buffer, loop.value, first);
    put_end_for(author, loop, AUTHOR_INVOCATIONS);
    const struct ir_program program = optimised(author, ALL_OPTIMISATIONS);
    assert_int_equal(count_op(&program, IR_STORE), 4);
    assert_int_equal(count_op(&program, IR_LOOP) + count_op(&program, IR_IF) + count_op(&program, IR_ADD), 0);
    assert_int_equal(count_op(&program, IR_SHIFT_LEFT), 1);
}

static void indexed_arrays_become_selections_or_tables_or_stay(void **state)
{
    struct author *author = *state;
    const uint32_t sizes[] = { 4, 40, 40 };
    for (unsigned i = 0; i < COUNT_OF(sizes); i++) {
        const uint32_t array = author_object(author, IR_SPACE_LOCAL, sizes[i]);
        for (uint32_t word = 0; word < sizes[i]; word++) {
            const ir_value index = put_constant(author, word);
            put_store(author, array, index, i == 1 ? index : input(author, word));
        }
        output(author, put_load(author, array, input(author, 0)));
    }
    const struct ir_program program = optimised(author, 0);
    assert_int_equal(count_op(&program, IR_SELECT), 3);
    assert_int_equal(count_accesses(&program, IR_SPACE_TABLE), 1);
    /* The table is the result's own: another attempt starts from the source, after this one's memory has gone. */
    assert_int_equal(program.module->objects.count, author->program.module->objects.count + 1);
    assert_int_equal(count_accesses(&program, IR_SPACE_LOCAL), 41);
}

static void ifs_are_joined_decided_and_flattened(void **state)
{
    struct author *author = *state;
    const ir_value test = put_with(author, IR_LESS_SIGNED, input(author, 0), 5);
    const uint32_t variable = new_variable(author, lane(author));
    put_op(author, IR_IF, put_with(author, IR_EQUAL, input(author, 1), 7), IR_NONE);
    accumulate(author, variable, put_constant(author, 3));
    put_end_if(author);
    for (unsigned i = 0; i < 2; i++) {
        put_op(author, IR_IF, test, IR_NONE);
        put_op(author, IR_IF, test, IR_NONE);
        output(author, put_load(author, variable, IR_NONE));
        put_end_if(author);
        put_end_if(author);
    }
    const struct ir_program program = optimised(author, ALL_OPTIMISATIONS);
    assert_int_equal(count_op(&program, IR_IF), 1);
    assert_int_equal(count_inside(&program, IR_SELECT, IR_IF, IR_END_IF), 0);
    assert_int_equal(count_op(&program, IR_SELECT), 1);
}

static void a_short_circuit_becomes_an_and(void **state)
{
    struct author *author = *state;
    const ir_value first = put_with(author, IR_XOR, put_with(author, IR_EQUAL, input(author, 0), 1), 1);
    const uint32_t both = new_variable(author, first);
    put_op(author, IR_IF, first, IR_NONE);
    put_store(author, both, IR_NONE, put_with(author, IR_LESS_UNSIGNED, lane(author), 9));
    put_end_if(author);
    output(author, put_load(author, both, IR_NONE));
    const struct ir_program program = optimised(author, 0);
    assert_int_equal(count_op(&program, IR_IF) + count_op(&program, IR_SELECT), 0);
    assert_int_equal(count_op(&program, IR_AND), 1);
}

static uint32_t loads_around(struct author *author, struct ir_instruction between)
{
    author->program.instructions.count = 1;
    const ir_value first = input(author, 0);
    if (between.op == IR_STORE) {
        between.operands[0] = put_with(author, IR_MULTIPLY, lane(author), 4);
        between.operands[1] = first;
        between.detail = 4;
    }
    put(author, between);
    output(author, put_op(author, IR_ADD, first, input(author, 0)));
    const struct ir_program program = optimised(author, 0);
    return count_op(&program, IR_LOAD);
}

static void loads_merge_unless_memory_may_change(void **state)
{
    struct author *author = *state;
    const uint32_t shared = author_object(author, IR_SPACE_SHARED, 64), own = author->other_buffer;
    assert_int_equal(loads_around(author, (struct ir_instruction){ .op = IR_STORE, .object = shared }), 1);
    assert_int_equal(loads_around(author, (struct ir_instruction){ .op = IR_STORE, .object = own, .immediate = 4 }), 1);
    assert_int_equal(loads_around(author, (struct ir_instruction){ .op = IR_STORE, .object = own }), 1);
    assert_int_equal(loads_around(author, (struct ir_instruction){ .op = IR_STORE, .object = author->buffer }), 2);
    assert_int_equal(loads_around(author, (struct ir_instruction){ .op = IR_BARRIER }), 2);
    assert_int_equal(loads_around(author, (struct ir_instruction){ .op = IR_FENCE }), 2);
    author->program.module->objects.items[author->buffer].restricted = true;
    assert_int_equal(loads_around(author, (struct ir_instruction){ .op = IR_STORE, .object = author->buffer }), 1);
    author->flags = IR_VOLATILE;
    assert_int_equal(loads_around(author, (struct ir_instruction){ .op = IR_NOP }), 2);
}

static void narrow_accesses_join(void **state)
{
    struct author *author = *state;
    const ir_value offset = put_with(author, IR_MULTIPLY, lane(author), 8);
    ir_value halves[3];
    for (uint32_t i = 0; i < 3; i++)
        halves[i] =
            put(author,
                (struct ir_instruction){
                    .op = IR_LOAD, .detail = 2, .object = author->buffer, .operands = { offset }, .immediate = 2 * i });
    for (uint32_t i = 0; i < 3; i++)
        put(author, (struct ir_instruction){ .op = IR_STORE,
                                             .detail = 2,
                                             .object = author->buffer,
                                             .operands = { offset, halves[2 - i] },
                                             .immediate = 2 * i });
    const struct ir_program program = optimised(author, 0);
    assert_int_equal(count_op(&program, IR_LOAD), 2);
    assert_int_equal(count_op(&program, IR_STORE), 2);
}

static void rows_step_by_an_add(void **state)
{
    struct author *author = *state;
    for (uint32_t row = 0; row < 9; row++) {
        const ir_value y = put_with(author, IR_ADD, lane(author), 3 * row);
        put_store(author, author->buffer, put_op(author, IR_MULTIPLY, y, put_parameter(author, 1)),
                  put_constant(author, 0));
    }
    const struct ir_program program = optimised(author, 0);
    assert_int_equal(count_op(&program, IR_MULTIPLY), 2);
    assert_int_equal(count_op(&program, IR_ADD), 8);
}

enum sums {
    SUMS_APART,
    SUMS_CHAINED,
    SUMS_WITH_A_STORE,
};

static uint32_t loops_for_sums(struct author *author, uint32_t count, enum sums kind)
{
    uint32_t sums[80];
    author->program.instructions.count = 1;
    for (uint32_t i = 0; i < count; i++)
        sums[i] = new_variable(author, put_constant(author, i));
    const struct for_loop loop = counted_loop(author, 0);
    const ir_value word = put_load(author, author->other_buffer, loop.value);
    for (uint32_t i = 0; i < count; i++)
        accumulate(
            author, sums[i],
            put_op(author, IR_ADD, word,
                   kind == SUMS_CHAINED ? put_load(author, sums[(i + 1) % count], IR_NONE) : put_constant(author, i)));
    if (kind == SUMS_WITH_A_STORE)
        output(author, word);
    put_end_for(author, loop, 1);
    for (uint32_t i = 0; i < count; i++)
        put_store(author, author->buffer, put_constant(author, i), put_load(author, sums[i], IR_NONE));
    const struct ir_program program = optimised(author, OPTIMISE_CODE_MOTION);
    assert_int_equal(count_in_loops(&program, IR_XOR), count);
    return count_op(&program, IR_LOOP);
}

static void a_loop_with_too_many_sums_is_split_if_they_are_apart(void **state)
{
    assert_int_equal(loops_for_sums(*state, 80, SUMS_APART), 2);
    assert_int_equal(loops_for_sums(*state, 50, SUMS_APART), 1);
    assert_int_equal(loops_for_sums(*state, 80, SUMS_CHAINED), 1);
    assert_int_equal(loops_for_sums(*state, 80, SUMS_WITH_A_STORE), 1);
}

static void a_column_walk_needs_no_multiply_and_invariants_leave(void **state)
{
    struct author *author = *state;
    const uint32_t sum = new_variable(author, put_constant(author, 0));
    const struct for_loop loop = counted_loop(author, 0);
    const ir_value row = put_op(author, IR_MULTIPLY, loop.value, put_parameter(author, 1));
    accumulate(author, sum, put_load(author, author->buffer, put_op(author, IR_ADD, row, lane(author))));
    accumulate(author, sum, put_with(author, IR_ROTATE_RIGHT, input(author, 0), 5));
    put_end_for(author, loop, 1);
    output(author, put_load(author, sum, IR_NONE));
    const struct ir_program moved = optimised(author, ALL_OPTIMISATIONS), unmoved = optimised(author, 0);
    assert_int_equal(count_in_loops(&moved, IR_MULTIPLY) + count_in_loops(&moved, IR_ROTATE_RIGHT) +
                         count_in_loops(&moved, IR_SHIFT_LEFT),
                     0);
    assert_int_equal(count_in_loops(&moved, IR_LOAD), 1);
    assert_int_equal(count_in_loops(&unmoved, IR_LOAD), 2);
}

static void hoisting_stops_before_the_registers_run_out(void **state)
{
    enum {
        INVARIANTS = 100
    };
    struct author *author = *state;
    const uint32_t sum = new_variable(author, put_constant(author, 0));
    const struct for_loop loop = counted_loop(author, 0);
    for (uint32_t i = 1; i <= INVARIANTS; i++)
        accumulate(author, sum, put_with(author, IR_MAX_SIGNED, put_parameter(author, 1), i));
    put_end_for(author, loop, 1);
    output(author, put_load(author, sum, IR_NONE));
    const struct ir_program program = optimised(author, ALL_OPTIMISATIONS);
    assert_in_range(INVARIANTS - count_in_loops(&program, IR_MAX_SIGNED), 16, 28);
}

static void values_sink_into_their_arm_and_rise_out_of_two(void **state)
{
    struct author *author = *state;
    const ir_value word = input(author, 0), sinks = put_with(author, IR_ROTATE_RIGHT, word, 3);
    for (uint32_t i = 1; i <= 2; i++) {
        put_op(author, IR_IF, put_with(author, IR_EQUAL, word, i), IR_NONE);
        const ir_value shared = put_op(author, IR_LEADING_ZEROS, word, IR_NONE);
        output(author, i == 1 ? shared : put_op(author, IR_XOR, shared, sinks));
        put_end_if(author);
    }
    const struct ir_program program = optimised(author, ALL_OPTIMISATIONS);
    assert_int_equal(count_inside(&program, IR_ROTATE_RIGHT, IR_IF, IR_END_IF), 1);
    assert_int_equal(count_op(&program, IR_LEADING_ZEROS), 1);
}

static void a_loop_that_may_hang_stays(void **state)
{
    struct author *author = *state;
    put_end_for(author, counted_loop(author, 0), 1);
    put_op(author, IR_LOOP, IR_NONE, IR_NONE);
    put_op(author, IR_END_LOOP, put_with(author, IR_EQUAL, input(author, 0), 0), IR_NONE);
    const struct ir_program program = optimised(author, ALL_OPTIMISATIONS);
    assert_int_equal(count_op(&program, IR_LOOP), 1);
    assert_int_equal(count_op(&program, IR_EQUAL), 1);
}

static void exact_floats_are_left_alone(void **state)
{
    struct author *author = *state;
    for (author->flags = 0; author->flags <= IR_EXACT; author->flags++) {
        author->program.instructions.count = 1;
        const ir_value a = put_with(author, IR_FLOAT_MULTIPLY, input(author, 0), float_to_bits(3));
        const ir_value b = put_with(author, IR_FLOAT_MULTIPLY, input(author, 1), float_to_bits(3));
        output(author, put_with(author, IR_FLOAT_ADD, put_op(author, IR_FLOAT_ADD, a, b), 0));
        const struct ir_program program = optimised(author, 0);
        assert_int_equal(count_op(&program, IR_FLOAT_MULTIPLY), author->flags ? 2 : 1);
        assert_int_equal(count_op(&program, IR_FLOAT_ADD), author->flags ? 2 : 1);
    }
}

static void too_many_phis_are_refused(void **state)
{
    enum {
        DEPTH = 200,
        WORDS = 6000
    };
    struct author *author = *state;
    const uint32_t array = author_object(author, IR_SPACE_LOCAL, WORDS);
    for (uint32_t i = 0; i < DEPTH; i++)
        put_op(author, IR_IF, input(author, i), IR_NONE);
    const ir_value word = input(author, DEPTH);
    for (uint32_t i = 0; i < WORDS; i++)
        put_store(author, array, put_constant(author, i), word);
    for (uint32_t i = 0; i < DEPTH; i++)
        put_end_if(author);
    for (uint32_t i = 0; i < WORDS; i++)
        output(author, put_load(author, array, put_constant(author, i)));
    struct ir_program result;
    struct error error;
    unsigned applied;
    assert_false(
        optimise_program(&author->program, &(struct optimise_options){ 0 }, author->arena, &result, &applied, &error));
    assert_int_equal(error.kind, ERROR_TOO_LARGE);
}

#define PASS_TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_for_loop_has_one_branch_and_named_values),
        PASS_TEST(a_counter_steps_in_lanes_that_break),
        PASS_TEST(unrolling_frees_an_array),
        PASS_TEST(unrolling_is_bounded),
        PASS_TEST(the_lanes_range_gives_a_trip_count),
        PASS_TEST(indexed_arrays_become_selections_or_tables_or_stay),
        PASS_TEST(ifs_are_joined_decided_and_flattened),
        PASS_TEST(a_short_circuit_becomes_an_and),
        PASS_TEST(loads_merge_unless_memory_may_change),
        PASS_TEST(narrow_accesses_join),
        PASS_TEST(rows_step_by_an_add),
        PASS_TEST(a_loop_with_too_many_sums_is_split_if_they_are_apart),
        PASS_TEST(a_column_walk_needs_no_multiply_and_invariants_leave),
        PASS_TEST(hoisting_stops_before_the_registers_run_out),
        PASS_TEST(values_sink_into_their_arm_and_rise_out_of_two),
        PASS_TEST(a_loop_that_may_hang_stays),
        PASS_TEST(exact_floats_are_left_alone),
        PASS_TEST(too_many_phis_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
