/* The protocol of the caches (docs/hardware/v3d.md, sections 5, 7 and 11).
 *
 * Stores go straight to RAM. What the model keeps is whether each cache could hold stale or unwritten data, so it
 * objects to a missing step every time, where silicon would go wrong only now and then. */
#include "model/state.h"

enum {
    OPERATION_US = 2
};

static const struct {
    enum model_cache cache;
    uint32_t slice_bits;
    const char *name;
} input_caches[] = {
    { .cache = CACHE_L2T, .name = "the L2T cache (L2TCACTL)" },
    { .cache = CACHE_INSTRUCTIONS, .slice_bits = SLICES_INSTRUCTIONS, .name = "the instruction caches (SLCACTL)" },
    { .cache = CACHE_UNIFORMS, .slice_bits = SLICES_UNIFORMS, .name = "the uniform caches (SLCACTL)" },
    { .cache = CACHE_TMU, .slice_bits = SLICES_TMU, .name = "the TMU caches (SLCACTL)" },
};

static void forget(uint32_t *caches, enum model_cache cache)
{
    *caches &= ~(uint32_t)cache;
}

void model_caches_operate_l2t(struct model *model, uint32_t operation)
{
    struct model_gpu *gpu = &model->gpu;
    if (model->now_us < gpu->cache_idle_at) {
        model_object(model, RULE_FIRM, "cache: L2TCACTL is written while it is busy (erratum GFXH-1897)");
        return;
    }
    gpu->cache_operation = operation;
    gpu->cache_idle_at = model->now_us + OPERATION_US;
    const uint32_t mode = operation & L2T_MODE;
    if (operation & L2T_BUSY) {
        if (gpu->cache_first != 0 || gpu->cache_last != UINT32_MAX)
            model_object(model, RULE_FIRM, "cache: L2TFLSTA and L2TFLEND are 0x%x and 0x%x, wanted all addresses",
                         gpu->cache_first, gpu->cache_last);
        if (mode == L2T_MODE_DROP && gpu->dirty)
            model_object(model, RULE_FIRM, "cache: the L2T cache is dropped while it holds stores");
        if (!(gpu->dirty & CACHE_COMBINER))
            forget(&gpu->dirty, CACHE_L2T);
        if (mode != L2T_MODE_CLEAN)
            gpu->fresh |= CACHE_L2T;
    }
    if (operation & L2T_DRAIN_COMBINER)
        forget(&gpu->dirty, CACHE_COMBINER);
}

void model_caches_invalidate_slices(struct model *model, uint32_t bits)
{
    if (!(model->gpu.fresh & CACHE_L2T))
        return; /* they would fill again from the stale cache behind them */
    for (size_t i = 0; i < COUNT_OF(input_caches); i++)
        if ((bits & input_caches[i].slice_bits) == input_caches[i].slice_bits)
            model->gpu.fresh |= input_caches[i].cache;
}

void model_caches_flush_translations(struct model *model, struct model_translations *translations)
{
    if (translations == &model->gpu.tlb && model->now_us < model->gpu.mmu_cache.idle_at)
        model_object(model, RULE_FIRM, "MMU: the TLB is cleared while the MMU's cache is still being flushed");
    memset(translations->held, 0, sizeof translations->held);
    translations->flushed = true;
    translations->idle_at = model->config.defect == MODEL_MMU_STUCK ? UINT64_MAX : model->now_us + OPERATION_US;
}

void model_caches_note_barrier(struct model *model)
{
    struct model_gpu *gpu = &model->gpu;
    model->ram_unfenced = false;
    if (!gpu->results_unfenced)
        return;
    gpu->results_unfenced = false;
    if (gpu->dirty & CACHE_COMBINER)
        model_object(model, RULE_FIRM, "cache: the CPU reads results that the TMU write combiner still holds");
    else if (gpu->dirty || model->now_us < gpu->cache_idle_at)
        model_object(model, RULE_FIRM, "cache: the CPU reads results before the L2T cache has written them back");
}

void model_caches_note_cpu_access(struct model *model)
{
    if (model->gpu.results_unfenced)
        model_object(model, RULE_FIRM, "cache: the CPU used memory after a job with no barrier between them");
    model->gpu.results_unfenced = false;
    model->gpu.fresh = 0;
    model->ram_unfenced = true;
}

static const char *mmu_obstacle(const struct model *model)
{
    const struct model_gpu *gpu = &model->gpu;
    if (!(gpu->mmu_control & MMU_ENABLE))
        return "the MMU off (MMU_CTL)";
    if ((gpu->mmu_control & MMU_REPORT_FAULTS) != MMU_REPORT_FAULTS)
        return "faults that would go unreported (MMU_CTL)";
    if (!model_ram(model, (uint64_t)gpu->table_page << MMU_PAGE_SHIFT, 4 * MMU_PAGES))
        return "no page table of 4 MiB in uncached RAM (MMU_PT_PA_BASE)";
    if (!(gpu->fault_page & MMU_ILLEGAL_ENABLE) ||
        !model_ram(model, (uint64_t)(gpu->fault_page & ~MMU_ILLEGAL_ENABLE) << MMU_PAGE_SHIFT, V3D_PAGE_BYTES))
        return "no page for faulting accesses (MMU_ILLEGAL_ADDR)";
    if (!(gpu->mmu_cache_control & MMUC_ENABLE))
        return "the MMU's cache off (MMUC_CONTROL)";
    if (!gpu->mmu_cache.flushed || model->now_us < gpu->mmu_cache.idle_at)
        return "the MMU's cache not yet flushed (MMUC_CONTROL)";
    if (!gpu->tlb.flushed || model->now_us < gpu->tlb.idle_at)
        return "the TLB not yet cleared (MMU_CTL)";
    return NULL;
}

static bool memory_is_ready(struct model *model)
{
    const char *obstacle = mmu_obstacle(model);
    if (obstacle)
        return model_object(model, RULE_FIRM, "MMU: a job starts with %s", obstacle);
    return !model->ram_unfenced ||
           model_object(model, RULE_FIRM, "cache: a job starts with no barrier since the CPU wrote its memory");
}

/* The TFU passes the caches by. */
bool model_caches_ready_for_transfer(struct model *model)
{
    return memory_is_ready(model) &&
           (!model->gpu.dirty ||
            model_object(model, RULE_FIRM,
                         "cache: the TFU starts before the L2T cache has written a job's stores back"));
}

bool model_caches_ready_for_job(struct model *model)
{
    if (!memory_is_ready(model))
        return false;
    for (size_t i = 0; i < COUNT_OF(input_caches); i++)
        if (!(model->gpu.fresh & input_caches[i].cache))
            return model_object(model, RULE_FIRM, "cache: a job starts with no invalidate of %s", input_caches[i].name);
    if (model->now_us < model->gpu.cache_idle_at)
        return model_object(model, RULE_FIRM, "cache: a job starts while L2TCACTL is busy");
    model->gpu.fresh = 0;
    return true;
}
