/* A region takes a run of pages in the RAM window, so that the CPU sees it whole, and a run of GPU addresses.
 *
 * The list of mappings is kept in the window's order, so the gaps between neighbours are the free memory, and a region
 * goes into the first gap that holds it. Addresses come from above the highest one in use while those last, so a stale
 * pointer to a freed region tends to fault instead of reaching a newer one. */
#include "hal/v3d/memory.h"

#include "hal/v3d/internal.h"

enum {
    /* Above 2^24, so that an address cut short by a 24-bit multiply faults. */
    FIRST_FREE_PAGE = 0x11000,
    READ_AHEAD_BYTES = 4,
};

static uint32_t *page_table(const struct v3d *v3d)
{
    return (uint32_t *)(void *)(v3d->bus->ram.bytes + V3D_TABLE_OFFSET);
}

static uint32_t pages_for(uint64_t bytes)
{
    return (uint32_t)((bytes + V3D_PAGE_BYTES - 1) / V3D_PAGE_BYTES);
}

static uint32_t window_offset(const struct v3d_mapping *mapping)
{
    return V3D_RESERVED_BYTES + mapping->window_page * V3D_PAGE_BYTES;
}

/* Sets `mapping->window_page`, and gives the place in the list that goes with it. */
static bool find_gap(const struct v3d *v3d, struct v3d_mapping *mapping, uint32_t bytes, uint32_t *place,
                     struct error *error)
{
    const uint32_t all_pages = (v3d->bus->ram.size - V3D_RESERVED_BYTES) / V3D_PAGE_BYTES;
    uint32_t start = 0, largest = 0;
    for (*place = 0; *place <= v3d->mapping_count; ++*place) {
        const bool last = *place == v3d->mapping_count;
        const uint32_t end = last ? all_pages : v3d->mappings[*place].window_page;
        if (end - start >= mapping->pages) {
            mapping->window_page = start;
            return true;
        }
        largest = max_u32(largest, end - start);
        start = last ? end : end + v3d->mappings[*place].pages;
    }
    return error_set(error, ERROR_TOO_LARGE, "%u bytes do not fit in GPU memory: %u of its %u are free in one piece",
                     bytes, largest * V3D_PAGE_BYTES, all_pages * V3D_PAGE_BYTES);
}

static bool map_pages(struct v3d *v3d, struct v3d_mapping mapping, uint32_t bytes, struct v3d_region *region,
                      struct error *error)
{
    const struct bus_ram *ram = &v3d->bus->ram;
    uint32_t place;
    if (!find_gap(v3d, &mapping, bytes, &place, error))
        return false;
    if (v3d->mapping_count == V3D_MAX_REGIONS)
        return error_set(error, ERROR_TOO_LARGE, "more than %u regions of GPU memory", (uint32_t)V3D_MAX_REGIONS);
    if (mapping.first_page + mapping.pages > MMU_PAGES)
        return error_set(error, ERROR_INVALID, "%u bytes run past the end of the GPU's 4 GiB of addresses", bytes);

    const uint32_t offset = window_offset(&mapping);
    const uint32_t physical_page = (uint32_t)((ram->physical + offset) >> MMU_PAGE_SHIFT);
    for (uint32_t i = 0; i < mapping.pages; i++)
        page_table(v3d)[mapping.first_page + i] = MMU_ENTRY_VALID | MMU_ENTRY_WRITEABLE | (physical_page + i);
    memset(ram->bytes + offset, 0, (size_t)mapping.pages * V3D_PAGE_BYTES);
    memmove(&v3d->mappings[place + 1], &v3d->mappings[place], (v3d->mapping_count++ - place) * sizeof mapping);
    v3d->mappings[place] = mapping;
    v3d->table_changed = true;
    *region = (struct v3d_region){ .address = mapping.first_page << MMU_PAGE_SHIFT,
                                   .bytes = bytes,
                                   .data = ram->bytes + offset };
    return true;
}

