#include "host_tools/simulate/record.h"

#include "harness/suite/test.h"
#include "host_tools/support/files.h"

#include <stdlib.h>

enum {
    WORDS_IN_A_LINE = 8,
    LINE_BYTES = 4 * WORDS_IN_A_LINE,
    WIDEST_HOLE = 1 << 20, /* of unused pages inside one region */
};

typedef LIST_OF(const struct shim_page *) page_list;

/* By address, and then by time of use. */
static int compare_pages(const void *a, const void *b)
{
    const struct shim_page *first = *(const struct shim_page *const *)a, *second = *(const struct shim_page *const *)b;
    if (first->address != second->address)
        return first->address < second->address ? -1 : 1;
    return (first > second) - (first < second);
}

/* Each page once, as the job first found it. */
static page_list sorted_pages(const struct shim_report *report, struct arena *arena)
{
    page_list all = { 0 }, distinct = { 0 };
    for (uint32_t i = 0; i < report->pages.count; i++)
        LIST_PUSH(arena, &all, &report->pages.items[i]);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_pages);
    for (uint32_t i = 0; i < all.count; i++)
        if (i == 0 || all.items[i]->address != all.items[i - 1]->address)
            LIST_PUSH(arena, &distinct, all.items[i]);
    return distinct;
}

/* A region ends one page after the last that was used, if its buffer goes on: the GPU reads ahead. */
static bool write_regions(const page_list *pages, struct text *text, struct error *error)
{
    uint64_t total = 0;
    uint32_t count = 0;
    for (uint32_t first = 0, next; first < pages->count; first = next) {
        const struct shim_page *start = pages->items[first], *last = start;
        for (next = first + 1; next < pages->count && pages->items[next]->buffer_address == start->buffer_address &&
                               pages->items[next]->address - last->address <= WIDEST_HOLE;
             next++)
            last = pages->items[next];
        const uint32_t bytes = min_u32(last->address - start->address + 2 * V3D_PAGE_BYTES,
                                       start->buffer_bytes - (start->address - start->buffer_address));
        text_printf(text, "region 0x%x 0x%x unknown\n", start->address, bytes);
        total += bytes;
        count++;
    }
    return (count <= TEST_MAX_BUFFERS && total <= TEST_MAX_MEMORY_BYTES) ||
           error_set(error, ERROR_TOO_LARGE, "it uses %llu MiB in %u regions; a job file holds %u MiB in %u",
                     (unsigned long long)total >> 20, count, TEST_MAX_MEMORY_BYTES >> 20, TEST_MAX_BUFFERS);
}

static uint32_t word_at(const uint8_t *bytes, uint32_t offset)
{
    uint32_t word;
    memcpy(&word, bytes + offset, sizeof word);
    return word;
}

static void end_with_words(struct text *text, const uint8_t *bytes, uint32_t first, uint32_t end)
{
    for (uint32_t offset = first; offset < end; offset += 4)
        text_printf(text, " %08x", word_at(bytes, offset));
    text_printf(text, "\n");
}

static void write_data(const struct shim_page *page, struct text *text)
{
    for (uint32_t first = 0; first < V3D_PAGE_BYTES; first += LINE_BYTES) {
        uint32_t end = first + LINE_BYTES;
        while (end > first && word_at(page->before, end - 4) == 0)
            end -= 4;
        if (end > first) {
            text_printf(text, "data 0x%x", page->address + first);
            end_with_words(text, page->before, first, end);
        }
    }
}

static void write_words_of(struct text *text, const char *keyword, const void *registers, size_t bytes)
{
    text_printf(text, "%s", keyword);
    for (uint32_t offset = 0; offset < bytes; offset += 4)
        text_printf(text, " 0x%08x", word_at(registers, offset));
    text_printf(text, "\n");
}

static void write_job(const struct runtime_job *job, struct text *text)
{
    switch (job->kind) {
    case RUNTIME_JOB_COMPUTE:
        write_words_of(text, "dispatch", &job->compute, sizeof job->compute);
        break;
    case RUNTIME_JOB_FRAME:
        write_words_of(text, "frame", &job->frame, sizeof job->frame);
        break;
    case RUNTIME_JOB_TRANSFER:
        write_words_of(text, "transfer", &job->transfer, sizeof job->transfer);
        break;
    }
}

/* What the binner writes for the renderer is in a form of the GPU's own, and no result. */
static bool is_for_tiles(const struct runtime_job *job, const struct shim_page *page)
{
    return job->kind == RUNTIME_JOB_FRAME && (job->frame.tile_memory - page->buffer_address < page->buffer_bytes ||
                                              job->frame.tile_state - page->buffer_address < page->buffer_bytes);
}

static void write_expectations(const struct shim_page *page, struct text *text)
{
    for (uint32_t first = 0; first < V3D_PAGE_BYTES; first += LINE_BYTES) {
        if (memcmp(page->before + first, page->after + first, LINE_BYTES) != 0) {
            text_printf(text, "expect 0x%x exact", page->address + first);
            end_with_words(text, page->after, first, first + LINE_BYTES);
        }
    }
}

bool simulate_record(const struct shim_report *report, enum qpu_version version, struct text *text, struct error *error)
{
    const page_list pages = sorted_pages(report, text->arena);
    text_printf(text, "# Recorded by qpurig simulate. %s\njob 1\nv3d %u\n",
                report->failure ? "The job failed." : "The expected words are the model's.", (uint32_t)version);
    if (!write_regions(&pages, text, error))
        return false;
    for (uint32_t i = 0; i < pages.count && text->bytes.count <= FILE_MAX_BYTES; i++)
        write_data(pages.items[i], text);
    write_job(report->job, text);
    for (uint32_t i = 0; i < pages.count && text->bytes.count <= FILE_MAX_BYTES && !report->failure; i++)
        if (!is_for_tiles(report->job, pages.items[i]))
            write_expectations(pages.items[i], text);
    return text->bytes.count <= FILE_MAX_BYTES ||
           error_set(error, ERROR_TOO_LARGE, "its file would pass the limit of %u MiB", FILE_MAX_BYTES >> 20);
}
