/* Promotion of local variables to values, in one walk.
 *
 *     STORE x, 1                     IF c
 *     IF c                           ELSE
 *       STORE x, 2                   END_IF
 *     ELSE                           y = PHI 2, 1
 *     END_IF
 *     y = LOAD x
 *
 * The walk keeps the value that each word holds, and a log by which an arm's stores are undone for the other arm.
 * Control flow is structured, so no dominance frontier is needed: a word gets a phi at
 * the edge of each construct that stores to it, if it may be read afterwards. */
#include "compiler/optimise/locals.h"
#include "compiler/optimise/passes.h"
#include "compiler/optimise/rewrite.h"

/* What a word held before the open arm or loop body first stored to it. */
struct promote_change {
    uint32_t word;
    ir_value value;
    uint32_t logged_in;
};

struct promoter {
    struct rewriter rewriter;
    struct locals locals;
    LIST_OF(struct promote_change) changes;
    uint32_t scope, last_scope; /* numbers the arms and bodies of the new program; 0 is the top */
    ir_value undefined;
};

static ir_value read_word(struct promoter *promoter, uint32_t word)
{
    const ir_value value = promoter->locals.words[word].value;
    return value != IR_NONE ? value : promoter->undefined;
}

static void write_word(struct promoter *promoter, uint32_t index, ir_value value)
{
    struct local_word *word = &promoter->locals.words[index];
    if (word->logged_in != promoter->scope) {
        LIST_PUSH(promoter->rewriter.scratch, &promoter->changes,
                  (struct promote_change){ index, word->value, word->logged_in });
        word->logged_in = promoter->scope;
    }
    word->value = value;
}

static void undo_changes(struct promoter *promoter, uint32_t first)
{
    while (promoter->changes.count > first) {
        const struct promote_change *change = &promoter->changes.items[--promoter->changes.count];
        promoter->locals.words[change->word].value = change->value;
        promoter->locals.words[change->word].logged_in = change->logged_in;
    }
}

static bool outlives(const struct local_word *word, ir_value start, ir_value end)
{
    return word->born < start && word->read_until > end;
}

/* An offset as a multiple of a smaller number, so that comparisons with it take small immediates. */
struct scaled_offset {
    ir_value index;
    uint32_t scale; /* index x scale is the offset, and does not wrap */
};

/* The source's own index will do only if its product cannot wrap. In `L[x - 1000000000u]` it does, and then many
 * values of `x` give one offset. */
static struct scaled_offset scale_offset(struct ir_builder *builder, ir_value offset)
{
    struct scaled_offset scaled;
    if (match_multiple(builder, offset, &scaled.index, &scaled.scale) && scaled.scale != 0 &&
        (uint64_t)maximum_of(builder, scaled.index) * scaled.scale <= UINT32_MAX)
        return scaled;
    const uint32_t shift = min_u32(low_zeros_of(builder, offset), 31);
    return (struct scaled_offset){ emit_with_constant(builder, IR_SHIFT_RIGHT, offset, shift), 1u << shift };
}

static ir_value select_among_words(struct promoter *promoter, const struct ir_instruction *access, ir_value at)
{
    struct ir_builder *builder = &promoter->rewriter.builder;
    const struct local_span span = locals_span(&promoter->locals, &promoter->rewriter.source, at);
    ir_value loaded = promoter->undefined;
    builder->line = access->line;
    const struct scaled_offset scaled = scale_offset(builder, access->operands[0]);
    for (uint32_t i = 0, word = span.first; i < span.count; i++, word += span.stride) {
        const uint32_t offset = 4 * (word - promoter->locals.objects[access->object].first_word) - access->immediate;
        if (offset % scaled.scale != 0)
            continue;
        const ir_value hit = emit_with_constant(builder, IR_EQUAL, scaled.index, offset / scaled.scale);
        if (access->op == IR_LOAD) {
            loaded = ir_emit(builder, IR_SELECT, hit, read_word(promoter, word), loaded);
        } else {
            write_word(promoter, word,
                       ir_emit(builder, IR_SELECT, hit, access->operands[1], read_word(promoter, word)));
            ir_give_name(builder, read_word(promoter, word), access->object);
        }
    }
    return loaded;
}

