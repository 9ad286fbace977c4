/* Expands memory accesses.
 *
 * A load is a launch, a thread switch and an ldtmu for each word; only with the switch is it proven on boards (U1).
 * The launch needs no register, so it moves up as far as its address and the result queue allow, while the ldtmu stays
 * near the use. A launch that gets in front of the last switch shares it:
 *
 *     launch a; launch b; thrsw;   ldtmu a; use a;   ldtmu b; use b
 *
 * So a run of fills takes one switch for each queueful. */
#include "compiler/emit/expand.h"
#include "compiler/tuning.h"

enum {
    LAUNCH_REACH = TARGET_LOOKUP_LATENCY + 8,
    SLOT_BYTES = 4 * QPU_LANES,
};

static struct packer_operation address_write(enum qpu_magic port, struct vir_operand offset, struct vir_operand address)
{
    return offset.kind == VIR_ABSENT ? packer_alu_operation(QPU_OP_MOV, qpu_magic_destination(port), address, no_input)
                                     : packer_alu_operation(QPU_OP_ADD, qpu_magic_destination(port), offset, address);
}

/* The earliest slot for the lookup's first write. A plain load may pass the stores to other memories. */
static uint32_t floor_of(const struct expander *expander, const struct vir_instruction *lookup)
{
    const bool plain_load =
        lookup->result_count && (lookup->op & 0x78) == 8 * VIR_OP_LOAD_STORE && lookup->memory != VIR_MEMORY_ANY;
    uint32_t floor = expander->all_written;
    if (plain_load) {
        floor =
            lookup->memory == VIR_MEMORY_SPILLS ? expander->spilled[lookup->slot] : expander->stored[lookup->memory];
        floor = max_u32(floor, max_u32(expander->all_requested, expander->stored[VIR_MEMORY_ANY]));
    }
    const uint32_t words = expander->words_requested + lookup->result_count;
    if (lookup->result_count && words > expander->queue_words)
        floor = max_u32(floor, expander->read_times[(words - 1 - expander->queue_words) % MAX_QUEUE_WORDS]);
    const bool may_share_switch = expander->shares_switches && plain_load && !vir_data_count(lookup);
    return max_u32(floor, may_share_switch ? expander->packer.previous_section : expander->packer.section);
}

static struct expand_span write_data_and_address(struct expander *expander, const struct vir_instruction *lookup,
                                                 uint32_t floor)
{
    uint32_t first = UINT32_MAX;
    for (uint32_t i = 0; i < vir_data_count(lookup); i++) {
        struct packer_operation data = expand_port_write(QPU_MAGIC_TMUD, lookup->operands[VIR_DATA + i]);
        data.floor = floor;
        floor = expand_operand_write(expander, lookup, VIR_DATA + i, &data) + 1;
        first = min_u32(first, floor - 1);
    }
    const bool configured = lookup->op != VIR_DEFAULT_CONFIG;
    struct packer_operation write = address_write(configured ? QPU_MAGIC_TMUAU : QPU_MAGIC_TMUA,
                                                  lookup->operands[VIR_OFFSET], lookup->operands[VIR_ADDRESS]);
    write.alu.condition = lookup->condition;
    write.floor = floor;
    write.reach = LAUNCH_REACH;
    if (configured)
        write.taken = vir_constant(expander->program, 0xffffff00u | lookup->op).index;
    return (struct expand_span){ first, packer_add(&expander->packer, &write) };
}

static void launch(struct expander *expander, const struct vir_instruction *lookup, enum kernel_mark mark)
{
    struct packer *packer = &expander->packer;
    const uint32_t floor = floor_of(expander, lookup);
    const struct expand_span span = lookup->texture ? expand_texture_writes(expander, lookup, floor)
                                                    : write_data_and_address(expander, lookup, floor);
    const uint32_t slot = span.launch;
    packer->slots.items[slot].mark = (uint8_t)mark;
    packer->slots.items[slot].words_requested = lookup->result_count;
    for (uint32_t index = span.first; index <= slot; index++)
        packer->slots.items[index].in_lookup = true;

    expander->lookups += mark == MARK_NONE;
    expander->all_written = max_u32(expander->all_written, slot + 1);
    expander->last_launch = max_u32(expander->last_launch, slot + 1);
    for (uint32_t i = 0; i < lookup->result_count; i++)
        expander->awaited[expander->words_requested++ % MAX_QUEUE_WORDS] = lookup->registers[i];
    if (lookup->result_count && slot < packer->section)
        expander->words_sharing = expander->words_requested;
    if (lookup->result_count) {
        expander->all_requested = slot + 1;
    } else {
        *(lookup->memory == VIR_MEMORY_SPILLS ? &expander->spilled[lookup->slot] : &expander->stored[lookup->memory]) =
            slot + 1;
        expander->stores_pending = true;
    }
}

