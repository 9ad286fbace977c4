/* A copy is ready once nothing still reads its destination. What is left when none is ready is a set of cycles. */
#include "ra/copies.h"

struct ra_copier *ra_copier_new(struct ra_output *output, struct ra_set usable, uint32_t slot_count)
{
    struct arena *arena = output->analysis->arena;
    struct ra_copier *copier = ARENA_NEW(arena, struct ra_copier);
    copier->output = output;
    copier->usable = usable;
    copier->slot_count = slot_count;
    copier->places = ARENA_ARRAY(arena, struct ra_place_state, RA_FIRST_SLOT + slot_count);
    return copier;
}

/* Spare slots and recomputed values are never overwritten, so nothing waits for their readers. */
static bool is_tracked(const struct ra_copier *copier, uint32_t place)
{
    return place < RA_FIRST_SLOT + copier->slot_count;
}

static void settle(struct ra_copier *copier, uint32_t place, struct ra_content content)
{
    if (!ra_is_register(place))
        return;
    ra_set_add(&copier->settled, place);
    copier->contents[place] = content;
}

static void add_reader(struct ra_copier *copier, uint32_t index)
{
    struct ra_copy *copy = &copier->copies.items[index];
    if (!is_tracked(copier, copy->from))
        return;
    struct ra_place_state *source = &copier->places[copy->from];
    copy->next_reader = source->first_reader;
    source->first_reader = index + 1;
    source->reader_count++;
    if (ra_is_register(copy->from)) {
        ra_set_add(&copier->read, copy->from);
        copier->contents[copy->from] = copy->content;
    }
}

void ra_copier_add(struct ra_copier *copier, uint32_t to, uint32_t from, uint32_t value)
{
    const struct ra_analysis *analysis = copier->output->analysis;
    for (uint32_t part = 0; part < ra_size(analysis, value); part++) {
        const struct ra_content content = { value, (uint8_t)part };
        if (to == from) {
            settle(copier, to + part, content);
            continue;
        }
        LIST_PUSH(analysis->arena, &copier->copies, { .to = to + part, .from = from + part, .content = content });
        copier->places[to + part].writer = copier->copies.count;
        add_reader(copier, copier->copies.count - 1);
    }
}

/* The place has no reader left. */
static void vacate(struct ra_copier *copier, uint32_t place)
{
    struct ra_place_state *state = &copier->places[place];
    state->first_reader = state->reader_count = 0;
    if (ra_is_register(place))
        ra_set_remove(&copier->read, place);
    if (state->writer)
        LIST_PUSH(copier->output->analysis->arena, &copier->ready, state->writer - 1);
}

/* What `from` held is now in `to`. */
static void redirect(struct ra_copier *copier, uint32_t from, uint32_t to)
{
    uint32_t link = copier->places[from].first_reader;
    vacate(copier, from);
    while (link) {
        struct ra_copy *reader = &copier->copies.items[link - 1];
        const uint32_t next = reader->next_reader;
        if (!reader->done) {
            reader->from = to;
            add_reader(copier, link - 1);
        }
        link = next;
    }
}

static void finish(struct ra_copier *copier, uint32_t index)
{
    struct ra_copy *copy = &copier->copies.items[index];
    copy->done = true;
    copier->places[copy->to].writer = 0;
    settle(copier, copy->to, copy->content);
    if (is_tracked(copier, copy->from) && --copier->places[copy->from].reader_count == 0)
        vacate(copier, copy->from);
}

static struct ra_set idle_registers(const struct ra_copier *copier)
{
    return set_minus(copier->usable, set_or(copier->settled, copier->read));
}

static uint32_t idle_register(const struct ra_copier *copier)
{
    return set_first(set_shun(idle_registers(copier), copier->output->analysis->target->avoided));
}

/* Makes a register idle by putting its contents in a spare slot. */
static uint32_t borrow_register(struct ra_copier *copier)
{
    const struct ra_analysis *analysis = copier->output->analysis;
    struct ra_set candidates = copier->usable;
    SET_FOR_EACH(number, copier->usable)
        if (analysis->lives[copier->contents[number.at].value].unspillable)
            ra_set_remove(&candidates, number.at);
    const uint32_t number = set_first(set_shun(set_any(candidates) ? candidates : copier->usable, copier->read));
    const uint32_t spare = RA_FIRST_SLOT + copier->next_spare++;
    ra_output_transfer(copier->output, spare, number, copier->contents[number]);
    redirect(copier, number, spare);
    if (ra_set_has(copier->settled, number)) {
        ra_set_remove(&copier->settled, number);
        LIST_PUSH(analysis->arena, &copier->last, copier->copies.count);
        LIST_PUSH(analysis->arena, &copier->copies,
                  { .to = number, .from = spare, .content = copier->contents[number] });
    }
    return number;
}

