/* Lookups of buffers: loads, stores and atomics at an address for each lane (docs/hardware/qpu-semantics.md).
 *
 * Scratch and shared memory have a shadow, which says for each word who stored it last and which of its bits are
 * undefined. So an undefined value may be spilled and filled, or a word set half by half; and a word that only an
 * earlier workgroup wrote is undefined, whatever it holds. */
#include "model/memory/tmu.h"

#include "base/bitset.h"
#include "model/observe/observer.h"

static const struct access_type {
    uint8_t bytes, words;
    bool is_signed;
} access_types[8] = {
    { .bytes = 1, .words = 1, .is_signed = true },
    { .bytes = 2, .words = 1, .is_signed = true },
    { .bytes = 4, .words = 2 },
    { .bytes = 4, .words = 3 },
    { .bytes = 4, .words = 4 },
    { .bytes = 1, .words = 1 },
    { .bytes = 2, .words = 1 },
    { .bytes = 4, .words = 1 },
};

enum lookup_kind {
    LOOKUP_LOAD,
    LOOKUP_STORE,
    LOOKUP_ATOMIC,
    LOOKUP_PREFETCH,
};

struct lookup {
    struct model_run *run;
    struct model_thread *thread;
    enum model_tmu_op op;
    enum lookup_kind kind;
    struct access_type type;
    uint32_t element_bits;
    uint32_t lanes; /* those that act */
    uint32_t addresses[QPU_LANES];
    struct model_page *page; /* the last that it used */
    bool touches_scratch;
};

/* One element in memory, in the low bits. */
struct cell {
    uint32_t bits, undefined, origin;
};

static uint32_t word_address(const struct lookup *lookup, uint32_t lane, uint32_t word)
{
    const uint32_t first = lookup->addresses[lane], straight = first + 4 * word;
    return lookup->run->model->stepping->vectors_wrap ? (first & ~15u) | (straight & 15) : straight;
}

static inline struct model_page *find_page(struct lookup *lookup, uint32_t address, const char *use)
{
    if (!lookup->page || lookup->page->number != address >> MMU_PAGE_SHIFT) {
        lookup->page = model_memory_page(lookup->run, lookup->thread, address, use);
        if (lookup->page && lookup->page->region->kind == MODEL_REGION_SCRATCH)
            lookup->touches_scratch = true;
    }
    return lookup->page;
}

static inline struct cell read_cell(const struct lookup *lookup, const struct model_page *page, uint32_t address,
                                    uint32_t lane)
{
    const uint32_t offset = address % V3D_PAGE_BYTES & ~3u, shift = 8 * (address % 4), pc = lookup->thread->pc;
    struct cell cell = { .undefined = model_page_bits_past_limit(page, offset),
                         .origin = model_origin_past_region(lookup->run, page, pc) };
    memcpy(&cell.bits, page->bytes + offset, sizeof cell.bits);
    const struct model_shadow *shadow = page->shadow;
    if (shadow && offset < page->limit) {
        const uint32_t match = shadow->owners[offset / 4] ^ model_shadow_owner(lookup->thread, page, lane);
        cell.undefined |= match == SHADOW_PARTIAL ? shadow->undefined[offset / 4] : match ? UINT32_MAX : 0;
        cell.origin = match == SHADOW_PARTIAL ? shadow->origins[offset / 4] : 0;
        if (!cell.origin)
            cell.origin = origin_of(page->region->kind == MODEL_REGION_SCRATCH ? CAUSE_SCRATCH : CAUSE_SHARED, 0, pc);
    }
    cell.bits >>= shift;
    cell.undefined = (cell.undefined >> shift) & lookup->element_bits;
    return cell;
}

static bool stores_are_lost(const struct lookup *lookup)
{
    return lookup->run->model->config.defect == MODEL_STORES_LOST ||
           (lookup->run->other_guesses && lookup->thread->last_section);
}

