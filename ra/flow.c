/* Positions, loops and dominators. The order of the blocks makes each a single pass. */
#include "ra/analysis.h"

static uint32_t common_dominator(const struct ra_block_facts *blocks, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a > b)
            a = blocks[a].dominator;
        else
            b = blocks[b].dominator;
    }
    return a;
}

static void number_dominator_tree(struct ra_analysis *analysis)
{
    struct ra_block_facts *blocks = analysis->blocks;
    const uint32_t count = analysis->program->block_count;
    for (uint32_t b = count; b-- > 1;)
        blocks[blocks[b].dominator].subtree_size += blocks[b].subtree_size;
    uint32_t *next_child = ARENA_UNINITIALISED(analysis->arena, uint32_t, count);
    for (uint32_t b = 0; b < count; b++) {
        if (b > 0) {
            blocks[b].preorder = next_child[blocks[b].dominator];
            next_child[blocks[b].dominator] += blocks[b].subtree_size;
        }
        next_child[b] = blocks[b].preorder + 1;
    }
}

void ra_analyse_flow(struct ra_analysis *analysis)
{
    const struct ra_program *program = analysis->program;
    struct ra_block_facts *blocks = ARENA_ARRAY(analysis->arena, struct ra_block_facts, program->block_count);
    analysis->blocks = blocks;
    uint32_t position = 0, loop = RA_NONE;
    for (uint32_t b = 0; b < program->block_count; b++) {
        const struct ra_block *block = &program->blocks[b];
        struct ra_block_facts *facts = &blocks[b];
        facts->start = position;
        facts->end = position + block->instructions.count + 1;
        position = facts->end + 1;

        while (loop != RA_NONE && blocks[loop].latch < b)
            loop = blocks[loop].outer;
        facts->depth = loop == RA_NONE ? 0 : blocks[loop].depth;
        facts->dominator = b == 0 ? RA_NONE : block->predecessors[0];
        facts->subtree_size = 1;
        if (block->predecessor_count == 2 && block->predecessors[1] >= b) {
            facts->latch = block->predecessors[1];
            facts->outer = loop;
            facts->depth++;
            loop = b;
        } else if (block->predecessor_count == 2) {
            facts->dominator = common_dominator(blocks, block->predecessors[0], block->predecessors[1]);
        }
        facts->loop = loop;
    }
    analysis->position_count = position;
    number_dominator_tree(analysis);
}
