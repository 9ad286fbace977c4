/* A rehearsal of the packer on virtual registers. The real one comes after allocation, when a register's reuse pins
 * the order, and two ports must serve both ALUs of a V3D 4.2; so it can pair only what is prepared here. */
#include "compiler/schedule/pair.h"

#include "compiler/tuning.h"

enum {
    MAX_SLOTS_EACH = VIR_MAX_RESULTS + 3, /* that one instruction can add */
};

#define NOTHING UINT32_MAX

/* Values that conditional writes tie together share a register, so they share one of these. */
struct life {
    uint32_t last_use; /* a position in the whole program */
    uint32_t web;      /* the value whose entry has the fields below */
    uint32_t ready;    /* the first slot that can read it */
    uint32_t last_read;

    uint32_t made;        /* its slot */
    uint32_t first, last; /* positions of its definition and last use */
    uint32_t reads;
    bool may_accumulate;
    bool follows_switch; /* it is made by the instruction that switches */
    uint8_t accumulator; /* or QPU_NO_REGISTER */
};

struct rehearsed_slot {
    const struct vir_instruction *members[QPU_ALUS];
    uint32_t pressure; /* after it */
};

struct pairing {
    struct vir_program *program;
    struct arena *scratch;
    struct life *lives; /* by value */
    uint32_t registers;
    uint32_t position, pressure;

    struct rehearsed_slot *slots; /* of the block; they are numbered through the whole program from `begin` */
    uint32_t begin, end;
    uint32_t memory_free; /* the slot of the last instruction that is no computation; those keep their order */
    uint32_t section;     /* the first slot after the last switch */
    uint32_t accumulators_done;
    uint32_t flags_readable, flags_writable, multiplier_free;
    uint32_t accumulator_free[QPU_ACCUMULATORS]; /* the first slot that may write it; NOTHING while it is in use */
};

static struct rehearsed_slot *slot_at(const struct pairing *pairing, uint32_t slot)
{
    return &pairing->slots[slot - pairing->begin];
}

static struct life *web_of(const struct pairing *pairing, uint32_t value)
{
    return &pairing->lives[pairing->lives[value].web];
}

static bool interrupts_accumulators(const struct vir_instruction *instruction)
{
    return vir_switches_threads(instruction) || instruction->kind == VIR_ROTATE;
}

/* Finds the block's webs, and which of them live briefly and between two switches. */
static void find_webs(struct pairing *pairing, const struct vir_block *block)
{
    const uint32_t first = pairing->position, end = first + block->instructions.count;
    for (uint32_t i = 0, interruption = 0; i < block->instructions.count; i++) {
        const struct vir_instruction *instruction = &block->instructions.items[i];
        for (uint32_t k = 0; k < VIR_MAX_OPERANDS; k++) {
            if (instruction->operands[k].kind == VIR_VALUE) {
                struct life *web = web_of(pairing, instruction->operands[k].index);
                web->reads++;
                web->may_accumulate &= web->first >= interruption;
            }
        }
        interruption = interrupts_accumulators(instruction) ? first + i : interruption;
        const struct vir_operand old =
            instruction->kind == VIR_ALU ? instruction->operands[VIR_OLD] : (struct vir_operand){ 0 };
        for (uint32_t k = 0; k < instruction->result_count; k++) {
            struct life *life = &pairing->lives[instruction->result + k];
            if (old.kind == VIR_VALUE && pairing->lives[old.index].last_use == first + i) {
                life->web = pairing->lives[old.index].web;
            } else {
                life->first = first + i;
                life->may_accumulate = true;
            }
            struct life *web = web_of(pairing, instruction->result + k);
            web->last = max_u32(life->last_use, first + i);
            web->may_accumulate &=
                web->last < end && web->last - web->first <= PAIR_MAX_ACCUMULATED_SPAN &&
                !(instruction->kind == VIR_ALU && (qpu_ops[instruction->op].properties & QPU_OP_IS_SFU));
        }
    }
}

