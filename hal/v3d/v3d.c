#include "hal/v3d/internal.h"

bool v3d_open(struct v3d *v3d, const struct bus *bus, enum qpu_version version, struct error *error)
{
    const struct bus_ram *ram = &bus->ram;
    if (ram->size < V3D_RESERVED_BYTES || ram->physical % V3D_PAGE_BYTES != 0)
        return error_set(error, ERROR_INVALID, "V3D needs at least %u bytes of whole pages, and has %u at 0x%llx",
                         (uint32_t)V3D_RESERVED_BYTES, ram->size, (unsigned long long)ram->physical);
    memset(v3d, 0, sizeof *v3d);
    v3d->bus = bus;
    v3d->chip = v3d_chip(version);
    v3d->mailbox = (struct mailbox){ .bus = bus,
                                     .base = v3d->chip->mailbox,
                                     .alias = v3d->chip->mailbox_alias,
                                     .ram = { .bytes = ram->bytes + V3D_MAILBOX_OFFSET,
                                              .physical = ram->physical + V3D_MAILBOX_OFFSET,
                                              .size = MAILBOX_RAM_BYTES } };
    memset(ram->bytes, 0, V3D_RESERVED_BYTES);
    return true;
}

/* A clock tag, because those are the only ones that a Pi 5 is known to answer. */
static bool try_mailbox(struct v3d *v3d, struct error *error)
{
    uint32_t state;
    return mailbox_get(&v3d->mailbox, MAILBOX_GET_CLOCK_STATE, MAILBOX_CLOCK_V3D, &state, error);
}

static bool start_clock(struct v3d *v3d, struct error *error)
{
    if (!v3d_switch_clock(v3d, true, error))
        return false;
    struct error slow; /* a GPU at its boot rate still works */
    if (!mailbox_raise_clock(&v3d->mailbox, MAILBOX_CLOCK_V3D, &v3d->clock_hertz, &slow) &&
        !mailbox_get(&v3d->mailbox, MAILBOX_GET_CLOCK_RATE, MAILBOX_CLOCK_V3D, &v3d->clock_hertz, &slow))
        v3d->clock_hertz = 0;
    return true;
}

static bool release_reset(struct v3d *v3d, struct error *error)
{
    return v3d_power_sequence(v3d->chip)->release_reset(v3d, error);
}

/* For a GPU that did not come up: a full reset, and on a Pi 4 another with the clock running, as some bare-metal
 * drivers do it. Later resets keep to the way that worked. `check` may be NULL. */
static bool try_full_resets(struct v3d *v3d, bool (*check)(struct v3d *v3d, struct error *error))
{
    const uint32_t ways = v3d->chip->bridges ? 2 : 1;
    for (uint32_t way = 0; way < ways; way++) {
        struct error unreported; /* the first failure says most */
        v3d->resets_with_clock = way == 1;
        if (v3d_power_sequence(v3d->chip)->cycle(v3d, &unreported) && (!check || check(v3d, &unreported)))
            return true;
    }
    v3d->resets_with_clock = false;
    return false;
}

static bool connect(struct v3d *v3d, struct error *error)
{
    return v3d_power_sequence(v3d->chip)->connect(v3d, error) ||
           (error->kind == ERROR_TIMEOUT && try_full_resets(v3d, NULL));
}

static bool expect_word(const struct v3d *v3d, const char *name, uint64_t address, uint32_t wanted, struct error *error)
{
    const uint32_t found = bus_read32(v3d->bus, address);
    if (!bus_check(v3d->bus, error))
        return false;
    return found == wanted || error_set(error, ERROR_DEVICE, "%s is 0x%08x, wanted 0x%08x", name, found, wanted);
}

static bool read_identity(struct v3d *v3d, struct error *error)
{
    const struct v3d_chip *chip = v3d->chip;
    if (!expect_word(v3d, "HUB_IDENT0", chip->hub + HUB_IDENT0, HUB_IDENT0_WORD, error) ||
        !expect_word(v3d, "CORE_IDENT0", chip->core + CORE_IDENT0, chip->core_ident0, error))
        return false;
    const uint32_t hub = hub_read(v3d, HUB_IDENT1), revisions = hub_read(v3d, HUB_IDENT3);
    const uint32_t core = core_read(v3d, CORE_IDENT1), mmu = hub_read(v3d, HUB_MMU_DEBUG_INFO);
    const uint32_t version = 10 * (hub & 15) + ((hub >> 4) & 15), qpus = ((core >> 4) & 15) * ((core >> 8) & 15);
    if (version != chip->version)
        return error_set(error, ERROR_DEVICE, "HUB_IDENT1 is 0x%08x: version %u, wanted %u", hub, version,
                         (uint32_t)chip->version);
    if (qpus == 0)
        return error_set(error, ERROR_DEVICE, "CORE_IDENT1 is 0x%08x: no QPUs, wanted some", core);
    v3d->identity = (struct v3d_identity){ .version = chip->version,
                                           .revision = (revisions >> 8) & 0xff,
                                           .compatible_revision = (revisions >> 16) & 0xff,
                                           .qpus = qpus,
                                           .address_bits = 30 + ((mmu >> 4) & 15) };
    return true;
}

