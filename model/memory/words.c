/* The quick way for the commonest lookups: loads and stores of whole words, all defined, on pages that the job has used
 * before. It objects to nothing itself. Where anything is amiss it leaves the lookup to buffers.c, which does it again
 * one element at a time and says what is wrong. */
#include "base/bitset.h"
#include "model/observe/observer.h"

enum pattern {
    PATTERN_SAME, /* all 16 lanes have one address */
    PATTERN_ROW,  /* they have 16 words side by side */
    PATTERN_ANY,
};

struct move {
    struct model_run *run;
    struct model_thread *thread;
    const uint32_t *addresses;
    uint32_t lanes, words;
    uint32_t lines; /* 0 if not known */
    bool in_scratch;
};

/* Gives the bits that are set in any lane's address, too. */
static enum pattern find_pattern(const uint32_t *addresses, uint32_t *any_bits)
{
    const uint32_t first = addresses[0];
    model_quad any = { 0 }, off_same = { 0 }, off_row = { 0 }, row = (model_quad){ 0, 4, 8, 12 } + first;
    EACH_QUAD(quad) {
        any |= CONST_QUADS(addresses)[quad];
        off_same |= CONST_QUADS(addresses)[quad] ^ first;
        off_row |= CONST_QUADS(addresses)[quad] ^ row;
        row += 16;
    }
    *any_bits = model_quad_or(any);
    return !model_quad_or(off_same) ? PATTERN_SAME : !model_quad_or(off_row) ? PATTERN_ROW : PATTERN_ANY;
}

/* The page, if it holds all of the bytes. */
static inline struct model_page *page_with(struct move *move, uint32_t address, uint32_t bytes)
{
    struct model_page *page = model_memory_known_page(&move->run->memory, address);
    if (!page || address % V3D_PAGE_BYTES + bytes > page->limit)
        return NULL;
    move->in_scratch |= page->shadow && page->region->kind == MODEL_REGION_SCRATCH;
    return page;
}

/* The page of a lookup whose lanes lie together and have one owner. */
static inline struct model_page *page_of_all(struct move *move, uint32_t bytes, uint32_t *owner)
{
    const uint32_t address = move->addresses[0];
    struct model_page *page = page_with(move, address, bytes);
    move->lines = 1 + (address % MEMORY_LINE_BYTES + bytes > MEMORY_LINE_BYTES);
    if (!page || !page->shadow)
        return page;
    *owner = model_shadow_owner(move->thread, page, 0);
    return *owner == model_shadow_owner(move->thread, page, QPU_LANES - 1) ? page : NULL;
}

static inline struct model_value *result_place(struct model_thread *thread, uint32_t word)
{
    return &thread->results[(thread->tmu.first_result + thread->tmu.result_count + word) % TMU_MOST_RESULTS];
}

static inline uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, __builtin_assume_aligned(bytes, 4), sizeof word);
    return word;
}

static bool load_same(struct move *move)
{
    uint32_t owner = 0;
    const struct model_page *page = page_of_all(move, 4 * move->words, &owner);
    const uint32_t first = move->addresses[0] % V3D_PAGE_BYTES / 4;
    for (uint32_t word = 0; page && word < move->words; word++) {
        if (page->shadow && page->shadow->owners[first + word] != owner)
            return false;
        model_fill_lanes(result_place(move->thread, word)->bits, word_at(page->bytes + 4 * (first + word)));
    }
    return page;
}

static bool load_row(struct move *move)
{
    uint32_t owner = 0;
    const struct model_page *page = page_of_all(move, 4 * QPU_LANES, &owner);
    const uint32_t offset = move->addresses[0] % V3D_PAGE_BYTES;
    if (!page)
        return false;
    model_copy_lanes(result_place(move->thread, 0)->bits, page->bytes + offset);
    if (!page->shadow)
        return true;
    model_quad strangers = { 0 };
    EACH_QUAD(quad)
        strangers |= CONST_QUADS(&page->shadow->owners[offset / 4])[quad] ^ owner;
    return !model_quad_or(strangers);
}