static inline void write_cell(const struct lookup *lookup, struct model_page *page, uint32_t address, uint32_t lane,
                              struct cell cell)
{
    const uint32_t index = address % V3D_PAGE_BYTES / 4, shift = 8 * (address % 4);
    const uint32_t changed = lookup->element_bits << shift;
    uint32_t word;
    memcpy(&word, page->bytes + 4 * index, sizeof word);
    word ^= (word ^ (cell.bits << shift)) & changed;
    if (!stores_are_lost(lookup))
        memcpy(page->bytes + 4 * index, &word, sizeof word);
    bitset_add(page->stored, index);
    struct model_shadow *shadow = page->shadow;
    if (!shadow)
        return;
    const uint32_t writer = model_shadow_owner(lookup->thread, page, lane), match = shadow->owners[index] ^ writer;
    if (match != SHADOW_PARTIAL) {
        shadow->undefined[index] = match ? UINT32_MAX : 0;
        shadow->origins[index] = 0;
    }
    shadow->undefined[index] ^= (shadow->undefined[index] ^ (cell.undefined << shift)) & changed;
    if (cell.undefined)
        shadow->origins[index] = cell.origin;
    shadow->owners[index] = writer | (shadow->undefined[index] ? SHADOW_PARTIAL : 0);
}

static struct cell lane_cell(const struct lookup *lookup, const struct model_value *value, uint32_t lane)
{
    const uint32_t undefined = model_value_undefined(value)[lane] & lookup->element_bits;
    return (struct cell){ .bits = value->bits[lane],
                          .undefined = undefined,
                          .origin = undefined ? value->origins[lane] : 0 };
}

static inline void set_lane(struct model_value *value, uint32_t lane, struct cell cell)
{
    value->bits[lane] = cell.bits;
    if (cell.undefined)
        model_value_spoil(value, 1u << lane, cell.undefined, cell.origin);
}

static void extend_narrow(const struct lookup *lookup, struct model_value *result)
{
    const uint32_t kept = lookup->element_bits;
    const uint32_t sign = lookup->type.is_signed != lookup->run->other_guesses ? kept / 2 + 1 : 0;
    EACH_LANE(lane)
        result->bits[lane] = ((result->bits[lane] & kept) ^ sign) - sign;
    model_value_spoil(result, lookup->lanes, ~kept, origin_of(CAUSE_NARROW_LOAD, 0, lookup->thread->pc));
}

static void load(struct lookup *lookup, uint64_t done_at)
{
    for (uint32_t word = 0; word < lookup->type.words; word++) {
        struct model_value *result = model_tmu_add_result(lookup->thread, lookup->lanes, done_at);
        for (uint32_t rest = lookup->lanes; rest; rest &= rest - 1) {
            const uint32_t lane = lowest_bit(rest), address = word_address(lookup, lane, word);
            const struct model_page *page = find_page(lookup, address, "a load");
            if (!page) {
                model_fault_blame_access(lookup->run, lookup->thread, 1u << lane, address, "a load");
                return;
            }
            set_lane(result, lane, read_cell(lookup, page, address, lane));
        }
        if (lookup->type.bytes < 4)
            extend_narrow(lookup, result);
    }
}

/* A spill rightly stores lanes that a branch or the padding has left unset. Memory without labels may hold spills, so
 * there such a lane only warns. A value that is unset in every lane, or that was lost, is wrong anywhere. */
static bool may_be_spilled(const struct lookup *lookup, const struct model_page *page, struct cell cell)
{
    if (page->region->kind != MODEL_REGION_UNLABELLED || lookup->kind != LOOKUP_STORE)
        return false;
    const enum model_cause cause = origin_cause(cell.origin);
    const uint32_t set_lanes = lookup->lanes & ~model_value_undefined_lanes(&lookup->thread->data[0], UINT32_MAX);
    return (cause == CAUSE_IDLE_LANE || cause == CAUSE_PADDING || (cause == CAUSE_NEVER_WRITTEN && set_lanes)) &&
           model_thread_object(lookup->run, lookup->thread, RULE_SUSPECTED, "R10",
                               "a store has unset lanes, which is right only in a spill");
}

