/* What frames draw, where Mesa's recordings do not show it; and the driver's overflow memory, deadline and steps. */
#include "hal/v3d/chip.h"
#include "tests/model/rig.h"
#include "tests/model/scene.h"
#include "tests/unit.h"

#define RED 0xff0000ffu
#define ALL_PIXELS (SCENE_SIDE * SCENE_SIDE)

static struct scene_memory memory;

static bool run(struct rig *rig, const struct scene *scene)
{
    assert_succeeds(rig, scene_load(scene, &rig->v3d, rig->model, rig->arena, &memory, &rig->error));
    return v3d_run_frame(&rig->v3d, &memory.frame, 1000000, &rig->measurement, &rig->error);
}

/* Gives how many samples passed. */
static uint32_t draw(struct rig *rig, const struct scene *scene)
{
    assert_succeeds(rig, run(rig, scene));
    return *memory.counter;
}

static uint32_t pixel(uint32_t x, uint32_t y)
{
    return memory.pixels[SCENE_SIDE * y + x];
}

static uint32_t pixels_drawn(void)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < ALL_PIXELS; i++)
        count += memory.pixels[i] != (uint32_t)SCENE_BLUE;
    return count;
}

/* The centres on the long edge belong to the triangle beyond it. */
static void a_triangle_is_drawn(void **state)
{
    for (uint32_t has_geometry = 0; has_geometry < 2; has_geometry++) {
        assert_int_equal(draw(*state, &(struct scene){ .has_geometry = has_geometry }), 63 * 64 / 2);
        assert_int_equal(pixel(62, 0), RED);
        assert_int_equal(pixel(63, 0), (uint32_t)SCENE_BLUE);
    }
}

/* Edges go through pixel centres, and the far vertices are beyond the guard band. */
static void a_fan_covers_each_pixel_once(void **state)
{
    const struct scene fan = {
        { SET(PACKET_DRAW_INSTANCED, draw.mode, V3D_TRIANGLE_FAN) },
        .vertex_count = 7,
        .vertices = { { 20.5f, 30.5f },
                      { 20.5f, -100 },
                      { 90020.5f, -89969.5f, .w = 4 },
                      { 200, 30.5f },
                      { 7, 50000 },
                      { -300, 30.5f, .w = 0.5f },
                      { 20.5f, -100 } },
    };
    assert_int_equal(draw(*state, &fan), ALL_PIXELS);
    assert_int_equal(pixels_drawn(), ALL_PIXELS);
}

static void facing_decides_culling(void **state)
{
    const struct scene_edit forward_only = SET(PACKET_SWITCHES, switches.draw_reverse, 0);
    assert_int_equal(draw(*state, &(struct scene){ { forward_only } }), 0);
    assert_int_equal(draw(*state, &(struct scene){ { forward_only, SET(PACKET_SWITCHES, switches.clockwise, 0) } }),
                     2016);
}

/* Depth runs from -1 to 3 across the frame, so the columns 16 to 31 are left, with red from 1/4 to 1/2. */
static void clipping_keeps_the_varyings(void **state)
{
    const struct scene slope = { .vertex_count = 3,
                                 .vertices = { { 0, -100, -1 }, { 0, 300, -1 }, { 128, 32, 7, .colour = { 2 } } } };
    assert_int_equal(draw(*state, &slope), 16 * SCENE_SIDE);
    assert_int_equal(pixel(15, 9), (uint32_t)SCENE_BLUE);
    assert_int_equal(pixel(16, 9), 66);  /* 16.5 / 64 of 255 */
    assert_int_equal(pixel(31, 9), 126); /* 31.5 / 64 */
}

/* Halfway across the screen, a vertex with three times the w has a quarter of the weight. */
static void varyings_follow_their_flags(void **state)
{
    struct scene scene = {
        .vertex_count = 3, .vertices = { { 0.5f, -60 }, { 0.5f, 120 }, { 60.5f, 30, .w = 3, .colour = { 1, 1, 1, 1 } } }
    };
    draw(*state, &scene);
    assert_int_equal(pixel(30, 30), 0x40404040);

    scene.edits[0] = (struct scene_edit)BECOME(ZERO_FLAT_FLAGS, FLAT_FLAGS);
    scene.edits[1] = (struct scene_edit)SET(PACKET_ZERO_FLAT_FLAGS, flags.flags, 2);
    scene.edits[2] = (struct scene_edit)SET(PACKET_SWITCHES, switches.first_provokes, 0);
    draw(*state, &scene);
    assert_int_equal(pixel(30, 30), 0x4040ff40);
}

