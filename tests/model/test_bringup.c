/* The bring-up ladder on healthy and broken boards, and what people see of the registers. */
#include "base/text.h"
#include "hal/v3d/inspect.h"
#include "harness/bringup/bringup.h"
#include "tests/model/rig.h"
#include "tests/unit.h"

struct bench {
    struct arena *arena;
    struct text report;
    struct platform platform;
    struct tap tap;
    struct harness_device device;
    struct error error;
};

static void keep_line(void *context, const char *line)
{
    text_printf(context, "%s\n", line);
}

static uint64_t no_time(void *context)
{
    (void)context;
    return 0;
}

static struct bench *open_bench(struct model_config config)
{
    struct arena *arena = arena_create(64 << 20);
    struct bench *bench = ARENA_NEW(arena, struct bench);
    bench->report.arena = bench->arena = arena;
    bench->platform = (struct platform){ .context = &bench->report, .print_line = keep_line, .now_us = no_time };
    bench->tap.platform = &bench->platform;
    assert_succeeds(bench, harness_device_open_model(&bench->device, &bench->tap, &config, 0, arena, &bench->error));
    return bench;
}

static bool climb(struct bench *bench, bool numbered)
{
    return bring_up_climb(&bench->device, numbered, bench->arena, &bench->error);
}

static void a_healthy_board_passes_every_rung(void **state)
{
    (void)state;
    static const struct model_config boards[] = { { .version = QPU_V42 },
                                                  { .version = QPU_V71, .qpus = 12, .other_guesses = true },
                                                  { .version = QPU_V71, .qpus = 16, .seed = 1 } };
    for (size_t i = 0; i < COUNT_OF(boards); i++) {
        struct bench *bench = open_bench(boards[i]);
        assert_succeeds(bench, climb(bench, true));
        assert_int_equal(bench->tap.totals[VERDICT_PASS], bring_up_rung_count());
        assert_contains(text_string(&bench->report), "# bring-up: power: taking V3D out of reset\nok 3 - power\n");
        assert_contains(text_string(&bench->report), "ok 10 - spill\n");
        assert_contains(text_string(&bench->report), "ok 13 - triangle\n");
        assert_contains(text_string(&bench->report), "HUB_IDENT0       0x42554856\n");

        assert_succeeds(bench, climb(bench, false));
        assert_int_equal(bench->tap.number, bring_up_rung_count());
        assert_false(bench->device.v3d.extra_set_up);
        arena_destroy(bench->arena);
    }
}

static void each_broken_board_fails_at_its_rung(void **state)
{
    (void)state;
    static const struct {
        enum qpu_version version;
        enum model_defect defect;
        const char *result, *message, *cause;
        bool comes_up;
    } boards[] = {
        { QPU_V42, MODEL_MAILBOX_SILENT, "not ok 1 - mailbox", "the read status is 0x40000000", "does not answer" },
        { QPU_V71, MODEL_MAILBOX_SILENT, "not ok 1 - mailbox", "the read status is", "does not answer", true },
        { QPU_V42, MODEL_MAILBOX_IDLE, "not ok 2 - clock", "is 0x0 after 20 requests, wanted 0x1", "gpu_mem=16" },
        { QPU_V71, MODEL_MAILBOX_IDLE, "not ok 2 - clock", "at 500 MHz, wanted 960 MHz", "keeps the rate", true },
        { QPU_V42, MODEL_NO_GPU, "not ok 3 - power", "is 0x00000000, wanted 0x62726467", "emulator" },
        { QPU_V71, MODEL_NO_GPU, "not ok 5 - identity", "is 0x00000000, wanted 0x42554856", "emulator" },
        { QPU_V42, MODEL_BRIDGE_SILENT, "not ok 4 - bridges", "the master bridge is 0x00000002", "its clock" },
        { QPU_V71, MODEL_BRIDGE_SILENT, "not ok 4 - bridges", "REE_CS is 0x0000000b", "state machine is stuck" },
        { QPU_V42, MODEL_DEADBEEF, "not ok 5 - identity", "is 0xdeadbeef, wanted 0x42554856", "still in reset" },
        { QPU_V71, MODEL_DEADBEEF, "not ok 5 - identity", "is 0xdeadbeef", "still in reset" },
        { QPU_V42, MODEL_MMU_STUCK, "not ok 6 - mmu", "MMUC_CONTROL is 0x00000005", "cannot reach memory" },
        { QPU_V42, MODEL_QPUS_DEAD, "not ok 7 - end", "INT_STS is 0x0, wanted 0x80", "cannot fetch" },
        { QPU_V71, MODEL_QPUS_DEAD, "not ok 7 - end", "INT_STS is 0x0, wanted 0x40", "no QPU starts" },
        { QPU_V71, MODEL_STORES_LOST, "not ok 8 - store", "as before the job, wanted 0x600d0000", "not written back" },
    };
    for (size_t i = 0; i < COUNT_OF(boards); i++) {
        struct bench *bench =
            open_bench((struct model_config){ .version = boards[i].version, .defect = boards[i].defect });
        assert_int_equal(climb(bench, true), boards[i].comes_up);
        assert_int_equal(bench->device.up, boards[i].comes_up);
        assert_int_equal(bench->tap.number, bring_up_rung_count());
        const char *failure = strstr(text_string(&bench->report), "not ok");
        assert_non_null(failure);
        assert_memory_equal(failure, boards[i].result, strlen(boards[i].result));
        assert_contains(failure, boards[i].message);
        assert_contains(failure, boards[i].cause);
        assert_contains(failure, boards[i].comes_up ? "\nok 10 - spill\n" : "\nok 10 - spill # SKIP");
        arena_destroy(bench->arena);
    }
}

