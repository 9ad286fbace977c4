/* Clock, reset and bridges (docs/hardware/v3d.md, sections 2 and 9). */
#include "hal/v3d/internal.h"

enum {
    CLOCK_TRIES = 20,
    CLOCK_RETRY_US = 200,
    CLOCK_SETTLE_US = 50,
    BRIDGE_LIMIT_US = 10000,
    BRIDGE_SETTLE_US = 2000,
    BOOT_PULSE_US = 10000,
};

bool v3d_switch_clock(struct v3d *v3d, bool on, struct error *error)
{
    uint32_t state = 0;
    for (uint32_t i = 0; i < CLOCK_TRIES; i++) {
        uint32_t request[2] = { MAILBOX_CLOCK_V3D, on };
        if (!mailbox_call(&v3d->mailbox, MAILBOX_SET_CLOCK_STATE, request, 2, 0, NULL, error) ||
            !mailbox_get(&v3d->mailbox, MAILBOX_GET_CLOCK_STATE, MAILBOX_CLOCK_V3D, &state, error))
            return false;
        if ((state & 1) == on)
            return true;
        bus_delay_us(v3d->bus, CLOCK_RETRY_US);
    }
    return error_set(error, ERROR_DEVICE, "the state of the V3D clock is 0x%x after %u requests, wanted 0x%x", state,
                     (uint32_t)CLOCK_TRIES, (uint32_t)on);
}

static void write_power_bit(const struct v3d *v3d, uint64_t address, uint32_t bit, bool set)
{
    const uint32_t others = bus_read32(v3d->bus, address) & PM_VALUE_BITS & ~bit;
    bus_write32(v3d->bus, address, PM_PASSWORD | others | (set ? bit : 0));
}

static void hold_reset(const struct v3d *v3d, bool held, uint32_t pause_us)
{
    write_power_bit(v3d, v3d->chip->grafx, GRAFX_OUT_OF_RESET, !held);
    bus_delay_us(v3d->bus, pause_us);
}

/* Pi 4 */

static bool move_bridge(const struct v3d *v3d, uint32_t bridge, bool stop, struct error *error)
{
    const struct bus_wait wait = { .name = bridge == ASB_MASTER ? "the master bridge" : "the slave bridge",
                                   .address = v3d->chip->bridges + bridge,
                                   .mask = ASB_STOPPED,
                                   .wanted = stop ? ASB_STOPPED : 0,
                                   .limit_us = BRIDGE_LIMIT_US };
    write_power_bit(v3d, wait.address, ASB_REQUEST_STOP, stop);
    return bus_wait_for(v3d->bus, &wait, error);
}

/* Not confirmed: a firmware that keeps the clock running does the reset no harm. */
static bool request_clock_stop(struct v3d *v3d, struct error *error)
{
    uint32_t request[2] = { MAILBOX_CLOCK_V3D, 0 };
    return v3d->resets_with_clock || mailbox_call(&v3d->mailbox, MAILBOX_SET_CLOCK_STATE, request, 2, 0, NULL, error);
}

/* As in Linux: the reset sees the clock for a while, and ends with the clock stopped. */
static bool end_reset(struct v3d *v3d, struct error *error)
{
    bus_delay_us(v3d->bus, CLOCK_SETTLE_US);
    if (!request_clock_stop(v3d, error))
        return false;
    hold_reset(v3d, false, 0);
    return v3d_switch_clock(v3d, true, error);
}

static bool release_behind_bridges(struct v3d *v3d, struct error *error)
{
    const uint32_t found = bus_read32(v3d->bus, v3d->chip->bridges + ASB_IDENT);
    if (found != ASB_IDENT_WORD)
        return error_set(error, ERROR_DEVICE, "there is no V3D: the id of its bridges is 0x%08x, wanted 0x%08x", found,
                         ASB_IDENT_WORD);
    const bool is_up_already = bus_read32(v3d->bus, v3d->chip->grafx) & GRAFX_OUT_OF_RESET;
    return is_up_already || end_reset(v3d, error);
}

static bool open_bridges(struct v3d *v3d, struct error *error)
{
    if (!move_bridge(v3d, ASB_MASTER, false, error) || !move_bridge(v3d, ASB_SLAVE, false, error))
        return false;
    bus_delay_us(v3d->bus, BRIDGE_SETTLE_US);
    return true;
}

static bool cycle_behind_bridges(struct v3d *v3d, struct error *error)
{
    if (!move_bridge(v3d, ASB_SLAVE, true, error) || !move_bridge(v3d, ASB_MASTER, true, error) ||
        !request_clock_stop(v3d, error))
        return false;
    hold_reset(v3d, true, 100);
    return v3d_switch_clock(v3d, true, error) && end_reset(v3d, error) && open_bridges(v3d, error);
}

/* Pi 5 */

/* At every boot, because a stuck dispatch can outlive a warm reboot. */
static bool pulse_reset(struct v3d *v3d, struct error *error)
{
    hold_reset(v3d, true, BOOT_PULSE_US);
    hold_reset(v3d, false, BOOT_PULSE_US);
    return bus_check(v3d->bus, error);
}

static bool reset_by_state_machine(const struct v3d *v3d, struct error *error)
{
    const struct bus *bus = v3d->bus;
    const uint64_t address = v3d->chip->state_machine + SMS_REE_CS;
    bus_write32(bus, address, SMS_REQUEST_RESET);
    const uint64_t deadline = bus_now_us(bus) + V3D_WAIT_US;
    for (;;) {
        const bool late = bus_now_us(bus) >= deadline;
        const uint32_t seen = bus_read32(bus, address), state = seen & SMS_STATE;
        if (state != SMS_ISOLATING && state != SMS_RESETTING)
            return true;
        if (late)
            return error_set(error, ERROR_TIMEOUT, "REE_CS is 0x%08x after %u us, wanted a state but 0xa or 0xb", seen,
                             (uint32_t)V3D_WAIT_US);
        bus_delay_us(bus, 10);
    }
}

static bool start_state_machine(struct v3d *v3d, struct error *error)
{
    const uint64_t address = v3d->chip->state_machine + SMS_TEE_CS;
    bus_write32(v3d->bus, address, SMS_CLEAR_POWER_OFF);
    return v3d_wait_until_clear(v3d, "TEE_CS", address, SMS_STATE, error) && reset_by_state_machine(v3d, error);
}

static bool cycle_with_state_machine(struct v3d *v3d, struct error *error)
{
    if (!reset_by_state_machine(v3d, error))
        return pulse_reset(v3d, error) && start_state_machine(v3d, error);
    hold_reset(v3d, true, 50);
    hold_reset(v3d, false, 200);
    return true;
}

const struct v3d_power_sequence *v3d_power_sequence(const struct v3d_chip *chip)
{
    static const struct v3d_power_sequence with_bridges = { .release_reset = release_behind_bridges,
                                                            .connect = open_bridges,
                                                            .cycle = cycle_behind_bridges };
    static const struct v3d_power_sequence with_state_machine = { .release_reset = pulse_reset,
                                                                  .connect = start_state_machine,
                                                                  .cycle = cycle_with_state_machine };
    return chip->bridges ? &with_bridges : &with_state_machine;
}