/* The page, if `cell` may be stored at the address. */
static struct model_page *page_to_store(struct lookup *lookup, uint32_t address, uint32_t lane, struct cell cell)
{
    struct model_page *page = find_page(lookup, address, "a store");
    if (!page || !model_memory_may_store(lookup->run, lookup->thread, page, address, lookup->type.bytes)) {
        if (!page || address % V3D_PAGE_BYTES + lookup->type.bytes > page->limit ||
            page->region->kind != MODEL_REGION_BUFFER)
            model_fault_blame_access(lookup->run, lookup->thread, 1u << lane, address, "a store");
        return NULL;
    }
    if (cell.undefined && !page->shadow && !may_be_spilled(lookup, page, cell) &&
        !model_thread_object_to_undefined(lookup->run, lookup->thread, "stored data", lane, cell.origin))
        return NULL;
    return page;
}

static void store(struct lookup *lookup)
{
    const struct model_thread *thread = lookup->thread;
    for (uint32_t word = 0; word < min_u32(lookup->type.words, thread->tmu.data_count); word++) {
        for (uint32_t rest = lookup->lanes; rest; rest &= rest - 1) {
            const uint32_t lane = lowest_bit(rest), address = word_address(lookup, lane, word);
            const struct cell cell = lane_cell(lookup, &thread->data[word], lane);
            struct model_page *page = page_to_store(lookup, address, lane, cell);
            if (!page)
                return;
            write_cell(lookup, page, address, lane, cell);
        }
    }
}

/* Which bits of the word are undefined after an atomic with a defined operand. Bytes of shared memory are often set by
 * an and followed by an or. */
static uint32_t undefined_after(enum model_tmu_op op, bool has_data, uint32_t before, uint32_t operand)
{
    if (op == TMU_EXCHANGE || !before)
        return 0;
    if (!has_data || op < TMU_AND)
        return UINT32_MAX;
    return before & (op == TMU_AND ? operand : op == TMU_OR ? ~operand : UINT32_MAX);
}

static void atomic(struct lookup *lookup, uint64_t done_at)
{
    struct model *model = lookup->run->model;
    const struct model_thread *thread = lookup->thread;
    const uint32_t count = thread->tmu.data_count, order = model->config.seed ? random_below(&model->random, 16) : 0;
    struct model_value *result = model_tmu_add_result(lookup->thread, lookup->lanes, done_at);
    EACH_LANE(turn) {
        const uint32_t lane = turn ^ order, address = lookup->addresses[lane];
        if (!(lookup->lanes & model_lane_bits[lane]))
            continue;
        const struct cell none = { 0 }, first = count ? lane_cell(lookup, &thread->data[0], lane) : none;
        const struct cell last = count ? lane_cell(lookup, &thread->data[count - 1], lane) : none;
        const struct cell doubtful = first.undefined ? first : last;
        struct model_page *page = page_to_store(lookup, address, lane, doubtful);
        if (!page)
            return;
        const struct cell old = read_cell(lookup, page, address, lane);
        struct cell new = { .bits = model_tmu_combine(lookup->op, count, old.bits, first.bits, last.bits),
                            .undefined = undefined_after(lookup->op, count, old.undefined, last.bits),
                            .origin = old.origin };
        if (doubtful.undefined)
            new = (struct cell){ .bits = new.bits, .undefined = UINT32_MAX, .origin = doubtful.origin };
        set_lane(result, lane, old);
        write_cell(lookup, page, address, lane, new);
    }
}

