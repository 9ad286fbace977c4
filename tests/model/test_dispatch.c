/* Dispatch words, payloads, threads, counts and the cost model. */
#include "tests/model/rig.h"
#include "tests/unit.h"

static void words_match_the_hardware_page(void **state)
{
    (void)state;
    static const struct {
        uint32_t invocations, workgroups, cfg3, batches;
        bool barrier;
    } rows[] = { { 16, 1, 0x0110, 1 }, { 64, 10, 0x3140, 40 },  { 24, 5, 0x2218, 8 },        { 256, 2, 0xf100, 32 },
                 { 1, 33, 0x0001, 3 }, { 100, 4, 0x18464, 25 }, { 100, 4, 0x6164, 28, true } };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct v3d_launch launch = { .workgroup_size = { 1, rows[i].invocations, 1 },
                                           .workgroups = { rows[i].workgroups, 1, 1 },
                                           .threads = rows[i].barrier ? 2 : 4,
                                           .uses_barrier = rows[i].barrier,
                                           .packs_workgroups = true,
                                           .code = 0x1000,
                                           .uniforms = 0x2004 };
        for (uint32_t pi5 = 0; pi5 < 2; pi5++) {
            const struct v3d_identity identity = v3d_typical_identity(pi5 ? QPU_V71 : QPU_V42);
            const uint32_t wanted[] = { rows[i].workgroups << 16,
                                        0x10000,
                                        0x10000,
                                        rows[i].cfg3,
                                        rows[i].batches - !pi5,
                                        0x1000 | !rows[i].barrier | (pi5 ? 0 : 4),
                                        0x2004 };
            struct v3d_dispatch dispatch;
            struct error error;
            assert_true(v3d_build_dispatch(&identity, &launch, &dispatch, &error));
            assert_memory_equal(dispatch.words, wanted, sizeof wanted);
        }
    }
}

static void launches_beyond_the_gpu_are_refused(void **state)
{
    (void)state;
    static const struct {
        struct v3d_launch launch;
        enum error_kind kind;
        const char *wanted;
    } rows[] = {
        { { .workgroup_size = { 1, 1, 1 }, .workgroups = { 1, 0, 1 }, .threads = 2 }, ERROR_INVALID, "along y" },
        { { .workgroup_size = { 1, 1, 1 }, .workgroups = { 1, 1, 65536 }, .threads = 2 }, ERROR_GPU_LIMIT, "65535" },
        { { .workgroup_size = { 16, 1u << 28, 1 }, .workgroups = { 1, 1, 1 }, .threads = 2 }, ERROR_GPU_LIMIT, "256" },
        { { .workgroup_size = { 1, 1, 1 }, .workgroups = { 65535, 65535, 9 }, .threads = 2 },
          ERROR_GPU_LIMIT,
          "batches" },
        { { .workgroup_size = { 1, 1, 1 }, .workgroups = { 1, 1, 1 }, .threads = 1 }, ERROR_INVALID, "1 threads" },
    };
    const struct v3d_identity identity = v3d_typical_identity(QPU_V42);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct v3d_dispatch dispatch;
        struct error error;
        assert_false(v3d_build_dispatch(&identity, &rows[i].launch, &dispatch, &error));
        assert_int_equal(error.kind, rows[i].kind);
        assert_contains(error.message, rows[i].wanted);
    }
}

