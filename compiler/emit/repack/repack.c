/* Cuts the code into stretches, finds what is live at their ends, and puts the new code together.
 *
 * A stretch ends at a branch's last delay slot, before a branch's target, and at slots that are `pinned`: those whose
 * timing the scheduler does not model, such as a rotation, a varying or the thread's end. They stay as they are. */
#include "compiler/emit/repack/stretch.h"

struct repack_piece {
    uint32_t begin, end; /* old slots */
    bool is_pinned;
    uint32_t successors[2]; /* pieces, or REPACK_NONE */
    struct ra_set read_first, written, live_in;
};

typedef LIST_OF(struct packer_slot) slot_list;

struct repacker {
    struct packer *packer;
    const struct repack_options *options;
    const struct packer_slot *slots;
    uint32_t count;
    bool *pinned, *is_start; /* by slot, and one more */
    uint32_t *piece_at;      /* by the slot that a piece begins at */
    LIST_OF(struct repack_piece) pieces;
};

static bool has_alu(const struct packer_slot *slot, unsigned op)
{
    return slot->instruction.alus[QPU_ADD_ALU].op == op || slot->instruction.alus[QPU_MUL_ALU].op == op;
}

static bool reads_register(const struct packer_slot *slot, uint32_t number)
{
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++)
        for (uint32_t i = 0; i < qpu_ops[slot->instruction.alus[unit].op].inputs; i++)
            if (qpu_read_register(slot->instruction.alus[unit].inputs[i]) == number)
                return true;
    return false;
}

/* Both ends are included. Returns whether any slot was not pinned before. */
static bool pin(struct repacker *repacker, uint32_t first, uint32_t last)
{
    bool changed = false;
    for (uint32_t index = first; index <= last && index < repacker->count; index++) {
        changed |= !repacker->pinned[index];
        repacker->pinned[index] = true;
    }
    return changed;
}

/* One slot may have several of these. */
static void pin_special_slot(struct repacker *repacker, uint32_t index)
{
    const struct packer_slot *slot = &repacker->slots[index];
    const struct qpu_instruction *instruction = &slot->instruction;
    if (instruction->signals & QPU_SIGNAL_ROTATE)
        pin(repacker, index - 1, index); /* R15 */
    if (has_alu(slot, QPU_OP_SETMSF) || has_alu(slot, QPU_OP_MSF) || has_alu(slot, QPU_OP_VPMWT))
        pin(repacker, index, index + has_alu(slot, QPU_OP_SETMSF)); /* R17 */
    if (instruction->signals & QPU_SIGNAL_LDVARY) {
        uint32_t last = index + 2;
        while (!reads_register(&repacker->slots[last], repacker->packer->target->uniform_register))
            last++; /* to the read of its constant part (G11) */
        pin(repacker, index, last);
    }
    if (repack_writes_port(&instruction->alus[QPU_ADD_ALU], QPU_MAGIC_REP) ||
        repack_writes_port(&instruction->alus[QPU_MUL_ALU], QPU_MAGIC_REP))
        pin(repacker, index, index);
}

static bool pin_all_or_none(struct repacker *repacker, uint32_t first, uint32_t last)
{
    return memchr(repacker->pinned + first, true, last - first + 1) && pin(repacker, first, last);
}

/* What is timed from one slot to another cannot be cut in between. Returns whether that pinned more. */
static bool spread_pins(struct repacker *repacker)
{
    bool changed = false;
    uint32_t top = REPACK_NONE, uniform_load = 0;
    for (uint32_t index = 0; index < repacker->count; index++) {
        const struct packer_slot *slot = &repacker->slots[index];
        if (slot->at_switch)
            changed |= pin_all_or_none(repacker, index, index + QPU_SWITCH_DELAY_SLOTS);
        if (slot->instruction.is_branch || slot->writes_unifa)
            changed |= pin_all_or_none(repacker, index, index + QPU_BRANCH_DELAY_SLOTS + slot->writes_unifa);
        if (slot->held != NO_UNIFORM && repacker->pinned[index])
            changed |= pin(repacker, uniform_load, index);
        if (slot->instruction.signals & QPU_SIGNAL_LDUNIF)
            uniform_load = index;
        if (top != REPACK_NONE && has_alu(slot, QPU_OP_UMUL24)) {
            changed |= pin_all_or_none(repacker, top, index);
            top = REPACK_NONE;
        }
        if (has_alu(slot, QPU_OP_MULTOP))
            top = index;
    }
    return changed;
}

