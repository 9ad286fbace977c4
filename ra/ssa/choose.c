/* Which free register a value gets.
 *
 * The values of a family, which a phi connects, return to one home. Between two of them the home is claimed: others
 * take it only if nothing else is free, and then those that will have left in time. */
#include "ra/ssa/assigner.h"
#include "ra/tuning.h"

static void note_member(struct assigner *assigner, uint32_t value)
{
    struct assigner_preferences *preferences = &assigner->preferences;
    const uint32_t family = assigner->webs->family[value];
    if (family == RA_NONE)
        return;
    preferences->successor[value] = preferences->upcoming[family];
    preferences->upcoming[family] = value;
    preferences->family_end[family] = max_u32(preferences->family_end[family], assigner->analysis->lives[value].end);
}

static void list_families(struct assigner *assigner)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct ra_program *program = analysis->program;
    struct assigner_preferences *preferences = &assigner->preferences;
    preferences->home = ra_array_of_none(analysis->arena, program->value_count, sizeof(uint8_t));
    preferences->upcoming = ra_array_of_none(analysis->arena, program->value_count, sizeof(uint32_t));
    preferences->successor = ARENA_UNINITIALISED(analysis->arena, uint32_t, program->value_count);
    preferences->family_end = ARENA_ARRAY(analysis->arena, uint32_t, program->value_count);
    for (uint32_t b = program->block_count; b-- > 0;) {
        const struct ra_block *block = &program->blocks[b];
        for (uint32_t i = block->instructions.count; i-- > 0;)
            for (uint32_t r = block->instructions.items[i].result_count; r-- > 0;)
                note_member(assigner, block->instructions.items[i].operands[r].value);
        for (uint32_t p = 0; p < block->phis.count; p++)
            note_member(assigner, block->phis.items[p].result);
    }
    for (uint32_t f = 0; f < analysis->fixed.count; f++)
        note_member(assigner, analysis->fixed.items[f]);
}

/* A fill comes before the instruction at its position, so a value that this reads must not be in a fleeting register.
 */
static void list_fills(struct assigner *assigner)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct ra_event *event = assigner->plan->events.items, *end = event + assigner->plan->events.count;
    struct assigner_clobbers fills = { .registers = assigner->fleeting, .precedes = true };
    for (uint32_t b = 0; b < analysis->program->block_count; b++) {
        for (; event < end && event->position <= analysis->blocks[b].end; event++)
            if (event->kind == EVENT_ENTER && !analysis->lives[event->value].recomputable)
                LIST_PUSH(analysis->arena, &fills.positions, event->position);
        LIST_PUSH(analysis->arena, &fills.positions, analysis->blocks[b].end);
    }
    LIST_PUSH(analysis->arena, &assigner->preferences.clobbers, fills);
}

void assigner_prepare_preferences(struct assigner *assigner)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct ra_program *program = analysis->program;
    struct assigner_preferences *preferences = &assigner->preferences;
    preferences->wish = ra_array_of_none(analysis->arena, program->value_count, sizeof(uint8_t));
    if (analysis->phi_count)
        list_families(assigner);
    if (analysis->has_vectors)
        preferences->gathered_at = ra_array_of_none(analysis->arena, program->value_count, sizeof(uint32_t));

    if (set_any(assigner->fleeting))
        list_fills(assigner);

    uint8_t list_of_set[UINT8_MAX + 1] = { 0 }; /* + 1 */
    for (uint32_t b = 0; b < program->block_count; b++)
        for (uint32_t i = 0; i < program->blocks[b].instructions.count; i++) {
            const struct ra_instruction *instruction = &program->blocks[b].instructions.items[i];
            if ((instruction->flags & RA_IS_GATHER) && analysis->has_vectors)
                for (uint32_t u = 1; u <= instruction->use_count; u++)
                    preferences->gathered_at[instruction->operands[u].value] = instruction->operands[0].value;
            if (!instruction->clobbers)
                continue;
            uint8_t *list = &list_of_set[instruction->clobbers];
            if (!*list) {
                LIST_PUSH(analysis->arena, &preferences->clobbers,
                          { .registers = analysis->target->sets[instruction->clobbers] });
                *list = (uint8_t)preferences->clobbers.count;
            }
            LIST_PUSH(analysis->arena, &preferences->clobbers.items[*list - 1].positions,
                      analysis->blocks[b].start + 1 + i);
        }
}

struct ra_set assigner_doomed(struct assigner *assigner, uint32_t until)
{
    struct ra_set doomed = { { 0 } };
    for (uint32_t c = 0; c < assigner->preferences.clobbers.count; c++) {
        struct assigner_clobbers *list = &assigner->preferences.clobbers.items[c];
        while (list->next < list->positions.count && list->positions.items[list->next] <= assigner->position)
            list->next++;
        if (list->next < list->positions.count && list->positions.items[list->next] < until + list->precedes)
            doomed = set_or(doomed, list->registers);
    }
    return doomed;
}

