/* Each web is a list in dominance order, so that two are tested against each other in one walk: a member need only be
 * tested against the nearest one that dominates it (Budimlic and others, 2002). */
#include "ra/webs.h"

#include "ra/tuning.h"

struct weaver {
    const struct ra_analysis *analysis;
    enum ra_web_kind kind;
    uint32_t *web, *family, *next;
};

static bool comes_first(const struct ra_analysis *analysis, uint32_t a, uint32_t b)
{
    const struct ra_life *first = &analysis->lives[a], *second = &analysis->lives[b];
    if (first->block == second->block)
        return first->position <= second->position;
    return analysis->blocks[first->block].preorder < analysis->blocks[second->block].preorder;
}

/* The definition of `above` dominates that of `value`. */
static bool interfere(const struct ra_analysis *analysis, uint32_t above, uint32_t value)
{
    const struct ra_life *life = &analysis->lives[value];
    return analysis->lives[above].position == life->position ||
           ra_live_after(analysis, life->block, life->position, above);
}

static void try_union(struct weaver *weaver, uint32_t one, uint32_t other)
{
    const struct ra_analysis *analysis = weaver->analysis;
    uint32_t a = weaver->web[one], b = weaver->web[other];
    if (a == b || ra_size(analysis, a) != ra_size(analysis, b))
        return;
    if (weaver->kind == WEBS_OF_VARIABLES && (analysis->lives[a].recomputable || analysis->lives[b].recomputable))
        return;
    uint32_t merged[WEB_MAX_MEMBERS], above[WEB_MAX_MEMBERS], count = 0, depth = 0;
    while (a != RA_NONE || b != RA_NONE) {
        uint32_t *list = b == RA_NONE || (a != RA_NONE && comes_first(analysis, a, b)) ? &a : &b;
        const uint32_t value = *list;
        *list = weaver->next[value];
        const struct ra_life *life = &analysis->lives[value];
        while (depth && !ra_dominates(analysis, analysis->lives[above[depth - 1]].block, life->block))
            depth--;
        if (count == WEB_MAX_MEMBERS || (depth && weaver->web[above[depth - 1]] != weaver->web[value] &&
                                         interfere(analysis, above[depth - 1], value)))
            return;
        merged[count++] = above[depth++] = value;
    }
    for (uint32_t m = 0; m < count; m++) {
        weaver->web[merged[m]] = merged[0];
        weaver->family[merged[m]] = merged[m];
        weaver->next[merged[m]] = m + 1 < count ? merged[m + 1] : RA_NONE;
    }
}

/* Joins the phis that the end of the block feeds with their sources. */
static void join_edges(struct weaver *weaver, uint32_t b)
{
    const struct ra_analysis *analysis = weaver->analysis;
    const struct ra_block *block = &analysis->program->blocks[b];
    for (uint32_t s = 0; s < block->successor_count; s++) {
        const struct ra_block *successor = &analysis->program->blocks[block->successors[s]];
        const uint32_t edge = ra_edge_index(successor, b);
        for (uint32_t p = 0; p < successor->phis.count; p++) {
            const struct ra_phi *phi = &successor->phis.items[p];
            if (phi->sources[edge] != RA_NO_VALUE && analysis->lives[phi->result].use_count)
                try_union(weaver, phi->result, phi->sources[edge]);
        }
    }
}

/* Lets what a tie or a copy consumes follow its result into a web's register. */
static void join_ties(struct weaver *weaver, uint32_t b)
{
    const struct ra_analysis *analysis = weaver->analysis;
    const struct ra_block *block = &analysis->program->blocks[b];
    for (uint32_t i = block->instructions.count; i-- > 0;) {
        const struct ra_instruction *instruction = &block->instructions.items[i];
        for (uint32_t r = 0; r < instruction->result_count; r++) {
            const uint32_t tie = instruction->flags & RA_IS_COPY ? 0 : instruction->operands[r].tie;
            const uint32_t member = weaver->family[instruction->operands[r].value];
            if (tie >= instruction->use_count || (member == RA_NONE && weaver->kind == WEBS_OF_PHIS))
                continue;
            const uint32_t source = instruction->operands[instruction->result_count + tie].value;
            if (weaver->kind == WEBS_OF_VARIABLES)
                try_union(weaver, instruction->operands[r].value, source);
            else if (weaver->family[source] == source || analysis->lives[source].is_phi)
                try_union(weaver, member, source);
            else if (!ra_live_after(analysis, b, analysis->blocks[b].start + 1 + i, source))
                weaver->family[source] = member;
        }
    }
}

struct ra_webs ra_find_webs(const struct ra_analysis *analysis, enum ra_web_kind kind)
{
    const struct ra_program *program = analysis->program;
    struct weaver weaver = {
        .analysis = analysis,
        .kind = kind,
        .web = ARENA_UNINITIALISED(analysis->arena, uint32_t, program->value_count),
        .family = ra_array_of_none(analysis->arena, program->value_count, sizeof(uint32_t)),
        .next = ra_array_of_none(analysis->arena, program->value_count, sizeof(uint32_t)),
    };
    for (uint32_t v = 0; v < program->value_count; v++)
        weaver.web[v] = v;
    if (analysis->phi_count == 0 && kind == WEBS_OF_PHIS)
        return (struct ra_webs){ weaver.web, weaver.family, weaver.next };

    /* The deepest loops come first, since their copies run most often. */
    uint32_t deepest = 0;
    for (uint32_t b = 0; b < program->block_count; b++)
        deepest = max_u32(deepest, analysis->blocks[b].depth);
    for (uint32_t depth = deepest + 1; depth-- > 0;) {
        for (uint32_t b = program->block_count; b-- > 0;)
            if (analysis->blocks[b].depth == depth)
                join_edges(&weaver, b);
        for (uint32_t b = program->block_count; b-- > 0;)
            if (analysis->blocks[b].depth == depth)
                join_ties(&weaver, b);
    }
    for (uint32_t v = 0; v < program->value_count; v++)
        if (weaver.family[v] != RA_NONE)
            weaver.family[v] = weaver.web[weaver.family[v]];
    return (struct ra_webs){ weaver.web, weaver.family, weaver.next };
}
