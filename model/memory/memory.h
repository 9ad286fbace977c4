/* GPU memory as a job sees it: pages that are looked up once, through the MMU, and then remembered. */
#ifndef MODEL_MEMORY_MEMORY_H
#define MODEL_MEMORY_MEMORY_H

#include "model/state.h"

enum {
    PAGE_WORDS = V3D_PAGE_BYTES / 4,
    DIRECTORY_PAGES = 1024,
};

#define SHADOW_PARTIAL 0x80000000u

/* What is known of each word in a page of scratch or shared memory. */
struct model_shadow {
    /* Who stored last; to any other, the word is undefined. With SHADOW_PARTIAL, the next two count as well. */
    uint32_t owners[PAGE_WORDS];
    uint32_t undefined[PAGE_WORDS], origins[PAGE_WORDS];
};

/* A page that the job has touched. */
struct model_page {
    uint32_t number;
    uint32_t limit; /* how many of its bytes belong to the region */
    uint8_t *bytes;
    bool writeable;
    bool takes_any_store; /* below `limit`, no store can break a rule */
    const struct model_region *region;
    struct model_shadow *shadow;
    const uint8_t *as_cached; /* once a store has changed a word that a stream had read: the page as it was */
    uint64_t stored[PAGE_WORDS / 64], streamed[PAGE_WORDS / 64]; /* bitsets of words, for R47 */
};

struct model_memory {
    struct model_page **directory[MMU_PAGES / DIRECTORY_PAGES];
    uint64_t bytes_read, bytes_written; /* for the cost model */
};

/* The page, if the job has used it before. */
static inline struct model_page *model_memory_known_page(const struct model_memory *memory, uint32_t address)
{
    const uint32_t number = address >> MMU_PAGE_SHIFT;
    struct model_page **pages = memory->directory[number / DIRECTORY_PAGES];
    return pages ? pages[number % DIRECTORY_PAGES] : NULL;
}

/* `thread` may be NULL. `use` names the access in messages: "a load". Each returns NULL or false after an objection. */
struct model_page *model_memory_page(struct model_run *run, const struct model_thread *thread, uint32_t address,
                                     const char *use);
bool model_memory_is_mapped(struct model_run *run, const struct model_thread *thread, uint32_t address,
                            const char *use);
bool model_memory_may_store(struct model_run *run, const struct model_thread *thread, struct model_page *page,
                            uint32_t address, uint32_t bytes);

/* The bytes of a writeable page that the driver has mapped for the GPU's own use, and so has not described. */
uint8_t *model_memory_undescribed_page(struct model_run *run, uint32_t address, const char *use);

/* The bits of the word at `offset` in the page that lie past the end of its region. */
static inline uint32_t model_page_bits_past_limit(const struct model_page *page, uint32_t offset)
{
    if (offset + 4 <= page->limit)
        return 0;
    return offset >= page->limit ? UINT32_MAX : UINT32_MAX << 8 * (page->limit - offset);
}

/* The instruction at `address`, or 0 if it cannot be read. Never objects. */
uint64_t model_memory_peek_instruction(const struct model *model, uint32_t address);

#endif
