/* What all allocators know about a program: positions, loops, dominators, liveness and pressure.
 *
 * Positions count through the blocks in order. A block has one for its phis, one for each instruction, and one for
 * its end, where the phis of its successors read their sources. */
#ifndef RA_ANALYSIS_H
#define RA_ANALYSIS_H

#include "ra/set.h"

#define RA_NONE UINT32_MAX

/* One word of a sparse set of bits. */
struct ra_live_word {
    uint64_t bits;
    uint32_t index;
};

struct ra_block_facts {
    uint32_t start, end;    /* positions */
    uint32_t first_operand; /* operands are numbered through the program too */
    uint32_t dominator;     /* the nearest one; RA_NONE for the entry */
    uint32_t preorder, subtree_size;
    uint32_t loop, depth;  /* the header of the innermost loop around it, or RA_NONE */
    uint32_t latch, outer; /* of a header: the loop's last block, and the header of the loop around it */
    uint32_t through;      /* of a header: the weight of the values from outside that are live all round the loop */
    uint32_t first_bit;    /* the values that it defines and that outlive it have the bits from here on */
    uint32_t live_word_count;
    const struct ra_live_word *live_words; /* what is live at its start, leaving back edges aside */
};

struct ra_life {
    uint32_t block, position; /* of the definition; a fixed value has 0 and 0 */
    uint32_t end;             /* it is live at no later position */
    uint32_t first_use, use_count;
    uint32_t bit;      /* in the live sets, where it has one per register; RA_NONE if it stays in its block */
    uint8_t narrowest; /* the smallest set that a use allows; 0 if none restricts it */
    bool defined, is_phi;
    bool recomputable; /* a rematerialisable scalar */
    bool unspillable;  /* by the client's word, or since it lives where spill code may not go */
};

struct ra_use {
    uint32_t position;
    uint32_t phi; /* the result of the phi that reads it, or RA_NO_VALUE */
};

enum ra_operand_flag {
    OPERAND_LAST = 1,     /* the value needs no register after this instruction */
    OPERAND_REPEATED = 2, /* a later use of the same instruction reads the same value */
};

struct ra_analysis {
    const struct ra_target *target;
    const struct ra_program *program;
    struct arena *arena; /* working memory */
    struct ra_block_facts *blocks;
    struct ra_life *lives;
    struct ra_use *uses; /* by value, then by position */
    uint8_t *operand_flags;
    uint32_t *across; /* by position: the weight of the values that are live both before and after it */
    uint32_t position_count, operand_count, bit_count;
    uint32_t phi_count, recomputable_count;
    bool has_vectors;
    index_list fixed; /* the fixed values that are used */
    struct ra_peak peak;
};

/* Fills in the positions, loops and dominators of `analysis->blocks`. */
void ra_analyse_flow(struct ra_analysis *analysis);

/* Fills in the rest. */
void ra_analyse_liveness(struct ra_analysis *analysis);

/* Whether a value from another block is live at the start of `block`. */
bool ra_live_in(const struct ra_analysis *analysis, uint32_t block, uint32_t value);

/* Whether a value whose definition dominates `position`, which is in `block`, is live just after it. */
bool ra_live_after(const struct ra_analysis *analysis, uint32_t block, uint32_t position, uint32_t value);

/* The value's first use at `position` or later, or NULL. */
const struct ra_use *ra_use_from(const struct ra_analysis *analysis, uint32_t value, uint32_t position);

static inline bool ra_dominates(const struct ra_analysis *analysis, uint32_t above, uint32_t below)
{
    return analysis->blocks[below].preorder - analysis->blocks[above].preorder < analysis->blocks[above].subtree_size;
}

static inline bool ra_is_header(const struct ra_analysis *analysis, uint32_t block)
{
    return analysis->blocks[block].loop == block;
}

static inline uint32_t ra_loop_end(const struct ra_analysis *analysis, uint32_t header)
{
    return analysis->blocks[analysis->blocks[header].latch].end;
}

/* The header of the outermost loop around `block` that begins after the block `definition`; or RA_NONE. */
static inline uint32_t ra_loop_without(const struct ra_analysis *analysis, uint32_t block, uint32_t definition)
{
    uint32_t found = RA_NONE;
    for (uint32_t loop = analysis->blocks[block].loop; loop != RA_NONE && loop > definition;
         loop = analysis->blocks[loop].outer)
        found = loop;
    return found;
}

/* Whether the block has one predecessor, no phis, and just the values live that the predecessor has at its end. */
static inline bool ra_continues(const struct ra_analysis *analysis, uint32_t block)
{
    const struct ra_block *code = &analysis->program->blocks[block];
    return code->predecessor_count == 1 && code->phis.count == 0 &&
           analysis->across[analysis->blocks[block].start] ==
               analysis->across[analysis->blocks[code->predecessors[0]].end];
}

/* Which of a phi's sources comes along the edge from `predecessor` to `block`. */
static inline uint32_t ra_edge_index(const struct ra_block *block, uint32_t predecessor)
{
    return block->predecessors[0] == predecessor ? 0 : 1;
}

/* The instruction that defines a value which is neither fixed nor a phi. */
static inline const struct ra_instruction *ra_definition(const struct ra_analysis *analysis, uint32_t value)
{
    const struct ra_life *life = &analysis->lives[value];
    const uint32_t index = life->position - analysis->blocks[life->block].start - 1;
    return &analysis->program->blocks[life->block].instructions.items[index];
}

/* The registers that a rematerialisation of the value may write. */
static inline struct ra_set ra_recompute_targets(const struct ra_analysis *analysis, uint32_t value)
{
    return analysis->target->sets[ra_definition(analysis, value)->operands[0].allowed];
}

static inline uint32_t ra_size(const struct ra_analysis *analysis, uint32_t value)
{
    return analysis->has_vectors ? analysis->program->values[value].size : 1;
}

/* The result that is tied to the instruction's use number `use`, or RA_NONE. */
static inline uint32_t ra_result_tied_to(const struct ra_instruction *instruction, uint32_t use)
{
    for (uint32_t r = 0; r < instruction->result_count; r++)
        if (instruction->operands[r].tie == use)
            return r;
    return RA_NONE;
}

static inline bool ra_glued_to_next(const struct ra_block *block, uint32_t index)
{
    return index + 1 < block->instructions.count && (block->instructions.items[index + 1].flags & RA_GLUED);
}

/* Whether the instruction only makes a value that can be made again, and is no part of a sequence. */
static inline bool ra_can_leave_out(const struct ra_analysis *analysis, const struct ra_block *block, uint32_t index)
{
    const struct ra_instruction *instruction = &block->instructions.items[index];
    return instruction->use_count == 0 && instruction->result_count == 1 && instruction->flags == 0 &&
           analysis->lives[instruction->operands[0].value].recomputable && !ra_glued_to_next(block, index);
}

static inline uint32_t ra_sequence_start(const struct ra_block *block, uint32_t index)
{
    while (index > 0 && (block->instructions.items[index].flags & RA_GLUED))
        index--;
    return index;
}

/* The last instruction of the sequence that the instruction `index` is in. */
static inline uint32_t ra_sequence_end(const struct ra_block *block, uint32_t index)
{
    while (ra_glued_to_next(block, index))
        index++;
    return index;
}

/* An array of RA_NONE, or of RA_NO_REGISTER. */
static inline void *ra_array_of_none(struct arena *arena, uint32_t count, size_t size)
{
    return memset(arena_uninitialised(arena, count, size), 0xff, count * size);
}

#endif
