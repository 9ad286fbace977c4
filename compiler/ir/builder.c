/* The builder's scopes and value numbering. The algebra is in the rules files. */
#include "compiler/ir/fold.h"
#include "compiler/ir/rules.h"

enum {
    MAX_RULE_DEPTH = 12, /* bounds the recursion of rules that emit */
    SMALL_CONSTANTS = 64,
    FIRST_SLOTS = 128,
};

/* A pure value, with how deep the scope that made it lay. */
struct slot {
    ir_value value;
    uint16_t depth, tag;
};

struct ir_numbering {
    struct slot *slots;
    uint32_t slot_mask, slots_used;
    index_list scope_starts; /* the first instruction of each open scope, the whole program included */
    uint32_t rule_depth;
    ir_value small_constants[SMALL_CONSTANTS];
};

void ir_builder_start(struct ir_builder *builder, struct ir_module *module, uint32_t expected, struct arena *arena)
{
    struct ir_numbering *numbering = ARENA_NEW(arena, struct ir_numbering);
    numbering->slot_mask = (2u << highest_bit(max_u32(expected, FIRST_SLOTS - 1))) - 1;
    numbering->slots = ARENA_ARRAY(arena, struct slot, numbering->slot_mask + 1);
    LIST_PUSH(arena, &numbering->scope_starts, 0);
    *builder = (struct ir_builder){ .program.module = module, .arena = arena, .numbering = numbering };
    LIST_RESERVE(arena, &builder->program.instructions, expected + 1);
    LIST_PUSH(arena, &builder->program.instructions, (struct ir_instruction){ .op = IR_NOP });
}

static uint32_t hash_of(const struct ir_instruction *instruction)
{
    const uint32_t mixed = instruction->op * 0x27d4eb2fu + instruction->operands[0] * 0x9e3779b1u +
                           instruction->operands[1] * 0x85ebca6bu + instruction->operands[2] * 0xc2b2ae35u +
                           (instruction->immediate ^ instruction->immediate >> 15) * 0x165667b1u;
    return (mixed ^ mixed >> 16) * 0x2c1b3c6du >> 7 ^ mixed << 25;
}

static bool is_same(const struct ir_instruction *a, const struct ir_instruction *b)
{
    return a->op == b->op && a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1] &&
           a->operands[2] == b->operands[2] && a->immediate == b->immediate && a->detail == b->detail &&
           a->flags == b->flags;
}

static bool is_in_scope(const struct ir_numbering *numbering, struct slot slot)
{
    return slot.depth < numbering->scope_starts.count && numbering->scope_starts.items[slot.depth] <= slot.value;
}

/* The slot that holds an equal instruction, in scope or not; or else an empty one. */
static inline struct slot *find_slot(const struct ir_builder *builder, const struct ir_instruction *instruction)
{
    const struct ir_numbering *numbering = builder->numbering;
    const uint32_t hash = hash_of(instruction);
    const uint16_t tag = (uint16_t)(hash >> 16);
    for (uint32_t index = hash;; index++) {
        struct slot *slot = &numbering->slots[index & numbering->slot_mask];
        if (slot->value == IR_NONE)
            slot->tag = tag;
        else if (slot->tag != tag || !is_same(ir_at(&builder->program, slot->value), instruction))
            continue;
        return slot;
    }
}

static void grow_slots(struct ir_builder *builder)
{
    struct ir_numbering *numbering = builder->numbering;
    const struct slot *old = numbering->slots;
    const uint32_t old_count = numbering->slot_mask + 1;
    numbering->slots = ARENA_ARRAY(builder->arena, struct slot, 4 * (size_t)old_count);
    numbering->slot_mask = 4 * old_count - 1;
    numbering->slots_used = 0;
    for (uint32_t i = 0; i < old_count; i++) {
        if (old[i].value != IR_NONE && is_in_scope(numbering, old[i])) {
            *find_slot(builder, ir_at(&builder->program, old[i].value)) = old[i];
            numbering->slots_used++;
        }
    }
}

