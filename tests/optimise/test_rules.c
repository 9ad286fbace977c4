/* The builder's rules and ranges against plain evaluation, on seeded random expressions. */
#include "compiler/ir/builder.h"
#include "compiler/ir/fold.h"
#include "tests/optimise/author.h"
#include "tests/optimise/interpreter.h"
#include "tests/optimise/words.h"
#include "tests/unit.h"

#include <math.h>

enum {
    INPUTS = 3,
    NODES = 16,
    TRIALS = 12,
};

enum kind {
    INTEGERS,
    BOOLEANS,
    EXACT_FLOATS,
    LOOSE_FLOATS
};

struct node {
    enum ir_op op;
    uint32_t operands[3], bits;
    ir_value built;
};

static const enum ir_op integer_ops[] = { IR_ADD, IR_ADD, IR_SUBTRACT,   IR_MULTIPLY,    IR_AND,   IR_AND,
                                          IR_OR,  IR_XOR, IR_SHIFT_LEFT, IR_SHIFT_RIGHT, IR_SELECT };
static const enum ir_op boolean_ops[] = {
    IR_AND, IR_AND, IR_OR, IR_OR, IR_XOR, IR_XOR, IR_EQUAL, IR_SELECT, IR_SELECT
};
static const enum ir_op float_ops[] = { IR_FLOAT_ADD,    IR_FLOAT_SUBTRACT, IR_FLOAT_MULTIPLY, IR_FLOAT_MULTIPLY,
                                        IR_FLOAT_NEGATE, IR_FLOAT_NEGATE,   IR_FLOAT_ABSOLUTE, IR_FLOAT_MIN,
                                        IR_FLOAT_MAX,    IR_FLOAT_FLOOR,    IR_FLOAT_ROUND,    IR_SELECT };

#define PICK(random, array) (array)[random_below(random, COUNT_OF(array))]

static uint32_t random_input(struct random *random, enum kind kind)
{
    static const float edges[] = { 0.0f, -0.0f, 1, -1, 2, -0.5f, 3, INFINITY, -INFINITY, NAN, 0.1f, 1e-40f, -3e38f };
    if (kind == EXACT_FLOATS || kind == LOOSE_FLOATS)
        return float_to_bits(edges[random_below(random, kind == EXACT_FLOATS ? COUNT_OF(edges) : 6)]);
    return kind == BOOLEANS ? random_below(random, 2) : random_word(random);
}

static enum ir_op random_op(struct random *random, enum kind kind)
{
    if (kind == INTEGERS)
        return random_below(random, 2) ? PICK(random, integer_ops)
                                       : IR_ADD + random_below(random, IR_LESS_UNSIGNED - IR_ADD + 1);
    return kind == BOOLEANS ? PICK(random, boolean_ops) : PICK(random, float_ops);
}

/* A float selection is node 0 < node 1 ? node 1 : node 2 of its operands. */
static void build_nodes(struct node *nodes, struct ir_builder *builder, struct random *random, enum kind kind)
{
    for (uint32_t i = 0; i < NODES; i++) {
        struct node *node = &nodes[i];
        if (i < INPUTS) {
            *node = (struct node){ IR_UNIFORM, .bits = kind == BOOLEANS        ? 1
                                                       : kind == INTEGERS && i ? random_word(random)
                                                                               : UINT32_MAX };
            node->built = ir_add(
                builder, &(struct ir_instruction){ .op = IR_UNIFORM, .detail = UNIFORM_PUSH_WORD, .immediate = i });
            node->built = ir_emit(builder, IR_AND, node->built, ir_constant(builder, node->bits), IR_NONE);
        } else if (random_below(random, 4) == 0) {
            *node = (struct node){ IR_CONSTANT, .bits = random_input(random, kind) };
            node->built = ir_constant(builder, node->bits);
        } else {
            ir_value operands[3] = { IR_NONE };
            *node = (struct node){ .op = random_op(random, kind) };
            for (unsigned k = 0; k < ir_ops[node->op].operand_count; k++) {
                node->operands[k] = i - 1 - random_below(random, random_below(random, 2) ? 3 : i);
                operands[k] = nodes[node->operands[k]].built;
            }
            if (node->op == IR_SELECT && kind >= EXACT_FLOATS)
                operands[0] = ir_emit(builder, IR_FLOAT_LESS, operands[0], operands[1], IR_NONE);
            node->built = ir_emit(builder, node->op, operands[0], operands[1], operands[2]);
        }
    }
}

static bool agrees(enum kind kind, uint32_t wanted, uint32_t found)
{
    if (kind == EXACT_FLOATS && isnan(bits_to_float(wanted)))
        return isnan(bits_to_float(found));
    return kind == LOOSE_FLOATS ? bits_to_float(wanted) == bits_to_float(found) : wanted == found;
}

