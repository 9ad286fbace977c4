/* The checker. It uses nothing of the allocators, and does not trust the order of the blocks.
 *
 * First it matches the allocated program with the input, instruction by instruction. Then it runs it backwards on
 * symbols: a read records which value its register or slot must hold, a write must supply just that value, and an
 * edge renames the results of phis to their sources. This goes on to a fixed point, at which the entry must need only
 * fixed values. So on every path, every use reads its value. */
#include "base/bitset.h"
#include "ra/ra.h"

enum {
    PAGE_PLACES = 32,
    MAX_SLOTS = 1 << 24,
};

/* What one register or slot must hold. A place is a register, or RA_MAX_REGISTERS + a slot. */
struct symbol {
    uint32_t name; /* a value + 1; 0 if anything will do */
    uint32_t part;
};

/* A state is an array of pages, which states share until one writes to them. NULL needs nothing. */
struct checker_page {
    struct symbol symbols[PAGE_PLACES];
};

struct checker {
    const struct ra_target *target;
    const struct ra_program *program, *allocated;
    struct arena *arena;
    struct error *error;
    uint32_t *names; /* by value; the phi of a block with one predecessor has the name of its source */
    const struct ra_instruction **definitions;
    uint32_t *phi_block, *phi_index; /* by value; the block + 1 */
    uint32_t slot_count, page_count;
    struct ra_set written;           /* by any instruction */
    struct checker_page ***at_start; /* by block */
    struct checker_page **state;
    bool *owned; /* by page of `state` */
};

static const char *place_kind(uint32_t place)
{
    return place < RA_MAX_REGISTERS ? "register" : "slot";
}

static uint32_t place_number(uint32_t place)
{
    return place < RA_MAX_REGISTERS ? place : place - RA_MAX_REGISTERS;
}

static bool touches_memory(const struct ra_instruction *instruction)
{
    return instruction->kind == RA_SPILL || instruction->kind == RA_FILL;
}

/* The number of registers that the operand covers. */
static uint32_t width(const struct checker *checker, const struct ra_instruction *instruction, uint32_t operand)
{
    const bool whole = instruction->kind == RA_CLIENT || instruction->kind == RA_REMATERIALISE;
    return whole ? checker->program->values[instruction->operands[operand].value].size : 1;
}

static bool overlap(const struct checker *checker, const struct ra_instruction *instruction, uint32_t a, uint32_t b)
{
    const uint32_t first = instruction->operands[a].number, second = instruction->operands[b].number;
    return first < second + width(checker, instruction, b) && second < first + width(checker, instruction, a);
}

static bool check_operand(const struct checker *checker, const struct ra_operand *operand,
                          const struct ra_operand *original)
{
    const struct ra_target *target = checker->target;
    if (operand->value != original->value)
        return error_set(checker->error, ERROR_INTERNAL, "names value %u, not %u", operand->value, original->value);
    const struct ra_value *value = &checker->program->values[operand->value];
    if (operand->number % value->alignment)
        return error_set(checker->error, ERROR_INTERNAL, "value %u is in register %u, but is aligned to %u",
                         operand->value, operand->number, value->alignment);
    for (uint32_t number = operand->number; number < (uint32_t)operand->number + value->size; number++)
        if (number >= RA_MAX_REGISTERS || !ra_set_has(target->sets[original->allowed], number) ||
            !(ra_set_has(target->general, number) || ra_set_has(target->special, number)))
            return error_set(checker->error, ERROR_INTERNAL, "value %u may not be in register %u", operand->value,
                             number);
    return true;
}

static bool check_client(const struct checker *checker, const struct ra_instruction *instruction,
                         const struct ra_instruction *original)
{
    if (instruction->client != original->client || instruction->result_count != original->result_count ||
        instruction->use_count != original->use_count || instruction->clobbers != original->clobbers)
        return error_set(checker->error, ERROR_INTERNAL, "is not the input's instruction %u", original->client);
    for (uint32_t o = 0; o < ra_operand_count(original); o++)
        if (!check_operand(checker, &instruction->operands[o], &original->operands[o]))
            return false;
    for (uint32_t r = 0; r < original->result_count; r++) {
        const uint32_t tie = original->operands[r].tie, value = original->operands[r].value;
        if (tie != RA_NO_TIE &&
            instruction->operands[r].number != instruction->operands[original->result_count + tie].number)
            return error_set(checker->error, ERROR_INTERNAL, "value %u is not in the register that it is tied to",
                             value);
        const bool separate = (original->flags & RA_SEPARATE) && tie == RA_NO_TIE;
        for (uint32_t o = r + 1; o < (separate ? ra_operand_count(original) : original->result_count); o++)
            if (overlap(checker, instruction, r, o))
                return error_set(checker->error, ERROR_INTERNAL, "values %u and %u share a register", value,
                                 original->operands[o].value);
    }
    return true;
}