static uint8_t units_of(const struct pairing *pairing, const struct vir_instruction *instruction)
{
    if (instruction->kind == VIR_ALU)
        return target_alus(pairing->program->target, instruction->op, instruction->operands[0].unpack);
    return instruction->kind == VIR_MULTIPLY ? QPU_ON_MUL : QPU_ON_ADD | QPU_ON_MUL;
}

static bool is_computation(const struct vir_instruction *instruction)
{
    return instruction->kind == VIR_ALU || instruction->kind == VIR_MULTIPLY || instruction->kind == VIR_CONSTANT;
}

/* The accumulator that has been free for the shortest time which still covers the web, or QPU_NO_REGISTER. */
static uint32_t free_accumulator(const struct pairing *pairing, const struct life *web, uint32_t except)
{
    uint32_t best = QPU_NO_REGISTER;
    for (uint32_t i = 0; i < pairing->program->target->accumulators && web->may_accumulate &&
                         web->made + web->follows_switch >= pairing->section;
         i++)
        if (i != except && pairing->accumulator_free[i] <= web->made &&
            (best == QPU_NO_REGISTER || pairing->accumulator_free[i] > pairing->accumulator_free[best]))
            best = i;
    return best;
}

static bool is_more_worthwhile(const struct life *a, const struct life *b)
{
    return a->reads * (b->last - b->first + 2) > b->reads * (a->last - a->first + 2);
}

/* Moves `excess` of the webs, one or two, to accumulators; or none, and fails. */
static bool relieve_ports(struct pairing *pairing, struct life **webs, uint32_t count, uint32_t excess)
{
    struct life *chosen[2] = { NULL, NULL };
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
            chosen[turn]->last < pairing->position ? chosen[turn]->last_read : NOTHING;
    }
    return true;
}

static bool can_pair(struct pairing *pairing, const struct vir_instruction *a, const struct vir_instruction *b)
{
    const uint8_t units_a = units_of(pairing, a), units_b = units_of(pairing, b);
    if ((units_a | units_b) != (QPU_ON_ADD | QPU_ON_MUL))
        return false;
    struct life *webs[4];
    uint32_t count = 0, uniforms[2] = { NOTHING, NOTHING };
    bool small[2] = { false, false };
    for (uint32_t i = 0; i < 4; i++) {
        const struct vir_operand operand = (i < 2 ? a : b)->operands[i % 2];
        if (operand.kind == VIR_UNIFORM) {
            uniforms[i / 2] = operand.index;
            small[i / 2] = vir_small_immediate(pairing->program, operand) >= 0;
        } else if (operand.kind == VIR_VALUE) {
            uint32_t k = 0;
            for (webs[count] = web_of(pairing, operand.index); webs[k] != webs[count]; k++)
                continue;
            count += k == count && webs[k]->accumulator == QPU_NO_REGISTER;
        }
    }
    const bool two_uniforms = uniforms[0] != NOTHING && uniforms[1] != NOTHING && uniforms[0] != uniforms[1];
    if (two_uniforms && !small[0] && !small[1])
        return false;
    const uint32_t ports = count + (two_uniforms || small[0] || small[1]), most = pairing->program->target->read_ports;
    if (ports <= most || relieve_ports(pairing, webs, count, ports - most))
        return true;
    /* A lone small constant can come through the uniform register instead, if a signal is free. */
    return ports > count && !two_uniforms && (count <= most || relieve_ports(pairing, webs, count, count - most));
}

