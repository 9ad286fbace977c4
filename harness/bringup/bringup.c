#include "harness/bringup/bringup.h"

#include "hal/v3d/chip.h"
#include "hal/v3d/inspect.h"
#include "harness/bringup/frames.h"
#include "harness/bringup/kernels.h"

enum {
    RUNG_END = V3D_STEP_COUNT + BRING_UP_END,
    RUNG_STORE = V3D_STEP_COUNT + BRING_UP_STORE,
    RUNG_BARRIER = V3D_STEP_COUNT + BRING_UP_BARRIER,
    RUNG_SPILL = V3D_STEP_COUNT + BRING_UP_SPILL,
    RUNG_TEXTURE = V3D_STEP_COUNT + BRING_UP_TEXTURE,
    RUNG_CLEAR,
    RUNG_TRIANGLE,
    RUNG_COUNT,
};

static const struct rung {
    const char *kernel_name; /* the driver names its own steps */
    const char *action;
    uint32_t dumped; /* the registers to show if it fails */
} rungs[RUNG_COUNT] = {
    [V3D_STEP_MAILBOX] = { .action = "asking the firmware about the V3D clock" },
    [V3D_STEP_CLOCK] = { .action = "turning the clock on and up" },
    [V3D_STEP_POWER] = { .action = "taking V3D out of reset" },
    [V3D_STEP_BRIDGES] = { .action = "connecting V3D to the bus", .dumped = V3D_REGISTERS_POWER },
    [V3D_STEP_IDENTITY] = { .action = "reading V3D's registers for the first time", .dumped = V3D_REGISTERS_POWER },
    [V3D_STEP_MMU] = { .action = "turning the MMU on", .dumped = V3D_REGISTERS_POWER },
    [RUNG_END] = { "end", "running a kernel that only ends", V3D_REGISTERS_ALL },
    [RUNG_STORE] = { "store", "running a kernel that stores 16 words", V3D_REGISTERS_ALL },
    [RUNG_BARRIER] = { "barrier", "exchanging values between four threads across a barrier", V3D_REGISTERS_JOB },
    [RUNG_SPILL] = { "spill", "spilling a register and filling it again", V3D_REGISTERS_JOB },
    [RUNG_TEXTURE] = { "texture", "sampling a tiled image", V3D_REGISTERS_JOB },
    [RUNG_CLEAR] = { "clear", "clearing a frame of four tiles, with no shader", V3D_REGISTERS_JOB },
    [RUNG_TRIANGLE] = { "triangle", "drawing a triangle", V3D_REGISTERS_JOB },
};

