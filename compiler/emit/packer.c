/* packer.h has the idea. Given, in this order, `a = fadd x, y`, `b = fadd a, z` and `c = fmul x, 3.0`:
 *
 *     slot 0    fadd a, x, y                     ldunif      the constant is loaded by a free signal
 *     slot 1    fadd b, a, z    fmul c, x, r5                c fills the hole beside b
 *
 * For each register, `readable` is the slot after its last write and `writable` that of its last read. */
#include "compiler/emit/packer.h"

#include "compiler/tuning.h"
#include "qpu/encoding.h"

struct packer_slot *packer_slot_at(struct packer *packer, uint32_t index)
{
    while (packer->slots.count <= index)
        *LIST_ADD(packer->arena, &packer->slots) = (struct packer_slot){ .taken = NO_UNIFORM, .held = NO_UNIFORM };
    return &packer->slots.items[index];
}

void packer_begin_block(struct packer *packer, bool is_target)
{
    packer->begin = packer->branchable = packer->end;
    packer->uniform_loadable = packer->end;
    if (is_target) {
        packer->trace_begin = packer->end;
        packer->wanted_elsewhere = (struct ra_set){ { 0 } };
    }
}

static struct qpu_input register_input(uint32_t number, uint8_t unpack)
{
    struct qpu_input input =
        number < QPU_REGISTER_R0 ? qpu_rf_input(number) : qpu_accumulator_input(number - QPU_REGISTER_R0);
    input.unpack = unpack;
    return input;
}

unsigned packer_peripheral_of(enum qpu_op op, struct qpu_destination destination)
{
    const uint8_t magic = destination.magic ? qpu_magics[destination.index].properties : 0;
    if (magic & (QPU_MAGIC_IS_TMU | QPU_MAGIC_IS_SYNC))
        return magic & QPU_MAGIC_IS_TMU ? PERIPHERAL_TMU_WRITE : PERIPHERAL_SYNC;
    if (magic & QPU_MAGIC_FOR_GRAPHICS)
        return PERIPHERAL_TILE;
    if (qpu_ops[op].properties & QPU_OP_IS_SFU)
        return PERIPHERAL_SFU;
    return op == QPU_OP_TMUWT ? PERIPHERAL_TMU_WAIT : op >= QPU_OP_VPMWT ? PERIPHERAL_VPM : 0;
}

struct packer_operation packer_alu_operation(enum qpu_op op, struct qpu_destination destination, struct vir_operand a,
                                             struct vir_operand b)
{
    struct packer_operation operation = { .alu = { .op = (uint8_t)op, .destination = destination },
                                          .taken = NO_UNIFORM,
                                          .reach = PACK_REACH };
    const struct vir_operand operands[2] = { a, b };
    for (uint32_t i = 0; i < 2; i++) {
        operation.alu.inputs[i] =
            register_input(operands[i].kind == VIR_REGISTER ? operands[i].index : 0, operands[i].unpack);
        if (operands[i].kind == VIR_UNIFORM) {
            operation.uniform = operands[i].index;
            operation.uniform_inputs |= (uint8_t)(1 << i);
        }
    }
    operation.peripheral = (uint8_t)packer_peripheral_of(op, destination);
    return operation;
}

struct packer_operation packer_signal_operation(enum qpu_signal signal, uint32_t destination_register)
{
    return (struct packer_operation){ .signal = (uint16_t)signal,
                                      .signal_destination = packer_register_destination(destination_register),
                                      .peripheral = signal == QPU_SIGNAL_LDTMU ? PERIPHERAL_TMU_READ : 0,
                                      .taken = NO_UNIFORM,
                                      .reach = PACK_REACH };
}

struct packer_operation packer_config_operation(uint32_t uniform)
{
    return (struct packer_operation){ .signal = QPU_SIGNAL_WRTMUC,
                                      .signal_destination = qpu_magic_destination(QPU_MAGIC_DISCARD),
                                      .peripheral = PERIPHERAL_TMU_CONFIG,
                                      .taken = uniform,
                                      .reach = PACK_REACH };
}

static uint32_t written_register(const struct packer *packer, const struct packer_operation *operation)
{
    const struct qpu_destination destination =
        operation->signal ? operation->signal_destination : operation->alu.destination;
    return destination.magic ? qpu_written_register(packer->target->version, destination) : destination.index;
}

static uint32_t read_register(const struct packer_operation *operation, uint32_t input)
{
    if (input >= qpu_ops[operation->alu.op].inputs || (operation->uniform_inputs >> input & 1))
        return QPU_NO_REGISTER;
    return qpu_read_register(operation->alu.inputs[input]);
}