static void try_inputs(const struct node *nodes, const struct ir_builder *builder, struct random *random,
                       enum kind kind, uint32_t seed)
{
    struct machine machine = { 0 };
    uint32_t wanted[NODES] = { 0 };
    for (uint32_t i = 0; i < NODES; i++) {
        const struct node *node = &nodes[i];
        uint32_t a = wanted[node->operands[0]];
        const uint32_t b = wanted[node->operands[1]];
        if (node->op == IR_SELECT && kind >= EXACT_FLOATS)
            a = bits_to_float(a) < bits_to_float(b);
        if (node->op >= IR_DIVIDE && node->op <= IR_REMAINDER_SIGNED && b == 0)
            return;
        if (node->op == IR_UNIFORM)
            wanted[i] = (machine.push[i] = random_input(random, kind)) & node->bits;
        else
            wanted[i] = node->op == IR_CONSTANT ? node->bits : ir_fold(node->op, a, b, wanted[node->operands[2]]);
        if (kind == LOOSE_FLOATS && !(fabsf(bits_to_float(wanted[i])) < 1e6f))
            return;
    }
    const uint32_t *found = interpret(&builder->program, &machine, builder->arena);
    for (uint32_t i = 0; i < NODES; i++) {
        if (!agrees(kind, wanted[i], found[nodes[i].built])) {
            struct text text = { .arena = builder->arena };
            ir_print(&builder->program, &text);
            fail_msg("seed %u: %s of %%%u, %%%u and %%%u gave %%%u = %#x, wanted %#x\n%s", seed,
                     ir_ops[nodes[i].op].name, nodes[nodes[i].operands[0]].built, nodes[nodes[i].operands[1]].built,
                     nodes[nodes[i].operands[2]].built, nodes[i].built, found[nodes[i].built], wanted[i],
                     text_string(&text));
        }
    }
}

static void check_kind(enum kind kind, uint32_t seeds)
{
    struct author author;
    author_start(&author);
    for (uint32_t seed = 0; seed < seed_count(seeds); seed++) {
        struct random random = { seed };
        struct arena *arena = arena_child(author.arena);
        struct ir_builder builder;
        struct node nodes[NODES];
        ir_builder_start(&builder, author.program.module, 0, arena);
        builder.flags = kind == EXACT_FLOATS ? IR_EXACT : 0;
        build_nodes(nodes, &builder, &random, kind);
        for (unsigned trial = 0; trial < TRIALS; trial++)
            try_inputs(nodes, &builder, &random, kind, seed);
        arena_destroy(arena);
    }
    arena_destroy(author.arena);
}

static void integer_rules_keep_values(void **state)
{
    (void)state;
    check_kind(INTEGERS, 150000);
}

static void boolean_rules_keep_values(void **state)
{
    (void)state;
    check_kind(BOOLEANS, 40000);
}

static void exact_float_rules_keep_signed_zeros_and_specials(void **state)
{
    (void)state;
    check_kind(EXACT_FLOATS, 20000);
}

static void loose_float_rules_keep_finite_values(void **state)
{
    (void)state;
    check_kind(LOOSE_FLOATS, 20000);
}

static void special_functions_fold_to_the_nearest_float(void **state)
{
    (void)state;
    struct random random = { 1 };
    for (unsigned i = 0; i < 20000; i++) {
        const float unit = random_next(&random) * 0x1p-32f - 0.5f,
                    positive = fabsf(bits_to_float(random_next(&random) % 0x7f800000));
        assert_int_equal(ir_fold(IR_EXP2, float_to_bits(320 * unit), 0, 0), float_to_bits(exp2(320 * unit)));
        assert_int_equal(ir_fold(IR_LOG2, float_to_bits(positive), 0, 0), float_to_bits(log2(positive)));
        assert_int_equal(ir_fold(IR_SIN_PI, float_to_bits(unit), 0, 0), float_to_bits(sin(acos(-1) * unit)));
    }
}

static void halves_round_to_nearest_even(void **state)
{
    (void)state;
    for (uint32_t half = 0; half < 0x7c00; half++) {
        const double low = half < 0x400 ? ldexp(half, -24) : ldexp(0x400 | (half & 0x3ff), (int)(half >> 10) - 25);
        const uint32_t middle = float_to_bits(low + ldexp(1, (int)max_u32(half >> 10, 1) - 26));
        assert_int_equal(ir_fold(IR_UNPACK_HIGH_HALF, (half | 0x8000) << 16, 0, 0), float_to_bits(-low));
        assert_int_equal(ir_fold(IR_PACK_HALVES, middle - 1, middle + 1, 0), half | (half + 1) << 16);
        assert_int_equal(ir_fold(IR_PACK_HALVES, middle, 0, 0), half + half % 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_rules_keep_values),
        cmocka_unit_test(boolean_rules_keep_values),
        cmocka_unit_test(exact_float_rules_keep_signed_zeros_and_specials),
        cmocka_unit_test(loose_float_rules_keep_finite_values),
        cmocka_unit_test(special_functions_fold_to_the_nearest_float),
        cmocka_unit_test(halves_round_to_nearest_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
