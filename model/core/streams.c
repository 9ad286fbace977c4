/* The two uniform streams (docs/hardware/qpu-semantics.md, section 6). */
#include "model/core/machine.h"

#include "base/bitset.h"

/* Takes the next word, and gives the bits of it that lie past the end of the region. */
static uint32_t take(struct model_run *run, const struct model_thread *thread, struct model_stream *stream,
                     const char *use, uint32_t *word)
{
    const uint32_t address = stream->address, offset = address % V3D_PAGE_BYTES;
    *word = 0;
    stream->address += 4;
    if (address % 4 != 0) {
        model_thread_object(run, thread, RULE_FIRM, "R44", "%s uses the unaligned address 0x%x", use, address);
        return 0;
    }
    if (!stream->page || stream->page->number != address >> MMU_PAGE_SHIFT)
        *stream =
            (struct model_stream){ .address = stream->address, .page = model_memory_page(run, thread, address, use) };
    struct model_page *page = stream->page;
    if (!page || (offset == V3D_PAGE_BYTES - 4 &&
                  !model_memory_is_mapped(run, thread, address + 4, offset < page->limit ? "the read-ahead" : use))) {
        if (stream == &thread->unifa)
            model_fault_blame_access(run, thread, ALL_LANES, address, "a load");
        return 0;
    }
    /* The streams have their own cache. A word that it had before a store stays as it was, unless it is evicted. */
    const bool stored = bitset_has(page->stored, offset / 4);
    const bool stale = stored && page->as_cached && bitset_has(page->streamed, offset / 4);
    if (stale)
        model_thread_object(run, thread, RULE_FORGIVEN, "R47",
                            "%s gets the old value of byte %u of %s, which a store has changed", use,
                            address - page->region->address, page->region->name);
    else if (page->shadow || stored)
        model_thread_object(run, thread, RULE_FIRM, "R47", "%s reads byte %u of %s, which this dispatch writes", use,
                            address - page->region->address, page->region->name);
    bitset_add(page->streamed, offset / 4);
    page->takes_any_store = false;
    stream->quick_start = address - offset;
    stream->quick_bytes =
        page->region->kind == MODEL_REGION_READ_ONLY ? min_u32(page->limit & ~3u, V3D_PAGE_BYTES - 4) : 0;
    memcpy(word, (stale ? page->as_cached : page->bytes) + offset, sizeof *word);
    return model_page_bits_past_limit(page, offset);
}

uint32_t model_stream_take_uniform(struct model_run *run, struct model_thread *thread)
{
    /* Only our own code is sure to have its stream in code order. */
    struct model_step *step = thread->program->steps[thread->pc];
    const uint32_t offset = thread->uniforms.address - thread->first_uniform;
    if (step->uniform_place && step->uniform_place != offset + 1 && run->model->strictness == MODEL_OWN_CODE)
        model_thread_object(run, thread, RULE_FIRM, "R23", "one path arrives at uniform %d and another at uniform %d",
                            (int)(step->uniform_place - 1) / 4, (int)offset / 4);
    step->uniform_place = offset + 1;

    uint32_t word;
    if (take(run, thread, &thread->uniforms, "the uniform stream", &word))
        model_thread_object(run, thread, RULE_FIRM, "R23", "uniform %d lies past the end of the stream",
                            (int)offset / 4);
    return word;
}

void model_stream_take_unifa(struct model_run *run, struct model_thread *thread, struct model_value *result)
{
    uint32_t word = 0, undefined = 0;
    if (thread->unifa_written)
        undefined = take(run, thread, &thread->unifa, "ldunifa", &word);
    else
        model_thread_object(run, thread, RULE_FIRM, "R12", "no unifa write precedes ldunifa");
    model_value_splat(result, word);
    if (undefined)
        model_value_spoil(result, ALL_LANES, undefined, model_origin_past_region(run, thread->unifa.page, thread->pc));
}
