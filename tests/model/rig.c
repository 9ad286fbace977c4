#include "tests/model/rig.h"

#include "qpu/assembly.h"
#include "tests/unit.h"

enum {
    RAM_BYTES = 6 << 20,
    ARENA_BYTES = 64 << 20,
    WORK_BYTES = 0x8000,
    LIMIT_US = 100000,
};

static bool passes_tap(struct rig *rig, enum rig_access access, uint64_t address, uint32_t *value)
{
    return !rig->tap || rig->tap(rig, access, address, value);
}

static uint32_t tapped_read(void *context, uint64_t address)
{
    struct rig *rig = context;
    uint32_t value = 0;
    return passes_tap(rig, RIG_READ, address, &value) ? bus_read32(model_bus(rig->model), address) : value;
}

static void tapped_write(void *context, uint64_t address, uint32_t value)
{
    struct rig *rig = context;
    if (passes_tap(rig, RIG_WRITE, address, &value))
        bus_write32(model_bus(rig->model), address, value);
}

static void tapped_delay(void *context, uint32_t microseconds)
{
    struct rig *rig = context;
    if (passes_tap(rig, RIG_DELAY, 0, &microseconds))
        bus_delay_us(model_bus(rig->model), microseconds);
}

static void tapped_barrier(void *context)
{
    struct rig *rig = context;
    uint32_t none = 0;
    if (passes_tap(rig, RIG_BARRIER, 0, &none))
        bus_barrier(model_bus(rig->model));
}

static uint64_t now_us(void *context)
{
    return bus_now_us(model_bus(((struct rig *)context)->model));
}

static bool check(void *context, struct error *error)
{
    return bus_check(model_bus(((struct rig *)context)->model), error);
}

struct rig *rig_open(struct model_config config)
{
    struct arena *arena = arena_create(ARENA_BYTES);
    struct rig *rig = ARENA_NEW(arena, struct rig);
    rig->arena = arena;
    config.ram = (struct bus_ram){ ARENA_UNINITIALISED(arena, uint8_t, RAM_BYTES), RIG_PHYSICAL, RAM_BYTES };
    assert_succeeds(rig, model_create(arena, &config, &rig->model, &rig->error));
    rig->bus = (struct bus){ rig, tapped_read, tapped_write, now_us, tapped_delay, tapped_barrier, check, config.ram };
    assert_succeeds(rig, v3d_open(&rig->v3d, &rig->bus, config.version, &rig->error));
    return rig;
}

struct rig *rig_up(enum qpu_version version)
{
    struct rig *rig = rig_open((struct model_config){ .version = version });
    assert_succeeds(rig, v3d_bring_up(&rig->v3d, &rig->error));
    return rig;
}

void rig_close(struct rig *rig)
{
    arena_destroy(rig->arena);
}

static void *place(struct rig *rig, uint32_t address, uint32_t bytes, enum model_region_kind kind, const char *name)
{
    struct v3d_region region;
    assert_succeeds(rig, v3d_map_at(&rig->v3d, address, bytes, &region, &rig->error));
    assert_succeeds(rig, model_describe(rig->model, address, bytes, kind, name, &rig->error));
    return region.data;
}

void rig_load(struct rig *rig, const struct rig_program *program)
{
    const struct v3d_identity *identity = &rig->v3d.identity;
    const struct qpu_source source = { .text = program->text, .length = strlen(program->text), .first_line = 1 };
    struct qpu_code code;
    if (!qpu_assemble(identity->version, &source, rig->arena, &code, &rig->error))
        fail_msg("%s\n%s", rig->error.message, program->text);

    v3d_unmap_all(&rig->v3d);
    model_forget_regions(rig->model);
    rig->buffer = place(rig, RIG_BUFFER, RIG_BUFFER_BYTES, MODEL_REGION_BUFFER, "buffer");
    place(rig, RIG_SCRATCH, WORK_BYTES, MODEL_REGION_SCRATCH, "scratch");
    place(rig, RIG_SHARED, WORK_BYTES, MODEL_REGION_SHARED, "shared");
    memcpy(place(rig, RIG_CODE, 8 * code.count, MODEL_REGION_CODE, "code"), code.words,
           sizeof *code.words * code.count);
    uint32_t *uniforms = place(rig, RIG_UNIFORMS, sizeof program->uniforms, MODEL_REGION_READ_ONLY, "uniforms");
    memcpy(uniforms, program->uniforms, sizeof program->uniforms);
    if (!uniforms[0])
        uniforms[0] = RIG_BUFFER;

    const struct v3d_launch launch = { .workgroup_size = { program->invocations ? program->invocations : 16, 1, 1 },
                                       .workgroups = { max_u32(program->workgroups, 1), 1, 1 },
                                       .threads = max_u32(program->threads, 2),
                                       .single_segment = program->single_segment,
                                       .packs_workgroups = program->packs,
                                       .code = RIG_CODE,
                                       .uniforms = RIG_UNIFORMS };
    assert_succeeds(rig, v3d_build_dispatch(identity, &launch, &rig->dispatch, &rig->error));
}

bool rig_start(struct rig *rig)
{
    return v3d_run(&rig->v3d, &rig->dispatch, LIMIT_US, &rig->measurement, &rig->error);
}

void rig_pass(struct rig *rig, const struct rig_program *program)
{
    rig_load(rig, program);
    if (!rig_start(rig))
        fail_msg("%s\n%s", rig->error.message, program->text);
}
