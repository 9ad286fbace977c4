/* Values that such operations connect form a group, which is converted whole or not at all, by what it gains. */
#include "compiler/optimise/whole_floats.h"

#include "compiler/ir/fold.h"

#define ONE 0x3f800000u

enum {
    EXACT_LIMIT = 1 << 24,
    /* Gains and costs, in halves of an operation. One that can run on either ALU counts as half. */
    WORTH_OF_OPERATION = 2,
    WORTH_OF_EITHER_ALU = 1,
};

/* The float is `scale` x float(`integer` + `offset`). */
struct whole_float {
    uint32_t scale;    /* a float; 0 if the value is no such number */
    int32_t low, high; /* the bounds of the sum */
    ir_value integer;  /* in the new program; IR_NONE for a constant */
    int32_t offset;
    ir_value group;      /* leads to the group's first value */
    int32_t gain;        /* of the group, in that value */
    uint32_t inner_uses; /* those that do not need the float */
};

static bool is_conversion(unsigned op)
{
    return op == IR_UNSIGNED_TO_FLOAT || op == IR_SIGNED_TO_FLOAT;
}

static struct whole_float between(int64_t low, int64_t high, uint32_t scale)
{
    if (low < -EXACT_LIMIT || high > EXACT_LIMIT)
        return (struct whole_float){ 0 };
    return (struct whole_float){ .scale = scale, .low = (int32_t)low, .high = (int32_t)high };
}

static struct whole_float form_of_conversion(const struct outline *source, const struct ir_instruction *conversion)
{
    const struct ir_instruction *word = &source->code[conversion->operands[0]];
    const struct ir_instruction *count = &source->code[word->operands[1]];
    if (conversion->op == IR_UNSIGNED_TO_FLOAT || word->op != IR_SHIFT_RIGHT_SIGNED || count->op != IR_CONSTANT)
        return between(0, word->maximum, ONE);
    const int64_t highest = INT32_MAX >> count->immediate % 32;
    return between(-highest - 1, highest, ONE);
}

/* Negative zero is no whole number. */
static struct whole_float form_of_constant(uint32_t bits)
{
    const float value = bits_to_float(bits);
    if (!(value >= -EXACT_LIMIT && value <= EXACT_LIMIT) || float_to_bits((float)(int32_t)value) != bits)
        return (struct whole_float){ 0 };
    struct whole_float form = between((int32_t)value, (int32_t)value, ONE);
    form.offset = form.low;
    return form;
}

static struct whole_float form_at(const struct whole_floats *wholes, ir_value value)
{
    const struct ir_instruction *maker = &wholes->rewriter->source.code[value];
    return maker->op == IR_CONSTANT ? form_of_constant(maker->immediate) : wholes->values[value];
}

/* Only a positive factor keeps the order, and the sign of zero. It must not lead to a denormal or an infinity. */
static struct whole_float form_of_product(struct whole_float a, const struct ir_instruction *factor)
{
    const float value = bits_to_float(factor->immediate);
    if (a.scale != ONE || factor->op != IR_CONSTANT || !(value >= 0x1p-64f && value <= 0x1p64f))
        return (struct whole_float){ 0 };
    return between(a.low, a.high, factor->immediate);
}

static struct whole_float form_of_operation(const struct whole_floats *wholes, const struct ir_instruction *maker)
{
    const struct whole_float a = form_at(wholes, maker->operands[0]), b = form_at(wholes, maker->operands[1]);
    if (maker->op == IR_FLOAT_MULTIPLY)
        return form_of_product(a, &wholes->rewriter->source.code[maker->operands[1]]);
    if (!a.scale || a.scale != b.scale)
        return (struct whole_float){ 0 };
    if (maker->op == IR_FLOAT_MIN || maker->op == IR_FLOAT_MAX)
        return between(a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high, a.scale);
    if (a.scale != ONE && (maker->flags & IR_EXACT))
        return (struct whole_float){ 0 };
    return maker->op == IR_FLOAT_ADD ? between((int64_t)a.low + b.low, (int64_t)a.high + b.high, a.scale)
                                     : between((int64_t)a.low - b.high, (int64_t)a.high - b.low, a.scale);
}

static ir_value group_of(struct whole_float *values, ir_value value)
{
    while (values[value].group != value)
        value = values[value].group = values[values[value].group].group;
    return value;
}

static void join_operands(struct whole_floats *wholes, ir_value at)
{
    const struct ir_instruction *maker = &wholes->rewriter->source.code[at];
    for (unsigned i = 0; i < 2; i++) {
        struct whole_float *operand = &wholes->values[maker->operands[i]];
        if (!operand->scale)
            continue; /* a constant */
        operand->inner_uses++;
        const ir_value a = group_of(wholes->values, at), b = group_of(wholes->values, maker->operands[i]);
        wholes->values[max_u32(a, b)].group = min_u32(a, b);
    }
}

static bool is_needed_as_float(const struct whole_floats *wholes, ir_value at)
{
    return wholes->values[at].inner_uses < wholes->rewriter->source.places[at].uses;
}

