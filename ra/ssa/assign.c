/* Tree scan: walks the blocks in an order that respects dominance, with a map of the registers. */
#include "ra/ssa/assigner.h"
#include "ra/tuning.h"

enum {
    MAX_SIMPLE_COPIES = 4,
};

static void store(struct assigner *assigner, uint32_t value)
{
    ra_output_value(&assigner->output, assigner_backing(assigner, value), assigner->where[value], value);
}

static bool fill(struct assigner *assigner, const struct ra_event *event)
{
    const uint32_t value = event->value, backing = assigner_backing(assigner, value);
    if (backing != RA_RECOMPUTED && !assigner_clear_fleeting(assigner))
        return false;
    /* Another fill often follows at once, so the value takes no fleeting register. */
    struct ra_set room = set_minus(assigner_lasting(assigner), assigner->occupied);
    if (backing == RA_RECOMPUTED)
        room = set_prefer(room, ra_recompute_targets(assigner->analysis, value));
    assigner->position--; /* the fill comes before the instruction, whose clobbers it must survive */
    uint32_t number = assigner_choose(assigner, value, room, event->until, RA_NO_REGISTER);
    if (number == RA_NO_REGISTER)
        number = assigner_split_for_value(assigner, value);
    assigner->position++;
    if (number == RA_NO_REGISTER)
        return false;
    if (backing == RA_RECOMPUTED && !ra_set_has(ra_recompute_targets(assigner->analysis, value), number)) {
        SET_FOR_EACH(first, assigner->firsts)
            ra_copier_add(assigner->copier, first.at, first.at, assigner->occupant[first.at]);
        ra_copier_add(assigner->copier, number, backing, value);
        ra_copier_flush(assigner->copier);
    } else {
        ra_output_value(&assigner->output, number, backing, value);
    }
    assigner_occupy(assigner, value, number);
    return true;
}

static bool follow_events(struct assigner *assigner)
{
    const struct ra_plan *plan = assigner->plan;
    for (; assigner->next_event < plan->events.count; assigner->next_event++) {
        const struct ra_event *event = &plan->events.items[assigner->next_event];
        if (event->position != assigner->position)
            break;
        if (event->kind == EVENT_STORE_AND_LEAVE)
            store(assigner, event->value);
        if (event->kind != EVENT_ENTER)
            assigner_vacate(assigner, event->value);
        else if (!fill(assigner, event))
            return false;
    }
    return true;
}

/* The place for a copy's or a gather's result at which the most of its sources need not move. */
static uint32_t nearest_to_sources(const struct assigner *assigner, const struct ra_instruction *instruction,
                                   const struct ra_operand *operands, struct ra_set room)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct ra_operand *uses = operands + instruction->result_count;
    if (instruction->flags & RA_IS_COPY)
        return instruction->use_count ? uses[0].number : RA_NO_REGISTER;
    uint32_t best = RA_NO_REGISTER, most = 0;
    SET_FOR_EACH(first, set_starts(room, &analysis->program->values[operands[0].value])) {
        uint32_t in_place = 0, number = first.at;
        for (uint32_t u = 0; u < instruction->use_count; number += ra_size(analysis, uses[u++].value))
            in_place += uses[u].number == number ? ra_size(analysis, uses[u].value) : 0;
        if (in_place > most) {
            most = in_place;
            best = first.at;
        }
    }
    return best;
}

/* The registers of an instruction that needs nothing moved aside. */
struct simple_placement {
    struct ra_set vacant;  /* free before the instruction */
    struct ra_set leaving; /* of the uses that die, unless a result has taken them */
    struct ra_operand *copies[MAX_SIMPLE_COPIES];
    uint32_t copy_count;
};

