/* The driver against the hardware page, and the model against a driver that leaves out a step.
 *
 * Driver and model share one table of addresses, so all numbers here are typed out again from docs/hardware/v3d.md. */
#include "base/text.h"
#include "tests/model/rig.h"
#include "tests/unit.h"

static const struct rig_program one_store = { .text = ADDRESSES STORE(rf11) END };

/* Mailbox calls show as their tag and first two values. Counters and interrupt masks are left out. */
static bool record(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value)
{
    const uint32_t offset = address & 0xfff;
    if (access != RIG_WRITE || (offset >= 0x650 && offset < 0x680) || (offset >= 0x58 && offset <= 0x64))
        return true;
    const uint32_t *message = (const uint32_t *)(void *)rig->v3d.mailbox.ram.bytes;
    if (offset == 0x8a0)
        text_printf(rig->tap_context, "%llx:%x(%u,%u) ", (unsigned long long)address, message[2], message[5],
                    message[6]);
    else
        text_printf(rig->tap_context, "%llx=%x ", (unsigned long long)address, *value);
    return true;
}

static void assert_writes(enum qpu_version version, const char *bring_up, const char *job, const char *reset)
{
    struct rig *rig = rig_open((struct model_config){ .version = version });
    struct text text = { .arena = rig->arena };
    rig->tap = record;
    rig->tap_context = &text;
    assert_succeeds(rig, v3d_bring_up(&rig->v3d, &rig->error));
    assert_string_equal(text_string(&text), bring_up);
    text.bytes.count = 0;
    rig_pass(rig, &one_store);
    assert_string_equal(text_string(&text), job);
    text.bytes.count = 0;
    assert_succeeds(rig, v3d_reset(&rig->v3d, &rig->error));
    assert_string_equal(text_string(&text), reset);
    rig_close(rig);
}

#define PI4_FLUSH "fec01000=3 fec01200=60d0c05 "
#define PI4_COMMON                                                                                                     \
    "fec04034=0 fec04038=ffffffff fec01204=10000 fec01200=60d0c01 fec01230=80010400 fec01000=1 " PI4_FLUSH
#define PI4_CLOCK_ON "fe00b8a0:38001(5,1) fe00b8a0:30001(5,0) "
#define PI4_CLOCK_OFF "fe00b8a0:38001(5,0) "
#define PI4_OPEN "fec1100c=5a000002 fec11008=5a000002 "

static void pi4_writes_follow_the_page(void **state)
{
    (void)state;
    assert_writes(QPU_V42,
                  "fe00b8a0:30001(5,0) " PI4_CLOCK_ON "fe00b8a0:30004(5,0) fe00b8a0:38002(5,500000000) "
                  "fe00b8a0:30002(5,0) " PI4_CLOCK_OFF "fe10010c=5a000040 " PI4_CLOCK_ON PI4_OPEN PI4_COMMON,
                  PI4_FLUSH "fec04030=1 fec04024=f0f0f0f fec04908=10000 fec0490c=10000 fec04910=110 fec04914=0 "
                            "fec04918=60004 fec0491c=50000 fec04904=10000 fec04030=100 fec04030=5 ",
                  "fec04804=2 fec11008=5a000001 fec1100c=5a000001 " PI4_CLOCK_OFF
                  "fe10010c=5a000000 " PI4_CLOCK_ON PI4_CLOCK_OFF
                  "fe10010c=5a000040 " PI4_CLOCK_ON PI4_OPEN PI4_COMMON);
}

#define PI5_FLUSH "1002001000=3 1002001200=60d0c05 "
#define PI5_COMMON                                                                                                     \
    "1002008034=0 1002008038=ffffffff 1002001204=10000 1002001200=60d0c01 1002001230=80010400 1002001000=1 " PI5_FLUSH
#define PI5_PULSE "107d200304=5a001000 107d200304=5a001040 "

static void pi5_writes_follow_the_page(void **state)
{
    (void)state;
    assert_writes(QPU_V71,
                  "107c0138a0:30001(5,0) 107c0138a0:38001(5,1) 107c0138a0:30001(5,0) 107c0138a0:30004(5,0) "
                  "107c0138a0:38002(5,960000000) 107c0138a0:30002(5,0) " PI5_PULSE
                  "1002030c00=20000000 1002030800=4 " PI5_COMMON,
                  PI5_FLUSH "1002008030=1 1002008024=f0f0f0f 1002008934=10000 1002008938=10000 100200893c=110 "
                            "1002008940=1 1002008944=60000 1002008948=50000 100200894c=0 1002008930=10000 "
                            "1002008030=100 1002008030=5 ",
                  "1002000604=2 1002030800=4 " PI5_PULSE PI5_COMMON);
}