/* Checks the op, the type and the data against each other. False if the lookup is to do nothing. */
static bool check_form(struct lookup *lookup, uint32_t type)
{
    const struct model_run *run = lookup->run;
    const struct model_thread *thread = lookup->thread;
    const uint32_t count = thread->tmu.data_count, op = lookup->op;
    if (op == TMU_PLAIN) {
        if (lookup->type.is_signed &&
            !model_thread_object(run, thread, RULE_OPEN, "R43", "the type %u is untried", type))
            return false;
        return count == 0 || count == lookup->type.words ||
               model_thread_object(run, thread, count < lookup->type.words ? RULE_FORGIVEN : RULE_OPEN, "R43",
                                   "a store of %u words has %u tmud writes", lookup->type.words, count);
    }
    if (lookup->kind == LOOKUP_PREFETCH)
        return true;
    if (op > TMU_XOR)
        return model_thread_object(run, thread, RULE_FIRM, "R43", "the TMU op %u is undefined", op);
    if (count == 0 && op != TMU_AND && op != TMU_OR &&
        (!model_thread_object(run, thread, RULE_OPEN, "R43", "the TMU op %u is untried without data", op) ||
         op != TMU_XOR))
        return false;
    const bool compares = op == TMU_COMPARE_EXCHANGE;
    lookup->type = access_types[TYPE_WORD];
    return ((type == TYPE_WORD || (compares && type == TYPE_VECTOR_2)) && (compares ? count == 2 : count <= 1)) ||
           model_thread_object(run, thread, RULE_OPEN, "R43", "the atomic op %u has the type %u and %u tmud writes", op,
                               type, count);
}

static bool check_addresses(struct lookup *lookup, const struct model_value *addresses)
{
    const struct model_run *run = lookup->run;
    const struct model_thread *thread = lookup->thread;
    const uint32_t low_bits = lookup->type.bytes - 1u;
    if (!model_thread_needs_defined(run, thread, "an address", addresses, lookup->lanes, UINT32_MAX))
        return false;
    const uint32_t unaligned = model_lanes_with(addresses->bits, low_bits) & lookup->lanes;
    if (unaligned && !model_thread_object(run, thread, RULE_OPEN, "R44", "the address 0x%x is not aligned to %u bytes",
                                          addresses->bits[lowest_bit(unaligned)], lookup->type.bytes))
        return false;
    const uint32_t rounding = run->other_guesses ? low_bits : 0;
    EACH_LANE(lane)
        lookup->addresses[lane] = (addresses->bits[lane] + rounding) & ~low_bits;
    if (lookup->type.words == 1 || !run->model->stepping->vectors_wrap)
        return true;
    for (uint32_t rest = lookup->lanes; rest; rest &= rest - 1) {
        const uint32_t address = lookup->addresses[lowest_bit(rest)];
        if (address % 16 + 4u * lookup->type.words > 16)
            return model_thread_object(run, thread, RULE_FORGIVEN, "R44",
                                       "a vector of %u words at 0x%x wraps in its 16 bytes", lookup->type.words,
                                       address);
    }
    return true;
}

static bool choose_lanes(struct lookup *lookup, const struct model_flag *condition, bool conditional, bool per_lane)
{
    const struct model_thread *thread = lookup->thread;
    const uint32_t doubtful = condition->undefined & thread->live;
    if (conditional && !per_lane)
        return model_thread_object(lookup->run, thread, RULE_FIRM, "R44", "a conditional launch is not per lane");
    lookup->lanes = model_tmu_acting_lanes(thread, condition, per_lane);
    return !doubtful || model_thread_object_to_undefined(lookup->run, thread, "the condition of a launch",
                                                         lowest_bit(doubtful), condition->origin);
}

/* A prefetch returns nothing and changes nothing, but its addresses are translated. The load that follows pays. */
static void prefetch(struct lookup *lookup)
{
    for (uint32_t rest = lookup->lanes; rest; rest &= rest - 1)
        if (!find_page(lookup, lookup->addresses[lowest_bit(rest)], "a prefetch"))
            return;
}