/* At four threads a lookup has room for only three words beside its address (R42). */
static void store(struct expander *expander, const struct vir_instruction *lookup, enum kernel_mark mark)
{
    if (lookup->texture || vir_data_count(lookup) < expander->queue_words) {
        launch(expander, lookup, mark);
        return;
    }
    struct vir_instruction half = *lookup;
    half.op = (uint8_t)(lookup->op - 2); /* its type is its number of words */
    half.operands[VIR_DATA + 2] = half.operands[VIR_DATA + 3] = no_input;
    launch(expander, &half, mark);
    struct kernel_uniform address = expander->program->uniforms.items[lookup->operands[VIR_ADDRESS].index];
    address.addend += 8;
    half.operands[VIR_ADDRESS] = vir_uniform(expander->program, address);
    half.operands[VIR_DATA] = lookup->operands[VIR_DATA + 2];
    half.operands[VIR_DATA + 1] = lookup->operands[VIR_DATA + 3];
    half.dying = (uint8_t)(lookup->dying >> 2);
    launch(expander, &half, mark);
}

static struct vir_instruction spill_lookup(struct expander *expander, const struct vir_instruction *instruction)
{
    struct vir_instruction lookup = *instruction;
    const struct kernel_uniform address = { UNIFORM_SCRATCH_ADDRESS, 0,
                                            expander->first_spill_byte + SLOT_BYTES * instruction->slot };
    lookup.op = expander->program->uses_quads ? VIR_DEFAULT_CONFIG - VIR_PER_LANE : VIR_DEFAULT_CONFIG;
    lookup.memory = VIR_MEMORY_SPILLS;
    lookup.dying = (uint8_t)(instruction->dying << VIR_DATA);
    lookup.operands[VIR_DATA] = instruction->operands[0];
    lookup.operands[VIR_OFFSET] = register_operand(vir_spill_base(expander->program));
    lookup.operands[VIR_ADDRESS] = vir_uniform(expander->program, address);
    return lookup;
}

static void read_results(struct expander *expander, uint32_t count, uint32_t floor)
{
    for (uint32_t i = 0; i < count; i++) {
        struct packer_operation read =
            packer_signal_operation(QPU_SIGNAL_LDTMU, expander->awaited[expander->words_read % MAX_QUEUE_WORDS]);
        read.floor = max_u32(floor, expander->all_read);
        expander->read_times[expander->words_read++ % MAX_QUEUE_WORDS] = expander->all_read =
            packer_add(&expander->packer, &read) + 1;
    }
}

/* Reads the next `words` results, after a switch unless all that is outstanding shares the last one. */
static void await_results(struct expander *expander, uint32_t words, uint32_t accumulators_live)
{
    struct packer *packer = &expander->packer;
    INVARIANT(packer->arena, expander->words_requested - expander->words_read <= expander->queue_words);
    const uint32_t near_end = packer->end - min_u32(packer->end, words + 1);
    if (expander->all_requested <= packer->section) {
        const uint32_t arrived = min_u32(near_end, expander->all_requested + TARGET_LOOKUP_LATENCY);
        read_results(expander, words, max_u32(packer->section, arrived));
        return;
    }
    const uint32_t sharing = max_u32(expander->words_sharing, expander->words_read) - expander->words_read;
    const uint32_t early = packer->target->results_outlast_switches ? 0 : sharing;
    read_results(expander, early, packer->section);
    expand_switch(expander, (struct packer_switch_request){ .after = max_u32(expander->all_written, near_end) },
                  accumulators_live);
    read_results(expander, words - early, packer->section);
}

static bool uses_awaited(const struct expander *expander, const struct vir_instruction *instruction)
{
    for (uint32_t word = expander->words_read; word < expander->words_requested; word++) {
        const uint8_t number = expander->awaited[word % MAX_QUEUE_WORDS];
        if (memchr(instruction->registers, number, instruction->result_count))
            return true;
        for (uint32_t k = 0; k < VIR_MAX_OPERANDS; k++)
            if (instruction->operands[k].kind == VIR_REGISTER && instruction->operands[k].index == number)
                return true;
    }
    return false;
}

