#include "compiler/schedule/lives.h"

#include "compiler/schedule/accesses.h"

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

const uint32_t *find_last_uses(const struct plan *plan, struct arena *scratch)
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

void measure_pressures(struct plan *plan, const uint32_t *last_use, struct arena *scratch)
{
    uint32_t *deaths = ARENA_ARRAY(scratch, uint32_t, plan->order.count);
    uint32_t pressure = plan->peak = 0;
    for (uint32_t position = 0; position < plan->order.count; position++) {
        const ir_value value = plan->order.items[position];
        for (ir_value word = value; word && ir_has_result(ir_at(plan->program, value)->op);
             word = plan->next_word[word]) {
            pressure++;
            deaths[max_u32(last_use[word], position)]++;
        }
        plan->pressures[position] = pressure -= deaths[position];
        plan->peak = max_u32(plan->peak, pressure);
    }
}
