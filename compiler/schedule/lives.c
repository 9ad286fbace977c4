#include "compiler/schedule/lives.h"

#include "compiler/schedule/accesses.h"

enum {
    PAYLOADS = 2
};

struct lives {
    const struct plan *plan;
    uint32_t *last_use; /* by value */
    uint32_t *ends;     /* by the position of a LOOP: that of its END_LOOP */
    index_list open;    /* the positions of the open loops */
};

/* A value from outside a loop is needed again in its next round. */
static uint32_t end_of_need(const struct lives *lives, ir_value value, uint32_t position)
{
    for (uint32_t i = lives->open.count; i-- > 0 && value < lives->plan->order.items[lives->open.items[i]];)
        position = lives->ends[lives->open.items[i]];
    return position;
}

static void note_use(const struct lives *lives, ir_value value, uint32_t position)
{
    lives->last_use[value] = max_u32(lives->last_use[value], end_of_need(lives, value, position));
}

/* The payload registers have the entries after the values'. */
static void note_payload_use(const struct lives *lives, const struct ir_instruction *instruction, uint32_t position)
{
    const bool group = instruction->op == IR_GROUP_ID && instruction->immediate < 2;
    if (group || instruction->op == IR_GROUP_ID || instruction->op == IR_LOCAL_INDEX ||
        instruction->op == IR_SHARED_SLOT ||
        (instruction->op == IR_INPUT && lives->plan->program->module->stage == STAGE_FRAGMENT)) {
        uint32_t *last_use = &lives->last_use[lives->plan->program->instructions.count + group];
        *last_use = max_u32(*last_use, end_of_need(lives, IR_NONE, position));
    }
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

const uint32_t *plan_last_uses(const struct plan *plan, struct arena *scratch)
{
    struct lives lives = { plan,
                           ARENA_ARRAY(scratch, uint32_t, plan->program->instructions.count + PAYLOADS),
                           ARENA_UNINITIALISED(scratch, uint32_t, plan->order.count),
                           { 0 } };
    pair_loop_ends(&lives, scratch);
    struct {
        uint32_t start, middle;
    } ifs[IR_MAX_NESTING + 1];
    uint32_t depth = 0, marker = 0;
    for (uint32_t position = 0; position < plan->order.count; position++) {
        const ir_value value = plan->order.items[position];
        const struct ir_instruction *instruction = ir_at(plan->program, value);
        if (instruction->op == IR_PHI) {
            note_use(&lives, instruction->operands[0], ifs[depth].middle);
            note_use(&lives, instruction->operands[1], ifs[depth].middle + 1 == marker ? ifs[depth].start : marker);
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
            note_payload_use(&lives, instruction, position);
            marker = position;
        }
        if (instruction->op == IR_IF)
            ifs[depth++].start = position;
        else if (instruction->op == IR_ELSE)
            ifs[depth - 1].middle = position;
        else if (instruction->op == IR_END_IF)
            depth--;
        else if (instruction->op == IR_LOOP)
            lives.open.items[lives.open.count++] = position;
        else if (instruction->op == IR_END_LOOP)
            lives.open.count--;
    }
    return lives.last_use;
}

void plan_measure_pressures(struct plan *plan, const uint32_t *last_use, struct arena *scratch)
{
    uint32_t *deaths = ARENA_ARRAY(scratch, uint32_t, plan->order.count + 1);
    uint32_t pressure = PAYLOADS;
    for (uint32_t i = 0; i < PAYLOADS; i++)
        deaths[last_use[plan->program->instructions.count + i]]++;
    plan->peak = 0;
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
