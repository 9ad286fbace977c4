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
    MEMORY_LINE_BYTES = 64,
    LATENCY_SLOTS = 40, /* fitted to boards: docs/model.md */
    OTHER_LATENCY_SLOTS = 100,
    RANDOM_LATENCY_SLOTS = 400,
};

/* The config byte of a buffer's lookup: 128 * per_lane + 8 * op + type. */
enum {
    TYPE_VECTOR_2 = 2,
    TYPE_VECTOR_4 = 4,
    TYPE_WORD = 7,
    CONFIG_PER_LANE = 0x80,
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

bool model_tmu_admit_with_care(const struct model_run *run, const struct model_thread *thread, uint32_t result_words);
uint32_t model_tmu_count_lines(const struct model_access *access);

/* A launch takes four steps. The first checks the place and the queues, and is false if the lookup is to do nothing. */
static inline bool model_tmu_admit(const struct model_run *run, const struct model_thread *thread,
                                   uint32_t result_words)
{
    const struct model_tmu *tmu = &thread->tmu;
    return (!tmu->operands_written && tmu->data_count < tmu->share && !thread->last_section &&
            !thread->barrier_pending && tmu->result_count + result_words + tmu->pop_comes_late <= tmu->share) ||
           model_tmu_admit_with_care(run, thread, result_words);
}

/* The second tells the cost model and the caches, and gives the time at which the lookup is done. */
static inline uint64_t model_tmu_account(struct model_run *run, struct model_thread *thread,
                                         const struct model_access *access)
{
    struct model *model = run->model;
    struct model_tmu *tmu = &thread->tmu;
    const uint32_t latency = model->config.seed   ? 1 + random_below(&model->random, RANDOM_LATENCY_SLOTS)
                             : run->other_guesses ? OTHER_LATENCY_SLOTS
                                                  : LATENCY_SLOTS;
    if (tmu->last_done_at < thread->qpu->clock + latency)
        tmu->last_done_at = thread->qpu->clock + latency;
    const uint32_t bytes = MEMORY_LINE_BYTES * (access->lines ? access->lines : model_tmu_count_lines(access));
    run->core.quads += access->lanes == ALL_LANES ? 4 : count_bits(whole_quads(access->lanes)) / 4;
    if (access->reads)
        run->memory.bytes_read += bytes;
    if (access->writes) {
        run->memory.bytes_written += bytes;
        model->gpu.dirty = CACHE_COMBINER | CACHE_L2T;
    }
    if (!access->reads) {
        tmu->store_unwaited = true;
        tmu->stores_done_at = tmu->last_done_at;
    }
    return tmu->last_done_at;
}

/* The third, for each word that it returns, gives the next place in the queue: zero in `lanes`, undefined elsewhere. */
struct model_value *model_tmu_add_result(struct model_thread *thread, uint32_t lanes, uint64_t done_at);

/* The fourth must follow in any case. */
static inline void model_tmu_end_lookup(struct model_run *run, struct model_thread *thread)
{
    thread->tmu.data_count = thread->tmu.operands_written = thread->tmu.texture_word_count = 0;
    thread->section_has_waited = true;
    run->model->counts.tmu_lookups++;
}

/* The word that an atomic leaves. `first` and `last` are its words of data, which are the same unless it compares. */
uint32_t model_tmu_combine(enum model_tmu_op op, bool has_data, uint32_t old, uint32_t first, uint32_t last);

static inline void model_stall_until(struct model_run *run, struct model_qpu *qpu, uint64_t time)
{
    if (time > qpu->clock) {
        run->core.stalls += time - qpu->clock;
        qpu->clock = time;
    }
}

/* After a pop, while a texture has been looked up since the last switch. */
void model_tmu_check_texture_pop(const struct model_run *run, struct model_thread *thread);

/* ldtmu */
static inline void model_tmu_pop(struct model_run *run, struct model_thread *thread, struct model_value *result)
{
    struct model_tmu *tmu = &thread->tmu;
    if (tmu->result_count == 0) {
        model_thread_object(run, thread, RULE_FIRM, "R40", "ldtmu has no word to wait for");
        model_value_splat(result, 0);
        return;
    }
    model_stall_until(run, thread->qpu, tmu->done_at[tmu->first_result]);
    model_value_copy(result, &thread->results[tmu->first_result]);
    tmu->first_result = (tmu->first_result + 1) % TMU_MOST_RESULTS;
    tmu->result_count--;
    tmu->pop_comes_late = tmu->popped_since_switch;
    tmu->popped_since_switch = true;
    if (tmu->unswitched_textures)
        model_tmu_check_texture_pop(run, thread);
}

/* tmuwt */
static inline void model_tmu_wait(struct model_run *run, struct model_thread *thread)
{
    model_stall_until(run, thread->qpu, thread->tmu.stores_done_at);
    thread->tmu.store_unwaited = false;
}

static inline uint32_t model_tmu_acting_lanes(const struct model_thread *thread, const struct model_flag *condition,
                                              bool per_lane)
{
    return per_lane ? thread->live & condition->set : whole_quads(thread->live);
}

static inline void model_tmu_shift_config(struct model_tmu *tmu)
{
    tmu->config = tmu->config >> 8 | 0xff000000;
}

/* Scratch memory belongs to a thread, and shared memory to a workgroup. */
static inline uint32_t model_shadow_owner(const struct model_thread *thread, const struct model_page *page,
                                          uint32_t lane)
{
    return (page->region->kind == MODEL_REGION_SCRATCH ? thread->batch + 1 : thread->owners[lane]) & ~SHADOW_PARTIAL;
}

/* words.c: does a plain load or store of whole words if no rule can be broken by it. Else false, with nothing done. */
bool model_buffer_move_words(struct model_run *run, struct model_thread *thread, const struct model_value *addresses,
                             const struct model_flag *condition, bool conditional);

/* buffers.c: a write to tmua or tmuau. */
void model_buffer_launch(struct model_run *run, struct model_thread *thread, const struct model_value *addresses,
                         const struct model_flag *condition, bool conditional);

#endif
