/* In a loop over k, with `n` a push constant, the byte offset of `a[(row + 2) * n + k + 1]` is
 *
 *     fixed: 4 row n      moving: 4 k      2 x stride: n, scaled by 4      constant: 4
 *
 * All of this is arithmetic mod 2^32, so it holds for indices that wrap too. A term that something other than an offset
 * needs is computed as it stands. */
#include "compiler/optimise/offsets.h"

struct offset_role {
    uint32_t offset_uses; /* as an offset, or as a term of one that nothing else needs */
    uint32_t form;        /* its index in `forms`, or 0 */
    ir_value level;       /* the innermost loop in which it changes, or 0 */
    uint32_t multiples;   /* how often it is a factor */
    bool is_parameter;    /* it follows from floating values alone */
    bool is_term;
};

/* The parts are new values, or IR_NONE. */
struct offset_form {
    ir_value fixed, moving, stride;
    uint32_t multiple, constant;
    ir_value loop; /* in which `moving` changes */
};

static void find_levels(struct offsets *offsets)
{
    const struct outline *source = &offsets->rewriter->source;
    struct offset_role *roles = offsets->roles;
    ir_value loop = 0;
    roles[IR_NONE].is_parameter = true;
    for (ir_value at = 1; at < source->count; at++) {
        const struct ir_instruction *maker = &source->code[at];
        const struct offset_role *a = &roles[maker->operands[0]], *b = &roles[maker->operands[1]],
                                 *c = &roles[maker->operands[2]];
        if (ir_op_is(maker->op, IR_IS_PURE)) {
            roles[at].level = max_u32(a->level, max_u32(b->level, c->level));
            roles[at].is_parameter = a->is_parameter && b->is_parameter && c->is_parameter &&
                                     maker->op != IR_LOCAL_INDEX && maker->op != IR_GROUP_ID && maker->op != IR_LANE;
            continue;
        }
        roles[at].level = loop;
        if (maker->op == IR_LOOP)
            loop = at;
        else if (maker->op == IR_END_LOOP)
            loop = roles[outline_partner(source, at)].level;
    }
}

/* The operand of a product that is taken apart. The other one is needed whole. */
static unsigned open_factor(const struct offsets *offsets, const struct ir_instruction *product)
{
    const struct offset_role *a = &offsets->roles[product->operands[0]], *b = &offsets->roles[product->operands[1]];
    if (a->level != b->level)
        return b->level > a->level;
    return a->is_parameter && !b->is_parameter;
}

static void find_terms(struct offsets *offsets)
{
    const struct outline *source = &offsets->rewriter->source;
    struct offset_role *roles = offsets->roles;
    for (ir_value at = source->count - 1; at > 0; at--) {
        const struct ir_instruction *maker = &source->code[at];
        const bool is_access = ir_op_is(maker->op, IR_IS_MEMORY) && source->places[at].uses;
        if (!is_access && !roles[at].is_term)
            continue;
        const bool is_sum = maker->op == IR_ADD || maker->op == IR_SUBTRACT;
        const bool multiplies = !is_access && !is_sum && is_multiplication(source, maker);
        roles[at].is_term = is_sum || multiplies;
        for (unsigned i = 0; i < 2 && (is_access || roles[at].is_term); i++) {
            struct offset_role *operand = &roles[maker->operands[i]];
            operand->multiples += multiplies;
            if (!is_sum && i != (is_access ? 0 : open_factor(offsets, maker)))
                continue;
            operand->is_term = true;
            operand->offset_uses += is_access || roles[at].offset_uses == source->places[at].uses;
        }
    }
}

void offsets_start(struct offsets *offsets, struct rewriter *rewriter)
{
    *offsets = (struct offsets){ .rewriter = rewriter };
    offsets->roles = ARENA_ARRAY(rewriter->scratch, struct offset_role, rewriter->source.count);
    LIST_PUSH(rewriter->scratch, &offsets->forms, (struct offset_form){ 0 });
    find_levels(offsets);
    find_terms(offsets);
}

static ir_value combine(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    if (b == IR_NONE || (a == IR_NONE && op == IR_ADD))
        return a | b;
    return emit_binary(builder, op, a ? a : ir_constant(builder, 0), b);
}

static ir_value times(struct ir_builder *builder, ir_value a, ir_value factor)
{
    return a ? emit_binary(builder, IR_MULTIPLY, a, factor) : IR_NONE;
}

/* a + multiple x stride */
static ir_value add_multiple(struct ir_builder *builder, ir_value a, ir_value stride, uint32_t multiple)
{
    const bool down = multiple > INT32_MAX;
    if (multiple == 0)
        return a;
    return combine(builder, down ? IR_SUBTRACT : IR_ADD, a,
                   emit_with_constant(builder, IR_MULTIPLY, stride, down ? -multiple : multiple));
}

static void drop_stride(struct ir_builder *builder, struct offset_form *form)
{
    form->fixed = add_multiple(builder, form->fixed, form->stride, form->multiple);
    form->stride = IR_NONE;
    form->multiple = 0;
}

static struct offset_form whole(struct offsets *offsets, ir_value value)
{
    const struct offset_role *role = &offsets->roles[value];
    const ir_value new_value = mapped(offsets->rewriter, value);
    struct offset_form form = { .loop = offsets->loop };
    if (match_constant(&offsets->rewriter->builder, new_value, &form.constant))
        return form;
    form.constant = 0;
    if (role->is_parameter && role->multiples > 1) {
        form.stride = new_value;
        form.multiple = 1;
    } else if (offsets->loop && role->level == offsets->loop) {
        form.moving = new_value;
    } else {
        form.fixed = new_value;
    }
    return form;
}

