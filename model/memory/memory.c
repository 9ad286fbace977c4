/* From GPU addresses to RAM: the MMU's walk and faults, and what each page belongs to. */
#include "model/core/machine.h"

#include "base/bitset.h"
#include "model/observe/observer.h"

/* Stands for every page that nobody has described. It starts at 0, so a message's "byte N of" gives the address. */
static const struct model_region unlabelled = {
    .bytes = UINT32_MAX, .pages = MMU_PAGES, .kind = MODEL_REGION_UNLABELLED, .name = "GPU memory"
};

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
    for (const struct v3d_client *client = model->chip->clients; model->gpu.tfu.busy && client->name; client++)
        if (strcmp(client->name, "TFU") == 0)
            model->gpu.fault_id = client->first;
}

/* False if the cache holds an older entry for the page. */
static bool remember(struct model_translations *translations, uint32_t page, uint32_t entry)
{
    struct model_translation *held = &translations->held[page % MODEL_TLB_ENTRIES];
    if (held->page == page && held->entry != entry)
        return false;
    *held = (struct model_translation){ .page = page, .entry = entry };
    return true;
}

bool model_memory_is_mapped(struct model_run *run, const struct model_thread *thread, uint32_t address, const char *use)
{
    struct model *model = run->model;
    const uint32_t page = address >> MMU_PAGE_SHIFT, entry = table_entry(model, page);
    const bool in_tlb = remember(&model->gpu.tlb, page, entry), in_cache = remember(&model->gpu.mmu_cache, page, entry);
    if (!in_tlb || !in_cache)
        return model_thread_object(run, thread, RULE_FIRM, "MMU", "%s holds an old entry for 0x%x, which %s uses",
                                   in_tlb ? "the MMU's cache" : "the TLB", address, use);
    if (entry & MMU_ENTRY_VALID)
        return true;
    raise_fault(model, address, HUB_INT_MMU_INVALID, MMU_STATUS_INVALID);
    return model_thread_object(run, thread, RULE_FIRM, "address", "%s uses the unmapped address 0x%x", use, address);
}

static const struct model_region *find_region(const struct model *model, uint32_t address)
{
    for (uint32_t i = 0; i < model->region_count; i++)
        if ((address - model->regions[i].address) >> MMU_PAGE_SHIFT < model->regions[i].pages)
            return &model->regions[i];
    return NULL;
}

/* A region whose size is a multiple of the page size has its spare bytes in a page of their own. */
static const struct model_region *find_region_or_spare(const struct model *model, uint32_t address)
{
    const struct model_region *region = find_region(model, address);
    if (region)
        return region;
    region = find_region(model, address - V3D_PAGE_BYTES);
    return region && region->bytes + 4 > region->pages * V3D_PAGE_BYTES ? region : NULL;
}

static struct model_page *open_page(struct model_run *run, const struct model_thread *thread, uint32_t address,
                                    const char *use)
{
    struct model *model = run->model;
    if (!model_memory_is_mapped(run, thread, address, use))
        return NULL;
    const uint32_t number = address >> MMU_PAGE_SHIFT, entry = table_entry(model, number);
    const struct model_region *region = find_region_or_spare(model, address);
    if (!region && model->config.unlabelled_memory)
        region = &unlabelled;
    uint8_t *bytes = entry_bytes(model, entry);
    if (!bytes || !region) {
        model_thread_object(run, thread, RULE_FIRM, "address", "%s uses 0x%x, which is mapped but %s", use, address,
                            bytes ? "in no region" : "not to uncached RAM");
        return NULL;
    }
    struct model_page *page = ARENA_NEW(run->arena, struct model_page);
    const uint32_t before = (number << MMU_PAGE_SHIFT) - region->address;
    page->number = number;
    page->limit = before < region->bytes ? min_u32(region->bytes - before, V3D_PAGE_BYTES) : 0;
    page->bytes = bytes;
    page->writeable = entry & MMU_ENTRY_WRITEABLE;
    page->region = region;
    page->takes_any_store =
        page->writeable && region->kind != MODEL_REGION_CODE && region->kind != MODEL_REGION_READ_ONLY;
    if (region->kind == MODEL_REGION_SCRATCH || region->kind == MODEL_REGION_SHARED)
        page->shadow = ARENA_NEW(run->arena, struct model_shadow);
    struct model_page ***pages = &run->memory.directory[number / DIRECTORY_PAGES];
    if (!*pages)
        *pages = ARENA_ARRAY(run->arena, struct model_page *, DIRECTORY_PAGES);
    MODEL_NOTIFY(run, page_opened, page);
    return (*pages)[number % DIRECTORY_PAGES] = page;
}

struct model_page *model_memory_page(struct model_run *run, const struct model_thread *thread, uint32_t address,
                                     const char *use)
{
    struct model_page *page = model_memory_known_page(&run->memory, address);
    return page ? page : open_page(run, thread, address, use);
}

bool model_memory_may_store(struct model_run *run, const struct model_thread *thread, struct model_page *page,
                            uint32_t address, uint32_t bytes)
{
    const struct model_region *region = page->region;
    const uint32_t offset = address % V3D_PAGE_BYTES;
    if (!page->writeable) {
        raise_fault(run->model, address, HUB_INT_MMU_WRITE, MMU_STATUS_WRITE);
        return model_thread_object(run, thread, RULE_FIRM, "address", "a store uses the read-only address 0x%x",
                                   address);
    }
    if (region->kind == MODEL_REGION_CODE || region->kind == MODEL_REGION_READ_ONLY)
        return model_thread_object(run, thread, RULE_FIRM, "R47", "a store changes %s, at 0x%x", region->name, address);
    if (offset + bytes > page->limit)
        return model_thread_object(run, thread, RULE_FIRM, "address", "a store goes to byte %u of %s, which has %u",
                                   address - region->address, region->name, region->bytes);
    if (!bitset_has(page->streamed, offset / 4))
        return true;
    if (!page->as_cached)
        page->as_cached = arena_copy(run->arena, page->bytes, V3D_PAGE_BYTES, 1);
    return model_thread_object(run, thread, RULE_FORGIVEN, "R47",
                               "a store changes byte %u of %s, which a uniform stream has read",
                               address - region->address, region->name);
}

uint8_t *model_memory_undescribed_page(struct model_run *run, uint32_t address, const char *use)
{
    if (!model_memory_is_mapped(run, NULL, address, use))
        return NULL;
    const uint32_t entry = table_entry(run->model, address >> MMU_PAGE_SHIFT);
    uint8_t *bytes = entry & MMU_ENTRY_WRITEABLE ? entry_bytes(run->model, entry) : NULL;
    if (!bytes)
        model_object(run->model, RULE_FIRM, "address: %s uses 0x%x, which is not writeable RAM", use, address);
    return bytes;
}

uint64_t model_memory_peek_instruction(const struct model *model, uint32_t address)
{
    const uint32_t entry = table_entry(model, address >> MMU_PAGE_SHIFT);
    const uint8_t *bytes = entry & MMU_ENTRY_VALID ? entry_bytes(model, entry) : NULL;
    uint64_t word = 0;
    if (bytes)
        memcpy(&word, bytes + address % V3D_PAGE_BYTES, sizeof word);
    return word;
}