static void find_cuts(struct repacker *repacker)
{
    for (uint32_t index = 0; index < repacker->count; index++) {
        pin_special_slot(repacker, index);
        if (repacker->slots[index].instruction.is_branch)
            repacker->is_start[repacker->slots[index].target] = repacker->is_start[index + 1 + QPU_BRANCH_DELAY_SLOTS] =
                true;
    }
    uint32_t end = repacker->count - 1;
    while (!repacker->slots[end].at_switch)
        end--;
    pin(repacker, end, repacker->count - 1);
    while (spread_pins(repacker))
        continue;
}

static void note_write(struct repack_piece *piece, uint32_t number)
{
    if (number != QPU_NO_REGISTER)
        ra_set_add(&piece->written, number);
}

static void note_read(struct repack_piece *piece, uint32_t number)
{
    if (number != QPU_NO_REGISTER && !ra_set_has(piece->written, number))
        ra_set_add(&piece->read_first, number);
}

/* A uniform is no value here: each stretch loads its own. */
static void summarise_slot(const struct target *target, const struct packer_slot *slot, bool after_varying,
                           struct repack_piece *piece)
{
    const struct qpu_instruction *instruction = &slot->instruction;
    for (const struct qpu_alu *alu = instruction->alus; alu < instruction->alus + QPU_ALUS; alu++) {
        for (uint32_t i = 0; i < qpu_ops[alu->op].inputs; i++)
            if (slot->held == NO_UNIFORM || qpu_read_register(alu->inputs[i]) != target->uniform_register)
                note_read(piece, qpu_read_register(alu->inputs[i]));
        if (repack_has_destination(alu) && (alu->condition != QPU_ALWAYS || alu->destination.pack != QPU_PACK_NONE))
            note_read(piece, repack_named_register(alu->destination));
    }
    if ((instruction->signals & QPU_SIGNAL_ROTATE) && instruction->rotation == 0)
        note_read(piece, target->uniform_register);
    for (const struct qpu_alu *alu = instruction->alus; alu < instruction->alus + QPU_ALUS; alu++)
        if (repack_has_destination(alu))
            note_write(piece, repack_writes_port(alu, QPU_MAGIC_REP) ? target->uniform_register
                                                                     : repack_named_register(alu->destination));
    if (instruction->signals & QPU_SIGNALS_WITH_DESTINATION)
        note_write(piece, repack_named_register(instruction->signal_destination));
    if (after_varying || (instruction->signals & QPU_SIGNAL_LDUNIF))
        note_write(piece, target->uniform_register);
}

static void list_pieces(struct repacker *repacker)
{
    for (uint32_t index = 0; index < repacker->count; index++) {
        if (index == 0 || repacker->is_start[index] || repacker->pinned[index] != repacker->pinned[index - 1]) {
            repacker->piece_at[index] = repacker->pieces.count;
            LIST_PUSH(repacker->packer->arena, &repacker->pieces,
                      (struct repack_piece){ .begin = index, .is_pinned = repacker->pinned[index] });
        }
        struct repack_piece *piece = &repacker->pieces.items[repacker->pieces.count - 1];
        const struct packer_slot *slot = &repacker->slots[index];
        piece->end = index + 1;
        summarise_slot(repacker->packer->target, slot, index > 0 && (slot[-1].instruction.signals & QPU_SIGNAL_LDVARY),
                       piece);
    }
    for (uint32_t index = 0; index < repacker->pieces.count; index++) {
        struct repack_piece *piece = &repacker->pieces.items[index];
        const uint32_t length = QPU_BRANCH_DELAY_SLOTS + 1;
        const struct packer_slot *branch = &repacker->slots[piece->end - min_u32(length, piece->end - piece->begin)];
        const bool branches = branch->instruction.is_branch;
        const bool falls =
            piece->end < repacker->count && !(branches && branch->instruction.branch.condition == QPU_BRANCH_ALWAYS);
        piece->successors[0] = falls ? index + 1 : REPACK_NONE;
        piece->successors[1] = branches ? repacker->piece_at[branch->target] : REPACK_NONE;
    }
}

static struct ra_set live_out(const struct repacker *repacker, const struct repack_piece *piece)
{
    struct ra_set live = { { 0 } };
    for (uint32_t i = 0; i < 2; i++)
        for (size_t k = 0; k < COUNT_OF(live.bits) && piece->successors[i] != REPACK_NONE; k++)
            live.bits[k] |= repacker->pieces.items[piece->successors[i]].live_in.bits[k];
    return live;
}

