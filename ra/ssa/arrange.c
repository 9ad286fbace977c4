/* A claim takes free registers if it can. Otherwise it pushes aside the claims that are cheapest to move, and is
 * locked, so the search ends. If that fails, all are packed afresh, the hardest first. */
#include "ra/ssa/arrange.h"

enum {
    COST_OF_PUSHING_ON = 256 /* for a claim that has no free place to go to */
};

struct arrangement {
    struct ra_claim *claims;
    uint32_t count;
    struct ra_set taken[2];               /* by side */
    uint16_t owners[2][RA_MAX_REGISTERS]; /* where taken */
};

static struct ra_set free_starts(const struct arrangement *board, const struct ra_claim *claim)
{
    struct ra_set room = claim->domain;
    for (uint32_t side = 0; side < 2; side++)
        if (claim->sides & (1u << side))
            room = set_minus(room, board->taken[side]);
    return set_starts(room, claim->shape);
}

static void put(struct arrangement *board, struct ra_claim *claim, uint32_t number)
{
    claim->number = (uint8_t)number;
    for (uint32_t side = 0; side < 2; side++)
        for (uint32_t part = 0; part < claim->shape->size && (claim->sides & (1u << side)); part++) {
            ra_set_add(&board->taken[side], number + part);
            board->owners[side][number + part] = (uint16_t)(claim - board->claims);
        }
}

static void lift(struct arrangement *board, struct ra_claim *claim)
{
    for (uint32_t side = 0; side < 2; side++)
        if (claim->sides & (1u << side))
            board->taken[side] = set_minus(board->taken[side], set_range(claim->number, claim->shape->size));
    claim->number = RA_NO_REGISTER;
}

static struct ra_claim *rival_at(const struct arrangement *board, const struct ra_claim *claim, uint32_t side,
                                 uint32_t number)
{
    if (!(claim->sides & (1u << side)) || !ra_set_has(board->taken[side], number))
        return NULL;
    return &board->claims[board->owners[side][number]];
}

/* UINT32_MAX if a locked claim is in the way. */
static uint32_t cost_of_taking(const struct arrangement *board, const struct ra_claim *claim, uint32_t first)
{
    uint32_t cost = 0;
    for (uint32_t number = first; number < first + claim->shape->size; number++)
        for (uint32_t side = 0; side < 2; side++) {
            const struct ra_claim *rival = rival_at(board, claim, side, number);
            if (!rival || (side == 1 && rival == rival_at(board, claim, 0, number)))
                continue;
            if (rival->locked)
                return UINT32_MAX;
            const struct ra_set escapes = set_minus(free_starts(board, rival), set_range(first, claim->shape->size));
            cost += rival->number == rival->origin ? 2u * rival->shape->size : 1;
            if (!set_any(escapes))
                cost += COST_OF_PUSHING_ON * rival->sides / 2u + set_within(rival->domain, claim->domain) * 64u;
            else if (!set_meets(escapes, rival->liked))
                cost++;
        }
    return cost;
}

static bool push_in(struct arrangement *board, struct ra_claim *claim)
{
    uint32_t best = RA_NO_REGISTER, least = UINT32_MAX;
    SET_FOR_EACH(first, set_starts(claim->domain, claim->shape)) {
        const uint32_t cost = cost_of_taking(board, claim, first.at);
        if (cost < least) {
            least = cost;
            best = first.at;
        }
    }
    if (best == RA_NO_REGISTER)
        return false;
    for (uint32_t number = best; number < best + claim->shape->size; number++)
        for (uint32_t side = 0; side < 2; side++) {
            struct ra_claim *rival = rival_at(board, claim, side, number);
            if (rival)
                lift(board, rival);
        }
    put(board, claim, best);
    claim->locked = true;
    return true;
}

/* The unplaced claim that is hardest to place, or NULL. */
static struct ra_claim *hardest(const struct arrangement *board)
{
    struct ra_claim *found = NULL;
    uint32_t most = 0;
    for (uint32_t c = 0; c < board->count; c++) {
        struct ra_claim *claim = &board->claims[c];
        if (claim->number != RA_NO_REGISTER)
            continue;
        const uint32_t places = set_count(set_starts(claim->domain, claim->shape));
        const uint32_t hardness = ((RA_MAX_REGISTERS - places) * 256 + claim->shape->size) * 4 + claim->sides;
        if (hardness > most) {
            most = hardness;
            found = claim;
        }
    }
    return found;
}

/* With `tightly`, a claim takes the lowest registers, and rather those that are lost to the other side anyway. */
static bool place_the_rest(struct arrangement *board, bool tightly)
{
    for (struct ra_claim *claim; (claim = hardest(board)) != NULL;) {
        const struct ra_set starts = free_starts(board, claim);
        const struct ra_set wish = tightly ? set_or(board->taken[0], board->taken[1]) : claim->liked;
        if (set_any(starts))
            put(board, claim, set_first(set_prefer(starts, wish)));
        else if (!push_in(board, claim))
            return false;
    }
    return true;
}

bool ra_arrange(struct ra_claim *claims, uint32_t count)
{
    struct arrangement board = { .claims = claims, .count = count };
    for (uint32_t c = 0; c < count; c++) {
        claims[c].origin = claims[c].number;
        if (set_holds(free_starts(&board, &claims[c]), claims[c].number))
            put(&board, &claims[c], claims[c].number);
        else
            claims[c].number = RA_NO_REGISTER;
    }
    if (place_the_rest(&board, false))
        return true;
    for (uint32_t c = 0; c < count; c++) {
        if (claims[c].number != RA_NO_REGISTER)
            lift(&board, &claims[c]);
        claims[c].locked = false;
    }
    return place_the_rest(&board, true);
}
