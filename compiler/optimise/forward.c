/* A small hash table remembers the last access to each place, and each alias class its last write. So in
 *
 *     STORE a[i], x;  STORE a[i + 1], y;  z = LOAD a[i]
 *
 * z is x: the second store has the same offset value and another immediate, so it cannot touch that word. */
#include "compiler/optimise/forward.h"

#include "compiler/ir/aliasing.h"
#include "compiler/tuning.h"

enum {
    RECENT_BITS = 8,
};

/* The latest writes form a run while they store whole words through one offset value: those cannot overlap unless
 * their immediates are equal, and then the later one takes the earlier one's entry. */
struct class_writes {
    ir_value last, before_run;
    uint32_t run_object;
    ir_value run_offset;
};

void forwarder_start(struct forwarder *forwarder, struct rewriter *rewriter)
{
    const uint32_t class_count = ir_alias_class_count(rewriter->builder.program.module);
    *forwarder = (struct forwarder){ .rewriter = rewriter };
    forwarder->recent = ARENA_ARRAY(rewriter->scratch, ir_value, 1u << RECENT_BITS);
    forwarder->classes = ARENA_ARRAY(rewriter->scratch, struct class_writes, class_count);
}

static ir_value *entry_for(const struct forwarder *forwarder, const struct ir_instruction *access)
{
    const uint32_t hash = (access->operands[0] * 31 + access->object) * 0x9e3779b1u >> (32 - RECENT_BITS);
    return &forwarder->recent[(hash + access->immediate / 4 + access->immediate % 4 * 64) % (1u << RECENT_BITS)];
}

static bool continues_run(const struct class_writes *writes, const struct ir_instruction *access)
{
    return access->detail == 4 && writes->run_object == access->object && writes->run_offset == access->operands[0];
}

static ir_value known_value(struct forwarder *forwarder, const struct ir_instruction *load)
{
    struct ir_builder *builder = &forwarder->rewriter->builder;
    const struct ir_module *module = builder->program.module;
    const ir_value at = *entry_for(forwarder, load);
    const struct ir_instruction *earlier = ir_at(&builder->program, at);
    const struct class_writes *writes = &forwarder->classes[ir_alias_class(module, load->object)];
    if (earlier->object != load->object || earlier->operands[0] != load->operands[0] ||
        earlier->immediate != load->immediate || earlier->detail != load->detail ||
        at < (continues_run(writes, load) ? writes->before_run + 1 : writes->last) || at <= forwarder->last_loop_edge ||
        (at < forwarder->last_ordering && ir_is_written_by_others(module, load->object)) ||
        rewrite_count(forwarder->rewriter) - at > REUSE_LOAD_DISTANCE || !ir_is_in_scope(builder, at))
        return IR_NONE;
    if (earlier->op == IR_LOAD)
        return at;
    return emit_with_constant(builder, IR_AND, earlier->operands[1], UINT32_MAX >> (32 - 8 * load->detail));
}

ir_value forwarder_add(struct forwarder *forwarder, const struct ir_instruction *instruction)
{
    struct rewriter *rewriter = forwarder->rewriter;
    const bool plain = !ir_orders_memory(instruction) && instruction->op != IR_ATOMIC;
    const ir_value known = plain && instruction->op == IR_LOAD ? known_value(forwarder, instruction) : IR_NONE;
    if (known != IR_NONE)
        return known;
    const ir_value first_new = rewrite_count(rewriter), at = rewrite_add(rewriter, instruction);
    const struct ir_instruction *added = ir_at(&rewriter->builder.program, at);
    if (at < first_new || added->op != instruction->op)
        return at;
    if (ir_orders_memory(added))
        forwarder->last_ordering = at;
    if (ir_writes_memory(added)) {
        struct class_writes *writes =
            &forwarder->classes[ir_alias_class(rewriter->builder.program.module, added->object)];
        if (!plain || added->detail != 4)
            *writes = (struct class_writes){ 0 };
        else if (!continues_run(writes, added))
            *writes = (struct class_writes){ at, writes->last, added->object, added->operands[0] };
        writes->last = at;
    }
    if (plain)
        *entry_for(forwarder, added) = at;
    return at;
}
