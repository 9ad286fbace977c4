/* Keeps Booleans in the flags for as long as that works.
 *
 * A Boolean is worked out where it is first needed, and then stays in flag A. It is also copied to a register at
 * once; the copy is dead code unless the flag is gone before the last use. A comparison whose operands stay in
 * registers anyway has no copy, and is made again.
 *
 * Flag B is never read: it is not proven to survive a thread switch (U5), and any fill may bring one. */
#include "compiler/select/selection.h"

enum {
    MAX_CHAIN_DEPTH = 8, /* bounds the recursion */
    MAX_TERMS = 4,       /* that are worked out together; each takes stack at every level */
};

enum bit {
    BIT_Z,
    BIT_N,
    BIT_C
};

/* An instruction whose `bit`, or with `inverted` its negation, is the Boolean. */
struct flag_test {
    struct vir_instruction instruction;
    enum bit bit;
    bool inverted;
    struct vir_operand made_by; /* a value whose own instruction gives the same bit, or absent */
};

static bool is_in_flags(const struct selection *selection, ir_value value)
{
    return selection->values[value].boolean != BOOLEAN_NONE;
}

static bool is_boolean(const struct selection *selection, ir_value value)
{
    return ir_at(selection->program, value)->maximum <= 1;
}

enum boolean_kind select_classify_boolean(const struct selection *selection, ir_value value)
{
    const struct ir_instruction *instruction = ir_at(selection->program, value);
    const ir_value a = instruction->operands[0], b = instruction->operands[1];
    if (ir_is_comparison(instruction->op) || instruction->op == IR_FIRST_LANE)
        return BOOLEAN_COMPARISON;
    if (instruction->maximum > 1 || !is_boolean(selection, a) || !is_boolean(selection, b))
        return BOOLEAN_NONE;
    if (ir_is_phi(instruction->op))
        return BOOLEAN_LOOSE;
    if (!is_in_flags(selection, a) && !is_in_flags(selection, b))
        return BOOLEAN_NONE;
    if (instruction->op == IR_XOR)
        return ir_is_constant(selection->program, b, 1) ? BOOLEAN_NEGATION : BOOLEAN_COMPARISON;
    return instruction->op == IR_AND || instruction->op == IR_OR ? BOOLEAN_CHAIN : BOOLEAN_NONE;
}

static bool is_usable(const struct selection *selection, ir_value value, struct select_copy copy)
{
    return copy.operand.kind != VIR_ABSENT &&
           (copy.block == selection->block || copy.block == selection->values[value].block);
}

static bool has_truth(const struct selection *selection, ir_value value)
{
    return is_usable(selection, value, selection->values[value].truth);
}

static struct select_flag without_negations(const struct selection *selection, ir_value value)
{
    bool inverted = false;
    for (; selection->values[value].boolean == BOOLEAN_NEGATION; inverted = !inverted)
        value = ir_at(selection->program, value)->operands[0];
    return (struct select_flag){ value, inverted };
}

/* Whether making the comparison again holds no more registers than a copy of it would. */
static bool is_cheap(const struct selection *selection, ir_value value)
{
    const struct ir_instruction *instruction = ir_at(selection->program, value);
    if (instruction->op < IR_EQUAL || instruction->op > IR_FLOAT_LESS_EQUAL)
        return false;
    uint32_t prolonged = 0;
    for (uint32_t i = 0; i < 2; i++) {
        const ir_value operand = instruction->operands[i];
        const unsigned op = ir_at(selection->program, operand)->op;
        if (ir_op_is(op, IR_IS_FLOATING) || selection->values[operand].last_use >= selection->values[value].last_use)
            continue;
        prolonged +=
            op == IR_LOOP_PHI || is_in_flags(selection, operand) || selection->values[operand].use_count == 1 ? 2 : 1;
    }
    return prolonged <= 1;
}

static struct vir_operand copy_flag(struct selection *selection, enum qpu_condition condition)
{
    return select_emit_alu(selection, condition == QPU_IF_A ? QPU_OP_VFLA : QPU_OP_VFLNA, no_operand, no_operand);
}

