/* The packer serves instructions in order, so work that could wait takes the slots of a chain that cannot, and the
 * chain's end is left with nothing to pair with. Here an operation overtakes once its chain is as long as all the
 * work that is left in the block. */
#include "compiler/schedule/accesses.h"
#include "compiler/tuning.h"

struct chain {
    uint32_t height; /* slots from its start to the end of the block, at the least */
    uint32_t use_count;
    bool waiting; /* in the open block, and not yet placed */
};

static uint32_t slots_of(unsigned op)
{
    return op == IR_LOAD || op == IR_ATOMIC || op == IR_TEXEL              ? CRITICAL_LOOKUP_SLOTS
           : op == IR_MULTIPLY || (op >= IR_RECIPROCAL && op <= IR_SIN_PI) ? 2
                                                                           : 1;
}

/* What touches the flags keeps its order, since mixing conditions means testing them again. */
static bool may_overtake(const struct ir_program *program, const struct chain *chains, ir_value value,
                         bool is_first_access)
{
    const struct ir_instruction *instruction = ir_at(program, value);
    const ir_value *operands = instruction->operands;
    if (chains[operands[0]].waiting || chains[operands[1]].waiting)
        return false;
    if (!ir_op_is(instruction->op, IR_IS_PURE))
        return is_first_access && instruction->op == IR_LOAD && !operands[IR_PREDICATE];
    return instruction->op != IR_SELECT && instruction->maximum > 1 &&
           (!operands[0] || ir_at(program, operands[0])->maximum > 1) &&
           (!operands[1] || ir_at(program, operands[1])->maximum > 1 || ir_at(program, operands[1])->op == IR_CONSTANT);
}

/* At the most. */
static uint32_t registers_taken(const struct plan *plan, const struct chain *chains, ir_value value)
{
    const ir_value *operands = ir_at(plan->program, value)->operands;
    return plan_vector_words(plan, value) - (chains[operands[0]].use_count == 1 || chains[operands[1]].use_count == 1);
}

/* Returns the greatest height. */
static uint32_t measure_heights(const struct plan *plan, struct chain *chains, const ir_value *block, uint32_t count)
{
    uint32_t greatest = 0;
    for (uint32_t i = 0; i < count; i++)
        for (ir_value word = block[i]; word; word = plan->next_word[word])
            chains[word].waiting = true;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t height = 0;
        for (ir_value word = block[i]; word; word = plan->next_word[word])
            height = max_u32(height, chains[word].height);
        height = chains[block[i]].height = height + slots_of(ir_at(plan->program, block[i])->op);
        greatest = max_u32(greatest, height);
        ir_value operands[MAX_PLAN_OPERANDS];
        for (uint32_t k = plan_operands(plan, block[i], operands); k-- > 0;)
            if (chains[operands[k]].waiting)
                chains[operands[k]].height = max_u32(chains[operands[k]].height, height);
    }
    return greatest;
}

/* The index, among the `count` that are left, of the instruction to place next. */
static uint32_t most_urgent(const struct plan *plan, const struct chain *chains, const ir_value *left, uint32_t count,
                            const uint8_t *roles, uint32_t room)
{
    uint32_t best = 0, height = max_u32(count / CRITICAL_URGENCY_DIVISOR, chains[left[0]].height);
    bool passed_access = plan_touches_memory(ir_at(plan->program, left[0]));
    for (uint32_t i = 1; i < min_u32(count, CRITICAL_WINDOW) && roles[left[0]] != BATCH_FURTHER; i++) {
        const bool alone = i + 1 == count || roles[left[i + 1]] != BATCH_FURTHER;
        if (chains[left[i]].height > height && may_overtake(plan->program, chains, left[i], alone && !passed_access) &&
            registers_taken(plan, chains, left[i]) <= room) {
            best = i;
            height = chains[left[i]].height;
        }
        passed_access = passed_access || plan_touches_memory(ir_at(plan->program, left[i]));
    }
    return best;
}

static void advance_in_block(const struct plan *plan, struct chain *chains, ir_value *block, uint32_t count,
                             const uint32_t *pressures, const uint8_t *roles, uint32_t registers)
{
    const uint32_t greatest = measure_heights(plan, chains, block, count);
    for (uint32_t i = 0, extra = 0; i < count; i++) {
        const uint32_t room = registers - min_u32(registers, pressures[i] + extra);
        const uint32_t best = i + ((count - i) / CRITICAL_URGENCY_DIVISOR < greatest
                                       ? most_urgent(plan, chains, block + i, count - i, roles, room)
                                       : 0);
        const ir_value value = block[best];
        extra = best == i ? extra - (extra > 0) : extra + registers_taken(plan, chains, value);
        memmove(&block[i + 1], &block[i], (best - i) * sizeof *block);
        for (ir_value word = block[i] = value; word; word = plan->next_word[word])
            chains[word].waiting = false;
    }
}

void plan_critical_paths(const struct plan *plan, index_list order, const uint8_t *roles, uint32_t registers,
                         struct arena *scratch)
{
    struct chain *chains = ARENA_ARRAY(scratch, struct chain, plan->program->instructions.count);
    for (uint32_t position = 0; position < order.count; position++) {
        ir_value operands[MAX_PLAN_OPERANDS];
        for (uint32_t k = plan_operands(plan, order.items[position], operands); k-- > 0;)
            chains[operands[k]].use_count++;
    }
    for (uint32_t begin = 0, end; begin < order.count; begin = end + 1) {
        for (end = begin; end < order.count && !ir_op_is(ir_at(plan->program, order.items[end])->op, IR_IS_CONTROL);)
            end++;
        advance_in_block(plan, chains, order.items + begin, end - begin, plan->pressures + begin, roles, registers);
    }
}