static bool place_tied(struct assigner *assigner, struct simple_placement *placement, struct ra_operand *result,
                       struct ra_operand *use)
{
    const struct ra_set *sets = assigner->analysis->target->sets;
    const uint32_t size = ra_size(assigner->analysis, result->value);
    const struct ra_set source = set_range(use->number, size);
    if (set_within(source, set_and(placement->leaving, sets[result->allowed]))) {
        result->number = use->number;
        placement->leaving = set_minus(placement->leaving, source);
        return true;
    }
    const struct ra_set room = set_and(placement->vacant, set_and(sets[result->allowed], sets[use->allowed]));
    const uint32_t number =
        assigner_choose(assigner, result->value, room, assigner_until(assigner, result->value), RA_NO_REGISTER);
    if (number == RA_NO_REGISTER || placement->copy_count == MAX_SIMPLE_COPIES)
        return false;
    placement->copies[placement->copy_count++] = use;
    placement->vacant = set_minus(placement->vacant, set_range(number, size));
    result->number = use->number = (uint8_t)number;
    return true;
}

/* Changes nothing but `operands` if it fails. */
static bool place_simply(struct assigner *assigner, const struct ra_instruction *instruction, const uint8_t *flags,
                         struct ra_operand *operands)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct ra_set *sets = analysis->target->sets;
    const uint32_t first_use = instruction->result_count;
    struct simple_placement placement;
    placement.vacant = set_minus(assigner->usable, assigner->occupied);
    placement.leaving = (struct ra_set){ { 0 } };
    placement.copy_count = 0;
    for (uint32_t u = first_use; u < first_use + instruction->use_count; u++) {
        operands[u].number = assigner->where[operands[u].value];
        const struct ra_set registers = set_range(operands[u].number, ra_size(analysis, operands[u].value));
        if (!set_within(registers, sets[operands[u].allowed]))
            return false;
        if (flags[u] & OPERAND_LAST)
            placement.leaving = set_or(placement.leaving, registers);
    }
    if (set_meets(set_minus(assigner->occupied, placement.leaving), sets[instruction->clobbers]))
        return false;
    for (uint32_t r = 0; r < first_use; r++)
        if (operands[r].tie != RA_NO_TIE &&
            !place_tied(assigner, &placement, &operands[r], &operands[first_use + operands[r].tie]))
            return false;

    struct ra_set available =
        instruction->flags & RA_SEPARATE ? placement.vacant : set_or(placement.vacant, placement.leaving);
    for (uint32_t r = 0; r < first_use; r++) {
        if (operands[r].tie != RA_NO_TIE)
            continue;
        const uint32_t value = operands[r].value;
        const struct ra_set room = set_and(available, sets[operands[r].allowed]);
        const uint32_t near = instruction->flags & (RA_IS_COPY | RA_IS_GATHER)
                                  ? nearest_to_sources(assigner, instruction, operands, room)
                                  : RA_NO_REGISTER;
        const uint32_t number = assigner_choose(assigner, value, room, assigner_until(assigner, value), near);
        if (number == RA_NO_REGISTER)
            return false;
        operands[r].number = (uint8_t)number;
        available = set_minus(available, set_range(number, ra_size(analysis, value)));
    }
    for (uint32_t c = 0; c < placement.copy_count; c++) {
        const struct ra_operand *use = placement.copies[c];
        ra_output_value(&assigner->output, use->number, assigner->where[use->value], use->value);
    }
    return true;
}

/* Stores what the sequence that ends with the instruction `last` has defined. */
static void store_sequence(struct assigner *assigner, const struct ra_block *block, uint32_t last)
{
    for (uint32_t i = ra_sequence_start(block, last); i <= last; i++)
        for (uint32_t r = 0; r < block->instructions.items[i].result_count; r++)
            if (assigner->plan->stored_at_once[block->instructions.items[i].operands[r].value])
                store(assigner, block->instructions.items[i].operands[r].value);
}

