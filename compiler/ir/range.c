#include "compiler/ir/range.h"

static const struct ir_range any_word = { UINT32_MAX, 0 };

static struct ir_range up_to(uint64_t maximum, uint32_t low_zeros)
{
    return (struct ir_range){ maximum < UINT32_MAX ? (uint32_t)maximum : UINT32_MAX, min_u32(low_zeros, 32) };
}

static struct ir_range within_bits(uint32_t bits)
{
    return (struct ir_range){ bits, bits ? lowest_bit(bits) : 32 };
}

static struct ir_range range_of_shift(unsigned op, struct ir_range a, const struct ir_instruction *count,
                                      uint32_t greatest_count)
{
    const uint32_t least = count->op == IR_CONSTANT ? count->immediate & 31 : 0;
    const uint32_t most = count->op == IR_CONSTANT ? least : min_u32(greatest_count, 31);
    if (op == IR_SHIFT_LEFT)
        return up_to((uint64_t)a.maximum << most, a.low_zeros + least);
    const bool fills = op == IR_SHIFT_RIGHT_SIGNED && a.maximum > INT32_MAX;
    return up_to(fills ? UINT32_MAX : a.maximum >> least, a.low_zeros > most ? a.low_zeros - most : 0);
}

static struct ir_range range_of_load(const struct ir_module *module, const struct ir_instruction *load)
{
    enum {
        MOST_WORDS_READ = 256
    };
    const struct ir_object *object = &module->objects.items[load->object];
    if (load->detail < 4)
        return up_to((1u << 8 * load->detail) - 1, 0);
    if (object->space != IR_SPACE_TABLE || load->operands[IR_PREDICATE] || object->bytes > 4 * MOST_WORDS_READ)
        return any_word;
    struct ir_range range = within_bits(0);
    for (uint32_t i = 0; i < object->bytes / 4 && range.maximum <= INT32_MAX; i++)
        range = ir_range_union(range, within_bits(object->words[i]));
    return range.maximum <= INT32_MAX ? range : any_word;
}

static struct ir_range range_of_uniform(enum kernel_uniform_kind kind)
{
    if (kind == UNIFORM_GROUP_COUNT || (kind >= UNIFORM_IMAGE_HEIGHT && kind <= UNIFORM_IMAGE_SAMPLES))
        return up_to(UINT16_MAX, 0);
    if (kind == UNIFORM_PUSH_WORD || kind == UNIFORM_BUFFER_BYTES ||
        (kind >= UNIFORM_IMAGE_WIDTH && kind < UNIFORM_KIND_COUNT))
        return any_word;
    return up_to(UINT32_MAX, lowest_bit(KERNEL_ADDRESS_ALIGNMENT));
}

static struct ir_range loose_range(const struct ir_program *program, const struct ir_instruction *instruction,
                                   const struct ir_range operands[3])
{
    const struct ir_range a = operands[0], b = operands[1];
    const struct ir_instruction *second = ir_at(program, instruction->operands[1]);
    const uint32_t common_zeros = min_u32(a.low_zeros, b.low_zeros);
    switch (instruction->op) {
    case IR_CONSTANT:
        return within_bits(instruction->immediate);
    case IR_UNIFORM:
        return range_of_uniform(instruction->detail);
    case IR_LOCAL_INDEX:
        return up_to(ir_invocations(program->module) - 1, 0);
    case IR_GROUP_ID:
    case IR_BALLOT:
        return up_to(UINT16_MAX, 0);
    case IR_LANE:
        return up_to(15, 0);
    case IR_THREAD_INDEX:
        return up_to(UINT8_MAX, 0);
    case IR_SHARED_SLOT:
        return up_to(KERNEL_MAX_SHARED_SLOTS - 1, 0);
    case IR_ADD:
        return up_to((uint64_t)a.maximum + b.maximum, common_zeros);
    case IR_SUBTRACT: {
        const bool stays_positive =
            ir_at(program, instruction->operands[0])->op == IR_CONSTANT && a.maximum >= b.maximum;
        return up_to(stays_positive ? a.maximum : UINT32_MAX, common_zeros);
    }
    case IR_MULTIPLY:
    case IR_MULTIPLY_24:
        return up_to((uint64_t)a.maximum * b.maximum, a.low_zeros + b.low_zeros);
    case IR_AND: {
        const struct ir_range bits = within_bits(ir_possible_bits(a) & ir_possible_bits(b));
        return up_to(min_u32(bits.maximum, min_u32(a.maximum, b.maximum)), bits.low_zeros);
    }
    case IR_OR:
    case IR_XOR:
        return within_bits(ir_possible_bits(a) | ir_possible_bits(b));
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_SHIFT_RIGHT_SIGNED:
        return range_of_shift(instruction->op, a, second, b.maximum);
    case IR_MIN_UNSIGNED:
        return up_to(min_u32(a.maximum, b.maximum), common_zeros);
    case IR_MAX_SIGNED:
        if (min_u32(a.maximum, b.maximum) <= INT32_MAX)
            return up_to(min_u32(max_u32(a.maximum, b.maximum), INT32_MAX), common_zeros);
        return ir_range_union(a, b);
    case IR_MIN_SIGNED:
    case IR_MAX_UNSIGNED:
    case IR_PHI:
        return ir_range_union(a, b);
    case IR_SELECT:
        return ir_range_union(b, operands[2]);
    case IR_EXIT:
        return a;
    case IR_LOOP_PHI:
        return instruction->maximum ? up_to(instruction->maximum, instruction->low_zeros) : any_word;
    case IR_LEADING_ZEROS:
        return up_to(32, 0);
    case IR_MULTIPLY_HIGH:
        return up_to((uint64_t)a.maximum * b.maximum >> 32, 0);
    case IR_DIVIDE:
        return up_to(second->op == IR_CONSTANT && b.maximum ? a.maximum / b.maximum : a.maximum, 0);
    case IR_REMAINDER:
        return up_to(min_u32(a.maximum, b.maximum - 1), 0);
    case IR_REMAINDER_SIGNED:
        return a.maximum <= INT32_MAX ? up_to(a.maximum, 0) : any_word;
    case IR_EQUAL:
    case IR_LESS_SIGNED:
    case IR_LESS_UNSIGNED:
    case IR_FLOAT_EQUAL:
    case IR_FLOAT_LESS:
    case IR_FLOAT_LESS_EQUAL:
    case IR_ELECT:
    case IR_LIVE:
    case IR_FIRST_LANE:
        return up_to(1, 0);
    case IR_PACK_HALVES:
        return b.maximum == 0 && second->op == IR_CONSTANT ? up_to(UINT16_MAX, 0) : any_word;
    case IR_LOAD:
        return range_of_load(program->module, instruction);
    default:
        return any_word;
    }
}

struct ir_range ir_range_of(const struct ir_program *program, const struct ir_instruction *instruction,
                            const struct ir_range operands[3])
{
    struct ir_range range = loose_range(program, instruction, operands);
    range.maximum &= range.low_zeros < 32 ? UINT32_MAX << range.low_zeros : 0;
    return range.maximum ? range : within_bits(0);
}