/* Leaves out the accesses at an address whose value, under `mask`, is `value`; or, with `cleared`, those bits of them.
 * A read that is left out gives 0, which is how a wait is skipped. */
struct omission {
    enum qpu_version version;
    enum rig_access access;
    uint64_t address;
    const char *wanted;
    uint32_t mask, value, cleared;
};

static bool omit(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value)
{
    const struct omission *omission = rig->tap_context;
    if (access != omission->access || address != omission->address || (*value & omission->mask) != omission->value)
        return true;
    *value &= ~omission->cleared;
    return omission->cleared != 0;
}

/* clang-format off */
#define COMMON_OMISSIONS(version, hub, core)                                                                           \
    { version, RIG_WRITE, (hub) + 0x1204, "no page table" },                                                           \
    { version, RIG_WRITE, (hub) + 0x1200, "the MMU off", .cleared = 1 },                                               \
    { version, RIG_WRITE, (hub) + 0x1200, "faults that would go unreported", .cleared = 0x10000 },                     \
    { version, RIG_WRITE, (hub) + 0x1230, "no page for faulting accesses" },                                           \
    { version, RIG_WRITE, (hub) + 0x1000, "the MMU's cache off", .cleared = 1 },                                       \
    { version, RIG_WRITE, (hub) + 0x1000, "the MMU's cache not yet flushed", .cleared = 2 },                           \
    { version, RIG_WRITE, (hub) + 0x1200, "the TLB not yet cleared", .cleared = 4 },                                   \
    { version, RIG_READ, (hub) + 0x1000, "still being flushed" },                                                      \
    { version, RIG_WRITE, (core) + 0x38, "L2TFLSTA and L2TFLEND are 0x0 and 0x0" },                                    \
    { version, RIG_WRITE, (core) + 0x30, "no invalidate of the L2T cache", 0xfff, 1 },                                 \
    { version, RIG_WRITE, (core) + 0x24, "no invalidate of the instruction caches", .cleared = 0x8 },                  \
    { version, RIG_WRITE, (core) + 0x24, "no invalidate of the uniform caches", .cleared = 0xf00 },                    \
    { version, RIG_WRITE, (core) + 0x24, "no invalidate of the TMU caches", .cleared = 0xf0000 },                      \
    { version, RIG_WRITE, (core) + 0x30, "the TMU write combiner still holds", 0xfff, 0x100 },                         \
    { version, RIG_WRITE, (core) + 0x30, "before the L2T cache has written them back", 0xfff, 5 },                     \
    { version, RIG_READ, (core) + 0x30, "L2TCACTL is busy" },                                                          \
    { version, RIG_BARRIER, 0, "no barrier since the CPU wrote" }

static const struct omission omissions[] = {
    { QPU_V42, RIG_WRITE, 0xfe10010c, "a bus bridge is opened while V3D is in reset" },
    { QPU_V42, RIG_WRITE, 0xfe10010c, "without the password", .cleared = 0xff000000 },
    { QPU_V42, RIG_WRITE, 0xfec1100c, "without the password", .cleared = 0xff000000 },
    { QPU_V42, RIG_DELAY, 0, "the reset ends before the V3D clock has run", 0xff, 50 },
    { QPU_V42, RIG_WRITE, 0xfec1100c, "the master bridge is 0x00000003" },
    { QPU_V42, RIG_WRITE, 0xfec11008, "the slave bridge is 0x00000003" },
    { QPU_V42, RIG_WRITE, 0xfe00b8a0, "wanted 0xc0000008", .cleared = 0xc0000000 },
    { QPU_V42, RIG_WRITE, 0xfec0491c, "before CFG6 is written" },
    { QPU_V42, RIG_WRITE, 0xfec04058, "still shows the end of the last" },
    { QPU_V71, RIG_WRITE, 0x107d200304, "no reset since the boot" },
    { QPU_V71, RIG_WRITE, 0x107d200304, "held in reset", 0x40, 0x40 },
    { QPU_V71, RIG_WRITE, 0x1002030c00, "no QPU starts before TEE_CS" },
    { QPU_V71, RIG_WRITE, 0x1002030800, "no QPU starts before TEE_CS" },
    { QPU_V71, RIG_READ, 0x1002030800, "the power state machine is resetting it" },
    { QPU_V71, RIG_WRITE, 0x100200894c, "before CFG7 is written" },
    COMMON_OMISSIONS(QPU_V42, 0xfec00000, 0xfec04000),
    COMMON_OMISSIONS(QPU_V71, 0x1002000000, 0x1002008000),
};
/* clang-format on */