void assigner_note_definition(struct assigner *assigner, uint32_t value, uint32_t number)
{
    struct assigner_preferences *preferences = &assigner->preferences;
    const uint32_t family = assigner->webs->family[value];
    if (family == RA_NONE)
        return;
    preferences->upcoming[family] = preferences->successor[value];
    const uint32_t old = preferences->home[family];
    if (old != RA_NO_REGISTER && preferences->claimant[old] == family)
        ra_set_remove(&preferences->claimed, old);
    /* A phi settles the matter; a value that could not have the home leaves it as it is. */
    const bool settles = old == RA_NO_REGISTER || assigner->analysis->lives[value].is_phi;
    const uint32_t home = settles ? number : old;
    preferences->home[family] = (uint8_t)home;
    if (home != RA_NO_REGISTER && preferences->upcoming[family] != RA_NONE) {
        ra_set_add(&preferences->claimed, home);
        preferences->claimant[home] = family;
    }
}

static uint32_t claimed_from(const struct assigner *assigner, uint32_t number)
{
    const struct assigner_preferences *preferences = &assigner->preferences;
    return assigner->analysis->lives[preferences->upcoming[preferences->claimant[number]]].position;
}

/* The claimed register that is wanted soonest after `until`; failing that, with `desperate`, the latest before. */
static uint32_t choose_claimed(const struct assigner *assigner, struct ra_set claimed, uint32_t until, bool desperate)
{
    uint32_t best = RA_NO_REGISTER, least = UINT32_MAX;
    SET_FOR_EACH(number, claimed) {
        const uint32_t wanted = claimed_from(assigner, number.at);
        const uint32_t slack = wanted >= until ? wanted - until : UINT32_MAX / 2 + (until - wanted);
        if (slack < least && (wanted >= until || desperate)) {
            least = slack;
            best = number.at;
        }
    }
    return best;
}

/* Where the value belongs in the vector that will gather it. The first part to be placed picks the vector's place. */
static uint32_t place_in_vector(struct assigner *assigner, uint32_t value, struct ra_set room)
{
    const struct ra_analysis *analysis = assigner->analysis;
    struct assigner_preferences *preferences = &assigner->preferences;
    const uint32_t vector = preferences->gathered_at[value];
    if (vector == RA_NONE || analysis->lives[vector].position <= assigner->position)
        return RA_NO_REGISTER;
    if (preferences->wish[vector] == RA_NO_REGISTER)
        preferences->wish[vector] =
            (uint8_t)set_next_round(set_starts(room, &analysis->program->values[vector]), preferences->cursor);
    if (preferences->wish[vector] == RA_NO_REGISTER)
        return RA_NO_REGISTER;
    uint32_t number = preferences->wish[vector];
    if (preferences->cursor >= number && preferences->cursor < number + ra_size(analysis, vector))
        preferences->cursor = number + ra_size(analysis, vector);
    for (const struct ra_operand *part = ra_definition(analysis, vector)->operands + 1; part->value != value; part++)
        number += ra_size(analysis, part->value);
    return number;
}

static uint32_t choose_freely(struct assigner *assigner, struct ra_set starts, uint32_t until)
{
    struct assigner_preferences *preferences = &assigner->preferences;
    const struct ra_target *target = assigner->analysis->target;
    const struct ra_set reserve = set_or(target->accumulators, target->avoided);
    const struct ra_set unclaimed = set_minus(starts, preferences->claimed);
    struct ra_set plain = set_minus(unclaimed, reserve);
    if (set_meets(starts, preferences->claimed) && set_count(plain) <= SSA_SCARCE) {
        const uint32_t number =
            choose_claimed(assigner, set_and(starts, preferences->claimed), until, !set_any(unclaimed));
        if (number != RA_NO_REGISTER)
            return number;
    }
    if (set_any(plain)) {
        plain = set_shun(set_shun(plain, preferences->recent[0]), preferences->recent[1]);
        const uint32_t number = set_next_round(plain, preferences->cursor);
        preferences->cursor = number + 1;
        return number;
    }
    return set_first(set_shun(set_shun(unclaimed, target->avoided), preferences->recent[0]));
}

uint32_t assigner_choose(struct assigner *assigner, uint32_t value, struct ra_set room, uint32_t until, uint32_t near)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct assigner_preferences *preferences = &assigner->preferences;
    const struct ra_value *shape = &analysis->program->values[value];
    const struct ra_life *life = &analysis->lives[value];
    struct ra_set starts = set_starts(room, shape);
    if (!set_any(starts))
        return RA_NO_REGISTER;
    starts = set_shun(starts, assigner_doomed(assigner, until));
    if (life->narrowest)
        starts = set_prefer(starts, analysis->target->sets[life->narrowest]);

    if (set_holds(starts, preferences->wish[value]))
        return preferences->wish[value];
    const uint32_t family = assigner->webs->family[value];
    if (family != RA_NONE) {
        if (preferences->home[family] == RA_NO_REGISTER && until == life->end) {
            until = preferences->family_end[family];
            starts = set_shun(starts, assigner_doomed(assigner, until));
        }
        if (set_holds(starts, preferences->home[family]))
            return preferences->home[family];
    }
    const uint32_t wanted[] = { near, shape->hint,
                                preferences->gathered_at ? place_in_vector(assigner, value, room) : RA_NO_REGISTER };
    for (uint32_t w = 0; w < COUNT_OF(wanted); w++)
        if (set_holds(starts, wanted[w]) &&
            (!ra_set_has(preferences->claimed, wanted[w]) || claimed_from(assigner, wanted[w]) >= until))
            return wanted[w];
    return choose_freely(assigner, starts, until);
}
