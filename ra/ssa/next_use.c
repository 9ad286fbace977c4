/* Which value to evict: the one whose next use is furthest, weighted by how little its eviction costs. */
#include "ra/ssa/spiller.h"
#include "ra/tuning.h"

enum {
    LOOP_EXIT = 1 << 22, /* the length of an edge that leaves a loop */
    NEVER = 1 << 26,     /* for a value that goes to memory in any case */
};

static bool is_resident(const struct spiller *spiller, uint32_t value, uint32_t header)
{
    return spiller->values[value].residence & spiller_depth_bit(spiller, header);
}

/* A phi needs no register for its source: the true use is that of its result. */
static uint32_t key_of_use(const struct spiller *spiller, uint32_t value, const struct ra_use *use)
{
    const struct ra_analysis *analysis = spiller->analysis;
    uint32_t laps = 0;
    for (uint32_t hop = 0; hop < SSA_PHI_HOPS && use->phi != RA_NO_VALUE; hop++) {
        const struct ra_life *phi = &analysis->lives[use->phi];
        if (phi->use_count == 0)
            return NEVER;
        if (phi->position < use->position) {
            if (phi->block <= spiller->block && !is_resident(spiller, use->phi, phi->block))
                return spiller->web[use->phi] == spiller->web[value] ? NEVER : use->position + laps;
            laps += use->position - phi->position;
        }
        use = &analysis->uses[phi->first_use];
    }
    return use->position + laps;
}

static uint32_t find_key(const struct spiller *spiller, uint32_t value)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct ra_use *next = ra_use_from(analysis, value, spiller->position + 1);
    uint32_t exits = 0;
    for (uint32_t loop = analysis->blocks[spiller->block].loop; loop != RA_NONE; loop = analysis->blocks[loop].outer) {
        const uint32_t start = analysis->blocks[loop].start, end = ra_loop_end(analysis, loop);
        if (next && next->position <= end)
            break;
        if (analysis->lives[value].block < loop) {
            const struct ra_use *again = ra_use_from(analysis, value, start);
            if (again && again->position <= end)
                return is_resident(spiller, value, loop) ? exits + end + again->position - start : NEVER;
        }
        exits = min_u32(exits + LOOP_EXIT, NEVER / 2);
    }
    return next ? exits + key_of_use(spiller, value, next) : NEVER;
}

uint32_t spiller_waiting_phi(const struct spiller *spiller, uint32_t value)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct ra_life *life = &analysis->lives[value];
    const struct spiller_value *state = &spiller->values[value];
    if (life->block != spiller->block || life->recomputable || state->evicted_in || state->in_its_slot)
        return RA_NO_VALUE;
    const struct ra_use *next = ra_use_from(analysis, value, spiller->position);
    if (!next || next->phi == RA_NO_VALUE || spiller->web[next->phi] == spiller->web[value])
        return RA_NO_VALUE;
    const struct ra_life *phi = &analysis->lives[next->phi];
    const bool waits = phi->use_count && phi->block <= spiller->block && !is_resident(spiller, next->phi, phi->block);
    return waits ? next->phi : RA_NO_VALUE;
}

/* Returns whether the outlook holds until the value is next touched. */
static bool find_outlook(const struct spiller *spiller, uint32_t value, struct spiller_outlook *outlook)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct spiller_value *state = &spiller->values[value];
    const struct ra_life *life = &analysis->lives[value];
    const uint32_t loop = analysis->blocks[spiller->block].loop;
    const bool clean = state->evicted_in || state->in_its_slot || (loop != RA_NONE && life->block < loop);
    outlook->weight = life->recomputable ? SSA_WEIGHT_RECOMPUTED : clean ? SSA_WEIGHT_CLEAN : SSA_WEIGHT_DIRTY;
    if (!spiller_can_evict(spiller, value))
        outlook->weight = 0;
    /* A value that waits for a phi's slot is worth keeping until that is free, and no longer. */
    const uint32_t phi = spiller_waiting_phi(spiller, value);
    const bool waits = phi != RA_NO_VALUE && analysis->lives[phi].end >= spiller->position;
    outlook->key = waits ? analysis->lives[phi].end + 1 : phi != RA_NO_VALUE ? NEVER : find_key(spiller, value);
    return !waits;
}

static uint32_t score_of(struct spiller_outlook outlook, uint32_t position)
{
    return min_u32(outlook.key - position, NEVER) * outlook.weight;
}

uint32_t spiller_score(const struct spiller *spiller, uint32_t value)
{
    struct spiller_outlook outlook;
    find_outlook(spiller, value, &outlook);
    return score_of(outlook, spiller->position);
}

uint32_t spiller_victim(struct spiller *spiller, uint32_t moment)
{
    const uint32_t position = spiller->position;
    uint32_t victim = RA_NO_VALUE, best = 1;
    for (uint32_t h = 0; h < spiller->held_count; h++) {
        struct spiller_outlook outlook = spiller->outlooks[h];
        if (!outlook.key) {
            struct spiller_outlook found;
            if (find_outlook(spiller, spiller->held[h], &found))
                spiller->outlooks[h] = found;
            outlook = found;
        }
        const uint32_t score = score_of(outlook, position);
        if (score >= best && spiller->values[spiller->held[h]].pinned_until < moment) {
            best = score;
            victim = spiller->held[h];
        }
    }
    return victim;
}