static struct flag_test zero_test(struct selection *selection, ir_value value, struct vir_operand word, bool inverted)
{
    const struct vir_instruction *maker = select_maker_of(selection, word);
    const bool sets_z = maker && (maker->op == QPU_OP_SUB || maker->op == QPU_OP_AND || maker->op == QPU_OP_OR ||
                                  maker->op == QPU_OP_XOR);
    const bool only_use = sets_z && selection->values[value].use_count == 1 && !is_in_flags(selection, value);
    return (struct flag_test){ only_use ? *maker : select_make_alu(selection, QPU_OP_MOV, word, no_operand), BIT_Z,
                               inverted, sets_z ? word : no_operand };
}

/* `sum < addend` is the carry of the addition. */
static bool is_carry(const struct ir_program *program, const struct ir_instruction *comparison)
{
    const struct ir_instruction *sum = ir_at(program, comparison->operands[0]);
    return comparison->op == IR_LESS_UNSIGNED && sum->op == IR_ADD &&
           (sum->operands[0] == comparison->operands[1] || sum->operands[1] == comparison->operands[1]);
}

/* Exactly 0 or the word that vfla gives. */
static struct vir_operand canonical_truth(struct selection *selection, ir_value value)
{
    const uint8_t kind = selection->values[value].boolean;
    if (kind == BOOLEAN_NONE || kind == BOOLEAN_LOOSE)
        return copy_flag(selection, select_condition_of(selection, value));
    return select_truth_of(selection, value);
}

static struct flag_test integer_test(struct selection *selection, const struct ir_instruction *comparison)
{
    const ir_value a = comparison->operands[0], b = comparison->operands[1];
    const bool with_zero = ir_is_constant(selection->program, b, 0);
    const struct vir_operand first = select_word_of(selection, a);
    if (comparison->op == IR_EQUAL && with_zero)
        return zero_test(selection, a, first, false);
    if (comparison->op == IR_LESS_SIGNED && with_zero)
        return (struct flag_test){ select_make_alu(selection, QPU_OP_MOV, first, no_operand), BIT_N, false,
                                   no_operand };
    const struct vir_operand second = select_word_of(selection, b);
    if (comparison->op == IR_LESS_SIGNED)
        return (struct flag_test){ select_make_alu(selection, QPU_OP_MIN, second, first), BIT_C, false, no_operand };
    const struct vir_instruction *maker = select_maker_of(selection, first);
    const bool carry = maker && maker->op == QPU_OP_ADD && is_carry(selection->program, comparison);
    return (struct flag_test){ select_make_alu(selection, QPU_OP_SUB, first, second),
                               comparison->op == IR_EQUAL ? BIT_Z : BIT_C, false, carry ? first : no_operand };
}

static struct flag_test test_for(struct selection *selection, ir_value value)
{
    const struct ir_instruction *instruction = ir_at(selection->program, value);
    const ir_value a = instruction->operands[0], b = instruction->operands[1];
    if (selection->values[value].boolean != BOOLEAN_COMPARISON || has_truth(selection, value))
        return zero_test(selection, value, select_truth_of(selection, value), true);
    if (instruction->op == IR_XOR) {
        const struct vir_operand first = canonical_truth(selection, a), second = canonical_truth(selection, b);
        return (struct flag_test){ select_make_alu(selection, QPU_OP_SUB, first, second), BIT_Z, true, no_operand };
    }
    if (instruction->op == IR_FIRST_LANE) {
        const bool set = select_condition_of(selection, a) == QPU_IF_A;
        const struct vir_operand first =
            select_emit_alu(selection, set ? QPU_OP_FLAFIRST : QPU_OP_FLNAFIRST, no_operand, no_operand);
        return (struct flag_test){ select_make_alu(selection, QPU_OP_SUB, first, vir_constant(selection->vir, 1)),
                                   BIT_Z, false, no_operand };
    }
    if (instruction->op < IR_FLOAT_EQUAL)
        return integer_test(selection, instruction);
    const struct vir_operand first = select_float_operand(selection, a), second = select_float_operand(selection, b);
    return (struct flag_test){ select_make_alu(selection, QPU_OP_FCMP, first, second),
                               (enum bit)(instruction->op - IR_FLOAT_EQUAL), false, no_operand };
}

