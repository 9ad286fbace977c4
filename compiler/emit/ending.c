#include "compiler/emit/ending.h"

#include "qpu/encoding.h"

static bool is_being_refilled(const struct target *target, uint32_t number)
{
    return number < 8 && (target->refilled_at_end >> number & 1);
}

static bool only_writes_out(const struct target *target, const struct qpu_alu *alu)
{
    for (uint32_t i = 0; i < qpu_ops[alu->op].inputs; i++)
        if (is_being_refilled(target, qpu_read_register(alu->inputs[i])))
            return false;
    return alu->op == QPU_OP_NOP || alu->op == QPU_OP_STVPMV || alu->op == QPU_OP_STVPMD ||
           (alu->destination.magic && alu->destination.index == QPU_MAGIC_TLB);
}

/* R34 to R37, G7 and G19, a little stricter than they need be. */
static bool may_end_thread(const struct target *target, const struct packer_slot *slot)
{
    const struct qpu_instruction *instruction = &slot->instruction;
    return !instruction->is_branch && !instruction->signals &&
           only_writes_out(target, &instruction->alus[QPU_ADD_ALU]) &&
           only_writes_out(target, &instruction->alus[QPU_MUL_ALU]);
}

/* The slot after the last that a branch leads to or past, or that delays a branch or a switch. */
static uint32_t last_straight_run(const struct packer *packer, uint32_t end)
{
    uint32_t first = 0, switch_end = 0;
    for (uint32_t index = 0; index < end; index++) {
        const struct packer_slot *slot = &packer->slots.items[index];
        if (slot->instruction.is_branch)
            first = max_u32(first, max_u32(slot->target, index + 1 + QPU_BRANCH_DELAY_SLOTS));
        else if ((slot->instruction.signals & QPU_SIGNAL_THRSW) && index >= switch_end)
            switch_end = index + 1 + QPU_SWITCH_DELAY_SLOTS;
    }
    return max_u32(first, switch_end);
}

void emit_advance_thread_end(struct packer *packer)
{
    const uint32_t length = 1 + QPU_SWITCH_DELAY_SLOTS, old = packer->end - length;
    struct packer_slot *slots = packer->slots.items;
    for (uint32_t index = old; index < packer->end; index++)
        if (slots[index].instruction.alus[QPU_ADD_ALU].op != QPU_OP_NOP ||
            slots[index].instruction.alus[QPU_MUL_ALU].op != QPU_OP_NOP ||
            slots[index].instruction.signals != (index == old ? QPU_SIGNAL_THRSW : 0))
            return;
    const uint32_t first = max_u32(last_straight_run(packer, old), old - min_u32(old, length));
    uint32_t best = old;
    for (uint32_t index = old; index-- > first && may_end_thread(packer->target, &slots[index]);) {
        struct qpu_instruction ending = slots[index].instruction;
        uint64_t word;
        ending.signals = QPU_SIGNAL_THRSW;
        best = qpu_try_encode(packer->target->version, &ending, &word) ? index : best;
    }
    slots[old].instruction.signals = 0;
    slots[best].instruction.signals = QPU_SIGNAL_THRSW;
    packer->end = best + length;
}
