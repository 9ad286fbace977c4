/* Selects the instructions that compute words. */
#include "compiler/select/selection.h"
#include "compiler/tuning.h"

static const uint8_t direct_ops[IR_OP_COUNT] = {
    [IR_LANE] = QPU_OP_EIDX,
    [IR_THREAD_INDEX] = QPU_OP_TIDX,
    [IR_ADD] = QPU_OP_ADD,
    [IR_SUBTRACT] = QPU_OP_SUB,
    [IR_MULTIPLY_24] = QPU_OP_UMUL24,
    [IR_AND] = QPU_OP_AND,
    [IR_OR] = QPU_OP_OR,
    [IR_XOR] = QPU_OP_XOR,
    [IR_SHIFT_LEFT] = QPU_OP_SHL,
    [IR_SHIFT_RIGHT] = QPU_OP_SHR,
    [IR_SHIFT_RIGHT_SIGNED] = QPU_OP_ASR,
    [IR_ROTATE_RIGHT] = QPU_OP_ROR,
    [IR_MIN_SIGNED] = QPU_OP_MIN,
    [IR_MAX_SIGNED] = QPU_OP_MAX,
    [IR_MIN_UNSIGNED] = QPU_OP_UMIN,
    [IR_MAX_UNSIGNED] = QPU_OP_UMAX,
    [IR_LEADING_ZEROS] = QPU_OP_CLZ,
    [IR_FLOAT_ADD] = QPU_OP_FADD,
    [IR_FLOAT_SUBTRACT] = QPU_OP_FSUB,
    [IR_FLOAT_MULTIPLY] = QPU_OP_FMUL,
    [IR_FLOAT_MIN] = QPU_OP_FMIN,
    [IR_FLOAT_MAX] = QPU_OP_FMAX,
    [IR_FLOAT_ROUND] = QPU_OP_FROUND,
    [IR_FLOAT_TRUNCATE] = QPU_OP_FTRUNC,
    [IR_FLOAT_FLOOR] = QPU_OP_FFLOOR,
    [IR_FLOAT_CEILING] = QPU_OP_FCEIL,
    [IR_FLOAT_TO_SIGNED] = QPU_OP_FTOIZ,
    [IR_FLOAT_TO_UNSIGNED] = QPU_OP_FTOUZ,
    [IR_FLOAT_TO_SIGNED_NEAREST] = QPU_OP_FTOIN,
    [IR_SIGNED_TO_FLOAT] = QPU_OP_ITOF,
    [IR_UNSIGNED_TO_FLOAT] = QPU_OP_UTOF,
    [IR_PACK_HALVES] = QPU_OP_VFPACK,
    [IR_RECIPROCAL] = QPU_OP_RECIP,
    [IR_RECIPROCAL_ROOT] = QPU_OP_RSQRT,
    [IR_EXP2] = QPU_OP_EXP,
    [IR_LOG2] = QPU_OP_LOG,
    [IR_SIN_PI] = QPU_OP_SIN,
    [IR_SHUFFLE] = QPU_OP_SHUFFLE,
    [IR_LANE_ROTATE] = QPU_OP_ROT,
};

static enum qpu_unpack modifier_of(unsigned op)
{
    return op == IR_FLOAT_ABSOLUTE     ? QPU_UNPACK_ABS
           : op == IR_UNPACK_LOW_HALF  ? QPU_UNPACK_L
           : op == IR_UNPACK_HIGH_HALF ? QPU_UNPACK_H
                                       : QPU_UNPACK_NONE;
}

struct vir_operand select_float_operand(struct selection *selection, ir_value value)
{
    const struct ir_instruction *instruction = ir_at(selection->program, value);
    const enum qpu_unpack modifier = modifier_of(instruction->op);
    struct vir_operand operand = select_word_of(selection, modifier ? instruction->operands[0] : value);
    operand.unpack = (uint8_t)modifier;
    return operand;
}

static struct vir_operand emit_with(struct selection *selection, enum qpu_op op, struct vir_operand a, uint32_t bits)
{
    return select_emit_alu(selection, op, a, vir_constant(selection->vir, bits));
}

/* The count from -16 to 15 that is the same mod 32, which is always a small immediate. */
static uint32_t shift_count(uint32_t count)
{
    return ((count & 31) ^ 16) - 16;
}

/* A modified move needs neither a uniform nor the signal field. */
static struct vir_operand emit_modified(struct selection *selection, enum qpu_op move, struct vir_operand a,
                                        enum qpu_unpack modifier)
{
    a.unpack = (uint8_t)modifier;
    return select_emit_alu(selection, move, a, no_operand);
}