/* Stands between the driver and the model: QPUs start only once L2CACTL has been written. */
static void write_to_fussy_board(void *context, uint64_t address, uint32_t value)
{
    struct harness_device *device = context;
    if (address != 0xfec04904 || device->v3d.extra_set_up)
        bus_write32(device->inner, address, value);
    if (address == 0xfec04020)
        tap_comment(device->tap, "L2CACTL = %u", value);
}

static void a_kernel_that_fails_gets_a_second_try(void **state)
{
    (void)state;
    struct bench *bench = open_bench((struct model_config){ .version = QPU_V42 });
    bench->device.bus.write32 = write_to_fussy_board;
    assert_succeeds(bench, climb(bench, true));
    assert_contains(text_string(&bench->report), "AXICFG and L2CACTL\n# L2CACTL = 5\nok 7 - end\n");
    assert_contains(text_string(&bench->report), "extra_set_up: true");
    arena_destroy(bench->arena);
}

/* A board on which one register is stuck until the driver resets V3D with the clock running. */
struct stuck_register {
    uint64_t address;
    uint32_t value;
};

static bool stuck_until_the_last_resort(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value)
{
    const struct stuck_register *stuck = rig->tap_context;
    if (access != RIG_READ || address != stuck->address || rig->v3d.resets_with_clock)
        return true;
    *value = stuck->value;
    return false;
}

static void a_wrong_identity_or_a_shut_bridge_gets_full_resets(void **state)
{
    (void)state;
    struct stuck_register registers[] = { { 0xfec00008, 0xdeadbeef }, { 0xfec1100c, 2 } };
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        struct rig *rig = rig_open((struct model_config){ .version = QPU_V42 });
        rig->tap = stuck_until_the_last_resort;
        rig->tap_context = &registers[i];
        assert_succeeds(rig, v3d_bring_up(&rig->v3d, &rig->error));
        assert_true(rig->v3d.resets_with_clock);
        rig_pass(rig, &(struct rig_program){ .text = END });
        rig_close(rig);
    }
}

static void a_new_driver_clears_the_job_that_an_old_one_left(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V42);
    rig_load(rig, &(struct rig_program){ .text = "again:\nb again\n" NOP NOP NOP });
    assert_false(rig_start(rig));
    model_forget_regions(rig->model);
    assert_succeeds(rig, v3d_open(&rig->v3d, &rig->bus, QPU_V42, &rig->error) && v3d_bring_up(&rig->v3d, &rig->error));
    rig_pass(rig, &(struct rig_program){ .text = END });
    rig_close(rig);
}