static bool reads_flags(const struct qpu_alu *alu)
{
    return alu->condition != QPU_ALWAYS || (qpu_ops[alu->op].properties & QPU_OP_READS_FLAGS);
}

static bool writes_unifa(const struct packer_operation *operation)
{
    return operation->alu.destination.magic && operation->alu.destination.index == QPU_MAGIC_UNIFA;
}

static bool reads_stream(const struct packer_operation *operation)
{
    return operation->taken != NO_UNIFORM || operation->signal == QPU_SIGNAL_LDUNIFARF;
}

static bool may_speculate(const struct packer *packer, const struct packer_operation *operation, uint32_t written)
{
    return written != QPU_NO_REGISTER && !ra_set_has(packer->wanted_elsewhere, written) &&
           operation->alu.flags == QPU_FLAGS_NONE && operation->alu.op != QPU_OP_UMUL24 &&
           (!operation->signal || operation->signal == QPU_SIGNAL_LDUNIFRF) &&
           written != packer->target->uniform_register;
}

static uint32_t earliest_slot(const struct packer *packer, const struct packer_operation *operation)
{
    const uint32_t written = written_register(packer, operation);
    uint32_t slot = max_u32(operation->floor, packer->end - min_u32(packer->end, operation->reach));
    if (slot < packer->begin)
        slot = may_speculate(packer, operation, written) ? max_u32(slot, packer->trace_begin) : packer->begin;
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t number = read_register(operation, i);
        /* Reading the SFU's result at once stalls, which is worth it only to save a slot. */
        if (number != QPU_NO_REGISTER)
            slot = max_u32(slot, packer->readable[number] +
                                     (packer->from_sfu[number] && packer->readable[number] + 1 < packer->end));
    }
    if (written != QPU_NO_REGISTER)
        slot = max_u32(slot, max_u32(packer->writable[written], written >= QPU_REGISTER_R0 ? packer->section : 0));
    if (reads_flags(&operation->alu))
        slot = max_u32(slot, packer->flags_readable);
    return operation->alu.flags != QPU_FLAGS_NONE ? max_u32(slot, packer->flags_writable) : slot;
}

static bool has_immediate(const struct qpu_instruction *instruction)
{
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++)
        for (uint32_t i = 0; i < qpu_ops[instruction->alus[unit].op].inputs; i++)
            if (instruction->alus[unit].inputs[i].kind == QPU_INPUT_IMMEDIATE)
                return true;
    return false;
}

static bool takes_signal(const struct packer *packer, const struct packer_slot *slot, enum qpu_signal signal)
{
    return !slot->sealed && !(slot->instruction.signals & signal) &&
           qpu_signals_encode(packer->target->version, slot->instruction.signals | signal,
                              has_immediate(&slot->instruction));
}

/* Finds the first slot from which the uniform must stay in its register in order to be read at `slot`. Either it is
 * held there already, or the slot before can load it. */
static bool find_supply(const struct packer *packer, uint32_t slot, uint32_t uniform, uint32_t *first)
{
    const struct packer_slot *slots = packer->slots.items;
    bool found = false;
    for (uint32_t index = slot;
         index > packer->uniform_loadable && slot - index < PACK_UNIFORM_REACH && !slots[index].resumes; index--) {
        if (slots[index].held != NO_UNIFORM) {
            *first = slots[index].held == uniform ? index : *first;
            return found || slots[index].held == uniform;
        }
        if (!found && !slots[index - 1].reads_stream && takes_signal(packer, &slots[index - 1], QPU_SIGNAL_LDUNIF)) {
            *first = index;
            found = true;
        }
    }
    return found;
}

static void take_from_stream(struct packer *packer, uint32_t index, uint32_t uniform)
{
    packer->slots.items[index].reads_stream = true;
    packer->slots.items[index].taken = uniform;
    if (uniform != NO_UNIFORM)
        packer->branchable = max_u32(packer->branchable, index + 1);
}

static void supply(struct packer *packer, uint32_t first, uint32_t slot, uint32_t uniform)
{
    struct packer_slot *slots = packer->slots.items;
    if (slots[first].held != uniform) {
        slots[first - 1].instruction.signals |= QPU_SIGNAL_LDUNIF;
        take_from_stream(packer, first - 1, uniform);
    }
    for (uint32_t index = first; index <= slot; index++)
        slots[index].held = uniform;
    uint32_t *writable = &packer->writable[packer->target->uniform_register];
    *writable = max_u32(*writable, slot);
}

