/* Writes the allocated program, and keeps its counts. */
#ifndef RA_OUTPUT_H
#define RA_OUTPUT_H

#include "ra/analysis.h"

/* A place is a register, or RA_FIRST_SLOT + a slot, or, as a source only, RA_RECOMPUTED. */
enum {
    RA_FIRST_SLOT = 256
};

#define RA_RECOMPUTED UINT32_MAX

static inline bool ra_is_register(uint32_t place)
{
    return place < RA_MAX_REGISTERS;
}

/* What one register or slot holds. */
struct ra_content {
    uint32_t value;
    uint8_t part;
};

struct ra_output {
    const struct ra_analysis *analysis;
    struct arena *arena;
    struct ra_result *result;
    struct ra_block *block;      /* receives the instructions */
    struct ra_operand *operands; /* of the client's instructions, as the analysis numbers them */
};

/* Starts `result` afresh, with empty blocks. */
struct ra_output ra_output_start(const struct ra_analysis *analysis, struct arena *arena, struct ra_result *result);

/* Appends to this block from now on; `extra` is a guess at the number of instructions that it will gain. */
void ra_output_open(struct ra_output *output, uint32_t block, uint32_t extra);

/* `operands` lies in `output->operands`, and has its registers. */
static inline void ra_output_client(struct ra_output *output, const struct ra_instruction *instruction,
                                    struct ra_operand *operands)
{
    struct ra_instruction *added = LIST_ADD(output->arena, &output->block->instructions);
    *added = *instruction;
    added->operands = operands;
}

/* A move, spill, fill or rematerialisation. At least one of the places is a register. */
void ra_output_transfer(struct ra_output *output, uint32_t to, uint32_t from, struct ra_content content);

/* The same for each register of a value; the two places do not overlap. */
void ra_output_value(struct ra_output *output, uint32_t to, uint32_t from, uint32_t value);

void ra_output_swap(struct ra_output *output, uint32_t a, struct ra_content in_a, uint32_t b, struct ra_content in_b);

#endif
