/* Finds what is live and for how long, and has the blocks reordered in which that is too much. */
#include "compiler/schedule/accesses.h"
#include "compiler/schedule/order.h"

/* A block whose pressure stays this far below the registers of four threads keeps its order. */
enum {
    COMFORTABLE_MARGIN = 6
};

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
        if (live[value] && !ir_op_is(ir_at(program, value)->op, IR_IS_FLOATING))
            plan->order.items[plan->order.count++] = value;
}

struct lives {
    const struct plan *plan;
    uint32_t *last_use; /* by value */
    uint32_t *ends;     /* by the position of a LOOP: that of its END_LOOP */
    index_list open;    /* the positions of the open loops */
};

static void note_use(const struct lives *lives, ir_value value, uint32_t position)
{
    /* A value from outside a loop is needed again in its next round. */
    for (uint32_t i = lives->open.count; i-- > 0 && value < lives->plan->order.items[lives->open.items[i]];)
        position = lives->ends[lives->open.items[i]];
    lives->last_use[value] = max_u32(lives->last_use[value], position);
}

static void pair_loop_ends(struct lives *lives, struct arena *scratch)
{
    const struct plan *plan = lives->plan;
    for (uint32_t position = 0; position < plan->order.count; position++) {
        const unsigned op = ir_at(plan->program, plan->order.items[position])->op;
        if (op == IR_LOOP)
            LIST_PUSH(scratch, &lives->open, position);
        else if (op == IR_END_LOOP)
            lives->ends[lives->open.items[--lives->open.count]] = position;
    }
}

/* Lives are intervals of the order, which overstates the pressure in the second arm of an IF a little. */
static const uint32_t *find_last_uses(const struct plan *plan, struct arena *scratch)
{
    struct lives lives = { plan,
                           ARENA_ARRAY(scratch, uint32_t, plan->program->instructions.count),
                           ARENA_UNINITIALISED(scratch, uint32_t, plan->order.count),
                           { 0 } };
    pair_loop_ends(&lives, scratch);
    uint32_t last_else[IR_MAX_NESTING + 1], depth = 0, marker = 0;
    for (uint32_t position = 0; position < plan->order.count; position++) {
        const ir_value value = plan->order.items[position];
        const struct ir_instruction *instruction = ir_at(plan->program, value);
        if (instruction->op == IR_PHI) {
            note_use(&lives, instruction->operands[0], last_else[depth]);
            note_use(&lives, instruction->operands[1], marker);
        } else if (instruction->op == IR_LOOP_PHI) {
            lives.open.count--;
            note_use(&lives, instruction->operands[0], marker);
            note_use(&lives, instruction->operands[1], lives.ends[marker]);
            lives.open.count++;
        } else if (instruction->op == IR_EXIT) {
            note_use(&lives, instruction->operands[0], marker);
        } else {
            ir_value operands[MAX_PLAN_OPERANDS];
            for (uint32_t i = 0, count = plan_operands(plan, value, operands); i < count; i++)
                note_use(&lives, operands[i], position);
            marker = position;
        }
        if (instruction->op == IR_ELSE)
            last_else[depth++] = position;
        else if (instruction->op == IR_END_IF)
            depth--;
        else if (instruction->op == IR_LOOP)
            lives.open.items[lives.open.count++] = position;
        else if (instruction->op == IR_END_LOOP)
            lives.open.count--;
    }
    return lives.last_use;
}

static void measure_pressures(struct plan *plan, const uint32_t *last_use, struct arena *scratch)
{
    uint32_t *deaths = ARENA_ARRAY(scratch, uint32_t, plan->order.count);
    uint32_t pressure = 0;
    for (uint32_t position = 0; position < plan->order.count; position++) {
        const ir_value value = plan->order.items[position];
        for (ir_value word = value; word && ir_has_result(ir_at(plan->program, value)->op);
             word = plan->next_word[word]) {
            pressure++;
            deaths[max_u32(last_use[word], position)]++;
        }
        plan->pressures[position] = pressure -= deaths[position];
    }
}

static uint32_t peak_of(const struct plan *plan, uint32_t begin, uint32_t end)
{
    uint32_t peak = 0;
    for (uint32_t position = begin; position < end; position++)
        peak = max_u32(peak, plan->pressures[position]);
    return peak;
}

void plan_program(const struct ir_program *program, const struct plan_options *options, struct arena *arena,
                  struct plan *plan, unsigned *applied)
{
    const uint32_t count = program->instructions.count;
    *plan = (struct plan){ .program = program, .next_word = ARENA_ARRAY(arena, ir_value, count) };
    struct arena *scratch = arena_child(arena);
    list_live_instructions(plan, arena, scratch);
    join_vectors(plan, options, scratch, applied);
    plan->pressures = ARENA_UNINITIALISED(arena, uint32_t, plan->order.count);
    const struct orderer orderer = { plan, options, find_last_uses(plan, scratch),
                                     ARENA_ARRAY(scratch, uint32_t, count) };
    measure_pressures(plan, orderer.last_use, scratch);

    const bool always = (~options->allowed & (PLAN_EARLY_LOADS | PLAN_SOURCE_ORDER)) != 0;
    const uint32_t tight = min_u32(options->registers, target_file_registers(4));
    for (uint32_t begin = 0, end; begin < plan->order.count; begin = end + 1) {
        for (end = begin; end < plan->order.count; end++)
            if (ir_op_is(ir_at(program, plan->order.items[end])->op, IR_IS_CONTROL))
                break;
        if (end - begin < 3 || !(always || peak_of(plan, begin, end) + COMFORTABLE_MARGIN > tight))
            continue;
        struct arena *block_scratch = arena_child(scratch);
        order_block(&orderer, (struct block_span){ begin, end, begin ? plan->pressures[begin - 1] : 0 }, block_scratch);
        arena_destroy(block_scratch);
    }
    plan->peak = peak_of(plan, 0, plan->order.count);
    arena_destroy(scratch);
}