static void wrong_words_are_caught(void **state)
{
    (void)state;
    static const struct {
        enum qpu_version version;
        uint32_t word, flipped;
        const char *wanted;
    } rows[] = {
        { QPU_V42, 4, 1, "CFG4 asks for 2 batches, and the workgroups fill 1" },
        { QPU_V71, 4, 1, "CFG4 asks for 0 batches" },
        { QPU_V42, 3, 1 << 12, "CFG3 gives a supergroup 2 batches" },
        { QPU_V42, 3, 1 << 26, "whose effect is unknown" },
        { QPU_V42, 5, 4, "NaNs" },
        { QPU_V71, 5, 4, "reserved" },
        { QPU_V42, 5, RIG_CODE ^ RIG_BUFFER, "which is not code" },
        { QPU_V42, 5, RIG_CODE ^ RIG_UNMAPPED, "the instruction fetch uses the unmapped" },
        { QPU_V71, 6, RIG_UNIFORMS, "the uniform stream uses the unmapped address 0x0" },
        { QPU_V71, 1, 0x10000, "CFG1 counts 0 workgroups" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct rig *rig = rig_up(rows[i].version);
        rig_load(rig, &(struct rig_program){ .text = END });
        rig->dispatch.words[rows[i].word] ^= rows[i].flipped;
        assert_false(rig_start(rig));
        assert_contains(rig->error.message, rows[i].wanted);
        rig_close(rig);
    }
}

/* Stores the payload's two words at the place of (workgroup x, local index). */
#define STORE_PAYLOAD(ids)                                                                                             \
    UNIFORM(rf10)                                                                                                      \
    "shr rf4, rf2, -6; nop\nshl rf5, " ids ", 5; nop\nadd rf4, rf4, rf5; nop\nshl rf4, rf4, 3; nop\n"                  \
    "add rf10, rf10, rf4; nop\nmov tmud, " ids "; nop\nmov tmua, rf10; nop\nadd rf10, rf10, 4; nop\n" STORE(rf2) END

static void packed_workgroups_get_their_ids_and_padding_stores_nothing(void **state)
{
    (void)state;
    for (uint32_t pi5 = 0; pi5 < 2; pi5++) {
        struct rig *rig = rig_up(pi5 ? QPU_V71 : QPU_V42);
        const char *text = pi5 ? STORE_PAYLOAD("rf3") : STORE_PAYLOAD("rf0");
        rig_pass(rig, &(struct rig_program){ .text = text, .invocations = 24, .workgroups = 5, .packs = true });
        for (uint32_t group = 0; group < 6; group++) {
            for (uint32_t index = 0; index < 32; index++) {
                const bool exists = group < 5 && index < 24;
                assert_int_equal(rig->buffer[2 * (32 * group + index)], exists ? group : 0);
                assert_int_equal(rig->buffer[2 * (32 * group + index) + 1], exists ? index << 26 | group << 16 : 0);
            }
        }
        rig_close(rig);
    }
}

static void each_stepping_uses_all_its_threads(void **state)
{
    (void)state;
    static const struct {
        enum qpu_version version;
        uint32_t qpus, revision;
    } rows[] = { { QPU_V42, 8, 14 }, { QPU_V71, 12, 10 }, { QPU_V71, 16, 7 } };
    const char *text = UNIFORM(rf10) "tidx rf4; nop\nshl rf4, rf4, 2; nop\nadd rf10, rf10, rf4; nop\n" STORE(1) END;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct rig *rig = rig_open((struct model_config){ .version = rows[i].version, .qpus = rows[i].qpus });
        assert_succeeds(rig, v3d_bring_up(&rig->v3d, &rig->error));
        assert_int_equal(rig->v3d.identity.qpus, rows[i].qpus);
        assert_int_equal(rig->v3d.identity.revision, rows[i].revision);
        for (uint32_t threads = 2; threads <= 4; threads += 2) {
            rig_pass(rig, &(struct rig_program){ .text = text, .workgroups = 2000, .threads = threads });
            for (uint32_t index = 0; index < 70; index++)
                assert_int_equal(rig->buffer[index], index < 4 * rows[i].qpus && index % (4 / threads) == 0);
        }
        rig_close(rig);
    }
}

static uint64_t slots(struct rig *rig, const char *text, uint32_t workgroups)
{
    rig_pass(rig, &(struct rig_program){ .text = text, .invocations = 1, .workgroups = workgroups, .threads = 4 });
    assert_int_equal(rig->measurement.counters[V3D_COUNTER_CYCLES], model_counts(rig->model).cycles);
    return model_counts(rig->model).cycles / 4;
}

static void cycles_follow_the_cost_model(void **state)
{
    (void)state;
    const char *stalling = ADDRESSES LOAD(rf4) END;
    const char *switching = ADDRESSES "mov tmua, rf10; nop; thrsw\n" NOP NOP POP(rf4) END;
    struct rig *rig = rig_up(QPU_V42);
    assert_int_equal(slots(rig, END, 1), 6);
    assert_int_equal(slots(rig, END, 8), 6);
    assert_int_equal(slots(rig, END, 9), 12);
    assert_int_equal(slots(rig, "recip rf4, rf2; nop\nmov rf5, rf2; nop\n" END, 1), 8);
    assert_int_equal(slots(rig, "recip rf4, rf2; nop\nmov rf5, rf4; nop\n" END, 1), 9);
    assert_int_equal(slots(rig, stalling, 1), 5 + 40 + 6);
    assert_int_equal(slots(rig, stalling, 32), 4 * (5 + 40 + 6));
    assert_int_equal(slots(rig, switching, 32), 5 + 40 + 4 * 7);

    /* 8,000 stores of 64 bytes at 7.5 bytes a clock. */
    rig_pass(rig,
             &(struct rig_program){ .text = ADDRESSES "mov tmud, 1; nop\nmov tmua, rf10; nop\n" LAST_SWITCH WAIT SWITCH,
                                    .workgroups = 8000,
                                    .threads = 4 });
    assert_true(model_counts(rig->model).cycles >= 8000 * 64 * 2 / 15);
    rig_close(rig);
}

/* Of 4,000 batches that each load with this shift of the lane's number as an offset. */
static uint64_t cycles_of_loads(struct rig *rig, uint32_t shift)
{
    const char *text = UNIFORM(rf10)
        UNIFORM(rf13) "eidx rf11; nop\nshl rf12, rf11, rf13; nop\nadd tmua, rf10, rf12; nop; thrsw\n" NOP NOP POP(rf4)
            END;
    rig_pass(rig, &(struct rig_program){ .text = text, .uniforms = { 0, shift }, .workgroups = 4000, .threads = 4 });
    return model_counts(rig->model).cycles;
}

