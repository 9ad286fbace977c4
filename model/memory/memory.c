/* From GPU addresses to RAM: the MMU's walk and faults, and what each page belongs to. */
#include "model/core/machine.h"

#include "base/bitset.h"

static uint32_t table_entry(const struct model *model, uint32_t page)
{
    uint32_t entry;
    memcpy(&entry, model_ram(model, (uint64_t)model->gpu.table_page << MMU_PAGE_SHIFT, 4 * MMU_PAGES) + 4 * page,
           sizeof entry);
    return entry;
}

static uint8_t *entry_bytes(const struct model *model, uint32_t entry)
{
    return model_ram(model, (uint64_t)(entry & MMU_ENTRY_PAGE) << MMU_PAGE_SHIFT, V3D_PAGE_BYTES);
}

static void raise_fault(struct model *model, uint32_t address, uint32_t interrupt, uint32_t status)
{
    const uint32_t address_bits = 30 + ((model->stepping->mmu_debug_info >> 4) & 15);
    if (model->gpu.job != JOB_RUNNING)
        return;
    model->gpu.interrupts[GPU_HUB] |= interrupt;
    model->gpu.mmu_control |= status;
    model->gpu.fault_address = address >> (address_bits - 32);
    model->gpu.fault_id = 0; /* the L2T, through which all accesses of a QPU go */
}

/* False if the cache holds an older entry for the page. */
static bool remember(struct translations *translations, uint32_t page, uint32_t entry)
{
    struct translation *held = &translations->held[page % MODEL_TLB_ENTRIES];
    if (held->page == page && held->entry != entry)
        return false;
    *held = (struct translation){ .page = page, .entry = entry };
    return true;
}

bool memory_is_mapped(struct run *run, const struct thread *thread, uint32_t address, const char *use)
{
    struct model *model = run->model;
    const uint32_t page = address >> MMU_PAGE_SHIFT, entry = table_entry(model, page);
    const bool in_tlb = remember(&model->gpu.tlb, page, entry), in_cache = remember(&model->gpu.mmu_cache, page, entry);
    if (!in_tlb || !in_cache)
        return thread_object(run, thread, RULE_FIRM, "MMU", "%s holds an old entry for 0x%x, which %s uses",
                             in_tlb ? "the MMU's cache" : "the TLB", address, use);
    if (entry & MMU_ENTRY_VALID)
        return true;
    raise_fault(model, address, HUB_INT_MMU_INVALID, MMU_STATUS_INVALID);
    return thread_object(run, thread, RULE_FIRM, "address", "%s uses the unmapped address 0x%x", use, address);
}

static const struct region *find_region(const struct model *model, uint32_t address)
{
    for (uint32_t i = 0; i < model->region_count; i++)
        if ((address - model->regions[i].address) >> MMU_PAGE_SHIFT < model->regions[i].pages)
            return &model->regions[i];
    return NULL;
}

/* A region whose size is a multiple of the page size has its spare bytes in a page of their own. */
static const struct region *find_region_or_spare(const struct model *model, uint32_t address)
{
    const struct region *region = find_region(model, address);
    if (region)
        return region;
    region = find_region(model, address - V3D_PAGE_BYTES);
    return region && region->bytes + 4 > region->pages * V3D_PAGE_BYTES ? region : NULL;
}

struct page *memory_open_page(struct run *run, const struct thread *thread, uint32_t address, const char *use)
{
    struct model *model = run->model;
    if (!memory_is_mapped(run, thread, address, use))
        return NULL;
    const uint32_t number = address >> MMU_PAGE_SHIFT, entry = table_entry(model, number);
    const struct region *region = find_region_or_spare(model, address);
    uint8_t *bytes = entry_bytes(model, entry);
    if (!bytes || !region) {
        thread_object(run, thread, RULE_FIRM, "address", "%s uses 0x%x, which is mapped but %s", use, address,
                      bytes ? "in no region" : "not to uncached RAM");
        return NULL;
    }
    struct page *page = ARENA_NEW(model->run_arena, struct page);
    const uint32_t before = (number << MMU_PAGE_SHIFT) - region->address;
    page->number = number;
    page->limit = before < region->bytes ? min_u32(region->bytes - before, V3D_PAGE_BYTES) : 0;
    page->bytes = bytes;
    page->writeable = entry & MMU_ENTRY_WRITEABLE;
    page->region = region;
    if (region->kind == MODEL_REGION_SCRATCH || region->kind == MODEL_REGION_SHARED)
        page->shadow = ARENA_NEW(model->run_arena, struct shadow);
    struct page ***pages = &run->directory[number / DIRECTORY_PAGES];
    if (!*pages)
        *pages = ARENA_ARRAY(model->run_arena, struct page *, DIRECTORY_PAGES);
    return (*pages)[number % DIRECTORY_PAGES] = page;
}

bool memory_may_store(struct run *run, const struct thread *thread, const struct page *page, uint32_t address,
                      uint32_t bytes)
{
    const struct region *region = page->region;
    const uint32_t offset = address % V3D_PAGE_BYTES;
    if (!page->writeable) {
        raise_fault(run->model, address, HUB_INT_MMU_WRITE, MMU_STATUS_WRITE);
        return thread_object(run, thread, RULE_FIRM, "address", "a store uses the read-only address 0x%x", address);
    }
    if (region->kind == MODEL_REGION_CODE || region->kind == MODEL_REGION_READ_ONLY)
        return thread_object(run, thread, RULE_FIRM, "R47", "a store changes %s, at 0x%x", region->name, address);
    if (offset + bytes > page->limit)
        return thread_object(run, thread, RULE_FIRM, "address", "a store goes to byte %u of %s, which has %u",
                             address - region->address, region->name, region->bytes);
    return !bitset_has(page->streamed, offset / 4) ||
           thread_object(run, thread, RULE_FIRM, "R47",
                         "a store changes byte %u of %s, which a uniform stream has read", address - region->address,
                         region->name);
}

uint64_t memory_peek_instruction(const struct run *run, uint32_t index)
{
    const uint32_t address = run->code_address + 8 * index;
    const uint32_t entry = table_entry(run->model, address >> MMU_PAGE_SHIFT);
    const uint8_t *bytes = entry & MMU_ENTRY_VALID ? entry_bytes(run->model, entry) : NULL;
    uint64_t word = 0;
    if (bytes)
        memcpy(&word, bytes + address % V3D_PAGE_BYTES, sizeof word);
    return word;
}
