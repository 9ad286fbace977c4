/* Adds instructions and follows their scopes. The algebra is in the rules files. */
#include "compiler/ir/fold.h"
#include "compiler/ir/numbering.h"
#include "compiler/ir/rules.h"
#include "compiler/tuning.h"

enum {
    MAX_RULE_DEPTH = 12, /* bounds the recursion of rules that emit */
};

/* A new instruction with any contents. */
static inline ir_value append(struct ir_builder *builder)
{
    if (builder->program.instructions.count == builder->program.instructions.capacity)
        numbering_make_room(builder);
    struct ir_numbering *numbering = builder->numbering;
    const ir_value value = builder->program.instructions.count++;
    numbering->values[value] = (struct numbered){ .depth = (uint16_t)(numbering->scope_starts.count - 1) };
    return value;
}

void ir_builder_start(struct ir_builder *builder, struct ir_module *module, uint32_t expected, struct arena *arena)
{
    *builder = (struct ir_builder){ .program.module = module, .arena = arena };
    numbering_start(builder, expected);
    const ir_value none = append(builder);
    builder->program.instructions.items[none] = (struct ir_instruction){ .op = IR_NOP };
}

static inline ir_value append_pure(struct ir_builder *builder, const struct key *key)
{
    const ir_value value = append(builder);
    struct ir_instruction *instruction = &builder->program.instructions.items[value];
    *instruction = (struct ir_instruction){ .op = (uint8_t)key->op,
                                            .detail = (uint8_t)key->detail,
                                            .flags = (uint8_t)key->flags,
                                            .maximum = UINT32_MAX,
                                            .operands = { key->a, key->b, key->c },
                                            .immediate = key->immediate,
                                            .line = builder->line };
    if (key->op < IR_FLOAT_ADD || key->op > IR_SIN_PI || key->op == IR_PACK_HALVES)
        ir_set_range(&builder->program, instruction);
    return value;
}

/* Whether the value is in scope, or has now been brought back into it. */
static inline bool is_usable(struct ir_builder *builder, ir_value value)
{
    struct ir_numbering *numbering = builder->numbering;
    if (is_in_scope(numbering, value))
        return true;
    /* A Boolean is cheaper to make again than to keep. */
    if (!builder->revives_from || value < builder->revives_from || is_boolean(builder, value) ||
        builder->program.instructions.count - value > REUSE_ARM_DISTANCE)
        return false;
    uint32_t depth = numbering->scope_starts.count - 1;
    while (numbering->scope_starts.items[depth] > value)
        depth--;
    numbering->values[value].depth = (uint16_t)depth;
    return builder->has_revived = true;
}

static ir_value add_hashed(struct ir_builder *builder, const struct key *key)
{
    ir_value *slot = numbering_slot(builder, key);
    if (*slot != IR_NONE && is_usable(builder, *slot))
        return *slot;
    const ir_value value = append_pure(builder, key);
    if (ir_op_is(key->op, IR_IS_FLOATING)) {
        builder->numbering->values[value].depth = 0;
        builder->program.instructions.items[value].line = 0;
    }
    numbering_fill_slot(builder, slot, value);
    return value;
}

static inline ir_value add_listed(struct ir_builder *builder, const struct key *key)
{
    struct ir_numbering *numbering = builder->numbering;
    const ir_value latest = max_u32(key->a, max_u32(key->b, key->c));
    for (ir_value user = numbering->values[latest].first_user; user; user = numbering->values[user].next_user)
        if (has_key(ir_at(&builder->program, user), key) && is_usable(builder, user))
            return user;
    if (numbering->values[latest].user_count == MAX_LISTED_USERS)
        return add_hashed(builder, key);
    const ir_value value = append_pure(builder, key);
    numbering->values[value].next_user = numbering->values[latest].first_user;
    numbering->values[latest].first_user = value;
    numbering->values[latest].user_count++;
    return value;
}

ir_value ir_constant(struct ir_builder *builder, uint32_t bits)
{
    ir_value *small = bits < SMALL_CONSTANTS ? &builder->numbering->small_constants[bits] : NULL;
    if (small && *small)
        return *small;
    const ir_value value = add_hashed(builder, &(struct key){ .op = IR_CONSTANT, .immediate = bits });
    if (small)
        *small = value;
    return value;
}

static inline ir_value apply_rules(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b, ir_value c)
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