/* A mapping that has any of those pages of addresses, or NULL. */
static const struct v3d_mapping *mapping_among(const struct v3d *v3d, uint32_t first_page, uint32_t pages)
{
    for (uint32_t i = 0; i < v3d->mapping_count; i++) {
        const struct v3d_mapping *other = &v3d->mappings[i];
        if (first_page < other->first_page + other->pages && other->first_page < first_page + pages)
            return other;
    }
    return NULL;
}

/* The first of `pages` unused addresses with an unmapped page on either side. */
static uint32_t free_addresses(const struct v3d *v3d, uint32_t pages)
{
    uint32_t page = FIRST_FREE_PAGE;
    for (uint32_t i = 0; i < v3d->mapping_count; i++)
        page = max_u32(page, v3d->mappings[i].first_page + v3d->mappings[i].pages + 1);
    if (page + pages < MMU_PAGES)
        return page;
    page = FIRST_FREE_PAGE;
    for (const struct v3d_mapping *other; (other = mapping_among(v3d, page - 1, pages + 2));)
        page = other->first_page + other->pages + 1;
    return page;
}

bool v3d_map(struct v3d *v3d, uint32_t bytes, struct v3d_region *region, struct error *error)
{
    const uint32_t pages = pages_for((uint64_t)bytes + READ_AHEAD_BYTES);
    const struct v3d_mapping mapping = { .first_page = free_addresses(v3d, pages), .pages = pages };
    return map_pages(v3d, mapping, bytes, region, error);
}

bool v3d_map_at(struct v3d *v3d, uint32_t address, uint32_t bytes, struct v3d_region *region, struct error *error)
{
    const struct v3d_mapping mapping = { .first_page = address >> MMU_PAGE_SHIFT, .pages = pages_for(bytes) };
    if (address % V3D_PAGE_BYTES != 0 || mapping.first_page == 0)
        return error_set(error, ERROR_INVALID, "a region starts at 0x%x, wanted a multiple of 0x1000 but 0", address);
    if (mapping.pages == 0)
        return error_set(error, ERROR_INVALID, "the region at 0x%x is empty", address);
    const struct v3d_mapping *other = mapping_among(v3d, mapping.first_page, mapping.pages);
    if (other)
        return error_set(error, ERROR_INVALID, "the region at 0x%x overlaps that at 0x%x", address,
                         other->first_page << MMU_PAGE_SHIFT);
    return map_pages(v3d, mapping, bytes, region, error);
}

static void unmap_place(struct v3d *v3d, uint32_t place)
{
    struct v3d_mapping *mapping = &v3d->mappings[place];
    memset(page_table(v3d) + mapping->first_page, 0, mapping->pages * sizeof(uint32_t));
    memmove(mapping, mapping + 1, (--v3d->mapping_count - place) * sizeof *mapping);
    v3d->table_changed = true;
}

void v3d_unmap(struct v3d *v3d, uint32_t address)
{
    const struct v3d_mapping *mapping = mapping_among(v3d, address >> MMU_PAGE_SHIFT, 1);
    if (mapping && mapping->first_page << MMU_PAGE_SHIFT == address)
        unmap_place(v3d, (uint32_t)(mapping - v3d->mappings));
}

void v3d_unmap_all(struct v3d *v3d)
{
    while (v3d->mapping_count)
        unmap_place(v3d, v3d->mapping_count - 1);
}

uint8_t *v3d_find(const struct v3d *v3d, uint32_t address, uint32_t bytes)
{
    const struct v3d_mapping *mapping = mapping_among(v3d, address >> MMU_PAGE_SHIFT, 1);
    if (!mapping)
        return NULL;
    const uint32_t offset = address - (mapping->first_page << MMU_PAGE_SHIFT);
    return bytes <= mapping->pages * V3D_PAGE_BYTES - offset ? v3d->bus->ram.bytes + window_offset(mapping) + offset
                                                             : NULL;
}
