/* Decides whether two operations fit in one instruction, and hands out accumulators so that they do.
 *
 * On V3D 4.2 both ALUs together can read only two file registers, or one and a small immediate. Accumulators are read
 * for free. So `fadd a, b ; fmul c, d` needs two of its four inputs in accumulators. The choice is made here, when a
 * pair needs it, for values that were made some slots ago; it reaches the allocator as a hint. */
#include "compiler/schedule/pairing.h"
#include "compiler/tuning.h"

enum {
    PAIR_INPUTS = 2 * QPU_ALUS
};

/* What a pair of operations reads. */
struct pair_inputs {
    struct pairing_life *webs[PAIR_INPUTS]; /* the different ones that are in the file */
    uint32_t web_count;
    uint32_t uniforms[QPU_ALUS]; /* of each operation, or PAIRING_NONE */
    bool has_small;              /* one of those can be a small immediate */
};

/* `interruption` is the position of the last instruction that destroyed the accumulators. */
static void note_reads(struct pairing *pairing, const struct vir_instruction *instruction, uint32_t interruption)
{
    for (uint32_t k = 0; k < VIR_MAX_OPERANDS; k++) {
        if (instruction->operands[k].kind == VIR_VALUE) {
            struct pairing_life *web = pairing_web(pairing, instruction->operands[k].index);
            web->reads++;
            web->may_accumulate &= web->first >= interruption;
        }
    }
}

static void note_results(struct pairing *pairing, const struct vir_instruction *instruction, uint32_t position,
                         uint32_t block_end)
{
    const bool is_alu = instruction->kind == VIR_ALU;
    const struct vir_operand old = instruction->operands[VIR_OLD];
    const bool inherits = is_alu && old.kind == VIR_VALUE && pairing->lives[old.index].last_use == position;
    const bool needs_file = is_alu && (qpu_ops[instruction->op].properties & QPU_OP_IS_SFU);
    for (uint32_t k = 0; k < instruction->result_count; k++) {
        struct pairing_life *life = &pairing->lives[instruction->result + k];
        if (inherits) {
            life->web = pairing->lives[old.index].web;
        } else {
            life->first = position;
            life->may_accumulate = true;
        }
        struct pairing_life *web = pairing_web(pairing, instruction->result + k);
        web->last = max_u32(life->last_use, position);
        web->may_accumulate &=
            web->last < block_end && web->last - web->first <= PAIR_MAX_ACCUMULATED_SPAN && !needs_file;
    }
}

void pairing_find_webs(struct pairing *pairing, const struct vir_block *block)
{
    const uint32_t first = pairing->position, end = first + block->instructions.count;
    for (uint32_t position = first, interruption = 0; position < end; position++) {
        const struct vir_instruction *instruction = &block->instructions.items[position - first];
        note_reads(pairing, instruction, interruption);
        if (pairing_loses_accumulators(instruction))
            interruption = position;
        note_results(pairing, instruction, position, end);
    }
}

static uint8_t units_of(const struct pairing *pairing, const struct vir_instruction *instruction)
{
    if (instruction->kind == VIR_ALU)
        return target_alus(pairing->program->target, instruction->op, instruction->operands[0].unpack);
    return instruction->kind == VIR_MULTIPLY ? QPU_ON_MUL : QPU_ON_ADD | QPU_ON_MUL;
}

/* The accumulator that has been free for the shortest time which still covers the web, or QPU_NO_REGISTER. */
static uint32_t free_accumulator(const struct pairing *pairing, const struct pairing_life *web, uint32_t except)
{
    if (!web->may_accumulate || web->made + web->follows_switch < pairing->section)
        return QPU_NO_REGISTER;
    uint32_t best = QPU_NO_REGISTER;
    for (uint32_t i = 0; i < pairing->program->target->accumulators; i++)
        if (i != except && pairing->accumulator_free[i] <= web->made &&
            (best == QPU_NO_REGISTER || pairing->accumulator_free[i] > pairing->accumulator_free[best]))
            best = i;
    return best;
}

