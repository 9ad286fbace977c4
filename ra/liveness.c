/* Liveness in one backward pass.
 *
 * In SSA form a value from outside a loop is live everywhere in the loop or nowhere (Boissinot and others, 2008), so
 * the pass ignores back edges and a query asks the loop's header. Only values that leave their block have bits, in
 * the order of their blocks, and a block keeps only the words that are not zero. */
#include "base/bitset.h"
#include "ra/analysis.h"

struct liveness_scan {
    struct ra_analysis *analysis;
    uint8_t narrowness[UINT8_MAX + 1]; /* by set: how many general registers it lacks */
    uint64_t *words, *touched;         /* the live set, and which of its words may not be zero */
    uint32_t word_count;
    bool *live_locally;
    uint32_t loop_start; /* the header of the innermost loop; 0 outside loops */
    uint32_t weight;     /* of the live values that are defined from there on */
    uint32_t frozen;     /* no spill code after this position */
};

static void note_definition(struct ra_analysis *analysis, uint32_t value, uint32_t block, uint32_t position)
{
    struct ra_life *life = &analysis->lives[value];
    const struct ra_value *facts = &analysis->program->values[value];
    *life = (struct ra_life){ .block = block, .position = position, .end = position, .bit = RA_NONE, .defined = true };
    life->unspillable = facts->unspillable;
    life->recomputable = facts->rematerialisable && facts->size == 1;
    analysis->recomputable_count += life->recomputable;
    analysis->has_vectors |= facts->size != 1 || facts->alignment != 1;
}

static inline void note_use(struct ra_analysis *analysis, uint32_t value, uint32_t block, uint32_t position)
{
    struct ra_life *life = &analysis->lives[value];
    life->use_count++;
    if (life->block != block) {
        life->bit = 0;
        const uint32_t loop = ra_loop_without(analysis, block, life->block);
        if (loop != RA_NONE)
            position = ra_loop_end(analysis, loop);
    }
    life->end = max_u32(life->end, position);
}

static void note_instruction(struct liveness_scan *scan, const struct ra_instruction *instruction, uint32_t block,
                             uint32_t position)
{
    struct ra_analysis *analysis = scan->analysis;
    const struct ra_operand *uses = instruction->operands + instruction->result_count;
    for (uint32_t u = 0; u < instruction->use_count; u++) {
        note_use(analysis, uses[u].value, block, position);
        struct ra_life *life = &analysis->lives[uses[u].value];
        if (scan->narrowness[uses[u].allowed] > scan->narrowness[life->narrowest])
            life->narrowest = uses[u].allowed;
    }
    for (uint32_t r = 0; r < instruction->result_count; r++)
        note_definition(analysis, instruction->operands[r].value, block, position);
    analysis->operand_count += ra_operand_count(instruction);
    if (instruction->flags & RA_NO_SPILL_AFTER) {
        const uint32_t loop = ra_loop_without(analysis, block, 0);
        scan->frozen = min_u32(scan->frozen, loop == RA_NONE ? position : analysis->blocks[loop].start);
    }
}

static void note_block(struct liveness_scan *scan, uint32_t b)
{
    struct ra_analysis *analysis = scan->analysis;
    const struct ra_block *block = &analysis->program->blocks[b];
    struct ra_block_facts *facts = &analysis->blocks[b];
    facts->first_operand = analysis->operand_count;
    analysis->phi_count += block->phis.count;
    for (uint32_t p = 0; p < block->phis.count; p++) {
        note_definition(analysis, block->phis.items[p].result, b, facts->start);
        analysis->lives[block->phis.items[p].result].is_phi = true;
    }
    for (uint32_t i = 0; i < block->instructions.count; i++)
        note_instruction(scan, &block->instructions.items[i], b, facts->start + 1 + i);
    for (uint32_t s = 0; s < block->successor_count; s++) {
        const struct ra_block *successor = &analysis->program->blocks[block->successors[s]];
        const uint32_t edge = ra_edge_index(successor, b);
        for (uint32_t p = 0; p < successor->phis.count; p++)
            if (successor->phis.items[p].sources[edge] != RA_NO_VALUE)
                note_use(analysis, successor->phis.items[p].sources[edge], b, facts->end);
    }
}