static inline void set_range(const struct ir_program *program, struct ir_instruction *instruction)
{
    const struct ir_range operands[3] = { ir_range_at(program, instruction->operands[0]),
                                          ir_range_at(program, instruction->operands[1]),
                                          ir_range_at(program, instruction->operands[2]) };
    const struct ir_range range = ir_range_of(program, instruction, operands);
    instruction->maximum = range.maximum;
    instruction->low_zeros = (uint8_t)range.low_zeros;
}

static inline ir_value append(struct ir_builder *builder, const struct ir_instruction *instruction)
{
    *LIST_ADD(builder->arena, &builder->program.instructions) = *instruction;
    return builder->program.instructions.count - 1;
}

static ir_value add_numbered(struct ir_builder *builder, struct ir_instruction *instruction)
{
    struct ir_numbering *numbering = builder->numbering;
    struct slot *slot = find_slot(builder, instruction);
    if (slot->value != IR_NONE && is_in_scope(numbering, *slot))
        return slot->value;
    const bool floating = ir_op_is(instruction->op, IR_IS_FLOATING);
    set_range(&builder->program, instruction);
    if (instruction->maximum == 0 && !floating)
        return ir_constant(builder, 0);
    const ir_value value = append(builder, instruction);
    numbering->slots_used += slot->value == IR_NONE;
    slot->value = value;
    slot->depth = (uint16_t)(floating ? 0 : numbering->scope_starts.count - 1);
    if (numbering->slots_used > numbering->slot_mask / 4 * 3)
        grow_slots(builder);
    return value;
}

ir_value ir_constant(struct ir_builder *builder, uint32_t bits)
{
    ir_value *small = bits < SMALL_CONSTANTS ? &builder->numbering->small_constants[bits] : NULL;
    if (small && *small)
        return *small;
    struct ir_instruction constant = { .op = IR_CONSTANT, .immediate = bits };
    const ir_value value = add_numbered(builder, &constant);
    if (small)
        *small = value;
    return value;
}

static ir_value apply_rules(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b, ir_value c)
{
    if (op == IR_SELECT)
        return ir_simplify_select(builder, a, b, c);
    if (op >= IR_FLOAT_EQUAL)
        return ir_simplify_float(builder, op, a, b);
    if (op >= IR_EQUAL)
        return ir_simplify_comparison(builder, op, a, b);
    if (op >= IR_AND && op <= IR_XOR)
        return ir_simplify_bitwise(builder, op, a, b);
    if (op >= IR_SHIFT_LEFT && op <= IR_ROTATE_RIGHT)
        return ir_simplify_shift(builder, op, a, b);
    return ir_simplify_arithmetic(builder, op, a, b);
}

static inline ir_value defined(struct ir_builder *builder, ir_value value)
{
    return op_of(builder, value) == IR_UNDEFINED ? ir_constant(builder, 0) : value;
}

static bool is_computation(unsigned op)
{
    return op >= IR_ADD && op <= IR_SIN_PI;
}

static ir_value compute(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b, ir_value c)
{
    uint32_t first, second;
    a = defined(builder, a);
    if (op != IR_SELECT) {
        b = defined(builder, b);
        const bool constant_a = match_constant(builder, a, &first), constant_b = match_constant(builder, b, &second);
        if (constant_a && (constant_b || b == IR_NONE))
            return ir_constant(builder, ir_fold(op, first, second, 0));
        if (ir_op_is(op, IR_IS_COMMUTATIVE) && !constant_b && (constant_a || a > b)) {
            const ir_value swapped = a;
            a = b;
            b = swapped;
        }
    }
    struct ir_numbering *numbering = builder->numbering;
    if (numbering->rule_depth < MAX_RULE_DEPTH) {
        numbering->rule_depth++;
        const ir_value simpler = apply_rules(builder, op, a, b, c);
        numbering->rule_depth--;
        if (simpler != IR_NONE)
            return simpler;
    } else if (op >= IR_SHIFT_LEFT && op <= IR_ROTATE_RIGHT && match_constant(builder, b, &second)) {
        /* The rules count on a constant count being from 1 to 31. */
        if (second % 32 == 0)
            return a;
        b = ir_constant(builder, second % 32);
    }
    struct ir_instruction instruction = { .op = (uint8_t)op,
                                          .flags = op >= IR_FLOAT_EQUAL ? builder->flags & IR_EXACT : 0,
                                          .operands = { a, b, c },
                                          .line = builder->line };
    return add_numbered(builder, &instruction);
}

