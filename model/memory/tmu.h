/* Memory through the TMU (docs/hardware/qpu-semantics.md, section 7; rules R32 and R39 to R47).
 *
 *     mov tmud, rf5      queues a word of data for each lane
 *     mov tmua, rf6      launches: a store, as data is queued; with none, it would be a load
 *     ldtmu.rf7          pops the oldest word that a load or an atomic has returned
 *
 * The model does the whole access at the launch, and keeps only the results waiting, each with the time at which it
 * is due. Time therefore changes the order of threads and the estimate of cycles, and never a thread's own view. */
#ifndef MODEL_MEMORY_TMU_H
#define MODEL_MEMORY_TMU_H

#include "model/core/machine.h"

enum {
    MEMORY_LINE_BYTES = 64
};

enum model_tmu_op {
    TMU_ADD,
    TMU_SUBTRACT,
    TMU_EXCHANGE,
    TMU_COMPARE_EXCHANGE,
    TMU_UNSIGNED_MIN,
    TMU_UNSIGNED_MAX,
    TMU_SIGNED_MIN,
    TMU_SIGNED_MAX,
    TMU_AND, /* without data, these three increment, decrement and invert */
    TMU_OR,
    TMU_XOR,
    TMU_PLAIN = 15,
};

/* What one lookup does to memory. An atomic both reads and writes. */
struct model_access {
    bool reads, writes;
    uint32_t lanes;            /* those that acted */
    const uint32_t *addresses; /* by lane; of a texture, each lane's first texel */
    uint32_t bytes;            /* for each lane */
    uint32_t lines;            /* of memory, that it touches; if 0, they are counted from the addresses */
};

/* What a thread does before a launch. Lanes that fail the condition get an undefined word. */
void model_tmu_write_data(struct model_run *run, struct model_thread *thread, const struct model_value *value,
                          const struct model_flag *condition);
void model_tmu_write_operand(struct model_run *run, struct model_thread *thread, enum model_operand operand,
                             const struct model_value *value, const struct model_flag *condition);
void model_tmu_take_texture_word(struct model_run *run, struct model_thread *thread);

static inline uint32_t model_tmu_register_writes(const struct model_thread *thread)
{
    return thread->tmu.data_count + (thread->tmu.operands_written ? count_bits(thread->tmu.operands_written) : 0);
}

/* A launch takes four steps. `admit` checks the place and the queues, and is false if the lookup is to do nothing.
 * `account` tells the cost model and the caches, and gives the time at which the lookup is done. `add_result` gives the
 * next place in the queue of results, zero in `lanes` and undefined in the others. `end_lookup` must follow always. */
bool model_tmu_admit(const struct model_run *run, const struct model_thread *thread, uint32_t result_words);
uint64_t model_tmu_account(struct model_run *run, struct model_thread *thread, const struct model_access *access);
struct model_value *model_tmu_add_result(struct model_thread *thread, uint32_t lanes, uint64_t done_at);
void model_tmu_end_lookup(struct model_run *run, struct model_thread *thread);

/* The word that an atomic leaves. `first` and `last` are its words of data, which are the same unless it compares. */
uint32_t model_tmu_combine(enum model_tmu_op op, bool has_data, uint32_t old, uint32_t first, uint32_t last);

/* ldtmu and tmuwt */
void model_tmu_pop(struct model_run *run, struct model_thread *thread, struct model_value *result);
void model_tmu_wait(struct model_run *run, struct model_thread *thread);

/* Scratch memory belongs to a thread, and shared memory to a workgroup. */
static inline uint32_t model_shadow_owner(const struct model_thread *thread, const struct model_page *page,
                                          uint32_t lane)
{
    return (page->region->kind == MODEL_REGION_SCRATCH ? thread->batch + 1 : thread->owners[lane]) & ~SHADOW_PARTIAL;
}

/* words.c: does a plain load or store of whole words if no rule can be broken by it. Else false, with nothing done. */
bool model_buffer_move_words(struct model_run *run, struct model_thread *thread, const struct model_value *addresses,
                             uint32_t lanes, uint32_t words);

/* buffers.c: a write to tmua or tmuau. */
void model_buffer_launch(struct model_run *run, struct model_thread *thread, const struct model_value *addresses,
                         const struct model_flag *condition, bool conditional);

#endif