static void each_step_left_out_is_caught(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(omissions); i++) {
        struct rig *rig = rig_open((struct model_config){ .version = omissions[i].version });
        rig->tap = omit;
        rig->tap_context = (void *)&omissions[i];
        if (v3d_bring_up(&rig->v3d, &rig->error)) {
            rig_load(rig, &one_store);
            if (rig_start(rig) && rig_start(rig)) /* NOLINT(misc-redundant-expression): some show on the second */
                fail_msg("not caught: %s", omissions[i].wanted);
        }
        assert_contains(rig->error.message, omissions[i].wanted);
        rig_close(rig);
    }
}

static void registers_before_their_power_step_are_caught(void **state)
{
    (void)state;
    static const char *const wanted[] = { "its clock is off", "held in reset", "a bus bridge is stopped" };
    struct rig *rig = rig_open((struct model_config){ .version = QPU_V42 });
    for (enum v3d_step step = V3D_STEP_CLOCK; step <= V3D_STEP_BRIDGES; step++) {
        assert_int_equal(bus_read32(&rig->bus, 0xfec00008), 0xdeadbeef);
        assert_false(bus_check(&rig->bus, &rig->error));
        assert_contains(rig->error.message, wanted[step - V3D_STEP_CLOCK]);
        assert_succeeds(rig, v3d_take_step(&rig->v3d, step, &rig->error));
    }
    assert_int_equal(bus_read32(&rig->bus, 0xfec00008), 0x42554856);
    assert_int_equal(bus_read32(&rig->bus, 0xfec04000), 0x04443356);
    rig_close(rig);
}

static void wrong_writes_are_caught(void **state)
{
    (void)state;
    static const struct {
        uint64_t address;
        uint32_t first, second;
        const char *wanted;
    } rows[] = {
        { 0xfec04030, 1, 1, "GFXH-1897" },
        { 0xfe10010c, 0x5a000000, 0x5a000000, "reset while a bus bridge is open" },
        { 0xfec0494c, 0, 0, "no register that the model knows" },
        { 0xfec08030, 0, 0, "where there is no register" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct rig *rig = rig_up(QPU_V42);
        bus_write32(&rig->bus, rows[i].address, rows[i].first);
        bus_write32(&rig->bus, rows[i].address, rows[i].second);
        assert_false(bus_check(&rig->bus, &rig->error));
        assert_contains(rig->error.message, rows[i].wanted);
        rig_close(rig);
    }
}

static void a_changed_table_needs_both_flushes(void **state)
{
    (void)state;
    static const struct omission flushes[] = {
        { QPU_V42, RIG_WRITE, 0xfec01000, "the MMU's cache holds an old entry", .cleared = 2 },
        { QPU_V42, RIG_WRITE, 0xfec01200, "the TLB holds an old entry", .cleared = 4 },
    };
    for (size_t i = 0; i < COUNT_OF(flushes); i++) {
        struct rig *rig = rig_up(QPU_V42);
        struct v3d_region first;
        rig_pass(rig, &one_store);
        v3d_unmap(&rig->v3d, RIG_UNIFORMS);
        assert_succeeds(rig, v3d_map(&rig->v3d, 1, &first, &rig->error) &&
                                 v3d_map_at(&rig->v3d, RIG_UNIFORMS, 4, &first, &rig->error));
        rig->tap = omit;
        rig->tap_context = (void *)&flushes[i];
        assert_false(rig_start(rig));
        assert_contains(rig->error.message, flushes[i].wanted);
        rig_close(rig);
    }
}

static bool omit_barrier_after_job(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value)
{
    (void)address;
    (void)value;
    return access != RIG_BARRIER || model_counts(rig->model).executed == 0;
}

static void reading_results_needs_a_barrier(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V71);
    rig->tap = omit_barrier_after_job;
    rig_pass(rig, &one_store);
    model_forget_regions(rig->model);
    assert_false(bus_check(&rig->bus, &rig->error));
    assert_contains(rig->error.message, "after a job with no barrier");
    rig_close(rig);
}

