/* Reorders each block so that the packer will find pairs for the two ALUs.
 *
 * The packer comes after allocation, when the reuse of a register pins the order and nothing can be moved to an
 * accumulator any more. So it is rehearsed here, on virtual registers. Each instruction in turn goes into the earliest
 * slot that has its inputs ready and an ALU free, and the block is then sorted by slot:
 *
 *     before            slot   add ALU          mul ALU
 *     t = fmul a, b     0                       t = fmul a, b
 *     x = fadd x, t     1      x = fadd x, t    u = fmul c, d      the two now share an instruction
 *     u = fmul c, d     2      y = fadd y, u
 *     y = fadd y, u
 *
 * A result that is made earlier holds its register for longer, so each slot keeps its pressure, and nothing moves past
 * one that is full. ports.c says whether two operations fit together. */
#include "compiler/schedule/pair.h"

#include "compiler/schedule/pairing.h"
#include "compiler/tuning.h"

enum {
    MAX_SLOTS_EACH = VIR_MAX_RESULTS + 3 /* that one instruction can add */
};

static struct pairing_slot *slot_at(const struct pairing *pairing, uint32_t slot)
{
    return &pairing->slots[slot - pairing->begin];
}

/* The first slot in which the instruction's inputs are ready, and in which it spoils nothing that others still need. */
static uint32_t ready_slot(const struct pairing *pairing, const struct vir_instruction *instruction)
{
    uint32_t slot = max_u32(pairing->begin, pairing->end - min_u32(pairing->end, PAIR_REACH));
    for (uint32_t i = 0; i < VIR_MAX_OPERANDS; i++) {
        if (instruction->operands[i].kind != VIR_VALUE)
            continue;
        const struct pairing_life *life = &pairing->lives[instruction->operands[i].index];
        const bool overwrites_it = i == VIR_OLD && instruction->kind == VIR_ALU;
        slot = max_u32(slot, overwrites_it ? max_u32(life->ready, life->last_read) : life->ready);
    }
    if (vir_reads_flags(instruction))
        slot = max_u32(slot, pairing->flags_readable);
    if (instruction->flags != QPU_FLAGS_NONE)
        slot = max_u32(slot, pairing->flags_writable);
    if (instruction->kind == VIR_MULTIPLY || (instruction->kind == VIR_ALU && instruction->op == QPU_OP_UMUL24))
        slot = max_u32(slot, pairing->multiplier_free);
    return slot;
}

/* The first slot in which an operand that dies here has no other reader left, or PAIRING_NONE. From there on a result
 * can take its register. */
static uint32_t relief_slot(const struct pairing *pairing, const struct vir_instruction *instruction)
{
    uint32_t slot = PAIRING_NONE;
    for (uint32_t i = 0; i < VIR_MAX_OPERANDS; i++) {
        const struct vir_operand operand = instruction->operands[i];
        if (operand.kind == VIR_VALUE && pairing->lives[operand.index].last_use == pairing->position)
            slot = min_u32(slot, pairing->lives[operand.index].last_read + 1);
    }
    return slot;
}

/* The same as `ready_slot`, but no higher than the registers allow. `taken` is the number that the instruction, or its
 * batch, needs for results; it holds them through every slot that it moves past. */
static uint32_t earliest_slot(const struct pairing *pairing, const struct vir_instruction *instruction, uint32_t taken)
{
    const uint32_t ready = ready_slot(pairing, instruction), relief = relief_slot(pairing, instruction);
    if (taken == 0)
        return ready;
    for (uint32_t slot = taken > 1 ? pairing->end : min_u32(pairing->end, relief); slot > ready; slot--)
        if (slot_at(pairing, slot - 1)->pressure + taken - (slot > relief) > pairing->registers)
            return slot;
    return ready;
}

static uint32_t new_slot(struct pairing *pairing)
{
    *slot_at(pairing, pairing->end) = (struct pairing_slot){ .pressure = pairing->pressure };
    return pairing->end++;
}

/* Puts the instruction in the first slot from `slot` on that is empty, or whose one member it can pair with. */
static uint32_t take_slot(struct pairing *pairing, const struct vir_instruction *instruction, uint32_t slot)
{
    for (; slot < pairing->end; slot++) {
        struct pairing_slot *candidate = slot_at(pairing, slot);
        if (!candidate->members[1] &&
            (!candidate->members[0] || pairing_admits(pairing, candidate->members[0], instruction)))
            break;
    }
    while (slot >= pairing->end)
        new_slot(pairing);
    struct pairing_slot *taken = slot_at(pairing, slot);
    taken->members[taken->members[0] != NULL] = instruction;
    return slot;
}

static void change_pressure(struct pairing *pairing, uint32_t from, int step)
{
    pairing->pressure += (uint32_t)step;
    for (uint32_t slot = max_u32(from, pairing->begin); slot < pairing->end; slot++)
        slot_at(pairing, slot)->pressure += (uint32_t)step;
}