static bool same_content(const struct ra_operand *a, const struct ra_operand *b)
{
    return a->value == b->value && a->part == b->part;
}

static bool is_well_formed(const struct checker *checker, const struct ra_instruction *instruction)
{
    static const struct {
        uint8_t result_count, use_count;
    } forms[] = {
        [RA_MOVE] = { 1, 1 }, [RA_SWAP] = { 2, 2 },          [RA_SPILL] = { 0, 1 },
        [RA_FILL] = { 1, 0 }, [RA_REMATERIALISE] = { 1, 0 },
    };
    const struct ra_operand *operands = instruction->operands;
    if (instruction->kind >= COUNT_OF(forms) || instruction->result_count != forms[instruction->kind].result_count ||
        instruction->use_count != forms[instruction->kind].use_count || instruction->clobbers ||
        instruction->slot >= MAX_SLOTS)
        return false;
    for (uint32_t o = 0; o < ra_operand_count(instruction); o++)
        if (operands[o].value >= checker->program->value_count || operands[o].number >= RA_MAX_REGISTERS)
            return false;
    if (instruction->kind == RA_SWAP)
        return operands[0].number == operands[2].number && operands[1].number == operands[3].number &&
               operands[0].number != operands[1].number && same_content(&operands[0], &operands[3]) &&
               same_content(&operands[1], &operands[2]);
    return instruction->kind != RA_MOVE || same_content(&operands[0], &operands[1]);
}

static bool check_added(struct checker *checker, const struct ra_instruction *instruction)
{
    if (!is_well_formed(checker, instruction))
        return error_set(checker->error, ERROR_INTERNAL, "is malformed");
    const struct ra_operand *operands = instruction->operands;
    const struct ra_value *value = &checker->program->values[operands[0].value];
    if (instruction->kind == RA_REMATERIALISE) {
        if (!value->rematerialisable || !checker->definitions[operands[0].value])
            return error_set(checker->error, ERROR_INTERNAL, "value %u cannot be rematerialised", operands[0].value);
        return check_client(checker, instruction, checker->definitions[operands[0].value]);
    }
    for (uint32_t o = 0; o < ra_operand_count(instruction); o++) {
        const bool arrived_there = instruction->kind == RA_MOVE && o == 1 && value->fixed != RA_NO_REGISTER &&
                                   operands[o].number == value->fixed + operands[o].part;
        if (!ra_set_has(checker->target->general, operands[o].number) && !arrived_there)
            return error_set(checker->error, ERROR_INTERNAL, "register %u is not a general one", operands[o].number);
    }
    if (touches_memory(instruction)) {
        if (value->unspillable)
            return error_set(checker->error, ERROR_INTERNAL, "value %u may not be spilled", operands[0].value);
        if (instruction->kind == RA_SPILL && ra_set_has(checker->target->spill_clobbers, operands[0].number))
            return error_set(checker->error, ERROR_INTERNAL, "spill code destroys register %u before it is stored",
                             operands[0].number);
        checker->slot_count = max_u32(checker->slot_count, instruction->slot + 1);
    }
    return true;
}

/* The first instruction from `next` on that is `client`, or that may not be left out. */
static uint32_t skip_left_out(const struct checker *checker, const struct ra_block *input, uint32_t next,
                              uint32_t client)
{
    for (; next < input->instructions.count; next++) {
        const struct ra_instruction *original = &input->instructions.items[next];
        if (original->client == client || original->result_count != 1 || original->flags ||
            !checker->program->values[original->operands[0].value].rematerialisable)
            break;
    }
    return next;
}