/* All that keeps an operation out of a slot, but for the encoding. */
static bool has_room(const struct packer *packer, const struct packer_slot *slot,
                     const struct packer_operation *operation)
{
    if (slot->sealed || !target_peripherals_share(packer->target, slot->peripherals, operation->peripheral) ||
        (slot->reads_stream && reads_stream(operation)) ||
        (slot->in_lookup && operation->peripheral == PERIPHERAL_TMU_WRITE))
        return false;
    if (slot->delays_switch && operation->peripheral == PERIPHERAL_SFU && !packer->target->sfu_in_switch_slots)
        return false;
    return !((slot->at_switch || slot->delays_switch) && writes_unifa(operation));
}

static bool runs_on(const struct target *target, const struct qpu_alu *alu, uint32_t unit)
{
    return target_alus(target, alu->op, alu->inputs[0].unpack) & (unit == QPU_ADD_ALU ? QPU_ON_ADD : QPU_ON_MUL);
}

/* Adds the ALU operation to an instruction that has at most one, which may have to change sides. */
static bool join(const struct target *target, const struct qpu_instruction *instruction, const struct qpu_alu *alu,
                 struct qpu_instruction *joined)
{
    const struct qpu_alu *other = &instruction->alus[instruction->alus[QPU_ADD_ALU].op == QPU_OP_NOP];
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
        uint64_t word;
        if (!runs_on(target, alu, unit) || !runs_on(target, other, !unit))
            continue;
        *joined = *instruction;
        joined->alus[unit] = *alu;
        joined->alus[!unit] = *other;
        if ((other->op == QPU_OP_NOP && !instruction->signals) || qpu_try_encode(target->version, joined, &word))
            return true;
    }
    return false;
}

static struct qpu_alu with_inputs(const struct packer_operation *operation, struct qpu_input input)
{
    struct qpu_alu alu = operation->alu;
    for (uint32_t i = 0; i < 2; i++) {
        input.unpack = alu.inputs[i].unpack;
        if (operation->uniform_inputs >> i & 1)
            alu.inputs[i] = input;
    }
    return alu;
}

static bool try_alu(struct packer *packer, uint32_t index, const struct packer_operation *operation,
                    struct qpu_instruction *joined)
{
    const struct qpu_instruction *instruction = &packer->slots.items[index].instruction;
    if (instruction->alus[QPU_ADD_ALU].op != QPU_OP_NOP && instruction->alus[QPU_MUL_ALU].op != QPU_OP_NOP)
        return false;
    if (!operation->uniform_inputs)
        return join(packer->target, instruction, &operation->alu, joined);
    const int small = vir_small_immediate(packer->program, (struct vir_operand){ VIR_UNIFORM, 0, operation->uniform });
    if (small >= 0) {
        const struct qpu_alu alu = with_inputs(operation, qpu_immediate_input((uint32_t)small));
        if (join(packer->target, instruction, &alu, joined))
            return true;
        if (!packer->may_borrow_uniform_register)
            return false;
    }
    const struct qpu_alu alu =
        with_inputs(operation, register_input(packer->target->uniform_register, QPU_UNPACK_NONE));
    uint32_t first = 0;
    if (!join(packer->target, instruction, &alu, joined) || !find_supply(packer, index, operation->uniform, &first))
        return false;
    supply(packer, first, index, operation->uniform);
    return true;
}

static bool try_signal(const struct packer *packer, const struct packer_slot *slot,
                       const struct packer_operation *operation, struct qpu_instruction *joined)
{
    uint64_t word;
    const bool has_destination = operation->signal & QPU_SIGNALS_WITH_DESTINATION;
    if (has_destination && (slot->instruction.signals & QPU_SIGNALS_WITH_DESTINATION))
        return false;
    *joined = slot->instruction;
    joined->signals |= operation->signal;
    if (has_destination)
        joined->signal_destination = operation->signal_destination;
    return qpu_try_encode(packer->target->version, joined, &word);
}

static void note_register(struct packer *packer, uint32_t number, uint32_t index, uint32_t free_from)
{
    packer->writable[number] = max_u32(packer->writable[number], free_from);
    if (number >= QPU_REGISTER_R0)
        packer->accumulators_done = max_u32(packer->accumulators_done, index + 1);
    if (number == packer->target->uniform_register)
        packer->uniform_loadable = max_u32(packer->uniform_loadable, free_from);
}

