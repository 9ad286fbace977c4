/* Live-range splitting: where no free register fits, values move aside by a parallel copy. */
#include "ra/ssa/assigner.h"

struct ra_claim *assigner_claim(struct assigner *assigner, uint32_t value, struct ra_set domain, enum ra_side sides,
                                uint32_t until)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct ra_set vacant = set_minus(domain, assigner->occupied);
    struct ra_set liked = set_minus(vacant, assigner_doomed(assigner, until));
    liked = set_shun(set_shun(liked, assigner->preferences.claimed), analysis->target->avoided);
    if (set_holds(liked, assigner->preferences.wish[value]))
        liked = set_of(assigner->preferences.wish[value]);
    struct ra_claim *claim = LIST_ADD(analysis->arena, &assigner->claims);
    *claim = (struct ra_claim){
        .domain = domain,
        .liked = set_shun(liked, analysis->target->accumulators),
        .shape = &analysis->program->values[value],
        .value = value,
        .sides = (uint8_t)sides,
        .number = RA_NO_REGISTER,
    };
    return claim;
}

/* A claim for each value in a register; `claim_at` is by first register. */
static void claim_occupants(struct assigner *assigner, struct ra_set domain, uint8_t *claim_at)
{
    assigner->claims.count = 0;
    SET_FOR_EACH(number, assigner->firsts) {
        const uint32_t value = assigner->occupant[number.at];
        claim_at[number.at] = (uint8_t)assigner->claims.count;
        assigner_claim(assigner, value, domain, SIDE_BOTH, assigner->analysis->lives[value].end)->number =
            (uint8_t)number.at;
    }
}

/* The first `occupant_count` claims are the values' own places; later ones that are read are copies. */
static void move_to_claims(struct assigner *assigner, uint32_t occupant_count, uint32_t copy_end)
{
    const struct ra_claim *claims = assigner->claims.items;
    for (uint32_t c = 0; c < copy_end; c++)
        ra_copier_add(assigner->copier, claims[c].number, assigner->where[claims[c].value], claims[c].value);
    ra_copier_flush(assigner->copier);
    for (uint32_t c = 0; c < occupant_count; c++)
        if (claims[c].number != claims[c].origin)
            assigner_vacate(assigner, claims[c].value);
    for (uint32_t c = 0; c < occupant_count; c++)
        if (claims[c].number != claims[c].origin)
            assigner_occupy(assigner, claims[c].value, claims[c].number);
}

bool assigner_clear_fleeting(struct assigner *assigner)
{
    if (!set_meets(assigner->occupied, assigner->fleeting))
        return true;
    uint8_t claim_at[RA_MAX_REGISTERS];
    claim_occupants(assigner, assigner_lasting(assigner), claim_at);
    if (!ra_arrange(assigner->claims.items, assigner->claims.count))
        return false;
    move_to_claims(assigner, assigner->claims.count, assigner->claims.count);
    return true;
}

uint32_t assigner_split_for_value(struct assigner *assigner, uint32_t value)
{
    uint8_t claim_at[RA_MAX_REGISTERS];
    claim_occupants(assigner, assigner_lasting(assigner), claim_at);
    const uint32_t occupant_count = assigner->claims.count;
    assigner_claim(assigner, value, assigner_lasting(assigner), SIDE_BOTH, 0);
    if (!ra_arrange(assigner->claims.items, assigner->claims.count))
        return RA_NO_REGISTER;
    move_to_claims(assigner, occupant_count, occupant_count);
    return assigner->claims.items[occupant_count].number;
}

bool assigner_split_for_instruction(struct assigner *assigner, const struct ra_instruction *instruction,
                                    const uint8_t *flags, struct ra_operand *operands)
{
    const struct ra_set *sets = assigner->analysis->target->sets;
    const uint32_t first_use = instruction->result_count, count = first_use + instruction->use_count;
    const enum ra_side read = instruction->flags & RA_SEPARATE ? SIDE_BOTH : SIDE_BEFORE;
    uint8_t claim_at[RA_MAX_REGISTERS];
    uint16_t claim_of[2 * UINT8_MAX];
    claim_occupants(assigner, set_minus(assigner->usable, sets[instruction->clobbers]), claim_at);
    const uint32_t occupant_count = assigner->claims.count;
    struct ra_set inheritable = { { 0 } }; /* the first registers of dying values that no tie has taken */
    for (uint32_t u = first_use; u < count; u++) {
        if (!(flags[u] & OPERAND_LAST))
            continue;
        struct ra_claim *claim = &assigner->claims.items[claim_at[assigner->where[operands[u].value]]];
        claim->domain = assigner->usable;
        claim->liked = set_minus(assigner->usable, assigner->analysis->target->avoided);
        claim->sides = (uint8_t)read;
        ra_set_add(&inheritable, claim->number);
    }
    for (uint32_t u = first_use; u < count; u++) {
        const uint32_t value = operands[u].value, number = assigner->where[value];
        const uint32_t tied = ra_result_tied_to(instruction, u - first_use);
        struct ra_set domain = set_and(assigner->usable, sets[operands[u].allowed]);
        if (tied != RA_NONE)
            domain = set_and(domain, sets[operands[tied].allowed]);
        struct ra_claim *claim = &assigner->claims.items[claim_at[number]];
        if ((tied == RA_NONE || ra_set_has(inheritable, number)) &&
            set_any(set_starts(set_and(claim->domain, domain), claim->shape))) {
            claim->domain = set_and(claim->domain, domain);
            if (tied != RA_NONE)
                ra_set_remove(&inheritable, number);
        } else {
            claim = assigner_claim(assigner, value, domain, read,
                                   tied == RA_NONE ? 0 : assigner_until(assigner, operands[tied].value));
            claim->number = (uint8_t)number;
        }
        claim_of[u] = (uint16_t)(claim - assigner->claims.items);
        if (tied != RA_NONE) {
            claim->sides = SIDE_BOTH;
            claim_of[tied] = claim_of[u];
        }
    }
    const uint32_t copy_end = assigner->claims.count;
    for (uint32_t r = 0; r < first_use; r++) {
        if (operands[r].tie != RA_NO_TIE)
            continue;
        const uint32_t value = operands[r].value, until = assigner_until(assigner, value);
        const struct ra_set domain = set_and(assigner->usable, sets[operands[r].allowed]);
        const uint32_t number =
            assigner_choose(assigner, value, set_minus(domain, assigner->occupied), until, RA_NO_REGISTER);
        claim_of[r] = (uint16_t)assigner->claims.count;
        assigner_claim(assigner, value, domain, SIDE_AFTER, until)->number = (uint8_t)number;
    }
    if (!ra_arrange(assigner->claims.items, assigner->claims.count))
        return false;
    move_to_claims(assigner, occupant_count, copy_end);
    for (uint32_t o = 0; o < count; o++)
        operands[o].number = assigner->claims.items[claim_of[o]].number;
    return true;
}