static ir_value promote_instruction(struct rewriter *rewriter, ir_value at)
{
    struct promoter *promoter = (struct promoter *)rewriter;
    const struct ir_instruction *old = &rewriter->source.code[at];
    const enum local_fate fate =
        old->op == IR_LOAD || old->op == IR_STORE ? promoter->locals.objects[old->object].fate : LOCAL_STAYS;
    if (fate == LOCAL_STAYS)
        return rewrite_instruction(rewriter, at);
    if (fate == LOCAL_VALUES && rewriter->source.code[old->operands[0]].op == IR_CONSTANT) {
        const struct local_span span = locals_span(&promoter->locals, &rewriter->source, at);
        if (span.count == 0)
            return promoter->undefined;
        if (old->op == IR_LOAD)
            return read_word(promoter, span.first);
        const ir_value value = mapped_operand(rewriter, at, 1);
        ir_give_name(&rewriter->builder, value, old->object);
        write_word(promoter, span.first, value);
        return IR_NONE;
    }
    if (fate != LOCAL_VALUES && old->op == IR_STORE)
        return IR_NONE;
    struct ir_instruction access = rewrite_operands(rewriter, at);
    if (fate == LOCAL_VALUES)
        return select_among_words(promoter, &access, at);
    access.object = promoter->locals.objects[old->object].table;
    return rewrite_add(rewriter, &access);
}

/* Copies one arm and undoes its stores. Each word that it changed and that outlives the IF gets a join, whose
 * `result` holds the word until the IF is closed. */
static void promote_arm(struct promoter *promoter, const struct rewrite_branch *branch, ir_value at, unsigned arm)
{
    struct rewriter *rewriter = &promoter->rewriter;
    const struct outline *source = &rewriter->source;
    const ir_value at_else = outline_partner(source, at), end = outline_partner(source, at_else);
    const uint32_t outer = promoter->scope, first_change = promoter->changes.count;
    promoter->scope = ++promoter->last_scope;
    rewrite_range(rewriter, (arm ? at_else : at) + 1, arm ? end : at_else);

    uint32_t index = branch->first_join;
    FOR_EACH_PHI(phi, source, end) {
        if (arm == 0)
            LIST_PUSH(rewriter->scratch, &rewriter->joins, (struct rewrite_join){ .name = source->code[phi].name });
        rewriter->joins.items[index++].arms[arm] = mapped_operand(rewriter, phi, arm);
    }
    for (; index < rewriter->joins.count; index++) {
        struct rewrite_join *join = &rewriter->joins.items[index];
        join->arms[1] = read_word(promoter, join->result);
        promoter->locals.words[join->result].visited_in = promoter->scope;
    }
    for (uint32_t i = first_change; i < promoter->changes.count; i++) {
        const struct promote_change *change = &promoter->changes.items[i];
        const struct local_word *word = &promoter->locals.words[change->word];
        if (!outlives(word, at, end) || word->visited_in == promoter->scope)
            continue;
        struct rewrite_join join = { .result = change->word, .name = word->name };
        join.arms[arm] = read_word(promoter, change->word);
        join.arms[1 - arm] = change->value != IR_NONE ? change->value : promoter->undefined;
        LIST_PUSH(rewriter->scratch, &rewriter->joins, join);
    }
    undo_changes(promoter, first_change);
    promoter->scope = outer;
}

static ir_value promote_if(struct rewriter *rewriter, ir_value at)
{
    struct promoter *promoter = (struct promoter *)rewriter;
    const struct outline *source = &rewriter->source;
    const ir_value at_else = outline_partner(source, at), end = outline_partner(source, at_else);
    const ir_value condition = mapped_operand(rewriter, at, 0);
    uint32_t bits;
    if (match_constant(&rewriter->builder, condition, &bits) || condition == promoter->undefined) {
        rewrite_range(rewriter, (bits ? at : at_else) + 1, bits ? at_else : end);
        FOR_EACH_PHI(phi, source, end)
            rewriter->map[phi] = mapped_operand(rewriter, phi, bits == 0);
        return outline_after_phis(source, end);
    }
    struct rewrite_branch branch;
    rewriter->builder.line = source->code[at].line;
    rewrite_branch_open(rewriter, &branch, condition);
    promote_arm(promoter, &branch, at, 0);
    rewrite_branch_else(rewriter, &branch);
    promote_arm(promoter, &branch, at, 1);

    const uint32_t first_word = rewriter->values.count;
    for (uint32_t i = branch.first_join; i < rewriter->joins.count; i++)
        LIST_PUSH(rewriter->scratch, &rewriter->values, rewriter->joins.items[i].result);
    rewrite_branch_close(rewriter, &branch, !rewrite_keeps_if(rewriter, at));
    uint32_t index = branch.first_join;
    FOR_EACH_PHI(phi, source, end)
        rewriter->map[phi] = rewriter->joins.items[index++].result;
    for (; index < rewriter->joins.count; index++)
        write_word(promoter, rewriter->values.items[first_word + index - branch.first_join],
                   rewriter->joins.items[index].result);
    rewriter->joins.count = branch.first_join;
    rewriter->values.count = first_word;
    return outline_after_phis(source, end);
}