/* Gives out the bits, and leaves each `first_use` just past the value's uses, for the backward pass to count down. */
static void number_values(struct liveness_scan *scan)
{
    struct ra_analysis *analysis = scan->analysis;
    const struct ra_program *program = analysis->program;
    uint32_t use_count = 0;
    for (uint32_t v = 0; v < program->value_count; v++) {
        struct ra_life *life = &analysis->lives[v];
        life->first_use = use_count += life->use_count;
        life->unspillable |= life->end > scan->frozen;
        if (life->defined && life->bit != RA_NONE) {
            life->bit = analysis->blocks[life->block].first_bit;
            analysis->blocks[life->block].first_bit += ra_size(analysis, v);
        }
        if (program->values[v].fixed != RA_NO_REGISTER && life->use_count)
            LIST_PUSH(analysis->arena, &analysis->fixed, v);
    }
    for (uint32_t b = 0; b < program->block_count; b++) {
        const uint32_t count = analysis->blocks[b].first_bit;
        analysis->blocks[b].first_bit = analysis->bit_count;
        analysis->bit_count += count;
    }
    for (uint32_t v = 0; v < program->value_count; v++)
        if (analysis->lives[v].defined && analysis->lives[v].bit != RA_NONE)
            analysis->lives[v].bit += analysis->blocks[analysis->lives[v].block].first_bit;
    analysis->uses = ARENA_UNINITIALISED(analysis->arena, struct ra_use, use_count);
}

static uint32_t count_from(struct ra_live_word word, uint32_t first_bit)
{
    if (word.index != first_bit / 64)
        return word.index < first_bit / 64 ? 0 : count_bits(word.bits);
    return count_bits(word.bits >> (first_bit % 64));
}

static void add_live_in(struct liveness_scan *scan, const struct ra_block_facts *successor)
{
    const uint32_t first_bit = scan->analysis->blocks[scan->loop_start].first_bit;
    for (uint32_t w = 0; w < successor->live_word_count; w++) {
        struct ra_live_word word = successor->live_words[w];
        word.bits &= ~scan->words[word.index];
        scan->words[word.index] |= word.bits;
        bitset_add(scan->touched, word.index);
        scan->weight += count_from(word, first_bit);
    }
}

/* Moves the live set into the block. */
static void keep_live_in(struct liveness_scan *scan, struct ra_block_facts *facts)
{
    uint32_t count = 0;
    BITSET_FOR_EACH(index, scan->touched, scan->word_count)
        count += scan->words[index] != 0;
    struct ra_live_word *words = ARENA_UNINITIALISED(scan->analysis->arena, struct ra_live_word, count);
    facts->live_words = words;
    facts->live_word_count = count;
    BITSET_FOR_EACH(index, scan->touched, scan->word_count) {
        if (scan->words[index])
            *words++ = (struct ra_live_word){ scan->words[index], index };
        scan->words[index] = 0;
        bitset_remove(scan->touched, index);
    }
}

/* Returns whether this is the value's last use. */
static inline bool pass_use(struct liveness_scan *scan, uint32_t value, struct ra_use use)
{
    struct ra_life *life = &scan->analysis->lives[value];
    const uint32_t size = ra_size(scan->analysis, value);
    scan->analysis->uses[--life->first_use] = use;
    if (life->bit == RA_NONE) {
        if (scan->live_locally[value])
            return false;
        scan->live_locally[value] = true;
    } else {
        if (bitset_has(scan->words, life->bit))
            return false;
        for (uint32_t bit = life->bit; bit < life->bit + size; bit++) {
            bitset_add(scan->words, bit);
            bitset_add(scan->touched, bit / 64);
        }
        if (life->block < scan->loop_start)
            return false;
    }
    scan->weight += size;
    return true;
}

static inline void pass_definition(struct liveness_scan *scan, uint32_t value)
{
    const struct ra_life *life = &scan->analysis->lives[value];
    const uint32_t size = ra_size(scan->analysis, value);
    if (life->use_count == 0)
        return;
    scan->weight -= size;
    if (life->bit != RA_NONE)
        for (uint32_t bit = life->bit; bit < life->bit + size; bit++)
            bitset_remove(scan->words, bit);
}

