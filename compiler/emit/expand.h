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
    uint32_t words_requested, words_read;
    bool stores_pending;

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

void expand_thread_end(struct expander *expander, bool single_segment);

/* lookups.c. Expands the lookup, spill or fill at `instructions` and the rest of its batch; returns how many that is.
 */
uint32_t expand_lookups(struct expander *expander, const struct vir_instruction *instructions, uint32_t count);
void expand_wait(struct expander *expander);
void expand_stream_load(struct expander *expander, const struct vir_instruction *load);

static const struct vir_operand no_input = { .kind = VIR_ABSENT };

static inline struct vir_operand register_operand(uint32_t number)
{
    return (struct vir_operand){ .kind = VIR_REGISTER, .index = number };
}

#endif
