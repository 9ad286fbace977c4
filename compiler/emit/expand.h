/* Expands allocated VIR instructions into the operations that the packer takes, and keeps the TMU's rules. */
#ifndef COMPILER_EMIT_EXPAND_H
#define COMPILER_EMIT_EXPAND_H

#include "compiler/emit/packer.h"

enum {
    MAX_QUEUE_WORDS = 8
};

/* Times are as in the packer. */
struct expander {
    struct packer packer;
    struct vir_program *program;
    uint32_t queue_words;
    uint32_t first_spill_byte;
    bool switches_at_spills; /* as in emit_options */
    bool shares_switches;

    uint32_t multiplier_free; /* after the last 32-bit multiply */
    uint32_t product_done;    /* after every umul24 */

    /* The TMU */
    uint32_t all_written;   /* after every write to it so far */
    uint32_t all_requested; /* after the last launch that gives results */
    uint32_t last_launch;
    uint32_t stored[VIR_MEMORY_COUNT], *spilled; /* after the last store to each memory, and to each spill slot */
    uint32_t all_read;                           /* after the last ldtmu or tmuwt */
    uint32_t read_times[MAX_QUEUE_WORDS];        /* a ring: after the ldtmu of each of the last words */
    uint8_t awaited[MAX_QUEUE_WORDS];            /* another: the register that each is for */
    uint32_t words_requested, words_read;
    uint32_t words_sharing; /* `words_requested` after the last launch that got in front of a switch */
    uint32_t fills_ahead;   /* launched before their turn */
    bool stores_pending;
    uint32_t lookups; /* so far, without spill code */

    /* Graphics: each is the slot after the last such operation */
    uint32_t rows_loaded, rows_stored, coverage_set, coverage_used, tile_written;

    /* Where the second uniform stream stands, if `stream_known` */
    bool stream_known;
    struct vir_operand stream_offset;
    struct kernel_uniform stream_address;
    uint32_t stream_readable, stream_writable;
};

/* Computes this thread's first spill address. Comes first in the program. */
void expand_spill_base(struct expander *expander);

void expand_block(struct expander *expander, const struct vir_block *block, bool stores_pending);

/* Adds a thread switch, unless the request gives it up. An accumulator can be live across one only on its way to a phi
 * that takes any value; R27 wants it written afterwards even so. */
bool expand_switch(struct expander *expander, struct packer_switch_request request, uint32_t accumulators_live);

void expand_thread_end(struct expander *expander, bool needs_last_switch);

/* The operation `op` with the instruction's result, operands, condition and flags. */
struct packer_operation expand_operation_for(const struct vir_instruction *instruction, enum qpu_op op);

/* Adds `write`, which moves the instruction's operand to a unit. If nothing else reads that operand, the operation that
 * makes it may write to the unit instead. Returns the slot. */
uint32_t expand_operand_write(struct expander *expander, const struct vir_instruction *instruction, uint32_t operand,
                              const struct packer_operation *write);

/* lookups.c. Expands the lookup, spill or fill at `instructions`. It may look at all `count` that are left in the
 * block. */
void expand_lookup(struct expander *expander, const struct vir_instruction *instructions, uint32_t count);
void expand_wait(struct expander *expander);
void expand_stream_load(struct expander *expander, const struct vir_instruction *load);

/* The slots of a lookup's first write and of its launch. */
struct expand_span {
    uint32_t first, launch;
};

/* textures.c */
struct expand_span expand_texture_writes(struct expander *expander, const struct vir_instruction *lookup,
                                         uint32_t floor);

/* stages.c */
void expand_live_quads(struct expander *expander, const struct vir_instruction *instruction);
void expand_varying(struct expander *expander, const struct vir_instruction *varying);
void expand_on_unit(struct expander *expander, const struct vir_instruction *instruction);
void expand_lock(struct expander *expander, const struct vir_instruction *lock);
void expand_tile_write(struct expander *expander, const struct vir_instruction *instruction);
void expand_row_wait(struct expander *expander);

static const struct vir_operand no_input = { .kind = VIR_ABSENT };

static inline struct packer_operation expand_port_write(enum qpu_magic port, struct vir_operand word)
{
    return packer_alu_operation(QPU_OP_MOV, qpu_magic_destination(port), word, no_input);
}

static inline struct vir_operand register_operand(uint32_t number)
{
    return (struct vir_operand){ .kind = VIR_REGISTER, .index = number };
}

#endif