/* `words` is a constant in each copy of this. */
__attribute__((always_inline)) static inline bool load_words(struct move *move, uint32_t words)
{
    uint32_t *results[TMU_MOST_DATA];
    for (uint32_t word = 0; word < words; word++)
        results[word] = result_place(move->thread, word)->bits;
    const uint32_t *addresses = move->addresses, lanes = move->lanes;
    const struct model_page *page = NULL;
    const struct model_shadow *shadow = NULL;
    const uint32_t *owners = NULL; /* by lane, unless it is scratch */
    const uint8_t *bytes = NULL;
    uint32_t start = 0, room = 0; /* a lane fits if it begins less than `room` past the page's start */
    EACH_LANE(lane) {
        if (!((lanes >> lane) & 1))
            continue;
        const uint32_t address = addresses[lane];
        if (address - start >= room) {
            if (!(page = page_with(move, address, 4 * words)))
                return false;
            start = address - address % V3D_PAGE_BYTES;
            room = page->limit - 4 * words + 1;
            shadow = page->shadow;
            owners = shadow && page->region->kind == MODEL_REGION_SHARED ? move->thread->owners : NULL;
            bytes = page->bytes;
        }
        const uint32_t offset = address - start;
        for (uint32_t word = 0; word < words; word++) {
            if (shadow && shadow->owners[offset / 4 + word] != (owners ? owners[lane] : move->thread->batch + 1))
                return false;
            results[word][lane] = word_at(bytes + offset + 4 * word);
        }
    }
    return true;
}

static bool load(struct move *move, enum pattern pattern)
{
    if (move->thread->tmu.result_count + move->words > TMU_MOST_RESULTS)
        return false;
    if (pattern == PATTERN_SAME ? load_same(move) : pattern == PATTERN_ROW && load_row(move))
        return true;
    move->lines = 0;
    for (uint32_t word = 0; word < move->words && move->lanes != ALL_LANES; word++)
        model_fill_lanes(result_place(move->thread, word)->bits, 0);
    return move->words == 1   ? load_words(move, 1)
           : move->words == 4 ? load_words(move, 4)
                              : load_words(move, move->words);
}

static void queue_results(const struct move *move, uint64_t done_at)
{
    struct model_thread *thread = move->thread;
    for (uint32_t word = 0; word < move->words; word++) {
        struct model_value *result = result_place(thread, 0);
        result->state = VALUE_DEFINED;
        if (move->lanes != ALL_LANES)
            model_value_spoil(result, ALL_LANES & ~move->lanes, UINT32_MAX, origin_of(CAUSE_IDLE_LANE, 0, thread->pc));
        thread->tmu.done_at[result - thread->results] = done_at;
        thread->tmu.result_count++;
    }
}

/* Finds each acting lane's page; if they lie together, only the first. */
static bool prepare_store(struct move *move, enum pattern *pattern, struct model_page *pages[QPU_LANES],
                          uint32_t *owner)
{
    if (move->thread->tmu.data_count != move->words || move->run->model->config.defect == MODEL_STORES_LOST)
        return false;
    for (uint32_t word = 0; word < move->words; word++)
        if (model_value_undefined_lanes(&move->thread->data[word], UINT32_MAX) & move->lanes)
            return false;
    if (*pattern == PATTERN_ROW && (pages[0] = page_of_all(move, 4 * QPU_LANES, owner)))
        return pages[0]->takes_any_store;
    if (*pattern == PATTERN_SAME && (pages[0] = page_of_all(move, 4 * move->words, owner)))
        return pages[0]->takes_any_store;
    *pattern = PATTERN_ANY;
    move->lines = 0;
    for (uint32_t rest = move->lanes; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest);
        if (!(pages[lane] = page_with(move, move->addresses[lane], 4 * move->words)) || !pages[lane]->takes_any_store)
            return false;
    }
    return true;
}

static void store_row(const struct move *move, struct model_page *page, uint32_t owner)
{
    const uint32_t first = move->addresses[0] % V3D_PAGE_BYTES / 4;
    model_copy_lanes(page->bytes + 4 * first, move->thread->data[0].bits);
    if (page->shadow) {
        model_fill_lanes(&page->shadow->owners[first], owner);
        return;
    }
    page->stored[first / 64] |= (uint64_t)ALL_LANES << first % 64;
    if (first % 64 + QPU_LANES > 64)
        page->stored[first / 64 + 1] |= ALL_LANES >> (64 - first % 64);
}

