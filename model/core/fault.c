/* Keeps the facts of a job's first objection. */
#include "model/core/machine.h"

enum {
    NEAR_BYTES = 16 * V3D_PAGE_BYTES /* further from every region, an address is simply wild */
};

struct model_invocation model_invocation_of(const struct model_run *run, const struct model_thread *thread,
                                            uint32_t lane)
{
    struct model_invocation invocation = { 0 };
    if (run->launcher->locate)
        run->launcher->locate(run, thread, lane, &invocation);
    else
        strcpy(invocation.words, "a thread");
    return invocation;
}

struct model_fault model_fault_of_thread(const struct model_run *run, const struct model_thread *thread,
                                         enum model_fault_kind kind, uint32_t lanes)
{
    const uint32_t candidates = lanes & thread->live ? lanes & thread->live : lanes;
    return (struct model_fault){ .kind = kind,
                                 .code_address = thread->program->key.code_address,
                                 .instruction = thread->pc,
                                 .invocation = model_invocation_of(run, thread, lowest_bit(candidates)) };
}

void model_fault_name_region(struct model_fault *fault, const struct model_region *region)
{
    memcpy(fault->region_name, region->name, sizeof region->name);
    fault->region_kind = region->kind;
    fault->region_address = region->address;
    fault->region_bytes = region->bytes;
}

static const struct model_region *nearest_region(const struct model *model, uint32_t address)
{
    const struct model_region *nearest = NULL;
    uint32_t least = NEAR_BYTES;
    for (uint32_t index = 0; index < model->region_count; index++) {
        const struct model_region *region = &model->regions[index];
        /* Its last page, and the word that may be read ahead, are mapped with it. */
        const uint32_t end = region->address + round_up(region->bytes + 4, V3D_PAGE_BYTES);
        const uint32_t distance =
            address < region->address ? region->address - address : address - min_u32(address, end);
        if (distance < least) {
            least = distance;
            nearest = region;
        }
    }
    return nearest;
}

void model_fault_blame_access(const struct model_run *run, const struct model_thread *thread, uint32_t lanes,
                              uint32_t address, const char *use)
{
    struct model *model = run->model;
    if (!model->fault_is_fresh || !thread)
        return;
    model->fault_is_fresh = false;
    model->fault = model_fault_of_thread(run, thread, FAULT_ADDRESS, lanes);
    model->fault.address = address;
    model->fault.use = use;
    const struct model_region *region = nearest_region(model, address);
    if (region)
        model_fault_name_region(&model->fault, region);
}

/* A thread that loops may keep older ones from their QPU, so it is the likelier cause of a job that does not end. */
static bool is_more_suspect(const struct model_thread *thread, const struct model_thread *other)
{
    return !thread->looping != !other->looping ? thread->looping != 0 : thread->batch < other->batch;
}

struct model_fault model_fault(const struct model *model)
{
    if (!model->counts.executed) /* then what is kept is an earlier job's */
        return (struct model_fault){ 0 };
    if (model->gpu.job != JOB_RUNNING || model->deferred.kind != ERROR_NONE)
        return model->fault;
    const struct model_thread *suspect = NULL;
    for (const struct model_thread *thread = model->threads;
         thread < model->threads + THREAD_SLOTS * model->stepping->qpus; thread++)
        if (thread->state == THREAD_READY && (!suspect || is_more_suspect(thread, suspect)))
            suspect = thread;
    if (!suspect)
        return model->fault;
    struct model_fault fault =
        model_fault_of_thread(model->run, suspect, FAULT_UNFINISHED, suspect->looping ? suspect->looping : ALL_LANES);
    fault.issued = suspect->program->issued;
    fault.issued_count = model_program_tally(suspect->program);
    return fault;
}

void model_defer_unset_shared(struct model *model, bool defers)
{
    model->defers_unset_shared = defers;
}
