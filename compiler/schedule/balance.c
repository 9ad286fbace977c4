/* Most operations run only on the add ALU, so code that shifts or sorts leaves the mul ALU idle. Some have an equal
 * that the mul ALU can run, and that is worth taking there even if it is two operations:
 *
 *     low  = min a, b                low = min a, b ;  sum  = add a, b
 *     high = max a, b                x   = xor y, z ;  high = sub sum, low
 *     x    = xor y, z                u   = shr y, 3 ;  w    = umul24 v, 512
 *     u    = shr y, 3
 *     w    = shl v, 9
 *
 * The walk keeps the add ALU's `lead`: how many more of the recent operations need that ALU than can do without it.
 * An operation is replaced only out of that lead, so code that is balanced stays as it is. */
#include "compiler/schedule/balance.h"

#include "compiler/tuning.h"

enum {
    PRODUCT_BITS = 24, /* of each factor of a umul24 */
};

struct balancer {
    struct vir_program *program;
    const bool *may_be_unset; /* by value */
    struct vir_block *block;
    int32_t lead;
};

/* What the instruction adds to the add ALU's lead. */
static int32_t lead_of(const struct vir_program *program, const struct vir_instruction *instruction)
{
    if (instruction->kind == VIR_ALU)
        return target_alus(program->target, instruction->op, instruction->operands[0].unpack) == QPU_ON_ADD ? 1 : -1;
    if (instruction->kind == VIR_MULTIPLY)
        return -2;
    return instruction->kind == VIR_LOOKUP ? -1 - (int32_t)vir_data_count(instruction) : 0;
}

static bool is_plain(const struct vir_instruction *instruction)
{
    return instruction->kind == VIR_ALU && instruction->result_count == 1 && instruction->condition == QPU_ALWAYS &&
           instruction->flags == QPU_FLAGS_NONE && instruction->operands[0].kind == VIR_VALUE;
}

/* The shift as a product. One umul24 will do if the shift drops all the bits that it does not read. */
static void multiply_for_shift(struct balancer *balancer, struct vir_instruction *shift)
{
    struct vir_program *program = balancer->program;
    /* The model takes a product as unset from the lowest unset bit up, which a shift need not be. */
    if (vir_small_immediate(program, shift->operands[1]) < 0 || balancer->may_be_unset[shift->operands[0].index])
        return;
    const uint32_t count = program->uniforms.items[shift->operands[1].index].addend % 32;
    const bool needs_two = count < 32 - PRODUCT_BITS || count >= PRODUCT_BITS;
    if (balancer->lead < (needs_two ? BALANCE_LEAD_FOR_TWO : BALANCE_LEAD_FOR_ONE))
        return;
    shift->kind = needs_two ? VIR_MULTIPLY : VIR_ALU;
    shift->op = needs_two ? QPU_OP_NOP : QPU_OP_UMUL24;
    shift->operands[1] = vir_constant(program, 1u << count);
}

static unsigned opposite_extreme(unsigned op)
{
    static const uint8_t pairs[][2] = { { QPU_OP_MIN, QPU_OP_MAX }, { QPU_OP_UMIN, QPU_OP_UMAX } };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == op || pairs[i][1] == op)
            return pairs[i][pairs[i][0] == op];
    return QPU_OP_NOP;
}

static bool is_same(struct vir_operand a, struct vir_operand b)
{
    return a.kind == b.kind && a.index == b.index;
}

/* The recent instruction that gives the other extreme of the same two words, or NULL. */
static const struct vir_instruction *find_other_extreme(const struct balancer *balancer,
                                                        const struct vir_instruction *extreme)
{
    const unsigned wanted = opposite_extreme(extreme->op);
    const uint32_t count = balancer->block->instructions.count;
    for (uint32_t back = 1; wanted != QPU_OP_NOP && back <= min_u32(count, BALANCE_REACH); back++) {
        const struct vir_instruction *other = &balancer->block->instructions.items[count - back];
        if (other->op == wanted && is_plain(other) && is_same(other->operands[0], extreme->operands[0]) &&
            is_same(other->operands[1], extreme->operands[1]))
            return other;
    }
    return NULL;
}

static void add(struct balancer *balancer, const struct vir_instruction *instruction)
{
    const int32_t lead = balancer->lead + lead_of(balancer->program, instruction);
    balancer->lead = lead < -BALANCE_MEMORY ? -BALANCE_MEMORY : lead > BALANCE_MEMORY ? BALANCE_MEMORY : lead;
    *LIST_ADD(balancer->program->arena, &balancer->block->instructions) = *instruction;
}

/* The greater of two words is their sum less the smaller, and the other way round. */
static void subtract_for_extreme(struct balancer *balancer, struct vir_instruction *extreme)
{
    const struct vir_instruction *other = find_other_extreme(balancer, extreme);
    if (!other || balancer->lead < BALANCE_LEAD_FOR_TWO)
        return;
    struct vir_instruction sum = *extreme;
    sum.op = QPU_OP_ADD;
    sum.result = vir_add_value(balancer->program, extreme->line, 0);
    extreme->op = QPU_OP_SUB;
    extreme->operands[0] = vir_value_operand(sum.result);
    extreme->operands[1] = vir_value_operand(other->result);
    add(balancer, &sum);
}

static bool has_equal(const struct vir_instruction *instruction)
{
    return (instruction->op == QPU_OP_SHL || opposite_extreme(instruction->op) != QPU_OP_NOP) && is_plain(instruction);
}

/* Whether the block as a whole is held up by the add ALU, and has anything that could be replaced. */
static bool is_lopsided(const struct vir_program *program, const struct vir_block *block)
{
    int32_t lead = 0;
    bool any = false;
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        lead += lead_of(program, &block->instructions.items[i]);
        any |= has_equal(&block->instructions.items[i]);
    }
    return any && lead >= BALANCE_LEAD_OF_BLOCK;
}

static void balance_block(struct balancer *balancer)
{
    const struct vir_block old = *balancer->block;
    balancer->block->instructions.count = balancer->block->instructions.capacity = 0;
    LIST_RESERVE(balancer->program->arena, &balancer->block->instructions, old.instructions.count * 3 / 2);
    for (uint32_t i = 0; i < old.instructions.count; i++) {
        struct vir_instruction *instruction = &old.instructions.items[i];
        if (has_equal(instruction))
            (instruction->op == QPU_OP_SHL ? multiply_for_shift : subtract_for_extreme)(balancer, instruction);
        add(balancer, instruction);
    }
}

void schedule_balance(struct vir_program *program, struct arena *scratch)
{
    const bool *may_be_unset = NULL;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        struct vir_block *block = &program->blocks.items[index];
        if (!is_lopsided(program, block))
            continue;
        may_be_unset = may_be_unset ? may_be_unset : vir_find_unset(program, scratch);
        balance_block(&(struct balancer){ .program = program, .may_be_unset = may_be_unset, .block = block });
    }
}
