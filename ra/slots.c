/* A linear scan over the spans of the webs. */
#include "ra/slots.h"

struct slot_span {
    uint32_t web, start, end;
    uint32_t next; /* in the list of its start, then in that of its end, then in that of the free slots; + 1 */
};

static void widen(const struct ra_analysis *analysis, struct slot_span *span, uint32_t value)
{
    const struct ra_life *life = &analysis->lives[value];
    span->start = min_u32(span->start, life->position);
    span->end = max_u32(span->end, life->end);
    if (!life->is_phi)
        return;
    const struct ra_block *block = &analysis->program->blocks[life->block];
    for (uint32_t p = 0; p < block->predecessor_count; p++) {
        span->start = min_u32(span->start, analysis->blocks[block->predecessors[p]].end);
        span->end = max_u32(span->end, analysis->blocks[block->predecessors[p]].end);
    }
}

static void link_span(struct slot_span *spans, uint32_t *list, uint32_t link)
{
    spans[link - 1].next = *list;
    *list = link;
}

static uint32_t unlink_span(const struct slot_span *spans, uint32_t *list)
{
    const uint32_t link = *list;
    *list = spans[link - 1].next;
    return link;
}

struct ra_slots ra_assign_slots(const struct ra_analysis *analysis, const uint32_t *web, const bool *in_memory)
{
    struct arena *arena = analysis->arena;
    struct ra_slots slots = { ARENA_ARRAY(arena, uint32_t, analysis->program->value_count), 0 };
    LIST_OF(struct slot_span) spans = { 0 };
    for (uint32_t v = 0; v < analysis->program->value_count; v++) {
        if (!in_memory[v])
            continue;
        uint32_t *link = &slots.first[web[v]]; /* until the scan puts the slot there */
        if (!*link) {
            LIST_PUSH(arena, &spans, { .web = web[v], .start = RA_NONE });
            *link = spans.count;
        }
        widen(analysis, &spans.items[*link - 1], v);
    }

    uint32_t *starting = ARENA_ARRAY(arena, uint32_t, analysis->position_count);
    uint32_t *ending = ARENA_ARRAY(arena, uint32_t, analysis->position_count);
    uint32_t *free_by_size = ARENA_ARRAY(arena, uint32_t, UINT8_MAX + 1);
    for (uint32_t link = spans.count; link > 0; link--)
        link_span(spans.items, &starting[spans.items[link - 1].start], link);
    for (uint32_t position = 0; position < analysis->position_count; position++) {
        while (starting[position]) {
            const uint32_t link = unlink_span(spans.items, &starting[position]);
            const struct slot_span *span = &spans.items[link - 1];
            const uint32_t size = ra_size(analysis, span->web);
            if (free_by_size[size]) {
                slots.first[span->web] =
                    slots.first[spans.items[unlink_span(spans.items, &free_by_size[size]) - 1].web];
            } else {
                slots.first[span->web] = slots.count;
                slots.count += size;
            }
            link_span(spans.items, &ending[span->end], link);
        }
        while (ending[position]) {
            const uint32_t link = unlink_span(spans.items, &ending[position]);
            link_span(spans.items, &free_by_size[ra_size(analysis, spans.items[link - 1].web)], link);
        }
    }
    return slots;
}
