/* Moves lookups up, with the arithmetic for their addresses, so that several wait for memory under one switch.
 *
 *     x = LOAD a[i]; s = x * x; j = i + n; y = LOAD b[j]        j = i + n; x = LOAD a[i]; y = LOAD b[j]; s = x * x
 *
 * A batch ends when the TMU's queue or the registers would be full. */
#include "compiler/lower/lower.h"
#include "compiler/schedule/accesses.h"
#include "compiler/tuning.h"

struct batcher {
    const struct plan *plan;
    const struct plan_batch_options *options;
    index_list order;
    bool *placed; /* by value */
    uint8_t *roles;
};

static bool is_lookup_with_result(const struct ir_instruction *instruction)
{
    return (instruction->op == IR_LOAD && !(instruction->flags & LOWERED_FROM_STREAM)) ||
           instruction->op == IR_ATOMIC || instruction->op == IR_TEXEL || instruction->op == IR_IMAGE_ATOMIC;
}

static void place(struct batcher *batcher, ir_value value)
{
    batcher->order.items[batcher->order.count++] = value;
    for (; value; value = batcher->plan->next_word[value])
        batcher->placed[value] = true;
}

/* Places what `value` needs and has not had, if that is pure and at most `budget` instructions. */
static bool place_operands(struct batcher *batcher, ir_value value, uint32_t *budget)
{
    ir_value operands[MAX_PLAN_OPERANDS];
    for (uint32_t i = 0, count = plan_operands(batcher->plan, value, operands); i < count; i++) {
        if (batcher->placed[operands[i]])
            continue;
        if (!ir_op_is(ir_at(batcher->plan->program, operands[i])->op, IR_IS_PURE) || *budget == 0)
            return false;
        --*budget;
        if (!place_operands(batcher, operands[i], budget))
            return false;
        place(batcher, operands[i]);
    }
    return true;
}

static bool try_to_place_operands(struct batcher *batcher, ir_value value)
{
    const uint32_t count = batcher->order.count;
    uint32_t budget = BATCH_MAX_ADDRESS_OPS;
    if (place_operands(batcher, value, &budget))
        return true;
    while (batcher->order.count > count)
        batcher->placed[batcher->order.items[--batcher->order.count]] = false;
    return false;
}

static bool may_overtake(const struct plan *plan, ir_value lookup, const ir_value *passed, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (plan_must_keep_order(plan, passed[i], lookup))
            return false;
    return true;
}

/* Adds to `members`, whose first is at `start`, the later lookups that can join it. Returns their new number. */
static uint32_t gather(struct batcher *batcher, uint32_t start, ir_value *members)
{
    const struct plan *plan = batcher->plan;
    const uint32_t reach = batcher->options->allowed & PLAN_HOISTING ? BATCH_LOOK_AHEAD : MAX_VECTOR_WORDS;
    ir_value passed[BATCH_MAX_PASSED];
    uint32_t count = 1, passed_count = 0, words = plan_vector_words(plan, members[0]),
             pressure = plan->pressures[start];
    for (uint32_t position = start + 1; position < min_u32(plan->order.count, start + reach); position++) {
        const ir_value value = plan->order.items[position];
        const struct ir_instruction *instruction = ir_at(plan->program, value);
        if (ir_op_is(instruction->op, IR_IS_CONTROL) || words == batcher->options->queue_words)
            break;
        if (plan_touches_memory(instruction) && !batcher->placed[value]) {
            const uint32_t more = plan_vector_words(plan, value);
            if (is_lookup_with_result(instruction)) {
                if (words + more > batcher->options->queue_words ||
                    pressure + words + more + BATCH_SPARE_REGISTERS > batcher->options->file_registers)
                    break;
                if (may_overtake(plan, value, passed, passed_count) && try_to_place_operands(batcher, value)) {
                    members[count++] = value;
                    words += more;
                    continue;
                }
            }
            if (passed_count == BATCH_MAX_PASSED)
                break;
            passed[passed_count++] = value;
        }
        pressure = max_u32(pressure, plan->pressures[position]);
    }
    return count;
}

index_list plan_batches(const struct plan *plan, const struct plan_batch_options *options, struct arena *arena,
                        const uint8_t **roles, unsigned *applied)
{
    const uint32_t value_count = plan->program->instructions.count;
    struct batcher batcher = {
        plan, options, { 0 }, ARENA_ARRAY(arena, bool, value_count), ARENA_ARRAY(arena, uint8_t, value_count)
    };
    LIST_RESERVE(arena, &batcher.order, plan->order.count);
    for (uint32_t position = 0; position < plan->order.count; position++) {
        ir_value members[QPU_LANES] = { plan->order.items[position] };
        if (batcher.placed[members[0]])
            continue;
        if (!is_lookup_with_result(ir_at(plan->program, members[0]))) {
            place(&batcher, members[0]);
            continue;
        }
        const uint32_t count = options->allowed & PLAN_PIPELINING ? gather(&batcher, position, members) : 1;
        for (uint32_t i = 0; i < count; i++) {
            batcher.roles[members[i]] = i ? BATCH_FURTHER : BATCH_FIRST;
            place(&batcher, members[i]);
        }
        if (count > 1)
            *applied |= PLAN_PIPELINING | PLAN_HOISTING;
    }
    *roles = batcher.roles;
    return batcher.order;
}

uint64_t plan_count_waits(const struct plan *plan, const uint8_t *roles)
{
    uint64_t waits = 0;
    for (uint32_t position = 0, depth = 0; position < plan->order.count; position++) {
        const ir_value value = plan->order.items[position];
        depth += ir_at(plan->program, value)->op == IR_LOOP;
        depth -= ir_at(plan->program, value)->op == IR_END_LOOP;
        waits += roles[value] == BATCH_FIRST && depth ? loop_weight(depth) : 0;
    }
    return waits;
}