static void find_liveness(struct repacker *repacker)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t index = repacker->pieces.count; index-- > 0;) {
            struct repack_piece *piece = &repacker->pieces.items[index];
            struct ra_set live = live_out(repacker, piece);
            for (size_t k = 0; k < COUNT_OF(live.bits); k++)
                live.bits[k] = (live.bits[k] & ~piece->written.bits[k]) | piece->read_first.bits[k];
            changed |= memcmp(&live, &piece->live_in, sizeof live) != 0;
            piece->live_in = live;
        }
    }
}

/* A slot has the line of its access to memory, since messages about faults name that. */
static struct packer_slot assemble(const struct repack_stretch *stretch, const struct repack_slot *slot)
{
    struct packer_slot result = {
        .instruction.signals = slot->signals, .taken = slot->taken, .held = NO_UNIFORM, .peripherals = slot->peripherals
    };
    if (slot->is_load_unread) {
        result.instruction.signals &= (uint16_t) ~(QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFRF);
        result.taken = NO_UNIFORM;
    }
    if (slot->signal_task != REPACK_NONE) {
        result.instruction.signal_destination =
            repack_alu_of(stretch, &stretch->tasks.items[slot->signal_task]).destination;
        result.line = stretch->tasks.items[slot->signal_task].line;
    } else if (result.instruction.signals & QPU_SIGNAL_LDUNIFRF) {
        result.instruction.signal_destination = packer_register_destination(slot->loaded_register);
    }
    for (uint32_t unit = 0; unit < QPU_ALUS; unit++) {
        if (slot->alus[unit] == REPACK_NONE)
            continue;
        const struct repack_task *task = &stretch->tasks.items[slot->alus[unit]];
        result.instruction.alus[unit] = repack_alu_of(stretch, task);
        result.mark |= task->mark;
        if (!result.line || task->peripheral == PERIPHERAL_TMU_WRITE)
            result.line = task->line;
    }
    return result;
}

/* The first slot that is far enough from each write of unifa for a load from it or a branch (R12, R21). */
static uint32_t end_of_unifa_delay(const struct repack_stretch *stretch)
{
    const uint32_t count = stretch->slots.count;
    for (uint32_t back = 1; back <= min_u32(count, QPU_UNIFA_DELAY + QPU_BRANCH_DELAY_SLOTS); back++)
        if (stretch->slots.items[count - back].writes_unifa)
            return count - back + QPU_UNIFA_DELAY;
    return 0;
}

/* The slot before which the branch goes: as far from the end as its delay slots reach, if the rules allow (R19 to R21).
 */
static uint32_t branch_slot(const struct repack_stretch *stretch)
{
    const uint32_t count = stretch->slots.count;
    uint32_t at = max_u32(count - min_u32(count, QPU_BRANCH_DELAY_SLOTS), stretch->section);
    if (stretch->branch->instruction.branch.condition != QPU_BRANCH_ALWAYS && stretch->last_flag_write != REPACK_NONE)
        at = max_u32(at, stretch->tasks.items[stretch->last_flag_write].earliest + 1);
    for (uint32_t index = count - min_u32(count, 2 * QPU_BRANCH_DELAY_SLOTS + 1); index < count; index++) {
        const struct repack_slot *slot = &stretch->slots.items[index];
        if (slot->taken != NO_UNIFORM && !slot->is_load_unread)
            at = max_u32(at, index + 1);
    }
    return max_u32(at, end_of_unifa_delay(stretch));
}

/* Appends the stretch's new code, and returns true, if that is shorter than `old_count`. */
static bool append_if_shorter(const struct repack_stretch *stretch, uint32_t old_count, slot_list *code)
{
    const uint32_t branch = stretch->branch ? branch_slot(stretch) : REPACK_NONE;
    const uint32_t count =
        stretch->branch ? branch + QPU_BRANCH_DELAY_SLOTS : max_u32(stretch->slots.count, end_of_unifa_delay(stretch));
    if (count + (stretch->branch != NULL) >= old_count)
        return false;
    const struct repack_slot empty = repack_empty_slot();
    for (uint32_t index = 0; index < count; index++) {
        if (index == branch)
            code->items[code->count++] = *stretch->branch;
        code->items[code->count++] =
            assemble(stretch, index < stretch->slots.count ? &stretch->slots.items[index] : &empty);
    }
    return true;
}

static bool repack_piece(const struct repacker *repacker, const struct repack_source *source, slot_list *code)
{
    struct packer *packer = repacker->packer;
    struct repack_stretch stretch = { .program = packer->program,
                                      .target = packer->target,
                                      .options = repacker->options,
                                      .arena = arena_child(packer->arena) };
    LIST_RESERVE(stretch.arena, &stretch.tasks, 2 * source->count);
    LIST_RESERVE(stretch.arena, &stretch.values, 2 * source->count + QPU_REGISTER_COUNT);
    LIST_RESERVE(stretch.arena, &stretch.links, 8 * source->count);
    const bool built = repack_build_graph(&stretch, source),
               scheduled = built && repack_schedule(&stretch, source->count);
    const bool is_shorter = scheduled && append_if_shorter(&stretch, source->count, code);
    arena_destroy(stretch.arena);
    return is_shorter;
}