static void write_flags(struct selection *selection, struct flag_test test, uint32_t flags)
{
    struct vir_instruction *maker = select_maker_of(selection, test.made_by);
    if (maker && selection->makers.items[test.made_by.index] >= selection->flags_touched) {
        maker->flags = (uint8_t)flags;
        selection->flags_touched = selection->makers.items[test.made_by.index] + 1;
        return;
    }
    test.instruction.result_count = 0;
    test.instruction.flags = (uint8_t)flags;
    select_emit(selection, test.instruction);
}

static void push(struct selection *selection, ir_value value)
{
    const struct flag_test test = test_for(selection, value);
    write_flags(selection, test, QPU_PUSH_Z + (uint32_t)test.bit);
    selection->a = (struct select_flag){ value, test.inverted };
}

static bool is_open_chain(const struct selection *selection, ir_value value)
{
    return selection->values[value].boolean == BOOLEAN_CHAIN && !has_truth(selection, value);
}

/* Booleans that are ANDed together. An OR is the negation of the AND of the negations. */
struct conjunction {
    struct select_flag terms[MAX_TERMS];
    uint32_t count;
};

/* Replaces a term, which is an AND or a negated OR, by its two sides. */
static void split_term(const struct selection *selection, struct conjunction *conjunction, uint32_t index)
{
    const struct select_flag whole = conjunction->terms[index];
    for (uint32_t i = 0; i < 2; i++) {
        struct select_flag side = without_negations(selection, ir_at(selection->program, whole.value)->operands[i]);
        side.inverted ^= whole.inverted;
        conjunction->terms[i ? conjunction->count++ : index] = side;
    }
}

static bool can_split(const struct selection *selection, struct select_flag term)
{
    return is_open_chain(selection, term.value) && selection->values[term.value].use_count == 1 &&
           selection->a.value != term.value && (ir_at(selection->program, term.value)->op == IR_OR) == term.inverted;
}

/* The term to start from: a chain, which needs the flag for itself, or else the one that is in the flag. */
static uint32_t first_term(const struct selection *selection, const struct conjunction *conjunction)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < conjunction->count; i++) {
        if (is_open_chain(selection, conjunction->terms[i].value))
            return i;
        first = selection->a.value == conjunction->terms[i].value ? i : first;
    }
    return first;
}

/* One term goes into the flag, and each other updates it. So in `mask & (a & b)` the mask never leaves the flag. */
static void work_out_chain(struct selection *selection, ir_value value)
{
    const bool is_or = ir_at(selection->program, value)->op == IR_OR;
    struct conjunction conjunction = { { { value, is_or } }, 1 };
    struct select_flag *terms = conjunction.terms;
    split_term(selection, &conjunction, 0);
    for (uint32_t i = 0; i < conjunction.count; i++)
        while (conjunction.count < MAX_TERMS && can_split(selection, terms[i]))
            split_term(selection, &conjunction, i);

    /* Making a test may need the flag too, so all are made before it is set. */
    const uint32_t first = first_term(selection, &conjunction);
    struct flag_test tests[MAX_TERMS];
    for (uint32_t i = 0; i < conjunction.count; i++)
        if (i != first)
            tests[i] = test_for(selection, terms[i].value);
    bool is_a = (select_condition_of(selection, terms[first].value) == QPU_IF_A) != terms[first].inverted;
    for (uint32_t i = 0; i < conjunction.count; i++) {
        if (i == first)
            continue;
        const bool is_bit = tests[i].inverted == terms[i].inverted;
        const uint32_t update = is_a ? (is_bit ? QPU_AND_Z : QPU_AND_NZ) : (is_bit ? QPU_NOR_NZ : QPU_NOR_Z);
        write_flags(selection, tests[i], update + (QPU_AND_N - QPU_AND_Z) * (uint32_t)tests[i].bit);
        is_a = true;
    }
    selection->a = (struct select_flag){ value, is_or };
}

/* Recomputation leaves copies of a comparison, and any of them will do in the flag. */
static bool is_same_comparison(const struct selection *selection, ir_value a, ir_value b)
{
    const struct ir_instruction *first = ir_at(selection->program, a), *second = ir_at(selection->program, b);
    return selection->values[a].boolean == BOOLEAN_COMPARISON && first->op == second->op &&
           first->operands[0] == second->operands[0] && first->operands[1] == second->operands[1];
}

