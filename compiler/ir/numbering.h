/* The builder's index of pure values, by which it finds an equal one that is in scope.
 *
 * Most values have few users, and most instructions use a value that was made just before them. So an instruction
 * is listed with the latest of its operands, which costs no hashing and no cache miss. Only what has no operand, or
 * finds that list full, goes into a hash table. */
#ifndef COMPILER_IR_NUMBERING_H
#define COMPILER_IR_NUMBERING_H

#include "compiler/ir/builder.h"

enum {
    SMALL_CONSTANTS = 64,
    MAX_LISTED_USERS = 6,
};

struct numbered {
    ir_value first_user, next_user;
    uint16_t user_count;
    uint16_t depth; /* of the scope that made the value */
};

struct ir_numbering {
    struct numbered *values; /* as many as the program has room for */
    ir_value *slots;
    uint32_t slot_mask, slots_used;
    index_list scope_starts; /* the first instruction of each open scope, the whole program included */
    uint32_t rule_depth;
    ir_value small_constants[SMALL_CONSTANTS];
};

/* What makes two pure instructions equal. */
struct key {
    uint32_t op, detail, flags, immediate;
    ir_value a, b, c;
};

void numbering_start(struct ir_builder *builder, uint32_t expected);
void numbering_make_room(struct ir_builder *builder);

/* The slot that holds an equal instruction, in scope or not; or else an empty one. */
ir_value *numbering_slot(const struct ir_builder *builder, const struct key *key);
void numbering_fill_slot(struct ir_builder *builder, ir_value *slot, ir_value value);

static inline bool has_key(const struct ir_instruction *instruction, const struct key *key)
{
    return instruction->op == key->op && instruction->operands[0] == key->a && instruction->operands[1] == key->b &&
           instruction->operands[2] == key->c && instruction->immediate == key->immediate &&
           instruction->detail == key->detail && instruction->flags == key->flags;
}

static inline bool is_in_scope(const struct ir_numbering *numbering, ir_value value)
{
    const uint32_t depth = numbering->values[value].depth;
    return depth < numbering->scope_starts.count && numbering->scope_starts.items[depth] <= value;
}

#endif