/* A rematerialisation may not be able to write `to`; it then goes by way of a register that it can write. */
static void load(struct ra_copier *copier, uint32_t to, uint32_t from, struct ra_content content)
{
    struct ra_output *output = copier->output;
    if (from != RA_RECOMPUTED || ra_set_has(ra_recompute_targets(output->analysis, content.value), to)) {
        ra_output_transfer(output, to, from, content);
        return;
    }
    const struct ra_set targets = set_and(ra_recompute_targets(output->analysis, content.value), copier->usable);
    const uint32_t way = set_first(set_prefer(targets, idle_registers(copier)));
    if (ra_set_has(idle_registers(copier), way)) {
        ra_output_transfer(output, way, from, content);
        ra_output_transfer(output, to, way, content);
    } else {
        ra_output_transfer(output, to, way, copier->contents[way]);
        ra_output_transfer(output, way, from, content);
        ra_output_swap(output, way, content, to, copier->contents[way]);
    }
}

static void perform(struct ra_copier *copier, uint32_t index)
{
    const struct ra_copy copy = copier->copies.items[index];
    if (ra_is_register(copy.to)) {
        if (copy.to != copy.from)
            load(copier, copy.to, copy.from, copy.content);
    } else if (ra_is_register(copy.from)) {
        ra_output_transfer(copier->output, copy.to, copy.from, copy.content);
    } else {
        const uint32_t way = set_any(idle_registers(copier)) ? idle_register(copier) : borrow_register(copier);
        load(copier, way, copy.from, copy.content);
        ra_output_transfer(copier->output, copy.to, way, copy.content);
    }
    finish(copier, index);
}

/* A load that nothing waits for comes last, so that its register can serve as a temporary until then. */
static bool can_wait(const struct ra_copier *copier, const struct ra_copy *copy)
{
    return ra_is_register(copy->to) && !ra_is_register(copy->from) &&
           !(is_tracked(copier, copy->from) && copier->places[copy->from].writer);
}

static void perform_ready(struct ra_copier *copier)
{
    while (copier->ready.count) {
        const uint32_t index = copier->ready.items[--copier->ready.count];
        const struct ra_copy *copy = &copier->copies.items[index];
        if (copy->done || (copier->places[copy->to].reader_count && copy->to != copy->from))
            continue;
        if (can_wait(copier, copy))
            LIST_PUSH(copier->output->analysis->arena, &copier->last, index);
        else
            perform(copier, index);
    }
}

static void break_cycle(struct ra_copier *copier, uint32_t index)
{
    const struct ra_copy copy = copier->copies.items[index];
    uint32_t link = copier->places[copy.to].first_reader;
    while (copier->copies.items[link - 1].done)
        link = copier->copies.items[link - 1].next_reader;
    const struct ra_content displaced = copier->copies.items[link - 1].content;

    if (set_any(idle_registers(copier))) {
        const uint32_t temporary = idle_register(copier);
        ra_output_transfer(copier->output, temporary, copy.to, displaced);
        redirect(copier, copy.to, temporary);
    } else if (ra_is_register(copy.to) && ra_is_register(copy.from)) {
        ra_output_swap(copier->output, copy.to, displaced, copy.from, copy.content);
        finish(copier, index);
        redirect(copier, copy.to, copy.from);
    } else {
        borrow_register(copier);
    }
}

void ra_copier_flush(struct ra_copier *copier)
{
    struct arena *arena = copier->output->analysis->arena;
    const uint32_t count = copier->copies.count;
    copier->next_spare = copier->slot_count;
    /* `ready` is a stack: spills go on top, since they free registers. */
    for (uint32_t spills = 0; spills < 2; spills++)
        for (uint32_t c = count; c-- > 0;) {
            const struct ra_copy *copy = &copier->copies.items[c];
            if ((ra_is_register(copy->from) && !ra_is_register(copy->to)) == spills)
                LIST_PUSH(arena, &copier->ready, c);
        }
    perform_ready(copier);
    for (uint32_t c = 0; c < count; c++)
        while (!copier->copies.items[c].done && !can_wait(copier, &copier->copies.items[c]) &&
               copier->places[copier->copies.items[c].to].reader_count) {
            break_cycle(copier, c);
            perform_ready(copier);
        }
    for (uint32_t l = 0; l < copier->last.count; l++)
        if (!copier->copies.items[copier->last.items[l]].done)
            perform(copier, copier->last.items[l]);
    copier->copies.count = copier->ready.count = copier->last.count = 0;
    copier->settled = (struct ra_set){ { 0 } };
}