static void split_offset(struct ir_builder *builder, struct ir_instruction *access)
{
    ir_value rest;
    uint32_t bits;
    if (match_constant(builder, access->operands[0], &bits) || access->operands[0] == IR_NONE) {
        access->immediate += bits;
        access->operands[0] = ir_constant(builder, 0);
    } else if (match_with_constant(builder, access->operands[0], IR_ADD, &rest, &bits)) {
        access->immediate += bits;
        access->operands[0] = rest;
    }
}

static void follow_scopes(struct ir_builder *builder, unsigned op)
{
    index_list *starts = &builder->numbering->scope_starts;
    if ((op == IR_ELSE || op == IR_END_IF || op == IR_END_LOOP) && starts->count > 1)
        starts->count--;
    if (op == IR_IF || op == IR_ELSE || op == IR_LOOP)
        LIST_PUSH(builder->arena, starts, builder->program.instructions.count);
}

static ir_value add_computation(struct ir_builder *builder, const struct ir_instruction *instruction)
{
    const uint32_t line = builder->line, name = instruction->name, first_new = builder->program.instructions.count;
    const uint8_t flags = builder->flags;
    builder->line = instruction->line ? instruction->line : line;
    builder->flags = instruction->flags;
    const ir_value value =
        compute(builder, instruction->op, instruction->operands[0], instruction->operands[1], instruction->operands[2]);
    builder->line = line;
    builder->flags = flags;
    if (value >= first_new && op_of(builder, value) != IR_CONSTANT)
        builder->program.instructions.items[value].name = name;
    return value;
}

ir_value ir_add(struct ir_builder *builder, const struct ir_instruction *instruction)
{
    const unsigned op = instruction->op;
    if (is_computation(op))
        return add_computation(builder, instruction);
    if (op == IR_CONSTANT)
        return ir_constant(builder, instruction->immediate);
    struct ir_instruction copy = *instruction;
    if (copy.line == 0)
        copy.line = builder->line;
    if (ir_op_is(op, IR_IS_PURE)) {
        copy.flags = 0;
        return add_numbered(builder, &copy);
    }
    for (unsigned i = 0; i < IR_MAX_OPERANDS && !ir_is_phi(op); i++)
        copy.operands[i] = defined(builder, copy.operands[i]);
    if (ir_op_is(op, IR_IS_MEMORY))
        split_offset(builder, &copy);
    else
        follow_scopes(builder, op);
    set_range(&builder->program, &copy);
    return append(builder, &copy);
}

ir_value ir_emit(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b, ir_value c)
{
    if (is_computation(op))
        return compute(builder, op, a, b, c);
    const struct ir_instruction instruction = { .op = (uint8_t)op, .flags = builder->flags, .operands = { a, b, c } };
    return ir_add(builder, &instruction);
}

ir_value ir_not(struct ir_builder *builder, ir_value boolean)
{
    return emit_with_constant(builder, IR_XOR, boolean, 1);
}

void ir_flatten_if(struct ir_builder *builder, ir_value at_if, ir_value at_else)
{
    follow_scopes(builder, IR_END_IF);
    builder->program.instructions.items[at_if] = (struct ir_instruction){ .op = IR_NOP };
    builder->program.instructions.items[at_else] = (struct ir_instruction){ .op = IR_NOP };
}

bool ir_is_in_scope(const struct ir_builder *builder, ir_value value, uint32_t depth)
{
    return is_in_scope(builder->numbering, (struct slot){ .value = value, .depth = (uint16_t)depth });
}

void ir_set_next(struct ir_builder *builder, ir_value loop_phi, ir_value next)
{
    builder->program.instructions.items[loop_phi].operands[1] = next;
}