static bool assign_instruction(struct assigner *assigner, const struct ra_block *block, uint32_t index,
                               uint32_t first_operand)
{
    const struct ra_instruction *instruction = &block->instructions.items[index];
    const uint32_t count = ra_operand_count(instruction);
    const uint8_t *flags = assigner->plan->operand_flags + first_operand;
    struct ra_operand *operands = assigner->output.operands + first_operand;
    if (ra_can_leave_out(assigner->analysis, block, index) && (flags[0] & OPERAND_LAST)) {
        assigner_note_definition(assigner, instruction->operands[0].value, RA_NO_REGISTER);
        return true; /* it is made again where it is needed */
    }
    for (uint32_t o = 0; o < count; o++)
        operands[o] = instruction->operands[o];
    if (!place_simply(assigner, instruction, flags, operands) &&
        !assigner_split_for_instruction(assigner, instruction, flags, operands))
        return false;
    ra_output_client(&assigner->output, instruction, operands);

    for (uint32_t u = instruction->result_count; u < count; u++)
        if (flags[u] == OPERAND_LAST)
            assigner_vacate(assigner, operands[u].value);
    for (uint32_t r = 0; r < instruction->result_count; r++) {
        assigner_occupy(assigner, operands[r].value, operands[r].number);
        assigner_note_definition(assigner, operands[r].value, operands[r].number);
    }
    if (assigner->plan->stored_at_once && !ra_glued_to_next(block, index))
        store_sequence(assigner, block, index);
    for (uint32_t r = 0; r < instruction->result_count; r++)
        if (flags[r] & OPERAND_LAST)
            assigner_vacate(assigner, operands[r].value);
    return true;
}

static bool assign_block(struct assigner *assigner, uint32_t b)
{
    const struct ra_block *block = &assigner->analysis->program->blocks[b];
    const struct ra_block_facts *facts = &assigner->analysis->blocks[b];
    const struct ra_plan *plan = assigner->plan;
    struct assigner_preferences *preferences = &assigner->preferences;
    ra_output_open(&assigner->output, b, block->instructions.count / (plan->events.count ? 2 : 8));
    assigner->position = facts->start;
    if (!assigner_enter_block(assigner, b))
        return false;
    for (uint32_t s = 0; plan->stores && s < plan->stores[b].count; s++)
        store(assigner, plan->stores[b].items[s]);
    uint32_t operand = facts->first_operand;
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        if (++assigner->position % SSA_RECENT_INSTRUCTIONS == 0) {
            preferences->recent[1] = preferences->recent[0];
            preferences->recent[0] = (struct ra_set){ { 0 } };
        }
        if (!follow_events(assigner) || !assign_instruction(assigner, block, i, operand))
            return false;
        operand += ra_operand_count(&block->instructions.items[i]);
    }
    assigner->position++;
    if (!follow_events(assigner) || !assigner_clear_fleeting(assigner))
        return false;
    assigner_leave_block(assigner, b);
    return true;
}

bool ra_assign(const struct ra_analysis *analysis, const struct ra_webs *webs, struct ra_set usable,
               struct ra_set fleeting, const struct ra_plan *plan, struct arena *arena, struct ra_result *result)
{
    const struct ra_program *program = analysis->program;
    struct assigner *assigner = ARENA_NEW(analysis->arena, struct assigner);
    assigner->analysis = analysis;
    assigner->webs = webs;
    assigner->plan = plan;
    assigner->usable = set_or(usable, fleeting);
    assigner->fleeting = fleeting;
    assigner->output = ra_output_start(analysis, arena, result);
    assigner->copier = ra_copier_new(&assigner->output, usable, plan->slots.count);
    assigner->entries = ARENA_ARRAY(analysis->arena, struct assigner_placements, program->block_count);
    assigner->exits = ARENA_ARRAY(analysis->arena, struct assigner_placements, program->block_count);
    assigner->where = ra_array_of_none(analysis->arena, program->value_count, sizeof(uint8_t));
    assigner->phi_place = ra_array_of_none(analysis->arena, program->value_count, sizeof(uint8_t));
    assigner_prepare_preferences(assigner);
    for (uint32_t b = 0; b < program->block_count; b++)
        if (!assign_block(assigner, b))
            return false;
    assigner_connect_joins(assigner);
    return true;
}
