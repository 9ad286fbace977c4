/* The verifier names each kind of malformed program. */
#include "tests/optimise/author.h"
#include "tests/unit.h"

struct step {
    enum ir_op op;
    ir_value a, b;
};

/* Value 1 is a lane's index, so a case's own steps count from 2. */
static const struct {
    const char *cause;
    struct step steps[6];
} cases[] = {
    { "lacks an operand", { { IR_ADD, 1, 0 } } },
    { "an operand too many", { { IR_LEADING_ZEROS, 1, 1 } } },
    { "before it is made", { { IR_ADD, 1, 2 } } },
    { "has no result", { { IR_BARRIER, 0, 0 }, { IR_ADD, 1, 2 } } },
    { "an undefined value", { { IR_UNDEFINED, 0, 0 }, { IR_ADD, 1, 2 } } },
    { "outside its scope", { { IR_IF, 1, 0 }, { IR_ADD, 1, 1 }, { IR_ELSE, 0, 0 }, { IR_ADD, 3, 1 } } },
    { "outside its scope",
      { { IR_IF, 1, 0 }, { IR_ADD, 1, 1 }, { IR_ELSE, 0, 0 }, { IR_END_IF, 0, 0 }, { IR_PHI, 1, 3 } } },
    { "outside its scope", { { IR_LOOP, 0, 0 }, { IR_ADD, 1, 1 }, { IR_END_LOOP, 1, 0 }, { IR_ADD, 3, 1 } } },
    { "lacks an operand", { { IR_LOOP, 0, 0 }, { IR_LOOP_PHI, 1, 0 }, { IR_END_LOOP, 1, 0 } } },
    { "not at the edge", { { IR_LOOP, 0, 0 }, { IR_ADD, 1, 1 }, { IR_LOOP_PHI, 1, 1 } } },
    { "is not open", { { IR_IF, 1, 0 }, { IR_END_IF, 0, 0 } } },
    { "never closed", { { IR_LOOP, 0, 0 } } },
    { "names no object", { { IR_LOAD, 1, 0 } } },
};

static void malformed_programs_are_named(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct author author;
        struct error error;
        author_start(&author);
        put_op(&author, IR_LOCAL_INDEX, IR_NONE, IR_NONE);
        assert_true(ir_verify(&author.program, author.arena, &error));
        for (const struct step *step = cases[i].steps; step->op != IR_NOP; step++)
            LIST_PUSH(author.arena, &author.program.instructions,
                      (struct ir_instruction){ .op = step->op, .operands = { step->a, step->b } });
        assert_false(ir_verify(&author.program, author.arena, &error));
        assert_contains(error.message, cases[i].cause);
        arena_destroy(author.arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(malformed_programs_are_named) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
