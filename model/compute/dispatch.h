/* A compute job: what its dispatch words say, and how far it has come. */
#ifndef MODEL_COMPUTE_DISPATCH_H
#define MODEL_COMPUTE_DISPATCH_H

#include "model/core/machine.h"

/* The batches that a barrier waits for. */
struct model_supergroup {
    uint32_t number, batches;
    uint64_t first_workgroup;
    uint32_t started, waiting, ended; /* batches */
    uint64_t last_arrival;
    uint32_t first_ended; /* the batch */
};

struct model_dispatch {
    /* From the dispatch words */
    uint32_t counts[3], first_ids[3];
    uint64_t workgroups, batches;
    uint64_t live_workgroups; /* lanes of later ones are padding */
    uint32_t invocations, packing, supergroup_batches, slot_bits;
    uint32_t pack_batches; /* how many batches `packing` workgroups fill */
    struct model_program_key code;
    uint32_t uniform_address;

    struct model_program *program;
    struct model_supergroup supergroups[MODEL_MAX_QPUS * THREAD_SLOTS + 1]; /* free if `ended` equals `batches` */
    struct model_supergroup *starting;
    uint32_t supergroups_started;
    uint64_t batches_started;
};

/* batch.c: who a lane of a batch is. */
struct model_invocation model_dispatch_invocation(const struct model_dispatch *dispatch, uint32_t batch, uint32_t lane);

/* Also there: reads the dispatch words, false after an objection; gives a new thread the next batch. */
bool model_dispatch_read(const struct model_run *run, struct model_dispatch *dispatch);
void model_dispatch_write_payload(const struct model_run *run, const struct model_dispatch *dispatch,
                                  struct model_thread *thread);

#endif
