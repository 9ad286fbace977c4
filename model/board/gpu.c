/* The registers of hub and core (docs/hardware/v3d.md, sections 3, 4 and 10). */
#include "model/graphics/registers.h"
#include "model/state.h"
#include "model/texture/tfu.h"

enum {
    UIFCFG_WORD = 0x45,
    ERR_STAT_IDLE = 0x1000,
};

static uint64_t address_of(const struct model *model, enum model_gpu_block block, uint32_t offset)
{
    return (block == GPU_HUB ? model->chip->hub : model->chip->core) + offset;
}

/* Whether `offset` is that of one of `count` words from `first`, and of which. */
static bool in_array(uint32_t offset, uint32_t first, uint32_t count, uint32_t *index)
{
    *index = (offset - first) / 4;
    return offset % 4 == 0 && *index < count;
}

static uint32_t read_hub(const struct model *model, uint32_t offset)
{
    const struct model_gpu *gpu = &model->gpu;
    switch (offset) {
    case HUB_AXICFG:
        return AXICFG_LONGEST_BURST;
    case HUB_UIFCFG:
        return UIFCFG_WORD;
    case HUB_IDENT0:
        return HUB_IDENT0_WORD;
    case HUB_IDENT1:
    case HUB_IDENT2:
    case HUB_IDENT3:
        return model->stepping->hub_identity[(offset - HUB_IDENT1) / 4];
    case HUB_MMUC_CONTROL:
        return gpu->mmu_cache_control | (model->now_us < gpu->mmu_cache.idle_at ? MMUC_FLUSHING : 0);
    case HUB_MMU_CTL:
        return gpu->mmu_control | (model->now_us < gpu->tlb.idle_at ? MMU_TLB_CLEARING : 0);
    case HUB_MMU_PT_PA_BASE:
        return gpu->table_page;
    case HUB_MMU_VIO_ID:
        return gpu->fault_id;
    case HUB_MMU_ILLEGAL_ADDR:
        return gpu->fault_page;
    case HUB_MMU_VIO_ADDR:
        return gpu->fault_address;
    case HUB_MMU_DEBUG_INFO:
        return model->stepping->mmu_debug_info;
    default:
        return 0;
    }
}

static uint32_t read_core(const struct model *model, uint32_t offset)
{
    const struct model_gpu *gpu = &model->gpu;
    const struct v3d_chip *chip = model->chip;
    uint32_t index;
    if (in_array(offset, chip->queued_words, chip->dispatch_words, &index))
        return gpu->queued[index];
    if (in_array(offset, chip->current_words, chip->dispatch_words, &index))
        return gpu->current[index];
    if (in_array(offset, chip->current_ids, COUNT_OF(gpu->current_ids), &index))
        return gpu->current_ids[index];
    if (in_array(offset, CORE_COUNTER_VALUES, V3D_COUNTER_SLOTS, &index))
        return gpu->counters[index];
    switch (offset) {
    case CORE_IDENT0:
        return chip->core_ident0;
    case CORE_IDENT1:
    case CORE_IDENT2:
        return model->stepping->core_identity[(offset - CORE_IDENT1) / 4];
    case CORE_L2TCACTL:
        return gpu->cache_operation & (model->now_us < gpu->cache_idle_at ? UINT32_MAX : L2T_MODE);
    case CORE_L2TFLSTA:
        return gpu->cache_first;
    case CORE_L2TFLEND:
        return gpu->cache_last;
    case CORE_COUNTER_ENABLE:
        return gpu->counters_enabled;
    case CORE_CSD_STATUS:
        return (gpu->job == JOB_NONE ? 0 : CSD_CURRENT | 1u << 2) | (gpu->completed & 0xff) << CSD_COMPLETED_SHIFT;
    case CORE_ERR_STAT:
        return ERR_STAT_IDLE;
    default:
        return 0;
    }
}

uint32_t model_gpu_read(struct model *model, enum model_gpu_block block, uint32_t offset)
{
    /* A job advances only while it is watched, so a driver that does not wait for the end cannot be lucky. */
    if (block == GPU_CORE && (offset == V3D_INT_STS || offset == CORE_CSD_STATUS))
        model_run_advance(model);
    const bool watches_tfu = offset == V3D_INT_STS || offset == v3d_tfu_offset(model->config.version, TFU_CS);
    if (block == GPU_HUB && watches_tfu && model->gpu.tfu.busy)
        model_run_advance(model);
    uint32_t value;
    if (block == GPU_HUB && model_tfu_read(model, offset, &value))
        return value;
    if (block == GPU_CORE && model_lists_read(model, offset, &value))
        return value;
    if (offset == V3D_INT_STS)
        return model->gpu.interrupts[block];
    if (offset == V3D_INT_MSK_STS)
        return model->gpu.masked[block];
    if (address_of(model, block, offset) == model->chip->gmp + GMP_CFG)
        return model->gpu.bus_control;
    return block == GPU_HUB ? read_hub(model, offset) : read_core(model, offset);
}

