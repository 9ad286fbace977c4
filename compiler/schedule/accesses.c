/* Loads of `a[i]`, `a[i + 1]` and `a[i + 2]` have one offset value and immediates 4 apart, so one lookup can fetch all
 * three. Loads join the first of them and stores the last, unless an access in between may touch the same memory. */
#include "compiler/schedule/accesses.h"

#include "compiler/lower/lower.h"
#include "compiler/tuning.h"

enum {
    REACH = MAX_VECTOR_WORDS - 1,
};

uint32_t plan_alias_class(const struct ir_program *program, const struct ir_instruction *access)
{
    return access->flags & LOWERED_FROM_STREAM ? IR_ALIAS_CONSTANT : ir_alias_class(program->module, access->object);
}

uint32_t plan_vector_words(const struct plan *plan, ir_value access)
{
    uint32_t words = 1;
    while ((access = plan->next_word[access]))
        words++;
    return words;
}

static bool is_constant_texel(const struct ir_program *program, const struct ir_instruction *access)
{
    return access->op == IR_TEXEL && plan_alias_class(program, access) == IR_ALIAS_CONSTANT;
}

bool plan_must_keep_order(const struct plan *plan, ir_value first, ir_value second)
{
    const struct ir_instruction *a = ir_at(plan->program, first), *b = ir_at(plan->program, second);
    if (plan_only_reads(a) && plan_only_reads(b) && !((a->flags | b->flags) & IR_VOLATILE))
        return false;
    if (is_constant_texel(plan->program, a) || is_constant_texel(plan->program, b))
        return false;
    if (!ir_op_is(a->op, IR_IS_MEMORY) || !ir_op_is(b->op, IR_IS_MEMORY) || ((a->flags | b->flags) & IR_VOLATILE))
        return true;
    if (plan_alias_class(plan->program, a) != plan_alias_class(plan->program, b))
        return false;
    if (a->object != b->object || a->operands[0] != b->operands[0])
        return true;
    return b->immediate - a->immediate < a->detail * plan_vector_words(plan, first) ||
           a->immediate - b->immediate < b->detail * plan_vector_words(plan, second);
}

static inline uint32_t add_operand(const struct plan *plan, ir_value operand, ir_value *operands, uint32_t count)
{
    if (!operand || ir_op_is(ir_at(plan->program, operand)->op, IR_IS_FLOATING))
        return count;
    for (uint32_t i = 0; i < count; i++)
        if (operands[i] == operand)
            return count;
    operands[count] = operand;
    return count + 1;
}

uint32_t plan_operands(const struct plan *plan, ir_value value, ir_value operands[MAX_PLAN_OPERANDS])
{
    const struct ir_instruction *instruction = ir_at(plan->program, value);
    uint32_t count = 0;
    if (ir_is_lookup(instruction->op)) {
        ir_value words[IR_MAX_LOOKUP_OPERANDS];
        for (uint32_t i = 0, all = ir_lookup_operands(plan->program, instruction, words); i < all; i++)
            count = add_operand(plan, words[i], operands, count);
        return add_operand(plan, instruction->operands[IR_PREDICATE], operands, count);
    }
#pragma GCC unroll 4
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        count = add_operand(plan, instruction->operands[i], operands, count);
    while (instruction->op == IR_STORE && (value = plan->next_word[value]))
        count = add_operand(plan, ir_at(plan->program, value)->operands[1], operands, count);
    return count;
}

struct joining {
    struct plan *plan;
    const struct plan_options *options;
    index_list positions; /* in the order, of all that orders memory or ends a block */
    bool *joined;         /* by value */
};

static ir_value access_at(const struct joining *joining, uint32_t index)
{
    return joining->plan->order.items[joining->positions.items[index]];
}

static bool may_be_joined(const struct joining *joining, const struct ir_instruction *access)
{
    if (access->flags & LOWERED_FROM_STREAM && !(joining->options->allowed & PLAN_SORTING))
        return false;
    return (access->op == IR_LOAD || access->op == IR_STORE) && access->detail == 4 && !(access->flags & IR_VOLATILE) &&
           joining->plan->program->module->objects.items[access->object].space != IR_SPACE_LOCAL;
}

/* Whether words `index` - 1 and `index`, counted from the access's own, can be in one lookup. */
static bool are_in_one_vector(const struct joining *joining, const struct ir_instruction *access, int32_t index)
{
    if (!joining->options->target->vectors_wrap || (access->flags & LOWERED_FROM_STREAM))
        return true;
    const uint32_t alignment = 1u << min_u32(ir_at(joining->plan->program, access->operands[0])->low_zeros, 4);
    return alignment > 4 && (access->immediate + 4 * (uint32_t)index) % alignment != 0;
}

/* Finds the accesses to the words near that of access `start` that can move to it: later loads, or earlier stores.
 * `found` gets their indices plus one, by distance in words plus REACH. */