/* The last lane wins. */
static void store_same(const struct move *move, struct model_page *page, uint32_t owner)
{
    for (uint32_t word = 0, index = move->addresses[0] % V3D_PAGE_BYTES / 4; word < move->words; word++, index++) {
        memcpy(page->bytes + 4 * index, &move->thread->data[word].bits[QPU_LANES - 1], sizeof(uint32_t));
        if (page->shadow)
            page->shadow->owners[index] = owner;
        else
            bitset_add(page->stored, index);
    }
}

/* Word by word, as buffers.c does, so that the same lane wins where two overlap. */
static void store_words(const struct move *move, struct model_page *const pages[QPU_LANES])
{
    for (uint32_t word = 0; word < move->words; word++) {
        for (uint32_t rest = move->lanes; rest; rest &= rest - 1) {
            const uint32_t lane = lowest_bit(rest);
            struct model_page *page = pages[lane];
            const uint32_t index = move->addresses[lane] % V3D_PAGE_BYTES / 4 + word;
            memcpy(page->bytes + 4 * index, &move->thread->data[word].bits[lane], sizeof(uint32_t));
            if (page->shadow)
                page->shadow->owners[index] = model_shadow_owner(move->thread, page, lane);
            else
                bitset_add(page->stored, index);
        }
    }
}

static uint32_t bits_of_acting_lanes(const struct move *move)
{
    uint32_t bits = 0;
    for (uint32_t rest = move->lanes; rest; rest &= rest - 1)
        bits |= move->addresses[lowest_bit(rest)];
    return bits;
}

static inline bool move_words(struct model_run *run, struct model_thread *thread, const struct model_value *addresses,
                              uint32_t lanes, uint32_t words)
{
    if (run->other_guesses || thread->tmu.operands_written || thread->tmu.texture_word_count ||
        model_value_undefined_lanes(addresses, UINT32_MAX) & lanes)
        return false;
    struct move move = { .run = run, .thread = thread, .addresses = addresses->bits, .lanes = lanes, .words = words };
    uint32_t any_bits, owner = 0;
    enum pattern pattern = PATTERN_ANY;
    if (lanes == ALL_LANES)
        pattern = find_pattern(addresses->bits, &any_bits);
    else
        any_bits = bits_of_acting_lanes(&move);
    if (any_bits % 4 != 0 || (words > 1 && run->model->stepping->vectors_wrap && any_bits % 16 + 4 * words > 16))
        return false;
    if (pattern == PATTERN_ROW && words > 1)
        pattern = PATTERN_ANY;

    const bool stores = thread->tmu.data_count;
    struct model_page *pages[QPU_LANES];
    if (stores ? !prepare_store(&move, &pattern, pages, &owner) : !load(&move, pattern))
        return false;
    if (!model_tmu_admit(run, thread, stores ? 0 : words))
        return true;
    const struct model_access access = { .reads = !stores,
                                         .writes = stores,
                                         .lanes = lanes,
                                         .addresses = addresses->bits,
                                         .bytes = 4 * words,
                                         .lines = move.lines };
    const uint64_t done_at = model_tmu_account(run, thread, &access);
    if (!stores)
        queue_results(&move, done_at);
    else if (pattern == PATTERN_ROW)
        store_row(&move, pages[0], owner);
    else if (pattern == PATTERN_SAME)
        store_same(&move, pages[0], owner);
    else
        store_words(&move, pages);
    if (move.in_scratch)
        run->model->counts.scratch_words += words;
    MODEL_NOTIFY(run, memory_accessed, thread, &access);
    return true;
}

bool model_buffer_move_words(struct model_run *run, struct model_thread *thread, const struct model_value *addresses,
                             const struct model_flag *condition, bool conditional)
{
    const uint32_t config = thread->tmu.config, type = config % 8;
    const bool per_lane = config & CONFIG_PER_LANE, is_vector = type >= TYPE_VECTOR_2 && type <= TYPE_VECTOR_4;
    if ((config >> 3) % 16 != TMU_PLAIN || (type != TYPE_WORD && !is_vector) || (conditional && !per_lane) ||
        condition->undefined & thread->live ||
        !move_words(run, thread, addresses, model_tmu_acting_lanes(thread, condition, per_lane), is_vector ? type : 1))
        return false;
    model_tmu_shift_config(&thread->tmu);
    model_tmu_end_lookup(run, thread);
    return true;
}