/* From the known traps of docs/hardware/v3d.md. The first row that fits gives the cause; a zero field fits all. */
static const struct trap {
    uint32_t first_rung, last_rung;
    enum qpu_version version;
    enum error_kind kind;
    const char *symptom; /* a part of the message */
    const char *cause;
} traps[] = {
    /* clang-format off */
    { V3D_STEP_MAILBOX, RUNG_TRIANGLE, .kind = ERROR_RULE,
      .cause = "the model objects, so the fault is in qpurig's driver" },
    { V3D_STEP_MAILBOX, V3D_STEP_CLOCK, .kind = ERROR_TIMEOUT,
      .cause = "the firmware does not answer: its files on the card do not match, or arm_peri_high=1 has moved the mailbox" },
    { V3D_STEP_CLOCK, V3D_STEP_CLOCK, .symptom = "MHz",
      .cause = "the firmware says yes and keeps the rate: look for v3d_freq in config.txt, heat or a weak power supply" },
    { V3D_STEP_MAILBOX, V3D_STEP_CLOCK,
      .cause = "the firmware says yes and does nothing: it is old, or gpu_mem=16 has chosen the one without 3D" },
    { V3D_STEP_POWER, V3D_STEP_POWER,
      .cause = "this is no Pi 4, or it is an emulator, which has no V3D: use device=model there" },
    { V3D_STEP_BRIDGES, V3D_STEP_BRIDGES, QPU_V42,
      .cause = "a bridge answers only if V3D has its clock and is out of reset: see GRAFX in the dump" },
    { V3D_STEP_BRIDGES, V3D_STEP_BRIDGES,
      .cause = "the power state machine is stuck, as after the firmware has cycled V3D's power domain: cut the power" },
    { V3D_STEP_IDENTITY, V3D_STEP_IDENTITY, .symptom = "0xdeadbeef",
      .cause = "V3D is still in reset, or a bridge is stopped, even after a full reset: see GRAFX in the dump" },
    { V3D_STEP_IDENTITY, V3D_STEP_IDENTITY,
      .cause = "V3D is not at these addresses: this is another board or an emulator, or the peripherals were moved" },
    { V3D_STEP_MMU, V3D_STEP_MMU,
      .cause = "the MMU cannot reach memory: the master bridge is shut, or the clock has stopped" },
    { RUNG_END, RUNG_TRIANGLE, .symptom = "MMU fault",
      .cause = "V3D does not see the page table as the CPU wrote it, or reads further ahead than is known" },
    { RUNG_END, RUNG_END, QPU_V71,
      .cause = "no QPU starts if the power state machine has not run; and a stuck job outlives a warm reboot: cut the power" },
    { RUNG_END, RUNG_END,
      .cause = "if CSD_STATUS shows no job, the dispatch registers are elsewhere; else the QPUs cannot fetch the code" },
    { RUNG_STORE, RUNG_STORE, .kind = ERROR_TIMEOUT,
      .cause = "the store never completes: the TMU cannot reach memory" },
    { RUNG_STORE, RUNG_STORE, .symptom = "as before the job",
      .cause = "the cache was not written back, the CPU caches GPU memory, or CFG4 counts otherwise and no batch ran" },
    { RUNG_STORE, RUNG_STORE,
      .cause = "the payload or the uniforms are not as the hardware pages say, or CFG4 counts otherwise" },
    { RUNG_BARRIER, RUNG_BARRIER, .kind = ERROR_TIMEOUT,
      .cause = "not all four batches reach the barrier: CFG3 or CFG4 counts otherwise on this revision" },
    { RUNG_BARRIER, RUNG_BARRIER,
      .cause = "the barrier does not hold threads back, or one QPU does not see another's stores" },
    { RUNG_SPILL, RUNG_SPILL,
      .cause = "threads share scratch memory, as tidx is not 4 x QPU + thread, or the TMU config differs" },
    { RUNG_TEXTURE, RUNG_TEXTURE, .kind = ERROR_TIMEOUT,
      .cause = "the lookup never returns: the config words or the records are not as the hardware pages say" },
    { RUNG_TEXTURE, RUNG_TEXTURE,
      .cause = "the low byte is the texel's x, and the next x xor y: if they are wrong, the tiling is; else the record" },
    { RUNG_CLEAR, RUNG_CLEAR, .kind = ERROR_TIMEOUT,
      .cause = "a control list is stuck at the packet that CT0CA or CT1CA in the dump points to" },
    { RUNG_CLEAR, RUNG_CLEAR, .symptom = "as before the job",
      .cause = "the tile was not stored: the supertiles or the store packet are not as the hardware pages say" },
    { RUNG_CLEAR, RUNG_CLEAR,
      .cause = "the clear colour or the target's type is packed otherwise, or the dummy tile does not clear" },
    { RUNG_TRIANGLE, RUNG_TRIANGLE, .kind = ERROR_TIMEOUT,
      .cause = "a shader does not end: the shader record or the VPM's configuration differs on this revision" },
    { RUNG_TRIANGLE, RUNG_TRIANGLE, .symptom = "the clear colour",
      .cause = "the triangle was culled, clipped or misplaced: look at the attribute records and the viewport" },
    { RUNG_TRIANGLE, RUNG_TRIANGLE,
      .cause = "the screen coordinates have another scale, or the fragment's colour is written otherwise" },
    /* clang-format on */
};

struct climb {
    struct harness_device *device;
    bool numbered;
    struct arena *parent, *arena;
    uint32_t rung;
    bool stops; /* if this rung has failed */
};

uint32_t bring_up_rung_count(void)
{
    return RUNG_COUNT;
}

static const char *rung_name(uint32_t rung)
{
    return rung < V3D_STEP_COUNT ? v3d_step_name((enum v3d_step)rung) : rungs[rung].kernel_name;
}

static const char *likely_cause(const struct climb *climb, const struct error *error)
{
    const enum qpu_version version = climb->device->v3d.chip->version;
    for (size_t i = 0; i < COUNT_OF(traps) && error->kind != ERROR_NO_MEMORY; i++) {
        const struct trap *trap = &traps[i];
        if (trap->first_rung <= climb->rung && climb->rung <= trap->last_rung &&
            (!trap->version || trap->version == version) && (!trap->kind || trap->kind == error->kind) &&
            (!trap->symptom || strstr(error->message, trap->symptom)))
            return trap->cause;
    }
    return "not the board";
}

static void print_register(void *context, const char *line)
{
    tap_comment(context, "  %s", line);
}

/* A slow clock does no harm but to timings. The firmware may round the rate. */
static bool check_clock_rate(struct v3d *v3d, struct error *error)
{
    uint32_t highest;
    if (!mailbox_get(&v3d->mailbox, MAILBOX_GET_MAX_CLOCK_RATE, MAILBOX_CLOCK_V3D, &highest, error))
        return false;
    return v3d->clock_hertz >= highest - highest / 16 ||
           error_set(error, ERROR_DEVICE, "the V3D clock runs at %u MHz, wanted %u MHz", v3d->clock_hertz / 1000000,
                     highest / 1000000);
}