static bool identify(struct v3d *v3d, struct error *error)
{
    return read_identity(v3d, error) || (error->kind == ERROR_DEVICE && try_full_resets(v3d, read_identity));
}

static void set_interrupts(const struct v3d *v3d, uint64_t block, uint32_t wanted)
{
    bus_write32(v3d->bus, block + V3D_INT_MSK_SET, UINT32_MAX);
    bus_write32(v3d->bus, block + V3D_INT_CLR, UINT32_MAX);
    bus_write32(v3d->bus, block + V3D_INT_MSK_CLR, wanted);
}

static bool initialise(struct v3d *v3d, struct error *error)
{
    if (v3d->extra_set_up) {
        hub_write(v3d, HUB_AXICFG, AXICFG_LONGEST_BURST);
        core_write(v3d, CORE_L2CACTL, L2C_CLEAR_AND_ENABLE);
    }
    core_write(v3d, CORE_L2TFLSTA, 0);
    core_write(v3d, CORE_L2TFLEND, UINT32_MAX);
    if (!v3d_enable_mmu(v3d, error))
        return false;
    set_interrupts(v3d, v3d->chip->hub, HUB_INT_MMU_FAULTS);
    set_interrupts(v3d, v3d->chip->core, v3d->chip->job_done);
    v3d->ready = true;
    /* Bring-up does not reset a Pi 4 that is up already, and an earlier image may have left a job stuck in it. */
    v3d->needs_reset = core_read(v3d, CORE_CSD_STATUS) & (CSD_QUEUED | CSD_CURRENT);
    return true;
}

static const struct {
    const char *name;
    bool (*take)(struct v3d *v3d, struct error *error);
} steps[V3D_STEP_COUNT] = {
    [V3D_STEP_MAILBOX] = { "mailbox", try_mailbox }, [V3D_STEP_CLOCK] = { "clock", start_clock },
    [V3D_STEP_POWER] = { "power", release_reset },   [V3D_STEP_BRIDGES] = { "bridges", connect },
    [V3D_STEP_IDENTITY] = { "identity", identify },  [V3D_STEP_MMU] = { "mmu", initialise },
};

const char *v3d_step_name(enum v3d_step step)
{
    return steps[step].name;
}

bool v3d_step_is_needed(const struct v3d *v3d, enum v3d_step step)
{
    return step > V3D_STEP_CLOCK || !v3d->chip->clocked_at_boot;
}

bool v3d_take_step(struct v3d *v3d, enum v3d_step step, struct error *error)
{
    v3d->ready = false;
    return steps[step].take(v3d, error) && bus_check(v3d->bus, error);
}

bool v3d_bring_up(struct v3d *v3d, struct error *error)
{
    for (enum v3d_step step = 0; step < V3D_STEP_COUNT; step++)
        if (!v3d_take_step(v3d, step, error) && v3d_step_is_needed(v3d, step))
            return error_prefix(error, "bringing up V3D %u, step %s", (uint32_t)v3d->chip->version, steps[step].name);
    return true;
}

/* Lets outstanding bus traffic end. The reset follows whether or not it does. */
static void drain(const struct v3d *v3d)
{
    hub_write(v3d, V3D_INT_MSK_SET, UINT32_MAX);
    core_write(v3d, V3D_INT_MSK_SET, UINT32_MAX);
    bus_write32(v3d->bus, v3d->chip->gmp + GMP_CFG, GMP_STOP_REQUEST);
    struct error ignored;
    const bool drained = v3d_wait_until_clear(v3d, "GMP_STATUS", v3d->chip->gmp + GMP_STATUS, GMP_BUSY, &ignored);
    (void)drained;
}

bool v3d_reset(struct v3d *v3d, struct error *error)
{
    if (v3d->identity.qpus == 0)
        return error_set(error, ERROR_DEVICE, "V3D cannot be reset, as it never came up");
    if (v3d->ready)
        drain(v3d);
    v3d->ready = false;
    v3d->needs_reset = true;
    if (!v3d_power_sequence(v3d->chip)->cycle(v3d, error) || !read_identity(v3d, error) || !initialise(v3d, error) ||
        !bus_check(v3d->bus, error))
        return error_prefix(error, "resetting V3D %u", (uint32_t)v3d->chip->version);
    return true;
}

struct v3d_identity v3d_typical_identity(enum qpu_version version)
{
    return v3d_chip(version)->typical;
}
