/* The TMU's queues, which lookups of buffers and of textures share (rules R32 and R39 to R45). */
#include "model/memory/tmu.h"

static void queue_input(const struct model_thread *thread, struct model_value *input, const struct model_value *value,
                        const struct model_flag *condition)
{
    model_value_copy(input, value);
    model_value_spoil(input, condition->undefined, UINT32_MAX, condition->origin);
    model_value_spoil(input, ALL_LANES & ~condition->set, UINT32_MAX, origin_of(CAUSE_IDLE_LANE, 0, thread->pc));
}

void model_tmu_write_data(struct model_run *run, struct model_thread *thread, const struct model_value *value,
                          const struct model_flag *condition)
{
    if (thread->tmu.data_count == TMU_MOST_DATA)
        model_thread_object(run, thread, RULE_FIRM, "R43", "a lookup has more than four tmud writes");
    else
        queue_input(thread, &thread->data[thread->tmu.data_count++], value, condition);
}

void model_tmu_write_operand(struct model_run *run, struct model_thread *thread, enum model_operand operand,
                             const struct model_value *value, const struct model_flag *condition)
{
    if ((thread->tmu.operands_written >> operand) & 1)
        model_thread_object(run, thread, RULE_FIRM, "R43", "a lookup has two writes to %s",
                            qpu_magics[FIRST_OPERAND_ADDRESS + operand].names[0]);
    thread->tmu.operands_written |= 1u << operand;
    queue_input(thread, &thread->operands[operand], value, condition);
}

void model_tmu_take_texture_word(struct model_run *run, struct model_thread *thread)
{
    const uint32_t word = model_stream_take_uniform(run, thread);
    if (thread->tmu.texture_word_count == TMU_TEXTURE_WORDS)
        model_thread_object(run, thread, RULE_FIRM, "R43", "a lookup has more than three wrtmuc");
    else
        thread->tmu.texture_words[thread->tmu.texture_word_count++] = word;
}

bool model_tmu_admit_with_care(const struct model_run *run, const struct model_thread *thread, uint32_t result_words)
{
    const struct model_tmu *tmu = &thread->tmu;
    const uint32_t writes = model_tmu_register_writes(thread) + 1;
    if (writes > thread->tmu.share)
        return model_thread_object(run, thread, RULE_FIRM, "R42",
                                   "a lookup has %u register writes, and %u threads allow %u", writes,
                                   thread->program->key.threads, thread->tmu.share);
    if (thread->last_section &&
        !model_thread_object(run, thread, RULE_OPEN, "R32", "a lookup starts in the last section"))
        return false;
    if (thread->barrier_pending)
        return model_thread_object(run, thread, RULE_FIRM, "R45", "a lookup starts between syncb and its switch");
    const uint32_t outstanding = tmu->result_count + result_words;
    return outstanding + tmu->pop_comes_late <= thread->tmu.share ||
           model_thread_object(run, thread, RULE_FIRM, outstanding > thread->tmu.share ? "R39" : "R41",
                               "%u result words are outstanding, and %u threads allow %u",
                               outstanding + tmu->pop_comes_late, thread->program->key.threads, thread->tmu.share);
}

/* Memory moves in whole lines, so 16 words side by side cost one, and 16 words far apart cost 16. A small table finds
 * the lines that earlier lanes have had. */
uint32_t model_tmu_count_lines(const struct model_access *access)
{
    uint32_t seen[32], places_used = 0, count = 0, latest = UINT32_MAX;
    const uint32_t *addresses = access->addresses, lanes = access->lanes, last_byte = access->bytes - 1;
    if (!lanes)
        return 0;
    EACH_LANE(lane) {
        const uint32_t last = (addresses[lane] + last_byte) / MEMORY_LINE_BYTES;
        if (last == latest || !((lanes >> lane) & 1))
            continue;
        for (uint32_t line = addresses[lane] / MEMORY_LINE_BYTES; line <= last; line++) {
            const uint32_t place = line * 0x9e3779b1u >> 27;
            count += !((places_used >> place) & 1) || seen[place] != line;
            places_used |= 1u << place;
            seen[place] = line;
        }
        latest = last;
    }
    return count;
}

struct model_value *model_tmu_add_result(struct model_thread *thread, uint32_t lanes, uint64_t done_at)
{
    const uint32_t place = (thread->tmu.first_result + thread->tmu.result_count++) % TMU_MOST_RESULTS;
    struct model_value *result = &thread->results[place];
    thread->tmu.done_at[place] = done_at;
    model_value_splat(result, 0);
    model_value_spoil(result, ALL_LANES & ~lanes, UINT32_MAX, origin_of(CAUSE_IDLE_LANE, 0, thread->pc));
    return result;
}

uint32_t model_tmu_combine(enum model_tmu_op op, bool has_data, uint32_t old, uint32_t first, uint32_t last)
{
    switch (op) {
    case TMU_ADD:
        return old + last;
    case TMU_SUBTRACT:
        return old - last;
    case TMU_COMPARE_EXCHANGE:
        return old == first ? last : old;
    case TMU_UNSIGNED_MIN:
        return min_u32(old, last);
    case TMU_UNSIGNED_MAX:
        return max_u32(old, last);
    case TMU_SIGNED_MIN:
        return (int32_t)old < (int32_t)last ? old : last;
    case TMU_SIGNED_MAX:
        return (int32_t)old > (int32_t)last ? old : last;
    case TMU_AND:
        return has_data ? old & last : old + 1;
    case TMU_OR:
        return has_data ? old | last : old - 1;
    case TMU_XOR:
        return has_data ? old ^ last : ~old;
    default:
        return last;
    }
}

/* A Pi 4 is reported to hang on this. */
void model_tmu_check_texture_pop(const struct model_run *run, struct model_thread *thread)
{
    const uint32_t popped = 1u << (thread->tmu.first_result + TMU_MOST_RESULTS - 1) % TMU_MOST_RESULTS;
    if (thread->tmu.unswitched_textures & popped)
        model_thread_object(run, thread, RULE_OPEN, "T2", "a texture's result is read with no switch since its launch");
    thread->tmu.unswitched_textures &= ~popped;
}