static void record(struct packer *packer, uint32_t index, const struct packer_operation *operation)
{
    struct packer_slot *slot = &packer->slots.items[index];
    slot->peripherals |= operation->peripheral;
    slot->line = slot->line ? slot->line : packer->line;
    if (reads_stream(operation))
        take_from_stream(packer, index, operation->taken);
    if (writes_unifa(operation)) {
        slot->writes_unifa = true;
        packer->branchable = max_u32(packer->branchable, index + QPU_BRANCH_DELAY_SLOTS + 1);
    }
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t number = read_register(operation, i);
        if (number != QPU_NO_REGISTER) {
            note_register(packer, number, index, index);
            packer->last_read[number] = max_u32(packer->last_read[number], index);
        }
    }
    const uint32_t written = written_register(packer, operation);
    if (written != QPU_NO_REGISTER) {
        packer->from_sfu[written] = operation->peripheral == PERIPHERAL_SFU;
        packer->readable[written] = index + 1;
        note_register(packer, written, index, index + 1 + packer->from_sfu[written]);
    }
    if (reads_flags(&operation->alu))
        packer->flags_writable = max_u32(packer->flags_writable, index);
    if (operation->alu.flags != QPU_FLAGS_NONE)
        packer->flags_readable = packer->flags_writable = index + 1;
    packer->end = max_u32(packer->end, index + 1);
}

static bool try_slot(struct packer *packer, uint32_t index, const struct packer_operation *operation)
{
    struct packer_slot *slot = packer_slot_at(packer, index);
    struct qpu_instruction joined;
    if (!has_room(packer, slot, operation) || !(operation->signal ? try_signal(packer, slot, operation, &joined)
                                                                  : try_alu(packer, index, operation, &joined)))
        return false;
    slot->instruction = joined;
    record(packer, index, operation);
    return true;
}

uint32_t packer_add(struct packer *packer, const struct packer_operation *operation)
{
    uint32_t index = earliest_slot(packer, operation);
    while (!try_slot(packer, index, operation))
        index++;
    return index;
}

void packer_add_varying(struct packer *packer, uint32_t destination_register)
{
    const uint32_t constant = packer->target->uniform_register;
    struct packer_operation load = packer_signal_operation(QPU_SIGNAL_LDVARY, destination_register);
    /* The constant part is written as if by the next instruction (G11). */
    load.floor = max_u32(packer->writable[constant], 1) - 1;
    load.floor = max_u32(load.floor, max_u32(packer->section, packer->varying_loadable));
    const uint32_t slot = packer_add(packer, &load);
    packer->varying_loadable = slot + 1;
    /* The next slot may still read the register's old value, so no branch may come between the two. */
    packer->branchable = max_u32(packer->branchable, slot + 2);
    packer->readable[constant] = packer->writable[constant] = slot + 2;
    packer->from_sfu[constant] = false;
}

uint32_t packer_add_either(struct packer *packer, const struct packer_operation *first,
                           const struct packer_operation *second)
{
    uint32_t index = max_u32(earliest_slot(packer, first), earliest_slot(packer, second));
    while (!try_slot(packer, index, first) && !try_slot(packer, index, second))
        index++;
    return index;
}

struct packer_slot *packer_add_alone(struct packer *packer, const struct packer_operation *first,
                                     const struct packer_operation *second)
{
    const uint32_t index =
        max_u32(packer->end, max_u32(earliest_slot(packer, first), second ? earliest_slot(packer, second) : 0));
    struct packer_slot *slot = packer_slot_at(packer, index);
    slot->instruction.alus[QPU_MUL_ALU] = first->alu;
    record(packer, index, first);
    if (second) {
        slot->instruction.alus[QPU_ADD_ALU] = second->alu;
        record(packer, index, second);
    }
    return slot;
}

bool packer_redirect_result(struct packer *packer, uint32_t number, const struct packer_operation *move, uint32_t *slot)
{
    if (packer->readable[number] <= max_u32(packer->begin, move->floor) ||
        packer->last_read[number] >= packer->readable[number])
        return false;
    *slot = packer->readable[number] - 1;
    struct packer_slot *maker = &packer->slots.items[*slot];
    for (uint32_t unit = 0; unit < QPU_ALUS && has_room(packer, maker, move); unit++) {
        struct qpu_alu *alu = &maker->instruction.alus[unit];
        if (alu->op != QPU_OP_NOP && alu->condition == QPU_ALWAYS && !packer->from_sfu[number] &&
            packer_peripheral_of((enum qpu_op)alu->op, alu->destination) == 0 &&
            qpu_written_register(packer->target->version, alu->destination) == number) {
            alu->destination = move->alu.destination;
            maker->peripherals |= move->peripheral;
            if (reads_stream(move))
                take_from_stream(packer, *slot, move->taken);
            return true;
        }
    }
    return false;
}

