/* Finds what is live and for how long, and has the blocks reordered in which that is too much. */
#include "compiler/schedule/accesses.h"
#include "compiler/schedule/lives.h"
#include "compiler/schedule/order.h"
#include "compiler/tuning.h"

static void list_live_instructions(struct plan *plan, struct arena *arena, struct arena *scratch)
{
    const struct ir_program *program = plan->program;
    const uint32_t count = program->instructions.count;
    bool *live = ARENA_ARRAY(scratch, bool, count);
    index_list missed = { 0 }; /* found live behind the sweep, through a back edge */
    for (ir_value value = count; value-- > 1;) {
        const unsigned op = ir_at(program, value)->op;
        live[value] |= ir_op_is(op, IR_IS_EFFECT | IR_IS_CONTROL) && !ir_is_phi(op);
        for (ir_value user = live[value] ? value : IR_NONE; user;
             user = missed.count ? missed.items[--missed.count] : IR_NONE) {
            for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++) {
                const ir_value operand = ir_at(program, user)->operands[i];
                if (operand > value && !live[operand])
                    LIST_PUSH(scratch, &missed, operand);
                live[operand] = true;
            }
        }
    }
    LIST_RESERVE(arena, &plan->order, count);
    for (ir_value value = 1; value < count; value++)
        if (live[value] && !ir_op_is(ir_at(program, value)->op, IR_IS_FLOATING) &&
            ir_at(program, value)->op != IR_OPERANDS)
            plan->order.items[plan->order.count++] = value;
}

static uint32_t peak_of(const struct plan *plan, uint32_t begin, uint32_t end)
{
    uint32_t peak = 0;
    for (uint32_t position = begin; position < end; position++)
        peak = max_u32(peak, plan->pressures[position]);
    return peak;
}

void plan_start(const struct ir_program *program, struct arena *arena, struct plan *plan)
{
    *plan = (struct plan){ .program = program, .next_word = ARENA_ARRAY(arena, ir_value, program->instructions.count) };
    struct arena *scratch = arena_child(arena);
    list_live_instructions(plan, arena, scratch);
    arena_destroy(scratch);
}

void plan_print(const struct plan *plan, index_list order, struct arena *scratch, struct text *text)
{
    index_list words = { 0 };
    for (uint32_t position = 0; position < order.count; position++)
        for (ir_value word = order.items[position]; word; word = plan->next_word[word])
            LIST_PUSH(scratch, &words, word);
    ir_print_in_order(plan->program, words, text);
}

void plan_order(struct plan *plan, const struct plan_options *options, bool may_reorder, struct arena *arena)
{
    const struct ir_program *program = plan->program;
    const uint32_t count = program->instructions.count;
    struct arena *scratch = arena_child(arena);
    plan->pressures = ARENA_UNINITIALISED(arena, uint32_t, plan->order.count);
    const struct plan_orderer orderer = { plan, options, plan_last_uses(plan, scratch),
                                          ARENA_ARRAY(scratch, uint32_t, count) };
    plan_measure_pressures(plan, orderer.last_use, scratch);

    const bool always = (~options->allowed & (PLAN_EARLY_LOADS | PLAN_SOURCE_ORDER)) != 0;
    const uint32_t tight = min_u32(options->registers, target_file_registers(4));
    for (uint32_t begin = 0, end; may_reorder && begin < plan->order.count; begin = end + 1) {
        for (end = begin; end < plan->order.count; end++)
            if (ir_op_is(ir_at(program, plan->order.items[end])->op, IR_IS_CONTROL))
                break;
        if (end - begin < 3 || !(always || peak_of(plan, begin, end) + ORDER_COMFORTABLE_MARGIN > tight))
            continue;
        struct arena *block_scratch = arena_child(scratch);
        plan_order_block(&orderer, (struct plan_block){ begin, end, begin ? plan->pressures[begin - 1] : 0 },
                         block_scratch);
        arena_destroy(block_scratch);
    }
    plan->peak = peak_of(plan, 0, plan->order.count);
    arena_destroy(scratch);
}