static struct vir_operand emit_shift(struct selection *selection, enum qpu_op op, struct vir_operand a, uint32_t count)
{
    if (selection->vir->target->moves_modify && count == 16 && op == QPU_OP_SHR)
        return emit_modified(selection, QPU_OP_MOV, a, QPU_UNPACK_UH);
    return emit_with(selection, op, a, shift_count(count));
}

static struct vir_operand emit_mask(struct selection *selection, struct vir_operand a, uint32_t mask)
{
    if (selection->vir->target->moves_modify && mask == 0xffff)
        return emit_modified(selection, QPU_OP_MOV, a, QPU_UNPACK_UL);
    return emit_with(selection, QPU_OP_AND, a, mask);
}

static struct vir_operand payload_field(struct selection *selection, uint32_t payload, uint32_t low, uint32_t width)
{
    struct vir_operand field = vir_value_operand(payload);
    if (low)
        field = emit_shift(selection, QPU_OP_SHR, field, low);
    return low + width < 32 ? emit_mask(selection, field, (1u << width) - 1) : field;
}

static uint32_t bits_of_index(const struct selection *selection)
{
    return highest_bit(max_u32(ir_invocations(selection->program->module), 64) - 1) + 1;
}

/* The slot of shared memory, shifted left by `count`. It is masked where it lies, which saves one shift. */
static struct vir_operand select_scaled_slot(struct selection *selection, uint32_t count)
{
    const uint32_t mask = (UINT32_MAX >> bits_of_index(selection)) & ~UINT32_C(0xffff);
    return emit_shift(selection, QPU_OP_SHR, emit_mask(selection, vir_value_operand(selection->payload_index), mask),
                      16 - count);
}

static struct vir_operand select_payload(struct selection *selection, const struct ir_instruction *instruction)
{
    const uint32_t index_bits = bits_of_index(selection);
    if (instruction->op == IR_LOCAL_INDEX)
        return payload_field(selection, selection->payload_index, 32 - index_bits, index_bits);
    if (instruction->op == IR_SHARED_SLOT)
        return payload_field(selection, selection->payload_index, 16, 16 - index_bits);
    return payload_field(selection, instruction->immediate == 2 ? selection->payload_index : selection->payload_group,
                         instruction->immediate == 1 ? 16 : 0, 16);
}

static struct vir_operand emit_conditional(struct selection *selection, struct vir_instruction write, ir_value test,
                                           bool when_true, struct vir_operand old)
{
    write.operands[VIR_OLD] = select_in_register(selection, old);
    const enum qpu_condition condition = select_condition_of(selection, test);
    write.condition = (uint8_t)(when_true ? condition : opposite(condition));
    return select_emit(selection, write);
}

const struct vir_instruction *select_foldable_maker(const struct selection *selection, ir_value value,
                                                    struct vir_operand word)
{
    const struct vir_instruction *maker = select_maker_of(selection, word);
    if (!maker || selection->values[value].use_count != 1 || (qpu_ops[maker->op].properties & QPU_OP_IS_SFU) ||
        maker->op == QPU_OP_UMUL24)
        return NULL;
    const uint32_t distance = select_open_block(selection)->instructions.count - selection->makers.items[word.index];
    return distance <= SELECT_FOLDING_DISTANCE ? maker : NULL;
}

/* How much is gained by making the side of a SELECT the old value, whose register the result takes over. */
static int merit_as_old(const struct selection *selection, ir_value value, struct vir_operand word)
{
    const unsigned op = ir_at(selection->program, value)->op;
    const struct select_value *selected = &selection->values[value];
    const bool invariant =
        selection->vir->blocks.items[selected->block].loop_depth < select_open_block(selection)->loop_depth;
    if (word.kind != VIR_VALUE)
        return 0;
    if (selected->last_use > selection->position || (invariant && op != IR_EXIT))
        return op == IR_LOOP_PHI ? 1 : -1;
    return op == IR_LOOP_PHI                               ? 5
           : select_foldable_maker(selection, value, word) ? 2
           : op == IR_SELECT || ir_is_phi(op)              ? 4
                                                           : 3;
}

static struct vir_operand select_choice(struct selection *selection, const struct ir_instruction *instruction)
{
    const ir_value *sides = &instruction->operands[1];
    struct vir_operand words[2];
    for (uint32_t i = 0; i < 2; i++)
        words[i] = select_word_of(selection, sides[i]);
    const bool old = merit_as_old(selection, sides[1], words[1]) >= merit_as_old(selection, sides[0], words[0]);
    const struct vir_instruction *maker = select_foldable_maker(selection, sides[!old], words[!old]);
    return emit_conditional(selection, maker ? *maker : select_make_alu(selection, QPU_OP_MOV, words[!old], no_operand),
                            instruction->operands[0], old, words[old]);
}

