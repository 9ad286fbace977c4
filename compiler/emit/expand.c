/* Turns each allocated VIR instruction into the QPU operations that it stands for, and gives the packer a floor for
 * each, so that the rules between them hold. A 32-bit product, for one, is a multop and then a umul24, with no switch
 * or other product between. Memory is in lookups.c. */
#include "compiler/emit/expand.h"

#include "compiler/lower/lower.h"

struct packer_operation expand_operation_for(const struct vir_instruction *instruction, enum qpu_op op)
{
    const struct qpu_destination destination = instruction->result_count
                                                   ? packer_register_destination(instruction->registers[0])
                                                   : qpu_magic_destination(QPU_MAGIC_DISCARD);
    struct packer_operation operation =
        packer_alu_operation(op, destination, instruction->operands[0], instruction->operands[1]);
    operation.alu.condition = instruction->condition;
    operation.alu.flags = instruction->flags;
    return operation;
}

static struct packer_operation move_operation(struct qpu_destination destination, struct vir_operand source)
{
    return packer_alu_operation(QPU_OP_MOV, destination, source, no_input);
}

uint32_t expand_operand_write(struct expander *expander, const struct vir_instruction *instruction, uint32_t operand,
                              const struct packer_operation *write)
{
    uint32_t slot;
    if ((instruction->dying >> operand & 1) && write->alu.condition == QPU_ALWAYS &&
        packer_redirect_result(&expander->packer, instruction->operands[operand].index, write, &slot))
        return slot;
    return packer_add(&expander->packer, write);
}

static void expand_alu(struct expander *expander, struct packer_operation operation)
{
    if (operation.alu.op != QPU_OP_UMUL24) {
        packer_add(&expander->packer, &operation);
        return;
    }
    operation.floor = max_u32(operation.floor, expander->multiplier_free);
    const uint32_t slot = packer_add(&expander->packer, &operation);
    expander->product_done = max_u32(expander->product_done, slot + 1);
}

/* Neither a switch nor another umul24 may come between the two halves (R16). */
static void expand_multiply(struct expander *expander, const struct vir_instruction *instruction)
{
    struct packer *packer = &expander->packer;
    struct packer_operation top = expand_operation_for(instruction, QPU_OP_MULTOP),
                            bottom = expand_operation_for(instruction, QPU_OP_UMUL24);
    top.alu.destination = qpu_magic_destination(QPU_MAGIC_DISCARD);
    top.floor = max_u32(expander->product_done, packer->section);
    bottom.floor = packer_add(packer, &top) + 1;
    expander->multiplier_free = expander->product_done = packer_add(packer, &bottom) + 1;
    packer->accumulators_done = max_u32(packer->accumulators_done, expander->product_done);
}

static void expand_constant(struct expander *expander, const struct vir_instruction *instruction)
{
    struct packer_operation load = packer_signal_operation(QPU_SIGNAL_LDUNIFRF, instruction->registers[0]);
    load.taken = instruction->operands[0].index;
    if (vir_small_immediate(expander->program, instruction->operands[0]) < 0) {
        packer_add(&expander->packer, &load);
        return;
    }
    const struct packer_operation move = expand_operation_for(instruction, QPU_OP_MOV);
    packer_add_either(&expander->packer, &move, &load);
}

static void expand_swap(struct expander *expander, const struct vir_instruction *instruction)
{
    const struct vir_operand a = instruction->operands[0], b = instruction->operands[1];
    const struct packer_operation there = move_operation(packer_register_destination(a.index), b);
    const struct packer_operation back = move_operation(packer_register_destination(b.index), a);
    packer_add_alone(&expander->packer, &there, &back);
}

static void expand_broadcast(struct expander *expander, const struct vir_instruction *instruction)
{
    expand_alu(expander, move_operation(qpu_magic_destination(QPU_MAGIC_REP), instruction->operands[0]));
    expand_alu(expander, move_operation(packer_register_destination(instruction->registers[0]),
                                        register_operand(expander->packer.target->uniform_register)));
}

/* The value goes through r0 and a count that varies through r5, each with a gap before the rotation (R15).
 * Only an accumulator is proven to take the result (U4). */
static void expand_rotation(struct expander *expander, const struct vir_instruction *instruction)
{
    struct packer *packer = &expander->packer;
    const struct vir_operand count = instruction->operands[1];
    struct packer_operation write =
        move_operation(packer_register_destination(QPU_REGISTER_R0), instruction->operands[0]);
    const uint32_t result = instruction->registers[0], turned = result >= QPU_REGISTER_R0 ? result : QPU_REGISTER_R0;
    struct packer_operation rotation =
        move_operation(packer_register_destination(turned), register_operand(QPU_REGISTER_R0));
    rotation.floor = packer_add(packer, &write) + 2;
    if (count.kind == VIR_REGISTER) {
        write = move_operation(qpu_magic_destination(QPU_MAGIC_REP), count);
        rotation.floor = max_u32(rotation.floor, packer_add(packer, &write) + 2);
    }
    struct packer_slot *slot = packer_add_alone(packer, &rotation, NULL);
    slot->instruction.signals |= QPU_SIGNAL_ROTATE;
    slot->sealed = true;
    if (count.kind == VIR_REGISTER)
        packer->uniform_loadable = packer->writable[QPU_REGISTER_R5] = packer->end;
    else
        slot->instruction.rotation = (uint8_t)expander->program->uniforms.items[count.index].addend;
    if (turned != result)
        expand_alu(expander, move_operation(packer_register_destination(result), register_operand(turned)));
}