/* Pushes each word that the loop stores to and whose value may cross its edge, each followed by its new phi. */
static void open_words(struct promoter *promoter, ir_value loop)
{
    struct rewriter *rewriter = &promoter->rewriter;
    const struct locals *locals = &promoter->locals;
    const ir_value end = outline_partner(&rewriter->source, loop);
    for (uint32_t store = locals_first_store(locals, loop);
         store < locals->stores.count && locals->stores.items[store] < end; store++) {
        const struct local_span span = locals_span(locals, &rewriter->source, locals->stores.items[store]);
        for (uint32_t i = 0, index = span.first; i < span.count; i++, index += span.stride) {
            struct local_word *word = &locals->words[index];
            if (word->visited_in == promoter->scope || !outlives(word, loop, loop))
                continue;
            word->visited_in = promoter->scope;
            const ir_value phi =
                rewrite_loop_add_phi(rewriter, read_word(promoter, index), (struct ir_range){ 0 }, word->name);
            write_word(promoter, index, phi);
            LIST_PUSH(rewriter->scratch, &rewriter->values, index);
            LIST_PUSH(rewriter->scratch, &rewriter->values, phi);
        }
    }
}

static ir_value promote_loop(struct rewriter *rewriter, ir_value loop)
{
    struct promoter *promoter = (struct promoter *)rewriter;
    const ir_value end = outline_partner(&rewriter->source, loop);
    const uint32_t outer = promoter->scope, first_change = promoter->changes.count, first_phi = rewriter->values.count;
    promoter->scope = ++promoter->last_scope;
    const ir_value new_loop = rewrite_loop_open(rewriter, loop);
    const uint32_t first_word = rewriter->values.count;
    open_words(promoter, loop);
    const uint32_t end_word = rewriter->values.count;
    rewrite_range(rewriter, outline_after_phis(&rewriter->source, loop), end);

    ir_value *pairs = rewriter->values.items;
    for (uint32_t i = first_word; i < end_word; i += 2) {
        const ir_value next = read_word(promoter, pairs[i]);
        ir_set_next(&rewriter->builder, pairs[i + 1], next);
        pairs[i + 1] = next;
    }
    undo_changes(promoter, first_change);
    promoter->scope = outer;
    const ir_value after =
        rewrite_loop_close(rewriter, loop, new_loop, first_phi); /* pops `pairs`, but pushes nothing */
    for (uint32_t i = first_word; i < end_word; i += 2)
        if (outlives(&promoter->locals.words[pairs[i]], loop, end))
            write_word(promoter, pairs[i], rewrite_loop_exit(rewriter, new_loop, pairs[i + 1]));
    return after;
}

static bool promote(struct optimise_pass *pass, bool with_selections, bool always)
{
    struct promoter promoter = { 0 };
    const bool any_leaves = locals_survey(&promoter.locals, &pass->source, pass->module, with_selections,
                                          pass->module_arena, pass->scratch);
    pass->has_locals = promoter.locals.any_stays;
    if (!any_leaves && !always)
        return false;
    struct rewriter *rewriter = &promoter.rewriter;
    rewriter_start(rewriter, &pass->source, pass->module, pass->arena, pass->scratch);
    rewriter->copy_instruction = promote_instruction;
    rewriter->copy_if = promote_if;
    rewriter->copy_loop = promote_loop;
    rewriter->keeps_loop_tests = !pass->loops_are_rotated;
    promoter.undefined = emit_unary(&rewriter->builder, IR_UNDEFINED, IR_NONE);
    rewrite_range(rewriter, 1, pass->source.count);
    pass->result = rewriter->builder.program;
    return true;
}

bool optimise_promote_and_fold(struct optimise_pass *pass)
{
    return promote(pass, false, true);
}

bool optimise_promote(struct optimise_pass *pass)
{
    return promote(pass, false, false);
}

bool optimise_promote_indexed(struct optimise_pass *pass)
{
    return promote(pass, true, false);
}
