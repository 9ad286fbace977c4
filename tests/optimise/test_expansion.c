/* Division and the high product, expanded for operands of every width and with a reciprocal that errs either way. */
#include "compiler/ir/fold.h"
#include "tests/optimise/author.h"
#include "tests/optimise/interpreter.h"
#include "tests/optimise/words.h"
#include "tests/unit.h"

static void check_op(enum ir_op op, struct random *random)
{
    const uint32_t mask_a = UINT32_MAX >> random_below(random, 2) * random_below(random, 32);
    const uint32_t mask_b = UINT32_MAX >> random_below(random, 2) * random_below(random, 32);
    const uint32_t constant = random_below(random, 2) ? random_word(random) : 0;
    struct author author;
    author_start(&author);
    const ir_value first = put_with(&author, IR_AND, put_parameter(&author, 0), mask_a);
    const ir_value second =
        constant ? put_constant(&author, constant) : put_with(&author, IR_AND, put_parameter(&author, 1), mask_b);
    put_store(&author, author.buffer, IR_NONE, put_op(&author, op, first, second));
    const struct ir_program program = optimised(&author, 0);
    for (enum ir_op missing = IR_MULTIPLY_HIGH; missing <= IR_REMAINDER_SIGNED; missing++)
        assert_int_equal(count_op(&program, missing), 0);
    for (unsigned trial = 0; trial < 200; trial++) {
        const uint32_t b = constant ? constant : random_word(random) & mask_b;
        uint32_t a = (trial % 4 ? random_word(random) : ~random_below(random, 1000)) & mask_a;
        if (b && trial % 3) /* at a multiple, or just below it */
            a = (a - a % b - trial % 2) & mask_a;
        struct machine machine = { .push = { a, b }, .reciprocal_ulps = (int)random_below(random, 5) - 2 };
        interpret(&program, &machine, author.arena);
        if (b != 0 && machine.buffer[0] != ir_fold(op, a, b, 0))
            fail_msg("%s of %#x and %#x gave %#x", ir_ops[op].name, a, b, machine.buffer[0]);
    }
    arena_destroy(author.arena);
}

static void expansions_are_exact(void **state)
{
    (void)state;
    struct random random = { 1 };
    for (uint32_t i = 0; i < seed_count(1500); i++)
        for (enum ir_op op = IR_MULTIPLY_HIGH; op <= IR_REMAINDER_SIGNED; op++)
            check_op(op, &random);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(expansions_are_exact) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