static bool try_step(struct climb *climb, struct error *error)
{
    struct v3d *v3d = &climb->device->v3d;
    const enum v3d_step step = (enum v3d_step)climb->rung;
    climb->stops = v3d_step_is_needed(v3d, step);
    if (!v3d_take_step(v3d, step, error))
        return false;
    climb->stops = false;
    return step != V3D_STEP_CLOCK || check_clock_rate(v3d, error);
}

static bool run_kernel(void *context, struct error *error)
{
    struct climb *climb = context;
    if (!climb->arena)
        climb->arena = arena_child(climb->parent);
    if (climb->rung >= RUNG_CLEAR)
        return bring_up_run_frame(climb->device, climb->rung == RUNG_TRIANGLE, climb->arena, error);
    return bring_up_run_kernel(climb->device, (enum bring_up_kernel)(climb->rung - V3D_STEP_COUNT), climb->arena,
                               error);
}

/* Drivers disagree on whether two more registers need a write, so a first kernel that fails gets a try with them. */
static bool try_kernel(struct climb *climb, struct error *error)
{
    struct v3d *v3d = &climb->device->v3d;
    climb->stops = climb->rung <= RUNG_STORE;
    if (arena_guard(climb->parent, run_kernel, climb, error))
        return true;
    if (!climb->stops || v3d->extra_set_up)
        return false;
    tap_comment(climb->device->tap, "bring-up: %s: %s; once more, after a reset that also writes AXICFG and L2CACTL",
                rung_name(climb->rung), error->message);
    v3d->extra_set_up = true;
    struct error second;
    return v3d_reset(v3d, &second) && arena_guard(climb->parent, run_kernel, climb, &second);
}

static void describe_success(const struct climb *climb)
{
    struct tap *tap = climb->device->tap;
    const struct v3d *v3d = &climb->device->v3d;
    if (climb->rung == V3D_STEP_CLOCK)
        yaml_number(tap, "clock_mhz", v3d->clock_hertz / 1000000);
    if (climb->rung == V3D_STEP_IDENTITY) {
        yaml_number(tap, "v3d", v3d->identity.version);
        yaml_number(tap, "revision", v3d->identity.revision);
        yaml_number(tap, "qpus", v3d->identity.qpus);
    }
    if (climb->rung >= RUNG_END && v3d->extra_set_up)
        yaml_plain(tap, "extra_set_up", "true");
}

/* `message` is NULL on a pass, and `cause` unless it is a failure. */
static void report(const struct climb *climb, enum tap_verdict verdict, const char *message, const char *cause)
{
    struct tap *tap = climb->device->tap;
    const char *name = rung_name(climb->rung);
    if (!climb->numbered) {
        if (verdict == VERDICT_FAIL)
            tap_comment(tap, "bring-up: %s failed: %s; likely cause: %s", name, message, cause);
        return;
    }
    tap_result(tap, verdict, name, message);
    yaml_begin(tap);
    yaml_text(tap, "rung", name);
    yaml_plain(tap, "device", "%s", harness_device_name(climb->device));
    if (message)
        yaml_text(tap, "message", message);
    else
        describe_success(climb);
    if (cause)
        yaml_text(tap, "likely_cause", cause);
    yaml_end(tap);
}

/* False if the climb must stop. */
static bool climb_rung(struct climb *climb, struct error *error)
{
    struct harness_device *device = climb->device;
    const char *name = rung_name(climb->rung);
    tap_comment(device->tap, "bring-up: %s: %s", name, rungs[climb->rung].action);
    tap_keep_alive(device->tap);
    if (climb->rung < V3D_STEP_COUNT ? try_step(climb, error) : try_kernel(climb, error)) {
        report(climb, VERDICT_PASS, NULL, NULL);
        if (climb->rung == V3D_STEP_MMU)
            v3d_dump(&device->v3d, V3D_REGISTERS_IDENTITY, print_register, device->tap);
        return true;
    }
    const struct error failure = *error;
    const char *cause = likely_cause(climb, &failure);
    report(climb, VERDICT_FAIL, failure.message, cause);
    v3d_dump(&device->v3d, rungs[climb->rung].dumped, print_register, device->tap);
    return !climb->stops || error_set(error, failure.kind, "the GPU does not come up: %s: %s; likely cause: %s", name,
                                      failure.message, cause);
}

bool bring_up_climb(struct harness_device *device, bool numbered, struct arena *arena, struct error *error)
{
    struct climb climb = { .device = device, .numbered = numbered, .parent = arena };
    device->up = true;
    /* A board that hangs on a rung which many tests can do without must still be able to run them. */
    const uint32_t end = numbered ? RUNG_COUNT : RUNG_TEXTURE;
    for (; climb.rung < end; climb.rung++) {
        if (device->up)
            device->up = climb_rung(&climb, error);
        else
            report(&climb, VERDICT_SKIP, "a lower rung failed", NULL);
    }
    runtime_free_all(&device->gpu);
    arena_destroy(climb.arena);
    return device->up;
}