static void a_dump_shows_the_fault_and_the_job(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V71);
    struct text dump = { .arena = rig->arena };
    rig->v3d.highest_supergroup = 15;
    rig_load(rig, &(struct rig_program){ ADDRESSES STORE(rf11) END, { RIG_UNMAPPED }, .workgroups = 3, .threads = 4 });
    assert_false(rig_start(rig));
    v3d_dump(&rig->v3d, V3D_REGISTERS_JOB, keep_line, &dump);
    static const char *const lines[] = {
        "HUB_INT_STS      0x00000010 mmu-invalid-entry\n",
        "MMU_CTL          0x061d0c01 on invalid-entry-fault\n",
        "MMU_VIO_ADDR     0x00007000\n",
        "CSD_STATUS       0x00000006 current active=1 completed=0\n",
        "CURRENT_CFG3     0x00f00110 invocations=16 packed=1 last-batch=0 highest-supergroup=15\n",
        "CURRENT_CFG5     0x00060001 four-threads\n",
        "CURRENT_ID0      0x00020000 x=2 index=0 member=0\n",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_contains(text_string(&dump), lines[i]);
    rig_pass(rig, &(struct rig_program){ .text = ADDRESSES STORE(rf11) END });
    assert_int_equal(rig->buffer[15], 15);
    rig_close(rig);
}

static void a_dump_leaves_a_gpu_that_is_down_alone(void **state)
{
    (void)state;
    struct rig *rig = rig_open((struct model_config){ .version = QPU_V42 });
    struct text dump = { .arena = rig->arena };
    v3d_dump(&rig->v3d, V3D_REGISTERS_ALL, keep_line, &dump);
    assert_string_equal(text_string(&dump), "GRAFX            0x00000000\n"
                                            "ASB_SLAVE        0x00000003 stop-requested stopped\n"
                                            "ASB_MASTER       0x00000003 stop-requested stopped\n"
                                            "ASB_IDENT        0x62726467\n");
    assert_succeeds(rig, bus_check(&rig->bus, &rig->error));
    rig_close(rig);
}

static void registers_have_names_on_each_chip(void **state)
{
    (void)state;
    uint64_t address;
    char line[V3D_LINE_BYTES];
    assert_true(v3d_register_named(QPU_V71, "gmp_status", &address));
    assert_int_equal(address, 0x1002000600);
    assert_true(v3d_register_named(QPU_V42, "CURRENT_CFG4", &address));
    assert_int_equal(address, 0xfec04930);
    assert_false(v3d_register_named(QPU_V42, "QUEUED_CFG7", &address));
    assert_false(v3d_register_named(QPU_V71, "ASB_SLAVE", &address));
    assert_false(v3d_register_named(QPU_V71, "GRAF", &address));
    v3d_describe_register(QPU_V42, 0xfec04050, 0xc0, line);
    assert_string_equal(line, "CORE_INT_STS     0x000000c0 job-done counter-overflow qpus=0");
    v3d_describe_register(QPU_V71, 0x1234, 1, line);
    assert_string_equal(line, "0x1234           0x00000001");
}

static void a_trace_leaves_out_polls_that_see_nothing_new(void **state)
{
    (void)state;
    struct v3d_trace trace = { .version = QPU_V42 };
    char line[V3D_LINE_BYTES];
    for (int poll = 0; poll < 3; poll++) {
        assert_int_equal(v3d_trace_access(&trace, false, 0xfec04050, 0, line), poll == 0);
        assert_int_equal(v3d_trace_access(&trace, false, 0xfec00050, 0, line), poll == 0);
    }
    assert_true(v3d_trace_access(&trace, false, 0xfec04050, 0x80, line));
    assert_true(v3d_trace_access(&trace, true, 0xfec04030, 5, line));
    assert_string_equal(line, "write L2TCACTL         0x00000005 busy mode=2");
    assert_true(v3d_trace_access(&trace, false, 0xfec04050, 0x80, line));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_board_passes_every_rung),
        cmocka_unit_test(each_broken_board_fails_at_its_rung),
        cmocka_unit_test(a_kernel_that_fails_gets_a_second_try),
        cmocka_unit_test(a_wrong_identity_or_a_shut_bridge_gets_full_resets),
        cmocka_unit_test(a_new_driver_clears_the_job_that_an_old_one_left),
        cmocka_unit_test(a_dump_shows_the_fault_and_the_job),
        cmocka_unit_test(a_dump_leaves_a_gpu_that_is_down_alone),
        cmocka_unit_test(registers_have_names_on_each_chip),
        cmocka_unit_test(a_trace_leaves_out_polls_that_see_nothing_new),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