static struct vir_operand select_sum(struct selection *selection, const struct ir_instruction *instruction)
{
    const enum qpu_op op = (enum qpu_op)direct_ops[instruction->op];
    const bool swapped = op == QPU_OP_ADD && selection->values[instruction->operands[1]].boolean == BOOLEAN_NONE &&
                         selection->values[instruction->operands[0]].boolean != BOOLEAN_NONE;
    const ir_value b = instruction->operands[!swapped];
    struct vir_operand first = select_word_of(selection, instruction->operands[swapped]);
    if (selection->values[b].boolean != BOOLEAN_NONE) {
        first = select_in_register(selection, first);
        return emit_conditional(selection, select_make_alu(selection, op, first, vir_constant(selection->vir, 1)), b,
                                true, first);
    }
    if (op == QPU_OP_ADD && first.kind == VIR_UNIFORM && ir_at(selection->program, b)->op == IR_CONSTANT) {
        struct kernel_uniform sum = selection->vir->uniforms.items[first.index];
        sum.addend += ir_at(selection->program, b)->immediate;
        return vir_uniform(selection->vir, sum);
    }
    if (op == QPU_OP_ADD && ir_is_constant(selection->program, b, 16))
        return emit_with(selection, QPU_OP_SUB, first, (uint32_t)-16);
    return select_emit_alu(selection, op, first, select_word_of(selection, b));
}

/* Most ops run only on the add ALU. Where one equals an op that the mul ALU has too, takes that. */
static struct vir_operand select_bitwise(struct selection *selection, const struct ir_instruction *instruction)
{
    const struct ir_instruction *a = ir_at(selection->program, instruction->operands[0]);
    const struct ir_instruction *b = ir_at(selection->program, instruction->operands[1]);
    const enum qpu_op op = (enum qpu_op)direct_ops[instruction->op];
    const struct vir_operand first = select_word_of(selection, instruction->operands[0]);
    if (b->op == IR_CONSTANT && instruction->op >= IR_SHIFT_LEFT) {
        if (op == QPU_OP_SHL && a->op == IR_SHARED_SLOT && b->immediate < 16)
            return select_scaled_slot(selection, b->immediate);
        if (op == QPU_OP_SHL && b->immediate == 1)
            return select_emit_alu(selection, QPU_OP_ADD, first, first);
        if (op == QPU_OP_SHL && b->immediate < 4 && a->maximum < 1u << 24)
            return emit_with(selection, QPU_OP_UMUL24, first, 1u << b->immediate);
        return emit_shift(selection, op, first, b->immediate);
    }
    if (b->op == IR_CONSTANT && op == QPU_OP_AND)
        return emit_mask(selection, first, b->immediate);
    const struct vir_operand second = select_word_of(selection, instruction->operands[1]);
    if (op == QPU_OP_XOR && b->op == IR_CONSTANT && b->immediate == UINT32_MAX)
        return select_emit_alu(selection, QPU_OP_SUB, second, first);
    const bool disjoint = !((uint64_t)a->maximum >> b->low_zeros) || !((uint64_t)b->maximum >> a->low_zeros);
    return select_emit_alu(selection, (op == QPU_OP_OR || op == QPU_OP_XOR) && disjoint ? QPU_OP_ADD : op, first,
                           second);
}

/* The rotate signal turns the other way from IR_LANE_ROTATE. */
static struct vir_operand select_rotate_signal(struct selection *selection, const struct ir_instruction *instruction)
{
    const struct ir_instruction *count = ir_at(selection->program, instruction->operands[1]);
    struct vir_instruction rotation = { .kind = VIR_ROTATE, .result_count = 1 };
    rotation.operands[0] = select_word_of(selection, instruction->operands[0]);
    if (count->op == IR_CONSTANT && count->immediate % QPU_LANES == 0)
        return rotation.operands[0];
    if (count->op == IR_CONSTANT) {
        rotation.operands[1] = vir_constant(selection->vir, (0 - count->immediate) % QPU_LANES);
    } else {
        const struct vir_operand word = select_word_of(selection, instruction->operands[1]);
        rotation.operands[1] =
            emit_with(selection, QPU_OP_AND, select_emit_alu(selection, QPU_OP_NEG, word, no_operand), QPU_LANES - 1);
    }
    return select_emit(selection, rotation);
}