static bool write_hub(struct model *model, uint32_t offset, uint32_t value)
{
    struct model_gpu *gpu = &model->gpu;
    const uint32_t status = MMU_STATUS_WRITE | MMU_STATUS_INVALID | MMU_STATUS_CAP;
    switch (offset) {
    case HUB_AXICFG:
        return true;
    case HUB_MMUC_CONTROL:
        gpu->mmu_cache_control = value & MMUC_ENABLE;
        if (value & MMUC_FLUSH)
            model_caches_flush_translations(model, &gpu->mmu_cache);
        return true;
    case HUB_MMU_CTL:
        gpu->mmu_control =
            (value & ~(status | MMU_TLB_CLEAR | MMU_TLB_CLEARING)) | (gpu->mmu_control & status & ~value);
        if (value & MMU_TLB_CLEAR)
            model_caches_flush_translations(model, &gpu->tlb);
        return true;
    case HUB_MMU_PT_PA_BASE:
        gpu->table_page = value;
        gpu->mmu_cache.flushed = gpu->tlb.flushed = false;
        return true;
    case HUB_MMU_ILLEGAL_ADDR:
        gpu->fault_page = value;
        return true;
    default:
        return model_tfu_write(model, offset, value);
    }
}

void model_gpu_start_job(struct model *model, const struct model_launcher *launcher, const char *name, uint32_t done,
                         const char *missing)
{
    struct model_gpu *gpu = &model->gpu;
    const bool busy = gpu->job != JOB_NONE;
    gpu->job = JOB_STUCK;
    model->counts = (struct model_counts){ 0 };
    model->warning_kinds = 0;

    if (busy)
        model_object(model, RULE_FIRM, "%s: a job starts while another has not ended", name);
    else if (missing)
        model_object(model, RULE_FIRM, "%s: a job starts before %s is written", name, missing);
    else if (gpu->interrupts[GPU_CORE] & done)
        model_object(model, RULE_FIRM, "%s: a job starts while INT_STS still shows the end of the last", name);
    else if (gpu->bus_control & GMP_STOP_REQUEST)
        model_object(model, RULE_FIRM, "%s: a job starts while GMP_CFG stops the bus", name);
    else if (model->chip->state_machine && !model->board.state_machine_ran)
        model_object(model, RULE_FIRM, "power: no QPU starts before TEE_CS has cleared the power-off and REE_CS reset");
    else if (model_caches_ready_for_job(model) && model->config.defect != MODEL_QPUS_DEAD)
        model_run_start(model, launcher);
}

static void start_dispatch(struct model *model)
{
    static const char *const names[MODEL_LAST_CFG + 1] = { "CFG0", "CFG1", "CFG2", "CFG3",
                                                           "CFG4", "CFG5", "CFG6", "CFG7" };
    struct model_gpu *gpu = &model->gpu;
    const uint32_t missing = ((1u << model->chip->dispatch_words) - 1) & ~gpu->queued_since_start;
    gpu->queued_since_start = 0;
    memcpy(gpu->current, gpu->queued, sizeof gpu->current);
    model_gpu_start_job(model, &model_compute_launcher, "dispatch", model->chip->job_done,
                        missing ? names[lowest_bit(missing)] : NULL);
}

static bool write_core(struct model *model, uint32_t offset, uint32_t value)
{
    struct model_gpu *gpu = &model->gpu;
    uint32_t index;
    if (in_array(offset, model->chip->queued_words, model->chip->dispatch_words, &index)) {
        gpu->queued[index] = value;
        gpu->queued_since_start |= 1u << index;
        if (index == 0)
            start_dispatch(model);
        return true;
    }
    if (in_array(offset, CORE_COUNTER_SOURCES, V3D_COUNTER_SLOTS / 4, &index)) {
        memcpy(&gpu->counter_events[4 * index], &value, sizeof value);
        return true;
    }
    switch (offset) {
    case CORE_SLCACTL:
        model_caches_invalidate_slices(model, value);
        return true;
    case CORE_L2TCACTL:
        model_caches_operate_l2t(model, value);
        return true;
    case CORE_L2TFLSTA:
        gpu->cache_first = value;
        return true;
    case CORE_L2TFLEND:
        gpu->cache_last = value;
        return true;
    case CORE_COUNTER_ENABLE:
        gpu->counters_enabled = value;
        return true;
    case CORE_COUNTER_CLEAR:
        for (; value; value &= value - 1)
            gpu->counters[lowest_bit(value)] = 0;
        return true;
    case CORE_COUNTER_OVERFLOW:
    case CORE_L2CACTL:
        return true;
    default:
        return model_lists_write(model, offset, value);
    }
}

void model_gpu_write(struct model *model, enum model_gpu_block block, uint32_t offset, uint32_t value)
{
    struct model_gpu *gpu = &model->gpu;
    const uint64_t address = address_of(model, block, offset);
    if (offset == V3D_INT_SET) {
        gpu->interrupts[block] |= value;
    } else if (offset == V3D_INT_CLR) {
        if (block == GPU_CORE && gpu->interrupts[block] & value & (model->chip->job_done | CORE_INT_RENDERED))
            gpu->results_unfenced = true;
        if (block == GPU_HUB && gpu->interrupts[block] & value & HUB_INT_TFU_DONE)
            gpu->results_unfenced = true;
        gpu->interrupts[block] &= ~value;
    } else if (offset == V3D_INT_MSK_SET) {
        gpu->masked[block] |= value;
    } else if (offset == V3D_INT_MSK_CLR) {
        gpu->masked[block] &= ~value;
    } else if (address == model->chip->gmp + GMP_CFG) {
        gpu->bus_control = value;
        gpu->results_unfenced = false; /* whoever stops the bus has given the results up */
    } else if (!(block == GPU_HUB ? write_hub(model, offset, value) : write_core(model, offset, value))) {
        model_object(model, RULE_FIRM, "bus: a write at 0x%llx, where V3D %u has no register that the model knows",
                     (unsigned long long)address, (uint32_t)model->chip->version);
    }
}
