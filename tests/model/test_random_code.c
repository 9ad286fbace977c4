/* A job may hold any words. Whatever they are, the model ends or objects, and the next job is right. */
#include "base/random.h"
#include "qpu/encoding.h"
#include "tests/model/rig.h"
#include "tests/unit.h"

enum {
    PROGRAMS = 1500,
    FIRST_FREE = 4, /* after ADDRESSES */
    FREE_WORDS = 8,
};

static bool is_for_compute(const struct qpu_instruction *instruction)
{
    return !((qpu_ops[instruction->alus[QPU_ADD_ALU].op].properties & QPU_OP_FOR_GRAPHICS) ||
             (instruction->signals & QPU_SIGNALS_FOR_GRAPHICS));
}

/* Few uniformly random words get past the decoder and R1 to R9, so most lose one ALU and read a defined register. */
static uint64_t random_word(enum qpu_version version, struct random *random)
{
    for (;;) {
        uint64_t word = random_next(random);
        word = word << 32 | random_next(random);
        struct qpu_instruction instruction;
        struct error error;
        if (random_below(random, 200) == 0)
            word = (word >> 8) | UINT64_C(2) << 56;
        if (!qpu_decode(version, word, &instruction, &error) || !is_for_compute(&instruction))
            continue;
        if (instruction.is_branch)
            return word;
        instruction.alus[random_below(random, QPU_ALUS)] = (struct qpu_alu){ 0 };
        instruction.signals = random_below(random, 4) ? 0 : instruction.signals;
        for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
            instruction.alus[unit].inputs[0].index = instruction.alus[unit].inputs[0].kind == QPU_INPUT_RF ? 10 : 0;
            if (instruction.alus[unit].destination.magic && random_below(random, 2))
                instruction.alus[unit].destination.index = (uint8_t)(QPU_MAGIC_TMUD + random_below(random, 3));
        }
        if (qpu_try_encode(version, &instruction, &word))
            return word;
    }
}

static void random_words_do_no_harm(void **state)
{
    (void)state;
    struct random random = { 1 };
    for (uint32_t board = 0; board < 4; board++) {
        const enum qpu_version version = board % 2 ? QPU_V71 : QPU_V42;
        struct rig *rig = rig_open((struct model_config){ .version = version, .other_guesses = board / 2 });
        assert_succeeds(rig, v3d_bring_up(&rig->v3d, &rig->error));
        model_set_strictness(rig->model, MODEL_EXPERIMENT);
        rig_load(rig,
                 &(struct rig_program){ .text = ADDRESSES NOP NOP NOP NOP NOP NOP NOP NOP END, .invocations = 21 });
        const struct v3d_dispatch sound = rig->dispatch;
        uint64_t *code = (uint64_t *)(void *)v3d_find(&rig->v3d, RIG_CODE, 8);
        uint32_t *uniforms = (uint32_t *)(void *)v3d_find(&rig->v3d, RIG_UNIFORMS, 4);
        uint32_t ended = 0;
        for (uint32_t program = 0; program < PROGRAMS; program++) {
            for (uint32_t i = 0; i < FREE_WORDS; i++)
                code[FIRST_FREE + i] = random_word(version, &random);
            uniforms[0] = RIG_BUFFER + 0x10000 * random_below(&random, 3);
            for (uint32_t i = 1; i < RIG_MOST_UNIFORMS; i++)
                uniforms[i] = random_next(&random);
            rig->dispatch = sound;
            if (program % 4 == 0)
                rig->dispatch.words[random_below(&random, V3D_DISPATCH_WORDS)] ^= 1u << random_below(&random, 32);
            if (v3d_run(&rig->v3d, &rig->dispatch, 500, &rig->measurement, &rig->error))
                ended++;
            else
                assert_true(rig->error.kind != ERROR_NONE && rig->error.message[0]);
        }
        assert_in_range(ended, PROGRAMS / 50, PROGRAMS - PROGRAMS / 50);
        rig_pass(rig, &(struct rig_program){ .text = ADDRESSES STORE(rf11) END });
        assert_int_equal(rig->buffer[9], 9);
        rig_close(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(random_words_do_no_harm) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
