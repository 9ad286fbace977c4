/* The TFU's registers (docs/hardware/textures.md, section 11). The model has no queue: a job must end before the next
 * one starts, as it does under Linux. */
#include "model/texture/tfu.h"

enum {
    CS_BUSY = 1,
    CS_COMPLETED_SHIFT = 16,
};

/* TFU_REGISTERS if there is none. */
static enum v3d_tfu_register register_at(const struct model *model, uint32_t offset)
{
    enum v3d_tfu_register which = 0;
    while (which < TFU_REGISTERS && (!offset || v3d_tfu_offset(model->config.version, which) != offset))
        which++;
    return which;
}

bool model_tfu_read(const struct model *model, uint32_t offset, uint32_t *value)
{
    const struct model_tfu *tfu = &model->gpu.tfu;
    const enum v3d_tfu_register which = register_at(model, offset);
    if (which == TFU_CS)
        *value = (tfu->busy ? CS_BUSY : 0) | (tfu->completed & 0xff) << CS_COMPLETED_SHIFT;
    else if (which < TFU_REGISTERS)
        *value = tfu->registers[which];
    return which < TFU_REGISTERS;
}

static void start_job(struct model *model)
{
    static const char *const needed[TFU_REGISTERS] = {
        [TFU_IIA] = "IIA", [TFU_IIS] = "IIS", [TFU_IOC] = "IOC", [TFU_IOA] = "IOA", [TFU_IOS] = "IOS"
    };
    struct model_gpu *gpu = &model->gpu;
    const char *missing = NULL;
    for (enum v3d_tfu_register which = 0; which < TFU_REGISTERS; which++)
        if (needed[which] && v3d_tfu_offset(model->config.version, which) && !((gpu->tfu.written >> which) & 1))
            missing = needed[which];
    const bool busy = gpu->job != JOB_NONE;
    gpu->tfu.written = 0;
    gpu->tfu.busy = true;
    gpu->job = JOB_STUCK;
    model->counts = (struct model_counts){ 0 };
    model->warning_kinds = 0;

    if (busy)
        model_object(model, RULE_FIRM, "TFU: a job starts while another has not ended");
    else if (missing)
        model_object(model, RULE_FIRM, "TFU: ICFG starts a job before %s is written", missing);
    else if (gpu->interrupts[GPU_HUB] & HUB_INT_TFU_DONE)
        model_object(model, RULE_FIRM, "TFU: a job starts while INT_STS still shows the end of the last");
    else if (gpu->bus_control & GMP_STOP_REQUEST)
        model_object(model, RULE_FIRM, "TFU: a job starts while GMP_CFG stops the bus");
    else if (model_caches_ready_for_transfer(model))
        model_run_start(model, &model_tfu_launcher);
}

bool model_tfu_write(struct model *model, uint32_t offset, uint32_t value)
{
    const enum v3d_tfu_register which = register_at(model, offset);
    if (which == TFU_CS || which == TFU_REGISTERS)
        return false;
    model->gpu.tfu.registers[which] = value;
    model->gpu.tfu.written |= 1u << which;
    if (which == TFU_ICFG)
        start_job(model);
    return true;
}
