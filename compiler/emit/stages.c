/* Expands what only graphics shaders do, and keeps the G rules of docs/hardware/shader-stages.md. */
#include "compiler/ir/stages.h"
#include "compiler/emit/expand.h"

/* How many slots before the end of its work a fragment shader asks for the lock. What is left then can share
 * its slots with the writes to the tile buffer; any earlier, and overlapping fragments would wait longer. */
enum {
    LOCKED_SLOTS = 2
};

/* Where a varying waits for its constant part. The steps of two varyings read three registers, one more than V3D 4.2
 * has ports for, so this takes the spare accumulator that has been free longest. */
static uint32_t waiting_register(const struct packer *packer, const struct vir_instruction *varying)
{
    uint32_t best = varying->registers[0];
    for (uint32_t i = 0; i < packer->target->accumulators; i++) {
        const uint32_t number = QPU_REGISTER_R0 + i;
        const bool holds_w = varying->operands[0].kind == VIR_REGISTER && varying->operands[0].index == number;
        const bool spare =
            !(varying->accumulators_live >> i & 1) && !holds_w && packer->writable[number] <= packer->end;
        if (spare && (best < QPU_REGISTER_R0 || packer->writable[number] < packer->writable[best]))
            best = number;
    }
    return best;
}

/* The constant part of a varying arrives in the uniform register two slots after the ldvary, and stays there until two
 * slots after the next one. So the steps of neighbouring varyings overlap:
 *
 *     ldvary.a
 *     ldvary.b ; fmul a, a, w
 *     ldvary.c ; fmul b, b, w ; fadd a, a, C
 */
void expand_varying(struct expander *expander, const struct vir_instruction *varying)
{
    struct packer *packer = &expander->packer;
    const struct qpu_destination destination = packer_register_destination(varying->registers[0]);
    const uint32_t waiting = waiting_register(packer, varying);
    const struct vir_operand so_far = register_operand(waiting);
    const struct vir_operand constant = register_operand(packer->target->uniform_register);
    packer_add_varying(packer, waiting);
    struct packer_operation step =
        packer_alu_operation(QPU_OP_FMUL, packer_register_destination(waiting), so_far, varying->operands[0]);
    if (varying->operands[0].kind != VIR_ABSENT)
        packer_add(packer, &step);
    step = varying->op == QPU_OP_MOV ? packer_alu_operation(QPU_OP_MOV, destination, constant, no_input)
                                     : packer_alu_operation(QPU_OP_FADD, destination, so_far, constant);
    /* No switch may come before the constant part has been read (G12, G13). */
    packer->accumulators_done = max_u32(packer->accumulators_done, packer_add(packer, &step) + 1);
}

/* Earlier lookups must act, and later ones must not, in the lanes that it takes away. */
static void set_coverage(struct expander *expander, struct packer_operation *operation)
{
    struct packer *packer = &expander->packer;
    operation->floor =
        max_u32(max_u32(operation->floor, expander->coverage_used), max_u32(expander->all_written, expander->all_read));
    const uint32_t after = packer_add(packer, operation) + 1;
    expander->coverage_set = expander->coverage_used = expander->all_written = expander->all_requested = after;
    packer->branchable = max_u32(packer->branchable, after + 1); /* R17 */
}

void expand_on_unit(struct expander *expander, const struct vir_instruction *instruction)
{
    struct packer *packer = &expander->packer;
    struct packer_operation operation = expand_operation_for(instruction, (enum qpu_op)instruction->op);
    operation.floor = packer->begin;
    if (instruction->op == QPU_OP_SETMSF) {
        set_coverage(expander, &operation);
    } else if (instruction->op == QPU_OP_MSF) {
        operation.floor = max_u32(operation.floor, expander->coverage_set);
        expander->coverage_used = max_u32(expander->coverage_used, packer_add(packer, &operation) + 1);
    } else if (instruction->result_count) {
        expander->rows_loaded = max_u32(expander->rows_loaded, packer_add(packer, &operation) + 1);
    } else {
        /* No row is stored twice, so the stores need follow only the loads (G9). */
        operation.floor = max_u32(operation.floor, expander->rows_loaded);
        expander->rows_stored = max_u32(expander->rows_stored, packer_add(packer, &operation) + 1);
    }
}