static ir_value compute(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b, ir_value c)
{
    uint32_t first, second;
    a = defined(builder, a);
    if (op != IR_SELECT) {
        b = defined(builder, b);
        const bool constant_a = match_constant(builder, a, &first), constant_b = match_constant(builder, b, &second);
        if (constant_a && (constant_b || b == IR_NONE))
            return ir_constant(builder, ir_fold(op, first, second, 0));
        const ir_value swap = (ir_op_is(op, IR_IS_COMMUTATIVE) & !constant_b & (constant_a | (a > b))) ? a ^ b : 0;
        a ^= swap;
        b ^= swap;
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
    const struct key key = {
        .op = op, .flags = op >= IR_FLOAT_EQUAL ? builder->flags & IR_EXACT : 0, .a = a, .b = b, .c = c
    };
    const ir_value value = add_listed(builder, &key);
    return maximum_of(builder, value) ? value : ir_constant(builder, 0);
}

static void split_offset(struct ir_builder *builder, ir_value *offset, uint32_t *immediate)
{
    ir_value rest;
    uint32_t bits;
    if (match_constant(builder, *offset, &bits) || *offset == IR_NONE) {
        *immediate += bits;
        *offset = ir_constant(builder, 0);
    } else if (match_with_constant(builder, *offset, IR_ADD, &rest, &bits)) {
        *immediate += bits;
        *offset = rest;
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

/* A Boolean phi takes 0 for an undefined operand, since logic on it counts on exactly 0 or 1. Any other phi keeps the
 * undefined operand, which costs no instruction, and so may be any word. */
static void settle_undefined(struct ir_builder *builder, struct ir_instruction *phi, ir_value *a, ir_value *b)
{
    if (op_of(builder, *a) != IR_UNDEFINED && op_of(builder, *b) != IR_UNDEFINED)
        return;
    const bool is_truth = phi->op == IR_LOOP_PHI
                              ? phi->maximum == 1
                              : phi->op == IR_PHI && (is_boolean(builder, *a) || is_boolean(builder, *b));
    if (is_truth) {
        *a = defined(builder, *a);
        *b = defined(builder, *b);
    } else {
        phi->maximum = UINT32_MAX;
        phi->low_zeros = 0;
    }
}

static ir_value add_impure(struct ir_builder *builder, const struct ir_instruction *instruction, ir_value a, ir_value b,
                           ir_value c)
{
    /* Field by field: the caller has often just written them so, and a wide read would wait for that. */
    struct ir_instruction copy = { .op = instruction->op,
                                   .detail = instruction->detail,
                                   .flags = instruction->flags,
                                   .low_zeros = instruction->low_zeros,
                                   .maximum = instruction->maximum,
                                   .immediate = instruction->immediate,
                                   .object = instruction->object,
                                   .line = instruction->line ? instruction->line : builder->line,
                                   .name = instruction->name };
    const ir_value predicate = defined(builder, instruction->operands[IR_PREDICATE]);
    if (ir_is_phi(copy.op)) {
        settle_undefined(builder, &copy, &a, &b);
    } else {
        a = defined(builder, a);
        b = defined(builder, b);
        c = defined(builder, c);
    }
    uint32_t immediate = copy.immediate;
    if (ir_op_is(copy.op, IR_IS_MEMORY))
        split_offset(builder, &a, &immediate);
    else
        follow_scopes(builder, copy.op);
    const ir_value value = append(builder);
    struct ir_instruction *added = &builder->program.instructions.items[value];
    *added = (struct ir_instruction){ copy.op,        copy.detail,  copy.flags,
                                      copy.low_zeros, copy.maximum, { a, b, c, predicate },
                                      immediate,      copy.object,  copy.line,
                                      copy.name };
    if (copy.op != IR_STORE)
        ir_set_range(&builder->program, added);
    return value;
}

ir_value ir_add_like(struct ir_builder *builder, const struct ir_instruction *instruction, ir_value a, ir_value b,
                     ir_value c)
{
    const unsigned op = instruction->op;
    if (!ir_op_is(op, IR_IS_PURE))
        return add_impure(builder, instruction, a, b, c);
    if (op == IR_CONSTANT)
        return ir_constant(builder, instruction->immediate);
    const uint32_t line = builder->line, name = instruction->name, first_new = builder->program.instructions.count;
    const uint8_t flags = builder->flags;
    builder->line = instruction->line ? instruction->line : line;
    builder->flags = instruction->flags;
    const ir_value value =
        ir_is_computation(op)
            ? compute(builder, op, a, b, c)
            : add_hashed(builder,
                         &(struct key){ .op = op, .detail = instruction->detail, .immediate = instruction->immediate });
    builder->line = line;
    builder->flags = flags;
    if (value >= first_new && op_of(builder, value) != IR_CONSTANT)
        builder->program.instructions.items[value].name = name;
    return value;
}

ir_value ir_add(struct ir_builder *builder, const struct ir_instruction *instruction)
{
    return ir_add_like(builder, instruction, instruction->operands[0], instruction->operands[1],
                       instruction->operands[2]);
}

ir_value ir_emit(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b, ir_value c)
{
    if (ir_is_computation(op))
        return compute(builder, op, a, b, c);
    return ir_add_like(builder, &(struct ir_instruction){ .op = (uint8_t)op, .flags = builder->flags }, a, b, c);
}

ir_value ir_not(struct ir_builder *builder, ir_value boolean)
{
    return emit_with_constant(builder, IR_XOR, boolean, 1);
}

void ir_flatten_if(struct ir_builder *builder, ir_value at_if, ir_value at_else)
{
    struct ir_numbering *numbering = builder->numbering;
    follow_scopes(builder, IR_END_IF);
    builder->program.instructions.items[at_if] = (struct ir_instruction){ .op = IR_NOP };
    builder->program.instructions.items[at_else] = (struct ir_instruction){ .op = IR_NOP };
    for (ir_value value = at_if; value < builder->program.instructions.count; value++)
        numbering->values[value].depth =
            (uint16_t)min_u32(numbering->values[value].depth, numbering->scope_starts.count - 1);
}

bool ir_is_in_scope(const struct ir_builder *builder, ir_value value)
{
    return is_in_scope(builder->numbering, value);
}

void ir_set_next(struct ir_builder *builder, ir_value loop_phi, ir_value next)
{
    if (low_zeros_of(builder, loop_phi) != 0 || maximum_of(builder, loop_phi) != UINT32_MAX)
        next = defined(builder, next);
    builder->program.instructions.items[loop_phi].operands[1] = next;
}

void ir_give_name(struct ir_builder *builder, ir_value value, uint32_t object)
{
    struct ir_instruction *maker = &builder->program.instructions.items[value];
    if (maker->name == 0 && !ir_op_is(maker->op, IR_IS_FLOATING) && builder->program.module->objects.items[object].name)
        maker->name = object;
}