static void points_and_lines_have_their_sizes(void **state)
{
    struct scene scene = { { SET(PACKET_DRAW_INSTANCED, draw.mode, V3D_POINTS) },
                           .vertex_count = 4,
                           .vertices = { { 10, 10 }, { 30, 10 }, { 30, 40 }, { -0.5f, 40 } } };
    assert_int_equal(draw(*state, &scene), 3 * 9); /* the last has its centre outside */
    scene.vertex_count = 3;
    scene.edits[0].value = V3D_LINE_STRIP;
    assert_int_equal(draw(*state, &scene), 2 * (20 + 30));

    /* The diagonal that closes the loop has two pixels in each of its 30 rows. */
    scene.edits[0].value = V3D_LINE_LOOP;
    scene.edits[1] = (struct scene_edit)SET(PACKET_SWITCHES, switches.line_shape, V3D_LINE_DIAMOND_EXIT);
    assert_int_equal(draw(*state, &scene), 2 * (20 + 30 + 30));
}

/* The first triangle's threads loop for long, and the second's do not. The second must still end on top. */
static void the_scoreboard_keeps_the_order(void **state)
{
    const struct scene scene = {
        .program = SCENE_FRAGMENT,
        .text = "# work",
        .replacement = "nop; nop; ldunifrf.rf8\nnop; fmul rf8, rf8, rf5\nftoiz rf8, rf8; nop\n"
                       "again: sub.pushn rf8, rf8, 1; nop\nb.allna again\n" NOP NOP NOP,
        .uniform = float_to_bits(200),
        .vertex_count = 6,
        .vertices = { { 0, 0, .colour = { 0, 1 } },
                      { 8, 0, .colour = { 0, 1 } },
                      { 0, 8, .colour = { 0, 1 } },
                      { 0, 0, .colour = { 1, 0, 0, 1 } },
                      { 8, 0, .colour = { 1, 0, 0, 1 } },
                      { 0, 8, .colour = { 1, 0, 0, 1 } } },
    };
    draw(*state, &scene);
    assert_int_equal(pixel(0, 0), RED);
}

static void a_discard_comes_before_the_tests(void **state)
{
    const struct scene scene = { { SET(RECORD_SHADER, shader.writes_z, 1) },
                                 SCENE_FRAGMENT,
                                 "# locked",
                                 "xcd rf8; nop\nand.pushz -, rf8, 1; nop\nsetmsf.ifa -, 0; nop\nmov tlbu, rf4; nop",
                                 0xffffff84 };
    assert_int_equal(draw(*state, &scene), 31 * 32);
    assert_int_equal(pixel(0, 0), (uint32_t)SCENE_BLUE);
    assert_int_equal(pixel(1, 0), RED);
}

static bool count_pools(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value)
{
    *(uint32_t *)rig->tap_context += access == RIG_WRITE && address == rig->v3d.chip->core + CORE_BPOS && *value;
    return true;
}

/* A small triangle in many instances, at 4 KiB each. */
static bool overflow(struct rig *rig, uint32_t instances)
{
    return run(rig, &(struct scene){ { SET(PACKET_DRAW_INSTANCED, draw.instances, instances) },
                                     .vertex_count = 3,
                                     .vertices = { { 0, 0 }, { 2, 0 }, { 0, 2 } } });
}

static struct rig *hungry_rig(const struct rig *like)
{
    struct rig *rig =
        rig_open((struct model_config){ .version = like->v3d.identity.version, .list_bytes_per_primitive = 4096 });
    assert_succeeds(rig, v3d_bring_up(&rig->v3d, &rig->error));
    return rig;
}

static void the_binner_gets_overflow_memory(void **state)
{
    struct rig *rig = hungry_rig(*state);
    uint32_t pools = 0;
    rig->tap = count_pools;
    rig->tap_context = &pools;
    assert_succeeds(rig, overflow(rig, 2));
    assert_int_equal(pools, 0);
    const uint32_t regions = rig->v3d.mapping_count;

    assert_succeeds(rig, overflow(rig, 200)); /* 256 KiB, 512 KiB, and a third */
    assert_int_equal(pools, 3);
    assert_int_equal(*memory.counter, 200);

    assert_false(overflow(rig, 1000));
    assert_int_equal(rig->error.kind, ERROR_TOO_LARGE);
    assert_contains(rig->error.message, "giving the binner overflow memory");
    assert_int_equal(rig->v3d.mapping_count, regions);
    assert_succeeds(rig, overflow(rig, 100));
    rig_close(rig);
}

