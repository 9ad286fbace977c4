#include "model/graphics/registers.h"

#include "model/graphics/list.h"

#define AT(member) offsetof(struct model_list_registers, member)

enum {
    BY_BIN = 1 << V3D_BIN_PASS,
    BY_RENDER = 1 << V3D_RENDER_PASS,
};

static const struct {
    const char *name;
    uint16_t offset, member;
    bool writeable;
    uint8_t needed; /* the job that wants it written before each start */
} registers[] = {
    { "CT0CA", CORE_CT0CA, AT(positions[V3D_BIN_PASS]), false, 0 },
    { "CT1CA", CORE_CT1CA, AT(positions[V3D_RENDER_PASS]), false, 0 },
    { "CT0RA", CORE_CT0RA, AT(returns[V3D_BIN_PASS]), false, 0 },
    { "CT1RA", CORE_CT1RA, AT(returns[V3D_RENDER_PASS]), false, 0 },
    { "BFC", CORE_BFC, AT(finished[V3D_BIN_PASS]), false, 0 },
    { "RFC", CORE_RFC, AT(finished[V3D_RENDER_PASS]), false, 0 },
    { "BPCA", CORE_BPCA, AT(pool), false, 0 },
    { "BPCS", CORE_BPCS, AT(pool_bytes), false, 0 },
    { "BPOA", CORE_BPOA, AT(overflow), true, 0 },
    { "BPOS", CORE_BPOS, AT(overflow_bytes), true, BY_BIN },
    { "CT0QMA", CORE_CT0QMA, AT(tile_memory), true, BY_BIN },
    { "CT0QMS", CORE_CT0QMS, AT(tile_memory_bytes), true, BY_BIN },
    { "CT0QTS", CORE_CT0QTS, AT(tile_state), true, BY_BIN },
    { "CT0QBA", CORE_CT0QBA, AT(starts[V3D_BIN_PASS]), true, BY_BIN },
    { "CT1QBA", CORE_CT1QBA, AT(starts[V3D_RENDER_PASS]), true, BY_RENDER },
    { "CT0QEA", CORE_CT0QEA, AT(ends[V3D_BIN_PASS]), true, 0 },
    { "CT1QEA", CORE_CT1QEA, AT(ends[V3D_RENDER_PASS]), true, 0 },
};

static const struct {
    const struct model_launcher *launcher;
    const char *name;
    uint32_t done;
} jobs[V3D_PASSES] = {
    { &model_bin_launcher, "bin job", CORE_INT_BINNED },
    { &model_render_launcher, "render job", CORE_INT_RENDERED },
};

bool model_lists_read(const struct model *model, uint32_t offset, uint32_t *value)
{
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        if (registers[i].offset == offset) {
            memcpy(value, (const char *)&model->gpu.lists + registers[i].member, sizeof *value);
            return true;
        }
    }
    return false;
}

static void start(struct model *model, enum v3d_pass pass)
{
    struct model_list_registers *lists = &model->gpu.lists;
    const char *missing = NULL;
    for (uint32_t i = 0; i < COUNT_OF(registers); i++) {
        if (!((registers[i].needed >> pass) & 1))
            continue;
        if (!((lists->written >> i) & 1))
            missing = registers[i].name;
        lists->written &= ~(1u << i);
    }
    lists->positions[pass] = lists->starts[pass];
    model_gpu_start_job(model, jobs[pass].launcher, jobs[pass].name, jobs[pass].done, missing);
}

bool model_lists_write(struct model *model, uint32_t offset, uint32_t value)
{
    for (uint32_t i = 0; i < COUNT_OF(registers); i++) {
        if (registers[i].offset != offset || !registers[i].writeable)
            continue;
        memcpy((char *)&model->gpu.lists + registers[i].member, &value, sizeof value);
        model->gpu.lists.written |= 1u << i;
        if (offset == CORE_CT0QEA || offset == CORE_CT1QEA)
            start(model, offset == CORE_CT0QEA ? V3D_BIN_PASS : V3D_RENDER_PASS);
        return true;
    }
    return false;
}

void model_lists_note_position(const struct model_list *list, enum v3d_pass pass)
{
    struct model_list_registers *lists = &list->run->model->gpu.lists;
    lists->positions[pass] = list->address;
    lists->returns[pass] = list->return_address;
}

void model_lists_finish(struct model *model, enum v3d_pass pass)
{
    uint32_t *finished = &model->gpu.lists.finished[pass];
    *finished = (*finished + 1) & 0xff;
    model->gpu.interrupts[GPU_CORE] |= jobs[pass].done;
    model->gpu.lists.written &= pass == V3D_BIN_PASS ? 0 : UINT32_MAX; /* a pool given meanwhile is not for the next */
}
