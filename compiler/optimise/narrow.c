/* The four byte loads of a `u8vec4` become one load and four shifts with masks; four byte stores become one store of
 * their sum. Each load is widened by itself, and the forwarder then finds that they are the same. */
#include "compiler/optimise/narrow.h"

enum {
    REACH = 8, /* instructions to each side; the components of a vector are accessed together */
};

static bool is_part(const struct ir_instruction *other, const struct ir_instruction *access, uint32_t word_immediate)
{
    return other->op == access->op && other->object == access->object && other->operands[0] == access->operands[0] &&
           other->detail == access->detail && !(other->flags & IR_VOLATILE) && other->immediate - word_immediate < 4;
}

/* Whether the straight code around the load reads all of its word, so that the wider load reads nothing new. */
static bool loads_whole_word(const struct outline *source, ir_value at, uint32_t byte)
{
    const struct ir_instruction *load = &source->code[at];
    uint32_t bytes = 0;
    for (ir_value near = at - min_u32(at, REACH); near <= at + REACH && near < source->count; near++) {
        const struct ir_instruction *other = &source->code[near];
        if (other->op == IR_STORE && other->object == load->object)
            bytes = near < at || bytes != 0xf ? 0 : bytes;
        if (source->places[near].scope == source->places[at].scope && is_part(other, load, load->immediate - byte))
            bytes |= ((1u << load->detail) - 1) << (other->immediate - load->immediate + byte);
    }
    return bytes == 0xf;
}

/* Finds the stores of all parts of the word, if they come in order with no other access between them. */
static bool find_stores(const struct outline *source, ir_value at, uint32_t byte, ir_value parts[4])
{
    const struct ir_instruction *store = &source->code[at];
    parts[byte] = at;
    for (unsigned backward = 0; backward < 2; backward++) {
        const uint32_t step = backward ? UINT32_MAX : 1;
        ir_value near = at;
        for (uint32_t part = byte + step * store->detail; part < 4; part += step * store->detail) {
            const ir_value from = near;
            do
                near += step;
            while (near > 0 && near < source->count && (near - from) * step < REACH && source->code[near].op < IR_LOAD);
            if (near == source->count || !is_part(&source->code[near], store, store->immediate - byte) ||
                source->code[near].immediate != store->immediate - byte + part)
                return false;
            parts[part] = near;
        }
    }
    return true;
}

static ir_value joined_value(struct rewriter *rewriter, const ir_value parts[4], uint32_t size)
{
    struct ir_builder *builder = &rewriter->builder;
    ir_value word = ir_constant(builder, 0);
    for (uint32_t byte = 0; byte < 4; byte += size) {
        const ir_value part = mapped_operand(rewriter, parts[byte], 1);
        if (byte == 2 && size == 2 && op_of(builder, word) == IR_PACK_HALVES && op_of(builder, part) == IR_PACK_HALVES)
            return emit_binary(builder, IR_PACK_HALVES, operand_of(builder, word, 0), operand_of(builder, part, 0));
        ir_value low, high;
        uint32_t mask, count;
        if (byte == 2 && size == 2 && match_with_constant(builder, word, IR_AND, &low, &mask) && mask == 0xffff &&
            match_with_constant(builder, part, IR_SHIFT_RIGHT, &high, &count) && count == 16 && low == high)
            return low; /* the two halves of one word */
        const ir_value bits = byte + size == 4 ? part : emit_with_constant(builder, IR_AND, part, (1u << 8 * size) - 1);
        word = emit_binary(builder, IR_ADD, word, emit_with_constant(builder, IR_SHIFT_LEFT, bits, 8 * byte));
    }
    return word;
}

ir_value narrow_add(struct forwarder *forwarder, ir_value at, struct ir_instruction access)
{
    struct rewriter *rewriter = forwarder->rewriter;
    struct ir_builder *builder = &rewriter->builder;
    const uint32_t size = access.detail, byte = access.immediate % 4;
    ir_value parts[4] = { IR_NONE };
    if (access.flags & IR_VOLATILE || low_zeros_of(builder, access.operands[0]) < 2 ||
        !(access.op == IR_LOAD ? loads_whole_word(&rewriter->source, at, byte)
                               : find_stores(&rewriter->source, at, byte, parts)))
        return forwarder_add(forwarder, &access);
    access.detail = 4;
    access.immediate -= byte;
    if (access.op == IR_LOAD) {
        const ir_value shifted =
            emit_with_constant(builder, IR_SHIFT_RIGHT, forwarder_add(forwarder, &access), 8 * byte);
        return emit_with_constant(builder, IR_AND, shifted, (1u << 8 * size) - 1);
    }
    /* The last of the stores makes the whole word. */
    if (byte + size < 4)
        return IR_NONE;
    access.operands[1] = joined_value(rewriter, parts, size);
    return forwarder_add(forwarder, &access);
}