static void a_read_only_page_faults(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V71);
    rig_load(rig, &one_store);
    ((uint32_t *)(void *)rig->bus.ram.bytes)[RIG_BUFFER >> 12] &= ~(1u << 29);
    assert_false(rig_start(rig));
    assert_contains(rig->error.message,
                    "MMU fault: a write to the read-only address 0x00020000 by L2T (VIO_ADDR 0x2000,");
    rig_close(rig);
}

static void more_jobs_than_the_completed_count_holds(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V42);
    rig_load(rig, &one_store);
    for (int i = 0; i < 300; i++)
        assert_succeeds(rig, rig_start(rig));
    assert_int_equal(bus_read32(&rig->bus, 0xfec04900), (300 % 256) << 4);
    rig_close(rig);
}

static void regions_are_apart_and_come_back(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V42);
    struct v3d *v3d = &rig->v3d;
    struct v3d_region first, second, refused;
    assert_succeeds(rig, v3d_map(v3d, 4096, &first, &rig->error) && v3d_map(v3d, 0, &second, &rig->error));
    assert_ptr_equal(v3d_find(v3d, first.address + 4096, 4), first.data + 4096);
    assert_null(v3d_find(v3d, first.address + 8190, 4));
    assert_null(v3d_find(v3d, second.address - 1, 1));

    static const struct {
        uint32_t address, bytes;
        const char *wanted;
    } rows[] = { { 0, 1, "but 0" },
                 { 0x1001, 1, "multiple" },
                 { 0x1000, 0, "empty" },
                 { 0xfffff000, 0x2000, "past the end" },
                 { 0x11001000, 1, "overlap" },
                 { 0x1000, 1 << 24, "do not fit" } };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_false(v3d_map_at(v3d, rows[i].address, rows[i].bytes, &refused, &rig->error));
        assert_contains(rig->error.message, rows[i].wanted);
    }
    assert_false(v3d_map(v3d, UINT32_MAX, &refused, &rig->error));

    second.data[0] = 1;
    v3d_unmap(v3d, second.address);
    assert_null(v3d_find(v3d, second.address, 1));
    assert_succeeds(rig, v3d_map(v3d, 8, &refused, &rig->error));
    assert_ptr_equal(refused.data, second.data);
    assert_int_equal(refused.data[0], 0);
    rig_close(rig);
}

static void mailbox_failures_name_their_cause(void **state)
{
    (void)state;
    uint32_t value;
    struct rig *rig = rig_open((struct model_config){ .version = QPU_V71 });
    assert_false(mailbox_get(&rig->v3d.mailbox, 0x12345, 0, &value, &rig->error));
    assert_string_equal(rig->error.message, "mailbox tag 0x12345: the answer has 0 bytes, wanted 8");
    rig_close(rig);

    rig = rig_open((struct model_config){ .version = QPU_V42, .defect = MODEL_MAILBOX_SILENT });
    assert_false(mailbox_get(&rig->v3d.mailbox, MAILBOX_TEMPERATURE, 0, &value, &rig->error));
    assert_int_equal(rig->error.kind, ERROR_TIMEOUT);
    assert_true(rig->v3d.mailbox.abandoned > 0);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pi4_writes_follow_the_page),
        cmocka_unit_test(pi5_writes_follow_the_page),
        cmocka_unit_test(each_step_left_out_is_caught),
        cmocka_unit_test(registers_before_their_power_step_are_caught),
        cmocka_unit_test(wrong_writes_are_caught),
        cmocka_unit_test(a_changed_table_needs_both_flushes),
        cmocka_unit_test(reading_results_needs_a_barrier),
        cmocka_unit_test(a_read_only_page_faults),
        cmocka_unit_test(more_jobs_than_the_completed_count_holds),
        cmocka_unit_test(regions_are_apart_and_come_back),
        cmocka_unit_test(mailbox_failures_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