/* Returns the pressure at the instruction. */
static uint32_t pass_instruction(struct liveness_scan *scan, const struct ra_instruction *instruction,
                                 uint32_t position, uint8_t *flags)
{
    struct ra_analysis *analysis = scan->analysis;
    const struct ra_operand *operands = instruction->operands;
    const uint32_t count = ra_operand_count(instruction);
    uint32_t written = 0;
    for (uint32_t r = 0; r < instruction->result_count; r++) {
        pass_definition(scan, operands[r].value);
        flags[r] = analysis->lives[operands[r].value].use_count ? 0 : OPERAND_LAST;
        written += ra_size(analysis, operands[r].value);
    }
    analysis->across[position] = scan->weight;
    for (uint32_t u = count; u-- > instruction->result_count;) {
        flags[u] = pass_use(scan, operands[u].value, (struct ra_use){ position, RA_NO_VALUE }) ? OPERAND_LAST : 0;
        for (uint32_t later = u + 1; later < count; later++)
            if (operands[later].value == operands[u].value)
                flags[u] = flags[later] | OPERAND_REPEATED;
    }
    return max_u32(scan->weight, analysis->across[position] + written);
}

/* Returns the block's peak, not counting what passes through its loop. */
static struct ra_peak pass_block(struct liveness_scan *scan, uint32_t b, uint32_t operand_end)
{
    struct ra_analysis *analysis = scan->analysis;
    const struct ra_block *block = &analysis->program->blocks[b];
    struct ra_block_facts *facts = &analysis->blocks[b];
    scan->loop_start = facts->loop == RA_NONE ? 0 : facts->loop;
    scan->weight = 0;
    for (uint32_t s = 0; s < block->successor_count; s++)
        if (block->successors[s] > b)
            add_live_in(scan, &analysis->blocks[block->successors[s]]);
    for (uint32_t s = 0; s < block->successor_count; s++) {
        const struct ra_block *successor = &analysis->program->blocks[block->successors[s]];
        const uint32_t edge = ra_edge_index(successor, b);
        for (uint32_t p = 0; p < successor->phis.count; p++) {
            const struct ra_phi *phi = &successor->phis.items[p];
            if (phi->sources[edge] != RA_NO_VALUE)
                pass_use(scan, phi->sources[edge], (struct ra_use){ facts->end, phi->result });
        }
    }
    analysis->across[facts->end] = scan->weight;
    struct ra_peak peak = { scan->weight, b, 0 };
    for (uint32_t i = block->instructions.count; i-- > 0;) {
        const struct ra_instruction *instruction = &block->instructions.items[i];
        operand_end -= ra_operand_count(instruction);
        const uint32_t pressure =
            pass_instruction(scan, instruction, facts->start + 1 + i, analysis->operand_flags + operand_end);
        if (pressure >= peak.pressure)
            peak = (struct ra_peak){ pressure, b, i };
    }
    analysis->across[facts->start] = scan->weight;
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const struct ra_phi *phi = &block->phis.items[p];
        pass_definition(scan, phi->result);
        for (uint32_t s = 0; s < block->predecessor_count; s++)
            if (phi->sources[s] != RA_NO_VALUE && analysis->program->values[phi->sources[s]].unspillable)
                analysis->lives[phi->result].unspillable = true;
    }
    keep_live_in(scan, facts);
    return peak;
}