static void record_reads(struct pairing *pairing, const struct vir_instruction *instruction, uint32_t slot)
{
    for (uint32_t i = 0, handed_over = 0; i < VIR_MAX_OPERANDS; i++) {
        if (instruction->operands[i].kind != VIR_VALUE)
            continue;
        struct pairing_life *life = &pairing->lives[instruction->operands[i].index], *web = &pairing->lives[life->web];
        life->last_read = max_u32(life->last_read, slot);
        web->last_read = max_u32(web->last_read, slot);
        if (life->last_use == pairing->position) {
            /* The allocator takes a slot's members one after the other, so only a register that this instruction's
             * own result takes over counts as free within the slot. */
            const bool hands_over = life->last_read == slot && handed_over < instruction->result_count;
            handed_over += hands_over;
            life->last_use = 0;
            change_pressure(pairing, hands_over ? slot : life->last_read + 1, -1);
        }
        if (web->accumulator == QPU_NO_REGISTER)
            continue;
        pairing->accumulators_done = max_u32(pairing->accumulators_done, slot);
        if (web->last == pairing->position)
            pairing->accumulator_free[web->accumulator] = web->last_read;
    }
}

/* The results are made one a slot, from `made` on. */
static void record(struct pairing *pairing, const struct vir_instruction *instruction, uint32_t slot, uint32_t made)
{
    record_reads(pairing, instruction, slot);
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        struct pairing_life *life = &pairing->lives[instruction->result + i];
        life->ready = made + i + 1;
        life->made = slot;
        life->follows_switch = pairing_loses_accumulators(instruction) || instruction->batch_role != BATCH_NONE;
        if (life->last_use > pairing->position)
            change_pressure(pairing, slot, 1);
    }
    if (vir_reads_flags(instruction))
        pairing->flags_writable = max_u32(pairing->flags_writable, slot);
    if (instruction->flags != QPU_FLAGS_NONE)
        pairing->flags_readable = pairing->flags_writable = slot + 1;
    pairing->position++;
}

static uint32_t rehearse_computation(struct pairing *pairing, const struct vir_instruction *instruction)
{
    uint32_t slot = earliest_slot(pairing, instruction, instruction->result_count);
    if (instruction->kind == VIR_CONSTANT) {
        /* It rides on a signal, just early enough for a user to fill a hole. */
        slot = max_u32(slot, pairing->end - min_u32(pairing->end, PAIR_CONSTANT_LEAD));
        if (slot == pairing->end)
            new_slot(pairing);
    } else {
        slot = take_slot(pairing, instruction, slot);
    }
    if (instruction->kind == VIR_MULTIPLY) {
        slot = take_slot(pairing, instruction, slot + 1); /* the umul24 after the multop */
        pairing->multiplier_free = slot + 1;
    }
    record(pairing, instruction, slot, slot);
    return slot;
}

/* A whole batch stands at the slot of its last launch, so that nothing comes between its members. */
static uint32_t rehearse_batch(struct pairing *pairing, const struct vir_instruction *members, uint32_t count)
{
    const bool switches = pairing_loses_accumulators(members);
    const uint32_t section = pairing->section;
    uint32_t words = 0, slot = max_u32(pairing->memory_free, switches ? pairing->accumulators_done : 0);
    if (members->kind == VIR_LOCK) /* nothing that follows it can be spilled, so it passes nothing */
        slot = max_u32(slot, pairing->end);
    for (uint32_t i = 0; i < count; i++)
        words += members[i].result_count;
    for (uint32_t i = 0; i < count; i++)
        slot = max_u32(slot, earliest_slot(pairing, &members[i], words));
    /* While its members find their slots, no value may be given an accumulator that the switch would destroy. */
    pairing->section = switches ? PAIRING_NONE : section;
    for (uint32_t i = 0; i < count; i++)
        slot = take_slot(pairing, &members[i], slot + (i > 0));
    pairing->section = switches ? slot + 1 : section;
    pairing->memory_free = slot + 1;
    for (uint32_t i = 0, made = slot + (members->kind == VIR_LOOKUP); i < count; made += members[i++].result_count)
        record(pairing, &members[i], slot, made);
    /* The rest of a batch can follow after its predicate's arithmetic. No result is there before that. */
    if (members->batch_role == BATCH_FIRST)
        pairing->awaited.count = 0;
    for (uint32_t i = 0; i < pairing->awaited.count && members->batch_role == BATCH_FURTHER; i++)
        pairing->lives[pairing->awaited.items[i]].ready = slot + 2;
    for (uint32_t i = 0; i < count && members->batch_role != BATCH_NONE; i++)
        for (uint32_t k = 0; k < members[i].result_count; k++)
            LIST_PUSH(pairing->scratch, &pairing->awaited, members[i].result + k);
    return slot;
}

static bool overwrites_input(const struct pairing *pairing, const struct vir_instruction *writer,
                             const struct vir_instruction *reader)
{
    if (writer->flags != QPU_FLAGS_NONE && vir_reads_flags(reader))
        return true;
    const struct pairing_life *written = writer->result_count ? pairing_web(pairing, writer->result) : NULL;
    for (uint32_t i = 0; written && i < VIR_MAX_OPERANDS; i++) {
        const struct pairing_life *read =
            reader->operands[i].kind == VIR_VALUE ? pairing_web(pairing, reader->operands[i].index) : NULL;
        if (read &&
            (read == written || (read->accumulator != QPU_NO_REGISTER && read->accumulator == written->accumulator)))
            return true;
    }
    return false;
}