static bool is_empty(const struct packer_slot *slot)
{
    const struct qpu_instruction *instruction = &slot->instruction;
    return !instruction->is_branch && !instruction->signals && instruction->alus[QPU_ADD_ALU].op == QPU_OP_NOP &&
           instruction->alus[QPU_MUL_ALU].op == QPU_OP_NOP;
}

/* Whether the slot can run on a path that it was not meant for, where `live` is needed. */
static bool is_harmless(const struct target *target, const struct packer_slot *slot, struct ra_set live)
{
    const struct qpu_instruction *instruction = &slot->instruction;
    if (instruction->is_branch || instruction->signals || (slot->peripherals & ~PERIPHERAL_SFU) ||
        has_alu(slot, QPU_OP_MULTOP))
        return false;
    for (const struct qpu_alu *alu = instruction->alus; alu < instruction->alus + QPU_ALUS; alu++) {
        const uint32_t number = alu->op == QPU_OP_NOP ? QPU_NO_REGISTER : repack_named_register(alu->destination);
        if (alu->op != QPU_OP_NOP &&
            (number == QPU_NO_REGISTER || number == target->uniform_register || alu->flags || ra_set_has(live, number)))
            return false;
    }
    return true;
}

/* Gives each branch its target's slot. Delay slots that are still empty take copies of the first instructions there,
 * and the branch leads past those. */
static void aim_branches(const struct repacker *repacker, const uint32_t *new_starts, slot_list *code)
{
    for (uint32_t index = 0; index < repacker->pieces.count; index++) {
        const uint32_t *successors = repacker->pieces.items[index].successors;
        if (successors[1] == REPACK_NONE)
            continue;
        const uint32_t end = new_starts[index + 1], branch = end - QPU_BRANCH_DELAY_SLOTS - 1;
        const struct ra_set live =
            successors[0] == REPACK_NONE ? (struct ra_set){ { 0 } } : repacker->pieces.items[successors[0]].live_in;
        const uint32_t target_end = repacker->pieces.items[successors[1]].is_pinned ? 0 : new_starts[successors[1] + 1];
        uint32_t target = new_starts[successors[1]], hole = end;
        while (is_empty(&code->items[hole - 1]))
            hole--;
        while (hole < end && target < target_end && is_harmless(repacker->packer->target, &code->items[target], live))
            code->items[hole++] = code->items[target++];
        code->items[branch].target = target;
    }
}

void repack_program(struct packer *packer, const struct repack_options *options)
{
    struct arena *arena = packer->arena;
    struct repacker repacker = { .packer = packer,
                                 .options = options,
                                 .slots = packer->slots.items,
                                 .count = packer->end,
                                 .pinned = ARENA_ARRAY(arena, bool, packer->end + 1),
                                 .is_start = ARENA_ARRAY(arena, bool, packer->end + 1),
                                 .piece_at = ARENA_ARRAY(arena, uint32_t, packer->end + 1) };
    find_cuts(&repacker);
    list_pieces(&repacker);
    find_liveness(&repacker);

    slot_list code = { 0 };
    LIST_RESERVE(arena, &code, packer->end);
    uint32_t *new_starts = ARENA_UNINITIALISED(arena, uint32_t, repacker.pieces.count + 1);
    struct repack_source source = { 0 };
    for (uint32_t index = 0; index < repacker.pieces.count; index++) {
        const struct repack_piece *piece = &repacker.pieces.items[index];
        new_starts[index] = code.count;
        source.slots = repacker.slots + piece->begin;
        source.count = piece->end - piece->begin;
        source.live_in = piece->live_in;
        source.live_out = live_out(&repacker, piece);
        const bool is_kept = piece->is_pinned || !repack_piece(&repacker, &source, &code);
        for (const struct packer_slot *slot = source.slots; slot < source.slots + source.count; slot++) {
            source.words_requested += slot->words_requested;
            source.words_read += (slot->instruction.signals & QPU_SIGNAL_LDTMU) != 0;
            if (is_kept)
                code.items[code.count++] = *slot;
        }
    }
    new_starts[repacker.pieces.count] = code.count;
    aim_branches(&repacker, new_starts, &code);
    packer->slots.items = code.items;
    packer->slots.count = packer->slots.capacity = packer->end = code.count;
}
