/* The tables and the encoder, without outside evidence. */
#include "base/random.h"
#include "qpu/assembly.h"
#include "qpu/encoding.h"
#include "tests/unit.h"

static const enum qpu_version versions[] = { QPU_V42, QPU_V71 };

static void the_no_op_has_canonical_filler(void **state)
{
    (void)state;
    const struct qpu_instruction nop = { 0 };
    uint64_t word;
    assert_true(qpu_try_encode(QPU_V42, &nop, &word));
    assert_int_equal(word, 0x3c003186bb800000);
    assert_true(qpu_try_encode(QPU_V71, &nop, &word));
    assert_int_equal(word, 0x38003186bb03f000);
}

static void check_op(enum qpu_version version, enum qpu_unit unit, uint8_t op)
{
    struct qpu_instruction instruction = { 0 }, decoded;
    struct error error;
    uint64_t word;
    instruction.alus[unit] = (struct qpu_alu){ .op = op, .inputs = { qpu_rf_input(5), qpu_rf_input(9) } };
    const bool exists = qpu_op_runs_on(version, op, unit);
    assert_int_equal(qpu_alu_encodes(version, unit, &instruction.alus[unit]), exists);
    assert_int_equal(qpu_encode(version, &instruction, &word, &error), exists);
    if (!exists) {
        assert_contains(error.message, qpu_ops[op].name);
        return;
    }
    assert_true(qpu_decode(version, word, &decoded, &error));
    const bool respelt = version == QPU_V42 && unit == QPU_ADD_ALU && op == QPU_OP_MOV;
    assert_int_equal(decoded.alus[unit].op, respelt ? QPU_OP_OR : op);
    if (respelt)
        assert_int_equal(decoded.alus[unit].inputs[1].index, 5);
}

static void each_op_encodes_just_where_its_row_says(void **state)
{
    (void)state;
    for (uint32_t v = 0; v < COUNT_OF(versions); v++) {
        for (uint32_t op = 0; op < QPU_OP_COUNT; op++) {
            check_op(versions[v], QPU_ADD_ALU, op);
            check_op(versions[v], QPU_MUL_ALU, op);
        }
    }
}

/* Any word either is undefined, or survives both the encoder and the assembler with its meaning. */
static void random_words_round_trip(void **state)
{
    (void)state;
    struct random random = { 1 };
    struct arena *arena = arena_create(SIZE_MAX);
    uint32_t defined = 0;
    for (uint32_t i = 0; i < 100000; i++) {
        const enum qpu_version version = versions[i % 2];
        uint64_t word = (uint64_t)random_next(&random) << 32, again;
        word |= random_next(&random);
        if (i % 32 < 2)
            word = word >> 8 | UINT64_C(2) << 56;
        struct qpu_instruction instruction;
        struct error error;
        if (!qpu_decode(version, word, &instruction, &error) || instruction.misuses_port)
            continue;
        char text[QPU_TEXT_BYTES], text_again[QPU_TEXT_BYTES];
        struct qpu_code code;
        qpu_format(version, &instruction, text);
        if (!qpu_encode(version, &instruction, &again, &error) ||
            !qpu_assemble(version, &(struct qpu_source){ text, strlen(text), 1 }, arena, &code, &error))
            fail_msg("%s: %s", text, error.message);
        assert_int_equal(code.words[0], again);
        assert_true(qpu_disassemble(version, again, text_again));
        assert_string_equal(text_again, text);
        defined++;
    }
    assert_true(defined > 20000);
    arena_destroy(arena);
}

static bool same_input(struct qpu_input a, struct qpu_input b)
{
    return a.kind == b.kind && a.index == b.index && a.unpack == b.unpack;
}

/* The order of the inputs is part of the opcode, so the encoder may have to exchange them. */
static void twin_ops_keep_their_meaning(void **state)
{
    (void)state;
    static const uint8_t ops[] = { QPU_OP_FADD, QPU_OP_FADDNF, QPU_OP_FMIN, QPU_OP_FMAX };
    struct random random = { 2 };
    uint32_t encoded = 0;
    for (uint32_t i = 0; i < 20000; i++) {
        const enum qpu_version version = versions[i % 2];
        struct qpu_instruction instruction = { 0 }, decoded;
        instruction.alus[QPU_ADD_ALU].op = ops[random_below(&random, COUNT_OF(ops))];
        instruction.alus[QPU_MUL_ALU].op = random_below(&random, 2) ? QPU_OP_FMUL : QPU_OP_NOP;
        for (uint32_t k = 0; k < 4; k++) {
            struct qpu_input *input = &instruction.alus[k / 2].inputs[k % 2];
            input->kind = random_below(&random, 3);
            input->index = random_below(&random, 3);
            input->unpack = random_below(&random, QPU_UNPACK_H + 1);
        }
        uint64_t word;
        struct error error;
        const struct qpu_input *in = instruction.alus[QPU_ADD_ALU].inputs, *out = decoded.alus[QPU_ADD_ALU].inputs;
        if (same_input(in[0], in[1]) || !qpu_try_encode(version, &instruction, &word))
            continue;
        assert_true(qpu_decode(version, word, &decoded, &error));
        assert_int_equal(decoded.alus[QPU_ADD_ALU].op, instruction.alus[QPU_ADD_ALU].op);
        assert_true((same_input(in[0], out[0]) && same_input(in[1], out[1])) ||
                    (same_input(in[0], out[1]) && same_input(in[1], out[0])));
        for (uint32_t k = 0; k < qpu_ops[instruction.alus[QPU_MUL_ALU].op].inputs; k++)
            assert_true(same_input(instruction.alus[QPU_MUL_ALU].inputs[k], decoded.alus[QPU_MUL_ALU].inputs[k]));
        encoded++;
    }
    assert_true(encoded > 5000);
}

static void small_immediates_go_both_ways(void **state)
{
    (void)state;
    for (int number = 0; number < QPU_SMALL_IMMEDIATES; number++)
        assert_int_equal(qpu_small_immediate(qpu_small_immediate_bits(number)), number);
    assert_int_equal(qpu_small_immediate((uint32_t)-16), 16);
    assert_int_equal(qpu_small_immediate(float_to_bits(1.0f)), 40);
    const uint32_t others[] = {
        16, (uint32_t)-17, 0x80000000, float_to_bits(-1.0f), float_to_bits(1.5f), float_to_bits(256.0f), 0x3b000000
    };
    for (uint32_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(qpu_small_immediate(others[i]), -1);
}

static void signal_sets_are_counted(void **state)
{
    (void)state;
    uint32_t counts[2][2] = { 0 };
    for (uint32_t signals = 0; signals < 1u << QPU_SIGNAL_COUNT; signals++) {
        for (uint32_t k = 0; k < 4; k++)
            counts[k / 2][k % 2] += qpu_signals_encode(versions[k / 2], signals, k % 2);
    }
    const uint32_t wanted[2][2] = { { 24, 3 }, { 25, 1 } };
    assert_memory_equal(counts, wanted, sizeof wanted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_no_op_has_canonical_filler), cmocka_unit_test(each_op_encodes_just_where_its_row_says),
        cmocka_unit_test(random_words_round_trip),        cmocka_unit_test(twin_ops_keep_their_meaning),
        cmocka_unit_test(small_immediates_go_both_ways),  cmocka_unit_test(signal_sets_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