/* `taken` is the number of registers that it, or its batch, needs for results. */
static uint32_t earliest_slot(const struct pairing *pairing, const struct vir_instruction *instruction, uint32_t taken)
{
    uint32_t slot = max_u32(pairing->begin, pairing->end - min_u32(pairing->end, PAIR_REACH));
    uint32_t relieved = NOTHING;
    for (uint32_t i = 0; i < VIR_MAX_OPERANDS; i++) {
        if (instruction->operands[i].kind != VIR_VALUE)
            continue;
        const struct life *life = &pairing->lives[instruction->operands[i].index];
        slot = max_u32(slot, i == VIR_OLD && instruction->kind == VIR_ALU ? max_u32(life->ready, life->last_read)
                                                                          : life->ready);
        if (life->last_use == pairing->position)
            relieved = min_u32(relieved, life->last_read + 1);
    }
    if (vir_reads_flags(instruction))
        slot = max_u32(slot, pairing->flags_readable);
    if (instruction->flags != QPU_FLAGS_NONE)
        slot = max_u32(slot, pairing->flags_writable);
    if (instruction->kind == VIR_MULTIPLY || (instruction->kind == VIR_ALU && instruction->op == QPU_OP_UMUL24))
        slot = max_u32(slot, pairing->multiplier_free);
    /* Its results take registers from its slot on, less an operand's once that is free. */
    for (uint32_t later = taken > 1 ? pairing->end : min_u32(pairing->end, relieved); taken && later > slot; later--)
        if (slot_at(pairing, later - 1)->pressure + taken - (later > relieved) > pairing->registers)
            return later;
    return slot;
}

static uint32_t new_slot(struct pairing *pairing)
{
    *slot_at(pairing, pairing->end) = (struct rehearsed_slot){ .pressure = pairing->pressure };
    return pairing->end++;
}

static uint32_t take_slot(struct pairing *pairing, const struct vir_instruction *instruction, uint32_t slot)
{
    for (; slot < pairing->end; slot++) {
        struct rehearsed_slot *candidate = slot_at(pairing, slot);
        if (!candidate->members[1] && (!candidate->members[0] || can_pair(pairing, candidate->members[0], instruction)))
            break;
    }
    while (slot >= pairing->end)
        new_slot(pairing);
    struct rehearsed_slot *taken = slot_at(pairing, slot);
    taken->members[taken->members[0] != NULL] = instruction;
    return slot;
}

static void change_pressure(struct pairing *pairing, uint32_t from, uint32_t step)
{
    pairing->pressure += step;
    for (uint32_t slot = max_u32(from, pairing->begin); slot < pairing->end; slot++)
        slot_at(pairing, slot)->pressure += step;
}

/* The results are made one a slot, from `made` on. */
static void record(struct pairing *pairing, const struct vir_instruction *instruction, uint32_t slot, uint32_t made)
{
    /* The allocator takes a slot's members one after the other, so no more is freed in it than is taken there. */
    for (uint32_t i = 0, freed = 0; i < VIR_MAX_OPERANDS; i++) {
        if (instruction->operands[i].kind != VIR_VALUE)
            continue;
        struct life *life = &pairing->lives[instruction->operands[i].index], *web = &pairing->lives[life->web];
        life->last_read = max_u32(life->last_read, slot);
        web->last_read = max_u32(web->last_read, slot);
        if (life->last_use == pairing->position) {
            life->last_use = 0;
            change_pressure(pairing,
                            life->last_read + (life->last_read != slot || freed++ >= instruction->result_count),
                            UINT32_MAX);
        }
        if (web->accumulator != QPU_NO_REGISTER)
            pairing->accumulators_done = max_u32(pairing->accumulators_done, slot);
        if (web->accumulator != QPU_NO_REGISTER && web->last == pairing->position)
            pairing->accumulator_free[web->accumulator] = web->last_read;
    }
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        struct life *life = &pairing->lives[instruction->result + i];
        life->ready = made + i + 1;
        life->made = slot;
        life->follows_switch = interrupts_accumulators(instruction) || instruction->batch_role != BATCH_NONE;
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
    if (instruction->kind == VIR_MULTIPLY)
        pairing->multiplier_free = (slot = take_slot(pairing, instruction, slot + 1)) + 1;
    record(pairing, instruction, slot, slot);
    return slot;
}

