/* The rewriter's walk, and its loops. */
#include "compiler/optimise/induction.h"

void rewriter_start(struct rewriter *rewriter, const struct outline *source, struct ir_module *module,
                    struct arena *arena, struct arena *scratch)
{
    *rewriter = (struct rewriter){ .source = *source, .scratch = scratch };
    rewriter->map = ARENA_ARRAY(scratch, ir_value, source->count);
    ir_builder_start(&rewriter->builder, module, source->count + source->count / 8 + 16, arena);
}

void rewrite_range(struct rewriter *rewriter, ir_value from, ir_value to)
{
    const struct outline *source = &rewriter->source;
    for (ir_value at = from; at < to;) {
        const unsigned op = source->code[at].op;
        if (!outline_is_work(source, at)) {
            at++;
        } else if (rewrite_count(rewriter) > IR_MAX_INSTRUCTIONS) {
            return;
        } else if (op == IR_IF) {
            at = rewriter->copy_if ? rewriter->copy_if(rewriter, at) : rewrite_if(rewriter, at);
        } else if (op == IR_LOOP) {
            at = rewriter->copy_loop ? rewriter->copy_loop(rewriter, at) : rewrite_loop(rewriter, at);
        } else {
            rewriter->map[at] = rewriter->copy_instruction ? rewriter->copy_instruction(rewriter, at)
                                                           : rewrite_instruction(rewriter, at);
            at++;
        }
    }
}

static ir_value read_constant(struct ir_builder *builder, const struct ir_object *object, uint32_t offset,
                              uint32_t size)
{
    ir_value word;
    if (offset >= (object->space == IR_SPACE_PUSH ? KERNEL_MAX_PUSH_BYTES : object->bytes))
        return ir_constant(builder, 0);
    if (object->space == IR_SPACE_TABLE)
        word = ir_constant(builder, object->words[offset / 4]);
    else
        word =
            ir_add(builder,
                   &(struct ir_instruction){ .op = IR_UNIFORM, .detail = UNIFORM_PUSH_WORD, .immediate = offset / 4 });
    if (size == 4)
        return word;
    return emit_with_constant(builder, IR_AND, emit_with_constant(builder, IR_SHIFT_RIGHT, word, offset % 4 * 8),
                              (1u << 8 * size) - 1);
}

static inline ir_value add_like(struct rewriter *rewriter, const struct ir_instruction *instruction, ir_value a,
                                ir_value b, ir_value c)
{
    struct ir_builder *builder = &rewriter->builder;
    uint32_t offset;
    builder->line = instruction->line;
    if (instruction->op == IR_LOAD && match_constant(builder, a, &offset)) {
        const struct ir_object *object = &builder->program.module->objects.items[instruction->object];
        if (object->space == IR_SPACE_PUSH || object->space == IR_SPACE_TABLE)
            return read_constant(builder, object, offset + instruction->immediate, instruction->detail);
    }
    return ir_add_like(builder, instruction, a, b, c);
}

ir_value rewrite_add(struct rewriter *rewriter, const struct ir_instruction *instruction)
{
    return add_like(rewriter, instruction, instruction->operands[0], instruction->operands[1],
                    instruction->operands[2]);
}

ir_value rewrite_instruction(struct rewriter *rewriter, ir_value at)
{
    const struct ir_instruction *old = &rewriter->source.code[at];
    const ir_value a = mapped(rewriter, old->operands[0]), b = mapped(rewriter, old->operands[1]);
    const ir_value c = old->operands[2] ? mapped(rewriter, old->operands[2]) : IR_NONE;
    return add_like(rewriter, old, a, b, c);
}

ir_value rewrite_loop_begin(struct rewriter *rewriter, ir_value loop)
{
    rewriter->depth++;
    return rewrite_add(rewriter, &rewriter->source.code[loop]);
}