enum qpu_condition select_condition_of(struct selection *selection, ir_value value)
{
    const struct select_flag wanted = without_negations(selection, value);
    if (selection->a.value != wanted.value) {
        if (is_same_comparison(selection, selection->a.value, wanted.value))
            selection->a.value = wanted.value;
        else if (is_open_chain(selection, wanted.value))
            work_out_chain(selection, wanted.value);
        else
            push(selection, wanted.value);
        struct select_value *selected = &selection->values[wanted.value];
        if (selected->boolean != BOOLEAN_NONE && !has_truth(selection, wanted.value) &&
            !is_cheap(selection, wanted.value))
            selected->truth =
                (struct select_copy){ copy_flag(selection, selection->a.inverted ? QPU_IF_NOT_A : QPU_IF_A),
                                      selection->block };
    }
    return selection->a.inverted == wanted.inverted ? QPU_IF_A : QPU_IF_NOT_A;
}

struct vir_operand select_truth_of(struct selection *selection, ir_value value)
{
    struct select_value *selected = &selection->values[value];
    if (selected->boolean == BOOLEAN_NONE)
        return select_word_of(selection, value);
    if (!has_truth(selection, value)) {
        const enum qpu_condition condition = select_condition_of(selection, value);
        if (!has_truth(selection, value))
            selected->truth = (struct select_copy){ copy_flag(selection, condition), selection->block };
    }
    return selected->truth.operand;
}

void select_put_in_flag_a(struct selection *selection, ir_value value)
{
    const struct select_flag wanted = without_negations(selection, value);
    const bool from_register = selection->a.value != wanted.value &&
                               (!is_in_flags(selection, wanted.value) || has_truth(selection, wanted.value));
    if ((!from_register || wanted.inverted) && select_condition_of(selection, value) == QPU_IF_A)
        return;
    const struct vir_operand truth = select_truth_of(selection, value), zero = vir_constant(selection->vir, 0);
    if (truth.kind == VIR_UNIFORM && ir_is_constant(selection->program, value, 1))
        write_flags(selection,
                    (struct flag_test){ .instruction = select_make_alu(selection, QPU_OP_MOV, zero, no_operand) },
                    QPU_PUSH_Z);
    else
        write_flags(selection, (struct flag_test){ .instruction = select_make_alu(selection, QPU_OP_SUB, zero, truth) },
                    QPU_PUSH_C);
    selection->a = wanted;
}

struct vir_operand select_word_of(struct selection *selection, ir_value value)
{
    struct select_value *selected = &selection->values[value];
    if (selected->boolean != BOOLEAN_NONE) {
        if (!is_usable(selection, value, selected->word))
            select_set_word(selection, value,
                            select_emit_alu(selection, QPU_OP_AND, select_truth_of(selection, value),
                                            vir_constant(selection->vir, 1)));
    } else if (selected->word.operand.kind == VIR_ABSENT) {
        const struct ir_instruction *floating = ir_at(selection->program, value);
        select_set_word(
            selection, value,
            floating->op == IR_UNIFORM
                ? vir_uniform(selection->vir, (struct kernel_uniform){ (enum kernel_uniform_kind)floating->detail,
                                                                       floating->immediate, 0 })
                : vir_constant(selection->vir, floating->immediate));
    }
    return selected->word.operand;
}

void select_boolean(struct selection *selection, ir_value value)
{
    const struct ir_instruction *instruction = ir_at(selection->program, value);
    struct select_value *selected = &selection->values[value];
    for (uint32_t i = 0; i < 2; i++)
        selected->depth = (uint8_t)max_u32(selected->depth, selection->values[instruction->operands[i]].depth + 1u);
    const bool outlives_block = selected->last_block != selected->block && selected->boolean != BOOLEAN_NEGATION;
    if (selected->depth >= MAX_CHAIN_DEPTH || is_carry(selection->program, instruction) ||
        (outlives_block && !is_cheap(selection, value))) {
        select_truth_of(selection, value);
        selected->depth = 0;
    }
}