static struct vir_operand select_ballot(struct selection *selection, const struct ir_instruction *instruction)
{
    const struct vir_operand votes =
        select_in_register(selection, select_truth_of(selection, instruction->operands[0]));
    struct vir_instruction ballot = select_make_alu(selection, QPU_OP_BALLOT, votes, no_operand);
    if (ir_invocations(selection->program->module) % 4 != 0) {
        /* Whether the padding lanes of a partly live quad vote is not known, so a condition keeps them out. */
        select_emit(selection, (struct vir_instruction){ .op = QPU_OP_MSF, .flags = QPU_PUSH_Z });
        selection->a = (struct select_flag){ IR_NONE, false };
        ballot.condition = QPU_IF_NOT_A;
    }
    return select_emit(selection, ballot);
}

static struct vir_operand select_direct(struct selection *selection, const struct ir_instruction *instruction)
{
    const bool takes_modifiers = instruction->op >= IR_FLOAT_ADD && instruction->op <= IR_FLOAT_MAX;
    struct vir_operand operands[2] = { no_operand, no_operand };
    for (uint32_t i = 0; i < ir_ops[instruction->op].operand_count; i++)
        operands[i] = takes_modifiers ? select_float_operand(selection, instruction->operands[i])
                                      : select_word_of(selection, instruction->operands[i]);
    struct vir_instruction alu =
        select_make_alu(selection, (enum qpu_op)direct_ops[instruction->op], operands[0], operands[1]);
    if (instruction->op == IR_MULTIPLY)
        alu.kind = VIR_MULTIPLY;
    else if (instruction->op == IR_LANE_ZERO)
        alu.kind = VIR_BROADCAST;
    return select_emit(selection, alu);
}

/* What a clamping move makes of a NaN is not known, so an exact operation never becomes one. */
static struct vir_operand select_bound(struct selection *selection, const struct ir_instruction *instruction)
{
    const struct ir_program *program = selection->program;
    const struct ir_instruction *inner = ir_at(program, instruction->operands[0]);
    if (!selection->vir->target->moves_modify || (instruction->flags & IR_EXACT) || modifier_of(inner->op))
        return select_direct(selection, instruction);
    const struct vir_operand word = select_word_of(selection, instruction->operands[0]);
    if (instruction->op == IR_FLOAT_MAX && ir_is_constant(program, instruction->operands[1], 0))
        return emit_modified(selection, QPU_OP_FMOV, word, QPU_UNPACK_MAX0);
    const struct vir_instruction *maker = select_foldable_maker(selection, instruction->operands[0], word);
    if (instruction->op == IR_FLOAT_MIN && ir_is_constant(program, instruction->operands[1], float_to_bits(1.0f)) &&
        maker && maker->operands[0].unpack == QPU_UNPACK_MAX0)
        return emit_modified(selection, QPU_OP_FMOV, maker->operands[0], QPU_UNPACK_SAT);
    return select_direct(selection, instruction);
}

static struct vir_operand select_word(struct selection *selection, ir_value value)
{
    const struct ir_instruction *instruction = ir_at(selection->program, value);
    switch (instruction->op) {
    case IR_LOCAL_INDEX:
    case IR_GROUP_ID:
    case IR_SHARED_SLOT:
        return select_payload(selection, instruction);
    case IR_ADD:
    case IR_SUBTRACT:
        return select_sum(selection, instruction);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_SHIFT_RIGHT_SIGNED:
    case IR_ROTATE_RIGHT:
        return select_bitwise(selection, instruction);
    case IR_SELECT:
        return select_choice(selection, instruction);
    case IR_FLOAT_MIN:
    case IR_FLOAT_MAX:
        return select_bound(selection, instruction);
    case IR_FLOAT_NEGATE: /* adding the sign bit flips it, on either ALU */
        return emit_with(selection, QPU_OP_ADD, select_word_of(selection, instruction->operands[0]), 1u << 31);
    case IR_FLOAT_ABSOLUTE:
    case IR_UNPACK_LOW_HALF:
    case IR_UNPACK_HIGH_HALF:
        return select_emit_alu(selection, QPU_OP_FMOV, select_float_operand(selection, value), no_operand);
    case IR_BALLOT:
        return select_ballot(selection, instruction);
    case IR_LANE_ROTATE:
        return selection->vir->target->has_shuffle ? select_direct(selection, instruction)
                                                   : select_rotate_signal(selection, instruction);
    default:
        return select_direct(selection, instruction);
    }
}

void select_computation(struct selection *selection, ir_value value)
{
    select_set_word(selection, value, select_word(selection, value));
}