/* `frozen` says whether spill code is forbidden, at the block's start and then at its end. */
static bool check_block_form(struct checker *checker, uint32_t b, bool *frozen)
{
    const struct ra_block *block = &checker->allocated->blocks[b], *input = &checker->program->blocks[b];
    uint32_t next = 0;
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        const struct ra_instruction *instruction = &block->instructions.items[i];
        if (instruction->kind == RA_CLIENT)
            next = skip_left_out(checker, input, next, instruction->client);
        const struct ra_instruction *original =
            next < input->instructions.count ? &input->instructions.items[next] : NULL;
        bool sound;
        if (instruction->kind == RA_CLIENT && !original) {
            sound = error_set(checker->error, ERROR_INTERNAL, "is not in the input");
        } else if (instruction->kind == RA_CLIENT) {
            sound = check_client(checker, instruction, original);
            *frozen |= (original->flags & RA_NO_SPILL_AFTER) != 0;
            next++;
        } else if (touches_memory(instruction) && *frozen) {
            sound = error_set(checker->error, ERROR_INTERNAL, "spill code follows the last point that allows it");
        } else if (touches_memory(instruction) && next > 0 && original && (original->flags & RA_GLUED)) {
            sound = error_set(checker->error, ERROR_INTERNAL, "spill code lies inside a sequence");
        } else {
            sound = check_added(checker, instruction);
        }
        if (!sound)
            return error_prefix(checker->error, "block %u, instruction %u", b, i);
        for (uint32_t r = 0; r < instruction->result_count; r++)
            for (uint32_t part = 0; part < width(checker, instruction, r); part++)
                ra_set_add(&checker->written, instruction->operands[r].number + part);
    }
    if (skip_left_out(checker, input, next, UINT32_MAX) != input->instructions.count || block->phis.count)
        return error_set(checker->error, ERROR_INTERNAL, "block %u has lost an instruction or kept a phi", b);
    if (block->successor_count != input->successor_count ||
        memcmp(block->successors, input->successors, input->successor_count * sizeof *input->successors) != 0)
        return error_set(checker->error, ERROR_INTERNAL, "block %u has other successors than in the input", b);
    return true;
}

/* A block is looked at again when it turns out to lie after the last point for spill code. */
static bool check_form(struct checker *checker)
{
    const uint32_t count = checker->program->block_count;
    if (checker->allocated->block_count != count)
        return error_set(checker->error, ERROR_INTERNAL, "%u blocks became %u", count, checker->allocated->block_count);
    bool *frozen = ARENA_ARRAY(checker->arena, bool, count);
    index_list work = { 0 };
    for (uint32_t b = count; b-- > 0;)
        LIST_PUSH(checker->arena, &work, b);
    while (work.count) {
        const uint32_t b = work.items[--work.count];
        const struct ra_block *block = &checker->program->blocks[b];
        bool frozen_at_end = frozen[b];
        if (!check_block_form(checker, b, &frozen_at_end))
            return false;
        for (uint32_t s = 0; s < block->successor_count && frozen_at_end; s++)
            if (!frozen[block->successors[s]]) {
                frozen[block->successors[s]] = true;
                LIST_PUSH(checker->arena, &work, block->successors[s]);
            }
    }
    return true;
}

static struct symbol needed_in(const struct checker *checker, uint32_t place)
{
    const struct checker_page *page = checker->state[place / PAGE_PLACES];
    return page ? page->symbols[place % PAGE_PLACES] : (struct symbol){ 0 };
}

static void set_needed(struct checker *checker, uint32_t place, struct symbol symbol)
{
    const uint32_t index = place / PAGE_PLACES;
    if (!checker->owned[index]) {
        const struct checker_page *shared = checker->state[index];
        checker->state[index] = shared ? arena_copy(checker->arena, shared, 1, sizeof *shared)
                                       : ARENA_NEW(checker->arena, struct checker_page);
        checker->owned[index] = true;
    }
    checker->state[index]->symbols[place % PAGE_PLACES] = symbol;
}

static bool same_symbol(struct symbol a, struct symbol b)
{
    return a.name == b.name && a.part == b.part;
}

static bool read_place(struct checker *checker, uint32_t place, struct symbol symbol)
{
    const struct symbol needed = needed_in(checker, place);
    if (!symbol.name || same_symbol(needed, symbol))
        return true;
    if (needed.name)
        return error_set(checker->error, ERROR_INTERNAL, "%s %u must hold both value %u and value %u",
                         place_kind(place), place_number(place), symbol.name - 1, needed.name - 1);
    set_needed(checker, place, symbol);
    return true;
}

static bool write_place(struct checker *checker, uint32_t place, struct symbol symbol)
{
    const struct symbol needed = needed_in(checker, place);
    if (!needed.name)
        return true;
    if (!same_symbol(needed, symbol))
        return error_set(checker->error, ERROR_INTERNAL, "overwrites %s %u, from which value %u is still to be read",
                         place_kind(place), place_number(place), needed.name - 1);
    set_needed(checker, place, (struct symbol){ 0 });
    return true;
}