/* As the render job starts, the memory of the latest pool is used for something else. */
static bool reuse_pool(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value)
{
    uint32_t *pool = rig->tap_context;
    if (access == RIG_WRITE && address == rig->v3d.chip->core + CORE_BPOA)
        *pool = *value;
    if (access == RIG_WRITE && address == rig->v3d.chip->core + CORE_CT1QBA)
        memset(v3d_find(&rig->v3d, *pool, 4), 0, 4);
    return true;
}

static void a_pool_must_outlast_the_render_job(void **state)
{
    struct rig *rig = hungry_rig(*state);
    uint32_t pool = 0;
    rig->tap = reuse_pool;
    rig->tap_context = &pool;
    assert_false(overflow(rig, 10));
    assert_contains(rig->error.message, "have been overwritten since the bin job");
    rig_close(rig);
}

static bool drop_register(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value)
{
    (void)value;
    return access != RIG_WRITE || address != rig->v3d.chip->core + *(const uint32_t *)rig->tap_context;
}

static void each_step_of_the_driver_is_needed(void **state)
{
    static const struct {
        uint32_t offset;
        const char *wanted;
    } steps[] = {
        { CORE_BPOS, "bin job: a job starts before BPOS is written" }, { CORE_CT0QTS, "before CT0QTS" },
        { CORE_CT1QBA, "render job: a job starts before CT1QBA" },     { CORE_SLCACTL, "no invalidate" },
        { CORE_CT0QEA, "timeout: the bin job has not ended" },
    };
    struct rig *rig = *state;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        uint32_t offset = steps[i].offset;
        rig->tap = drop_register;
        rig->tap_context = &offset;
        assert_false(run(rig, &(struct scene){ .uniform = 0 }));
        assert_contains(rig->error.message, steps[i].wanted);
        rig->tap = NULL;
        assert_int_equal(draw(rig, &(struct scene){ .uniform = 0 }), 2016);
    }
}

static void an_endless_list_meets_the_deadline(void **state)
{
    struct rig *rig = *state;
    draw(rig, &(struct scene){ .uniform = 0 });
    const uint32_t start = memory.frame.render_start;
    memory.lists[start - SCENE_LISTS] = 16; /* a branch to itself */
    memcpy(&memory.lists[start - SCENE_LISTS + 1], &start, sizeof start);
    assert_false(v3d_run_frame(&rig->v3d, &memory.frame, 10000, &rig->measurement, &rig->error));
    assert_int_equal(rig->error.kind, ERROR_TIMEOUT);
    assert_contains(rig->error.message, "the render job has not ended");
    assert_contains(rig->error.message, "its list is at 0x80");
    assert_int_equal(draw(rig, &(struct scene){ .uniform = 0 }), 2016);
}

static int open_42(void **state)
{
    *state = rig_up(QPU_V42);
    return 0;
}

static int open_71(void **state)
{
    *state = rig_up(QPU_V71);
    return 0;
}

static int close_rig(void **state)
{
    rig_close(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_triangle_is_drawn),
        cmocka_unit_test(a_fan_covers_each_pixel_once),
        cmocka_unit_test(facing_decides_culling),
        cmocka_unit_test(clipping_keeps_the_varyings),
        cmocka_unit_test(varyings_follow_their_flags),
        cmocka_unit_test(points_and_lines_have_their_sizes),
        cmocka_unit_test(the_scoreboard_keeps_the_order),
        cmocka_unit_test(a_discard_comes_before_the_tests),
        cmocka_unit_test(the_binner_gets_overflow_memory),
        cmocka_unit_test(a_pool_must_outlast_the_render_job),
        cmocka_unit_test(each_step_of_the_driver_is_needed),
        cmocka_unit_test(an_endless_list_meets_the_deadline),
    };
    return cmocka_run_group_tests(tests, open_42, close_rig) + cmocka_run_group_tests(tests, open_71, close_rig);
}