static bool may_switch_at(struct packer *packer, uint32_t index, bool is_last)
{
    if (packer_slot_at(packer, index + QPU_SWITCH_DELAY_SLOTS + 1)->held != NO_UNIFORM)
        return false;
    const struct packer_slot *slots = &packer->slots.items[index];
    for (uint32_t i = 0; i <= QPU_SWITCH_DELAY_SLOTS; i++)
        if (slots[i].writes_unifa ||
            (i > 0 && (slots[i].peripherals & PERIPHERAL_SFU) && !packer->target->sfu_in_switch_slots))
            return false;
    return takes_signal(packer, &slots[0], QPU_SIGNAL_THRSW) &&
           (!is_last || takes_signal(packer, &slots[1], QPU_SIGNAL_THRSW));
}

bool packer_add_switch(struct packer *packer, struct packer_switch_request request)
{
    const uint32_t length = QPU_SWITCH_DELAY_SLOTS + 1;
    const uint32_t after = max_u32(max_u32(request.after, packer->accumulators_done), length);
    uint32_t index = max_u32(max_u32(after - length, request.first_thrsw), max_u32(packer->section, packer->begin));
    while (!may_switch_at(packer, index, request.is_last))
        index++;
    if (request.only_if_free && index + length > packer->end)
        return false;
    struct packer_slot *slots = &packer->slots.items[index];
    slots[0].instruction.signals |= QPU_SIGNAL_THRSW;
    slots[1].instruction.signals |= request.is_last ? QPU_SIGNAL_THRSW : 0;
    slots[0].at_switch = slots[1].delays_switch = slots[2].delays_switch = slots[length].resumes = true;
    packer->previous_section = packer->section;
    packer->section = index + length;
    packer->end = max_u32(packer->end, packer->section);
    packer->branchable = max_u32(packer->branchable, packer->section);
    return true;
}

bool packer_mark_last_switch(struct packer *packer)
{
    if (packer->section <= packer->begin)
        return false;
    struct packer_slot *second = &packer->slots.items[packer->section - QPU_SWITCH_DELAY_SLOTS];
    if (!takes_signal(packer, second, QPU_SIGNAL_THRSW))
        return false;
    second->instruction.signals |= QPU_SIGNAL_THRSW;
    return true;
}

/* Keeps the tables true when the slots from `index` on have moved down by one. */
static void shift_times(struct packer *packer, uint32_t index)
{
    for (uint32_t number = 0; number < QPU_REGISTER_COUNT; number++) {
        packer->readable[number] += packer->readable[number] > index;
        packer->writable[number] += packer->writable[number] >= index;
        packer->last_read[number] += packer->last_read[number] >= index;
    }
    packer->flags_readable += packer->flags_readable > index;
    packer->uniform_loadable += packer->uniform_loadable >= index;
}

void packer_add_branch(struct packer *packer, enum qpu_branch_condition condition, uint32_t target, struct ra_set live,
                       enum qpu_branch_lanes lanes)
{
    uint32_t index = max_u32(packer->branchable, packer->end - min_u32(packer->end, QPU_BRANCH_DELAY_SLOTS));
    if (condition != QPU_BRANCH_ALWAYS)
        index = max_u32(index, packer->flags_readable);
    INVARIANT(packer->arena, index >= packer->begin);
    packer->end = index + 1 + QPU_BRANCH_DELAY_SLOTS;
    packer_slot_at(packer, packer->end);
    struct packer_slot *slot = &packer->slots.items[index];
    memmove(slot + 1, slot, QPU_BRANCH_DELAY_SLOTS * sizeof *slot);
    const struct qpu_branch branch = { .condition = (uint8_t)condition,
                                       .lanes = (uint8_t)lanes,
                                       .target = QPU_TARGET_RELATIVE,
                                       .moves_uniforms = true,
                                       .uniform_target = QPU_TARGET_RELATIVE };
    *slot = (struct packer_slot){ .instruction = { .is_branch = true, .branch = branch },
                                  .taken = NO_UNIFORM,
                                  .held = slot[1].held,
                                  .target = target,
                                  .line = packer->line,
                                  .sealed = true };
    for (uint32_t i = 1; i <= QPU_BRANCH_DELAY_SLOTS; i++)
        slot[i].reads_stream = true; /* so that nothing does (R20) */
    shift_times(packer, index);
    for (size_t i = 0; i < COUNT_OF(live.bits); i++)
        packer->wanted_elsewhere.bits[i] |= live.bits[i];
    packer_begin_block(packer, condition == QPU_BRANCH_ALWAYS);
}