static void memory_is_paid_for_by_the_line(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V42);
    const uint64_t one_line_each = UINT64_C(4000) * 64 * 1000 / 14400;
    assert_in_range(cycles_of_loads(rig, 4), 4 * one_line_each, 4 * one_line_each + 16);
    assert_in_range(cycles_of_loads(rig, 6), 16 * one_line_each, 16 * one_line_each + 16);
    assert_int_equal(cycles_of_loads(rig, 10), cycles_of_loads(rig, 6));
    rig_close(rig);
}

/* CFG3 as py-videocore7 writes it for 24 workgroups in a supergroup: its field for them holds only 8. */
static void workgroups_follow_each_other_whatever_a_barrier_waits_for(void **state)
{
    (void)state;
    const char *text =
        UNIFORM(rf10) "mov rf4, rf3.ul; nop\nshl rf5, rf4, 2; nop\nadd rf10, rf10, rf5; nop\n" STORE(rf4) BARRIER END;
    struct rig *rig = rig_up(QPU_V71);
    model_set_strictness(rig->model, MODEL_FOREIGN_CODE);
    rig_load(rig, &(struct rig_program){ .text = text, .workgroups = 48 });
    rig->dispatch.words[3] = 23 << 12 | 8 << 8 | 16;
    assert_succeeds(rig, rig_start(rig));
    for (uint32_t group = 0; group < 49; group++)
        assert_int_equal(rig->buffer[group], group % 48);
    rig_close(rig);
}

static void counts_are_those_of_the_latest_dispatch(void **state)
{
    (void)state;
    const char *text =
        ADDRESSES "mov rf13, 3; nop\nagain:\n" STORE(rf11) "sub.pushz rf13, rf13, 1; nop\nb.na0 again\n" NOP NOP NOP
                                                           "mov rf4, -1; nop\nftoiz rf4, rf4; nop\n" END;
    struct rig *rig = rig_up(QPU_V71);
    for (uint32_t scratch = 0; scratch < 2; scratch++) {
        rig_pass(rig, &(struct rig_program){ text, { scratch ? RIG_SCRATCH : RIG_BUFFER }, .workgroups = 2 });
        const struct model_counts counts = model_counts(rig->model);
        assert_int_equal(counts.executed, 2 * (5 + 3 * 8 + 8));
        assert_int_equal(counts.tmu_lookups, 6);
        assert_int_equal(counts.scratch_words, 6 * scratch);
        assert_int_equal(counts.guesses, 2);
        assert_int_equal(counts.issued_count, 21);
        assert_int_equal(counts.issued[4], 2);
        assert_int_equal(counts.issued[5], 6);
    }
    rig_close(rig);
}

static void the_deadline_is_a_budget_of_instructions(void **state)
{
    (void)state;
    const char *text = UNIFORM(rf13) "again:\nsub.pushz rf13, rf13, 1; nop\nb.na0 again\n" NOP NOP NOP END;
    struct rig *rig = rig_up(QPU_V42);
    rig_load(rig, &(struct rig_program){ .text = text, .uniforms = { 10000 * MODEL_INSTRUCTIONS_PER_US / 5 } });
    assert_false(v3d_run(&rig->v3d, &rig->dispatch, 8000, &rig->measurement, &rig->error));
    assert_int_equal(rig->error.kind, ERROR_TIMEOUT);
    assert_succeeds(rig, v3d_run(&rig->v3d, &rig->dispatch, 12000, &rig->measurement, &rig->error));
    assert_in_range(rig->measurement.run_us, 10000, 10100);
    rig_close(rig);
}

static void running_out_of_memory_fails_one_job(void **state)
{
    (void)state;
    const struct rig_program program = { .text = ADDRESSES STORE(rf11) END, .uniforms = { RIG_SCRATCH } };
    struct rig *rig = rig_up(QPU_V42);
    size_t count = 1;
    for (;; count++) {
        rig_load(rig, &program);
        arena_fail_after(rig->arena, count);
        const bool passed = rig_start(rig);
        arena_fail_after(rig->arena, 0);
        if (passed)
            break;
        assert_int_equal(rig->error.kind, ERROR_NO_MEMORY);
        rig_pass(rig, &program);
    }
    assert_true(count > 1);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_match_the_hardware_page),
        cmocka_unit_test(launches_beyond_the_gpu_are_refused),
        cmocka_unit_test(wrong_words_are_caught),
        cmocka_unit_test(packed_workgroups_get_their_ids_and_padding_stores_nothing),
        cmocka_unit_test(each_stepping_uses_all_its_threads),
        cmocka_unit_test(cycles_follow_the_cost_model),
        cmocka_unit_test(memory_is_paid_for_by_the_line),
        cmocka_unit_test(workgroups_follow_each_other_whatever_a_barrier_waits_for),
        cmocka_unit_test(counts_are_those_of_the_latest_dispatch),
        cmocka_unit_test(the_deadline_is_a_budget_of_instructions),
        cmocka_unit_test(running_out_of_memory_fails_one_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