static void add_loop_pressure(struct ra_analysis *analysis, const struct ra_peak *peaks)
{
    for (uint32_t b = 0; b < analysis->program->block_count; b++) {
        struct ra_block_facts *facts = &analysis->blocks[b];
        if (ra_is_header(analysis, b)) {
            const struct ra_block_facts *outer = &analysis->blocks[facts->outer == RA_NONE ? 0 : facts->outer];
            facts->through = outer->through;
            for (uint32_t w = 0; w < facts->live_word_count; w++)
                facts->through += count_from(facts->live_words[w], outer->first_bit);
        }
        struct ra_peak peak = peaks[b];
        if (facts->loop != RA_NONE) {
            const uint32_t through = analysis->blocks[facts->loop].through;
            for (uint32_t position = facts->start; position <= facts->end; position++)
                analysis->across[position] += through;
            peak.pressure += through;
        }
        /* An empty block has no instruction to name, so it loses a tie. */
        if (peak.pressure > analysis->peak.pressure ||
            (peak.pressure == analysis->peak.pressure &&
             analysis->program->blocks[analysis->peak.block].instructions.count == 0))
            analysis->peak = peak;
    }
}

void ra_analyse_liveness(struct ra_analysis *analysis)
{
    const struct ra_program *program = analysis->program;
    struct arena *arena = analysis->arena;
    struct liveness_scan scan = { .analysis = analysis, .frozen = RA_NONE };
    for (uint32_t s = 1; s < analysis->target->set_count; s++)
        scan.narrowness[s] = (uint8_t)set_count(set_minus(analysis->target->general, analysis->target->sets[s]));
    analysis->lives = ARENA_ARRAY(arena, struct ra_life, program->value_count);
    for (uint32_t v = 0; v < program->value_count; v++)
        if (program->values[v].fixed != RA_NO_REGISTER)
            note_definition(analysis, v, 0, 0);
    for (uint32_t b = 0; b < program->block_count; b++)
        note_block(&scan, b);
    number_values(&scan);

    scan.word_count = bitset_words(analysis->bit_count);
    scan.words = bitset_new(arena, analysis->bit_count);
    scan.touched = bitset_new(arena, scan.word_count);
    scan.live_locally = ARENA_ARRAY(arena, bool, program->value_count);
    analysis->operand_flags = ARENA_UNINITIALISED(arena, uint8_t, analysis->operand_count);
    analysis->across = ARENA_UNINITIALISED(arena, uint32_t, analysis->position_count);
    struct ra_peak *peaks = ARENA_UNINITIALISED(arena, struct ra_peak, program->block_count);
    uint32_t operand_end = analysis->operand_count;
    for (uint32_t b = program->block_count; b-- > 0;) {
        peaks[b] = pass_block(&scan, b, operand_end);
        operand_end = analysis->blocks[b].first_operand;
    }
    add_loop_pressure(analysis, peaks);
}

bool ra_live_in(const struct ra_analysis *analysis, uint32_t block, uint32_t value)
{
    const struct ra_life *life = &analysis->lives[value];
    if (life->bit == RA_NONE || life->block >= block || life->end < analysis->blocks[block].start)
        return false;
    const uint32_t loop = ra_loop_without(analysis, block, life->block);
    const struct ra_block_facts *facts = &analysis->blocks[loop == RA_NONE ? block : loop];
    uint32_t low = 0, high = facts->live_word_count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        const struct ra_live_word *word = &facts->live_words[middle];
        if (word->index == life->bit / 64)
            return (word->bits >> (life->bit % 64)) & 1;
        if (word->index < life->bit / 64)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

const struct ra_use *ra_use_from(const struct ra_analysis *analysis, uint32_t value, uint32_t position)
{
    const struct ra_life *life = &analysis->lives[value];
    const struct ra_use *uses = analysis->uses + life->first_use;
    uint32_t low = 0, high = life->use_count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (uses[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < life->use_count ? &uses[low] : NULL;
}

bool ra_live_after(const struct ra_analysis *analysis, uint32_t block, uint32_t position, uint32_t value)
{
    const struct ra_life *life = &analysis->lives[value];
    if (life->end <= position)
        return false;
    const uint32_t loop = analysis->blocks[block].loop;
    if (loop != RA_NONE && loop > life->block)
        return ra_live_in(analysis, block, value);
    const struct ra_use *use = ra_use_from(analysis, value, position + 1);
    if (use && use->position <= analysis->blocks[block].end)
        return true;
    const struct ra_block *code = &analysis->program->blocks[block];
    for (uint32_t s = 0; s < code->successor_count; s++)
        if (ra_live_in(analysis, code->successors[s], value))
            return true;
    return false;
}
