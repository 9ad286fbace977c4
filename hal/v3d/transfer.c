#include "hal/v3d/transfer.h"

#include "hal/v3d/internal.h"

#define COEF0_SELECTS_COEFFICIENTS 0x80000000u

uint32_t v3d_tfu_offset(enum qpu_version version, enum v3d_tfu_register which)
{
    static const uint16_t offsets[TFU_REGISTERS][2] = {
        [TFU_CS] = { 0x400, 0x700 },        [TFU_ICFG] = { 0x408, 0x708 },      [TFU_IIA] = { 0x40c, 0x70c },
        [TFU_ICA] = { 0x410, 0x710 },       [TFU_IIS] = { 0x414, 0x714 },       [TFU_IUA] = { 0x418, 0x718 },
        [TFU_IOC] = { 0, 0x71c },           [TFU_IOA] = { 0x41c, 0x720 },       [TFU_IOS] = { 0x420, 0x724 },
        [TFU_COEF0] = { 0x424, 0x728 },     [TFU_COEF0 + 1] = { 0x428, 0x72c }, [TFU_COEF0 + 2] = { 0x42c, 0x730 },
        [TFU_COEF0 + 3] = { 0x430, 0x734 },
    };
    return offsets[which][qpu_version_index(version)];
}

static void tfu_write(const struct v3d *v3d, enum v3d_tfu_register which, uint32_t value)
{
    const uint32_t offset = v3d_tfu_offset(v3d->chip->version, which);
    if (offset)
        hub_write(v3d, offset, value);
}

/* In Linux's order. */
static void start(const struct v3d *v3d, const struct v3d_transfer *transfer)
{
    tfu_write(v3d, TFU_IIA, transfer->iia);
    tfu_write(v3d, TFU_IIS, transfer->iis);
    tfu_write(v3d, TFU_ICA, transfer->ica);
    tfu_write(v3d, TFU_IUA, transfer->iua);
    tfu_write(v3d, TFU_IOA, transfer->ioa);
    tfu_write(v3d, TFU_IOC, transfer->ioc);
    tfu_write(v3d, TFU_IOS, transfer->ios);
    const bool all = v3d->chip->version == QPU_V71 || transfer->coefficients[0] & COEF0_SELECTS_COEFFICIENTS;
    for (uint32_t i = 0; i < (all ? COUNT_OF(transfer->coefficients) : 1); i++)
        tfu_write(v3d, TFU_COEF0 + i, transfer->coefficients[i]);
    tfu_write(v3d, TFU_ICFG, transfer->icfg | TFU_ICFG_INTERRUPT);
}

static bool wait_for_end(struct v3d *v3d, uint64_t started_us, uint64_t limit_us, struct error *error)
{
    for (;;) {
        const bool late = bus_now_us(v3d->bus) - started_us >= limit_us;
        const uint32_t seen = hub_read(v3d, V3D_INT_STS);
        if (!v3d_check_mmu(v3d, error) || !bus_check(v3d->bus, error))
            return false;
        if (seen & HUB_INT_TFU_DONE)
            return true;
        if (late)
            return error_set(error, ERROR_TIMEOUT, "timeout: the TFU has not ended after %llu ms: its CS is 0x%x",
                             (unsigned long long)(limit_us / 1000),
                             hub_read(v3d, v3d_tfu_offset(v3d->chip->version, TFU_CS)));
        bus_delay_us(v3d->bus, 1);
    }
}

bool v3d_run_transfer(struct v3d *v3d, const struct v3d_transfer *transfer, uint64_t limit_us,
                      struct v3d_measurement *measurement, struct error *error)
{
    *measurement = (struct v3d_measurement){ 0 };
    if (v3d->needs_reset && !v3d_reset(v3d, error))
        return false;
    if (!v3d->ready)
        return error_set(error, ERROR_DEVICE, "V3D is not up");

    v3d->needs_reset = true;
    bus_barrier(v3d->bus);
    if (v3d->table_changed && !v3d_flush_mmu(v3d, error))
        return false;
    hub_write(v3d, V3D_INT_CLR, hub_read(v3d, V3D_INT_STS));
    hub_write(v3d, V3D_INT_MSK_CLR, HUB_INT_TFU_DONE);
    start(v3d, transfer);
    const uint64_t started_us = bus_now_us(v3d->bus);
    if (!wait_for_end(v3d, started_us, limit_us, error))
        return false;
    measurement->run_us = bus_now_us(v3d->bus) - started_us;
    hub_write(v3d, V3D_INT_CLR, HUB_INT_TFU_DONE);
    bus_barrier(v3d->bus);
    v3d->needs_reset = !bus_check(v3d->bus, error);
    return !v3d->needs_reset;
}
