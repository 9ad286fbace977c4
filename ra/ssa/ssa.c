/* The `ssa` allocator: plan the spills, then assign. */
#include "ra/allocators.h"
#include "ra/ssa/plan.h"

static bool fits_as_it_is(const struct ra_analysis *analysis, const struct ra_room *room)
{
    if (analysis->peak.pressure > room->count)
        return false;
    for (uint32_t b = 0; b < analysis->program->block_count; b++)
        if (ra_block_demand(analysis, room, b, room->count) > room->count)
            return false;
    return true;
}

/* Weights alone do not tell whether vectors can be packed, so a failed assignment asks for a wider margin. */
static bool spill_and_assign(const struct ra_analysis *analysis, const struct ra_webs *webs, const struct ra_room *room,
                             struct ra_spill_options options, struct arena *arena, struct ra_result *result)
{
    const struct ra_target *target = analysis->target;
    const struct ra_set fleeting =
        options.use_memory ? set_minus(target->fill_clobbers, target->spill_clobbers) : (struct ra_set){ { 0 } };
    for (;; options.margin = min_u32(options.margin + 1 + options.margin / 2, room->count)) {
        struct ra_analysis attempt = *analysis;
        attempt.arena = arena_child(analysis->arena);
        struct ra_plan plan;
        const bool planned = ra_plan_spills(&attempt, webs, room, options, &plan);
        const bool assigned = planned && ra_assign(&attempt, webs, room->usable, fleeting, &plan, arena, result);
        arena_destroy(attempt.arena);
        if (assigned || !planned || options.between_fills || options.margin == room->count)
            return assigned;
    }
}

bool ra_allocate_ssa(const struct ra_analysis *analysis, const struct ra_options *options, struct arena *arena,
                     struct ra_result *result, struct error *error)
{
    const struct ra_target *target = analysis->target;
    struct ra_room room;
    ra_room_init(&room, target, target->general);
    const bool forced = options->force_spills && !options->no_spills;
    const bool fits = !forced && fits_as_it_is(analysis, &room);
    const bool may_fit =
        !forced && analysis->recomputable_count && analysis->peak.pressure <= room.count + analysis->recomputable_count;
    if (options->no_spills && !fits && !may_fit)
        return ra_fail_for_registers(analysis, true, error);

    const struct ra_webs webs = ra_find_webs(analysis, WEBS_OF_PHIS);
    const struct ra_plan no_evictions = { .operand_flags = analysis->operand_flags, .web = webs.web };
    if (fits && ra_assign(analysis, &webs, room.usable, (struct ra_set){ { 0 } }, &no_evictions, arena, result))
        return true;
    if (may_fit && spill_and_assign(analysis, &webs, &room, (struct ra_spill_options){ 0 }, arena, result))
        return true;
    if (options->no_spills)
        return ra_fail_for_registers(analysis, true, error);

    /* The registers that fills destroy count only between fills, and if that fails not at all. */
    const struct ra_set lost = set_or(target->spill_reserves, set_or(target->spill_clobbers, target->fill_clobbers));
    ra_room_init(&room, target, set_minus(target->general, lost));
    struct ra_room wide;
    ra_room_init(&wide, target, set_minus(target->general, set_or(target->spill_reserves, target->spill_clobbers)));
    struct ra_spill_options spilling = { .between_fills = &wide, .use_memory = true, .forced = options->force_spills };
    if (wide.count > room.count && spill_and_assign(analysis, &webs, &room, spilling, arena, result))
        return true;
    spilling.between_fills = NULL;
    return spill_and_assign(analysis, &webs, &room, spilling, arena, result) ||
           ra_fail_for_registers(analysis, false, error);
}