/* By reads for the length of the life. */
static bool is_more_worthwhile(const struct pairing_life *a, const struct pairing_life *b)
{
    return a->reads * (b->last - b->first + 2) > b->reads * (a->last - a->first + 2);
}

/* Moves `excess` of the webs, one or two, to accumulators; or none, and fails. */
static bool relieve_ports(struct pairing *pairing, struct pairing_life **webs, uint32_t count, uint32_t excess)
{
    struct pairing_life *chosen[2] = { NULL, NULL };
    uint32_t accumulators[2] = { QPU_NO_REGISTER, QPU_NO_REGISTER };
    for (uint32_t turn = 0; turn < excess; turn++) {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t accumulator = free_accumulator(pairing, webs[i], turn ? accumulators[0] : QPU_NO_REGISTER);
            if (accumulator != QPU_NO_REGISTER && (turn == 0 || webs[i] != chosen[0]) &&
                (!chosen[turn] || is_more_worthwhile(webs[i], chosen[turn]))) {
                chosen[turn] = webs[i];
                accumulators[turn] = accumulator;
            }
        }
        if (!chosen[turn])
            return false;
    }
    for (uint32_t turn = 0; turn < excess; turn++) {
        chosen[turn]->accumulator = (uint8_t)accumulators[turn];
        pairing->accumulators_done = max_u32(pairing->accumulators_done, chosen[turn]->last_read);
        pairing->accumulator_free[accumulators[turn]] =
            chosen[turn]->last < pairing->position ? chosen[turn]->last_read : PAIRING_NONE;
    }
    return true;
}

static void add_input(const struct pairing *pairing, struct pair_inputs *inputs, uint32_t member,
                      struct vir_operand operand)
{
    if (operand.kind == VIR_UNIFORM) {
        inputs->uniforms[member] = operand.index;
        inputs->has_small |= vir_small_immediate(pairing->program, operand) >= 0;
    }
    struct pairing_life *web = operand.kind == VIR_VALUE ? pairing_web(pairing, operand.index) : NULL;
    if (!web || web->accumulator != QPU_NO_REGISTER)
        return;
    for (uint32_t i = 0; i < inputs->web_count; i++)
        if (inputs->webs[i] == web)
            return;
    inputs->webs[inputs->web_count++] = web;
}

/* Whether the read ports suffice, or can be made to, if `taken` of them are not to be had. */
static bool ports_suffice(struct pairing *pairing, struct pair_inputs *inputs, uint32_t taken)
{
    const uint32_t needed = inputs->web_count + taken, ports = pairing->program->target->read_ports;
    return needed <= ports || relieve_ports(pairing, inputs->webs, inputs->web_count, needed - ports);
}

bool pairing_admits(struct pairing *pairing, const struct vir_instruction *a, const struct vir_instruction *b)
{
    if ((units_of(pairing, a) | units_of(pairing, b)) != (QPU_ON_ADD | QPU_ON_MUL))
        return false;
    struct pair_inputs inputs = { .uniforms = { PAIRING_NONE, PAIRING_NONE } };
    for (uint32_t i = 0; i < 2; i++)
        add_input(pairing, &inputs, 0, a->operands[i]);
    for (uint32_t i = 0; i < 2; i++)
        add_input(pairing, &inputs, 1, b->operands[i]);

    /* One word comes through the uniform register. A second must be a small immediate, which takes a port. */
    if (inputs.uniforms[0] != PAIRING_NONE && inputs.uniforms[1] != PAIRING_NONE &&
        inputs.uniforms[0] != inputs.uniforms[1])
        return inputs.has_small && ports_suffice(pairing, &inputs, 1);
    /* A lone small constant is best an immediate too, but can come through that register if a signal is free. */
    return (inputs.has_small && ports_suffice(pairing, &inputs, 1)) || ports_suffice(pairing, &inputs, 0);
}