bool expand_switch(struct expander *expander, struct packer_switch_request request, uint32_t accumulators_live)
{
    if (!expander->packer.target->results_outlast_switches)
        request.after = max_u32(request.after, expander->all_read);
    if (!packer_add_switch(&expander->packer, request))
        return false;
    for (uint32_t live = accumulators_live; live; live &= live - 1)
        expand_alu(expander, move_operation(packer_register_destination(QPU_REGISTER_R0 + lowest_bit(live)),
                                            vir_constant(expander->program, 0)));
    return true;
}

/* Waits for the stores in another thread's time, if that costs no slot. */
static void expand_fence(struct expander *expander, const struct vir_instruction *instruction)
{
    struct packer *packer = &expander->packer;
    if (expander->stores_pending && expander->last_launch > max_u32(packer->section, packer->begin) &&
        !instruction->accumulators_live)
        expand_switch(expander, (struct packer_switch_request){ .after = expander->all_written, .only_if_free = true },
                      0);
    expand_wait(expander);
    expander->all_written = max_u32(expander->all_written, expander->all_read);
    /* A barrier just before may have set this later still. */
    expander->all_requested = max_u32(expander->all_requested, expander->all_written);
}

static void expand_barrier(struct expander *expander, const struct vir_instruction *instruction)
{
    struct packer *packer = &expander->packer;
    expand_fence(expander, instruction);
    struct packer_operation arrival =
        packer_alu_operation(QPU_OP_BARRIERID, qpu_magic_destination(QPU_MAGIC_SYNCB), no_input, no_input);
    arrival.floor = max_u32(expander->all_written, packer->section);
    const uint32_t slot = packer_add(packer, &arrival);
    expand_switch(expander, (struct packer_switch_request){ .after = slot + 1 }, instruction->accumulators_live);
    expander->all_requested = packer->section; /* no load may move up past the switch (R45) */
}

static void expand_instruction(struct expander *expander, const struct vir_instruction *instruction)
{
    static void (*const expansions[])(struct expander *, const struct vir_instruction *) = {
        [VIR_MULTIPLY] = expand_multiply,
        [VIR_CONSTANT] = expand_constant,
        [VIR_STREAM] = expand_stream_load,
        [VIR_FENCE] = expand_fence,
        [VIR_BARRIER] = expand_barrier,
        [VIR_ROTATE] = expand_rotation,
        [VIR_SWAP] = expand_swap,
        [VIR_BROADCAST] = expand_broadcast,
        [VIR_UNIT] = expand_on_unit,
        [VIR_VARYING] = expand_varying,
        [VIR_LOCK] = expand_lock,
        [VIR_TILE_WRITE] = expand_tile_write,
        [VIR_LIVE_QUADS] = expand_live_quads,
    };
    if (instruction->kind == VIR_ALU)
        expand_alu(expander, expand_operation_for(instruction, (enum qpu_op)instruction->op));
    else
        expansions[instruction->kind](expander, instruction);
}

void expand_block(struct expander *expander, const struct vir_block *block, bool stores_pending)
{
    expander->stores_pending = stores_pending;
    expander->stream_known = false;
    for (uint32_t index = 0; index < block->instructions.count; index++) {
        const struct vir_instruction *instruction = &block->instructions.items[index];
        expander->packer.line = instruction->line ? instruction->line : expander->packer.line;
        if (instruction->kind != VIR_LOOKUP && instruction->kind != VIR_SPILL && instruction->kind != VIR_FILL)
            expand_instruction(expander, instruction);
        else
            expand_lookup(expander, instruction, block->instructions.count - index);
        if (expander->stream_offset.kind == VIR_REGISTER &&
            memchr(instruction->registers, (int)expander->stream_offset.index, instruction->result_count))
            expander->stream_known = false;
    }
}

void expand_spill_base(struct expander *expander)
{
    const struct target *target = expander->packer.target;
    const struct qpu_destination base = packer_register_destination(vir_spill_base(expander->program));
    const struct vir_operand so_far = register_operand(vir_spill_base(expander->program));
    const struct kernel_uniform words = { .kind = (enum kernel_uniform_kind)UNIFORM_SCRATCH_WORDS };
    expand_alu(expander, packer_alu_operation(QPU_OP_TIDX, base, no_input, no_input));
    expand_alu(expander, packer_alu_operation(QPU_OP_UMUL24, base, so_far, vir_uniform(expander->program, words)));
    expand_alu(expander, packer_alu_operation(QPU_OP_EIDX, packer_register_destination(target->entry_temporary),
                                              no_input, no_input));
    expand_alu(expander, packer_alu_operation(QPU_OP_ADD, base, so_far, register_operand(target->entry_temporary)));
    expand_alu(expander, packer_alu_operation(QPU_OP_SHL, base, so_far, vir_constant(expander->program, 2)));
}

/* The last switch goes over the final instructions. The end itself may touch no register (R35, R36). */
void expand_thread_end(struct expander *expander, bool needs_last_switch)
{
    struct packer *packer = &expander->packer;
    expand_row_wait(expander);
    if (needs_last_switch && (expander->last_launch > packer->section || !packer_mark_last_switch(packer)))
        packer_add_switch(packer, (struct packer_switch_request){ .after = packer->end, .is_last = true });
    const uint32_t end = packer->end;
    expander->all_written = end;
    expand_wait(expander);
    packer_add_switch(packer, (struct packer_switch_request){ .first_thrsw = end });
}