ir_value rewrite_loop_add_phi(struct rewriter *rewriter, ir_value first, struct ir_range range, uint32_t name)
{
    const struct ir_instruction phi = { .op = IR_LOOP_PHI,
                                        .operands = { first },
                                        .maximum = range.maximum,
                                        .low_zeros = (uint8_t)range.low_zeros,
                                        .name = name };
    return ir_add(&rewriter->builder, &phi);
}

void rewrite_loop_end(struct rewriter *rewriter, ir_value loop, ir_value again)
{
    INVARIANT(rewriter->scratch, rewriter->depth > 0);
    rewriter->depth--;
    rewriter->builder.line = rewriter->source.code[outline_partner(&rewriter->source, loop)].line;
    emit_unary(&rewriter->builder, IR_END_LOOP, again);
}

ir_value rewrite_loop_exit(struct rewriter *rewriter, ir_value new_loop, ir_value value)
{
    struct ir_builder *builder = &rewriter->builder;
    if (value > new_loop && op_of(builder, value) == IR_LOOP_PHI && operand_of(builder, value, 1) == value)
        value = operand_of(builder, value, 0);
    if (value < new_loop || ir_op_is(op_of(builder, value), IR_IS_FLOATING))
        return value;
    const struct ir_instruction exit = { .op = IR_EXIT,
                                         .operands = { value },
                                         .name = ir_at(&builder->program, value)->name };
    return ir_add(builder, &exit);
}

ir_value rewrite_loop_open(struct rewriter *rewriter, ir_value loop)
{
    const struct outline *source = &rewriter->source;
    struct induction_facts going_on;
    induction_going_on(&going_on, source, loop);
    const ir_value new_loop = rewrite_loop_begin(rewriter, loop);
    FOR_EACH_PHI(phi, source, loop) {
        const struct ir_instruction *old = &source->code[phi];
        ir_value value = mapped_operand(rewriter, phi, 0);
        if (old->operands[1] != phi && old->operands[1] != old->operands[0])
            value = rewrite_loop_add_phi(rewriter, value, induction_range(rewriter, &going_on, phi), old->name);
        rewriter->map[phi] = value;
        LIST_PUSH(rewriter->scratch, &rewriter->values,
                  value > new_loop && op_of(&rewriter->builder, value) == IR_LOOP_PHI ? value : IR_NONE);
    }
    return new_loop;
}

void rewrite_loop_advance(struct rewriter *rewriter, ir_value loop)
{
    const uint32_t first = rewriter->values.count;
    FOR_EACH_PHI(phi, &rewriter->source, loop)
        LIST_PUSH(rewriter->scratch, &rewriter->values, mapped_operand(rewriter, phi, 1));
    uint32_t index = rewriter->values.count = first;
    FOR_EACH_PHI(phi, &rewriter->source, loop)
        rewriter->map[phi] = rewriter->values.items[index++];
}

ir_value rewrite_loop_close(struct rewriter *rewriter, ir_value loop, ir_value new_loop, uint32_t first_phi)
{
    const struct outline *source = &rewriter->source;
    const ir_value end = outline_partner(source, loop);
    uint32_t index = first_phi;
    FOR_EACH_PHI(phi, source, loop) {
        const ir_value new_phi = rewriter->values.items[index++];
        if (new_phi != IR_NONE)
            ir_set_next(&rewriter->builder, new_phi, mapped_operand(rewriter, phi, 1));
    }
    rewriter->values.count = first_phi;
    rewrite_loop_end(rewriter, loop, mapped_operand(rewriter, end, 0));
    FOR_EACH_PHI(exit, source, end)
        rewriter->map[exit] = rewrite_loop_exit(rewriter, new_loop, mapped_operand(rewriter, exit, 0));
    return outline_after_phis(source, end);
}

ir_value rewrite_loop(struct rewriter *rewriter, ir_value loop)
{
    const uint32_t first_phi = rewriter->values.count;
    const ir_value new_loop = rewrite_loop_open(rewriter, loop);
    rewrite_range(rewriter, outline_after_phis(&rewriter->source, loop), outline_partner(&rewriter->source, loop));
    return rewrite_loop_close(rewriter, loop, new_loop, first_phi);
}
