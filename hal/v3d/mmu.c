/* The registers of the GPU's MMU (docs/hardware/v3d.md, sections 5 and 8). */
#include "hal/v3d/internal.h"

static uint32_t physical_page(const struct v3d *v3d, uint32_t offset)
{
    return (uint32_t)((v3d->bus->ram.physical + offset) >> MMU_PAGE_SHIFT);
}

bool v3d_enable_mmu(struct v3d *v3d, struct error *error)
{
    bus_barrier(v3d->bus);
    hub_write(v3d, HUB_MMU_PT_PA_BASE, physical_page(v3d, V3D_TABLE_OFFSET));
    hub_write(v3d, HUB_MMU_CTL, MMU_ENABLE | MMU_REPORT_FAULTS);
    hub_write(v3d, HUB_MMU_ILLEGAL_ADDR, MMU_ILLEGAL_ENABLE | physical_page(v3d, V3D_FAULT_PAGE_OFFSET));
    hub_write(v3d, HUB_MMUC_CONTROL, MMUC_ENABLE);
    return v3d_flush_mmu(v3d, error);
}

bool v3d_flush_mmu(struct v3d *v3d, struct error *error)
{
    const uint64_t hub = v3d->chip->hub;
    hub_write(v3d, HUB_MMUC_CONTROL, MMUC_ENABLE | MMUC_FLUSH);
    if (!v3d_wait_until_clear(v3d, "MMUC_CONTROL", hub + HUB_MMUC_CONTROL, MMUC_FLUSHING, error))
        return error_prefix(error, "flushing the MMU's cache");
    hub_write(v3d, HUB_MMU_CTL, hub_read(v3d, HUB_MMU_CTL) | MMU_TLB_CLEAR);
    if (!v3d_wait_until_clear(v3d, "MMU_CTL", hub + HUB_MMU_CTL, MMU_TLB_CLEARING, error))
        return error_prefix(error, "clearing the MMU's TLB");
    v3d->table_changed = false;
    return true;
}

static const char *client_name(const struct v3d_chip *chip, uint32_t id)
{
    id &= chip->client_mask;
    for (const struct v3d_client *client = chip->clients; client->name; client++)
        if (client->first <= id && id <= client->last)
            return client->name;
    return "an unknown client";
}

bool v3d_check_mmu(struct v3d *v3d, struct error *error)
{
    const uint32_t faults = hub_read(v3d, V3D_INT_STS) & HUB_INT_MMU_FAULTS;
    if (!faults)
        return true;
    const uint32_t raw = hub_read(v3d, HUB_MMU_VIO_ADDR), id = hub_read(v3d, HUB_MMU_VIO_ID);
    const uint32_t shift = max_u32(v3d->identity.address_bits, 32) - 32;

    const char *what = faults & HUB_INT_MMU_INVALID ? "an access to the unmapped"
                       : faults & HUB_INT_MMU_WRITE ? "a write to the read-only"
                                                    : "an access beyond the cap, to the";
    struct error objection;
    const bool explained = !bus_check(v3d->bus, &objection);
    return error_set(error, ERROR_DEVICE, "MMU fault: %s address 0x%08llx by %s (VIO_ADDR 0x%x, VIO_ID 0x%x)%s%s", what,
                     (unsigned long long)raw << shift, client_name(v3d->chip, id), raw, id, explained ? ": " : "",
                     explained ? objection.message : "");
}