/* Sorts the block by slot. Within one, a reader goes before the writer that takes over its accumulator. */
static void sort_by_slot(struct pairing *pairing, struct vir_block *block, const uint32_t *slots, struct arena *scratch)
{
    const uint32_t count = block->instructions.count;
    uint32_t *starts = ARENA_ARRAY(scratch, uint32_t, pairing->end - pairing->begin + 1);
    uint32_t *order = ARENA_UNINITIALISED(scratch, uint32_t, count);
    const struct vir_instruction *old = arena_copy(scratch, block->instructions.items, count, sizeof *old);
    for (uint32_t i = 0; i < count; i++)
        starts[slots[i] - pairing->begin + 1]++;
    for (uint32_t slot = 0; slot < pairing->end - pairing->begin; slot++)
        starts[slot + 1] += starts[slot];
    for (uint32_t i = 0; i < count; i++)
        order[starts[slots[i] - pairing->begin]++] = i;
    for (uint32_t i = 0; i < count; i++) {
        if (i + 1 < count && slots[order[i]] == slots[order[i + 1]] && pairing_is_computation(&old[order[i]]) &&
            old[order[i + 1]].batch_role == BATCH_NONE &&
            overwrites_input(pairing, &old[order[i]], &old[order[i + 1]]) &&
            !overwrites_input(pairing, &old[order[i + 1]], &old[order[i]])) {
            const uint32_t writer = order[i];
            order[i] = order[i + 1];
            order[i + 1] = writer;
        }
        block->instructions.items[i] = old[order[i]];
    }
}

/* The instructions from `first` on that move as one: a batch, or else just that one. */
static uint32_t group_size(const struct vir_block *block, uint32_t first)
{
    const struct vir_instruction *instructions = block->instructions.items;
    uint32_t end = first + 1;
    while (instructions[first].batch_role != BATCH_NONE && end < block->instructions.count &&
           instructions[end].batch_role == BATCH_FURTHER)
        end++;
    return end - first;
}

static void pair_block(struct pairing *pairing, struct vir_block *block)
{
    const uint32_t count = block->instructions.count;
    struct arena *scratch = arena_child(pairing->scratch);
    uint32_t *slots = ARENA_UNINITIALISED(scratch, uint32_t, count);
    pairing->slots = ARENA_UNINITIALISED(scratch, struct pairing_slot, MAX_SLOTS_EACH * (size_t)count);
    pairing->begin = pairing->end;
    pairing_find_webs(pairing, block);
    for (uint32_t index = 0; index < count;) {
        const struct vir_instruction *first = &block->instructions.items[index];
        const uint32_t size = group_size(block, index);
        const uint32_t slot =
            pairing_is_computation(first) ? rehearse_computation(pairing, first) : rehearse_batch(pairing, first, size);
        for (uint32_t i = 0; i < size; i++)
            slots[index++] = slot;
    }
    INVARIANT(scratch, pairing->end - pairing->begin <= MAX_SLOTS_EACH * count);
    sort_by_slot(pairing, block, slots, scratch);
    arena_destroy(scratch);
}

uint64_t schedule_pairs(struct vir_program *program, uint32_t registers, struct arena *scratch)
{
    const uint32_t value_count = program->values.count;
    struct pairing pairing = { .program = program, .scratch = scratch, .registers = registers };
    const struct vir_lives lives = vir_find_lives(program, scratch);
    pairing.lives = ARENA_UNINITIALISED(scratch, struct pairing_life, value_count);
    for (uint32_t value = 0; value < value_count; value++)
        pairing.lives[value] =
            (struct pairing_life){ .last_use = lives.last_use[value], .web = value, .accumulator = QPU_NO_REGISTER };
    uint32_t *deaths = ARENA_ARRAY(scratch, uint32_t, lives.starts[program->blocks.count]);
    for (uint32_t value = 0; value < value_count; value++) {
        deaths[pairing.lives[value].last_use]++;
        pairing.pressure += program->values.items[value].fixed != QPU_NO_REGISTER && pairing.lives[value].last_use;
    }
    uint64_t slots = 0;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        struct vir_block *block = &program->blocks.items[index];
        pairing.pressure += block->phis.count;
        pairing.position++;
        const uint32_t begin = pairing.end;
        if (block->instructions.count)
            pair_block(&pairing, block);
        slots += (uint64_t)(pairing.end - begin) * loop_weight(block->loop_depth);
        pairing.pressure -= deaths[pairing.position++];
    }
    for (uint32_t value = 0; value < value_count; value++)
        if (pairing_web(&pairing, value)->accumulator != QPU_NO_REGISTER)
            program->values.items[value].hint = (uint8_t)(QPU_REGISTER_R0 + pairing_web(&pairing, value)->accumulator);
    return slots;
}
