#include "compiler/ir/numbering.h"

enum {
    FIRST_SLOTS = 128,
};

void numbering_start(struct ir_builder *builder, uint32_t expected)
{
    struct ir_numbering *numbering = builder->numbering = ARENA_NEW(builder->arena, struct ir_numbering);
    numbering->slot_mask = FIRST_SLOTS - 1;
    numbering->slots = ARENA_ARRAY(builder->arena, ir_value, FIRST_SLOTS);
    LIST_PUSH(builder->arena, &numbering->scope_starts, 0);
    LIST_RESERVE(builder->arena, &builder->program.instructions, expected + 1);
    numbering->values = ARENA_UNINITIALISED(builder->arena, struct numbered, builder->program.instructions.capacity);
}

void numbering_make_room(struct ir_builder *builder)
{
    const uint32_t count = builder->program.instructions.count;
    LIST_RESERVE(builder->arena, &builder->program.instructions, count + 1);
    struct numbered *values =
        ARENA_UNINITIALISED(builder->arena, struct numbered, builder->program.instructions.capacity);
    builder->numbering->values = memcpy(values, builder->numbering->values, count * sizeof *values);
}

ir_value *numbering_slot(const struct ir_builder *builder, const struct key *key)
{
    const struct ir_numbering *numbering = builder->numbering;
    uint32_t hash = key->op * 0x27d4eb2fu + key->a * 0x9e3779b1u + key->b * 0x85ebca6bu + key->c * 0xc2b2ae35u +
                    (key->immediate ^ key->immediate >> 15) * 0x165667b1u;
    hash = (hash ^ hash >> 16) * 0x2c1b3c6du;
    for (uint32_t index = hash ^ hash >> 15;; index++) {
        ir_value *slot = &numbering->slots[index & numbering->slot_mask];
        if (*slot == IR_NONE || has_key(ir_at(&builder->program, *slot), key))
            return slot;
    }
}

void numbering_fill_slot(struct ir_builder *builder, ir_value *slot, ir_value value)
{
    struct ir_numbering *numbering = builder->numbering;
    numbering->slots_used += *slot == IR_NONE;
    *slot = value;
    if (numbering->slots_used <= numbering->slot_mask / 2)
        return;
    const ir_value *old = numbering->slots;
    const uint32_t old_count = numbering->slot_mask + 1;
    numbering->slots = ARENA_ARRAY(builder->arena, ir_value, 4 * (size_t)old_count);
    numbering->slot_mask = 4 * old_count - 1;
    for (uint32_t i = 0; i < old_count; i++) {
        const struct ir_instruction *maker = ir_at(&builder->program, old[i]);
        const struct key key = { maker->op,          maker->detail,      maker->flags,      maker->immediate,
                                 maker->operands[0], maker->operands[1], maker->operands[2] };
        if (old[i] != IR_NONE)
            *numbering_slot(builder, &key) = old[i];
    }
}