static void perform(struct lookup *lookup)
{
    struct model_run *run = lookup->run;
    struct model_thread *thread = lookup->thread;
    const struct model_access access = { .reads = lookup->kind != LOOKUP_STORE,
                                         .writes = lookup->kind == LOOKUP_STORE || lookup->kind == LOOKUP_ATOMIC,
                                         .lanes = lookup->lanes,
                                         .addresses = lookup->addresses,
                                         .bytes = (uint32_t)lookup->type.bytes * lookup->type.words };
    const uint64_t done_at = lookup->kind == LOOKUP_PREFETCH ? 0 : model_tmu_account(run, thread, &access);
    lookup->element_bits = UINT32_MAX >> (32 - 8 * lookup->type.bytes);
    switch (lookup->kind) {
    case LOOKUP_LOAD:
        load(lookup, done_at);
        break;
    case LOOKUP_STORE:
        store(lookup);
        break;
    case LOOKUP_ATOMIC:
        atomic(lookup, done_at);
        break;
    case LOOKUP_PREFETCH:
        prefetch(lookup);
        return;
    }
    if (lookup->touches_scratch)
        run->model->counts.scratch_words += lookup->type.words;
    MODEL_NOTIFY(run, memory_accessed, thread, &access);
}

/* Programs that run on boards give an atomic its operands through tmudref and then tmuoff, which act as tmud does. */
static bool take_operands_as_data(const struct lookup *lookup)
{
    struct model_thread *thread = lookup->thread;
    const uint32_t written = thread->tmu.operands_written, first = 1u << OPERAND_REFERENCE,
                   both = first | 1u << OPERAND_OFFSETS;
    if (!written && !thread->tmu.texture_word_count)
        return true;
    if (thread->tmu.texture_word_count || thread->tmu.data_count || lookup->op == TMU_PLAIN ||
        written != (lookup->op == TMU_COMPARE_EXCHANGE ? both : first))
        return model_thread_object(lookup->run, thread, RULE_FIRM, "R43",
                                   "a lookup of a buffer has a texture's operands");
    model_value_copy(&thread->data[thread->tmu.data_count++], &thread->operands[OPERAND_REFERENCE]);
    if (written == both)
        model_value_copy(&thread->data[thread->tmu.data_count++], &thread->operands[OPERAND_OFFSETS]);
    thread->tmu.operands_written = 0;
    return true;
}

static enum lookup_kind kind_of(enum model_tmu_op op, bool has_data)
{
    if (op == TMU_PLAIN)
        return has_data ? LOOKUP_STORE : LOOKUP_LOAD;
    return op == TMU_ADD && !has_data ? LOOKUP_PREFETCH : LOOKUP_ATOMIC;
}

void model_buffer_launch(struct model_run *run, struct model_thread *thread, const struct model_value *addresses,
                         const struct model_flag *condition, bool conditional)
{
    struct model_tmu *tmu = &thread->tmu;
    const uint32_t config = tmu->config & 0xff, type = config % 8;
    model_tmu_shift_config(tmu);

    const enum model_tmu_op op = (config >> 3) & 15;
    const bool per_lane = config & CONFIG_PER_LANE;
    struct lookup lookup = { .run = run, .thread = thread, .op = op, .type = access_types[type] };
    lookup.kind = kind_of(lookup.op, model_tmu_register_writes(thread) > 0);
    const uint32_t results = lookup.kind == LOOKUP_LOAD ? lookup.type.words : lookup.kind == LOOKUP_ATOMIC;
    if (take_operands_as_data(&lookup) && check_form(&lookup, type) && model_tmu_admit(run, thread, results) &&
        choose_lanes(&lookup, condition, conditional, per_lane) && check_addresses(&lookup, addresses))
        perform(&lookup);
    model_tmu_end_lookup(run, thread);
}