static int32_t gain_of(const struct whole_floats *wholes, ir_value at)
{
    const struct ir_instruction *code = wholes->rewriter->source.code, *maker = &code[at];
    const struct ir_instruction *first = &code[maker->operands[0]];
    if (is_conversion(maker->op)) {
        /* A bit field can be converted where it lies, but has to be shifted down to be added. */
        const bool is_field = first->op == IR_AND && code[first->operands[0]].op == IR_SHIFT_RIGHT;
        return is_field || is_needed_as_float(wholes, at) ? 0 : WORTH_OF_OPERATION;
    }
    const bool is_extreme = maker->op == IR_FLOAT_MIN || maker->op == IR_FLOAT_MAX;
    const int32_t conversion = WORTH_OF_OPERATION + (wholes->values[at].scale != ONE ? WORTH_OF_EITHER_ALU : 0);
    return (is_extreme ? 0 : WORTH_OF_EITHER_ALU) - (is_needed_as_float(wholes, at) ? conversion : 0);
}

/* From the last value back, since a product that is needed as a float needs its factor as one. */
static void add_up_gains(struct whole_floats *wholes)
{
    const struct outline *source = &wholes->rewriter->source;
    for (ir_value at = source->count; at-- > 1;) {
        if (!wholes->values[at].scale)
            continue;
        if (source->code[at].op == IR_FLOAT_MULTIPLY && is_needed_as_float(wholes, at))
            wholes->values[source->code[at].operands[0]].inner_uses--;
        else
            wholes->values[group_of(wholes->values, at)].gain += gain_of(wholes, at);
    }
}

void whole_floats_start(struct whole_floats *wholes, struct rewriter *rewriter)
{
    const struct outline *source = &rewriter->source;
    *wholes = (struct whole_floats){ .rewriter = rewriter };
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *maker = &source->code[at];
        const bool is_operation = wholes->values && maker->op >= IR_FLOAT_ADD && maker->op <= IR_FLOAT_MAX;
        if (!(is_operation || is_conversion(maker->op)) || !source->places[at].uses)
            continue;
        const struct whole_float form =
            is_operation ? form_of_operation(wholes, maker) : form_of_conversion(source, maker);
        if (!form.scale)
            continue;
        if (!wholes->values)
            wholes->values = ARENA_ARRAY(rewriter->scratch, struct whole_float, source->count);
        wholes->values[at] = form;
        wholes->values[at].group = at;
        if (is_operation)
            join_operands(wholes, at);
    }
    if (wholes->values)
        add_up_gains(wholes);
}

static ir_value emit_integer(struct ir_builder *builder, struct whole_float form, int32_t offset)
{
    return emit_with_constant(builder, IR_ADD, form.integer ? form.integer : ir_constant(builder, 0), (uint32_t)offset);
}

static void compute_in_integers(struct whole_floats *wholes, ir_value at)
{
    struct ir_builder *builder = &wholes->rewriter->builder;
    const struct ir_instruction *maker = &wholes->rewriter->source.code[at];
    const struct whole_float a = form_at(wholes, maker->operands[0]), b = form_at(wholes, maker->operands[1]);
    struct whole_float *form = &wholes->values[at];
    if (maker->op == IR_FLOAT_MULTIPLY) {
        form->integer = a.integer;
        form->offset = a.offset;
    } else if (maker->op == IR_FLOAT_ADD || maker->op == IR_FLOAT_SUBTRACT) {
        const bool adds = maker->op == IR_FLOAT_ADD;
        const ir_value first = emit_integer(builder, a, 0), second = emit_integer(builder, b, 0);
        form->integer = emit_binary(builder, adds ? IR_ADD : IR_SUBTRACT, first, second);
        form->offset =
            (int32_t)(adds ? (uint32_t)a.offset + (uint32_t)b.offset : (uint32_t)a.offset - (uint32_t)b.offset);
    } else {
        const ir_value first = emit_integer(builder, a, a.offset), second = emit_integer(builder, b, b.offset);
        form->integer = emit_binary(builder, maker->op == IR_FLOAT_MIN ? IR_MIN_SIGNED : IR_MAX_SIGNED, first, second);
    }
}

bool whole_floats_rewrite(struct whole_floats *wholes, ir_value at, ir_value *result)
{
    if (!wholes->values || !wholes->values[at].scale || wholes->values[group_of(wholes->values, at)].gain <= 0)
        return false;
    struct ir_builder *builder = &wholes->rewriter->builder;
    struct whole_float *form = &wholes->values[at];
    if (is_conversion(wholes->rewriter->source.code[at].op))
        form->integer = mapped_operand(wholes->rewriter, at, 0);
    else
        compute_in_integers(wholes, at);
    *result = IR_NONE;
    if (!is_needed_as_float(wholes, at))
        return true;
    const uint8_t flags = builder->flags;
    builder->flags = wholes->rewriter->source.code[at].flags;
    *result = emit_unary(builder, IR_SIGNED_TO_FLOAT, emit_integer(builder, *form, form->offset));
    *result = emit_with_constant(builder, IR_FLOAT_MULTIPLY, *result, form->scale);
    builder->flags = flags;
    return true;
}