static void find_neighbours(const struct joining *joining, uint32_t start, uint32_t found[2 * REACH + 1])
{
    const struct plan *plan = joining->plan;
    const struct ir_instruction *access = ir_at(plan->program, access_at(joining, start));
    const uint32_t step = access->op == IR_LOAD ? 1 : UINT32_MAX;
    ir_value passed[VECTOR_LOOK_AHEAD];
    uint32_t passed_count = 0;
    found[REACH] = start + 1;
    for (uint32_t index = start + step, seen = 0; index < joining->positions.count && seen < VECTOR_LOOK_AHEAD;
         index += step, seen++) {
        const ir_value value = access_at(joining, index);
        if (!value)
            continue;
        const struct ir_instruction *other = ir_at(plan->program, value);
        if (!ir_op_is(other->op, IR_IS_MEMORY))
            return;
        const uint32_t place = other->immediate - access->immediate + 4 * REACH;
        bool fits = other->op == access->op && other->object == access->object && !joining->joined[value] &&
                    other->operands[0] == access->operands[0] && other->detail == 4 && other->flags == access->flags &&
                    other->operands[IR_PREDICATE] == access->operands[IR_PREDICATE] && place <= 8 * REACH &&
                    place % 4 == 0 && !found[place / 4];
        for (uint32_t i = 0; fits && i < passed_count; i++)
            fits = !plan_must_keep_order(plan, passed[i], value);
        if (fits)
            found[place / 4] = index + 1;
        else if (access->op != IR_LOAD || other->op != IR_LOAD || (other->flags & IR_VOLATILE))
            passed[passed_count++] = value;
    }
}

static bool join_at(struct joining *joining, uint32_t start)
{
    struct plan *plan = joining->plan;
    const struct ir_instruction *access = ir_at(plan->program, access_at(joining, start));
    const uint32_t most =
        min_u32(MAX_VECTOR_WORDS, max_u32(joining->options->registers / VECTOR_REGISTERS_PER_WORD, 1));
    uint32_t found[2 * REACH + 1] = { 0 };
    find_neighbours(joining, start, found);
    uint32_t low = REACH, high = REACH;
    while (high - low + 1 < most && found[low - 1] && are_in_one_vector(joining, access, (int32_t)low - REACH))
        low--;
    while (high - low + 1 < most && found[high + 1] && are_in_one_vector(joining, access, (int32_t)high + 1 - REACH))
        high++;

    ir_value next = IR_NONE;
    for (uint32_t word = high + 1; word-- > low;) {
        ir_value *place = &plan->order.items[joining->positions.items[found[word] - 1]];
        plan->next_word[*place] = next;
        joining->joined[*place] = true;
        next = *place;
        *place = IR_NONE;
    }
    plan->order.items[joining->positions.items[start]] = next;
    return high > low;
}

static bool starts_vector(const struct joining *joining, uint32_t index, enum ir_op op)
{
    const ir_value value = access_at(joining, index);
    const struct ir_instruction *access = ir_at(joining->plan->program, value);
    return access->op == op && !joining->joined[value] && may_be_joined(joining, access);
}

/* The words of one texel stand in a row, lowest first, and share their operands. */
static void join_texels(struct plan *plan)
{
    for (uint32_t position = plan->order.count; position-- > 1;) {
        ir_value *later = &plan->order.items[position];
        const struct ir_instruction *word = ir_at(plan->program, *later), *before = ir_at(plan->program, later[-1]);
        if (word->op == IR_TEXEL && before->op == IR_TEXEL && word->operands[0] == before->operands[0]) {
            plan->next_word[later[-1]] = *later;
            *later = IR_NONE;
        }
    }
}

void plan_join_vectors(struct plan *plan, const struct plan_options *options, struct arena *scratch, unsigned *applied)
{
    struct joining joining = { plan, options, { 0 }, ARENA_ARRAY(scratch, bool, plan->program->instructions.count) };
    if (plan->program->module->lookups.count)
        join_texels(plan);
    for (uint32_t position = 0; position < plan->order.count; position++) {
        const struct ir_instruction *instruction = ir_at(plan->program, plan->order.items[position]);
        if (ir_op_is(instruction->op, IR_IS_CONTROL) ||
            (plan_touches_memory(instruction) && !is_constant_texel(plan->program, instruction)))
            LIST_PUSH(scratch, &joining.positions, position);
    }
    for (uint32_t index = 0; index < joining.positions.count; index++)
        if (starts_vector(&joining, index, IR_LOAD) && join_at(&joining, index) &&
            (ir_at(plan->program, access_at(&joining, index))->flags & LOWERED_FROM_STREAM))
            *applied |= PLAN_SORTING;
    for (uint32_t index = joining.positions.count; index-- > 0;)
        if (starts_vector(&joining, index, IR_STORE))
            join_at(&joining, index);

    uint32_t count = 0;
    for (uint32_t position = 0; position < plan->order.count; position++)
        if (plan->order.items[position])
            plan->order.items[count++] = plan->order.items[position];
    plan->order.count = count;
}
