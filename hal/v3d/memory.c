#include "hal/v3d/memory.h"

#include "hal/v3d/internal.h"

enum {
    /* Above 2^24, so that an address cut short by a 24-bit multiply faults. */
    FIRST_FREE_PAGE = 0x11000,
    READ_AHEAD_BYTES = 4,
    CODE_PADDING_BYTES = 256,
};

static uint32_t *page_table(const struct v3d *v3d)
{
    return (uint32_t *)(void *)(v3d->bus->ram.bytes + V3D_TABLE_OFFSET);
}

static uint32_t pages_for(uint64_t bytes)
{
    return (uint32_t)((bytes + V3D_PAGE_BYTES - 1) / V3D_PAGE_BYTES);
}

static bool map_pages(struct v3d *v3d, uint32_t first_page, uint32_t pages, uint32_t bytes, struct v3d_region *region,
                      struct error *error)
{
    const struct bus_ram *ram = &v3d->bus->ram;
    const uint32_t all_pages = (ram->size - V3D_RESERVED_BYTES) / V3D_PAGE_BYTES;
    if (pages > all_pages - v3d->used_pages)
        return error_set(error, ERROR_TOO_LARGE, "%u bytes do not fit in GPU memory: %u of its %u are free", bytes,
                         (all_pages - v3d->used_pages) * V3D_PAGE_BYTES, all_pages * V3D_PAGE_BYTES);
    if (v3d->mapping_count == V3D_MAX_REGIONS)
        return error_set(error, ERROR_TOO_LARGE, "more than %u regions of GPU memory", (uint32_t)V3D_MAX_REGIONS);
    if (first_page + pages > MMU_PAGES)
        return error_set(error, ERROR_INVALID, "%u bytes run past the end of the GPU's 4 GiB of addresses", bytes);

    const uint32_t offset = V3D_RESERVED_BYTES + v3d->used_pages * V3D_PAGE_BYTES;
    const uint32_t physical_page = (uint32_t)((ram->physical + offset) >> MMU_PAGE_SHIFT);
    for (uint32_t i = 0; i < pages; i++)
        page_table(v3d)[first_page + i] = MMU_ENTRY_VALID | MMU_ENTRY_WRITEABLE | (physical_page + i);
    memset(ram->bytes + offset, 0, (size_t)pages * V3D_PAGE_BYTES);
    v3d->mappings[v3d->mapping_count++] = (struct v3d_mapping){ .first_page = first_page, .pages = pages };
    v3d->used_pages += pages;
    v3d->table_changed = true;
    *region =
        (struct v3d_region){ .address = first_page << MMU_PAGE_SHIFT, .bytes = bytes, .data = ram->bytes + offset };
    return true;
}

static uint32_t next_free_page(const struct v3d *v3d)
{
    uint32_t page = FIRST_FREE_PAGE;
    for (uint32_t i = 0; i < v3d->mapping_count; i++)
        page = max_u32(page, v3d->mappings[i].first_page + v3d->mappings[i].pages + 1);
    return page;
}

bool v3d_map(struct v3d *v3d, uint32_t bytes, struct v3d_region *region, struct error *error)
{
    return map_pages(v3d, next_free_page(v3d), pages_for((uint64_t)bytes + READ_AHEAD_BYTES), bytes, region, error);
}

bool v3d_map_at(struct v3d *v3d, uint32_t address, uint32_t bytes, struct v3d_region *region, struct error *error)
{
    const uint32_t first_page = address >> MMU_PAGE_SHIFT, pages = pages_for(bytes);
    if (address % V3D_PAGE_BYTES != 0 || first_page == 0)
        return error_set(error, ERROR_INVALID, "a region starts at 0x%x, wanted a multiple of 0x1000 but 0", address);
    if (pages == 0)
        return error_set(error, ERROR_INVALID, "the region at 0x%x is empty", address);
    for (uint32_t i = 0; i < v3d->mapping_count; i++) {
        const struct v3d_mapping *other = &v3d->mappings[i];
        if (first_page < other->first_page + other->pages && other->first_page < first_page + pages)
            return error_set(error, ERROR_INVALID, "the region at 0x%x overlaps that at 0x%x", address,
                             other->first_page << MMU_PAGE_SHIFT);
    }
    return map_pages(v3d, first_page, pages, bytes, region, error);
}

bool v3d_map_code(struct v3d *v3d, const uint64_t *code, uint32_t count, struct v3d_region *region, struct error *error)
{
    if (count > UINT32_MAX / sizeof *code)
        return error_set(error, ERROR_TOO_LARGE, "%u instructions do not fit in GPU memory", count);
    const uint32_t bytes = count * (uint32_t)sizeof *code;
    const uint32_t pages = pages_for((uint64_t)bytes + CODE_PADDING_BYTES) + 1;
    if (!map_pages(v3d, next_free_page(v3d), pages, bytes, region, error))
        return false;
    if (count)
        memcpy(region->data, code, bytes);
    for (uint32_t offset = 0; offset < CODE_PADDING_BYTES; offset += sizeof *code)
        memcpy(region->data + bytes + offset, &v3d->chip->nop, sizeof *code);
    return true;
}

void v3d_unmap(struct v3d *v3d, uint32_t kept)
{
    while (v3d->mapping_count > kept) {
        const struct v3d_mapping *mapping = &v3d->mappings[--v3d->mapping_count];
        memset(page_table(v3d) + mapping->first_page, 0, mapping->pages * sizeof(uint32_t));
        v3d->used_pages -= mapping->pages;
        v3d->table_changed = true;
    }
}

uint8_t *v3d_find(const struct v3d *v3d, uint32_t address, uint32_t bytes)
{
    uint8_t *data = v3d->bus->ram.bytes + V3D_RESERVED_BYTES;
    for (uint32_t i = 0; i < v3d->mapping_count; i++) {
        const uint32_t offset = address - (v3d->mappings[i].first_page << MMU_PAGE_SHIFT);
        const uint32_t size = v3d->mappings[i].pages * V3D_PAGE_BYTES;
        if (offset < size && bytes <= size - offset)
            return data + offset;
        data += size;
    }
    return NULL;
}