static bool destroy(struct checker *checker, const struct ra_set *registers)
{
    BITSET_FOR_EACH(number, registers->bits, RA_MAX_REGISTERS)
        if (!write_place(checker, number, (struct symbol){ 0 }))
            return false;
    return true;
}

static struct symbol symbol_of(const struct checker *checker, const struct ra_instruction *instruction,
                               uint32_t operand, uint32_t part)
{
    const bool whole = instruction->kind == RA_CLIENT || instruction->kind == RA_REMATERIALISE;
    return (struct symbol){ checker->names[instruction->operands[operand].value],
                            whole ? part : instruction->operands[operand].part };
}

static bool undo_instruction(struct checker *checker, const struct ra_instruction *instruction)
{
    const uint32_t slot = RA_MAX_REGISTERS + instruction->slot;
    for (uint32_t r = 0; r < instruction->result_count; r++)
        for (uint32_t part = 0; part < width(checker, instruction, r); part++)
            if (!write_place(checker, instruction->operands[r].number + part, symbol_of(checker, instruction, r, part)))
                return false;
    if (instruction->kind == RA_SPILL && !write_place(checker, slot, symbol_of(checker, instruction, 0, 0)))
        return false;
    if (instruction->clobbers && !destroy(checker, &checker->target->sets[instruction->clobbers]))
        return false;
    if (touches_memory(instruction) && !destroy(checker, &checker->target->spill_clobbers))
        return false;
    if (instruction->kind == RA_FILL && !destroy(checker, &checker->target->fill_clobbers))
        return false;
    if (instruction->kind == RA_FILL && !read_place(checker, slot, symbol_of(checker, instruction, 0, 0)))
        return false;
    for (uint32_t u = instruction->result_count; u < ra_operand_count(instruction); u++)
        for (uint32_t part = 0; part < width(checker, instruction, u); part++)
            if (!read_place(checker, instruction->operands[u].number + part, symbol_of(checker, instruction, u, part)))
                return false;
    return true;
}

/* Adds what the successor needs to the state at the end of `from`. */
static bool undo_edge(struct checker *checker, uint32_t from, uint32_t to)
{
    const struct ra_block *block = &checker->program->blocks[to];
    const bool renames = block->predecessor_count == 2 && block->phis.count;
    for (uint32_t index = 0; index < checker->page_count && checker->at_start[to]; index++) {
        struct checker_page *page = checker->at_start[to][index];
        if (!page || (!renames && page == checker->state[index]))
            continue;
        const bool adopted = !checker->state[index];
        if (adopted)
            checker->state[index] = page;
        for (uint32_t s = 0; s < PAGE_PLACES && (renames || !adopted); s++) {
            struct symbol symbol = page->symbols[s];
            if (renames && symbol.name && checker->phi_block[symbol.name - 1] == to + 1) {
                const struct ra_phi *phi = &block->phis.items[checker->phi_index[symbol.name - 1]];
                const uint32_t source = phi->sources[block->predecessors[0] != from];
                symbol.name = source == RA_NO_VALUE ? 0 : checker->names[source];
                if (adopted)
                    set_needed(checker, index * PAGE_PLACES + s, symbol.name ? symbol : (struct symbol){ 0 });
            }
            if (!adopted && !read_place(checker, index * PAGE_PLACES + s, symbol))
                return error_prefix(checker->error, "at the end of block %u", from);
        }
    }
    return true;
}

static bool undo_block(struct checker *checker, uint32_t b)
{
    const struct ra_block *block = &checker->allocated->blocks[b];
    memset(checker->state, 0, checker->page_count * sizeof(struct checker_page *));
    memset(checker->owned, 0, checker->page_count * sizeof *checker->owned);
    for (uint32_t s = 0; s < block->successor_count; s++)
        if (!undo_edge(checker, b, block->successors[s]))
            return false;
    for (uint32_t i = block->instructions.count; i-- > 0;)
        if (!undo_instruction(checker, &block->instructions.items[i]))
            return error_prefix(checker->error, "block %u, instruction %u", b, i);
    return true;
}