static struct offset_form form_of(struct offsets *offsets, ir_value value)
{
    if (offsets->roles[value].form == 0)
        return whole(offsets, value);
    struct offset_form form = offsets->forms.items[offsets->roles[value].form];
    if (form.loop != offsets->loop) {
        form.fixed = combine(&offsets->rewriter->builder, IR_ADD, form.fixed, form.moving);
        form.moving = IR_NONE;
        form.loop = offsets->loop;
    }
    return form;
}

static struct offset_form form_of_sum(struct offsets *offsets, const struct ir_instruction *sum)
{
    struct ir_builder *builder = &offsets->rewriter->builder;
    struct offset_form a = form_of(offsets, sum->operands[0]), b = form_of(offsets, sum->operands[1]);
    if (a.stride && b.stride && a.stride != b.stride)
        drop_stride(builder, b.multiple == 1 && a.multiple != 1 ? &b : &a);
    a.fixed = combine(builder, sum->op, a.fixed, b.fixed);
    a.moving = combine(builder, sum->op, a.moving, b.moving);
    a.stride = a.stride ? a.stride : b.stride;
    a.multiple += sum->op == IR_ADD ? b.multiple : -b.multiple;
    a.constant += sum->op == IR_ADD ? b.constant : -b.constant;
    return a;
}

static struct offset_form form_of_product(struct offsets *offsets, const struct ir_instruction *product)
{
    struct ir_builder *builder = &offsets->rewriter->builder;
    const unsigned open = open_factor(offsets, product);
    const struct offset_role *role = &offsets->roles[product->operands[1 - open]];
    struct offset_form form = form_of(offsets, product->operands[open]);
    ir_value factor = mapped(offsets->rewriter, product->operands[1 - open]);
    uint32_t bits;
    if (match_constant(builder, factor, &bits)) {
        bits = product->op == IR_SHIFT_LEFT ? 1u << (bits & 31) : bits;
        factor = ir_constant(builder, bits);
        form.multiple *= bits;
        form.constant *= bits;
    } else {
        drop_stride(builder, &form);
        if (role->is_parameter && role->multiples > 1) {
            form.stride = factor;
            form.multiple = form.constant;
        } else if (form.constant) {
            form.fixed = combine(builder, IR_ADD, form.fixed, ir_constant(builder, form.constant));
        }
        form.constant = 0;
    }
    if (offsets->loop && role->level == offsets->loop) {
        form.moving = combine(builder, IR_ADD, form.fixed, form.moving);
        form.fixed = IR_NONE;
    }
    form.fixed = times(builder, form.fixed, factor);
    form.moving = times(builder, form.moving, factor);
    return form;
}

bool offsets_visit(struct offsets *offsets, ir_value at)
{
    struct rewriter *rewriter = offsets->rewriter;
    struct offset_role *role = &offsets->roles[at];
    const struct ir_instruction *maker = &rewriter->source.code[at];
    if (!role->is_term)
        return true;
    const bool is_needed = role->offset_uses != rewriter->source.places[at].uses;
    if (is_needed && role->is_parameter && role->multiples > 1)
        return true;
    rewriter->builder.line = maker->line;
    const bool is_sum = maker->op == IR_ADD || maker->op == IR_SUBTRACT;
    const struct offset_form form = is_sum ? form_of_sum(offsets, maker) : form_of_product(offsets, maker);
    /* A value that is computed anyway is the cheapest term, unless it hides a constant. */
    if (!is_needed || form.constant != 0) {
        role->form = offsets->forms.count;
        LIST_PUSH(rewriter->scratch, &offsets->forms, form);
    }
    return is_needed;
}

static ir_value step_to(struct offsets *offsets, ir_value base, ir_value stride, uint32_t multiple)
{
    struct ir_builder *builder = &offsets->rewriter->builder;
    struct offset_step from = { .sum = base };
    for (uint32_t age = min_u32(offsets->step_count, RECENT_STEPS); age > 0; age--) {
        const struct offset_step *step = &offsets->steps[(offsets->step_count - age) % RECENT_STEPS];
        if (step->base != base || step->stride != stride || !ir_is_in_scope(builder, step->sum))
            continue;
        if (step->multiple == multiple)
            return step->sum;
        from = *step;
    }
    const ir_value sum = add_multiple(builder, from.sum, stride, multiple - from.multiple);
    offsets->steps[offsets->step_count++ % RECENT_STEPS] = (struct offset_step){ base, stride, sum, multiple };
    return sum;
}

struct ir_instruction offsets_access(struct offsets *offsets, ir_value at)
{
    struct rewriter *rewriter = offsets->rewriter;
    struct ir_instruction access = rewriter->source.code[at];
    rewriter->builder.line = access.line;
    const struct offset_form form = form_of(offsets, access.operands[0]);
    ir_value offset = combine(&rewriter->builder, IR_ADD, form.fixed, form.moving);
    if (form.multiple != 0)
        offset = step_to(offsets, offset, form.stride, form.multiple);
    access.operands[0] = offset ? offset : ir_constant(&rewriter->builder, 0);
    access.immediate += form.constant;
    for (unsigned i = 1; i < IR_PREDICATE; i++)
        access.operands[i] = mapped(rewriter, access.operands[i]);
    return access;
}