/* Whether a further lookup of the batch follows, with nothing before it but arithmetic that needs no result. */
static bool batch_goes_on(const struct expander *expander, const struct vir_instruction *rest, uint32_t count)
{
    for (uint32_t i = 0; i < min_u32(count, PACK_BATCH_GAP) && !uses_awaited(expander, &rest[i]); i++) {
        if (rest[i].batch_role == BATCH_FURTHER)
            return expander->words_requested - expander->words_read + rest[i].result_count <= expander->queue_words;
        if (rest[i].kind != VIR_ALU && rest[i].kind != VIR_CONSTANT && rest[i].kind != VIR_MULTIPLY)
            return false;
    }
    return false;
}

/* A fill that needs a switch takes the next ones with it, up to anything else that may switch, or that stores what they
 * load. Each is still read where it stands. */
static void launch_later_fills(struct expander *expander, const struct vir_instruction *rest, uint32_t count)
{
    for (uint32_t i = 0; i < min_u32(count, PACK_FILL_LOOK_AHEAD) && expander->fills_ahead + 1 < expander->queue_words;
         i++) {
        const unsigned kind = rest[i].kind;
        if (kind == VIR_FILL) {
            for (uint32_t k = 0; k < i; k++)
                if (rest[k].kind == VIR_SPILL && rest[k].slot == rest[i].slot)
                    return;
            const struct vir_instruction lookup = spill_lookup(expander, &rest[i]);
            launch(expander, &lookup, MARK_FILL);
            expander->fills_ahead++;
        } else if (kind != VIR_ALU && kind != VIR_CONSTANT && kind != VIR_MULTIPLY && kind != VIR_SPILL &&
                   kind != VIR_SWAP) {
            return;
        }
    }
}

static void expand_fill(struct expander *expander, const struct vir_instruction *instructions, uint32_t count)
{
    if (expander->fills_ahead) {
        expander->fills_ahead--;
    } else {
        const struct vir_instruction lookup = spill_lookup(expander, instructions);
        launch(expander, &lookup, MARK_FILL);
        if (expander->shares_switches && expander->all_requested > expander->packer.section)
            launch_later_fills(expander, instructions + 1, count - 1);
    }
    await_results(expander, 1, instructions->accumulators_live);
}

void expand_lookup(struct expander *expander, const struct vir_instruction *instructions, uint32_t count)
{
    if (instructions->kind == VIR_FILL) {
        expand_fill(expander, instructions, count);
    } else if (instructions->kind == VIR_SPILL) {
        const struct vir_instruction lookup = spill_lookup(expander, instructions);
        store(expander, &lookup, MARK_SPILL);
        if (expander->switches_at_spills && !lookup.accumulators_live)
            expand_switch(expander, (struct packer_switch_request){ .after = expander->all_written }, 0);
    } else if (instructions->result_count == 0) {
        store(expander, instructions, MARK_NONE);
    } else {
        launch(expander, instructions, MARK_NONE);
        if (!batch_goes_on(expander, instructions + 1, count - 1))
            await_results(expander, expander->words_requested - expander->words_read, instructions->accumulators_live);
    }
}

void expand_wait(struct expander *expander)
{
    if (!expander->stores_pending)
        return;
    struct packer_operation wait =
        packer_alu_operation(QPU_OP_TMUWT, qpu_magic_destination(QPU_MAGIC_DISCARD), no_input, no_input);
    wait.floor = max_u32(max_u32(expander->all_written, expander->all_read), expander->packer.section);
    expander->all_written = expander->all_requested = expander->all_read = packer_add(&expander->packer, &wait) + 1;
    expander->stores_pending = false;
}

void expand_stream_load(struct expander *expander, const struct vir_instruction *load)
{
    struct packer *packer = &expander->packer;
    const struct vir_operand offset = load->operands[VIR_OFFSET];
    struct kernel_uniform address = expander->program->uniforms.items[load->operands[VIR_ADDRESS].index];
    const struct kernel_uniform *current = &expander->stream_address;
    if (!expander->stream_known || offset.kind != expander->stream_offset.kind ||
        offset.index != expander->stream_offset.index || address.kind != current->kind ||
        address.index != current->index || address.addend != current->addend) {
        struct packer_operation write = address_write(QPU_MAGIC_UNIFA, offset, load->operands[VIR_ADDRESS]);
        write.floor = expander->stream_writable;
        expander->stream_readable = packer_add(packer, &write) + QPU_UNIFA_DELAY;
    }
    for (uint32_t i = 0; i < load->result_count; i++, address.addend += 4) {
        struct packer_operation read = packer_signal_operation(QPU_SIGNAL_LDUNIFARF, load->registers[i]);
        read.floor = expander->stream_readable;
        expander->stream_writable = packer_add(packer, &read);
        expander->stream_readable = expander->stream_writable + 1;
    }
    expander->stream_known = true;
    expander->stream_offset = offset;
    expander->stream_address = address;
}