/* Returns whether the block's start needs more than was known. */
static bool record_state(struct checker *checker, uint32_t b)
{
    static const struct checker_page blank;
    if (!checker->at_start[b])
        checker->at_start[b] = ARENA_ARRAY(checker->arena, struct checker_page *, checker->page_count);
    bool changed = false;
    for (uint32_t index = 0; index < checker->page_count; index++) {
        struct checker_page **known = &checker->at_start[b][index], *now = checker->state[index];
        if (*known != now && memcmp(*known ? *known : &blank, now ? now : &blank, sizeof blank) != 0) {
            *known = now;
            changed = true;
        }
    }
    return changed;
}

static bool find_fixed_point(struct checker *checker)
{
    const uint32_t count = checker->program->block_count;
    bool *settled = ARENA_ARRAY(checker->arena, bool, count);
    for (bool again = true; again;) {
        again = false;
        for (uint32_t b = count; b-- > 0;) {
            if (settled[b])
                continue;
            settled[b] = true;
            if (!undo_block(checker, b))
                return false;
            if (!record_state(checker, b))
                continue;
            const struct ra_block *block = &checker->program->blocks[b];
            for (uint32_t p = 0; p < block->predecessor_count; p++) {
                settled[block->predecessors[p]] = false;
                again |= block->predecessors[p] >= b;
            }
        }
    }
    return true;
}

static bool check_entry(struct checker *checker)
{
    checker->state = checker->at_start[0];
    for (uint32_t place = 0; place < RA_MAX_REGISTERS + checker->slot_count; place++) {
        const struct symbol needed = needed_in(checker, place);
        if (place < RA_MAX_REGISTERS && checker->slot_count && ra_set_has(checker->target->spill_reserves, place) &&
            (needed.name || ra_set_has(checker->written, place)))
            return error_set(checker->error, ERROR_INTERNAL, "register %u belongs to the spill code", place);
        if (!needed.name)
            continue;
        const uint32_t fixed = checker->program->values[needed.name - 1].fixed;
        if (fixed == RA_NO_REGISTER || place != fixed + needed.part)
            return error_set(checker->error, ERROR_INTERNAL, "on some path, nothing puts value %u in %s %u",
                             needed.name - 1, place_kind(place), place_number(place));
    }
    return true;
}

static void name_values(struct checker *checker)
{
    const struct ra_program *program = checker->program;
    for (uint32_t v = 0; v < program->value_count; v++)
        checker->names[v] = v + 1;
    for (uint32_t b = 0; b < program->block_count; b++) {
        const struct ra_block *block = &program->blocks[b];
        for (uint32_t p = 0; p < block->phis.count; p++) {
            const struct ra_phi *phi = &block->phis.items[p];
            checker->phi_block[phi->result] = b + 1;
            checker->phi_index[phi->result] = p;
            if (block->predecessor_count == 1)
                checker->names[phi->result] = phi->sources[0] == RA_NO_VALUE ? 0 : checker->names[phi->sources[0]];
        }
        for (uint32_t i = 0; i < block->instructions.count; i++)
            if (block->instructions.items[i].result_count == 1)
                checker->definitions[block->instructions.items[i].operands[0].value] = &block->instructions.items[i];
    }
}

static bool check_flow(struct checker *checker)
{
    checker->page_count = divide_up(RA_MAX_REGISTERS + checker->slot_count, PAGE_PLACES);
    checker->at_start = ARENA_ARRAY(checker->arena, struct checker_page **, checker->program->block_count);
    checker->state = ARENA_ARRAY(checker->arena, struct checker_page *, checker->page_count);
    checker->owned = ARENA_ARRAY(checker->arena, bool, checker->page_count);
    return find_fixed_point(checker) && check_entry(checker);
}

bool ra_check(const struct ra_target *target, const struct ra_program *program, const struct ra_program *allocated,
              struct arena *scratch, struct error *error)
{
    struct arena *arena = arena_child(scratch);
    struct checker checker = {
        .target = target,
        .program = program,
        .allocated = allocated,
        .arena = arena,
        .error = error,
        .names = ARENA_ARRAY(arena, uint32_t, program->value_count),
        .definitions = ARENA_ARRAY(arena, const struct ra_instruction *, program->value_count),
        .phi_block = ARENA_ARRAY(arena, uint32_t, program->value_count),
        .phi_index = ARENA_ARRAY(arena, uint32_t, program->value_count),
    };
    name_values(&checker);
    const bool sound = check_form(&checker) && check_flow(&checker);
    arena_destroy(arena);
    return sound || error_prefix(error, "the register allocation is wrong");
}
