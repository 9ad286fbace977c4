/* The two uniform streams (docs/hardware/qpu-semantics.md, section 6). */
#include "model/core/machine.h"

#include "base/bitset.h"

/* Takes the next word, and gives the bits of it that lie past the end of the region. */
static uint32_t take(struct run *run, const struct thread *thread, struct stream *stream, const char *use,
                     uint32_t *word)
{
    const uint32_t address = stream->address, offset = address % V3D_PAGE_BYTES;
    *word = 0;
    stream->address += 4;
    if (address % 4 != 0) {
        thread_object(run, thread, RULE_FIRM, "R44", "%s uses the unaligned address 0x%x", use, address);
        return 0;
    }
    if (!stream->page || stream->page->number != address >> MMU_PAGE_SHIFT)
        stream->page = memory_page(run, thread, address, use);
    struct page *page = stream->page;
    if (!page || (offset == V3D_PAGE_BYTES - 4 && !memory_is_mapped(run, thread, address + 4, "the read-ahead")))
        return 0;
    if (page->shadow || bitset_has(page->stored, offset / 4))
        thread_object(run, thread, RULE_FIRM, "R47", "%s reads byte %u of %s, which this dispatch writes", use,
                      address - page->region->address, page->region->name);
    bitset_add(page->streamed, offset / 4);
    memcpy(word, page->bytes + offset, sizeof *word);
    return page_bits_past_limit(page, offset);
}

uint32_t stream_take_uniform(struct run *run, struct thread *thread)
{
    /* Only our own code is sure to have its stream in code order. */
    struct step *step = run->steps[thread->pc];
    const uint32_t address = thread->uniforms.address;
    if (step->uniform_address && step->uniform_address != address && run->model->strictness == MODEL_OWN_CODE)
        thread_object(run, thread, RULE_FIRM, "R23", "one path arrives at uniform %d and another at uniform %d",
                      (int)(step->uniform_address - run->uniform_address) / 4,
                      (int)(address - run->uniform_address) / 4);
    step->uniform_address = address;

    uint32_t word;
    if (take(run, thread, &thread->uniforms, "the uniform stream", &word))
        thread_object(run, thread, RULE_FIRM, "R23", "uniform %d lies past the end of the stream",
                      (int)(address - run->uniform_address) / 4);
    return word;
}

void stream_take_unifa(struct run *run, struct thread *thread, struct value *result)
{
    uint32_t word = 0, undefined = 0;
    if (thread->unifa_written)
        undefined = take(run, thread, &thread->unifa, "ldunifa", &word);
    else
        thread_object(run, thread, RULE_FIRM, "R12", "no unifa write precedes ldunifa");
    value_splat(result, word);
    value_spoil(result, ALL_LANES, undefined, origin_of(CAUSE_PAST_REGION, 0, thread->pc));
}