/* This is one instruction to the allocator, because a fill among its steps would leave any bits in those very quads. */
void expand_live_quads(struct expander *expander, const struct vir_instruction *instruction)
{
    struct packer *packer = &expander->packer;
    INVARIANT(packer->arena, instruction->registers[0] != instruction->registers[1]);
    const struct qpu_destination to_own = packer_register_destination(instruction->registers[0]);
    const struct qpu_destination to_step = packer_register_destination(instruction->registers[1]);
    const struct vir_operand own = register_operand(instruction->registers[0]);
    const struct vir_operand step = register_operand(instruction->registers[1]);
    struct packer_operation operations[] = {
        packer_alu_operation(QPU_OP_MSF, to_own, no_input, no_input),
        packer_alu_operation(QPU_OP_UTOF, to_own, own, no_input),
        packer_alu_operation(QPU_OP_FDX, to_step, own, no_input),
        packer_alu_operation(QPU_OP_FADD, to_own, own, (struct vir_operand){ step.kind, QPU_UNPACK_ABS, step.index }),
        packer_alu_operation(QPU_OP_FDY, to_step, own, no_input),
        packer_alu_operation(QPU_OP_OR, qpu_magic_destination(QPU_MAGIC_DISCARD), own, step),
    };
    operations[0].floor = max_u32(packer->begin, expander->coverage_set);
    operations[COUNT_OF(operations) - 1].alu.flags = instruction->flags;
    expander->coverage_used = max_u32(expander->coverage_used, packer_add(packer, &operations[0]) + 1);
    for (size_t i = 1; i < COUNT_OF(operations); i++)
        packer_add(packer, &operations[i]);
}

void expand_lock(struct expander *expander, const struct vir_instruction *lock)
{
    struct packer *packer = &expander->packer;
    struct packer_switch_request request = {
        .after = max_u32(expander->all_written, packer->end - min_u32(packer->end, LOCKED_SLOTS)),
        .is_last = true,
        .only_if_free = true,
    };
    if (expand_switch(expander, request, lock->accumulators_live) ||
        (expander->last_launch <= packer->section && packer_mark_last_switch(packer)))
        return;
    request.only_if_free = false;
    expand_switch(expander, request, lock->accumulators_live);
}

void expand_tile_write(struct expander *expander, const struct vir_instruction *instruction)
{
    const bool configured = instruction->op != IR_TILE_DEFAULT;
    const bool packs = instruction->operands[1].kind != VIR_ABSENT;
    struct packer_operation write = packer_alu_operation(
        packs ? QPU_OP_VFPACK : QPU_OP_MOV, qpu_magic_destination(configured ? QPU_MAGIC_TLBU : QPU_MAGIC_TLB),
        instruction->operands[0], instruction->operands[1]);
    if (configured)
        write.taken = vir_constant(expander->program, 0xffffff00u | instruction->op).index;
    write.floor = max_u32(expander->packer.section, max_u32(expander->coverage_used, expander->tile_written));
    expander->tile_written =
        1 + (packs ? packer_add(&expander->packer, &write) : expand_operand_write(expander, instruction, 0, &write));
}

void expand_row_wait(struct expander *expander)
{
    if (!expander->rows_stored || !expander->packer.target->waits_for_vpm)
        return;
    struct packer_operation wait =
        packer_alu_operation(QPU_OP_VPMWT, qpu_magic_destination(QPU_MAGIC_DISCARD), no_input, no_input);
    wait.floor = max_u32(expander->rows_stored, expander->packer.begin);
    packer_add(&expander->packer, &wait);
}