/* A whole batch stands at the slot of its last launch, so that nothing comes between its members. */
static uint32_t rehearse_batch(struct pairing *pairing, const struct vir_instruction *members, uint32_t count)
{
    const bool switches = interrupts_accumulators(members);
    const uint32_t section = pairing->section;
    uint32_t words = 0, slot = max_u32(pairing->memory_free, switches ? pairing->accumulators_done : 0);
    for (uint32_t i = 0; i < count; i++)
        words += members[i].result_count;
    for (uint32_t i = 0; i < count; i++)
        slot = max_u32(slot, earliest_slot(pairing, &members[i], words));
    pairing->section = switches ? NOTHING : section;
    for (uint32_t i = 0; i < count; i++)
        slot = take_slot(pairing, &members[i], slot + (i > 0));
    pairing->section = switches ? slot + 1 : section;
    pairing->memory_free = slot + 1;
    for (uint32_t i = 0, made = slot + (members->kind == VIR_LOOKUP); i < count; made += members[i++].result_count)
        record(pairing, &members[i], slot, made);
    return slot;
}

static bool overwrites_input(const struct pairing *pairing, const struct vir_instruction *writer,
                             const struct vir_instruction *reader)
{
    if (writer->flags != QPU_FLAGS_NONE && vir_reads_flags(reader))
        return true;
    const struct life *written = writer->result_count ? web_of(pairing, writer->result) : NULL;
    for (uint32_t i = 0; written && i < VIR_MAX_OPERANDS; i++) {
        const struct life *read =
            reader->operands[i].kind == VIR_VALUE ? web_of(pairing, reader->operands[i].index) : NULL;
        if (read &&
            (read == written || (read->accumulator != QPU_NO_REGISTER && read->accumulator == written->accumulator)))
            return true;
    }
    return false;
}

/* Sorts the block by slot. Within one, a reader goes before the writer that takes over its accumulator. */
static void reorder(struct pairing *pairing, struct vir_block *block, const uint32_t *slots, struct arena *scratch)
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
        if (i + 1 < count && slots[order[i]] == slots[order[i + 1]] && is_computation(&old[order[i]]) &&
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

static void pair_block(struct pairing *pairing, struct vir_block *block)
{
    const uint32_t count = block->instructions.count;
    struct arena *scratch = arena_child(pairing->scratch);
    uint32_t *slots = ARENA_UNINITIALISED(scratch, uint32_t, count);
    pairing->slots = ARENA_UNINITIALISED(scratch, struct rehearsed_slot, MAX_SLOTS_EACH * (size_t)count);
    pairing->begin = pairing->end;
    find_webs(pairing, block);
    for (uint32_t i = 0, end; i < count;) {
        const struct vir_instruction *instructions = block->instructions.items;
        for (end = i + 1;
             end < count && instructions[i].batch_role != BATCH_NONE && instructions[end].batch_role == BATCH_FURTHER;
             end++)
            continue;
        const uint32_t slot = is_computation(&instructions[i]) ? rehearse_computation(pairing, &instructions[i])
                                                               : rehearse_batch(pairing, &instructions[i], end - i);
        while (i < end)
            slots[i++] = slot;
    }
    reorder(pairing, block, slots, scratch);
    arena_destroy(scratch);
}

uint64_t schedule_pairs(struct vir_program *program, uint32_t registers, struct arena *scratch)
{
    const uint32_t value_count = program->values.count;
    struct pairing pairing = { .program = program, .scratch = scratch, .registers = registers };
    const struct vir_lives lives = vir_find_lives(program, scratch);
    pairing.lives = ARENA_UNINITIALISED(scratch, struct life, value_count);
    for (uint32_t value = 0; value < value_count; value++)
        pairing.lives[value] =
            (struct life){ .last_use = lives.last_use[value], .web = value, .accumulator = QPU_NO_REGISTER };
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
        if (web_of(&pairing, value)->accumulator != QPU_NO_REGISTER)
            program->values.items[value].hint = (uint8_t)(QPU_REGISTER_R0 + web_of(&pairing, value)->accumulator);
    return slots;
}
